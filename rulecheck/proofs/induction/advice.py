"""Finds a line that a designer could add to complete a proof, and tries it first."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from rulecheck.machine import build, flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Check, Machine
from rulecheck.proofs.induction.candidates import Candidate, Materials, Slots, Status
from rulecheck.proofs.induction.cutpoints import START
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.wording import Wording
from rulecheck.smt.lemmas import NO_SLICE, TABLES_ONLY
from rulecheck.smt.terms import FALSE, Tier

_LONGEST_LINE = 200
_OUTLOOK = "No sampled play breaks it, and once it is proved, so is this"


class Adviser:
    def __init__(self, induction: Induction, materials: Materials) -> None:
        self._induction, self._materials, self._machine = induction, materials, induction.cutpoints.machine
        self._claims = {claim.name for claim in self._machine.claims}
        self._claims |= {
            self._machine.sites[a.site].check for a in self._machine.actions if isinstance(a, Check)
        }
        self._wording = Wording(self._machine)

    def advice(self, unproved: Sequence[Obligation], name: str) -> str:
        """A line that is true of every sampled state, and with which the solver has settled all of these."""
        machine = self._machine
        if any(
            o.cutpoint == START or not flow.is_position(machine.blocks[o.cutpoint.block]) for o in unproved
        ):
            return ""
        if line := self._line(unproved, None):
            return f"add `always {name}: {line}`. {_OUTLOOK}"
        pauses = [machine.pauses.get(obligation.cutpoint.block) for obligation in unproved]
        spans = {pause and pause.kind != "draw" and machine.sites[pause.site].span for pause in pauses}
        if len(spans) == 1 and (span := spans.pop()):
            # A local is known to be in view under its own name only if the line itself uses that name.
            words = set(re.findall(r"\w+", span.source.text.splitlines()[span.line - 1]))
            if line := self._line(unproved, words):
                return f"add `check {name}: {line}` just before {span.file_name}:{span.line}. {_OUTLOOK}"
        return ""

    def _line(self, unproved: Sequence[Obligation], in_view: set[str] | None) -> str | None:
        """With no names in view it must hold in every position, and otherwise wherever these arise."""
        samples, blocks = self._materials.samples, self._machine.blocks
        places = {obligation.cutpoint.block for obligation in unproved}
        places |= (
            {block for block in samples if flow.is_position(blocks[block])} if in_view is None else set()
        )
        states = [state for block in sorted(places) for state in samples.get(block, ())]
        parts: dict[str, None] = {}
        for obligation in unproved:
            if (needed := self._needed(obligation, in_view or set(), states)) is None:
                return None
            parts |= dict.fromkeys(needed)
        texts = _for_each_seat(list(parts), self._machine)
        line = " and ".join(
            f"({text})" if len(texts) > 1 and re.search(r" (or|if) ", text) else text for text in texts
        )
        return line if len(line) <= _LONGEST_LINE else None

    def _needed(self, obligation: Obligation, in_view: set[str], states: list[Slots]) -> list[str] | None:
        induction, marks = self._induction, obligation.bad.marks | obligation.when.marks
        candidates, tables = induction.candidates(obligation.cutpoint), induction.cutpoints.tables_in(marks)
        given = [obligation.when, *(candidate.term for candidate in candidates.proved(tables))]
        induction.offered(obligation.cutpoint, marks)
        texts: dict[Candidate, str] = {}
        for candidate in sorted(candidates.known, key=lambda each: each.expr.weight):
            expr = candidate.expr
            # A claim's own words are no help, and a bound that no sample meets is likely to be luck.
            is_apt = not (candidate.status is Status.PROVED or candidate.is_loose)
            is_apt &= not (
                candidate.is_claimed and self._machine.sites[obligation.site or 0].check in self._claims
            )
            # Nor is a line that only denies the fault.
            is_apt &= candidate.term & obligation.bad is not FALSE and not expr.reads.isdisjoint(tables)
            if is_apt and all(table.lasting or table.name in in_view for table in expr.reads):
                texts[candidate] = self._wording.line(expr) or ""
        is_true = partial(self._materials.is_true_of, samples=states)
        offer = [c for c, text in texts.items() if text and is_true(c.expr)]
        offer = [c for c in offer if not any(map(is_true, _tighter(c.expr)))]

        def core(among: list[Candidate]) -> list[Candidate] | None:
            for tier, sliced in ((Tier.SUPPLY, TABLES_ONLY), (Tier.LINKS, NO_SLICE), (Tier.DETAIL, NO_SLICE)):
                answer = induction.solver.ask(
                    obligation.bad, given, tier, (), [c.term for c in among], sliced
                )
                if answer.is_no:
                    return [candidate for candidate in among if candidate.term in answer.used]
            return None

        if (needed := core(offer)) is None:
            return None
        for candidate in reversed(needed):
            smaller = (
                core([other for other in needed if other is not candidate]) if candidate in needed else None
            )
            needed = needed if smaller is None else smaller
        return [texts[candidate] for candidate in needed]


def _tighter(statement: Expr) -> Iterator[Expr]:
    """If it is a bound, the next one. Where that is as true, each step would only ask for the next."""
    is_negated = statement.op == "not"
    if (test := statement.args[0] if is_negated else statement).op in ("le", "lt"):
        low, high = reversed(test.args) if is_negated else test.args
        is_strict = (test.op == "lt") != is_negated
        yield build.make("lt", build.make("add", low, build.const(int(is_strict))), high)


def _for_each_seat(texts: list[str], machine: Machine) -> list[str]:
    """What is said of every seat in turn is said once, so that the line suits any number of players."""
    seats = [f"P{seat + 1}" for seat in range(machine.players)]
    taken = {table.name for table in machine.tables}
    name = next(
        name for name in ("q", "seat", *(f"q{n}" for n in range(len(taken) + 1))) if name not in taken
    )
    found = []
    for text in texts:
        own = set(re.findall(r"\bP\d+\b", text))
        general = re.sub(r"\bP\d+\b", name, text)
        is_of_all = len(own) == 1 and all(re.sub(r"\bP\d+\b", seat, text) in texts for seat in seats)
        found.append(f"all({general} for {name} in Player)" if is_of_all else text)
    return list(dict.fromkeys(found))
