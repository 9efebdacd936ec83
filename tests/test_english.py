"""Every construct of the language reads as English."""

import re

import pytest
from support import rules

from rulecheck.meaning.load import load_game
from rulecheck.publish.english import tell_expression, tell_statement
from rulecheck.publish.english.abilities import Abilities
from rulecheck.syntax import nodes as n

WORLD = """
    option long_game: bool = false
    option goal: 5..9 = 7
    ruling ties "Who wins a tie?":
        shared: "Both."
        oldest_wins: "The older."
    enum Suit: hearts, spades
    display Suit:
        hearts: "Hearts"
    cards Card(value: 1..8, suit: Suit, wild: bool):
        Guard * 5: 1, hearts, false
        "Old Queen": 8, spades, true
    die D6: 1, 2, 3, 4, 5, 6
    grid Cell: 3 by 3
    links Gap of Cell
    map Town linked by Road: york, hull
    enum Road(one: Town, other: Town):
        coast: york, hull
    rule is_last(r: Player) -> bool:
        return r == P2
    rule buy(r: Player) -> bool:
        coins[r] -= 1
        return true
    rule flood(spot: Cell):
        flooded[spot] = true
    pattern Arrow on Cell turned:
        ". A ."
        "X X X"
    let limit = 4
    let hand_size = 9 - players
    let bonus = 1 if ties == shared else 2
    state board[Cell]: Player? = none
    state flooded[Cell]: bool = false
    state coins[Player]: 0..20 = 0
    state bid[Player]: 0..20? hidden = none
    state owed[Player, Player]: 0..2 = 0
    state pawn[Player]: Cell = a1
    state round: 0..9 = 0
    state leader: Player? = none
    state way: Direction = north
    state deck_is_marked: bool = false
    zone deck of Card hidden = all
    zone pile of Card ordered
    zone hand[Player] of Card seen by owner
    zone gems[Player] of Suit holds 4
    define is_rich(r: Player) = coins[r] > 9
    define can_afford(r: Player, item: Card) = coins[r] >= item.value
    define beats(one: Card, other: Card) = one.value > other.value
    define worth(item: Card) = 2 * item.value
    define has_card(r: Player) = size(hand[r]) > 0
    ## It is late.
    define tired = round > 5
    enum Work(cost[Suit]: 0..3, needs[Suit]: bool):
        mill: [1, 2], [true, false]
    let sizes = [2, 3, 2]
    zone field[Player] of Card holds 2 with damage: 0..9 = 0, tapped: bool = false
    zone stall[Player, Player] of Card
    state champion: field? = none
    team r = r.seat mod 2
    event played(r: Player)
    event dawn
    bonus armour(unit: field)
    bonus discount(r: Player)
    card Guard:
        on played(r) where tired:
            cancel
        on dawn once while in hand[owner] where is_rich(owner):
            pass
        on dawn while in field where this.owner != leader:
            pass
        adds 1 to armour(u) while in field where u.owner == this.owner
        adds -this.value to discount(r) while in hand[r]
        adds 2 to discount(r) where is_rich(r)
        adds round to armour(u) while in field where u == this
        adds 1 to discount(r) while in stall[P1, r]
    score r = coins[r]
    rule pay(r: Player, amount: 0..9):
        coins[r] -= amount
    rule turn(r: Player):
        pass
    rule asking_price(r: Player) -> 0..9:
        return 1
    play:
        tie
"""

EXPRESSIONS = {
    "true": "this is always so",
    "2 hearts + 1 spades": "2 Hearts and 1 spades",
    "round * card": "as many of the card as the round",
    "2 * [card, Guard]": "2 sets, each of the card and Guard",
    "gems[p] has 2 hearts": "your gems hold at least 2 Hearts",
    "not hand[p] has top(pile, 2)": "your hand does not hold all of the top 2 cards of the pile",
    "hand[p] has top(pile)": "the top card of the pile is in your hand",
    "top(pile, round)": "as many cards as the round from the top of the pile",
    "sizes[2]": "entry 2 of the sizes",
    "[4, 5][round]": "the entry in the list (4 and 5) for the round",
    "mill.cost[spades]": "mill's cost for spades",
    "not mill.needs[spades]": "mill's needs for spades is no",
    "team(p) != team(P1)": "you are not on P1's team",
    "champion.damage + armour(champion)": "the champion's damage plus the armour of the champion",
    "champion.card": "the champion's kind of card",
    "[u for u in field where u.owner == p]": "the cards in the players' fields that belong to you",
    "neighbours(a1)": "the cells next to a1",
    "b1 not in neighbours(a1)": "b1 is not next to a1",
    "a1 in edge(Cell, north)": "a1 is on the north edge",
    "edge(Cell, way)": "the cells on the edge that faces the way",
    "directions(Cell)": "the directions in which cells have neighbours",
    "Compass": "all the directions (straight or diagonal)",
    "step(a1, northeast)": "the next cell to the northeast of a1",
    "link(york, hull) == none": "there is no road between york and hull",
    "distance(york, hull) != none": "there is a way from york to hull",
    "distance(a1, b2) < 2": "the distance from a1 to b2 is less than 2",
    "york not in coast.ends": "york is not an end of coast",
    "[t for r in Road for t in r.ends]": "all of these: for each road, the towns at either end of that road",
    "links(york)": "the roads at york",
    "coast.ends": "the towns at either end of coast",
    "count(g for g in Gap)": "the number of gaps between neighbouring cells",
    "[c for c in neighbours(a1) where flooded[c]]": "the cells that are next to a1 and are flooded",
    "reach(b for a in [a1] for b in neighbours(a) where flooded[b])": (
        "a1, together with every cell that can be reached from it through neighbouring cells that are flooded"
    ),
    "reach(t for a in [york] for r in links(a) for t in r.ends)": (
        "york, together with every town that can be reached from it step by step, each step going from "
        "a town, by way of a road at that town, to a town at either end of that road"
    ),
    "reach(next(q) for q in [P1] where is_rich(q))": (
        "P1, together with every player that can be reached from it step by step, each step going from "
        "a player to the player after that player, provided that that player is rich"
    ),
    "not after(pay(p, 2), is_rich(p))": (
        "you are not rich (supposing that you first carried out “Pay” with 2)"
    ),
    "after(flood(a1), round)": "the round (supposing that “Flood” were first carried out with a1)",
    "not is_last(p) and tired": "you are not last and “tired” applies",
    "-round": "minus the round",
    "-3": "-3",
    "limit": "4",
    "hand_size": "the hand size",
    "bonus": "the bonus",
    "players": "the number of players",
    "players == 2": "there are exactly 2 players",
    "long_game": "the long game option is on",
    "not long_game": "the long game option is off",
    "ties == oldest_wins": "the reading “oldest wins” is in use",
    '"Old Queen" in hand[p]': "Old Queen is in your hand",
    "card not in deck": "the card is not in the deck",
    "card.suit == Suit.hearts": "the card's suit is Hearts",
    "card.suit not in [hearts, spades]": "the card's suit is neither Hearts nor spades",
    "card.wild": "the card is wild",
    "Guard.copies": "the number of copies of Guard",
    "p.seat": "your seat number",
    "round in 1..3": "the round is from 1 to 3",
    "1..round": "the numbers from 1 to the round",
    "round + 1 - goal * 2": "the round plus 1 minus the goal times 2",
    "(round + 1) * 2": "(the round plus 1) times 2",
    "round - (goal - 1)": "the round minus (the goal minus 1)",
    "round / 2": "half of the round, rounded down",
    "round / 3": "the round divided by 3, rounded down",
    "round mod 3": "the remainder when the round is divided by 3",
    "1 if tired else 2": "1 if “tired” applies, and otherwise 2",
    "round < goal": "the round is less than the goal",
    "goal == 6": "the goal is 6",
    "not (round <= goal)": "the round is more than the goal",
    "round != goal": "the round is not equal to the goal",
    "coins[p] >= 3": "you have at least 3 coins",
    "coins[p] > 0": "you have some coins",
    "coins[p] == 0": "you have no coins",
    "has_card(p)": "you have a card",
    "coins[P2] == 1": "P2 has exactly 1 coin",
    "bid[p] == none": "you have no bid",
    "leader != none": "there is a leader",
    "owed[p, P2]": "your owed total for P2",
    "size(deck) == 0": "the deck is empty",
    "size(hand[p]) < 2": "your hand holds fewer than 2 cards",
    "size(hand) > 3": "the players' hands hold more than 3 cards in all",
    "size(gems[p]) > 0": "you have some gems",
    "size(Card)": "the number of kinds of card",
    "hand[p] == []": "your hand is empty",
    "hand[p] == [Guard, Guard]": "your hand holds just Guard and Guard",
    "deck + pile + hand[p]": "the deck, the pile and your hand together",
    "hand[p] - [card]": "your hand without the card",
    "deck_is_marked": "the deck is marked",
    "not deck_is_marked": "the deck is not marked",
    "is_rich(p) and not is_rich(P2)": "you are rich and P2 is not rich",
    "not (is_rich(p) and long_game)": "you are not rich or the long game option is off",
    "tired and (long_game or is_rich(p))": "“tired” applies and (the long game option is on or you are rich)",
    "not tired or is_rich(p)": "if “tired” applies, then you are rich",
    "long_game or is_rich(p)": "unless the long game option is on, you are rich",
    "tired == long_game": "“tired” applies exactly when the long game option is on",
    "not can_afford(p, card)": "you cannot afford the card",
    "not beats(card, Guard)": "the card does not beat Guard",
    "worth(card)": "the worth of the card",
    "score(next(p))": "the score of the player after you",
    "previous(p)": "the player before you",
    "others(p)": "the other players",
    "seats(p)": "the players in turn from you",
    "abs(round - goal)": "the difference between the round and the goal",
    "abs(round)": "the round without any minus sign",
    "min(round, 3)": "the lower of the round and 3",
    "max(round, goal, 3)": "the highest of the round, the goal and 3",
    "subsets(hand[p], 2..2)": "the selections of 2 cards from your hand",
    "most_groups(gems[p], [[hearts, spades]])": (
        "the most groups that can be made at once from your gems, each being one of (Hearts and spades)"
    ),
    "board[cell] == none": "the cell is empty",
    "board[b2] != p": "b2 does not hold your piece",
    "flooded[Cell(1, round)]": "the cell in column 1 and the row given by the round is flooded",
    "step(cell, north)": "the next cell to the north of the cell",
    "ray(cell, way)": "the cells from the cell along the way",
    "left(way) == opposite(right(way))": (
        "the direction to the left of the way is the opposite of the direction to the right of the way"
    ),
    "lines(Cell, 3)": "the lines of 3 cells",
    'board == picture("P1 .", ". P2")': "the board matches the picture (P1, empty / empty, P2)",
    "size(winners) == 1": "there is exactly 1 winner",
    "winners == [P2]": "P2 is the only winner",
    "ended and not lost": "the game is over and the game is not lost",
    "all(size(hand[q]) <= limit for q in Player)": "each player's hand holds at most 4 cards",
    "all(board[c] != none for c in Cell)": "no cell is empty",
    "any(board[c] != none for c in Cell)": "some cell is not empty",
    "not any(is_rich(q) for q in others(p))": "no player other than you is rich",
    "not all(is_rich(q) for q in Player)": "some player is not rich",
    "all(bid[q] == none for q in Player)": "no player has a bid",
    "all(bid[q] != none for q in Player)": "every player has a bid",
    "any(all(board[c] == p for c in f.cells) for f in Arrow)": (
        "there is an arrow shape where every cell of that arrow shape holds your piece"
    ),
    "any(flooded[f.A] for f in Arrow)": "some arrow shape's A cell is flooded",
    "all(owed[q, r] == 0 for q in Player for r in others(q))": (
        "for every player and every player R other than that player, that "
        "player's owed total for player R is 0"
    ),
    "count(c for c in hand[p] where c.value > 3)": (
        "the number of cards in your hand whose value is more than 3"
    ),
    "sum(c.value for c in hand[p])": "the total value of the cards in your hand",
    "sum(c.value + 1 for c in pile)": "the total, over each card in the pile, of that card's value plus 1",
    "min(coins[q] for q in Player)": "the lowest coins of the players",
    "max(k for k in 1..round)": "the highest number from 1 to the round",
    "first(c for c in ray(cell, east) where flooded[c])": (
        "the first cell to the east of the cell that is flooded"
    ),
    "the(q for q in Player where is_rich(q))": "the one player who is rich",
    "[c.suit for c in pile]": "the suits of the cards in the pile",
    "best(q for q in Player by score(q), -size(hand[q]))": (
        "the players with the highest score, ties going to the one with the fewest cards in their hand"
    ),
}

STATEMENTS = {
    "p chooses source in Cell where flooded[source], target in neighbours(source)": (
        "Choose two things at once. First, the source: a cell that is flooded. "
        "Then, a target next to the source."
    ),
    "if not buy(P2):\n        pass": "Carry out “Buy” for P2. If it fails:",
    "while buy(p):\n        pass": (
        "Carry out “Buy”. If it succeeds, do the following and repeat this step:"
    ),
    "if is_last(p):\n        pass": "If you are last:",
    "round = 0": "Set the round to 0.",
    "round += 2": "Add 2 to the round.",
    "round -= 1": "Take 1 off the round.",
    "coins[p] += 1": "Gain 1 coin.",
    "coins[P2] -= round": "P2 loses as many coins as the round.",
    "leader = p": "You become the leader.",
    "leader = next(leader)": "The next player becomes the leader.",
    "leader = none": "Clear the leader.",
    "pawn[p] = cell": "Move your pawn to the cell.",
    "board[cell] = p": "Put your piece on the cell.",
    "board[cell] = none": "Empty the cell.",
    "flooded[cell] = true": "The cell is now flooded.",
    "flooded[cell] = tired": "From now on, the cell is flooded if “tired” applies, and otherwise not.",
    'board = picture("P1 .")': "Lay out the board as in the picture (P1, empty).",
    "let total = round + 1": "Note the total: the round plus 1.",
    "let late = round > 3": "Check whether the round is more than 3. If so, “late” applies.",
    "let offer = asking_price(p)": "Note the offer: your asking price.",
    "state pot: 0..9 = 0": "Keep track of the pot, starting at 0.",
    "state dealer: Player = P1": "At first, the dealer is P1.",
    "state active: Player = P2": "At first, the active player is P2.",
    "move pile from pile to deck": "Move all the cards from the pile to the deck.",
    "if tired:\n  pass": "If “tired” applies:",
    "while size(deck) > 0:\n  pass": "As long as the deck is not empty, repeat:",
    "repeat:\n  tie": "Repeat until the game ends:",
    "repeat:\n  break": "Repeat until told to stop:",
    "repeat 2 times:\n  pass": "Do this twice:",
    "repeat limit times:\n  pass": "Do this 4 times:",
    "for q in seats(p):\n  pass": "For each player in turn, starting with you:",
    "for c in Cell where flooded[c]:\n  pass": "For each cell that is flooded:",
    "together for q in Player:\n  pass": "At the same time and unseen by the others, for each player:",
    "return": "Skip the rest of “Step 34”.",
    "pass": "Do nothing.",
    "turn(P2)": "P2 takes a turn.",
    "pay(p, 3)": "Carry out “Pay” with 3 as the amount.",
    "pay(P2, 3)": "Carry out “Pay” for P2, with 3 as the amount.",
    "p chooses gift in hand[p] where gift.value > 1": (
        "Choose the gift: a card from your hand whose value is more than 1."
    ),
    "p chooses target in others(p)": "Choose the target: a player other than you.",
    "p chooses meld in subsets(hand[p], 1..3)": (
        "Choose the meld: a selection of 1 to 3 cards from your hand."
    ),
    "p chooses doubling in [true, false]": "Choose whether “doubling” applies.",
    'P2 secretly chooses amount in 0..5 else "Pass" when tired': (
        "P2 secretly chooses an amount from 0 to 5. P2 may choose “Pass” "
        "instead, but only if “tired” applies."
    ),
    'p chooses:\n  "Rest":\n    pass': "Choose one of these:",
    "roll face in D6": "Roll the D6 and note the face.",
    "roll face in D6 where face > 1": (
        "Roll the D6 and note the face, rolling again until the face is more than 1."
    ),
    "roll starter in Player": "Pick a player at random to be the starter.",
    "draw from deck to hand[p] as prize": "Draw a card from the deck to your hand, and call it the prize.",
    "draw 2 from deck under pile": "Draw 2 cards from the deck to the bottom of the pile.",
    "move card from hand[p] to pile": "Move the card from your hand onto the pile.",
    "move all from pile to deck": "Move all the cards from the pile to the deck.",
    "add hearts to gems[p]": "Add Hearts to your gems.",
    "remove card from hand[p]": "Remove the card from your hand.",
    "shuffle pile": "Shuffle the pile.",
    "check calm: round < 9": "At this point, the round is less than 9.",
    "reveal bid": "Show every bid to everybody.",
    "reveal hand[p] to others(p)": "Show your hand to the other players.",
    "win p": "You win.",
    "win Player": "Everybody wins.",
    "win best(q for q in Player by score(q))": (
        "The winner is the player with the highest score. Players who are level share the win."
    ),
    "tie": "The game ends in a tie.",
    "lose": "Everybody loses.",
    "add Suit to gems[p]": "Add one of each suit to your gems.",
    "win 0": "Team 0 wins.",
    "win team(p)": "Your team wins.",
    "win round": "The win goes to the players whose team is the round.",
    "draw up to 3 from deck to hand[p]": "Draw up to 3 cards from the deck to your hand.",
    "move card from hand[p] to field[p] as recruit": (
        "Move the card from your hand to your field, and call it the recruit."
    ),
    "champion.damage += 2": "Add 2 to the champion's damage.",
    "champion.tapped = true": "The champion is now tapped.",
    "match card:\n  Guard:\n    pass\n  else:\n    pass": "Depending on the card:",
    "trigger dawn() ordered by p": "Resolve every “dawn” effect, in an order that you choose.",
    "trigger played(p) on card if cancelled:\n  pass": (
        "Resolve the card's “played” effects, for you. If one of them cancels:"
    ),
}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    given = "(p: Player, card: Card, cell: Cell)"
    formulas = [f"define formula_{at}{given} = {source}" for at, source in enumerate(EXPRESSIONS)]
    steps = [
        f"rule step_{at}{given}:\n{re.sub('(?m)^', '  ', source)}" for at, source in enumerate(STATEMENTS)
    ]
    looking_back = "always rising: all(coins[p] >= before(coins[p]) for p in Player)"
    path = tmp_path_factory.mktemp("english") / "game.rules"
    path.write_text(rules(WORLD, *formulas, *steps, looking_back, players="2..3"), encoding="utf-8")
    return load_game(path)


def test_expressions(game):
    formulas = {source: game.symbols[f"formula_{at}"].node.value for at, source in enumerate(EXPRESSIONS)}
    assert {source: tell_expression(game, node) for source, node in formulas.items()} == EXPRESSIONS


def test_statements(game):
    blocks = {source: game.symbols[f"step_{at}"].node.body for at, source in enumerate(STATEMENTS)}
    assert {
        source: tell_statement(game, block.statements[0]) for source, block in blocks.items()
    } == STATEMENTS


def test_results_leaving_a_loop_and_looking_back(game):
    (result,) = game.symbols["asking_price"].node.body.statements
    leaving = next(node for rule in game.all(n.Rule) for node in rule.walk() if isinstance(node, n.Break))
    assert tell_statement(game, result) == "Your asking price is 1."
    assert tell_statement(game, leaving) == "Stop repeating."
    assert tell_expression(game, game.claims["rising"].condition) == (
        "each player's coins are at least that player's coins one step earlier"
    )


def test_the_lines_of_a_card(game):
    speaker, lines = Abilities(game), game.all(n.Card)[0].abilities
    assert [speaker.occasion(a) if isinstance(a, n.Effect) else speaker.addition(a) for a in lines] == [
        "on “played”, if “tired” applies",
        "on “dawn”, while this card is in your hand (once, however many copies are there), if you are rich",
        "on “dawn”, while this card is in your field, if you are not the leader",
        "while this card is in your field, for each card that belongs to you, "
        "add 1 to the armour of that card",
        "while this card is in your hand, take this card's value off your discount",
        "for each player who is rich, add 2 to that player's discount",
        "while this card is in your field, add the round to the armour of this card",
        "for each player, while this card is in P1's stall for that player, add 1 to that player's discount",
    ]
    (cancel,) = lines[0].body.statements
    assert tell_statement(game, cancel) == "Cancel “played”: no more of its effects are resolved."


def test_the_tables_above_leave_no_construct_out(game):
    told = {type(node) for declaration in game.declarations for node in declaration.walk()}
    assert {*n.Expr.__subclasses__(), *n.Statement.__subclasses__()} <= told
