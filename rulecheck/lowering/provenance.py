"""Traces, in the text, where the values that are offered in a choice come from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.syntax import nodes as n

_NEW_VALUES = ("any", "all", "count", "sum")


def handed_on(game: Game, node: n.Expr) -> list[n.Expr]:
    """The operands whose values become those of the expression, unchanged."""
    if item := game.list_and_position(node):
        return [item[0]]
    match node:
        case n.Binary(operator="*") if game.types[node].form == "many":
            return [node.right]
        case n.Attribute(name=n.Name(word="card")) if game.copies_in(game.types[node.owner]):
            return [node.owner]
        case n.Apply() if game.is_built_in(node, "top"):
            return node.arguments[:1]
        case n.Listed():
            return node.items
        case n.Conditional():
            return [node.then, node.otherwise]
        case n.Binary(operator="+" | "-") if game.types[node].form == "many":
            return [node.left, node.right] if node.operator == "+" else [node.left]
        case n.Comprehension(function=n.Name(word="reach")):
            return [node.clauses[0].items, node.body]
        case n.Apply() if node in game.formula_calls or game.is_built_in(node, "after"):
            return _names_read(game, node)
        case n.Comprehension() if not (node.function and node.function.word in _NEW_VALUES):
            return [node.body]
        case n.Apply() if function := game.function(node):
            return [node.arguments[place] for place in function.hands_on]
    return []


def _names_read(game: Game, call: n.Apply) -> list[n.Expr]:
    """Its own locals, and the top-level zones and state that it or anything it uses names."""
    found: dict[Symbol, n.Expr] = {}
    roots: list[n.Node] = [call]
    for root in roots:
        for node in root.walk():
            if not (isinstance(node, n.Name) and (symbol := game.meanings.get(node))):
                continue
            is_in_view = root is call or game.symbols.get(symbol.name) is symbol
            if symbol.role in (Role.STATE, Role.ZONE, Role.FIXED) and is_in_view:
                found.setdefault(symbol, node)
            else:
                roots += [body for body in game.bodies(symbol) if body not in roots]
    return list(found.values())


class Source(NamedTuple):
    value: n.Expr
    path: tuple[n.Clause | n.Expr, ...] = ()
    """The clauses and uses of a `define` on the way to it, from the outside in."""


def sources(game: Game, clause: n.Clause) -> list[Source]:
    """Where a clause's variable is known to come from."""
    tests = _tests(game, clause.condition, frozenset([game.meanings[clause.name]]), True, ())
    return [Source(clause.items), *tests]


def _tests(
    game: Game,
    test: n.Expr | None,
    subjects: frozenset[Symbol],
    holds: bool,
    path: tuple[n.Clause | n.Expr, ...],
) -> Iterator[Source]:
    def is_subject(value: n.Expr) -> bool:
        return isinstance(value, n.Name) and game.meanings.get(value) in subjects

    match test:
        case n.Unary(operator="not"):
            yield from _tests(game, test.operand, subjects, not holds, path)
        case (
            n.Binary(operator="and" | "or", left=one, right=other) | n.Conditional(then=one, otherwise=other)
        ):
            for side in (one, other):
                yield from _tests(game, side, subjects, holds, path)
        case n.Binary(operator="in" | "==" | "!=") if holds == (test.operator != "!="):
            yield from [Source(test.right, path)] * is_subject(test.left)
            yield from [Source(test.left, path)] * (is_subject(test.right) and test.operator != "in")
        case n.Binary(operator="has") if holds and is_subject(test.right):
            yield Source(test.left, path)
        case n.Binary(operator=">" | ">=", left=n.Comprehension(function=n.Name(word="count"))):
            yield from _tests(game, test.left, subjects, holds, path)
        case n.Comprehension(function=n.Name(word="any" | "all" | "count" as word)):
            for clause in test.clauses:
                path += (clause,)
                subjects |= {game.meanings[clause.name]} if is_subject(clause.items) else set()
                yield from _tests(game, None if word == "all" else clause.condition, subjects, holds, path)
            yield from _tests(game, None if word == "count" else test.body, subjects, holds, path)
        case n.Apply() if (define := game.named_by(test)) and isinstance(define.node, n.Define):
            pairs = zip(define.parameters, test.arguments, strict=True)
            if inner := frozenset(parameter for parameter, given in pairs if is_subject(given)):
                yield from _tests(game, define.node.value, inner, holds, (*path, test))


@lru_cache(maxsize=4)
def followed(game: Game) -> set[Symbol]:
    """The names whose values may be both hidden and offered. Only these need carry an audience."""
    takes: dict[Symbol, set[Symbol]] = defaultdict(set)
    offered: set[Symbol] = set()
    hidden: set[Symbol] = set()
    for declaration in game.declarations:
        for node in declaration.walk():
            for symbol, values in _definitions(game, declaration, node):
                takes[symbol].update(origin for value in values for origin in _origins(game, value))
            if isinstance(node, n.Roll):
                offered.add(rolled := game.meanings[node.clause.name])
                hidden.update([rolled] if game.may_be_secret(node) else ())
            if isinstance(node, n.Choose):
                offered.update(parts := [game.meanings[clause.name] for clause in node.clauses])
                hidden.update(parts if node.secretly else ())
            if isinstance(node, n.State | n.Zone) and node.visibility is not n.Visibility.PUBLIC:
                hidden.add(game.meanings[node.name])
    for event, abilities in game.abilities.items():
        for ability in abilities:
            for name, parameter in zip(ability.node.parameters, event.parameters, strict=True):
                takes[game.meanings[name]].add(parameter)
            takes[ability.this].update([game.meanings[ability.zone.name]] if ability.zone else [])
    wanted = set[Symbol]()
    while fresh := {origin for symbol in offered | wanted for origin in takes[symbol]} - wanted:
        wanted |= fresh
    while fresh := {symbol for symbol, origins in takes.items() if origins & hidden} - hidden:
        hidden |= fresh
    return wanted & hidden


def _origins(game: Game, node: n.Expr) -> Iterator[Symbol]:
    if symbol := game.named_by(node):
        yield symbol
    for part in handed_on(game, node):
        yield from _origins(game, part)


def _definitions(game: Game, owner: n.Declaration, node: n.Node) -> Iterable[tuple[Symbol, list[n.Expr]]]:
    """The names that this node gives a value to, each with the expressions that it takes it from."""
    match node:
        case n.Clause():
            return [(game.meanings[node.name], [source.value for source in sources(game, node)])]
        case n.Choose():
            every_source = [source.value for clause in node.clauses for source in sources(game, clause)]
            return [(game.meanings[clause.name], every_source) for clause in node.clauses]
        case n.Let() | n.Define():
            return [(game.meanings[node.name], [node.value])]
        case n.State() if node is not owner:
            return [(game.meanings[node.name], [node.initial])]
        case n.Assign() if (target := game.named_by(node.target)) and game.symbols.get(
            target.name
        ) is not target:
            return [(target, [node.value])]
        case n.Draw() if node.name:
            return [(game.meanings[node.name], [node.origin, node.target])]
        case n.Move() if node.name:
            return [(game.meanings[node.name], [zone for zone in (node.origin, node.target) if zone])]
        case n.Return() if node.value and isinstance(owner, n.Rule):
            return [(game.meanings[owner.name], [node.value])]
        case n.Apply() if (callee := game.named_by(node)) and callee.role in (
            Role.RULE,
            Role.DEFINE,
            Role.EVENT,
        ):
            return [
                (parameter, [given])
                for parameter, given in zip(callee.parameters, node.arguments, strict=True)
            ]
    return []
