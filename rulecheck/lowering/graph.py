"""Lays out blocks and loops while statements are lowered."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from rulecheck.diagnostics import Span
from rulecheck.lowering.components import Components
from rulecheck.machine import build
from rulecheck.machine.build import ONE, ZERO, const, load, lookup, make
from rulecheck.machine.expr import Expr, fixed_items
from rulecheck.machine.program import Action, Assign, Block, Cycle, Exit, Fail, Flowgraph, Fork, Jump
from rulecheck.machine.shapes import Many, Scalar, collection, column, scalar
from rulecheck.machine.storage import Use
from rulecheck.value_types import NUMBER, UNKNOWN, Type, many

Body = Callable[[Expr], object]
_FEW_ITEMS = 4


class Graph:
    def __init__(self, parts: Components, graph: Flowgraph) -> None:
        self._parts = parts
        self.flowgraph, self._blocks = graph, graph.blocks
        self._loops: tuple[Cycle, ...] = ()
        self._entered: set[int] = set()
        self.statement: Span | None = None
        """The one that is being lowered."""
        self._current: Block | None = self._blocks[self.label()]

    @property
    def reachable(self) -> bool:
        return self._current is not None

    def label(self) -> int:
        self._blocks[len(self._blocks)] = Block(self._loops)
        return len(self._blocks) - 1

    def resume(self, label: int) -> None:
        """Go on from `label`, which the code just before falls into."""
        self.jump(label)
        self._blocks[label].loops = self._loops
        self._current = self._blocks[label] if label in self._entered else None

    def do(self, action: Action) -> None:
        if self._current:
            self._current.actions.append(action)

    def leave(self, exit: Exit, *targets: int) -> None:
        if self._current:
            self._current.exit, self._current = exit, None
            self._entered.update(targets)

    def jump(self, label: int) -> None:
        self.leave(Jump(label), label)

    def unless(self, condition: Expr, label: int) -> None:
        """Go to `label` if the condition is false, and otherwise on."""
        if not condition.is_const:
            onward = self.label()
            self.leave(Fork(condition, onward, label), onward, label)
            self.resume(onward)
        elif condition is build.FALSE:
            self.jump(label)

    def require(self, condition: Expr, site: int, shown: Expr | None = None) -> None:
        failure = self.label()
        self._blocks[failure].exit = Fail(site, shown)
        self.unless(condition, failure)

    def keep(self, value: Expr, name: str = "", type: Type = UNKNOWN) -> Expr:
        """Read a value now, for use later."""
        if is_steady(value):
            return value
        shape = replace(value.shape, fewest=0) if isinstance(value.shape, Many) else value.shape
        table = self._parts.table(name, Use.FIXED, type, shape)
        self.do(Assign(table, ZERO, value))
        return load(table)

    @contextmanager
    def loop(self, runaway: int | None = None) -> Iterator[int]:
        """A loop whose head is the current place. Jump to the label to go round again."""
        head = self.label()
        self._loops += (Cycle(head, runaway, span=self.statement),)
        self.resume(head)
        yield head
        self._loops = self._loops[:-1]

    @contextmanager
    def apart(self, entry: int) -> Iterator[None]:
        """Lays out blocks that start at `entry`, outside every loop, and then goes on as before."""
        outer, self._loops, self._current = (self._loops, self._current), (), None
        self._entered.add(entry)
        self.resume(entry)
        yield
        self._loops, self._current = outer

    def switch(self, value: Expr, cases: Mapping[int, Callable[[], None]]) -> None:
        """Runs the case for a steady value, if there is one. `none` is below every case."""
        done, shape = self.label(), scalar(value.shape)

        def among(keys: list[int], low: int, high: int) -> None:
            if len(keys) == 1:
                self.unless(make("eq", value, const(keys[0])) if low < high else build.TRUE, done)
                if self.reachable:
                    cases[keys[0]]()
            elif keys:
                half, later = len(keys) // 2, self.label()
                self.unless(make("lt", value, const(keys[half])), later)
                among(keys[:half], low, keys[half] - 1)
                self.resume(later)
                among(keys[half:], keys[half], high)
            self.jump(done)

        among(sorted(filter(shape.holds, cases)), shape.least, shape.high)
        self.resume(done)

    def count_down(self, times: Expr, body: Callable[[], None]) -> None:
        if times.op == "const" and times.value <= 1:
            if times.value:
                body()
            return
        left, done = (
            self._parts.table("", Use.COUNTER, NUMBER, Scalar(0, scalar(times.shape).high)),
            self.label(),
        )
        self.do(Assign(left, ZERO, times))
        self.unless(make("lt", ZERO, times if times.is_const else load(left)), done)
        with self.loop() as head:
            body()
            self.unless(make("lt", ONE, load(left)), done)
            self.do(Assign(left, ZERO, make("sub", load(left), ONE)))
            self.jump(head)
        self.resume(done)

    def for_each(self, items: Expr, name: str, type: Type, most_unrolled: int, body: Body) -> None:
        """Run `body` on each item. The collection is read once, before the first."""
        shape = collection(items.shape)
        if shape.most == 0:
            self.keep(items)
        elif shape.most <= most_unrolled and (fixed := fixed_items(items)) is not None:
            for item in fixed:
                if self.reachable:
                    body(const(item, shape.item))
        elif items.op == "range":
            low, high = (self.keep(end) for end in items.args)
            self._count_up(low, high, name, type, body)
        elif items.op == "const":
            self._count_up(
                ZERO,
                const(shape.most - 1),
                "",
                NUMBER,
                lambda i: self._visit(items.value, i, items, name, type, body),
            )
        elif items.op == "lookup" and shape.fewest == shape.most <= min(most_unrolled, _FEW_ITEMS):
            row = self.keep(items.args[0])
            for place in range(shape.most):
                if self.reachable:
                    self._visit(column(items.values, place), row, items, name, type, body)
        elif items.op == "lookup":
            row, rows = self.keep(items.args[0]), [entry[: shape.most] for entry in items.values]
            filler = next(entry[0] for entry in rows[scalar(row.shape).low :] if entry)
            flat = tuple(item for entry in rows for item in (*entry, *[filler] * (shape.most - len(entry))))
            start, last = make("mul", row, const(shape.most)), lookup([len(entry) - 1 for entry in rows], row)
            self._count_up(
                ZERO,
                last,
                "",
                NUMBER,
                lambda i: self._visit(flat, make("add", start, i), items, name, type, body),
            )
        else:
            self._use_up(items, name, type, shape.most <= min(most_unrolled, _FEW_ITEMS), body)

    def _visit(
        self, values: tuple[object, ...], index: Expr, items: Expr, name: str, type: Type, body: Body
    ) -> None:
        body(self.keep(lookup(values, index, collection(items.shape).item), name, type))

    def _count_up(self, low: Expr, high: Expr, name: str, type: Type, body: Body) -> None:
        shape = Scalar(scalar(low.shape).low, scalar(high.shape).high)
        counter, done = self._parts.table(name, Use.COUNTER, type, shape), self.label()
        self.unless(make("le", low, high), done)
        self.do(Assign(counter, ZERO, low))
        with self.loop() as head:
            if self.reachable:
                body(load(counter))
            self.unless(make("lt", load(counter), high), done)
            self.do(Assign(counter, ZERO, make("add", load(counter), ONE)))
            self.jump(head)
        self.resume(done)

    def _use_up(self, items: Expr, name: str, type: Type, unrolled: bool, body: Body) -> None:
        shape, done = collection(items.shape), self.label()
        left = self._parts.table("", Use.COUNTER, many(type), replace(shape, fewest=0))
        self.do(Assign(left, ZERO, items))

        def once() -> None:
            item = self.keep(make("first", load(left)), name, type)
            self.do(Assign(left, ZERO, make("rest", load(left))))
            if self.reachable:
                body(item)
            self.unless(build.is_filled(load(left)), done)

        if shape.fewest == 0:
            self.unless(build.is_filled(load(left)), done)
        if unrolled:
            for _ in range(shape.most):
                once()
        else:
            with self.loop() as head:
                once()
                self.jump(head)
        self.resume(done)


def is_steady(value: Expr) -> bool:
    """Whether the value stays the same for as long as a name for it is in view."""
    if value.op == "load":
        return value.table.use is Use.FIXED or (
            value.table.use is Use.COUNTER and isinstance(value.shape, Scalar)
        )
    return value.is_const or (value.op == "range" and all(map(is_steady, value.args)))
