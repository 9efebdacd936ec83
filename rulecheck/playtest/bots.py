"""The search bots of one table, for a play that is made outside their module."""

from collections.abc import Mapping

from rulecheck.machine.program import Machine
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.minds import BOT_FUNCTIONS

BOTS = ("random", "search")
ROUNDS = 200
MOST_ROUNDS = 1_000_000
"""More would overflow the tree's totals."""
_WORK_AT_ONCE = 50_000_000
"""Little enough for Ctrl-C to be heard."""


class SearchBots:
    """They are told every pick, and the module passes on to each only what its seat notices.

    A pick is given by its place among the options, which both engines list in the same order.
    """

    def __init__(self, machine: Machine) -> None:
        self.native = NativeEngine(machine, kernel=[*BOT_FUNCTIONS, "option"])

    def start(self, rounds: Mapping[int, int], seed: int) -> None:
        """Begins a play, with a bot of so many rounds in each of these seats."""
        self.native.call("forget_kept", 0)
        self.native.call("open_play", seed)
        for seat, count in rounds.items():
            self.native.call("seat_searcher", seat, min(count, MOST_ROUNDS))
        self.native.call("watched_start")

    def follow(self, place: int) -> None:
        self.native.call("options")
        self.native.call("watched_step", self.native.call("option", place))

    def choose(self) -> int:
        """The pick of the bot that is asked. It is not made until it is followed."""
        while (place := self.native.call("think", _WORK_AT_ONCE)) < 0:
            pass
        return place
