"""Finds what a pick points at on the table: a line of a grid, or an entry of some state or zone."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

_LINES = ("column", "row")


class Line(NamedTuple):
    grid: str
    attribute: str


class Entry(NamedTuple):
    """Any other index is the chooser."""

    table: str
    axis: int


@lru_cache(maxsize=1_024)
def pointed_at(game: Game, choice: n.Choose, clause: n.Clause) -> Line | Entry | None:
    """By the first use that the rules make of it."""
    procedure = next(each for each in game.procedures if choice in each.walk())
    uses = _uses(game, procedure, game.meanings[clause.name], game.meanings.get(choice.who), set())
    return next(uses, None)


def _uses(
    game: Game, root: n.Node, pick: Symbol, chooser: Symbol | None, seen: set[Symbol]
) -> Iterator[Line | Entry]:
    seen.add(pick)
    for node in root.walk():
        if isinstance(node, n.Binary) and node.operator == "==":
            for side, other in ((node.left, node.right), (node.right, node.left)):
                if (
                    game.meanings.get(other) is pick
                    and isinstance(side, n.Attribute)
                    and side.name.word in _LINES
                ):
                    yield from _line(game, game.types[side.owner].plain.name, side.name.word)
        if not isinstance(node, n.Index | n.Apply) or not (symbol := game.named_by(node)):
            continue
        given = [
            game.meanings.get(each)
            for each in (node.indices if isinstance(node, n.Index) else node.arguments)
        ]
        if pick not in given:
            continue
        at = given.index(pick)
        if symbol.role is Role.TYPE:
            yield from _line(game, symbol.name, _LINES[at])
        elif isinstance(symbol.node, n.Define | n.Rule) and symbol.parameters[at] not in seen:
            inner = symbol.parameters[given.index(chooser)] if chooser and chooser in given else None
            yield from _uses(game, symbol.node, symbol.parameters[at], inner, seen)
        elif symbol.axes and game.symbols.get(symbol.name) is symbol and symbol.axes[at] != PLAYER:
            is_own = all(each is pick or (chooser and each is chooser) for each in given)
            yield from [Entry(symbol.name, at)] * is_own


def _line(game: Game, kind: str, attribute: str) -> Iterator[Line]:
    if kind in game.kinds and isinstance(game.kinds[kind].node, n.Grid):
        yield Line(kind, attribute)
