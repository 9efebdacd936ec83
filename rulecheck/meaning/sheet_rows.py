"""Reads a card sheet into the rows that the designer could have typed in the rule file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from rulecheck.diagnostics import Code, Diagnostic, RulesError, Source, Span, error, listing
from rulecheck.meaning.game import Game
from rulecheck.meaning.sheet_cells import DASHES, BadRow, NamedTypes, cell_value, not_whole
from rulecheck.meaning.sheet_copies import RENAME, copies_columns, holding_counts, near_misses
from rulecheck.meaning.sheet_layout import Sheet, cell_at, find_layout, heading, place
from rulecheck.meaning.sheet_mentions import mentioned_values
from rulecheck.meaning.sheet_numbers import coordinate, how_many
from rulecheck.meaning.sheet_totals import Columns, without_totals
from rulecheck.syntax import nodes as n
from rulecheck.syntax.files import read_beside
from rulecheck.syntax.workbooks import Covered, Record, Spoiled


def read_sheet(source: Source, node: n.Members, game: Game, problems: list[Diagnostic]) -> list[n.Row]:
    wanted = list(dict.fromkeys(["name", *(attribute.name.word for attribute in node.attributes)]))
    sheet = find_layout(source, wanted)
    (header_line, header), columns, known = sheet.header, _columns(sheet, wanted), len(problems)
    records, copies = _cards(sheet, columns, node, game, problems)
    # In a column of one of these types, `7` is a value's name and not a number.
    named_types = {members.name.word: _names(members, game) for members in game.all(n.Members)}
    maps = {m.name.word for m in game.all(n.Members) if m.linked_by and m.linked_by.word == node.name.word}
    is_drawn = any(any(_point_cells(header, record)) for _, record in records) if node.linked_by else False
    rows: list[n.Row] = []
    for line, record in records:
        cells = {title: cell_at(record, index) for title, index in columns.items()}
        try:
            # In a workbook, no cell can slip into the next column.
            if any(record[len(header) :]) and not sheet.source.worksheet:
                raise BadRow(
                    "this row has more cells than there are columns", "quote a cell that holds a comma"
                )
            # Empty entries count as 0, so a note would pass for a card that costs nothing.
            has_entries = any(attribute.axes for attribute in node.attributes)
            if sum(map(bool, record)) == 1 and (len(_required(node)) > 1 or has_entries):
                help = "delete it if it is a note or a heading; if it is a card, fill in its other cells"
                raise BadRow("this row has only one cell filled in", help)
            _require_ends(node, cells, maps)
            counts = [(header[index], cell_at(record, index)) for index in copies]
            rows.append(row := _row(sheet.source, line, cells, counts, node.attributes, named_types))
            text = cells.get("text", "")
            # The column is optional, so what cannot be read in it is left out and not refused.
            row.text = "" if "text" in wanted or isinstance(text, Spoiled) or text in DASHES else text
            row.point = _point(header, record, is_drawn) if node.linked_by else None
        except BadRow as problem:
            problems.append(Diagnostic(Code.BAD_SHEET, place(sheet.source, line), *problem.args))
    if not rows and len(problems) == known:
        where = place(sheet.source, header_line)
        raise error(Code.BAD_SHEET, where, "the sheet lists nothing", "add a row for each kind")
    return rows


def _names(node: n.Members, game: Game) -> Callable[[], set[str]]:
    """Those of a type's values, whose own sheet may not have been read yet."""

    def read() -> set[str]:
        if node.rows or not node.sheet:
            return {row.name.word for row in node.rows}
        with suppress(RulesError):
            sheet = find_layout(
                read_beside(node.sheet.value, node.sheet.span, Path(game.source.path).parent), ["name"]
            )
            column = _columns(sheet, ["name"])["name"]
            return {cell_at(record, column) for _, record in sheet.rows}
        return set()

    return cache(read)


def _columns(sheet: Sheet, wanted: list[str]) -> dict[str, int]:
    (line, header), columns = sheet.header, dict[str, int]()
    if not header:
        help = f"save it again, with a row of headings ({listing(wanted)}) and a row for each kind"
        raise error(Code.BAD_SHEET, place(sheet.source, line), "the sheet is empty", help)
    headings = list(map(heading, header))
    for title in [*wanted, "colour", "color"]:
        places = [index for index, found in enumerate(headings) if found == heading(title)]
        if any(heading(other) == heading(title) and other != title for other in wanted):
            places = [index for index in places if header[index] == title] or places
        if len(places) > 1 and (title != "color" or title in wanted):
            message = f"two columns are called `{title}`"
            raise error(Code.BAD_SHEET, place(sheet.source, line), message, "keep one")
        if not places and title in wanted:
            titles = listing(filter(None, header))
            help = f"the first row must name the columns {listing(wanted)}; it has {titles}"
            raise error(Code.BAD_SHEET, place(sheet.source, line), f"there is no column `{title}`", help)
        if places:
            columns[title] = places[0]
    if "text" in headings:
        columns.setdefault("text", headings.index("text"))
    return columns


def _cards(
    sheet: Sheet, columns: dict[str, int], node: n.Members, game: Game, problems: list[Diagnostic]
) -> tuple[list[Record], list[int]]:
    """The rows that are no heading or total, and the columns that give their copies."""
    header, titles = sheet.header[1], [attribute.name.word for attribute in node.attributes]
    sheet = replace(sheet, rows=[row for row in sheet.rows if row[1] != header])
    copies = copies_columns(sheet, titles)
    if not node.are_cards:
        # An enum has no copies. It is told so only if its sheet asks for them by that very word.
        copies = [index for index in copies if heading(header[index]) == "copies" and "copies" not in titles]
    read = [index for title, index in columns.items() if title != "text" or title in titles]
    sheet = replace(sheet, rows=[row for row in sheet.rows if not _is_banner(row[1], read, copies)])
    required = _required(node)
    roles = Columns(columns["name"], [columns[t] for t in titles], [columns[t] for t in required], copies)
    mentioned = cache(lambda: mentioned_values(game, node.name.word))
    cards = without_totals(sheet, roles, node.name.word, lambda name: name in mentioned(), problems)
    copies = holding_counts(sheet, copies, cards)
    if node.are_cards and not copies:
        problems += near_misses(sheet, titles, node.name.word, cards)
    return cards, copies


def _required(node: n.Members) -> list[str]:
    """The attributes whose cells may not be empty."""
    return [
        a.name.word for a in node.attributes if isinstance(a.type, n.NamedType | n.NumberType) and not a.axes
    ]


def _require_ends(node: n.Members, cells: dict[str, str], maps: set[str]) -> None:
    for end in node.attributes:
        if isinstance(end.type, n.NamedType) and end.type.name.word in maps and not cells[end.name.word]:
            message = f"this link leads nowhere: the column `{end.name.word}` is empty"
            raise BadRow(message, f"name a `{end.type.name.word}` at each end, or delete the row")


def _is_banner(record: list[str], read: list[int], copies: list[int]) -> bool:
    """Whether the row is one cell merged across the columns that are read, as above a group of cards."""
    covered = {index for index in [*read, *copies] if isinstance(cell_at(record, index), Covered)}
    return len(covered) >= max(1, len({*read, *(i for i in copies if cell_at(record, i)), *covered}) - 1)


def _row(
    source: Source,
    line: int,
    cells: dict[str, str],
    counts: list[tuple[str, str]],
    attributes: list[n.Parameter],
    named_types: NamedTypes,
) -> n.Row:
    for title, cell in [
        ("name", cells["name"]),
        *counts,
        *((a.name.word, cells[a.name.word]) for a in attributes),
    ]:
        if isinstance(cell, Spoiled):
            raise BadRow(f"the cell in the column `{title}` {cell.cause}", cell.help)
    if not cells["name"]:
        raise BadRow("this row has no name", "fill in the `name` column, or delete the row")
    copies = _copies(place(source, line), counts)
    values = [
        cell_value(
            place(source, line, cell), _or_zero(cell, a, named_types), a.type, a.name.word, named_types
        )
        for a in attributes
        for cell in [cells[a.name.word]]
    ]
    span = place(source, line, cells["name"])
    # A column of that name may be the designer's own, such as a suit's colour, and is then left alone.
    colour = cells.get("colour") or cells.get("color", "")
    return n.Row(
        span, n.Name(span, cells["name"]), copies, values, colour if n.COLOUR.fullmatch(colour) else ""
    )


def _or_zero(cell: str, attribute: n.Parameter, named_types: NamedTypes) -> str:
    """Sheets leave the entries of a cost empty, or put a dash, where they are 0."""
    type = attribute.type
    is_counted = isinstance(type, n.NumberType) or (
        isinstance(type, n.NamedType) and type.name.word not in named_types
    )
    return "0" if attribute.axes and is_counted and cell in ("", *DASHES) else cell


def _point(header: list[str], record: list[str], is_drawn: bool) -> tuple[float, float] | None:
    """`is_drawn` says that other rows have a point, so that one without may well be a note."""
    cells = _point_cells(header, record)
    if not any(cells):
        if is_drawn:
            help = "say where it is drawn, as for the others; if this row is a note, delete it"
            raise BadRow("this place has no `x` and `y`", help)
        return None
    return _coordinate(cells[0], "x"), _coordinate(cells[1], "y")


def _point_cells(header: list[str], record: list[str]) -> list[str]:
    cells = {heading(title): cell_at(record, index) for index, title in enumerate(header)}
    return [cells.get(title, "") for title in "xy"]


def _coordinate(cell: str, title: str) -> float:
    if (number := coordinate(cell)) is None:
        message = (
            f"`{cell}` in the column `{title}` is not a number" if cell else f"this place has no `{title}`"
        )
        raise BadRow(message, "give two numbers, `x` and `y`, to say where the place is drawn")
    return number


def _copies(span: Span, counts: list[tuple[str, str]]) -> n.Expr | None:
    """`counts` has the heading and the cell of each column of copies."""
    said: dict[int, str] = {}
    for title, cell in counts:
        is_certain = heading(title) == "copies"
        if (number := how_many(cell or "1")) is None:
            raise (
                not_whole(cell, title)
                if is_certain
                else not_whole(cell, title, f"write digits only; {RENAME}")
            )
        if number < 0 and not is_certain:
            raise BadRow(f"`{cell}` in the column `{title}` is not a possible number of copies", RENAME)
        said.setdefault(number, f"`{title}` says {cell}" if cell else f"`{title}` is empty, which means 1")
    if len(said) > 1:
        message = f"the columns disagree on the number of copies: {listing(said.values())}"
        raise BadRow(message, "make them agree, or call only the right one `copies`")
    return n.Literal(span, next(iter(said))) if any(cell for _, cell in counts) else None
