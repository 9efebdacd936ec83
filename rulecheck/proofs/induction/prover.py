"""Rules out goals by induction, in rounds that try ever harder."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

from rulecheck.budget import STOPWATCH, Budget, Spent
from rulecheck.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, Obstacle, Sighting, site_goal
from rulecheck.proofs.induction import forward
from rulecheck.proofs.induction.atoms import Atoms
from rulecheck.proofs.induction.audit import audit
from rulecheck.proofs.induction.candidates import Materials
from rulecheck.proofs.induction.cutpoints import START, Cutpoint, Cutpoints
from rulecheck.proofs.induction.diagnosis import diagnoses
from rulecheck.proofs.induction.escape import Escape
from rulecheck.proofs.induction.heritage import NO_HERITAGE, Heritage, Precedent, statements_of
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.measures import Measures
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.opening import opening
from rulecheck.proofs.induction.own_obligations import obligations_by_goal
from rulecheck.proofs.induction.preconditions import Preconditions
from rulecheck.proofs.induction.ranking import Ranking
from rulecheck.proofs.induction.rounds import FIRST_LOOK, INHERITED, Round
from rulecheck.proofs.induction.templates import Templates
from rulecheck.proofs.induction.unknowns import explain_unknown, explain_unranked
from rulecheck.python.engine import Engine
from rulecheck.smt.expressions import Reader
from rulecheck.smt.solver import Solver
from rulecheck.smt.state import Anything
from rulecheck.smt.steps import TransitionSystem
from rulecheck.smt.terms import Tier, TooLarge, paced

METHOD = "induction"
_RANKING_TRIES = 4
_LEAST_SHARE = 60
_LEAST_AGAIN, _GROWTH = 2_500, 24
"""A proof may cost so many times as much with more players. One that needs more would starve the others."""
_SAFETY = ("fault", "broken")
_OUT_OF_WORK = Obstacle("the work allowed ran out before a proof", advice="raise `--effort`")
_CHECKING_EFFORT = 100_000_000


class Prover:
    def __init__(
        self,
        engine: Engine,
        ledger: Ledger,
        samples: dict[int, list[Any]],
        only: str = "",
        heritage: Heritage = NO_HERITAGE,
    ) -> None:
        """With `only`, it keeps to the check of that name and to what might support it."""
        self._only, self._inherited = only, heritage
        machine = self._machine = engine.machine
        self._ledger, self._opening = ledger, opening(engine)
        self._stepper, self._anything = TransitionSystem(machine, is_exact=False), Anything(machine)
        measures = Measures(machine)
        broken = {goal.name for goal in ledger.seen if goal.kind == "broken"}
        templates = Templates(self._stepper, broken, partial(heritage.at, machine))
        self._materials = Materials(
            templates, measures, Atoms(machine, measures), Preconditions(self._stepper), samples
        )
        self._solver, self._checker = Solver(is_searching=True), Solver(effort=_CHECKING_EFFORT)
        self._induction, self._obligations = cache(self._new_induction), cache(obligations_by_goal)
        self.proofs: dict[Goal, tuple[Induction, list[Obligation]]] = {}
        """For each goal that is ruled out, its own obligations."""
        self._precedents: dict[Goal, Precedent] = {}
        self.unranked: set[Goal] = set()
        """Those for which no ranking came of a full search, so that more work would be wasted."""

    @property
    def size(self) -> int:
        """At how many points of the rules an invariant is kept."""
        return len(self._stepper.stops)

    @property
    def open(self) -> list[Goal]:
        names = {self._only, *(claim.name for claim in self._machine.claims if claim.kind == "always")}
        names |= {ENDLESS.name} if self._only == TRAP.name else set()
        goals = (goal for goal in self._ledger.open if goal != LEAK)
        return [goal for goal in goals if not self._only or goal.check in names]

    @property
    def heritage(self) -> Heritage:
        """What the proofs so far rest on."""
        closures = (induction.closure(own, past_proved=True) for induction, own in self.proofs.values())
        used = dict.fromkeys(
            candidate for closure in closures for step in closure for candidate in step.uses or ()
        )
        unproved = tuple((goal.check, goal.rule) for goal in self.open)
        return Heritage(statements_of(self._machine, used), tuple(self._precedents.values()), unproved)

    def attempt(
        self, plan: Round, wanted: Collection[Goal], budget: Budget, has_precedent: bool = False
    ) -> None:
        """Hard work goes only into the goals that are wanted. Those with a precedent need not share it."""
        ledger, is_for_all = self._ledger, not (has_precedent or plan.is_last_resort)
        goals = [goal for goal in self.open if goal != TRAP and (goal in wanted or is_for_all)]
        if plan.effort.works_back:
            goals = [
                goal for goal in goals if goal in wanted and goal.kind in _SAFETY and goal.name != "runaway"
            ]
        try:
            with STOPWATCH.timing("writing the steps as formulas"):
                induction = self._induction()
        except TooLarge:
            ledger.obstacles |= dict.fromkeys(goals, Obstacle("a collection is too large for the solver"))
            return
        affordable = min(plan.forward, budget.left)
        if plan.forward and forward.cost(induction, self._materials.measures) > affordable:
            return
        induction.begin(plan.effort)
        induction.bounding.forget()
        induction.patience = plan.patience
        self._solver.effort, self._solver.most_unknowns = plan.solver_effort, plan.most_unknowns
        if plan.forward and (TRAP in wanted or any(goal in wanted for goal in goals)):
            with self._working("forward analysis", budget.part(plan.forward)):
                forward.analyse(induction, self._checker)
        # A proved `always` is the best support that any other proof can have.
        always = {claim.name for claim in self._machine.claims if claim.kind == "always"}
        goals.sort(
            key=lambda goal: (
                goal not in wanted,
                goal.name not in always,
                goal.kind != "fault",
                goal != ENDLESS,
            )
        )
        for place, goal in enumerate(goals):
            # No goal may use up what those after it would have had.
            fair = 2 * budget.left / max(2, sum(later in wanted for later in goals[place:]))
            share = min(plan.share, fair)
            if has_precedent and (precedent := self._inherited.precedent(goal)):
                share = min(2 * plan.share, max(_LEAST_AGAIN, _GROWTH * precedent.work))
            share = share if goal in wanted else min(plan.share / 30, fair / 30)
            ledger.obstacles.setdefault(goal, _OUT_OF_WORK)
            before = budget.left
            with self._working(plan.name, budget.part(max(share, _LEAST_SHARE))):
                self._rule_out(goal, induction)
            self._note_precedent(goal, plan, before - budget.left)
        self._conclude(induction)
        if plan.escapes and TRAP in ledger.open and TRAP in wanted:
            with self._working("looking for a way out", budget.part(2 * plan.share)):
                if (obligations := Escape(induction, self._materials).obligations()) is not None:
                    self._prove(TRAP, induction, obligations)
            self._note_precedent(TRAP, plan, plan.share)

    def _note_precedent(self, goal: Goal, plan: Round, work: float) -> None:
        if goal in self.proofs:
            inherited = self._inherited.precedent(goal) if plan.name == INHERITED.name else None
            self._precedents[goal] = inherited or Precedent(goal.check, goal.rule, plan.name, int(work))

    def advise(self, wanted: Collection[Goal], budget: Budget) -> None:
        """Says for each goal which line is at fault, and what would help."""
        obstacles, goals = self._ledger.obstacles, [goal for goal in self.open if goal in wanted]
        goals = [
            goal
            for goal in goals
            if goal in obstacles and goal.kind in ("fault", "broken") and goal.name != "runaway"
        ]
        claims = [claim for claim in self._machine.claims if Goal("broken", claim.name) in self._ledger.open]
        for place, goal in enumerate(goals):
            with self._working("advice", budget.part(budget.left / (len(goals) - place))):
                induction = self._induction()
                induction.begin(FIRST_LOOK.effort._replace(claimed=Tier.DETAIL))
                own = self._obligations(induction).get(goal, [])
                for found in diagnoses(induction, self._materials, goal, own, obstacles[goal], claims):
                    obstacles[goal] = found

    @contextmanager
    def _working(self, name: str, budget: Budget) -> Iterator[None]:
        self._solver.charge_to(budget.charge)
        with STOPWATCH.timing(name), suppress(Spent, TooLarge), paced(self._solver.pace):
            yield
        self._solver.charge_to(lambda work: None)

    def _new_induction(self) -> Induction:
        return Induction(
            Cutpoints(self._stepper, self._anything, self._opening), self._materials, self._solver
        )

    def _rule_out(self, goal: Goal, induction: Induction) -> None:
        machine, spinning = self._machine, self._machine.spinning
        self._solver.spend(1)
        if goal == ENDLESS:
            self._rank(goal, induction, lambda _: True, lambda cutpoint: cutpoint.block in machine.pauses)
        elif goal.name == "runaway":
            sites = {head: loop.runaway for head, loop in spinning.items() if loop.runaway is not None}
            heads = {head for head, site in sites.items() if site_goal(machine, site, "fault") == goal}
            self._rank(
                goal,
                induction,
                lambda cutpoint: cutpoint.block in spinning,
                lambda cutpoint: cutpoint.block in heads,
                # Nesting too deep, and a loop inside a formula, are faults of one step like any other.
                self._obligations(induction).get(goal, []),
            )
        elif (truism := self._truism(goal)) and self._prove(goal, induction, [truism]):
            return
        elif (
            not self._prove(goal, induction, self._obligations(induction).get(goal, []))
            and induction.first_failure
        ):
            self._ledger.obstacles[goal] = explain_unknown(induction, induction.first_failure)

    def _truism(self, goal: Goal) -> Obligation | None:
        """Some claims follow from the types and the supply of cards alone, in any state at all."""
        claims = [c for c in self._machine.claims if goal == Goal("broken", c.name) and c.kind != "possible"]
        if len(claims) != 1:
            return None
        bad = ~Reader(self._anything.state).holds(claims[0].condition)
        answer = self._solver.refute(bad, [], Tier.SUPPLY)
        return Obligation(START, bad, uses=(), answer=answer) if answer.is_no else None

    def _prove(self, goal: Goal, induction: Induction, obligations: list[Obligation]) -> bool:
        if not (induction.prove(obligations) and audit(induction, obligations, self._checker)):
            return False
        self.proofs[goal] = induction, obligations
        self._ledger.ruled_out(goal, METHOD)
        return True

    def _rank(
        self,
        goal: Goal,
        induction: Induction,
        allowed: Callable[[Cutpoint], bool],
        matters: Callable[[Cutpoint], bool],
        besides: Sequence[Obligation] = (),
    ) -> None:
        if besides and not induction.prove(list(besides)):
            if induction.first_failure:
                self._ledger.obstacles[goal] = explain_unknown(induction, induction.first_failure)
            return
        # A search that is cut short says nothing of what a longer one would find.
        self.unranked.discard(goal)
        for _ in range(_RANKING_TRIES):
            ranking = Ranking(induction, self._materials.measures)
            try:
                obligations = ranking.obligations(allowed, matters)
            finally:
                self._ledger.obstacles[goal] = explain_unranked(self._machine, ranking.unranked)
            if obligations is None and (induction.effort.lessons or induction.effort.sums):
                self.unranked.add(goal)
            if obligations is None or self._prove(goal, induction, [*obligations, *besides]):
                return

    def _conclude(self, induction: Induction) -> None:
        ledger, obligations = self._ledger, self._obligations(induction)
        if TRAP in ledger.open and ENDLESS in ledger.never:
            ledger.ruled_out(TRAP, METHOD)
        elif TRAP in ledger.open:
            ledger.obstacles[TRAP] = Obstacle(
                "no way of picking was found that surely brings the end nearer, "
                "and there are too many positions to list"
            )
            is_stuck = all(goal in ledger.never for goal in ledger.goals if goal.kind in ("fault", "win"))
            endings = obligations.get(TRAP, [])
            if is_stuck and self._is_proved(induction, endings):
                ledger.saw(TRAP, Sighting((), METHOD, shortest=True))
        # What play has reached must not follow from the invariants. If it does, there is a bug.
        for goal in [
            goal for goal in ledger.seen if goal.kind in ("fault", "broken") and goal.name != "runaway"
        ]:
            if all(self._is_plainly_out(induction, obligation) for obligation in obligations.get(goal, [])):
                ledger.ruled_out(goal, METHOD)

    def _is_proved(self, induction: Induction, obligations: list[Obligation]) -> bool:
        self._solver.charge_to(Budget(2_000, float("inf")).charge)
        try:
            return induction.prove(obligations) and audit(induction, obligations, self._checker)
        except (Spent, TooLarge):
            return False
        finally:
            self._solver.charge_to(lambda work: None)

    def _is_plainly_out(self, induction: Induction, obligation: Obligation) -> bool:
        known = [
            candidate.term
            for candidate in induction.candidates(obligation.cutpoint).proved(self._machine.tables)
        ]
        return self._solver.ask(obligation.bad, [obligation.when, *known], Tier.OUTLINE).is_no
