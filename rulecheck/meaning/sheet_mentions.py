"""Finds the values that a game refers to by name, before its names have been resolved."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rulecheck.diagnostics import RulesError
from rulecheck.meaning.game import Game
from rulecheck.meaning.sheet_layout import cell_at, find_layout, heading
from rulecheck.syntax import nodes as n
from rulecheck.syntax.files import read_beside


def mentioned_values(game: Game, kind: str) -> set[str]:
    """Every word of the rules, or of a sheet's column of that kind, that could name one of its values."""
    nodes = [node for declaration in game.declarations for node in declaration.walk()]
    prose = [node.prose for node in nodes if isinstance(node, n.Described) and node.prose]
    nodes += [node for text in prose for node in text.walk()]
    not_values: set[n.Node | None] = set()
    declared = set()
    for node in nodes:
        name = node.function if isinstance(node, n.Comprehension) else getattr(node, "name", None)
        not_values.add(name)
        if name and isinstance(node, n.NamedDeclaration | n.Clause | n.Parameter | n.Draw):
            declared.add(name.word)
    words = {node.word for node in nodes if isinstance(node, n.Name) and node not in not_values}
    words |= {node.value for node in nodes if isinstance(node, n.Text)}
    return (words - declared).union(*(_in_sheet(game, members, kind) for members in game.all(n.Members)))


def _in_sheet(game: Game, members: n.Members, kind: str) -> Iterator[str]:
    titles = {
        heading(attribute.name.word)
        for attribute in members.attributes
        if any(isinstance(node, n.Name) and node.word == kind for node in attribute.type.walk())
    }
    if not (members.sheet and titles):
        return
    # A sheet that cannot be read is reported when its own turn comes.
    with suppress(RulesError):
        source = read_beside(members.sheet.value, members.sheet.span, Path(game.source.path).parent)
        sheet = find_layout(source, ["name", *(attribute.name.word for attribute in members.attributes)])
        columns = [index for index, title in enumerate(sheet.header[1]) if heading(title) in titles]
        for cell in (cell_at(record, index) for _, record in sheet.rows for index in columns):
            yield from [cell, *re.split(r" *[,;|] *", cell), *cell.split()]
