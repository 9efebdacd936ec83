"""Reads a card's art, from the game's folder and nowhere else, and makes it ready for Typst."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageCms, ImageOps

from rulecheck.diagnostics import nearest
from rulecheck.publish.printing.threads import in_threads
from rulecheck.publish.printing.typesetting import Typesetter
from rulecheck.syntax.files import is_within, path_in

Size = tuple[int, int]
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg")
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_MOST_BYTES, _MOST_PIXELS = 100_000_000, 40_000_000


class BadArt(Exception):
    """The message says what is wrong, in words that follow the file's name."""


class Gallery:
    def __init__(self, folder: Path, typesetter: Typesetter) -> None:
        self._folder, self._typesetter = folder, typesetter
        self._kept: dict[tuple[str, Size], str] = {}

    def picture(self, name: str, size: Size) -> str:
        """Its name for a template. It is scaled and cropped to `size`, which spares Typst the work."""
        if (name, size) not in self._kept:
            content = self._read(name)
            is_drawing = name.lower().endswith(".svg")
            self._kept[name, size] = self._drawing(content) if is_drawing else self._raster(content, size)
        return self._kept[name, size]

    def prepare(self, wanted: Iterable[tuple[str, Size]]) -> None:
        """Does the work of `picture` for many at once. A fault in one is told when it is asked for."""

        def attempt(each: tuple[str, Size]) -> None:
            with suppress(BadArt):
                self.picture(*each)

        list(in_threads(attempt, dict.fromkeys(wanted)))

    def first_of(self, stems: list[str]) -> str:
        """The first of these that exists as a picture, or nothing."""
        names = (stem + suffix for stem in stems for suffix in SUFFIXES)
        return next((name for name in names if os.path.lexists(path_in(self._folder, name))), "")

    def _read(self, name: str) -> bytes:
        path = path_in(self._folder, name)
        if not is_within(path, self._folder):
            raise BadArt("is outside the game's folder; move it there")
        if not os.path.lexists(path):
            beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
            near = nearest(path.name, (other for other in beside if _stem(other) == _stem(path.name)))
            raise BadArt("is missing" + (f"; did you mean `{near}`?" if near else ""))
        # Opening a pipe would wait for ever.
        if not os.path.isfile(path):
            raise BadArt("is not an ordinary file")
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise BadArt(f"is over {_MOST_BYTES:,} bytes")
            return path.read_bytes()
        except OSError as problem:
            raise BadArt(f"cannot be read: {str(problem.strerror).lower()}") from None

    def _drawing(self, content: bytes) -> str:
        kept = self._typesetter.keep(content, ".svg")
        if complaint := self._typesetter.complaint_about(kept):
            is_linked = "linked image" in complaint
            raise BadArt("refers to another file; embed that in it" if is_linked else "is not a valid SVG")
        return kept

    def _raster(self, content: bytes, size: Size) -> str:
        try:
            picture: Image.Image = Image.open(BytesIO(content), formats=_FORMATS)
            # A JPEG can be decoded at a half, a quarter or an eighth of its size.
            picture.draft(None, (max(size), max(size)))
            if picture.width * picture.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            picture = _flattened(picture, size)
        except Image.DecompressionBombError:
            raise BadArt(f"has over {_MOST_PIXELS:,} pixels; make it smaller") from None
        except (OSError, ValueError, SyntaxError):
            raise BadArt("is not a PNG, JPEG, WebP, GIF or SVG picture, or is damaged") from None
        picture.save(saved := BytesIO(), "JPEG", quality=90, subsampling=0)
        return self._typesetter.keep(saved.getvalue(), ".jpg")


def _flattened(picture: Image.Image, size: Size) -> Image.Image:
    """Upright, in sRGB, on white, and of that size."""
    profile = picture.info.get("icc_profile")
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):
        picture = picture.point(lambda level: level / 256)
    if profile and picture.mode in ("RGB", "CMYK"):
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            picture = ImageCms.profileToProfile(picture, BytesIO(profile), srgb, outputMode="RGB") or picture
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture = ImageOps.fit(picture, size)
    if picture.mode == "RGB":
        return picture
    return Image.alpha_composite(Image.new("RGBA", size, "white"), picture).convert("RGB")


def _stem(name: str) -> str:
    """What is left if case, punctuation and the suffix are ignored."""
    return re.sub(r"[\W_]", "", Path(name).stem).casefold()
