"""What is known of the state of one run by itself: the values that some expressions can have."""

from functools import cache
from typing import NamedTuple

from rulecheck.knowledge.secrecy.formulas import Formulas, Rows, Values, is_arithmetic
from rulecheck.machine.build import const
from rulecheck.machine.expr import Expr, Logic, Loop, fixed_items
from rulecheck.machine.shapes import Scalar, Value, scalar
from rulecheck.machine.storage import Table

Facts = dict[Expr, Values]
TRUE, FALSE = frozenset([1]), frozenset([0])
MOST_INSTANCES = 12


class Run(NamedTuple):
    """Never changed in place, so that states can share it."""

    values: Facts
    """Canonical expressions that do not fault, each with what it can be."""
    definitions: dict[Table, Expr]
    """Locals that are equal to an expression, which does not fault."""
    veiled: dict[Table, Rows]
    """What has changed since a `together` began, and so may not be as the seat sees it."""


class RunDomain:
    """An answer depends only on the facts about what the expression reads, so it is remembered by those."""

    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        self._values_given = cache(lambda facts, expr: self._values(dict(facts), expr))
        self._assuming_given = cache(lambda facts, expr, wanted: self._assuming(dict(facts), expr, wanted))

    def expanded(self, run: Run, expr: Expr) -> Expr:
        """With the definitions in place of their locals."""
        if not run.definitions or not (tables := run.definitions.keys() & expr.reads):
            return expr
        return self.formulas.rewritten(expr, frozenset((table, run.definitions[table]) for table in tables))

    def knows_of(self, run: Run, expr: Expr) -> bool:
        return bool(_about(run.values, expr))

    def values(self, run: Run, expr: Expr) -> Values | None:
        """What it can be if it does not fault. None is anything."""
        return self._values_given(_about(run.values, expr), expr)

    def rows(self, run: Run, table: Table, index: Expr | None) -> Rows:
        return self.formulas.rows(
            table, index, self.values(run, self.expanded(run, index)) if index else None
        )

    def assuming(self, run: Run, expr: Expr, wanted: Values) -> Run | None:
        """Given that the expression has been read, and had one of these values. None if it cannot have."""
        if (found := self._assuming_given(_about(run.values, expr), expr, wanted)) is None:
            return None
        return run if found.items() <= run.values.items() else Run(run.values | found, *run[1:])

    def _values(self, facts: Facts, expr: Expr) -> Values | None:
        if expr.op == "const":
            return frozenset([expr.value])
        if (found := self._by_parts(facts, expr)) is None:
            found = self.formulas.allowed(expr.shape)
        if not facts or expr.free or (told := facts.get(self.formulas.canonical(expr))) is None:
            return found
        return told if found is None else told & found

    def _of(self, facts: Facts, expr: Expr) -> Values | None:
        return self._values_given(_about(facts, expr), expr)

    def _by_parts(self, facts: Facts, expr: Expr) -> Values | None:
        if isinstance(expr, Logic):
            first, found = self._of(facts, expr.args[0]), set[Value]()
            for truth, outcome in _outcomes(expr):
                if first is None or truth in first:
                    if (more := self._of(facts, outcome)) is None:
                        return None
                    found |= more
            return frozenset(found)
        if is_arithmetic(expr):
            graph = self._graph(facts, expr)
            return None if graph is None else frozenset(graph)
        if facts and (instances := self._instances(expr)):
            each = [self._of(facts, instance) for instance in instances]
            return TRUE if TRUE in each else FALSE if all(values == FALSE for values in each) else None
        return None

    def _graph(self, facts: Facts, expr: Expr) -> dict[Value, list[Values]] | None:
        operands = []
        for arg in expr.args:
            if (values := self._of(facts, arg)) is None:
                return None
            operands.append(values)
        return self.formulas.graph(expr, tuple(operands))

    def _instances(self, expr: Expr) -> list[Expr]:
        """The bodies of a short `any`."""
        if not (isinstance(expr, Loop) and expr.op == "any" and isinstance(expr.variable.shape, Scalar)):
            return []
        items = fixed_items(expr.args[1]) or ()
        if len(items) > MOST_INSTANCES:
            return []
        return [self.formulas.instance(expr, const(item, expr.variable.shape)) for item in items]

    def _assuming(self, facts: Facts | None, expr: Expr, wanted: Values) -> Facts | None:
        if facts is None:
            return None
        if (possible := self._of(facts, expr)) is not None:
            if not (wanted := wanted & possible):
                return None
            if wanted == possible:
                return facts
        found = self._assuming_parts(facts, expr, wanted)
        if found is None or ((now := self._of(found, expr)) is not None and now <= wanted):
            return found
        return found | {self.formulas.canonical(expr): wanted}

    def _assuming_parts(self, facts: Facts, expr: Expr, wanted: Values) -> Facts | None:
        found: Facts | None = facts
        if isinstance(expr, Logic):
            found = None
            for truth, outcome in _outcomes(expr):
                way = self._assuming(facts, expr.args[0], TRUE if truth else FALSE)
                if (way := self._assuming(way, outcome, wanted)) is not None:
                    found = way if found is None else _common(found, way)
        elif expr.op == "within":
            found = self._assuming(facts, expr.args[0], wanted)
        elif is_arithmetic(expr) and (graph := self._graph(facts, expr)) is not None:
            ways = [graph[value] for value in wanted if value in graph]
            for place, arg in enumerate(expr.args):
                found = self._assuming(found, arg, frozenset().union(*(way[place] for way in ways)))
        elif wanted == FALSE:
            for instance in self._instances(expr):
                found = self._assuming(found, instance, FALSE)
        return found

    def noting(self, run: Run, expr: Expr, values: Values) -> Run:
        return run._replace(values=run.values | {self.formulas.canonical(expr): values})

    def forgetting(self, run: Run, table: Table, rows: Rows) -> Run:
        """All that a change to these rows may make untrue."""
        footprint = self.formulas.footprint
        values = {
            e: v for e, v in run.values.items() if table not in e.reads or not footprint(e, table) & rows
        }
        definitions = {
            local: e
            for local, e in run.definitions.items()
            if local is not table and (table not in e.reads or not footprint(e, table) & rows)
        }
        if len(values) == len(run.values) and len(definitions) == len(run.definitions):
            return run
        return Run(values, definitions, run.veiled)


def _about(facts: Facts, expr: Expr) -> tuple[tuple[Expr, Values], ...]:
    return (
        tuple([fact for fact in facts.items() if not expr.reads.isdisjoint(fact[0].reads)]) if facts else ()
    )


def _common(one: Facts, other: Facts) -> Facts:
    either = {expr: values | other[expr] for expr, values in one.items() if expr in other}
    return {expr: values for expr, values in either.items() if len(values) != scalar(expr.shape).count}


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
    return Run(
        _common(one.values, other.values),
        {local: expr for local, expr in one.definitions.items() if other.definitions.get(local) is expr},
        united(one.veiled, other.veiled),
    )


def united(one: dict[Table, Rows], other: dict[Table, Rows]) -> dict[Table, Rows]:
    return one if one == other else one | {table: rows | one.get(table, 0) for table, rows in other.items()}
