"""Asks a person at the terminal for a pick."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from rulecheck.diagnostics import printable
from rulecheck.machine.shapes import Value
from rulecheck.machine.words import spell
from rulecheck.python.engine import Engine, Position
from rulecheck.report.printing import say

_MOST_LISTED = 60


class _Part(NamedTuple):
    """A part of a pick, or the whole of one that has none."""

    value: Value
    name: str
    shown: str


_Parts = tuple[_Part, ...]


def ask(out: Console, engine: Engine, position: Position, options: list[Value]) -> Value:
    """One part at a time, unless several are typed at once. Raises `EOFError` if they quit."""
    pause = engine.pauses[position[0]]
    picks = {_parts(engine, position, pick): pick for pick in options}
    subjects, chosen = pause.subject.split(", "), _Parts()
    while chosen not in picks:
        so_far = f" for {' '.join(part.shown for part in chosen)}" if chosen else ""
        heading = f"{engine.mover(position)}, choose {subjects[len(chosen)]}".rstrip()
        say(out, f"{heading}{so_far}:", "bold")
        chosen = _more(out, list(picks), chosen, has_order=len(subjects) > 1)
    return picks[chosen]


def _parts(engine: Engine, position: Position, pick: Value) -> _Parts:
    type, words = engine.pauses[position[0]].type, engine.machine.words
    if type.form != "tuple" or pick is None:
        return (_Part(pick, spell(engine.name(position, pick)), engine.show(position, pick)),)
    parts = zip(type.unpacked(pick), type.parts, strict=True)
    return tuple(_Part(part, spell(words.name(part, kind)), words.show(part, kind)) for part, kind in parts)


def _more(out: Console, picks: list[_Parts], chosen: _Parts, has_order: bool) -> _Parts:
    """What has been chosen after one more answer."""

    def plain(text: str) -> str:
        """One form for the ways in which a pick may be typed: in any case, with or without brackets."""
        words = text.casefold().translate(str.maketrans('[],"', "    ")).split()
        return " ".join(words if has_order else sorted(words))

    done = len(chosen)
    fitting = [pick for pick in picks if pick[:done] == chosen]
    offered = list(dict.fromkeys(pick[done] for pick in fitting))
    is_numbered = not any(plain(part.name).lstrip("-").isdecimal() for part in offered)
    labels = [f"{number}) " * is_numbered + part.shown for number, part in enumerate(offered, 1)]
    more = [f"and {len(labels) - _MOST_LISTED} more"] if len(labels) > _MOST_LISTED else []
    out.print(Columns([Text(printable(label)) for label in labels[:_MOST_LISTED] + more], padding=(0, 3)))
    answers: dict[str, _Parts] = {"back": chosen[:-1]} if chosen else {}
    for rest, start in ((picks, 0), (fitting, done)) if chosen else ((picks, 0),):
        answers |= {plain(text): parts for text, parts in _several(rest, start)}
    answers |= {plain(part.shown): (*chosen, part) for part in offered}
    answers |= {str(number): (*chosen, part) for number, part in enumerate(offered, 1) if is_numbered}
    answers |= {plain(part.name): (*chosen, part) for part in offered}
    while (answer := plain(out.input("> "))) not in answers:
        if answer in ("quit", "q"):
            raise EOFError
        ways = f"{'a number or ' * is_numbered}an option's name, {'`back` ' * bool(chosen)}or `quit`"
        say(out, f"That is not an option. Type {ways}.")
    return answers[answer]


def _several(picks: list[_Parts], start: int) -> Iterator[tuple[str, _Parts]]:
    """Each way to type two or more parts from `start` on. One that leaves a single option stands for it."""
    begun: dict[_Parts, list[_Parts]] = {}
    for pick in picks:
        for end in range(start + 2, len(pick) + 1):
            begun.setdefault(pick[:end], []).append(pick)
    # Names come last, so that they win over a label with the same words.
    for is_name in (False, True):
        for parts, left in begun.items():
            text = " ".join(part.name if is_name else part.shown for part in parts[start:])
            yield text, left[0] if len(left) == 1 else parts
