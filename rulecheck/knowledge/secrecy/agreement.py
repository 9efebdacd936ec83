"""Decides whether an expression has the same value in both runs, and records that one has."""

from collections.abc import Callable, Iterator

from rulecheck.budget import Budget
from rulecheck.knowledge.secrecy.formulas import Rows, Values
from rulecheck.knowledge.secrecy.pairs import BOTH, Movers, Pair, put
from rulecheck.knowledge.secrecy.runs import FALSE, MOST_INSTANCES, Run, RunDomain, joined
from rulecheck.machine import build
from rulecheck.machine import expr as nodes
from rulecheck.machine.expr import Bag, Call, Expr, Let, Load, Logic, Loop, Select, only_item
from rulecheck.machine.program import Transfer
from rulecheck.machine.shapes import Many, Scalar, Value, collection, scalar
from rulecheck.machine.storage import Table, Use

_NODE_COST = 0.05


class Agreement:
    """A free variable is taken to agree, so whatever binds it must be shown to."""

    def __init__(self, runs: RunDomain, budget: Budget) -> None:
        self.formulas, self.runs, self._budget = runs.formulas, runs, budget

    def same(self, pair: Pair, one: Expr, other: Expr, in_order: bool = True) -> bool:
        """Whether the first run's value of `one` is the second run's value of `other`."""
        if one is other and self.agrees(pair, one, in_order):
            return True
        first, second = self.runs.expanded(pair.runs[0], one), self.runs.expanded(pair.runs[1], other)
        if first is one and second is one is other:
            return False
        if self.formulas.canonical(first) is self.formulas.canonical(second):
            return self.agrees(pair, first, in_order)
        return self._is_one_value(pair, first, second)

    def same_size(self, pair: Pair, pieces: Expr) -> bool:
        """For pieces that both runs have read without a fault."""
        shape = collection(pieces.shape)
        if shape.fewest == shape.most:
            return True
        if isinstance(pieces, Loop) and (body := collection(pieces.args[2].shape)).fewest == body.most:
            return self.same_size(pair, pieces.args[1])
        size = self.formulas.size(pieces)
        return self.same(pair, size, size)

    def agrees(self, pair: Pair, expr: Expr, in_order: bool = True) -> bool:
        if pair.secret.keys().isdisjoint(expr.reads):
            return True
        self._budget.charge(_NODE_COST)
        if pair.told and not expr.free:
            is_exact = pair.told.get(self.formulas.canonical(expr))
            if is_exact or (is_exact is False and not in_order):
                return True
        if self._by_parts(pair, expr, in_order):
            return True
        return self.runs.knows_of(pair.runs[0], expr) and self._is_one_value(pair, expr, expr)

    def _is_one_value(self, pair: Pair, one: Expr, other: Expr) -> bool:
        if one.can_fault or other.can_fault:
            return False
        values = self.runs.values(pair.runs[0], one)
        return values is not None and len(values) == 1 and values == self.runs.values(pair.runs[1], other)

    def _by_parts(self, pair: Pair, expr: Expr, in_order: bool) -> bool:
        args = expr.args
        match expr:
            case Load():
                return self.agrees(pair, args[0]) and self.is_open(
                    pair, expr.table, self.formulas.row_of(expr)
                )
            case Bag():
                row = args[0] if args else None
                return (not row or self.agrees(pair, row)) and self.is_open(pair, expr.zone.counts, row)
            case Logic():
                return self.agrees(pair, args[0]) and self._branches_agree(pair, expr, in_order)
            case Let():
                if self.agrees(pair, args[1]) and self.agrees(pair, args[2], in_order):
                    return True
                if args[1].can_fault and not self.agrees(pair, args[1]):
                    return False
                return (body := self.formulas.inlined(expr)) is not None and self.agrees(pair, body, in_order)
            case Loop():
                return self._loop_agrees(pair, expr, in_order)
            case nodes.Run():
                return self._routine_agrees(pair, expr, in_order)
            case Call(op="size", args=(Call(op="concat", args=parts),)):
                return all(self.agrees(pair, self.formulas.size(part)) for part in parts)
            case Call(op="size", args=(Call(op="minus", args=(whole, part)),)) if self._lies_in(
                pair, part, whole
            ):
                return all(self.agrees(pair, self.formulas.size(items)) for items in (whole, part))
            case Call(op="size" | "has" | "same") | Select(op="least" | "greatest"):
                is_flat = isinstance(collection(args[0].shape).item, Scalar)
                return all(self.agrees(pair, arg, not is_flat) for arg in args)
            case Call(op="concat" | "minus") if isinstance(collection(expr.shape).item, Scalar):
                return all(self.agrees(pair, arg, in_order) for arg in args)
        return all(self.agrees(pair, arg) for arg in args)

    def _lies_in(self, pair: Pair, part: Expr, whole: Expr) -> bool:
        overflows = self.formulas.overflows(part, whole)
        return not overflows.free and all(self.values(pair, mover, overflows) == FALSE for mover in BOTH)

    def is_open(self, pair: Pair, table: Table, row: Expr | None) -> bool:
        """Whether every row that the index, which agrees, can name is the same in both runs."""
        secret = pair.secret.get(table, 0)
        return not secret or not secret & self.runs.rows(pair.runs[0], table, row)

    def _branches_agree(self, pair: Pair, expr: Logic, in_order: bool) -> bool:
        test, truths = expr.args[0], {"and": [1], "or": [0], "if": [1, 0]}[expr.op]
        for truth, branch in zip(truths, expr.args[1:], strict=True):
            if self.agrees(pair, branch, in_order):
                continue
            if test.free:
                return False
            way = self.assuming(pair, BOTH, test, frozenset([truth]))
            if way and (way.runs == pair.runs or not self.agrees(way, branch, in_order)):
                return False
        return True

    def _loop_agrees(self, pair: Pair, loop: Loop, in_order: bool) -> bool:
        variable, items, body = loop.args
        # `any` may stop before a fault, so there the order counts.
        needs_order = in_order if loop.op == "gather" else loop.op == "any" and body.can_fault
        if not self.agrees(pair, items, needs_order):
            return False
        if self.agrees(pair, body, in_order):
            return True
        if not isinstance(variable.shape, Scalar) or variable.shape.count > MOST_INSTANCES:
            return False
        return all(
            self.runs.values(pair.runs[0], self.formulas.member(items, value)) == FALSE
            or self.agrees(pair, self.formulas.instance(loop, build.const(value, variable.shape)), in_order)
            for value in variable.shape.values
        )

    def _routine_agrees(self, pair: Pair, call: nodes.Run, in_order: bool) -> bool:
        """If all that it reads agrees, so does all that it writes, and the secret rows stay as they are."""
        routine, (*arguments, formula) = call.routine, call.args
        if not all(self.agrees(pair, argument) for argument in arguments):
            return False
        written = {table for part in routine.parts for table in part.writes}
        changed, run = written | routine.locals, pair.runs[0]
        steady = {
            parameter: values
            for parameter, argument in zip(routine.parameters, arguments, strict=False)
            if parameter not in written and (values := self.runs.values(run, argument)) is not None
        }
        kept = {e: values for e, values in joined(*pair.runs).values.items() if e.reads.isdisjoint(changed)}
        kept |= {self.formulas.canonical(build.load(table)): values for table, values in steady.items()}
        inner = Run(kept, {}, {})
        pair = pair._replace(
            runs=(inner, inner),
            secret={table: rows for table, rows in pair.secret.items() if table not in routine.locals},
            told={e: is_exact for e, is_exact in pair.told.items() if e.reads.isdisjoint(changed)},
        )
        for part in routine.parts:
            if isinstance(part, Transfer):
                tables = [(end.zone.sizes, end.row) for end in part.ends]
                tables += [(part.origin.zone.counts, part.origin.row)] if part.origin else []
                if not all(self.is_open(pair, table, row) for table, row in tables):
                    return False
            if not all(self.agrees(pair, expr) for expr in part.expressions):
                return False
        return self.agrees(pair, formula, in_order)

    def culprit(self, pair: Pair, expr: Expr) -> Table | None:
        """A table that keeps the expression from agreeing."""
        if self.agrees(pair, expr, in_order=False):
            return None
        found = next(filter(None, (self.culprit(pair, arg) for arg in expr.args)), None)
        return found or min(pair.secret.keys() & expr.reads, key=lambda table: table.base, default=None)

    def changed(self, pair: Pair, movers: Movers, change: Callable[[Run], Run | None]) -> Pair | None:
        runs = pair.runs
        for group in [BOTH] if movers == BOTH and runs[0] is runs[1] else [(mover,) for mover in movers]:
            if (run := change(runs[group[0]])) is None:
                return None
            runs = put(runs, group, run)
        return pair if runs[0] is pair.runs[0] and runs[1] is pair.runs[1] else pair._replace(runs=runs)

    def assuming(self, pair: Pair, movers: Movers, expr: Expr, wanted: Values) -> Pair | None:
        runs = self.runs
        return self.changed(pair, movers, lambda run: runs.assuming(run, runs.expanded(run, expr), wanted))

    def values(self, pair: Pair, mover: int, expr: Expr) -> Values | None:
        run = pair.runs[mover]
        return self.runs.values(run, self.runs.expanded(run, expr))

    def rows(self, pair: Pair, movers: Movers, table: Table, index: Expr | None) -> Rows:
        """Those that the index may name in any of these runs."""
        rows = self.runs.rows(pair.runs[movers[0]], table, index)
        if len(movers) > 1 and pair.runs[0] is not pair.runs[1]:
            rows |= self.runs.rows(pair.runs[1], table, index)
        return rows

    def equating(self, pair: Pair, one: Expr, other: Expr, in_order: bool = True) -> Pair | None:
        """Given that the first run has read `one`, the second `other`, and they got the same."""
        if one is other and self.agrees(pair, one, in_order):
            return pair
        if isinstance(one.shape, Many) and (item := only_item(one)) and (second := only_item(other)):
            return self.equating(pair, item, second, in_order)
        found: Pair | None = pair
        values = self.values(pair, 0, one), self.values(pair, 1, other)
        for mover, (expr, wanted) in enumerate([(one, values[1]), (other, values[0])]):
            if found and wanted is not None and values[0] != values[1] and isinstance(expr.shape, Scalar):
                found = self.assuming(found, (mover,), expr, wanted)
        if not found:
            return None
        first, second = self.runs.expanded(pair.runs[0], one), self.runs.expanded(pair.runs[1], other)
        for left, right in dict.fromkeys([(one, other), (first, second)]):
            if self.formulas.canonical(left) is self.formulas.canonical(right):
                found = self._learning(found, left, in_order or has_one_order(left))
        return self.settled(found)

    def _learning(self, pair: Pair, expr: Expr, is_exact: bool) -> Pair:
        if self.agrees(pair, expr, is_exact):
            return pair
        if not (is_exact or isinstance(collection(expr.shape).item, Scalar)):
            return pair
        match expr:
            case Load() if is_exact and expr.table.use is not Use.COUNTS:
                if self.agrees(pair, expr.args[0]) and (row := self.only_row(pair, expr.table, expr.args[0])):
                    return self.opened(pair, expr.table, row)
            case Bag() if expr.args and self.agrees(pair, expr.args[0]):
                if row := self.only_row(pair, expr.zone.counts, expr.args[0]):
                    return self.opened(self.opened(pair, expr.zone.counts, row), expr.zone.sizes, row)
            case Call(op="not") | nodes.Within():
                return self._learning(pair, expr.args[0], is_exact)
            case Call(op="list") if is_exact:
                for item in expr.args:
                    pair = self._learning(pair, item, True)
                return pair
        return pair._replace(told=pair.told | {self.formulas.canonical(expr): is_exact})

    def only_row(self, pair: Pair, table: Table, index: Expr | None) -> Rows:
        """The row that an index names in both runs, if that is known, and otherwise none."""
        rows = self.rows(pair, BOTH, table, index)
        return rows if rows.bit_count() == 1 else 0

    def opened(self, pair: Pair, table: Table, rows: Rows) -> Pair:
        """Given that these rows agree."""
        if not (secret := pair.secret.get(table, 0)) & rows:
            return pair
        others = pair.secret | {table: secret & ~rows}
        if not others[table]:
            del others[table]
        return pair._replace(secret=others)

    def settled(self, pair: Pair) -> Pair | None:
        """With the locals that now agree. None if something agrees that is known not to."""
        for local, definition in pair.runs[0].definitions.items():
            if local in pair.secret and pair.runs[1].definitions.get(local) is definition:
                pair = self.opened(pair, local, 1) if self.agrees(pair, definition) else pair
        return None if any(self.agrees(pair, expr) for expr in pair.disputes) else pair

    def cases(self, pair: Pair, one: Expr, other: Expr) -> Iterator[tuple[Pair, Value]]:
        """Each value that the first run's `one` and the second's `other`, which have few, can share."""
        for value in scalar(one.shape).values:
            wanted = frozenset([value])
            found = self.assuming(pair, (0,), one, wanted)
            if found := found and self.assuming(found, (1,), other, wanted):
                yield found, value


def has_one_order(expr: Expr) -> bool:
    shape = expr.shape
    return isinstance(shape, Scalar) or (
        isinstance(shape.item, Scalar) and (shape.ascending or shape.most <= 1)
    )
