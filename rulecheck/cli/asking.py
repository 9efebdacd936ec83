"""Asks a person at the terminal for a pick."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from rulecheck.diagnostics import listing, printable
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
        chosen = _more(out, list(picks), chosen)
    return picks[chosen]


def _parts(engine: Engine, position: Position, pick: Value) -> _Parts:
    type, words = engine.pauses[position[0]].type, engine.machine.words
    if type.form != "tuple" or pick is None:
        return (_Part(pick, spell(engine.name(position, pick)), engine.show(position, pick)),)
    parts = zip(type.unpacked(pick), type.parts, strict=True)
    return tuple(_Part(part, spell(words.name(part, kind)), words.show(part, kind)) for part, kind in parts)


def _more(out: Console, picks: list[_Parts], chosen: _Parts) -> _Parts:
    """What has been chosen after one more answer."""

    done = len(chosen)
    fitting = [pick for pick in picks if pick[:done] == chosen]
    offered = list(dict.fromkeys(pick[done] for pick in fitting))
    is_numbered = not any(_plain(part.name).lstrip("-").isdecimal() for part in offered)
    labels = [f"{number}) " * is_numbered + part.shown for number, part in enumerate(offered, 1)]
    more = [f"and {len(labels) - _MOST_LISTED} more"] if len(labels) > _MOST_LISTED else []
    out.print(Columns([Text(printable(label)) for label in labels[:_MOST_LISTED] + more], padding=(0, 3)))
    answers: dict[str, _Parts] = {"back": chosen[:-1]} if chosen else {}
    for rest, start in ((picks, 0), (fitting, done)) if chosen else ((picks, 0),):
        answers |= {_plain(text): parts for text, parts in _several(rest, start)}
    answers |= {_plain(part.shown): (*chosen, part) for part in offered}
    answers |= {str(number): (*chosen, part) for number, part in enumerate(offered, 1) if is_numbered}
    answers |= {_plain(part.name): (*chosen, part) for part in offered}
    while (answer := _plain(out.input("> "))) not in answers:
        if answer in ("quit", "q"):
            raise EOFError
        if len(meant := _meant(answer, offered)) == 1:
            return (*chosen, meant[0])
        if meant:
            say(out, f"That could be {listing((part.shown for part in meant[:_MOST_LISTED]), 'or')}.")
            continue
        ways = f"{'a number or ' * is_numbered}an option's name, {'`back` ' * bool(chosen)}or `quit`"
        say(out, f"That is not an option. Type {ways}.")
    return answers[answer]


def _plain(text: str) -> str:
    """One form for the ways in which a pick may be typed: in any case, with or without brackets."""
    return " ".join(text.casefold().translate(str.maketrans('[](),"', "      ")).split())


def _meant(answer: str, offered: list[_Part]) -> list[_Part]:
    """The options with these words in any order, or else the single values that have them among others."""
    typed = Counter(answer.split())
    forms = [(part, Counter(_plain(text).split())) for part in offered for text in (part.name, part.shown)]
    found = [part for part, words in forms if words == typed]
    # A number alone is a slip in the list's numbers, and part of a collection is another collection.
    if not found and answer and not answer.isdecimal():
        found = [part for part, words in forms if typed <= words and not isinstance(part.value, tuple)]
    return list(dict.fromkeys(found))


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
