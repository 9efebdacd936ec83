"""Lowers the lines of the strategies that were asked for, at each choice that they fit."""

from collections.abc import Sequence

from rulecheck.lowering.copy_values import as_cards
from rulecheck.lowering.expressions import Translator
from rulecheck.machine import build
from rulecheck.machine.build import FALSE, TRUE, const, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Bot, Pause, Preference, Strategy
from rulecheck.meaning.game import Choice, Wish
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type


def strategy_of(node: n.Strategy, text: str) -> Strategy:
    otherwise = next((tactic.bot for tactic in node.tactics if tactic.rule is None), "random")
    return Strategy(_bot(otherwise), any(tactic.bot == "search" for tactic in node.tactics), text)


def add_preferences(t: Translator, choice: Choice, pause: Pause, labels: Sequence[str] = ()) -> None:
    """For a menu, `labels` has that of each value as it is written."""
    for wish in t.game.wishes.get(choice, ()):
        # Several cards may share the effect that the choice is in.
        if wish.strategy in t.parts.machine.strategies and wish.rule == t.context.rule:
            pause.preferences.setdefault(wish.strategy, []).append(
                _preference(t, choice, pause, labels, wish)
            )


def _bot(word: str) -> Bot:
    return "search" if word == "search" else "random"


def _preference(t: Translator, choice: Choice, pause: Pause, labels: Sequence[str], wish: Wish) -> Preference:
    when, option = t.condition(wish.when), build.var(pause.variable.shape)
    if wish.bot:
        return Preference(when, option, _bot(wish.bot), TRUE)
    if isinstance(choice, n.Menu):
        tests = [
            make("eq", option, const(place)) for place, label in enumerate(labels) if label == wish.label
        ]
        return Preference(when, option, "values", build.balanced("or", tests, FALSE))
    if wish.label is not None:
        return Preference(when, option, "declining", TRUE)
    parts = build.unpacked(option, pause.type.digits) if pause.type.form == "tuple" else [option]
    if wish.values:
        given = zip(parts, choice.clauses, wish.values, strict=True)
        tests = [_is_value(t, part, t.game.types[clause], value) for part, clause, value in given]
        return Preference(when, option, "values", build.balanced("and", tests, TRUE))
    for clause, part in zip(choice.clauses, parts, strict=True):
        t = t.binding(t.game.meanings[clause.name], part)
    return Preference(when, option, "values", t.condition(wish.where), tuple(map(t.plain, wish.keys)))


def _is_value(t: Translator, option: Expr, type: Type, value: n.Expr) -> Expr:
    is_card = value in t.game.as_cards or not t.game.copies_in(t.game.types[value])
    if is_card and t.game.copies_in(type):
        option = as_cards(t, option, type)
    return make("same" if type.form == "many" else "eq", option, t.value(value))
