"""Schedules the rounds of induction in one configuration."""

from collections.abc import Callable, Iterator

from rulecheck.budget import Budget
from rulecheck.goals import TRAP, Goal, Ledger
from rulecheck.machine.program import Machine
from rulecheck.proofs.induction.certificates import certificate
from rulecheck.proofs.induction.heritage import Heritage
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import INHERITED, ROUNDS

_LAST_RESORT = 100
_LAST_RESORT_WORK = 8_000


def prove_again(prover: Prover, heritage: Heritage, wanted: set[Goal], effort: float, budget: Budget) -> None:
    """What another configuration has a proof of is likely to be true, and to yield to the same round."""
    precedents = {goal: found.round for goal in wanted if (found := heritage.precedent(goal))}
    if heritage.statements and precedents:
        prover.attempt(INHERITED.scaled(effort), precedents, budget, has_precedent=True)
    names = list[str]()
    for plan in ROUNDS:
        names.append(plan.name)
        # The last resort is too slow to try on the off chance.
        due = {plan.name} if plan.is_last_resort else names
        goals = {goal for goal in prover.open if precedents.get(goal) in due}
        if goals and not budget.is_spent:
            prover.attempt(plan.scaled(effort), goals, budget, has_precedent=True)


def prove(
    prover: Prover,
    ledger: Ledger,
    effort: float,
    budget: Budget,
    likely: Callable[[], set[Goal]],
    search_harder: Callable[[], None],
) -> Iterator[None]:
    """Pauses after each round. The `likely` goals are not worth a proof, and nor is what a search finds."""
    for plan in ROUNDS:
        if plan.is_last_resort:
            search_harder()
        hopeless = prover.unranked if plan.is_last_resort else set()
        unproved = set(prover.open) - likely() - hopeless - (set() if plan.escapes else {TRAP})
        # Hard work pays where a proof is nearly whole. Where much is open, it mostly finds nothing more.
        if plan.is_last_resort and len(unproved) * prover.size > _LAST_RESORT * effort:
            break
        if (unproved or (prover.open and not plan.is_last_resort)) and not budget.is_spent:
            part = budget.part(_LAST_RESORT_WORK * effort) if plan.is_last_resort else budget
            prover.attempt(plan.scaled(effort), unproved, part)
            yield


def certificates(prover: Prover, machine: Machine) -> dict[str, str]:
    """For each goal that induction ruled out, a file's name and text."""
    found = {}
    for goal, proof in prover.proofs.items():
        number = str(goal.number + 1) if goal.kind in ("win", "block") else ""
        name = "-".join(filter(None, [goal.name or goal.kind, goal.rule, number]))
        found[name] = certificate(f"{machine.title}, {machine.settings}: {name}", *proof)
    return found
