"""Puts the rulebook together."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook import settings
from rulecheck.publish.rulebook.cards import conventions
from rulecheck.publish.rulebook.components import Box, Component
from rulecheck.publish.rulebook.diagram import chart
from rulecheck.publish.rulebook.endings import endings
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.figures import image
from rulecheck.publish.rulebook.flowcharts import flowchart
from rulecheck.publish.rulebook.mode_changes import Changes, changes, phase_steps
from rulecheck.publish.rulebook.modes import Mode, Modes
from rulecheck.publish.rulebook.opening import Opening
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.scenes import is_listed
from rulecheck.publish.rulebook.steps import Instruction
from rulecheck.publish.text.markup import fill
from rulecheck.publish.text.prose import prose_html
from rulecheck.publish.text.variants import tell_setting
from rulecheck.syntax import nodes as n

_FORMULAS = (n.Rule, n.Define, n.Let, n.TypeAlias)
_GOAL = re.compile(r"(?i)\b(w[io]n|goal|aim|object|first|most|highest|lowest|fewest|before|beat|last|to 0)")


@dataclass(frozen=True)
class Supplement:
    """What an optional mode brings."""

    title: str
    anchor: str
    option: Entry | None
    changes: Changes
    components: list[Component]
    entries: list[Entry]


def fill_page(game: Game, template: str, **values: object) -> Markup:
    """A page says what † means only if it turns out to have one."""
    values |= {
        "title": game.title,
        "players": tell_setting(game, "players", list(game.player_counts)),
        "fewest": tell_setting(game, "players", [game.player_counts[0]]),
        "count": settings.player_count(game),
        "menu": settings.menu(game),
        "has_assumed": any(node.assumed for node in game.declarations),
    }
    page = fill(template, has_marks=False, is_new=_novelty(), **values)
    return fill(template, has_marks=True, is_new=_novelty(), **values) if "†" in _unfolded(page) else page


def _novelty() -> Callable[[object], bool]:
    """A test that holds only the first time that it meets each thing."""
    met = Counter[object]()

    def is_new(thing: object) -> bool:
        met[thing] += 1
        return met[thing] == 1

    return is_new


def _unfolded(page: Markup) -> str:
    return re.sub(r"(?s)<details.*?</details>", "", page)


class Book:
    def __init__(self, entries: Entries, modes: Modes) -> None:
        self._entries, self._game, self._outline, self._modes = entries, entries.game, entries.outline, modes
        self._opening = Opening(self._entries, modes)
        self._table = self._opening.table()
        self._box = Box(self._entries, modes, draws_boards=not self._table)

    def page(self) -> Markup:
        """Terms are given only if the text leads to them. The rest have a place in the last fold."""
        values, of = self._values(), self._entries.of
        draft = fill_page(self._game, "rulebook/index.html", **values, terms=[], rest=[])
        named = (n.Members, n.Zone, n.State, n.Event, n.Bonus, n.Pattern, *_FORMULAS)
        others = (of(node) for node in self._game.declarations if isinstance(node, named))
        rest = {e.anchor: e for e in others if f'id="{e.anchor}"' not in draft}
        terms, texts = [], [_unfolded(draft)]
        for words in texts:
            for place in re.findall('href="#([^"]+)"', words):
                if entry := rest.pop(place, None):
                    terms.append(entry)
                    texts.append(repr([entry.english, entry.steps, entry.see]))
        terms.sort(key=lambda entry: entry.title)
        return fill_page(self._game, "rulebook/index.html", **values, terms=terms, rest=rest.values())

    def _values(self) -> dict[str, object]:
        game, outline, entries = self._game, self._outline, self._entries
        rest = [node for node in game.declarations if node not in outline.placed and self._is_basic(node)]
        stored = [
            node for node in rest if isinstance(node, n.Zone | n.State) and is_listed(game, node.name.word)
        ]
        openings: list[n.Declaration] = [*game.all(n.Title), *game.all(n.Use)]
        overview = Markup().join(prose_html(game, node.prose) for node in openings)
        numbers = [
            settings.number(entries, node)
            for node in rest
            if outline.is_number(node) and isinstance(node, n.Let)
        ]
        plain = [
            node for node in game.all(n.Option) if all(mode.option is not node for mode in self._modes.all)
        ]
        hosted = self._host_short_rules()
        return {
            "hosted": hosted,
            "overview": overview,
            "seating": prose_html(game, game.all(n.Players)[0].prose),
            "goal": [] if _GOAL.search(overview.partition("</p>")[0]) else self._goal(),
            "has_rulings": bool(game.all(n.Ruling)),
            "has_examples": bool(game.all(n.Example)),
            "table": self._table,
            "is_left_to_chance": self._opening.is_left_to_chance,
            "story": self._opening.story(),
            "seats": self._box.seats(),
            "components": [each for each in self._components if not self._modes.of(each.node)],
            "patterns": [entries.of(node) for node in rest if isinstance(node, n.Pattern)],
            "places": [entries.of(node) for node in stored if isinstance(node, n.Zone)],
            "tallies": [entries.of(node) for node in stored if isinstance(node, n.State)],
            "options": [settings.option(entries, node) for node in plain],
            "numbers": [each for each in numbers if each.others or each.entry.prose],
            "frames": [entries.of(rule) for rule in outline.frames],
            "exact": [entries.exact_steps(rule) for rule in outline.frames],
            "steps": {phase.name: steps for phase, steps in self._steps.items()},
            "chapters": {phase.name: self._chapters(phase) for phase in Phase},
            "diagram": image(flowchart(chart(outline, entries.voice)), "flow"),
            "endings": endings(entries, self._modes.basic.used),
            "conventions": list(conventions(game)),
            "events": [entries.of(node) for node in rest if isinstance(node, n.Event | n.Bonus)],
            "stops": isinstance(outline.steps[Phase.PLAY][-1], n.While),
            "notes": [entries.of(node) for node in rest if isinstance(node, n.Note)],
            "supplements": self._supplements(),
        }

    @cached_property
    def _components(self) -> list[Component]:
        return self._box.components()

    @cached_property
    def _steps(self) -> dict[Phase, list[Instruction]]:
        return {phase: phase_steps(self._entries, phase) for phase in Phase}

    def _host_short_rules(self) -> list[Entry]:
        """A rule that just one step runs, and tells in full, has its place there and needs no other."""
        told = [entry for phase in Phase for _, own in self._chapters(phase) for entry in own]
        steps = [step for own in (*self._steps.values(), *(entry.steps for entry in told)) for step in own]
        for step in steps:
            steps += step.inner
        # A designer's chapter keeps the rule that opens it.
        leads = [own[0] for phase in Phase for title, own in self._chapters(phase) if title]
        hosted = []
        for entry in (entry for entry in told if entry not in leads):
            if len(hosts := [step for step in steps if step.runs == entry.anchor]) == 1:
                link = re.compile(f'<a href="#{entry.anchor}">(.*?)</a>')
                html = link.sub(rf'<strong id="{entry.anchor}">\1</strong>', str(hosts[0].html), count=1)
                hosts[0].html = Markup(html + " <em>(Assumed.)</em>" * entry.is_assumed)
                hosts[0].rulings = entry.rulings
                hosted.append(entry)
        return hosted

    def _is_basic(self, node: n.Declaration) -> bool:
        """What play never uses, such as a note, belongs to no mode."""
        return node in self._modes.basic.used or not self._outline.is_used(node)

    def _chapters(self, phase: Phase) -> list[tuple[str, list[Entry]]]:
        chapters = ((c.title, self._told(c.entries)) for c in self._outline.chapters[phase])
        return [(title, entries) for title, entries in chapters if entries]

    def _told(self, nodes: Iterable[n.Declaration]) -> list[Entry]:
        return [self._entries.of(node) for node in nodes if self._is_basic(node)]

    def _goal(self) -> list[Instruction]:
        """For a game whose opening does not say how it is won: the steps that win, and the score."""
        entries, used = self._entries, self._modes.basic.used
        rules = [rule for rule in self._game.all(n.Rule) if rule in used and rule not in self._outline.frames]
        roots = [self._outline.frames[-1], *rules]
        found = []
        for rule in roots:
            steps = entries.lister.endings(rule.body.statements, only_wins=True)
            is_told = steps and rule is not roots[0] and entries.lister.is_told_by_prose(rule, [rule.body])
            found += [entries.lister.described(rule)] if is_told else steps
        scores = (entries.of(node) for node in self._game.all(n.Define) if node.is_score)
        return found + [Instruction(told := entry.brief or entry.english, told) for entry in scores]

    def _supplements(self) -> list[Supplement]:
        modes, outline = self._modes, self._outline
        found = [self._supplement(mode) for mode in modes.all]
        left = [d for d in outline.placed if d in modes.mixed.used - modes.basic.used and not modes.of(d)]
        left = [node for node in left if not isinstance(node, n.Let)]
        if left:
            entries = Entries(outline, modes.mixed)
            told = [entries.of(node) for node in self._game.declarations if node in left]
            found.append(Supplement("Several modes together", "modes-together", None, Changes(), [], told))
        return found

    def _supplement(self, mode: Mode) -> Supplement:
        game, modes, placed = self._game, self._modes, self._outline.placed
        entries, option = Entries(self._outline, mode.scope), self._entries.of(mode.option)
        own = [node for node in game.declarations if modes.of(node) is mode]
        stored = [
            node for node in own if isinstance(node, n.Zone | n.State) and is_listed(game, node.name.word)
        ]
        told = [node for node in own if isinstance(node, n.Rule | n.Define | n.Pattern) or node in placed]
        both = modes.basic.used & mode.scope.used
        shared = [d for d in game.declarations if d in both and isinstance(d, n.Rule | n.Define | n.Let)]
        shared = [node for node in shared if node not in self._outline.frames]
        is_first = mode is next(other for other in modes.all if other.option is mode.option)
        changed = changes(self._entries, entries, shared, bool(option.prose))
        behind = entries.voice.variants.settings_behind
        pieces = [each.node for each in self._components if not modes.of(each.node)]
        pieces += [node for node in game.all(n.State) if node in both and is_listed(game, node.name.word)]
        for entry in (self._entries.of(node) for node in pieces if mode.option.name.word in behind(node)):
            changed.see.append(Markup('<a href="#{}">{}</a>').format(entry.anchor, entry.title))
        return Supplement(
            settings.mode_title(game, mode),
            option.anchor if is_first else f"mode-{modes.all.index(mode)}",
            option if is_first else None,
            changed,
            [each for each in self._components if modes.of(each.node) is mode],
            [entries.of(node) for node in dict.fromkeys([*stored, *told])],
        )
