"""A fixed list of actions, and the run of actions that spells each pick.

A game can offer far more collections, numbers or combinations of parts than a list could hold, so those
take several actions. No run is the start of another, so a pick is made with its last action.
"""

from rulecheck.knowledge.notices import seen_type
from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.shapes import Scalar, Shape, Value, collection, none_of, scalar
from rulecheck.value_types import NUMBER, Digit, Type

DONE = 0
_MOST_NUMBERS = 1_000


def members(machine: Machine, type: Type) -> list[str]:
    """The names of the values of a named type, or of `bool`."""
    if type.plain.form == "bool":
        return ["false", "true"]
    return machine.words.members[type.plain.name] if type.plain.form == "named" else []


class Actions:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.has_runs = False
        """Whether any pick takes more than one action."""
        self.most_parts = 1
        self._signs, self._numbers, self._types = set[str](), set[int](), set[Type]()
        labels = set[str]()
        for pause in machine.pauses.values():
            if pause.kind == "choice":
                labels.update(pause.labels, [pause.decline.label] if pause.decline else [])
                if not pause.labels:
                    self._allow(pause.type, pause.variable.shape)
        self.names = ["done", *sorted(self._signs), *(f'"{label}"' for label in sorted(labels))]
        self.names += map(str, sorted(self._numbers))
        self._first: dict[Type, int] = {}
        for type in sorted(self._types, key=lambda type: type.name):
            self._first[type] = len(self.names)
            # A designer may have a `Compass` of their own as well.
            home = type.name if type.written in machine.words.members else type.written
            self.names += (f"{home}.{name}".removeprefix(".") for name in members(machine, type))
        self._places = {name: place for place, name in enumerate(self.names)}

    def spelling(self, pause: Pause, pick: Value) -> tuple[int, ...]:
        if pick is None and pause.decline:
            return (self._places[f'"{pause.decline.label}"'],)
        if pause.labels:
            return (self._places[f'"{pause.labels[pick]}"'],)
        return self._spell(pick, pause.type, pause.variable.shape)

    def _allow(self, type: Type, shape: Shape) -> None:
        if type.form == "many":
            self.has_runs = True
            self._signs.update(["begin"] if type.inner.form == "many" else [])
            self._allow(type.inner, collection(shape).item)
            return
        if type.form == "tuple":
            self.has_runs, self.most_parts = True, max(self.most_parts, len(type.parts))
            for part, digit in zip(type.parts, type.digits, strict=True):
                self._allow(part, _bounds(digit))
            return
        self._signs.update(["none"] if type.form == "optional" else [])
        if type.plain != NUMBER:
            self._types.add(seen_type(type, self._machine.words))
        elif _is_wide(bounds := scalar(shape)):
            self.has_runs = True
            self._signs.update(map(_digit, "-0123456789"))
        else:
            self._numbers.update(range(bounds.low, bounds.high + 1))

    def _spell(self, value: Value, type: Type, shape: Shape) -> tuple[int, ...]:
        if type.form == "many":
            begin = (self._places["begin"],) if type.inner.form == "many" else ()
            items = sorted(self._spell(item, type.inner, collection(shape).item) for item in value)
            return (*(action for item in items for action in (*begin, *item)), DONE)
        if type.form == "tuple":
            runs = map(self._spell, type.unpacked(value), type.parts, map(_bounds, type.digits))
            return tuple(action for run in runs for action in run)
        if type.form == "optional" and value == none_of(type):
            return (self._places["none"],)
        if type.plain != NUMBER:
            return (self._first[seen_type(type, self._machine.words)] + value,)
        if _is_wide(scalar(shape)):
            return (*(self._places[_digit(mark)] for mark in str(int(value))), DONE)
        return (self._places[str(int(value))],)


def _bounds(digit: Digit) -> Scalar:
    return Scalar(digit.offset + (digit.none is not None), digit.offset + digit.radix - 1)


def _is_wide(bounds: Scalar) -> bool:
    return bounds.high - bounds.low > _MOST_NUMBERS


def _digit(mark: str) -> str:
    return "minus" if mark == "-" else f"digit {mark}"
