"""Finds, for a goal, a few numbers of the state that tell how near it is. They steer the search."""

from collections.abc import Iterator

from rulecheck.goals import Goal, site_goal
from rulecheck.machine import build
from rulecheck.machine.build import ZERO, const, load, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Action, Assign, Check, Exit, Fork, Machine, Mark, Transfer
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.value_types import BOOL, NUMBER

Heading = tuple[Expr, ...]
_REACHES = (1, 3)
"""How many of the tests on the way to a goal each of its headings takes in."""
_MOST_NUMBERS = 8


class GoalFeatures:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._numbers: dict[tuple[Table, object], Expr] = {}
        self._sources: dict[int, list[int]] = {number: [] for number in machine.blocks}
        for number, block in machine.blocks.items():
            for target in block.exit.targets:
                self._sources[target].append(number)

    def headings(self, goal: Goal) -> list[Heading]:
        machine, found = self._machine, []
        tests = [[claim.condition] for claim in machine.claims if claim.name == goal.name]
        is_about_winning = goal.kind == "win" or any(machine.winners in test.reads for (test,) in tests)
        for number, block in machine.blocks.items():
            for part in block.parts:
                if self._is_at(goal, part) or (
                    is_about_winning and isinstance(part, Assign) and _wins(part, machine)
                ):
                    own = (
                        [build.load(part.origin.zone.sizes)]
                        if isinstance(part, Transfer) and part.origin
                        else []
                    )
                    own += part.expressions
                    tests += ([*own, *self._tests_before(number, reach)] for reach in _REACHES)
        for group in tests:
            numbers = list(dict.fromkeys(number for test in group for number in self._numbers_in(test)))
            found += [tuple(numbers[:_MOST_NUMBERS])] if numbers else []
        return list(dict.fromkeys(found))

    def _is_at(self, goal: Goal, part: Action | Exit) -> bool:
        if isinstance(part, Mark):
            return goal == Goal("block", number=part.number)
        if isinstance(part, Check):
            return goal == site_goal(self._machine, part.site, "broken")
        return any(goal == site_goal(self._machine, site, "fault") for site in part.sites)

    def _tests_before(self, number: int, count: int) -> list[Expr]:
        tests: list[Expr] = []
        passed = {number}
        while len(tests) < count and (sources := [n for n in self._sources[number] if n not in passed]):
            passed.add(number := min(sources))
            exit = self._machine.blocks[number].exit
            if isinstance(exit, Fork) and any(table.lasting for table in exit.condition.reads):
                tests.append(exit.condition)
        return tests

    def _numbers_in(self, test: Expr) -> Iterator[Expr]:
        for expr in test.walk():
            if expr.op == "eq" and expr.args[0].op == "load" and expr.args[1].op == "const":
                table = expr.args[0].table
                if table.lasting and table.use is Use.STATE:
                    yield self._number(table, expr.args[1].value)
            elif expr.op == "load" or expr.op == "bag":
                table = expr.zone.sizes if expr.op == "bag" else expr.table
                if table.lasting and table.use in (Use.STATE, Use.SIZES) and table.type in (NUMBER, BOOL):
                    yield from (self._number(table, how) for how in ("sum", "greatest")[: table.size])

    def _number(self, table: Table, how: int | str) -> Expr:
        """The sum of a table's slots, the greatest of them, or how many have a value."""
        if (table, how) not in self._numbers:
            assert isinstance(table.shape, Scalar)
            slots = make("range", ZERO, const(table.size - 1))
            slot = build.item_var(slots)
            each = (
                load(table, slot)
                if isinstance(how, str)
                else make("eq", load(table, slot), const(how, table.shape))
            )
            listed = make("gather", slot, slots, make("list", each))
            self._numbers[table, how] = (
                build.select("greatest", listed, 0) if how == "greatest" else make("sum", slot, slots, each)
            )
        return self._numbers[table, how]


def _wins(assign: Assign, machine: Machine) -> bool:
    return assign.table is machine.winners and assign.value is not build.NO_ITEMS
