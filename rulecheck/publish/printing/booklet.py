"""Reads a page of the rulebook's Markdown into a tree that the template lays out for paper."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import unquote
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from rulecheck.publish.printing.typesetting import Data, Typesetter
from rulecheck.publish.text.markup import Files

Piece = Data | str
# Left unjoined, a sign that the designer wrote stays apart from one that marks an anchor.
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 200}).enable("table").disable("text_join")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_ANCHOR = re.compile(r" ?\{: #([\w-]+) \}")
_ON_THE_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_DEEPEST_LIST = 6
_LETTERS_TO_A_LINE, _SHORTEST_WRAPPED_LINE = 60, 16
_FONT, _FONT_SCALE = "Libertinus Serif", 1.12
"""Pictures are laid out for Helvetica, whose letters are that much wider."""


class Booklet:
    def __init__(self, files: Files, page: str, typesetter: Typesetter) -> None:
        self._files, self._typesetter = files, typesetter
        self._anchors: list[str] = []
        self._lettering: list[str] = []
        tokens = _MARKDOWN.parse(_FRONT_MATTER.sub("", str(files[page])))
        self._body = list(self._blocks(Node(tokens).children, 0))

    @property
    def data(self) -> Data:
        """`lettering` has the words in the pictures, which need their glyphs too."""
        return {"body": self._body, "anchors": self._anchors, "lettering": "".join(self._lettering)}

    def _blocks(self, nodes: list[Node], depth: int) -> Iterator[Data]:
        """What is folded away on the site is left out."""
        folds, found = 0, list[Data]()
        for node in nodes:
            if node.type == "html_block":
                folds += node.content.count("<details") - node.content.count("</details>")
            elif not folds:
                found += self._block(node, depth)
        for block, after in zip(found, [*found[1:], {}], strict=False):
            if block["is"] == "pictures" and _is_all(after, "em"):
                block["caption"], after["is"] = after["of"], "taken"
            if after.get("is-wide") and _is_all(block, "strong"):
                after["caption"], block["is"] = block["of"], "taken"
            if block["is"] != "taken":
                yield block

    def _block(self, node: Node, depth: int) -> Iterator[Data]:
        match node.type:
            case "heading":
                yield {"is": "heading", "level": int(node.tag[1]), "of": self._line(node)}
            case "paragraph":
                line = _without_site_links(self._line(node))
                if any(map(_is_a_picture, line)) and all(_is_a_picture(p) or p == " " for p in line):
                    yield {"is": "pictures", "of": list(filter(_is_a_picture, line)), "caption": []}
                elif line:
                    yield {"is": "paragraph", "of": line}
            case "bullet_list" | "ordered_list":
                items = [list(self._blocks(item.children, depth + 1)) for item in node.children]
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield {"is": "list", "start": start, "is-flat": depth >= _DEEPEST_LIST, "of": items}
            case "blockquote":
                yield {"is": "aside", "of": list(self._blocks(node.children, depth + 1))}
            case "table":
                rows = [
                    list(map(self._line, row.children)) for part in node.children for row in part.children
                ]
                narrowest = sum(max(map(_room_for, column)) for column in zip(*rows, strict=True))
                yield {"is": "table", "of": rows, "is-wide": narrowest > _LETTERS_TO_A_LINE, "caption": []}
            case "fence" | "code_block":
                yield {"is": "listing", "of": node.content.rstrip("\n")}
            case "hr":
                yield {"is": "rule"}

    def _line(self, node: Node) -> list[Piece]:
        line: list[Piece] = []
        pieces = (piece for child in node.children for piece in self._inline(child) if piece)
        for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)):
            alike = list(run)
            line += ["".join(map(str, alike))] if is_text else alike
        return line

    def _inline(self, node: Node) -> Iterator[Piece]:
        match node.type:
            case "text":
                for place, piece in enumerate(_ANCHOR.split(node.content)):
                    if place % 2 == 0:
                        yield piece
                    elif piece not in self._anchors:
                        self._anchors.append(piece)
                        yield {"is": "anchor", "name": piece}
            case "text_special":
                yield node.content
            case "softbreak":
                yield " "
            case "hardbreak":
                yield "\n"
            case "code_inline":
                yield {"is": "code", "of": node.content}
            case "strong" | "em":
                yield {"is": node.type, "of": self._line(node)}
            case "link":
                address = str(node.attrs["href"])
                where = "web" if _ON_THE_WEB.match(address) else "here" if address[:1] == "#" else "site"
                yield {"is": "link", "where": where, "to": address.removeprefix("#"), "of": self._line(node)}
            case "image":
                yield self._picture(node)
            case "inline":
                yield from self._line(node)

    def _picture(self, node: Node) -> Data:
        svg = ElementTree.fromstring(self._files[unquote(str(node.attrs["src"]))])
        for element in svg.iter():
            if element is svg or "font-family" in element.attrib:
                element.set("font-family", _FONT)
            if size := element.get("font-size"):
                element.set("font-size", f"{float(size) * _FONT_SCALE:.1f}")
        self._lettering += svg.itertext()
        return {
            "is": "picture",
            "file": self._typesetter.keep(ElementTree.tostring(svg), ".svg"),
            "words": _words_in(self._line(node)),
            "width": float(svg.attrib["width"]),
            "height": float(svg.attrib["height"]),
        }


def _is_a_picture(piece: Piece) -> bool:
    return isinstance(piece, dict) and piece["is"] == "picture"


def _is_all(block: Data, style: str) -> bool:
    """Whether it is a paragraph all in one style, as a caption is."""
    line = block["of"] if block.get("is") == "paragraph" else []
    return bool(line) and all(isinstance(piece, dict) and piece["is"] in (style, "anchor") for piece in line)


def _words_in(line: list[Piece] | str) -> str:
    return "".join(piece if isinstance(piece, str) else _words_in(piece.get("of", "")) for piece in line)


def _room_for(cell: list[Piece]) -> int:
    """In letters. A long cell may wrap, but not inside a word, and not after every word."""
    words = _words_in(cell)
    return 2 + max([min(len(words), _SHORTEST_WRAPPED_LINE), *map(len, words.split())])


def _without_site_links(line: list[Piece]) -> list[Piece]:
    """Takes a row of links to the site's other pages off the end of a line. On paper they lead nowhere."""
    while line[-2:-1] == [" · "] and isinstance(line[-1], dict) and line[-1].get("where") == "site":
        line = line[:-2]
    return line
