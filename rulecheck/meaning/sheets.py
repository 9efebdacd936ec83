"""Reads a card sheet into the rows that the designer could have typed in the rule file."""

import re

from rulecheck.diagnostics import Code, Diagnostic, Source, Span, error, listing, suggest
from rulecheck.meaning.tables import Sheet, find_table, heading, place
from rulecheck.syntax import nodes as n
from rulecheck.syntax.workbooks import Covered, Spoiled

_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:[.,](?:0{1,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+")
_GROUPED = re.compile(r"[-+]?[0-9]{1,3}(?:[., '][0-9]{3})+")
_DATE = re.compile(r"[0-9]{1,4}[-/. ]+(?:[0-9]{1,2}[-/.][0-9]{1,4}|[A-Za-z]{3})|[A-Za-z]{3}-[0-9]{1,2}")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_TOTALS = ("total", "totals", "sum", "grand_total")


class _BadRow(Exception):
    """Holds the message and the help."""


def read_sheet(
    source: Source, attributes: list[n.Parameter], named_types: set[str], problems: list[Diagnostic]
) -> list[n.Row]:
    """In a column of one of the `named_types`, `7` is a value's name and not a number."""
    wanted = list(dict.fromkeys(["name", *(attribute.name.word for attribute in attributes)]))
    table = find_table(source, wanted)
    (header_line, header), columns = table.header, _columns(table, wanted)
    rows: list[n.Row] = []
    known = len(problems)
    for line, record in table.rows:
        cells = {title: record[index] if index < len(record) else "" for title, index in columns.items()}
        if record == header or _is_banner(list(cells.values())):
            continue
        try:
            # In a workbook, no cell can slip into the next column.
            if any(record[len(header) :]) and not table.source.worksheet:
                raise _BadRow(
                    "this row has more cells than there are columns", "quote a cell that holds a comma"
                )
            if line == table.rows[-1][0] and _is_total(cells, rows):
                help = "delete it; if it is a card, move it up"
                raise _BadRow("this row looks like a total, not like a card", help)
            rows.append(_row(table.source, line, cells, attributes, named_types))
        except _BadRow as problem:
            problems.append(Diagnostic(Code.BAD_SHEET, place(table.source, line), *problem.args))
    if not rows and len(problems) == known:
        where = place(table.source, header_line)
        raise error(Code.BAD_SHEET, where, "the sheet lists nothing", "add a row for each kind")
    return rows


def _columns(table: Sheet, wanted: list[str]) -> dict[str, int]:
    (line, header), columns = table.header, dict[str, int]()
    headings = list(map(heading, header))
    for title in [*wanted, "copies", "colour", "color"]:
        places = [index for index, found in enumerate(headings) if found == heading(title)]
        if any(heading(other) == heading(title) and other != title for other in wanted):
            places = [index for index in places if header[index] == title] or places
        if len(places) > 1 and (title != "color" or title in wanted):
            message = f"two columns are called `{title}`"
            raise error(Code.BAD_SHEET, place(table.source, line), message, "keep one")
        if not places and title in wanted:
            titles = listing(filter(None, header))
            help = f"the first row must name the columns {listing(wanted)}; it has {titles}"
            raise error(Code.BAD_SHEET, place(table.source, line), f"there is no column `{title}`", help)
        if places:
            columns[title] = places[0]
    return columns


def _is_banner(cells: list[str]) -> bool:
    """Whether the row is one cell merged across the table, as above a group of cards."""
    return sum(isinstance(cell, Covered) for cell in cells) >= max(1, len(cells) - 1)


def _is_total(cells: dict[str, str], earlier: list[n.Row]) -> bool:
    if heading(cells["name"]).rstrip(":") not in _TOTALS or len(earlier) < 2:
        return False
    copies = (row.copies.value or 0 if isinstance(row.copies, n.Literal) else 1 for row in earlier)
    return _whole(cells.get("copies", "")) == sum(copies)


def _row(
    source: Source, line: int, cells: dict[str, str], attributes: list[n.Parameter], named_types: set[str]
) -> n.Row:
    for title in ["name", "copies", *(attribute.name.word for attribute in attributes)]:
        if isinstance(cell := cells.get(title), Spoiled):
            raise _BadRow(f"the cell in the column `{title}` {cell.cause}", cell.help)
    if not cells["name"]:
        raise _BadRow("this row has no name", "fill in the `name` column, or delete the row")
    copies = _number(place(source, line), cells["copies"], "copies") if cells.get("copies") else None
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


def _whole(cell: str) -> int | None:
    text = cell.replace("\u2212", "-")
    if _SCIENTIFIC.fullmatch(text) and abs(number := float(text.replace(",", "."))) < 1_000:
        # A longer number has probably lost digits in this form.
        return int(number) if number.is_integer() else None
    return int(re.split("[.,]", text)[0]) if _WHOLE_NUMBER.fullmatch(text) else None


def _number(span: Span, cell: str, title: str) -> n.Expr:
    if (number := _whole(cell)) is not None:
        return n.Literal(span, number)
    help = "write digits only"
    if _GROUPED.fullmatch(cell):
        help = "write digits only: a mark before three digits means thousands in some countries only"
    elif _DATE.fullmatch(cell):
        help = "a spreadsheet program may have made a date of it: type the number again"
    raise _BadRow(f"`{cell}` in the column `{title}` is not a whole number", help)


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
        word = cell.casefold() if _whole(cell) is None else str(_whole(cell))
        if word not in _TRUTH:
            help = suggest(cell, _TRUTH, "write true or false")
            raise _BadRow(f"`{cell}` in the column `{title}` is neither true nor false", help)
        return n.Literal(span, _TRUTH[word])
    is_name = isinstance(written, n.NamedType) and written.name.word in named_types
    if isinstance(written, n.NumberType) or (_whole(cell) is not None and not is_name):
        return _number(span, cell, title)
    return n.Name(span, cell) if cell.isidentifier() else n.Text(span, cell)
