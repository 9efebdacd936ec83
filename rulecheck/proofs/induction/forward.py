"""Works forwards from the start to the bounds and equations that really hold at each cutpoint.

It begins with the most that is true of the samples, and gives up whatever some step breaks, until no step
breaks any. One question covers all the statements at a cutpoint, and no goal is in view. So a guess that only
the luck of the samples supports falls once, and does not lead each proof astray in turn.
"""

from rulecheck.machine import flow
from rulecheck.proofs.induction.audit import audit
from rulecheck.proofs.induction.candidates import Candidate, Status
from rulecheck.proofs.induction.cutpoints import START, Cutpoint, Edge
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.measures import Measures
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import TABLES_ONLY
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import FALSE, Term, Tier

_PER_STEP = 10


def cost(induction: Induction, measures: Measures) -> int:
    """Roughly. An analysis that is cut short proves nothing, so it is not begun without the work for it."""
    arriving = induction.cutpoints.arriving
    return sum(
        len(edges) * (_PER_STEP + len(measures.at(at.block))) for at, edges in arriving.items() if edges
    )


def analyse(induction: Induction, checker: Solver) -> None:
    """What is left counts as proved once the audit has passed it."""
    cutpoints, analysis = induction.cutpoints, _Analysis(induction)
    order = flow.in_flow_order(START, lambda source: [edge.target for edge in cutpoints.leaving[source]])
    edges = [(place, edge) for target in order for place, edge in enumerate(cutpoints.arriving[target])]
    while sum(analysis.settle(edge, place) for place, edge in edges):
        pass
    audit(induction, [Obligation(at, FALSE, uses=tuple(analysis.beliefs(at))) for at in order], checker)
    # The designer's own statements deserve more lemmas than these questions have.
    for candidate in (each for at in order for each in induction.candidates(at).known if each.is_claimed):
        candidate.status = Status.IDLE if candidate.status is Status.FAILED else candidate.status


class _Analysis:
    def __init__(self, induction: Induction) -> None:
        self._induction = induction
        self._beliefs: dict[Cutpoint, list[Candidate]] = {START: []}

    def beliefs(self, cutpoint: Cutpoint) -> list[Candidate]:
        if cutpoint not in self._beliefs:
            candidates = self._induction.candidates(cutpoint)
            unreached = candidates.unreached()
            self._beliefs[cutpoint] = [unreached] if unreached else candidates.plainest()
        return self._beliefs[cutpoint]

    def settle(self, edge: Edge, place: int) -> bool:
        """Gives up what this step breaks, and says whether there was anything."""
        solver, target, has_changed = self._induction.solver, self._induction.candidates(edge.target), False
        while pending := self._pending(edge, place):
            solver.spend(len(pending) / 20)
            held, failures = self.beliefs(edge.source), [obligation.bad for obligation in pending]
            hints = [candidate.term for candidate in held]
            answer = solver.ask(t.some(failures), [edge.when], Tier.SUPPLY, (), hints, TABLES_ONLY)
            if answer.is_no:
                uses = tuple(candidate for candidate in held if candidate.term in answer.used)
                for obligation in pending:
                    obligation.uses, obligation.answer = uses, answer
                break
            values = [edge.after.number(measure) for measure in target.measures]
            models, _ = solver.examples(failures, [edge.when, *hints], Tier.SUPPLY, values, TABLES_ONLY)
            points = [[model[value] for value in values] for model in models]
            for obligation in pending:
                against = [
                    point for point, model in zip(points, models, strict=True) if model[obligation.bad]
                ]
                if obligation.serves and (against or not models):
                    target.give_up(obligation.serves, against)
            has_changed = True
            del self._beliefs[edge.target]
        return has_changed

    def _pending(self, edge: Edge, place: int) -> list[Obligation]:
        """Those that do not hold word for word."""
        known: dict[Term, Candidate] = {candidate.term: candidate for candidate in self.beliefs(edge.source)}
        held, pending = set(known.values()), []
        for candidate in self.beliefs(edge.target):
            obligation = self._induction.obligations_of(candidate)[place]
            is_done = obligation.is_done and all(
                other in held or other.status is Status.PROVED for other in obligation.uses or ()
            )
            if is_done or candidate.status is Status.PROVED:
                continue
            same = [known[term] for term in (~obligation.bad, FALSE) if term in known][:1]
            obligation.answer = None
            obligation.uses = tuple(same) if obligation.is_contradicted_by(same) else None
            pending += [obligation] * (obligation.uses is None)
        return pending
