"""Finds, among many fixed groups of cells, those that have enough cells of some kind.

Groups that differ only in where they lie, as a pattern's placements do, are all tested by the same shifts.
"""

from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.expr import Expr, Loop, Var
from rulecheck.machine.shapes import Scalar, collection, scalar
from rulecheck.optimiser.formulas import conjuncts, filter_of, may_take_long, replaced
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import EMPTY, Bits, known, words_in
from rulecheck.wasm.predicates import Predicates, domain
from rulecheck.wasm.writer import Writer

_FEWEST_GROUPS = 32
_MOST_SHIFTS = 256
Rows = tuple[tuple[int, ...], ...]
Forms = dict[tuple[tuple[int, ...], ...], dict[int, int]]
"""For the gaps of each need's cells from the lowest cell, the number of the group at each lowest cell."""


class Need(NamedTuple):
    rows: Rows
    """The cells of each group."""
    spare: int
    """How many of them may fail the test."""
    cell: Var
    test: Expr


def candidates(f: Writer, number: Var, test: Expr) -> tuple[str, int, int] | None:
    """Code that marks every group for which the test may be true or fault, and the marks' address and size.

    The code gives whether there are any.
    """
    count, needs = scalar(number.shape).high + 1, _needs(number, test)
    if not needs or (forms := _forms(tuple(need.rows for need in needs))) is None:
        return None
    bits, size, given, bounds = f.bits, 8 * words_in(1 << count - 1), list[str | int](), list[int]()
    with bits.apart() as code:
        for need in needs:
            shape = scalar(need.cell.shape)
            bounds.append((2 << shape.high) - (1 << shape.low))
            cells = bits.both(
                known(bounds[-1]), bits.either(*Predicates(f).read(need.cell, known(bounds[-1]), need.test))
            )
            given += map(cells.word, range(words_in(bounds[-1])))
    key = tuple((need.rows, need.spare) for need in needs), *bounds
    if key not in f.layout.remembered:
        f.layout.remembered[key] = len(f.layout.remembered), 0
        name = f"groups_{f.layout.remembered[key][0]}"
        f.layout.functions.append(_marker(f.sibling(), name, forms, needs, bounds, size))
    marks = f.layout.scratch(size)
    return (
        w.then_value("".join(code), w.call(f"groups_{f.layout.remembered[key][0]}", marks, *given)),
        marks,
        size,
    )


def is_about_groups(number: Var, test: Expr) -> bool:
    needs = _needs(number, test)
    return bool(needs) and _forms(tuple(need.rows for need in needs)) is not None


@lru_cache(maxsize=256)
def _needs(number: Var, test: Expr) -> list[Need]:
    count, needs = scalar(number.shape).high + 1, list[Need]()
    for part in conjuncts(test) if count >= _FEWEST_GROUPS and scalar(number.shape).least == 0 else ():
        if part.can_fault or may_take_long(part):
            break
        needs += filter(None, [_need(part, number, count)])
    return needs


def _need(test: Expr, number: Var, count: int) -> Need | None:
    for loop in test.walk():
        if not (isinstance(loop, Loop) and loop.op != "gather" and loop.args[1].op == "lookup"):
            continue
        items, (wanted, rest) = loop.args[1], filter_of(loop)
        shape = collection(items.shape)
        if items.args[0] is not number or number in wanted.free or rest is not build.ONE or not domain(items):
            continue
        if not (wanted.free - {loop.variable}) <= test.free or any(e.op == "run" for e in test.walk()):
            continue
        total = build.var(Scalar(0, shape.most))
        outer = replaced(test, {loop: total if loop.op == "sum" else build.make("lt", build.ZERO, total)})
        if outer.reads or outer.free != {total} or shape.fewest != shape.most:
            continue
        passing = [
            k
            for k in range(shape.most + 1)
            if Evaluator().value(build.rewrite(outer, {total: build.const(k)}))
        ]
        if passing and passing[0] > 0:
            return Need(items.values[:count], shape.most - passing[0], loop.variable, wanted)
        if passing and passing[-1] < shape.most:
            return Need(items.values[:count], passing[-1], loop.variable, build.negate(wanted))
    return None


@lru_cache(maxsize=64)
def _forms(tables: tuple[Rows, ...]) -> Forms | None:
    forms: Forms = {}
    for number, rows in enumerate(zip(*tables, strict=True)):
        lowest = min(map(min, rows))
        form = tuple(tuple(sorted(cell - lowest for cell in row)) for row in rows)
        # Two groups may have the same cells, and then need a form each.
        while forms.setdefault(form, {}).setdefault(lowest, number) != number:
            form += ((),)
    return (
        forms
        if sum(len(row) for form in forms for row in form) <= _MOST_SHIFTS
        and 4 * len(forms) <= len(tables[0])
        else None
    )


def _marker(f: Writer, name: str, forms: Forms, needs: list[Need], bounds: list[int], size: int) -> str:
    bits, names = (
        f.bits,
        [[f"set{k}_{place}" for place in range(words_in(bound))] for k, bound in enumerate(bounds)],
    )
    sets = [
        Bits(tuple(w.get(f"${word}") for word in words), bound)
        for words, bound in zip(names, bounds, strict=True)
    ]
    with bits.apart() as code:
        hits = []
        for form, groups in forms.items():
            found = known(corners := sum(1 << corner for corner in groups))
            for gaps, need, cells in zip(form, needs, sets, strict=False):
                shifted = [bits.moved(cells, -gap, corners | cells.bound) for gap in gaps]
                found = bits.both(found, _at_least(f, shifted, len(gaps) - need.spare, corners))
            hits.append(
                (found, f.layout.array([groups.get(corner, 0) for corner in range(corners.bit_length())], 4))
            )
        code.append(
            w.when(
                f"(i32.eqz {bits.is_filled(bits.either(*(found for found, _ in hits)))})",
                f"(return {w.const(0)})",
            )
        )
        code += [w.store(8, offset, w.get("$marks"), 0) for offset in range(0, size, 8)]
        for found, table in hits:
            for place, word in enumerate(found.words):
                mark = w.call("mark_groups", w.get("$marks"), word, table + 256 * place)
                code.append(w.when(w.op("ne", word, 0), f"(drop {mark})"))
    parameters = " ".join(["marks", *(word for words in names for word in words)])
    return f.finish(name, parameters, f"{''.join(code)} (return {w.const(1)})")


def _at_least(f: Writer, sets: list[Bits], fewest: int, every: int) -> Bits:
    """What is in so many of the sets."""
    bits = f.bits
    if fewest == len(sets):
        return reduce(bits.both, sets)
    counts = [known(every)] + [EMPTY] * fewest
    for each in sets:
        counts[1:] = [bits.either(enough, bits.both(fewer, each)) for fewer, enough in pairwise(counts)]
    return counts[-1]
