"""Reads one cell of a sheet as a value of the type of its column."""

import re
from collections.abc import Callable, Iterator

from rulecheck.diagnostics import Span, suggest
from rulecheck.meaning.sheet_numbers import ERROR, GROUPED, whole
from rulecheck.syntax import nodes as n

_DATE = re.compile(
    r"[0-9]{1,4}[-/. ]+(?:[0-9]{1,2}[-/.][0-9]{1,4}|(?!pcs|pts)[A-Za-z]{3})|[A-Za-z]{3}-[0-9]{1,2}"
)
_NEGATIVE = re.compile(r"\([0-9]+\)|[0-9]+-")
_AMOUNT = re.compile(r"(?P<count>[0-9]{1,9})(?: *[*\u00d7] *| *[xX] +| *)(?P<name>[^\W\d].*)")
_AMOUNT_LAST = re.compile(r"(?P<name>.+?)(?: *[*:\u00d7]| +[xX]) *(?P<count>[0-9]{1,9})")
_BETWEEN_AMOUNTS = re.compile(r" *(?:&|(?<![^ ])and ) *| +(?=[0-9]+(?: *[xX*\u00d7])? *[^\W\d])")
DASHES = ("-", "\u2013", "\u2014")
"""What designers put in a cell to show that it is empty on purpose."""
_MOST_COUNTED = 1_000
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


NamedTypes = dict[str, Callable[[], set[str]]]
"""For each enum and set of cards, what gives the names of its values."""


class BadRow(Exception):
    """Holds the message and the help."""


def not_whole(cell: str, title: str, help: str = "write digits only") -> BadRow:
    if GROUPED.fullmatch(cell):
        help = "write digits only: a mark before three digits means thousands in some countries only"
    elif ERROR.fullmatch(cell):
        help = "this is a spreadsheet program's error: mend the formula, and export the sheet again"
    elif _NEGATIVE.fullmatch(cell):
        help = f"if it is below zero, write `-{cell.strip('()-')}`"
    elif _DATE.fullmatch(cell):
        help = "a spreadsheet program may have made a date of it: type the number again"
    return BadRow(f"`{cell}` in the column `{title}` is not a whole number", help)


def _amounts(cell: str, item: n.TypeExpr, named_types: NamedTypes) -> list[str] | None:
    """The names in a cell such as `2 wood + 1 stone`, if it is not a plain list of them."""
    if not (isinstance(item, n.NamedType) and item.name.word in named_types):
        return None
    known = named_types[item.name.word]()
    parts = re.split(r" *[,;|] *", cell) if re.search("[,;|]", cell) else cell.split()
    if known.issuperset(filter(None, parts)):
        return None
    if cell in ("0", *DASHES):
        return []
    if not re.search(r"[0-9+&]", cell):
        return None
    names: list[str] = []
    for part in _parts(cell, known):
        counted = None if part in known else _AMOUNT.fullmatch(part) or _AMOUNT_LAST.fullmatch(part)
        if counted and int(counted["count"]) > _MOST_COUNTED:
            raise BadRow(
                f"`{part}` is more than {_MOST_COUNTED:,} pieces", "count them in a number attribute"
            )
        names += [counted["name"]] * int(counted["count"]) if counted else _words(part, known)
    return names


def _parts(cell: str, known: set[str]) -> Iterator[str]:
    """A name may itself hold a sign or a number, as `Salt & Pepper` and `Level 2 Mage` do."""
    for listed in re.split(r" *[,;|] *", cell):
        for part in [listed] if _is_one_kind(listed, known) else re.split(r" *\+ *", listed):
            yield from filter(None, [part] if _is_one_kind(part, known) else _BETWEEN_AMOUNTS.split(part))


def _is_one_kind(part: str, known: set[str]) -> bool:
    counted = _AMOUNT.fullmatch(part) or _AMOUNT_LAST.fullmatch(part)
    return part in known or (counted is not None and counted["name"] in known)


def _words(part: str, known: set[str]) -> list[str]:
    is_list = part not in known and all(word in known or word.isidentifier() for word in part.split())
    return part.split() if is_list else [part]


def cell_value(span: Span, cell: str, written: n.TypeExpr, title: str, named_types: NamedTypes) -> n.Expr:
    if isinstance(written, n.CollectionType):
        if (amounts := _amounts(cell, written.item, named_types)) is not None:
            return n.Listed(
                span, [cell_value(span, word, written.item, title, named_types) for word in amounts]
            )
        words = re.split(r" *[,;|] *", cell) if re.search("[,;|]", cell) else cell.split()
        if not isinstance(written.item, n.OptionalType):
            words = list(filter(None, words))
        return n.Listed(span, [cell_value(span, word, written.item, title, named_types) for word in words])
    if isinstance(written, n.OptionalType):
        blank = cell.casefold() in ("", "none")
        return n.Literal(span, None) if blank else cell_value(span, cell, written.inner, title, named_types)
    if not cell:
        raise BadRow(f"the column `{title}` is empty in this row", "fill it in, or put `?` after its type")
    if isinstance(written, n.NamedType) and written.name.word == "bool":
        word = cell.casefold() if whole(cell) is None else str(whole(cell))
        if word not in _TRUTH:
            help = suggest(cell, _TRUTH, "write true or false")
            raise BadRow(f"`{cell}` in the column `{title}` is neither true nor false", help)
        return n.Literal(span, _TRUTH[word])
    is_name = isinstance(written, n.NamedType) and written.name.word in named_types
    if isinstance(written, n.NumberType) or (whole(cell) is not None and not is_name):
        if (number := whole(cell)) is None:
            raise not_whole(cell, title)
        return n.Literal(span, number)
    return n.Name(span, cell) if cell.isidentifier() else n.Text(span, cell)
