"""Tells the designer which line a proof could not get past, and from what state."""

from collections.abc import Sequence
from typing import Any

from rulecheck.goals import Obstacle
from rulecheck.machine import build, flow
from rulecheck.machine.program import Claim, Finish, Machine
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.cutpoints import START, Cutpoint, Edge
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.wording import Wording, place_of
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import NO_SLICE, TABLES_ONLY
from rulecheck.smt.sequences import number
from rulecheck.smt.terms import Term, Tier
from rulecheck.value_types import NUMBER

_LONGEST_TABLE = 30
_MOST_VALUES = 24


def explain_unknown(induction: Induction, obligation: Obligation) -> Obstacle:
    machine, cutpoints = induction.cutpoints.machine, induction.cutpoints
    marks, pause = obligation.bad.marks | obligation.when.marks, machine.pauses.get(obligation.cutpoint.block)
    step, reason = cutpoints.step(obligation.cutpoint), reason_for(machine, obligation)
    slots = _slots(induction, obligation)
    watched = [*slots.values(), *([step.pick, step.declines] if isinstance(step.pick, Term) else [])]
    given = _given(induction, obligation)
    # In outline, the cells of a board need not add up to what a proved claim says of them.
    looks = ((Tier.DETAIL, NO_SLICE), (Tier.SUPPLY, TABLES_ONLY))
    answers = (
        induction.solver.ask(obligation.bad, given, tier, watched, sliced=sliced) for tier, sliced in looks
    )
    if not (model := next((answer.model for answer in answers if answer.model), None)):
        return Obstacle(reason)
    values = [(name, machine.words.show(model[term], table.type)) for (name, table), term in slots.items()]
    if pause and pause.type.form != "many" and isinstance(step.pick, Term) and step.pick.marks & marks:
        pick, is_declined = model[step.pick], model[step.declines]
        label: Any = (
            pause.decline.label if pause.decline and is_declined else pause.labels and pause.labels[pick]
        )
        values.append(("the pick", f'"{label}"' if label else machine.words.show(pick, pause.type)))
    return Obstacle(reason, tuple(values))


def explain_breach(induction: Induction, claim: Claim) -> Obstacle | None:
    """A step that may make the claim false. A position in which it is false already would say nothing."""
    cutpoints, condition = induction.cutpoints, claim.condition
    blocks, candidates = cutpoints.machine.blocks, induction.candidates

    def is_due(at: Cutpoint) -> bool:
        if at == START or claim.kind != "always":
            return at != START and isinstance(blocks[at.block].exit, Finish)
        return flow.is_position(blocks[at.block]) or (
            candidates(at).can_read(condition) and candidates(at).is_true(condition)
        )

    for edge in (edge for at, edges in cutpoints.arriving.items() if is_due(at) for edge in edges):
        held = candidates(edge.source).reader.holds(condition) if is_due(edge.source) else t.TRUE
        step = Obligation(edge.source, ~edge.after.holds(condition), edge.when & held, about=condition.reads)
        given = _given(induction, step)
        if not any(induction.solver.ask(step.bad, given, tier).is_no for tier in (Tier.ITEMS, Tier.SUPPLY)):
            return explain_unknown(induction, step)
    return None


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


def _given(induction: Induction, obligation: Obligation) -> list[Term]:
    cutpoints, candidates = induction.cutpoints, induction.candidates(obligation.cutpoint)
    tables = cutpoints.tables_in(obligation.bad.marks | obligation.when.marks)
    counters = {table for table in cutpoints.machine.tables if table.use is Use.COUNTER}
    return [
        obligation.when,
        *(each.term for each in (*candidates.proved(tables), *candidates.guards(counters))),
    ]


def reason_for(machine: Machine, obligation: Obligation) -> str:
    if obligation.site is None:
        start = place_of(machine, obligation.cutpoint, "from")
        return f"no invariant was found that rules it out for the step {start}"
    span = machine.sites[obligation.site].span
    aim = "rules it out"
    if table := obligation.bounded:
        shape = scalar(table.shape)
        limit = f"to {shape.high} pieces" if table.use is Use.SIZES else f"within {shape.low}..{shape.high}"
        aim = f"keeps `{table.name}` {limit}" if table.name else aim
    return f"no invariant was found that {aim} at {span.file_name}:{span.line}"


def _slots(induction: Induction, obligation: Obligation) -> dict[tuple[str, Table], Term]:
    """What the line at fault reads comes first, and then what else the step reads."""
    cutpoints, cutpoint = induction.cutpoints, obligation.cutpoint
    machine, state = cutpoints.machine, cutpoints.state(cutpoint)
    live = frozenset[Table]() if cutpoint == START else machine.blocks[cutpoint.block].live
    own = obligation.serves.expr.reads if obligation.serves else obligation.about
    own |= {zone.sizes for zone in machine.zones if zone.counts in own}
    tables = cutpoints.tables_in(obligation.bad.marks) | set(cutpoints.keys[cutpoint.block])
    found: dict[tuple[str, Table], Term] = {}
    if obligation.bounded:
        # Whether a number can grow too large turns on how many laps are left, and seldom on much else.
        tables = {x for x in tables if x in own or not x.lasting}
        counters = (x for x in live if x.use is Use.COUNTER and x.type == NUMBER and not x.name)
        for table in sorted(counters, key=lambda table: table.base):
            found[Wording(machine).number(build.load(table)), table] = number(state[table].read(t.ZERO))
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
