"""Sets of small numbers, held in a few locals. What is known at compile time costs no code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

from rulecheck.wasm import text as w

MOST_BITS = 384
_FULL = (1 << 64) - 1
Word = int | str
"""A constant, or the reading of a local that is not set again."""


@dataclass(frozen=True)
class Bits:
    words: tuple[Word, ...]
    bound: int
    """A superset, as the bits of one number."""

    def word(self, place: int) -> Word:
        return self.words[place] if 0 <= place < len(self.words) else 0

    @property
    def is_const(self) -> bool:
        return all(isinstance(word, int) for word in self.words)


def known(bits: int) -> Bits:
    return Bits(tuple(bits >> start & _FULL for start in range(0, bits.bit_length(), 64)), bits)


def bits_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def members(bits: int) -> list[int]:
    return [number for number, digit in enumerate(reversed(bin(bits))) if digit == "1"]


def words_in(bound: int) -> int:
    return (bound.bit_length() + 63) // 64


EMPTY = known(0)


class Namer(Protocol):
    def local(self) -> str: ...

    def label(self) -> str: ...


class BitWriter:
    """Adds the statements that work its results out to `code`."""

    def __init__(self, function: Namer) -> None:
        self._f = function
        self.code: list[str] = []
        self.kept: dict[object, Bits] = {}
        """Sets that the statements so far have left in locals, by what they are."""
        self._preheader: tuple[list[str], dict[object, Bits]] | None = None

    @contextmanager
    def apart(self, goes_on: bool = False) -> Iterator[list[str]]:
        """Collects statements separately. They may use what is `kept` only if they go on from here."""
        outer = self.code, self.kept
        self.code, self.kept = [], dict(self.kept) if goes_on else {}
        yield self.code
        self.code, self.kept = outer

    @contextmanager
    def looping(self) -> Iterator[list[str]]:
        """Around the writing of a loop. Gives the statements to put before it, which `once` adds to."""
        if self._preheader:
            yield []
            return
        self._preheader = [], {}
        yield self._preheader[0]
        self._preheader = None

    @contextmanager
    def in_another_state(self) -> Iterator[None]:
        outer, self._preheader = self._preheader, None
        yield
        self._preheader = outer

    def once(self, key: object, is_fixed: bool, make: Callable[[], Bits]) -> Bits:
        """A set that is quick and safe to work out. If it is fixed by the state, no loop repeats the work."""
        if key not in self.kept and is_fixed and self._preheader:
            code, hoisted = self._preheader
            if key not in hoisted:
                with self.apart() as own:
                    hoisted[key] = make()
                code += own
            return hoisted[key]
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    def is_hoisted(self, bits: Bits) -> bool:
        return self._preheader is not None and bits in self._preheader[1].values()

    def held(self, value: str) -> str:
        self.code.append(w.put(name := self._f.local(), value))
        return w.get(name)

    def made(self, bound: int, word: Callable[[int], Word]) -> Bits:
        """`word` must set no bit beyond the bound."""
        words = [word(place) if bound >> 64 * place & _FULL else 0 for place in range(words_in(bound))]
        # A constant set is taken to be its bound.
        bound &= sum((x if isinstance(x, int) else _FULL) << 64 * place for place, x in enumerate(words))
        return Bits(
            tuple(x if isinstance(x, int) or x.startswith("(local.get") else self.held(x) for x in words),
            bound,
        )

    def both(self, a: Bits, b: Bits) -> Bits:
        for one, other in ((a, b), (b, a)):
            if other.is_const and one.bound & other.bound == one.bound:
                return one
        return self.made(a.bound & b.bound, lambda place: _op("and", a.word(place), b.word(place)))

    def either(self, *sets: Bits) -> Bits:
        bound = reduce(int.__or__, (each.bound for each in sets), 0)
        return self.made(
            bound, lambda place: reduce(lambda x, s: _op("or", x, s.word(place)), sets, _NOTHING)
        )

    def without(self, a: Bits, b: Bits) -> Bits:
        if not a.bound & b.bound:
            return a
        bound = a.bound & ~b.bound if b.is_const else a.bound
        return self.made(bound, lambda place: _op("and", a.word(place), _op("xor", b.word(place), _FULL)))

    def moved(self, bits: Bits, by: int, within: int) -> Bits:
        """Each member plus `by`, if that is among `within`."""
        (whole, part), limit = divmod(by, 64), known(within)
        bound = bits.bound << by if by >= 0 else bits.bound >> -by

        def word(place: int) -> Word:
            carried = _op("shr_u", bits.word(place - whole - 1), 64 - part) if part else 0
            shifted = _op("or", _op("shl", bits.word(place - whole), part), carried)
            return (
                _op("and", shifted, limit.word(place)) if (bound & ~within) >> 64 * place & _FULL else shifted
            )

        return self.made(bound & within, word)

    def everywhere(self, test: str, bound: int) -> Bits:
        """All of the bound if the test holds, and otherwise nothing."""
        ones, limit = self.held(w.op("sub", 0, w.number(test))), known(bound)
        return self.made(bound, lambda place: _op("and", ones, limit.word(place)))

    def single(self, number: str, bound: int) -> Bits:
        item = self.held(number)
        bit = w.op("shl", 1, item)
        if words_in(bound) == 1:
            return self.made(bound, lambda _: bit)
        return self.made(bound, lambda place: w.select(w.op("eq", w.op("shr_u", item, 6), place), bit, 0))

    def from_on(self, number: str, bound: int) -> Bits:
        """Those of the bound that are no less than a number."""
        start, limit = self.held(number), known(bound)

        def word(place: int) -> Word:
            ones = w.select(w.op("le_s", start, 64 * place), _FULL, w.op("shl", _FULL, start))
            return _op("and", w.select(w.op("lt_s", start, 64 * place + 64), ones, 0), limit.word(place))

        return self.made(bound, word)

    def loaded(self, address: int, offset: str | None, bound: int) -> Bits:
        return self.made(bound, lambda place: w.load(8, address + 8 * place, offset))

    def is_filled(self, bits: Bits) -> str:
        return w.op("ne", reduce(lambda x, y: _op("or", x, y), bits.words, _NOTHING), 0)

    def has(self, bits: Bits, number: str) -> str:
        """For any number at all."""
        item, word = self.held(number), _NOTHING
        for place, each in enumerate(bits.words):
            word = w.select(w.op("eq", w.op("shr_u", item, 6), place), each, word)
        return w.op("and", w.op("shr_u", word, item), 1)

    def count(self, bits: Bits) -> str:
        return reduce(lambda total, word: w.op("add", total, w.op("popcnt", word)), bits.words, w.const(0))

    def lowest(self, bits: Bits, otherwise: int) -> str:
        found = w.const(otherwise)
        for place, word in reversed(list(enumerate(bits.words))):
            found = w.select(w.op("ne", word, 0), w.op("add", w.op("ctz", word), 64 * place), found)
        return found

    def nth(self, bits: Bits, number: str) -> str:
        """The member that has so many below it."""
        left, word, start = self.held(number), bits.word(0), _NOTHING
        for place in range(1, len(bits.words)):
            passed = self.held(w.op("sub", left, w.op("popcnt", word)))
            is_later = f"(i32.and {w.op('ge_s', passed, 0)} {w.op('eq', start, 64 * place - 64)})"
            left, word, start = (
                self.held(w.select(is_later, later, same))
                for later, same in ((passed, left), (bits.word(place), word), (64 * place, start))
            )
        return w.op("add", start, w.call("nth_bit", word, left))

    def each(self, bits: Bits, write: Callable[[str], str]) -> str:
        """A loop over the members, in rising order."""
        if not bits.bound:
            return ""
        (word, *later), start, item, again = (
            [self._f.local() for _ in bits.words],
            self._f.local(),
            self._f.local(),
            self._f.label(),
        )
        code = "".join(map(w.put, [word, *later], bits.words)) + w.put(start, 0)
        body = w.put(item, w.op("add", w.get(start), w.op("ctz", w.get(word))))
        body += w.put(word, w.op("and", w.get(word), w.op("sub", w.get(word), 1)))
        with self.looping() as before:
            body += write(w.get(item))
        code += "".join(before)
        loop = w.repeat(self._f.label(), w.op("ne", w.get(word), 0), body)
        if not later:
            return code + loop
        is_more = w.op("ne", reduce(lambda x, y: w.op("or", x, y), map(w.get, later)), 0)
        onward = "".join(map(w.put, [word, *later], [*map(w.get, later), w.const(0)])) + w.bump(start, 64)
        return f"{code} (loop {again} {loop} {w.when(is_more, f'{onward} (br {again})')})"

    def merged(self, ways: Sequence[tuple[list[str], Sequence[Bits]]]) -> list[Bits]:
        """The sets that whichever of these ran has left. It adds to the statements of each."""
        found = []
        for sets in zip(*(results for _, results in ways), strict=True):
            if len(set(sets)) == 1 and sets[0].is_const:
                found.append(sets[0])
                continue
            variable = BitVariable(self._f, reduce(int.__or__, (each.bound for each in sets)))
            for (code, _), each in zip(ways, sets, strict=True):
                code.append(variable.set(each))
            found.append(variable.value)
        return found


class BitVariable:
    def __init__(self, function: Namer, bound: int) -> None:
        self._names = [function.local() for _ in range(words_in(bound))]
        self.value = Bits(tuple(map(w.get, self._names)), bound)
        """It follows the variable, so use it at once, or only after the last change."""

    def set(self, bits: Bits) -> str:
        return "".join(w.put(name, bits.word(place)) for place, name in enumerate(self._names))

    def add(self, bits: Bits) -> str:
        return "".join(
            w.put(name, _op("or", w.get(name), bits.word(p))) for p, name in enumerate(self._names)
        )


_NOTHING: Word = 0
_FOLDED: dict[str, Callable[[int, int], int]] = {
    "and": int.__and__,
    "or": int.__or__,
    "xor": int.__xor__,
    "shl": int.__lshift__,
    "shr_u": int.__rshift__,
}


def _op(name: str, a: Word, b: Word) -> Word:
    if isinstance(a, int) and isinstance(b, int):
        return _FOLDED[name](a, b) & _FULL
    if name == "and":
        return 0 if 0 in (a, b) else b if a == _FULL else a if b == _FULL else w.op(name, a, b)
    if b == 0 or a == 0:
        return a if b == 0 or name in ("shl", "shr_u") else b
    return w.op(name, a, b)
