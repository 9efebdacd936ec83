"""Whatever play breaks in a mutant of a real game, the prover must not prove."""

import random
from collections import Counter

import pytest
from generated.mutants import GAMES, changes, compare_mutant, files_of, mutate


def test_a_mutant_changes_one_bound_comparison_or_statement():
    lines = ["play:", "    if n < 3:  # 7 > 6", "        n += k", 'example "No. 1":', "    check n == 2"]
    assert sorted(changes(lines)) == [
        ("bound", 1, 2, "    if n < 2:  # 7 > 6"),
        ("bound", 1, 2, "    if n < 4:  # 7 > 6"),
        ("comparison", 1, 2, "    if n <= 3:  # 7 > 6"),
        ("comparison", 2, 3, "        n -= k"),
        ("statement", 1, 3, "    pass"),
        ("statement", 2, 3, "        pass"),
    ]
    for main in GAMES:
        files = files_of(main)
        mutant, _ = mutate(files, random.Random(0))
        assert sum(mutant[name] != files[name] for name in files) == 1


@pytest.mark.slow
def test_nothing_that_play_breaks_in_a_mutant_is_proved():
    counts = Counter()
    for seed in range(len(GAMES)):
        _, report = compare_mutant(seed, work=1_000)
        assert not report.disagreements, report.disagreements["mutant"]
        counts.update(report.counts)
    assert counts["mutants broken by play"] >= 4, counts
    assert counts["goals proved"] >= 10, counts
