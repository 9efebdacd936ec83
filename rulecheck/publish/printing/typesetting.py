"""Runs Typst. A designer's text reaches it only as data, and it can read only the files that it is handed."""

import json
import shutil
import threading
from hashlib import sha256
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import typst

from rulecheck.diagnostics import printable

Data = dict[str, Any]
_NO_GLYPH = "\U0010fffd"
# Typst keeps what it has worked out, decoded pictures included, until ten runs have not used it.
_RUNS_TO_FORGET = 11


class Typesetter:
    def __init__(self, spare: Path, title: str) -> None:
        """`spare` is an empty folder. Typst takes it for the whole disk."""
        self._root, self.title = spare / "typst", printable(title)
        with as_file(files(__package__) / "typst") as templates:
            shutil.copytree(templates, self._root, copy_function=shutil.copyfile)
        self._root.chmod(0o700)
        self._fonts, self._has_all_fonts = typst.Fonts(include_system_fonts=False), False
        self._keeping = threading.Lock()
        self._is_drawn: dict[str, bool] = {}

    def keep(self, content: bytes, suffix: str) -> str:
        """Stores a picture, and gives the name by which a template can show it."""
        name = sha256(content).hexdigest()[:32] + suffix
        with self._keeping:
            if not (self._root / name).exists():
                (self._root / name).write_bytes(content)
        return name

    def pdf(self, template: str, data: Data, is_tagged: bool = False) -> bytes:
        return _pages(self._compiler(template, data).compile(format="pdf", pdf_tags=is_tagged))[0]

    def pngs(self, template: str, data: Data, ppi: float) -> tuple[list[bytes], list[Any]]:
        """One for each page, and whatever the template marked with `<remark>`."""
        compiler = self._compiler(template, data)
        pages = _pages(compiler.compile(format="png", ppi=ppi))
        return pages, json.loads(compiler.query("<remark>", field="value"))

    def complaint_about(self, picture: str) -> str:
        """Why Typst cannot show a picture that was kept, or nothing if it can."""
        try:
            self.pdf("picture", {"picture": picture})
        except typst.TypstError as problem:
            return problem.message
        return ""

    def missing_glyphs(self, text: str) -> list[str]:
        """The machine's fonts are used only once Typst's own lack a character, so few games need them."""
        characters = dict.fromkeys(c for c in printable(text) if not c.isascii() and not c.isspace())
        self._try([c for c in characters if c not in self._is_drawn])
        if not self._has_all_fonts and not all(map(self._is_drawn.get, characters)):
            self._fonts, self._has_all_fonts = typst.Fonts(), True
            self._try([c for c, is_drawn in self._is_drawn.items() if not is_drawn])
        return [c for c in characters if not self._is_drawn[c]]

    def forget(self) -> None:
        for _ in range(_RUNS_TO_FORGET):
            typst.Compiler(b"", self._root, self._fonts).compile(format="svg")

    def _try(self, characters: list[str]) -> None:
        """Typst does not report a missing glyph, so each is compared with what it draws for one."""
        if characters:
            compiler = self._compiler("glyphs", {"characters": [_NO_GLYPH, *characters]})
            blank, *drawn = _pages(compiler.compile(format="svg"))
            self._is_drawn |= {c: page != blank for c, page in zip(characters, drawn, strict=True)}

    def _compiler(self, template: str, data: Data) -> typst.Compiler:
        given = {"data": json.dumps(_cleaned({"title": self.title} | data))}
        return typst.Compiler(self._root / f"{template}.typ", self._root, self._fonts, sys_inputs=given)


def _pages(made: bytes | list[bytes] | None) -> list[bytes]:
    assert made is not None
    return made if isinstance(made, list) else [made]


def _cleaned(data: object) -> object:
    if isinstance(data, dict):
        return {key: _cleaned(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_cleaned, data))
    return printable(data.replace("\t", " ")) if isinstance(data, str) else data
