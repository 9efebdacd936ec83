"""Sets of states to be ruled out, each a conjunction about some seats, cards or cells, whichever they are."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from rulecheck.machine import build
from rulecheck.machine.build import FALSE, NO_ITEMS, TRUE, ZERO, const, make, negate
from rulecheck.machine.expr import Expr, Let, Loop, Var, fixed_items, only_item
from rulecheck.machine.shapes import Scalar, Shape, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.facts import parts_of
from rulecheck.proofs.induction.hazards import hazards
from rulecheck.proofs.induction.linear import compared
from rulecheck.value_types import Type

_HEAVIEST, _HEAVIEST_TO_OPEN = 80, 1_000
_MOST_CASES = 8
_MOST_GUARDS = 10
_MOST_ITEMS = 3
_MOST_COMBINATIONS = 700
_FORMS: dict[object, int] = {}


class Cube(NamedTuple):
    """The states in which all of these hold, for some values of their free variables."""

    needs: tuple[Expr, ...] = ()
    """What the event itself comes to."""
    guards: tuple[Expr, ...] = ()
    """The tests on the way to it, the nearest first. Most are beside the point."""

    @property
    def items(self) -> frozenset[Var]:
        return frozenset[Var]().union(*(literal.free for literal in self.needs + self.guards))

    def fresh_item(self, shape: Shape, type: Type) -> Var | None:
        """Unless that would make the cube too costly to read in the samples."""
        taken, size = self.items, 1
        if not isinstance(shape, Scalar) or shape.none is not None or len(taken) >= _MOST_ITEMS:
            return None
        for item in taken:
            size *= scalar(item.shape).count
        spare = (_item(shape, type, number) for number in range(_MOST_ITEMS))
        return (
            next(x for x in spare if x not in taken) if 0 < size * shape.count <= _MOST_COMBINATIONS else None
        )

    def where(self, *conditions: Expr) -> list["Cube"]:
        """Its cases in which these hold too."""
        found = [self]
        for place, condition in enumerate(conditions):
            # Those still to come hold on to their variables.
            later = conditions[place + 1 :]
            held = (Cube(cube.needs, cube.guards + later) for cube in found)
            cases = [case for cube in held for case in _cases(cube, condition)]
            if len(cases) > _MOST_CASES:
                cases = [Cube((*cube.needs, condition), cube.guards + later) for cube in found]
            found = [Cube(case.needs, case.guards[: len(case.guards) - len(later)]) for case in cases]
        return list(filter(None, map(_tidied, found)))

    def guarded(self, *tests: Expr) -> list["Cube"]:
        return list(filter(None, [_tidied(Cube(self.needs, self.guards + tests))]))


@cache
def _item(shape: Scalar, type: Type, number: int) -> Var:
    return build.var(shape, "xyz"[number], type)


def in_order(items: Iterable[Var]) -> list[Var]:
    return sorted(items, key=lambda x: (-scalar(x.shape).count, x.name, scalar(x.shape).low, str(x.type)))


def denial(literals: Sequence[Expr]) -> Expr:
    """That they never all hold. Each is read only where it cannot fault."""
    parts: dict[object, Expr] = {}
    for literal in literals:
        for part in (*(negate(hazard) for _, hazard in hazards(literal)), literal):
            parts.setdefault(form(part), part)
    body = build.balanced("and", list(parts.values()), TRUE)
    for item in in_order(body.free):
        shape = scalar(item.shape)
        body = make("any", item, make("range", const(shape.low), const(shape.high)), body)
    return negate(body)


def summed(*literals: Expr) -> Expr | None:
    """If they are inequalities, their sum, which follows from them."""
    excess = ZERO
    for literal in literals:
        test = literal.args[0] if literal.op == "not" else literal
        if test.op not in ("lt", "le"):
            return None
        low, high = test.args if test is literal else test.args[::-1]
        is_strict = (test.op == "lt") == (test is literal)
        excess = make("add", excess, make("add", make("sub", low, high), const(is_strict)))
    return _plain(make("le", excess, ZERO))


def _cases(cube: Cube, condition: Expr) -> list[Cube]:
    """In disjunctive normal form, with each "for some item" as a variable."""
    is_denied = condition.op == "not"
    inner = condition.args[0] if is_denied else condition
    signed = [negate(arg) if is_denied else arg for arg in inner.args] if inner.op in _SPLIT else []
    if condition.is_const:
        return [cube] * (condition is not FALSE)
    if inner.op == ("or" if is_denied else "and"):
        return _both(cube, *signed)
    if inner.op in ("and", "or"):
        return [*_cases(cube, signed[0]), *_cases(cube, signed[1])]
    if inner.op == "if":
        test = inner.args[0]
        return [*_both(cube, test, signed[1]), *_both(cube, negate(test), signed[2])]
    if isinstance(inner, Let) and inner.weight <= _HEAVIEST_TO_OPEN:
        return _cases(cube, build.rewrite(signed[2], {inner.variable: inner.args[1]}))
    if isinstance(inner, Loop) and inner.op == "any" and not is_denied and not _is_of_laps(inner):
        return _for_some(cube, inner.variable, inner.args[1], inner.args[2])
    if inner.op == "has" and (opened := is_among(*inner.args)) is not inner:
        return _cases(cube, negate(opened) if is_denied else opened)
    if is_filled := _filled_list(condition):
        return _for_some(cube, build.item_var(is_filled), is_filled, TRUE)
    return [Cube((*cube.needs, condition), cube.guards)]


_SPLIT = ("and", "or", "if", "let")


def _is_of_laps(loop: Loop) -> bool:
    return loop.args[1].op == "range" and any(table.use is Use.COUNTER for table in loop.args[1].reads)


def _filled_list(condition: Expr) -> Expr | None:
    is_filled = condition.op == "lt" and condition.args[0] is ZERO and condition.args[1].op == "size"
    return condition.args[1].args[0] if is_filled and condition.args[1].args[0].op == "gather" else None


def _both(cube: Cube, first: Expr, second: Expr) -> list[Cube]:
    firsts = islice(_cases(Cube(cube.needs, (*cube.guards, second)), first), _MOST_CASES + 1)
    return [case for each in firsts for case in _cases(Cube(each.needs, each.guards[:-1]), second)]


def _for_some(cube: Cube, variable: Var, items: Expr, body: Expr) -> list[Cube]:
    whole = make("any", variable, items, body)
    if len(values := fixed_items(items) or ()) == 1:
        return _cases(cube, build.rewrite(body, {variable: const(values[0], variable.shape)}))
    if not (item := Cube(cube.needs, (*cube.guards, whole)).fresh_item(variable.shape, variable.type)):
        return [Cube((*cube.needs, whole), cube.guards)]
    return _both(cube, is_among(items, item), build.rewrite(body, {variable: item}))


def is_among(items: Expr, item: Expr) -> Expr:
    """With a filter's test brought out."""
    if not isinstance(item.shape, Scalar) or item.can_fault:
        return make("has", items, item)
    values, shape = fixed_items(items) or (), item.shape
    if len(values) >= shape.count and set(values).issuperset(shape.values):
        return TRUE
    if isinstance(items, Loop) and items.op == "gather" and (body := items.args[2]).op == "if":
        is_filter = body.args[2] is NO_ITEMS and only_item(body.args[1]) is items.variable
        if is_filter and shape.fits(scalar(items.variable.shape)):
            test = build.rewrite(body.args[0], {items.variable: item})
            return make("and", is_among(items.args[1], item), test)
    return make("has", items, item)


def _tidied(cube: Cube) -> Cube | None:
    """None if it is plainly empty. A name that must equal something plainer gives way to that."""
    needs, guards = list(_literals(cube.needs)), list(_literals(cube.guards))
    for place in range(len(needs) + len(guards)):
        if _alias(equation := (needs + guards)[place]):
            needs, guards = ([_given(equation, literal) for literal in group] for group in (needs, guards))
    known = {form(literal): literal for literal in _literals(needs)}
    others = {form(literal): literal for literal in _literals(guards) if form(literal) not in known}
    every = known | others
    if any(x is FALSE or (x.op == "not" and form(x.args[0]) in every) for x in every.values()):
        return None
    return Cube(tuple(known.values()), tuple(islice(others.values(), _MOST_GUARDS)))


@cache
def _given(equation: Expr, literal: Expr) -> Expr:
    alias = _alias(equation)
    assert alias
    name, value = alias
    if (literal is equation and not isinstance(name, Var)) or any(e.op == "run" for e in literal.walk()):
        return literal
    return _plain(build.rewrite(literal, {name: value}))


def _literals(conditions: Iterable[Expr]) -> Iterator[Expr]:
    return chain.from_iterable(map(_parts, conditions))


@cache
def _parts(condition: Expr) -> list[Expr]:
    parts = [condition] if condition.is_const else map(_plain, parts_of(condition, by_cases=False))
    return [part for part in parts if part is not TRUE and part.weight <= _HEAVIEST]


@cache
def form(expr: Expr) -> int:
    """Equal for expressions that differ only in having other variables of the same names."""
    return _FORMS.setdefault((expr.op, expr.payload, *map(form, expr.args)), len(_FORMS))


@cache
def _alias(equation: Expr) -> tuple[Var | Table, Expr] | None:
    if equation.op != "eq":
        return None
    value, name = sorted(equation.args, key=_standing)
    if not (_standing(value) < _standing(name) < (3,) and scalar(value.shape).fits(scalar(name.shape))):
        return None
    return (name, value) if name.op == "var" else (next(iter(name.reads)), value)


def _standing(expr: Expr) -> tuple[int, ...]:
    """Lower for what keeps its meaning longer, as play is followed backwards."""
    if expr.op == "load" and expr.table.size == 1:
        return 2, not expr.table.lasting, expr.table.base
    return (0,) if expr.is_const else (1, "xyz".find(expr.name)) if expr.op == "var" else (3,)


def _plain(literal: Expr) -> Expr:
    """With the terms of a comparison gathered, so that laps of a loop do not lengthen it."""
    if literal.op == "not":
        return negate(_plain(literal.args[0]))
    if literal.op not in ("eq", "lt", "le"):
        return literal
    left, right = literal.args
    if left is right:
        return const(literal.op != "lt")
    if {left.op, right.op}.isdisjoint(("add", "sub")) or any(
        scalar(x.shape).none is not None for x in (left, right)
    ):
        return literal
    weights, pending, total = Counter[Expr](), [(left, 1), (right, -1)], int(literal.op == "lt")
    for term, sign in pending:
        if term.op in ("add", "sub"):
            pending += [(term.args[0], sign), (term.args[1], sign if term.op == "add" else -sign)]
        elif term.op == "const":
            total += sign * term.value
        else:
            weights[term] += sign
    return compared("eq" if literal.op == "eq" else "le", weights.items(), -total)
