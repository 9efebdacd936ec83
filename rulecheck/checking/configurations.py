"""Picks the configurations that a check covers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, islice, product
from math import prod
from typing import Literal

from rulecheck.diagnostics import Code, RulesError, Span, counted, error
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import Choice, Setting, configure, holds_in, settings_of
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n

Breadth = Literal["defaults", "covering", "all"]
FULL_PRODUCT = 64
_MOST_CONFIGURATIONS = 20_000
_MOST_PAIRS = 5_000
_MOST_OFFERED = 128
_MOST_VALUES = 12
Pair = frozenset[tuple[str, Choice]]
Key = frozenset[tuple[str, Choice]]


class Space:
    """The configurations that the pinned settings leave open."""

    def __init__(self, game: Game, pinned: Mapping[str, object]) -> None:
        self.menus = _menus(game, pinned)
        self.total = _total(self.menus)
        self.given = f", with {', '.join(f'{name} set' for name in pinned)}" if pinned else ""

    def defaults(self, players: int) -> Settings:
        return _defaults(players, self.menus[players])

    def every(self) -> Iterator[Settings]:
        return (settings for players, menu in self.menus.items() for settings in _product(players, menu))

    def place(self, settings: Settings) -> list[int]:
        """Sorts by the number of players, and then by each setting in the order of its values."""
        players = int(settings["players"])
        return [players, *(setting.values.index(settings[setting.name]) for setting in self.menus[players])]

    def changes(self, settings: Settings) -> int:
        """How many options and rulings are not at their defaults."""
        return sum(settings[s.name] != s.default for s in self.menus[int(settings["players"])])

    def neighbours(self, settings: Settings) -> Iterator[Settings]:
        """Those that differ in one setting, and if that is a number then by one."""
        players = int(settings["players"])
        for setting in self.menus[players]:
            values, own = setting.values, settings[setting.name]
            others = (int(own) - 1, int(own) + 1) if isinstance(values, range) else values
            yield from (settings | {setting.name: v} for v in others if v != own and v in values)
        for count in (players - 1, players + 1):
            if count in self.menus:
                kept = {s.name: settings[s.name] for s in self.menus[count] if settings[s.name] in s.values}
                yield self.defaults(count) | kept

    def in_words(self, sampled: int | None = None, more: int = 0) -> str:
        """All of them, or a sample and some more."""
        if sampled is None:
            return (
                f"all {self.total:,} configurations" if self.total > 1 else "1 configuration"
            ) + self.given
        words = "each player count, each pair of option values and each reading"
        if any(len(setting.values) > _MOST_VALUES for menu in self.menus.values() for setting in menu):
            words += "; of a long range, only its ends and its default"
        words += f"; and {more:,} more" if more else ""
        return f"{sampled + more:,} of {counted(self.total, 'configuration')}{self.given}: {words}"


def key_of_settings(settings: Settings) -> Key:
    return frozenset(settings.items())


def choose(game: Game, pinned: Mapping[str, object], breadth: Breadth) -> tuple[list[Settings], str]:
    """Those that are checked whatever they cost, the nearest to the defaults first, and words for them."""
    space = Space(game, pinned)
    if breadth == "defaults" and space.total > 1:
        first = space.defaults(next(iter(space.menus)))
        return [first], f"1 of {space.total:,} configurations: the defaults{space.given}"
    if space.total <= FULL_PRODUCT or breadth == "all":
        if space.total > _MOST_CONFIGURATIONS:
            message = f"this game has {space.total:,} configurations, too many to check them all"
            raise error(Code.TOO_LARGE, Span(game.source), message, "pin some settings with `--set`")
        return list(space.every()), space.in_words()
    menus = {players: [thinned(setting) for setting in menu] for players, menu in space.menus.items()}
    chosen = _pairs(game, menus)
    chosen += _readings(game, menus, chosen)
    for expectation in game.all(n.Expect):
        if not any(holds_in(game, expectation.condition, settings) for settings in chosen):
            chosen += islice((s for s in _nearby(menus) if holds_in(game, expectation.condition, s)), 1)
    return chosen, space.in_words(len(chosen))


def playable(game: Game, pinned: Mapping[str, object]) -> list[Settings]:
    """The configurations to offer at a table. Rulings are the first to be held at their defaults."""
    menus = _menus(game, pinned)
    decided = {
        players: [replace(s, values=[s.default]) if s.is_ruling else s for s in menu]
        for players, menu in menus.items()
    }
    fewer = {players: [thinned(setting) for setting in menu] for players, menu in decided.items()}
    for candidate, most in ((menus, FULL_PRODUCT), (decided, _MOST_OFFERED), (fewer, _MOST_OFFERED)):
        if _total(candidate) <= most:
            return [settings for players, menu in candidate.items() for settings in _product(players, menu)]
    return _pairs(game, fewer)


def _total(menus: dict[int, list[Setting]]) -> int:
    return sum(prod(len(setting.values) for setting in menu) for menu in menus.values())


def _menus(game: Game, pinned: Mapping[str, object]) -> dict[int, list[Setting]]:
    """The values left open for each setting, by player count. An option's range may depend on that count."""
    menus, refusals = {}, []
    for count in [pinned["players"]] if "players" in pinned else game.player_counts:
        try:
            fixed = configure(game, {**pinned, "players": count})
        except RulesError as refusal:
            if refusal.diagnostics[0].code is not Code.BAD_SETTING:
                raise
            refusals.append(refusal)
            continue
        menus[int(fixed["players"])] = [
            replace(s, values=[fixed[s.name]], default=fixed[s.name]) if s.name in pinned else s
            for s in settings_of(game, int(fixed["players"]))
        ]
    if not menus:
        raise refusals[0]
    return menus


def _defaults(players: int, menu: Sequence[Setting]) -> Settings:
    return {"players": players} | {setting.name: setting.default for setting in menu}


def default_first(setting: Setting) -> list[Choice]:
    return sorted(setting.values, key=lambda value: value != setting.default)


def thinned(setting: Setting) -> Setting:
    if len(setting.values) <= _MOST_VALUES or not isinstance(setting.values, range):
        return setting
    return replace(setting, values=sorted({setting.values[0], int(setting.default), setting.values[-1]}))


def _product(players: int, menu: Sequence[Setting]) -> Iterator[Settings]:
    for values in product(*map(default_first, menu)):
        yield {"players": players} | {s.name: value for s, value in zip(menu, values, strict=True)}


def _pairs(game: Game, menus: dict[int, list[Setting]]) -> list[Settings]:
    """Each player count and each pair of option values, all under the default readings."""
    options = {players: [s for s in menu if not s.is_ruling] for players, menu in menus.items()}
    sizes = [[len(setting.values) for setting in settings] for settings in options.values()]
    if max(sum(a * b for a, b in combinations(counts, 2)) for counts in sizes) > _MOST_PAIRS:
        message = f"this game's options have over {_MOST_PAIRS:,} pairs of values, too many to cover"
        raise error(Code.TOO_LARGE, Span(game.source), message, "pin some with `--set`, or give `--defaults`")
    wanted = {
        players: [
            Pair(zip((s.name for s in group), values, strict=True))
            for group in combinations(settings, min(2, len(settings)))
            for values in product(*map(default_first, group))
        ]
        for players, settings in options.items()
    }
    chosen: list[Settings] = []
    covered: set[Pair] = set()

    def add(players: int) -> None:
        missing = [pair for pair in wanted[players] if pair not in covered]
        picked = dict(missing[0]) if missing else {}
        for setting in options[players] if chosen else []:
            if setting.name not in picked:
                picked[setting.name] = max(
                    default_first(setting),
                    key=lambda v: sum(pair <= {*picked.items(), (setting.name, v)} for pair in missing),
                )
        chosen.append(_defaults(players, menus[players]) | picked)
        covered.update(pair for pair in wanted[players] if pair <= set(chosen[-1].items()))

    for players in menus:
        add(players)
    for players in menus:
        while not covered.issuperset(wanted[players]):
            add(players)
    return chosen


def _readings(game: Game, menus: dict[int, list[Setting]], bases: list[Settings]) -> list[Settings]:
    """One reading at a time, since a literal one can stop play before another matters.

    Each goes into the first configuration whose rules consult its ruling.
    """

    @cache
    def consulted(base: int) -> set[str]:
        return lower(game, bases[base]).consulted

    found = []
    for ruling in next(iter(menus.values())):
        if ruling.is_ruling and len(ruling.values) > 1:
            base = next((base for base in range(len(bases)) if ruling.name in consulted(base)), 0)
            found += [bases[base] | {ruling.name: reading} for reading in default_first(ruling)[1:]]
    return found


def _nearby(menus: dict[int, list[Setting]]) -> Iterator[Settings]:
    def changed(count: int) -> Iterator[Settings]:
        for players, menu in menus.items():
            for group in combinations([setting for setting in menu if len(setting.values) > 1], count):
                for values in product(*(default_first(setting)[1:] for setting in group)):
                    yield _defaults(players, menu) | {s.name: v for s, v in zip(group, values, strict=True)}

    return islice((settings for count in range(4) for settings in changed(count)), 3_000)
