"""Collections whose contents are formulas.

A short one is written out. For a long one, a loop over it is an unknown that is explained only on demand, so
a proof about a hand of three cards need not mention the other 129.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property

from rulecheck.machine.shapes import NOTHING, Many, Scalar, Shape, join, join_all
from rulecheck.smt import terms as t
from rulecheck.smt.terms import FALSE, LOOSE, ONE, TRUE, ZERO, Term, Tier, TooLarge, Unknown

SHORT = 12
LONGEST = 5_000
_FEW_PLACES = 6

Entry = tuple[Term, "Value"]
"""How many times a value comes, which may be none, and the value."""


class Body:
    """What a loop does with each item. `marks` must cover every loop variable that `work` can see."""

    def __init__(self, work: Callable[["Value"], "Value"], marks: int) -> None:
        self.at, self.marks = cache(work), marks

    def number(self, item: "Value") -> Term:
        return number(self.at(item))

    def level(self, items: "Seq") -> int:
        """A mark that no enclosing loop uses."""
        return 1 << ((self.marks | items.marks) & LOOSE).bit_length()

    def stand_in(self, items: "Seq") -> "Value":
        return fresh(items.item, ("item", self.level(items)), self.level(items))

    def probe(self, items: "Seq") -> tuple["Value", int]:
        """The body on a stand-in for any item, and the whole loop's marks."""
        result = self.at(self.stand_in(items))
        return result, (result.marks | items.marks) & ~self.level(items)

    def key(self, items: "Seq") -> Hashable:
        """Bodies with equal keys do the same to each item, however they were written."""
        return self.at(stand_in := self.stand_in(items)), stand_in


class Seq:
    """Subclasses give at least `_entries`. They are made by cached functions, so equal ones are one."""

    def __init__(self, item: Shape, width: int, marks: int, kinds: range | None = None) -> None:
        self.item, self.marks = item, marks
        """The shape that every item has, even on a path that has faulted."""
        self.width = len(kinds) if kinds is not None else width
        self.kinds = kinds
        """If given, the items come in rising order, and are best known by how many there are of each."""
        self._totals: dict[Hashable, Term] = {}
        self._counts: dict[Value, Term] = {}

    @property
    def is_short(self) -> bool:
        return self.width <= SHORT

    @cached_property
    def size(self) -> Term:
        return self._size()

    @cached_property
    def entries(self) -> Sequence[Entry]:
        if self.width > LONGEST:
            raise TooLarge
        found = (
            self._entries() if self.kinds is None else ((self.count(k), k) for k in map(t.const, self.kinds))
        )
        return [entry for entry in found if entry[0] is not ZERO]

    def count(self, value: "Value") -> Term:
        if value not in self._counts:
            self._counts[value] = self._count(value)
        return self._counts[value]

    def is_part_of(self, other: "Seq") -> bool:
        """Whether that is plain from how it was made."""
        return self is other

    def total(self, body: Body) -> Term:
        if self.is_short:
            return self._written_total(body)
        if (key := body.key(self)) not in self._totals:
            each = number(body.probe(self)[0])
            self._totals[key] = self.size * each if each.is_const else self._total(body, each)
        return self._totals[key]

    def exists(self, body: Body) -> Term:
        if self.is_short:
            return self._written_exists(body)
        each = number(body.probe(self)[0])
        if each.is_const:
            return (self.size > 0) & each
        if self.kinds:
            return self.named_exists(body, lambda: self.total(body) > 0)
        return self._exists(body, t.truth(each))

    def named_exists(self, body: Body, meaning: Callable[[], Term]) -> Term:
        """An unknown that stands for `meaning`, but can instead be argued about item by item."""

        def explain(found: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.EXACT:
                is_item, item = self.sample(found, found.marks)
                return [found.implies(is_item & body.number(item))]
            return [found.equals(meaning())] if tier is Tier.OUTLINE else []

        found = t.flag(("named", self, body.key(self)), body.probe(self)[1], explain)
        self._taught(found, lambda item: ((self.count(item) > 0) & body.number(item)).implies(found))
        return t.with_item_tier(found, Tier.EXACT)

    def sample(self, key: Hashable, marks: int) -> tuple[Term, "Value"]:
        """A value that can be any of the items, and the condition that it is one."""
        if isinstance(self.item, Scalar):
            value = fresh(self.item, key, marks)
            return self.count(value) > 0, value
        entries = self.entries
        place = t.unknown(key, 0, len(entries) - 1, marks)
        picked = t.some(place.equals(i) & (count > 0) for i, (count, _) in enumerate(entries))
        return picked, select(place, [value for _, value in entries] or [EMPTY])

    @cached_property
    def first(self) -> "Value":
        """Any value at all if there is none."""
        if self.is_short or not isinstance(self.item, Scalar):
            return self._written_first()

        def explain(item: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.DETAIL:
                return [(self.size > 0).implies(item.equals(number(self._written_first())))]
            return [(self.size > 0).implies(self.count(item) > 0)] if tier is Tier.OUTLINE else []

        return _as_item(t.unknown(("first", self), self.item.least, self.item.high, self.marks, explain))

    def _size(self) -> Term:
        return t.total(count for count, _ in self.entries)

    def _entries(self) -> Iterable[Entry]:
        raise NotImplementedError

    def _count(self, value: "Value") -> Term:
        return self.total(Body(lambda item: alike(item, value), value.marks))

    def _total(self, body: Body, each: Term) -> Term:
        return self._unknown_total(body, each, (self, body.key(self)), ())

    def _exists(self, body: Body, each: Term) -> Term:
        def explain(found: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.LINKS:
                is_item, item = self.sample(found, found.marks)
                return [found.implies(is_item & body.number(item))]
            if tier is Tier.DETAIL:
                return [found.equals(self._written_exists(body))]
            return [found.implies(self.size > 0)] if tier is Tier.OUTLINE and self.kinds else []

        found = t.flag(("any", self, body.key(self)), body.probe(self)[1], explain)
        return self._taught(found, lambda item: ((self.count(item) > 0) & body.number(item)).implies(found))

    def _unknown_total(self, body: Body, each: Term, key: Hashable, args: tuple[Term, ...]) -> Term:
        def explain(found: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.LINKS and each.low == 0:
                is_item, item = self.sample(found, found.marks)
                return [(found > 0).implies(is_item & (body.number(item) > 0))]
            if tier is Tier.DETAIL:
                return [found.equals(self._written_total(body))]
            limits = self.limits(found, each) if tier is Tier.OUTLINE else []
            return [*limits, *self._scarcity(found, body, tier)]

        def instance(item: Term) -> Term:
            least = self.size * each.low + body.number(item) - each.low
            return (self.count(item) > 0).implies(found >= least)

        most = max(0, self.size.high)
        low, high = min(0, each.low * most), max(0, each.high * most)
        found = t.unknown(("sum", key), low, high, body.probe(self)[1], explain, args)
        if isinstance(found, Unknown) and self.kinds and not self.size.is_const:
            found.lone = self.size.equals(1), lambda: body.number(self.first)
        return self._taught(found, instance)

    def limits(self, found: Term, each: Term) -> list[Term]:
        return [self.size * each.low <= found, found <= self.size * each.high]

    def _scarcity(self, found: Term, body: Body, tier: Tier) -> list[Term]:
        """What follows for a total from how many copies there are of each item."""
        return []

    def _taught(self, loop: Term, instance: Callable[[Term], Term]) -> Term:
        if isinstance(loop, Unknown) and isinstance(self.item, Scalar) and not loop.instance:
            loop.instance = (self.item.least, self.item.high), instance
            loop.some_item = lambda: number(self.first)
        return t.with_item_tier(loop, Tier.LINKS)

    def _grouped(self, body: Body) -> Iterable[tuple[Term, Term]]:
        """Items that the body cannot tell apart are counted together."""
        groups: dict[Term, list[Term]] = {}
        for count, item in self.entries:
            groups.setdefault(body.number(item), []).append(count)
        return ((result, t.total(counts)) for result, counts in groups.items() if result is not ZERO)

    def _written_total(self, body: Body) -> Term:
        return t.total(count * result for result, count in self._grouped(body))

    def _written_exists(self, body: Body) -> Term:
        if all(count.is_truth or count.is_const for count, _ in self.entries):
            return t.some(count & body.number(item) for count, item in self.entries)
        return t.some(count & result for result, count in self._grouped(body))

    def _written_first(self) -> "Value":
        found: Value = self.entries[-1][1] if self.entries else EMPTY if isinstance(self.item, Many) else ZERO
        for count, item in reversed(self.entries[:-1]):
            found = either(count > 0, item, found)
        return found


Value = Term | Seq


def number(value: Value) -> Term:
    """An item of an empty collection is never read, so it may be of the wrong sort."""
    return value if isinstance(value, Term) else ZERO


def sequence(value: Value) -> Seq:
    return value if isinstance(value, Seq) else EMPTY


def hull(value: Value) -> Shape:
    if isinstance(value, Term):
        return Scalar(value.low, value.high)
    most = max(0, value.size.high)
    return Many(value.item, max(0, value.size.low), most, most)


def joined_shapes(shapes: Iterable[Shape]) -> Shape:
    found = list(shapes)
    return join_all([shape for shape in found if isinstance(shape, Many)] or found)


class Listed(Seq):
    def __init__(self, entries: tuple[Entry, ...]) -> None:
        marks = 0
        for count, item in entries:
            marks |= count.marks | item.marks
        super().__init__(joined_shapes(hull(item) for _, item in entries), len(entries), marks)
        self._given = entries

    @property
    def is_short(self) -> bool:
        return True

    def _entries(self) -> Iterable[Entry]:
        return self._given


_listed = cache(Listed)


def listed(entries: Iterable[Entry]) -> Seq:
    return _listed(tuple(entry for entry in entries if entry[0] is not ZERO))


EMPTY = listed([])


class Either(Seq):
    def __init__(self, test: Term, then: Seq, otherwise: Seq) -> None:
        kinds = then.kinds if then.kinds == otherwise.kinds or otherwise is EMPTY else None
        item = then.item if otherwise is EMPTY else joined_shapes([then.item, otherwise.item])
        super().__init__(item, then.width + otherwise.width, test.marks | then.marks | otherwise.marks, kinds)
        self._test, self._then, self._otherwise = test, then, otherwise

    def _each(self, read: Callable[[Seq], Term]) -> Term:
        return t.choose(self._test, read(self._then), read(self._otherwise))

    def _size(self) -> Term:
        return self._each(lambda side: side.size)

    def _count(self, value: Value) -> Term:
        return self._each(lambda side: side.count(value))

    def _total(self, body: Body, each: Term) -> Term:
        return self._each(lambda side: side.total(body))

    def _exists(self, body: Body, each: Term) -> Term:
        return self._each(lambda side: side.exists(body))

    def _entries(self) -> Iterable[Entry]:
        for test, side in ((self._test, self._then), (~self._test, self._otherwise)):
            yield from ((t.choose(test, count, ZERO), item) for count, item in side.entries)

    def sample(self, key: Hashable, marks: int) -> tuple[Term, Value]:
        if isinstance(self.item, Scalar):
            return super().sample(key, marks)
        (a, first), (b, second) = self._then.sample((key, 0), marks), self._otherwise.sample((key, 1), marks)
        return t.choose(self._test, a, b), either(self._test, first, second)


@cache
def either(test: Term, then: Value, otherwise: Value) -> Value:
    if isinstance(then, Term) and isinstance(otherwise, Term):
        return t.choose(test, then, otherwise)
    first, second, test = sequence(then), sequence(otherwise), t.truth(test)
    if test.is_const or first is second:
        return first if test is TRUE else second
    if first is EMPTY:
        return either(~test, second, first)
    if not (isinstance(first, Listed) and isinstance(second, Listed)):
        return Either(test, first, second)
    ours, theirs = list(first.entries), list(second.entries)
    ours += [(ZERO, item) for _, item in theirs[len(ours) :]]
    theirs += [(ZERO, item) for _, item in ours[len(theirs) :]]
    return listed(
        (t.choose(test, a, b), either(test, x, y)) for (a, x), (b, y) in zip(ours, theirs, strict=True)
    )


def only_if(test: Term, items: Seq) -> Seq:
    return sequence(either(test, items, EMPTY))


def select(index: Term, values: Sequence[Value], start: int = 0) -> Value:
    """The value at `index`, or the nearest one."""
    if len(values) == 1:
        return values[0]
    middle = len(values) // 2
    test = index < start + middle
    if test is TRUE:
        return select(index, values[:middle], start)
    later = select(index, values[middle:], start + middle)
    return later if test is FALSE else either(test, select(index, values[:middle], start), later)


def alike(a: Value, b: Value) -> Term:
    """Equality, which for collections is in any order."""
    if isinstance(a, Term) and isinstance(b, Term):
        return a.equals(b)
    first, second = sequence(a), sequence(b)
    if first is second:
        return TRUE
    if first.is_short or second.is_short:
        short, other = (first, second) if first.is_short else (second, first)
        counted = ((n > 0).implies(short.count(x).equals(other.count(x))) for n, x in short.entries)
        return first.size.equals(second.size) & t.every(counted)
    return first.size.equals(second.size) & ~outnumbers(first, second)


@cache
def outnumbers(first: Seq, second: Seq) -> Term:
    """Whether `first` holds some value more often than `second` does."""
    body = Body(lambda item: first.count(item) > second.count(item), first.marks | second.marks)
    if first.is_part_of(second):
        return FALSE
    if first.is_short:
        return first.exists(body)
    each = t.truth(number(body.probe(first)[0]))
    return first.named_exists(body, lambda: Seq._exists(first, body, each) | (first.size > second.size))


class Counted(Seq):
    """A long collection in rising order, of which nothing is known but what `count_of` and `size` say."""

    def __init__(self, kinds: range, size: Term, count_of: Callable[[Term], Term], marks: int) -> None:
        super().__init__(Scalar(kinds.start, kinds.stop - 1), 0, marks, kinds)
        self.size, self._count_of = size, count_of

    def _count(self, value: Value) -> Term:
        assert self.kinds is not None
        kind, kinds = number(value), self.kinds
        is_kind = (kind >= kinds.start) & (kind < kinds.stop)
        if is_kind is FALSE:
            return ZERO
        if self.is_short:
            return t.choose(is_kind, t.by_cases(kind, lambda k: self._count_of(t.const(k)), kinds), ZERO)
        return t.choose(is_kind, self._count_of(kind), ZERO)

    def explain_count(self, count: Term, tier: Tier) -> Iterable[Term]:
        if tier is Tier.OUTLINE:
            yield count <= self.size
        if tier is (Tier.OUTLINE if self.is_short else Tier.DETAIL):
            yield self.size.equals(t.total(count for count, _ in self.entries))


class Placed(Seq):
    """A long collection in any order, of which nothing is known but its shape."""

    def __init__(self, shape: Many, key: Hashable, marks: int) -> None:
        super().__init__(_plain(shape.item), shape.most, marks)
        self.size = t.unknown((key, "size"), shape.fewest, shape.most, marks)
        self._shape, self._key = shape, key

    def _entries(self) -> Iterable[Entry]:
        return (
            (self.size > i, fresh(self._shape.item, (self._key, i), self.marks)) for i in range(self.width)
        )

    def _count(self, value: Value) -> Term:
        if not isinstance(value, Term) or self.is_short:
            return super()._count(value)

        def explain(count: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.DETAIL:
                return [count.equals(self._written_total(Body(lambda item: alike(item, value), value.marks)))]
            return [count <= self.size] if tier is Tier.OUTLINE else []

        item = self.item if isinstance(self.item, Scalar) else NOTHING
        count = t.unknown((self._key, "count"), 0, self._shape.copies, self.marks, explain, (value,))
        return t.choose((value >= item.low) & (value <= item.high), count, ZERO)

    def _exists(self, body: Body, each: Term) -> Term:
        return self.total(body) > 0


def _plain(shape: Shape) -> Shape:
    """The shape with `none` counted as the lowest number."""
    if isinstance(shape, Many):
        return Many(_plain(shape.item), shape.fewest, shape.most, shape.copies, shape.ascending)
    return join(Scalar(shape.low, shape.high), Scalar(shape.least, shape.least)) if shape.count else NOTHING


def _as_item(term: Term) -> Term:
    if isinstance(term, Unknown):
        term.is_item = True
    return term


def scalar_unknown(shape: Scalar, key: Hashable, marks: int, args: tuple[Term, ...] = ()) -> Term:
    def explain(value: Term, tier: Tier) -> Iterable[Term]:
        has_gap = tier is Tier.OUTLINE and shape.none is not None
        return [value.equals(shape.least) | (value >= shape.low)] if has_gap else []

    high = shape.high if shape.low <= shape.high else shape.least
    return t.unknown(key, shape.least, high, marks, explain, args)


@cache
def fresh(shape: Shape, key: Hashable, marks: int) -> Value:
    """Any value of the shape."""
    if isinstance(shape, Scalar):
        return _as_item(scalar_unknown(shape, key, marks))
    item = shape.item
    if shape.most <= _FEW_PLACES:
        return _few(shape, key, marks)
    if not (shape.ascending and isinstance(item, Scalar) and item.none is None and item.count <= LONGEST):
        return Placed(shape, key, marks)

    def count_of(kind: Term) -> Term:
        most = min(shape.copies, shape.most)
        return t.unknown((key, "count"), 0, most, marks, found.explain_count, (kind,))

    size = t.unknown((key, "size"), shape.fewest, shape.most, marks)
    found: Counted = Counted(range(item.low, item.high + 1), size, count_of, marks)
    return found


def _few(shape: Many, key: Hashable, marks: int) -> Seq:
    items = [fresh(shape.item, (key, place), marks) for place in range(shape.most)]

    def explain(size: Term, tier: Tier) -> Iterable[Term]:
        for later in range(len(items) if tier is Tier.OUTLINE and isinstance(shape.item, Scalar) else 0):
            if shape.ascending and later:
                gap = int(shape.copies == 1)
                yield (size > later).implies(number(items[later - 1]) + gap <= number(items[later]))
            elif shape.copies == 1:
                yield (size > later).implies(~t.some(alike(other, items[later]) for other in items[:later]))

    size = t.unknown((key, "size"), shape.fewest, shape.most, marks, explain)
    return listed((ONE if place < shape.fewest else size > place, item) for place, item in enumerate(items))
