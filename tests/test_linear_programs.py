from fractions import Fraction

import z3

from rulecheck.smt.linear_programs import cheapest

UNKNOWNS = ["(declare-const x Real)", "(declare-const y Real)", "(assert (and (>= x 0) (>= y 0)))"]


def solved(*lines):
    return cheapest(lambda work: None, [*UNKNOWNS, *lines], "(+ x y)", ["x", "y"])


def test_the_cheapest_values_are_exact():
    assert solved("(assert (or (>= (* 3 x) 1) (>= (* 2 y) 1)))") == [Fraction(1, 3), 0]
    assert solved("(assert (< (+ x y) 0))") is None


def test_the_methods_that_outrun_the_limit_of_work_are_off():
    """With them on, a check of examples/modern/duel stalls in one program."""
    options = z3.Optimize().param_descrs()
    known = {options.get_name(n) for n in range(options.size())}
    names = [f"opt.{name}" for name in ("optsmt_nlsat", "optsmt_unbounded_curve") if name in known]
    for name in names:
        z3.set_param(name, True)
    assert solved("(assert (>= x 2))") == [2, 0]
    assert [name for name in names if z3.get_param(name) != "false"] == []
