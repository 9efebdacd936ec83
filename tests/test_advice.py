"""The mistakes that come naturally each get one error, whose help says what to write."""

import pytest
from support import rules

from rulecheck.diagnostics import Source
from rulecheck.meaning.load import FileLoader, read_game

TABLE = """\
cards Card(value: 1..9):
    Ace: 1
    "7": 7
zone deck of Card hidden = all
zone pile of Card ordered
zone hand[Player] of Card
state coins[Player]: 0..9 = 0
state pot: 0..9 = 0
score q = coins[q]
"""

# Each has the mistake, the words that are pointed at, and part of the help.
STATEMENTS = [
    ("pot++", "+", "`+= 1`"),
    ("coins[p]--", "-", "`-= 1`"),
    ("pot *= 2", "*", "`x = x * 2`"),
    ("pot := 2", "=", "`=` alone"),
    ("// note", "/", "`#`"),
    ("var x = 0", "x", "`let`"),
    ("let x: 0..9 = 1", ":", "`state`"),
    ("active = P1\nactive = next(active)\nwin active", "active", "`state active: Player = ...`"),
    ("pott = 1", "pott", "did you mean `pot`?"),
    ("p = next(p)", "p", "`state p: Player = ...`"),
    ("if pot == 0: win p", "win", "a line of its own"),
    ('p chooses:\n    "Take": pass', "pass", "a line of its own"),
    ("if pot == 0 then:\n    pass", "then", "leave out `then`"),
    ("if pot == 0:\n    pass\nelse if pot == 1:\n    pass", "if", "`elif`"),
    ("else:\n    pass", "else", "line up with an `if`"),
    ("for each q in Player:\n    pass", "q", "leave out `each`"),
    ("for q in players:\n    pass", "players", "are `Player`"),
    ("for i in pot:\n    pass", "pot", "`1..pot`"),
    ("for i in range(3):\n    pass", "range", "`1..3`"),
    ("for q in Player if q != p:\n    pass", "if", "`where`"),
    ("repeat until pot == 0:\n    pass", "pot", "`while not"),
    ("continue", "continue", "under an `if`"),
    ("p chooses card in hand[p] if card.value > 1", "if", "`where`"),
    ("p chooses card from hand[p]", "from", "`p chooses card in hand[p]"),
    ("p picks card in hand[p]", "picks", "`p chooses card in hand[p]`"),
    ("choose card in hand[p]", "card", "`p chooses card in hand[p]`"),
    ("discard Ace from hand[p]", "Ace", "a statement starts with"),
    ("drwa 2 from deck to pile", "2", "did you mean `draw`?"),
    ("draw 2 cards from deck to pile", "cards", "only a number"),
    ("draw card from deck to pile", "card", "`as card`"),
    ("move Ace to pile", "to", "say where from"),
    ("move 7 from deck to pile", "7", '`"7"`'),
    ("move 2 from deck to pile", "2", "`draw 2 from"),
    ("move Kong from deck to pile", "Kong", '`Ace` or `"7"`'),
    ("shuffle deck", "deck", "is random already"),
    ("shuffle(pile)", "shuffle", "without brackets"),
    ("p wins", "wins", "`win p`"),
    ("win", "win", "`win p`"),
    ("win max(coins[q] for q in Player)", "max(coins[q] for q in Player)", "`best("),
    ("win min(q for q in Player by pot)", "min(q for q in Player by pot)", "`-key` for the lowest"),
]
FORMULAS = [
    ("pot => 1", "=", "`>=`"),
    ("pot <> 1", ">", "`!=`"),
    ("pot is 0", "is", "`==`"),
    ("deck is not empty", "is", "`size(deck) > 0`"),
    ("deck contains Ace", "contains", "has card`"),
    ("pot > 1.5", "5", "numbers are whole"),
    ("pot == if true then 1 else 2", "if", "`a if condition else b`"),
    ("not deck", "deck", "`size(deck) > 0`"),
    ("deck > 0", "deck", "`size(deck)`"),
    ("deck == 0", "0", "its `size`"),
    ("winners == p", "winners", "`x in winners`"),
    ("len(deck)", "len", "`size(items)`"),
    ("deck.empty", "empty", "`size(deck) == 0`"),
    ("deck.value", "value", "`x.value for x in deck`"),
    ("p.coins", "coins", "`coins[p]`"),
    ("p.score", "score", "`score(p)`"),
    ("coins[1]", "1", "`P1`"),
    ("players[1]", "players[1]", "are `Player`"),
    ("pile[0]", "pile[0]", "`draw from pile"),
    ("sum(coins)", "sum(coins)", "`sum(coins[x] for x in Player)`"),
    ("max(deck)", "max(deck)", "`max(number for x in deck)`"),
    ("count(deck)", "count(deck)", "`size(deck)`"),
    ("random(1, 6)", "random", "`roll x in 1..6`"),
    ("True", "True", "`true`"),
]
DECLARATIONS = [
    ("note No Thanks!", "!", "double quotes"),
    ("x = 0", "x", "`let x = ...`"),
    ("def f(p: Player):\n    pass", "def", "`rule`"),
    ("never poor: pot > 9", "never", "`always name: not"),
    ("hidden zone box of Card", "hidden", "after the type"),
    ("zone box of Card = all hidden", "hidden", "the order is"),
    ("zone box[players] of Card", "]", "are `Player`"),
    ("state x: 0..9 = 0 hidden", "hidden", "before the `=`"),
    ("state x: 0..9", "9", "a value to start with"),
    ("state x: 1-6 = 1", "=", "`1..6`"),
    ("let players = 3", "players", "`my_players`"),
    ("rule f(p):\n    pass", ")", "`p: Player`"),
    ("define f:\n    return 1", ":", "one formula"),
    ("cards Unit from units.csv", "units", 'from "cards.csv"'),
    ("cards Unit:\n    Old King", "King", '`"Old King"`'),
    ("cards Unit:\n    3 * Guard", "3", "`Guard * 3`"),
    ("cards Unit:\n    Guard x3", "x3", "`Guard * 3`"),
    ("cards Unit:\n    pass", "pass", "`my_pass`"),
    ('enum Rank: "7"\nlet seven = "7"', '"7"', "another name"),
    ("enum Rank: 2, 3, Jack", "2", '`"2"`'),
    ("always x: if pot == 0 then size(deck) > 0", "if", "`not a or b`"),
    ("always x: pot == 0 implies size(deck) > 0", "implies", "`not a or b`"),
]


def playing(statements):
    return "play:\n" + "".join(f"    {line}\n" for line in ["let p = P1", *statements.splitlines(), "tie"])


CASES = [
    *(pytest.param(playing(text), *rest, id=text) for text, *rest in STATEMENTS),
    *(pytest.param(playing(f"reveal {text}"), *rest, id=text) for text, *rest in FORMULAS),
    *(pytest.param(f"{text}\n{playing('')}", *rest, id=text) for text, *rest in DECLARATIONS),
]


@pytest.mark.parametrize(("text", "culprit", "help"), CASES)
def test_the_help_says_what_to_write(text, culprit, help):
    problems = []
    read_game(Source("game.rules", rules(TABLE, text)), FileLoader(), problems)
    assert [problem.span.text for problem in problems] == [culprit]
    assert help in problems[0].help


def test_a_slip_for_ones_own_name_comes_before_a_word_of_another_language(cli, write):
    assert "did you mean `tops`?" in cli("check", write("let tops = 1", playing("reveal top"))).err


@pytest.mark.parametrize(("name", "help"), [("cards.CSV", "`.rules` file"), ("win.json", "rulecheck replay")])
def test_another_kind_of_file_is_not_read_as_rules(name, help, cli, write):
    [error] = cli("check", write(name=name), "--json").json["errors"]
    assert error["code"] == "E001" and help in error["help"]


@pytest.mark.parametrize("typed", ["harvest", "harvset.rules"])
def test_a_missing_file_gets_the_nearest_name_of_its_kind(typed, cli, write):
    write(name="harvest.rules"), write(name="harvest.csv")
    assert "did you mean `harvest.rules`?" in cli("check", typed).err
    assert "did you mean" not in cli("check", "mine.rules").err


def test_values_named_by_numbers_can_stand_in_a_sheet_a_picture_and_a_pick(cli, write, tmp_path):
    (tmp_path / "deck.csv").write_text("name,rank,beats\n7,7,2\n2,2,Jack;7\n")
    game = write(
        'enum Rank: Jack, "7", "2"',
        'cards Card(rank: Rank, beats: Rank[]) from "deck.csv"',
        "zone deck of Card = all\ngrid Cell: 2 by 1",
        'state board[Cell]: Rank? = picture("2 .")',
        "play:\n    P1 chooses card in deck\n    win P1 if card.rank == board[a1] else P2",
        'example "Two":\n    play:\n        P1 picks "2"\n'
        '    check winners == [P1] and any(c.beats == [Jack, "7"] for c in deck)',
    )
    run = cli("check", game, "--examples")
    assert run.code == 0 and "1 of 1 example passed" in run.out


@pytest.mark.parametrize(
    ("pick", "help"),
    [
        ("Acee", "did you mean `Ace`?"),
        ('"Pas"', "did you mean `Pass`?"),
        ("[Ace, b9]", "name a value"),
        ('Ace, "7", Pass, P2, north, 3, [Ace], none', None),
    ],
)
def test_cannot_pick_refuses_a_name_that_could_never_be_on_offer(pick, help, cli, write):
    play = playing('p chooses:\n    "Go":\n        pass\n    "Pass" when false:\n        pass')
    example = f'example "No":\n    play:\n        P1 cannot pick {pick}\n        P1 picks Go'
    run = cli("check", write(TABLE, play, example), "--examples")
    assert run.code == (2 if help else 0) and (help or "") in run.err


def test_git_is_told_to_leave_the_saved_plays_alone_until_the_designer_says_otherwise(cli, write, tmp_path):
    game, ignored = write("play:\n    win P1", players=1), tmp_path / ".rulecheck" / ".gitignore"
    cli("check", game, "--jobs", 1)
    assert ignored.read_text() == "*\n"
    ignored.unlink()
    cli("check", game, "--jobs", 1)
    assert not ignored.exists()
