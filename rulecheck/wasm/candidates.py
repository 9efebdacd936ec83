"""Lists a superset of a choice's options, putting each costly test off until its option comes up."""

from rulecheck.machine import build
from rulecheck.machine.bounds import digits_of
from rulecheck.machine.build import NO_ITEMS, const, make
from rulecheck.machine.expr import Expr, Let, Loop, Var, only_item
from rulecheck.optimiser.formulas import conjunction, conjuncts, cost, filter_of
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.sets import is_set
from rulecheck.wasm.writer import Visit

COSTLY = 50
"""A test that costs more is put off until its option comes up."""


class Candidates:
    """Each comes with the number of the test that it has still to pass."""

    def __init__(self, f: Function, tests: list[tuple[Var, Expr]]) -> None:
        self._f, self._tests = f, tests
        self.count, self.has_failed = f.local(), False

    def of(self, items: Expr, owed: list[Expr]) -> str:
        f, args = self._f, items.args
        if items.op == "concat":
            return self.of(args[0], owed) + self.of(args[1], owed)
        if items.op == "if" and args[2] is NO_ITEMS:
            later, now = self._split(args[0], args[1])
            return w.when(f.test(conjunction(now)), self.of(args[1], owed + later))
        if items.op == "if":
            return w.when(f.test(args[0]), self.of(args[1], owed), self.of(args[2], owed))
        if isinstance(items, Let):
            return f.let(args[0], args[1]) + self.of(args[2], owed)
        if isinstance(items, Loop):
            return self._loop(items, owed)
        if item := only_item(items):
            return self.add(f.value(item), self._owed(item, owed))
        self.has_failed |= bool(owed) and items is not NO_ITEMS
        return f.each(items, Visit(lambda item: self.add(item, 0)))

    def add(self, item: str, test: int) -> str:
        at, count, held = self._f.layout.at, w.get(self.count), self._f.local()
        tag = w.store(4, at["weights"], w.scaled(count, 4), w.op("or", w.op("shl", count, 8), test))
        return (
            w.put(held, item)
            + w.store(8, at["options"], w.scaled(count, 8), w.get(held))
            + tag
            + w.bump(self.count, 1)
        )

    def test(self, pick: Var, owed: list[Expr]) -> int:
        self._tests += [(pick, conjunction(owed))] * bool(owed)
        return len(self._tests) if owed else 0

    def _loop(self, loop: Loop, owed: list[Expr]) -> str:
        f, (variable, items, body) = self._f, loop.args
        if (flat := _flattened(loop)) is not None:
            return self.of(flat, owed)
        test, rest = filter_of(loop)
        if not (is_set(items) and f.sets.is_worth_sifting(items)):
            return f.each(
                items, Visit(lambda item: f.bind(variable, item) + self.of(body, owed), 99, needs_order=False)
            )
        # A test that is the same for every item is worth making first.
        first = [part for part in conjuncts(test) if variable not in part.free]
        with f.bits.apart() as code:
            others = conjunction([part for part in conjuncts(test) if part not in first])
            sieve = f.sets.predicates.sieve(loop.variable, f.members(items), others)
        left = make("if", sieve.rest, rest, NO_ITEMS)
        code.append(f.bits.each(sieve.possible, lambda item: f.bind(variable, item) + self.of(left, owed)))
        return w.when(f.test(conjunction(first)), "".join(code))

    def _split(self, test: Expr, rest: Expr) -> tuple[list[Expr], list[Expr]]:
        """The parts to put off, and the others."""
        told, parts = _told_by(rest), conjuncts(test)
        later = [p for p in parts if cost(p) > max(COSTLY, cost(rest) // 4) and p.free and p.free <= told]
        return later, [part for part in parts if part not in later]

    def _owed(self, item: Expr, owed: list[Expr]) -> int:
        pick, parts = build.var(item.shape), digits_of(item)
        for variable, (unit, radix, offset) in parts.items() if owed else ():
            digit = make("div", pick, const(unit))
            value = make("add", make("mod", digit, const(radix)) if radix else digit, const(offset))
            owed = [make("let", variable, value, conjunction(owed))]
        self.has_failed |= any(test.free - {pick} for test in owed)
        return self.test(pick, owed)


def _told_by(items: Expr) -> frozenset[Expr]:
    """The variables that can be worked out from any one item."""
    if items.op in ("gather", "let") or (items.op == "if" and items.args[2] is NO_ITEMS):
        return _told_by(items.args[1 if items.op == "if" else 2])
    return frozenset(digits_of(item) if (item := only_item(items)) else ())


def _flattened(loop: Loop) -> Expr | None:
    """A loop over a loop as nested loops, which brings the inner one's tests into view."""
    variable, items, body = loop.variable, loop.args[1], loop.args[2]

    def over(source: Expr) -> Expr:
        return make("gather", variable, source, body)

    if not any(isinstance(e, Loop) and cost(filter_of(e)[0]) > COSTLY for e in items.walk()):
        return None
    if items.op == "if":
        return make("if", items.args[0], over(items.args[1]), over(items.args[2]))
    if items.op == "concat":
        return make("concat", *map(over, items.args))
    if isinstance(items, Loop):
        test, rest = filter_of(items)
        if only_item(rest) is items.variable:
            inner = make("if", test, build.rewrite(body, {variable: items.variable}), NO_ITEMS)
            return make("gather", items.variable, items.args[1], inner)
    return make("let", items.args[0], items.args[1], over(items.args[2])) if items.op == "let" else None
