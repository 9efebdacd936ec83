"""Reads a sheet in which an attribute such as `cost[Colour]` has a column for each entry."""

from collections import Counter
from dataclasses import replace
from itertools import islice

from rulecheck.diagnostics import Code, Diagnostic, Source, error
from rulecheck.meaning.game import Game, Kind
from rulecheck.meaning.sheet_layout import find_layout, heading
from rulecheck.meaning.sheet_rows import read_sheet
from rulecheck.syntax import nodes as n

_HEADINGS = (
    "{attribute} {value}",
    "{value} {attribute}",
    "{attribute}[{value}]",
    "{attribute} [{value}]",
    "{attribute} ({value})",
    "{attribute}: {value}",
    "{value}",
)


def index_of(game: Game, attribute: n.Parameter) -> Kind:
    axis = attribute.axes[0]
    kind = game.kinds.get(axis.name.word) if isinstance(axis, n.NamedType) else None
    if len(attribute.axes) > 1 or not (kind and isinstance(kind.node, n.Members) and kind.members):
        message = "an attribute can have an entry only for each value of one enum or set of cards"
        help = f"name one that you declared, as in `{attribute.name.word}[Colour]`"
        raise error(Code.BAD_DECLARATION, attribute.axes[-1].span, message, help)
    return kind


def read_sheet_with_entries(
    source: Source, node: n.Members, game: Game, problems: list[Diagnostic]
) -> list[n.Row]:
    def titles(attribute: n.Parameter, form: str) -> list[str]:
        values = index_of(game, attribute).members if attribute.axes else []
        return [form.format(attribute=attribute.name.word, value=v) for v in values] or [attribute.name.word]

    every = [
        title for attribute in node.attributes for form in _HEADINGS for title in titles(attribute, form)
    ]
    found = set(map(heading, find_layout(source, ["name", *every]).header[1]))

    def best_titles(attribute: n.Parameter) -> list[str]:
        forms = (titles(attribute, form) for form in _HEADINGS)
        return max(forms, key=lambda names: len(found.intersection(map(heading, names))))

    chosen = {attribute: best_titles(attribute) for attribute in node.attributes}
    claims = Counter(heading(title) for names in [["name"], *chosen.values()] for title in set(names))
    columns: list[list[n.Parameter]] = []
    for attribute, names in chosen.items():
        # A bare `red` that two attributes could mean is neither's, so the full heading is asked for.
        if any(claims[heading(title)] > 1 for title in names):
            names = titles(attribute, _HEADINGS[0])
        columns.append([replace(attribute, name=n.Name(attribute.name.span, title)) for title in names])
    flat = replace(node, attributes=[column for group in columns for column in group])
    rows = read_sheet(source, flat, game, problems)
    for row in rows:
        cells = iter(row.values)
        row.values = [
            n.Listed(row.span, list(islice(cells, len(group)))) if group[0].axes else next(cells)
            for group in columns
        ]
    return rows
