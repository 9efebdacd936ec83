"""The site's Print page, and the files that it offers."""

import tempfile
from io import BytesIO
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile, ZipInfo

from markupsafe import Markup

from rulecheck.meaning.game import Game
from rulecheck.publish.printing.decks import PICTURES
from rulecheck.publish.printing.kit import SIMULATOR, Kit, Progress
from rulecheck.publish.printing.orders import Order, Paper, Problem
from rulecheck.publish.printing.simulator import trimmed
from rulecheck.publish.text.markup import Files, fill

_SAMPLES, _SAMPLE_SIZE = 4, (300, 420)


def pages(
    game: Game, pins: dict[str, object], book: Files, progress: Progress
) -> tuple[Files, list[Problem]]:
    """`book` has the rulebook's pages."""
    with tempfile.TemporaryDirectory(prefix="rulecheck-") as spare:
        kit = Kit(game, Order(pins, tuple(Paper)), Path(spare), progress)
        kit.print(book)
        pictures = {path: file for path, file in kit.files.items() if path.startswith(f"{PICTURES}/")}
        files = {path: file.read_bytes() for path, file in kit.files.items() if path not in pictures}
        files |= {"cards.zip": _zipped(pictures)} if pictures else {}
        samples = _samples(kit)
    files |= {f"sample-{number}.jpg": picture for number, (_, picture) in enumerate(samples, 1)}
    saved = next((path for path in files if path.startswith(SIMULATOR) and path.endswith(".json")), "")
    page = fill(
        "print.md",
        rows=[
            (part, what, [(paper, kit.pages[f"{part}-{paper}.pdf"]) for paper in Paper])
            for part, what in kit.contents.items()
            if not part.endswith("/")
        ],
        samples=[name for name, _ in samples],
        saved_object=Markup(quote(saved)),
    )
    return {"print.md": str(page)} | {f"print/{path}": files[path] for path in files}, kit.problems


def _zipped(files: dict[str, Path]) -> bytes:
    """With no dates, so that the same cards give the same bytes."""
    with ZipFile(packed := BytesIO(), "w") as archive:
        for path, file in files.items():
            entry = ZipInfo(path)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, file.read_bytes())
    return packed.getvalue()


def _samples(kit: Kit) -> list[tuple[str, bytes]]:
    """A few cards from all through the decks, each with its name."""
    cards, found = [(deck, card) for deck in kit.decks for card in deck.cards], []
    for deck, card in cards[:: max(1, len(cards) // _SAMPLES)][:_SAMPLES]:
        trimmed(kit.files[deck.picture(card.file)], _SAMPLE_SIZE).save(saved := BytesIO(), "JPEG", quality=85)
        found.append((card.face.look.label, saved.getvalue()))
    return found
