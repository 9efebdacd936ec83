"""Hypothesis strategies, for testing a game from your own test suite."""

import random

from hypothesis import strategies as st

from rulecheck.api import Game, Position

__all__ = ["plays"]


def plays(game: Game, max_steps: int = 5_000) -> st.SearchStrategy[list[Position]]:
    """Every position of a play, from the start to its end or to `max_steps`.

    Hypothesis draws the opening and a seed draws the rest, because it can draw only so much for one test.
    A failing play shrinks towards a shorter one.
    """

    def play(cut: int, opening: list[int], seed: int) -> list[Position]:
        chance, positions = random.Random(seed), [game.start()]
        for step in range(min(cut, max_steps)):
            options, weights = positions[-1].options, positions[-1].weights
            if not options:
                break
            pick = (
                options[opening[step] % len(options)]
                if step < len(opening)
                else chance.choices(options, weights)[0]
            )
            positions.append(positions[-1].apply(pick))
        return positions

    cuts = st.integers(0, 2 * max_steps)
    return st.builds(play, cuts, st.lists(st.integers(0, 255), max_size=40), st.integers(0, 2**32))
