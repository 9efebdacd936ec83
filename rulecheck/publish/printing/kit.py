"""Prints all that a game has."""

import json
from collections.abc import Callable
from dataclasses import asdict
from io import BytesIO
from pathlib import Path

from pypdf import PdfReader

from rulecheck.diagnostics import counted
from rulecheck.meaning.game import Game
from rulecheck.publish import rulebook
from rulecheck.publish.printing.boards import board_pages, boards_of, place_widths
from rulecheck.publish.printing.booklet import Booklet
from rulecheck.publish.printing.cards import CardPress
from rulecheck.publish.printing.decks import PICTURES, decks_of, seatings
from rulecheck.publish.printing.file_names import file_names
from rulecheck.publish.printing.orders import Order, Paper, Problem, no_glyph
from rulecheck.publish.printing.simulator import saved_object
from rulecheck.publish.printing.tokens import tokens_of
from rulecheck.publish.printing.typesetting import Data, Typesetter
from rulecheck.publish.text.markup import Files

Progress = Callable[[str, int, int], None]
SIMULATOR = "tabletop-simulator"
_BOOK_SIZES = (10, 9.7)
_REFERENCE_SIZES = (10, 9, 8.5, 8, 7.5, 7)
"""In points. Smaller type is used only where it saves a page."""


class Kit:
    def __init__(self, game: Game, order: Order, spare: Path, progress: Progress) -> None:
        """The files lie in `spare`, an empty folder, until they are put in their places."""
        self._game, self._order, self._spare, self._progress = game, order, spare, progress
        self._tables, self._typesetter = seatings(game, order.pins), Typesetter(spare, game.title)
        self.configurations = [parts.machine.settings for parts in self._tables]
        self.decks = decks_of(self._tables)
        self.files: dict[str, Path] = {}
        """For each path, the spare file that holds it."""
        self.contents: dict[str, str] = {}
        """What each part holds, in words. A part is a PDF without its suffix, or a folder with its `/`."""
        self.pages: dict[str, int] = {}
        self.problems: list[Problem] = []

    def print(self, book: Files | None = None) -> None:
        """`book` has the rulebook's pages, if they are made already."""
        self._progress("printing the rulebook", 0, 1)
        self._rulebook(book or rulebook.pages(self._game, has_examples=False))
        self._boards_and_tokens()
        if self.decks:
            self._cards()

    def _rulebook(self, book: Files) -> None:
        rules = Booklet(book, "index.md", self._typesetter).data | {"part": "rulebook"}
        self._typeset(
            "rulebook", "the rulebook", "booklet", lambda _: [rules | {"size": s} for s in _BOOK_SIZES]
        )
        digest = Booklet(book, "reference.md", self._typesetter).data | {"part": "reference"}
        tries = [digest | {"size": size} for size in _REFERENCE_SIZES]
        self._typeset("reference", "the rules in brief", "booklet", lambda _: tries)

    def _boards_and_tokens(self) -> None:
        if boards := boards_of(self._tables):
            what = counted(len(boards), "board")
            self._typeset("boards", what, "boards", lambda paper: [board_pages(boards, paper)])
        groups = {paper: tokens_of(self._tables, place_widths(boards, paper)) for paper in self._order.papers}
        if count := sum(token.count for group in groups[self._order.papers[0]] for token in group.tokens):
            what = counted(count, "token")
            self._typeset("tokens", what, "tokens", lambda paper: [{"groups": [*map(asdict, groups[paper])]}])

    def _cards(self) -> None:
        total = sum(len(deck.cards) + 1 for deck in self.decks)
        self._progress("printing the cards", 0, total)
        press = CardPress(self.decks, self._typesetter, Path(self._game.source.path).parent)
        pictures: dict[str, list[Path]] = {deck.kind: [] for deck in self.decks}
        for deck in self.decks:
            names = [*(card.file for card in deck.cards), "back"]
            for name, png in zip(names, press.pngs(deck), strict=True):
                pictures[deck.kind].append(self._add(deck.picture(name), png))
                self._progress("printing the cards", sum(map(len, pictures.values())), total)
        self._typesetter.forget()
        self._progress("making the sheets", 0, 1)
        title, (name,) = self._game.title, file_names([self._game.title])
        for file, content in saved_object(title, name, self.decks, pictures, self._order.sheets_at):
            self._add(f"{SIMULATOR}/{file}", content)
        self._progress("laying out the cards", 0, 1)
        what = f"{counted(sum(deck.size for deck in self.decks), 'card')} with backs"
        self._add_pdf("cards", what, press.write_pdf)
        self.contents[f"{PICTURES}/"] = f"{counted(total, 'picture')} of faces and backs, with bleed"
        self.contents[f"{SIMULATOR}/"] = f"a saved object with {counted(len(self.decks), 'deck')}"
        self.problems += press.problems

    def _typeset(self, part: str, what: str, template: str, tries: Callable[[Paper], list[Data]]) -> None:
        """Of several tries, it takes the first with the fewest pages."""

        def write(paper: Paper, file: Path) -> int:
            made: dict[int, bytes] = {}
            for data in tries(paper):
                pdf = self._typesetter.pdf(template, data | {"paper": paper.size}, template == "booklet")
                made.setdefault(len(PdfReader(BytesIO(pdf)).pages), pdf)
                if 1 in made:
                    break
            file.write_bytes(made[min(made)])
            return min(made)

        words = json.dumps([self._game.title, tries(self._order.papers[0])[0]], ensure_ascii=False)
        self.problems += no_glyph(part, None, self._typesetter.missing_glyphs(words))
        self._add_pdf(part, what, write)

    def _add_pdf(self, part: str, what: str, write: Callable[[Paper, Path], int]) -> None:
        """`write` gives the number of pages."""
        for paper in self._order.papers:
            path = f"{part}-{paper}.pdf" if len(self._order.papers) > 1 else f"{part}.pdf"
            self.pages[path] = write(paper, self._add(path, b""))
        self.contents[part] = what

    def _add(self, path: str, content: bytes) -> Path:
        file = self.files[path] = self._spare / str(len(self.files))
        file.write_bytes(content)
        return file
