"""What a test, an assignment or a move does to a pair, whether both runs make it or only one."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from rulecheck.knowledge.secrecy.agreement import Agreement
from rulecheck.knowledge.secrecy.formulas import Rows
from rulecheck.knowledge.secrecy.pairs import BOTH, Movers, Pair, Parting, put
from rulecheck.knowledge.secrecy.runs import FALSE, TRUE, Run
from rulecheck.machine import build
from rulecheck.machine.expr import Call, Const, Expr, Load
from rulecheck.machine.program import Assign, Copy, Transfer
from rulecheck.machine.shapes import Scalar, collection
from rulecheck.machine.storage import Table, Use

_HEAVIEST_DEFINITION = 300
_WIDEST_GAP = 8


class Effects:
    def __init__(self, agreement: Agreement, pinned: frozenset[Table] | None) -> None:
        """With `pinned` locals, each of their values is followed apart, and constants in state are kept."""
        self._agreement, self._runs, self._formulas = agreement, agreement.runs, agreement.formulas
        self._pinned, self._is_thorough = pinned or frozenset(), pinned is not None
        self.sources: dict[Table, Table] = {}
        """For a table that came to differ, one that it was worked out from. Only for explaining."""

    def branch(
        self, pair: Pair, movers: Movers, test: Expr, is_noted: bool = True
    ) -> Iterator[tuple[Pair, dict[int, bool]]]:
        """Each way that a test can go, with its truth in each mover."""
        agreement = self._agreement
        if isinstance(test, Const):
            yield pair, dict.fromkeys(movers, bool(test.value))
        elif movers != BOTH:
            own = self._runs.expanded(pair.runs[movers[0]], test)
            holders = BOTH if agreement.agrees(pair, own) else movers
            for truth in (True, False):
                change = partial(self._runs.assuming, expr=own, wanted=TRUE if truth else FALSE)
                if way := agreement.changed(pair, holders, change):
                    yield way, {movers[0]: truth}
        elif agreement.same(pair, test, test):
            run = pair.runs[0]
            own = self._runs.expanded(run, test)
            is_noted = is_noted or own.is_const or self._runs.knows_of(run, own) or self._is_flag(own)
            for truth in (True, False):
                if (
                    way := agreement.assuming(pair, BOTH, test, TRUE if truth else FALSE)
                    if is_noted
                    else pair
                ):
                    yield way, dict.fromkeys(BOTH, truth)
        elif test.op == "not":
            for way, truths in self.branch(pair, BOTH, test.args[0]):
                yield way, {mover: not truth for mover, truth in truths.items()}
        elif test.op in ("and", "or") and agreement.same(pair, test.args[0], test.args[0]):
            for way, truths in self.branch(pair, BOTH, test.args[0]):
                is_settled = truths[0] == (test.op == "or")
                yield from [(way, truths)] if is_settled else self.branch(way, BOTH, test.args[1])
        else:
            yield from self._secret_branch(pair, test)

    def _is_flag(self, test: Expr) -> bool:
        """A secret branch that sets public state is told apart only if the old value is known."""
        return self._is_thorough and all(table.lasting and table.size == 1 for table in test.reads)

    def _secret_branch(self, pair: Pair, test: Expr) -> Iterator[tuple[Pair, dict[int, bool]]]:
        agreement = self._agreement
        for first, second in product((True, False), repeat=2):
            if first == second:
                way = agreement.assuming(pair, BOTH, test, TRUE if first else FALSE)
                way = way and agreement.equating(way, test, test)
                if way and not first and (items := _tested_for_items(test)):
                    way = agreement.equating(way, items, items)
            elif first or not pair.is_symmetric:
                way = agreement.assuming(pair, (0,), test, TRUE if first else FALSE)
                way = way and agreement.assuming(way, (1,), test, TRUE if second else FALSE)
                way = way and agreement.settled(way)
                way = way and way._replace(
                    parting=Parting(pair.cursors[0].block, agreement.culprit(pair, test))
                )
            else:
                continue
            if way:
                yield way, {0: first, 1: second}

    def pinning(self, pair: Pair, movers: Movers, reads: set[Table]) -> list[Pair]:
        """A case for each value of the pinned locals that are about to be read, where they agree."""
        pairs = [pair]
        for table in sorted(self._pinned & reads, key=lambda table: table.base):
            if table not in pair.secret and any(table not in pair.runs[m].definitions for m in movers):
                entry = build.load(table)
                pairs = [
                    self.fixing(case, BOTH, table, value)
                    for each in pairs
                    for case, value in self._agreement.cases(each, entry, entry)
                ]
        return pairs

    def fixing(self, pair: Pair, movers: Movers, table: Table, value: int) -> Pair:
        definition = {table: build.const(value, table.shape)}
        runs = pair.runs
        for mover in movers:
            runs = put(runs, (mover,), runs[mover]._replace(definitions=runs[mover].definitions | definition))
        return pair._replace(runs=(runs[0], runs[0]) if runs[0] == runs[1] else runs)

    def written(self, pair: Pair, movers: Movers, table: Table, rows: Rows, is_alike: bool) -> Pair:
        """After a change to some of these rows. It `is_alike` if both runs make the very same change."""
        footprint = self._formulas.footprint

        def change(run: Run, is_veiled: bool) -> Run:
            run = self._runs.forgetting(run, table, rows)
            if is_veiled and table.lasting and rows & ~run.veiled.get(table, 0):
                return run._replace(veiled=run.veiled | {table: run.veiled.get(table, 0) | rows})
            return run

        is_veiled = bool(pair.cursors[movers[0]].parts)
        pair = self._agreement.changed(pair, movers, lambda run: change(run, is_veiled)) or pair
        if pair.detour and any(each is table and some & rows for each, some in pair.detour.unlike):
            pair = pair._replace(detour=pair.detour._replace(unlike=frozenset()))
        if pair.told or pair.gaps:
            pair = pair._replace(
                told={e: is_exact for e, is_exact in pair.told.items() if not footprint(e, table) & rows},
                gaps={e: gap for e, gap in pair.gaps.items() if not footprint(e, table) & rows},
            )
        if not is_alike and rows & ~pair.secret.get(table, 0):
            return pair._replace(secret=pair.secret | {table: pair.secret.get(table, 0) | rows})
        return pair

    def assign(self, pair: Pair, movers: Movers, action: Assign) -> Pair:
        agreement, table, index, value = self._agreement, action.table, action.index, action.value
        is_placed_alike = movers == BOTH and (not index or agreement.same(pair, index, index))
        is_alike = is_placed_alike and agreement.same(pair, value, value)
        rows = agreement.rows(pair, movers, table, index)
        after = self.written(pair, movers, table, rows, is_alike)
        if is_alike and (not index or rows.bit_count() == 1):
            after = agreement.opened(after, table, rows)
        elif not is_alike and table not in self.sources:
            self._blame(pair, table, action.expressions)
        index = index or (build.ZERO if table.size == 1 else None)
        if not index or table in index.reads or not isinstance(entry := build.load(table, index), Load):
            return after
        if is_alike and table in after.secret:
            after = agreement.equating(after, entry, entry) or after
        if movers != BOTH and (step := _step(value, entry)):
            after = self._stepped(pair, after, movers[0], entry, step)
        runs = after.runs
        for group in [BOTH] if movers == BOTH and pair.runs[0] is pair.runs[1] else [(m,) for m in movers]:
            run = self._stored(pair.runs[group[0]], runs[group[0]], entry, value, is_alike)
            runs = put(runs, group, run)
        return after._replace(runs=runs)

    def _stored(self, before: Run, run: Run, entry: Load, value: Expr, is_alike: bool) -> Run:
        table, runs = entry.table, self._runs
        if table.lasting and not is_alike and (local := _local(value)) and local not in entry.reads:
            # Whoever comes to see the entry knows the local.
            place = runs.expanded(before, entry)
            if table not in place.args[0].reads and (not table.audiences or local not in run.definitions):
                is_fixed = local in run.definitions and run.definitions[local].is_const
                run = run if is_fixed else run._replace(definitions=run.definitions | {local: place})
        value, values = runs.expanded(before, value), None
        is_plain_local = not (table.lasting or table.axes)
        if table in self._pinned:
            values = runs.values(before, value)
            if values and len(values) == 1:
                value = build.const(min(values), table.shape)
        if table in value.reads:
            # To follow a counter value by value would take a pass for each.
            return run
        is_telling = table in self._pinned if value.is_const else not is_alike
        if is_plain_local and is_telling and value.weight <= _HEAVIEST_DEFINITION:
            return run._replace(definitions=run.definitions | {table: value})
        if is_alike and (table.use is Use.COUNTER or (table.lasting and not self._is_flag(entry))):
            return run
        if isinstance(table.shape, Scalar) and (value.is_const or runs.knows_of(before, value)):
            values = runs.values(before, value)
        place = runs.expanded(before, entry) if table.axes else entry
        if not values or values == self._formulas.allowed(table.shape) or table in place.args[0].reads:
            return run
        return runs.noting(run, place, values)

    def _stepped(self, before: Pair, after: Pair, mover: int, entry: Expr, step: int) -> Pair:
        """One run alone has added to an entry, which it read before the change."""
        entry = self._formulas.canonical(self._runs.expanded(before.runs[mover], entry))
        if not isinstance(entry, Load) or entry.table in entry.args[0].reads:
            return after
        if entry not in before.gaps and not self._agreement.agrees(before, entry):
            return after
        gap = before.gaps.get(entry, 0) + (-step if mover else step)
        if not gap:
            return self._agreement.equating(after, entry, entry) or after
        return after._replace(gaps=after.gaps | {entry: gap}) if abs(gap) <= _WIDEST_GAP else after

    def copy(self, pair: Pair, movers: Movers, action: Copy) -> Pair:
        is_alike, rows = (
            movers == BOTH and action.original not in pair.secret,
            self._formulas.every_row(action.table),
        )
        self.sources.setdefault(action.table, action.original)
        after = self.written(pair, movers, action.table, rows, is_alike)
        return self._agreement.opened(after, action.table, rows) if is_alike else after

    def transfer(self, pair: Pair, movers: Movers, move: Transfer) -> Pair:
        agreement, pieces, origin = self._agreement, move.pieces, move.origin
        is_filled = self._formulas.is_filled(pieces)
        if all(agreement.values(pair, mover, is_filled) == FALSE for mover in movers):
            return pair
        are_alike = movers == BOTH and agreement.same(pair, pieces, pieces, in_order=False)
        are_as_many = are_alike or (movers == BOTH and agreement.same_size(pair, pieces))
        after, emptied = pair, []
        for end in move.ends:
            zone, rows = end.zone, agreement.rows(pair, movers, end.zone.counts, end.row)
            if end.row:
                is_placed_alike = movers == BOTH and agreement.same(pair, end.row, end.row)
                alike = is_placed_alike and are_alike, is_placed_alike and are_as_many
            else:
                # Which bag gives a piece depends on where it lies.
                is_placed_alike = movers == BOTH
                alike = (are_alike and zone.counts not in pair.secret,) * 2
            if end is origin and is_placed_alike and pieces is build.bag(zone, end.row):
                alike = True, True
                emptied = [zone.counts, zone.sizes] if not end.row or rows.bit_count() == 1 else []
            for table, is_alike in zip((zone.counts, zone.sizes), alike, strict=True):
                before, after = after, self.written(after, movers, table, rows, is_alike)
                after = agreement.opened(after, table, rows) if end is origin and table in emptied else after
                if not is_alike and table not in self.sources:
                    self._blame(pair, table, move.expressions)
            count = collection(pieces.shape)
            if (
                movers != BOTH
                and end.row
                and count.fewest == count.most
                and end.row.reads.isdisjoint(move.writes)
            ):
                step = -count.most if end is origin else count.most
                after = self._stepped(before, after, movers[0], build.load(zone.sizes, end.row), step)
        return after

    def _blame(self, pair: Pair, table: Table, exprs: list[Expr]) -> None:
        source = next(filter(None, (self._agreement.culprit(pair, expr) for expr in exprs)), None)
        if source := source or (pair.parting.secret if pair.parting else None):
            self.sources[table] = source


def _local(value: Expr) -> Table | None:
    value = value.args[0] if value.op == "within" else value
    return value.table if value.op == "load" and not (value.table.lasting or value.table.axes) else None


def _tested_for_items(test: Expr) -> Expr | None:
    match test:
        case Call(op="lt", args=(Const(value=0), Call(op="size", args=(items,)))):
            return items
    return None


def _step(value: Expr, entry: Expr) -> int:
    """What is added, if the value is the entry plus or minus a constant."""
    match value.args[0] if value.op == "within" else value:
        case Call(op="add" | "sub" as op, args=(old, Const(value=step))):
            if (old.args[0] if old.op == "within" else old) is entry:
                return int(step if op == "add" else -step)
    return 0
