"""The English follows `reads`, and has no pseudo-code or bookkeeping even where there are no marks."""

import pytest
from generated.games import load
from support import rules

from rulecheck.publish.english import tell_expression
from rulecheck.publish.reports.rulings import _assumption
from rulecheck.publish.rulebook.steps import Lister
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.syntax import nodes as n

WORLD = """
    option handicap: 0..2 = 0
    ruling sorting "May sorting linger?":
        at_once: "No."
        lingers: "Yes."
    cards Card(cost: 0..9):
        Imp: 1
    grid Cell: 2 by 2
    assumed die HomeDie: 1, 2
    die Weather: 1, 2
    let hand_size = 3
    state life[Player]: -30..20 = 12
    state coins[Player]: 0..99 = 2
    state came_from[Cell]: Cell? = none
    state moved[Cell]: bool = false unlisted
    state flooded[Cell]: bool = false
    state still_sorting[Player]: bool = false
    state sky: 1..2 = 1
    zone deck of Card = all
    zone hand[Player] of Card
    define playable(p: Player, c: Card) = c.cost <= coins[p]
    define usable(c: Card, p: Player) = c.cost <= coins[p]
    rule rain(c: Cell):
        flooded[c] = true
    play:
        tie
"""

SPOKEN = {
    # What it reads as, then with "you", and denied with "you" and with another.
    "{p} can play {c}": ("you can play Imp", "you cannot play Imp", "P2 cannot play Imp"),
    "{p} holds {c}": ("you hold Imp", "you do not hold Imp", "P2 does not hold Imp"),
    "{p} still needs {c}": ("you still need Imp", "you do not still need Imp", "P2 does not still need Imp"),
    "{p} has already seen {c}": (
        "you have already seen Imp",
        "you have not already seen Imp",
        "P2 has not already seen Imp",
    ),
    "{p} has no cards": ("you have no cards", "you have some cards", "P2 has some cards"),
    "{p} cannot pay": ("you cannot pay", "you can pay", "P2 can pay"),
    "{p} does not want {c}": ("you do not want Imp", "you want Imp", "P2 wants Imp"),
    "{p} is on their last life": (
        "you are on your last life",
        "you are not on your last life",
        "P2 is not on their last life",
    ),
    "{c} costs {p} coins": (
        "Imp costs you coins",
        "Imp does not cost you coins",
        "Imp does not cost P2 coins",
    ),
    "{p}'s hand is full": ("your hand is full", "your hand is not full", "P2's hand is not full"),
    "There is a seat for {p}.": (
        "there is a seat for you",
        "there is no seat for you",
        "there is no seat for P2",
    ),
    "{p} holds {hand_size} cards": (
        "you hold 3 cards",
        "you do not hold 3 cards",
        "P2 does not hold 3 cards",
    ),
    "somebody owes {p}": ("somebody owes you", "nobody owes you", "nobody owes P2"),
    "{p} is out and has some cards": (
        "you are out and have some cards",
        "it is not true that you are out and have some cards",
        "it is not true that P2 is out and has some cards",
    ),
    "{p} must play {c}": (
        "you must play Imp",
        "it is not true that you must play Imp",
        "it is not true that P2 must play Imp",
    ),
    "every card suits {p}": (
        "every card suits you",
        "it is not true that every card suits you",
        "it is not true that every card suits P2",
    ),
}
READS = """
    define can(p: Player, c: Card) reads "{p} can play {c}" = true
    define goes(p: Player, c: Cell) reads "{p} may put a stone on {c}" = true
    define suits(p: Player, c: Card) reads "{c} suits {p}" = true
    define either(p: Player, c: Card) reads "{p} holds {c} or is out" = true
    define even(cs: Card[]) reads "{cs} share a cost" = true
    define mine(p: Player) reads "{p}'s hand is full" = true
    state road[Cell]: Player? = none
    define food(p: Player) reads "the food that {p} needs" = 1
    define targets(p: Player) reads "the cells {p} attacks" = [a1]
"""
IN_PLACE = {
    "[c for c in hand[p] where can(p, c)]": "the cards in your hand that you can play",
    "[c for c in deck where not can(p, c)]": "the cards in the deck that you cannot play",
    "[c for c in deck where suits(p, c)]": "the cards in the deck that suit you",
    "[q for q in Player where not can(q, Imp)]": "the players who cannot play Imp",
    "first(c for c in Cell where goes(p, c))": "the first cell on which you may put a stone",
    "not any(can(q, Imp) for q in Player)": "no player can play Imp",
    "all(either(p, c) for c in deck)": "for every card in the deck, you hold that card or are out",
    "even(hand[p]) and even(hand)": "your hand shares a cost and the players' hands share a cost",
    "food(p) > food(P2)": "the food that you need is more than the food that P2 needs",
    "size(targets(p)) == 0": "there are no cells you attack",
    "[c for c in deck where playable(p, c)]": "the cards in the deck that are playable for you",
    "[c for c in deck where usable(c, p)]": "the cards in the deck that are usable for you",
    "food(p) > 0 and mine(next(p))": (
        "the food that you need is more than 0 and your opponent's hand is full"
    ),
    "size([Imp] - hand[p]) == 0": "your hand holds all of Imp",
    "any(c.cost < 2 and can(p, c) for c in deck)": (
        "there is a card in the deck whose cost is less than 2 and that you can play"
    ),
    "best(q for q in Player for c in hand[q] by c.cost)": (
        "the players who have the card in their hand with the highest cost"
    ),
    "best(q for q in Player by -coins[q], 1 if Imp in hand[q] else 0)": (
        "the players with the fewest coins, ties going to a player whose hand holds Imp"
    ),
    "road[a1] != p": "a1 does not have your road",
    "2 * hand_size + 1": "7",
    "players * 1 + 0": "the number of players",
}


@pytest.fixture(scope="module")
def told():
    """The words for each formula."""
    calls = [f"{no}said_{at}({who}, Imp)" for at in range(len(SPOKEN)) for no, who in VOICES]
    said = [f'define said_{at}(p: Player, c: Card) reads "{words}" = true' for at, words in enumerate(SPOKEN)]
    sources = [*calls, *IN_PLACE]
    uses = [f"define use_{at}(p: Player) = {source}" for at, source in enumerate(sources)]
    game = load({"game.rules": rules(WORLD, READS, *said, *uses)})
    return {s: tell_expression(game, game.symbols[f"use_{at}"].node.value) for at, s in enumerate(sources)}


VOICES = [("", "p"), ("not ", "p"), ("not ", "P2")]


def test_a_sentence_is_fitted_to_its_subject_and_to_not(told):
    found = {
        words: tuple(told[f"{no}said_{at}({who}, Imp)"] for no, who in VOICES)
        for at, words in enumerate(SPOKEN)
    }
    assert found == SPOKEN


def test_it_is_used_wherever_the_define_is_spoken(told):
    assert {source: told[source] for source in IN_PLACE} == IN_PLACE


def steps(source, settles=True):
    """Of each rule in the source, as plain lines."""
    game = load({"game.rules": rules(WORLD, source)})
    lister = Lister(Voice(game, settles=settles), uses_prose=settles)

    def lines(instructions):
        return [line for step in instructions for line in [step.html.striptags(), *lines(step.inner)]]

    return [line for rule in game.all(n.Rule)[2:] for line in lines(lister.steps(rule.body.statements))]


BOOKKEEPING = """
    rule forget:
        for c in Cell where moved[c]:
            moved[c] = false
    rule act(p: Player):
        still_sorting[p] = false
        forget()
        if not still_sorting[p]:
            draw hand_size + handicap from deck to hand[p]
        if sorting == lingers:
            still_sorting[p] = true
        flooded[a1] = false
        p chooses:
            "Mark":
                moved[a1] = true
"""


def test_bookkeeping_is_left_out_unless_it_is_all_that_a_choice_does():
    assert steps(BOOKKEEPING)[1:] == [
        "Draw 3† cards from the deck to your hand.",
        "A1 is no longer flooded.",
        "Choose one of these:",
        "Mark: A1 is now moved.",
    ]


def test_the_exact_rule_keeps_every_step():
    assert steps(BOOKKEEPING, settles=False)[1:3] == ["You are no longer sorting.", "Forget."]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            """
            rule buy(p: Player) -> bool:
                if coins[p] == 0:
                    return false
                coins[p] -= 1
                return true
            rule shop(p: Player):
                if buy(p):
                    win p
            """,
            [
                "If you have no coins, this fails, and you skip the rest of “Buy”.",
                "Lose 1 coin.",
                "This succeeds.",
                "Carry out “Buy”. If it succeeds, you win.",
            ],
        ),
        (
            """
            rule duel -> Player:
                coins[P1] = 0
                return P2
            rule finish:
                let champion = duel()
                win champion
            """,
            [
                "Set P1's coins to 0.",
                "The champion is P2.",
                "Carry out “Duel”, which gives the champion.",
                "The champion wins.",
            ],
        ),
        (
            """
            rule pay(p: Player) -> bool:
                coins[p] = max(0, coins[p] - 2)
                return true
            rule visit(p: Player):
                let paid = pay(p)
                let is_poor = coins[p] < 2
                if is_poor:
                    lose
            """,
            ["Lose 2 coins, to a minimum of 0.", "Pay.", "If you have fewer than 2 coins, everybody loses."],
        ),
        (
            """
            rule spend(p: Player):
                state done: bool = false
                while not done and coins[p] > 0:
                    if life[p] < 0:
                        done = true
                    p chooses:
                        "Stop":
                            done = true
            """,
            [
                "As long as you have some coins, repeat:",
                "If you have less than 0 life, finish these steps, and then stop repeating.",
                "Choose one of these:",
                "Stop: Stop repeating.",
            ],
        ),
        (
            """
            rule spread:
                state growing: bool = true
                while growing:
                    growing = false
                    if sky == 1:
                        growing = true
            """,
            [
                "Go through these steps, and again whenever one of them says so:",
                "If the sky is 1, go through all of the steps once more afterwards.",
            ],
        ),
        (
            """
            rule dawn:
                roll face in Weather
                sky = face
                repeat 1 times:
                    roll pips in HomeDie
                    sky += pips
            """,
            [
                "Roll the weather die, and set the sky to the result.",
                "Roll the home die and note the pips.",
                "Add the pips to the sky.",
            ],
        ),
    ],
    ids=["yes or no", "named result", "unused result", "flag that ends", "flag that repeats", "dice"],
)
def test_results_and_flags_are_told_by_what_they_mean(source, expected):
    assert steps(source) == expected


def test_state_is_told_by_how_it_starts_and_a_die_is_called_one_once():
    game = load({"game.rules": rules(WORLD)})
    voice = Voice(game, settles=True)
    assert [voice.storage(game.symbols[name].node) for name in ("life", "coins", "came_from", "flooded")] == [
        "Each player starts with 12 life.",
        "Each player starts with 2 coins.",
        "Each cell can have a cell noted as “came from”. At first none has one.",
        "At first, no cell is flooded.",
    ]
    assert [(each.name, each.kind) for each in map(_assumption, game.all(n.Die))] == [
        ("Home die", ""),
        ("Weather", "die"),
    ]
