"""Finds every place where a game's files name something."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from rulecheck.diagnostics import RulesError, Span
from rulecheck.meaning.game import BUILT_IN_CHECKS, Game, Role, Symbol
from rulecheck.meaning.marks import owners_in
from rulecheck.meaning.pictures import picture_words
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type

_COPY = re.compile(r"(?P<card>.+) \((?P<indices>(?:[^()]*, )?)[0-9]+\)(?: #[0-9]+)?")
_LISTENER = re.compile(r"(?P<card>.+) in (?P<zone>\w+)(?:\[(?P<indices>.*)\])?(?: #[0-9]+)?")


@dataclass(frozen=True)
class Thing:
    """What a name stands for."""

    sort: Literal["symbol", "value", "attribute", "claim", "measure", "strategy", "built in"]
    name: str
    home: str | Symbol = ""
    """The type of a value or attribute, or the symbol itself."""
    symbol: Symbol | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Mention:
    span: Span
    thing: Thing
    declared_by: n.Node | None = None
    """If this is where the thing is declared, its declaration, row or statement."""
    is_doubtful: bool = False
    """A pick is matched by its spelling, so it may stand for something else of the same name."""
    is_in_text: bool = False
    """It is only a part of some quoted text."""


class Mentions:
    def __init__(self, game: Game | None) -> None:
        self.all: list[Mention] = []
        if game:
            found = _Finder(game).mentions()
            self.all = list({(m.span, m.thing): m for m in found}.values())

    def of(self, thing: Thing) -> list[Mention]:
        return [mention for mention in self.all if mention.thing == thing]

    def declaration(self, thing: Thing) -> Mention | None:
        return next((mention for mention in self.of(thing) if mention.declared_by), None)

    def at(self, path: str, offset: int) -> Mention | None:
        """A cursor just after a name still counts as on it."""
        near = [m for m in self.all if m.span.start <= offset <= m.span.end and m.span.source.path == path]
        return max(near, key=lambda mention: mention.span.start, default=None)


def written_in(node: n.Node) -> Iterator[n.Node]:
    """Like `walk`, but with the formulas in prose and the holes of a `reads`."""
    for inner in node.walk():
        yield inner
        if isinstance(inner, n.Described) and inner.prose:
            yield from (part for part in inner.prose.walk() if part is not inner.prose)
        if isinstance(inner, n.Define) and inner.reads:
            yield from (hole.names[0] for hole in inner.reads.holes)


def _part(span: Span, skipped: int, length: int) -> Span:
    return Span(
        span.source, span.line, span.column + skipped, span.start + skipped, span.start + skipped + length
    )


class _Finder:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._homes: dict[str, list[str]] = defaultdict(list)
        for kind in game.kinds.values():
            for member in kind.members:
                self._homes[member].append(kind.name)
        # A line of a strategy may fit several choices, at which its names stand for different locals.
        fitted = (formula for wishes in game.wishes.values() for wish in wishes for formula in wish.formulas)
        self._nodes = [node for root in (*game.written, *fitted) for node in written_in(root)]
        self._labels = {node.label for node in self._nodes if isinstance(node, n.Branch)}
        self._offered = {_innermost(type) for node in self._nodes for type in self._offers(node)}

    def mentions(self) -> Iterator[Mention]:
        owners: dict[n.Node, n.Node] = {}
        for node in self._nodes:
            if isinstance(node, n.NamedDeclaration | n.Parameter | n.Clause | n.Draw | n.Move) and node.name:
                owners[node.name] = node
            entries = self._game.pictures.get(node, []) if isinstance(node, n.Apply) else []
            for word in [node, *(entry for row in entries for entry in row)]:
                if isinstance(word, n.Name | n.Text) and (symbol := self._game.meanings.get(word)):
                    yield from self._symbol(word, symbol, owners.get(word))
            yield from self._unrecorded(node)

    def _symbol(self, word: n.Name | n.Text, symbol: Symbol, owner: n.Node | None) -> Iterator[Mention]:
        span = word.span
        if symbol.name == "play":
            span = _part(span, 0, len("play"))
        if symbol.name == "Player" and span.text != "Player":
            return  # The type that `score p` implies.
        if symbol.role is Role.MEMBER:
            thing = self._value(symbol.name, symbol.type.name, symbol)
            yield Mention(span, thing, word if symbol.node is word else None)
        elif symbol.node:
            # The names in an effect's heading stand alone, with no declaration around them.
            owner = owner or (word if symbol.node is word else None)
            yield Mention(span, Thing("symbol", symbol.name, symbol, symbol), owner)
        elif symbol.role is not Role.UNREADABLE:
            yield Mention(span, Thing("built in", symbol.name, symbol=symbol))

    def _value(self, word: str, type: str, symbol: Symbol | None = None) -> Thing:
        return Thing("value" if self._game.kinds[type].node else "built in", word, type, symbol)

    def _unrecorded(self, node: n.Node) -> Iterator[Mention]:
        """The names whose meaning the checker has no need to note."""
        kinds = self._game.kinds
        match node:
            case n.Attribute():
                yield from self._attribute(node)
            case n.Members(name=name) if name.word in kinds:
                for attribute in node.attributes:
                    thing = Thing("attribute", attribute.name.word, name.word)
                    yield Mention(attribute.name.span, thing, attribute)
                yield from (Mention(r.name.span, self._value(r.name.word, name.word), r) for r in node.rows)
            case n.Zone(name=name) if name.word in kinds:
                for state in node.fields:
                    yield Mention(state.name.span, Thing("attribute", state.name.word, name.word), state)
            case n.Ruling(name=name) if name.word in kinds:
                for reading in node.readings:
                    yield Mention(reading.name.span, self._value(reading.name.word, name.word), reading)
            case n.Pattern():
                yield from self._letters(node)
            case n.Display(type=type) if type.word in kinds:
                for look in node.looks:
                    yield Mention(look.member.span, self._value(look.member.word, type.word))
                for hole in (hole for slot in node.slots for hole in slot.wording.holes):
                    for name, owner in owners_in(self._game, kinds[type.word], hole):
                        if name.word in owner.attributes:
                            yield Mention(name.span, Thing("attribute", name.word, owner.name))
            case n.Decreasing():
                pass
            case n.Claim(name=n.Name() as name) | n.Check(name=n.Name() as name):
                yield Mention(name.span, Thing("claim", name.word), node)
            case n.Measure() | n.Strategy():
                thing = Thing("measure" if isinstance(node, n.Measure) else "strategy", node.name.word)
                yield Mention(node.name.span, thing, node)
            case n.Expect(check=check):
                is_built_in = check.word in (*BUILT_IN_CHECKS, *self._game.oversights)
                yield Mention(check.span, Thing("built in" if is_built_in else "claim", check.word))
                if node.rule and node.rule not in self._game.meanings:
                    yield from self._card_with_block(node.rule)
            case n.Comprehension(function=n.Name() as name):
                yield Mention(
                    name.span, Thing("built in", name.word, symbol=Symbol(name.word, Role.BUILT_IN))
                )
            case n.Picks():
                for pick in (inner for value in node.values for inner in value.walk()):
                    yield from self._pick(pick)

    def _attribute(self, node: n.Attribute) -> Iterator[Mention]:
        word, owner = node.name.word, self._game.types.get(node.owner)
        if symbol := self._game.meanings.get(node):
            yield from self._symbol(node.name, symbol, None)
        elif owner and owner.plain.name in self._game.kinds:
            home = self._game.kinds.get(self._game.as_card(owner.plain).name)
            is_inherited = home and word in home.attributes and not self._game.field_of(node)
            name = home.name if home and is_inherited else owner.plain.name
            yield Mention(node.name.span, Thing("attribute", word, name))

    def _card_with_block(self, name: n.Name) -> Iterator[Mention]:
        cards = (self._game.meanings.get(card) for block in self._game.all(n.Card) for card in block.cards)
        homes = {card.type.name for card in cards if card and card.name == name.word}
        for home in sorted(homes.intersection(self._homes[name.word])):
            yield Mention(name.span, self._value(name.word, home), None, len(homes) > 1)

    def _letters(self, pattern: n.Pattern) -> Iterator[Mention]:
        try:
            rows = picture_words(pattern, pattern.rows)
        except RulesError:
            return
        for letter in (letter for row in rows for letter in row if letter.word != "."):
            yield Mention(letter.span, Thing("attribute", letter.word, pattern.name.word), letter)

    def _pick(self, pick: n.Node) -> Iterator[Mention]:
        word = pick.word if isinstance(pick, n.Name) else pick.value if isinstance(pick, n.Text) else ""
        homes = [home for home in self._homes.get(word, []) if home in self._offered]
        if word not in self._labels:
            homes = homes or self._homes.get(word, [])
        for home in homes:
            yield Mention(pick.span, self._value(word, home), None, len(homes) > 1 or word in self._labels)
        if not homes and word not in self._labels and isinstance(pick, n.Text):
            yield from self._copy_or_listener(pick.span)
        name, bracket, _ = word.partition("(")
        pattern = self._game.symbols.get(name)
        if bracket and pattern and isinstance(pattern.node, n.Pattern):
            yield Mention(_part(pick.span, 1, len(name)), Thing("symbol", name, pattern, pattern))

    def _copy_or_listener(self, span: Span) -> Iterator[Mention]:
        """The names inside a pick such as `"Ghoul (P2, 1)"` or `"Veto in hand[P1]"`."""
        text = span.text
        if not (
            found := _COPY.fullmatch(text, 1, len(text) - 1) or _LISTENER.fullmatch(text, 1, len(text) - 1)
        ):
            return
        zones = [self._game.symbols.get(zone.name.word) for zone in self._game.all(n.Zone)]
        held = {zone.type.inner.name for zone in zones if zone and zone.type.parts}
        axes = {axis.name for zone in zones if zone for axis in zone.axes}
        values = [(found.start("card"), found["card"], held)]
        for index in re.finditer(r"[^, ][^,]*", found["indices"] or ""):
            values.append((found.start("indices") + index.start(), index[0], axes))
        for start, word, types in values:
            homes = [home for home in self._homes.get(word, []) if home in types]
            for home in homes:
                thing = self._value(word, home)
                yield Mention(_part(span, start, len(word)), thing, None, len(homes) > 1, is_in_text=True)
        zone = self._game.symbols.get(found.groupdict().get("zone", ""))
        if zone and zone.role is Role.ZONE:
            yield Mention(
                _part(span, found.start("zone"), len(zone.name)), Thing("symbol", zone.name, zone, zone)
            )

    def _offers(self, node: n.Node) -> list[Type]:
        """The types of the picks that a statement asks for, or of their parts."""
        sources: list[n.Node] = []
        match node:
            case n.Choose():
                sources += node.clauses
            case n.Roll():
                sources.append(node.clause)
            case n.Draw():
                sources.append(node.origin)
        return [self._game.types[source] for source in sources if source in self._game.types]


def _innermost(type: Type) -> str:
    return _innermost(type.inner) if type.parts else type.name
