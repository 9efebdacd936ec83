"""Schedules the rounds of induction in one configuration."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rulecheck.budget import Budget
from rulecheck.checking.result_cache import Options
from rulecheck.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, Obstacle
from rulecheck.machine.program import Machine
from rulecheck.proofs.induction.certificates import certificate
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import ROUNDS

_LAST_RESORT = 130
_FEWEST_GOALS = 4
"""A small budget must last for this many hard goals."""
_SPARED = Obstacle("no proof was found in the first configuration, so none was sought in the others")


def prove(
    prover: Prover,
    ledger: Ledger,
    options: Options,
    budget: Budget,
    likely: Callable[[], set[Goal]],
    search_harder: Callable[[], None],
) -> Iterator[None]:
    """Pauses after each round. The `likely` goals are not worth a proof, and nor is what a search finds."""
    effort = options.effort
    spared = {goal for goal in ledger.goals if goal.name in options.spared}
    work_factor = effort * options.proof_work / Options.proof_work
    for plan in ROUNDS:
        if plan is ROUNDS[3]:
            search_harder()
        # The last round tells more places apart, which can give a loop a ranking but is too slow for a
        # game's.
        unranked = {ENDLESS} if plan is ROUNDS[-1] else prover.unranked
        unproved = set(ledger.open) - likely() - {LEAK} - unranked - ({TRAP} if not plan.escapes else set())
        # Hard work pays where a proof is nearly whole. Where much is open, it mostly finds nothing more.
        if plan.is_last_resort and len(unproved) * prover.size > _LAST_RESORT * work_factor:
            break
        if (
            (unproved - spared or not plan.is_last_resort)
            and set(ledger.open) - {LEAK}
            and not budget.is_spent
        ):
            scaled = replace(
                plan,
                share=int(min(plan.share, options.proof_work / _FEWEST_GOALS) * effort),
                patience=int(plan.patience * max(1, effort)),
            )
            prover.attempt(scaled, unproved, budget, spared)
            yield
    ledger.obstacles |= dict.fromkeys(spared.intersection(ledger.open), _SPARED)


def certificates(prover: Prover, machine: Machine) -> dict[str, str]:
    """For each goal that induction ruled out, a file's name and text."""
    found = {}
    for goal, proof in prover.proofs.items():
        number = str(goal.number + 1) if goal.kind in ("win", "block") else ""
        name = "-".join(filter(None, [goal.name or goal.kind, goal.rule, number]))
        found[name] = certificate(f"{machine.title}, {machine.settings}: {name}", *proof)
    return found
