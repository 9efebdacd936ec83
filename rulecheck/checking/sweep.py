"""Checks, in one job, the configurations beyond the sample that a small exhaustive search settles."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count

from rulecheck.budget import Budget
from rulecheck.checking.configurations import Key, Space, key_of_settings
from rulecheck.checking.investigation import FIRST_SEARCH, glance
from rulecheck.checking.verdicts import Verdicts
from rulecheck.diagnostics import Code, PastLimit, RulesError
from rulecheck.machine.program import Settings
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.python.stepping import StepTooLong

Checked = tuple[Settings, Verdicts]
_WORK = 4_000_000
_LONGEST_SEARCH = 20_000
_SHORTEST_SEARCH = 300
_SHARE_OF_A_PART = 0.05
"""Of the work, for a game that it cannot cover. That still tries many values of each option."""
_SHARE_IN_VAIN = 0.1
"""Of the work, for large configurations that have no small neighbour."""
_MOST_MISSES = 3
_PAST_A_LIMIT = 100_000
"""The charge for a configuration that is refused, which can take long to find out."""


@dataclass
class Swept:
    settled: list[Checked] = field(default_factory=list)
    suspects: list[Settings] = field(default_factory=list)
    """Too large to settle, but each shows a finding that is new."""
    was_cut_short: bool = False


def sweep_allowance(space: Space, sample: Sequence[Checked], effort: float) -> float:
    """The work that a sweep is worth, going by what the sample took."""
    work, costs = _WORK * effort, [found.cost for _, found in sample if found.results]
    left = space.total - len(sample)
    if quick := [cost.quick for cost in costs if cost.quick is not None]:
        if left <= work / min(quick):
            return work
        return work * _SHARE_OF_A_PART if costs[0].quick is not None else 0
    if costs and left <= work * _SHARE_IN_VAIN / (max(cost.setup for cost in costs) + _SHORTEST_SEARCH):
        return work
    return 0


def sweep(game: Game, space: Space, sample: Sequence[Checked], work: float) -> Iterator[Swept]:
    run, told = _Sweep(game, space, sample, work), 1
    for stage in (run.spread(), run.mop_up()):
        for _ in stage:
            # Each result is sent whole, so they are sent ever more rarely.
            if len(run.found.settled) + len(run.found.suspects) >= told:
                told *= 4
                yield run.found
    yield replace(run.found, was_cut_short=Budget.timeouts > 0)


class _Sweep:
    def __init__(self, game: Game, space: Space, sample: Sequence[Checked], work: float) -> None:
        self.found = Swept()
        self._game, self._space, self._sample, self._work = game, space, sample, work
        self._budget = Budget(work, 280 * max(1, work / _WORK))
        self._search = max(FIRST_SEARCH, min(_LONGEST_SEARCH, work // space.total))
        self._tried: set[Key] = {key_of_settings(settings) for settings, _ in sample}
        self._known = set[object]().union(*(_findings(found) for _, found in sample))

    def spread(self) -> Iterator[None]:
        """Goes from each small configuration to its neighbours, and so stops where the game grows large."""
        waiting, order = list[tuple[int, int, Settings]](), count()

        def add_neighbours(settings: Settings) -> None:
            for other in self._space.neighbours(settings):
                if key_of_settings(other) not in self._tried:
                    self._tried.add(key_of_settings(other))
                    heapq.heappush(waiting, (self._space.changes(other), next(order), other))

        for settings, found in self._sample:
            if found.cost.quick is not None:
                add_neighbours(settings)
        while waiting and not self._budget.is_spent:
            settings = heapq.heappop(waiting)[2]
            if self._try(settings, self._search)[0]:
                add_neighbours(settings)
            yield

    def mop_up(self) -> Iterator[None]:
        """The rest are likely to be large. After a few that are, each gets only its share of what is left."""
        left, misses = self._space.total - len(self._tried), 0
        spare = self._work * _SHARE_IN_VAIN
        for settings in self._space.every() if self._budget.covers(left) else ():
            if spare <= 0 or self._budget.is_spent:
                return
            if key_of_settings(settings) not in self._tried:
                share = max(_SHORTEST_SEARCH, min(self._search, spare / left / 2))
                is_settled, cost = self._try(settings, self._search if misses < _MOST_MISSES else share)
                misses, spare = (0, spare) if is_settled else (misses + 1, spare - cost)
                left -= 1
                yield

    def _try(self, settings: Settings, search: float) -> tuple[bool, float]:
        """Whether it was settled, and at what cost."""
        found = None
        with unasked(settings):
            found = glance(self._game, settings, search)
        cost = found.cost.total if found else _PAST_A_LIMIT
        self._budget.spend(cost)
        if found is None:
            return False, cost
        if found.is_settled:
            self.found.settled.append((settings, found))
        elif _findings(found) - self._known:
            self.found.suspects.append(settings)
        self._known |= _findings(found)
        return found.is_settled, cost


@contextmanager
def unasked(settings: Settings) -> Iterator[None]:
    """Settings that nobody asked for are left out if past a limit, and named if they show a mistake."""
    try:
        with suppress(PastLimit, StepTooLong):
            yield
    except RulesError as problem:
        if any(mistake.code is not Code.TOO_LARGE for mistake in problem.diagnostics):
            named = ", ".join(f"{name} = {spell(value)}" for name, value in settings.items())
            mistakes = (replace(each, help=f"{each.help} (with {named})") for each in problem.diagnostics)
            raise RulesError(*mistakes) from None


def _findings(found: Verdicts) -> set[object]:
    """The unexpected ones. A trap or a loop can be met at many lines, and is one finding."""
    return {
        (result.check, None if result.check in ("endless", "trap") else finding.span)
        for result in found.results
        for finding in result.findings
        if finding.expected is None
    }
