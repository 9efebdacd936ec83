"""Checks measures and strategies. Each sort has names of its own, apart from those of the rules."""

from rulecheck.diagnostics import Code, error
from rulecheck.meaning.expressions import infer
from rulecheck.meaning.game import Role, Symbol
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.scope import Globals, Scope
from rulecheck.meaning.tactics import check_tactic
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, UNKNOWN

TAKEN_BY_BOTS = ("random", "search", "best", "all")


def check_aids(world: Globals) -> None:
    earlier: dict[tuple[type, str], n.Aid] = {}
    for node in world.game.aids:
        with world.attempt():
            _require_new_name(node, earlier.setdefault((type(node), node.name.word), node))
        with world.attempt():
            if isinstance(node, n.Measure):
                _measure(Scope(world, Symbol("", Role.CONSTANT), is_measure=True), node)
            else:
                _strategy(world, node)


def _require_new_name(node: n.Aid, first: n.Aid) -> None:
    name = node.name
    if first is not node:
        where = f"line {first.span.line}" if first.span.source == node.span.source else str(first.span)
        message = f"`{name.word}` is already a {type(node).__name__.lower()} ({where})"
        raise error(Code.DUPLICATE_NAME, name.span, message, "give one of the two another name")
    if isinstance(node, n.Strategy) and name.word in TAKEN_BY_BOTS:
        message = f"`{name.word}` already means something to `--bot`"
        raise error(Code.DUPLICATE_NAME, name.span, message, "choose another name")


def _measure(scope: Scope, node: n.Measure) -> None:
    found, text = infer(scope, node.value), node.value.span.text
    if found != UNKNOWN and found.plain not in (BOOL, NUMBER):
        help = (
            f"count it with `size({text})`" if found.form == "many" else f"compare it, as in `{text} == ...`"
        )
        raise mismatch(scope, node.value, found, UNKNOWN, "a number, or true or false", help)


def _strategy(world: Globals, node: n.Strategy) -> None:
    for tactic in node.tactics:
        with world.attempt():
            if tactic.rule:
                check_tactic(world, node.name.word, tactic, tactic.rule)
            elif tactic is not node.tactics[-1]:
                help = "keep one `otherwise`, below the other lines"
                raise error(Code.MISPLACED, tactic.span, "`otherwise` must be a strategy's last line", help)
