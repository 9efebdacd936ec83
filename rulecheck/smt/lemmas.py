"""Gathers what the solver must be told about the unknowns in a question."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import NamedTuple

from rulecheck.machine.storage import Table
from rulecheck.smt.itemwise import Itemwise
from rulecheck.smt.tabulating import is_entry
from rulecheck.smt.terms import LADDER, LOOSE, Term, Tier, Unknown, conjuncts, walk
from rulecheck.smt.text import Writer

_MOST_ITEMS = 20
_MOST_JOINED = 4


def unknowns_in(root: Term) -> tuple[Unknown, ...]:
    return _unknowns_near(root, NO_SLICE)


class Slice(NamedTuple):
    """Tests that read some of the tables marked `far` and none of those marked `near` are left free."""

    near: int
    far: int
    is_faint: bool = False
    """Whether all but the entries of constant tables are explained only in outline."""

    def hides(self, term: Term) -> bool:
        return (
            term.is_truth and bool(term.marks & self.far) and not term.marks & self.near and term.op != "not"
        )

    def dims(self, term: Unknown) -> bool:
        return self.is_faint and not is_entry(term)

    def writer(self, prefix: str = "") -> Writer:
        return Writer(self.hides if self.far else None, prefix)


NO_SLICE = Slice(0, 0)
TABLES_ONLY = Slice(0, 0, is_faint=True)
"""Counting seldom depends on which cards or cells they are, and saying so is most of a question."""


@cache
def _unknowns_near(root: Term, sliced: Slice) -> tuple[Unknown, ...]:
    return tuple(term for term in walk([root], sliced.hides) if isinstance(term, Unknown))


def joined(unknowns: Iterable[Unknown]) -> list[list[Unknown]]:
    """The first few entries of each table that has something to say of several at once."""
    groups: dict[Hashable, list[Unknown]] = {}
    for term in unknowns:
        if term.together and not term.marks & LOOSE:
            groups.setdefault(term.data, []).append(term)
    return [group[:_MOST_JOINED] for group in groups.values()]


class Overgrown(Exception):
    pass


@dataclass
class Question:
    """Some assertions, with the lemmas for their unknowns."""

    pace: Callable[[], None] = lambda: None
    """Called between lemmas, so that a budget can stop the work."""
    sliced: Slice = NO_SLICE
    most_unknowns: float = inf
    """Past this many it raises `Overgrown`, since to write the rest would be a waste."""
    assertions: dict[Term, None] = field(default_factory=dict)
    unknowns: dict[Unknown, Tier] = field(default_factory=dict)
    """How far each is explained."""
    is_whole: bool = True
    """False if some lemma was too large to write."""
    is_on_demand: bool = False
    """Whether models choose its lemmas, and not a tier."""
    _empty: set[Term] = field(default_factory=set)
    """Loops that are asserted to find nothing, and so need no example."""
    _itemwise: Itemwise | None = None
    _passed: dict[Tier, set[Term]] = field(default_factory=dict)

    def pose(self, goal: Term, given: Sequence[Term], hints: Sequence[Term], tier: Tier) -> None:
        """Short of `Tier.EXACT`, only what shares a table with the goal is explained past its outline."""
        self.assertions.update(dict.fromkeys([goal, *given]))
        if tier is Tier.ITEMS:
            self._itemwise = Itemwise(self.sliced.hides, self._pace)
            self._itemwise.explain([goal, *given], hints)
            self.assertions.update(self._itemwise.lemmas)
            self.watch([], tier)
            return
        given = [*given, *hints]
        if tier is Tier.OUTLINE or tier >= Tier.EXACT or self.sliced.is_faint:
            self.explain([goal, *given], tier)
            return
        for fact in (fact for root in (goal, *given) for fact in conjuncts(root)):
            if fact.op == "not" or (fact.op == "le" and fact.data == 0):
                self._empty.add(fact.args[0])
        self.explain([goal], tier)
        self.explain(
            [term for root in given for term in _unknowns_near(root, self.sliced) if term.marks & goal.marks],
            tier,
        )
        self.explain(given, Tier.OUTLINE)
        self._add_instances(tier)
        if tier >= Tier.SUPPLY and not self.sliced.is_faint:
            self._add_joint_lemmas()

    def watch(self, terms: Sequence[Term], tier: Tier) -> None:
        """Get these terms ready to be read in a model."""
        if self._itemwise:
            self._itemwise.declare(terms)
            self.unknowns = dict.fromkeys(self._itemwise.unknowns, tier)
        else:
            self.explain(terms, tier if tier is Tier.EXACT else Tier.OUTLINE)

    def script(self, writer: Writer, more: Sequence[Term] = ()) -> list[str]:
        """Declarations and assertions, with `more` asserted too."""
        assertions = [*self.assertions, *more]
        lines = writer.define([*assertions, *self.unknowns])
        facts = [*filter(None, map(writer.bounds, self.unknowns)), *map(writer.truth, assertions)]
        return lines + [f"(assert {fact})" for fact in facts]

    def add(self, lemmas: Sequence[Term], tier: Tier) -> None:
        self.assertions.update(dict.fromkeys(lemmas))
        self.explain(lemmas, tier)

    def explain(self, roots: Iterable[Term], tier: Tier) -> None:
        pending, levels = (
            [term for root in roots for term in _unknowns_near(root, self.sliced)],
            LADDER[: tier + 1],
        )
        passed = self._passed.setdefault(tier, set())
        for term in pending:
            if self.unknowns.get(term, -1) >= tier:
                continue
            self.unknowns[term] = tier
            self._pace()
            found = [*term.args]
            for level in levels[:1] if self.sliced.dims(term) else levels:
                if not (level is Tier.LINKS and term.instance and term in self._empty):
                    lemmas = term.lemmas(level)
                    self.is_whole &= lemmas is not None
                    self.assertions.update(dict.fromkeys(lemmas or ()))
                    found += lemmas or ()
            found += term.search.watched if term.search and tier is Tier.EXACT else ()
            while found:
                if (inner := found.pop()) not in passed and not self.sliced.hides(inner):
                    passed.add(inner)
                    found += inner.args
                    if isinstance(inner, Unknown):
                        pending.append(inner)

    def _pace(self) -> None:
        self.pace()
        if len(self._itemwise.unknowns if self._itemwise else self.unknowns) > self.most_unknowns:
            raise Overgrown

    def _add_joint_lemmas(self) -> None:
        for group in joined(self.unknowns):
            assert group[0].together
            self.add([lemma for lemma in group[0].together(group) if not lemma.is_const], Tier.OUTLINE)

    def _add_instances(self, tier: Tier) -> None:
        """Say what each loop means for the first few items that the question singles out."""
        items: dict[tuple[int, int], dict[Term, None]] = {}
        explained = [
            x for x, reach in self.unknowns.items() if reach > Tier.OUTLINE and not self.sliced.dims(x)
        ]
        for term in explained:
            if term.is_item and not term.marks & LOOSE:
                items.setdefault((term.low, term.high), {})[term] = None
        for term in explained:
            # A slot of a long table that is read at an open index singles that index out.
            if len(term.args) == 1 and isinstance(term.data, Table) and not term.marks & LOOSE:
                low = term.data.axes[0].shape.low
                items.setdefault((low, low + term.data.size - 1), {})[term.args[0] + low] = None
        lemmas = [
            loop.said_of(item)
            for loop in explained
            if loop.instance and loop.item_tier is Tier.LINKS
            for item in list(items.get(loop.instance[0], ()))[:_MOST_ITEMS]
        ]
        self.add([lemma for lemma in lemmas if not lemma.is_const], min(tier, Tier.LINKS))
