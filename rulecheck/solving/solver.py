"""Solves a game: picks the method, and shares out the work."""

from rulecheck.budget import Budget
from rulecheck.diagnostics import Code, Span, error
from rulecheck.machine.program import Machine
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine
from rulecheck.solving.contests import Contest, Goal, contests_of
from rulecheck.solving.findings import TOO_LARGE, Findings
from rulecheck.solving.hiding import hides_something
from rulecheck.solving.knowledge_graph import KnowledgeGraph
from rulecheck.solving.limits import Limits
from rulecheck.solving.naming import solution_of
from rulecheck.solving.open_games import OpenGame
from rulecheck.solving.secret_games import SecretGame
from rulecheck.solving.solution import Solution

_BRIEF = Limits(effort=0.02, memory=200 << 20)


def require_goal(game: Game, machine: Machine, goal: Goal) -> None:
    if goal == "score" and not machine.scores:
        help = "add a line such as `score p = coins[p]`, or solve for the win"
        raise error(Code.MISSING_DECLARATION, Span(game.source), "this game has no `score` to play for", help)


def solve_briefly(machine: Machine) -> Solution:
    """Solves for the win, with a second or two of work. Ctrl-C is left to the caller."""
    return uninterrupted(solve(machine, "win", _BRIEF))


def uninterrupted(solution: Solution) -> Solution:
    """For callers that should be stopped by Ctrl-C, as by any other function."""
    if solution.stopped == "interrupted":
        raise KeyboardInterrupt
    return solution


def solve(machine: Machine, goal: Goal, limits: Limits) -> Solution:
    """After Ctrl-C it gives what was known by then."""
    engine, budget = Engine(machine), limits.budget()
    contests = contests_of(machine, goal)
    found = [Findings(*contest.limits) for contest in contests]
    for place, contest in enumerate(contests):
        try:
            _work_on(
                engine, contest, limits, budget.part(budget.left / (len(contests) - place)), found[place]
            )
        except TOO_LARGE as limit:
            found[place].note_limit(limit)
        except KeyboardInterrupt:
            found[place].stops.add("interrupted")
            break
    return solution_of(engine, contests, found)


def _work_on(engine: Engine, contest: Contest, limits: Limits, budget: Budget, findings: Findings) -> None:
    """The solver's memory is freed on return, ready for the next contest."""
    solver = solver_for(engine, contest, limits, findings)
    solver.solve(budget)
    if findings.is_exact:
        solver.describe(budget)


def solver_for(engine: Engine, contest: Contest, limits: Limits, findings: Findings) -> OpenGame | SecretGame:
    if hides_something(engine.machine):
        return SecretGame(KnowledgeGraph(engine), contest, limits, findings)
    return OpenGame(engine, contest, limits, findings)
