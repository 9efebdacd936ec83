"""Prints the decks: nine cards to a page with their backs, and a picture of each."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from struct import pack
from tempfile import TemporaryFile
from zlib import crc32

from pypdf import PdfWriter
from pypdf.generic import NameObject

from rulecheck.publish.printing.art import BadArt, Gallery, Size
from rulecheck.publish.printing.decks import Card, Deck
from rulecheck.publish.printing.orders import Paper, Problem, no_glyph
from rulecheck.publish.printing.threads import in_threads
from rulecheck.publish.printing.typesetting import Data, Typesetter

PPI = 300
WITH_BLEED = (825, 1125)
TRIMMED = (750, 1050)
_ABOVE_TEXT, _WHOLE_PANEL = (660, 450), (660, 840)
"""The sizes of a card's art, in pixels."""
_TO_A_PAGE = 9
# Typst holds all that a run has laid out in memory, with its pictures decoded.
_CARDS_TO_A_RUN = 8 * _TO_A_PAGE
_PNGS_TO_A_RUN = 3
_BACK_COLOURS = ("#27405f", "#7a2e2e", "#2f5d43", "#59397a", "#8a5a14", "#1f6470", "#444444")
_PARTS = {"title": "title", "corner": "corner", "body": "text", "foot": "foot"}


class CardPress:
    def __init__(self, decks: list[Deck], typesetter: Typesetter, folder: Path) -> None:
        """`folder` is the game's."""
        self._decks, self._typesetter, self._gallery = decks, typesetter, Gallery(folder, typesetter)
        self.problems: list[Problem] = []
        # One trial of all the characters is much quicker than one for each card.
        typesetter.missing_glyphs("".join(_words_on(card) for deck in decks for card in deck.cards))
        self._gallery.prepare(_art_of(card) for deck in decks for card in deck.cards if card.face.art)
        self._faces = {deck.kind: [self._face(deck, card) for card in deck.cards] for deck in decks}
        self._backs = {deck.kind: self._back(deck, number) for number, deck in enumerate(decks)}

    def write_pdf(self, paper: Paper, file: Path) -> int:
        """Gives the number of pages."""
        copies = [
            (face, self._backs[deck.kind])
            for deck in self._decks
            for card, face in zip(deck.cards, self._faces[deck.kind], strict=True)
            for _ in range(card.copies)
        ]
        whole = PdfWriter()
        whole.add_metadata({"/Title": f"{self._typesetter.title}: cards"})
        preferences = whole.create_viewer_preferences()
        # Many print dialogs start from these.
        preferences[NameObject("/PrintScaling")] = NameObject("/None")
        preferences[NameObject("/Duplex")] = NameObject("/DuplexFlipLongEdge")
        with ExitStack() as parts:
            for start in range(0, len(copies), _CARDS_TO_A_RUN):
                data = {"paper": paper.size, "cards": copies[start : start + _CARDS_TO_A_RUN]}
                part = parts.enter_context(TemporaryFile())
                part.write(self._typesetter.pdf("card-pages", data))
                self._typesetter.forget()
                whole.append(part)
            whole.write(file)
        return len(whole.pages)

    def pngs(self, deck: Deck) -> Iterator[bytes]:
        """Each card's, and then the back's. Text that does not fit is found on the way."""
        sides = [*self._faces[deck.kind], self._backs[deck.kind]]
        runs = ({"sides": sides[at : at + _PNGS_TO_A_RUN]} for at in range(0, len(sides), _PNGS_TO_A_RUN))
        for pictures, remarks in in_threads(partial(self._typesetter.pngs, "card-pictures", ppi=PPI), runs):
            for name, part in dict.fromkeys(map(tuple, remarks)):
                message = f"its {_PARTS[part]} does not fit, even in the smallest type, and is cut short"
                self.problems.append(Problem("overflow", deck.kind, name, message))
            yield from map(_with_resolution, pictures)

    def _face(self, deck: Deck, card: Card) -> Data:
        face = card.face
        self.problems += no_glyph(deck.kind, card.name, self._typesetter.missing_glyphs(_words_on(card)))
        # A number in the corner needs a word beside it, unless the designer put it there.
        legends = [label for label, value in face.fields if value == face.corner and not deck.is_laid_out]
        legends = [label for label in legends if f"{label}: " not in face.body + face.foot]
        _, size = _art_of(card)
        return {part: getattr(face, part) for part in _PARTS} | {
            "name": card.name,
            "legend": f"{legends[0]}: {face.corner}" if legends else "",
            "colour": face.look.colour,
            "ink": face.look.ink,
            "art": self._art(deck, card.name, face.art, size),
            "art-height": size[1] / PPI,
        }

    def _back(self, deck: Deck, number: int) -> Data:
        art = self._gallery.first_of([f"backs/{deck.kind}", f"backs/{deck.file}", "back"])
        return {
            "deck": deck.title if len(self._decks) > 1 else "",
            "colour": _BACK_COLOURS[number % len(_BACK_COLOURS)],
            "art": self._art(deck, None, art, WITH_BLEED),
        }

    def _art(self, deck: Deck, card: str | None, name: str, size: Size) -> str:
        try:
            return name and self._gallery.picture(name, size)
        except BadArt as problem:
            self.problems.append(Problem("art", deck.kind, card, f"the art `{name}` {problem}"))
            return ""


def _art_of(card: Card) -> tuple[str, Size]:
    return card.face.art, _ABOVE_TEXT if card.face.body else _WHOLE_PANEL


def _words_on(card: Card) -> str:
    return "".join(getattr(card.face, part) for part in _PARTS)


def _with_resolution(png: bytes) -> bytes:
    """Adds a `pHYs` chunk after the header, without the cost of compressing the picture again."""
    if b"pHYs" in png[: png.index(b"IDAT")]:
        return png
    chunk = b"pHYs" + pack(">IIB", *[round(PPI / 0.0254)] * 2, 1)
    return png[:33] + pack(">I", len(chunk) - 4) + chunk + pack(">I", crc32(chunk)) + png[33:]
