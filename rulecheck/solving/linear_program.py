"""Finds an equilibrium of a game in sequence form, with HiGHS. Nothing relies on its answer being right."""

from collections import defaultdict
from importlib.util import find_spec
from itertools import accumulate
from typing import Any

from rulecheck.solving.sequence_form import Plan, SequenceForm, Terms

_WAIT = 0.1


def is_installed() -> bool:
    return find_spec("highspy") is not None


def equilibrium(own: SequenceForm, other: SequenceForm, terms: Terms, seconds: float) -> tuple[Plan, Plan]:
    """A plan for each camp, where the terms are what the other gets. Out of time, it gives what it has."""
    import highspy

    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {"output_flag": False, "threads": 1, "time_limit": float(seconds)}
    options |= {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
    for name, value in options.items():
        solver.setOptionValue(name, value)
    solver.passModel(_program(highspy, own, other, terms))
    _run(solver)
    found = solver.getSolution()
    plan = list(found.col_value)[: own.size] if found.value_valid else [0.0] * own.size
    reply = [-dual for dual in found.row_dual[: other.size]] if found.dual_valid else [0.0] * other.size
    return plan, reply


def _run(solver: Any) -> None:
    """In a thread of its own, so that Ctrl-C is heard."""
    solver.HandleUserInterrupt = True
    thread = solver.startSolve()
    try:
        while not solver.wait(_WAIT)[0]:
            pass
    finally:
        solver.cancelSolve()
        thread.join()


def _program(highspy: Any, own: SequenceForm, other: SequenceForm, terms: Terms) -> Any:
    """The columns are the plan, then the most that the other camp gets, in all and at each set.

    The first rows hold each of its sequences to that, so their duals are its plan. The rest say that the
    picks at each of this camp's sets add up to the sequence that leads there.
    """
    rows: list[dict[int, float]] = [defaultdict(float) for _ in range(other.size)]
    for column, row, amount in terms:
        rows[row][column] += amount
    # HiGHS drops tiny entries, and a long run of chance makes them all tiny.
    largest = max((abs(amount) for row in rows for amount in row.values()), default=0) or 1
    rows = [{column: amount / largest for column, amount in row.items() if amount} for row in rows]
    rows[0][own.size] = -1
    for column, (parent, first, end, _) in enumerate(other.sets.values(), own.size + 1):
        rows[parent][column] = 1
        for row in range(first, end):
            rows[row][column] = -1
    rows += [
        {parent: -1.0} | dict.fromkeys(range(first, end), 1.0) for parent, first, end, _ in own.sets.values()
    ]

    program, free, sums, endless = highspy.HighsLp(), 1 + len(other.sets), len(own.sets), highspy.kHighsInf
    program.num_col_, program.num_row_ = own.size + free, len(rows)
    program.col_cost_ = [0.0] * own.size + [1.0] + [0.0] * (free - 1)
    program.col_lower_ = [1.0] + [0.0] * (own.size - 1) + [-endless] * free
    program.col_upper_ = [1.0] + [endless] * (own.size - 1 + free)
    program.row_lower_, program.row_upper_ = [-endless] * other.size + [0.0] * sums, [0.0] * len(rows)
    program.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    program.a_matrix_.start_ = list(accumulate(map(len, rows), initial=0))
    program.a_matrix_.index_ = [column for row in rows for column in row]
    program.a_matrix_.value_ = [amount for row in rows for amount in row.values()]
    return program
