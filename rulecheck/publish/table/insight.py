"""Works out what the player at a pause is sure to know, and so what a page can show them."""

from collections import Counter, defaultdict
from functools import cached_property

from rulecheck.knowledge.dependence import Dependence
from rulecheck.lowering.graph import is_steady
from rulecheck.machine import flow
from rulecheck.machine.expr import Bag, Expr, Load
from rulecheck.machine.program import Assign, Fork, Machine, Pause
from rulecheck.machine.storage import Table, Use


class Insight:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._pauses, self.dependence = machine, machine.pauses, Dependence(machine)
        self._assignments = [action for action in machine.actions if isinstance(action, Assign)]
        self._face_up = {
            table
            for table in machine.tables
            if table.lasting
            and (table.use is Use.SIZES or not table.audiences)
            and table.use is not Use.ORDER
        }
        self._known: dict[int, set[Table]] = {}

    def can_read(self, number: int, formula: Expr) -> bool:
        """Whether the chooser could work it out, from what they know and from their own side of the table."""
        pause, unknown = self._pauses[number], formula.reads - self.known(number)
        if not unknown or pause.is_veiled:
            return not unknown
        if any(node.op == "run" for node in formula.walk()):
            return False
        uses = (node for node in formula.walk() if isinstance(node, Load | Bag))
        return all(_is_own(node, pause) for node in uses if _table_of(node) in unknown)

    def known(self, number: int) -> set[Table]:
        if number not in self._known:
            pause, live = self._pauses[number], self._machine.blocks[number].live
            is_plain = number in self.dependence.plain
            found = live - self._private if is_plain else live & self._just_picked(number)
            # Inside `together`, the table may have been changed by another's part.
            unchanged = self._face_up - self.dependence.secret if is_plain else set()
            self._known[number] = set(found) | (unchanged if pause.is_veiled else self._face_up)
        return self._known[number]

    def can_foresee(self, number: int, shown: set[Table]) -> bool:
        """Whether the chooser could tell what each option does to those tables, up to the next pause."""
        pause, blocks = self._pauses[number], self._machine.blocks
        unknown = {t for t in self._machine.tables if t.lasting or t in blocks[number].live} - self.known(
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
        local = [action for action in self._assignments if not action.table.lasting]
        while fresh := {action.table for action in local if not found.isdisjoint(action.reads)} - found:
            found |= fresh
        return found

    @cached_property
    def _sources(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for number, block in self._machine.blocks.items():
            for target in block.exit.targets:
                found[target].append(number)
        return found

    @cached_property
    def _definitions(self) -> list[Assign]:
        """Those of the fixed locals that nothing else writes."""
        writers = Counter(table for part in self._machine.parts for table in part.writes)
        return [
            each for each in self._assignments if each.table.use is Use.FIXED and writers[each.table] == 1
        ]

    def _just_picked(self, number: int) -> set[Table]:
        """Who is asked, the picks that they are sure to have just seen, and what follows from those alone."""
        pause, passed = self._pauses[number], {number}
        found = {pause.who.table} if isinstance(pause.who, Load) and pause.who.table.size == 1 else set()
        while (number := self._only_pause_before(number)) not in passed:
            passed.add(number)
            earlier = self._pauses[number]
            if earlier.is_open or (pause.who and earlier.who is pause.who and is_steady(pause.who)):
                found.add(earlier.store)
        steady = {table for table in found if table.use is Use.FIXED}
        while fresh := {each.table for each in self._definitions if each.reads <= steady} - steady:
            steady |= fresh
        return found | steady

    def _only_pause_before(self, number: int) -> int:
        """The same one again if there are several, or play may start without any."""
        starts = self._sources[number]
        behind = flow.reachable(starts, lambda at: [] if at in self._pauses else self._sources[at])
        earlier = [at for at in behind if at in self._pauses]
        return earlier[0] if len(earlier) == 1 and 0 not in behind else number


def _table_of(node: Load | Bag) -> Table:
    return node.table if isinstance(node, Load) else node.zone.counts


def _is_own(node: Load | Bag, pause: Pause) -> bool:
    table = _table_of(node)
    if not (table.lasting and table.audiences and node.args and node.args[0] is pause.who):
        return False
    return all(seat in audience for seat, audience in enumerate(table.audiences))
