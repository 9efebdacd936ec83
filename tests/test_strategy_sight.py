"""A strategy may read what its seat sees, and nothing else."""

import pytest
from support import start

from rulecheck import RulesError

TABLE = """
    cards Card(value: 1..3):
        One * 3: 1
        Two * 3: 2
    zone deck of Card hidden = all
    zone hand[Player] of Card seen by owner
    zone brow[Player] of Card seen by others
    zone plans[Player] of Card seen by team
    zone pile of Card
    zone traps[Player] of Card holds 2 seen by owner with charge: 0..3 = 0
    state secret: 0..3 hidden = 0
    state bid[Player]: 0..3 = 0
    state pot: 0..9 = 0
    state active: Player = P1
    team p = p.seat mod 2
    score p = sum(c.value for c in hand[p])
    define mates(p: Player) = [q for q in Player where team(q) == team(p)]
    bonus edge(p: Player)
    bonus peril(p: Player)
    card One:
        adds 1 to edge(p) while in hand[p]
        adds 1 to peril(p) while in hand
    rule discard(p: Player):
        move all from hand[p] to deck
    rule guess -> bool:
        return secret > 1
    rule ask(p: Player, n: 0..9):
        p chooses x in 0..3
    rule offer(p: Player) -> 0..3:
        p secretly chooses amount in 0..3
        return amount
    play:
        for p in Player:
            turn(p)
        tie
"""
ASK = "p chooses x in 0..3"
PART = f"together for q in Player:; {ASK.replace('p', 'q', 1)}; "


def problems(body, formula, rule="turn"):
    """In `body`, a `;` starts a new line, and each further space after it indents that."""
    lines = (4 * " " * (1 + len(line) - len(line.lstrip())) + line.lstrip() for line in body.split(";"))
    strategy = f"strategy s:\n    in {rule}: prefer x where {formula}"
    try:
        start(TABLE, "rule turn(p: Player):\n" + "\n".join(lines), strategy, players=4)
    except RulesError as refusal:
        return [
            (problem.code.value, problem.span.source.line(problem.span.line))
            for problem in refusal.diagnostics
        ]
    return []


# Each row has a body and a formula that are allowed, and then the one that is changed to be refused.
PAIRS = [
    (ASK, "One in hand[p]", None, "One in hand[next(p)]"),
    (ASK, "size(deck) > size(hand[next(p)])", None, "One in deck"),
    (ASK, "One in pile", None, "One in hand"),
    (ASK, "score(p) > x", None, "score(P1) > x"),
    (ASK, "edge(p) > 0", None, "peril(p) > 0"),
    (ASK, "One in brow[next(p)]", None, "One in brow[p]"),
    (ASK, "One in brow[previous(p)]", None, "One in brow[next(next(p))]"),
    (ASK, "any(One in brow[q] for q in others(p))", None, "any(One in brow[q] for q in others(next(p)))"),
    (
        ASK,
        "all(q == p or One in brow[q] for q in Player)",
        None,
        "all(q != p or One in brow[q] for q in Player)",
    ),
    (ASK, "any(One in plans[q] for q in mates(p))", None, "any(One in plans[q] for q in mates(next(p)))"),
    (ASK, "any(u.charge > 0 for u in traps[p])", None, "any(u.charge > 0 for u in traps[next(p)])"),
    (ASK, "after(discard(p), size(deck) > 0)", None, "after(discard(next(p)), size(deck) > 0)"),
    (ASK, "after(discard(p), pot > 0)", None, "after(discard(p), guess())"),
    ("active chooses x in 0..3", "One in hand[active]", None, "One in hand[p]"),
    (f"let n = score(p);{ASK}", "n > 0", f"let n = score(next(p));{ASK}", None),
    (f"let n = offer(p);{ASK}", "n > 0", f"let n = offer(next(p));{ASK}", None),
    (f"let n = offer(P1);reveal n;{ASK}", "n > 0", f"let n = offer(P1);reveal n to P2;{ASK}", None),
    (f"next(p) chooses c in pile;{ASK}", "c == One", f"next(p) chooses c in hand[next(p)];{ASK}", None),
    (f"draw from deck to hand[p] as c;{ASK}", "c == One", f"draw from deck to brow[p] as c;{ASK}", None),
    (f"roll n in 0..3;pot = n;{ASK}", "n > 0", f"roll n in 0..3;secret = n;{ASK}", None),
    (
        f"state n: 0..1 = 0;if pot > 0:; n = 1;{ASK}",
        "n > 0",
        f"state n: 0..1 = 0;if guess():; n = 1;{ASK}",
        None,
    ),
    (f"for n in 0..3:; if n == pot:;  {ASK}", "n > 0", f"for n in 0..3:; if n == secret:;  {ASK}", None),
    (
        f"state n: 0..9 = 0;for k in 0..3:; if k == pot:;  break; n += 1;{ASK}",
        "n > 0",
        f"state n: 0..9 = 0;for k in 0..3:; if k == secret:;  break; n += 1;{ASK}",
        None,
    ),
    (
        "for q in Player:; state n: 0..99 = 0; n += score(q); q chooses x in 0..3",
        "n > 0",
        "state n: 0..99 = 0;for q in Player:; n += score(q); q chooses x in 0..3",
        None,
    ),
    (
        "state n[Player]: 0..3 = 0;for q in Player:; q secretly chooses x in 0..3; n[q] = x",
        "n[q] > 0",
        None,
        "n[next(q)] > 0",
    ),
    (PART + "bid[q] = x", "bid[q] > pot", None, "bid[next(q)] > pot"),
    (PART + "bid[q] = x", "bid[q] > 0", PART + "bid[next(q)] = x", None),
    (PART + "pot += x", "size(deck) > 0", PART + "discard(q)", None),
    (f"let n = pot;{PART}pot += x", "n > 0", None, "pot > 0"),
    (f"state n: 0..99 = 0;{PART}pot += x", "n > 0", f"state n: 0..99 = 0;{PART}n += x", None),
]
CALLS = [
    ("ask(p, size(hand[next(p)]))", "ask(p, secret)"),
    ("if score(p) > 0:; ask(p, 1);else:; ask(p, 2)", "if secret > 0:; ask(p, 1);else:; ask(p, 2)"),
    ("if secret > 0:; ask(p, pot)", "for k in 0..3 where k == secret:; ask(p, k)"),
]
REFUSED = "E209"


@pytest.mark.parametrize(("body", "formula", "other_body", "other_formula"), PAIRS)
def test_what_is_read_must_be_seen(body, formula, other_body, other_formula):
    assert problems(body, formula) == []
    ((code, line),) = problems(other_body or body, other_formula or formula)
    assert code == REFUSED and "prefer" in line


@pytest.mark.parametrize(("allowed", "refused"), CALLS)
def test_a_parameter_is_traced_to_its_calls(allowed, refused):
    assert problems(allowed, "n > 0", "ask") == []
    assert [code for code, _ in problems(refused, "n > 0", "ask")] == [REFUSED]
