"""What is known of the state of one run by itself: the values that some expressions can have."""

from typing import NamedTuple

from rulecheck.knowledge.secrecy.formulas import Formulas, Rows, Values, is_arithmetic
from rulecheck.machine.build import const
from rulecheck.machine.expr import Expr, Load, Logic, Loop, fixed_items
from rulecheck.machine.shapes import Scalar, Value, scalar
from rulecheck.machine.storage import Table

TRUE, FALSE = frozenset([1]), frozenset([0])
MOST_INSTANCES = 12


class Run(NamedTuple):
    """Never changed in place, so that states can share it."""

    values: dict[Expr, Values]
    """Canonical expressions that do not fault, each with what it can be."""
    definitions: dict[Table, Expr]
    """Locals that are equal to an expression, which does not fault."""
    veiled: dict[Table, Rows]
    """What has changed since a `together` began, and so may not be as the seat sees it."""


class RunDomain:
    def __init__(self, formulas: Formulas) -> None:
        self._formulas = formulas

    def expanded(self, run: Run, expr: Expr) -> Expr:
        """With the definitions in place of their locals."""
        if not run.definitions or not (tables := run.definitions.keys() & expr.reads):
            return expr
        return self._formulas.rewritten(expr, frozenset((table, run.definitions[table]) for table in tables))

    def knows_of(self, run: Run, expr: Expr) -> bool:
        return any(not expr.reads.isdisjoint(known.reads) for known in run.values)

    def values(self, run: Run, expr: Expr) -> Values | None:
        """What it can be if it does not fault. None is anything."""
        if expr.op == "const":
            return frozenset([expr.value])
        found = self._by_parts(run, expr)
        if found is None:
            found = self._formulas.allowed(expr.shape)
        if not run.values or expr.free or (told := run.values.get(self._formulas.canonical(expr))) is None:
            return found
        return told if found is None else told & found

    def rows(self, run: Run, table: Table, index: Expr | None) -> Rows:
        return self._formulas.rows(table, index, self.values(run, self.expanded(run, index)) if index else None)

    def _by_parts(self, run: Run, expr: Expr) -> Values | None:
        if isinstance(expr, Load):
            definition = run.definitions.get(expr.table)
            return frozenset([definition.value]) if definition and definition.op == "const" else None
        if isinstance(expr, Logic):
            first, found = self.values(run, expr.args[0]), set[Value]()
            for truth, outcome in _outcomes(expr):
                if first is None or truth in first:
                    if (more := self.values(run, outcome)) is None:
                        return None
                    found |= more
            return frozenset(found)
        if is_arithmetic(expr):
            graph = self._graph(run, expr)
            return None if graph is None else frozenset(graph)
        if run.values and (instances := self._instances(expr)) and self.knows_of(run, expr):
            each = [self.values(run, instance) for instance in instances]
            return TRUE if TRUE in each else FALSE if all(values == FALSE for values in each) else None
        return None

    def _graph(self, run: Run, expr: Expr) -> dict[Value, list[Values]] | None:
        operands = []
        for arg in expr.args:
            if (values := self.values(run, arg)) is None:
                return None
            operands.append(values)
        return self._formulas.graph(expr, tuple(operands))

    def _instances(self, expr: Expr) -> list[Expr]:
        """The bodies of a short `any`."""
        if not (isinstance(expr, Loop) and expr.op == "any" and isinstance(expr.variable.shape, Scalar)):
            return []
        items = fixed_items(expr.args[1]) or ()
        if len(items) > MOST_INSTANCES:
            return []
        return [self._formulas.instance(expr, const(item, expr.variable.shape)) for item in items]

    def assuming(self, run: Run, expr: Expr, wanted: Values) -> Run | None:
        """Given that the expression has been read, and had one of these values. None if it cannot have."""
        if (possible := self.values(run, expr)) is not None:
            if not (wanted := wanted & possible):
                return None
            if wanted == possible:
                return run
        found = self._assuming_parts(run, expr, wanted)
        if found is None or ((now := self.values(found, expr)) is not None and now <= wanted):
            return found
        return self.noting(found, expr, wanted)

    def _assuming_parts(self, run: Run, expr: Expr, wanted: Values) -> Run | None:
        found: Run | None = run
        if isinstance(expr, Logic):
            found = None
            for truth, outcome in _outcomes(expr):
                way = self.assuming(run, expr.args[0], TRUE if truth else FALSE)
                if way := way and self.assuming(way, outcome, wanted):
                    found = joined(found, way) if found else way
        elif expr.op == "within" and isinstance(expr.shape, Scalar):
            found = self.assuming(run, expr.args[0], wanted)
        elif is_arithmetic(expr) and (graph := self._graph(run, expr)) is not None:
            ways = [graph[value] for value in wanted if value in graph]
            for place, arg in enumerate(expr.args):
                found = found and self.assuming(found, arg, frozenset().union(*(way[place] for way in ways)))
        elif wanted == FALSE:
            for instance in self._instances(expr):
                found = found and self.assuming(found, instance, FALSE)
        return found

    def noting(self, run: Run, expr: Expr, values: Values) -> Run:
        return run._replace(values=run.values | {self._formulas.canonical(expr): values})

    def forgetting(self, run: Run, table: Table, rows: Rows) -> Run:
        """All that a change to these rows may make untrue."""
        footprint = self._formulas.footprint
        values = {e: v for e, v in run.values.items() if table not in e.reads or not footprint(e, table) & rows}
        definitions = {
            local: e
            for local, e in run.definitions.items()
            if local is not table and (table not in e.reads or not footprint(e, table) & rows)
        }
        if len(values) == len(run.values) and len(definitions) == len(run.definitions):
            return run
        return Run(values, definitions, run.veiled)


def _outcomes(expr: Logic) -> list[tuple[int, Expr]]:
    """What gives the value, for each truth of the first operand."""
    if expr.op == "if":
        return [(1, expr.args[1]), (0, expr.args[2])]
    stops = int(expr.op == "or")
    return [(stops, _TRUTHS[stops]), (1 - stops, expr.args[1])]


_TRUTHS = const(0), const(1)


def joined(one: Run, other: Run) -> Run:
    """What holds of both."""
    if one is other:
        return one
    values = {expr: values | other.values[expr] for expr, values in one.values.items() if expr in other.values}
    return Run(
        {expr: each for expr, each in values.items() if len(each) != scalar(expr.shape).count},
        {local: expr for local, expr in one.definitions.items() if other.definitions.get(local) is expr},
        united(one.veiled, other.veiled),
    )


def united(one: dict[Table, Rows], other: dict[Table, Rows]) -> dict[Table, Rows]:
    return one if one == other else one | {table: rows | one.get(table, 0) for table, rows in other.items()}
