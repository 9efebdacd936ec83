"""Tells the steps that a player carries out from those that only keep the rules' own books."""

from rulecheck.meaning.game import Game, Symbol
from rulecheck.meaning.purity import does_something
from rulecheck.publish.english.usage import usage_of
from rulecheck.syntax import nodes as n


def is_unlisted(game: Game, symbol: Symbol | None) -> bool:
    """Whether it is state or a zone that players have no need of: marked so, or idle by default."""
    node = symbol.node if symbol else None
    return isinstance(node, n.State | n.Zone) and (node.is_unlisted or symbol in usage_of(game).idle)


def is_bookkeeping(game: Game, node: n.Statement) -> bool:
    """Whether the main text, which follows the default readings, can do without it. Prose always stays."""
    return node in usage_of(game).homes and _is_silent(game, node, frozenset())


def _is_silent(game: Game, node: n.Statement, under_way: frozenset[n.Rule]) -> bool:
    usage = usage_of(game)
    if node.prose:
        return False
    match node:
        case n.Let() | n.State():
            symbol = game.meanings[node.name]
            is_pure = _is_pure(game, node.value if isinstance(node, n.Let) else node.initial)
            is_told = symbol in usage.in_place or symbol in usage.loop_flags
            return is_pure and (is_told or is_unlisted(game, symbol) or not usage.reads[symbol])
        case n.Assign() | n.Move() if node in usage.stored_rolls.values():
            return True
        case n.Assign():
            return _is_pure(game, node.value) and _is_private(game, node)
        case n.Move() | n.Shuffle():
            zones = [node.origin, node.target] if isinstance(node, n.Move) else [node.pile]
            is_named = isinstance(node, n.Move) and node.name is not None
            return not is_named and all(is_unlisted(game, game.named_by(zone)) for zone in zones if zone)
        case n.Call() if (rule := game.called_rule(node.call)) and isinstance(rule.node, n.Rule):
            is_plain = not rule.node.prose and rule.node not in under_way
            return is_plain and _are_silent(game, rule.node.body, under_way | {rule.node})
        case n.Return():
            home = usage.homes[node]
            is_idle = not node.value or (isinstance(home, n.Rule) and _has_no_use(game, home, node.value))
            return is_idle and home.body.statements[-1] is node
        case n.If():
            ways = [node.then, *([node.otherwise] if node.otherwise else [])]
            return _is_pure(game, node.condition) and all(_are_silent(game, way, under_way) for way in ways)
        case n.For() | n.Repeat():
            return _are_silent(game, node.body, under_way)
    return False


def _are_silent(game: Game, block: n.Block | n.If, under_way: frozenset[n.Rule]) -> bool:
    written = block.statements if isinstance(block, n.Block) else [block]
    steps = [node for node in written if not isinstance(node, n.Check | n.Pass)]
    return bool(steps) and all(_is_silent(game, node, under_way) for node in steps)


def _is_private(game: Game, write: n.Assign) -> bool:
    usage, symbol = usage_of(game), game.named_by(write.target)
    if not symbol:
        return bool((field := game.field_of(write.target)) and field.is_unlisted)
    if symbol in usage.loop_flags:
        return write is usage.loop_flags[symbol].reset
    is_local = game.symbols.get(symbol.name) is not symbol
    return is_unlisted(game, symbol) or (is_local and not usage.reads[symbol])


def _is_pure(game: Game, value: n.Expr) -> bool:
    rule = game.called_rule(value.operand if isinstance(value, n.Unary) else value)
    return not (rule and does_something(game, rule))


def _has_no_use(game: Game, rule: n.Rule, result: n.Expr) -> bool:
    return _is_pure(game, result) and usage_of(game).is_result_idle(game.meanings[rule.name])
