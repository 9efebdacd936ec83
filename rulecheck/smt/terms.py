"""Formulas over whole numbers. Equal formulas are one object, and each knows bounds on its value.

False and true are 0 and 1. Terms are never freed, which suits a worker process that does one job.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from itertools import count
from math import gcd, inf
from typing import Any

LOOSE = (1 << 32) - 1
"""The low bits of `marks` say which loop variables a term mentions, and the others which tables."""
_FEW_VALUES = 16
_LONGEST_LEMMA = 1_000_000
_PACE = 4_096


class Tier(IntEnum):
    """How much the solver is told about each unknown. Every lemma of every tier is true of real play."""

    ITEMS = -1
    """No rung of the ladder, but a small selection from the others: see `itemwise`."""
    OUTLINE = 0
    """Bounds, and how sizes and totals relate."""
    LINKS = 1
    """Short constant tables, and what a loop means for single items."""
    SUPPLY = 2
    """All constant tables, and that the cards which the question singles out are each in one place."""
    DETAIL = 3
    """Loops written out."""
    EXACT = 4
    """Where every card is, and subsets tried one at a time."""
    QUANTIFIED = 5
    """For export only: quantifiers in place of those tries."""


LADDER = tuple(tier for tier in Tier if tier is not Tier.ITEMS)


class TooLarge(Exception):
    """Writing this out would take too long."""


class _Work:
    """Counts the operands that sums go through. Loops in loops, written out, can take minutes otherwise."""

    def __init__(self) -> None:
        self.done, self.given_up, self._limit = 0, 0, inf
        self.readings = 0
        self.pace: Callable[[], None] = lambda: None

    def add(self, amount: int) -> None:
        self.done += amount
        if self.done > self._limit:
            raise TooLarge

    @contextmanager
    def limited(self, most: int) -> Iterator[None]:
        outer, self._limit = self._limit, min(self._limit, self.done + most)
        try:
            yield
        finally:
            self.given_up += most * (self.done > self._limit)
            self._limit = outer


_WORK = _Work()


@contextmanager
def paced(pace: Callable[[], None]) -> Iterator[None]:
    """Calls it every so often while terms are made, so that a budget can stop even one long step."""
    outer, _WORK.pace = _WORK.pace, pace
    try:
        yield
    finally:
        _WORK.pace = outer


def count_reading() -> None:
    """Reading a known state makes hardly any terms, but takes time all the same."""
    _WORK.readings += 1
    if _WORK.readings % _PACE == 0:
        _WORK.pace()


class Term:
    __slots__ = ("args", "data", "high", "is_truth", "low", "marks", "number", "op")
    _numbers = count()

    def __init__(self, op: str, args: tuple["Term", ...], data: Any, low: int, high: int) -> None:
        self.op, self.args, self.data, self.low, self.high = op, args, data, low, high
        self.number = next(self._numbers)
        self.is_truth = op in ("and", "not", "le", "eq", "forall")
        self.marks = 0
        for arg in args:
            self.marks |= arg.marks

    @property
    def is_const(self) -> bool:
        return self.op == "const"

    def __add__(self, other: "Term | int") -> "Term":
        return linear([(1, self), (1, _term(other))])

    def __sub__(self, other: "Term | int") -> "Term":
        return linear([(1, self), (-1, _term(other))])

    def __mul__(self, other: "Term | int") -> "Term":
        return times(self, _term(other))

    def __le__(self, other: "Term | int") -> "Term":
        return _compared("le", self - other)

    def __lt__(self, other: "Term | int") -> "Term":
        return ~self.__ge__(other)

    def __ge__(self, other: "Term | int") -> "Term":
        return _compared("le", _term(other) - self)

    def __gt__(self, other: "Term | int") -> "Term":
        return ~self.__le__(other)

    def equals(self, other: "Term | int") -> "Term":
        return _compared("eq", self - other)

    def __and__(self, other: "Term") -> "Term":
        return every([self, other])

    def __or__(self, other: "Term") -> "Term":
        return some([self, other])

    def __invert__(self) -> "Term":
        if self.is_const:
            return TRUE if self.low <= 0 else FALSE
        test = truth(self)
        return test.args[0] if test.op == "not" else ~test if test.is_const else _node("not", (test,))

    def implies(self, other: "Term") -> "Term":
        return some([~self, other])

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value in Python: use &, | and ~")


Explain = Callable[["Unknown", Tier], Iterable[Term]]


class Unknown(Term):
    """A variable, or with arguments an entry of a table. `explain` says what it stands for, on demand."""

    __slots__ = (
        "_explain",
        "_lemmas",
        "_said",
        "instance",
        "is_item",
        "item_tier",
        "lone",
        "search",
        "some_item",
        "together",
    )

    def __init__(self, key: Hashable, args: tuple[Term, ...], low: int, high: int, explain: Explain | None):
        super().__init__("unknown", args, key, low, high)
        self._explain = explain
        self._lemmas: dict[Tier, list[Term] | None] = {}
        self.is_item = False
        """Whether it is worth trying as an item of loops over values like it."""
        self.instance: tuple[tuple[int, int], Callable[[Term], Term]] | None = None
        """For a loop, the bounds of its items and what it says about any one of them."""
        self.some_item: Callable[[], Term] | None = None
        """For a loop, a value that is one of its items if it has any."""
        self.lone: tuple[Term, Callable[[], Term]] | None = None
        """For a sum, that its collection has just one item, and what the sum then is."""
        self._said: dict[Term, Term] = {}
        self.item_tier: Tier | None = Tier.OUTLINE
        """The one tier, if any, whose lemmas matter to an argument item by item."""
        self.together: Callable[[Sequence[Term]], Iterable[Term]] | None = None
        """What holds of several entries of its table at once."""
        self.search: Any = None
        """A `solver.Search`, if it is too large to write out."""

    @property
    def can_be_explained(self) -> bool:
        return self._explain is not None

    def said_of(self, item: Term) -> Term:
        assert self.instance
        if item not in self._said:
            self._said[item] = truth(self.instance[1](item))
        return self._said[item]

    def lemmas(self, tier: Tier) -> list[Term] | None:
        """What this tier adds, or None if that is too large to say."""
        if tier not in self._lemmas:
            try:
                with _WORK.limited(_LONGEST_LEMMA):
                    found = self._explain(self, tier) if self._explain else ()
                    self._lemmas[tier] = [truth(lemma) for lemma in found if lemma is not TRUE]
            except TooLarge:
                self._lemmas[tier] = None
        return self._lemmas[tier]


_TERMS: dict[Hashable, Any] = {}


def _node(op: str, args: tuple[Term, ...], data: Any = None, low: int = 0, high: int = 1) -> Term:
    if low == high and op != "const":
        return const(low)
    found: Term | None = _TERMS.get(key := (op, args, data))
    if found is None:
        found = _TERMS[key] = Term(op, args, data, low, high)
        if len(_TERMS) % _PACE == 0:
            _WORK.pace()
    return found


def made_so_far() -> int:
    """A measure of the work done on terms that does not depend on the clock."""
    return len(_TERMS) + _WORK.given_up // 10 + _WORK.readings // 4


def const(value: int) -> Term:
    return _node("const", (), int(value), int(value), int(value))


FALSE, TRUE = const(0), const(1)
ZERO, ONE = FALSE, TRUE


def _term(value: Term | int) -> Term:
    return value if isinstance(value, Term) else const(value)


def unknown(
    key: Hashable,
    low: int,
    high: int,
    marks: int = 0,
    explain: Explain | None = None,
    args: tuple[Term, ...] = (),
    is_truth: bool = False,
) -> Term:
    """The same key and arguments give the same unknown. Equal arguments give it equal values."""
    if low >= high:
        return const(low)
    found: Term | None = _TERMS.get(name := ("unknown", args, key, low, high))
    if found is None:
        found = _TERMS[name] = Unknown(key, args, int(low), int(high), explain)
        found.marks |= marks
        found.is_truth = is_truth
    return found


def with_item_tier(term: Term, tier: Tier | None) -> Term:
    if isinstance(term, Unknown):
        term.item_tier = tier
    return term


def flag(key: Hashable, marks: int = 0, explain: Explain | None = None) -> Term:
    return unknown(key, 0, 1, marks, explain, is_truth=True)


def noted(term: Term, low: int, high: int, facts: Callable[[Term], Iterable[Term]] = lambda _: ()) -> Term:
    """`term`, with bounds and facts that hold in every case but are hard for the solver to see."""
    if term.is_const:
        return term

    def explain(name: Term, tier: Tier) -> Iterable[Term]:
        return [name.equals(term), *facts(name)] if tier is Tier.OUTLINE else []

    return unknown(("noted", term), max(low, term.low), min(high, term.high), term.marks, explain)


def truth(term: Term) -> Term:
    return term if term.is_truth else const(term.low > 0) if term.is_const else term > 0


def parts_of(term: Term) -> tuple[int, Iterable[tuple[int, Term]]]:
    """A term as a constant plus multiples of other terms."""
    if term.op == "sum":
        return term.data[0], zip(term.data[1], term.args, strict=True)
    if term.op == "not":
        return 1, [(-1, term.args[0])]
    return (term.low, ()) if term.is_const else (0, [(1, term)])


def linear(parts: Iterable[tuple[int, Term]], offset: int = 0) -> Term:
    factors: dict[Term, int] = {}
    for factor, part in parts:
        constant, inner = parts_of(part)
        offset += factor * constant
        for weight, atom in inner:
            factors[atom] = factors.get(atom, 0) + factor * weight
    _WORK.add(1 + len(factors))
    atoms = tuple(sorted((atom for atom in factors if factors[atom]), key=_by_age))
    weights = tuple(factors[atom] for atom in atoms)
    if weights == (1,) and offset == 0:
        return atoms[0]
    if weights == (-1,) and offset == 1 and atoms[0].is_truth:
        return ~atoms[0]
    low = high = offset
    for weight, atom in zip(weights, atoms, strict=True):
        low += weight * (atom.low if weight > 0 else atom.high)
        high += weight * (atom.high if weight > 0 else atom.low)
    return _node("sum", atoms, (offset, weights), low, high)


def total(parts: Iterable[Term]) -> Term:
    return linear((1, part) for part in parts)


def _by_age(term: Term) -> int:
    return term.number


def _compared(op: str, gap: Term) -> Term:
    """Whether `gap` is at most, or equal to, zero."""
    if gap.low > 0 or (op == "eq" and gap.high < 0):
        return FALSE
    if gap.is_const or (op == "le" and gap.high <= 0):
        return TRUE
    offset, found = parts_of(gap)
    parts = list(found)
    unit = gcd(*(weight for weight, _ in parts)) * (1 if parts[0][0] > 0 else -1)
    side = linear((weight // unit, atom) for weight, atom in parts)
    if op == "le":
        return _at_most(side, -offset // unit) if unit > 0 else ~_at_most(side, -(offset // unit) - 1)
    if offset % unit:
        return FALSE
    # So `x != none` and the guard that `x` is a value are one test.
    if (value := -offset // unit) == side.low:
        return _at_most(side, value)
    return ~_at_most(side, side.low) if side.high - side.low == 1 else _node("eq", (side,), value)


def _at_most(side: Term, limit: int) -> Term:
    return ~side if side.is_truth else _node("le", (side,), limit)


def every(parts: Iterable[Term]) -> Term:
    found: dict[Term, None] = {}
    for part in map(truth, parts):
        if part is FALSE:
            return FALSE
        found.update(dict.fromkeys(conjuncts(part)))
    if any(part.op == "not" and part.args[0] in found for part in found):
        return FALSE
    return _node("and", tuple(sorted(found, key=_by_age))) if len(found) > 1 else next(iter(found), TRUE)


def conjuncts(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "and" else () if term is TRUE else (term,)


def some(parts: Iterable[Term]) -> Term:
    return ~every(~part for part in parts)


def choose(test: Term, then: Term, otherwise: Term, bounds: tuple[int, int] | None = None) -> Term:
    test = truth(test)
    if test.is_const or then is otherwise:
        return then if test is TRUE else otherwise
    if test.op == "not":
        test, then, otherwise = test.args[0], otherwise, then
    if all(side.is_truth or side is TRUE or side is FALSE for side in (then, otherwise)):
        if then.is_const or otherwise.is_const:
            test, fixed, other = (test, then, otherwise) if then.is_const else (~test, otherwise, then)
            return test | other if fixed is TRUE else ~test & other
        return (test & then) | (~test & otherwise)
    if bounds is None and (gap := then - otherwise).is_const:
        return otherwise + linear([(gap.low, test)])
    low, high = bounds or (min(then.low, otherwise.low), max(then.high, otherwise.high))
    return _node("ite", (test, then, otherwise), None, low, high)


def least(a: Term, b: Term) -> Term:
    if b.high <= a.low:
        return b
    return choose(a <= b, a, b, (min(a.low, b.low), min(a.high, b.high)))


def greatest(a: Term, b: Term) -> Term:
    if b.high <= a.low:
        return a
    return choose(a <= b, b, a, (max(a.low, b.low), max(a.high, b.high)))


def by_cases(index: Term, case: Callable[[int], Term], starts: Sequence[int]) -> Term:
    """`case` of the last start that `index` has reached, or of the first."""
    if len(starts) == 1:
        return case(starts[0])
    middle = len(starts) // 2
    test = index < starts[middle]
    if test.is_const:
        return by_cases(index, case, starts[:middle] if test is TRUE else starts[middle:])
    return choose(test, by_cases(index, case, starts[:middle]), by_cases(index, case, starts[middle:]))


def times(a: Term, b: Term) -> Term:
    if a.high - a.low > b.high - b.low:
        a, b = b, a
    if a.high - a.low < _FEW_VALUES:
        # Splitting into cases keeps the arithmetic linear, which the solver always decides.
        return by_cases(a, lambda factor: linear([(factor, b)]), range(a.low, a.high + 1))
    corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return _node("*", (a, b), None, min(corners), max(corners))


def divided(op: str, a: Term, b: Term) -> Term:
    """`div` or `mod`. A divisor below 1 has faulted already, so any result will do for it."""
    b = greatest(b, ONE)
    if not b.is_const and b.high - b.low < _FEW_VALUES:
        return by_cases(b, lambda divisor: divided(op, a, const(divisor)), range(b.low, b.high + 1))
    corners = [x // y for x in (a.low, a.high) for y in (b.low, b.high)]
    if op == "div":
        return _node("div", (a, b), None, min(corners), max(corners))
    return a - b * corners[0] if min(corners) == max(corners) else _node("mod", (a, b), None, 0, b.high - 1)


def for_all(variables: Sequence[Term], body: Term) -> Term:
    return body if body.is_const else _node("forall", (*variables, body))


def walk(roots: Iterable[Term], skip: Callable[[Term], bool] = lambda _: False) -> Iterator[Term]:
    """Each term once, after its operands."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        term, is_ready = stack.pop()
        if is_ready:
            yield term
        elif term not in seen and not skip(term):
            seen.add(term)
            stack.append((term, True))
            stack += [(arg, False) for arg in reversed(term.args)]


def substituted(root: Term, values: dict[Term, Term]) -> Term:
    """`root` with some terms replaced. The arguments of unknowns are left alone."""
    done = dict(values)
    for term in walk([root], done.__contains__):
        args = [done[arg] for arg in term.args]
        match term.op:
            case "sum":
                done[term] = linear(zip(term.data[1], args, strict=True), term.data[0])
            case "le" | "eq":
                done[term] = _compared(term.op, args[0] - term.data)
            case "and":
                done[term] = every(args)
            case "not":
                done[term] = ~args[0]
            case "ite":
                done[term] = choose(args[0], args[1], args[2])
            case "*":
                done[term] = times(*args)
            case "div" | "mod":
                done[term] = divided(term.op, *args)
            case _:
                done[term] = term
    return done[root]


def sealed(test: Term) -> Term:
    """The same test, in a form that `every` does not take apart."""
    return _node("not", (_node("not", (test,)),)) if test.op == "and" else test
