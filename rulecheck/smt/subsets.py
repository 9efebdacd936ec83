"""Questions about the subsets of a collection, which are too many to write out."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import islice
from math import comb
from typing import Any

from rulecheck.machine import runtime
from rulecheck.machine.shapes import Many, Scalar
from rulecheck.smt import terms as t
from rulecheck.smt.constants import constant, looked_up
from rulecheck.smt.sequences import (
    LONGEST,
    Body,
    Entry,
    Seq,
    Value,
    fresh,
    listed,
    number,
    outnumbers,
    sequence,
)
from rulecheck.smt.solver import Model, Solver
from rulecheck.smt.terms import LOOSE, TRUE, Term, Tier, TooLarge, Unknown

_MOST_KINDS = 500


def _known(value: Value) -> Any:
    if isinstance(value, Term) and value.is_const:
        return value.low
    if isinstance(value, Term) or not all(count.is_const for count, _ in value.entries):
        raise TooLarge
    return tuple(_known(item) for count, item in value.entries for _ in range(count.low))


class Subsets(Seq):
    def __init__(self, source: Seq, fewest: Term, most: Term) -> None:
        largest = max(0, min(most.high, source.size.high))
        is_flat = isinstance(source.item, Scalar)
        kinds = source.item.count if isinstance(source.item, Scalar) else source.width
        sizes = range(max(0, fewest.low), largest + 1)
        width = sum(comb(max(kinds, 1) + size - 1, size) for size in sizes[:40]) if is_flat else LONGEST
        item = Many(source.item, min(sizes.start, largest), largest, largest, is_flat)
        super().__init__(item, min(width, LONGEST), source.marks | fewest.marks | most.marks)
        self._source, self._fewest, self._most, self._sizes = source, fewest, most, sizes

    def _fits(self, size: Term) -> Term:
        return (self._fewest <= size) & (size <= self._most)

    def _size(self) -> Term:
        if self.is_short:
            return super()._size()

        def explain(size: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.DETAIL:
                return [size.equals(Seq._size(self))]
            is_filled = (self._fewest <= self._most) & (self._fewest <= self._source.size) & (self._most >= 0)
            return [(size > 0).equals(is_filled)] if tier is Tier.OUTLINE else []

        return t.unknown(("size", self), 0, 2 ** max(0, self._source.size.high), self.marks, explain)

    def _entries(self) -> Iterable[Entry]:
        source = self._source
        if isinstance(source.item, Scalar) and source.item.count <= _MOST_KINDS:
            kinds: Iterable[Any] = source.item.values
        else:
            kinds = {runtime.unordered(_known(item)) for _, item in source.entries}
        pool = [
            kind for kind in kinds for _ in range(min(source.count(constant(kind)).high, self._sizes.stop))
        ]
        found = list(islice(runtime.subsets(pool, self._sizes.start, self._sizes.stop - 1), LONGEST + 1))
        if len(found) > LONGEST:
            raise TooLarge
        for subset in found:
            is_held = t.every(source.count(constant(kind)) >= n for kind, n in Counter(subset).items())
            yield is_held & self._fits(t.const(len(subset))), constant(subset)

    def _count(self, value: Value) -> Term:
        return self._fits(sequence(value).size) & ~outnumbers(sequence(value), self._source)

    def sample(self, key: Hashable, marks: int) -> tuple[Term, Value]:
        if not isinstance(self._source.item, Scalar):
            return super().sample(key, marks)
        subset = sequence(fresh(self.item, key, marks))
        pairs = zip(subset.entries, subset.entries[1:], strict=False) if subset.kinds is None else ()
        is_sorted = t.every((count > 0).implies(number(a) <= number(b)) for (_, a), (count, b) in pairs)
        return self.count(subset) & is_sorted, subset

    def _exists(self, body: Body, each: Term) -> Term:
        item, level, largest = self._source.item, body.level(self), self._sizes.stop - 1
        if not isinstance(item, Scalar) or item.count > _MOST_KINDS or largest < 1:
            return super()._exists(body, each)
        takes = {kind: t.unknown(("take", level, kind), 0, largest, level) for kind in item.values}
        each = t.truth(body.number(listed((take, t.const(kind)) for kind, take in takes.items())))
        search = _SubsetSearch(self._source, body, self._fits, takes, each, level)
        found = t.flag(("subset", self, each, level), (self.marks | each.marks) & ~level, search.explain)
        if isinstance(found, Unknown) and not found.search:
            found.search, search.found = search, found
        return found


subsets = cache(Subsets)


class _SubsetSearch:
    """Whether any subset passes a test. Kinds that the test cannot tell apart are merged into one class."""

    found: Term

    def __init__(
        self,
        source: Seq,
        body: Body,
        fits: Callable[[Term], Term],
        takes: dict[int, Term],
        each: Term,
        level: int,
    ) -> None:
        self._source, self._body, self._fits = source, body, fits
        self._takes, self._each, self._level = takes, each, level
        self.watched: list[Term] = []

    def explain(self, found: Term, tier: Tier) -> Iterable[Term]:
        if tier is Tier.DETAIL:
            self._prepare()
            taken = [t.unknown((found, place), 0, v.high, found.marks) for place, v in enumerate(self._open)]
            yield found.implies(self._passes(taken))
        if tier is Tier.QUANTIFIED:
            if not self._is_plain:
                raise TooLarge
            yield found | t.for_all(self._open, ~self._passes(self._open))

    def lemma(self, model: Model, solver: Solver) -> Term | None:
        if model[self.found]:
            return TRUE
        if not self._is_plain:
            return None
        test = t.substituted(self._passes(self._open), {term: t.const(model[term]) for term in self.watched})
        answer, size = solver.ask(test, watched=self._open), t.total(self._open)
        if answer.verdict != "yes":
            return TRUE if answer.is_no else None
        # A small subset rules out far more models than a large one does.
        while (smaller := solver.ask(test & (size < sum(answer.model.values())), watched=self._open)).model:
            answer = smaller
        return self._passes([t.const(answer.model[take]) for take in self._open]).implies(self.found)

    def _prepare(self) -> None:
        inner = list(t.walk([self._each], lambda term: not term.marks & self._level))
        kinds = {take: kind for kind, take in self._takes.items()}
        self._is_plain = all(term in kinds for term in inner if isinstance(term, Unknown))
        roles: dict[Term, list[object]] = {take: [] if self._is_plain else [take] for take in kinds}
        for term in inner:
            for place, arg in enumerate(term.args):
                if arg in roles:
                    roles[arg].append((term, term.data[1][place] if term.op == "sum" else arg))
        classes: dict[tuple[object, ...], list[int]] = {}
        for take, role in roles.items():
            classes.setdefault(tuple(role), []).append(kinds[take])
        self._classes = [(members[0], self._held(members)) for members in classes.values()]
        self._open = [self._takes[first] for first, _ in self._classes]
        whole = self._passes(self._open)
        inner = list(t.walk([whole], lambda term: not term.marks & self._level))
        outer = (arg for term in inner for arg in term.args if not arg.marks & self._level)
        self.watched = [self.found, *dict.fromkeys(outer if inner else [whole])]
        self._is_plain &= not self.found.marks & LOOSE

    def _held(self, members: list[int]) -> Term:
        low = min(self._takes)
        is_member = tuple(int(kind in members) for kind in self._takes)
        return self._source.total(Body(lambda item: looked_up(is_member, number(item) - low), 0))

    def _passes(self, taken: Sequence[Term]) -> Term:
        pairs = list(zip(taken, self._classes, strict=True))
        subset = listed((take, t.const(first)) for take, (first, _) in pairs)
        is_held = t.every(take <= held for take, (_, held) in pairs if take is not t.ZERO)
        return is_held & self._fits(subset.size) & self._body.number(subset)


class _GroupSearch:
    """The most groups that can be made at once, worked out afresh for each model."""

    def __init__(self, held: list[Term], needs: runtime.Items, weights: runtime.Items) -> None:
        self._held, self._needs, self._weights = held, needs, weights
        self.watched = list(held)

    def explain(self, most: Term, tier: Tier) -> Iterable[Term]:
        if tier is Tier.DETAIL:
            made = [t.unknown((most, group), 0, most.high, most.marks) for group in self._needs]
            yield self._can_make(made) & t.total(made).equals(most)
        if tier is Tier.QUANTIFIED:
            made = [t.unknown(("made", group), 0, most.high, 1) for group in self._needs]
            yield t.for_all(made, self._can_make(made).implies(t.total(made) <= most))

    def lemma(self, model: Model, solver: Solver) -> Term | None:
        held, most = tuple(model[term] for term in self._held), self.watched[-1]
        if model[most] == (best := runtime.most_groups_by_count(held, self._needs, self._weights)):
            return TRUE
        is_enough = t.every(term >= count for term, count in zip(self._held, held, strict=True))
        return is_enough.implies(most >= best)

    def _can_make(self, made: list[Term]) -> Term:
        return t.every(
            t.linear((need[kind], count) for need, count in zip(self._needs, made, strict=True)) <= held
            for kind, held in enumerate(self._held)
        )


@cache
def most_groups(items: Seq, groups: tuple[tuple[Any, ...], ...]) -> Term:
    kinds, needs, weights = runtime.describe_groups(groups)
    search = _GroupSearch([items.count(constant(kind)) for kind in kinds], needs, weights)
    high = items.size.high // min(map(len, groups)) if groups else 0
    most = t.unknown(("groups", items, groups), 0, high, items.marks, search.explain)
    if isinstance(most, Unknown):
        most.search = search
        search.watched.append(most)
    return most
