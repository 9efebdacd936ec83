"""Has Z3's optimiser solve a linear program in exact fractions."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache as once

from rulecheck.smt.sessions import Reply, Sessions

_FITTING_EFFORT = 8_000_000
_NONLINEAR_METHODS = ("optsmt_nlsat", "optsmt_unbounded_curve")
"""Z3's optimiser turns to these even on a linear program, and there it can run on past any limit of work."""


@once
def _linear_options() -> str:
    import z3

    # The older releases have neither method, and refuse an option that they do not know.
    options = z3.Optimize().param_descrs()
    known = {options.get_name(n) for n in range(options.size())}
    return "".join(f"(set-option :opt.{name} false)" for name in _NONLINEAR_METHODS if name in known)


def cheapest(
    sessions: Sessions, lines: Sequence[str], cost: str, names: Sequence[str]
) -> list[Fraction] | None:
    """The values of some rational unknowns that meet the assertions at least cost, if it finds any."""
    import z3

    script = "\n".join(
        [
            f"(set-option :smt.arith.solver 2){_linear_options()}",
            *lines,
            f"(minimize {cost})(set-option :rlimit {_FITTING_EFFORT})(check-sat)",
        ]
    )

    def work_out() -> Reply:
        run = sessions.open()
        try:
            said = run(f"{script}(set-option :rlimit 0)(get-info :rlimit)")
        except z3.Z3Exception:
            # The optimiser reports running out of work as an error.
            return Reply("unknown", [], _FITTING_EFFORT)
        verdict, work = said.split()[0], int(re.findall(r"\d+", said)[-1])
        found = (_fraction(run(f"(eval {name} :completion true)")) for name in names if verdict == "sat")
        return Reply(verdict, [n for value in found for n in value.as_integer_ratio()], work)

    verdict, numbers, _ = sessions.remembered([script, *names], 3 * len(lines), work_out)
    return list(map(Fraction, numbers[::2], numbers[1::2])) if verdict == "sat" else None


def _fraction(text: str) -> Fraction:
    top, bottom = [*map(Fraction, re.findall(r"[\d.]+", text)), Fraction(1)][:2]
    return (-top if "-" in text else top) / bottom
