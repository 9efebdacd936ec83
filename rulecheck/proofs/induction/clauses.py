"""Learns invariants of the form "for every player (or cell), this or that or the other".

Given a counterexample, it looks for a short clause that is false there and true of every sampled state.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import prod

from rulecheck.machine import build
from rulecheck.machine.build import make, negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table
from rulecheck.proofs.induction.atoms import Domain
from rulecheck.proofs.induction.candidates import Candidates, Materials
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import Question
from rulecheck.smt.sequences import SHORT
from rulecheck.smt.solver import Model
from rulecheck.smt.terms import Term

_LONGEST_CLAUSE = 3
_MOST_LESSONS = 3
_MOST_ITEMS = 5
_MOST_COVERS = 40
_LEAST_SURPRISE = 2
"""A clause must rule out at least this many of the cases that its parts would give if they were unrelated."""
_DIGITS = bytes.maketrans(b"\0\1", b"01")


@dataclass(frozen=True)
class Column:
    """An atom, with a bit for each sample and item that says whether it is true there."""

    atom: Expr
    bits: int


@dataclass
class Probe:
    """The atoms to read in a counterexample."""

    cases: list[tuple[Domain, int, list[tuple[Column, Term]]]]
    """For each item of interest: its domain, the number of bits in a column, and each atom's value for it."""

    @property
    def watched(self) -> list[Term]:
        return list(dict.fromkeys(term for _, _, atoms in self.cases for _, term in atoms))

    def lessons(self, model: Model, focus: set[Table]) -> list[Expr]:
        """The most surprising clauses first, of those that speak of a table in focus if there are any."""
        scores: dict[Expr, tuple[bool, int, float]] = {}
        for domain, length, atoms in self.cases:
            full = (1 << length) - 1
            literals = [
                (c.atom, not model[term], c.bits ^ full if model[term] else c.bits) for c, term in atoms
            ]
            for cover in _covers([bits for *_, bits in literals], full):
                chosen = [literals[place] for place in cover]
                surprise = length * prod(1 - bits.bit_count() / length for *_, bits in chosen)
                clause = _clause(domain, tuple((atom, truth) for atom, truth, _ in chosen))
                if surprise >= _LEAST_SURPRISE:
                    scores[clause] = (not focus.isdisjoint(clause.reads), -len(cover), surprise / length)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_LESSONS]


def _covers(columns: list[int], full: int) -> list[tuple[int, ...]]:
    """Small sets of columns that between them have every bit, and have no smaller such set within them."""
    found: dict[tuple[int, ...], None] = {}

    @cache
    def having(bit: int) -> int:
        """A set of columns, with a bit for each."""
        return sum(1 << place for place, column in enumerate(columns) if column & bit)

    def extend(chosen: tuple[int, ...], left: int, room: int, usable: int) -> None:
        # The last column must have every bit that is left, and two of them rule out most columns.
        options = usable & having(left & -left) & (having(1 << left.bit_length() - 1) if room == 1 else -1)
        while options:
            option = options & -options
            options, usable, place = options ^ option, usable ^ option, option.bit_length() - 1
            if not (still := left & ~columns[place]):
                cover = tuple(sorted((*chosen, place)))
                found.update({} if any(map(set(cover).issuperset, found)) else {cover: None})
            elif room > 1 and len(found) < _MOST_COVERS:
                extend((*chosen, place), still, room - 1, usable)

    for size in range(1, _LONGEST_CLAUSE + 1):
        extend((), full, size, (1 << len(columns)) - 1)
    return list(found)


@cache
def _clause(domain: Domain, literals: tuple[tuple[Expr, bool], ...]) -> Expr:
    breach = build.balanced("and", [negate(atom) if truth else atom for atom, truth in literals], build.TRUE)
    return negate(make("any", domain.item, domain.items, breach) if breach.free else breach)


class ClauseFinder:
    def __init__(self, materials: Materials) -> None:
        self._materials, self._atoms = materials, materials.atoms
        self._column = cache(self._read_column)
        self._listed = cache(
            lambda domain, atom: make("gather", domain.item, domain.items, make("list", atom))
        )

    def probe(self, candidates: Candidates, tables: set[Table], question: Question) -> Probe:
        cases = []
        for domain in self._atoms.domains:
            atoms = [
                atom
                for atom in self._atoms.at(candidates.cutpoint.block, domain)
                if self._bears_on(atom, tables)
            ]
            if any(atom.free for atom in atoms) or domain.size == 1:
                length = len(candidates.samples) * domain.size
                columns = {self._column(candidates, domain, atom): atom for atom in reversed(atoms)}
                varied = [Column(atom, bits) for bits, atom in columns.items()]
                for item in self._items(domain, question):
                    terms = (t.truth(candidates.reader.number(c.atom, {domain.item: item})) for c in varied)
                    cases.append((domain, length, list(zip(varied, terms, strict=True))))
        return Probe(cases)

    def _bears_on(self, atom: Expr, tables: set[Table]) -> bool:
        """A local may be what tells two cases apart, even if the step does not read it."""
        return all(table in tables or not table.lasting for table in atom.reads)

    def _items(self, domain: Domain, question: Question) -> Sequence[Term]:
        if domain.size <= SHORT:
            return [t.const(domain.low + place) for place in range(domain.size)]
        return list(dict.fromkeys(self._indices(domain, question)))[:_MOST_ITEMS]

    def _indices(self, domain: Domain, question: Question) -> Iterator[Term]:
        for term in question.unknowns:
            if term.args and isinstance(term.data, Table) and term.data.axes[0].type == domain.type:
                yield from [term.args[0] + domain.low] if len(term.data.axes) == 1 else []

    def _read_column(self, candidates: Candidates, domain: Domain, atom: Expr) -> int:
        read = self._materials.readings[self._listed(domain, atom) if atom.free else atom]
        if atom.free:
            truths = b"".join(map(bytes, map(read, candidates.samples)))
        else:
            truths = b"".join(bytes([truth]) * domain.size for truth in map(read, candidates.samples))
        return int(truths.translate(_DIGITS), 2)
