"""Holds the product, through its public interface, to the reference interpreter."""

from collections import Counter
from fractions import Fraction
from functools import partial

from reference.observers import Event, by_name
from reference.values import NamedParts, spelled_among

import rulecheck
from rulecheck.lowering.lower import lower
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.runtime import Fault
from rulecheck.python.engine import Engine
from rulecheck.python.strategies import preferred


def compare_plays(game, machine, tree):
    """Compares the machine that a checked game is lowered to, and then the same without optimisation."""
    for lowered in (machine, lower(game, machine.settings, passes=())):
        compare_positions(rulecheck.Game(game.source.path, Engine(lowered)), tree)


def compare_aids(game, settings, tree):
    """Compares measures and strategies, with optimisation and without, and counts the kinds of answer."""
    for passes in ({}, {"passes": ()}):
        machine = lower(game, settings, strategies=game.strategies, **passes)
        compare_positions(rulecheck.Game(game.source.path, engine := Engine(machine)), tree)
        for expected, position in _engine_positions(engine, tree):
            for name, wanted in expected.measures.items():
                _same(f"measure {name}", expected, _measured(machine.measures[name], position), wanted)
            for name, wanted in expected.preferred.items():
                if not isinstance(found := preferred(engine, name, position), str):
                    names = (engine.name(position, option) for option in found)
                    found = sorted(spelled_among(expected.options.values(), each) for each in names)
                _same(f"strategy {name}", expected, found, wanted)
    counts = Counter()
    for expected in tree.positions.values():
        counts.update(f"measures {'left out' if n is None else 'read'}" for n in expected.measures.values())
        counts.update(
            f"strategies that {'name options' if isinstance(wanted, list) else 'say ' + wanted}"
            for wanted in expected.preferred.values()
        )
    return counts


def _engine_positions(engine, tree):
    found, stepper = {}, engine.stepper
    for picks, expected in tree.positions.items():
        if expected.is_fault:
            continue
        if picks:
            earlier, name = found[picks[:-1]], tree.positions[picks[:-1]].options[picks[-1]]
            found[picks] = stepper.step(earlier, *engine.find(earlier, stepper.options(earlier), name))
        else:
            found[picks] = stepper.start()
        yield expected, found[picks]


def _measured(measure, position):
    try:
        return Evaluator(position).value(measure.value)
    except Fault:
        return None


def product_positions(game, tree):
    """The product's position for each of the tree's, which is compared before any that follows it."""
    found = {}
    for picks, expected in tree.positions.items():
        if picks:
            found[picks] = found[picks[:-1]].apply(tree.positions[picks[:-1]].options[picks[-1]])
        else:
            found[picks] = game.start()
        yield expected, found[picks]


def compare_positions(game, tree):
    stories = _Partition()
    for expected, position in product_positions(game, tree):
        _same("result", expected, position.result, expected.result)
        _same("mover", expected, position.mover, expected.mover)
        options, weights = position.options, position.weights
        total, spelled = sum(weights), partial(spelled_among, expected.options.values())
        odds = sorted((spelled(name), Fraction(n, total)) for name, n in zip(options, weights, strict=True))
        _same("odds", expected, odds, sorted(expected.odds.items()))
        if any(isinstance(name, NamedParts) for name in expected.options.values()):
            _same("the order of the options", expected, list(map(spelled, options)), list(expected.options))
        _same("violated", expected, set(position.violated), expected.violated)
        if expected.is_fault:
            continue
        _same_table("state", expected, position.state, expected.state)
        for seat, known in expected.knowledge.items():
            view = position.view(seat)
            _same_table(f"{seat}'s state", expected, view.state, by_name(known.table.state))
            _same_table(f"{seat}'s piles", expected, view.piles, by_name(known.table.piles))
            offered = sorted(expected.options) if expected.mover == seat else []
            _same(f"{seat}'s options", expected, sorted(map(spelled, view.options)), offered)
            stories.add(seat, expected, view)


def _same(what, expected, found, wanted):
    assert found == wanted, f"{what} after {_told(expected)}: {found}, but the reference has {wanted}"


def _same_table(what, expected, found, wanted):
    if repr(sorted(found.items())) != repr(sorted(wanted.items())):
        names = [n for n in {**found, **wanted} if repr(found.get(n, ...)) != repr(wanted.get(n, ...))]
        _same(
            what, expected, *(repr({n: table[n] for n in names if n in table}) for table in (found, wanted))
        )


def _told(position):
    return f"[{', '.join(position.picks)}]"


class _Partition:
    """A story's wording is free, but it must tell all that was noticed, and nothing that was not."""

    def __init__(self):
        self._by_knowledge, self._by_view = {}, {}

    def add(self, seat, position, view):
        known = position.knowledge[seat]
        twin, its_view = self._by_knowledge.setdefault((seat, known), (position, view))
        assert view == its_view, (
            f"{seat} can tell {_told(position)} from {_told(twin)}: {view.story} and {its_view.story}"
        )
        events = [seen.gist for seen in known.history if isinstance(seen, Event)]
        twin, its_events = self._by_view.setdefault((seat, repr(view)), (position, events))
        assert events == its_events, f"{seat} cannot tell {_told(position)} from {_told(twin)}: {view.story}"
