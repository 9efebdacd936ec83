"""Guesses what a designer meant by a wrong name or type, for the line of help."""

from rulecheck.diagnostics import listing, suggest
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.signatures import USAGE
from rulecheck.syntax import nodes as n
from rulecheck.syntax.mistakes import misread_as_piece
from rulecheck.syntax.parser import lex
from rulecheck.value_types import BOOL, NUMBER, PLAYER, UNKNOWN, Type, common, optional

_TOP_CARD = "`top(pile)` is the top card, and `draw from pile to table as card` takes it"
_SIZES = ("size", "len", "length", "count")
_EMPTY = ("empty", "is_empty")
_AFTER_A_NUMBER = {"HIDDEN", "HEXAGONAL", "WRAPPED", "WITH", "COMPARE"}
"""The terminals that a designer may have been reaching for."""

BORROWED_NAMES = {
    **dict.fromkeys(_SIZES, "write `size(items)`"),
    **dict.fromkeys(_EMPTY, "write `size(items) == 0`"),
    **dict.fromkeys(["random", "rand", "randint"], "leave it to chance with a line such as `roll x in 1..6`"),
    **dict.fromkeys(
        ["end", "exit", "stop"], "a block ends with its indentation; `win`, `tie` or `lose` ends play"
    ),
    **{word: f"did you mean `{word.lower()}`?" for word in ("True", "False", "None")},
    **dict.fromkeys(["null", "nil"], "write `none`"),
    "unlisted": "`unlisted` comes after the starting value: `state turns: 0..9 = 0 unlisted`",
    "range": "write `1..3`, or `repeat 3 times:`",
    **dict.fromkeys(["adjacent", "is_adjacent", "next_to"], "write `b in neighbours(a)`"),
    **dict.fromkeys(["connected", "reachable", "flood", "flood_fill"], f"write `{USAGE['reach']}`"),
    "this": "`this` is a name only in the lines of a `card` block, and not in the zone after `while in`",
    "self": "in a `card` block, `this` is the card",
    "cancel": "in a card's effect, write `cancel` alone on a line",
    "cancelled": "put `if cancelled:` at the end of the line of the `trigger`",
    "team": "say who is on which side, as in `team p = p.seat mod 2`",
    "shuffle": "write `shuffle pile`, without brackets",
    "continue": "put the rest of the loop under an `if`",
    "print": "`reveal` shows a value to the players, and `rulecheck replay` shows what each step changed",
}
"""Names that other languages have, and what to write instead."""


def state_for(name: str, type: Type) -> str:
    """A declaration that would let the name be set to values of this type."""
    if type.plain.form == "named":
        written = type.plain.written + "?" * (type.form == "optional")
    else:
        written = "bool" if type == BOOL else "0..9"
    return f"`state {name}: {written} = ...`"


def on_mismatch(game: Game, expr: n.Expr, found: Type, wanted: Type) -> str | None:
    text = expr.span.text
    if found.form == wanted.form and found != wanted and optional(UNKNOWN) in _layers(found, wanted):
        return "write `none` right where it meets the number, with no name or formula in between"
    if found.form == "many" and wanted.form != "many":
        if wanted == BOOL:
            return f"`size({text}) > 0` says whether it holds anything"
        if wanted.plain == NUMBER and found.inner != NUMBER:
            return f"`size({text})` counts it"
        if common(found.inner, wanted):
            return f"`x in {text}` tests for an item, and `the(x for x in {text})` takes its only one"
    if wanted == BOOL:
        return f"compare it with something, as in `{text} {'> 0' if found == NUMBER else '== ...'}`"
    if found == NUMBER and (help := _on_number(game, expr, wanted)):
        return help
    if wanted.form == "many" and found.form != "many" and common(found, wanted.inner):
        is_piece = (symbol := game.meanings.get(expr)) and symbol.role is Role.MEMBER and found != PLAYER
        return f"a collection of one is written `[{text}]`" + f" or `1 {text}`" * bool(
            is_piece and "." not in text
        )
    if (zone := game.copies_in(wanted)) and found.plain == game.as_card(wanted).plain != UNKNOWN:
        return f"name a copy in `{zone.name.word}`, as `move ... as u` or `for u in {zone.name.word}` does"
    if found == BOOL and wanted == NUMBER:
        return f"write `1 if {text} else 0`"
    if found.form == "optional" and text == "none":
        return "put `?` after a type to let it hold `none`"
    return None


def on_unknown_piece(piece: n.Name) -> str | None:
    """For a word after a number that names nothing, as in `if coins == 0 then:`."""
    span = piece.span
    start = span.source.line_starts[span.line - 1]
    tokens = [t for t in lex(span.source.line(span.line)) if t.type not in ("SPACE", "COMMENT")]
    place = sum(start + (token.start_pos or 0) < span.start for token in tokens)
    return (
        misread_as_piece(tokens, place, _AFTER_A_NUMBER - {piece.word.upper()})
        if place < len(tokens)
        else None
    )


def on_amounts(game: Game, expr: n.Binary) -> str | None:
    """For an operation whose operands were refused, if it was meant to count pieces."""
    left, right = expr.left.span.text, expr.right.span.text
    if (
        expr.operator == "*"
        and game.types[expr.left].form == "named"
        and game.types.get(expr.right) == NUMBER
    ):
        return f"the number comes first: `{right} * {left}`"
    if expr.operator in (">=", ">") and _is_amount(expr.right) and game.types[expr.left].form == "many":
        return f"`{left} has {right}` says whether it has at least those"
    if expr.operator in ("in", "<=") and _is_amount(expr.left) and game.types[expr.right].form == "many":
        return f"write `{right} has {left}`"
    if expr.operator == "and" and _is_amount(expr.left) and _is_amount(expr.right):
        return f"join amounts with `+`: `{left} + {right}`"
    return None


def _is_amount(expr: n.Expr) -> bool:
    return isinstance(expr, n.Amount) or (
        isinstance(expr, n.Binary) and expr.operator == "+" and _is_amount(expr.right)
    )


def _layers(*types: Type) -> list[Type]:
    return [layer for type in types for layer in (type, *_layers(*type.parts))]


def _on_number(game: Game, expr: n.Expr, wanted: Type) -> str | None:
    text, kind = expr.span.text, game.kinds.get(wanted.plain.name)
    if wanted.form == "many":
        if text == "players":
            return "`players` is how many there are; the players themselves are `Player`"
        if wanted.inner == UNKNOWN:
            return f"the numbers up to it are `1..{text}`"
        return "to compare a collection with a number, take its `size`" if wanted.inner != NUMBER else None
    if wanted.plain == PLAYER:
        if isinstance(expr, n.Literal):
            return "the seats are `P1`, `P2` and so on"
        return "`best(p for p in Player by ...)` gives the players with the most; `p.seat` is a number"
    if kind and text in kind.members:
        return f'a name that is a number goes in quotes: `"{text}"`'
    if kind and kind.is_cards:
        return "name the card; `draw 2 from ...` takes a number of cards at random"
    return None


def on_attribute(game: Game, expr: n.Attribute, owner: Type, attributes: list[str]) -> str:
    word, text = expr.name.word, expr.owner.span.text
    if (table := game.symbols.get(word)) and table.role in (Role.STATE, Role.ZONE, Role.DEFINE):
        node = table.node
        if isinstance(node, n.Define) and len(node.parameters) == 1:
            return f"write `{word}({text})`"
        if isinstance(node, n.State | n.Zone) and len(node.axes) == 1:
            return f"write `{word}[{text}]`"
    if (
        (board := game.kinds.get(owner.name))
        and board.is_board
        and word in ("neighbours", "neighbors", "links")
    ):
        return f"write `{word.replace('bors', 'bours')}({text})`"
    if isinstance(expr.owner, n.Amount):
        return f"write `{expr.owner.left.span.text} * {expr.owner.right.span.text}.{word}`"
    if word == "top" and owner.form == "many":
        return f"write `top({text})`"
    if help := _on_state_of_copies(game, expr, owner):
        return help
    if word == "team" and owner == PLAYER:
        return BORROWED_NAMES[word]
    if owner.form != "many":
        otherwise = f"it has {listing(f'`{name}`' for name in attributes)}" if attributes else "it has none"
        return suggest(word, attributes, otherwise)
    kind = game.kinds.get(owner.inner.name)
    if word in BORROWED_NAMES and not (kind and word in kind.attributes):
        return BORROWED_NAMES[word].replace("(items)", f"({text})")
    return f"take its items one by one, as in `x.{word} for x in {text}`"


def _on_state_of_copies(game: Game, expr: n.Attribute, owner: Type) -> str | None:
    word, is_this = expr.name.word, expr.owner.span.text == "this"
    if word == "owner" and owner.form == "named" and (zone := game.copies_in(owner)):
        return f"index the zone by player, as in `{zone.name.word}[Player]`"
    for zone in game.all(n.Zone):
        if zone.type.span.text == owner.name and any(field.name.word == word for field in zone.fields):
            name = zone.name.word
            way = (
                f"add `while in {name}`, which makes `this` one"
                if is_this
                else f"take one with `for u in {name}`"
            )
            return f"only a copy in `{name}` has it; {way}"
    if word == "owner" and is_this:
        return "only a copy has one; name the player with the zone, as in `while in hand[owner]`"
    return None


def on_board(game: Game, expr: n.Expr, found: Type, wants_name: bool) -> str:
    """For a function that needs a place, or the name of a grid."""
    kind = game.kinds.get(found.inner.name if found.form == "many" else found.name)
    if not kind or not kind.is_board:
        return "only the values of a `grid` or a `map` are places"
    if found.form == "many" and not wants_name:
        return f"take the places one by one, as in `... for c in {expr.span.text}`"
    if kind.is_map:
        return "a map has no directions or sides; it has `neighbours`, `links` and `distance`"
    return f"write `{kind.name}` here"


def on_index(symbol: Symbol) -> str:
    if symbol.name == "players":
        return "`players` is how many there are; the players themselves are `Player`"
    if symbol.role is Role.ZONE:
        return f"a zone has no numbered places; {_TOP_CARD}"
    return "use (round brackets)" if symbol.parameters else "leave out the [square brackets]"


def on_missing_for(game: Game, call: n.Apply) -> str:
    """For a function such as `sum` that was given a whole table or collection."""
    name, given = call.name.word, call.arguments
    text = given[0].span.text if len(given) == 1 else "items"
    table = game.symbols.get(text)
    if table and isinstance(table.node, n.State) and len(table.node.axes) == 1 and name != "count":
        return f"write `{name}({text}[x] for x in {table.node.axes[0].span.text})`"
    if name == "count":
        return f"write `size({text})`, or `{USAGE[name]}`"
    if name in ("min", "max"):
        return f"write `{name}(number for x in {text})`, or `{USAGE[name]}`"
    return f"write `{USAGE[name].replace('items', text)}`"
