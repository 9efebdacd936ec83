"""Boils a rulebook down to one printed page, by leaving out the least important things whole."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import ceil

from markupsafe import Markup

from rulecheck.diagnostics import listing
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.english.places import is_pawn
from rulecheck.publish.rulebook import settings
from rulecheck.publish.rulebook.components import Box, Component
from rulecheck.publish.rulebook.endings import Endings
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.figures import breadth, image
from rulecheck.publish.rulebook.instructions import Instruction, all_of, line
from rulecheck.publish.rulebook.mode_changes import phase_steps
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.pictures import painted
from rulecheck.publish.rulebook.scenes import LYING, is_listed
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER

# Three columns of 8-point type on A4 or Letter paper, with some room to spare. Widths are in ems.
_ROOM, _COLUMN, _INDENT = 206, 24, 1.3
_HEADING, _GAP, _PIXELS_IN_A_LINE = 2.3, 0.15, 21
_MOST_NAMED = 12


@dataclass(eq=False)
class Item:
    """One thing that is given whole or not at all."""

    title: str
    forms: list[tuple[float, list[Instruction]]]
    """The ways to give it, from the shortest, each with its rank. The lowest ranks go in first."""
    anchor: str = ""
    shown: list[Instruction] = field(default_factory=list)


@dataclass
class Section:
    title: str
    items: list[Item]
    is_ordered: bool = False

    @property
    def shown(self) -> list[Instruction]:
        return [step for item in self.items for step in item.shown]


def _height(steps: Iterable[Instruction], depth: int = 1) -> float:
    total = 0.0
    for step in steps:
        room = max(_COLUMN - _INDENT * depth, _COLUMN / 4)
        total += ceil(breadth(step.html.striptags(), 1) / room) + _GAP + _height(step.inner, depth + 1)
        sizes = re.findall(r"viewBox=&#34;0 0 \d+ (\d+)", step.picture)
        total += sum(int(size) / _PIXELS_IN_A_LINE + 1 for size in sizes)
    return total


def _brief(steps: Iterable[Instruction]) -> list[Instruction]:
    """A rule that a step runs is told there only if that is the whole of it."""
    return [
        replace(
            step, html=step.brief + " " + step.gist * step.is_whole, gist=Markup(), inner=_brief(step.inner)
        )
        for step in steps
    ]


def _title(name: str, anchor: str, is_assumed: bool = False) -> Markup:
    return Markup('<strong><a href="#{}">{}</a>{}:</strong> ').format(anchor, text(name), "*" * is_assumed)


def _lead(entry: Entry) -> Markup:
    return _title(entry.title, entry.anchor, entry.is_assumed)


def _is_obvious(entry: Entry) -> bool:
    """Whether its prose says hardly more than its name."""
    said, name = re.findall(r"\w+", entry.brief.striptags().lower()), entry.title.lower().split()
    return set(name) <= set(said) and len(said) <= len(name) + 2


class Reference:
    def __init__(self, entries: Entries, modes: Modes) -> None:
        self._entries, self._game, self._outline = entries, entries.game, entries.outline
        self._used = modes.basic.used
        self._depths = self._outline.depths()
        opening = prose_html(self._game, self._game.all(n.Title)[0].prose, is_noted=False)
        self.aim = Markup(opening.partition("</p>")[0].removeprefix("<p>") if opening[:3] == "<p>" else "")
        components = [c for c in Box(entries, modes, draws_boards=False).components() if not modes.of(c.node)]
        self._all = list(self._sections(components))
        self._in_steps: set[str] = set()
        """The anchors of the rules that some step gives in full."""
        self._fit()
        self.sections = [section for section in self._all if section.shown]

    @property
    def left_out(self) -> list[str]:
        items = (item for section in self._all for item in section.items)
        titles = [item.title for item in items if not item.shown and item.anchor not in self._in_steps]
        more = len(titles) - _MOST_NAMED
        return [*titles[:_MOST_NAMED], f"{more} more"] if more > 1 else titles

    def _sections(self, components: list[Component]) -> Iterator[Section]:
        entries, outline = self._entries, self._outline
        set_up, play, end = (phase_steps(entries, phase) for phase in Phase)
        turn = entries.of(outline.turn) if outline.turn in self._used and outline.turn else None
        yield Section("On the board at first", list(self._boards()))
        yield self._steps("Setting up", 1.2, _brief(self._opened(set_up)))
        yield Section("On the table", list(self._table()))
        yield self._steps("How play goes", 0, _brief(play))
        if turn:
            yield self._steps(turn.title, 0.1, _brief(turn.steps))
        chapters = [chapter for phase in (Phase.SET_UP, Phase.PLAY) for chapter in outline.chapters[phase]]
        told = [node for chapter in chapters for node in chapter.entries if node is not outline.turn]
        told += [node for node in self._game.all(n.Pattern) if node not in outline.placed]
        yield Section("Rules in brief", list(self._rules(told)))
        for component in components:
            yield from self._cards(component)
        closing = _brief([*Endings(entries).early(), *Endings(entries).stop(), *self._opened(end)])
        scoring = [node for chapter in outline.chapters[Phase.END] for node in chapter.entries]
        ending = [Item("The end", [(0.2, closing)])] * bool(closing)
        yield Section("The end", [*ending, *self._rules(scoring, nearest=1)])
        dice = [component for component in components if isinstance(component.node, n.Die)]
        yield Section(
            "Dice", [Item(d.entry.title, [(5, [line(_lead(d.entry), picture=d.picture)])]) for d in dice]
        )
        yield Section("Numbers", list(self._numbers()))
        yield Section("Options", list(map(self._option, self._game.all(n.Option))))

    def _steps(self, title: str, rank: float, steps: list[Instruction]) -> Section:
        return Section(title, [Item(title, [(rank, steps)])] * bool(steps), is_ordered=len(steps) > 1)

    def _opened(self, steps: list[Instruction]) -> list[Instruction]:
        """A step that does nothing but name a rule is given that rule's steps."""
        rules = {self._entries.of(rule).anchor: rule for rule in self._game.all(n.Rule) if rule in self._used}
        for step in steps:
            entry = self._entries.of(rules[step.runs]) if step.runs in rules else None
            if entry and entry.steps and step.html.striptags() == f"{entry.title}.":
                step.gist, step.inner, step.is_whole = entry.brief, entry.steps, True
        return steps

    def _boards(self) -> Iterator[Item]:
        """What is there before the steps of the set-up, which do not mention it."""
        game, voice = self._game, self._entries.voice
        for node in self._game.all(n.State):
            if node not in self._used or not is_listed(game, node.name.word):
                continue
            symbol, entry = game.meanings[node.name], self._entries.of(node)
            if node.initial in game.pictures and node.visibility is n.Visibility.PUBLIC:
                picture = image(painted(voice.variants.parts(), symbol, node.initial), "start")
                yield Item(entry.title, [(2.7, [line(_lead(entry), picture=picture)])])
            elif is_pawn(game, symbol) and not self._entries.is_placed_later(node):
                yield Item(entry.title, [(1.3, [line(voice.html(voice.storage(node)))])])

    def _table(self) -> Iterator[Item]:
        """How the zones lie, and the counts that do not start at 0."""
        game, voice = self._game, self._entries.voice
        stored = [d for d in game.declarations if isinstance(d, n.Zone | n.State) and d in self._used]
        stored = [node for node in stored if is_listed(game, node.name.word)]
        lines = [
            f"{lying.capitalize()}: {listing(names)}."
            for visibility, lying in LYING.items()
            if (
                names := [
                    words_of(z.name.word)
                    for z in stored
                    if isinstance(z, n.Zone) and z.visibility is visibility
                ]
            )
        ]
        for node in stored:
            is_count = isinstance(node, n.State) and game.meanings[node.name].type == NUMBER
            if is_count and isinstance(node, n.State) and voice.figure(node.initial) not in (None, "0"):
                lines.append(voice.storage(node))
        if lines:
            yield Item("On the table", [(2.6, [line(voice.html(words)) for words in lines])])

    def _rules(self, nodes: list[n.Declaration], nearest: int | None = None) -> Iterator[Item]:
        """A rule is given by all its prose, and with its steps too if there is room."""
        in_turn = self._outline.uses(self._outline.turn) if self._outline.turn else []
        for node in nodes:
            is_wanted = node in self._used or (
                isinstance(node, n.Pattern) and not self._outline.is_used(node)
            )
            if not is_wanted or isinstance(node, n.Zone | n.State | n.Note):
                continue
            entry, depth = self._entries.of(node), self._depths.get(node, 4)
            depth = min(depth, nearest or depth)
            lead = _lead(entry) + (entry.brief or (Markup() if entry.steps else entry.english))
            forms = (
                [(0.4 + 0.6 * depth + 6 * _is_obvious(entry), [line(lead)])]
                if entry.brief or not entry.steps
                else []
            )
            if entry.steps or entry.picture:
                # Steps that prose sums up are the first to go, unless the turn runs them itself.
                rank = 1.4 if entry.picture else 2.1 if node in in_turn else depth + (6 if forms else 0.9)
                forms = [(min(rank, first), form) for first, form in forms]
                forms.append((rank, [line(lead, _brief(entry.steps), entry.picture)]))
            yield Item(entry.title, forms if entry.brief or not entry.picture else forms[-1:], entry.anchor)

    def _cards(self, component: Component) -> Iterator[Section]:
        """All the cards of a kind, or none."""
        lines = [
            line(_title(card.name, card.anchor) + (card.text or card.notes), _brief(steps))
            for card in component.cards
            if (steps := card.effects.steps if card.effects else []) or card.text or card.notes
        ]
        if lines:
            is_cards = isinstance(component.node, n.Members) and component.node.are_cards
            title = f"What each {component.entry.title.lower()} does"
            # A card has its text on it, and any other value has it only here.
            yield Section(title, [Item(title, [(3 if is_cards else 1.4, lines)])])

    def _numbers(self) -> Iterator[Item]:
        for node in self._game.all(n.Let):
            if node in self._used and self._outline.is_number(node):
                found = settings.number(self._entries, node)
                if found.others or found.entry.prose:
                    told = _lead(found.entry) + found.value
                    told += Markup(" <em>({})</em>").format(text(found.others)) if found.others else ""
                    yield Item(found.entry.title, [(1 if found.others else 6, [line(told)])])

    def _option(self, node: n.Option) -> Item:
        found = settings.option(self._entries, node)
        told = found.entry.brief or text(f"{capitalised(found.others)}.")
        told += Markup(" Normally {}.").format(found.value) * (found.value != "off")
        return Item(found.entry.title, [(7, [line(_lead(found.entry) + told)])])

    def _fit(self) -> None:
        room: float = _ROOM - 3 * ceil(breadth(self.aim.striptags(), 1) / (3 * _COLUMN))
        offers = [(rank, s, item, form) for s in self._all for item in s.items for rank, form in item.forms]
        for _, section, item, form in sorted(offers, key=lambda offer: offer[0]):
            cost = _height(form) - _height(item.shown) + _HEADING * (not section.shown)
            if cost > room or item.anchor in self._in_steps:
                continue
            item.shown, room = form, room - cost
            self._in_steps.update(step.runs for step in all_of(form) if step.is_whole)
            for _, _, other, _ in offers:
                if other.anchor in self._in_steps:
                    other.shown, room = [], room + _height(other.shown)
