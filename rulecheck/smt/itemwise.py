"""Picks the few lemmas that carry a statement about every card, cell or player through a step.

If the statement fails afterwards, it fails for some item. It is then enough to know what each loop says of
that item and of those that the step touches. Sizes, the supply of cards and constant tables go unexplained.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from rulecheck.machine.storage import Table, Use
from rulecheck.smt.terms import LOOSE, Term, Unknown, conjuncts

HIGH, LOW, BOTH = 1, 2, 3
"""Whether it could help the solver for a term to be high (true), low (false) or either."""
_ROUNDS = 4
_ROUNDS_WITH_NEW_ITEMS = 2
_MOST_ITEMS = 10


class Itemwise:
    def __init__(self, hides: Callable[[Term], bool], pace: Callable[[], None]) -> None:
        self._hides, self._pace = hides, pace
        self.lemmas: dict[Term, None] = {}
        self.unknowns: dict[Unknown, None] = {}
        self._pending: deque[tuple[Term, Unknown | None]] = deque()
        """Terms still to be visited, each with the unknown that it is a lemma about."""
        self._met: dict[Term, int] = {}
        self._settled: dict[Term, int] = {}
        """The tests that are asserted, which the solver cannot take the other way wherever they are met."""
        self._universal: list[Unknown] = []
        """The loops that might be asserted to find nothing."""
        self._items: dict[tuple[int, int], dict[Term, None]] = {}

    def explain(self, assertions: Sequence[Term], hints: Sequence[Term]) -> None:
        for fact in (fact for term in assertions for fact in conjuncts(term)):
            self._settled |= {fact.args[0]: LOW} if fact.op == "not" else {fact: HIGH}
        for term in (*assertions, *hints):
            self._follow(term, None)
        done: set[tuple[Unknown, Term]] = set()
        items: dict[tuple[int, int], list[Term]] = {}
        for lap in range(_ROUNDS):
            if lap < _ROUNDS_WITH_NEW_ITEMS:
                items = {bounds: list(found)[:_MOST_ITEMS] for bounds, found in self._items.items()}
            for loop in list(self._universal):
                assert loop.instance
                for item in items.get(loop.instance[0], ()):
                    if (loop, item) not in done:
                        done.add((loop, item))
                        self._follow(loop.said_of(item), loop)

    def declare(self, terms: Iterable[Term]) -> None:
        """For terms that are only to be read in a model."""
        for term in terms:
            self._visit(term, 0, None)

    def _follow(self, first: Term, about: Unknown | None) -> None:
        """Goes breadth first, so that the items nearest to the goal are the ones that get tried."""
        self._pending.append((first, about))
        while self._pending:
            self._pace()
            term, about = self._pending.popleft()
            if about is not None and not term.is_const:
                self.lemmas[term] = None
            self._visit(term, HIGH, about)

    def _visit(self, root: Term, side: int, about: Unknown | None) -> None:
        """A lemma's mention of the unknown that it is about gives no cause for more lemmas."""
        pending = [(root, side)]
        while pending:
            term, side = pending.pop()
            side, known = side and self._settled.get(term, side), self._met.get(term)
            if term is about or (known is not None and not side & ~known) or self._hides(term):
                continue
            self._met[term] = (known or 0) | side
            flipped, both = opposite(side), BOTH if side else 0
            if term.op == "sum":
                sides = [side if weight > 0 else flipped for weight in term.data[1]]
            elif term.op == "ite":
                sides = [both, side, side]
            else:
                sides = [{"and": side, "not": flipped, "le": flipped}.get(term.op, both)] * len(term.args)
            pending += zip(reversed(term.args), reversed(sides), strict=True)
            if isinstance(term, Unknown):
                self.unknowns[term] = None
                if side:
                    self._meet(term, side & ~(known or 0), is_new=not known)

    def _meet(self, term: Unknown, side: int, is_new: bool) -> None:
        for bounds, item in items_of(term) if is_new else ():
            self._items.setdefault(bounds, {})[item] = None
        if term.instance and side & LOW:
            self._universal.append(term)
        if term.item_tier is not None and (side & HIGH if term.instance else is_new):
            self._pending += ((lemma, term) for lemma in term.lemmas(term.item_tier) or ())


def opposite(side: int) -> int:
    return (side & HIGH) << 1 | side >> 1


def items_of(term: Unknown) -> Iterator[tuple[tuple[int, int], Term]]:
    """The items that it singles out, each with the bounds of its kind."""
    if term.marks & LOOSE:
        return
    if term.is_item:
        yield (term.low, term.high), term
    if isinstance(table := term.data, Table) and len(term.args) == len(table.axes):
        for axis, index in zip(table.axes, term.args, strict=True):
            # A zone's count is read at a kind, and any other slot at its place in the table.
            is_kind = table.use is Use.COUNTS and axis is table.axes[-1]
            yield (axis.shape.low, axis.shape.high), index if is_kind else index + axis.shape.low
