"""Turns the question whether an expression faults into an expression."""

from typing import assert_never

from rulecheck.machine import build
from rulecheck.machine.build import FALSE, ONE, TRUE, ZERO, const, make, negate
from rulecheck.machine.expr import (
    Bag,
    Call,
    Const,
    Expr,
    Let,
    Load,
    Logic,
    Lookup,
    Loop,
    Range,
    Reach,
    Run,
    Select,
    Subsets,
    Var,
    Within,
)
from rulecheck.machine.shapes import scalar


def is_sound(expr: Expr) -> Expr:
    """True only if reading it gives no fault. A loop is held to that even for items that it would skip."""
    if not expr.can_fault:
        return TRUE
    if isinstance(expr, Run):
        return FALSE
    if isinstance(expr, Reach):
        variable, starts, body = expr.args
        every = make("range", ZERO, const(scalar(variable.shape).high))
        return make("and", is_sound(starts), negate(make("any", variable, every, negate(is_sound(body)))))
    if isinstance(expr, Let | Loop):
        variable, source, body = expr.args
        inside = is_sound(body)
        whole = (
            make("let", variable, source, inside)
            if expr.op == "let"
            else negate(make("any", variable, source, negate(inside)))
        )
        return make("and", is_sound(source), whole)
    first = expr.args[0] if expr.args else expr
    match expr:
        case Logic(op="if"):
            rest = make("if", first, is_sound(expr.args[1]), is_sound(expr.args[2]))
        case Logic():
            rest = make("or", first if expr.op == "or" else negate(first), is_sound(expr.args[1]))
        case Within():
            rest = make(
                "and", make("le", const(expr.allowed.low), first), make("le", first, const(expr.allowed.high))
            )
            # The bounds that settle `le` leave `none` out of account.
            if (none := scalar(first.shape).none) is not None:
                rest = make(
                    "if", make("eq", first, const(none, first.shape)), const(expr.allowed.holds(none)), rest
                )
        case Select():
            rest = make("eq" if expr.op == "only" else "le", ONE, make("size", first))
        case Const() | Var() | Load() | Lookup() | Bag() | Range() | Subsets() | Call():
            rest = build.balanced("and", list(map(is_sound, expr.args[1:])), TRUE)
        case _:
            assert_never(expr)
    return make("and", is_sound(first), rest)
