"""Has Z3's optimiser solve a linear program in exact fractions."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache as once

from rulecheck.budget import STOPWATCH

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
    spend: Callable[[float], None], lines: Sequence[str], cost: str, names: Sequence[str]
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

    context, verdict, work = z3.Context(), "unknown", _FITTING_EFFORT

    def run(commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(context.ref(), commands))

    # The optimiser reports running out of work as an error.
    with STOPWATCH.solving(), suppress(z3.Z3Exception):
        said = run(f"{script}(set-option :rlimit 0)(get-info :rlimit)")
        verdict, work = said.split()[0], int(re.findall(r"\d+", said)[-1])
    spend(1 + len(lines) / 20 + work / 20_000 * (1 + len(lines) / 500))
    if verdict != "sat":
        return None
    return [_fraction(text) for text in re.split(r"\([a-z]\w* ", run(f"(get-value ({' '.join(names)}))"))[1:]]


def _fraction(text: str) -> Fraction:
    top, bottom = [*map(Fraction, re.findall(r"[\d.]+", text)), Fraction(1)][:2]
    return (-top if "-" in text else top) / bottom
