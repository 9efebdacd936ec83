"""Reads the cells of an Excel workbook as the text that a designer sees in them."""

import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rulecheck.diagnostics import Code, RulesError, Source, Span, error, listing, suggest
from rulecheck.syntax.typography import plain_text

MOST_WORKBOOK_BYTES = 50_000_000
MOST_UNPACKED_BYTES = 8_000_000
MOST_CELLS = 2_000_000

_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_SUM = re.compile(
    r"=\+?(?:SUM\(|SUMPRODUCT\((?:[$A-Z0-9:]+[,*] ?)?|SUBTOTAL\((?:9|109), ?)"
    r"(?:\$?(?P<column>[A-Z]+)\$?[0-9]+:\$?(?P=column)\$?[0-9]*|\w*\[[^][@]+\])\)",
    re.IGNORECASE,
)
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_ESCAPED_BREAK = re.compile("_x000[9AD]_", re.IGNORECASE)

Record = tuple[int, list[str]]
"""A row's number, and its cells."""


class Spoiled(str):
    """A cell that cannot be trusted. That matters only in a column that the game reads."""

    cause: str
    help: str


class Covered(Spoiled):
    """A cell that is merged into one on its left."""


class Summed(str):
    """The result of a formula that adds up other rows of its own column."""


class _SpoiledSum(Spoiled, Summed):
    pass


@dataclass(frozen=True)
class Workbook(Source):
    worksheets: dict[Source, list[Record]] = field(default_factory=dict, repr=False, compare=False)
    hidden: frozenset[Source] = field(default=frozenset(), repr=False, compare=False)


def plain_cell(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").split())


def read_workbook(path: str, data: bytes, title: str | None, asked_at: Span) -> Workbook:
    """Every worksheet, or only the one with that title."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
            if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
                message = f"`{path}` unpacks to over {MOST_UNPACKED_BYTES:,} bytes, apart from its pictures"
                raise error(Code.TOO_LARGE, asked_at, message, "copy the cards to a workbook of their own")
            return _Reader(path, data, archive, asked_at).read(title)
    except RulesError:
        raise
    except Exception:
        # openpyxl passes on whatever its parts raise when they meet a damaged file.
        message = f"`{path}` is not an Excel workbook, or is damaged or locked with a password"
        help = "open it, and save it again as `.xlsx` or `.csv`"
        raise error(Code.UNREADABLE_FILE, asked_at, message, help) from None


class _Reader:
    def __init__(self, path: str, data: bytes, archive: zipfile.ZipFile, asked_at: Span) -> None:
        self._path, self._data, self._archive, self._asked_at = path, data, archive, asked_at
        self._cells = 0
        self._formulas: Any = None

    def read(self, title: str | None) -> Workbook:
        sheets = {
            plain_cell(plain_text(sheet.title)): sheet for sheet in self._open(data_only=True).worksheets
        }
        wanted = [name for name in sheets if title is None or name.casefold() == plain_cell(title).casefold()]
        if not wanted:
            help = suggest(title or "", sheets, f"it has {listing(f'`{name}`' for name in sheets)}")
            raise error(Code.BAD_SHEET, self._asked_at, f"`{self._path}` has no worksheet `{title}`", help)
        worksheets = {}
        for name in wanted:
            rows = self._rows(sheets[name])
            worksheets[Source(self._path, _spelled_out(name, rows), name)] = list(rows.items())
        hidden = frozenset(s for s in worksheets if sheets[s.worksheet].sheet_state != "visible")
        return Workbook(self._path, next(iter(worksheets)).text, worksheets=worksheets, hidden=hidden)

    def _open(self, data_only: bool) -> Any:
        from openpyxl import load_workbook

        # Only the read-only mode makes no object for each cell of a merged or linked range.
        return load_workbook(io.BytesIO(self._data), read_only=True, data_only=data_only, keep_links=False)

    def _rows(self, sheet: Any) -> dict[int, list[str]]:
        """The rows that are not empty, by number."""
        # The read-only mode tells nothing of merged cells, so they are found in the worksheet's own part.
        markup = self._archive.read(sheet._worksheet_path)
        rows, valueless = {}, set()
        for number, cells in _numbered(sheet):
            self._spend(len(cells) or 1)
            if cells:
                rows[number] = [_text(cell) for cell in cells]
            valueless |= {(number, i) for i, c in enumerate(cells) if c.value is None and c.data_type == "n"}
        if _FORMULA.search(markup):
            self._formulas = self._formulas or self._open(data_only=False)
            for number, cells in _numbered(self._formulas[sheet.title]):
                for column, cell in enumerate(cells):
                    if cell.data_type == "f":
                        saved = None if (number, column) in valueless else rows[number][column]
                        rows[number][column] = _result(cell, saved)
        rows = {number: cells for number, cells in rows.items() if any(cells)}
        for area in _MERGED.findall(markup):
            self._spread(rows, area.decode())
        return rows

    def _spread(self, rows: dict[int, list[str]], area: str) -> None:
        """A cell merged downward speaks for each of its rows, as it does to the eye."""
        from openpyxl.utils import range_boundaries

        left, top, right, bottom = (end or 1 for end in range_boundaries(area))
        first = "".join(rows[top][left - 1 : left]) if top in rows else ""
        if not first:
            return
        self._spend((bottom - top + 1) * right)
        covered = Covered()
        covered.cause, covered.help = "is merged with the one on its left", f"unmerge the cells {area}"
        for number in filter(rows.__contains__, range(top, bottom + 1)):
            rows[number] += [""] * (right - len(rows[number]))
            rows[number][left - 1 : right] = [rows[top][left - 1], *[covered] * (right - left)]

    def _spend(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MOST_CELLS:
            message = f"`{self._path}` spreads over more than {MOST_CELLS:,} cells"
            raise error(Code.TOO_LARGE, self._asked_at, message, "copy the cards to a workbook of their own")


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    # The size that a worksheet claims is often wrong.
    sheet.reset_dimensions()
    return enumerate(sheet.iter_rows(), 1)


def _result(cell: Any, saved: str | None) -> str:
    """The text of a cell that holds a formula."""
    formula = plain_cell(cell.value) if isinstance(cell.value, str) else "=..."
    found = _SUM.fullmatch(formula)
    is_sum = found is not None and (found["column"] or cell.column_letter).upper() == cell.column_letter
    if saved is None:
        help = "open the workbook in a spreadsheet program and save it, or type the value"
        saved = _spoiled(formula, "is a formula with no saved result", help)
    if is_sum and isinstance(saved, Spoiled):
        return _spoiled(saved, saved.cause, saved.help, _SpoiledSum)
    return Summed(saved) if is_sum else saved


def _spelled_out(title: str, rows: dict[int, list[str]]) -> str:
    """Messages quote this text and the cache is keyed by it, so different worksheets must not look alike."""

    def shown(cell: str) -> str:
        if isinstance(cell, Covered):
            return "<merged>"
        text = json.dumps(cell, ensure_ascii=False) if re.search('[,"<]', cell) else cell
        return f"{text} <sum>" if isinstance(cell, Summed) else text

    lines = (",".join(map(shown, rows.get(number, ()))) for number in range(1, max(rows, default=1) + 1))
    return "\n".join([*lines, f"<end of {title}>"])


def _spoiled(text: str, cause: str, help: str, kind: type[Spoiled] = Spoiled) -> Spoiled:
    cell = kind(text)
    cell.cause, cell.help = cause, help
    return cell


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return _spoiled(str(value), f"shows the error `{value}`", "mend the formula")
    if cell.data_type == "d":
        shown = str(value).removesuffix(" 00:00:00")
        help = (
            "Excel makes dates of text such as `1-2` or `MAR1`: format the column as Text and type it again"
        )
        return _spoiled(shown, f"holds the date or time {shown}", help)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel shows 15 digits, which hides what its arithmetic loses.
        return f"{value + 0:.15g}"
    return plain_cell(plain_text(_ESCAPED_BREAK.sub(" ", str(value))))
