"""Decides a theorem. The solver shows that no example exists, and each example that it gives is evaluated."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import Any

from rulecheck.budget import Budget, Spent
from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr, Loop, Var
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import collection
from rulecheck.proofs.bounded import terms_in, value_in
from rulecheck.proofs.symmetry import unlike_items
from rulecheck.python.compiling import Readings
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Bound, Reader
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import Term, TooLarge

_FEWEST_STEPS, _MOST_STEPS = 4_000, 20_000_000


@dataclass
class Decision:
    truth: bool | None
    """None if it is not known."""
    method: str = "solver"
    example: list[tuple[Var, Any]] = field(default_factory=list)
    """The loop variables' values that settle it."""
    fault: Fault | None = None


def decide(theorem: Expr, budget: Budget) -> Decision:
    tried = _try_every_case(theorem)
    # The solver is still wanted for the values that settle it, if there are any.
    if tried and is_universal(theorem):
        return Decision(True, "exhaustive")
    try:
        solver, reader = Solver(budget.charge), Reader({})
        if solver.refute(t.some(reader.faults(theorem, {}).values()), []).is_no:
            decision = _Decider(solver, reader).decide(theorem, {})
            if decision.truth is not None:
                return decision
    except (Spent, TooLarge):
        pass
    try:
        return Decision(bool(Evaluator().value(theorem)) if tried is None else tried, "exhaustive")
    except Fault as fault:
        return Decision(False, "exhaustive", fault=fault)
    except TooLong:
        return Decision(None)


def is_universal(theorem: Expr) -> bool:
    """Whether it is an `all`, which no values can show to be true."""
    while theorem.op == "let":
        theorem = theorem.args[2]
    return theorem.op == "not" and theorem.args[0].op == "any"


def _try_every_case(theorem: Expr) -> bool | None:
    """Only where compiled code is sure to be quick, and writing the cases out for the solver is not."""

    @cache
    def steps(expr: Expr) -> float:
        if expr.op in ("run", "reach", "most_groups"):
            return inf
        if isinstance(expr, Loop):
            laps = max(1, min(collection(expr.args[1].shape).most, _MOST_STEPS))
            return steps(expr.args[1]) + laps * steps(expr.args[2])
        listed = collection(expr.shape).most if expr.op in ("range", "subsets") else 0
        return 1 + min(listed, _MOST_STEPS) + sum(map(steps, expr.args))

    if _FEWEST_STEPS <= steps(theorem) <= _MOST_STEPS:
        # The evaluator says which fault it is, and so tells one from a loop that is too long.
        with suppress(Fault):
            return bool(Readings()[theorem](()))
    return None


class _Decider:
    """Only for a theorem that cannot fault."""

    def __init__(self, solver: Solver, reader: Reader) -> None:
        self._solver, self._reader = solver, reader
        self._lets: list[Expr] = []

    def decide(self, expr: Expr, bound: Bound) -> Decision:
        op, args = expr.op, expr.args
        if op == "not":
            inner = self.decide(args[0], bound)
            return inner if inner.truth is None else Decision(not inner.truth, inner.method, inner.example)
        if op in ("and", "or"):
            first = self.decide(args[0], bound)
            return self.decide(args[1], bound) if first.truth == (op == "and") else first
        if op == "let":
            self._lets.append(expr)
            return self.decide(args[2], {**bound, args[0]: self._reader.value(args[1], bound)})
        decision = self._search(expr, dict(bound))
        # Each fixed item makes a far easier question than any item does.
        return (
            self._by_cases(expr, bound)
            if decision.truth is None and expr.op == "any" and args[1].is_const
            else decision
        )

    def _by_cases(self, loop: Loop, bound: Bound) -> Decision:
        variable, body = loop.variable, loop.args[2]
        truth: bool | None = False
        for item in unlike_items(loop):
            case = self.decide(build.rewrite(body, {variable: build.const(item, variable.shape)}), bound)
            if case.truth:
                return Decision(True, example=[(variable, item), *case.example])
            truth = None if case.truth is None else truth
        return Decision(truth)

    def _search(self, root: Expr, bound: Bound) -> Decision:
        """Looks for items that make a nest of `any` true."""
        reader, expr = self._reader, root
        nest: list[Expr] = []
        tests: list[Term] = []
        while expr.op in ("any", "let") or (expr.op == "and" and nest):
            nest.append(expr)
            if expr.op == "and":
                tests.append(reader.number(expr.args[0], bound))
            elif expr.op == "let":
                bound[expr.args[0]] = reader.value(expr.args[1], bound)
            else:
                is_item, bound[expr.args[0]] = reader.items(expr.args[1], bound).sample(expr, 0)
                tests.append(is_item)
            expr = expr.args[-1]
        variables = [loop.variable for loop in nest if loop.op == "any"]
        watched = [term for variable in variables for term in terms_in(bound[variable])]
        answer = self._solver.refute(t.every([*tests, reader.number(expr, bound)]), [], watched=watched)
        if answer.verdict in ("no", "unsure"):
            return Decision(False if answer.is_no else None)
        example = [(variable, value_in(answer.model, bound[variable])) for variable in variables]
        return Decision(
            True if self._confirms([*self._lets, *nest], expr, dict(example)) else None, example=example
        )

    def _confirms(self, nest: list[Expr], body: Expr, example: dict[Var, Any]) -> bool:
        evaluator = Evaluator()
        try:
            for expr in nest:
                if expr.op == "and":
                    if not evaluator.value(expr.args[0]):
                        return False
                elif expr.op == "let":
                    evaluator.bound[expr.args[0]] = evaluator.value(expr.args[1])
                elif expr.op == "any" and evaluator.holds(expr.args[1], example[expr.variable]):
                    evaluator.bound[expr.variable] = example[expr.variable]
                else:
                    return False
            return bool(evaluator.value(body))
        except (Fault, TooLong):
            return False
