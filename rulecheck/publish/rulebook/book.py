"""Puts the rulebook together."""

import re
from collections.abc import Iterable
from functools import cached_property

from markupsafe import Markup

from rulecheck.publish.rulebook import settings
from rulecheck.publish.rulebook.cards import conventions
from rulecheck.publish.rulebook.components import Box
from rulecheck.publish.rulebook.diagram import chart
from rulecheck.publish.rulebook.endings import Endings
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.figures import image
from rulecheck.publish.rulebook.filling import fill_page, unfolded
from rulecheck.publish.rulebook.hosting import host
from rulecheck.publish.rulebook.loose_pieces import loose_pieces
from rulecheck.publish.rulebook.mode_changes import phase_steps
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.opening import Opening
from rulecheck.publish.rulebook.outline import OTHER_RULES, Phase, is_named_after
from rulecheck.publish.rulebook.scenes import is_listed
from rulecheck.publish.rulebook.supplements import supplements
from rulecheck.publish.text.cards import row_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n

_TEMPLATE = "rulebook/index.html"
_FORMULAS = (n.Rule, n.Define, n.Let, n.TypeAlias)
_GOAL = re.compile(r"(?i)\b(w[io]n|goal|aim|object|first|most|highest|lowest|fewest|before|beat|last|to 0)")
"""An opening with one of these is taken to say how the game is won."""


class Book:
    def __init__(self, entries: Entries, modes: Modes) -> None:
        self._entries, self._game, self._outline, self._modes = entries, entries.game, entries.outline, modes
        unplaced = (node for node in self._game.declarations if node not in self._outline.placed)
        self._rest = list(filter(self._is_basic, unplaced))

    def page(self) -> Markup:
        """Terms are given only if the text leads to them. The rest have a place in the last fold."""
        values, of = self._opening() | self._rules(), self._entries.of
        draft = fill_page(self._game, _TEMPLATE, **values, numbers=[], terms=[], rest=[])
        named = (n.Members, n.Zone, n.State, n.Event, n.Bonus, n.Pattern, *_FORMULAS)
        others = (node for node in self._game.declarations if isinstance(node, named))
        rest = {of(node).anchor: node for node in others if f'id="{of(node).anchor}"' not in draft}
        wanted = [node for node in self._rest if node.prose and self._outline.is_number(node)]
        terms, texts = (
            [rest.pop(of(node).anchor) for node in wanted if of(node).anchor in rest],
            [unfolded(draft)],
        )
        for words in texts:
            for place in re.findall('href="#([^"]+)"', words):
                if node := rest.pop(place, None):
                    terms.append(node)
                    texts.append(repr([of(node).english, of(node).steps, of(node).see]))
        numbers = [node for node in self._game.all(n.Let) if node in terms and self._outline.is_number(node)]
        return fill_page(
            self._game,
            _TEMPLATE,
            **values,
            numbers=[settings.number(self._entries, node) for node in numbers],
            terms=sorted((of(node) for node in terms if node not in numbers), key=lambda entry: entry.title),
            rest=list(map(of, rest.values())),
        )

    def _opening(self) -> dict[str, object]:
        """What comes before the rules, and the components and modes."""
        game, entries, modes = self._game, self._entries, self._modes
        openings: list[n.Declaration] = [*game.all(n.Title), *game.all(n.Players), *game.all(n.Use)]
        opening = Opening(entries, modes)
        box = Box(entries, modes, draws_boards=not (table := opening.table()))
        components = box.components()
        has_goal = _GOAL.search(prose_html(game, openings[0].prose).partition("</p>")[0])
        plain = [node for node in game.all(n.Option) if all(mode.option is not node for mode in modes.all)]
        return {
            "overview": Markup().join(prose_html(game, node.prose) for node in openings),
            "goal": [] if has_goal else Endings(entries, only_wins=True).goal(),
            "has_rulings": bool(game.all(n.Ruling)),
            "has_examples": bool(game.all(n.Example)),
            "table": table,
            "is_left_to_chance": opening.is_left_to_chance,
            "pictured": opening.players,
            "story": opening.story(),
            "loose": list(loose_pieces(entries)),
            "seats": box.seats(),
            "components": [each for each in components if not modes.of(each.node)],
            "options": [settings.option(entries, node) for node in plain],
            "supplements": supplements(entries, modes, components),
        }

    def _rules(self) -> dict[str, object]:
        outline, entries, endings = self._outline, self._entries, Endings(self._entries)
        steps = {phase: phase_steps(entries, phase) for phase in Phase}
        told = [entry for chapters in self._chapters.values() for _, own in chapters for entry in own]
        # A designer's chapter keeps the rule that opens it.
        leads = [own[0] for title, own in self._chapters[Phase.PLAY] if title not in ("", OTHER_RULES)]
        early = endings.early()
        everywhere = [step for own in (*steps.values(), *(entry.steps for entry in told)) for step in own]
        outer = [*steps[Phase.SET_UP], *steps[Phase.END]]
        closing = {entry.anchor for _, own in self._chapters[Phase.END] for entry in own}
        hosted = list(host((entry for entry in told if entry not in leads), everywhere, outer))
        closing -= {entry.anchor for entry in hosted}
        return {
            "hosted": hosted,
            "is_named_after": is_named_after,
            "patterns": self._of_kind(n.Pattern),
            "places": self._of_kind(n.Zone),
            "tallies": self._of_kind(n.State),
            "events": self._of_kind(n.Event, n.Bonus),
            "notes": self._of_kind(n.Note),
            "frames": [entries.of(rule) for rule in outline.frames],
            "exact": [entries.exact_steps(rule) for rule in outline.frames],
            "steps": {phase.name: own for phase, own in steps.items()},
            "chapters": {phase.name: chapters for phase, chapters in self._chapters.items()},
            "diagram": image(chart(outline, entries.voice), "flow"),
            "may_end_early": bool(early),
            "endings": [step for step in early if not (step.is_whole and step.runs in closing)]
            + endings.stop(),
            "conventions": list(conventions(self._game)),
        }

    def _of_kind(self, *kinds: type[n.Declaration]) -> list[Entry]:
        return self._told(node for node in self._rest if isinstance(node, kinds))

    @cached_property
    def _chapters(self) -> dict[Phase, list[tuple[str, list[Entry]]]]:
        return {
            phase: [(chapter.title, own) for chapter in chapters if (own := self._told(chapter.entries))]
            for phase, chapters in self._outline.chapters.items()
        }

    def _told(self, nodes: Iterable[n.Declaration]) -> list[Entry]:
        return [self._entries.of(node) for node in nodes if self._is_basic(node)]

    def _serves_only_card_text(self, rule: n.Rule) -> bool:
        """Whether only cards run it, and their own text stands in for the steps that would lead to it."""
        game = self._game
        users = [d for d in game.declarations if isinstance(d, n.Card | n.Rule | n.Define)]
        users = [user for user in users if rule in self._outline.uses(user)]
        return bool(users) and all(
            isinstance(user, n.Card)
            and (user.prose or all(row_of(game, game.meanings[card]).text for card in user.cards))
            for user in users
        )

    def _is_basic(self, node: n.Declaration) -> bool:
        """What play never uses, such as a note, belongs to no mode."""
        if isinstance(node, n.Zone | n.State) and not is_listed(self._game, node.name.word):
            return False
        if isinstance(node, n.Rule) and not node.prose and self._serves_only_card_text(node):
            return False
        if isinstance(node, n.Pattern) and not node.prose:
            users = [other for other in self._game.declarations if node in self._outline.uses(other)]
            if users and all(isinstance(user, n.Let) and self._entries.of(user).picture for user in users):
                # It only helps to build a shape that has its own picture.
                return False
        return node in self._modes.basic.used or not self._outline.is_used(node)
