"""Checks whole games: plans the jobs, runs them, and puts their results together."""

import importlib
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from rulecheck.cache import Cache, key_of, program_version
from rulecheck.checking import configurations
from rulecheck.checking.dead_rules import judge_blocks
from rulecheck.checking.examples import run_example
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.investigation import investigate
from rulecheck.checking.result_cache import Options, text_key
from rulecheck.checking.results import (
    Evidence,
    ExampleResult,
    Finding,
    GameReport,
    Report,
    Result,
    StaleExpectation,
)
from rulecheck.checking.stops import blamed, verdicts_of, why_stopped
from rulecheck.checking.theorems import Theorems
from rulecheck.checking.vacuity import judge_premises
from rulecheck.checking.verdicts import Verdicts
from rulecheck.diagnostics import Span
from rulecheck.lowering.settings import configure, setting_names, unknown_setting
from rulecheck.meaning.game import BUILT_IN_CHECKS, WARNINGS, Game
from rulecheck.syntax import nodes as n
from rulecheck.work.jobs import Executor, Job, Outcome
from rulecheck.work.local import Local

_MOST_SECONDS = 300
_WORK_LATER = 45_000
_WORK_ASIDE = 12_000
_FEW_CONFIGURATIONS = 8
Progress = Callable[[int, int], None]
"""Told how many jobs are done, and how many there are."""


def check_games(
    games: Sequence[Game],
    pinned: Mapping[str, object],
    breadth: configurations.Breadth = "covering",
    executor: Executor | None = None,
    progress: Progress = lambda done, total: None,
    options: Options | None = None,
) -> Report:
    known = list(dict.fromkeys(name for game in games for name in setting_names(game)))
    for name in pinned:
        if name not in known:
            raise unknown_setting(name, known, Span(games[0].source))
    executor, options = executor or Local(), options or Options()
    with closing(Cache(options.cache)) as store:
        plans = [_Plan(game, pinned, breadth, options) for game in games]
        reports = [plan.recall(store) for plan in plans]
    fresh = [plan for plan, report in zip(plans, reports, strict=True) if not report]
    total, done = sum(plan.prepare() for plan in fresh), 0
    # Imported once here, so that each forked worker finds them loaded.
    for library in ("hypothesis.strategies", "wasmtime", "z3") if total else ():
        importlib.import_module(library)

    def count() -> None:
        nonlocal done
        progress(done := done + 1, total)

    progress(0, total)
    for wave in (_Plan.first_jobs, _Plan.later_jobs):
        jobs = [(plan, job) for plan in fresh for job in wave(plan)]
        outcomes = executor.run([job for _, job in jobs], int(_MOST_SECONDS * max(1, options.effort)), count)
        for (plan, _), outcome in zip(jobs, outcomes, strict=True):
            plan.outcomes.append(outcome)
    with closing(Cache(options.cache)) as store:
        finished = (
            report or plan.finish(store, executor.was_interrupted)
            for plan, report in zip(plans, reports, strict=True)
        )
        return Report(list(finished), executor.was_interrupted)


def run_examples(game: Game) -> Iterator[list[ExampleResult]]:
    results = []
    for example in game.all(n.Example):
        results.append(run_example(game, example))
        yield results


def check_examples(games: Sequence[Game]) -> Report:
    reports = []
    for game in games:
        report = GameReport(game.title, game.source.path, [], configure(game, {}), "the examples only")
        report.examples = [run_example(game, example) for example in game.all(n.Example)]
        reports.append(report)
    return Report(reports)


class _Plan:
    def __init__(
        self, game: Game, pinned: Mapping[str, object], breadth: configurations.Breadth, options: Options
    ) -> None:
        self.game, self._breadth, self._options = game, breadth, options
        self._pinned = {name: value for name, value in pinned.items() if name in setting_names(game)}
        asked = repr((sorted(self._pinned.items()), breadth, options.effort, options.certifies))
        self._key = key_of(program_version(), asked, text_key(game)) if options.cache else b""
        self.outcomes: list[Outcome] = []
        """Those of the examples, then of the theorems, then of each configuration."""

    def recall(self, store: Cache) -> GameReport | None:
        if stored := store.get(self._key):
            report: GameReport = pickle.loads(stored)
            if not (self._options.retries_unknown and any(result.evidence for result in report.results)):
                return replace(report, is_remembered=True)
        return None

    def prepare(self) -> int:
        """Gives the number of jobs."""
        self._settings, self._covered = configurations.choose(self.game, self._pinned, self._breadth)
        self._theorems = Theorems(self.game, self._settings, self._options)
        self._leading = 1 if len(self._settings) > _FEW_CONFIGURATIONS else len(self._settings)
        return 1 + len(self._theorems.jobs) + len(self._settings)

    def first_jobs(self) -> list[Job]:
        leading = (partial(investigate, self.game, s, self._options) for s in self._settings[: self._leading])
        return [partial(run_examples, self.game), *self._theorems.jobs, *leading]

    def later_jobs(self) -> list[Job]:
        """Of many configurations, the rest get less work than the first, and skip what defeated it."""
        first, jobs = self.outcomes[-1], list[Job]()
        options = replace(
            self._options, spared=first.latest.unproved if first.finished and first.latest else ()
        )
        rulings = [ruling.name.word for ruling in self.game.all(n.Ruling)]
        for settings in self._settings[self._leading :]:
            is_aside = any(settings[name] != self._settings[0][name] for name in rulings)
            own = replace(options, proof_work=_WORK_ASIDE if is_aside else _WORK_LATER)
            jobs.append(partial(investigate, self.game, settings, own))
        return jobs

    def finish(self, store: Cache, was_interrupted: bool) -> GameReport:
        outcomes, report = self.outcomes, self._report(was_interrupted)
        is_whole = all(
            outcome.finished and (outcome.latest or outcome is outcomes[0]) for outcome in outcomes
        )
        if is_whole and not any(
            isinstance(o.latest, Verdicts) and o.latest.was_cut_short and not o.latest.is_settled
            for o in outcomes
        ):
            store.put(self._key, pickle.dumps(report))
        return report

    def _report(self, was_interrupted: bool) -> GameReport:
        game, outcomes, count = self.game, self.outcomes, len(self._settings)
        report = GameReport(game.title, game.source.path, self._settings, configure(game, {}), self._covered)
        verdicts: list[Verdicts] = [verdicts_of(outcome) for outcome in outcomes[-count:]]
        report.examples = list(outcomes[0].latest or [])
        report.certificates = [found.certificates for found in verdicts]
        for example in [] if was_interrupted else game.all(n.Example)[len(report.examples) :]:
            failure = Finding(
                f"{why_stopped(outcomes[:1])} before this example finished", "example", example.span
            )
            report.examples.append(ExampleResult(example.title, example.span, failure))
        dead_rule, unused = judge_blocks(game, report, verdicts)
        applying, standing = set[int](), set[int]()
        order = [name for name in (*BUILT_IN_CHECKS, *game.claims) if name not in ("dead_rule", "vacuous")]
        for settings, found, outcome in zip(self._settings, verdicts, outcomes[-count:], strict=True):
            expectations = Expectations(game, settings)
            theorems = self._theorems.results(settings, expectations, outcomes[1:-count])
            results = {result.check: result for result in [*found.results, *theorems]}
            for name in order:
                late = Evidence("the check was interrupted" if was_interrupted else why_stopped([outcome]))
                report.results.append(
                    results.get(name)
                    or Result(
                        report.file,
                        settings,
                        name,
                        "unknown",
                        None,
                        "warning" if name in WARNINGS else "error",
                        evidence=late,
                    )
                )
            applying |= expectations.applying.keys()
            standing |= expectations.applying.keys() - found.disproved - expectations.disproved(theorems)
        report.results.append(blamed(dead_rule, outcomes[-count:]))
        if any(claim.kind in ("always", "finally") for claim in game.all(n.Claim)):
            report.results.append(judge_premises(game, report, verdicts))
        if not any(result.check == "vacuous" and result.status != "proved" for result in report.results):
            unused |= {place for place, e in enumerate(game.all(n.Expect)) if e.check.word == "vacuous"}
        for place, expectation in enumerate(game.all(n.Expect)):
            if place in applying and (place not in standing or place in unused):
                report.stale.append(StaleExpectation(expectation.check.word, expectation.span))
        return report
