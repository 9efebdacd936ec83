"""Finds the places that make a winning condition true: its line, its pattern or its chain."""

from collections.abc import Iterator
from dataclasses import replace

from rulecheck.lowering.comprehensions import Translating, loops
from rulecheck.lowering.expressions import Translator
from rulecheck.machine.build import NO_ITEMS, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.meaning.game import Symbol
from rulecheck.publish.table.story.highlights import highlights_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type

Places = tuple[Expr, Type]


def places_in(t: Translating, value: Expr, type: Type) -> Places | None:
    """If it is a placement of a pattern, or a collection of places."""
    game = t.parts.game
    if highlights_of(game).is_pattern(type):
        return lookup(t.parts.attribute(type.name, "cells"), value), game.kinds[type.name].attributes["cells"]
    return (value, type) if highlights_of(game).is_places(type) else None


def witnesses(t: Translator, node: n.Node) -> Iterator[Places]:
    """For a condition that holds."""
    game = t.game
    if isinstance(node, n.Unary) or (isinstance(node, n.Expr) and not _is_closed(t, node)):
        return
    if isinstance(node, n.Binary) and node.operator == "or":
        for side in (node.left, node.right):
            for places, type in witnesses(t, side):
                yield make("if", t.condition(side), places, NO_ITEMS), type
    elif isinstance(node, n.Comprehension) and (found := _gathered(t, node)):
        yield found
    elif isinstance(node, n.Expr) and (symbol := game.named_by(node)) and isinstance(symbol.node, n.Define):
        inner = Translator(t.parts, replace(t.context, names={}))
        arguments = node.arguments if isinstance(node, n.Apply) else []
        for parameter, argument in zip(symbol.parameters, arguments, strict=True):
            inner = inner.binding(parameter, t.argument(argument, parameter))
        yield from witnesses(inner, symbol.node.value)
    else:
        for part in _parts(node):
            yield from witnesses(t, part)


def _is_closed(t: Translator, node: n.Expr) -> bool:
    return all(name in t.context.names for name in highlights_of(t.game).names_in(node))


def _parts(node: n.Node) -> Iterator[n.Node]:
    for value in vars(node).values():
        yield from (
            part for part in (value if isinstance(value, list) else [value]) if isinstance(part, n.Node)
        )


def _gathered(t: Translator, node: n.Comprehension) -> Places | None:
    word, game = node.function.word if node.function else "", t.game
    if word == "reach":
        return places_in(t, t.value(node), game.types[node])
    symbols = (game.meanings[clause.name] for clause in node.clauses if word == "any")
    for symbol in symbols:
        is_pattern = highlights_of(game).is_pattern(symbol.type)
        if is_pattern or highlights_of(game).is_places(symbol.type):
            type = game.kinds[symbol.type.name].attributes["cells"] if is_pattern else symbol.type

            def found(inner: Translating, symbol: Symbol = symbol) -> Expr:
                places = places_in(inner, inner.local(symbol), symbol.type)
                assert places
                return make("if", inner.plain(node.body), places[0], NO_ITEMS)

            return loops(t, "gather", node.clauses, found), type
    return None
