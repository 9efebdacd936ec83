"""Random games on a small graph, with choices, dice, loops and faults, and their values by brute force.

The brute force knows only the graph. It tries every pair of strategies that have no memory, which is enough
for games of this kind, and solves each Markov chain in fractions.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

FAULT = "fault"
_ENDINGS = {"win P1": {0}, "win P2": {1}, "win Player": {0, 1, 2}, "tie": set(), "lose": set()}


@dataclass(frozen=True)
class Ending:
    statement: str
    scores: tuple


@dataclass
class Maze:
    players: int
    movers: list
    """For each room, a seat, or None for a die."""
    exits: list
    """For each room, where each of its ways leads: a room, an `Ending` or `FAULT`."""

    @property
    def text(self):
        lines = ['game "Maze"', f"players {self.players}", "state room: 0..9 = 0", "state spare: 0..1 = 0"]
        lines += ["state points[Player]: -9..9 = 0", "score p = points[p]", "play:", "    repeat:"]
        for room, (mover, exits) in enumerate(zip(self.movers, self.exits, strict=True)):
            pause = "roll" if mover is None else f"P{mover + 1} chooses"
            lines += [f"        {'elif' if room else 'if'} room == {room}:"]
            lines += [f"            {pause} way in 0..{len(exits) - 1}"]
            for way, target in enumerate(exits):
                lines += [f"            if way == {way}:", *(" " * 16 + line for line in _going(target))]
        return "\n".join(lines) + "\n"

    def value(self, side, worth, fault, endless=0, start=0, fixed=None):
        """What `side` can make sure of. `fixed` holds the ways of any rooms in which there is no choice."""
        own, other = (self._strategies(side, is_own, fixed or {}) for is_own in (True, False))
        return max(min(self._chain(a | b, worth, fault, endless, start) for b in other) for a in own)

    def _strategies(self, side, is_own, fixed):
        rooms = [r for r, mover in enumerate(self.movers) if mover is not None and (mover in side) == is_own]
        ways = ([fixed[room]] if room in fixed else range(len(self.exits[room])) for room in rooms)
        return [dict(zip(rooms, picks, strict=True)) for picks in product(*ways)]

    def _chain(self, ways, worth, fault, endless, start):
        """Takes the rooms out one at a time. Each row says where play goes from a room, and how likely."""
        rows = {"start": {start: Fraction(1)}}
        for room, exits in enumerate(self.exits):
            targets = [exits[ways[room]]] if room in ways else exits
            rows[room] = {target: Fraction(targets.count(target), len(targets)) for target in targets}
        for room in range(len(self.exits)):
            gone = rows.pop(room)
            leaving = 1 - gone.pop(room, 0)
            gone = {target: odds / leaving for target, odds in gone.items()} if leaving else {None: 1}
            for row in rows.values():
                if entering := row.pop(room, 0):
                    row.update(
                        {target: row.get(target, 0) + entering * odds for target, odds in gone.items()}
                    )
        special = {FAULT: fault, None: endless}
        return sum(
            odds * (special[end] if end in special else worth(end)) for end, odds in rows["start"].items()
        )

    @property
    def endings(self):
        """Those that can be reached."""
        found = [0]
        for place in found:
            if isinstance(place, int):
                found += [target for target in dict.fromkeys(self.exits[place]) if target not in found]
        return [place for place in found if isinstance(place, Ending)]


def has_won(ending, seat):
    return seat in _ENDINGS[ending.statement]


def _going(target):
    if target == FAULT:
        return ["spare = spare + 2"]
    if isinstance(target, Ending):
        return [*(f"points[P{s + 1}] = {score}" for s, score in enumerate(target.scores)), target.statement]
    return [f"room = {target}"]


def generate_maze(chance, players):
    rooms, luck, faults = chance.randint(2, 6), chance.choice([0, 0.3, 0.5]), chance.choice([0, 0, 0.1])
    statements = [text for text in _ENDINGS if players > 1 or text != "win P2"]

    def target():
        if chance.random() < faults:
            return FAULT
        if chance.random() < 0.65:
            return chance.randrange(rooms)
        statement = chance.choice([*statements, *statements[:2]])
        return Ending(statement, tuple(chance.randint(-5, 5) for _ in range(players)))

    movers = [None if chance.random() < luck else chance.randrange(players) for _ in range(rooms)]
    exits = [[target() for _ in range(chance.choice([2, 2, 3]))] for _ in range(rooms)]
    return Maze(players, movers, exits)
