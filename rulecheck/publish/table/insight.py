"""Works out what the player at a pause is sure to know, and so what a page can show them."""

from functools import cache, cached_property

from rulecheck.knowledge.dependence import Dependence
from rulecheck.machine import flow
from rulecheck.machine.expr import Bag, Expr, Load
from rulecheck.machine.program import Assign, Fork, Machine, Pause
from rulecheck.machine.storage import Table, Use


class Insight:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._pauses, self.dependence = machine, machine.pauses, Dependence(machine)
        self._face_up = {
            table
            for table in machine.tables
            if table.lasting
            and (table.use is Use.SIZES or not table.audiences)
            and table.use is not Use.ORDER
        }
        self._known = cache(self._known_at)

    def doubts(self, number: int, formula: Expr) -> list[int] | None:
        """The slots of the locals that it reads which only the play can show the chooser to know.

        None if it reads something that is face down to them.
        """
        pause, unknown = self._pauses[number], formula.reads - self._known(number)
        locals = {
            table for table in unknown if table in self._machine.blocks[number].live and not table.audiences
        }
        if others := unknown - locals:
            uses = [
                node for node in formula.walk() if isinstance(node, Load | Bag) and _table_of(node) in others
            ]
            is_read_plainly = not pause.is_veiled and all(node.op != "run" for node in formula.walk())
            if not (is_read_plainly and all(_is_own(node, pause) for node in uses)):
                return None
        return sorted(table.base for table in locals)

    def _known_at(self, number: int) -> set[Table]:
        pause, live = self._pauses[number], self._machine.blocks[number].live
        # Inside `together`, the table may have been changed by another's part.
        if number in self.dependence.plain:
            return (self._face_up - self.dependence.secret if pause.is_veiled else self._face_up) | (
                live - self._private
            )
        who = {pause.who.table} if isinstance(pause.who, Load) and pause.who.table.size == 1 else set()
        return who if pause.is_veiled else who | self._face_up

    def can_foresee(self, number: int, shown: set[Table]) -> bool:
        """Whether the chooser could tell what each option does to those tables, up to the next pause."""
        pause, blocks = self._pauses[number], self._machine.blocks
        unknown = {t for t in self._machine.tables if t.lasting or t in blocks[number].live} - self._known(
            number
        )
        if number in self.dependence.plain:
            unknown -= {
                t for t in unknown if t.lasting and not t.audiences and t not in self.dependence.secret
            }
        step = self._until_pausing(pause.targets)
        while True:
            before, steered = len(unknown), list[int]()
            for block in map(blocks.__getitem__, step):
                is_stopped = False
                for action in block.actions:
                    is_unsure = not unknown.isdisjoint(action.reads | action.writes)
                    unknown |= action.writes if is_unsure or is_stopped else set()
                    is_stopped |= is_unsure and bool(action.sites)
                if is_stopped or (isinstance(block.exit, Fork) and not unknown.isdisjoint(block.exit.reads)):
                    steered += block.exit.targets
            for later in self._until_pausing(steered):
                unknown.update(*(action.writes for action in blocks[later].actions))
            if len(unknown) == before:
                return not pause.is_veiled and unknown.isdisjoint(shown)

    def _until_pausing(self, starts: list[int]) -> list[int]:
        blocks = self._machine.blocks
        found = flow.reachable(starts, lambda at: [] if at in self._pauses else blocks[at].exit.targets)
        return [at for at in found if at not in self._pauses]

    @cached_property
    def _private(self) -> set[Table]:
        """What is secret or marked, and the locals that are worked out from it."""
        marked = {table for table in self._machine.tables if table.audiences and table.use is not Use.SIZES}
        found = marked | self.dependence.secret
        local = [
            each for each in self._machine.actions if isinstance(each, Assign) and not each.table.lasting
        ]
        while fresh := {action.table for action in local if not found.isdisjoint(action.reads)} - found:
            found |= fresh
        return found


def _table_of(node: Load | Bag) -> Table:
    return node.table if isinstance(node, Load) else node.zone.counts


def _is_own(node: Load | Bag, pause: Pause) -> bool:
    table = _table_of(node)
    if not (table.lasting and table.audiences and node.args and node.args[0] is pause.who):
        return False
    return all(seat in audience for seat, audience in enumerate(table.audiences))
