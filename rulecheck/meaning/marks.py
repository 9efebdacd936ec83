"""Checks the marks that are only for readers: `display` and `reads`."""

from collections.abc import Iterator

from rulecheck.diagnostics import Code, error, listing, suggest
from rulecheck.meaning.game import Game, Kind, Role
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.syntax.words import SLOTS
from rulecheck.value_types import UNKNOWN


def fillers_of(kind: Kind) -> list[str]:
    """What the slots of its layout can show."""
    return list(dict.fromkeys([*kind.attributes, "name", "text", *["copies"] * kind.is_cards]))


def kind_behind(game: Game, kind: Kind, attribute: str) -> Kind | None:
    """That of the attribute's value, if it is one card or one value of an enum."""
    type = kind.attributes.get(attribute, UNKNOWN).plain
    found = game.kinds.get(type.name) if type.form == "named" else None
    return found if found and isinstance(found.node, n.Members) else None


def owners_in(game: Game, kind: Kind, hole: n.Hole) -> Iterator[tuple[n.Name, Kind]]:
    """Each of its names with the type that should have it, as far as there is one."""
    owner: Kind | None = kind
    for name in hole.names:
        if owner:
            yield name, owner
            owner = kind_behind(game, owner, name.word)


def check_display(scope: Scope, node: n.Display) -> None:
    symbol = scope.find(node.type)
    if symbol.role is Role.UNREADABLE:
        return
    kind = scope.world.game.kinds.get(symbol.name)
    for look in node.looks:
        members, word = kind.members if kind else [], look.member.word
        if word not in members:
            help = suggest(word, members, "`display` names the values of an enum, of cards or of `Player`")
            raise error(Code.UNKNOWN_NAME, look.member.span, f"`{symbol.name}` has no value `{word}`", help)
        if look.colour and not n.COLOUR.fullmatch(look.colour.value):
            raise error(Code.BAD_DECLARATION, look.colour.span, "this is not a colour", 'write "#1a2b3c"')
    if not node.slots:
        return
    if not kind or not isinstance(kind.node, n.Members):
        help = "name `cards` or an `enum`; labels and colours go on indented lines below"
        raise error(Code.MISUSED_NAME, node.type.span, f"`{symbol.name}` has no faces to lay out", help)
    first = scope.world.game.layout_of(kind.name)
    if first and first is not node:
        where = f"line {first.span.line}" if first.span.source == node.span.source else str(first.span)
        message = f"`{kind.name}` is already laid out ({where})"
        raise error(Code.DUPLICATE_NAME, node.type.span, message, "join the two lines")
    for place, slot in enumerate(node.slots):
        with scope.world.attempt():
            _check_slot(scope.world.game, kind, slot, [earlier.name.word for earlier in node.slots[:place]])


def _check_slot(game: Game, kind: Kind, slot: n.Slot, filled: list[str]) -> None:
    word = slot.name.word
    if word not in SLOTS:
        help = suggest(word, SLOTS, f"a face has {listing(f'`{each}`' for each in SLOTS)}")
        raise error(Code.BAD_WORDING, slot.name.span, f"no part of a face is called `{word}`", help)
    if word in filled:
        help = f'put both in one text, as in `{word} "{{first}} {{second}}"`'
        raise error(Code.BAD_WORDING, slot.name.span, f"`{word}` is given twice", help)
    for hole in slot.wording.holes:
        found = list(owners_in(game, kind, hole))
        name, owner = found[-1]
        if name.word not in (known := fillers_of(owner)):
            others = listing((f"`{each}`" for each in known), "or")
            help = suggest(name.word, known, f"show {others}, or put plain words in quotes")
            raise error(
                Code.UNKNOWN_ATTRIBUTE, name.span, f"`{owner.name}` has no attribute `{name.word}`", help
            )
        if name is not hole.names[-1] and owner.attributes.get(name.word) != UNKNOWN:
            message, help = f"`{name.word}` has no attributes", f"show `{name.word}` itself"
            raise error(Code.UNKNOWN_ATTRIBUTE, hole.names[len(found)].span, message, help)


def check_reads(scope: Scope, node: n.Define) -> None:
    """`scope` is not the define's own, so that what the words name is not counted as read by the formula."""
    game = scope.world.game
    if not node.reads:
        return
    if not any(part.strip() for part in node.reads.parts if isinstance(part, str)):
        help = 'say it as in a sentence: `reads "{p} can play {c}"`'
        raise error(Code.BAD_WORDING, node.reads.span, "`reads` has no words", help)
    given = {parameter.name.word: parameter.name for parameter in node.parameters}
    constants = {name: s for name, s in game.symbols.items() if s.role in (Role.CONSTANT, Role.SETTING)}
    for hole, *rest in (hole.names for hole in node.reads.holes):
        if rest:
            help = f"put the rest in words, as in `{{{hole.word}}}'s {rest[0].word}`"
            raise error(Code.BAD_WORDING, rest[0].span, "the braces of a `reads` hold one name", help)
        if symbol := game.meanings.get(given[hole.word]) if hole.word in given else constants.get(hole.word):
            game.meanings[hole], game.types[hole] = symbol, symbol.type
        elif hole.word not in given and hole.word not in scope.world.unreadable:
            others = listing([*(f"`{word}`" for word in given), "a constant"], "or")
            help = suggest(hole.word, [*given, *constants], f"name {others}")
            message = f"`{node.name.word}` has no parameter `{hole.word}`"
            raise error(Code.UNKNOWN_NAME, hole.span, message, help)
