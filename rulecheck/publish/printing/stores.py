"""Sorts a game's state into what is printed on a board and what needs pieces."""

from collections import Counter
from functools import lru_cache

from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import Translator
from rulecheck.machine.expr import Const
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Game, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type


def changing(parts: Components) -> list[tuple[n.State, Table]]:
    """The state that players keep track of."""
    game = parts.game
    nodes = (node for node in game.all(n.State) if game.meanings[node.name] in _assigned(game))
    return [(node, parts.state(game.meanings[node.name])) for node in nodes if not node.is_unlisted]


def terrain(parts: Components, kind: str) -> list[tuple[Table, list[Value]]]:
    """The state on these places or links that no rule changes, with its values."""
    game, found = parts.game, []
    for node in game.all(n.State):
        symbol = game.meanings[node.name]
        is_fixed = symbol not in _assigned(game) and node.visibility is n.Visibility.PUBLIC
        if is_fixed and not node.is_unlisted and [axis.name for axis in symbol.axes] == [kind]:
            table = parts.state(symbol)
            found += [(table, values)] if (values := painted(parts, node, table)) else []
    return found


def painted(parts: Components, node: n.State, table: Table) -> list[Value]:
    """Each entry of the picture that it starts as. Nothing if there is none, or it depends on other state."""
    if node.initial not in parts.game.pictures:
        return []
    cells = Translator(parts, Context()).picture(node.initial, table)
    values = [cell.value for cell in cells if isinstance(cell, Const)]
    return values if len(values) == table.size else []


def stock_of(parts: Components, type: Type) -> Counter[int]:
    """How many of each piece of a type the zones start with."""
    game, stock = parts.game, Counter[int]()
    for node in game.all(n.Zone):
        if game.types[node.type] == type:
            zone = parts.zone(game.meanings[node.name])
            for slots in map(zone.count_slots, range(zone.rows)):
                held = (parts.machine.initial[slot] for slot in slots)
                stock.update(dict(zip(zone.kinds, held, strict=True)))
    return stock


def is_rolled(game: Game, type: Type) -> bool:
    """Whether its values are the faces of a die."""
    return any(game.meanings[die.name].type == type for die in game.all(n.Die))


def board_under(game: Game, table: Table) -> tuple[str, str]:
    """The board that it lies on, and the type of its places or links. Both are empty if there is none."""
    for kind in (axis.type.name for axis in table.axes if axis.type.name in game.kinds):
        if board := kind if game.kinds[kind].is_board else game.board_of(kind):
            return board, kind
    return "", ""


@lru_cache(maxsize=8)
def _assigned(game: Game) -> set[Symbol | None]:
    statements = (node for rule in game.procedures for node in rule.walk())
    targets = (node.target for node in statements if isinstance(node, n.Assign))
    return {game.meanings.get(t.name if isinstance(t, n.Index) else t) for t in targets}
