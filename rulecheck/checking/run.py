"""Checks whole games: plans the jobs, runs them, and puts their results together."""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from rulecheck.checking import configurations
from rulecheck.checking.dead_rules import judge_blocks
from rulecheck.checking.examples import run_example
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.investigation import investigate
from rulecheck.checking.results import (
    Evidence,
    ExampleResult,
    Finding,
    GameReport,
    Report,
    Result,
    StaleExpectation,
)
from rulecheck.checking.theorems import Theorems
from rulecheck.checking.verdicts import Verdicts
from rulecheck.diagnostics import Span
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
) -> Report:
    known = list(dict.fromkeys(name for game in games for name in setting_names(game)))
    for name in pinned:
        if name not in known:
            raise unknown_setting(name, known, Span(games[0].source))
    plans = [
        _Plan(game, {k: v for k, v in pinned.items() if k in setting_names(game)}, breadth) for game in games
    ]
    jobs, done = [job for plan in plans for job in plan.jobs], 0
    # Imported once here, so that each forked worker finds them loaded.
    for library in ("hypothesis.strategies", "wasmtime", "z3"):
        importlib.import_module(library)

    def count() -> None:
        nonlocal done
        progress(done := done + 1, len(jobs))

    progress(0, len(jobs))
    outcomes = iter((executor or Local()).run(jobs, _MOST_SECONDS, count))
    return Report([plan.report([next(outcomes) for _ in plan.jobs]) for plan in plans])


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


@dataclass
class _Plan:
    game: Game
    pinned: Mapping[str, object]
    breadth: configurations.Breadth
    jobs: list[Job] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._settings, self._covered = configurations.choose(self.game, self.pinned, self.breadth)
        self._theorems = Theorems(self.game, self._settings)
        self.jobs += [partial(investigate, self.game, settings) for settings in self._settings]
        self.jobs += [partial(run_examples, self.game), *self._theorems.jobs]

    def report(self, outcomes: list[Outcome]) -> GameReport:
        game, count = self.game, len(self._settings)
        report = GameReport(game.title, game.source.path, self._settings, configure(game, {}), self._covered)
        verdicts: list[Verdicts] = [outcome.latest or Verdicts() for outcome in outcomes[:count]]
        report.examples = list(outcomes[count].latest or [])
        for example in game.all(n.Example)[len(report.examples) :]:
            failure = Finding("the time ran out before this example finished", "example", example.span)
            report.examples.append(ExampleResult(example.title, example.span, failure))
        dead_rule, unused = judge_blocks(game, report, verdicts)
        applying, standing = set[int](), set[int]()
        order = [name for name in (*BUILT_IN_CHECKS, *game.claims) if name != "dead_rule"]
        for settings, found in zip(self._settings, verdicts, strict=True):
            expectations = Expectations(game, settings)
            theorems = self._theorems.results(settings, expectations, outcomes[count + 1 :])
            results = {result.check: result for result in [*found.results, *theorems]}
            for name in order:
                late = Evidence("the time ran out")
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
        report.results.append(dead_rule)
        for place, expectation in enumerate(game.all(n.Expect)):
            if place in applying and (place not in standing or place in unused):
                report.stale.append(StaleExpectation(expectation.check.word, expectation.span))
        return report
