"""A step of a rule as the rulebook prints it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from markupsafe import Markup

_LONGEST_REPEATED = 90


@dataclass(frozen=True)
class Decision:
    """A ruling, with its default reading."""

    link: Markup
    answer: str


@dataclass
class Instruction:
    html: Markup
    brief: Markup
    """Without the notes and the links to other rules."""
    inner: list["Instruction"] = field(default_factory=list)
    is_choice: bool = False
    """Whether it is an entry of a menu, and so has no number."""
    picture: Markup = field(default_factory=Markup)
    runs: str = ""
    """The anchor of the rule that it runs, if it has no prose of its own."""
    gist: Markup = field(default_factory=Markup)
    """What that rule is about. A long one is printed only with the first step that runs the rule."""
    is_whole: bool = False
    """Whether that is all that there is to say of the rule."""
    rulings: list[Decision] = field(default_factory=list)

    @property
    def repeats_gist(self) -> bool:
        return len(self.gist.striptags()) <= _LONGEST_REPEATED


def line(html: Markup, inner: Iterable[Instruction] = (), picture: Markup | None = None) -> Instruction:
    return Instruction(html, html, list(inner), picture=picture or Markup())


def joined(first: Instruction, second: Instruction) -> Instruction:
    return replace(second, html=first.html + " " + second.html, brief=first.brief + " " + second.brief)


def all_of(steps: Iterable[Instruction]) -> Iterator[Instruction]:
    """At every depth."""
    for step in steps:
        yield from (step, *all_of(step.inner))


def speak_of(steps: Iterable[Instruction], words: str) -> bool:
    return any(words.lower() in step.brief.striptags().lower() for step in all_of(steps))


def flowing(html: Markup) -> Markup:
    """Prose whose first paragraph, and whose notes, run on from what stands before them."""
    found = re.sub("^<p>(.*?)</p>", r"\1", str(html))
    return Markup(re.sub('<p class="rb-varies">(.*?)</p>', r" <em>(\1)</em>", found))
