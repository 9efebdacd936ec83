"""Rewrites a machine's expressions for speed. Its tables, blocks and sites stay as they are."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from rulecheck.machine import build, flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import (
    Action,
    Assign,
    Block,
    Check,
    Exit,
    Flowgraph,
    Forecast,
    Fork,
    Machine,
    Observe,
    Pause,
    Preference,
    Routine,
    Transfer,
)
from rulecheck.machine.storage import Use
from rulecheck.optimiser.formulas import conjuncts
from rulecheck.optimiser.narrowing import Facts, Narrowing
from rulecheck.optimiser.tabulation import Tabulation
from rulecheck.passes import Pass


@lru_cache(maxsize=4)
def optimised(machine: Machine) -> Machine:
    return _Optimiser(machine).machine()


def _uses_up(part: Action | Exit) -> bool:
    """Whether it only drops the first item of a loop's list."""
    return (
        isinstance(part, Assign) and part.value.op == "rest" and part.value.args[0] is build.load(part.table)
    )


class _Optimiser:
    def __init__(self, machine: Machine) -> None:
        self._old, self._routines, self._spans = machine, dict[Routine, Routine](), dict(machine.spans)
        self._tables = Tabulation() if Pass.TABULATE in machine.passes else None
        self._narrowing = Narrowing(machine.passes, self._routines, self._spans)
        parts = [part for graph in (machine, *machine.routines) for part in graph.parts]
        self._setters = Counter(
            table
            for part in parts
            for table in part.writes
            if table.use in (Use.FIXED, Use.COUNTER) and not table.lasting and not _uses_up(part)
        )

    def machine(self) -> Machine:
        old = self._old
        for routine in old.routines:
            self._routines[routine] = replace(routine, blocks=self._blocks(routine))
        new = replace(
            old,
            blocks=self._blocks(old),
            routines=list(self._routines.values()),
            claims=[replace(claim, condition=self._expr(claim.condition, ())) for claim in old.claims],
            scores=[self._expr(score, ()) for score in old.scores],
            spans=self._spans,
        )
        new.ending, new.winners = old.ending, old.winners
        return new

    def _expr(self, expr: Expr, facts: Facts) -> Expr:
        return self._tabulated(self._narrowing.expr(expr, facts), facts)

    def _tabulated(self, narrowed: Expr, facts: Facts) -> Expr:
        found = self._tables.expr(narrowed) if self._tables else narrowed
        # A table's bounds are exact, which may make more guards needless.
        return self._narrowing.expr(found, facts) if found is not narrowed and found.can_fault else found

    def _blocks(self, graph: Flowgraph) -> dict[int, Block]:
        """What a fork has tested is known in a block that only it leads to."""
        sources: dict[int, list[Facts]] = {number: [] for number in graph.blocks}
        found = dict(graph.blocks)
        ways_in = Counter(target for block in graph.blocks.values() for target in block.exit.targets)
        for number in flow.ranks(graph):
            block, actions = graph.blocks[number], []
            facts = sources[number][0] if sources[number] and ways_in[number] == 1 else ()
            for action in block.actions:
                actions.append(self._part(action, facts))
                facts = tuple(fact for fact in facts if fact.reads.isdisjoint(action.writes)) if facts else ()
            exit = block.exit
            onward: list[Facts] = [() if isinstance(exit, Pause) else facts] * len(exit.targets)
            if isinstance(exit, Fork):
                test = self._narrowing.expr(exit.condition, facts)
                onward = [(*facts, *conjuncts(side)) for side in (test, build.negate(test))]
                exit = replace(exit, condition=self._tabulated(test, facts))
            elif isinstance(exit, Pause):
                exit = self._pause(exit)
            for target, known in zip(exit.targets, onward, strict=True):
                sources[target].append(known)
            found[number] = replace(block, actions=actions, exit=exit)
        return found

    def _part(self, action: Action, facts: Facts) -> Action:
        match action:
            case Assign():
                index = action.index and self._expr(action.index, facts)
                value = self._expr(action.value, facts)
                if self._setters[action.table] == 1 and not _uses_up(action):
                    self._narrowing.holds[action.table] = self._narrowing.shape(value)
                return replace(action, index=index, value=value)
            case Transfer():
                return replace(action, pieces=self._expr(action.pieces, facts))
            case Check():
                return replace(action, condition=self._expr(action.condition, facts))
            case Observe() if self._routines:
                values = tuple(self._expr(value, facts) for value in action.values)
                return replace(action, audience=self._expr(action.audience, facts), values=values)
            case Forecast():
                self._spans[new := Forecast(self._expr(action.laps, facts))] = self._spans[action]
                return new
        return action

    def _pause(self, pause: Pause) -> Pause:
        """Its options become its items, so that they are one loop like any other."""
        is_filtered = pause.condition is not build.TRUE
        options = build.kept(pause.variable, pause.items, pause.condition) if is_filtered else pause.items
        decline = pause.decline and replace(pause.decline, condition=self._expr(pause.decline.condition, ()))
        who = pause.who and self._expr(pause.who, ())
        items = self._expr(options, ())
        preferences = {name: list(map(self._preference, each)) for name, each in pause.preferences.items()}
        return replace(
            pause, who=who, items=items, condition=build.TRUE, decline=decline, preferences=preferences
        )

    def _preference(self, preference: Preference) -> Preference:
        when, test, *keys = (self._expr(expr, ()) for expr in preference.expressions)
        return replace(preference, when=when, test=test, keys=tuple(keys))
