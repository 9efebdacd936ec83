"""Gathers what the rulebook says about one declaration."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from markupsafe import Markup

from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.rulebook.figures import image
from rulecheck.publish.rulebook.instructions import Decision, Instruction, flowing
from rulecheck.publish.rulebook.modes import Scope
from rulecheck.publish.rulebook.outline import Outline, Phase
from rulecheck.publish.rulebook.pictures import groups, pattern
from rulecheck.publish.rulebook.scenes import LYING
from rulecheck.publish.rulebook.source import Listing, listing_of
from rulecheck.publish.rulebook.steps import Lister
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor, title_of, words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

_MOST_EXAMPLES = 3
_TURNS = {
    (False, False): "",
    (True, False): "It may be turned to face any way.",
    (False, True): "It may be mirrored.",
    (True, True): "It may be turned to face any way, and mirrored.",
}


@dataclass(eq=False)
class Entry:
    kind: str
    """`rule`, `term`, or the kind of a note."""
    title: str
    anchor: str
    prose: Markup
    brief: Markup
    """The prose without its notes."""
    is_assumed: bool
    source: Listing
    options: list[Markup]
    rulings: list[Decision]
    aside: str = ""
    """What follows its title, in brackets."""
    english: Markup = field(default_factory=Markup)
    steps: list[Instruction] = field(default_factory=list)
    exact: list[Instruction] = field(default_factory=list)
    """Every step in English, under every reading, if that is not what `steps` holds."""
    picture: Markup = field(default_factory=Markup)
    see: list[Markup] = field(default_factory=list)
    examples: list[Markup] = field(default_factory=list)
    limit: Markup = field(default_factory=Markup)
    """How deep it may nest."""
    cards: list[Markup] = field(default_factory=list)
    """Those that have a line for this event or bonus."""


class Entries:
    def __init__(self, outline: Outline, scope: Scope) -> None:
        self.game, self.outline, self.scope, self.voice = outline.game, outline, scope, scope.voice
        self.lister = Lister(self.voice, uses_prose=True, turn=outline.turn)
        self._literal = Voice(self.game, settles=False)
        self._exact = Lister(self._literal, uses_prose=False)
        self.of = cache(self.fresh)

    def fresh(self, node: n.Declaration) -> Entry:
        game, (kind, title, name) = self.game, self.heading(node)
        settings = self.outline.settings_of(node)
        entry = Entry(
            kind,
            title,
            name,
            flowing(prose_html(game, node.prose)),
            flowing(prose_html(game, node.prose, is_noted=False)),
            self.outline.is_assumed(node),
            listing_of(game, node),
            self._options(settings),
            self._rulings(settings),
        )
        if isinstance(node, n.Rule | n.Event):
            entry.limit = self.voice.html(self.voice.nesting(node))
        if isinstance(node, n.Rule):
            self._add_steps(entry, node)
        elif isinstance(node, n.Event | n.Bonus):
            cards = dict.fromkeys(each.card for each in game.abilities.get(game.meanings[node.name], ()))
            entry.english = self.voice.html(self.voice.purpose(node))
            entry.cards = list(map(self.voice.card_link, cards))
        elif isinstance(node, n.Define | n.Let):
            self._add_meaning(entry, node)
        elif isinstance(node, n.Zone | n.State):
            self._add_storage(entry, node)
        elif isinstance(node, n.TypeAlias):
            entry.english = self.voice.html(f"Stands for {self.voice.values(node.type)}.")
        elif isinstance(node, n.Pattern):
            entry.picture = image(pattern(game, node), "shape")
            entry.english = text(_TURNS[node.turned, node.mirrored])
        return entry

    def of_card(self, block: n.Card, is_told: bool) -> Entry:
        """If the card's text tells what it does, the steps are only for unfolding."""
        entry = self.fresh(block)
        exact = [step for line in block.abilities for step in self._exact.ability(line)]
        entry.steps = (
            [] if is_told else [step for line in block.abilities for step in self.lister.ability(line)]
        )
        entry.exact = exact if exact != entry.steps else []
        return entry

    def exact_steps(self, rule: n.Rule) -> list[Instruction]:
        return self._exact.steps(rule.body.statements)

    def heading(self, node: n.Declaration) -> tuple[str, str, str]:
        """Its kind, title and anchor."""
        if isinstance(node, n.Note):
            return node.kind, node.title, anchor("note", str(self.game.all(n.Note).index(node) + 1))
        if isinstance(node, n.Card):
            return "card", "", ""
        assert isinstance(node, n.NamedDeclaration)
        kind = "rule" if isinstance(node, n.Rule) else "term"
        name = node.name.word.removeprefix("is_") if kind == "term" else node.name.word
        return kind, title_of(name or node.name.word), anchor(kind, node.name.word)

    def _add_meaning(self, entry: Entry, node: n.Define | n.Let) -> None:
        exact = self._exact.english(self._literal.meaning(node))
        entry.english = Markup() if entry.prose else self.voice.html(self.voice.meaning(node))
        entry.exact = [exact] if exact.html != entry.english else []
        entry.see = self._see(node) if entry.prose else []
        if isinstance(node, n.Let) and node.prose:
            entry.picture = image(groups(self.voice.variants.parts(), node), "shape")

    def _add_storage(self, entry: Entry, node: n.Zone | n.State) -> None:
        """Prose says what it is for. Whose it is and how it lies are said in any case."""
        is_zone, entry.rulings = isinstance(node, n.Zone), []
        if not entry.prose and self.is_placed_later(node):
            entry.english = text("The steps for setting up say how it starts.")
        elif not entry.prose or (isinstance(node, n.Zone) and node.fields):
            later = " The steps for setting up may change that." * bool(self._placings(node))
            entry.english = self.voice.html(self.voice.storage(node) + later)
            is_said = node.visibility is not n.Visibility.PUBLIC or "face up" in entry.english
            entry.aside = "" if is_said or not is_zone else LYING[node.visibility]
            return
        facts = ["one each"] * (self.game.meanings[node.name].axes == [PLAYER])
        facts += [LYING[node.visibility]] * (is_zone or node.visibility is not n.Visibility.PUBLIC)
        entry.aside = ", ".join(facts)

    def _placings(self, node: n.Zone | n.State) -> list[n.Assign]:
        """The steps of the set-up that place it, if it is a marker."""
        symbol, steps = self.game.meanings[node.name], self.outline.steps[Phase.SET_UP]
        if isinstance(node, n.Zone) or symbol.type.form != "named" or symbol.axes not in ([], [PLAYER]):
            return []
        inner = self.voice.walk(*steps, *self.outline.run_by(steps))
        return [e for e in inner if isinstance(e, n.Assign) and self.voice.symbol(e.target) is symbol]

    def is_placed_later(self, node: n.Zone | n.State) -> bool:
        """Whether the set-up is sure to set every entry, so that the declared start means nothing."""
        placings, seats = self._placings(node), set[str]()
        for step, looped in self._sure_steps(self.outline.steps[Phase.SET_UP], frozenset()):
            if isinstance(step, n.Assign) and step in placings:
                if not isinstance(step.target, n.Index):
                    return True
                if (seat := self.voice.symbol(step.target.indices[0])) in looped:
                    return True
                seats |= {seat.name} if seat and seat.role is Role.MEMBER else set()
        return len(seats) >= self.game.player_counts[-1]

    def _sure_steps(
        self, steps: list[n.Statement], looped: frozenset[Symbol]
    ) -> Iterator[tuple[n.Statement, frozenset[Symbol]]]:
        """Those that no test guards, each with the names that stand there for every player in turn."""
        for node in steps:
            yield node, looped
            if isinstance(node, n.For) and not node.clause.condition:
                player, items = self.game.meanings[node.clause.name], node.clause.items
                if self.voice.role(items) is Role.TYPE or self.game.is_built_in(items, "seats"):
                    yield from self._sure_steps(node.body.statements, looped | {player})
            elif isinstance(node, n.Call) and isinstance(node.call, n.Apply):
                rule = self.game.called_rule(node.call)
                if rule and isinstance(rule.node, n.Rule) and not rule.node.nests:
                    given = zip(rule.parameters, node.call.arguments, strict=False)
                    passed = frozenset(name for name, value in given if self.voice.symbol(value) in looped)
                    yield from self._sure_steps(rule.node.body.statements, passed)

    def _add_steps(self, entry: Entry, rule: n.Rule) -> None:
        exact = self.exact_steps(rule)
        if not self.lister.is_short(rule):
            entry.steps = self.lister.steps(rule.body.statements)
        else:
            entry.see = self._see(rule)
        entry.exact = exact if exact != entry.steps else []
        numbered = enumerate(self.game.all(n.Example), 1)
        entry.examples = [
            Markup('<a href="examples.html#{}">{}</a>').format(
                anchor("example", str(number)), text(example.title)
            )
            for number, example in numbered
            if rule in self.outline.uses(example)
        ][:_MOST_EXAMPLES]

    def _see(self, node: n.Declaration) -> list[Markup]:
        placed = self.outline.placed
        live = {symbol.node for symbol in map(self.game.meanings.get, self.voice.walk(node)) if symbol}
        used = (
            used
            for used in self.outline.uses(node)
            if used in live and isinstance(used, n.Rule | n.Define) and used in placed
        )
        return [self.voice.link(other.name.word, self.heading(other)[1]) for other in used]

    def _options(self, settings: list[str]) -> list[Markup]:
        is_by_count = "players" in settings and len(self.game.player_counts) > 1
        options = (name for name in settings if isinstance(self.game.symbols[name].node, n.Option))
        links = [self.voice.link(name, words_of(name)) for name in options]
        return [text("the number of players")] * is_by_count + links

    def _rulings(self, settings: list[str]) -> list[Decision]:
        nodes = (self.game.symbols[name].node for name in settings)
        return [
            Decision(self.voice.link(node.name.word, node.question), node.readings[0].text)
            for node in nodes
            if isinstance(node, n.Ruling)
        ]
