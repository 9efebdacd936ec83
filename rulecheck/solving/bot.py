"""The bot that plays a solved game's best strategy."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.machine.shapes import Value
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine
from rulecheck.solving.contests import Contest, Goal, contests_of
from rulecheck.solving.findings import Findings
from rulecheck.solving.limits import Limits, Stop
from rulecheck.solving.open_games import OpenGame
from rulecheck.solving.secret_games import SecretGame
from rulecheck.solving.solver import require_goal, solver_for
from rulecheck.solving.spots import Spot

GOALS: dict[str, Goal] = {"best": "win", "best-score": "score"}
"""What each kind of bot plays for."""
_REASONS: dict[Stop, str] = {
    "interrupted": "solving was interrupted",
    "extra": 'a game with secrets needs the `solve` extra: `pip install ".[solve]"`',
    "memory": "the game is too large to solve",
    "work": "the game is too large to solve",
    "fault": "it depends on a fault",
    "team_secrets": "teammates have secrets from each other",
}


class BestBots:
    """All those at one table. With secrets, a pick depends only on what the bot's own seat has seen."""

    def __init__(
        self, game: Game, engine: Engine, kinds: Mapping[int, str], chance: random.Random, limits: Limits
    ) -> None:
        """Kinds that are not in `GOALS` are passed over. Raises `RulesError` if best play is not known."""
        machine, self._chance = engine.machine, chance
        self._contests: dict[int, Contest] = {}
        known: dict[Goal, list[Contest]] = {}
        for seat, goal in ((seat, GOALS[kind]) for seat, kind in kinds.items() if kind in GOALS):
            require_goal(game, machine, goal)
            contests = known.setdefault(goal, contests_of(machine, goal))
            self._contests[seat] = next((c for c in contests if seat in c.side), contests[0])
        flags = {contest: f"--bot P{seat + 1}={kinds[seat]}" for seat, contest in self._contests.items()}
        self._limits = replace(limits, memory=limits.memory // max(1, len(flags)))
        self._solvers = {contest: self._solved(engine, contest, flag) for contest, flag in flags.items()}
        self._engine, self._followed = engine, 0
        self._spot: Spot | None = None

    def __contains__(self, seat: int | None) -> bool:
        return seat in self._contests

    def pick(self, picks: Sequence[Value]) -> Value:
        """For the seat that is asked after these picks, which must go on from those that were given last."""
        spot = self._spot or Spot(self._engine)
        for pick in picks[self._followed :]:
            spot = spot.after(pick)
        self._spot, self._followed = spot, len(picks)
        assert spot.seat is not None
        solver = self._solvers[self._contests[spot.seat]]
        if isinstance(solver, OpenGame):
            return solver.pick(spot, replace(self._limits, effort=self._limits.effort / 10).budget())
        return solver.pick(spot, self._chance)

    def _solved(self, engine: Engine, contest: Contest, flag: str) -> OpenGame | SecretGame:
        solver = solver_for(engine, contest, self._limits, Findings(*contest.limits))
        solver.solve(self._limits.budget())
        if stop := solver.findings.stop:
            message = f"best play is not known, since {_REASONS[stop]}"
            help = (
                "`rulecheck solve` shows what is known; shrink the game with `--set`, or seat a `search` bot"
            )
            raise error(Code.BAD_SETTING, Span(Source(flag)), message, help)
        return solver
