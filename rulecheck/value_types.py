"""Types as the checker sees them. Bounds depend on the configuration, so every range is just a number."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Digit(NamedTuple):
    """A value is its digit plus `offset`, except that 0 stands for `none` if there is one."""

    offset: int
    radix: int
    none: int | None


@dataclass(frozen=True)
class Type:
    form: Literal["number", "bool", "named", "optional", "many", "tuple", "unknown"]
    name: str = ""
    parts: tuple["Type", ...] = ()
    digits: tuple[Digit, ...] = ()
    """A tuple is the pick of a choice in parts. It is one number, with a digit for each part.

    With no digits, it is the parts themselves, as a player sees them.
    """

    def unpacked(self, number: int | tuple[int, ...]) -> list[int]:
        if isinstance(number, tuple):
            return list(number)
        values = []
        for digit in reversed(self.digits):
            number, place = divmod(number, digit.radix)
            values.append(digit.none if place == 0 and digit.none is not None else place + digit.offset)
        return values[::-1]

    @property
    def inner(self) -> "Type":
        return self.parts[0] if self.parts else UNKNOWN

    @property
    def depth(self) -> int:
        """How many collections lie one inside another."""
        return 1 + self.inner.depth if self.form == "many" else 0

    @property
    def plain(self) -> "Type":
        """The same type, without `none`."""
        return self.inner if self.form == "optional" else self

    @property
    def written(self) -> str:
        """The name, as a designer writes it."""
        return "Compass" if self == COMPASS else self.name

    @property
    def is_settled(self) -> bool:
        return self.form != "unknown" and all(part.is_settled for part in self.parts)

    def __str__(self) -> str:
        if self.form == "optional":
            return f"{self.inner} or none" if self.inner.is_settled else "none"
        if self.form == "many":
            return f"a collection of {self.inner.plural}" if self.inner.is_settled else "a collection"
        if self == COMPASS:
            return "a `Compass` point"
        article = "an" if self.name[:1] in "AEIOaeio" else "a"
        return {"number": "a number", "bool": "true or false", "named": f"{article} `{self.name}`"}.get(
            self.form, "a value"
        )

    @property
    def plural(self) -> str:
        if self.form == "optional":
            return f"{self.inner.plural} or none"
        words = {"number": "numbers", "bool": "true-or-false values", "many": "collections"}
        return words.get(self.form, f"`{self.written}`")


def named(name: str) -> Type:
    return Type("named", name)


def optional(inner: Type) -> Type:
    return inner if inner.form == "optional" else Type("optional", parts=(inner,))


def many(item: Type) -> Type:
    return Type("many", parts=(item,))


NUMBER = Type("number")
BOOL = Type("bool")
PLAYER = named("Player")
DIRECTION = named("Direction")
# A designer may have a `Compass` of their own, but no name with a space.
COMPASS = named("compass point")
# The type of a mistake already reported, and of the items of `[]`. It agrees with everything.
UNKNOWN = Type("unknown")


def common(first: Type, second: Type) -> Type | None:
    """The type that holds the values of both, if there is one."""
    if UNKNOWN in (first, second):
        return second if first == UNKNOWN else first
    if optional(UNKNOWN) in (first, second) and NUMBER in (first.plain, second.plain):
        # Among numbers `none` is stored differently, so it has to be known for one where it is written.
        return None
    if "optional" in (first.form, second.form):
        inner = common(first.plain, second.plain)
        return None if inner is None or inner.form == "many" else optional(inner)
    if first.form == second.form == "many":
        item = common(first.inner, second.inner)
        return None if item is None else many(item)
    if {first, second} == {DIRECTION, COMPASS}:
        return COMPASS
    return first if first == second else None
