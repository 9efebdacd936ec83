"""Finds the column of a card sheet that says how many copies there are of each card."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from rulecheck.diagnostics import Code, Diagnostic
from rulecheck.meaning.sheet_layout import Sheet, cell_at, heading, place, vocabulary, words_of
from rulecheck.meaning.sheet_numbers import ERROR, how_many
from rulecheck.syntax.workbooks import Record, Spoiled

_COPIES = vocabulary(
    "copies quantity quantities qty qtys qnty count counts anzahl aantal antal cantidad copias "
    "exemplaires quantité quantità quantidade"
)
_NUMBER = vocabulary("number no num nr nb n amount amt many")
_CARDS = vocabulary("card cards deck box")
_FILLERS = vocabulary("of in the per each to how total print game set pcs needed included")
_PERHAPS = _NUMBER | vocabulary("copy cards frequency freq cnt qt qte qté qyt qtty")
_NUMBER_WORDS = vocabulary("one two three four five six seven eight nine ten")
_QUALIFIER = re.compile(r"\(.*|\[.*|(?:\bfor )?[0-9][-+0-9 ]*(?:players?|p\b)?", re.IGNORECASE)
RENAME = "if this column is not the number of copies, give it another heading"


def copies_columns(sheet: Sheet, attributes: list[str]) -> list[int]:
    """The columns that are headed as a number of copies. One that is called `copies` outranks the rest."""
    header = sheet.header[1]
    exact = [index for index, title in enumerate(header) if heading(title) == "copies"]
    if any(cell_at(record, index) for _, record in sheet.rows for index in exact):
        return [index for index in exact if header[index] not in attributes] or exact
    unread = [index for index in _unread(header, attributes) if index not in exact]
    return [index for index in unread if _means_copies(words_of(header[index]))]


def holding_counts(sheet: Sheet, columns: list[int], cards: list[Record]) -> list[int]:
    """Leaves out a column of words, such as a `Count` that names noblemen."""

    def is_count(title: str, cell: str) -> bool:
        if heading(title) == "copies" or isinstance(cell, Spoiled) or ERROR.fullmatch(cell):
            return True
        if "count" in words_of(title):
            return how_many(cell) is not None or cell[:1].isdigit()
        return cell.casefold() in _NUMBER_WORDS or any(map(str.isdigit, cell))

    header = sheet.header[1]
    return [i for i in columns if any(is_count(header[i], cell_at(record, i)) for _, record in cards)]


def near_misses(sheet: Sheet, attributes: list[str], kind: str, cards: list[Record]) -> Iterator[Diagnostic]:
    """For a sheet with no column of copies: those that may have been meant as such."""
    line, header = sheet.header
    for index in _unread(header, attributes):
        if not _may_mean_copies(title := header[index], kind):
            continue
        counts = [how_many(cell) for _, record in cards if (cell := cell_at(record, index))]
        numbers = [count for count in counts if count is not None]
        if len(numbers) * 2 <= len(counts) or set(numbers) == {1} or min(numbers) < 0:
            continue
        # Under `#` or `No.`, numbers that all differ are the cards' serial numbers.
        if set(words_of(title)) <= _NUMBER - {"amount", "amt"} and len(set(numbers)) == len(numbers):
            continue
        message = f"the column `{title}` may be the number of copies, but is not called `copies`"
        help = "call it `copies`; if it is something else, give it another heading or make it an attribute"
        yield Diagnostic(Code.BAD_SHEET, place(sheet.source, line, title), message, help)


def _unread(header: list[str], attributes: list[str]) -> list[int]:
    taken = set(map(heading, attributes))
    return [index for index, title in enumerate(header) if heading(title) not in taken]


def _means_copies(words: list[str]) -> bool:
    if not set(words) <= _COPIES | _NUMBER | _CARDS | _FILLERS:
        return False
    if _COPIES.intersection(words) or words == ["how", "many"]:
        return True
    # `No. of cards` and `# in deck` count, whereas `Card no.` and `Deck #` identify.
    is_counting = len(words) > 1 and words[0] in _NUMBER | {"how", "total", "cards"}
    return is_counting and ("cards" in words or (words[-2] in ("in", "per") and words[-1] in _CARDS))


def _may_mean_copies(title: str, kind: str) -> bool:
    """Whether the heading is misspelt, is vague, or holds for some games only, as `Qty (2 players)` does."""
    plain = words_of(_QUALIFIER.sub(" ", title))
    words = [_respelled(word, kind.casefold()) for word in plain]
    is_vague = len(plain) == 1 and plain[0] in _PERHAPS
    return is_vague or words in (["in", "deck"], ["per", "deck"]) or _means_copies(words)


def _respelled(word: str, kind: str) -> str:
    if word == f"{kind}s":
        return "cards"
    # Real words lie close to these: `county` to `count`, and `quality` or `cookies` just below the cutoff.
    if set(word) == set("count") and len(word) <= 6:
        return "count"
    is_slip = word not in ("copied", "copier", "cops") and get_close_matches(
        word, ["copies", "copys", "quantity"], cutoff=0.82
    )
    return "copies" if is_slip and word != "copy" else word
