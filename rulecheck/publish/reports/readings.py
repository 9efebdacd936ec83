"""Works out which findings change with a reading, from configurations that differ in that ruling alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from rulecheck.checking.results import Finding, GameReport, Result
from rulecheck.lowering.settings import holds_in
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n

Effect = Literal["brings", "removes", "perhaps brings", "perhaps removes"]
"""What taking a reading does to a finding. With `perhaps`, its absence on the other side is unproved."""
Occurrence = tuple[Result, Finding]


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
    known = list(checked)

    def add(*wanted: Settings) -> None:
        known.extend(settings for settings in wanted if settings not in known)

    for condition in (expect.condition for expect in game.all(n.Expect) if expect.condition):
        meeting = [settings for settings in checked if holds_in(game, condition, settings)]
        for name, (default, *others) in rulings.items():
            for reading in others:
                pairs = [(settings | {name: default}, settings | {name: reading}) for settings in meeting]
                telling = [pair for pair in pairs if len({holds_in(game, condition, s) for s in pair}) == 2]
                add(*min(telling, key=lambda pair: sum(s not in known for s in pair), default=()))
    for settings in checked:
        add(*(settings | {name: readings[0]} for name, readings in rulings.items()))
    return known[len(checked) :]


def compare(report: GameReport, ruling: n.Ruling, reading: n.Reading) -> Comparison:
    name, default = ruling.name.word, ruling.readings[0].name.word
    results: dict[frozenset[tuple[str, object]], list[Result]] = {}
    for result in report.results:
        if result.config:
            results.setdefault(frozenset(result.config.items()), []).append(result)
    found, changes = Comparison(), dict[object, Change]()
    for settings in report.configurations:
        before = results.get(frozenset((settings | {name: default}).items()))
        if settings[name] != reading.name.word or before is None:
            continue
        found.compared.append(settings)
        for usual, other in zip(before, results[frozenset(settings.items())], strict=True):
            for effect, result, finding in _differences(usual, other):
                key = effect, result.check, _identity(result, finding)
                changes.setdefault(key, Change(effect, (result, finding))).among.append(settings)
            if (_is_open(usual) or _is_open(other)) and usual.check not in found.unsettled:
                found.unsettled.append(usual.check)
    found.changes = sorted(changes.values(), key=lambda change: get_args(Effect).index(change.effect))
    doubted = {change.occurrence[0].check for change in found.changes if "perhaps" in change.effect}
    found.unsettled = [check for check in found.unsettled if check not in doubted]
    return found


def _differences(usual: Result, other: Result) -> Iterator[tuple[Effect, Result, Finding]]:
    before, after = ({_identity(r, finding): finding for finding in r.findings} for r in (usual, other))
    for key in (key for key in after if key not in before):
        yield "perhaps brings" if _is_open(usual) else "brings", other, after[key]
    for key in (key for key in before if key not in after):
        yield "perhaps removes" if _is_open(other) else "removes", usual, before[key]


def _is_open(result: Result) -> bool:
    return result.status == "unknown" or result.evidence is not None


def _identity(result: Result, finding: Finding) -> object:
    """A search stops at the first play that it finds for a rule, so only the rule tells findings apart."""
    if result.check == "unwinnable":
        return finding.message
    return None if finding.is_claim or result.check in ("endless", "trap", "leak") else finding.rules[:1]
