"""On small games that go round in circles, a way out is proved only where exhaustive search finds no trap."""

import random
from collections import Counter

import pytest
from generated.games import MAIN, load, machine_of
from support import rules

from rulecheck.budget import Budget
from rulecheck.goals import ENDLESS, TRAP, Ledger, goals_of
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import COUNTING
from rulecheck.python.engine import Engine
from rulecheck.search.exhaustive import Exhaustive

NO_CLOCK = float("inf")


def circling_game(chance):
    def test():
        return f"{chance.choice('abc')} {chance.choice(['<', '>', '!=', '=='])} {chance.randint(0, 3)}"

    def change(*amounts):
        name, amount = chance.choice("abc"), chance.choice([*amounts, "1", "1", "-1", "-3", "a - b"])
        return f"{name} = max(0, min(3, {name} + ({amount})))"

    def branch(label, guard):
        body = chance.choice(
            [
                [change()],
                [change(), change()],
                ["roll d in -1..1", change("d", "d", "d")],
                [f"if {test()}:", f"    {change()}"],
                [
                    f'P1 chooses n in 0..12 where n > 3 * a else "No" when {test()}:',
                    "    break",
                    change("n - 9"),
                ],
            ]
        )
        return [f'        "{label}"{guard}:', *(f"            {line}" for line in body)]

    lines = [f"state {name}: 0..3 = {chance.randint(0, 1)}" for name in "abc"]
    lines += [
        "play:",
        f"    while a + {chance.choice(['b', 'c', '2'])} < 5:",
        "      P1 chooses:",
        *branch("Any", ""),
    ]
    for label in range(chance.randint(1, 3)):
        lines += branch(label, chance.choice(["", f" when {test()}"]))
    return rules("\n".join([*lines, "    tie"]), players=1)


def outcomes(seeds):
    found = Counter()
    for seed in seeds:
        text = circling_game(random.Random(seed))
        engine = Engine(machine_of(load({MAIN: text})))
        Exhaustive(engine, truth := Ledger(goals_of(engine.machine))).extend(Budget(50_000, NO_CLOCK))
        Prover(engine, ledger := Ledger([TRAP]), {}).attempt(COUNTING, {TRAP}, Budget(1_500, NO_CLOCK))
        assert TRAP not in ledger.never or TRAP in truth.never, text
        found["traps"] += TRAP in truth.seen
        found["endless, with no trap"] += ENDLESS in truth.seen and TRAP in truth.never
        found["of those, proved"] += ENDLESS in truth.seen and TRAP in ledger.never
    return found


@pytest.mark.slow
def test_a_way_out_is_proved_only_where_there_is_one():
    found = outcomes(range(16))
    assert min(found.values()) > 0, found
