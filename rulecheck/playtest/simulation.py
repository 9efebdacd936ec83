"""Shares matches out among the workers. How they are shared never changes a figure."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from math import ceil
from typing import NamedTuple

from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.matches import Match, Tally
from rulecheck.playtest.play_loop import LONGEST_PLAY, PlayLoop
from rulecheck.wasm.engine import Outgrown
from rulecheck.work.jobs import Executor, Outcome

Progress = Callable[[int, int], None]
"""Told how many plays have been made, and how many there are to make."""
_FEWEST_FOR_A_JOB = 200
"""Of random plays. Fewer would not pay for compiling the rules again."""


class Fixture(NamedTuple):
    settings: Settings
    match: Match


class _Share(NamedTuple):
    place: int
    """That of its fixture."""
    match: Match
    numbers: range
    is_pilot: bool = False


def simulate(game: Game, settings: Settings, match: Match, executor: Executor) -> Tally:
    """If the executor is interrupted, the tally is of the plays made so far."""
    return Fixtures(game, [Fixture(settings, match)], executor).played()[0]


class Fixtures:
    """A match with a limit on its work begins with a few plays, whose cost decides how many it gets."""

    def __init__(self, game: Game, fixtures: Sequence[Fixture], executor: Executor) -> None:
        self._game, self._fixtures, self._executor = game, list(fixtures), executor
        self._tallies = [Tally() for _ in fixtures]
        self._pilot(range(len(fixtures)))

    def affordable(self, place: int) -> int:
        """How many plays the fixture is to have. Each seat gets as many, and the number is a round one."""
        (settings, match), pilot = self._fixtures[place], self._tallies[place]
        if match.work is None or not pilot.plays:
            return match.plays
        plays = match.work * pilot.plays // pilot.work
        step = 10 ** max(0, len(str(plays)) - 2) * (int(settings["players"]) if match.rotates else 1)
        return min(match.plays, max(pilot.plays, plays // step * step))

    def replace(self, matches: dict[int, Match]) -> None:
        for place, match in matches.items():
            self._fixtures[place], self._tallies[place] = self._fixtures[place]._replace(match=match), Tally()
        self._pilot(list(matches))

    def played(self, progress: Progress = lambda done, total: None) -> list[Tally]:
        left = [
            _Share(place, fixture.match, range(self._tallies[place].plays, self.affordable(place)))
            for place, fixture in enumerate(self._fixtures)
        ]
        groups, jobs = self._by_settings([share for share in left if share.numbers]), list[list[_Share]]()
        for group in groups:
            sizes = (
                len(s.numbers) // (1 if s.match.bots or s.match.studied else _FEWEST_FOR_A_JOB) for s in group
            )
            parts = max(1, min(ceil(self._executor.parts / len(groups)), max(sizes)))
            jobs += ([_part_of(share, part, parts) for share in group] for part in range(parts))
        self._run(jobs, progress)
        return self._tallies

    def _pilot(self, places: Sequence[int]) -> None:
        matches = ((place, self._fixtures[place].match) for place in places)
        pilots = [_Share(place, match, range(match.plays), True) for place, match in matches if match.work]
        self._run(self._by_settings(pilots), lambda done, total: None)

    def _by_settings(self, shares: list[_Share]) -> list[list[_Share]]:
        return [
            list(group) for _, group in groupby(shares, lambda share: self._fixtures[share.place].settings)
        ]

    def _run(self, jobs: list[list[_Share]], progress: Progress) -> None:
        total = sum(len(share.numbers) for job in jobs for share in job)

        def tell(outcomes: Sequence[Outcome]) -> None:
            progress(sum(tally.plays for outcome in outcomes for tally in outcome.latest or ()), total)

        work = [partial(_play, self._game, self._fixtures[job[0].place].settings, job) for job in jobs]
        for job, outcome in zip(
            jobs, self._executor.run(work, None, on_news=tell) if jobs else (), strict=True
        ):
            if outcome.stop:
                raise Outgrown(f"{outcome.stop.value} before the plays were made")
            for share, tally in zip(job, outcome.latest or (), strict=False):
                self._tallies[share.place].add(tally)


def _part_of(share: _Share, part: int, parts: int) -> _Share:
    count = len(share.numbers)
    return share._replace(numbers=share.numbers[count * part // parts : count * (part + 1) // parts])


def _play(game: Game, settings: Settings, shares: list[_Share]) -> Iterator[list[Tally]]:
    seated = {bot.name for share in shares for bot in share.match.bots}
    machine = lower(game, settings, strategies=[name for name in game.strategies if name in seated])
    loop, done = PlayLoop(machine, [share.match for share in shares]), list[Tally]()
    for _, match, numbers, is_pilot in shares:
        tally, limit = Tally(), [match.work // LONGEST_PLAY] if is_pilot and match.work else []
        for tally in loop.plays(match, numbers, *limit):
            yield [*done, tally]
        done.append(tally)
