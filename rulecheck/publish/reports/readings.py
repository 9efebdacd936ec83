"""Works out which findings change with a reading, from configurations that differ in that ruling alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from rulecheck.checking.configurations import key_of_settings
from rulecheck.checking.results import Finding, GameReport, Result
from rulecheck.lowering.settings import holds_in
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import FAULTS, Game
from rulecheck.syntax import nodes as n

Effect = Literal[
    "brings", "removes", "swaps", "perhaps brings", "perhaps removes", "perhaps hides", "perhaps swaps"
]
"""What taking a reading does to a finding. With `perhaps`, that is not proved."""
Occurrence = tuple[Result, Finding]
Pairs = Sequence[tuple[Result, Result]]
"""Each check's result with the default, and with the reading."""


@dataclass
class Change:
    effect: Effect
    occurrence: Occurrence
    among: list[Settings] = field(default_factory=list)
    """The configurations, with this reading, in which it is so."""


@dataclass
class Comparison:
    """A reading set against its ruling's default."""

    compared: list[Settings] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)
    """Further checks that are unknown on one side or both, and so may change unnoticed."""


def companions(game: Game, checked: Sequence[Settings], pinned: Sequence[str]) -> list[Settings]:
    """Further configurations, so that each reading in a sample has a default to be compared with.

    They also cover both sides of each `expect`, which may turn on several rulings at once.
    """
    rulings = {r.name.word: [reading.name.word for reading in r.readings] for r in game.all(n.Ruling)}
    rulings = {name: readings for name, readings in rulings.items() if name not in pinned}
    known = {key_of_settings(settings): settings for settings in checked}

    def add(*wanted: Settings) -> None:
        known.update((key_of_settings(settings), settings) for settings in wanted)

    def missing(pair: Sequence[Settings]) -> int:
        return sum(key_of_settings(settings) not in known for settings in pair)

    for condition in (expect.condition for expect in game.all(n.Expect) if expect.condition):
        meeting = [settings for settings in checked if holds_in(game, condition, settings)]
        for name, (default, *others) in rulings.items():
            for reading in others:
                pairs = [(settings | {name: default}, settings | {name: reading}) for settings in meeting]
                telling = [pair for pair in pairs if len({holds_in(game, condition, s) for s in pair}) == 2]
                add(*min(telling, key=missing, default=()))
    for settings in checked:
        add(*(settings | {name: readings[0]} for name, readings in rulings.items()))
    return list(known.values())[len(checked) :]


def compare(report: GameReport, ruling: n.Ruling, reading: n.Reading) -> Comparison:
    name, default = ruling.name.word, ruling.readings[0].name.word
    results: dict[frozenset[tuple[str, object]], list[Result]] = {}
    for result in report.results:
        if result.config and not result.is_oversight:
            results.setdefault(frozenset(result.config.items()), []).append(result)
    found, changes = Comparison(), dict[object, Change]()
    for settings in report.configurations:
        before = results.get(frozenset((settings | {name: default}).items()))
        if settings[name] != reading.name.word or before is None:
            continue
        found.compared.append(settings)
        pairs = list(zip(before, results[frozenset(settings.items())], strict=True))
        for usual, other in pairs:
            for effect, result, finding in _differences(usual, other, pairs):
                key = effect, result.check, _identity(result, finding)
                changes.setdefault(key, Change(effect, (result, finding))).among.append(settings)
            if (_is_open(usual) or _is_open(other)) and usual.check not in found.unsettled:
                found.unsettled.append(usual.check)
    found.changes = sorted(changes.values(), key=lambda change: get_args(Effect).index(change.effect))
    doubted = {
        change.occurrence[0].check
        for change in found.changes
        if change.effect in ("perhaps brings", "perhaps removes")
    }
    found.unsettled = [check for check in found.unsettled if check not in doubted]
    return found


def _differences(usual: Result, other: Result, pairs: Pairs) -> Iterator[tuple[Effect, Result, Finding]]:
    for finding in _only_in(other, usual):
        yield "perhaps brings" if _is_open(usual) else "brings", other, finding
    for finding in _only_in(usual, other):
        yield _loss(other, pairs), usual, finding


def _only_in(result: Result, other: Result) -> list[Finding]:
    shared = {_identity(other, finding) for finding in other.findings}
    own = {_identity(result, finding): finding for finding in result.findings}
    return [finding for key, finding in own.items() if key not in shared]


def _loss(result: Result, pairs: Pairs) -> Effect:
    """What it means that a finding is missing from this result. The other checks have a say in that."""
    if any(_only_in(other, usual) for usual, other in pairs):
        return "swaps"
    if _is_open(result):
        return "perhaps removes"
    if any(_is_open(other) and not _is_open(usual) for usual, other in pairs):
        return "perhaps swaps"
    # Nothing past a fault is examined, except by a proof that needs no play.
    can_stop = any(other.check in FAULTS and other.status != "proved" for _, other in pairs)
    return "perhaps hides" if can_stop and result.method not in ("static", "solver") else "removes"


def _is_open(result: Result) -> bool:
    return result.status == "unknown" or result.evidence is not None


def _identity(result: Result, finding: Finding) -> object:
    """A search stops at the first play that it finds for a rule, so only the rule tells findings apart."""
    if result.check == "unwinnable":
        return finding.message
    return None if finding.is_claim or result.check in ("endless", "trap", "leak") else finding.rules[:1]
