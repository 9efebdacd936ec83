"""The text of `rulecheck solve`."""

from rich.console import Console

from rulecheck.report.printing import say, show_table
from rulecheck.solving.solution import Solution

_MOST_ROWS = 24
_ADVICE = {
    "memory": "Raise the cap with `--memory`, or shrink the game with `--set`.",
    "work": "Raise the limit with `--effort`, or shrink the game with `--set`.",
}


def show_solution(out: Console, solution: Solution) -> None:
    for sentence in solution.sentences:
        say(out, sentence)
    if solution.stopped in _ADVICE:
        say(out, _ADVICE[solution.stopped], "yellow")
    if solution.depends_on_chance:
        _show_openings(out, solution)
    if solution.line_text:
        out.print()
        say(out, "A line of best play:")
        *moves, ending = solution.line_text
        for number, move in enumerate(moves, 1):
            say(out, f"{number:>3}. {move}", indent=2)
        say(out, ending, indent=2)


def _show_openings(out: Console, solution: Solution) -> None:
    shown = solution.openings[:_MOST_ROWS]
    out.print()
    show_table(out, ["Seat", "After", "Best"], [[o.seat, "\n".join(o.after), o.text] for o in shown])
    if not solution.all_openings:
        say(out, "There are more ways to begin than these.")
    elif len(shown) < len(solution.openings):
        say(out, f"`--json` has all {len(solution.openings)} ways to begin.")
