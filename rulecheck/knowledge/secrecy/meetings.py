"""Compares what the two runs show the seat next. Runs that it could tell apart are dropped."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from rulecheck.knowledge.secrecy.agreement import Agreement
from rulecheck.knowledge.secrecy.formulas import Formulas, Rows
from rulecheck.knowledge.secrecy.outline import MOST_CASES
from rulecheck.knowledge.secrecy.pairs import Pair
from rulecheck.knowledge.secrecy.runs import TRUE
from rulecheck.machine import build, events
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Exit, Machine, Observe, Pause
from rulecheck.machine.shapes import Many, Scalar, collection, none_of, scalar
from rulecheck.machine.storage import Table, Use

_MOST_LINE_UPS = 256


class Difference(NamedTuple):
    """What may differ at a look."""

    kind: Literal["who", "question", "options"]
    secret: Table | None = None


class Meetings:
    def __init__(self, machine: Machine, agreement: Agreement, seat: int, is_thorough: bool) -> None:
        self._pauses, self._agreement, self._seat, self._is_thorough = (
            machine.pauses,
            agreement,
            seat,
            is_thorough,
        )
        self._machine = machine
        self._zones = {zone.counts: zone for zone in machine.zones}
        self.visible = visible_rows(machine, agreement.formulas, seat)
        self.options = cache(lambda pause: build.kept(pause.variable, pause.items, pause.condition))

    def noticed(self, pair: Pair, one: Observe, other: Observe) -> Iterator[Pair]:
        """The cases in which the two notices are equal."""
        found: Pair | None = None
        match one.event, other.event:
            case events.Picked() as first, events.Picked() as second:
                yield from self._picked(
                    pair, first, second, list(zip(one.values, other.values, strict=False))
                )
            case events.Moved(), events.Moved() if one.event == other.event:
                found = self._all_equal(pair, list(zip(one.values[1:], other.values[1:], strict=True)))
                found = found and self._agreement.equating(
                    found, one.values[0], other.values[0], in_order=False
                )
            case events.Announced(label=label), events.Announced(label=other_label) if label == other_label:
                is_typed_alike = one.event == other.event
                found = self._all_equal(pair, [(one.values[0], other.values[0])]) if is_typed_alike else pair
            case events.Exposed(table=table), events.Exposed(table=other_table) if table is other_table:
                found = self._exposed(pair, table, one.values[0], other.values[0])
        if found:
            yield found

    def _all_equal(self, pair: Pair, values: list[tuple[Expr, Expr]]) -> Pair | None:
        found: Pair | None = pair
        for one, other in values:
            found = found and self._agreement.equating(found, one, other)
        return found

    def _picked(
        self, pair: Pair, first: events.Picked, second: events.Picked, values: list[tuple[Expr, Expr]]
    ) -> Iterator[Pair]:
        one, other = self._pauses[first.pause], self._pauses[second.pause]
        zones = [[end.zone for end in pause.route or ()] for pause in (one, other)]
        if first.is_seen != second.is_seen or zones[0] != zones[1]:
            return
        if not (found := self._all_equal(pair, values[: 3 if one.route else 1])):
            return
        labels = _labels(one, first), _labels(other, second)
        if not first.is_seen or (first == second and first.is_declined):
            yield found
        elif first == second and len(set(one.labels)) == len(one.labels):
            # No two options of a choice differ only in the order of their items, which is not seen.
            is_exact = isinstance(one.variable.shape, Many) and one.kind == "choice"
            is_exact = is_exact and self._agreement.same(found, self.options(one), self.options(one))
            if found := self._agreement.equating(found, *values[3], in_order=is_exact):
                yield found
        elif labels[0] or labels[1]:
            for places in (
                (i, j) for i, a in enumerate(labels[0]) for j, b in enumerate(labels[1]) if a == b
            ):
                way: Pair | None = found
                for mover, (pause, event) in enumerate([(one, first), (other, second)]):
                    if way and not event.is_declined:
                        wanted = frozenset([places[mover]])
                        way = self._agreement.assuming(way, (mover,), build.load(pause.store), wanted)
                yield from [way] if way else []
        elif self._is_thorough and one.type == other.type and all(_has_few_values(v) for v in values[3]):
            yield from (case for case, _ in self._agreement.cases(found, *values[3]))
        else:
            yield found

    def _exposed(self, pair: Pair, table: Table, one: Expr, other: Expr) -> Pair | None:
        agreement, zone = self._agreement, self._zones.get(table)
        is_whole = [row.op == "const" and row.value < 0 for row in (one, other)]
        if all(is_whole):
            for each in (table, zone.sizes) if zone else (table,):
                pair = agreement.opened(pair, each, agreement.formulas.every_row(each))
            return agreement.settled(pair)
        if any(is_whole):
            # The two look alike only if the table has one row.
            return pair if agreement.formulas.every_row(table) == 1 else None
        found = agreement.equating(pair, one, other)
        first, second = (build.bag(zone, row) if zone else build.load(table, row) for row in (one, other))
        if found and zone:
            found = agreement.equating(found, build.load(zone.sizes, one), build.load(zone.sizes, other))
        return found and agreement.equating(found, first, second)

    def looked(self, pair: Pair) -> Pair | None:
        """Given that the table looks the same."""
        secret, is_veiled = {}, any(cursor.parts for cursor in pair.cursors)
        for table, rows in pair.secret.items():
            seen = self.visible.get(table, 0)
            if is_veiled:
                changed = pair.runs[0].veiled.get(table, 0) | pair.runs[1].veiled.get(table, 0)
                seen = 0 if table.use is Use.ORDER else seen & ~changed
            if rows & ~seen:
                secret[table] = rows & ~seen
        return self._agreement.settled(pair._replace(secret=secret))

    def unlike(self, pair: Pair) -> frozenset[tuple[Table, Rows]]:
        """Some rows in view that cannot all agree, if any are known."""
        agreement = self._agreement
        for expr in pair.disputes:
            seen = {t: agreement.formulas.footprint(expr, t) & self.visible.get(t, 0) for t in expr.reads}
            supposed = pair
            for table, rows in seen.items():
                supposed = agreement.opened(supposed, table, rows)
            if agreement.agrees(supposed, expr):
                return frozenset((table, rows) for table, rows in seen.items() if rows)
        return frozenset()

    def difference(self, pair: Pair, first: Exit, second: Exit) -> Difference | None:
        """None if the same player is asked in both runs, and if that is the seat, the same thing."""
        found = self._difference(pair, first, second)
        if found and (cases := self._by_teams(pair)):
            return next(filter(None, (self._difference(case, first, second) for case in cases)), None)
        return found

    def _by_teams(self, pair: Pair) -> list[Pair]:
        """A case for each way that the teams can stand, with what the seat then sees of its teammates."""
        agreement, teams = self._agreement, self._machine.teams
        shared = [table for table in pair.secret if table.is_shared_with_team and self.visible[table]]
        if not shared or any(cursor.parts for cursor in pair.cursors):
            return []
        if prod(scalar(team.shape).count for team in teams) > _MOST_LINE_UPS:
            return []
        if not all(isinstance(team.shape, Scalar) and agreement.agrees(pair, team) for team in teams):
            return []
        cases: list[tuple[Pair, list[int]]] = [(pair, [])]
        for team in teams:
            cases = [
                (way, [*sides, side])
                for case, sides in cases
                for way, side in agreement.cases(case, team, team)
            ]
        found = []
        for case, sides in cases:
            own = sides[self._seat]
            mates = [
                seat for seat, side in enumerate(sides) if side == own != none_of(self._machine.team_type)
            ]
            for table, mate in product(shared, mates):
                case = agreement.opened(case, table, _rows_of(table, mate))
            found.append(case)
        return found

    def _difference(self, pair: Pair, first: Exit, second: Exit) -> Difference | None:
        agreement = self._agreement
        if not (isinstance(first, Pause) and first.who and isinstance(second, Pause) and second.who):
            is_asked = any(isinstance(exit, Pause) and exit.who for exit in (first, second))
            return Difference("who") if is_asked else None
        if not agreement.same(pair, first.who, second.who):
            return Difference("who", agreement.culprit(pair, first.who) if first is second else None)
        own: Pair | None = pair
        for mover, who in enumerate([first.who, second.who]):
            own = own and agreement.assuming(own, (mover,), agreement.formulas.equals(who, self._seat), TRUE)
        if not own:
            return None
        if _wording(first) != _wording(second):
            return Difference("question")
        offers = [(self.options(first), self.options(second))]
        offers += (
            [(first.decline.condition, second.decline.condition)] if first.decline and second.decline else []
        )
        for one, other in offers:
            if not agreement.same(own, one, other, in_order=False):
                return Difference("options", agreement.culprit(own, one) if first is second else None)
        return None


def visible_rows(machine: Machine, formulas: Formulas, seat: int) -> dict[Table, Rows]:
    """What a look shows in full, whoever the seat's teammates are."""
    found = {
        table: formulas.every_row(table) if table.audiences is None else _rows_of(table, seat)
        for table in machine.tables
        if table.lasting
    }
    for zone in machine.zones:
        # The entries of a pile with several shuffled batches say more than is seen.
        if zone.order and scalar(collection(zone.order.shape).item).high > zone.piece.shape.high:
            found[zone.order] = 0
    return found


def _rows_of(table: Table, seat: int) -> Rows:
    return sum(1 << row for row, seats in enumerate(table.audiences or ()) if seat in seats)


def _labels(pause: Pause, event: events.Picked) -> tuple[str, ...]:
    return (pause.decline.label,) if event.is_declined and pause.decline else pause.labels


def _wording(pause: Pause) -> object:
    return pause.subject, pause.labels, pause.type, pause.decline.label if pause.decline else None


def _has_few_values(expr: Expr) -> bool:
    return isinstance(expr.shape, Scalar) and 0 < expr.shape.count <= MOST_CASES
