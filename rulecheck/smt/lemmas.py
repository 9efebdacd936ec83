"""Gathers what the solver must be told about the unknowns in a question."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from rulecheck.smt.terms import LOOSE, Term, Tier, Unknown, truth, walk

_MOST_ITEMS = 8


@cache
def unknowns_in(root: Term) -> tuple[Unknown, ...]:
    return tuple(term for term in walk([root]) if isinstance(term, Unknown))


@dataclass
class Question:
    """Some assertions, with the lemmas for their unknowns."""

    assertions: dict[Term, None] = field(default_factory=dict)
    unknowns: dict[Unknown, None] = field(default_factory=dict)
    is_whole: bool = True
    """False if some lemma was too large to write."""

    def add(self, roots: Iterable[Term], tier: Tier, focus: int = -1, asserted: bool = True) -> None:
        """Past `Tier.LINKS`, only unknowns that share a table with `focus` are explained."""
        pending = list(roots)
        if asserted:
            self.assertions.update(dict.fromkeys(pending))
        for root in pending:
            for term in unknowns_in(root):
                if term not in self.unknowns:
                    self.unknowns[term] = None
                    reach = tier if term.marks & focus or not term.marks else min(tier, Tier.LINKS)
                    for level in list(Tier)[: reach + 1]:
                        lemmas = term.lemmas(level)
                        self.is_whole &= lemmas is not None
                        fresh = [lemma for lemma in lemmas or () if lemma not in self.assertions]
                        self.assertions.update(dict.fromkeys(fresh))
                        pending += fresh
                    if term.search and tier is Tier.EXACT:
                        pending += term.search.watched

    def add_instances(self, tier: Tier, focus: int) -> None:
        """Say what each loop means for the first few items that the question singles out."""
        items: dict[tuple[int, int], list[Term]] = {}
        for term in self.unknowns:
            if term.is_item and not term.marks & LOOSE:
                items.setdefault((term.low, term.high), []).append(term)
        lemmas = [
            _instance(loop, item)
            for loop in self.unknowns
            if loop.instance and loop.marks & focus
            for item in items.get(loop.instance[0], [])[:_MOST_ITEMS]
        ]
        self.add((lemma for lemma in lemmas if not lemma.is_const), tier, focus)


@cache
def _instance(loop: Unknown, item: Term) -> Term:
    assert loop.instance
    return truth(loop.instance[1](item))
