"""Proofs that need a few lemmas out of very many. Beside each lies a near miss, which must not be proved."""

from pathlib import Path

import pytest
from support import rules
from test_certificates import answers
from test_counting import attempt

from rulecheck.checking.proving import certificates
from rulecheck.proofs.induction.rounds import COUNTING, FIRST_LOOK, LEARNING
from rulecheck.smt import terms as t
from rulecheck.smt.constants import looked_up
from rulecheck.smt.tabulating import pruned

CLASSICS = Path(__file__).parents[1] / "examples" / "classics"


def copy_of(tmp_path, name, old, new):
    for file in (CLASSICS / name).iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    text = (path := tmp_path / f"{name}.rules").read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    return path


def is_by_lemmas_on_demand(prover):
    steps = (
        step for induction, own in prover.proofs.values() for step in induction.closure(own, past_proved=True)
    )
    return any(step.answer and step.answer.question.is_on_demand for step in steps)


@pytest.mark.slow
def test_a_claim_is_carried_past_a_test_of_legality_that_is_too_large_to_write_out(tmp_path):
    name = "pawns_stand_apart"
    prover, unproved, _ = attempt(CLASSICS / "quoridor", [name], [LEARNING])
    assert not unproved and is_by_lemmas_on_demand(prover)
    no_jumps = copy_of(tmp_path, "quoridor", "if b == pawn[next(p)] else", "if b == pawn[p] else")
    assert attempt(no_jumps, [name], [LEARNING])[1] == {name}


@pytest.mark.slow
def test_whoever_leads_a_trick_has_a_card_that_may_be_led(tmp_path):
    prover, unproved, machine = attempt(CLASSICS / "hearts", ["stuck"], [COUNTING])
    assert not unproved and is_by_lemmas_on_demand(prover)
    assert set(answers(certificates(prover, machine)["stuck-trick"])) == {"unsat"}
    no_way_out = copy_of(tmp_path, "hearts", " or all(c.suit == hearts for c in hand[p])", "")
    assert attempt(no_way_out, ["stuck"], [COUNTING])[1] == {"stuck"}


BANK = """
    enum Good: wood, stone
    zone bank of Good holds 60 = {stock} * wood + 30 * stone
    zone store[Player] of Good holds 60
    play:
        for p in Player:
            p chooses bold in bool
            {more}
            move 5 * wood from bank to store[p]
        tie
"""
LOSS = "if bold and bank has wood:\n                remove wood from bank"


@pytest.mark.parametrize(
    ("stock", "more", "holds"),
    [
        (10, "pass", True),
        (9, "pass", False),
        (
            10,
            LOSS + "\n                add stone to bank",
            False,
        ),
        (10, LOSS, False),
    ],
)
def test_goods_that_are_never_made_are_counted_like_cards(tmp_path, stock, more, holds):
    (path := tmp_path / "game.rules").write_text(rules(BANK.format(stock=stock, more=more)), encoding="utf-8")
    assert (attempt(path, ["shortage"], [FIRST_LOOK, LEARNING])[1] == set()) == holds


def test_tests_of_one_small_number_are_settled_by_trying_each_value():
    cell = t.unknown(object(), 0, 19)
    beside = looked_up(tuple((n * 7) % 20 for n in range(20)), cell)
    linked = looked_up(
        tuple(int(b == (a * 7) % 20 and a != 3) for a in range(20) for b in range(20)), cell * 20 + beside
    )
    assert pruned((linked <= 0) & (cell > 3)) is t.FALSE
    assert pruned((linked <= 0) & (cell > 2)) is not t.FALSE
