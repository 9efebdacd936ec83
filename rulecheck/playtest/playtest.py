"""Decides which matches a balance report needs, and how much work each of them gets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest import contests
from rulecheck.playtest.balance import Played, balance
from rulecheck.playtest.bots import ROUNDS
from rulecheck.playtest.effects import Json, judged_at
from rulecheck.playtest.matches import Bot, Match, Tally
from rulecheck.playtest.seating import line_up
from rulecheck.playtest.simulation import Fixture, Fixtures
from rulecheck.playtest.subjects import Subjects
from rulecheck.work.jobs import Executor

PLAYS, MOST_STEPS = 10_000, 10_000
Progress = Callable[[str, int, int], None]
"""Told what is being played, how many such plays have been made, and how many there are to make."""
_SECOND = 10**9
_EACH_TABLE, _ALL_TABLES = 20 * _SECOND, 64 * _SECOND
"""For the plays between search bots."""
_LADDER, _DUEL, _RANDOM_STUDY = 0.4, 0.1, 0.05
"""What the other matches get besides, as shares of that."""
_SKILLED_SHARE, _DUELS = 10, 60
"""At most one play between search bots for so many random ones, and so many of one against random ones."""
_ENOUGH = {ROUNDS: 400, ROUNDS // 4: 60}
"""With so many rounds, search bots think a quarter as long rather than make fewer plays than this."""
_FEWEST = 10
"""Fewer plays between them than this are not reported."""
_STUDIED_IN_A_PLAY = 6


@dataclass(frozen=True)
class Plan:
    plays: int | None = None
    """Of the main line-up. Without it there are `PLAYS`, unless a bot searches and the work allows fewer."""
    seed: int = 0
    most_steps: int = MOST_STEPS
    bots: Mapping[str, str] = field(default_factory=dict)
    """By seat, or for `all`."""
    skill: int | None = None
    """How many plays each match with search bots has, if that is not left to the work allowed."""
    rounds: int | None = None
    effort: float = 1
    tournament: bool = False
    ladders: int = 1
    """How many of the tables, from the first, get a ladder."""
    limits_random: bool = False
    """Whether random plays too are limited by work."""
    other_tables: int = 0
    """How many more the reader is shown, from other runs. They share the risk of a false alarm."""


def playtest(
    game: Game,
    tables: Sequence[Settings],
    plan: Plan,
    executor: Executor,
    progress: Progress = lambda *_: None,
) -> list[Json]:
    """A report for each table. After an interrupt they are of the plays made so far."""
    if plan.tournament and not game.strategies:
        help = "add a `strategy` to the rules, for the search bot and the random one to meet"
        raise error(Code.BAD_SETTING, Span(Source("--tournament")), "the game has no strategies", help)
    if plan.tournament and any(table["players"] == 1 for table in tables):
        help = "try each strategy alone, as with `--bot P1=NAME`"
        raise error(Code.BAD_SETTING, Span(Source("--tournament")), "a match needs two players or more", help)
    run = _Run(game, tables, plan, executor, progress)
    run.main_plays()
    if plan.skill != 0 and all(bot.name == "random" for played in run.played for bot in played.bots):
        run.skilled_plays()
        run.skill_contests()
    run.random_studies()
    if plan.tournament:
        run.tournaments()
    chosen = judged_at([played.study for played in run.played])
    return [balance(game, played, len(tables) + plan.other_tables, chosen) for played in run.played]


class _Run:
    def __init__(
        self, game: Game, tables: Sequence[Settings], plan: Plan, executor: Executor, progress: Progress
    ) -> None:
        self._game, self._plan, self._executor, self._progress = game, plan, executor, progress
        self._work = int(min(_EACH_TABLE, _ALL_TABLES / len(tables)) * plan.effort)
        self._match = Match(plan.plays or PLAYS, plan.seed, plan.most_steps)
        self._too_slow: list[Settings] = []
        """The tables at which the work allowed search bots too few plays to count."""
        rounds = plan.rounds or ROUNDS
        self.played = [
            Played(settings, line_up(game, settings, plan.bots, rounds), rounds) for settings in tables
        ]

    def main_plays(self) -> None:
        matches = []
        for played in self.played:
            names = {bot.name for bot in played.bots}
            is_limited = self._plan.plays is None and (names != {"random"} or self._plan.limits_random)
            work = (self._work if names != {"random"} else self._work // 4) if is_limited else None
            bots = played.bots if names != {"random"} else ()
            matches.append([replace(self._match, bots=bots, work=work, studied=names == {"search"})])
        for played, (tally,) in zip(self.played, self._play("Plays", matches), strict=True):
            played.main = tally

    def skilled_plays(self) -> None:
        tables = [played for played in self.played if _has_choices(played.main)]

        def match(played: Played) -> Match:
            bots = (Bot("search", played.rounds),) * len(played.bots)
            return replace(self._limited(self._match.plays // _SKILLED_SHARE, 1), bots=bots, studied=1)

        fewest = 1 if self._plan.skill else _FEWEST
        if not tables or match(tables[0]).plays < fewest:
            return
        self._progress("Sizing up the search bots", 0, 1)
        fixtures = Fixtures(self._game, [Fixture(p.settings, match(p)) for p in tables], self._executor)
        while self._plan.rounds is None and (enough := _ENOUGH.get(tables[0].rounds)):
            if all(fixtures.affordable(at) >= min(enough, match(p).plays) for at, p in enumerate(tables)):
                break
            # Columns can be compared only if their bots are alike.
            for played in self.played:
                played.rounds //= 4
            fixtures.replace(dict(enumerate(map(match, tables))))
        for played, tally in zip(
            tables, fixtures.played(partial(self._progress, "Search bots")), strict=True
        ):
            played.skilled = tally if tally.plays >= fewest else None
            self._too_slow += [played.settings] * (played.skilled is None)

    def skill_contests(self) -> None:
        matches: list[list[Match]] = []
        for place, played in enumerate(self.played):
            players, search = len(played.bots), Bot("search", played.rounds)
            played.rungs = contests.rungs(played.rounds) * (
                place < self._plan.ladders and players > 1 and _is_contest(played)
            )
            duel = self._limited(min(_DUELS, self._match.plays), _DUEL)
            rung = self._limited(self._match.plays // _SKILLED_SHARE, _LADDER / max(1, len(played.rungs)))
            matches.append([contests.contest(duel, (search, Bot()), players)] * (played.skilled is not None))
            matches[-1] += (contests.contest(rung, pair, players) for pair in played.rungs)
        for played, tallies in zip(self.played, self._play("Skill", matches), strict=True):
            played.duel, played.ladder = next(iter(tallies), None), tallies[1:]

    def random_studies(self) -> None:
        """Cards are judged by random play only where search bots have not played."""
        matches = []
        for played in self.played:
            is_wanted = not (played.skilled or played.main.study.sums) and _has_choices(played.main)
            is_wanted = is_wanted and Subjects(lower(self._game, played.settings)).has_cards
            share = min(1, _STUDIED_IN_A_PLAY * played.main.plays / max(1, played.main.widths.total()))
            matches.append(
                [replace(self._match, studied=share, work=int(self._work * _RANDOM_STUDY))] * is_wanted
            )
        for played, tallies in zip(self.played, self._play("Cards", matches), strict=True):
            played.studied = next(iter(tallies), None)

    def tournaments(self) -> None:
        matches = []
        for played in self.played:
            searches = self._plan.skill != 0 and played.settings not in self._too_slow
            names = [*self._game.strategies, *["search"] * searches, "random"]
            played.pairs = contests.pairings([Bot(name, played.rounds) for name in names], len(played.bots))
            each = self._limited(self._match.plays // _SKILLED_SHARE, 2 / len(played.pairs))
            matches.append([contests.contest(each, pair, len(played.bots)) for pair in played.pairs])
        for played, tallies in zip(self.played, self._play("Tournament", matches), strict=True):
            played.tournament = tallies

    def _limited(self, plays: int, share: float) -> Match:
        if self._plan.skill:
            return replace(self._match, plays=self._plan.skill)
        return replace(self._match, plays=max(1, plays), work=max(1, int(self._work * share)))

    def _play(self, stage: str, matches: list[list[Match]]) -> list[list[Tally]]:
        """Some matches for each table, all run side by side."""
        fixtures = [
            Fixture(p.settings, match) for p, own in zip(self.played, matches, strict=True) for match in own
        ]
        tallies = iter(Fixtures(self._game, fixtures, self._executor).played(partial(self._progress, stage)))
        return [[next(tallies) for _ in own] for own in matches]


def _has_choices(tally: Tally) -> bool:
    return any(width > 1 for width in tally.widths) and not all(result[0] == "!" for result in tally.results)


def _is_contest(played: Played) -> bool:
    """Where all win together, a better bot does not win more than its neighbour."""
    wins = played.skilled.bot_wins if played.skilled else {}
    return any(0 < len(group) < len(played.bots) for group in wins)
