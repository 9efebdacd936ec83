"""The parts of a machine that bear on what a seat can tell, and an order in which to follow them."""

from functools import cache, cached_property

from rulecheck.machine import events, flow
from rulecheck.machine.expr import Bag, Expr, Load
from rulecheck.machine.program import Action, Assign, Copy, Exit, Machine, Observe, Pause, Transfer
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table
from rulecheck.value_types import PLAYER

Part = Action | Exit
MOST_CASES = 16
_UNNOTICED = (events.Covered, events.Allied, events.Rewritten, events.Adjusted, events.Restocked)
"""These change only the seat's picture of what the next action writes, or of what it may not see."""


class Outline:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.pauses, blocks = machine, machine.pauses, machine.blocks
        parts = {
            number: [p for p in block.parts if _may_matter(p, block.exit)] for number, block in blocks.items()
        }
        self._stores = [p for each in parts.values() for p in each if isinstance(p, Assign | Copy)]
        others = [p for each in parts.values() for p in each if not isinstance(p, Assign | Copy)]
        needed = self._with_sources(
            {table for table in machine.tables if table.lasting}.union(*(part.reads for part in others))
        )
        self.parts: dict[int, list[Part]] = {
            number: [p for p in each if not isinstance(p, Assign | Copy) or p.table in needed]
            for number, each in parts.items()
        }
        self.live = {number: block.live & needed for number, block in blocks.items()}
        self.live_within = {
            number: live.union(*(part.writes for part in self.parts[number]))
            for number, live in self.live.items()
        }
        # A loop comes before what follows it, so that its facts are settled before they are passed on.
        order = flow.in_flow_order(
            0, lambda number: sorted(blocks[number].exit.targets, key=lambda n: len(blocks[n].loops))
        )
        self.ranks = {number: rank for rank, number in enumerate(order)}
        sources: dict[int, list[int]] = {number: [] for number in blocks}
        for number, block in blocks.items():
            for target in block.exit.targets:
                sources[target].append(number)
        choices = [number for number, pause in self.pauses.items() if pause.who]
        self.may_ask = set(flow.reachable(choices, sources.__getitem__))
        """The blocks from which play can come to a choice."""
        self.junctions = {0, *self.pauses, *(number for number in blocks if len(sources[number]) > 1)}
        """The blocks at which facts are kept and joined. Every loop has one."""
        taken = (
            node.args[1]
            for p in others
            for e in p.expressions
            for node in e.walk()
            if node.op == "minus" and node.args[0].reads
        )
        self.taken_away = {table for items in taken for table in items.reads}
        """To know what is left when such a pick is taken away, one must know where it came from."""
        self.rest_of_part = cache(self._rest_of_part)

    def _rest_of_part(self, start: int) -> set[int]:
        """The blocks that can follow this one within a part of a `together`."""

        def following(number: int) -> list[int]:
            told = [part.event for part in self.parts[number] if isinstance(part, Observe)]
            is_over = number != start and any(
                isinstance(e, events.PartBegun | events.VeilLifted) for e in told
            )
            return [] if is_over else self.machine.blocks[number].exit.targets

        return set(flow.reachable([start], following))

    @cached_property
    def steering(self) -> frozenset[Table]:
        """The locals with few values that name a player, or decide which hidden row is meant."""
        found = {table for table in self.machine.tables if table.type.plain == PLAYER}
        for part in (part for parts in self.parts.values() for part in parts):
            found.update(*(index.reads for index in _hidden_indices(part)))
        return frozenset(
            table
            for table in self._with_sources(
                {table for table in found if not table.lasting}, through_state=False
            )
            if not (table.lasting or table.axes)
            and isinstance(table.shape, Scalar)
            and table.shape.count <= MOST_CASES
        )

    def _with_sources(self, tables: set[Table], through_state: bool = True) -> set[Table]:
        sources: dict[Table, set[Table]] = {}
        for store in self._stores:
            if through_state or not store.table.lasting:
                sources.setdefault(store.table, set()).update(store.reads)
        pending = list(tables)
        while pending:
            fresh = sources.pop(pending.pop(), set()) - tables
            tables |= fresh
            pending += fresh
        return tables


def _may_matter(part: Part, exit: Exit) -> bool:
    """Whatever else there is can only fault, and a play that faults leaks nothing."""
    if isinstance(part, Observe):
        return not isinstance(part.event, _UNNOTICED)
    return part is exit or isinstance(part, Assign | Copy | Transfer)


def _hidden_indices(part: Part) -> list[Expr]:
    found: list[Expr] = []
    if isinstance(part, Transfer):
        found += [end.row for end in part.ends if end.row and end.zone.counts.audiences]
    elif isinstance(part, Assign) and part.index and part.table.audiences:
        found.append(part.index)
    elif isinstance(part, Observe) and isinstance(part.event, events.Exposed):
        found += part.values
    elif isinstance(part, Pause) and part.who:
        found.append(part.who)
    for node in (node for expr in part.expressions for node in expr.walk()):
        table = node.zone.counts if isinstance(node, Bag) else node.table if isinstance(node, Load) else None
        found += node.args if table and table.audiences else ()
    return found
