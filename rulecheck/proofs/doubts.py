"""Tells the designer which step a proof could not get past."""

from typing import Any

from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.duties import Duty
from rulecheck.proofs.induction import Induction
from rulecheck.proofs.places import START, Place
from rulecheck.search.goals import Doubt
from rulecheck.smt import terms as t
from rulecheck.smt.sequences import SHORT, number
from rulecheck.smt.terms import Term, Tier


def doubt_about(induction: Induction, duty: Duty) -> Doubt:
    machine, places = induction.places.machine, induction.places
    marks, pause = duty.bad.marks | duty.when.marks, machine.pauses.get(duty.place.block)
    pick = places.step(duty.place).pick
    slots = dict(
        _slots(induction, duty, places.tables_in(duty.bad.marks) | set(places.keys[duty.place.block]))
    )
    watched = [*slots.values(), *([pick, places.step(duty.place).declines] if isinstance(pick, Term) else [])]
    given = [duty.when, *(hunch.term for hunch in induction.offered(duty.place, marks))]
    model = induction.solver.ask(duty.bad, given, Tier.LINKS, watched).model
    reason = f"no invariant was found that rules it out {_where(machine, duty.place)}"
    if not model:
        return Doubt(reason)
    values = [(name, machine.words.show(model[term], table.type)) for (name, table), term in slots.items()]
    if pause and pause.type.form != "many" and isinstance(pick, Term) and pick.marks & marks:
        is_declined = pause.decline and model[watched[-1]]
        label: Any = (
            pause.decline.label
            if pause.decline and is_declined
            else pause.labels and pause.labels[model[pick]]
        )
        values.append(("the pick", f'"{label}"' if label else machine.words.show(model[pick], pause.type)))
    return Doubt(reason, tuple(values))


def _slots(induction: Induction, duty: Duty, tables: set[Table]) -> list[tuple[tuple[str, Table], Term]]:
    machine, state = induction.places.machine, induction.places.state(duty.place)
    live = frozenset[Table]() if duty.place == START else machine.blocks[duty.place.block].live
    found = []
    for table in sorted(tables, key=lambda table: (table.lasting, table.base)):
        is_plain = isinstance(table.shape, Scalar) and table.use is not Use.COUNTS and table.size <= SHORT
        for slot in range(table.size if table.name and is_plain and (table.lasting or table in live) else 0):
            name = machine.words.entry(table, slot)
            name = f"size({name})" if table.use is Use.SIZES else name
            found.append(((name, table), number(state[table].read(t.const(slot)))))
    return found


def _where(machine: Machine, place: Place) -> str:
    pause = machine.pauses.get(place.block)
    loops = [] if place == START else [loop.runaway for loop in machine.blocks[place.block].loops]
    site = pause.site if pause else next((site for site in reversed(loops) if site is not None), None)
    if site is None:
        return (
            "at the start"
            if place == START
            else "in a loop"
            if place.block in machine.spinning
            else "at the end"
        )
    span = machine.sites[site].span
    file = span.source.path.replace("\\", "/").rpartition("/")[2]
    return f"{'for the step from' if pause else 'inside the loop at'} {file}:{span.line}"
