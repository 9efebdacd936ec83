"""Tells the rows of a sheet that add up other rows from those that are cards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import takewhile

from rulecheck.diagnostics import Code, Diagnostic
from rulecheck.meaning.sheet_layout import Sheet, cell_at, place, vocabulary, words_of
from rulecheck.meaning.sheet_numbers import figure, how_many
from rulecheck.syntax.workbooks import Record, Summed

_TOTALS = vocabulary("total totals subtotal subtotals sum sums summe gesamt totaal totale")
_FILLERS = vocabulary("grand sub overall all deck card cards copies number no count of in the size")
_STATISTICS = vocabulary("average avg mean median min max minimum maximum count")
_WHOLE_DECK = ("all", "all cards", "deck", "deck size", "overall", "cards", "cards in deck")
_NOTHING = ("", "-", "--", "\u2013", "\u2014", "n/a")


@dataclass(frozen=True)
class Columns:
    name: int
    attributes: list[int]
    required: list[int]
    """The attributes that a card cannot leave empty."""
    copies: list[int]


class _Label(Enum):
    MISSING = auto()
    CERTAIN = auto()
    """Such as `Subtotal` or `TOTAL:`."""
    BARE = auto()
    """`Total` or `Sum`, which a card may be called."""
    LOOSE = auto()
    """Such as `Total spells`, but also `Total War`."""
    OTHER = auto()


class _Verdict(Enum):
    CARD = auto()
    TOTAL = auto()
    DOUBTFUL = auto()


@dataclass
class _Tally:
    """One column of a group of cards."""

    total: float = 0
    weighted: float = 0
    filled: int = 0
    not_zero: int = 0
    largest: float = 0


@dataclass
class _Group:
    """Cards that a row might add up."""

    cards: int = 0
    copies: int = 0
    unreadable: set[int] = field(default_factory=set)
    """Columns with a cell that is no number, and so with no known sum."""
    tallies: defaultdict[int, _Tally] = field(default_factory=lambda: defaultdict(_Tally))

    def add(self, figures: dict[int, float], copies: int) -> None:
        self.cards += 1
        self.copies += copies
        for index, number in figures.items():
            tally = self.tallies[index]
            tally.total += number
            tally.weighted += number * copies
            tally.filled += 1
            tally.not_zero += number != 0
            tally.largest = max(tally.largest, number)


@dataclass
class _Evidence:
    """How the figures of a row compare with a group, in numbers of columns."""

    sums: int = 0
    telling: int = 0
    """Sums of two or more numbers, which a card is less likely to match by chance."""
    misses: int = 0
    too_small: int = 0
    """Misses that could not even be a sum that is out of date."""
    counts_the_deck: bool = False
    outnumbers_all: bool = False
    """Whether it has more copies than any card of the group."""


def without_totals(
    sheet: Sheet, columns: Columns, kind: str, is_named: Callable[[str], bool], problems: list[Diagnostic]
) -> list[Record]:
    """The rows that are cards. `is_named` says whether the game refers to a card by that name."""
    return _Sorter(sheet, columns, kind, is_named).cards(problems)


class _Sorter:
    def __init__(self, sheet: Sheet, columns: Columns, kind: str, is_named: Callable[[str], bool]) -> None:
        self._sheet, self._columns, self._is_named = sheet, columns, is_named
        self._read = {*columns.attributes, *columns.copies}
        headings = (word for title in sheet.header[1] for word in words_of(title))
        self._fillers = _FILLERS | {*headings, f"{kind.casefold()}s"}
        self._names = Counter(map(self._name, (record for _, record in sheet.rows)))
        self._skipped: set[str] = set()

    def cards(self, problems: list[Diagnostic]) -> list[Record]:
        rows = self._sheet.rows
        labels = [self._label(record) for _, record in rows]
        suspects = {at for at, label in enumerate(labels) if label is not _Label.OTHER}
        suspects |= {at for at, (_, record) in enumerate(rows) if self._has_formula(record, self._read)}
        if not suspects:
            return rows
        last = max((at for at, row in enumerate(rows) if not self._is_footer(row[1], labels[at])), default=0)
        cards: list[Record] = []
        everything, since_total, since_gap, is_below_total = _Group(), _Group(), _Group(), False
        for at, (line, record) in enumerate(rows):
            verdict = _Verdict.CARD
            if at in suspects:
                groups = [everything, since_total, since_gap]
                if at == 0:
                    groups = [self._group(row[1] for i, row in enumerate(rows) if i not in suspects)]
                verdict = self._judge(record, labels[at], groups, is_first=at == 0, is_last=at >= last)
                if verdict is not _Verdict.TOTAL and at >= last and (kept := self._above_statistics(cards)):
                    group = self._group(card for _, card in kept)
                    if (
                        self._judge(record, labels[at], [group], is_first=False, is_last=True)
                        is _Verdict.TOTAL
                    ):
                        cards, verdict = kept, _Verdict.TOTAL
            elif is_below_total and at > last:
                continue
            if verdict is _Verdict.CARD:
                if at and line > rows[at - 1][0] + 1:
                    since_gap = _Group()
                cards.append((line, record))
                self._add(record, [everything, since_total, since_gap])
                continue
            if verdict is _Verdict.DOUBTFUL:
                problems.append(self._doubt(line, record))
            self._skipped.add(self._name(record))
            since_total, since_gap, is_below_total = _Group(), _Group(), at >= last
        return cards

    def _judge(
        self, record: list[str], label: _Label, groups: list[_Group], is_first: bool, is_last: bool
    ) -> _Verdict:
        name = self._name(record)
        is_repeated = bool(name) and self._names[name] > 1
        if name and not is_repeated and self._is_named(name):
            return _Verdict.CARD
        found = max((self._compare(record, g) for g in groups), key=lambda e: (e.sums - e.misses, e.telling))
        adds_up = found.sums > 0 and not found.misses
        has_formula = self._has_formula(record, self._read if label is _Label.OTHER else range(len(record)))
        has_gaps = any(cell_at(record, index).casefold() in _NOTHING for index in self._columns.required)
        has_words = any(self._is_word(cell_at(record, index)) for index in self._columns.attributes)

        if label is _Label.OTHER:
            return _Verdict.TOTAL if has_gaps else _Verdict.CARD if has_words else _Verdict.DOUBTFUL
        if label is _Label.MISSING:
            # What is not skipped here is refused for having no name.
            is_sum = adds_up and found.telling >= (1 if is_last or has_gaps else 2)
            return _Verdict.TOTAL if (has_formula or is_sum) and not has_words else _Verdict.CARD
        if has_formula or (adds_up and (has_gaps or is_repeated or label is _Label.CERTAIN)):
            return _Verdict.TOTAL
        if label is _Label.CERTAIN or name in self._skipped:
            if found.sums or found.misses:
                return _Verdict.DOUBTFUL
            return _Verdict.TOTAL if has_gaps or ":" in name or not name else _Verdict.CARD
        if has_words:
            is_odd = is_last and (found.counts_the_deck or (adds_up and found.telling > 1))
            return _Verdict.DOUBTFUL if is_odd else _Verdict.CARD
        if is_last:
            if adds_up and label is _Label.BARE and (found.telling or found.sums > 1):
                return _Verdict.TOTAL
            is_out_of_date = found.telling > 0 or (label is _Label.BARE and found.outnumbers_all)
            is_odd = adds_up or found.counts_the_deck or (is_out_of_date and not found.too_small)
        else:
            ends_in_total = label is _Label.LOOSE and words_of(name)[-1] in _TOTALS
            is_odd = adds_up and found.telling >= (1 if is_first or ends_in_total else 2)
        return _Verdict.DOUBTFUL if is_odd else _Verdict.CARD

    def _compare(self, record: list[str], group: _Group) -> _Evidence:
        found, comparable = _Evidence(), self._read - group.unreadable
        for index, number in self._figures(record).items():
            tally, is_copies = group.tallies[index], index in self._columns.copies
            if (
                not (tally.filled or (is_copies and group.cards))
                or number == tally.largest == tally.total == 0
            ):
                continue
            if number in (tally.total, group.copies if is_copies else tally.weighted):
                is_telling = (group.cards if is_copies else tally.not_zero) > 1
                # A column that is not read may hold serial numbers, of which the third is a sum.
                if index in self._read or (is_telling and number != group.cards + 1):
                    found.sums += 1
                    found.telling += is_telling
                    found.counts_the_deck |= is_copies and group.cards > 1
            elif index in comparable and (is_copies or not _is_average(number, tally, group)):
                found.misses += 1
                found.too_small += number < max(tally.largest, 2 if is_copies else 0)
                found.outnumbers_all |= is_copies and group.cards > 1 and number > max(tally.largest, 1)
        return found

    def _label(self, record: list[str]) -> _Label:
        name = self._name(record)
        words = words_of(name)
        if name.casefold() in _NOTHING or name.isdigit():
            if any(map(self._is_label, record)) and not name.isdigit():
                return _Label.CERTAIN
            if name:
                is_beside_label = any(map(self._is_label, record[: self._columns.name]))
                return _Label.LOOSE if is_beside_label else _Label.OTHER
            is_loose = any(_TOTALS.intersection(words_of(cell)) for cell in record)
            return _Label.LOOSE if is_loose else _Label.MISSING
        if name.casefold() in ("total", "sum"):
            return _Label.BARE
        if self._is_label(name) or {"subtotal", "subtotals"}.intersection(words):
            return _Label.CERTAIN
        return _Label.LOOSE if _TOTALS.intersection(words) or " ".join(words) in _WHOLE_DECK else _Label.OTHER

    def _is_label(self, cell: str) -> bool:
        words = {word for word in words_of(cell) if not (word.isdigit() and ":" in cell)}
        return bool(words & _TOTALS) and words <= _TOTALS | self._fillers

    def _is_footer(self, record: list[str], label: _Label) -> bool:
        """Whether the row may stand below the total of the whole sheet."""
        return label in (_Label.CERTAIN, _Label.MISSING) or self._is_statistic(record)

    def _is_statistic(self, record: list[str]) -> bool:
        words = set(words_of(name := self._name(record)))
        return bool(words & _STATISTICS) and words <= _STATISTICS | self._fillers and not self._is_named(name)

    def _above_statistics(self, cards: list[Record]) -> list[Record]:
        """If the last few are rows such as `Average`, the others."""
        count = sum(1 for _ in takewhile(self._is_statistic, (card for _, card in reversed(cards))))
        return cards[:-count] if count else []

    def _is_word(self, cell: str) -> bool:
        is_empty = cell.casefold() in _NOTHING
        return not (is_empty or isinstance(cell, Summed) or figure(cell) is not None or self._is_label(cell))

    def _has_formula(self, record: list[str], columns: Iterable[int]) -> bool:
        return any(isinstance(cell_at(record, index), Summed) for index in columns)

    def _name(self, record: list[str]) -> str:
        return cell_at(record, self._columns.name)

    def _figures(self, record: list[str]) -> dict[int, float]:
        cells = ((index, cell) for index, cell in enumerate(record) if cell and index != self._columns.name)
        return {index: number for index, cell in cells if (number := figure(cell)) is not None}

    def _group(self, records: Iterable[list[str]]) -> _Group:
        group = _Group()
        for record in records:
            self._add(record, [group])
        return group

    def _add(self, record: list[str], groups: list[_Group]) -> None:
        counts = (how_many(cell_at(record, index)) for index in self._columns.copies)
        figures, copies = self._figures(record), next((count for count in counts if count is not None), 1)
        unreadable = {index for index in self._read if cell_at(record, index) and index not in figures}
        for group in groups:
            group.add(figures, copies)
            group.unreadable |= unreadable

    def _doubt(self, line: int, record: list[str]) -> Diagnostic:
        name = self._name(record)
        if self._label(record) is _Label.CERTAIN or name in self._skipped:
            message = "this row looks like a total, but its figures are not the sums of the other rows"
            help = "correct the figures, or delete the row"
        else:
            message = "this row looks like a total, but could also be a card"
            help = "if it is a total, call it `Total:` or delete it"
        if name:
            help += "; if it is a card, name it in the rules, as in a `display` block"
        return Diagnostic(Code.BAD_SHEET, place(self._sheet.source, line), message, help)


def _is_average(number: float, tally: _Tally, group: _Group) -> bool:
    """A row of totals often gives the average cost. A whole number is as likely to be a card's own."""
    averages = (tally.total / tally.filled, tally.weighted / (group.copies or 1))
    return number % 1 != 0 and any(abs(number - average) < 0.051 for average in averages)
