"""`as turn` makes a rule a turn, whatever it is called."""

import pytest
from support import rules

from rulecheck.diagnostics import Source
from rulecheck.editor.formatting import formatted
from rulecheck.meaning.load import FileLoader, read_game
from rulecheck.publish.rulebook.outline import Outline

PLAY = "play:\n    roll first in Player\n    {call}\n    win first"


def problems_of(text):
    problems = []
    read_game(Source("game.rules", rules(text, "play:\n    tie")), FileLoader(), problems)
    return problems


@pytest.mark.parametrize(
    ("rule", "call", "turns"),
    [
        ("rule go(p: Player) as turn:\n    pass", "go(first)", 1),
        ("rule go(n: 1..2, p: Player, other: Player) as turn:\n    pass", "go(1, first, next(first))", 1),
        ("rule go(p: Player) -> 0..1 as turn:\n    return 1", "let turn = go(first)", 1),
        ("type Seat = Player\nrule as(turn: Seat) as turn:\n    pass", "as(first)", 1),
        ("rule turn(p: Player) as turn:\n    pass", "turn(first)", 1),
        ("rule turn(p: Player):\n    go(next(p))\nrule go(p: Player) as turn:\n    pass", "turn(first)", 2),
    ],
)
def test_a_marked_rule_is_a_turn_of_its_first_player(rule, call, turns, cli, write):
    game = write(rule, PLAY.format(call=call), players=3)
    found = cli("simulate", game, "--plays", 30, "--skill", 0, "--json").json
    assert (found["wins_by_order"][0]["count"], found["turns"]["counts"]) == (30, {str(turns): 30})


@pytest.mark.parametrize(
    ("rule", "call"), [("rule go(p: Player):\n    pass", "go(first)"), ("rule turn:\n    pass", "turn()")]
)
def test_other_rules_are_not_turns(rule, call, cli, write):
    found = cli("simulate", write(rule, PLAY.format(call=call)), "--plays", 5, "--skill", 0, "--json").json
    assert (found["order_by"], found["turns"]) == ("asking", None)


@pytest.mark.parametrize(
    "parameters", ["", "()", "(n: 1..2)", "(p: Player?)", "(team: Player[])", "(z: zone of Player)"]
)
def test_the_mark_needs_a_player(parameters):
    (problem,) = problems_of(f"rule go{parameters} as turn:\n    pass")
    assert (problem.span.line, problem.span.text) == (3, "go")
    assert "no `Player` parameter" in problem.message and "`rule go(p: Player) as turn:`" in problem.help


@pytest.mark.parametrize(
    ("heading", "culprit", "help"),
    [("rule go(p: Playr) as turn:", "Playr", "`Player`"), ("rule go(p: Player) as trun:", "trun", "`turn`")],
)
def test_a_slip_in_the_heading_gets_one_error(heading, culprit, help):
    (problem,) = problems_of(f"{heading}\n    pass")
    assert problem.span.text == culprit and help in problem.help


def test_the_formatter_spaces_the_mark():
    messy = rules("rule go(p:Player)->bool as turn :\n  turn (p)\nrule turn (p: Player)as turn:\n  pass")
    neat = rules("rule go(p: Player) -> bool as turn:\n    turn(p)\nrule turn(p: Player) as turn:\n    pass")
    assert formatted(Source("game.rules", messy)) == neat


def test_the_rulebook_tells_the_marked_rule_as_the_turn():
    text = """
        rule turn_a_card(p: Player):
            p chooses k in 1..2
        rule go(p: Player) as turn:
            p chooses k in 1..2
        play:
            repeat:
                turn_a_card(P1)
                go(P2)
    """
    game = read_game(Source("game.rules", rules(text)), FileLoader(), [])
    assert Outline(game).turn.name.word == "go"
