"""Reads a card sheet into the rows that the designer could have typed in the rule file."""

import re
from dataclasses import replace
from functools import cache

from rulecheck.diagnostics import Code, Diagnostic, Source, Span, error, listing, suggest
from rulecheck.meaning.game import Game
from rulecheck.meaning.sheet_copies import RENAME, copies_columns, holding_counts, near_misses
from rulecheck.meaning.sheet_layout import Sheet, cell_at, find_layout, heading, place
from rulecheck.meaning.sheet_mentions import mentioned_values
from rulecheck.meaning.sheet_numbers import ERROR, GROUPED, coordinate, how_many, whole
from rulecheck.meaning.sheet_totals import Columns, without_totals
from rulecheck.syntax import nodes as n
from rulecheck.syntax.workbooks import Covered, Record, Spoiled

_DATE = re.compile(
    r"[0-9]{1,4}[-/. ]+(?:[0-9]{1,2}[-/.][0-9]{1,4}|(?!pcs|pts)[A-Za-z]{3})|[A-Za-z]{3}-[0-9]{1,2}"
)
_NEGATIVE = re.compile(r"\([0-9]+\)|[0-9]+-")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class _BadRow(Exception):
    """Holds the message and the help."""


def read_sheet(source: Source, node: n.Members, game: Game, problems: list[Diagnostic]) -> list[n.Row]:
    wanted = list(dict.fromkeys(["name", *(attribute.name.word for attribute in node.attributes)]))
    sheet = find_layout(source, wanted)
    (header_line, header), columns, known = sheet.header, _columns(sheet, wanted), len(problems)
    records, copies = _cards(sheet, columns, node, game, problems)
    # In a column of one of these types, `7` is a value's name and not a number.
    named_types = {members.name.word for members in game.all(n.Members)}
    maps = {m.name.word for m in game.all(n.Members) if m.linked_by and m.linked_by.word == node.name.word}
    is_drawn = any(any(_point_cells(header, record)) for _, record in records) if node.linked_by else False
    rows: list[n.Row] = []
    for line, record in records:
        cells = {title: cell_at(record, index) for title, index in columns.items()}
        try:
            # In a workbook, no cell can slip into the next column.
            if any(record[len(header) :]) and not sheet.source.worksheet:
                raise _BadRow(
                    "this row has more cells than there are columns", "quote a cell that holds a comma"
                )
            if sum(map(bool, record)) == 1 and len(_required(node)) > 1:
                help = "delete it if it is a note or a heading; if it is a card, fill in its other cells"
                raise _BadRow("this row has only one cell filled in", help)
            _require_ends(node, cells, maps)
            counts = [(header[index], cell_at(record, index)) for index in copies]
            rows.append(row := _row(sheet.source, line, cells, counts, node.attributes, named_types))
            row.point = _point(header, record, is_drawn) if node.linked_by else None
        except _BadRow as problem:
            problems.append(Diagnostic(Code.BAD_SHEET, place(sheet.source, line), *problem.args))
    if not rows and len(problems) == known:
        where = place(sheet.source, header_line)
        raise error(Code.BAD_SHEET, where, "the sheet lists nothing", "add a row for each kind")
    return rows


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
    read = list(columns.values())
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
    return [a.name.word for a in node.attributes if isinstance(a.type, n.NamedType | n.NumberType)]


def _require_ends(node: n.Members, cells: dict[str, str], maps: set[str]) -> None:
    for end in node.attributes:
        if isinstance(end.type, n.NamedType) and end.type.name.word in maps and not cells[end.name.word]:
            message = f"this link leads nowhere: the column `{end.name.word}` is empty"
            raise _BadRow(message, f"name a `{end.type.name.word}` at each end, or delete the row")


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
    named_types: set[str],
) -> n.Row:
    for title, cell in [
        ("name", cells["name"]),
        *counts,
        *((a.name.word, cells[a.name.word]) for a in attributes),
    ]:
        if isinstance(cell, Spoiled):
            raise _BadRow(f"the cell in the column `{title}` {cell.cause}", cell.help)
    if not cells["name"]:
        raise _BadRow("this row has no name", "fill in the `name` column, or delete the row")
    copies = _copies(place(source, line), counts)
    values = [
        _value(place(source, line, cells[a.name.word]), cells[a.name.word], a.type, a.name.word, named_types)
        for a in attributes
    ]
    span = place(source, line, cells["name"])
    # A column of that name may be the designer's own, such as a suit's colour, and is then left alone.
    colour = cells.get("colour") or cells.get("color", "")
    return n.Row(
        span, n.Name(span, cells["name"]), copies, values, colour if n.COLOUR.fullmatch(colour) else ""
    )


def _point(header: list[str], record: list[str], is_drawn: bool) -> tuple[float, float] | None:
    """`is_drawn` says that other rows have a point, so that one without may well be a note."""
    cells = _point_cells(header, record)
    if not any(cells):
        if is_drawn:
            help = "say where it is drawn, as for the others; if this row is a note, delete it"
            raise _BadRow("this place has no `x` and `y`", help)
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
        raise _BadRow(message, "give two numbers, `x` and `y`, to say where the place is drawn")
    return number


def _copies(span: Span, counts: list[tuple[str, str]]) -> n.Expr | None:
    """`counts` has the heading and the cell of each column of copies."""
    said: dict[int, str] = {}
    for title, cell in counts:
        is_certain = heading(title) == "copies"
        if (number := how_many(cell or "1")) is None:
            raise (
                _not_whole(cell, title)
                if is_certain
                else _not_whole(cell, title, f"write digits only; {RENAME}")
            )
        if number < 0 and not is_certain:
            raise _BadRow(f"`{cell}` in the column `{title}` is not a possible number of copies", RENAME)
        said.setdefault(number, f"`{title}` says {cell}" if cell else f"`{title}` is empty, which means 1")
    if len(said) > 1:
        message = f"the columns disagree on the number of copies: {listing(said.values())}"
        raise _BadRow(message, "make them agree, or call only the right one `copies`")
    return n.Literal(span, next(iter(said))) if any(cell for _, cell in counts) else None


def _not_whole(cell: str, title: str, help: str = "write digits only") -> _BadRow:
    if GROUPED.fullmatch(cell):
        help = "write digits only: a mark before three digits means thousands in some countries only"
    elif ERROR.fullmatch(cell):
        help = "this is a spreadsheet program's error: mend the formula, and export the sheet again"
    elif _NEGATIVE.fullmatch(cell):
        help = f"if it is below zero, write `-{cell.strip('()-')}`"
    elif _DATE.fullmatch(cell):
        help = "a spreadsheet program may have made a date of it: type the number again"
    return _BadRow(f"`{cell}` in the column `{title}` is not a whole number", help)


def _value(span: Span, cell: str, written: n.TypeExpr, title: str, named_types: set[str]) -> n.Expr:
    if isinstance(written, n.CollectionType):
        words = re.split(r" *[,;|] *", cell) if re.search("[,;|]", cell) else cell.split()
        if not isinstance(written.item, n.OptionalType):
            words = list(filter(None, words))
        return n.Listed(span, [_value(span, word, written.item, title, named_types) for word in words])
    if isinstance(written, n.OptionalType):
        blank = cell.casefold() in ("", "none")
        return n.Literal(span, None) if blank else _value(span, cell, written.inner, title, named_types)
    if not cell:
        raise _BadRow(f"the column `{title}` is empty in this row", "fill it in, or put `?` after its type")
    if isinstance(written, n.NamedType) and written.name.word == "bool":
        word = cell.casefold() if whole(cell) is None else str(whole(cell))
        if word not in _TRUTH:
            help = suggest(cell, _TRUTH, "write true or false")
            raise _BadRow(f"`{cell}` in the column `{title}` is neither true nor false", help)
        return n.Literal(span, _TRUTH[word])
    is_name = isinstance(written, n.NamedType) and written.name.word in named_types
    if isinstance(written, n.NumberType) or (whole(cell) is not None and not is_name):
        if (number := whole(cell)) is None:
            raise _not_whole(cell, title)
        return n.Literal(span, number)
    return n.Name(span, cell) if cell.isidentifier() else n.Text(span, cell)
