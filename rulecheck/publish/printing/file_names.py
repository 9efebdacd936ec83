"""Turns the designer's names into file names."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_MOST_BYTES = 80


def file_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """They are safe on every system, keep the letters of any script, and differ in more than case."""
    found, used = [], set(taken)
    for name in names:
        plain = re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", name).casefold())
        letters = (
            c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", plain)
        )
        words = "".join(letters).split()
        stem = "-".join(words).encode()[:_MOST_BYTES].decode(errors="ignore").strip("-") or "card"
        stem += "-card" * bool(_DEVICES.fullmatch(stem))
        choices = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        found.append(next(choice for choice in choices if choice not in used))
        used.add(found[-1])
    return found
