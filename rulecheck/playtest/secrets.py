"""Works out what a player cannot know, given the picks that they have missed."""

from collections.abc import Iterator
from functools import cache

from rulecheck.machine import flow
from rulecheck.machine.program import Assign, Copy, Fork, Machine, Pause, Transfer
from rulecheck.machine.storage import Table
from rulecheck.proofs.taint import depending_on
from rulecheck.syntax.nodes import Visibility


class Secrets:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._naming_movers = {t for pause in machine.pauses.values() if pause.who for t in pause.who.reads}
        self.given, self._telling = cache(self._given), cache(self._telling_the_way)
        self._is_private = cache(self._can_be_private)

    def _given(self, missed: frozenset[Table]) -> set[Table]:
        """The tables that hold something of these picks, or that show which way play went because of them."""
        secret = depending_on(self._machine, set(missed))
        while fresh := {t for fork in self._forks(missed, secret) for t in self._telling(fork)} - secret:
            secret = depending_on(self._machine, secret | fresh)
        return secret

    def _forks(self, missed: frozenset[Table], secret: set[Table]) -> Iterator[int]:
        for number, block in self._machine.blocks.items():
            exit = block.exit
            if (isinstance(exit, Fork) and exit.condition.reads & secret) or (
                isinstance(exit, Pause) and exit.decline and exit.store in missed
            ):
                yield number

    def _telling_the_way(self, fork: int) -> set[Table]:
        """What is written on some ways from a fork to a pause, but not on every way to that pause."""
        blocks, pauses, found = self._machine.blocks, self._machine.pauses.keys(), set[Table]()
        ways = flow.successors(blocks[fork].exit)
        for number in self._within_step(ways):
            written = set(filter(self._is_private, self._written(number))) - found
            if written and pauses & self._within_step([number]) & self._within_step(ways, avoiding=number):
                found |= written
        return found

    def _within_step(self, starts: list[int], avoiding: int | None = None) -> set[int]:
        def following(number: int) -> list[int]:
            block = self._machine.blocks[number]
            return [] if number == avoiding or flow.is_position(block) else flow.successors(block.exit)

        return set(flow.reachable(starts, following))

    def _written(self, number: int) -> Iterator[Table]:
        for action in self._machine.blocks[number].actions:
            if isinstance(action, Assign | Copy):
                yield action.table
            elif isinstance(action, Transfer):
                yield from (place.zone.counts for place in (action.origin, action.target) if place)

    def _can_be_private(self, table: Table) -> bool:
        """Everybody sees who is asked, so a local that decides that is no secret."""
        if table.lasting:
            return table.visibility is not Visibility.PUBLIC
        return depending_on(self._machine, {table}).isdisjoint(self._naming_movers)
