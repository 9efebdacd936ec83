"""Finds where the cards are in a sheet: its worksheet or separator, its header and its rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rulecheck.diagnostics import Code, RulesError, Source, Span, error, listing
from rulecheck.syntax.workbooks import Record, Workbook, plain_cell

MOST_ROWS = 10_000
_DEEPEST_HEADER = 100
_NAMED_SEPARATOR = re.compile(r'"?sep=([^"\n])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Sheet:
    source: Source
    header: Record
    rows: list[Record]


def heading(cell: str) -> str:
    return "_".join(cell.casefold().replace("-", " ").split())


def words_of(cell: str) -> list[str]:
    """`#Cards`, `No. cards` and `numCards` each have two."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", re.sub("[#\u2116]", " number ", cell))
    return re.findall(r"[^\W_]+", spaced.casefold())


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def cell_at(record: list[str], index: int) -> str:
    return record[index] if index < len(record) else ""


def place(source: Source, line: int, cell: str = "") -> Span:
    text = source.line(line)
    start = source.line_starts[line - 1] + max(0, text.find(cell))
    return source.span(start, start + len(cell or text))


def find_layout(source: Source, titles: list[str]) -> Sheet:
    """The header is the first row that shows the most of the titles."""
    wanted = set(map(heading, titles))
    if isinstance(source, Workbook):
        source, records = _worksheet(source, wanted)
    else:
        named = _NAMED_SEPARATOR.match(source.text)
        separators = named[1] + ",;\t|" if named else ",;\t|"
        separator = max(separators, key=lambda s: _header(_records(source, s), wanted)[0])
        records = list(islice(_records(source, separator), _DEEPEST_HEADER + MOST_ROWS + 1))
    first = _header(records, wanted)[1]
    rows = records[first + 1 :]
    if len(rows) > MOST_ROWS:
        message = f"this sheet has more than {MOST_ROWS:,} rows"
        help = "give each kind of card one row, with a `copies` column"
        raise error(Code.TOO_LARGE, place(source, rows[MOST_ROWS][0]), message, help)
    return Sheet(source, records[first] if records else (1, []), rows)


def _header(records: Iterable[Record], wanted: set[str]) -> tuple[int, int]:
    """How many titles the best row shows, and which record it is."""
    counts = []
    # A row that is unreadable with this separator may be sound with the right one.
    with suppress(RulesError):
        for _, cells in islice(records, _DEEPEST_HEADER):
            counts.append(len(wanted.intersection(map(heading, cells))))
    return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _worksheet(book: Workbook, wanted: set[str]) -> tuple[Source, list[Record]]:
    fits = {
        sheet: (_header(records, wanted)[0], sheet not in book.hidden)
        for sheet, records in book.worksheets.items()
    }
    best = max(fits.values())
    first, *rivals = [sheet for sheet in fits if fits[sheet] == best]
    if rivals and best[0] == len(wanted):
        names = listing(f"`{sheet.worksheet}`" for sheet in (first, *rivals))
        help = f'say which, as in `from "{Path(book.path).name}#{first.worksheet}"`'
        message = f"the cards could be in any of the worksheets {names}"
        raise error(Code.BAD_SHEET, Span(Source(book.path)), message, help)
    return first, book.worksheets[first]


def _records(source: Source, separator: str) -> Iterator[Record]:
    # The last, empty line makes a quote that is never closed run over a line end.
    lines = [f"{line}\n" for line in source.text.split("\n")] + ["\n"]
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for record in reader:
            if reader.line_num > line:
                # A stray quote would otherwise swallow the rows below it.
                spanned = lines[line - 1 : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            if any(cells := list(map(plain_cell, record))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        message = "a cell in this row has no closing quote, or is far too long"
        help = 'close the quote; inside a quoted cell, write a quote twice: `""`'
        raise error(Code.BAD_SHEET, place(source, line), message, help) from None
