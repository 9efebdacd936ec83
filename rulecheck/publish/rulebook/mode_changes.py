"""Works out what each optional mode adds to the basic game, and which steps it changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from textwrap import shorten

from markupsafe import Markup

from rulecheck.publish.rulebook.endings import Endings
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.instructions import Instruction, all_of
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.steps import Lister
from rulecheck.publish.text.markup import text
from rulecheck.syntax import nodes as n

_LONGEST_QUOTE = 48
PARTS = {Phase.SET_UP: "Setting up", Phase.PLAY: "How to play", Phase.END: "Ending and scoring"}


@dataclass
class Changes:
    steps: list[Instruction] = field(default_factory=list)
    see: list[Markup] = field(default_factory=list)
    """What it changes behind prose. The option's own prose is taken to say how."""


def changes(basic: Entries, mode: Entries, shared: Sequence[n.Declaration], has_prose: bool) -> Changes:
    """`shared` are the rules and terms that both use. `has_prose` says whether the option has some."""
    found = Changes()
    for phase, title in PARTS.items():
        old, new = (phase_steps(entries, phase) for entries in (basic, mode))
        found.steps += _differences(Markup("“{}”").format(title), old, new)
    if (stop := Endings(mode).stop()) != Endings(basic).stop():
        found.steps += stop
    for node in shared:
        assert isinstance(node, n.NamedDeclaration)
        if _code(basic, node) == _code(mode, node):
            continue
        before, after = basic.of(node), mode.of(node)
        link = basic.voice.link(node.name.word, before.title)
        if differences := list(_differences(link, before.steps, after.steps)):
            found.steps += differences
        elif has_prose and (before.prose or before.steps):
            found.see.append(link)
        else:
            found.steps.append(_retold(mode, node, after, link))
    return found


def phase_steps(entries: Entries, phase: Phase) -> list[Instruction]:
    steps = entries.lister.steps(entries.outline.steps[phase])
    if phase is not Phase.SET_UP:
        return steps
    zones = (zone for zone in entries.game.all(n.Zone) if zone.initial and not zone.is_unlisted)
    wanted = (zone for zone in zones if zone in entries.scope.used or not entries.outline.is_used(zone))
    return [*(entries.lister.english(entries.voice.stocking(zone)) for zone in wanted), *steps]


def _code(entries: Entries, node: n.Node) -> list[object]:
    """What is live. A settled test is a new node in each voice, so those go by their values."""
    return [each.value if isinstance(each, n.Literal) else each for each in entries.voice.walk(node)]


def _retold(mode: Entries, node: n.Declaration, entry: Entry, link: Markup) -> Instruction:
    if isinstance(node, n.Rule):
        words = Markup("In place of {}:").format(link)
        return Instruction(words, words, Lister(mode.voice, uses_prose=False).steps(node.body.statements))
    assert isinstance(node, n.Define | n.Let)
    words = Markup("In place of {}: {}").format(
        link, entry.english or mode.voice.html(mode.voice.meaning(node))
    )
    return Instruction(words, words)


def _opening(step: Instruction) -> str:
    return shorten(step.brief.striptags(), _LONGEST_QUOTE, placeholder=" …").rstrip(".:")


def _said(step: Instruction) -> tuple[Markup, ...]:
    return tuple(each.brief for each in all_of([step]))


def _differences(where: Markup, old: list[Instruction], new: list[Instruction]) -> Iterator[Instruction]:
    matcher = SequenceMatcher(None, list(map(_said, old)), list(map(_said, new)), autojunk=False)
    for action, start, end, first, last in matcher.get_opcodes():
        if action == "equal":
            continue
        if action == "replace" and end - start == last - first == 1 and old[start].brief == new[first].brief:
            inside = Markup("step {} of {}").format(start + 1, where) if len(old) > 1 else where
            if old[start].inner and not old[start].inner[0].is_choice:
                yield from _differences(inside, old[start].inner, new[first].inner)
                continue
        steps = f"step {end}" if end - start == 1 else f"steps {start + 1} to {end}"
        if action == "delete":
            how = f"leave out {steps} (“{_opening(old[start])}”)."
        elif action == "replace":
            how = f"in place of {steps}:" if len(old) > 1 else "do this instead:"
        else:
            how = f"after step {start}:" if start else "begin with this:" if old else "do this:"
        words = Markup("In {}, {}").format(where, text(how))
        yield Instruction(words, words, new[first:last])
