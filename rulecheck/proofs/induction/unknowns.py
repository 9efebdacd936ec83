"""Tells the designer which step a proof could not get past."""

from typing import Any

from rulecheck.goals import Obstacle
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.cutpoints import START, Cutpoint
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.smt import terms as t
from rulecheck.smt.sequences import SHORT, number
from rulecheck.smt.terms import Term, Tier


def explain_unknown(induction: Induction, obligation: Obligation) -> Obstacle:
    machine, cutpoints = induction.cutpoints.machine, induction.cutpoints
    marks, pause = obligation.bad.marks | obligation.when.marks, machine.pauses.get(obligation.cutpoint.block)
    pick = cutpoints.step(obligation.cutpoint).pick
    slots = dict(
        _slots(
            induction,
            obligation,
            cutpoints.tables_in(obligation.bad.marks) | set(cutpoints.keys[obligation.cutpoint.block]),
        )
    )
    watched = [
        *slots.values(),
        *([pick, cutpoints.step(obligation.cutpoint).declines] if isinstance(pick, Term) else []),
    ]
    given = [
        obligation.when,
        *(candidate.term for candidate in induction.offered(obligation.cutpoint, marks)),
    ]
    model = induction.solver.ask(obligation.bad, given, Tier.LINKS, watched).model
    reason = f"no invariant was found that rules it out {_where(machine, obligation.cutpoint)}"
    if not model:
        return Obstacle(reason)
    values = [(name, machine.words.show(model[term], table.type)) for (name, table), term in slots.items()]
    if pause and pause.type.form != "many" and isinstance(pick, Term) and pick.marks & marks:
        is_declined = pause.decline and model[watched[-1]]
        label: Any = (
            pause.decline.label
            if pause.decline and is_declined
            else pause.labels and pause.labels[model[pick]]
        )
        values.append(("the pick", f'"{label}"' if label else machine.words.show(model[pick], pause.type)))
    return Obstacle(reason, tuple(values))


def _slots(
    induction: Induction, obligation: Obligation, tables: set[Table]
) -> list[tuple[tuple[str, Table], Term]]:
    machine, state = induction.cutpoints.machine, induction.cutpoints.state(obligation.cutpoint)
    live = (
        frozenset[Table]() if obligation.cutpoint == START else machine.blocks[obligation.cutpoint.block].live
    )
    found = []
    for table in sorted(tables, key=lambda table: (table.lasting, table.base)):
        is_plain = isinstance(table.shape, Scalar) and table.use is not Use.COUNTS and table.size <= SHORT
        for slot in range(table.size if table.name and is_plain and (table.lasting or table in live) else 0):
            name = machine.words.entry(table, slot)
            name = f"size({name})" if table.use is Use.SIZES else name
            found.append(((name, table), number(state[table].read(t.const(slot)))))
    return found


def _where(machine: Machine, cutpoint: Cutpoint) -> str:
    pause = machine.pauses.get(cutpoint.block)
    loops = [] if cutpoint == START else [loop.runaway for loop in machine.blocks[cutpoint.block].loops]
    site = pause.site if pause else next((site for site in reversed(loops) if site is not None), None)
    if site is None:
        return (
            "at the start"
            if cutpoint == START
            else "in a loop"
            if cutpoint.block in machine.spinning
            else "at the end"
        )
    span = machine.sites[site].span
    file = span.source.path.replace("\\", "/").rpartition("/")[2]
    return f"{'for the step from' if pause else 'inside the loop at'} {file}:{span.line}"
