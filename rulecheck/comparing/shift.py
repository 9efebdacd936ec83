"""Decides which bots play the two versions and how often, and says what moved."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from rulecheck.checking.results import Json
from rulecheck.comparing.figures import Figures
from rulecheck.comparing.paired_plays import Side, affordable, play_pairs
from rulecheck.comparing.results import Shifts
from rulecheck.lowering.lower import lower
from rulecheck.playtest.bots import ROUNDS
from rulecheck.playtest.matches import Bot, Match
from rulecheck.playtest.playtest import MOST_STEPS, PLAYS, Progress
from rulecheck.playtest.significance import FALSE_ALARMS
from rulecheck.playtest.subjects import Subjects
from rulecheck.wasm.engine import Outgrown
from rulecheck.work.jobs import Executor

_SECOND = 10**9
_RANDOM_WORK, _SKILLED_WORK = _SECOND, 10 * _SECOND
"""For each version."""
_ROUND_NUMBERS = (PLAYS, 5_000, 2_000, 1_000, 500, 200, 100, 50, 20, 10)
_FEWEST_RANDOM = 200
_SKILLED_SHARE = 10
"""At most one play between search bots for so many random ones."""
_ENOUGH_FOR_FULL_ROUNDS, _ENOUGH, _FEWEST = 400, 100, 10
_STUDIED_IN_A_PLAY = 20
_LEVEL = FALSE_ALARMS / 4
"""For each of the random results, the skilled results, the cards and the measures."""
_LARGE_SHIFT = 0.1
"""Plays that could hide a shift of this much in a share of the wins are too few."""


@dataclass(frozen=True)
class Wanted:
    plays: int | None = None
    skill: int | None = None
    """How many plays search bots make, if that is not left to the work allowed."""
    seed: int = 0
    effort: float = 1


def measure_shifts(
    sides: Sequence[Side], wanted: Wanted, executor: Executor, progress: Progress = lambda *_: None
) -> Shifts | None:
    """None if there is nothing to go by: the game is beyond the fast engine, or Ctrl-C came first."""
    with suppress(Outgrown):
        return _Run(sides, wanted, executor, progress).shifts()
    return None


class _Run:
    def __init__(self, sides: Sequence[Side], wanted: Wanted, executor: Executor, progress: Progress) -> None:
        self._sides, self._wanted, self._executor, self._progress = sides, wanted, executor, progress
        self._machines = [lower(*side) for side in sides]
        self._match = Match(wanted.plays or PLAYS, wanted.seed, MOST_STEPS)
        self._has_cards = any(Subjects(machine).has_cards for machine in self._machines)

    def shifts(self) -> Shifts | None:
        match = self._match if self._wanted.plays else self._within_work(self._match, _FEWEST_RANDOM)
        if not (random := self._play("Random plays", match)):
            return None
        shift = {"config": self._sides[1].settings, "seed": match.seed, **random.results(_LEVEL)}
        can_choose = random.has_choices and not random.always_faults
        if can_choose and (found := self._skilled()):
            skilled, rounds = found
            shift["skilled"] = {"rounds": rounds, **skilled.results(_LEVEL)}
            shift["fairness"] = _fairness(shift["skilled"])
            return Shifts(shift, "search", skilled.cards(_LEVEL, 1), skilled.measures(_LEVEL))
        shift |= {"skilled": None, "fairness": None if random.has_choices else _fairness(shift)}
        cards = self._random_cards(match, random) if can_choose and self._has_cards else []
        return Shifts(shift, "random", cards, random.measures(_LEVEL))

    def _skilled(self) -> tuple[Figures, int] | None:
        """Search bots go where random ones do not, and may be alone in outgrowing the engine."""
        with suppress(Outgrown):
            match = self._skilled_match()
            if match and (figures := self._play("Search bots", match)):
                return figures, match.bots[0].rounds
        return None

    def _skilled_match(self) -> Match | None:
        """The bots think less long rather than make too few plays."""
        if self._wanted.skill is not None:
            return self._searching(ROUNDS, self._wanted.skill, None) if self._wanted.skill else None
        most, work = self._match.plays // _SKILLED_SHARE, int(_SKILLED_WORK * self._wanted.effort)
        if most < _FEWEST:
            return None
        self._progress("Sizing up the search bots", 0, 1)
        rounds = ROUNDS // 4
        plays = affordable(self._sides, self._searching(rounds, most, work), self._executor)
        if plays // 4 >= min(most, _ENOUGH_FOR_FULL_ROUNDS):
            rounds, plays = ROUNDS, plays // 4
        elif plays < min(most, _ENOUGH):
            rounds //= 4
            plays = affordable(self._sides, self._searching(rounds, most, work), self._executor)
        plays = min(most, plays - plays % 10)
        return self._searching(rounds, plays, work) if plays >= _FEWEST else None

    def _searching(self, rounds: int, plays: int, work: int | None) -> Match:
        bots = (Bot("search", rounds),) * self._machines[1].players
        return replace(self._match, plays=plays, bots=bots, studied=int(self._has_cards), work=work)

    def _random_cards(self, match: Match, random: Figures) -> list[Json]:
        """Each choice that is studied costs several plays, so a long game has only some of them studied."""
        share = 1.0
        while share * random.steps_in_a_play > _STUDIED_IN_A_PLAY:
            share /= 2
        figures = self._play("Cards", self._within_work(replace(match, studied=share), _FEWEST))
        return figures.cards(_LEVEL, share) if figures else []

    def _within_work(self, match: Match, fewest: int) -> Match:
        work = int(_RANDOM_WORK * self._wanted.effort)
        plays = max(fewest, affordable(self._sides, replace(match, work=work), self._executor))
        return replace(match, plays=min(match.plays, next(n for n in _ROUND_NUMBERS if n <= plays)))

    def _play(self, stage: str, match: Match) -> Figures | None:
        blocks = play_pairs(self._sides, match, self._executor, partial(self._progress, stage))
        return Figures(self._machines, blocks) if blocks else None


def _fairness(results: Json) -> str:
    shares = [*results["wins"].values(), *(results["wins_by_order"] or ())]
    shares += results.get("wins_by_team", {}).values()
    if not all(share["noise"] for share in shares):
        return "moved"
    return "too_few" if any(s["high"] - s["low"] > 2 * _LARGE_SHIFT for s in shares) else "steady"
