"""Fits a line of a strategy to the choices of the rule that it names.

The choices of one rule differ in their locals and options, so each is tried with its own copy of the line.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from rulecheck.diagnostics import Code, Diagnostic, RulesError, error, listing, suggest
from rulecheck.meaning.copies import fitted
from rulecheck.meaning.expressions import expect, infer
from rulecheck.meaning.game import Choice, Game, Role, Symbol, Wish
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.scope import Globals, Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, UNKNOWN, Type, common

_MOST_LISTED = 6


class _Trial(NamedTuple):
    choice: Choice
    tactic: n.Tactic
    wish: Wish
    problems: list[Diagnostic]


def check_tactic(world: Globals, strategy: str, tactic: n.Tactic, rule: n.Name) -> None:
    choices = _choices_in(world, rule)
    # A choice is missing after a mistake in the rule, and the line may be meant for that one.
    if not choices or any(choice not in world.game.in_view for choice in choices):
        return
    is_ranked = tactic.where or tactic.keys or tactic.bot
    lines = [tactic] if is_ranked else [replace(tactic, preferences=[one]) for one in tactic.preferences]
    for line in lines:
        with world.attempt():
            _fit(world, Wish(strategy, rule.word, None, tactic.bot), line, choices)


def _choices_in(world: Globals, name: n.Name) -> list[Choice]:
    game, symbol = world.game, world.game.symbols.get(name.word)
    bodies: list[n.Node] = []
    if symbol and symbol.role is Role.RULE:
        game.meanings[name], bodies = symbol, game.bodies(symbol)
    for ability in (ability for each in game.abilities.values() for ability in each):
        if ability.card.name == name.word:
            game.meanings[name] = ability.card
            bodies.append(ability.node)
    found = [node for body in bodies for node in body.walk() if isinstance(node, Choice)]
    if found or world.unreadable:
        return found
    asking = _asking(game, list(game.procedures))
    help = f"name the rule or card in which `chooses` is written: {_some(asking)}"
    if not asking:
        help = "nobody chooses anything in this game, so it needs no strategy"
    if bodies and (inner := _asking(game, game.rules_run_by(bodies))):
        help = f"name the rule or card in which `chooses` is written: {_some(inner)}"
    if bodies or name.word in world.members:
        raise error(Code.MISUSED_NAME, name.span, f"`{name.word}` has no choice of its own", help)
    if symbol:
        raise error(Code.MISUSED_NAME, name.span, f"`{name.word}` is {symbol.role.value}, not a rule", help)
    message = f"there is no rule or card called `{name.word}`"
    raise error(Code.UNKNOWN_NAME, name.span, message, suggest(name.word, asking, help))


def _asking(game: Game, procedures: list[n.Procedure]) -> list[str]:
    names = game.procedures
    asking = (each for each in procedures if any(isinstance(node, Choice) for node in each.walk()))
    return list(dict.fromkeys(names[each] for each in asking if each in names))


def _some(words: list[str]) -> str:
    shown = [f"`{word}`" for word in dict.fromkeys(words)]
    return listing(shown[:_MOST_LISTED] + ["another"] * (len(shown) > _MOST_LISTED), "or")


def _fit(world: Globals, blank: Wish, line: n.Tactic, choices: list[Choice]) -> None:
    game, first = world.game, next(iter(line.preferences), None)
    asked = [name for choice in choices for name in _names(choice)]
    labels = [label for choice in choices for label in labels_of(choice)]
    is_named = bool(line.where or line.keys) or (isinstance(first, n.Name) and first.word in asked)
    if is_named:
        candidates = _choices_named(line, choices, blank.rule)
    elif isinstance(first, n.Text) and first.value not in world.members:
        candidates = [choice for choice in choices if first.value in labels_of(choice)]
    else:
        text = first.value if isinstance(first, n.Text) else None
        candidates = [c for c in choices if line.bot or isinstance(c, n.Choose) or text in labels_of(c)]
    if first and not candidates:
        word = first.value if isinstance(first, n.Text) else first.span.text
        help = f"its labels are {_some([f'{chr(34)}{label}{chr(34)}' for label in labels])}"
        help = suggest(word, [*labels, *world.members], help if labels else "name a value, with no quotes")
        help = f'a label goes in quotes: `"{word}"`' if word in labels else help
        message = f"no choice in `{blank.rule}` has the option `{first.span.text}`"
        raise error(Code.UNKNOWN_NAME, first.span, message, help)
    trials = [_try(world, blank, line, choice, is_named) for choice in candidates]
    # A name that the line itself declares twice says nothing about which choice is meant.
    meant = [t for t in trials if all(problem.code is Code.DUPLICATE_NAME for problem in t.problems)]
    meant = meant or [min(trials, key=lambda trial: len(trial.problems))]
    _note_meanings(game, meant[0].tactic, line)
    if problems := [problem for trial in meant for problem in trial.problems]:
        raise RulesError(*problems)
    for trial in meant:
        game.wishes.setdefault(trial.choice, []).append(trial.wish)


def _names(choice: Choice) -> list[str]:
    return [clause.name.word for clause in choice.clauses] if isinstance(choice, n.Choose) else []


def labels_of(choice: Choice) -> list[str]:
    branches = choice.branches if isinstance(choice, n.Menu) else [choice.decline]
    return [branch.label for branch in branches if branch]


def _choices_named(line: n.Tactic, choices: list[Choice], rule: str) -> list[Choice]:
    asked = [name for choice in choices for name in _names(choice)]
    for written in line.preferences:
        word = written.span.text
        if not (choices := [choice for choice in choices if word in _names(choice)]):
            help = f"`where` and `by` follow the name that comes after `chooses`: {_some(asked)}"
            help = suggest(word, set(asked) - {word}, help)
            if not asked:
                help = "a menu has no name; list its labels, and put a condition after `when`"
            elif word in asked:
                help = "give each choice a line of its own"
            together = " together with the names before it" * (word in asked)
            raise error(
                Code.UNKNOWN_NAME, written.span, f"`{rule}` does not ask for `{word}`{together}", help
            )
    return choices


def _try(world: Globals, blank: Wish, written: n.Tactic, choice: Choice, is_named: bool) -> _Trial:
    line: n.Tactic = _copied(written)
    known, wish = len(world.problems), replace(blank, when=line.when)
    scope = Scope(world, Symbol("", Role.CONSTANT), dict(world.game.in_view[choice]))
    first = next(iter(line.preferences), None)
    with world.attempt():
        if line.when:
            _refuse_option(scope, line.when, choice)
            expect(scope, line.when, BOOL)
        if isinstance(choice, n.Choose) and is_named:
            wish.names, wish.where, wish.keys = line.preferences, line.where, line.keys
            _check_ranking(scope, choice, line)
        elif isinstance(first, n.Text) and first.value in labels_of(choice):
            wish.label = first.value
        elif isinstance(choice, n.Choose) and first:
            wish.values = _parts_of(first, choice)
            for value, clause in zip(wish.values, choice.clauses, strict=True):
                _check_value(scope, value, world.game.types.get(clause, UNKNOWN))
    problems, world.problems[known:] = world.problems[known:], []
    return _Trial(choice, line, wish, problems)


def _refuse_option(scope: Scope, when: n.Expr, choice: Choice) -> None:
    own = {node.name.word for node in when.walk() if isinstance(node, n.Clause)}
    attributes = {node.name for node in when.walk() if isinstance(node, n.Attribute)}
    for name in (node for node in when.walk() if isinstance(node, n.Name) and node not in attributes):
        if name.word in _names(choice) and name.word not in own and not scope.knows(name.word):
            help = f"test each option with `prefer {name.word} where ...`"
            raise error(Code.UNKNOWN_NAME, name.span, f"`{name.word}` is not chosen yet", help)


def _check_ranking(scope: Scope, choice: n.Choose, line: n.Tactic) -> None:
    with _as_options(scope, choice):
        for name in line.preferences:
            infer(scope, name)
        if line.where:
            expect(scope, line.where, BOOL)
        for key in line.keys:
            expect(scope, key, NUMBER)


@contextmanager
def _as_options(scope: Scope, choice: n.Choose) -> Iterator[None]:
    """Brings the names of the parts into view, without the `none` that declining gives them afterwards."""
    game, afterwards = scope.world.game, dict[Symbol, Type]()
    for clause in choice.clauses:
        symbol = scope.locals[clause.name.word] = game.meanings[clause.name]
        afterwards[symbol], symbol.type = symbol.type, game.types.get(clause, UNKNOWN)
    yield
    for symbol, type in afterwards.items():
        symbol.type = type


def _parts_of(value: n.Expr, choice: n.Choose) -> list[n.Expr]:
    if len(names := _names(choice)) == 1:
        return [value]
    if not (isinstance(value, n.Listed) and len(value.items) == len(names)):
        help = f"give them all as `[{', '.join(names)}]`, or write `prefer {names[0]} where ...`"
        raise error(Code.WRONG_COUNT, value.span, f"an option here has {len(names)} parts", help)
    return value.items


def _check_value(scope: Scope, value: n.Expr, offered: Type) -> None:
    """A card stands for any copy of it."""
    card = scope.world.game.as_card(offered)
    found = infer(scope, value, card)
    if common(found, offered) is None and common(fitted(scope, value, found, card), card) is None:
        help = "name an option, or rank them as in `prefer x by number`, with the name that follows `chooses`"
        raise mismatch(scope, value, found, card, f"one of the options, each of which is {card}", help)


def _copied(part: Any) -> Any:
    if isinstance(part, n.Node) and not isinstance(part, n.Prose):
        twin = copy(part)
        vars(twin).update({name: _copied(value) for name, value in vars(part).items()})
        return twin
    return [_copied(item) for item in part] if isinstance(part, list) else part


def _note_meanings(game: Game, checked: n.Tactic, written: n.Tactic) -> None:
    """An editor asks about the line as it is written."""
    for twin, node in zip(checked.walk(), written.walk(), strict=True):
        if twin in game.meanings:
            game.meanings[node] = game.meanings[twin]
        if twin in game.types:
            game.types[node] = game.types[twin]
