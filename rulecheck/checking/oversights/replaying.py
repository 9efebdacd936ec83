"""Tests a saved play for the oversight that it names."""

from collections.abc import Sequence
from math import inf
from typing import Any

from rulecheck.checking.oversights.moments import Moment, Walker
from rulecheck.checking.oversights.review import Look
from rulecheck.checking.results import Finding
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import EXPOSED, IDLE_SEAT, IGNORED_PICK, Game


def replay_oversight(
    game: Game, settings: Settings, check: str, picks: Sequence[Any], twin: Sequence[Any]
) -> list[Finding]:
    """The picks are names. An idle seat has no play to show for it, so it is proved again."""
    if check == IDLE_SEAT:
        return Look(game, settings).findings().get(check, [])
    look = Look(game, settings, inf)
    end, other = (_along(look.walker, names) for names in (picks, twin))
    if check == EXPOSED:
        finding = end and other and look.exposures.confirm(end, other, look.narrator)
        return [finding] if finding else []
    for moment in end.since(-1) if end else ():
        (look.ignored if check == IGNORED_PICK else look.order).watch(moment)
    if check == IGNORED_PICK:
        return [each for each in look.ignored.findings(look.walker, look.narrator) if each.trace]
    return list(look.order.findings(look.narrator))


def _along(walker: Walker, names: Sequence[Any]) -> Moment | None:
    moment = walker.step(walker.before_play)
    for name in names:
        match = walker.engine.find(moment.position, moment.options, name) if moment else []
        moment = walker.step(moment, match[0]) if moment and match else None
    return moment
