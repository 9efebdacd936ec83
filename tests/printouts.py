"""Reads what `rulecheck print` makes."""

from collections import defaultdict
from pathlib import Path

from pypdf import PdfReader

END = "play:\n    tie"


def words(pdf, page=None):
    pages = PdfReader(pdf).pages
    return " ".join(" ".join(p.extract_text().split()) for p in (pages if page is None else [pages[page]]))


def places(page):
    """Where each run of text begins, in points from the bottom left."""
    found = defaultdict(list)

    def note(text, outer, inner, *_):
        x, y = inner[4:]
        found[text.strip()].append(
            (outer[0] * x + outer[2] * y + outer[4], outer[1] * x + outer[3] * y + outer[5])
        )

    page.extract_text(visitor_text=note)
    return found


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def is_near(colour, wanted):
    return all(abs(one - other) < 12 for one, other in zip(colour[:3], wanted, strict=True))
