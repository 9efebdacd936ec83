"""Says which cards, or which other options, a pick is made of."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.shapes import Scalar, none_of
from rulecheck.machine.words import spell
from rulecheck.value_types import PLAYER, Type
from rulecheck.wasm.layout import DECLINE, depth_of

_MOST_OPTIONS = 24
"""Of a choice among things other than cards. A table of more would tell a designer little."""


class Place(NamedTuple):
    """A choice as it is written, however many times its rule is called."""

    file: str
    line: int
    rule: str
    part: str
    """The name that it gives its pick. A choice in parts has a place for each."""


class Subject(NamedTuple):
    place: Place
    name: str
    is_card: bool


class Trial(NamedTuple):
    """One real choice, and what came of some of its options."""

    play: int
    picked: frozenset[Subject]
    tried: list[tuple[frozenset[Subject], float]]
    """Each with the share of its plays that the chooser won."""


class Subjects:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._pauses = machine, machine.pauses
        self._copies = {zone.name: zone for zone in machine.zones if zone.cards}
        choices = {block: pause for block, pause in self._pauses.items() if pause.kind == "choice"}
        self.blocks = [block for block, pause in choices.items() if self._is_worth_a_table(pause)]
        self.has_cards = any(self._is_card(type) for block in self.blocks for type in _parts(choices[block]))
        self._of = cache(self._subjects)

    def trials(self, log: Sequence[int], branches: int) -> Iterator[Trial]:
        """Reads what `kernel.branching` has written."""
        at = 0
        while at < len(log):
            (play, block, count), picks, wins = log[at : at + 3], [], []
            at += 2
            for _ in range(1 + count):
                wins.append(log[at] / branches)
                picks.append(self._of(block, log[at + 2 : at + 2 + log[at + 1]]))
                at += 2 + log[at + 1]
            yield Trial(play, picks[0], list(zip(picks[1:], wins[1:], strict=True)))

    def _is_worth_a_table(self, pause: Pause) -> bool:
        return depth_of(pause.variable.shape) < 2 and any(
            self._is_listed(pause, type) for type in _parts(pause)
        )

    def _is_card(self, type: Type) -> bool:
        return type.plain.name in self._machine.words.cards or type.plain.name in self._copies

    def _is_listed(self, pause: Pause, type: Type) -> bool:
        """Seats and squares are left out, since what they are worth depends on who picks them."""
        words, shape = self._machine.words, pause.variable.shape
        is_few = isinstance(shape, Scalar) and shape.count <= _MOST_OPTIONS
        is_plain = type.plain != PLAYER and type.plain.name not in (*words.grids, *words.links)
        return self._is_card(type) or (is_few and is_plain)

    def _subjects(self, block: int, items: tuple[int, ...]) -> frozenset[Subject]:
        pause = self._pauses[block]
        site, names = self._machine.sites[pause.site], pause.subject.split(", ")
        places = [Place(site.span.source.path, site.span.line, site.rule, name) for name in names]
        if pause.decline and items == (DECLINE,):
            return frozenset([Subject(places[0], pause.decline.label, False)])
        if pause.labels:
            return frozenset([Subject(places[0], pause.labels[items[0]], False)])
        if pause.type.form == "tuple":
            parts = list(zip(places, pause.type.unpacked(items[0]), pause.type.parts, strict=True))
        else:
            parts = [(places[0], item, _parts(pause)[0]) for item in items]
        return frozenset(
            Subject(place, self._name(value, type), self._is_card(type))
            for place, value, type in parts
            if self._is_listed(pause, type) and not (type.form == "optional" and value == none_of(type))
        )

    def _name(self, value: int, type: Type) -> str:
        if zone := self._copies.get(type.plain.name):
            value, type = value % len(zone.kinds), zone.piece.type
        return spell(self._machine.words.name(value, type))


def _parts(pause: Pause) -> Sequence[Type]:
    type = pause.type
    return type.parts if type.form == "tuple" else [type.inner if type.form == "many" else type]
