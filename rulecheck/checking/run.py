"""Checks whole games: plans the jobs, runs them, and puts their results together."""

import importlib
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Literal

from rulecheck.cache import Cache, key_of, program_version
from rulecheck.checking import configurations
from rulecheck.checking.card_text import judge_card_text
from rulecheck.checking.dead_rules import Blocks
from rulecheck.checking.elsewhere import Doubt, Elsewhere, look_elsewhere
from rulecheck.checking.examples import run_example
from rulecheck.checking.expectations import Expectations, refuted
from rulecheck.checking.oversights.review import Reviewed, review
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
from rulecheck.checking.scheduling import Schedule, Waves
from rulecheck.checking.stops import blamed, why_stopped
from rulecheck.checking.sweep import Swept
from rulecheck.checking.vacuity import Premises
from rulecheck.checking.verdicts import Verdicts
from rulecheck.checking.witnesses import advised, run_witness
from rulecheck.diagnostics import RulesError, Span
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure, setting_names, unknown_setting
from rulecheck.meaning.game import BUILT_IN_CHECKS, WARNINGS, Game
from rulecheck.syntax import nodes as n
from rulecheck.work.jobs import Executor, Job, Outcome
from rulecheck.work.local import Local

_MOST_SECONDS = 300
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
    _run_waves(fresh, executor, int(_MOST_SECONDS * max(1, options.effort)), progress)
    with closing(Cache(options.cache)) as store:
        finished = (
            report or plan.finish(store, executor.was_interrupted)
            for plan, report in zip(plans, reports, strict=True)
        )
        return Report(list(finished), executor.was_interrupted)


def _run_waves(plans: Sequence["_Plan"], executor: Executor, seconds: int, progress: Progress) -> None:
    """The games share each wave, so that the cores are kept busy."""
    running = {waves: next(waves) for waves in [plan.waves() for plan in plans]}
    # Imported once here, so that each forked worker finds them loaded.
    for library in ("hypothesis.strategies", "wasmtime", "z3") if running else ():
        importlib.import_module(library)
    done = total = 0

    def count() -> None:
        nonlocal done
        progress(done := done + 1, total)

    while running:
        jobs = [job for wave in running.values() for job in wave]
        total = done + len(jobs) + sum(plan.schedule.to_come for plan in plans)
        progress(done, total)
        outcomes = iter(executor.run(jobs, seconds, count) if jobs else ())
        for waves, wave in list(running.items()):
            try:
                running[waves] = waves.send(list(islice(outcomes, len(wave))))
            except StopIteration:
                del running[waves]


def run_examples(game: Game) -> Iterator[list[ExampleResult]]:
    results = []
    for node in _worked(game):
        results.append(_run_worked(game, node))
        yield results


def _worked(game: Game) -> list[n.Example | n.Witness]:
    """The examples come first, since the site numbers them by their place here."""
    return [*game.all(n.Example), *game.all(n.Witness)]


def _run_worked(game: Game, node: n.Example | n.Witness) -> ExampleResult:
    return run_example(game, node) if isinstance(node, n.Example) else run_witness(game, node)


def check_examples(games: Sequence[Game]) -> Report:
    reports = []
    for game in games:
        report = GameReport(game.title, game.source.path, [], configure(game, {}), "the examples only")
        report.examples = [_run_worked(game, node) for node in _worked(game)]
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
        self._examples: list[Outcome] = []
        self._is_repeatable = True
        """Whether every job finished, with no help from the clock."""

    def recall(self, store: Cache) -> GameReport | None:
        if stored := store.get(self._key):
            report: GameReport = pickle.loads(stored)
            if not (self._options.retries_unknown and any(result.evidence for result in report.results)):
                return replace(report, is_remembered=True)
        return None

    def waves(self) -> Waves:
        self.schedule = Schedule(self.game, self._pinned, self._breadth, self._options)
        steps, outcomes = self._steps(), None
        with suppress(StopIteration):
            while True:
                outcomes = yield next(steps) if outcomes is None else steps.send(outcomes)
                self._is_repeatable &= all(o.finished and not _was_cut_short(o.latest) for o in outcomes)

    def _steps(self) -> Waves:
        game, schedule = self.game, self.schedule
        yield from schedule.waves([partial(run_examples, game)], self._examples)
        # Nothing else here lowers the strategies, and a mistake in one must still be reported.
        for settings, _ in schedule.checked[:1] if game.strategies else ():
            lower(game, settings, strategies=game.strategies)
        verdicts = [found for _, found in schedule.checked]
        self._blocks, self._premises = Blocks(game, verdicts), Premises(game, verdicts)
        self._applying, standing = set[int](), set[int]()
        for (settings, found), theorems in zip(schedule.checked, schedule.theorems, strict=True):
            applying = Expectations(game, settings).applying.keys()
            self._applying |= applying
            standing |= applying - found.refuted - refuted(game, theorems)
        doubts = {Doubt("expect", place) for place in self._applying - standing}
        doubts |= self._blocks.doubts | self._premises.doubts
        self._elsewhere = Elsewhere()
        jobs: list[Job] = [partial(review, game, [s for s, _ in schedule.checked], self._options)]
        if self._covers_whole_game():
            # An absent block is switched on nowhere, and the other doubts are proved in each configuration.
            self._elsewhere = Elsewhere(dict.fromkeys(doubts, "static"), is_whole=True)
        elif doubts:
            jobs.append(partial(look_elsewhere, game, schedule.checked, doubts, self._options))
        reviewed, *looks = yield jobs
        self._reviewed: Reviewed = reviewed.latest or Reviewed()
        for outcome in looks:
            self._elsewhere = outcome.latest or Elsewhere(tried_all_ends=True)

    def _covers_whole_game(self) -> bool:
        with suppress(RulesError):
            return len(self.schedule.checked) == configurations.Space(self.game, {}).total
        return False

    def finish(self, store: Cache, was_interrupted: bool) -> GameReport:
        report = self._report(was_interrupted)
        has_all = all(found.results for _, found in self.schedule.checked)
        if self._is_repeatable and has_all and self.schedule.has_decided_theorems:
            store.put(self._key, pickle.dumps(report))
        return report

    def _report(self, was_interrupted: bool) -> GameReport:
        game, schedule = self.game, self.schedule
        checked = [settings for settings, _ in schedule.checked]
        report = GameReport(game.title, game.source.path, checked, configure(game, {}), schedule.covered)
        report.total, report.is_defaults_only = schedule.space.total, self._breadth == "defaults"
        report.examples = list(self._examples[0].latest or [])
        report.certificates = [found.certificates for _, found in schedule.checked]
        for node in [] if was_interrupted else _worked(game)[len(report.examples) :]:
            unrun = (
                ExampleResult(node.title, node.span, None)
                if isinstance(node, n.Example)
                else ExampleResult(node.file.value, node.span, None, "witness")
            )
            message = f"{why_stopped(self._examples)} before this {unrun.kind} finished"
            report.examples.append(replace(unrun, failure=Finding(message, "example", node.span)))
        order = [name for name in (*BUILT_IN_CHECKS, *game.claims) if name not in ("dead_rule", "vacuous")]
        for (settings, found), theorems in zip(schedule.checked, schedule.theorems, strict=True):
            reason = why_stopped(schedule.outcomes.get(configurations.key_of_settings(settings), []))
            late = Evidence("the check was interrupted" if was_interrupted else reason)
            results = {result.check: advised(game, result) for result in [*found.results, *theorems]}
            for name in order:
                level: Literal["warning", "error"] = "warning" if name in WARNINGS else "error"
                report.results.append(
                    results.get(name)
                    or Result(report.file, settings, name, "unknown", None, level, evidence=late)
                )
        stale = {int(doubt.subject) for doubt in self._elsewhere.never if doubt.kind == "expect"}
        outcomes = [outcome for own in schedule.outcomes.values() for outcome in own]
        for subject in (self._blocks, self._premises):
            result, disproved = subject.judge(report, self._elsewhere)
            report.results += [blamed(result, outcomes)] if result else []
            stale |= disproved & self._applying
        result, disproved = judge_card_text(game, report)
        report.results += [result] if result else []
        report.results += self._reviewed.results
        stale |= disproved & self._applying
        expectations = game.all(n.Expect)
        report.stale = [
            StaleExpectation(expectations[p].check.word, expectations[p].span) for p in sorted(stale)
        ]
        return report


def _was_cut_short(result: object) -> bool:
    if isinstance(result, Verdicts):
        return result.was_cut_short and not result.is_settled
    return isinstance(result, Swept | Elsewhere | Reviewed) and result.was_cut_short
