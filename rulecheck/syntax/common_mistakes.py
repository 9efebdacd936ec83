"""Wordings that come naturally, from English or from other languages, and what to write in their place."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lark import Token

from rulecheck.syntax.words import SLOTS


class _Mistake(NamedTuple):
    """The patterns read a line's words and signs with a space between each two, and `""` for any text."""

    before: str
    """Fits all that comes before the word that could not be read."""
    after: str
    """Fits the start of the rest."""
    help: str
    """`{0}`, `{1}` and so on are the groups of the two patterns."""
    wanted: str = ""
    """A terminal that would have fitted, where the words alone do not show what kind of line this is."""


_CLAIM = "(?:always|finally|possible|theorem|check)"
_IF_THEN = "write 'if a, then b' as `not a or b`"
_CHOICE = "write `p chooses card in hand[p]`, or `p chooses:` above a menu"
_HEXES = "write `5 by 5 hexagonal` for a rhombus of hexes, or `hexagon 4` for a hexagon with 4 to a side"
_IN_PARTS = "give each part its own options, with commas between: `p chooses a in Cell, b in neighbours(a)`"
_ABILITY = "(?:on|adds) .+"
_UNLISTED = "`unlisted` comes after the starting value: `state moved: bool = false unlisted`"
_READS = '`reads` goes before the `=`: `define is_out(p: Player) reads "{{p}} is out" = ...`'
_LAYOUT = 'lay a face out on one line: `display Card: title name, corner cost, foot "{{power}}/{{health}}"`'
_PARTS = "(?:ordered|holds|hidden|seen)"

# The first that fits is used.
_MISTAKES = [
    _Mistake("", r"/ [/*]|- -", "start a comment with `#`"),
    _Mistake("", "(elif|else)", "`{0}` must line up with an `if` just above it"),
    _Mistake("else", "if", "write `elif`"),
    # Declarations
    _Mistake(
        "", "def|function", "write `rule` for something that happens, or `define` for a formula", "GAME"
    ),
    _Mistake("", "never", "write `always name: not condition`", "GAME"),
    _Mistake(
        "", r"(?:var |const )?(\w+) =", "write `let {0} = ...`, or `state` if it changes in play", "GAME"
    ),
    _Mistake("", "hidden (?:zone|state)", "`hidden` goes after the type: `zone deck of Card hidden`", "GAME"),
    _Mistake(
        "zone .+ with .+", "hidden|seen", "a copy's state is seen as its zone is; mark that, before `with`"
    ),
    _Mistake("", "unlisted (?:zone|state)", _UNLISTED, "GAME"),
    _Mistake("(?:state|zone) [^=]+", "unlisted", _UNLISTED),
    _Mistake("zone .+ unlisted", "=|ordered|holds|hidden|seen", _UNLISTED),
    _Mistake("define .+ = .+", "reads", _READS),
    _Mistake("define .+ = .+ reads", '""', _READS),
    _Mistake("(?:rule|score|team|bonus|event|state|let) .+", 'reads ""', "only a `define` has `reads`"),
    _Mistake(r"display \w+ : .+", "", _LAYOUT),
    _Mistake("|".join(SLOTS), r'\w+|""', _LAYOUT, "COLON"),
    _Mistake("zone .+", _PARTS, "the order is `zone name of Card ordered holds 9 hidden = all`"),
    _Mistake("state .+ = .+", "hidden|seen", "who sees it goes before the `=`"),
    _Mistake(r".*(?<!\w)(\d+) - (\d+)", "", "write the range as `{0}..{1}`", "DOTS"),
    _Mistake("state .+", "$", "give it a value to start with, as in `state name: 0..9 = 0`", "HIDDEN"),
    _Mistake(r"let \w+", ":", "`let` takes no type; for a value that changes, write `state`"),
    _Mistake("define .+", ": $", "a `define` is one formula, after `=`; statements go in a `rule`"),
    _Mistake(r".+ [(,] (\w+)", "[,)]", "give it a type, as in `{0}: Player` or `{0}: 0..9`", "COLON"),
    _Mistake(r".* players", r"[][]", "`players` is how many there are; the players themselves are `Player`"),
    # Boards
    _Mistake(
        "grid .+ : hexagon .+", "wrapped", "a `hexagon` cannot wrap, but `5 by 5 hexagonal wrapped` does"
    ),
    _Mistake("grid .+ : hexagon .+", "by", _HEXES),
    _Mistake("grid .+ hexagonal", "with", "hexes have six neighbours and no diagonals, so leave this out"),
    _Mistake("grid .+ wrapped(?: sideways)?", "with|hexagonal", "`wrapped` comes last on the line"),
    _Mistake(
        "grid .+ wrapped", r"\w+", "`wrapped` joins all the edges, and `wrapped sideways` east and west"
    ),
    _Mistake(r"grid .+ : (?i:hex)\w*", r"\d+", _HEXES),
    _Mistake("grid .+", r"(?i:hex)\w*|(?:with|of) (?i:hex)\w*", _HEXES),
    _Mistake("grid .+ with", r"(?i:hex)\w*", _HEXES),
    _Mistake("grid .+", r"diagonal\w*", "write `with diagonals`", "WITH"),
    _Mistake("grid .+", r"wrap\w*|torus|toroidal", "write `wrapped`, or `wrapped sideways`", "WRAPPED"),
    _Mistake("map .+", "from", 'the sheet comes first: `map Town from "towns.csv" linked by Route`', "COLON"),
    _Mistake("map .+", ":|$", "name the enum of its links here, as in `linked by Route`", "LINKED"),
    # What cards do
    _Mistake("", "(on|adds)", "indent this line under `card Name:`", "GAME"),
    _Mistake("on|adds", r"\w+ (?:\(|to)", "effects go in a block of their own, under `card Name:`", "STAR"),
    _Mistake(r"card (?:.+ , )?(\w+)", r"(\w+) [:,]", 'a name with spaces goes in quotes: `"{0} {1}"`'),
    _Mistake(r"card \w+ \(.*", "", "write `card Name:`; its attributes go in its row of `cards`"),
    _Mistake("", '(?:text )?""', "its text goes in the sheet, or in `##` lines above the block", "ADDS"),
    _Mistake("", "add", "write `adds`; a statement goes in an effect, under `on some_event(...):`", "ADDS"),
    _Mistake(
        "",
        r"(?!on |adds )\w+",
        "start a line here with `on some_event(...):` or `adds 1 to some_bonus`",
        "ADDS",
    ),
    _Mistake("(on|adds)", r"\w+ (?:\(|to|:|while)", "`{0}` goes directly under `card Name:`", "CHOOSES"),
    _Mistake(
        "event .+", ":|->", "an event has no block or result; cards act on it with `on`, under `card Name:`"
    ),
    _Mistake(
        "bonus .+",
        ":|=",
        "a bonus starts at 0, and cards add to it with `adds`; a formula is a `define`",
        "_END",
    ),
    _Mistake(
        r"(?:on|adds .+ to) \w+ \([^)]*", ":", "give only the names; their types are those in the declaration"
    ),
    _Mistake(f"{_ABILITY} where .+", "while|once", "`while in` goes before `where`"),
    _Mistake(f"{_ABILITY} while in .+", "once", "`once` goes before `while in`"),
    _Mistake(f"{_ABILITY} while in .+", "and", "write `where` before a condition", "WHERE"),
    _Mistake(f"{_ABILITY} while in .+", ",|or", "give each zone a line of its own", "WHERE"),
    _Mistake(
        "on .+", ",|or|and", "give each event an effect of its own; they can run the same `rule`", "ONCE"
    ),
    _Mistake(_ABILITY, "if|when", "write `where` before a condition", "WHERE"),
    _Mistake(_ABILITY, "in", "write `while in`", "WHILE"),
    _Mistake(f"{_ABILITY} while", "", "write `while in` and a zone, or `where` and a condition"),
    _Mistake(
        f"{_ABILITY} once", "", "`once` goes with `while in`, and makes the copies in a zone act as one"
    ),
    _Mistake("adds .+ to .+", ":", "`adds` has no block, so leave out the `:`"),
    _Mistake("adds .+ to .+", r"[.[]", "name a `bonus`; to change state, write an effect with `on`", "ONCE"),
    _Mistake("adds", r"\+", "leave out the `+`"),
    _Mistake("emit|fire|raise|announce", r"\w+ \(", "write `trigger`"),
    _Mistake(r"trigger .+ \. \w+", r"\(", "the card comes last: `trigger played(p) on card`"),
    _Mistake(
        "trigger .+ if",
        r"(?!cancell?ed )\w+",
        "only `if cancelled:` goes here; put the trigger under an `if`",
    ),
    _Mistake(
        "trigger .+",
        ":|else",
        "its block starts with `if cancelled:`; for picks, trigger it from a rule",
        "IF",
    ),
    _Mistake("cancel", r"\w+", "write `cancel` alone; it ends the event that is under way", "CHOOSES"),
    _Mistake("zone .+ with .+", _PARTS, "`with` comes last on the line"),
    _Mistake("zone .+ with .+", "$", "give it a value to start with, as in `with damage: 0..9 = 0`", "EQUAL"),
    _Mistake(r"zone .+ with(?: .+ ,)? \w+", "", "give it a type and a value, as in `with damage: 0..9 = 0`"),
    _Mistake(r"zone .+ with .+ and \w+", ":", "write a comma in place of `and`"),
    _Mistake("zone .+", ": $", "state on each copy goes on this line, as in `with damage: 0..9 = 0`", "WITH"),
    _Mistake("(?:rule|event) .+ nests", ":|$", "say how deep, as in `nests 4`"),
    _Mistake(r"(?:rule|event) .+ nests \w+", r"\w+|->", "`nests` and its number come last"),
    _Mistake("define .+", "nests", "only a `rule` or an `event` can nest"),
    _Mistake(r"team \w+", ":", "one formula gives each player's side, as in `team p = p.seat mod 2`"),
    # Matches
    _Mistake("switch", r"\w+", "write `match value:`"),
    _Mistake("(?:case|when)", r'\w+|""', "start a branch of `match` with the value alone", "COMMA"),
    _Mistake(
        r'\w*|""', ".*: $", "picks belong here; for a `match`, leave the brackets off its value", "PICKS"
    ),
    # Rows of cards and values
    _Mistake("", r"(\d+) \* (\w+)", "the copies go after the name: `{1} * {0}`", "STRING"),
    _Mistake(r"(\w+)", r"x ?(\d+)", "write `{0} * {1}`", "STAR"),
    # Statements
    _Mistake(".+", r"([-+]) \1 $", "write `{0}= 1`", "PLUS_EQUAL"),
    _Mistake(".+", "([*/]) =", "there is no `{0}=`; write it out, as in `x = x {0} 2`"),
    _Mistake(".+ :", "=", "write `=` alone"),
    _Mistake("var|const", r"\w+", "write `let` to name a value, or `state` for one that changes"),
    _Mistake("(?:if|elif|while) .+", "(then|do)", "leave out `{0}`, and end the line with `:`"),
    _Mistake("draw(?: .+)?", "cards?", "give only a number, or none for one: `draw 2 from deck to hand[p]`"),
    _Mistake("draw (?:up|upto|at)", r"most|\d+", "write `draw up to 2 from deck to hand[p]`"),
    _Mistake("for each", r"\w+", "leave out `each`"),
    _Mistake("(?:repeat )?until", "", "write `while not condition:`"),
    _Mistake(
        "move .+", "to|under", "say where from: `move card from hand[p] to table`, or `move all from`", "FROM"
    ),
    _Mistake(r"(\w+)", "wins $", "write `win {0}`"),
    _Mistake("choose", r'\w+|""', _CHOICE),
    _Mistake(".+", "picks?|choose", _CHOICE, "CHOOSES"),
    _Mistake(r".+ chooses (?:.+ )?\w+", ",", _IN_PARTS, "IN"),
    _Mistake(".+ chooses .+", r"then \w+ in", _IN_PARTS),
    _Mistake("roll .+", r", \w+ in", "only a choice has parts; give each roll a line of its own"),
    _Mistake("for .+", r", \w+ in", "only a choice has parts; put one `for` inside the other"),
    # Expressions
    _Mistake(f"{_CLAIM} .+", "implies|= >", _IF_THEN),
    _Mistake(f"{_CLAIM}(?: .+)?", "if (?:(?!else ).)*$", _IF_THEN, "NUMBER"),
    _Mistake(".+", "if", "write a choice between values as `a if condition else b`", "NUMBER"),
    _Mistake(".+", "= ([<>])", "write `{0}=`"),
    _Mistake(".+ <", ">", "write `!=`"),
    _Mistake(".+", "=", "write `==` to compare two values", "COMPARE"),
    _Mistake(".+", "[=!<>]=|[<>]", "compare two values at a time: `a < b and b < c`", "AND"),
    _Mistake(".+", "is (?:not )?empty", "write `size(deck) == 0`, or `size(deck) > 0`", "COMPARE"),
    _Mistake(".+", "is|equals", "compare with `==` or `!=`", "COMPARE"),
    _Mistake(".+", "contains|includes", "write `hand[p] has card`", "COMPARE"),
    _Mistake(".+ not", "has", "write `not` first: `not hand[p] has card`"),
    _Mistake(".+ has no", r'\w+|""', "write `not` first: `not hand[p] has card`"),
    _Mistake(r"(?:.+ )?top", r"of (\w+)", "write `top({0})`"),
    _Mistake(
        r"(?:add|move|remove) (?:.+ )?\d+ \w+", r"(?:, )?\d+", "join amounts with `+`: `2 wood + 1 stone`"
    ),
    _Mistake(r"(?:add|move|remove) (\d+) x", r"(\w+) (?:to|from|\+)", "write `{0} {1}`"),
    _Mistake(
        r"(?:add|move|remove) (?!all$)([^\W\d]\w*)",
        r"(\w+) (?:to|from|\+)",
        "for that many pieces, write `{0} * {1}`; a name with spaces goes in quotes",
    ),
    _Mistake("(?:add|move|remove) up", "to", "only `draw` has `up to`; count them, as in `min(2, n) * wood`"),
    _Mistake(r".+ has .+ [\])]", r"(\w+) (?::|and|or|$)", "for that many pieces, put `*` before `{0}`"),
    _Mistake(r".* \d+ \.", r"\d+", "numbers are whole, so count in smaller units; a range has two dots"),
]


def advice_on(tokens: Sequence[Token], failed: int, expected: set[str]) -> str | None:
    """`tokens[failed]` could not be read; past the last token stands for the end of the line."""
    words = ['"" ' if token.type == "STRING" else f"{token} " for token in tokens]
    before, after = "".join(words[:failed]).rstrip(), "".join(words[failed:])
    for habit in _MISTAKES:
        if habit.wanted and habit.wanted not in expected:
            continue
        # A pattern must end where a word does.
        if (rest := re.match(f"(?:{habit.after})(?:(?= )|(?<![^ ]))", after)) and (
            start := re.fullmatch(habit.before, before)
        ):
            return habit.help.format(*start.groups(), *rest.groups())
    return None
