"""The configurations that two versions share, and how their settings differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from rulecheck.checking.configurations import FULL_PRODUCT, choose
from rulecheck.comparing.results import SettingChange
from rulecheck.comparing.versions import Version
from rulecheck.diagnostics import Code, RulesError, Source, Span, error, listing
from rulecheck.lowering.settings import (
    Choice,
    Setting,
    configure,
    setting_names,
    settings_of,
    unknown_setting,
)
from rulecheck.machine.program import Settings
from rulecheck.machine.words import spell

Both = tuple[Settings, Settings]
"""A whole configuration for each version."""
_MOST_READINGS = 12


def readings(version: Version, asked: str, pinned: Mapping[str, object]) -> list[tuple[Version, Version]]:
    """For `NAME` or `NAME=a,b`: the first value against each of the others. The default comes first."""
    name, _, listed = (part.strip() for part in asked.partition("="))
    game, where = version.game, Span(Source(f"--ruling {asked}"))
    if name == "players" or name in pinned:
        message = "`players` is no ruling or option" if name == "players" else f"`{name}` is also in `--set`"
        raise error(Code.BAD_SETTING, where, message, "name a ruling or an option that is not pinned")
    if name not in setting_names(game):
        raise unknown_setting(name, setting_names(game)[1:], where)
    offered = [found for count in _menus(version, pinned).values() for found in count if found.name == name]
    setting = max(offered, key=lambda found: len(found.values))
    if not listed and len(setting.values) > _MOST_READINGS:
        message = f"`{name}` has {len(setting.values):,} values"
        raise error(Code.BAD_SETTING, where, message, f"choose two, with `--ruling {name}=A,B`")
    values = [value.strip() for value in listed.split(",")] if listed else list(map(spell, setting.values))
    values = list(dict.fromkeys(values if listed and len(values) > 1 else [spell(setting.default), *values]))
    if len(values) < 2:
        others = [other for other in setting.values[:_MOST_READINGS] if spell(other) != values[0]]
        help = f"add {listing(map(spell, others), 'or')}" if others else "write a second reading first"
        raise error(Code.BAD_SETTING, where, f"`{values[0]}` has no other value to be compared with", help)
    first, *others_named = (
        replace(version, name=f"{version.name}, {name} = {value}", label=value, held={name: value})
        for value in values
    )
    return [(first, other) for other in others_named]


class Shared:
    """A setting that only one version has stays at its default there, unless it is pinned."""

    def __init__(self, old: Version, new: Version, pinned: Mapping[str, object]) -> None:
        known = list(dict.fromkeys([*setting_names(new.game), *setting_names(old.game)]))
        for name in pinned:
            if name not in known:
                raise unknown_setting(name, known, Span(new.game.source))
        self.versions, self.pinned = (old, new), dict(pinned)
        self._own = _menus(old, pinned), _menus(new, pinned)
        self.menus = {
            players: list(_common(self._own[0][players], menu, old.held))
            for players, menu in self._own[1].items()
            if players in self._own[0]
        }

    @property
    def total(self) -> int:
        return sum(self.size({"players": players}) for players in self.menus)

    def left_open(self, fixed: Settings) -> list[Setting]:
        return [s for s in self.menus[int(fixed["players"])] if s.name not in fixed and len(s.values) > 1]

    def size(self, fixed: Settings) -> int:
        """How many configurations have these settings."""
        return prod(len(setting.values) for setting in self.left_open(fixed))

    def filled(self, fixed: Settings) -> Settings:
        menu = self.menus[int(fixed["players"])]
        return {"players": fixed["players"]} | {s.name: fixed.get(s.name, s.default) for s in menu}

    def both(self, fixed: Settings) -> Both:
        chosen = self.filled(fixed)
        old, new = (_defaults(own, int(fixed["players"])) | chosen for own in self._own)
        return old, new

    def alike(self, players: int) -> set[str]:
        """The settings whose values have the same numbers in both versions."""
        old = {setting.name: setting.values for setting in self._own[0][players]}
        return {setting.name for setting in self._own[1][players] if old.get(setting.name) == setting.values}

    def sample(self) -> list[Settings]:
        """All the configurations, or the sample that `check` starts with. The defaults come first."""
        found = [self.filled({"players": players}) for players in self.menus]
        if self.total <= FULL_PRODUCT:
            for players, menu in self.menus.items():
                for values in product(*(setting.values for setting in menu)):
                    found.append(
                        {"players": players, **{s.name: v for s, v in zip(menu, values, strict=True)}}
                    )
        else:
            new = self.versions[1]
            found += map(self._nearest, choose(new.game, pins_for(new, self.pinned), "covering")[0])
        return list({tuple(settings.items()): settings for settings in found}.values())

    def own_defaults(self) -> list[Both]:
        """Where a default changed, a group that leaves that setting alone gets another configuration.

        In each sampled configuration, all such settings are left alone, and then each by itself.
        """
        pairs: list[Both] = []
        for settings in self.sample() if any(map(self._moved, self.menus)) else []:
            players = int(settings["players"])
            moved = self._moved(players)
            for unset in [moved, *([name] for name in moved)] if moved else []:
                old, new = (
                    chosen | {name: _defaults(own, players)[name] for name in unset}
                    for chosen, own in zip(self.both(settings), self._own, strict=True)
                )
                pairs.append((old, new))
        return list({repr(pair): pair for pair in pairs}.values())

    @property
    def lists_all_own_defaults(self) -> bool:
        """Whether `own_defaults` has every way of leaving settings alone. A proof needs them all."""
        most = max((len(self._moved(players)) for players in self.menus), default=0)
        return not most or (most <= 2 and self.total <= FULL_PRODUCT)

    def changes(self) -> list[SettingChange]:
        old, new = (version.game for version in self.versions)
        found = []
        if old.player_counts != new.player_counts:
            found.append(
                SettingChange("players", "values", _span(old.player_counts), _span(new.player_counts))
            )
        for players in self.menus:
            before, after = ({s.name: s for s in settings_of(game, players)} for game in (old, new))
            for name in before | after:
                found += _changes(name, before.get(name), after.get(name))
        return list({(change.name, change.change): change for change in found}.values())

    def _moved(self, players: int) -> list[str]:
        """The shared settings whose default changed."""
        old, new = (_defaults(own, players) for own in self._own)
        return [s.name for s in self.menus[players] if old[s.name] != new[s.name]]

    def _nearest(self, settings: Settings) -> Settings:
        players = int(settings["players"]) if settings["players"] in self.menus else next(iter(self.menus))
        kept = {s.name: settings[s.name] for s in self.menus[players] if settings[s.name] in s.values}
        return self.filled({"players": players, **kept})


def pins_for(version: Version, pinned: Mapping[str, object]) -> dict[str, object]:
    return {
        name: value for name, value in pinned.items() if name in setting_names(version.game)
    } | version.held


def _menus(version: Version, pinned: Mapping[str, object]) -> dict[int, list[Setting]]:
    pins = pins_for(version, pinned)
    menus, refusals = {}, []
    for count in [pins["players"]] if "players" in pins else version.game.player_counts:
        try:
            fixed = configure(version.game, {**pins, "players": count})
        except RulesError as refusal:
            refusals.append(refusal)
            if refusal.diagnostics[0].code is not Code.BAD_SETTING:
                raise
        else:
            players = int(fixed["players"])
            menus[players] = [
                replace(s, values=[fixed[s.name]], default=fixed[s.name]) if s.name in pins else s
                for s in settings_of(version.game, players)
            ]
    if not menus:
        raise refusals[0]
    return menus


def _defaults(menus: dict[int, list[Setting]], players: int) -> Settings:
    return {"players": players} | {setting.name: setting.default for setting in menus[players]}


def _common(old: list[Setting], new: list[Setting], held: Mapping[str, object]) -> Iterator[Setting]:
    before = {setting.name: setting for setting in old if setting.name not in held}
    for setting in new:
        if setting.name in before and (values := _overlap(before[setting.name].values, setting.values)):
            default = next(
                v for v in (setting.default, before[setting.name].default, values[0]) if v in values
            )
            yield replace(setting, values=values, default=default)


def _overlap(old: Sequence[Choice], new: Sequence[Choice]) -> Sequence[Choice]:
    if isinstance(old, range) and isinstance(new, range):
        return range(max(old.start, new.start), min(old.stop, new.stop))
    return [value for value in new if value in old] if type(old[0]) is type(new[0]) else []


def _span(values: Sequence[Choice]) -> str:
    is_range = isinstance(values, range) and len(values) > 1
    return f"{values[0]}..{values[-1]}" if is_range else ", ".join(map(spell, values))


def _changes(name: str, old: Setting | None, new: Setting | None) -> Iterator[SettingChange]:
    if old and new:
        if not len(old.values) == len(new.values) == len(_overlap(old.values, new.values)):
            yield SettingChange(name, "values", _span(old.values), _span(new.values))
        if spell(old.default) != spell(new.default):
            yield SettingChange(name, "default", spell(old.default), spell(new.default))
    elif new:
        yield SettingChange(name, "added", None, _span(new.values))
    elif old:
        yield SettingChange(name, "removed", _span(old.values), None)
