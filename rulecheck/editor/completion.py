"""What could be typed at the cursor.

A half-typed line does not parse. So a stand-in name is put at the cursor, the line is finished in the first
way that parses, and the checker says what is in view there.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lsprotocol.types import CompletionItemKind as Kind

from rulecheck.diagnostics import Diagnostic, Source
from rulecheck.editor.hover import attributes_of, summary
from rulecheck.editor.keywords import Place, what_can_follow
from rulecheck.editor.marks import is_in_a_mark, words_for_mark
from rulecheck.editor.project import Project
from rulecheck.meaning.game import BUILT_IN_CHECKS, COMPASS_POINTS, Choice, Game, Role, Symbol
from rulecheck.meaning.matches import values_of
from rulecheck.meaning.signatures import ENDING_VALUES, USAGE
from rulecheck.meaning.tactics import labels_of
from rulecheck.syntax import nodes as n
from rulecheck.syntax.highlighting import CONSTANTS
from rulecheck.syntax.lines import Line, LineReader
from rulecheck.syntax.parser import lex, parse_declaration
from rulecheck.syntax.words import RESERVED
from rulecheck.value_types import COMPASS, UNKNOWN, named

_STAND_IN = "name_at_the_cursor"
_KINDS = {
    Role.CONSTANT: Kind.Constant,
    Role.SETTING: Kind.Property,
    Role.TYPE: Kind.Class,
    Role.DIE: Kind.Class,
    Role.DEFINE: Kind.Function,
    Role.RULE: Kind.Method,
    Role.EVENT: Kind.Event,
    Role.BONUS: Kind.Function,
}
_OWNER = re.compile(r"(\w+(?:\[[^\n]*?\]|\([^\n]*?\))?\.)+$")
_NEW_NAME = re.compile(
    r"(?:^\s*(?:assumed +)?(?:option|ruling|let|type|enum|die|grid|cards|zone|state|define|rule|always"
    r"|finally|possible|theorem|roll)|\bfor|\bchooses|^(?:assumed +)?(?:map|links)"
    r"|^(?:draw|move|add)\b.* as|^(?:assumed +)?zone\b.* with) +$"
)
_NEW_AT_MARGIN = re.compile(r"(?:assumed +)?(?:event|bonus|team|measure|strategy) +")
_CARD_HEADING = re.compile(r"(?:assumed +)?card +(?:.*, *)?")


@dataclass(frozen=True)
class Suggestion:
    word: str
    kind: Kind
    detail: str = ""


def word_at(text: str, offset: int) -> tuple[int, int]:
    start = end = offset
    while start and f"a{text[start - 1]}".isidentifier():
        start -= 1
    while end < len(text) and f"a{text[end]}".isidentifier():
        end += 1
    return start, end


def suggestions(project: Project, path: Path, offset: int) -> list[Suggestion]:
    """The likeliest come first."""
    source = project.open[path].source
    start, end = word_at(source.text, offset)
    cursor = _Cursor(source, start, end)
    if is_in_a_mark(cursor.row_before):
        game = project.games_of(path)[0].game
        words = words_for_mark(game, cursor.row_before) if game else {}
        return [Suggestion(word, Kind.Field, detail) for word, detail in words.items()]
    if cursor.is_in_words or _NEW_NAME.search(cursor.before):
        return []
    if cursor.place is Place.MARGIN and _NEW_AT_MARGIN.fullmatch(cursor.before):
        return []
    is_attribute = cursor.before.endswith(".") and not cursor.before.endswith("..")
    keywords, takes_name = what_can_follow(cursor.before, cursor.place)
    found: list[Suggestion] = []
    if takes_name or is_attribute:
        main = project.games_of(path)[0].main
        game = project.trial(main, {path: cursor.finished()}).game
        if game and _is_new_part(game):
            return []
        if game and not is_attribute and (only := _only(game, cursor)) is not None:
            return only
        if game:
            found = list(_attributes(game) if is_attribute else _names(game, cursor.before))
    found += [] if is_attribute else [Suggestion(word, Kind.Keyword) for word in sorted(keywords)]
    return list({suggestion.word: suggestion for suggestion in reversed(found)}.values())[::-1]


class _Cursor:
    def __init__(self, source: Source, start: int, end: int) -> None:
        self._start, text = start, source.text
        self._source = Source(source.path, text[:start] + _STAND_IN + text[end:])
        self._row = source.span(start, start).line
        row_start = source.line_starts[self._row - 1]
        self.row_before = text[row_start:start]
        last = next(reversed(list(lex(text[row_start:start]))), None)
        formula = re.search(r"^\s*##(?:.*[^{])?\{([^{}]*)$", text[row_start:start])
        parent, self._line = self._logical_line()
        self._line_start = self._line.tokens[0].start_pos or 0 if self._line else start
        self.is_in_words = not formula and (
            (last is not None and last.type == "COMMENT") or '"' in list(lex(text[row_start:start]))
        )
        self.place = _place_below(parent) if self._line and self._line.indent else Place.MARGIN
        self.before = f"let a = {formula[1]}" if formula else text[self._line_start : start]

    def _logical_line(self) -> tuple[Line | None, Line | None]:
        """The line that it is indented under, and its own."""
        tops = LineReader(self._source, []).read(lex(self._source.text))
        lines = [line for top in tops for line in top.walk()]
        own = next((line for line in lines if any(t.start_pos == self._start for t in line.tokens)), None)
        return next((line for line in lines if any(child is own for child in line.children)), None), own

    def finished(self) -> str:
        """The file, with the cursor's declaration made to parse if that can be done."""
        text, owner = self._source.text, _OWNER.search(self.before[-200:])
        formula = f"{owner[0] if owner else ''}{_STAND_IN}"
        if self._line:
            starts = self._source.line_starts
            row_end = starts[self._row] - 1
            # An unclosed bracket swallows the lines below, which are then no part of this one.
            line_end = row_end if self._line.faulty else max(row_end, self._line.tokens[-1].end_pos or 0)
            head = text[: self._line_start]
            for line in self._endings(text[self._start : line_end], formula):
                if self._parses(finished := head + line + text[line_end:], len(head)):
                    return finished
        return f"{text.replace(_STAND_IN, 'a')}\n\ndefine {_STAND_IN}_ = {formula}\n"

    def _endings(self, rest: str, formula: str) -> Iterator[str]:
        assert self._line
        margin = "\n" + " " * (self._line.indent + 1)
        block, branch = f":{margin}pass", f":{margin}else:{margin} pass"
        for line in dict.fromkeys([self.before + rest, self.before + _STAND_IN]):
            line = "".join(token for token in lex(line) if token.type != "COMMENT").rstrip()
            line += _closers(line)
            tails = [" = 0", "", ":", block, block[1:], ": bool = 0", " in []", ": a", " to a", branch]
            tails += [": random"] * (self.place is Place.STRATEGY)
            yield from (line + tail for tail in tails)
        if self.place is Place.BLOCK:
            yield from (f"if {formula}:", f"reveal {formula}", f'"" when {formula}:')

    def _parses(self, text: str, line_start: int) -> bool:
        """Only the declaration around the line is read, since most tries fail."""
        starts = [match.start() for match in re.finditer(r"^[^\W\d]", text, re.MULTILINE)]
        first = max((start for start in starts if start <= line_start), default=0)
        last = min((start for start in starts if start > self._start), default=len(text))
        source, problems = Source("", text[first:last]), list[Diagnostic]()
        for line in LineReader(source, problems).read(lex(source.text))[:1]:
            return not problems and not isinstance(parse_declaration(source, line, []), n.Unreadable)
        return False


def _place_below(parent: Line | None) -> Place:
    words = [str(token) for token in parent.tokens] if parent else []
    if parent and not parent.indent and (words[0] == "card" or words[:2] == ["assumed", "card"]):
        return Place.CARD
    if parent and not parent.indent and "strategy" in words[: 1 + (words[0] == "assumed")]:
        return Place.STRATEGY
    return Place.MATCH if words[:1] == ["match"] and "chooses" not in words else Place.BLOCK


def _closers(line: str) -> str:
    waiting: list[str] = []
    for token in lex(line):
        if token in ("(", "["):
            waiting.append(")" if token == "(" else "]")
        elif token in (")", "]") and waiting:
            waiting.pop()
    return "".join(reversed(waiting))


def _has_cursor(node: n.Node | None) -> bool:
    return node is not None and any(isinstance(i, n.Name) and i.word == _STAND_IN for i in node.walk())


def _is_new_part(game: Game) -> bool:
    choices = (node for rule in game.declarations for node in rule.walk() if isinstance(node, n.Choose))
    return any(part.name.word == _STAND_IN for choice in choices for part in choice.clauses)


def _attributes(game: Game) -> Iterator[Suggestion]:
    nodes = (node for declaration in game.written for node in declaration.walk())
    owner = next((a.owner for a in nodes if isinstance(a, n.Attribute) and a.name.word == _STAND_IN), None)
    symbol, type = (game.meanings.get(owner), game.types.get(owner)) if owner else (None, None)
    if symbol and symbol.role in (Role.TYPE, Role.DIE):
        yield from (value for value in _values(game, [symbol.type.name]) if not value.word.startswith('"'))
        return
    # In `any(c.` nothing says yet what `c` is.
    for each in [type] if type and type.is_settled else map(named, game.kinds):
        for word, kind in attributes_of(game, each).items():
            yield Suggestion(word, Kind.Field, f"of {each.plain.written}: {kind}".replace("`", ""))


def _only(game: Game, cursor: _Cursor) -> list[Suggestion] | None:
    """What fits, at a place that takes just one kind of name."""
    if cursor.place is Place.MARGIN and _CARD_HEADING.fullmatch(cursor.before):
        cards = (game.meanings.get(card) for block in game.all(n.Card) for card in block.cards)
        taken = {(_spelling(card.name), card.type.written) for card in cards if card}
        types = sorted(game.all(n.Members), key=lambda members: not members.are_cards)
        values = _values(game, [members.name.word for members in types])
        return [value for value in values if (value.word, value.detail) not in taken]
    for node in (node for declaration in game.written for node in declaration.walk()):
        match node:
            case n.Tactic() if _has_cursor(node.rule):
                names = dict.fromkeys(name for name, _ in _choices(game))
                return [
                    Suggestion(name if name == "play" else _spelling(name), Kind.Method) for name in names
                ]
            case n.Ability() if _has_cursor(node.subject):
                return _all(game, Role.EVENT if isinstance(node, n.Effect) else Role.BONUS)
            case n.Ability() if places := [i for i, name in enumerate(node.parameters) if _has_cursor(name)]:
                subject = game.meanings.get(node.subject)
                return [_suggestion(p) for p in subject.parameters[places[0] :][:1]] if subject else []
            case n.Trigger(call=n.Apply(name=name) | (n.Name() as name)) if _has_cursor(name):
                return _all(game, Role.EVENT)
            case n.Presence(zone=n.Index(name=name) | (n.Name() as name)) if _has_cursor(name):
                return _all(game, Role.ZONE)
            case n.Match() if any(_has_cursor(value) for case in node.cases for value in case.values):
                return _unmatched(game, node, cursor.before) or None
    return None


def _all(game: Game, role: Role) -> list[Suggestion]:
    return [_suggestion(symbol) for symbol in game.symbols.values() if symbol.role is role]


def _unmatched(game: Game, node: n.Match, before: str) -> list[Suggestion]:
    type = game.as_card(game.types.get(node.value, UNKNOWN))
    if not (words := values_of(game, type)):
        return []
    written = [value for case in node.cases for value in case.values]
    taken = {symbol.name if (symbol := game.meanings.get(v)) else v.span.text for v in written}
    found = [
        Suggestion(word if word in CONSTANTS else _spelling(word), Kind.EnumMember, type.plain.written)
        for word in words
        if word not in taken
    ]
    return found if before else [*found, Suggestion("else", Kind.Keyword)]


def _names(game: Game, before: str) -> Iterator[Suggestion]:
    if re.fullmatch(r"expect +", before):
        yield from (Suggestion(word, Kind.Event, "a claim") for word in game.claims)
        yield from (
            Suggestion(word, Kind.Event, "a built-in check") for word in (*BUILT_IN_CHECKS, *game.oversights)
        )
        return
    in_view = [name for declaration in game.written for name in _locals(declaration)]
    for tactic in (t for aid in game.aids for t in aid.walk() if isinstance(t, n.Tactic) and _has_cursor(t)):
        yield from _at_choices(game, tactic)
    symbols = [*filter(None, map(game.meanings.get, reversed(in_view))), *game.symbols.values()]
    if re.fullmatch(r"expect +\w+ +in +", before):
        yield from (_suggestion(symbol) for symbol in symbols if symbol.role is Role.RULE)
        cards = (name for rule, name in game.procedures.items() if isinstance(rule, n.Effect))
        yield from (Suggestion(_spelling(name), Kind.EnumMember, "a card with effects") for name in cards)
        return
    lines = [line for block in game.all(n.Card) for line in block.abilities if _has_cursor(line)]
    if lines:
        yield Suggestion("this", Kind.Variable, "the card or copy that has this line")
    if lines and not before:
        yield Suggestion("cancel", Kind.Keyword)
    symbols = [symbol for symbol in symbols if symbol.role is not Role.EVENT]
    yield from (_suggestion(s) for s in symbols if _STAND_IN not in s.name and s.name not in RESERVED)
    yield from _values(game, [name for name in game.kinds if name != COMPASS.name])
    yield Suggestion(COMPASS.written, Kind.Class, "a type")
    yield from (Suggestion(word, Kind.EnumMember, COMPASS.written) for word in COMPASS_POINTS)
    yield from (Suggestion(word, Kind.Function, usage) for word, usage in USAGE.items())
    yield from (Suggestion(word, Kind.Constant, "built in") for word in ENDING_VALUES)
    if re.search(r"(?::|->|\bof) *$", before):
        yield Suggestion("bool", Kind.Class, "a type")
    if not before and any(_has_cursor(example) for example in game.all(n.Example)):
        yield Suggestion("chance", Kind.Keyword)


def _choices(game: Game) -> Iterator[tuple[str, Choice]]:
    """Each with the name of its rule, or of each card that has its effect."""
    cards = [(each.node, each.card.name) for abilities in game.abilities.values() for each in abilities]
    for body, name in (*game.procedures.items(), *cards):
        yield from ((name, node) for node in body.walk() if isinstance(node, Choice))


def _at_choices(game: Game, tactic: n.Tactic) -> Iterator[Suggestion]:
    """The names and labels of the choices that a strategy's line may be for, and the locals in view there."""
    for choice in (choice for name, choice in _choices(game) if tactic.rule and name == tactic.rule.word):
        if not _has_cursor(tactic.when):
            parts = choice.clauses if isinstance(choice, n.Choose) else []
            yield from (_suggestion(symbol) for part in parts if (symbol := game.meanings.get(part.name)))
        if any(map(_has_cursor, tactic.preferences)):
            yield from (Suggestion(_quoted(label), Kind.Text, "a label") for label in labels_of(choice))
        yield from map(_suggestion, game.in_view.get(choice, {}).values())


def _suggestion(symbol: Symbol) -> Suggestion:
    return Suggestion(symbol.name, _KINDS.get(symbol.role, Kind.Variable), summary(symbol).replace("`", ""))


def _values(game: Game, types: list[str]) -> Iterator[Suggestion]:
    for type in types:
        for word in game.kinds[type].members if type in game.kinds else []:
            yield Suggestion(_spelling(word), Kind.EnumMember, named(type).written)


def _spelling(value: str) -> str:
    return value if value.isidentifier() and value not in RESERVED else _quoted(value)


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text))


def _locals(node: n.Node) -> Iterator[n.Name]:
    """The names that `node` brings into view at the cursor, if the cursor is inside it."""
    if not _has_cursor(node):
        return
    match node:
        case n.Rule() | n.Define():
            yield from (parameter.name for parameter in node.parameters)
        case n.Ability():
            yield from node.parameters
            if node.presence and isinstance(node.presence.zone, n.Index):
                yield from (index for index in node.presence.zone.indices if isinstance(index, n.Name))
        case n.Block():
            for statement in node.statements:
                if _has_cursor(statement):
                    break
                if isinstance(statement, n.Choose):
                    yield from (part.name for part in statement.clauses)
                elif isinstance(statement, n.Roll):
                    yield statement.clause.name
                elif isinstance(statement, n.Let | n.State | n.Draw | n.Move) and statement.name:
                    yield statement.name
        case n.For() if _has_cursor(node.body):
            yield node.clause.name
        case n.Clause() if _has_cursor(node.condition):
            yield node.name
        case n.Choose() if _has_cursor(node.who) or _has_cursor(node.decline):
            pass
        case n.Comprehension() | n.Choose():
            for clause in node.clauses:
                if _has_cursor(clause):
                    break
                yield clause.name
    for name, value in vars(node).items():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, n.Node) and name != "prose":
                yield from _locals(child)
