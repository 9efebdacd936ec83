"""Solves a contest in which nothing is hidden."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate

from rulecheck.budget import Budget
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position
from rulecheck.solving.alpha_beta import AlphaBeta
from rulecheck.solving.contests import Contest, has_chance
from rulecheck.solving.findings import PRECISION, TIE, TOO_LARGE, Findings, FirstChoice
from rulecheck.solving.iteration import Iteration
from rulecheck.solving.limits import Limits
from rulecheck.solving.records import Guarantees, Records, Scale
from rulecheck.solving.spots import Spot, first_choices

_MOST_PICKS = 20_000
"""Each first pick is made in Python too, which the budget does not count."""
_LONGEST_LINE, _LONGEST_LUCKY_LINE = 200, 30
"""With chance, a line is only one example."""


class OpenGame:
    """Alpha-beta goes first. What repeats, faults or depth keep it from settling goes to iteration."""

    def __init__(self, engine: Engine, contest: Contest, limits: Limits, findings: Findings) -> None:
        self._engine, self._contest, self._limits = engine, contest, limits
        self._scale, self.findings = Scale(contest), findings
        self.start = Spot(engine)
        self._search = AlphaBeta(contest, limits) if self.start.weights else None
        self._iteration: Iteration | None = None
        self._is_at_a_limit = False

    def solve(self, budget: Budget) -> None:
        """The findings hold what is known, even if this is interrupted."""
        try:
            self._narrow(self.start, None, budget)
        finally:
            self._sum_up()

    def describe(self, budget: Budget) -> None:
        """Adds a line of best play and the first picks to findings that are exact."""
        self._list_first_choices()
        self.findings.line = self._line(budget.part(budget.left / 2))
        choices = self.findings.first_choices
        totals = accumulate(len(choice.undecided) for choice in choices)
        choices = [choice for choice, total in zip(choices, totals, strict=True) if total <= _MOST_PICKS]
        # Every pick gets a glance first, so that a hard one cannot take all the work from the easy ones.
        glance = budget.left / 4 / max(1, sum(len(choice.undecided) for choice in choices))
        for choice in choices:
            self._judge(choice, lambda spot, cut: self._search_alone(spot, cut, budget.part(glance)))
        for choice in choices:
            self._judge(choice, lambda spot, cut: self._narrow(spot, cut, budget))
        self._sum_up()

    def pick(self, spot: Spot, budget: Budget) -> Value:
        """A best pick for whoever is asked. Past a limit, it still keeps to the bounds that are known."""
        assert spot.seat is not None
        self._narrow(spot, None, budget)
        camp = self._contest.camp(spot.seat)
        # Keeping to one source among equals keeps its progress towards the end.
        source = max(self._sources, key=lambda records: records.guarantees(spot)[camp])
        return (source.picks(spot) or (self._search and self._search.picks(spot)) or list(spot.weights))[0]

    @property
    def _sources(self) -> list[Records]:
        return [records for records in (self._iteration, self._search) if records]

    def _guarantees(self, spot: Spot) -> Guarantees:
        if spot.fault is not None:
            self.findings.fault = spot.fault if self.findings.fault is None else self.findings.fault
            return 0, 0
        if not spot.weights:
            worth = self._scale.fixed(self._contest.worth(self._engine, spot.position))
            return worth, self._scale.stake - worth
        first, second = zip(*(records.guarantees(spot) for records in self._sources), strict=True)
        return max(first), max(second)

    def _is_exact(self, spot: Spot) -> bool:
        low, high = self._scale.bounds(self._guarantees(spot))
        return high - low <= PRECISION

    def _is_worth_work(self, spot: Spot, cut: int | None) -> bool:
        if self._is_at_a_limit or not spot.weights or (self._iteration and self._iteration.is_whole):
            return False
        return not self._scale.answers(self._guarantees(spot), cut)

    def _search_alone(self, spot: Spot, cut: int | None, budget: Budget) -> None:
        if self._search and self._is_worth_work(spot, cut):
            with self._noting_limits():
                self._search.narrow(spot, cut, budget)

    def _narrow(self, spot: Spot, cut: int | None, budget: Budget) -> None:
        self._search_alone(spot, cut, budget)
        if self._search and self._is_worth_work(spot, cut) and not (budget.is_spent or self._iteration):
            with self._noting_limits():
                self._iterate(self._limits.memory - self._search.bytes_used, budget)
        if budget.is_spent:
            self.findings.stops.add("work")

    def _iterate(self, memory: int, budget: Budget) -> None:
        self._iteration = found = Iteration(self._contest, replace(self._limits, memory=memory), budget)
        if not found.is_whole:
            self.findings.stops.add("memory" if found.is_full else "work")

    @contextmanager
    def _noting_limits(self) -> Iterator[None]:
        try:
            yield
        except TOO_LARGE as limit:
            self._is_at_a_limit = True
            self.findings.note_limit(limit)

    def _sum_up(self) -> None:
        found, sure, stake = self.findings, self._guarantees(self.start), self._scale.stake
        found.low, found.high = self._scale.bounds(sure)
        first, second = (True if sure[c] == stake else False if sure[1 - c] else None for c in (0, 1))
        found.forces = first, second
        found.fault = next(
            (s for s in (found.fault, *(r.fault for r in self._sources)) if s is not None), None
        )
        found.can_loop = bool(self._iteration and self._iteration.can_loop)
        found.positions = max((records.positions for records in self._sources), default=0)

    def _list_first_choices(self) -> None:
        spots, self.findings.has_all_first_choices = first_choices(self.start)
        self.findings.first_choices = [
            FirstChoice(spot, undecided=list(spot.weights))
            for spot in spots
            if not self._contest.is_against_all or spot.seat in self._contest.side
        ]

    def _judge(self, choice: FirstChoice, narrow: Callable[[Spot, int | None], None]) -> None:
        """A pick is among the best if it is sure of all that the chooser can hope for."""
        spot, scale = choice.spot, self._scale
        assert spot.seat is not None
        narrow(spot, None)
        camp, sure = self._contest.camp(spot.seat), self._guarantees(spot)
        if not self._is_exact(spot):
            return
        need = sure[camp] - int(TIE * scale.unit)
        for pick in list(choice.undecided):
            after = spot.after(pick)
            narrow(after, scale.stake - need + 1 if camp else need)
            left = self._guarantees(after)
            if left[camp] >= need:
                choice.best.append(pick)
            if left[camp] >= need or scale.stake - left[1 - camp] < need + scale.slack:
                choice.undecided.remove(pick)
        best = set(choice.best)
        choice.best = [pick for pick in spot.weights if pick in best]

    def _line(self, budget: Budget) -> Spot:
        """Chance takes its likeliest way to a new position. It stops at a repeat, or where in doubt."""
        spot, seen = self.start, set[Position]()
        longest = _LONGEST_LUCKY_LINE if has_chance(self._contest.machine) else _LONGEST_LINE
        while spot.weights and spot.position not in seen and len(seen) < longest:
            seen.add(spot.position)
            if spot.seat is None:
                spot = _onward(spot, seen)
                continue
            pick = self.pick(spot, budget)
            if not self._is_exact(spot):
                break
            spot = spot.after(pick)
        return spot


def _onward(spot: Spot, seen: set[Position]) -> Spot:
    picks = [pick for pick, _ in spot.weights.most_common()]
    return next((way for way in map(spot.after, picks) if way.position not in seen), spot.after(picks[0]))
