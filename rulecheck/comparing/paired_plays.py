"""Has bots play two versions with the same luck, and keeps the counts in blocks of plays."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.matches import Match, Tally
from rulecheck.playtest.play_loop import LONGEST_PLAY, PlayLoop
from rulecheck.wasm.engine import Outgrown
from rulecheck.work.jobs import Executor, Job, Outcome

_BLOCKS = 50
_PILOT_PLAYS = 20
_FEWEST_FOR_A_JOB = 1_000
"""Of random plays. Fewer would not pay for compiling both versions again."""
_REPORT_EVERY = 0.5


class Side(NamedTuple):
    game: Game
    settings: Settings


Block = tuple[Tally, Tally]
"""The plays with the same numbers, in the old version and in the new."""


def affordable(sides: Sequence[Side], match: Match, executor: Executor) -> int:
    """How many plays of the slower version the match's work pays for, to judge by the first few."""
    assert match.work
    pilots = _run([partial(_pilot, side, match) for side in sides], executor)
    return min(match.work * pilot.plays // pilot.work if pilot else 0 for pilot in pilots)


def play_pairs(
    sides: Sequence[Side], match: Match, executor: Executor, progress: Callable[[int, int], None]
) -> list[Block]:
    """The blocks do not depend on the number of jobs. After Ctrl-C it gives those that are whole."""
    count = min(_BLOCKS, match.plays)
    blocks = [range(match.plays * at // count, match.plays * (at + 1) // count) for at in range(count)]
    parts = min(executor.parts, count, count if match.bots else max(1, match.plays // _FEWEST_FOR_A_JOB))
    shares = (blocks[count * part // parts : count * (part + 1) // parts] for part in range(parts))

    def tell(outcomes: Sequence[Outcome]) -> None:
        progress(sum(old.plays for outcome in outcomes for old, _ in outcome.latest or ()), match.plays)

    progress(0, match.plays)
    played = _run([partial(_play, sides, match, share) for share in shares], executor, tell)
    return [block for share in played for block in share or ()]


def totals(blocks: Sequence[Block]) -> Block:
    both = Tally(), Tally()
    for block in blocks:
        for total, tally in zip(both, block, strict=True):
            total.add(tally)
    return both


def _run(
    jobs: list[Job], executor: Executor, tell: Callable[[Sequence[Outcome]], None] = lambda _: None
) -> list[Any]:
    outcomes = executor.run(jobs, None, on_news=tell)
    for stop in (outcome.stop for outcome in outcomes if outcome.stop):
        raise Outgrown(f"{stop.value} before the plays were made")
    return [outcome.latest for outcome in outcomes]


def _pilot(side: Side, match: Match) -> Iterator[Tally]:
    assert match.work
    numbers = range(min(_PILOT_PLAYS, match.plays))
    *_, tally = PlayLoop(lower(*side), [match]).plays(match, numbers, max(1, match.work // LONGEST_PLAY))
    yield tally


def _play(sides: Sequence[Side], match: Match, blocks: list[range]) -> Iterator[list[Block]]:
    loops, done, told = [PlayLoop(lower(*side), [match]) for side in sides], list[Block](), perf_counter()
    for numbers in blocks:
        old, new = (list(loop.plays(match, numbers))[-1] for loop in loops)
        done.append((old, new))
        if numbers is blocks[-1] or perf_counter() - told > _REPORT_EVERY:
            yield list(done)
            told = perf_counter()
