"""Boils a rulebook down to what fits on one printed page."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from rulecheck.publish.rulebook.cards import Face
from rulecheck.publish.rulebook.components import Component, Number
from rulecheck.publish.rulebook.entries import Entry
from rulecheck.publish.rulebook.steps import Instruction
from rulecheck.publish.text.markup import plain_lines, text

# Three columns of 8-point type on A4 or Letter paper, with some room to spare.
_ROOM = 205
_LETTERS_IN_A_LINE = 44
_HEADING, _PICTURE = 2.5, 4.5
_DEEPEST = 5


@dataclass(frozen=True)
class Line:
    html: Markup
    depth: int = 0
    is_picture: bool = False

    @property
    def height(self) -> float:
        letters = len(Markup(re.sub("<svg.*?</svg>", "", self.html)).striptags())
        lines = 1.25 + letters // (_LETTERS_IN_A_LINE - (9 if self.is_picture else 3 * self.depth))
        return max(_PICTURE, lines) if self.is_picture else lines


@dataclass
class Section:
    title: str
    lines: list[Line]
    rank: int
    share: int
    """The lines that it may take before the sections after it have had theirs."""
    shown: list[Line] = field(default_factory=list)


def fitted(sections: list[Section]) -> list[Section]:
    """Each section gets its share, the neediest first, and then what is left over."""
    room = float(_ROOM)
    for is_shared in (True, False):
        for section in sorted(sections, key=lambda section: section.rank):
            allowed = min(room, section.share) if is_shared else room
            for line in section.lines[len(section.shown) :]:
                height = line.height + (0 if section.shown else _HEADING)
                if height > allowed:
                    break
                section.shown.append(line)
                allowed, room = allowed - height, room - height
    return [section for section in sections if section.shown]


def _step_lines(steps: Iterable[Instruction], depth: int) -> Iterator[Line]:
    for step in steps:
        yield Line(step.brief, depth)
        yield from _step_lines(step.inner, min(depth + 1, _DEEPEST))


class Digest:
    """Tells each entry once: in place of the first step that only names it, or else after the steps."""

    def __init__(self, entries: Iterable[Entry], has_steps: bool) -> None:
        self._untold = {entry.anchor: list(_entry_lines(entry, has_steps)) for entry in entries}

    def steps(self, steps: Iterable[Instruction], depth: int = 0) -> list[Line]:
        lines = []
        for step in steps:
            told = self._untold.pop(step.runs, None) or [Line(step.brief)]
            lines += [replace(line, depth=min(depth + line.depth, _DEEPEST)) for line in told]
            lines += self.steps(step.inner, depth + 1)
        return lines

    def rest(self, entries: Iterable[Entry]) -> list[Line]:
        return [line for entry in entries for line in self._untold.pop(entry.anchor, [])]


def _entry_lines(entry: Entry, has_steps: bool) -> Iterator[Line]:
    """The summary of its prose. If it has none, then with `has_steps` its steps."""
    told = entry.brief or (entry.english if entry.kind == "term" else Markup())
    inner = list(_prose_lines(entry.steps))
    if entry.picture:
        if entry.brief or has_steps:
            words = Markup("<span>{} {}</span>").format(_title(entry), told)
            yield Line(entry.picture + words, is_picture=True)
    elif (told or inner) and entry.kind in ("rule", "term") and not entry.is_storage:
        yield Line(_title(entry) + " " + told)
        yield from inner
    elif has_steps and entry.steps:
        yield Line(_title(entry))
        yield from _step_lines(entry.steps, 1)


def _prose_lines(steps: list[Instruction]) -> Iterator[Line]:
    """A menu is given whole or not at all."""
    for step in steps:
        if step.is_prose or (step.is_choice and any(other.is_prose for other in steps)):
            yield Line(step.brief, 1)
        yield from (Line(line.html, min(2, line.depth + step.is_prose)) for line in _prose_lines(step.inner))


def card_lines(faces: Iterable[Face]) -> Iterator[Line]:
    for face in faces:
        link = Markup('<strong><a href="index.html#{}">{}</a>:</strong> ').format(
            face.anchor, text(face.look.label)
        )
        if face.text:
            yield Line(link + text(" ".join(plain_lines(face.text))))
        elif face.effects and face.effects.steps:
            yield Line(link)
            yield from _step_lines(face.effects.steps, 1)


def number_lines(numbers: Iterable[Number]) -> Iterator[Line]:
    for number in numbers:
        yield Line(_title(number.entry) + " " + (text(number.others) if number.others else number.value))


def option_lines(options: Iterable[Number]) -> Iterator[Line]:
    for option in options:
        yield Line(
            _title(option.entry) + " " + (option.entry.brief or text(f"{option.others}.".capitalize()))
        )


def die_lines(dice: Iterable[Component]) -> Iterator[Line]:
    return (
        Line(Markup("<span>{}{}</span>").format(_title(die.entry), die.picture), is_picture=True)
        for die in dice
    )


def _title(entry: Entry) -> Markup:
    link = Markup('<a href="index.html#{}">{}</a>').format(entry.anchor, text(entry.title))
    return Markup("<strong>{}{}:</strong>").format(link, Markup("&#42;") * entry.is_assumed)
