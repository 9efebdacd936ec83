"""Checks maps, and what is declared on a grid."""

from rulecheck.diagnostics import Code, counted, error
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.pictures import picture_words
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import DIRECTION, many, named


def check_map(scope: Scope, node: n.Members) -> None:
    if not node.linked_by:
        return
    game, name = scope.world.game, node.name.word
    links = game.symbols.get(node.linked_by.word) or scope.find(node.linked_by)
    # The links name the places, so they are not checked from here.
    game.meanings[node.linked_by] = links
    if links.role is Role.UNREADABLE:
        return
    help = f"write `enum {node.linked_by.word}(one: {name}, other: {name})`, with a row for each link"
    if not isinstance(links.node, n.Members) or links.node.are_cards or links.node is node:
        help = f"name an enum such as `enum Route(one: {name}, other: {name})`, with a row for each link"
        raise error(Code.WRONG_TYPE, node.linked_by.span, f"`{links.name}` is not an enum of links", help)
    if len(ends := end_attributes(links.node, name)) != 2:
        message = f"a link has two ends, but `{links.name}` has {counted(len(ends), f'`{name}` attribute')}"
        if any(_may_be_none(attribute.type, name) for attribute in links.node.attributes):
            help = f"an end is never `none`, so write `{name}` without the `?`"
        raise error(Code.BAD_DECLARATION, node.linked_by.span, message, help)
    if game.board_of(links.name) != name:
        message = f"`{links.name}` already links `{game.board_of(links.name)}`"
        raise error(Code.BAD_DECLARATION, node.linked_by.span, message, "give each map an enum of its own")


def check_ends(game: Game, links: n.Members, row: n.Row) -> None:
    """Said before the types are checked, whose advice would be to allow `none`."""
    board = game.board_of(links.name.word)
    for place in end_attributes(links, board) if board else []:
        if isinstance(end := row.values[place], n.Literal) and end.value is None:
            message = f"`{row.name.word}` leads nowhere: it has no `{links.attributes[place].name.word}`"
            raise error(Code.BAD_CONSTANT, end.span, message, f"name a `{board}` at each end")


def _may_be_none(type: n.TypeExpr, places: str) -> bool:
    return isinstance(type, n.OptionalType) and type.inner.span.text == places


def end_attributes(links: n.Members, places: str) -> list[int]:
    types = (attribute.type for attribute in links.attributes)
    return [
        place
        for place, type in enumerate(types)
        if isinstance(type, n.NamedType) and type.name.word == places
    ]


def add_ends(game: Game, node: n.Members) -> None:
    if board := game.board_of(node.name.word):
        game.kinds[node.name.word].attributes.setdefault("ends", many(named(board)))


def check_links(scope: Scope, node: n.Links) -> None:
    game, grid = scope.world.game, _grid(scope, node.grid)
    game.kinds[node.name.word].attributes["ends"] = many(grid.type)
    if grid.role is Role.TYPE and (first := game.links_of(grid.name)) != node.name.word:
        message = f"the links of `{grid.name}` are already called `{first}`"
        raise error(Code.DUPLICATE_NAME, node.name.span, message, "use that type")


def check_pattern(scope: Scope, node: n.Pattern) -> None:
    grid = _grid(scope, node.grid)
    marks = [word for row in picture_words(node, node.rows) for word in row if word.word != "."]
    attributes = scope.world.game.kinds[node.name.word].attributes
    has_hexes = isinstance(grid.node, n.Grid) and grid.node.cells == "hexagonal"
    attributes.update(cells=many(grid.type), facing=scope.world.compass() if has_hexes else DIRECTION)
    for mark in marks or [node.name]:
        if not marks or not mark.word.isidentifier() or mark.word in ("cells", "facing"):
            help = "mark the pattern's cells with letters, and the others with `.`"
            raise error(Code.BAD_PICTURE, mark.span, f"`{mark.word}` names no cell of a pattern", help)
        attributes[mark.word] = many(grid.type) if mark.word in attributes else grid.type


def _grid(scope: Scope, name: n.Name) -> Symbol:
    grid = scope.find(name)
    if not isinstance(grid.node, n.Grid) and grid.role is not Role.UNREADABLE:
        links = grid.node.linked_by if isinstance(grid.node, n.Members) else None
        help = f"name a `grid` here{f'; the links of this map are `{links.word}`' if links else ''}"
        raise error(Code.WRONG_TYPE, name.span, f"`{grid.name}` is not a grid", help)
    return grid
