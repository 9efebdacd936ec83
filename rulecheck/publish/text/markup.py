"""Fills the page templates, in such a way that a designer's text stays text."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rulecheck.diagnostics import counted, printable
from rulecheck.publish.text.names import anchor, title_of, words_of

Files = dict[str, str | bytes]
"""Contents by path, with `/` between folders."""

_SPECIAL = re.compile(r"""[&<>"'\\`*_{}\[\]|#~^=$@!+]|:(?! )|^[-:]|(?<=^\d)[.)](?= )""")


def text(value: object) -> Markup:
    """One line that means the same in Markdown, in HTML and in an attribute. `Markup` passes unchanged."""
    if isinstance(value, Markup):
        return value
    return verbatim(" ".join(str(value).split()))


def verbatim(value: str) -> Markup:
    """Like `text`, but keeps the spaces and line breaks, which are written so as to stay on one line."""
    lines = (_SPECIAL.sub(lambda found: f"&#{ord(found[0])};", printable(line)) for line in value.split("\n"))
    return Markup("&#10;".join(lines))


def plain_lines(html: Markup) -> list[str]:
    """The words of each paragraph, item or row."""
    parts = re.split(r"</(?:p|li|tr|h6|pre)>|<br>", re.sub("</t[dh]>", " ", html))
    return [words for part in parts if (words := Markup(part).striptags())]


def fill(template: str, **values: Any) -> Markup:
    """Every `{{ value }}` in the template goes through `text`."""
    return Markup(_environment().get_template(template).render(**values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("rulecheck.publish"),
        autoescape=True,
        finalize=text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"anchor": anchor, "counted": counted, "title_of": title_of, "words_of": words_of}
    return environment
