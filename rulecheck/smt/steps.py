"""One stretch of play as formulas: from a position or the head of a loop to the next of either."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush
from typing import Literal, assert_never

from rulecheck.machine import build, flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import (
    Action,
    Assign,
    Check,
    Copy,
    Fail,
    Finish,
    Flowgraph,
    Forecast,
    Fork,
    Jump,
    Machine,
    Mark,
    Observe,
    Pause,
    Transfer,
    Turn,
)
from rulecheck.machine.storage import Zone
from rulecheck.smt import sequences
from rulecheck.smt import terms as t
from rulecheck.smt.combining import shared
from rulecheck.smt.expressions import Faults, Reader
from rulecheck.smt.sequences import Body, Seq, Value, only_if, outnumbers
from rulecheck.smt.state import State, Swept, blanked, filled, merged, shifted, written
from rulecheck.smt.sweeps import Sweep, find_sweep
from rulecheck.smt.terms import FALSE, LOOSE, TRUE, Term

ENTRY = -1
"""The place before the first block."""
Happening = tuple[Literal["fault", "broken", "possible", "win", "block"], int]
"""Its number is a site, or for the last two a seat or a block."""
Forced = int | Literal["decline", "accept"]
"""One value to pick; or for a choice with an `else`, that way out, or any pick but that."""
Way = tuple[Term, State]
"""When play comes this way, and the state that it then has."""


@dataclass
class Transition:
    arrivals: dict[int, Way] = field(default_factory=dict)
    before: dict[Happening, Term] = field(default_factory=dict)
    """What happens at the position itself, whatever is picked."""
    during: dict[Happening, Term] = field(default_factory=dict)
    checks: dict[int, list[tuple[Term, Term]]] = field(default_factory=dict)
    """By site, each time that a `check` is run: when that is, and whether it then fails."""
    pick: Value | None = None
    is_option: Term = TRUE
    declines: Term = FALSE


def merge(ways: list[Way]) -> Way:
    """Join ways of which at most one is taken."""
    if len(ways) == 1:
        return ways[0]
    parts = [set(t.conjuncts(when)) for when, _ in ways]
    common = set.intersection(*parts)
    tests = [t.every(own - common) for own in parts]
    state = dict(ways[-1][1])
    for test, (_, other) in reversed(list(zip(tests, ways, strict=True))[:-1]):
        for table, contents in other.items():
            if contents is not state[table]:
                state[table] = merged(test, contents, state[table])
    return t.every(common) & t.some(tests), state


class TransitionSystem:
    def __init__(self, machine: Machine, is_exact: bool) -> None:
        """Unless exact, a draw from an ordered pile may give any of its cards, and a sweep is one step."""
        self.machine = machine
        found = {} if is_exact else {head: find_sweep(machine, head) for head in machine.spinning}
        self.sweeps = {head: sweep for head, sweep in found.items() if sweep}
        self.stops = {number for number, block in machine.blocks.items() if flow.is_position(block)}
        self.stops |= machine.spinning.keys() - self.sweeps.keys()
        self._places = {table: place for place, table in enumerate(machine.tables)}
        self.ranks = self._ranked()
        self._offers = {
            number: (
                items,
                build.kept(p.variable, items, p.condition),
                build.make("any", p.variable, items, p.condition),
            )
            for number, p in machine.pauses.items()
            for items in [p.any_order if p.any_order and not is_exact else p.items]
        }

    def has_option(self, number: int) -> Expr:
        """That the pause can be left: it has an option, and no option's condition faults."""
        pause = self.machine.blocks[number].exit
        assert isinstance(pause, Pause)
        _, options, any_option = self._offers[number]
        way_on = build.make("or", pause.decline.condition, any_option) if pause.decline else any_option
        return build.after([*([pause.who] if pause.who else []), options], way_on)

    def run(
        self, start: int, state: State, key: Hashable, given: Term = TRUE, forced: Forced | None = None
    ) -> Transition:
        """`key` names the pick, which unless it is forced is free to be any option."""
        run = Walk(self.machine, given, state)
        exit = None if start == ENTRY else self.machine.blocks[start].exit
        if isinstance(exit, Pause | Finish):
            run.inspect(self.machine, isinstance(exit, Finish))
        if isinstance(exit, Pause):
            run.choose(exit, self._offers[start], key, (LOOSE + 1) << self._places[exit.store], forced)
        elif start == ENTRY:
            run.send(0, TRUE)
        elif not isinstance(exit, Finish):
            run.block(start)
        ways: dict[int, list[Way]] = {}
        pending: list[tuple[int, int]] = []
        while run.sent or pending:
            for number, way in run.sent:
                if number not in ways and number not in self.stops:
                    heappush(pending, (self.ranks[number], number))
                ways.setdefault(number, []).append(way)
            run.sent = []
            if pending:
                number = heappop(pending)[1]
                run.when, run.state = merge(ways.pop(number))
                if number in self.sweeps:
                    run.sweep(self.sweeps[number])
                else:
                    run.block(number)
        for number in sorted(ways):
            when, reached = merge(ways[number])
            live = self.machine.blocks[number].live
            kept = {x: contents if x.lasting or x in live else blanked(x) for x, contents in reached.items()}
            run.step.arrivals[number] = when, kept
        return run.step

    def _ranked(self) -> dict[int, int]:
        """An order in which each block comes after all those that lead to it within one step."""
        blocks = {n: b for n, b in self.machine.blocks.items() if n not in self.stops}
        onward = {n: [target for target in b.exit.targets if target in blocks] for n, b in blocks.items()}
        onward |= {head: [sweep.onward] * (sweep.onward in blocks) for head, sweep in self.sweeps.items()}
        waiting = dict.fromkeys(blocks, 0)
        for target in (target for targets in onward.values() for target in targets):
            waiting[target] += 1
        order = [number for number in blocks if not waiting[number]]
        for number in order:
            for target in onward[number]:
                waiting[target] -= 1
                order += [] if waiting[target] else [target]
        assert len(order) == len(blocks), "a loop with no pause is missing from `spinning`"
        return {number: rank for rank, number in enumerate(order)}


class Walk:
    """Follows blocks, and notes what happens in them."""

    def __init__(self, graph: Flowgraph, when: Term, state: State, marks: int = 0) -> None:
        self._graph, self.when, self.state, self._marks = graph, when, state, marks
        self.step = Transition()
        self.sent: list[tuple[int, Way]] = []
        self._notes = self.step.during

    @property
    def _reader(self) -> Reader:
        return Reader(self.state, self._marks)

    def send(self, target: int, test: Term) -> None:
        if (when := self.when & test) is not FALSE:
            self.sent.append((target, (when, self.state)))

    def inspect(self, machine: Machine, is_over: bool) -> None:
        self._notes, reader = self.step.before, self._reader
        for claim in machine.claims:
            if claim.kind == "possible":
                self._note(("possible", claim.site), reader.holds(claim.condition))
                self._note(("broken", claim.site), t.some(reader.faults(claim.condition, {}).values()))
            elif claim.kind == "always" or (claim.kind == "finally" and is_over):
                self._note(("broken", claim.site), ~reader.holds(claim.condition))
        for seat in range(machine.players if is_over else 0):
            self._note(("win", seat), reader.items(build.load(machine.winners)).count(t.const(seat)) > 0)

    def choose(
        self, pause: Pause, offer: tuple[Expr, Expr, Expr], key: Hashable, mark: int, forced: Forced | None
    ) -> None:
        items, options, any_option = offer
        reader, step = self._reader, self.step
        self._read(pause.who, options, pause.decline.condition if pause.decline else None)
        may_decline = t.truth(reader.number(pause.decline.condition)) if pause.decline else FALSE
        self._note(("fault", pause.site), ~reader.number(any_option) & ~may_decline)
        self._notes = step.during
        if isinstance(forced, int):
            is_item, step.pick = reader.items(items).count(t.const(forced)) > 0, t.const(forced)
        else:
            is_item, step.pick = reader.items(items).sample((key, "pick"), mark)
        is_option = is_item & reader.number(pause.condition, {pause.variable: step.pick})
        if pause.decline:
            step.declines = (
                t.flag((key, "declines"), mark) if forced is None else t.const(forced == "decline")
            )
            self.send(pause.decline.target, step.declines & may_decline)
        step.is_option = t.choose(step.declines, may_decline, is_option)
        self.state = {**self.state, pause.store: filled(pause.store, step.pick)}
        self.send(pause.target, ~step.declines & is_option)

    def block(self, number: int) -> None:
        block = self._graph.blocks[number]
        for action in block.actions:
            self._act(action)
        match exit := block.exit:
            case Jump():
                self.send(exit.target, TRUE)
            case Fork():
                self._read(exit.condition)
                test = self._reader.number(exit.condition)
                self.send(exit.then, test)
                self.send(exit.otherwise, ~test)
            case Fail():
                self._note(("fault", exit.site), TRUE)
            case Pause() | Finish():
                raise AssertionError("a step ends where it comes to a position")
            case _:
                assert_never(exit)

    def sweep(self, sweep: Sweep) -> None:
        before = self.state

        @cache
        def lap(index: Term) -> State:
            state = {**before, sweep.counter: filled(sweep.counter, index)}
            test = Reader(state, index.marks).number(sweep.test) if sweep.test else TRUE
            for change in sweep.changes:
                value = sequences.either(
                    test, Reader(state, index.marks).value(change.value, {}), state[change.table].read(index)
                )
                state = {**state, change.table: written(state[change.table], index, value)}
            return state

        self.state = before | {change.table: Swept(change.table, lap) for change in sweep.changes}
        for number in sweep.marks:
            # That the body may run is all that a proof can safely assume.
            self._note(("block", number), TRUE)
        self.send(sweep.onward, TRUE)

    def _note(self, happening: Happening, test: Term) -> None:
        if (when := self.when & test) is not FALSE:
            self._notes[happening] = self._notes.get(happening, FALSE) | when

    def _stop(self, faults: Faults) -> None:
        for site, when in faults.items():
            self._note(("fault", site), when)
        self.when &= ~t.some(faults.values())

    def _read(self, *exprs: Expr | None) -> None:
        for expr in filter(None, exprs):
            self._stop(self._reader.faults(expr, {}))

    def _act(self, action: Action) -> None:
        reader = self._reader
        match action:
            case Assign():
                self._read(action.index, action.value)
                table, value = action.table, reader.value(action.value, {})
                index = reader.number(action.index) if action.index else None
                new = filled(table, value) if index is None else written(self.state[table], index, value)
                self.state = {**self.state, table: new}
            case Copy():
                self.state = {**self.state, action.table: self.state[action.original]}
            case Transfer():
                self._transfer(action)
            case Check():
                self._note(("broken", action.site), fails := ~reader.holds(action.condition))
                self.step.checks.setdefault(action.site, []).append((self.when, fails))
            case Mark():
                self._note(("block", action.number), TRUE)
            case Forecast():
                self._read(action.laps)
            case Turn() | Observe():
                pass
            case _:
                assert_never(action)

    def _transfer(self, move: Transfer) -> None:
        self._read(move.pieces)
        reader, state = self._reader, dict(self.state)
        pieces = reader.items(move.pieces)
        changes: list[tuple[Zone, Term, Seq, int]] = []
        if move.origin:
            row = reader.number(move.origin.row) if move.origin.row else None
            held = reader.bag(move.origin.zone, row)
            if move.missing is not None:
                self._stop({move.missing: outnumbers(pieces, held)})
            shares = [(row, pieces)] if row is not None else self._shares(move, pieces, held)
            changes += [(move.origin.zone, place, part, -1) for place, part in shares]
            # This follows from there being no fault, but only by counting every kind of piece.
            self.when &= t.total(part.size for _, part in shares).equals(pieces.size)
        if move.target and move.target.row:
            changes.append((move.target.zone, reader.number(move.target.row), pieces, 1))
        for zone, place, part, sign in changes:
            state[zone.sizes] = shifted(state[zone.sizes], place, part, sign)
            size = sequences.number(state[zone.sizes].read(place))
            if sign < 0:
                self.when &= size >= 0
            elif move.full is not None:
                self._stop({move.full: size > zone.capacity})
        for zone, place, part, sign in changes:
            # Counts change only on a path that gets this far, so that lemmas about zones hold on all paths.
            state[zone.counts] = shifted(state[zone.counts], place, only_if(self.when, part), sign)
        self.state = state

    def _shares(self, move: Transfer, pieces: Seq, held: Seq) -> list[tuple[Term, Seq]]:
        """What each bag gives, when the move does not say which bag it takes from."""
        assert move.origin
        rows = [t.const(row) for row in range(move.origin.zone.rows)]
        bags = [self._reader.bag(move.origin.zone, row) for row in rows]
        if pieces is held:
            return list(zip(rows, bags, strict=True))

        def is_unclear(piece: Value) -> Term:
            holders = t.total(bag.count(piece) > 0 for bag in bags)
            return (holders > 1) & (pieces.count(piece) < held.count(piece))

        if move.unclear is not None:
            self._stop({move.unclear: pieces.exists(Body(is_unclear, self._marks))})
        return [(row, shared(pieces, bag)) for row, bag in zip(rows, bags, strict=True)]
