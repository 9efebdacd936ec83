"""Reads a card sheet into the rows that the designer could have typed in the rule file."""

import csv
import io
import re
from collections.abc import Iterator

from rulecheck.diagnostics import Code, Diagnostic, Source, Span, error, listing, suggest
from rulecheck.syntax import nodes as n

_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:[.,]0{1,2})?")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

_Record = tuple[int, list[str]]


def read_sheet(source: Source, attributes: list[n.Parameter], problems: list[Diagnostic]) -> list[n.Row]:
    wanted = ["name", *(attribute.name.word for attribute in attributes)]
    (header_line, header), records = _table(source, wanted)
    columns = {}
    for title in [*wanted, "copies", "colour"]:
        places = [index for index, cell in enumerate(header) if _heading(cell) == _heading(title)]
        if len(places) > 1:
            raise error(
                Code.BAD_SHEET, _at(source, header_line), f"two columns are called `{title}`", "keep one"
            )
        if not places and title in wanted:
            titles = listing(filter(None, header))
            help = f"the first row must name the columns {listing(wanted)}; it has {titles}"
            raise error(Code.BAD_SHEET, _at(source, header_line), f"there is no column `{title}`", help)
        columns.update(dict.fromkeys(places, title))
    rows = []
    for line, record in records:
        if record == header:
            continue
        try:
            if any(record[len(header) :]):
                raise ValueError(
                    "this row has more cells than there are columns", "quote a cell that holds a comma"
                )
            cells = {title: record[index] if index < len(record) else "" for index, title in columns.items()}
            rows.append(_row(source, line, cells, attributes))
        except ValueError as problem:
            problems.append(Diagnostic(Code.BAD_SHEET, _at(source, line), *problem.args))
    if not records:
        raise error(
            Code.BAD_SHEET, _at(source, header_line), "the sheet lists nothing", "add a row for each kind"
        )
    return rows


def _heading(cell: str) -> str:
    return "_".join(cell.casefold().split())


def _table(source: Source, wanted: list[str]) -> tuple[_Record, list[_Record]]:
    """The header and the rows below it, by whichever separator shows the most of the wanted columns."""
    titles = {_heading(title) for title in wanted}
    best: tuple[int, _Record, list[_Record]] = (-1, (1, []), [])
    for separator in ",;\t|":
        records = list(_records(source, separator))
        for index, record in enumerate(records[:20]):
            found = len(titles & set(map(_heading, record[1])))
            if found > best[0]:
                best = (found, record, records[index + 1 :])
    return best[1], best[2]


def _records(source: Source, separator: str) -> Iterator[_Record]:
    reader = csv.reader(io.StringIO(source.text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [" ".join(cell.replace("\u200b", "").split()) for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as problem:
        raise error(
            Code.BAD_SHEET, _at(source, line), f"cannot read this row: {problem}", "check its quotes"
        ) from None


def _at(source: Source, line: int, cell: str = "") -> Span:
    text = source.line(line)
    start = sum(len(earlier) + 1 for earlier in source.text.split("\n", line)[: line - 1])
    column = max(0, text.find(cell))
    return Span(source, line, column + 1, start + column, start + column + len(cell or text))


def _row(source: Source, line: int, cells: dict[str, str], attributes: list[n.Parameter]) -> n.Row:
    if not cells["name"]:
        raise ValueError("this row has no name", "fill in the `name` column, or delete the row")
    copies = _number(_at(source, line), cells["copies"], "copies") if cells.get("copies") else None
    values = [
        _value(_at(source, line, cells[a.name.word]), cells[a.name.word], a.type, a.name.word)
        for a in attributes
    ]
    span = _at(source, line, cells["name"])
    # A column of that name may be the designer's own, such as a suit's colour, and is then left alone.
    colour = cells["colour"] if n.COLOUR.fullmatch(cells.get("colour", "")) else ""
    return n.Row(span, n.Name(span, cells["name"]), copies, values, colour)


def _number(span: Span, cell: str, title: str) -> n.Expr:
    text = cell.replace("\u2212", "-")
    if not _WHOLE_NUMBER.fullmatch(text):
        raise ValueError(f"`{cell}` in the column `{title}` is not a whole number", "write digits only")
    return n.Literal(span, int(re.split("[.,]", text)[0]))


def _value(span: Span, cell: str, written: n.TypeExpr, title: str) -> n.Expr:
    if isinstance(written, n.CollectionType):
        words = re.split(r" *[,;|] *", cell) if re.search("[,;|]", cell) else cell.split()
        return n.Listed(span, [_value(span, word, written.item, title) for word in words])
    if isinstance(written, n.OptionalType):
        blank = cell.casefold() in ("", "none")
        return n.Literal(span, None) if blank else _value(span, cell, written.inner, title)
    if not cell:
        raise ValueError(
            f"the column `{title}` is empty in this row", "fill it in, or put `?` after its type"
        )
    if isinstance(written, n.NamedType) and written.name.word == "bool":
        if cell.casefold() not in _TRUTH:
            help = suggest(cell, _TRUTH, "write true or false")
            raise ValueError(f"`{cell}` in the column `{title}` is neither true nor false", help)
        return n.Literal(span, _TRUTH[cell.casefold()])
    if isinstance(written, n.NumberType) or _WHOLE_NUMBER.fullmatch(cell):
        return _number(span, cell, title)
    return n.Name(span, cell) if cell.isidentifier() else n.Text(span, cell)
