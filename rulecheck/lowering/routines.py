"""Lowers a rule by itself, as a routine. Calls with arguments of the same shapes share one."""

from dataclasses import replace

from rulecheck.lowering.audiences import Audiences
from rulecheck.lowering.calls import Exits
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context, Signature
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.observing import Observer
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.statements import Statements
from rulecheck.lowering.subroutines import Subroutines
from rulecheck.machine.build import load
from rulecheck.machine.program import Assign, BagRef, Finish, Forecast, Routine, Transfer
from rulecheck.machine.shapes import Many
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.game import Symbol
from rulecheck.passes import Pass
from rulecheck.passes.jump_threading import thread_jumps
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER


def lower_routine(
    parts: Components, rule: Symbol, signature: Signature, looking_back: bool
) -> tuple[Routine, Table | None]:
    assert isinstance(rule.node, n.Rule)
    machine, routine = parts.machine, Routine([])
    first_table = len(machine.tables)
    context = Context(rule=rule.name, prose=rule.node.prose, looking_back=looking_back)
    for parameter, (shape, zone) in zip(rule.parameters, signature, strict=True):
        room = replace(shape, fewest=0) if isinstance(shape, Many) else shape
        table = parts.table(
            "" if zone else parameter.name, Use.FIXED, NUMBER if zone else parameter.type, room
        )
        routine.parameters.append(table)
        context = context.binding(parameter, BagRef(zone, load(table)) if zone else load(table))
    graph = Graph(parts, routine)
    exits = Exits(graph.label())
    pauses = Pauses(graph, Observer(graph, Audiences(parts, graph)), Subroutines(parts, graph))
    statements, nests = Statements(parts, pauses), rule.node.nests and rule in parts.game.nesting
    result = (
        statements.run_nested(rule, context, exits) if nests else statements.run(rule.node, context, exits)
    )
    graph.resume(exits.ending)
    graph.resume(graph.label())
    graph.leave(Finish())
    for block in routine.blocks.values():
        block.actions = [
            action for action in block.actions if isinstance(action, Assign | Transfer | Forecast)
        ]
    pauses.subroutines.link({machine.ending, machine.winners})
    copies = set(parts.earlier.values())
    routine.locals = frozenset(t for t in machine.tables[first_table:] if not t.lasting and t not in copies)
    if Pass.THREAD_JUMPS in parts.passes:
        thread_jumps(routine)
    machine.routines.append(routine)
    return routine, result
