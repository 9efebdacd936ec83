"""Renames something in every file, and tries the result before offering it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rulecheck.diagnostics import Span
from rulecheck.editor.mentions import Mention, Thing
from rulecheck.editor.project import Analysis, Project, real
from rulecheck.meaning.aids import TAKEN_BY_BOTS
from rulecheck.meaning.game import BUILT_IN_CHECKS, DIRECTIONS
from rulecheck.meaning.signatures import ENDING_VALUES, USAGE
from rulecheck.syntax import nodes as n
from rulecheck.syntax.parser import lex
from rulecheck.syntax.words import RESERVED

_BUILT_IN = {*USAGE, *ENDING_VALUES, *DIRECTIONS, "Player", "Direction", "bool"}


class Refusal(Exception):
    """Why something cannot be renamed, in words for the designer."""


def everywhere(project: Project, start: Mention) -> dict[Analysis, list[Mention]]:
    """The mentions of the same thing, also in other games that share one of the files."""
    found: dict[Analysis, list[Mention]] = {}
    waiting = {_place(start.span)}
    while waiting:
        path, offset = waiting.pop()
        for analysis in project.games_of(path):
            if analysis in found or path not in analysis.sources:
                continue
            if here := analysis.mentions.at(analysis.sources[path].path, offset):
                is_start = start in analysis.mentions.all
                found[analysis] = analysis.mentions.of(start.thing if is_start else here.thing)
                waiting |= {p for m in found[analysis] if (p := _place(m.span))[0] in analysis.sources}
    return found


def renameable(project: Project, start: Mention) -> dict[Analysis, list[Mention]]:
    found, name = everywhere(project, start), start.thing.name
    # A file with mistakes may hide uses of the name, so every game that shares a file must be sound.
    files = {real(m.span.source.path) for a, ms in found.items() for m in ms} & {
        path for analysis in found for path in analysis.sources
    }
    for analysis in (game for path in files for game in project.games_of(path)):
        if analysis.problems:
            first = analysis.problems[0]
            raise Refusal(
                f"Mend the game's errors first, so that no use is missed. {_at(first.span)}: {first.message}."
            )
    for analysis, mentions in found.items():
        declarations = [m.declared_by for m in mentions if m.declared_by]
        if not declarations or any(_is_fixed(node) for node in declarations):
            raise Refusal(f"`{name}` is built in, so it cannot be renamed.")
        if sheet := _sheet_of(analysis, start.thing, mentions):
            raise Refusal(
                f"`{name}` is written in the sheet {sheet}. Change it there and in the rules by hand."
            )
        places = {mention.span for mention in mentions}
        others = (m for m in analysis.mentions.all if m.span in places and m.thing != start.thing)
        if shared := next((m for m in others if _is_other_local(m, places)), None):
            raise Refusal(
                f"The strategy at {_at(shared.span)} also means another `{name}`. Rename it by hand."
            )
        if doubt := next((mention for mention in mentions if mention.is_doubtful), None):
            raise Refusal(
                f"The pick at {_at(doubt.span)} could mean another `{name}`. Rename this one by hand."
            )
    return found


def rename(project: Project, start: Mention, new_name: str) -> list[tuple[Span, str]]:
    """What to put where."""
    found = renameable(project, start)
    name = unicodedata.normalize("NFC", new_name.strip())
    _require_usable(name, start.thing)
    edits = {_place(m.span): (m.span, _spelling(m, name)) for ms in found.values() for m in ms}
    edits |= {_place(span): (span, mark) for span, mark in _turn_marks(found, name)}
    by_file: dict[Path, list[tuple[Span, str]]] = defaultdict(list)
    for (path, _), edit in sorted(edits.items(), key=lambda item: item[0], reverse=True):
        by_file[path].append(edit)
    texts = {}
    for path, changes in by_file.items():
        texts[path] = changes[0][0].source.text
        for span, word in changes:
            texts[path] = texts[path][: span.start] + word + texts[path][span.end :]
    for before in dict.fromkeys(game for path in texts for game in project.games_of(path)):
        after = project.trial(before.main, texts)
        if after.problems:
            first = after.problems[0]
            raise Refusal(f"`{name}` would not do. {_at(first.span)}: {first.message}.")
        if _bindings(after) != _bindings(before):
            raise Refusal(f"`{name}` already means something else in this game.")
    return list(edits.values())


def _turn_marks(found: dict[Analysis, list[Mention]], name: str) -> Iterator[tuple[Span, str]]:
    """A rule that is a turn only by its name needs the mark to stay one."""
    for analysis, mentions in found.items():
        for mention in mentions:
            rule, symbol = mention.declared_by, mention.thing.symbol
            if not isinstance(rule, n.Rule) or rule.is_marked_as_turn or name == "turn":
                continue
            if symbol and analysis.game and analysis.game.turn_taker(symbol):
                if rule.nests:
                    source = rule.span.source
                    start = source.text.rindex("nests", 0, rule.nests.span.start)
                    yield source.span(start, start + len("nests")), "as turn nests"
                else:
                    yield _heading_colon(rule.span), " as turn:"


def _heading_colon(heading: Span) -> Span:
    depth = 0
    for token in lex(heading.source.text[heading.start :]):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == ":" and not depth:
            break
    start = heading.start + (token.start_pos or 0)
    return heading.source.span(start, start + 1)


def _require_usable(name: str, thing: Thing) -> None:
    if name in RESERVED:
        raise Refusal(f"`{name}` is a reserved word, so it cannot be a name.")
    taken = {"attribute": (), "measure": (), "strategy": TAKEN_BY_BOTS, "claim": BUILT_IN_CHECKS}
    if name in taken.get(thing.sort, _BUILT_IN):
        raise Refusal(f"`{name}` is built in. Choose another name.")
    may_be_quoted = thing.sort == "value" and name and name.isprintable() and not set(name) & set('"\\')
    if not name.isidentifier() and not may_be_quoted:
        raise Refusal("A name is made of letters, digits and `_`, and does not begin with a digit.")


def _spelling(mention: Mention, name: str) -> str:
    needs_quotes = mention.span.text.startswith('"') or not (name.isidentifier() or mention.is_in_text)
    return f'"{name}"' if needs_quotes else name


def _is_other_local(mention: Mention, places: set[Span]) -> bool:
    symbol = mention.thing.symbol
    declared = (
        getattr(symbol.node, "name", symbol.node) if symbol and mention.thing.sort == "symbol" else None
    )
    return declared is not None and declared.span not in places


def _is_fixed(node: n.Node) -> bool:
    return (isinstance(node, n.Define) and (node.is_score or node.is_team)) or (
        isinstance(node, n.Rule) and node.name.word == "play"
    )


def _sheet_of(analysis: Analysis, thing: Thing, mentions: list[Mention]) -> str:
    for mention in mentions:
        if real(mention.span.source.path) not in analysis.sources:
            return _at(mention.span)
    for table in analysis.game.all(n.Members) if analysis.game and thing.sort == "attribute" else []:
        if table.sheet and table.name.word == thing.home:
            return f"{table.sheet.value}, as a heading"
    for table in analysis.game.all(n.Members) if analysis.game and thing.sort == "value" else []:
        axes = [axis.span.text for attribute in table.attributes for axis in attribute.axes]
        if table.sheet and thing.home in axes:
            return f"{table.sheet.value}, in a heading"
    return ""


def _bindings(analysis: Analysis) -> list[tuple[int, bool]]:
    """Which mentions stand for the same thing, whatever it is called."""
    numbers: dict[Thing, int] = {}
    return [(numbers.setdefault(m.thing, len(numbers)), m.is_doubtful) for m in analysis.mentions.all]


def _place(span: Span) -> tuple[Path, int]:
    return real(span.source.path), span.start


def _at(span: Span) -> str:
    return f"{Path(span.source.path).name}:{span.line}"
