"""Lemmas on demand: adds to a question only those that bear on why the solver's last model satisfies it.

A test such as "this move is legal" may be huge when written out, while a proof needs one strand of it. So
each model is traced from the assertions to the unknowns that it relies on, and only those are explained
further. Parts that are relied on together lie deeper for being many, so a narrow argument is followed a long
way before a bushy one is opened. Every lemma is true of real play, so no choice among them is unsound.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from heapq import heappop, heappush
from itertools import chain, count, repeat
from math import log2
from typing import NamedTuple

from rulecheck.smt.itemwise import BOTH, HIGH, LOW, items_of, opposite
from rulecheck.smt.lemmas import Question, joined
from rulecheck.smt.tabulating import entry_at, is_entry
from rulecheck.smt.terms import LADDER, Term, Tier, TooLarge, Unknown
from rulecheck.smt.valuation import Valuation

_DEPTHS = {Tier.LINKS: 0.5, Tier.SUPPLY: 1.0, Tier.DETAIL: 7.0}
"""How much deeper than an unknown its lemmas lie. One more is as if it were one of twice as many."""
_LONE, _INSTANCE, _ANY_ITEM = 0.25, 1.0, 1.5
_GIVEN, _CHOICE, _NAMED = 2.5, 2.0, 2.0
_BAND = 1.5
"""Lemmas within this depth of the shallowest are added together."""
_MOST_AT_ONCE = 24


class _Offer(NamedTuple):
    depth: float
    key: Hashable
    about: Unknown
    lemmas: Callable[[], Sequence[Term] | None]


class Refinement:
    def __init__(self, question: Question, goal: Term, given: Sequence[Term], hints: Sequence[Term]) -> None:
        self._question = question
        hinted = _GIVEN + _spread(hints)
        self._roots = [(0.0, goal), *((_GIVEN, term) for term in given), *((hinted, term) for term in hints)]
        self._taken: set[Hashable] = set()
        self._lemmas: dict[Unknown, list[tuple[float, Term]]] = {}
        """Those added about each unknown, with how much deeper than it they lie."""
        self._depths: dict[Unknown, float] = {}
        """Of those that the latest model relies on."""

    def refine(self, model: Valuation, deepest: float) -> bool:
        """Adds lemmas that may rule the model out. False if there are none left within this depth."""
        while offers := sorted(self._offers(model, deepest), key=lambda offer: offer.depth):
            band = [offer for offer in offers[:_MOST_AT_ONCE] if offer.depth <= offers[0].depth + _BAND]
            if sum(self._take(offer, model) for offer in band) < len(band):
                return True
        return False

    def _take(self, offer: _Offer, model: Valuation) -> bool:
        """Gives whether the model is known to stand."""
        self._taken.add(offer.key)
        self._question.pace()
        try:
            lemmas = [lemma for lemma in offer.lemmas() or () if lemma.low == 0]
        except TooLarge:
            return True
        self._question.add(lemmas, Tier.OUTLINE)
        step = offer.depth - self._depths[offer.about] + _spread(lemmas)
        self._lemmas.setdefault(offer.about, []).extend((step, lemma) for lemma in lemmas)
        return all(model.has(lemma) and model[lemma] for lemma in lemmas)

    def _offers(self, model: Valuation, deepest: float) -> Iterator[_Offer]:
        sides = self._trace(model)
        lone = [term for term in sides if term.lone and model.has(term.lone[0]) and model[term.lone[0]]]
        found = [_Offer(self._depths[x] + _LONE, (x, _LONE), x, partial(_of_lone_item, x)) for x in lone]
        sides = {term: side for term, side in sides.items() if term not in lone}
        found += [*self._own_lemmas(sides, model), *self._instances(sides, model), *self._joint_lemmas(sides)]
        return (offer for offer in found if offer.depth <= deepest and offer.key not in self._taken)

    def _trace(self, model: Valuation) -> dict[Unknown, int]:
        """What the model relies on being as high as it is, as low, or both. The shallowest come first."""
        order, met, sides = count(), dict[Term, int](), dict[Unknown, int]()
        self._depths = {}
        waiting = [(depth, next(order), term, HIGH) for depth, term in self._roots]
        while waiting:
            depth, _, term, side = heappop(waiting)
            value, known = model[term], met.get(term, 0)
            side &= (HIGH * (value > term.low) | LOW * (value < term.high)) & ~known
            if not side:
                continue
            met[term] = known | side
            reasons = list(_reasons(term, side, model, met))
            spread = _spread(reason for reason, _ in reasons)
            onward = [(spread, *reason) for reason in reasons]
            onward += ((_CHOICE, arg, BOTH) for arg in _choosers(term))
            if isinstance(term, Unknown):
                sides[term] = known | side
                self._depths.setdefault(term, depth)
                onward += () if known else ((step, lemma, HIGH) for step, lemma in self._said_of(term))
            for step, part, way in onward:
                heappush(waiting, (depth + step, next(order), part, way))
        return sides

    def _said_of(self, term: Unknown) -> Iterator[tuple[float, Term]]:
        # A loop that has a name of its own is better argued about under that name.
        step = _NAMED * (term.item_tier is Tier.EXACT)
        return chain(zip(repeat(step), term.lemmas(Tier.OUTLINE) or ()), self._lemmas.get(term, ()))

    def _own_lemmas(self, sides: dict[Unknown, int], model: Valuation) -> Iterator[_Offer]:
        for term, side in sides.items():
            depth = self._depths[term]
            # A long constant table is written out only once a model has misread it.
            is_right = is_entry(term) and entry_at(term, model[term.args[0]]) == model[term]
            for tier in LADDER[Tier.LINKS : Tier.SUPPLY if is_right else Tier.EXACT] * term.can_be_explained:
                # A loop's example says something only where the loop finds one.
                if side & HIGH or not (
                    term.item_tier is Tier.LINKS and (tier is Tier.LINKS or not term.instance)
                ):
                    yield _Offer(depth + _DEPTHS[tier], (term, tier), term, partial(term.lemmas, tier))
            if term.item_tier is Tier.EXACT and side & HIGH:
                lemmas = partial(term.lemmas, Tier.EXACT)
                yield _Offer(depth + _DEPTHS[Tier.LINKS], (term, Tier.EXACT), term, lemmas)

    def _instances(self, sides: dict[Unknown, int], model: Valuation) -> Iterator[_Offer]:
        """What each loop that finds little says of the items that the model singles out."""
        items: dict[int, dict[Term, float]] = {}
        for term in sides:
            for (_, highest), item in items_of(term):
                items.setdefault(highest, {}).setdefault(item, self._depths[term])
        for loop in (term for term, side in sides.items() if term.instance and side & LOW):
            assert loop.instance
            yield _Offer(self._depths[loop] + _ANY_ITEM, (loop, None), loop, partial(_instance, loop, None))
            among = items.get(loop.instance[0][1], {})
            # A second name for the same item says nothing more against this model.
            values = {model[item] for item in among if (loop, item) in self._taken}
            for place, (item, depth) in enumerate(among.items()):
                if model[item] not in values:
                    values.add(model[item])
                    deeper = max(depth, self._depths[loop] / 2) + _INSTANCE + log2(1 + place) / 2
                    yield _Offer(deeper, (loop, item), loop, partial(_instance, loop, item))

    def _joint_lemmas(self, sides: dict[Unknown, int]) -> Iterator[_Offer]:
        for group in joined(sides):
            depth = self._depths[group[-1]] + _DEPTHS[Tier.SUPPLY]
            yield _Offer(depth, frozenset(group), group[-1], partial(_together, group))


def _instance(loop: Unknown, item: Term | None) -> list[Term]:
    assert loop.some_item
    return [loop.said_of(loop.some_item() if item is None else item)]


def _of_lone_item(total: Unknown) -> list[Term]:
    assert total.lone
    return [total.lone[0].implies(total.equals(total.lone[1]()))]


def _together(group: Sequence[Unknown]) -> list[Term]:
    assert group[0].together
    return list(group[0].together(group))


def _spread(terms: Iterable[Term]) -> float:
    """How much deeper these lie for being many."""
    return log2(max(1, sum(map(_has_loop, terms))))


@cache
def _has_loop(term: Term) -> bool:
    is_loop = isinstance(term, Unknown) and term.item_tier in (Tier.LINKS, Tier.EXACT)
    return is_loop or any(map(_has_loop, term.args))


def _choosers(term: Term) -> Sequence[Term]:
    """The operands that only say which slot or branch is read. A proof often holds whichever it is."""
    return term.args if term.op == "unknown" else term.args[:1] if term.op == "ite" else ()


def _reasons(term: Term, side: int, model: Valuation, met: dict[Term, int]) -> Iterable[tuple[Term, int]]:
    flipped = opposite(side)
    match term.op:
        case "and" if side & LOW:
            # One false operand is reason enough: one that is relied on already, or else the plainest.
            false = (arg for arg in term.args if not model[arg])
            return [(min(false, key=lambda arg: (arg not in met, _has_loop(arg))), LOW)]
        case "and":
            return ((arg, HIGH) for arg in reversed(term.args))
        case "not" | "le":
            return [(term.args[0], flipped)]
        case "sum":
            return ((arg, side if w > 0 else flipped) for w, arg in zip(term.data[1], term.args, strict=True))
        case "ite":
            return [(term.args[1 if model[term.args[0]] else 2], side)]
        case "unknown":
            return ()
    return ((arg, BOTH) for arg in term.args)
