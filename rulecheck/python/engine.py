"""A machine compiled to Python, with its picks and results in the game's words."""

from collections.abc import Callable
from typing import Any, NoReturn

from rulecheck.diagnostics import Code, error
from rulecheck.machine import runtime
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.limits import place_of, too_many_laps
from rulecheck.machine.program import LOST, TIED, Claim, Machine
from rulecheck.machine.runtime import Items
from rulecheck.machine.shapes import Value
from rulecheck.machine.words import InOrder
from rulecheck.python.compiling import define
from rulecheck.python.module import definitions
from rulecheck.python.stepping import Stepper, go_round

Position = Items
CHANCE = "chance"


class Engine:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.pauses = machine.pauses
        module: dict[str, Any] = {
            **vars(runtime),
            "Stepper": Stepper,
            "go_round": go_round,
            "too_many": self._too_many,
        }
        code, self._metered = definitions(machine)
        define(code, module := module | {"too_long": self._too_long})
        self.stepper: Stepper = module["STEPPER"]
        self._who: dict[int, Callable[[Position], int]] = module["WHO"]
        self.claims: list[tuple[Claim, Callable[[Position], int]]] = [
            (claim, module["CLAIMS"][claim.site]) for claim in machine.claims
        ]

    def _too_many(self, site: int, most: int) -> None:
        message, help = (
            f"this can make over {most:,} options",
            "offer fewer, or split it into several smaller steps",
        )
        raise error(Code.TOO_LARGE, self.machine.sites[site].span, message, help)

    def _too_long(self, place: int) -> NoReturn:
        raise too_many_laps(self.machine, place_of(self.machine, self._metered[place]))

    def seat(self, position: Position) -> int | None:
        """Who must choose at a pause, or None if chance does."""
        return self._who[position[0]](position) if position[0] in self._who else None

    def mover(self, position: Position) -> str:
        seat = self.seat(position)
        return CHANCE if seat is None else f"P{seat + 1}"

    def name(self, position: Position, pick: Value) -> Any:
        """A pick as a trace holds it."""
        pause = self.pauses[position[0]]
        if pick is None and pause.decline:
            return pause.decline.label
        return pause.labels[pick] if pause.labels else self.machine.words.name(pick, pause.type)

    def show(self, position: Position, pick: Value) -> str:
        pause = self.pauses[position[0]]
        is_label = pick is None or pause.labels
        return f'"{self.name(position, pick)}"' if is_label else self.machine.words.show(pick, pause.type)

    def find(self, position: Position, options: list[Value], name: Any) -> list[Value]:
        """The option that has this name, in a list of one, or an empty list."""
        is_in_parts = (
            options and self.pauses[position[0]].type.form == "tuple" and isinstance(name, list | tuple)
        )
        wanted = name_key(InOrder(name) if is_in_parts else name)
        return next(([pick] for pick in options if name_key(self.name(position, pick)) == wanted), [])

    def winners(self, position: Position) -> tuple[int, ...]:
        seats: tuple[int, ...] = position[self.machine.winners.base]
        return seats

    def scores(self, position: Position) -> list[int | None]:
        """Each seat's `score`, if the game has one. None where it cannot be worked out."""
        found: list[int | None] = []
        for score in self.machine.scores:
            try:
                found.append(Evaluator(position).value(score))
            except (runtime.Fault, TooLong):
                found.append(None)
        return found

    def result(self, position: Position) -> str:
        """How a play ended: `P1`, `P1+P3`, `tie` or `lose`."""
        words = {TIED: "tie", LOST: "lose"}
        return words.get(position[self.machine.ending.base]) or "+".join(
            f"P{p + 1}" for p in self.winners(position)
        )


def name_key(name: Any) -> str:
    """The same for collections with the same items, but not for `1`, `true` and `"1"`."""
    if isinstance(name, InOrder):
        return f"({','.join(map(name_key, name))})"
    return f"[{','.join(sorted(map(name_key, name)))}]" if isinstance(name, list | tuple) else repr(name)
