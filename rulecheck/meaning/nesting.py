"""Finds the rules and events that come round to themselves, and refuses what could do so without end."""

from rulecheck.diagnostics import Code, RulesError, error, listing
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.scope import Globals
from rulecheck.syntax import nodes as n

Uses = dict[Symbol, list[tuple[n.Node, Symbol]]]


def depth_of(symbol: Symbol) -> n.Expr | None:
    return symbol.node.nests if isinstance(symbol.node, n.Rule | n.Event) else None


def check_nesting(world: Globals) -> None:
    game, reported = world.game, set[Symbol]()
    uses: Uses = {
        s: [use for body in game.bodies(s) for use in game.uses(body)] for s in game.symbols.values()
    }
    game.nesting = _on_circles(uses)
    for symbol in (symbol for symbol in uses if symbol in game.nesting):
        for use, used in uses[symbol]:
            is_run = game.is_really_run(use, used)
            if (is_run and depth_of(symbol)) or reported & {symbol, used}:
                continue
            if way := _way(uses, used, symbol, past_marks=not is_run):
                reported.update(way)
                with world.attempt():
                    raise _circle(game, uses, [symbol, *way[:-1]])


def _on_circles(uses: Uses) -> set[Symbol]:
    def onward(start: Symbol) -> set[Symbol]:
        found, pending = set[Symbol](), [start]
        while pending:
            fresh = {used for _, used in uses[pending.pop()]} - found
            found |= fresh
            pending += fresh
        return found

    return {symbol for symbol in uses if symbol in onward(symbol)}


def _way(uses: Uses, start: Symbol, goal: Symbol, past_marks: bool) -> list[Symbol] | None:
    ways = {start: [start]}
    for here in (pending := [start]):
        if here is goal:
            return ways[here]
        for _, used in uses[here] if past_marks or not depth_of(here) else ():
            if used not in ways:
                ways[used] = [*ways[here], used]
                pending.append(used)
    return None


def _circle(game: Game, uses: Uses, circle: list[Symbol]) -> RulesError:
    onward = zip(circle, [*circle[1:], circle[0]], strict=True)
    steps = [[(use, used) for use, used in uses[a] if used is b] for a, b in onward]
    names = [f"`{symbol.name}`" for symbol in circle]
    message = f"{names[0]} depends on itself{f' through {listing(names[1:])}' if names[1:] else ''}"
    if in_formula := [use for step in steps for use, used in step if not game.is_really_run(use, used)]:
        is_all_rules = all(symbol.role in (Role.RULE, Role.EVENT) for symbol in circle)
        help = "use a loop, or give the rule `nests 4` and run it on a line of its own: `let result = ...`"
        return error(
            Code.CIRCULAR, in_formula[0].span, message, help if is_all_rules else "work it out without itself"
        )
    help = f"say how deep that may go, with `nests 4` at the end of the line that declares {names[0]}"
    if all(symbol.role is Role.RULE for symbol in circle):
        help = f"use a loop, or {help}"
    closing = steps[-1][0][0]
    return error(
        Code.CIRCULAR, closing.name.span if isinstance(closing, n.Apply) else closing.span, message, help
    )
