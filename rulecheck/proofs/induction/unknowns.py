"""Tells the designer which line a proof could not get past, and from what state."""

from collections.abc import Sequence
from typing import Any

from rulecheck.goals import Obstacle
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.cutpoints import START, Edge
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.wording import place_of
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import TABLES_ONLY
from rulecheck.smt.sequences import number
from rulecheck.smt.terms import Term, Tier

_LONGEST_TABLE = 30
_MOST_VALUES = 24


def explain_unknown(induction: Induction, obligation: Obligation) -> Obstacle:
    machine, cutpoints = induction.cutpoints.machine, induction.cutpoints
    marks, pause = obligation.bad.marks | obligation.when.marks, machine.pauses.get(obligation.cutpoint.block)
    step, reason = cutpoints.step(obligation.cutpoint), _reason(machine, obligation)
    slots = _slots(induction, obligation)
    watched = [*slots.values(), *([step.pick, step.declines] if isinstance(step.pick, Term) else [])]
    proved = induction.candidates(obligation.cutpoint).proved(cutpoints.tables_in(marks))
    given = [obligation.when, *(candidate.term for candidate in proved)]
    model = induction.solver.ask(obligation.bad, given, Tier.SUPPLY, watched, sliced=TABLES_ONLY).model
    if not model:
        return Obstacle(reason)
    values = [(name, machine.words.show(model[term], table.type)) for (name, table), term in slots.items()]
    if pause and pause.type.form != "many" and isinstance(step.pick, Term) and step.pick.marks & marks:
        pick, is_declined = model[step.pick], model[step.declines]
        label: Any = (
            pause.decline.label if pause.decline and is_declined else pause.labels and pause.labels[pick]
        )
        values.append(("the pick", f'"{label}"' if label else machine.words.show(pick, pause.type)))
    return Obstacle(reason, tuple(values))


def explain_unranked(machine: Machine, cycle: Sequence[Edge]) -> Obstacle:
    """Names the innermost `while` or `repeat:` that holds all of a cycle for which there is no ranking."""
    around = [machine.blocks[edge.source.block].loops for edge in cycle]
    shared = [loop for loop in around[0] if all(loop in loops for loops in around)] if around else []
    span = next((loop.span for loop in reversed(shared) if loop.runaway is not None), None)
    if not span:
        return Obstacle("no number was found that falls each time that play comes round")
    reason = f"no number was found that falls with each lap of the loop at {span.file_name}:{span.line}"
    return Obstacle(
        reason, advice="if you know of one, put `decreasing` and the number before the loop's colon"
    )


def _reason(machine: Machine, obligation: Obligation) -> str:
    if obligation.site is None:
        start = place_of(machine, obligation.cutpoint, "from")
        return f"no invariant was found that rules it out for the step {start}"
    span = machine.sites[obligation.site].span
    return f"no invariant was found that rules it out at {span.file_name}:{span.line}"


def _slots(induction: Induction, obligation: Obligation) -> dict[tuple[str, Table], Term]:
    """What the line at fault reads comes first, and then what else the step reads."""
    cutpoints, cutpoint = induction.cutpoints, obligation.cutpoint
    machine, state = cutpoints.machine, cutpoints.state(cutpoint)
    live = frozenset[Table]() if cutpoint == START else machine.blocks[cutpoint.block].live
    own = obligation.serves.expr.reads if obligation.serves else obligation.about
    own |= {zone.sizes for zone in machine.zones if zone.counts in own}
    tables = cutpoints.tables_in(obligation.bad.marks) | set(cutpoints.keys[cutpoint.block])
    found: dict[tuple[str, Table], Term] = {}
    for table in sorted(tables, key=lambda table: (table not in own, table.lasting, table.base)):
        is_plain = isinstance(table.shape, Scalar) and table.use is not Use.COUNTS
        has_room = table.size <= (_LONGEST_TABLE if table in own else _MOST_VALUES - len(found))
        for slot in range(
            table.size if table.name and is_plain and has_room and (table.lasting or table in live) else 0
        ):
            name = machine.words.entry(table, slot)
            found[f"size({name})" if table.use is Use.SIZES else name, table] = number(
                state[table].read(t.const(slot))
            )
    return found
