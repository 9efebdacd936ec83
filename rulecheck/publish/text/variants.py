"""Works out a game's constants, and how they vary with the player count and the options."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, islice, product

from rulecheck.built_ins import FUNCTIONS
from rulecheck.diagnostics import RulesError, listing
from rulecheck.lowering.components import Components
from rulecheck.lowering.lower import components
from rulecheck.lowering.settings import Choice, Setting, configure, settings_of
from rulecheck.machine.program import Settings
from rulecheck.machine.shapes import Value, none_of
from rulecheck.meaning.game import Game, Role
from rulecheck.publish.text.looks import look_of
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type

_MOST_CASES = 256
MOST_VALUES = 16


@dataclass(frozen=True)
class Variation:
    """Something in words, for each combination of the settings that change it. The default comes first."""

    names: tuple[str, ...]
    cases: dict[tuple[Choice, ...], str]
    is_complete: bool = True

    def __hash__(self) -> int:
        return hash((self.names, *self.cases.items()))

    @property
    def usual(self) -> str:
        return next(iter(self.cases.values()), "")


class Variants:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.defaults = configure(game, {})
        self.menu = cache(self._menu)
        self._parts = lru_cache(maxsize=512)(lambda settings: components(game, dict(settings)))
        self.of = cache(self._of)
        self.settings_behind = cache(self._settings_behind)

    def parts(self, settings: Settings | None = None) -> Components:
        return self._parts(tuple((settings or self.defaults).items()))

    def vary(self, node: n.Node, tell: Callable[[Components], str]) -> Variation:
        """What `tell` says in each configuration, under the default readings."""
        open_names = ["players", *(option.name.word for option in self.game.all(n.Option))]
        names = [name for name in open_names if name in self.settings_behind(node)]
        wanted = list(islice(self._configurations(names), _MOST_CASES + 1))
        cases = {}
        for settings in wanted[:_MOST_CASES]:
            # A constant may have no value in a configuration where the rules never read it.
            with suppress(RulesError):
                cases[tuple(settings[name] for name in names)] = tell(self.parts(settings))
        is_complete = len(wanted) <= _MOST_CASES
        for place in reversed(range(len(names) if is_complete else 0)):
            merged: dict[tuple[Choice, ...], str] = {}
            if all(merged.setdefault(k[:place] + k[place + 1 :], told) == told for k, told in cases.items()):
                cases = merged
                del names[place]
        is_thinned = any(len(s.values) > MOST_VALUES and s.name in names for s in self.usual_menu.values())
        return Variation(tuple(names), cases, is_complete and not is_thinned)

    @property
    def usual_menu(self) -> dict[str, Setting]:
        return self.menu(self.game.player_counts[0])

    def is_ruled(self, node: n.Node) -> bool:
        """Whether it reads a ruling."""
        return any(isinstance(self.game.symbols[name].node, n.Ruling) for name in self.settings_behind(node))

    def _of(self, constant: n.Expr) -> Variation:
        return self.vary(constant, lambda parts: tell_constant(parts, constant))

    def _menu(self, players: int) -> dict[str, Setting]:
        return {setting.name: setting for setting in settings_of(self.game, players)}

    def _configurations(self, names: list[str]) -> Iterator[Settings]:
        for players in self.game.player_counts if "players" in names else self.game.player_counts[:1]:
            menu = self.menu(players)
            choices = [offered(s) if s.name in names else [s.default] for s in menu.values()]
            for values in product(*choices):
                yield {"players": players} | dict(zip(menu, values, strict=True))

    def _settings_behind(self, node: n.Node) -> frozenset[str]:
        """The settings that it reads, directly or through constants and components."""
        found, waiting, seen = set[str](), [node], {node}
        while waiting:
            for inner in waiting.pop().walk():
                symbol = self.game.meanings.get(inner)
                if symbol is None:
                    continue
                if symbol.role is Role.SETTING:
                    found.add(symbol.name)
                elif symbol.type.name == "Player" or (
                    symbol.name in FUNCTIONS and FUNCTIONS[symbol.name].reads_players
                ):
                    found.add("players")
                owner = self.game.symbols.get(symbol.type.name if symbol.role is Role.MEMBER else symbol.name)
                if owner and owner.node and owner.node not in seen:
                    seen.add(owner.node)
                    waiting.append(owner.node)
        return frozenset(found)


@lru_cache(maxsize=8)
def variants(game: Game) -> Variants:
    return Variants(game)


def offered(setting: Setting) -> list[Choice]:
    """A setting's values with the default first. Of a long range, only the ends go with it."""
    values: Sequence[Choice] = setting.values
    if isinstance(values, range) and len(values) > MOST_VALUES:
        values = [values[0], values[-1]]
    return list(dict.fromkeys([setting.default, *values]))


def tell_constant(parts: Components, constant: n.Expr) -> str:
    """`constant` may also be the name in a declaration, which has no type of its own."""
    game = parts.game
    return tell_value(parts, parts.value(constant), game.types.get(constant) or game.meanings[constant].type)


def tell_value(parts: Components, value: Value, type: Type) -> str:
    if type.form == "many":
        items = [tell_value(parts, item, type.inner) for item in value]
        is_nested = type.inner.form == "many"
        runs = [(item, len(list(run))) for item, run in groupby(items)]
        if type.inner.form == "named" and len(runs) < len(items):
            return listing(f"{count} {item}" for item, count in runs)
        return listing(f"({item})" if is_nested else item for item in items) if items else "nothing"
    if type.form == "optional" and value == none_of(type):
        return "none"
    if type.plain.form == "named":
        is_seated = value < len(parts.members(type.plain.name))
        return look_of(parts.machine.words, type.plain.name, value).label if is_seated else f"P{value + 1}"
    return ("no", "yes")[bool(value)] if type.plain.form == "bool" else str(value)


def tell_variation(game: Game, variation: Variation) -> str:
    """Such as `7 with 2 players; 6 with 3`."""
    if len(variation.names) == 1 and (told := _tell_run(game, variation)):
        return told
    by_words: dict[str, list[tuple[Choice, ...]]] = {}
    for key, told in sorted(variation.cases.items(), key=lambda case: _numbers_in(case[0])):
        by_words.setdefault(told, []).append(key)
    cases = [f"{told} with {_tell_keys(game, variation.names, keys)}" for told, keys in by_words.items()]
    is_cut = len(cases) > MOST_VALUES or not variation.is_complete
    return "; ".join([*cases[:MOST_VALUES], *["and so on"] * is_cut])


def tell_setting(game: Game, name: str, values: Sequence[Choice]) -> str:
    """Words that follow `with`, such as `3 or 4 players` or `long game on`."""
    if name == "players":
        counts = [int(value) for value in values]
        is_run = len(counts) > 2 and counts == list(range(counts[0], counts[-1] + 1))
        told = f"{counts[0]} to {counts[-1]}" if is_run else listing(counts, "or")
        return f"{told} player{'' if counts == [1] else 's'}"
    told = listing((tell_choice(game, name, value) for value in values), "or")
    if isinstance(game.symbols[name].node, n.Ruling):
        return f"the reading “{told}”"
    return f"{words_of(name)} {told if isinstance(values[0], bool) else f'set to {told}'}"


def tell_choice(game: Game, name: str, value: Choice) -> str:
    if isinstance(value, str):
        labels = variants(game).parts().machine.words.labels
        return labels.get((game.symbols[name].type.name, value)) or value.replace("_", " ")
    return ("off", "on")[value] if isinstance(value, bool) else str(value)


def _tell_run(game: Game, variation: Variation) -> str:
    """A shorter form, for something that differs with each value of one number."""
    (name,), cases = variation.names, sorted(variation.cases.items())
    if any(isinstance(value, str | bool) for (value,), _ in cases):
        return ""
    if name != "players" and all(told == str(value) for (value,), told in cases):
        return f"As set by the {words_of(name)} option"
    if (
        len(set(variation.cases.values())) < len(cases)
        or len(cases) > MOST_VALUES
        or not variation.is_complete
    ):
        return ""
    first = f"{cases[0][1]} with {tell_setting(game, name, cases[0][0])}"
    return "; ".join([first, *(f"{told} with {value}" for (value,), told in cases[1:])])


def _tell_keys(game: Game, names: tuple[str, ...], keys: list[tuple[Choice, ...]]) -> str:
    by_rest: dict[tuple[Choice, ...], list[Choice]] = {}
    for first, *rest in keys:
        by_rest.setdefault(tuple(rest), []).append(first)
    return ", or ".join(
        listing(
            tell_setting(game, name, values)
            for name, values in zip(names, [firsts, *([value] for value in rest)], strict=True)
        )
        for rest, firsts in by_rest.items()
    )


def _numbers_in(key: tuple[Choice, ...]) -> list[int]:
    return [0 if isinstance(value, str | bool) else value for value in key]
