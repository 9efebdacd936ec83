"""The `leak` check by brute force: plays that look the same to a player, and then ask different things.

The manual leaves a little open about what looks the same, so there are two tests. A pair that is surely a
leak refutes a proof, and the pair shown for a violation must at least possibly be one.
"""

from collections import defaultdict
from itertools import combinations

from .observers import Event, Look


def sure_leak(tree):
    """A seat and two positions, or None."""
    turns = defaultdict(dict)
    for position in tree.positions.values():
        for seat, known in position.knowledge.items():
            if known.can_tell and position.mover:
                turns[seat, known.history[:-1]].setdefault(known.history[-1], position)
    pairs = ((seat, *pair) for (seat, _), found in turns.items() for pair in combinations(found.values(), 2))
    return next(pairs, None) or next(_telling_pauses(tree, turns), None)


def _telling_pauses(tree, turns):
    """A player is asked, and once they have answered, all is as in a play that went on without asking."""
    for after in tree.positions.values():
        stopped = tree.positions[after.picks[:-1]]
        for seat in after.knowledge if after.picks else ():
            for ahead in turns.get((seat, _without_the_question(stopped, after, seat)), {}).values():
                if ahead.mover != stopped.mover and _question(ahead) != _question(stopped):
                    yield seat, stopped, ahead


def _question(position):
    """Two that differ are surely on different lines."""
    known = position.knowledge.get(position.mover)
    return known and (known.history[-1].question or "a menu")


def _without_the_question(stopped, after, seat):
    """The seat's history up to its look after the answer. None unless a player is asked in the open."""
    before, now = stopped.knowledge[seat], after.knowledge[seat]
    if stopped.mover not in stopped.knowledge or before.is_together or not now.can_tell:
        return None
    return before.history[:-2] + now.history[len(before.history) + 1 : -1]


def may_be_a_telling_pause(stopped, answered, ahead):
    """`answered` holds the positions that the pause can lead to."""
    return stopped.mover != ahead.mover and any(
        [*map(_gist, _news(history))] == [*map(_gist, _news(ahead.knowledge[seat].history[:-1]))]
        for after in answered
        for seat in after.knowledge
        if ahead.knowledge and (history := _without_the_question(stopped, after, seat))
    )


def may_be_a_leak(one, other):
    def parts(known):
        *earlier, turn = map(_gist, _news(known.history))
        return earlier, turn

    both = [(known, other.knowledge[seat]) for seat, known in one.knowledge.items() if other.knowledge]
    told = [(parts(mine), parts(theirs)) for mine, theirs in both if mine.can_tell and theirs.can_tell]
    return any(mine[0] == theirs[0] and mine[1] != theirs[1] for mine, theirs in told)


def _news(history):
    """Without each look that shows nothing new, such as the one at the end of an empty `together`."""
    table = None
    for seen in history:
        if seen != table:
            yield seen
        table = seen if isinstance(seen, Look) else table


def _gist(seen):
    return seen._replace(detail=None) if isinstance(seen, Event) else seen
