"""Reads numbers as spreadsheet programs and designers write them in a cell."""

import re

ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])|#{3,}")
GROUPED = re.compile(r"[-+]?[0-9]{1,3}(?:[., '][0-9]{3})+")
_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:[.,](?:0{1,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+")
_TIMES = re.compile(r"^[x\u00d7] ?(?=[0-9]+$)|(?<=[0-9]) ?(?:[x\u00d7]|cards?|copy|copies)$", re.IGNORECASE)
_PLAIN = str.maketrans({"\u2212": "-"} | {chr(0xFF10 + digit): str(digit) for digit in range(10)})
_COORDINATE = re.compile(r"[-+]?(?:[0-9]{1,15}(?:[.,][0-9]+)?|[.,][0-9]+)(?:[Ee][-+]?[0-9]{1,2})?")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,15}[.,][0-9]+")


def whole(cell: str) -> int | None:
    text = cell.translate(_PLAIN)
    if _SCIENTIFIC.fullmatch(text) and abs(number := float(text.replace(",", "."))) < 1_000:
        # A longer number has probably lost digits in this form.
        return int(number) if number.is_integer() else None
    return int(re.split("[.,]", text)[0]) if _WHOLE_NUMBER.fullmatch(text) else None


def coordinate(cell: str) -> float | None:
    text = cell.translate(_PLAIN)
    return float(text.replace(",", ".")) if _COORDINATE.fullmatch(text) else None


def how_many(cell: str) -> int | None:
    """A number of copies may also be written `x3`, `3x` or `3 cards`."""
    return whole(_TIMES.sub("", cell))


def figure(cell: str) -> float | None:
    """A number that is only compared with a sum or an average, so that a wrong reading does no harm."""
    if (number := how_many(cell)) is not None:
        return number
    if GROUPED.fullmatch(cell):
        return float(re.sub("[., ']", "", cell))
    return float(cell.replace(",", ".")) if _DECIMAL.fullmatch(cell) else None
