"""Small changes to the text of the real games. Nothing that play breaks in a mutant may be proved of it."""

import random
import re
import traceback
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from rulecheck.budget import Budget
from rulecheck.checking.games import main_files
from rulecheck.diagnostics import RulesError
from rulecheck.goals import Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.proofs.induction.rounds import COUNTING, FIRST_LOOK, LEARNING
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.plays import Explorer

from .comparisons import Report, prove_alone
from .drafts import MAIN
from .games import load
from .shrink import extent, indent

GAMES = main_files(Path(__file__).parents[2] / "spec")
_SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+=": "-=", "-=": "+="}
_SIGN = re.compile(r"(?<= )(?:[<>]=?|[=!+-]=)(?= )")
_NUMBER = re.compile(r"\b\d+\b")
_DROPPED = re.compile(r" +(?:if|move|draw|add|remove|break|return|[\w\[\], .]+ [+-]?=|\w+\(.*\)$)")
_UNPLAYED = ("example", "expect", "theorem", "ruling", "display", "note", "players", "option")
_TRIES = 12


def files_of(main):
    beside = [path for path in sorted(main.parent.iterdir()) if path.suffix in (".rules", ".csv")]
    return {MAIN if path == main else path.name: path.read_text(encoding="utf-8") for path in beside}


def changes(lines):
    """Each as its kind, the first line replaced, the line after the last, and the new line."""
    is_played = False
    for at, line in enumerate(lines):
        code = re.split('[#"]', line)[0].rstrip()
        if code and not indent(line):
            is_played = not code.removeprefix("assumed ").startswith(_UNPLAYED)
        if not is_played:
            continue
        for found in _SIGN.finditer(code):
            yield "comparison", at, at + 1, line[: found.start()] + _SWAPS[found[0]] + line[found.end() :]
        for found in _NUMBER.finditer(code):
            for number in (int(found[0]) - 1, int(found[0]) + 1):
                yield "bound", at, at + 1, f"{line[: found.start()]}{number}{line[found.end() :]}"
        if _DROPPED.match(code):
            yield "statement", at, extent(lines, at), " " * indent(line) + "pass"


def mutate(files, chance):
    """The changed files, and the change in words."""
    texts = {name: text.split("\n") for name, text in files.items() if name.endswith(".rules")}
    kind = chance.choice(["bound", "comparison", "statement"])
    found = [(name, *change[1:]) for name in texts for change in changes(texts[name]) if change[0] == kind]
    name, start, end, line = chance.choice(found)
    lines = texts[name]
    told = f"{name}:{start + 1}: `{lines[start].strip()}` became `{line.strip()}`"
    return files | {name: "\n".join([*lines[:start], line, *lines[end:]])}, told


def _played(files):
    """The machine, what play reaches in it, and samples of those plays. Examples are slow to read."""
    game = load(files | {"examples.rules": ""})
    machine = lower(game, configure(game, {}))
    explorer = Explorer(Engine(machine), ledger := Ledger(goals_of(machine)))
    with suppress(StepTooLong):
        explorer.explore(30, Budget(3_000, 20))
    return machine, ledger, explorer.samples


def _flaws(ledger):
    return {goal for goal in ledger.seen if goal.kind in ("fault", "broken", "endless")}


@cache
def _flaws_before(main):
    return _flaws(_played(files_of(main))[1])


def compare_mutant(seed, work=2_500):
    """Tries mutants of one game until play breaks one, and then asks the prover. Gives the files too."""
    chance, main = random.Random(seed), GAMES[seed % len(GAMES)]
    report, files, told = Report(Counter()), {}, ""
    try:
        for _ in range(_TRIES):
            files, told = mutate(files_of(main), chance)
            try:
                machine, played, samples = _played(files)
            except RulesError:
                report.counts["mutants that do not compile"] += 1
                continue
            report.counts["mutants"] += 1
            if _flaws(played) - _flaws_before(main):
                # Samples would rule out a false invariant before the solver had to, so half get none.
                ledger = prove_alone(
                    machine, samples if chance.random() < 0.5 else {}, work, [FIRST_LOOK, LEARNING, COUNTING]
                )
                wrong = ledger.never.keys() & played.seen.keys()
                assert not wrong, f"proved, but reached by play: {wrong}"
                report.counts.update({"mutants broken by play": 1, "goals proved": len(ledger.never)})
                break
    except Exception:
        report.disagreements["mutant"] = f"{main.stem}, {told}\n{traceback.format_exc()}"
    return files, report
