"""Counts a game's positions and plays, and works out its exact odds."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from time import perf_counter

from rulecheck.machine.program import Machine
from rulecheck.playtest.teams import wins_by_team
from rulecheck.wasm.engine import NativeEngine, Outgrown, TeamResult
from rulecheck.wasm.exhaustive import KERNEL, NativeSearch

_NO_MEMORY = "the system has no more memory to give"


@dataclass
class Census:
    positions: int = 0
    depth: int = 0
    """Every position within this many steps is counted."""
    stopped: str | None = None
    """Why it did not get to the end: `memory` or `interrupted`."""
    obstacle: str | None = None
    """What stopped it for `memory`, if the cap that it was given did not."""
    is_whole: bool = False
    """Whether these are all the positions of the game."""
    can_loop: bool | None = None
    plays: int | None = None
    odds: dict[str, Fraction] | None = None
    wins_by_team: dict[str, Fraction] = field(default_factory=dict)
    sequences: int | None = None
    bytes: int = 0
    seconds: float = 0


def take_census(machine: Machine, depth: int | None, memory: int, progress: Callable[[int], None]) -> Census:
    """`progress` is told now and then how many positions have been found."""
    census, listing = Census(), NativeSearch(NativeEngine(machine, kernel=KERNEL), memory, keeps_edges=False)
    start = perf_counter()

    def goes_on() -> bool:
        progress(listing.positions)
        return True

    try:
        try:
            listing.extend(depth, goes_on)
        finally:
            census.positions, census.depth, census.bytes = (
                listing.positions,
                listing.depth,
                listing.bytes_used,
            )
            census.is_whole = listing.is_complete
        if listing.is_full:
            census.stopped = "memory"
        elif listing.is_layered:
            census.sequences = listing.sequences
            if listing.is_complete:
                census.can_loop, census.plays, census.odds = False, listing.plays, listing.odds
                census.wins_by_team = wins_by_team(machine, listing.team_odds, Fraction(0))
        else:
            listing = NativeSearch(NativeEngine(machine, kernel=KERNEL), memory, keeps_edges=True)
            listing.extend(depth, goes_on)
            _count_along_edges(census, machine, listing, depth, goes_on)
        census.obstacle = _NO_MEMORY if listing.was_refused else None
    except Outgrown as limit:
        if not listing.explored:
            raise
        census.stopped, census.obstacle = "memory", str(limit)
    except MemoryError:
        census.stopped, census.obstacle = "memory", _NO_MEMORY
    except KeyboardInterrupt:
        census.stopped = "interrupted"
    census.seconds = perf_counter() - start
    return census


def _count_along_edges(
    census: Census, machine: Machine, graph: NativeSearch, depth: int | None, goes_on: Callable[[], bool]
) -> None:
    """For a game in which plays of different lengths reach the same position."""
    if graph.is_full:
        census.stopped = "memory"
        return
    if depth is not None:
        ways = Counter({0: 1})
        for _ in range(depth):
            if not ways:
                break
            earlier, ways = ways, Counter()
            for node, count in earlier.items():
                for target, _ in graph.steps(node):
                    if isinstance(target, int):
                        ways[target] += count
        census.sequences = ways.total()
    if graph.is_complete:
        census.can_loop = 0 in (graph.escaping(True, True, goes_on) or b"")
        if not census.can_loop:
            census.plays, census.odds, team_odds = _flow(graph)
            census.wins_by_team = wins_by_team(machine, team_odds, Fraction(0))


def _flow(graph: NativeSearch) -> tuple[int, dict[str, Fraction], dict[TeamResult, Fraction]]:
    """Passes plays and chances on from each position once all that lead to it have passed on theirs."""
    waiting = Counter(target for node in range(graph.positions) for target, _ in graph.steps(node))
    flows: dict[int | str, tuple[int, Fraction]] = {0: (1, Fraction(1))}
    ready, team_odds = [0], dict[TeamResult, Fraction]()
    while ready:
        steps, (plays, chance) = list(graph.steps(node := ready.pop())), flows.pop(node)
        total = sum(weight for _, weight in steps)
        for target, weight in steps:
            earlier_plays, earlier_chance = flows.get(target, (0, 0))
            flows[target] = (
                earlier_plays + plays,
                earlier_chance + (chance * weight / total if total else chance),
            )
            waiting[target] -= 1
            if isinstance(target, int) and not waiting[target]:
                ready.append(target)
            elif isinstance(target, str) and not target.startswith("!"):
                for fared in graph.teams_at(node):
                    team_odds[fared] = team_odds.get(fared, 0) + chance
    odds = {str(result): chance for result, (_, chance) in flows.items()}
    return sum(plays for plays, _ in flows.values()), odds, team_odds
