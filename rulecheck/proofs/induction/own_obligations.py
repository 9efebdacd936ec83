"""Turns each goal into the events, one for each cutpoint, that a proof has to rule out."""

from rulecheck.goals import TRAP, Goal, site_goal
from rulecheck.machine.expr import Expr, Within
from rulecheck.machine.program import Assign, Check, Claim, Copy, Finish, Machine, Transfer
from rulecheck.machine.storage import Table
from rulecheck.proofs.induction.cutpoints import START
from rulecheck.proofs.induction.facts import parts_of
from rulecheck.proofs.induction.features import is_number
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.smt.steps import Happening
from rulecheck.smt.terms import TRUE


def obligations_by_goal(induction: Induction) -> dict[Goal, list[Obligation]]:
    machine = induction.cutpoints.machine
    obligations: dict[Goal, list[Obligation]] = {}
    about = _tables_by_site(machine)
    parts, bounded = _parts_by_site(machine), _bounded_by_site(machine)
    for cutpoint in induction.cutpoints.arriving:
        step = induction.cutpoints.step(cutpoint)
        for happening, when in (*step.before.items(), *step.during.items()):
            site = happening[1] if happening[0] in ("fault", "broken") else -1
            # Apart from the way there, a claim's test often reads just as it did before the step.
            cases = step.checks.get(site) if site in parts else None
            obligations.setdefault(goal_of(machine, happening), []).extend(
                Obligation(
                    cutpoint,
                    bad,
                    way,
                    about=about.get(site, frozenset()),
                    parts=parts.get(site, ()),
                    site=site if site >= 0 else None,
                    bounded=bounded.get(site),
                )
                for way, bad in cases or [(TRUE, when)]
            )
        if cutpoint != START and isinstance(machine.blocks[cutpoint.block].exit, Finish):
            obligations.setdefault(TRAP, []).append(Obligation(cutpoint, step.is_option))
    return obligations


def goal_of(machine: Machine, happening: Happening) -> Goal:
    kind, number = happening
    if kind in ("fault", "broken"):
        return site_goal(machine, number, "fault" if kind == "fault" else "broken")
    return Goal(kind, machine.sites[number].check) if kind == "possible" else Goal(kind, number=number)


def _tables_by_site(machine: Machine) -> dict[int, frozenset[Table]]:
    found = {claim.site: claim.condition.reads for claim in machine.claims}
    for part in (part for block in machine.blocks.values() for part in block.parts):
        ends = filter(None, (part.origin, part.target)) if isinstance(part, Transfer) else ()
        tables = frozenset([*part.reads, *(end.zone.counts for end in ends)])
        found |= dict.fromkeys([part.site] if isinstance(part, Check) else part.sites, tables)
    return found


def _bounded_by_site(machine: Machine) -> dict[int, Table]:
    found = {}
    for action in machine.actions:
        if isinstance(action, Assign) and isinstance(action.value, Within) and is_number(action.table):
            found[action.value.site] = action.table
        elif isinstance(action, Transfer) and action.target and action.full is not None:
            found[action.full] = action.target.zone.sizes
    return found


def _parts_by_site(machine: Machine) -> dict[int, tuple[Expr, ...]]:
    """For each claim that is about all of play, as opposed to one line of a rule, what it is made of."""
    actions = [action for block in machine.blocks.values() for action in block.actions]
    copies = {action.table for action in actions if isinstance(action, Copy)}
    checks = (a for a in actions if isinstance(a, Check) and not copies.isdisjoint(a.condition.reads))
    stated: list[Check | Claim] = [*checks, *(claim for claim in machine.claims if claim.kind == "always")]
    return {claim.site: tuple(parts_of(claim.condition, by_cases=False)) for claim in stated}
