"""The statements that might hold at one cutpoint. All are true of the states that play has reached there."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from typing import Any

from rulecheck.machine import build
from rulecheck.machine.expr import Expr, Loop
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Many, collection
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.atoms import Atoms
from rulecheck.proofs.induction.cutpoints import START, Cutpoint, Cutpoints
from rulecheck.proofs.induction.facts import is_usable
from rulecheck.proofs.induction.linear import Bound, Hull
from rulecheck.proofs.induction.measures import Measures
from rulecheck.proofs.induction.preconditions import Preconditions
from rulecheck.proofs.induction.templates import Template, Templates, about_values
from rulecheck.python.compiling import Readings
from rulecheck.smt.expressions import Reader
from rulecheck.smt.terms import FALSE, TRUE, Term

Slots = Sequence[Any]
_SAMPLES_PER_GUESS = 100
_RARELY = 25
_BESIDE_A_GAP = 3
_PLAIN = 60
_SIMPLE_TEST = 14
_READINGS_PER_UNIT = 400
_UNITS_TO_COMPILE = 0.3
_NODES_PER_UNIT, _NODES_PER_GUESS = 30_000, 300_000


class Status(Enum):
    IDLE = "not needed so far"
    NEEDED = "a proof rests on it, and the steps that lead to it are being checked"
    PROVED = "part of an inductive invariant"
    FAILED = "some step was not shown to keep it"


@dataclass(eq=False)
class Candidate:
    cutpoint: Cutpoint
    expr: Expr
    term: Term
    is_claimed: bool = False
    """Whether the designer says so, which makes it worth hard work."""
    bound: Bound | None = None
    is_equation: bool = False
    is_inherited: bool = False
    status: Status = Status.IDLE
    is_loose: bool = False
    """Whether no sample comes up against it, as when random play never uses up the deck."""
    kin: "Mapping[Cutpoint, Candidate | None] | None" = None
    """If it was found together with one for each earlier cutpoint, those."""


@dataclass
class Materials:
    """What candidates are made from."""

    templates: Templates
    measures: Measures
    atoms: Atoms
    preconditions: Preconditions
    samples: dict[int, list[Any]]
    """States that play has reached, by block."""
    readings: Readings = field(default_factory=Readings)
    unpaid: float = 0
    """The work of reading samples that no budget has yet been charged for."""

    def is_true_of(self, expr: Expr, samples: Sequence[Slots]) -> bool:
        try:
            is_true = not samples or all(map(self.readings[expr], samples))
            self.unpaid += len(samples) / _READINGS_PER_UNIT * is_true
            return is_true
        except (Fault, IndexError):
            # A borrowed sample may hold a value that is out of place here.
            return False


class Candidates:
    def __init__(
        self,
        cutpoint: Cutpoint,
        cutpoints: Cutpoints,
        materials: Materials,
        own: list[Slots],
        borrowed: list[Slots],
    ) -> None:
        self.cutpoint, self._cutpoints, self._materials = cutpoint, cutpoints, materials
        self.reader = Reader(cutpoints.state(cutpoint))
        self.own, self._borrowed, self.samples = own, borrowed, own + borrowed
        self._is_true = cache(self._is_true_of_samples)
        self._live = (
            frozenset[Table]() if cutpoint == START else cutpoints.machine.blocks[cutpoint.block].live
        )
        self._by_term: dict[Term, Candidate] = {}
        self._by_expr: dict[Expr, Candidate | None] = {}
        self._seems_true: dict[tuple[Expr, int], bool] = {}
        self._learned: list[Candidate] = []
        self._numeric: list[Candidate] | None = None
        self._hull: Hull | None = None

    @property
    def known(self) -> list[Candidate]:
        """All that have been thought of, whatever became of them."""
        return list(self._by_term.values())

    def in_use(self, tables: Collection[Table]) -> list[Candidate]:
        """Those that some proof rests on, and that read any of these tables."""
        used = (h for h in self._by_term.values() if h.status in (Status.NEEDED, Status.PROVED))
        return [candidate for candidate in used if not candidate.expr.reads.isdisjoint(tables)]

    def proved(self, tables: Collection[Table]) -> list[Candidate]:
        return [candidate for candidate in self.in_use(tables) if candidate.status is Status.PROVED]

    def adopt(self, expr: Expr, is_claimed: bool = False, is_needed: bool = False) -> Candidate | None:
        """The candidate that says this, unless it is meaningless here, or false of a sample, or has failed.

        One that is needed further on is not given up for a borrowed sample.
        """
        if not (is_needed or self._is_true(expr, is_borrowed=True)):
            return None
        is_true = expr in self._by_expr or self._is_true(expr, is_borrowed=False)
        return self._standing(expr, is_claimed) if is_true else None

    def named(self, expr: Expr, is_claimed: bool = False) -> Candidate | None:
        """Whatever became of it. None if it says nothing."""
        if expr not in self._by_expr:
            term = self.reader.holds(expr)
            self._by_expr[expr] = (
                None if term is TRUE else self._by_term.setdefault(term, Candidate(self.cutpoint, expr, term))
            )
        if candidate := self._by_expr[expr]:
            candidate.is_claimed |= is_claimed
        return candidate

    def _standing(self, expr: Expr, is_claimed: bool = False) -> Candidate | None:
        candidate = self.named(expr, is_claimed)
        return candidate if candidate and candidate.status is not Status.FAILED else None

    def _is_true_of_samples(self, expr: Expr, is_borrowed: bool) -> bool:
        if self.cutpoint == START or not is_usable(expr, self._live):
            return False
        samples = self._borrowed if is_borrowed else self.own
        samples = samples[:: 1 + len(samples) // _SAMPLES_PER_GUESS] if expr.weight > 40 else samples
        return self.is_guard(expr) or self._materials.is_true_of(expr, samples)

    def is_guard(self, expr: Expr) -> bool:
        """Whether every way here has made sure of it."""
        return self.cutpoint != START and self._materials.templates.is_guard(self.cutpoint.block, expr)

    def unreached(self) -> Candidate | None:
        """That play never comes here."""
        return None if self.own else self.adopt(build.FALSE, is_needed=True)

    def learn(self, expr: Expr) -> Candidate | None:
        if candidate := self.adopt(expr):
            self._learned.append(candidate)
        return candidate

    def guessed(self, tables: set[Table]) -> list[Candidate]:
        """Those taken from the rules' own conditions, or learned, that bear on these tables."""
        return self._adopted(self._templates, tables) + _fit(self._learned, tables)

    def so_far(self, candidate: Candidate) -> list[Candidate]:
        """That a statement about all items holds of those that a loop here has dealt with."""
        if self.cutpoint == START:
            return []
        weaker = self._materials.atoms.restricted(candidate.expr, self.cutpoint.block)
        return list(filter(None, (self.adopt(expr, candidate.is_claimed) for expr in weaker)))

    def can_read(self, expr: Expr) -> bool:
        return is_usable(expr, self._live)

    def is_fallen(self, expr: Expr) -> bool:
        """Whether it, or another that says the same, has failed."""
        known = self._by_term.get(self.reader.holds(expr))
        return known is not None and known.status is Status.FAILED

    def is_true(self, expr: Expr, or_borrowed: bool = True) -> bool:
        """Of as many samples as it is cheap to read it in."""
        samples = self.samples if or_borrowed else self.own
        if (key := (expr, len(samples))) not in self._seems_true:
            cost = _reading_cost(expr)
            samples = samples[:: 1 + len(samples) * cost // _NODES_PER_GUESS]
            self._seems_true[key] = is_true = self._materials.is_true_of(expr, samples)
            self._materials.unpaid += _UNITS_TO_COMPILE + is_true * cost * len(samples) / _NODES_PER_UNIT
        return self._seems_true[key]

    def learned(self, tables: set[Table]) -> list[Candidate]:
        return _fit(self._learned, tables)

    def sums(self, tables: set[Table]) -> list[Candidate]:
        """Those that were fitted to the steps, and not only to the samples."""
        return [candidate for candidate in self.learned(tables) if candidate.kin]

    def trusted(self, tables: set[Table]) -> list[Candidate]:
        """Those that have more behind them than being true of the samples."""
        proved = _fit(self.proved(tables), tables)
        claimed = (template for template in self._templates if template.is_claimed or template.is_inherited)
        return proved + self._adopted(claimed, tables) + self.guards(tables)

    def guards(self, tables: set[Table]) -> list[Candidate]:
        """What every way here has made sure of."""
        return self._adopted((g for g in self._templates if g.is_guard and _is_about(g.expr, tables)), None)

    def _adopted(self, templates: Iterable[Template], tables: set[Table] | None) -> list[Candidate]:
        wanted = (template for template in templates if tables is None or _bears_on(template.expr, tables))
        found = []
        for template in wanted:
            candidate = self.adopt(template.expr, template.is_claimed or template.is_inherited)
            if candidate and candidate.term is not FALSE:
                candidate.is_inherited |= template.is_inherited
                found.append(candidate)
        return found

    def numeric(self, tables: set[Table]) -> list[Candidate]:
        if self._numeric is None:
            self.start_from(self.samples)
        equations = [candidate for candidate in self._numeric or () if candidate.is_equation]
        linked = tables.union(*(candidate.expr.reads for candidate in _fit(equations, tables)))
        return _fit(self._numeric or (), linked)

    @cached_property
    def measures(self) -> list[Expr]:
        found = self._materials.measures.at(self.cutpoint.block) if self.cutpoint != START else []
        distinct = {self.reader.number(measure): measure for measure in reversed(found)}
        return [measure for term, measure in reversed(distinct.items()) if not term.is_const]

    def start_from(self, samples: Sequence[Slots], point: Sequence[int] = ()) -> None:
        """Believe the most that is true of the measures in these states, and at this point."""
        measures, self._numeric = self._materials.measures, []
        readings = [self._materials.readings[measure] for measure in self.measures if samples]
        points = list(
            dict.fromkeys([*(tuple(int(read(s)) for read in readings) for s in samples), tuple(point)])
        )
        if points := [values for values in points if values]:
            self._hull = Hull([m for m in self.measures if m in measures.basic], self.measures, points)
            self._offer_equations()
            for measure, column in zip(self.measures, zip(*points, strict=True), strict=True):
                self._offer_gaps(measure, column)
                for sign, value in ((1, max(column)), (-1, -min(column))):
                    # A true limit is usually met often. A highest value that is rare is only the luck of
                    # the samples.
                    is_met = column.count(sign * value) * _RARELY >= len(column)
                    limits = [
                        n for n in measures.limits(measure) if abs(n) <= 1 or (is_met and n == sign * value)
                    ]
                    limits += [-value] * (sign < 0 and measure in measures.holdings)
                    self._offer(Bound(measure, sign, sorted({sign * n for n in limits}), value).past(value))

    def plainest(self) -> list[Candidate]:
        """Bounds, equations, and short statements about single slots or from the way here."""
        tables = set(self._cutpoints.machine.tables)
        return list(dict.fromkeys([*self.proved(tables), *_fit(self._plain, tables), *self.numeric(tables)]))

    @cached_property
    def _plain(self) -> list[Candidate]:
        likely = (x for x in self._templates if x.is_guard or x.is_about_values or x.is_claimed)
        found = self._adopted((x for x in likely if x.expr.weight <= _PLAIN), None)
        tests = (x for x in self._templates if x.expr.weight <= _SIMPLE_TEST and _is_of_sizes(x.expr))
        others = [candidate for candidate in self._adopted(tests, None) if candidate not in found]
        for candidate in others:
            candidate.is_loose = not (candidate.bound or candidate.is_equation) or candidate.is_loose
        return found + others

    def give_up(self, candidate: Candidate, points: Sequence[Sequence[int]]) -> None:
        """A bound or equation is replaced by what allows states with these values of the measures."""
        candidate.status = Status.FAILED
        if points and candidate.term is FALSE:
            self.start_from(self.samples, points[0])
        elif points and (bound := candidate.bound):
            place = self.measures.index(bound.measure)
            self._offer(bound.past(max(bound.limit + 1, *(bound.sign * point[place] for point in points))))
        elif (
            candidate.is_equation and self._hull and self._numeric is not None and self._hull.include(points)
        ):
            self._offer_equations()

    def forgive(self, even_loose: bool) -> None:
        for candidate in self._by_term.values():
            if candidate.status is Status.FAILED and (
                even_loose or candidate.is_claimed or not candidate.is_loose
            ):
                candidate.status = Status.IDLE
        self._numeric = None

    def has_failed(self, expr: Expr) -> bool:
        candidate = self._by_expr.get(expr)
        return candidate is not None and candidate.status is Status.FAILED and candidate.term is not FALSE

    @cached_property
    def _templates(self) -> list[Template]:
        if self.cutpoint == START:
            return []
        tables = [table for table in self._cutpoints.machine.tables if table.lasting or table in self._live]
        return [*self._materials.templates.at(self.cutpoint.block), *about_values(tables, self.samples)]

    def _offer(self, bound: Bound | None) -> None:
        if bound and self._numeric is not None and (candidate := self._standing(bound.expr)):
            candidate.bound, candidate.is_loose = bound, bound.limit > bound.seen
            self._numeric.append(candidate)

    def _offer_gaps(self, measure: Expr, column: Sequence[int]) -> None:
        """That it skips a number which the rules compare it with."""
        assert self._numeric is not None
        for gap in self._materials.measures.limits(measure):
            if gap not in column and min(column.count(gap - 1), column.count(gap + 1)) >= _BESIDE_A_GAP:
                never = self._standing(build.negate(build.make("eq", measure, build.const(gap))))
                self._numeric += [never] if never else []

    def _offer_equations(self) -> None:
        assert self._hull and self._numeric is not None
        self._numeric = [candidate for candidate in self._numeric if not candidate.is_equation]
        for candidate in filter(None, map(self._standing, self._hull.equations())):
            candidate.is_equation, candidate.bound, candidate.is_loose = True, None, False
            self._numeric.append(candidate)


def _reading_cost(expr: Expr) -> int:
    if isinstance(expr, Loop):
        return _reading_cost(expr.args[1]) + collection(expr.args[1].shape).most * _reading_cost(expr.args[2])
    return 1 + sum(map(_reading_cost, expr.args)) + (len(expr.zone.kinds) if expr.op == "bag" else 0)


def _is_of_sizes(test: Expr) -> bool:
    return all(table.use is Use.SIZES for table in test.reads)


def _bears_on(expr: Expr, tables: set[Table]) -> bool:
    """A local such as the mover is in most statements, so it does not count in a long one."""
    wide = [table for table in expr.reads if table.lasting or table.size > 1]
    return not tables.isdisjoint(wide if wide and expr.weight > 12 else expr.reads)


def _is_about(guard: Expr, tables: set[Table]) -> bool:
    lists = [table for table in guard.reads if isinstance(table.shape, Many)]
    return not tables.isdisjoint(lists or guard.reads)


def _fit(candidates: Iterable[Candidate], tables: set[Table]) -> list[Candidate]:
    return [h for h in candidates if h.status is not Status.FAILED and _bears_on(h.expr, tables)]
