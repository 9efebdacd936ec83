"""The proof that nothing leaks, with no search to help it. Each rule of it has a game and a near miss."""

import re
from math import inf

import pytest
from generated.games import load, machine_of

from rulecheck.budget import Budget
from rulecheck.goals import Sighting
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.knowledge.secrecy.proof import prove_secrecy
from rulecheck.python.engine import Engine

TABLE = """game "Test"
players {players}
cards Card:
    A
    B
    C
    D
zone deck of Card hidden = all
zone hand[Player] of Card seen by {seers}
zone table[Player] of Card
zone pile of Card
zone stack of Card ordered
state plan[Player]: 0..1 seen by {seers} = 0
state code: 0..1 hidden = 0
state fame[Player]: 0..9 = 1
state flag: bool = false
state lead: Player = P1
state side[Player]: 0..1 = 0
team p = side[p]
define holds(p: Player) = any(c == A for c in hand[p])
rule lay(p: Player):
    if A in hand[p]:
        move A from hand[p] to pile
define ignoring(n: 1..1) = not flag
rule force(p: Player):
    move A from hand[p] to pile
rule hoist:
    flag = true
rule signal:
    flag = code == 1
rule pay(p: Player):
    fame[p] += 1
play:
"""
DEAL = "for p in Player:;  draw from deck to hand[p]"
DEAL_TWO = "draw 2 from deck to hand[P1]"
CODE = "P1 secretly chooses x in 0..1; code = x"
PLANS = "for p in Player:;  p secretly chooses x in 0..1;  plan[p] = x"
ANYONE = "roll p in Player"
WHOEVER = "P1 «|secretly »chooses p in Player"
ASK = "P2 chooses k in 0..1"
PART = "together for p in [P1]:"
SLIPS = (
    " if «false|code == 1»:;   n = 0;   reveal n",
    " n = code;  reveal n",
    " if «false|code == 0»:;   n = 1;   reveal n",
)


def probe(test, who="P2"):
    return f"{who} chooses k in 0..1 where k == 0 or {test}"


# `«one|other»` is `one` in the game that is to be proved, and `other` in the one that leaks.
CASES = {
    "one's own row": f"{DEAL}; {ANYONE}; {probe('A in hand[«p|next(p)»]', 'p')}",
    "one's own row, in a loop over seats": (
        f"{DEAL}; {ANYONE}; {probe('any(holds(q) for q in Player where q «==|!=» p)', 'p')}"
    ),
    "the size of a hand": f"{DEAL}; let h = hand[P1]; {probe('«size(h) > 0|A in h»')}",
    "one count is not the row": f"{DEAL}; reveal A in hand[P1]; {probe('«A|B» in hand[P1]')}",
    "a formula that is revealed": f"{DEAL}; reveal holds(P1); {probe('any(d == «A|B» for d in hand[P1])')}",
    "the audience of a reveal": f"{DEAL}; reveal holds(P1) to «P2|P1»; {probe('holds(P1)')}",
    "a secret audience": (
        f"{PLANS}; reveal «plan[P1]|0» to ([P2] if plan[P2] == 1 else []); "
        + probe("(plan[P2] == 1 and plan[P1] == 1)")
    ),
    "a revealed fact goes stale": (
        f"{DEAL}; reveal holds(P1); draw from deck to hand[«P2|P1»]; {probe('holds(P1)')}"
    ),
    "a revealed fact about a local that changes": (
        f"{PLANS}; state s: Player = P2; reveal plan[s] == 1; s = «P2|P1»; {probe('plan[s] == 1')}"
    ),
    "a revealed entry is assigned": (
        f"{CODE}; reveal code; P1 secretly chooses y in 0..1; code = «1 - code|y»; {probe('code == 1')}"
    ),
    "every hand is revealed in turn": (
        f"{DEAL}; {ANYONE}; for q in «seats|others»(p):;  reveal hand[q]; {probe('A in hand')}"
    ),
    "a whole table is revealed": f"{PLANS}; reveal «plan|plan[P2]»; {probe('plan[P1] == 1')}",
    "a local is its formula": (
        f"{DEAL}; let has_it = holds(P1); «pass|move all from hand[P1] to deck»; reveal holds(P1); "
        + probe("has_it")
    ),
    "a local is public state": (
        f"{CODE}; flag = code == 1; let was = flag; «pass|flag = false»; {probe('was')}"
    ),
    "who is asked is on the table": (
        f"{CODE}; let p = P1 if code == 1 else P2; lead = p; «pass|lead = P1»; p chooses k in 0..1"
    ),
    "a card that is laid face up": (
        f"{DEAL_TWO}; P1 chooses c in hand[P1]; move c from hand[P1] to «pile|deck»; {probe('c == A')}"
    ),
    "a card that is passed": (
        f"{DEAL_TWO}; P1 chooses c in hand[P1]; move c from hand[P1] to hand[«P2|P1»]; {probe('c == A')}"
    ),
    "a move shows no order": (
        "move all from deck to hand[P1]; P1 secretly chooses x in bool; let two = [A, B] if x else [B, A]; "
        f"move two from hand[P1] to pile; {probe('«A in two|first(c for c in two) == A»')}"
    ),
    "a move of nothing is not noticed": (
        f"{CODE}; move A from deck to hand[P1]; let some = [A] if code == 1 else []; "
        f"move some from hand[P1] to pile; move all from hand[P1] to «table[P1]|pile»; {probe('A in some')}"
    ),
    "what is left of a hand": (
        f"{DEAL_TWO}; P1 chooses c in «hand[P1]|Card where c in hand[P1] + [A]»; "
        f"move hand[P1] - [c] from hand[P1] to deck; let n = size(deck); move all from hand[P1] to deck; "
        + probe("n == 3")
    ),
    "whichever hand has it": (
        "move [A, B] from deck to pile; P1 «|secretly »chooses c in pile; move c from pile to table[P1]; "
        "move all from pile to table[P2]; move A from table to pile; let n = size(table[P1]); "
        f"move all from table to pile; {probe('n == 0')}"
    ),
    "an emptied hand": f"{DEAL}; move all from hand[«P1|P2»] to deck; {probe('A in hand[P1]')}",
    "a secret index": (
        "P1 secretly chooses p in Player; fame[«P1|p»] = 2; let n = fame[P1]; fame[P1] = 1; fame[P2] = 1; "
        + probe("n == 2")
    ),
    "the order of a pile": (
        "move [A, B] from deck to pile; P1 secretly chooses c in pile; move c from pile to stack; "
        f"move all from pile to stack; let t = top(stack); «pass|shuffle stack»; {probe('t == A')}"
    ),
    "branches that join again": (
        f"{CODE}; state n: 0..2 = 0; if code == 1:;  «code = 0|n = 1»; {probe('n == 1')}"
    ),
    "branches that are told apart by a move": (
        "draw from deck to hand[P1]; if A in hand[P1]:;  move A from hand[P1] to «pile|deck»;  "
        f"{ASK}; else:;  move all from hand[P1] to deck"
    ),
    "branches that are told apart by a name": (
        f"{CODE}; if code == 1:;  reveal «fame[P1] + 0|flag or true»;  {ASK}; else:;  reveal flag or true"
    ),
    "branches that are told apart by a value": (
        f"{CODE}; if code == 1:;  fame[P1] = 2;  {ASK}; else:;  fame[P1] = «3|2»"
    ),
    "branches that are told apart by a sum": (
        f"{CODE}; if code == 1:;  fame[P1] += 1;  {ASK}; else:;  fame[P1] += «2|1»"
    ),
    "branches that are told apart by a size": (
        f"{CODE}; move [A, B] from deck to pile; if code == 1:;  move A from pile to table[P1];  {ASK}; "
        "else:;  move A from pile to table[«P2|P1»]"
    ),
    "a branch on state that is about to be seen": (
        f"{CODE}; fame[P1] += code; if fame[P1] == 2:;  «pass|fame[P1] = 1»;  {ASK}"
    ),
    "one question from two lines": f"{CODE}; if code == 1:;  {ASK}; else:;  P2 chooses «k|m» in 0..1",
    "two menus with one label": (
        f'{CODE}; if code == 1:;  P1 chooses:;   "Go":;    {ASK}; '
        'else:;  P1 chooses:;   "«Stop|Go»":;    pass'
    ),
    "declining": f'P1 «|secretly »chooses x in 0..0 else "Pass":;  {ASK}; P1 chooses m in 0..1',
    "leave to decline": f'{DEAL}; P2 chooses k in 0..1 else "Pass" when holds(«P2|P1»)',
    "a mark that the next answer cannot undo": (
        f"{CODE}; if code == 1:;  fame[P1] = 2;  P1 chooses k in 0..1;  fame[«P2|P1»] = 3; "
        f"else:;  fame[P1] = 3; {ASK}"
    ),
    "a response": (
        f'{DEAL}; if «true|holds(P1)»:;  P1 chooses:;   "Block" when holds(P1):;    tie;   '
        f'"Allow":;    pass; fame[P2] += 1; {ASK}'
    ),
    "a response before a move": (
        f"{DEAL}; if holds(P1):;  «flag = true|pass»;  P1 chooses k in 0..1; move all from hand[P2] to pile"
    ),
    "a response before a question for the same player": (
        f"{DEAL}; if holds(P1):;  P1 chooses k in 0..1; fame[P2] += 1; «P1|P2» chooses k in 0..1"
    ),
    "a fault in the options": f"{CODE}; let n = «0|code»; P2 chooses k in 0..1 where 1 / n >= 0",
    "looking ahead": f"{DEAL}; {ANYONE}; {probe('after(lay(«p|next(p)»), size(pile) > 0)', 'p')}",
    "looking ahead past a revealed fact": (
        f"{CODE}; fame[P1] += code; reveal fame[P1] > 2; let will = after(«lay(P2)|pay(P1)», fame[P1] > 2); "
        f"fame[P1] = 1; {probe('will')}"
    ),
    "parts, afterwards": (
        "state bid[Player]: 0..1 = 0; together for p in Player:;  p «|secretly »chooses x in 0..1;  "
        f"bid[p] = x; {probe('bid[P1] == 1')}"
    ),
    "parts, meanwhile": (f"together for p in Player:;  {probe('fame[«p|P1»] == 1', 'p')};  fame[p] = k"),
    "a pick in an earlier part": (
        "state n: 0..1 = 0; «|together »for p in Player:;  p chooses x in n..1;  n = x"
    ),
    "held-back notices that slip by one": f"{CODE}; state n: 0..1 = 0; {PART}; {'; '.join(SLIPS)}; "
    + probe("code == 1"),
    "held-back notices that slip between loops": f"{CODE}; state n: 0..1 = 0; "
    + "".join(f"{PART}; {lines}; " for lines in SLIPS)
    + probe("code == 1"),
    "a reveal that a look-ahead would make stale": (
        f"{CODE}; reveal flag and code == 1; {probe('after(«pay(P1)|hoist()», flag and code == 1)')}"
    ),
    "a look-ahead that may fault": f"{DEAL}; {probe('after(force(«P2|P1»), not flag)')}",
    "a look-ahead that reads a secret": f"{CODE}; {probe('after(«hoist|signal»(), flag)')}",
    "public state at a secret index": f"fame[P1] = 2; {WHOEVER}; {probe('fame[p] == 2')}",
    "a public zone at a secret index": (
        f"move A from deck to table[P1]; {WHOEVER}; {probe('any(c == A for c in table[p])')}"
    ),
    "a move to a secret index": (
        f"move A from deck to pile; {WHOEVER}; move A from pile to table[p]; let n = size(table[P1]); "
        f"move all from table to pile; {probe('n == 0')}"
    ),
    "a fault where the value is sure": (
        f"{CODE}; state n: 0..2 = 0; n = code; if n == 2:;  tie; «reveal n|pass»; {probe('1 / n >= 0')}"
    ),
    "a fault in an argument": f"{CODE}; {probe('ignoring(«1|code»)')}",
    "one of several rows is assigned": f"{PLANS}; {ANYONE}; plan[«P1|p»] = 0; {probe('plan[P1] == 1')}",
    "a roll shows no order": (
        f"«P1 chooses|roll» two in [[A, B], [B, A]]; {probe('first(c for c in two) == A')}"
    ),
    "a choice from secret options shows no order": (
        f"{CODE}; P1 chooses two in [[A, B] if «not flag|code == 1» else [B, A]]; "
        + probe("first(c for c in two) == A")
    ),
    "a mark that tells who goes on": (
        f"{CODE}; state p: Player = P1; repeat 2 times:;  p chooses k in 0..1;  if code == 1:;   "
        "fame[P1] = «2|3»;  else:;   fame[P1] = 3;   p = next(p)"
    ),
    "two secrets that cancel out": (
        f"{CODE}; P1 secretly chooses y in bool; if code == 1:;  fame[P1] += 1; if y:;  fame[P1] += 1; "
        + probe("«fame[P1] == 2|code == 1»")
    ),
    "a secret branch in a part": (
        "together for p in Player:;  p secretly chooses x in bool;  if x:;   let q = «p|next(p)»;   "
        "q secretly chooses y in bool"
    ),
    "a notice that is held back may come from any part": (
        f"{CODE}; state n: 0..2 = 0; together for p in [P1, P1]:;  if flag == «true|(code == 1)»:;   "
        f"reveal 1;   n = 1 if flag else 2;  flag = true; {probe('n == 1')}"
    ),
    "the table as the parts began": (
        f"{CODE}; fame[P1] += code; together for p in Player:;  if p == P1:;   p chooses y in 0..1;   "
        f"fame[P2] += «1|y»;  else:;   {probe('fame[P1] + fame[P2] == 3')}"
    ),
}
OTHER_TABLES = {
    "one of several rows is emptied": (
        {"players": 3},
        f"draw from deck to hand[P1]; {ANYONE}; move all from hand[«P1|p»] to deck; {probe('A in hand[P1]')}",
    ),
    "a new teammate's hand": (
        {"seers": "team"},
        f"side[P1] = 1; {DEAL}; «|together »for p in [P2]:;  side[p] = 1;  "
        + probe("(side[P1] == side[P2] and holds(P1))"),
    ),
    "hands seen by the others": (
        {"seers": "others", "players": 3},
        f"{DEAL}; {ANYONE}; p chooses q in «others(p)|Player»; {probe('holds(q)', 'p')}",
    ),
    "a teammate's hand": (
        {"seers": "team", "players": 3},
        f"roll n in 0..1; side[P1] = n; {DEAL}; "
        + probe("any(holds(q) for q in Player where side[q] «==|!=» side[P2])"),
    ),
}


def engine_of(lines, way, players=2, seers="owner"):
    """A line is indented by one level for each space that it starts with."""
    lines = re.sub(r"«(.*?)\|(.*?)»", lambda found: found[way], lines)
    body = "".join(
        "    " * (1 + len(line) - len(line.lstrip())) + f"{line.strip()}\n" for line in lines.split("; ")
    )
    text = TABLE.format(players=players, seers=seers) + body + "    win Player\n"
    return Engine(machine_of(load({"game.rules": text})))


@pytest.mark.parametrize(
    ("table", "lines"),
    [*(({}, lines) for lines in CASES.values()), *OTHER_TABLES.values()],
    ids=[*CASES, *OTHER_TABLES],
)
def test_a_game_is_proved_and_its_near_miss_is_not(table, lines):
    safe, leaky = (engine_of(lines, way, **table) for way in (1, 2))
    assert LeakSearch(safe, Budget(inf, inf)).exhaust() is True
    assert isinstance(LeakSearch(leaky, Budget(inf, inf)).exhaust(), Sighting)
    assert prove_secrecy(leaky.machine, Budget(inf, inf), inf) is not True
    assert prove_secrecy(safe.machine, Budget(inf, inf), inf) is True
