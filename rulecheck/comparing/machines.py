"""Lowers a version for comparing: without its claims, and if need be with some settings left open."""

from collections.abc import Collection
from dataclasses import replace

from rulecheck.lowering.lower import assemble, components
from rulecheck.machine.program import Machine, Settings
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


def playable(game: Game, settings: Settings) -> Machine:
    return with_open_settings(game, settings, ())[0]


def with_open_settings(
    game: Game, settings: Settings, left_open: Collection[str]
) -> tuple[Machine, dict[Table, str]]:
    """A machine to read and not to play, and the table of each open setting that the rules mention."""
    kept = [node for node in game.declarations if not isinstance(node, n.Claim | n.Example | n.Expect)]
    parts = components(replace(game, declarations=kept), settings, left_open=left_open)
    return assemble(parts, for_comparing=True), parts.open
