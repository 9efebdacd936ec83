"""Says whether a rule does too much to be run inside a formula."""

from collections.abc import Callable, Iterator

from rulecheck.diagnostics import Code, error
from rulecheck.meaning.game import Game, Symbol
from rulecheck.syntax import nodes as n

_PAUSES: dict[type, str] = {
    n.Choose: "asks a player",
    n.Menu: "asks a player",
    n.Roll: "rolls",
    n.Draw: "draws",
}
_EFFECTS: dict[type, str] = {
    n.Move: "moves pieces",
    n.Shuffle: "shuffles",
    n.Reveal: "reveals something",
    n.Check: "has a `check`",
    n.Decreasing: "has a `decreasing`",
    n.End: "ends the game",
}


def require_no_pause(game: Game, call: n.Apply, rule: Symbol) -> None:
    for node in _statements(game, rule):
        if deed := pause_in(node):
            message = f"`after` cannot run `{rule.name}`, which {deed} ({_where(node, call)})"
            help = "move the part that needs no choice or chance into a rule of its own, and run that"
            raise error(Code.MISPLACED, call.span, message, help)


def require_only_a_result(game: Game, call: n.Apply, rule: Symbol) -> None:
    has_result = isinstance(rule.node, n.Rule) and rule.node.result is not None
    if not has_result:
        help = f"run it on a line of its own, or ask what it would do with `after({call.span.text}, formula)`"
        raise error(Code.MISPLACED, call.span, f"the rule `{rule.name}` gives no result", help)
    for node in _statements(game, rule):
        if deed := _deed(game, node):
            cause = f"it {deed} ({_where(node, call)})"
            message = f"the rule `{rule.name}` cannot run inside an expression, since {cause}"
            help = f"run it on a line of its own, as in `let result = {call.span.text}`"
            raise error(Code.MISPLACED, call.span, message, help)


def does_something(game: Game, rule: Symbol) -> bool:
    """Whether running it does more than work out a result."""
    return any(_deed(game, node) for node in _statements(game, rule))


def refuse_looking_ahead(game: Game, before: n.Apply) -> None:
    for node in _reached(game, [before], lambda use, symbol: True):
        if isinstance(node, n.Apply) and game.is_built_in(node, "after"):
            message = f"`before` cannot look ahead, as `after` does ({_where(node, before)})"
            raise error(Code.MISPLACED, before.span, message, "keep the answer in state, and read that")


def refuse_rules(game: Game, team: n.Define) -> None:
    for node in _reached(game, [team], lambda use, symbol: True):
        if node in game.formula_calls:
            message = f"`team` cannot run a rule ({_where(node, team)})"
            raise error(
                Code.MISPLACED, team.name.span, message, "keep each player's side in state, and read that"
            )


def _statements(game: Game, rule: Symbol) -> Iterator[n.Node]:
    """Its own and those of the rules that it really runs. What it only looks ahead to has no effect."""
    return really_run(game, game.bodies(rule))


def really_run(game: Game, roots: list[n.Node]) -> Iterator[n.Node]:
    return _reached(game, roots, game.is_really_run)


def _reached(game: Game, roots: list[n.Node], follows: Callable[[n.Node, Symbol], bool]) -> Iterator[n.Node]:
    met = set(roots)
    for root in roots:
        yield from root.walk()
        for use, symbol in game.uses(root):
            fresh = [body for body in game.bodies(symbol) if body not in met] if follows(use, symbol) else []
            met.update(fresh)
            roots += fresh


def pause_in(node: n.Node) -> str:
    return "asks a player" if isinstance(node, n.Trigger) and node.chooser else _PAUSES.get(type(node), "")


def _deed(game: Game, node: n.Node) -> str:
    return pause_in(node) or _EFFECTS.get(type(node)) or _change(game, node)


def _change(game: Game, node: n.Node) -> str:
    if isinstance(node, n.Assign) and game.field_of(node.target):
        return f"changes `{node.target.span.text}`"
    target = game.named_by(node.target) if isinstance(node, n.Assign) else None
    return f"changes `{target.name}`" if target and game.symbols.get(target.name) is target else ""


def _where(node: n.Node, seen_from: n.Node) -> str:
    return f"line {node.span.line}" if node.span.source == seen_from.span.source else str(node.span)
