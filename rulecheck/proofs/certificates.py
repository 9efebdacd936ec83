"""Writes a proof as SMT-LIB that any solver can check."""

import re
from collections.abc import Sequence

from rulecheck.proofs.duties import Duty
from rulecheck.proofs.induction import Induction
from rulecheck.proofs.places import START, Place
from rulecheck.smt.lemmas import Question
from rulecheck.smt.terms import truth

_HEADER = """\
; A proof by induction, written by rulecheck. It holds if every (check-sat) below answers unsat.
;
; A place is a pause, an ending or the head of a loop. Each part assumes some invariants at one place,
; and shows that the goal cannot happen there, or that one step keeps an invariant of the place it leads to.
; Every invariant that a part assumes has such a part for each step into its place. The start assumes none.
; A part whose formulas contradict each other word for word is named, but has nothing to check.
(set-logic ALL)"""


def certificate(title: str, induction: Induction, own: Sequence[Duty]) -> str:
    duties, lines = (
        list(induction.closure(own, past_proved=True)),
        [_HEADER, f"; {re.sub(r'[^ -~]', '?', title)}"],
    )
    numbers = {hunch: n for n, hunch in enumerate(dict.fromkeys(h for d in duties for h in d.uses or ()), 1)}
    for duty in duties:
        aim = (
            f"invariant {numbers[duty.serves]} holds at {_name(duty.serves.place)}"
            if duty.serves
            else "the goal"
        )
        assumed = ", ".join(str(numbers[hunch]) for hunch in duty.uses or ()) or "none"
        lines.append(f"\n; From {_name(duty.place)}, assuming invariants {assumed}: {aim}.")
        if duty.answer:
            question, used = duty.answer.question, duty.answer.used
        elif duty.serves:
            continue
        else:
            question, used = (
                Question(assertions={truth(duty.bad): None, duty.when: None}),
                tuple(h.term for h in duty.uses or ()),
            )
        lines += ["(push 1)", *question.script(question.writer(), used), "(check-sat)", "(pop 1)"]
    return "\n".join([*lines, ""])


def _name(place: Place) -> str:
    return "the start" if place == START else "place " + "/".join(map(str, (place.block, *place.values)))
