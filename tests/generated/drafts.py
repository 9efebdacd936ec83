"""Puts a whole rule file together, on one of several themes."""

from .card_games import CardDrafter, IntrigueDrafter
from .card_tables import CardTable, IntrigueTable, MixedTable
from .cups import CupDrafter
from .drafter import Drafter
from .foresight import ForesightDrafter
from .geometry import BoardTable
from .piles import PileDrafter, PileTable
from .rumours import RumourDrafter, RumourTable
from .scores import ScoreDrafter, ScoreTable
from .secrets import SecretDrafter, SecretTable
from .telltales import TelltaleDrafter, WagerDrafter
from .world import Builder

MAIN = "game.rules"
THEMES = {
    "anything": (Builder, Drafter),
    "piles": (PileTable, PileDrafter),
    "secrets": (SecretTable, SecretDrafter),
    "telltales": (SecretTable, TelltaleDrafter),
    "wagers": (SecretTable, WagerDrafter),
    "scores": (ScoreTable, ScoreDrafter),
    "boards": (BoardTable, Drafter),
    "foresight": (Builder, ForesightDrafter),
    "cards": (CardTable, CardDrafter),
    "mixed": (MixedTable, CardDrafter),
    "intrigue": (IntrigueTable, IntrigueDrafter),
    "rumours": (RumourTable, RumourDrafter),
    "cups": (SecretTable, CupDrafter),
}
"""Parts put together at random seldom stack two piles or pass a secret along, so some do little else."""


def draft(chance, theme=None):
    """The text of each of the game's files, by name. Its claims still compare with the gauge."""
    builder, drafter = THEMES[
        theme or chance.choices(list(THEMES), [28, 5, 12, 3, 1, 1, 7, 6, 30, 18, 15, 0, 0])[0]
    ]
    world = builder(chance).build()
    return {MAIN: "\n".join([*world.lines, *drafter(chance, world).declarations(), ""]), **world.files}
