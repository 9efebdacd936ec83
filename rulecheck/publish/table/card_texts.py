"""What a card says on the table: its text, or else the English of its effects."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import dropwhile

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.rulebook.instructions import Instruction
from rulecheck.publish.rulebook.steps import Lister
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.cards import block_of, written_on
from rulecheck.publish.text.markup import plain_lines, verbatim
from rulecheck.publish.text.prose import prose_html, sentences
from rulecheck.syntax import nodes as n

Lines = list[tuple[int, str]]
"""Plain text, each line with how far it is indented."""


class CardTexts:
    def __init__(self, parts: Components) -> None:
        self._game, self._settings = parts.game, parts.machine.settings
        self._lister = Lister(Voice(parts.game, settles=False).within(self._settings), uses_prose=False)

    def of_card(self, kind: str, row: n.Row) -> Lines:
        block = block_of(self._game, kind, row.name.word)
        written = _flush(written_on(self._game, kind, row, self._settings))
        return written or [line for each in (block.abilities if block else ()) for line in self.of_line(each)]

    def mentioned(self, label: str) -> Lines:
        """For a value that the rules act on by name, what their prose says where it emphasises that name."""
        marked = Markup("<em>{}</em>").format(verbatim(label))
        lines = (line for html in self._emphatic if marked in html for line in plain_lines(html))
        told = list(
            dropwhile(
                lambda sentence: label not in sentence,
                sentences(next((line for line in lines if label in line), "")),
            )
        )
        if told and told[0].startswith(f"{label}: "):
            return [(0, capitalised(" ".join(told).removeprefix(f"{label}: ")))]
        return [(0, sentence) for sentence in told[:1]]

    @cached_property
    def _emphatic(self) -> list[Markup]:
        nodes = (node for declaration in self._game.declarations for node in declaration.walk())
        proses = (node.prose for node in nodes if isinstance(node, n.Described) and node.prose)
        return [
            prose_html(self._game, prose, self._settings)
            for prose in proses
            if any("*" in part for part in prose.parts if isinstance(part, str))
        ]

    def of_line(self, ability: n.Ability) -> Lines:
        written = _flush(prose_html(self._game, ability.prose, self._settings))
        return written or list(_indented(self._lister.ability(ability), 0))


def _flush(html: Markup) -> Lines:
    return [(0, line) for line in plain_lines(html)]


def _indented(steps: Iterable[Instruction], depth: int) -> Iterator[tuple[int, str]]:
    for step in steps:
        yield depth, step.html.striptags()
        yield from _indented(step.inner, depth + 1)
