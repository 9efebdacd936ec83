"""Finds the cells of the sheets that an edit changed, among those that the game reads."""

from collections.abc import Iterator

from rulecheck.comparing.results import CellChange
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.meaning.sheet_entries import index_of
from rulecheck.syntax import nodes as n


def changed_cells(old: Game, new: Game) -> list[CellChange]:
    """A sheet is known by its type, or by its file if the type was renamed. A row is known by its name."""
    earlier, found = [node for node in old.all(n.Members) if node.sheet], list[CellChange]()
    for node in (node for node in new.all(n.Members) if node.sheet):
        partners = [other for other in earlier if other.name.word == node.name.word]
        partners += [other for other in earlier if _sheet(other) == _sheet(node)]
        if partners:
            changes = _changes(_sheet(node), _cells(old, partners[0]), _cells(new, node))
            # Two types may read the same sheet.
            found += [change for change in changes if change not in found]
    return found


def _sheet(node: n.Members) -> str:
    assert node.sheet
    return node.sheet.value


def _changes(
    sheet: str, old: dict[str, dict[str, str]], new: dict[str, dict[str, str]]
) -> Iterator[CellChange]:
    for row, cells in new.items():
        if row not in old:
            yield CellChange(sheet, row, "added")
            continue
        for column, value in cells.items():
            if old[row].get(column, value) != value:
                yield CellChange(sheet, row, "changed", column, old[row][column], value)
    yield from (CellChange(sheet, row, "removed") for row in old if row not in new)


def _cells(game: Game, node: n.Members) -> dict[str, dict[str, str]]:
    """They are spelt as they were understood, so that `yes` for `true` is no change."""
    rows = {}
    for row in node.rows:
        cells = {"copies": _spelt(row.copies) if row.copies else "1", "text": row.text, "colour": row.colour}
        if node.linked_by:
            cells |= zip("xy", (f"{at:.12g}" for at in row.point) if row.point else ("", ""), strict=True)
        for attribute, value in zip(node.attributes, row.values, strict=True):
            if attribute.axes and isinstance(value, n.Listed):
                columns = (f"{attribute.name.word}[{index}]" for index in index_of(game, attribute).members)
                cells |= zip(columns, map(_spelt, value.items), strict=True)
            else:
                cells[attribute.name.word] = _spelt(value)
        rows[row.name.word] = cells
    return rows


def _spelt(value: n.Expr) -> str:
    if isinstance(value, n.Listed):
        return ", ".join(map(_spelt, value.items))
    if isinstance(value, n.Literal | n.Text):
        return spell(value.value)
    assert isinstance(value, n.Name)
    return value.word
