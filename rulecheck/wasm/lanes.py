"""Tests sixteen one-byte slots of a table at a time, with vector instructions."""

from collections.abc import Callable

from rulecheck.machine import build
from rulecheck.machine.expr import Expr, Var
from rulecheck.machine.shapes import scalar
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import Bits, Word, known
from rulecheck.wasm.layout import SHORT_NONE, fits_a_byte
from rulecheck.wasm.writer import Writer

COMPARISONS = {"eq": "i8x16.eq", "lt": "i8x16.lt_s", "le": "i8x16.le_s"}
Vector = Callable[[int], str]
"""Sixteen bytes, for the items from a given one on."""


def start_of(index: Expr, variable: Var) -> Expr | None:
    """If the index is the variable plus something that does not depend on it, that something."""
    if index is variable:
        return build.ZERO
    if index.op not in ("add", "sub") or index.can_fault:
        return None
    first, second = index.args
    if variable not in second.free and (start := start_of(first, variable)):
        return build.make(index.op, start, second)
    if index.op == "add" and variable not in first.free and (start := start_of(second, variable)):
        return build.make("add", first, start)
    return None


def slots(f: Writer, address: int, start: Expr) -> Vector:
    """It may read a little before or after the table, where there is always memory."""
    if start.op == "const":
        return lambda first: f"(v128.load (i32.const {address + start.value + first}))"
    base = f.bits.held(w.op("add", f.value(start), address))
    return lambda first: f"(v128.load offset={first} (i32.wrap_i64 {base}))"


def repeated(value: str) -> Vector:
    return lambda _: f"(i8x16.splat (i32.wrap_i64 {value}))"


def combined(op: str, left: Vector, right: Vector) -> Vector:
    return lambda first: f"({op} {left(first)} {right(first)})"


def everywhere(f: Writer, expr: Expr) -> Vector:
    value = f.value(expr)
    return repeated(f.bits.held(f.as_byte(value) if scalar(expr.shape).least < SHORT_NONE else value))


def vector_of(f: Writer, expr: Expr, variable: Var) -> Vector | None:
    """The values of a slot, of a comparison between such, or of something that is the same for all."""
    if not fits_a_byte(expr.shape):
        return None
    if variable not in expr.free:
        return everywhere(f, expr)
    if expr.op == "load" and f.layout.fields[expr.table].width == 1:
        start = start_of(expr.args[0], variable)
        return start and slots(f, f.layout.fields[expr.table].address, start)
    sides = (
        [vector_of(f, arg, variable) for arg in expr.args]
        if expr.op in (*COMPARISONS, "not", "and", "or")
        else []
    )
    if not sides or not (first := sides[0]) or not (second := sides[-1]):
        return None
    if expr.op in COMPARISONS:
        return combined("v128.and", combined(COMPARISONS[expr.op], first, second), repeated(w.const(1)))
    return (
        combined("v128.xor", first, repeated(w.const(1)))
        if expr.op == "not"
        else combined(f"v128.{expr.op}", first, second)
    )


def as_bits(f: Writer, tests: Vector, bound: int) -> Bits:
    """The items of the bound whose bytes have their top bit set."""
    limit = known(bound)

    def word(place: int) -> Word:
        firsts = [first for first in range(64 * place, 64 * place + 64, 16) if bound >> first & 0xFFFF]
        found = ""
        for first in firsts:
            part = w.op("shl", w.number(f"(i8x16.bitmask {tests(first)})"), first % 64)
            found = w.op("or", found, part) if found else part
        return w.op("and", found, limit.word(place))

    return f.bits.made(bound, word)
