"""Prints text and tables, which may hold a designer's words."""

import textwrap
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulecheck.diagnostics import printable


def say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    """Print text as it is: Rich would read square brackets in a plain string as markup."""
    margin = " " * indent
    lines = textwrap.wrap(
        printable(text),
        console.width,
        initial_indent=margin,
        subsequent_indent=margin + "  " * (indent > 2),
        break_on_hyphens=False,
    )
    console.print(Text("\n".join(lines), style), soft_wrap=True)


def show_table(console: Console, headings: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headings))
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        console.print(text, soft_wrap=True)
