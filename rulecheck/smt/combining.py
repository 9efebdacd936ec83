"""Collections that are made from other collections."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache

from rulecheck.machine.shapes import NOTHING, Scalar
from rulecheck.smt import terms as t
from rulecheck.smt.sequences import (
    EMPTY,
    LONGEST,
    Body,
    Entry,
    Listed,
    Seq,
    Value,
    alike,
    either,
    joined_shapes,
    listed,
    number,
    only_if,
    outnumbers,
    sequence,
)
from rulecheck.smt.terms import ONE, ZERO, Term, Tier, TooLarge


def _marks(parts: Iterable[Value]) -> int:
    marks = 0
    for part in parts:
        marks |= part.marks
    return marks


class Span(Seq):
    def __init__(self, low: Term, high: Term) -> None:
        self.size = t.greatest(high - low + 1, ZERO)
        item = Scalar(low.low, high.high) if self.size.high else NOTHING
        super().__init__(item, self.size.high, low.marks | high.marks)
        self._low, self._high = low, high

    def _entries(self) -> Iterable[Entry]:
        return ((self._low + step <= self._high, self._low + step) for step in range(self.width))

    def _count(self, value: Value) -> Term:
        return (self._low <= number(value)) & (number(value) <= self._high)

    def _exists(self, body: Body, each: Term) -> Term:
        found = super()._exists(body, each)
        if self.width <= 100:
            return found
        # The ends are the likeliest examples, and a long range may never be written out.
        return found | ((self.size > 0) & (body.number(self._low) | body.number(self._high)))


span = cache(Span)


class Tally(Seq):
    """Collections end to end. With `kinds` they are sorted, and those with sign -1 are taken away."""

    def __init__(self, parts: tuple[tuple[int, Seq], ...], kinds: range | None) -> None:
        item = Scalar(kinds.start, kinds.stop - 1) if kinds else joined_shapes(p.item for _, p in parts)
        super().__init__(item, sum(part.width for _, part in parts), _marks(p for _, p in parts), kinds)
        self._parts = parts
        self._shrinks = any(sign < 0 for sign, _ in parts)

    def _size(self) -> Term:
        return t.linear((sign, part.size) for sign, part in self._parts)

    def _entries(self) -> Iterable[Entry]:
        return (entry for _, part in self._parts for entry in part.entries)

    def _count(self, value: Value) -> Term:
        return t.linear((sign, part.count(value)) for sign, part in self._parts)

    def _total(self, body: Body, each: Term) -> Term:
        found = t.linear((sign, part.total(body)) for sign, part in self._parts)
        return _limited(self, found, each) if self._shrinks else found

    def _exists(self, body: Body, each: Term) -> Term:
        def in_some_part() -> Term:
            return t.some(part.exists(body) for _, part in self._parts)

        # One example for all the parts, so that a card which moves between them is easy to follow.
        is_of_zones = all(part.kinds for _, part in self._parts)
        return self.named_exists(body, in_some_part) if is_of_zones else in_some_part()


def _limited(items: Seq, found: Term, each: Term) -> Term:
    most = max(0, items.size.high)
    low, high = min(0, each.low * most), max(0, each.high * most)
    return t.noted(found, low, high, lambda name: items.limits(name, each))


@cache
def tally(parts: tuple[tuple[int, Seq], ...], kinds: range | None = None) -> Seq:
    parts = tuple((sign, part) for sign, part in parts if part is not EMPTY)
    if len(parts) == 1 and parts[0][0] == 1 and (kinds is None or parts[0][1].kinds == kinds):
        return parts[0][1]
    if kinds is None and all(isinstance(part, Listed) for _, part in parts):
        return listed(entry for _, part in parts for entry in part.entries)
    return Tally(parts, kinds)


def joined(parts: Iterable[Seq]) -> Seq:
    return tally(tuple((1, part) for part in parts))


class Gathered(Seq):
    def __init__(self, source: Seq, body: Body, each: Seq, marks: int) -> None:
        self._is_filter = (
            isinstance(each, Listed) and each.width == 1 and each.entries[0][1] is body.stand_in(source)
        )
        kinds = source.kinds if self._is_filter and each.size.high <= 1 else None
        super().__init__(each.item, source.width * each.width, marks, kinds)
        self._source, self._body = source, body

    def is_part_of(self, other: Seq) -> bool:
        return self is other or (self.kinds is not None and self._source.is_part_of(other))

    def _part(self, item: Value) -> Seq:
        return sequence(self._body.at(item))

    def _size(self) -> Term:
        return self._source.total(Body(lambda item: self._part(item).size, self._body.marks))

    def _entries(self) -> Iterable[Entry]:
        return _written_out(self._source, self._body).entries

    def _count(self, value: Value) -> Term:
        if self._is_filter and isinstance(value, Term):
            return self._source.count(value) * self._part(value).size
        return super()._count(value)

    def _total(self, body: Body, each: Term) -> Term:
        return self._source.total(
            Body(lambda item: self._part(item).total(body), self._body.marks | body.marks)
        )

    def _exists(self, body: Body, each: Term) -> Term:
        marks = self._body.marks | body.marks
        return self._source.exists(Body(lambda item: self._part(item).exists(body), marks))

    def sample(self, key: Hashable, marks: int) -> tuple[Term, Value]:
        is_outer, outer = self._source.sample((key, "outer"), marks)
        part = self._part(outer)
        if isinstance(part, Listed) and part.width == 1:
            return is_outer & (part.size > 0), part.first
        is_inner, inner = part.sample((key, "inner"), marks)
        return is_outer & is_inner, inner


_GATHERED: dict[Hashable, Seq] = {}


def gathered(source: Seq, body: Body) -> Seq:
    if source.is_short:
        return _written_out(source, body)
    probe, marks = body.probe(source)
    each = sequence(probe)
    if (key := (source, body.key(source))) not in _GATHERED:
        _GATHERED[key] = EMPTY if each is EMPTY else Gathered(source, body, each, marks)
    return _GATHERED[key]


def _written_out(source: Seq, body: Body) -> Seq:
    parts: list[Seq] = []
    for count, item in source.entries:
        part = sequence(body.at(item))
        if isinstance(part, Listed) and part.width == 1:
            parts.append(listed((count * inner, value) for inner, value in part.entries))
        elif count.high > LONGEST:
            raise TooLarge
        else:
            parts += [only_if(count > copy, part) for copy in range(count.high)]
    return joined(parts)


def _matched(items: Seq, taken: Seq) -> list[tuple[Term, Term, Value]]:
    """Each entry, with how many of its copies `taken` has a match for. The earliest are matched first."""
    found: list[tuple[Term, Term, Value]] = []
    fixed: dict[Value, Term] = {}
    open_entries: list[Entry] = []
    for count, item in items.entries:
        is_fixed = isinstance(item, Term) and item.is_const
        others: Sequence[Entry] = open_entries if is_fixed else items.entries[: len(found)]
        earlier = t.total(n * alike(other, item) for n, other in others) + fixed.get(item, ZERO)
        found.append((count, t.least(count, t.greatest(taken.count(item) - earlier, ZERO)), item))
        if is_fixed:
            fixed[item] = fixed.get(item, ZERO) + count
        else:
            open_entries.append((count, item))
    return found


class Remainder(Seq):
    def __init__(self, items: Seq, taken: Seq) -> None:
        super().__init__(items.item, items.width, items.marks | taken.marks, items.kinds)
        self._items, self._taken = items, taken

    def _size(self) -> Term:
        items, taken = self._items, self._taken
        if self.is_short or taken.is_short:
            return super()._size() if self.is_short else items.size - shared(taken, items).size

        def explain(size: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.DETAIL:
                return [size.equals(Seq._size(self))]
            if tier is not Tier.OUTLINE:
                return []
            least = items.size - taken.size
            is_exact = (~outnumbers(taken, items)).implies(size.equals(least))
            return [least <= size, size <= items.size, (size > 0).equals(outnumbers(items, taken)), is_exact]

        return t.unknown(("size", self), 0, items.size.high, self.marks, explain)

    def _entries(self) -> Iterable[Entry]:
        return ((count - gone, item) for count, gone, item in _matched(self._items, self._taken))

    def _count(self, value: Value) -> Term:
        return t.greatest(self._items.count(value) - self._taken.count(value), ZERO)

    def _total(self, body: Body, each: Term) -> Term:
        if not self._taken.is_short:
            return super()._total(body, each)
        return _limited(self, self._items.total(body) - shared(self._taken, self._items).total(body), each)


@cache
def remainder(items: Seq, taken: Seq) -> Seq:
    if items is taken or items is EMPTY or taken is EMPTY:
        return items if taken is EMPTY else EMPTY
    if isinstance(items, Listed):
        return listed((count - gone, item) for count, gone, item in _matched(items, taken))
    return Remainder(items, taken)


@cache
def shared(items: Seq, others: Seq) -> Seq:
    """Those of `items` that `others` has a match for, in some order."""
    if items.is_short:
        return listed((gone, item) for _, gone, item in _matched(items, others))
    return remainder(items, remainder(items, others))


def rest(items: Seq) -> Seq:
    if isinstance(items, Listed) and items.entries and items.entries[0][0] is ONE:
        return listed(items.entries[1:])
    if not items.is_short:
        return remainder(items, listed([(ONE, items.first)]))
    entries, is_past = [], ZERO
    for count, item in items.entries:
        entries.append((t.choose(is_past, count, t.greatest(count - 1, ZERO)), item))
        is_past |= count > 0
    return listed(entries)


class Reversed(Tally):
    def _entries(self) -> Iterable[Entry]:
        return list(super()._entries())[::-1]


@cache
def backwards(items: Seq) -> Seq:
    return listed(items.entries[::-1]) if items.is_short else Reversed(((1, items),), None)


@cache
def extreme(items: Seq, sign: int) -> Term:
    """The greatest item, or with sign -1 the least. Any value at all if there is none."""
    if not isinstance(items.item, Scalar):
        return ZERO
    if items.is_short:
        best = t.const(items.item.low if sign > 0 else items.item.high)
        for count, item in items.entries:
            best = number(either(count > 0, (t.greatest if sign > 0 else t.least)(best, number(item)), best))
        return best

    def explain(best: Term, tier: Tier) -> Iterable[Term]:
        if tier is Tier.OUTLINE:
            yield ~items.exists(Body(lambda item: (number(item) - best) * sign > 0, best.marks))
            is_item, item = items.sample(best, best.marks)
            yield (items.size > 0).implies(is_item & alike(item, best))

    return t.unknown(("extreme", items, sign), items.item.low, items.item.high, items.marks, explain)
