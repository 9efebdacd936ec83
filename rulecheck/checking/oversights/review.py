"""Looks for oversights in as many of a game's configurations as a small budget allows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rulecheck.budget import Budget, Spent
from rulecheck.checking.costs import Meter, setup_cost
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.findings import Narrator
from rulecheck.checking.oversights.exposure import Exposures
from rulecheck.checking.oversights.idle_seats import IdleSeats
from rulecheck.checking.oversights.ignored_picks import IgnoredPicks
from rulecheck.checking.oversights.influence import Influence
from rulecheck.checking.oversights.moments import Walker
from rulecheck.checking.oversights.order import OrderEffects, lower_with_switches
from rulecheck.checking.result_cache import Options, remembered, text_key
from rulecheck.checking.results import Finding, Result
from rulecheck.diagnostics import PastLimit, RulesError
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import EXPOSED, IDLE_SEAT, IGNORED_PICK, ORDER_MATTERS, Game
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong

Found = dict[str, list[Finding]]
_WORK = 40_000
"""Once this is spent, no further configuration is begun, unless it has a new number of players."""
_WORK_FOR_PLAYER_COUNTS = 100_000
_FIRST_PLAYS = 12_000
_LATER_PLAYS = 3_000
_FOLLOW_UP = 45_000
"""For proofs and pairs of plays. Little of it is spent unless something is amiss."""
_SECONDS = 20
_LIMITS = (Spent, RulesError, PastLimit, StepTooLong)
"""A game that is past a limit is for the other checks to refuse. A warning must not fail the run."""


@dataclass
class Reviewed:
    results: list[Result] = field(default_factory=list)
    was_cut_short: bool = False


def review(game: Game, configurations: Sequence[Settings], options: Options) -> Iterator[Reviewed]:
    def work() -> Iterator[Reviewed]:
        timeouts = Budget.timeouts
        results = list(_results(game, configurations, options.effort))
        yield Reviewed(results, Budget.timeouts > timeouts)

    key = repr(("oversights", text_key(game), configurations))
    return remembered(key, options, lambda reviewed: not reviewed.was_cut_short, work)


def _results(game: Game, configurations: Sequence[Settings], effort: float) -> Iterator[Result]:
    """Configurations that agree on every setting which the rules consult share their findings."""
    effort, spent = max(1, effort), 0.0
    known: dict[tuple[str, ...], dict[tuple[object, ...], Found]] = {}

    def recalled(settings: Settings) -> Found | None:
        found = (each.get(tuple(settings[name] for name in names)) for names, each in known.items())
        return next((each for each in found if each is not None), None)

    leaders = {settings["players"]: settings for settings in reversed(configurations)}
    for settings in sorted(configurations, key=lambda settings: leaders[settings["players"]] is not settings):
        allowed = _WORK_FOR_PLAYER_COUNTS if leaders[settings["players"]] is settings else _WORK
        if spent < allowed * effort and recalled(settings) is None:
            try:
                look = Look(game, settings, effort * (_LATER_PLAYS if known else _FIRST_PLAYS), effort)
            except _LIMITS:
                break
            found, names = look.findings(), ("players", *sorted(look.walker.machine.consulted))
            known.setdefault(names, {})[tuple(settings[name] for name in names)] = found
            spent += look.cost
    for settings in configurations:
        for check, findings in (recalled(settings) or {}).items():
            marked = tuple(Expectations(game, settings).mark(check, findings))
            method, line = marked[0].method, marked[0].span.line
            result = Result(game.source.path, settings, check, "violated", method, "warning", line, marked)
            yield replace(result, is_oversight=True)


class Look:
    """At one configuration. The four checks watch the same random plays."""

    def __init__(
        self, game: Game, settings: Settings, plays: float = _FIRST_PLAYS, effort: float = 1
    ) -> None:
        machine, switches = lower_with_switches(game, settings)
        self._game, self._effort, self._meter = game, effort, Meter()
        self.walker = Walker(Engine(machine), self._meter.budget(plays, _SECONDS * effort))
        self.narrator, influence = Narrator(game, self.walker.engine), Influence(machine)
        self.idle, self.ignored = IdleSeats(game, machine), IgnoredPicks(game, machine, influence)
        self.exposures = Exposures(game, self.walker)
        self.order = OrderEffects(game, self.walker, switches, influence)

    @property
    def cost(self) -> float:
        return 2 * setup_cost(self.walker.machine) + self._meter.total

    def findings(self) -> Found:
        walker, narrator = self.walker, self.narrator
        watchers = self.idle, self.ignored, self.exposures, self.order
        with suppress(*_LIMITS):
            for moment in walker.wander():
                if not any(watcher.needs_plays for watcher in watchers):
                    break
                for watcher in watchers:
                    watcher.watch(moment)
        walker.budget = self._follow_up()
        searches = {
            IDLE_SEAT: self.idle.findings(walker, self._follow_up()),
            IGNORED_PICK: self.ignored.findings(walker, narrator),
            EXPOSED: self.exposures.findings(narrator),
            ORDER_MATTERS: self.order.findings(narrator),
        }
        found: Found = {}
        for check in self._game.oversights:
            with suppress(*_LIMITS):
                for finding in searches[check]:
                    found.setdefault(check, []).append(finding)
        return found

    def _follow_up(self) -> Budget:
        return self._meter.budget(_FOLLOW_UP * self._effort, _SECONDS * self._effort)
