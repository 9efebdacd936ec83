"""The plays that a designer gives: saved ones, and those that examples make of the whole game."""

from pathlib import Path
from typing import Any

from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n
from rulecheck.syntax.files import read_beside
from rulecheck.syntax.traces import Trace, parse_trace


def read_witness(game: Game, node: n.Witness) -> Trace:
    return parse_trace(read_beside(node.file.value, node.file.span, Path(game.source.path).parent))


def given_plays(game: Game) -> list[list[Any]]:
    """The picks of each, by name. An example's scene is left out: they are tried from the real start."""
    calls = (s for example in game.all(n.Example) for s in example.body.statements if isinstance(s, n.Call))
    scripts = (call.picks for call in calls if call.call is None)
    return [
        *([move["pick"] for move in trace.moves] for trace in game.saved_plays.values()),
        *([pick_name(value) for line in lines if line.allowed for value in line.values] for lines in scripts),
    ]


def pick_name(value: n.Expr) -> Any:
    """As a trace would hold it."""
    match value:
        case n.Name():
            return value.word
        case n.Listed():
            return [pick_name(item) for item in value.items]
        case n.Unary():
            return -int(spell(pick_name(value.operand)))
    assert isinstance(value, n.Literal | n.Text)
    return value.value
