"""Decides which of a game's configurations are worked on, and how hard, going by what the first ones took."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rulecheck.checking import stages
from rulecheck.checking.configurations import Breadth, Key, Space, choose, key_of_settings
from rulecheck.checking.costs import OVERHEAD
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.investigation import FIRST_SEARCH, glance, investigate
from rulecheck.checking.result_cache import Options, remembered, text_key
from rulecheck.checking.results import Result
from rulecheck.checking.stops import verdicts_of
from rulecheck.checking.sweep import Checked, Swept, sweep, sweep_allowance, unasked
from rulecheck.checking.theorems import Theorems
from rulecheck.checking.verdicts import Verdicts
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.induction.heritage import Heritage
from rulecheck.syntax import nodes as n
from rulecheck.work.jobs import Job, Outcome

Waves = Generator[list[Job], list[Outcome], None]
"""Yields jobs that can run side by side, and is sent their outcomes."""
_WORK_BEYOND = 5_000_000
"""For the full treatment of configurations that are not in the sample."""
_FEW_CONFIGURATIONS = 8
_BATCH = 32
_WAVE = 16
"""It is fixed, so that the number of cores cannot change what is covered."""
_THEOREM_EFFORT = 0.1


class Schedule:
    def __init__(self, game: Game, pinned: Mapping[str, object], breadth: Breadth, options: Options) -> None:
        self._game, self._breadth, self._options = game, breadth, options
        self.space = Space(game, pinned)
        self._sample, self.covered = choose(game, pinned, breadth)
        self.checked: list[Checked] = []
        self.theorems: list[list[Result]] = []
        """For each configuration checked."""
        self.outcomes: dict[Key, list[Outcome]] = {}
        """Of the configurations that had a job of their own."""
        self._heritages: dict[object, Heritage] = {}
        """By the number of players."""
        self.to_come = len(self._sample)
        """How many configurations of the sample have no job yet."""

    @property
    def has_decided_theorems(self) -> bool:
        return not any(result.evidence for results in self.theorems for result in results)

    def waves(self, beside: Sequence[Job], outcomes_beside: list[Outcome]) -> Waves:
        game, sample = self._game, self._sample
        theorems = Theorems(game, sample, self._options)
        leading = sample[:1] if len(sample) > _FEW_CONFIGURATIONS else sample
        self.to_come -= len(leading)
        outcomes = yield [
            *beside,
            *theorems.jobs,
            *map(self._job, leading),
        ]
        outcomes_beside += outcomes[: len(beside)]
        self.checked = list(map(self._take, leading, outcomes[-len(leading) :]))
        self.to_come = 0
        yield from self._rest_of_sample(sample[len(leading) :])
        self.theorems = _theorem_results(game, theorems, sample, outcomes[len(beside) : -len(leading)])
        if self._breadth == "covering" and len(sample) < self.space.total:
            yield from self._beyond_sample()

    def _rest_of_sample(self, rest: list[Settings]) -> Waves:
        found: list[Verdicts | None] = [None] * len(rest)
        if self.checked[0][1].cost.quick is not None:
            batches = _batches(rest, _BATCH)
            outcomes = yield [partial(_settle_quickly, self._game, batch, self._options) for batch in batches]
            found = [v for b, o in zip(batches, outcomes, strict=True) for v in o.latest or [None] * len(b)]
        large = [settings for settings, known in zip(rest, found, strict=True) if not known]
        slow: dict[Key, Checked] = {}
        # The default readings come first, so that each further reading can start from their proofs.
        for wave in ([s for s in large if not self._is_aside(s)], list(filter(self._is_aside, large))):
            taken = map(self._take, wave, (yield [self._later_job(settings) for settings in wave]))
            slow |= zip(map(key_of_settings, wave), taken, strict=True)
        self.checked += [
            (s, known) if known else slow[key_of_settings(s)] for s, known in zip(rest, found, strict=True)
        ]

    def _take(self, settings: Settings, outcome: Outcome) -> Checked:
        self.outcomes[key_of_settings(settings)] = [outcome]
        verdicts = verdicts_of(outcome)
        if not self._is_aside(settings):
            self._heritages.setdefault(settings["players"], verdicts.heritage)
        return settings, verdicts

    def _is_aside(self, settings: Settings) -> bool:
        rulings = (ruling.name.word for ruling in self._game.all(n.Ruling))
        return any(settings[name] != self._sample[0][name] for name in rulings)

    def _later_job(self, settings: Settings) -> Job:
        """It starts from the proofs found so far. What has failed once is tried again, but briefly."""
        # What is said of two seats is little help with six.
        heritage = self._heritages.get(settings["players"]) or replace(
            self.checked[0][1].heritage, statements=()
        )
        stage = stages.PROVING_AGAIN if self._is_aside(settings) else stages.PROVING_MORE
        if not any(result.evidence for result in self.checked[0][1].results):
            stage = stages.PROVING_ON
        options = replace(self._options, heritage=heritage, proving=stage)
        return partial(investigate, self._game, settings, options)

    def _job(self, settings: Settings) -> Job:
        return partial(investigate, self._game, settings, self._options)

    def _beyond_sample(self) -> Waves:
        game, space, more = self._game, self.space, list[Checked]()
        if work := sweep_allowance(space, self.checked, self._options.effort):
            (outcome,) = yield [partial(sweep, game, space, self.checked, work)]
            swept: Swept = outcome.latest or Swept()
            more += swept.settled
            yield from self._in_full(swept.suspects, more)
        yield from self._rest_if_affordable(more)
        more.sort(key=lambda pair: space.place(pair[0]))
        theorems = yield from self._more_theorems([settings for settings, _ in more])
        self.checked += more
        self.theorems += theorems
        if len(self.checked) == space.total:
            self.covered = space.in_words()
        elif more:
            self.covered = space.in_words(len(self._sample), len(more))

    def _rest_if_affordable(self, more: list[Checked]) -> Waves:
        """Begins only if all that are left can be had at the price of those like them so far."""
        work, left = _WORK_BEYOND * self._options.effort, self.space.total - len(self.checked) - len(more)
        known = [found for _, found in (*self.checked, *more)]
        costs = [found.cost.total for found in known if found.cost.quick is None]
        price = OVERHEAD + sum(costs) / max(1, len(costs))
        if not all(found.results for found in known) or not 0 < left <= work / price:
            return
        done = {key_of_settings(settings) for settings, _ in (*self.checked, *more)}
        for wave in _batches([s for s in self.space.every() if key_of_settings(s) not in done], _WAVE):
            before = len(more)
            yield from self._in_full(wave, more)
            work -= sum(OVERHEAD + found.cost.total for _, found in more[before:])
            if work <= 0 or len(more) == before:
                return

    def _in_full(self, wanted: list[Settings], more: list[Checked]) -> Waves:
        outcomes = yield [partial(_if_possible, s, self._later_job(s)) for s in wanted]
        more += [self._take(settings, o) for settings, o in zip(wanted, outcomes, strict=True) if o.latest]

    def _more_theorems(
        self, wanted: list[Settings]
    ) -> Generator[list[Job], list[Outcome], list[list[Result]]]:
        """A theorem that reads the same throughout a batch is decided once for it."""
        if not any(claim.kind == "theorem" for claim in self._game.all(n.Claim)):
            return [[] for _ in wanted]
        batches = _batches(wanted, 4 * _BATCH)
        outcomes = yield [partial(_decide_theorems, self._game, batch, self._options) for batch in batches]
        return [r for b, o in zip(batches, outcomes, strict=True) for r in o.latest or [[] for _ in b]]


def _batches(items: list[Settings], size: int) -> list[list[Settings]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _settle_quickly(game: Game, batch: list[Settings], options: Options) -> Iterator[Any]:
    """The verdicts of each configuration, or None for one that needs the other engines."""

    def work() -> Iterator[list[Verdicts | None]]:
        found = (glance(game, settings, FIRST_SEARCH) for settings in batch)
        yield [verdicts if verdicts.is_settled else None for verdicts in found]

    return remembered(repr((text_key(game), batch)), options, all, work)


def _if_possible(settings: Settings, job: Job) -> Iterator[Verdicts]:
    """Gives only the last word, so that a job which meets a limit leaves nothing."""
    with unasked(settings):
        *_, found = job()
        yield found


def _decide_theorems(game: Game, batch: list[Settings], options: Options) -> Iterator[list[list[Result]]]:
    """There can be thousands, so each gets little work, and one that this does not decide ends the batch."""
    theorems = Theorems(game, batch, replace(options, effort=options.effort * _THEOREM_EFFORT))
    outcomes = [Outcome() for _ in theorems.jobs]
    for job, outcome in zip(theorems.jobs, outcomes, strict=True):
        for told in job():
            outcome.receive(told)
        if outcome.latest is None:
            break
    yield _theorem_results(game, theorems, batch, outcomes)


def _theorem_results(
    game: Game, theorems: Theorems, batch: list[Settings], outcomes: list[Outcome]
) -> list[list[Result]]:
    return [theorems.results(s, Expectations(game, s), outcomes) if outcomes else [] for s in batch]
