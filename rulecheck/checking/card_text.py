"""Finds the cards whose text says something that the rules never act on."""

import re
from collections.abc import Iterator

from rulecheck.checking.expectations import Expectations
from rulecheck.checking.results import Finding, GameReport, Result, Status
from rulecheck.meaning.game import MISSING_EFFECT, Game, Role
from rulecheck.syntax import nodes as n
from rulecheck.syntax.words import RESERVED

_FILLERS = frozenset(("a", "an", "and", "of", "worth", "gain", "give"))


def judge_card_text(game: Game, report: GameReport) -> tuple[Result | None, set[int]]:
    """Gives the verdict on `missing_effect`, if the game has one, and the expectations that it disproves."""
    if not game.may_miss_effects:
        return None, set()
    expectations = [Expectations(game, settings) for settings in report.configurations]
    findings, names = list[Finding](), set[str]()
    for kind, rows in _without_effects(game):
        reasons = {row: _reason(expectations, row.name.word) for row in rows}
        unexpected = [_written(game, kind, row) for row in rows if reasons[row] is None]
        for row in rows:
            names.add(name := row.name.word)
            written = _written(game, kind, row)
            help = _help(written, unexpected if unexpected[:1] == [written] else [])
            message = f"`{name}` has text, but no rule or `card` block mentions it"
            findings.append(Finding(message, "static", row.span, (name,), expected=reasons[row], help=help))
    findings.sort(key=lambda finding: finding.expected is not None)
    status: Status = "violated" if findings else "proved"
    line = findings[0].span.line if findings else None
    disproved = {
        place
        for place, e in enumerate(game.all(n.Expect))
        if e.check.word == MISSING_EFFECT and not (e.rule.word in names if e.rule else names)
    }
    return Result(
        report.file, None, MISSING_EFFECT, status, "static", "warning", line, tuple(findings)
    ), disproved


def _reason(expectations: list[Expectations], card: str) -> str | None:
    reasons = (each.reason(MISSING_EFFECT, (card,)) for each in expectations)
    return next((reason for reason in reasons if reason is not None), None)


def _help(card: str, together: list[str]) -> str:
    for_all = f" One block does for all {len(together)}: `card {', '.join(together)}:`"
    advice = f"say what it does in a `card {card}:` block, or put `pass` there if it needs no effect."
    return advice + for_all * (len(together) > 1)


def _written(game: Game, kind: str, row: n.Row) -> str:
    """As a `card` line would name it."""
    name = row.name.word
    if not name.isidentifier() or name in RESERVED or name in game.symbols:
        return f'"{name}"'
    is_ambiguous = any(name in other.members for other in game.kinds.values() if other.name != kind)
    return f"{kind}.{name}" if is_ambiguous else name


def _without_effects(game: Game) -> Iterator[tuple[str, list[n.Row]]]:
    """For each type. An enum's text may be only a description, unless some of its values have effects."""
    rules = (d for d in game.declarations if isinstance(d, n.Rule | n.Card | n.Define | n.Let))
    written = [node for declaration in rules for node in declaration.walk()]
    symbols = filter(None, map(game.meanings.get, written))
    mentioned = {(symbol.type.name, symbol.name) for symbol in symbols if symbol.role is Role.MEMBER}
    read = {node.name.word for node in written if isinstance(node, n.Attribute)}
    with_effects = {ability.card.type.name for own in game.abilities.values() for ability in own}
    for node in game.all(n.Members):
        if node.are_cards or node.name.word in with_effects:
            rows = (row for row in node.rows if (node.name.word, row.name.word) not in mentioned)
            yield node.name.word, [row for row in rows if not _only_restates(node, row, read)]


def _only_restates(node: n.Members, row: n.Row, read: set[str]) -> bool:
    """Whether its text, such as "+2 coins", has only the names and values of attributes that rules read."""
    words, known = _words(row.text), {*_FILLERS, *_words(row.name.word)}
    for attribute, value in zip(node.attributes, row.values, strict=True):
        if attribute.name.word not in read:
            continue
        name, numbers = _words(attribute.name.word), set[str]()
        for part in value.walk():
            if isinstance(part, n.Name | n.Text):
                known |= _words(part.word if isinstance(part, n.Name) else part.value) | name
            elif isinstance(part, n.Literal) and part.value:
                numbers.add(str(part.value).lower())
        # A number restates an attribute only beside that attribute's name.
        if numbers and name & words:
            known |= numbers | name
    return words <= known


def _words(text: str) -> set[str]:
    """Without case or a plural's ending."""
    return {word.removesuffix("s") or word for word in re.findall(r"[^\W\d_]+|\d+", text.casefold())}
