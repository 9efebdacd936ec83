"""Bounded checking: asks the solver for a play of one step, then of two, and so on, that reaches a goal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rulecheck.budget import Budget, Spent
from rulecheck.goals import Goal, Ledger
from rulecheck.machine import runtime
from rulecheck.proofs.induction.own_obligations import goal_of
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.referee import START, Referee, Trail, recorder
from rulecheck.smt import terms as t
from rulecheck.smt.sequences import Value
from rulecheck.smt.solver import Model, Solver
from rulecheck.smt.state import concrete
from rulecheck.smt.steps import ENTRY, Happening, Transition, TransitionSystem, Way, merge
from rulecheck.smt.terms import FALSE, TRUE, Term, Tier, TooLarge

METHOD = "bounded"
_MOST_LAPS = 3_000
_OPEN_LAP = 30
"""What a lap counts as if it may or may not be taken, since then the formulas grow."""
_MOST_STEPS = 200


def terms_in(value: Value) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    else:
        for count, item in value.entries:
            yield count
            yield from terms_in(item)


def value_in(model: Model, value: Value) -> Any:
    if isinstance(value, Term):
        return model[value]
    return tuple(value_in(model, item) for count, item in value.entries for _ in range(model[count]))


class Unrolling:
    """All plays of the same length at once."""

    def __init__(self, stepper: TransitionSystem, slots: Position | None = None) -> None:
        """Starts from a position, or else from before the first."""
        self._stepper, self._machine = stepper, stepper.machine
        self.layers: list[dict[int, Transition]] = []
        self.is_complete = True
        """False once a loop has been cut off."""
        state = concrete(self._machine, slots or self._machine.initial)
        self.frontier: dict[int, Way] = {slots[0]: (TRUE, state)} if slots else {}
        self.pending: list[tuple[Happening, Term]] = []
        """What happens during the last step."""
        if not slots:
            self._land([stepper.run(ENTRY, state, self)])

    def advance(self) -> list[tuple[Happening, Term]]:
        """Takes one more step. Gives what can happen in plays of the length so far."""
        steps = {
            block: self._stepper.run(block, state, (self, len(self.layers), block), t.sealed(when))
            for block, (when, state) in self.frontier.items()
        }
        found = self.pending + [entry for step in steps.values() for entry in step.before.items()]
        self.layers.append(steps)
        self._land(list(steps.values()))
        return found

    def _land(self, steps: list[Transition]) -> None:
        ways: dict[int, list[Way]] = {}
        self.pending, laps = [], 0
        while steps:
            for step in steps:
                self.pending += step.during.items()
                for block, way in step.arrivals.items():
                    ways.setdefault(block, []).append(way)
            steps = []
            # The latest loop first, so that ways through an inner loop meet before the outer goes round.
            while not steps and (heads := ways.keys() & self._machine.spinning.keys()):
                when, state = merge(ways.pop(head := max(heads)))
                laps += 1 if when is TRUE else _OPEN_LAP
                self.is_complete &= laps <= _MOST_LAPS
                steps = [self._stepper.run(head, state, self, t.sealed(when))] if laps <= _MOST_LAPS else []
        self.frontier = {block: merge(ways[block]) for block in sorted(ways)}


class BoundedSearch:
    def __init__(self, engine: Engine, ledger: Ledger) -> None:
        self._engine, self._ledger = engine, ledger
        self._referee = Referee(engine, recorder(ledger, METHOD))
        self.reached: list[tuple[Position, Trail]] = []
        """Where its plays ended: positions that random play may never see."""

    def search(self, goals: list[Goal], budget: Budget) -> None:
        """Looks for each goal, or if it has been seen for a shorter way to it."""
        ledger = self._ledger
        clear = dict.fromkeys(goals, ledger.depth)
        solver = Solver(budget.charge)
        with suppress(Spent, TooLarge, StepTooLong), t.paced(solver.pace):
            self._search(clear, solver)
        for goal in goals:
            if goal in ledger.seen and len(ledger.seen[goal].picks) <= clear[goal] + 1:
                ledger.seen[goal] = replace(ledger.seen[goal], shortest=True)

    def _search(self, clear: dict[Goal, int], solver: Solver) -> None:
        """`clear` holds, for each goal, a number of steps within which no play reaches it."""
        ledger = self._ledger
        plays = Unrolling(TransitionSystem(self._engine.machine, is_exact=True))
        for depth in range(_MOST_STEPS):
            ways = {goal: FALSE for goal in clear if ledger.improves(goal, depth)}
            if not ways or not (plays.frontier or plays.pending):
                return
            # A step's formulas grow with the number of steps before it.
            solver.spend((1 + depth) * len(plays.frontier) * 2)
            is_complete = plays.is_complete
            for happening, when in plays.advance():
                if (goal := goal_of(self._engine.machine, happening)) in ways:
                    ways[goal] |= when
            solver.pace()
            for goal, when in ways.items():
                if clear[goal] < depth and ledger.improves(goal, depth):
                    is_out = self._try(plays, when, depth, solver) and is_complete and goal.name != "runaway"
                    clear[goal] += is_out and clear[goal] == depth - 1

    def _try(self, plays: Unrolling, when: Term, depth: int, solver: Solver) -> bool:
        """Gives true if no play has it. Otherwise plays the solver's play, if it gave one."""
        if solver.ask(when, tier=Tier.OUTLINE).is_no:
            return True
        picks = [step for layer in plays.layers[:depth] for step in layer.values() if step.pick is not None]
        watched = [
            term for step in picks if step.pick is not None for term in (step.declines, *terms_in(step.pick))
        ]
        answer = solver.ask(when, watched=watched)
        if answer.verdict in ("yes", "maybe"):
            self._play(plays.layers[:depth], answer.model)
        return answer.is_no

    def _play(self, layers: list[dict[int, Transition]], model: Model) -> None:
        referee, trail = self._referee, START
        position = referee.advance(None, trail)
        for layer in layers:
            step = layer.get(position[0]) if position else None
            if position is None or step is None or step.pick is None:
                return
            pick = None if model[step.declines] else runtime.unordered(value_in(model, step.pick))
            options = [
                option for option in referee.inspect(position, trail) if runtime.unordered(option) == pick
            ]
            if not options:
                return
            trail = (trail[0] + 1, trail, options[0])
            position = referee.advance(position, trail)
        if position and referee.inspect(position, trail):
            self.reached.append((position, trail))
