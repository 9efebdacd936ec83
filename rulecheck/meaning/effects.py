"""Says whether a rule does too much to be run inside a formula."""

from collections.abc import Iterator

from rulecheck.diagnostics import Code, error
from rulecheck.meaning.game import Game, Role, Symbol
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
    n.End: "ends the game",
}


def require_no_pause(game: Game, call: n.Apply, rule: Symbol) -> None:
    for node in _statements(game, rule):
        if deed := _PAUSES.get(type(node)):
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
    pending: list[n.Node] = [before]
    for root in pending:
        for node in root.walk():
            if isinstance(node, n.Apply) and game.is_built_in(node, "after"):
                message = f"`before` cannot look ahead, as `after` does ({_where(node, before)})"
                raise error(Code.MISPLACED, before.span, message, "keep the answer in state, and read that")
            symbol = game.meanings.get(node)
            if (
                symbol
                and symbol.node
                and symbol.role in (Role.DEFINE, Role.RULE)
                and symbol.node not in pending
            ):
                pending.append(symbol.node)


def _statements(game: Game, rule: Symbol) -> Iterator[n.Node]:
    """Its own and those of the rules that it really runs. What it only looks ahead to has no effect."""
    pending = [rule.node] if rule.node else []
    for root in pending:
        for node in root.walk():
            yield node
            is_run = isinstance(node, n.Apply) and node not in game.formula_calls
            callee = game.called_rule(node) if is_run and isinstance(node, n.Apply) else None
            if callee and callee.node and callee.node not in pending:
                pending.append(callee.node)


def _deed(game: Game, node: n.Node) -> str:
    return _PAUSES.get(type(node)) or _EFFECTS.get(type(node)) or _change(game, node)


def _change(game: Game, node: n.Node) -> str:
    target = game.named_by(node.target) if isinstance(node, n.Assign) else None
    return f"changes `{target.name}`" if target and game.symbols.get(target.name) is target else ""


def _where(node: n.Node, seen_from: n.Node) -> str:
    return f"line {node.span.line}" if node.span.source == seen_from.span.source else str(node.span)
