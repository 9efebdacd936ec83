"""What `diff` reports. Everything here is plain data in the game's own words."""

from dataclasses import dataclass, field
from typing import Literal

from rulecheck.checking.results import Json, Move
from rulecheck.diagnostics import Span
from rulecheck.machine.program import Settings

Verdict = Literal["equivalent", "different", "unknown"]
Kind = Literal["mover", "options", "weights", "fault", "ending", "result", "scores", "sight"]


@dataclass(frozen=True)
class SettingChange:
    name: str
    change: Literal["added", "removed", "values", "default"]
    old: str | None
    new: str | None


@dataclass(frozen=True)
class CellChange:
    sheet: str
    row: str
    change: Literal["changed", "added", "removed"]
    """A row that was added or removed has no column and no values."""
    column: str | None = None
    old: str | None = None
    new: str | None = None


@dataclass(frozen=True)
class Shifts:
    """What moved when bots played both versions."""

    shift: Json
    by: Literal["search", "random"]
    """The bots whose plays the cards and the measures are from."""
    cards: list[Json]
    measures: list[Json]


@dataclass(frozen=True)
class Standing:
    """How one version stands after a play."""

    config: Settings
    trace: tuple[Move, ...]
    span: Span
    rule: str
    says: str
    mover: str | None = None
    options: tuple[object, ...] = ()
    weights: tuple[int, ...] = ()
    result: str | None = None
    scores: tuple[int | None, ...] = ()

    def to_json(self) -> Json:
        place = {"file": self.span.source.path, "line": self.span.line or None}
        plain = {name: value for name, value in vars(self).items() if name != "span"}
        return plain | place | {"trace": [move.to_json() for move in self.trace]}


@dataclass(frozen=True)
class Difference:
    kind: Kind
    message: str
    shortest: bool
    old: Standing
    new: Standing
    state: tuple[tuple[str, str, str], ...] = ()
    """The names under which the two versions hold different things, with the old value and the new."""
    twin: tuple[Move, ...] | None = None
    """Another play, which a seat can tell from this one in only one of the versions."""

    def to_json(self) -> Json:
        return {
            "kind": self.kind,
            "message": self.message,
            "shortest": self.shortest,
            "config": self.new.config,
            "trace": [move.to_json() for move in self.new.trace],
            "twin": None if self.twin is None else [move.to_json() for move in self.twin],
            "old": self.old.to_json(),
            "new": self.new.to_json(),
            "state": {name: {"old": old, "new": new} for name, old, new in self.state},
        }


@dataclass(frozen=True)
class Trial:
    """What came of comparing one configuration."""

    old: Settings
    new: Settings
    method: Literal["static", "exhaustive"] | None = None
    """The proof of equivalence, if there is one."""
    difference: Difference | None = None
    sight: Difference | None = None
    same_moves: bool = False
    """Whether the options and endings are proved the same, whatever the players see."""
    depth: int = -1
    """No play of up to this many steps tells the versions apart by options or ending."""
    positions: int = 0
    plays: int = 0
    longest_play: int = 0
    is_large: bool = False

    @property
    def found(self) -> Difference | None:
        return self.difference or self.sight

    @property
    def verdict(self) -> Verdict:
        return "different" if self.found else "equivalent" if self.method else "unknown"

    def to_json(self) -> Json:
        keys = "verdict", "method", "same_moves", "depth", "positions", "plays", "longest_play"
        return {"config": self.new, "old_config": self.old} | {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class VerdictChange:
    check: str
    config: Settings | None
    change: Literal["changed", "unsettled", "added", "removed"]
    """`unsettled` if one side is unknown, so that nothing need have changed."""
    old: str | None
    new: str | None
    message: str = ""


@dataclass(frozen=True)
class VerdictChanges:
    configurations: list[Settings]
    effort: float
    compared: int
    unknown_in_both: list[str]
    changes: list[VerdictChange]

    def to_json(self) -> Json:
        return vars(self) | {"changes": [vars(change) for change in self.changes]}


@dataclass
class Comparison:
    total: int
    """How many configurations the versions share."""
    settings: list[SettingChange]
    pinned: dict[str, object]
    proved: int = 0
    methods: set[str] = field(default_factory=set)
    trials: list[Trial] = field(default_factory=list)
    is_whole: bool = False
    """Whether all that a proof has to cover is proved."""
    verdicts: VerdictChanges | None = None
    cells: list[CellChange] = field(default_factory=list)
    shifts: Shifts | None = None

    @property
    def difference(self) -> Difference | None:
        return _shortest([trial.difference for trial in self.trials])

    @property
    def sight(self) -> Difference | None:
        return _shortest([trial.sight for trial in self.trials])

    @property
    def verdict(self) -> Verdict:
        if self.difference or self.sight or not self.total:
            return "different"
        return "equivalent" if self.is_whole else "unknown"

    def to_json(self) -> Json:
        return {
            "verdict": self.verdict,
            "methods": sorted(self.methods),
            "coverage": {"shared": self.total, "proved": self.proved, "pinned": self.pinned},
            "settings": [vars(change) for change in self.settings],
            "difference": self.difference and self.difference.to_json(),
            "sight": self.sight and self.sight.to_json(),
            "searches": [trial.to_json() for trial in self.trials],
            "verdicts": self.verdicts and self.verdicts.to_json(),
            "cells": [vars(change) for change in self.cells],
            "shift": self.shifts and self.shifts.shift,
            "judged_by": self.shifts and self.shifts.by,
            "cards": self.shifts and self.shifts.cards,
            "measures": self.shifts and self.shifts.measures,
        }


def _shortest(found: list[Difference | None]) -> Difference | None:
    return min(filter(None, found), key=lambda difference: len(difference.new.trace), default=None)
