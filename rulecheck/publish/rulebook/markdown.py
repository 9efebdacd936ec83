"""Writes a page's HTML as Markdown that CommonMark and Python-Markdown read alike, and its pictures as files.

HTML is left only for what Markdown has no form of: a fold, and a number that follows the reader's settings.
"""

import json
import re
from collections.abc import Iterator
from html import escape
from html.parser import HTMLParser
from itertools import groupby
from operator import itemgetter
from urllib.parse import quote
from xml.etree.ElementTree import Element, TreeBuilder

from markupsafe import Markup

from rulecheck.publish.text.markup import Files

_EMPTY = ("img", "br", "hr")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")
_BLOCKS = (*_HEADINGS, "h6", "p", "ul", "ol", "table", "blockquote", "details", "pre", "hr", "menu")
_SIGNS = {"strong": "**", "em": "*"}
_ESCAPED = re.compile(r"[\\`*_{}\[\]|#]")
_CODED = re.compile(r"[<~$]|&(?! )")
_OPENING = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[-+>]|!!!))")


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tree.start(tag, {name: value or "" for name, value in attrs})
        if tag in _EMPTY:
            self.tree.end(tag)

    def handle_endtag(self, tag: str) -> None:
        self.tree.end(tag)

    def handle_data(self, data: str) -> None:
        self.tree.data(data)


def _children(parent: Element) -> Iterator[Element | str]:
    yield parent.text or ""
    for child in parent:
        yield from (child, child.tail or "")


def _is_block(child: Element | str) -> bool:
    return isinstance(child, Element) and child.tag in _BLOCKS


def _escaped(words: str) -> str:
    words = _ESCAPED.sub(r"\\\g<0>", re.sub(r"\s+", " ", words, flags=re.ASCII))
    return _CODED.sub(lambda found: {"<": "&lt;", "&": "&amp;"}.get(found[0], f"&#{ord(found[0])};"), words)


def _paragraph(line: str) -> str:
    """Its opening must not start a list, a quotation or the like."""
    line = _OPENING.sub(r"\g<0>\\", line, count=1)
    return re.sub(r"^[?=:]", lambda found: f"&#{ord(found[0])};", line)


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _prefixed(block: str, first: str, others: str) -> str:
    top, *rest = block.split("\n")
    return "\n".join([first + top, *((others + line) if line else others.rstrip() for line in rest)])


class Pages:
    """The files of one game. Its pages share their pictures."""

    def __init__(self) -> None:
        self.files: Files = {}
        self._pictures: dict[str, str] = {}
        self._cases: dict[str, int] = {}
        self._home = ""

    def add(self, name: str, html: Markup, home: str = "", front_matter: str = "") -> None:
        """`home` is the page that a link to a bare anchor means."""
        parser, self._cases, self._home = _Parser(), {}, home
        parser.feed(f"<body>{html}</body>")
        parser.close()
        self.files[name] = front_matter + "\n\n".join(self._blocks(parser.tree.close())) + "\n"

    def _blocks(self, parent: Element) -> Iterator[str]:
        was_list = False
        for is_list, block in filter(itemgetter(1), self._parts(parent)):
            # Two lists with nothing between them would be read as one.
            yield from ["<!-- -->"] * (is_list and was_list)
            yield block
            was_list = is_list

    def _parts(self, parent: Element) -> Iterator[tuple[bool, str]]:
        """Each block, and whether it is a list. What stands between blocks makes a paragraph."""
        for is_block, run in groupby(_children(parent), _is_block):
            for child in run if is_block else ():
                assert isinstance(child, Element)
                if child.tag == "p":
                    yield from self._parts(child)
                else:
                    yield child.tag in ("ul", "ol"), self._block(child)
            yield False, "" if is_block else _paragraph(self._line(run))

    def _block(self, node: Element) -> str:
        match node.tag:
            case tag if tag in _HEADINGS:
                return f"{'#' * int(tag[1])} {self._line(_children(node))} {self._id(node)}".rstrip()
            case "h6":
                return f"**{self._line(_children(node))}**"
            case "ul" | "ol":
                return self._list(node)
            case "table":
                return self._table(node)
            case "blockquote":
                inner = "\n\n".join(self._blocks(node))
                return inner and _prefixed(inner, "> ", "> ")
            case "details":
                summary = escape(node.attrib["title"])
                opening = f'<details class="rs-fold" markdown="1"><summary>{summary}</summary>'
                return "\n\n".join([opening, *self._blocks(node), "</details>"])
            case "pre":
                code = "".join(node.itertext()).rstrip("\n")
                return f"{_fence(code, 3)}{node.get('lang', '')}\n{code}\n{_fence(code, 3)}"
            case "hr":
                return "***"
        return self._menu(node)

    def _list(self, node: Element) -> str:
        items = []
        for number, item in enumerate(node, int(node.get("start", 1))):
            first, *rest = list(self._blocks(item)) or ["&nbsp;"]
            # A list may follow a line at once, unless its numbers begin late.
            is_tight = len(rest) == 1 and item[-1].tag in ("ul", "ol") and "start" not in item[-1].attrib
            is_tight = is_tight and "\n" not in first and "\n\n" not in rest[0]
            body = ("\n" if is_tight else "\n\n").join([first, *rest])
            items.append(_prefixed(body, f"{number % 100}. " if node.tag == "ol" else "- ", " " * 4))
        return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)

    def _table(self, node: Element) -> str:
        head, *rows = ([self._line(_children(cell)) for cell in row] for row in node.iter("tr"))
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))

    def _menu(self, node: Element) -> str:
        """What the script needs, for the numbers above it."""
        if not self._cases:
            return ""
        menu = json.loads(node.attrib["data-menu"]) | {"values": list(map(json.loads, self._cases))}
        data = escape(json.dumps(menu, separators=(",", ":")), quote=False).replace("'", "&#39;")
        return f"<div class=\"rb-menu\" data-menu='{data}' hidden></div>"

    def _line(self, children: Iterator[Element | str]) -> str:
        return self._joined(children).strip()

    def _joined(self, children: Iterator[Element | str]) -> str:
        line = ""
        for child in children:
            piece = _escaped(child) if isinstance(child, str) else self._inline(child)
            if line.endswith("!") and piece.startswith("["):
                line = line[:-1] + "\\!"
            line += piece.lstrip(" ") if line.endswith(" ") else piece
        return line

    def _inline(self, node: Element) -> str:
        if node.tag == "img":
            return f" ![{_escaped(node.attrib['alt'])}]({self._picture(node)}) "
        if node.tag in ("code", "pre"):
            code = " ".join("".join(node.itertext()).split())
            # These would not come through a table or an attribute list.
            if re.search(r"[`|\\{]", code):
                return f"<code>{_escaped(code)}</code>"
            return f"`{code}`" if code else ""
        inner = self._joined(_children(node))
        if node.tag in _SIGNS and inner.strip():
            marked = f"{_SIGNS[node.tag]}{inner.strip()}{_SIGNS[node.tag]}{self._id(node)}"
            return inner.replace(inner.strip(), marked, 1)
        if "href" in node.attrib:
            return f"[{inner}]({self._address(node.attrib['href'])})"
        if "data-cases" in node.attrib:
            number = self._cases.setdefault(node.attrib["data-cases"], len(self._cases))
            return f'<span data-value="{number}">{inner}</span>'
        if node.tag == "s":
            return f"<s>{inner}</s>"
        return f" {inner} " if node.tag in (*_BLOCKS, "li", "br", "td", "th") else inner

    def _id(self, node: Element) -> str:
        return f"{{: #{node.attrib['id']} }}" if "id" in node.attrib else ""

    def _address(self, address: str) -> str:
        address = re.sub(r"^(index|examples|reference|rulings|play)\.html", r"\1.md", address)
        return quote(self._home * address.startswith("#") + address, safe="%/:?#=&@+,;!$")

    def _picture(self, node: Element) -> str:
        svg, stem = node.attrib["data-svg"], f"pictures/{node.attrib['data-name']}"
        if svg not in self._pictures:
            paths = (f"{stem}{f'-{number}' * (number > 1)}.svg" for number in range(1, len(self.files) + 2))
            self._pictures[svg] = next(path for path in paths if path not in self.files)
            # XML has no way to write these two.
            self.files[self._pictures[svg]] = re.sub("[\ufffe\uffff]", "\ufffd", svg) + "\n"
        return self._pictures[svg]
