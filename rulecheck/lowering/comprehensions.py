"""Lowers the forms that run over a collection: `[e for ...]`, `any`, `best` and their kin."""

from collections.abc import Callable
from typing import Protocol, Self

from rulecheck.lowering import limits
from rulecheck.lowering.components import Components, Faces
from rulecheck.lowering.context import Context
from rulecheck.lowering.copies import opened
from rulecheck.machine import build
from rulecheck.machine.build import FALSE, NO_ITEMS, ONE, TRUE, make, negate
from rulecheck.machine.expr import Expr, Folding
from rulecheck.machine.shapes import LARGEST, Scalar, collection
from rulecheck.meaning.game import Symbol
from rulecheck.passes import optimised_loop
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type, many


class Translating(Protocol):
    """What this needs of `expressions.Translator`, which needs this in turn."""

    parts: Components
    context: Context

    def binding(self, symbol: Symbol, value: Expr) -> Self: ...

    def within(self, context: Context) -> Self: ...

    def local(self, symbol: Symbol) -> Expr: ...

    def value(self, node: n.Expr) -> Expr: ...

    def plain(self, node: n.Expr) -> Expr: ...

    def plain_items(self, node: n.Expr) -> Expr: ...

    def condition(self, node: n.Expr | None) -> Expr: ...

    def guard(
        self,
        value: Expr,
        type: Type,
        shape: Scalar,
        node: n.Node,
        subject: str,
        limit: str = "",
        faces: Faces | None = None,
    ) -> Expr: ...


Body = Callable[[Translating], Expr]


def comprehension(t: Translating, node: n.Comprehension) -> Expr:
    name = node.function.word if node.function else "list"
    match name:
        case "any":
            return loops(t, "any", node.clauses, lambda inner: inner.plain(node.body))
        case "all":
            return negate(loops(t, "any", node.clauses, lambda inner: negate(inner.plain(node.body))))
        case "sum":
            return loops(t, "sum", node.clauses, lambda inner: inner.plain(node.body))
        case "count":
            return loops(t, "sum", node.clauses, lambda inner: build.after([inner.value(node.body)], ONE))
        case "min" | "max":
            return _extreme(t, name, node, node.body, lambda inner: TRUE)
        case "reach":
            return _reach(t, node)
        case "best":
            return _best(t, node, 0, lambda inner: TRUE)
    items = loops(t, "gather", node.clauses, lambda inner: make("list", inner.value(node.body)))
    if name == "list":
        return items
    if name == "first":
        site = t.parts.site("range", node.span, t.context, "`first` finds nothing")
        some = Scalar(1, LARGEST)
        return build.named(
            items, lambda xs: build.after([build.within(make("size", xs), some, site)], make("first", xs))
        )
    assert name == "the", name
    message, type = "`the` needs just one match, but finds ", many(t.parts.game.types[node])
    return build.select("only", items, t.parts.site("ambiguous", node.span, t.context, message, "", type))


def loops(t: Translating, op: Folding, clauses: list[n.Clause], body: Body, laps: int = 1) -> Expr:
    """`laps` is how often the earlier clauses are sure to come to these."""
    if not clauses:
        return body(t)
    clause, nothing = clauses[0], NO_ITEMS if op == "gather" else FALSE
    items, symbol = t.value(clause.items), t.parts.game.meanings[clause.name]
    if collection(items.shape).most == 0:
        return build.after([items], nothing)
    # `any` may stop early, and a theorem is not worked out by looping.
    laps *= collection(items.shape).fewest if op != "any" and t.context.folding else 1
    limits.require_few_laps(laps, clause.span)
    variable = build.item_var(items, symbol.name, symbol.type)
    places = opened(items) if t.parts.game.copies_in(symbol.type) else None
    variable, items, is_item, item = places or (variable, items, TRUE, variable)
    inner = t.binding(symbol, item)
    wanted = make("and", is_item, inner.condition(clause.condition))
    result = loops(inner, op, clauses[1:], body, 1 if clause.condition else laps)
    each = make("and", wanted, result) if op == "any" else make("if", wanted, result, nothing)
    return optimised_loop(make(op, variable, items, each), t.parts.passes)


def _reach(t: Translating, node: n.Comprehension) -> Expr:
    first, type = node.clauses[0], t.parts.game.types[node].inner
    starts, symbol, whole = t.plain_items(first.items), t.parts.game.meanings[first.name], t.parts.whole(type)
    variable = build.var(whole, symbol.name, type)
    inner = t.binding(symbol, variable)

    def found(last: Translating) -> Expr:
        given = t.parts.game.types[node.body]
        return make(
            "list", last.guard(last.value(node.body), given, whole, node.body, f"`{node.body.span.text}`")
        )

    leads_on = inner.condition(first.condition)
    return build.reach(
        variable, starts, make("if", leads_on, loops(inner, "gather", node.clauses[1:], found), NO_ITEMS)
    )


def _extreme(t: Translating, name: str, node: n.Comprehension, key: n.Expr, wanted: Body) -> Expr:
    numbers = _those(t, node, wanted, lambda inner: inner.plain(key))
    assert node.function
    site = t.parts.site("range", node.span, t.context, f"`{node.function.word}` has nothing to compare")
    return build.select("least" if name == "min" else "greatest", numbers, site)


def _best(t: Translating, node: n.Comprehension, done: int, leading: Body) -> Expr:
    """`leading` tests whether an item is top on the first `done` keys."""
    if done == len(node.keys):
        return _those(t, node, leading, lambda inner: inner.value(node.body))
    key = node.keys[done]
    return build.named(
        _extreme(t, "max", node, key, leading),
        lambda top: _best(
            t, node, done + 1, lambda inner: make("and", leading(inner), make("eq", inner.plain(key), top))
        ),
    )


def _those(t: Translating, node: n.Comprehension, wanted: Body, each: Body) -> Expr:
    return loops(
        t,
        "gather",
        node.clauses,
        lambda inner: make("if", wanted(inner), make("list", each(inner)), NO_ITEMS),
    )
