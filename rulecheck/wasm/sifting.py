"""Writes a loop so that it visits only the items that may pass its test, or none at all."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from rulecheck.machine import build
from rulecheck.machine.expr import Expr, Loop, Reach, Subsets, Var, WeightLimit, fixed_items
from rulecheck.machine.shapes import Many, Scalar, collection, scalar
from rulecheck.optimiser.formulas import conjunction, conjuncts, filter_of, replaced
from rulecheck.wasm import placements
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import known
from rulecheck.wasm.layout import depth_of
from rulecheck.wasm.predicates import domain
from rulecheck.wasm.sets import Sets, is_set
from rulecheck.wasm.writer import Visit, Writer

_FEW_LISTS = 16


class Sifter:
    def __init__(self, f: Writer, sets: Sets, subsets: Callable[[Subsets, Visit, str], str]) -> None:
        self._f, self._bits, self._sets, self._subsets = f, f.bits, sets, subsets

    def folded(self, expr: Expr) -> str | None:
        return self._from_bits(expr) or self._among(expr)

    def through(self, loop: Loop, write: Callable[[Expr], str], manner: Visit) -> str:
        """`write` gives the code for a body, once the variable is bound. It replaces that of `manner`."""
        f, (variable, items, body) = self._f, loop.args
        test, rest = filter_of(loop)

        def visit(body: Expr) -> Visit:
            return replace(manner, write=lambda item: f.bind(variable, item) + write(body))

        if test is build.TRUE or not self._sets.are_used:
            return f.each(items, visit(body))
        if found := self._by_placement(loop, test, write):
            return found
        if isinstance(items, Subsets) and items.limit:
            return self._subsets(items, visit(body), self._totals(loop.variable, items.limit, test))
        may_reorder = not manner.needs_order and (loop.op == "any" or collection(items.shape).copies <= 1)
        if not (self._sets.is_worth_sifting(items) and (is_set(items) or may_reorder)):
            return f.each(items, visit(body))
        with self._bits.apart() as code:
            sieve = self._sets.predicates.sieve(loop.variable, members := self._sets.members(items), test)
        if sieve.possible == members and items.op in ("range", "lookup") and sieve.rest is not build.TRUE:
            return f.each(items, visit(body))
        nothing = build.NO_ITEMS if loop.op == "gather" else build.ZERO
        left = sieve.rest if loop.op == "any" else build.make("if", sieve.rest, rest, nothing)
        return "".join(code) + self._bits.each(sieve.possible, visit(left).write)

    def _by_placement(self, loop: Loop, test: Expr, write: Callable[[Expr], str]) -> str | None:
        f, (variable, items, body) = self._f, loop.args
        number, values = loop.variable, fixed_items(items)
        if (
            values is None
            or len(values) <= _FEW_LISTS
            or (items.op != "range" and not isinstance(variable.shape, Many))
        ):
            return None
        if items.op != "range":
            number = build.var(Scalar(0, len(values) - 1))
            test, body = (
                build.rewrite(e, {loop.variable: build.lookup(values, number, variable.shape)})
                for e in (test, body)
            )
        if scalar(number.shape).count != len(values) or not (found := placements.candidates(f, number, test)):
            return None
        (marking, marks, size), place = found, f.local()
        is_more = w.op(
            "lt_u", f"(local.tee {place} {w.call('next_bit', marks, size, w.get(place))})", 8 * size
        )
        lap = f.bind(number, w.get(place)) + write(body) + w.bump(place, 1)
        return w.when(w.op("ne", marking, 0), w.put(place, 0) + w.repeat(f.label(), is_more, lap))

    def _totals(self, subset: Var, limit: WeightLimit, test: Expr) -> str:
        """The weights, as bits, that a subset must have for the test to be true or fault."""
        total = build.var(Scalar(0, limit.most))
        sums: dict[Expr, Expr] = {
            e: total
            for e in test.walk()
            if e.op == "sum" and e.args[1] is subset and e.args[2] is build.lookup(limit.weights, e.args[0])
        }
        if limit.most >= 63 or not sums:
            return w.const(-1)
        with self._bits.apart() as code:
            # What else it reads of the subset is not known yet.
            known_parts = takewhile(lambda part: subset not in part.free, conjuncts(replaced(test, sums)))
            sieve = self._sets.predicates.sieve(
                total, known((2 << limit.most) - 1), conjunction(list(known_parts))
            )
        return w.then_value("".join(code), w.op("or", sieve.possible.word(0), 0))

    def _from_bits(self, expr: Expr) -> str | None:
        """A size, a count or a test, if no item has to be visited."""
        f, bits, sets, args = self._f, self._bits, self._sets, expr.args
        items = args[1] if isinstance(expr, Loop) else args[0]
        if not (sets.is_worth_sifting(items) if isinstance(expr, Loop) else sets.is_quick(items)):
            return None
        is_plain, found = collection(items.shape).copies <= 1, None
        with bits.apart() as code:
            if expr.op == "size" and is_plain and items.op != "lookup":
                found = bits.count(sets.members(items))
            elif expr.op == "has" and isinstance(args[1].shape, Scalar) and items.op != "range":
                found = bits.has(sets.members(items), f.value(args[1]))
            elif isinstance(expr, Loop) and (
                expr.op == "any" or (is_plain and filter_of(expr)[1] is build.ONE)
            ):
                found = self._counted(expr, is_set(items))
        return found and w.then_value("".join(code), found)

    def _counted(self, loop: Loop, is_in_order: bool) -> str | None:
        f, bits, test = self._f, self._bits, filter_of(loop)[0]
        if (test.can_fault and not is_in_order) or (
            loop.args[1].op == "range" and placements.is_about_groups(loop.variable, test)
        ):
            return None
        if loop.op == "any" and isinstance(items := loop.args[1], Reach) and not items.can_fault:
            with bits.apart(goes_on=True) as code:
                goals = self._sets.predicates.sieve(loop.variable, known(domain(items)), test)
            if not goals.unsure.bound:
                bits.code += code
                return w.number(
                    bits.is_filled(bits.both(self._sets.reach(items, goals.possible), goals.possible))
                )
        sieve = self._sets.predicates.sieve(loop.variable, self._sets.members(loop.args[1]), test)
        if loop.op == "sum":
            return bits.count(self._sets.settled(loop.variable, sieve))
        if not sieve.unsure.bound:
            return w.number(bits.is_filled(sieve.possible))
        result, done = f.local(), f.label()
        found = f"{w.put(result, 1)} (br {done})"
        # A fault counts only if it comes before the first item that passes.
        first = (
            ""
            if sieve.rest.can_fault
            else w.when(bits.is_filled(bits.without(sieve.possible, sieve.unsure)), found)
        )
        left = sieve.possible if sieve.rest.can_fault else sieve.unsure
        tests = bits.each(left, lambda item: f.bind(loop.variable, item) + w.when(f.test(sieve.rest), found))
        bits.code.append(f"{w.put(result, 0)} (block {done} {first} {tests})")
        return w.get(result)

    def _among(self, expr: Expr) -> str | None:
        """Whether a list is one of many fixed ones, by a hash that takes no account of order."""
        lists = fixed_items(expr.args[0]) if expr.op == "has" and depth_of(expr.args[0].shape) == 2 else None
        if not lists or len(lists) <= _FEW_LISTS or not all(lists) or not self._sets.are_used:
            return None
        layout = self._f.layout
        return w.call("is_among", self._f.value(expr.args[1]), *layout.hashed(tuple(lists)))
