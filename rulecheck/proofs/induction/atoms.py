"""The simple tests from which clauses are learned. Some speak of one item: a player, a cell or the like."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from rulecheck.machine import build
from rulecheck.machine.build import const, load, make, negate
from rulecheck.machine.expr import Expr, Loop, Var, form_of
from rulecheck.machine.program import Assign, Copy, Machine, Observe
from rulecheck.machine.shapes import Many, Scalar, collection
from rulecheck.machine.storage import Axis, Table, Use
from rulecheck.proofs.induction.facts import is_usable
from rulecheck.proofs.induction.features import passed
from rulecheck.proofs.induction.measures import Measures
from rulecheck.value_types import BOOL, NUMBER, UNKNOWN, Type, many

_FEW_VALUES = 4
_HEAVIEST = 24
_LARGEST_DOMAIN = 400


@dataclass(frozen=True, eq=False)
class Domain:
    type: Type
    low: int
    size: int
    item: Var
    items: Expr


def _domain(axis: Axis) -> Domain:
    items = make("range", const(axis.shape.low), const(axis.shape.high))
    return Domain(axis.type, axis.shape.low, axis.shape.count, build.var(axis.shape, "", axis.type), items)


class Atoms:
    def __init__(self, machine: Machine, measures: Measures) -> None:
        self._machine, self._measures = machine, measures
        parts = [part for part in machine.parts if not isinstance(part, Observe)]
        # A claim that looks back carries its own copies along. A clause does better to speak of the present.
        copies = {part.table for part in parts if isinstance(part, Copy)}
        self._tables = [x for x in machine.tables if x.use not in (Use.COUNTS, Use.ORDER) and x not in copies]
        axes = dict.fromkeys(table.axes[0] for table in self._tables if len(table.axes) == 1)
        self.domains = [_domain(Axis(UNKNOWN, Scalar(0, 0)))]
        """The first has one item, and is for clauses that speak of none."""
        self.domains += (_domain(axis) for axis in axes if 1 < axis.shape.count <= _LARGEST_DOMAIN)
        roots = [
            *(e for part in parts for e in part.expressions),
            *(c.condition for c in machine.claims),
        ]
        self._tests = [
            expr
            for expr in dict.fromkeys(e for root in roots for e in root.walk())
            if expr.op in ("eq", "lt", "le", "has")
            and expr.reads
            and copies.isdisjoint(expr.reads)
            and expr.weight <= _HEAVIEST
            and not expr.can_fault
        ]
        self._assigns = [part for part in parts if isinstance(part, Assign)]
        self.at, self._about, self.progress = cache(self._at), cache(self._about_item), cache(self._progress)
        self.changed_beside = cache(self._changed_beside)
        self._restrictions, self._whole = cache(self._restrict), dict[Expr, Expr]()
        self._plain = _distinct([*self._about_values(), *(test for test in self._tests if not test.free)])

    def restricted(self, statement: Expr, block: int) -> list[Expr]:
        """For "no item is such and such", the same of only those items that a loop has been through."""
        loop = self._whole.get(statement, statement).args[0] if statement.op == "not" else statement
        if loop is statement or loop.op != "any" or loop.args[1].reads or loop.free:
            return []
        live, found = self._machine.blocks[block].live, list[Expr]()
        for weaker in self._restrictions(loop):
            self._whole[weaker] = self._whole.get(statement, statement)
            found += [weaker] * is_usable(weaker, live)
        return found

    def _restrict(self, loop: Loop) -> list[Expr]:
        item, (_, items, body) = loop.variable, loop.args
        return [negate(make("any", item, items, make("and", test, body))) for test in self.progress(item)]

    def _progress(self, item: Var) -> list[Expr]:
        """Ways to say that some loop has been through the item."""
        if not isinstance(item.shape, Scalar) or item.type == UNKNOWN:
            return []
        tests = list[Expr]()
        for table in (x for x in self._tables if x.use is Use.COUNTER and x.size == 1):
            if table.type == item.type and isinstance(table.shape, Scalar):
                tests += [make("lt", item, load(table)), make("le", item, load(table))]
            elif table.type == many(item.type) and isinstance(collection(table.shape).item, Scalar):
                tests.append(negate(make("has", load(table), item)))
        ways = (
            passed(assign, item.type, item, or_is_at)
            for assign in self._assigns
            for or_is_at in (False, True)
        )
        return tests + [atom for atoms in ways for atom in atoms]

    def _changed_beside(self, counter: Table) -> set[Table]:
        """What the loop that a counter belongs to can write."""
        blocks = self._machine.blocks.values()
        for block in blocks:
            if block.loops and any(counter in action.writes & action.reads for action in block.actions):
                inside = (other for other in blocks if block.loops[-1] in other.loops)
                return {table for other in inside for part in other.parts for table in part.writes}
        return set()

    def _at(self, block: int, domain: Domain) -> list[Expr]:
        live = self._machine.blocks[block].live
        return [atom for atom in (*self._about(domain), *self._plain) if is_usable(atom, live)]

    def _about_values(self) -> Iterator[Expr]:
        for table in self._tables:
            if table.size == 1 and table not in (self._machine.ending, self._machine.winners):
                yield from self._about_slot(table, load(table))
        for measure in self._measures.everywhere:
            if measure.op != "load" or not measure.args[0].is_const:
                yield from self._thresholds(measure)

    def _thresholds(self, measure: Expr) -> Iterator[Expr]:
        limits = sorted(self._measures.limits(measure), key=lambda limit: abs(limit - 1.4))[: _FEW_VALUES + 1]
        return (make("le", const(limit), measure) for limit in limits)

    def _about_slot(self, table: Table, slot: Expr) -> Iterator[Expr]:
        shape = table.shape
        if isinstance(shape, Many):
            yield build.is_filled(slot)
        elif table.type == BOOL:
            yield slot
        elif table.type == NUMBER:
            yield from self._thresholds(slot)
            # These tell a full hand from one with a card over.
            largest = self._measures.limits(load(table, const(0)))[-3:] if slot.free else ()
            yield from (make("le", const(limit), slot) for limit in largest)
        else:
            values = shape.values if shape.count <= _FEW_VALUES else [shape.none] * (shape.none is not None)
            yield from (make("eq", slot, const(value, shape)) for value in values)

    def _about_item(self, domain: Domain) -> list[Expr]:
        item, found = domain.item, list[Expr]()
        scalars = [table for table in self._tables if table.size == 1 and isinstance(table.shape, Scalar)]
        for table in self._tables:
            if [axis.type for axis in table.axes] == [domain.type] and table.size == domain.size > 1:
                slot = load(table, make("sub", item, const(domain.low)))
                found += self._about_slot(table, slot)
                alike = (
                    x for x in scalars if x.type.plain == table.type.plain and table.use is not Use.SIZES
                )
                found += (make("eq", slot, load(other)) for other in alike if table.type != BOOL)
            elif table.size == 1 and isinstance(table.shape, Many) and table.type.inner == domain.type:
                found += [make("has", load(table), item)] * isinstance(table.shape.item, Scalar)
            elif table in scalars and table.type.plain == domain.type:
                found.append(make("eq", item, load(table)))
                found += [make("lt", item, load(table)), make("le", item, load(table))] * (
                    table.use is Use.COUNTER
                )
        for test in self._tests:
            for variable in test.free if len(test.free) == 1 else ():
                if variable.type == domain.type and variable.shape == item.shape:
                    found += self._varied(build.rewrite(test, {variable: item}))
        found += (atom for assign in self._assigns for atom in passed(assign, domain.type, item))
        return _distinct([atom for atom in found if atom.free])

    def _varied(self, test: Expr) -> Iterator[Expr]:
        """A test of the rules, and the same with a little slack, as there is in the middle of a turn."""
        yield test
        if test.op in ("lt", "le") and all(side.reads for side in test.args):
            yield from (make("le", make("sub", *test.args), const(slack)) for slack in (-1, 0, 1))
        elif test.op != "has" and test.args[0].op in ("add", "sub") and test.args[1].op == "const":
            yield from (make("le", test.args[0], const(test.args[1].value + slack)) for slack in (-2, -1, 0))


def _distinct(atoms: list[Expr]) -> list[Expr]:
    return list({form_of(atom): atom for atom in atoms if not atom.is_const}.values())
