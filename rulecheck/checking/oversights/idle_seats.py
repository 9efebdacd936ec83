"""Finds the seats that are never asked anything."""

from collections.abc import Iterator
from contextlib import suppress

from rulecheck.budget import Budget, Spent
from rulecheck.checking.oversights.moments import Moment, Walker
from rulecheck.checking.oversights.turn_taking import TurnTaking, slices
from rulecheck.checking.results import Finding
from rulecheck.diagnostics import listing
from rulecheck.machine.program import Machine
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine

_PROOF_WORK = 15_000
_ENOUGH_STEPS = 2_000


class IdleSeats:
    """Random play only clears seats. One that is left needs a proof."""

    def __init__(self, game: Game, machine: Machine) -> None:
        self._game, self._machine = game, machine
        self._choices = [pause for pause in machine.pauses.values() if pause.who]
        # Nobody is left out of a game of pure chance.
        self._unasked = set(range(machine.players) if self._choices and machine.players > 1 else ())
        self._steps, self._has_ended = 0, False

    @property
    def needs_plays(self) -> bool:
        return bool(self._unasked) and self._steps < _ENOUGH_STEPS

    def watch(self, moment: Moment) -> None:
        self._unasked -= {moment.seat}
        self._steps += 1
        self._has_ended |= not moment.options

    def findings(self, walker: Walker, budget: Budget) -> Iterator[Finding]:
        # A seat that only a fault keeps from its turn is that fault's doing.
        if len(self._unasked) in (0, self._machine.players) or (walker.faults and not self._has_ended):
            return
        seats, method = self._by_search(walker.engine, budget.part(_PROOF_WORK)), "exhaustive"
        if seats is None:
            seats, method = self._by_argument(budget), "static"
        if not seats:
            return
        names = listing(f"P{seat + 1}" for seat in sorted(seats))
        rules = dict.fromkeys(["play", *(self._machine.sites[pause.site].rule for pause in self._choices)])
        message = f"{names} {'is' if len(seats) == 1 else 'are'} never asked anything"
        yield Finding(message, method, self._game.play.body.span, tuple(rules))

    def _by_search(self, engine: Engine, budget: Budget) -> set[int] | None:
        """None if there are too many positions, or a fault hides some."""
        walker, met = Walker(engine, budget), set[object]()
        with suppress(Spent):
            pending = [walker.step(walker.before_play)]
            while pending and self._unasked and (moment := pending.pop()):
                if moment.position not in met:
                    met.add(moment.position)
                    self._unasked -= {moment.seat}
                    pending += (walker.step(moment, pick) for pick in moment.options)
            return None if walker.faults else self._unasked
        return None

    def _by_argument(self, budget: Budget) -> set[int]:
        found = set[int]()
        for followed in slices(self._machine):
            with suppress(Spent):
                argument = TurnTaking(self._machine, followed, budget.part(_PROOF_WORK))
                found |= argument.never_asked(self._unasked - found)
        return found
