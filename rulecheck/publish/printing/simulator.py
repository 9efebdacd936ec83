"""Writes the decks as a saved object for Tabletop Simulator, with the sheets that it cuts the cards from."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from hashlib import sha256
from io import BytesIO
from math import ceil
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from rulecheck.diagnostics import printable
from rulecheck.publish.printing.cards import TRIMMED, WITH_BLEED
from rulecheck.publish.printing.decks import Card, Deck
from rulecheck.publish.printing.threads import in_threads
from rulecheck.publish.printing.typesetting import Data

_MOST_COLUMNS, _MOST_ROWS, _MOST_PIXELS = 10, 7, 4096
_FEWEST_LINES = 2
# The last place on a sheet is what others see of a card in a hand.
_TO_A_SHEET = _MOST_COLUMNS * _MOST_ROWS - 1
_BB_CODE = re.compile(
    r"\[(/?(?:[biusc]|su[bp]|url(?:=[^]]*)?)|-|[0-9a-f]{2}|[0-9a-f]{6}|[0-9a-f]{8})\]", re.I
)


def saved_object(
    title: str, name: str, decks: list[Deck], pictures: Mapping[str, Sequence[Path]], address: str
) -> Iterator[tuple[str, bytes]]:
    """Its files by name. `pictures` has those of each deck's cards, and then that of its back."""
    objects, sheets = [], 0
    for place, deck in enumerate(decks):
        *faces, back = pictures[deck.kind]
        back_name, content = _jpeg(f"{deck.file}-back", trimmed(back, TRIMMED))
        yield back_name, content
        cards = []
        for start in range(0, len(faces), _TO_A_SHEET):
            sheets += 1
            picture, columns, rows = _sheet(faces[start : start + _TO_A_SHEET], back)
            sheet_name, content = _jpeg(f"{deck.file}-{start // _TO_A_SHEET + 1}", picture)
            yield sheet_name, content
            sheet = {
                "FaceURL": _located(address, sheet_name),
                "BackURL": _located(address, back_name),
                "NumWidth": columns,
                "NumHeight": rows,
                "BackIsHidden": True,
                "UniqueBack": False,
                "Type": 0,
            }
            for slot, card in enumerate(deck.cards[start : start + _TO_A_SHEET]):
                cards += [_card(card, sheets, slot, sheet, place)] * card.copies
        # The program has no deck of one card.
        objects.append(_deck(deck, cards, place) if len(cards) > 1 else cards[0])
    blank = dict.fromkeys(("GameMode", "Date", "Table", "Sky", "Note", "Rules", "LuaScript", "XmlUI"), "")
    whole = {"SaveName": _plain(title), **blank, "ObjectStates": objects}
    yield f"{name}.json", json.dumps(whole, indent=1).encode()
    # It shows a picture of the same name in its list of saved objects.
    trimmed(pictures[decks[0].kind][-1], (183, 256)).save(thumbnail := BytesIO(), "PNG")
    yield f"{name}.png", thumbnail.getvalue()


def _located(address: str, name: str) -> str:
    return address + (quote(name) if address.lower().startswith("http") else name)


def _sheet(faces: Sequence[Path], back: Path) -> tuple[Image.Image, int, int]:
    """Of the grids that hold the cards, the one in which they are largest."""

    def width_in(columns: int, rows: int) -> int:
        return min(TRIMMED[0], _MOST_PIXELS // columns, _MOST_PIXELS // rows * 5 // 7) // 5 * 5

    grids = [
        (columns, rows)
        for columns in range(_FEWEST_LINES, _MOST_COLUMNS + 1)
        if (rows := max(_FEWEST_LINES, ceil((len(faces) + 1) / columns))) <= _MOST_ROWS
    ]
    columns, rows = max(grids, key=lambda grid: (width_in(*grid), -grid[0] * grid[1]))
    width = width_in(columns, rows)
    height = width * 7 // 5
    sheet = Image.new("RGB", (columns * width, rows * height), "white")
    pictures = in_threads(partial(trimmed, size=(width, height)), [*faces, back])
    for slot, picture in zip([*range(len(faces)), columns * rows - 1], pictures, strict=True):
        sheet.paste(picture, (slot % columns * width, slot // columns * height))
    return sheet, columns, rows


def trimmed(file: Path, size: tuple[int, int]) -> Image.Image:
    left, top = ((whole - kept) // 2 for whole, kept in zip(WITH_BLEED, TRIMMED, strict=True))
    with Image.open(file) as picture:
        box = (left, top, left + TRIMMED[0], top + TRIMMED[1])
        return picture.convert("RGB").resize(size, Image.Resampling.HAMMING, box)


def _jpeg(stem: str, picture: Image.Image) -> tuple[str, bytes]:
    """The program keeps a picture for good by its address, so a changed one needs a new name."""
    picture.save(saved := BytesIO(), "JPEG", quality=90, subsampling=0)
    return f"{stem}-{sha256(saved.getvalue()).hexdigest()[:8]}.jpg", saved.getvalue()


def _card(card: Card, number: int, slot: int, sheet: Data, place: int) -> Data:
    return _object("Card", card.face.title or card.name, place) | {
        "Description": _plain(card.face.body),
        "CardID": 100 * number + slot,
        "CustomDeck": {str(number): sheet},
        "Hands": True,
    }


def _deck(deck: Deck, cards: list[Data], place: int) -> Data:
    return _object("DeckCustom", deck.title, place) | {
        "DeckIDs": [card["CardID"] for card in cards],
        "CustomDeck": {number: sheet for card in cards for number, sheet in card["CustomDeck"].items()},
        "ContainedObjects": cards,
    }


def _object(kind: str, name: str, place: int) -> Data:
    """It lies face down, in a row with the others."""
    where = {"posX": 3.0 * place, "posY": 1.0, "posZ": 0.0, "rotX": 0.0, "rotY": 180.0, "rotZ": 180.0}
    return {
        "Name": kind,
        "Transform": where | dict.fromkeys(("scaleX", "scaleY", "scaleZ"), 1.0),
        "Nickname": _plain(name),
        "Description": "",
        "ColorDiffuse": dict.fromkeys("rgb", 0.713),
        "Locked": False,
        "Grid": True,
        "SidewaysCard": False,
        "HideWhenFaceDown": True,
    }


def _plain(words: str) -> str:
    """The program would take `[b]` for bold and `[12]` for a shade, and has no way to escape them."""
    return _BB_CODE.sub(r"(\1)", printable(words))
