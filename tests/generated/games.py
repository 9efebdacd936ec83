"""Random games that are small enough to search, with claims that are true or only just false."""

import re
import tempfile
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from hypothesis import strategies as st

from rulecheck.budget import Budget
from rulecheck.diagnostics import Code, RulesError
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.program import Check
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import scalar
from rulecheck.meaning.load import load_game
from rulecheck.python.engine import Engine
from rulecheck.search.exhaustive import Atlas
from rulecheck.search.referee import START, Referee

from .drafts import MAIN, draft
from .habits import about_each
from .statements import GAUGE

_PROBE = re.compile(rf"(\w+) (claim_\d+): (.*) == {GAUGE}$", re.MULTILINE)
_SURVEY = 4_000
_TRIES = 4


def write(files, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / MAIN


def load(files):
    with tempfile.TemporaryDirectory() as folder:
        return load_game(write(files, Path(folder)))


def machine_of(game):
    """None if lowering refuses the game for a value or a size, which types cannot foresee."""
    try:
        return lower(game, configure(game, {}))
    except RulesError as refusal:
        if all(problem.code in (Code.BAD_CONSTANT, Code.TOO_LARGE) for problem in refusal.diagnostics):
            return None
        raise


def generate(chance, theme=None):
    """The text of each of a game's files, by name. It tries a few drafts to find one of a useful size."""
    for _ in range(_TRIES):
        files, values, is_useful = draft(chance, theme), defaultdict(set), True
        # Whatever goes wrong here goes wrong again in the comparisons, which report it.
        with suppress(Exception):
            is_useful = _survey(files, values)
        if is_useful:
            break
    text = _PROBE.sub(lambda found: _claim(chance, *found.groups(), values[found[2]]), files[MAIN])
    return files | {MAIN: text}


def generate_quickly(chance, theme=None):
    """A game of any size, whose claims have bounds that are guessed, not found by a search."""
    files = draft(chance, theme)
    text = _PROBE.sub(lambda found: _claim(chance, *found.groups(), {0, chance.randint(1, 3)}), files[MAIN])
    return files | {MAIN: text}


def rule_files():
    return st.randoms(use_true_random=True).map(generate)


def _survey(files, values):
    """Notes the values that each claim's number takes. No number equals the gauge, so each is reported."""
    machine = machine_of(load(files | {MAIN: f"{files[MAIN]}state {GAUGE}: -9999..9999 = 9999\n"}))
    if machine is None:
        return False
    checks = [a for block in machine.blocks.values() for a in block.actions if isinstance(a, Check)]
    numbers = {test.site: _number_in(test.condition) for test in [*checks, *machine.claims]}
    readings, budget = {}, Budget(_SURVEY, 60)

    def witness(goal, trail, site, fault, slots):
        if goal.kind == "broken" and not fault and (number := numbers.get(site)):
            key = (site, *(slots[table.base : table.slots.stop] for table in number.reads))
            readings.setdefault(key, (goal.name, number, slots))

    for claim in machine.claims:
        claim.kind = claim.kind.replace("possible", "always")
    referee = Referee(Engine(machine), witness)
    if (first := referee.advance(None, START)) is None:
        return False
    (atlas := Atlas(referee, first, START)).extend(budget)
    if not atlas.is_complete:
        return False
    for name, number, slots in readings.values():
        with suppress(Fault, TooLong):
            if (value := Evaluator(slots, 2_000).value(number)) != scalar(number.shape).none:
                values[name].add(value)
    return len(atlas.positions) > 9


def _number_in(condition):
    for expr in condition.walk():
        for gauge, number in (expr.args, expr.args[::-1]) if expr.op == "eq" else ():
            if gauge.op == "load" and gauge.table.name == GAUGE and not number.free:
                return number
    return None


def _claim(chance, kind, name, number, values):
    """Most claims about a number that never changes are left out, as too easy."""
    values, slack = sorted(map(int, values)) or [0], chance.choice([0, 0, 0, -1, -1, 1])
    if test := about_each(chance, number, values[-1] + slack):
        return f"{kind} {name}: {test}"
    if len(values) < 2 and kind != "check" and chance.random() < 0.7:
        return ""
    gaps = [n + 1 for n, above in pairwise(values) if n + 1 < above] or [values[-1] + 1]
    limits = [("<=", values[-1] + slack), (">=", values[0] - slack)] * 2
    sign, bound = chance.choice([*limits, ("!=", chance.choice(values if slack < 0 else gaps))])
    test = f"{number} {sign} {bound}"
    return f"{kind} {name}: " + (f"not ({test})" if kind == "possible" else test)
