"""Writes a proof as SMT-LIB that any solver can check."""

import re
from collections.abc import Sequence

from rulecheck.proofs.induction.cutpoints import START, Cutpoint
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.smt.lemmas import Question
from rulecheck.smt.terms import truth

_HEADER = """\
; A proof by induction, written by rulecheck. It holds if every (check-sat) below answers unsat.
;
; A cutpoint is a pause, an ending or the head of a loop. Each part assumes some invariants at one cutpoint,
; and shows that the goal cannot happen there, or that one step keeps an invariant of the cutpoint it leads
; to. Every invariant that a part assumes has such a part for each step into its cutpoint. The start assumes
; none. A part whose formulas contradict each other word for word is named, but has nothing to check.
(set-logic ALL)"""


def certificate(title: str, induction: Induction, own: Sequence[Obligation]) -> str:
    obligations, lines = (
        list(induction.closure(own, past_proved=True)),
        [_HEADER, f"; {re.sub(r'[^ -~]', '?', title)}"],
    )
    numbers = {
        candidate: n
        for n, candidate in enumerate(dict.fromkeys(h for d in obligations for h in d.uses or ()), 1)
    }
    written: set[int] = set()
    for obligation in obligations:
        aim = (
            f"invariant {numbers[obligation.serves]} holds at {_name(obligation.serves.cutpoint)}"
            if obligation.serves
            else "the goal"
        )
        assumed = ", ".join(str(numbers[candidate]) for candidate in obligation.uses or ()) or "none"
        lines.append(f"\n; From {_name(obligation.cutpoint)}, assuming invariants {assumed}: {aim}.")
        if obligation.answer and id(obligation.answer) in written:
            lines.append("; An earlier part for this step covers it.")
            continue
        if obligation.answer:
            written.add(id(obligation.answer))
            question, used = obligation.answer.question, obligation.answer.used
        elif obligation.serves:
            continue
        else:
            question, used = (
                Question(assertions={truth(obligation.bad): None, obligation.when: None}),
                tuple(h.term for h in obligation.uses or ()),
            )
        lines += ["(push 1)", *question.script(question.sliced.writer(), used), "(check-sat)", "(pop 1)"]
    return "\n".join([*lines, ""])


def _name(cutpoint: Cutpoint) -> str:
    return (
        "the start"
        if cutpoint == START
        else "cutpoint " + "/".join(map(str, (cutpoint.block, *cutpoint.values)))
    )
