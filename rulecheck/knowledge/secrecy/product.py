"""Follows two runs that look the same to one seat until the facts about them settle.

They go in lockstep where they can. Where a secret parts them, each goes on alone until it shows the seat
something, and waits there for the other, so that the notices are compared one for one.
"""

from collections.abc import Iterator
from enum import Enum
from itertools import product
from typing import NamedTuple

from rulecheck.budget import Budget
from rulecheck.knowledge.leaks import is_one_question
from rulecheck.knowledge.secrecy.agreement import Agreement
from rulecheck.knowledge.secrecy.effects import Effects
from rulecheck.knowledge.secrecy.meetings import Difference, Meetings
from rulecheck.knowledge.secrecy.outline import Outline, Part
from rulecheck.knowledge.secrecy.pairs import BOTH, Cursor, Detour, Movers, Pair, Parting, Stage, Veil
from rulecheck.knowledge.secrecy.runs import FALSE, TRUE, Run, RunDomain
from rulecheck.knowledge.secrecy.worklist import Worklist
from rulecheck.machine import build, events
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, Copy, Fail, Finish, Fork, Jump, Observe, Pause, Transfer
from rulecheck.machine.storage import Table


class Precision(Enum):
    QUICK = "cases are told apart only by which locals agree"
    BY_SEATS = "also by the value of each local that names a player or a hidden row"
    BY_ROWS = "also by which hidden rows agree"


class Doubt(NamedTuple):
    """A look at which the runs may differ. No play need get there."""

    seat: int
    kind: str
    positions: tuple[int, int]
    secret: Table | None
    parting: int | None
    """The block at which the runs went different ways, if that is why."""


class _Doubted(Exception):
    def __init__(self, doubt: Doubt) -> None:
        self.doubt = doubt


class Product:
    def __init__(
        self, outline: Outline, runs: RunDomain, seat: int, precision: Precision, budget: Budget
    ) -> None:
        pinned = None if precision is Precision.QUICK else outline.steering
        self._outline, self._formulas, self._seat, self._budget = outline, runs.formulas, seat, budget
        self._pinned, self._agreement = pinned or frozenset(), Agreement(runs, budget)
        self._is_thorough = pinned is not None
        self._effects = Effects(self._agreement, pinned)
        self._meetings = Meetings(outline.machine, self._agreement, seat, pinned is not None)
        self._worklist = Worklist(outline, precision is Precision.BY_ROWS)

    def doubt(self, unknown: set[Table]) -> Doubt | None:
        """None is a proof. The hidden rows of the `unknown` tables are not even trusted at the start."""
        every, visible, run = self._formulas.every_row, self._meetings.visible, Run({}, {}, {})
        secret = {t: rows for t in visible if t in unknown and (rows := every(t) & ~visible[t])}
        self._worklist.add(Pair((Cursor(0), Cursor(0)), (run, run), secret, {}, {}))
        try:
            while first := self._worklist.take():
                pairs = [first]
                while pairs:
                    self._budget.charge(1)
                    before = pairs.pop()
                    for pair in self._following(before):
                        if any(map(self._enters, before.cursors, pair.cursors)):
                            self._worklist.add(pair)
                        else:
                            pairs.append(pair)
        except _Doubted as found:
            return found.doubt
        return None

    def _enters(self, old: Cursor, new: Cursor) -> bool:
        return (
            new is not old
            and not new.offset
            and new.stage is Stage.NEW
            and new.block in self._outline.junctions
        )

    def _part(self, cursor: Cursor) -> Part:
        return self._outline.parts[cursor.block][cursor.offset]

    def _following(self, pair: Pair) -> Iterator[Pair]:
        one, other = pair.cursors
        free = [m for m, cursor in enumerate(pair.cursors) if cursor.stage in (Stage.NEW, Stage.HEARD)]
        if not free or self._has_passed(one, other) or self._has_passed(other, one):
            yield from self._meet(pair)
            return
        movers = BOTH if one == other else (free[0] if len(free) == 1 else self._behind(one, other),)
        cursor = pair.cursors[movers[0]]
        part = self._part(cursor)
        for case in self._effects.pinning(pair, movers, part.reads) if self._pinned else [pair]:
            yield from self._step(case, movers, cursor, part)

    def _has_passed(self, late: Cursor, free: Cursor) -> bool:
        """Whether to wait any longer for a notice like the one held back would cost the lockstep."""
        if late.stage is not Stage.LATE or (free.block == late.block and free.offset <= late.offset):
            return False
        return free.block in self._outline.rest_of_part(late.block)

    def _behind(self, one: Cursor, other: Cursor) -> int:
        """The run to move so that the two meet soonest. Either would be sound."""
        blocks, ranks = self._outline.machine.blocks, self._outline.ranks
        for mover, (cursor, ahead) in enumerate([(one, other), (other, one)]):
            is_round = not ahead.offset and any(
                loop.head == ahead.block for loop in blocks[cursor.block].loops
            )
            if is_round and (cursor.block, cursor.offset) != (ahead.block, 0):
                return mover
        places = [
            (ranks[cursor.block], cursor.offset, cursor.stage is Stage.HEARD) for cursor in (one, other)
        ]
        return int(places[1] < places[0])

    def _step(self, pair: Pair, movers: Movers, cursor: Cursor, part: Part) -> Iterator[Pair]:
        effects = self._effects
        match part:
            case Assign():
                yield effects.assign(pair, movers, part).moved(movers, _next(cursor))
            case Transfer():
                yield effects.transfer(pair, movers, part).moved(movers, _next(cursor))
            case Copy():
                yield effects.copy(pair, movers, part).moved(movers, _next(cursor))
            case Observe():
                yield from self._observe(pair, movers, cursor, part)
            case Jump():
                yield pair.moved(movers, _at(cursor, part.target))
            case Fork():
                ways = _at(cursor, part.then), _at(cursor, part.otherwise)
                yield from self._branch(pair, movers, part.condition, *ways, is_noted=False)
            case Pause() | Finish() if not cursor.is_waiting:
                yield pair.moved(movers, cursor._replace(stage=Stage.DUE))
            case Pause():
                is_asked = self._formulas.equals(part.who, self._seat) if part.who else build.FALSE
                for way, truths in effects.branch(pair, movers, is_asked):
                    asked = tuple(mover for mover in movers if truths[mover])
                    way = way.moved(asked, cursor._replace(stage=Stage.DUE))
                    yield from self._pick(way, tuple(mover for mover in movers if mover not in asked))
            case _:
                assert isinstance(part, Finish | Fail), "the outline holds nothing else"

    def _branch(
        self, pair: Pair, movers: Movers, test: Expr, then: Cursor, otherwise: Cursor, is_noted: bool = True
    ) -> Iterator[Pair]:
        for way, truths in self._effects.branch(pair, movers, test, is_noted):
            for mover, truth in truths.items():
                way = way.moved((mover,), then if truth else otherwise)
            yield way

    def _observe(self, pair: Pair, movers: Movers, cursor: Cursor, action: Observe) -> Iterator[Pair]:
        event, onward, formulas = action.event, _next(cursor), self._formulas
        due, late = cursor._replace(stage=Stage.DUE), cursor._replace(stage=Stage.LATE)
        is_held_back_usefully = pair.veil is Veil.AFTER and pair.is_aligned
        if isinstance(event, events.Picked):
            is_ignored = pair.detour is not None and pair.detour[:2] == (movers[0], event.pause)
        else:
            is_ignored = cursor.is_waiting and not is_held_back_usefully
        if isinstance(event, events.VeilDrawn | events.VeilLifted | events.PartBegun):
            yield from self._veil(pair, movers, cursor, action)
        elif is_ignored:
            yield pair.moved(movers, onward)
        elif cursor.stage is Stage.NEW:
            hears = formulas.member(action.audience, self._seat)
            yield from self._branch(pair, movers, hears, cursor._replace(stage=Stage.HEARD), onward)
        elif isinstance(event, events.Picked) and cursor.is_waiting:
            is_told = event.is_seen or self._outline.pauses[event.pause].route
            is_own = formulas.equals(action.values[0], self._seat)
            yield from self._branch(
                pair, movers, is_own, due, late if is_told and is_held_back_usefully else onward
            )
        else:
            is_news = formulas.is_filled(action.values[0]) if isinstance(event, events.Moved) else build.TRUE
            yield from self._branch(pair, movers, is_news, late if cursor.is_waiting else due, onward)

    def _veil(self, pair: Pair, movers: Movers, cursor: Cursor, action: Observe) -> Iterator[Pair]:
        parts, onward = cursor.parts, _next(cursor)
        if isinstance(action.event, events.PartBegun):
            own, others = (onward._replace(parts=(*parts[:-1], is_own)) for is_own in (True, False))
            yield from self._branch(
                pair, movers, self._formulas.equals(action.values[0], self._seat), own, others
            )
        elif isinstance(action.event, events.VeilDrawn):
            pair = pair.moved(movers, onward._replace(parts=(*parts, False)))
            if parts:
                yield pair
            elif movers == BOTH and pair.is_aligned:
                yield pair._replace(veil=Veil.BEFORE, is_aligned=False)
                yield pair._replace(veil=Veil.AFTER)
            else:
                yield pair._replace(is_aligned=False)
        elif len(parts) > 1:
            yield pair.moved(movers, onward._replace(parts=parts[:-1]))
        elif not (movers == BOTH and pair.veil is Veil.BEFORE):
            lifted = self._agreement.changed(pair, movers, lambda run: run._replace(veiled={})) or pair
            lifted = lifted._replace(veil=Veil.EITHER, is_aligned=pair.is_aligned and movers == BOTH)
            yield lifted.moved(movers, onward._replace(parts=()))

    def _meet(self, pair: Pair) -> Iterator[Pair]:
        one, other = pair.cursors
        first, second = self._part(one), self._part(other)
        is_late = [cursor.stage is Stage.LATE for cursor in pair.cursors]
        if any(is_late) and not (all(is_late) and pair.is_aligned):
            # The other run may yet hold back the same, in a later part.
            mover = is_late.index(True)
            yield pair.moved((mover,), _next(pair.cursors[mover]))._replace(is_aligned=False)
            return
        if not pair.detour:
            yield from self._detours(pair)
        if not (one.parts or other.parts):
            pair = pair._replace(is_aligned=True)
        if isinstance(first, Observe) and isinstance(second, Observe):
            for way in self._meetings.noticed(pair, first, second):
                yield way._replace(cursors=(_next(one), _next(other)))
        elif isinstance(first, Pause | Finish) and isinstance(second, Pause | Finish):
            if pair.detour:
                self._end_detour(pair, pair.detour)
                return
            if not (looked := self._meetings.looked(pair)):
                return
            if pair.veil is not Veil.AFTER and (found := self._meetings.difference(looked, first, second)):
                raise _Doubted(self._doubt(looked, found))
            if isinstance(first, Pause) and isinstance(second, Pause):
                yield from self._pick(self._without_history(looked), BOTH)

    def _detours(self, pair: Pair) -> Iterator[Pair]:
        """A run that stops to ask somebody, where the other may not, answers and tries to catch up."""
        parts = [self._part(cursor) for cursor in pair.cursors]
        asked = [part.who if isinstance(part, Pause) else None for part in parts]
        if asked[0] and asked[1] and self._agreement.same(pair, asked[0], asked[1]):
            return
        if is_one_question(self._outline.machine, parts[0], parts[1]):
            return
        for mover in (0,) if pair.is_symmetric else BOTH:
            if not (who := asked[mover]) or pair.cursors[mover].parts:
                continue
            for seat in range(self._outline.machine.players) if self._is_thorough else [None]:
                is_asked = build.TRUE if seat is None else self._formulas.equals(who, seat)
                for way, truths in self._effects.branch(pair, (mover,), is_asked):
                    if truths[mover]:
                        detour = Detour(mover, pair.cursors[mover].block, seat, self._meetings.unlike(way))
                        yield from self._pick(way._replace(detour=detour), (mover,))

    def _end_detour(self, pair: Pair, detour: Detour) -> None:
        """It is harmless if the tables still differ, or if the other run has come to ask the same seat."""
        ahead, machine = 1 - detour.mover, self._outline.machine
        found: Pair | None = pair
        pause = self._part(pair.cursors[ahead])
        if pair.veil is Veil.AFTER or is_one_question(machine, machine.blocks[detour.pause].exit, pause):
            return
        if detour.unlike and not any(cursor.parts for cursor in pair.cursors):
            return
        if isinstance(pause, Pause) and pause.who and detour.asked is not None:
            is_same_seat = self._formulas.equals(pause.who, detour.asked)
            if not self._agreement.runs.expanded(pair.runs[ahead], is_same_seat).can_fault:
                found = self._agreement.assuming(pair, (ahead,), is_same_seat, FALSE)
        if found and self._meetings.looked(found):
            doubt = self._doubt(pair, Difference("who"))
            raise _Doubted(doubt._replace(positions=(detour.pause, pair.cursors[ahead].block)))

    def _without_history(self, pair: Pair) -> Pair:
        """Once the runs stand together with the same locals, what once parted them would only add cases."""
        if pair.is_apart or not all(table.lasting for table in pair.secret):
            return pair
        runs = [
            run._replace(values={e: v for e, v in run.values.items() if self._agreement.agrees(pair, e)})
            for run in pair.runs
        ]
        return pair._replace(
            runs=(runs[0], runs[0] if runs[0] == runs[1] else runs[1]), gaps={}, parting=None
        )

    def _pick(self, pair: Pair, movers: Movers) -> Iterator[Pair]:
        """Each run picks by itself. The notice that follows says what the picks have in common."""
        pauses = {
            mover: part for mover in movers if isinstance(part := self._part(pair.cursors[mover]), Pause)
        }
        is_symmetric = movers == BOTH and pair.is_symmetric
        for ways in product(*(self._ways(pair, pause) for pause in pauses.values())):
            targets = [target for target, _, _ in ways]
            if is_symmetric and targets[0] > targets[1]:
                continue
            found: Pair | None = pair
            for (mover, pause), (target, test, value) in zip(pauses.items(), ways, strict=True):
                if found := found and self._agreement.assuming(found, (mover,), test, TRUE):
                    found = self._picked(found, mover, pause, value) if target == pause.target else found
                    found = found.moved((mover,), _at(pair.cursors[mover], target))
            if found and not pair.is_apart and found.is_apart and movers == BOTH:
                found = found._replace(parting=Parting(pair.cursors[0].block, pauses[0].store))
            if found:
                yield found._replace(runs=(found.runs[0],) * 2) if found.runs[0] == found.runs[1] else found

    def _ways(self, pair: Pair, pause: Pause) -> list[tuple[int, Expr, int | None]]:
        """Where a pick leads, what it takes to be on offer, and the pick itself if it is singled out."""
        ways: list[tuple[int, Expr, int | None]] = [(pause.target, build.TRUE, None)]
        if pause.labels and pair.is_apart:
            ways = [
                (pause.target, self._formulas.member(pause.items, n), n) for n in range(len(pause.labels))
            ]
        if pause.decline:
            ways.append(
                (pause.decline.target, pause.decline.condition if pair.is_apart else build.TRUE, None)
            )
        return ways

    def _picked(self, pair: Pair, mover: int, pause: Pause, value: int | None) -> Pair:
        agreement, store, run = self._agreement, pause.store, pair.runs[mover]
        values = None
        if store in self._pinned:
            options = agreement.runs.expanded(run, self._meetings.options(pause))
            values = frozenset(
                each
                for each in self._formulas.allowed(pause.variable.shape) or ()
                if agreement.runs.values(run, self._formulas.member(options, each)) != FALSE
            )
        pair = self._effects.written(pair, (mover,), store, self._formulas.every_row(store), False)
        if store in self._outline.taken_away:
            pick, items = build.load(store), pause.items
            part, whole = (
                (pick, items.args[0]) if items.op == "subsets" else (build.make("list", pick), items)
            )
            pair = agreement.assuming(pair, (mover,), self._formulas.overflows(part, whole), FALSE) or pair
        if value is not None:
            return self._effects.fixing(pair, (mover,), store, value)
        if not values:
            return pair
        return agreement.assuming(pair, (mover,), build.load(store), values) or pair

    def _doubt(self, pair: Pair, difference: Difference) -> Doubt:
        parting = pair.parting if not difference.secret else None
        secret, met = parting.secret if parting else difference.secret, set[Table]()
        while secret and not secret.audiences and secret in self._effects.sources and secret not in met:
            met.add(secret)
            secret = self._effects.sources[secret]
        one, other = pair.cursors
        return Doubt(self._seat, difference.kind, (one.block, other.block), secret, parting and parting.block)


def _next(cursor: Cursor) -> Cursor:
    return Cursor(cursor.block, cursor.offset + 1, Stage.NEW, cursor.parts)


def _at(cursor: Cursor, block: int) -> Cursor:
    return Cursor(block, 0, Stage.NEW, cursor.parts)
