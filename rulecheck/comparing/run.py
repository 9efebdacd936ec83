"""Compares two versions in the configurations that they share: plans the jobs and joins their results."""

from collections.abc import Sequence
from functools import partial

from rulecheck.comparing.cells import changed_cells
from rulecheck.comparing.families import Family, survey
from rulecheck.comparing.results import Comparison, Trial
from rulecheck.comparing.settings import Both, Shared
from rulecheck.comparing.trials import try_versions
from rulecheck.lowering.lower import lower
from rulecheck.work.jobs import Executor

_MOST_SECONDS = 300
_MOST_GAMES = 64
_MOST_FRUITLESS = 3
_WAVE = 2
"""Searches that are begun together. It is fixed, so that the number of cores cannot change the answer."""


def compare(shared: Shared, executor: Executor, seed: int = 0, effort: float = 1) -> Comparison:
    return _Run(shared, executor, seed, effort).compare()


class _Run:
    def __init__(self, shared: Shared, executor: Executor, seed: int, effort: float) -> None:
        self._shared, self._executor, self._seed, self._effort = shared, executor, seed, effort
        self._seconds = int(_MOST_SECONDS * max(1, effort))
        self._trials: dict[str, Trial] = {}

    def compare(self) -> Comparison:
        shared = self._shared
        found = Comparison(shared.total, shared.changes(), shared.pinned)
        found.cells = changed_cells(*(version.game for version in shared.versions))
        if not shared.menus:
            return found
        # Claims are left out from here on, and a mistake in one must still be reported.
        for version, settings in zip(
            shared.versions, shared.both({"players": min(shared.menus)}), strict=True
        ):
            lower(version.game, settings)
        proved = [family for family in self._survey(list(shared.menus), splits=False) if family.is_same]
        unsettled = [
            players
            for players in shared.menus
            if self._size([f for f in proved if f.fixed["players"] == players])
            < shared.size({"players": players})
        ]
        sample = shared.sample() if unsettled else []
        rest = [Family(settings, False) for settings in sample if not any(f.has(settings) for f in proved)]
        self._try([*shared.own_defaults(), *(shared.both(family.fixed) for family in rest)])
        found.proved = self._size(proved) + self._size(self._searched_through(rest))
        if found.proved < shared.total and all(trial.method for trial in self._trials.values()):
            # The sample holds, so the edit may matter only where several settings meet.
            families = self._survey(unsettled, splits=True)
            proved = [f for f in proved if f.fixed["players"] not in unsettled] + [
                f for f in families if f.is_same
            ]
            rest = [family for family in families if not family.is_same and family.is_one_game]
            fresh = [both for family in rest if repr(both := shared.both(family.fixed)) not in self._trials]
            self._try(fresh[: int(_MOST_GAMES * self._effort)])
            found.proved = max(found.proved, self._size(proved) + self._size(self._searched_through(rest)))
        found.trials = [
            trial for trial in self._trials.values() if trial.positions or trial.verdict != "unknown"
        ]
        found.methods = {trial.method for trial in found.trials if trial.method} | (
            {"static"} if proved else set()
        )
        is_covered = found.proved == shared.total and shared.lists_all_own_defaults
        found.is_whole = is_covered and all(trial.method for trial in self._trials.values())
        return found

    def _size(self, families: Sequence[Family]) -> int:
        return sum(self._shared.size(family.fixed) for family in families)

    def _searched_through(self, families: list[Family]) -> list[Family]:
        trials = (self._trials.get(repr(self._shared.both(family.fixed))) for family in families)
        return [family for family, trial in zip(families, trials, strict=True) if trial and trial.method]

    def _survey(self, counts: list[int], splits: bool) -> list[Family]:
        effort = self._effort / (len(counts) if splits else 1)
        jobs = [partial(survey, self._shared, players, splits, effort) for players in counts]
        return [
            family for outcome in self._executor.run(jobs, self._seconds) for family in outcome.latest or []
        ]

    def _try(self, wanted: list[Both]) -> None:
        """The first gets a thorough search and the rest a glance. Those still open then take turns."""
        if not wanted:
            return
        (first,) = self._run(wanted[:1], is_thorough=True)
        if first.found and first.is_large:
            return
        glanced = self._run(wanted[1:], is_thorough=False)
        if differing := [trial for trial in glanced if trial.found]:
            nearest = min(differing, key=_steps)
            if (
                nearest.found
                and not nearest.found.shortest
                and not (first.found and _steps(first) <= _steps(nearest))
            ):
                self._run([(nearest.old, nearest.new)], is_thorough=True)
        waiting = [(trial.old, trial.new) for trial in glanced if trial.verdict == "unknown"]
        fruitless = int(first.verdict == "unknown")
        while (
            waiting
            and fruitless < _MOST_FRUITLESS * self._effort
            and not any(t.found for t in self._trials.values())
        ):
            # The ends of the list are the least alike.
            wave = [waiting.pop(-(turn % 2)) for turn in range(min(_WAVE, len(waiting)))]
            fruitless += sum(trial.verdict == "unknown" for trial in self._run(wave, is_thorough=True))

    def _run(self, wanted: list[Both], is_thorough: bool) -> list[Trial]:
        versions = self._shared.versions
        jobs = [
            partial(try_versions, versions, both, self._seed, self._effort, is_thorough) for both in wanted
        ]
        for both, outcome in zip(wanted, self._executor.run(jobs, self._seconds), strict=True):
            earlier, trial = self._trials.get(repr(both)), outcome.latest
            is_worse = earlier and (not trial or _steps(earlier) < _steps(trial))
            self._trials[repr(both)] = earlier if earlier and is_worse else trial or Trial(*both)
        return [self._trials[repr(both)] for both in wanted]


def _steps(trial: Trial) -> float:
    return len(trial.found.new.trace) if trial.found else float("inf")
