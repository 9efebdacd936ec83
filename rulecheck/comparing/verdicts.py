"""Runs `check` on both versions, and lists the verdicts that are not the same."""

from dataclasses import replace
from typing import NamedTuple

from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import GameReport
from rulecheck.checking.run import check_games
from rulecheck.comparing.machines import playable
from rulecheck.comparing.results import VerdictChange, VerdictChanges
from rulecheck.comparing.settings import Both, Shared, pins_for
from rulecheck.comparing.trials import is_large
from rulecheck.machine.program import Settings
from rulecheck.work.jobs import Executor

_FEW_CONFIGURATIONS = 8
_LARGE_GAME_EFFORT = 0.1


class _Entry(NamedTuple):
    status: str
    config: Settings | None = None
    message: str = ""


def compare_verdicts(
    shared: Shared, focus: Both, is_full: bool, executor: Executor, options: Options
) -> VerdictChanges:
    """Unless `is_full`, a large game is checked lightly, and only a few configurations are all checked."""
    if not is_full and is_large(playable(shared.versions[1].game, focus[1])):
        options = replace(options, effort=options.effort * _LARGE_GAME_EFFORT)
    else:
        is_full |= shared.total <= _FEW_CONFIGURATIONS and not shared.own_defaults()
    reports = [
        check_games(
            [version.game],
            pins_for(version, shared.pinned) if is_full else settings,
            "covering",
            executor,
            options=options,
        ).games[0]
        for version, settings in zip(shared.versions, focus, strict=True)
    ]
    pairs = [focus]
    if is_full:
        checked = [{frozenset(s.items()) for s in report.configurations} for report in reports]
        pairs = [shared.both(s) for s in reports[1].configurations if s["players"] in shared.menus]
        pairs = [
            pair
            for pair in pairs
            if all(frozenset(s.items()) in c for s, c in zip(pair, checked, strict=True))
        ]
        pairs = list({repr(pair): pair for pair in pairs}.values())
    old, new = (_entries(report, [pair[side] for pair in pairs]) for side, report in enumerate(reports))
    # What is said of a whole game can be compared only if both were checked in the same configurations.
    if any(len(report.configurations) != len(pairs) for report in reports):
        old, new = (
            {key: e for key, e in side.items() if key[0] not in ("dead_rule", "vacuous")}
            for side in (old, new)
        )
    changes = [
        _change(key[0], old.get(key), new.get(key))
        for key in new | old
        if key not in old or key not in new or old[key].status != new[key].status
    ]
    unknown = [key[0] for key in new if key in old and old[key].status == new[key].status == "unknown"]
    return VerdictChanges(
        [pair[1] for pair in pairs], options.effort, len(new | old), list(dict.fromkeys(unknown)), changes
    )


def _entries(report: GameReport, configurations: list[Settings]) -> dict[tuple[str, int], _Entry]:
    found = {}
    for result in report.results:
        if result.config is None or result.config in configurations:
            status = "violated, as expected" if result.expected else result.status
            message = result.findings[0].message if result.findings else ""
            place = -1 if result.config is None else configurations.index(result.config)
            found[result.check, place] = _Entry(status, result.config, message)
    for number, example in enumerate(report.examples):
        repeats = sum(earlier.title == example.title for earlier in report.examples[:number])
        entry = _Entry("fails", None, example.failure.message) if example.failure else _Entry("passes")
        found[f'{example.kind} "{example.title}"', repeats] = entry
    return found | {(f"expect {stale.check}", -1): _Entry("stale") for stale in report.stale}


def _change(check: str, old: _Entry | None, new: _Entry | None) -> VerdictChange:
    entry = new or old
    assert entry
    message = (new and new.message) or (old and old.message) or ""
    if old and new:
        is_sure = "unknown" not in (old.status, new.status)
        return VerdictChange(
            check, entry.config, "changed" if is_sure else "unsettled", old.status, new.status, message
        )
    return VerdictChange(
        check,
        entry.config,
        "added" if new else "removed",
        old.status if old else None,
        new.status if new else None,
        message,
    )
