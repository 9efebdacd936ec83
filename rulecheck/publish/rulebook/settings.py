"""The options and numbers that a table must know, and the menu from which a reader picks their own."""

import json
from dataclasses import dataclass

from markupsafe import Markup

from rulecheck.diagnostics import listing
from rulecheck.lowering.components import Components
from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.modes import Mode
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import title_of
from rulecheck.publish.text.prose import varying
from rulecheck.publish.text.variants import (
    MOST_VALUES,
    Variation,
    tell_choice,
    tell_setting,
    tell_variation,
    variants,
)
from rulecheck.syntax import nodes as n

_LONGEST_NOTE = 70


@dataclass(frozen=True)
class Number:
    entry: Entry
    value: Markup
    others: str
    """How it varies, if it does."""


def number(entries: Entries, node: n.Let) -> Number:
    variation = entries.voice.variants.of(node.name)
    others = _others(entries.game, variation) if variation.names else ""
    return Number(entries.of(node), varying(variation), others)


def option(entries: Entries, node: n.Option) -> Number:
    game, name, known = entries.game, node.name.word, entries.voice.variants

    def choices(parts: Components) -> str:
        values = known.menu(parts.machine.players)[name].values
        if isinstance(values, range):
            return f"{values[0]} to {values[-1]}"
        return listing((tell_choice(game, name, value) for value in values), "or")

    def default(parts: Components) -> str:
        return tell_choice(game, name, known.menu(parts.machine.players)[name].default)

    offered = known.vary(node.type, choices)
    told = tell_variation(game, offered) if offered.names else offered.usual
    return Number(entries.of(node), noted(game, known.vary(node.default, default)), told)


def mode_title(game: Game, mode: Mode) -> str:
    name = mode.option.name.word
    return title_of(name) + ("" if mode.value is True else f": {tell_choice(game, name, mode.value)}")


def noted(game: Game, variation: Variation) -> Markup:
    if not variation.names:
        return varying(variation)
    return Markup("{} <em>({})</em>").format(varying(variation), text(_others(game, variation)))


def _others(game: Game, variation: Variation) -> str:
    told = tell_variation(game, variation)
    if variation.names == ("players",) or len(told) <= _LONGEST_NOTE:
        return told
    names = (
        "the number of players" if name == "players" else f"“{title_of(name)}”" for name in variation.names
    )
    return f"depending on {listing(names)}"


def player_count(game: Game) -> Markup:
    """The fewest, until the reader picks another."""
    counts = game.player_counts
    names = ("players",) * (len(counts) > 1)
    return varying(Variation(names, {(count,): tell_setting(game, "players", [count]) for count in counts}))


def menu(game: Game) -> str:
    """For the script: the usual settings, and the values that a reader may pick instead."""
    counts, known, choices = game.player_counts, variants(game), []
    if len(counts) > 1:
        choices.append(["players", "Players", [[count, str(count)] for count in counts]])
    for node in game.all(n.Option):
        name = node.name.word
        values = known.usual_menu[name].values
        is_fixed = all(known.menu(count)[name] == known.usual_menu[name] for count in counts)
        if is_fixed and len(values) <= MOST_VALUES:
            choices.append([name, title_of(name), [[v, tell_choice(game, name, v)] for v in values]])
    return json.dumps({"usual": known.defaults, "choices": choices})
