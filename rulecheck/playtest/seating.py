"""Reads which bot is to have each seat."""

from collections.abc import Iterable, Mapping

from rulecheck.diagnostics import Code, Source, Span, error, listing
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.bots import BOTS
from rulecheck.playtest.matches import Bot

EVERY_SEAT = "all"


def seated(bots: Mapping[str, str], players: int, more_kinds: Iterable[str] = ()) -> dict[int, str]:
    """The kind of bot at each seat that has one. A seat's own entry overrides that for `all`."""
    seats, kinds, found = [f"P{seat + 1}" for seat in range(players)], (*BOTS, *more_kinds), dict[int, str]()
    for seat, kind in sorted(bots.items(), key=lambda entry: entry[0].lower() != EVERY_SEAT):
        where, is_all = Span(Source(f"--bot {seat}{kind and '=' + kind}")), seat.lower() == EVERY_SEAT
        if not is_all and seat.upper() not in seats:
            known = listing([*seats, EVERY_SEAT], "or")
            help = f"give {known}, with a `--bot` for each; `--set players=N` adds seats"
            raise error(Code.BAD_SETTING, where, f"there is no seat `{seat}`", help)
        if kind and kind not in kinds:
            help = f"give {listing(kinds, 'or')}" + "; best play is for `play` and `solve`" * kind.startswith(
                "best"
            )
            raise error(Code.BAD_SETTING, where, f"there is no `{kind}` bot", help)
        found |= dict.fromkeys(range(players) if is_all else [seats.index(seat.upper())], kind or BOTS[0])
    return found


def line_up(game: Game, settings: Settings, bots: Mapping[str, str], rounds: int) -> tuple[Bot, ...]:
    kinds = seated(bots, players := int(settings["players"]), game.strategies)
    return tuple(Bot(kinds.get(seat, BOTS[0]), rounds) for seat in range(players))
