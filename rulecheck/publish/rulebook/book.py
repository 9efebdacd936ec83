"""Puts the three pages together."""

from functools import cache, cached_property

from markupsafe import Markup

from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.rulebook import reference
from rulecheck.publish.rulebook.cards import conventions
from rulecheck.publish.rulebook.components import Box
from rulecheck.publish.rulebook.diagram import chart
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.examples import work_example
from rulecheck.publish.rulebook.outline import Outline, Phase
from rulecheck.publish.rulebook.reference import Digest, Section
from rulecheck.publish.rulebook.steps import Instruction
from rulecheck.publish.text.markup import fill
from rulecheck.publish.text.names import title_of
from rulecheck.publish.text.prose import prose_html, summary
from rulecheck.publish.text.variants import tell_setting
from rulecheck.syntax import nodes as n


def _fill_explaining_marks(template: str, **values: object) -> Markup:
    """A page says what † means only if it turns out to have one."""
    page = fill(template, has_marks=False, **values)
    return fill(template, has_marks=True, **values) if "†" in page else page


def _credited(steps: list[Instruction], link: Markup) -> list[Instruction]:
    for step in steps:
        step.html += Markup(' <span class="rb-see">(in {})</span>').format(link)
    return steps


class Book:
    def __init__(self, game: Game, rulebook: str = "") -> None:
        """`rulebook` is the address of the rulebook from the pages that are asked for."""
        self._game, self._outline = game, Outline(game)
        self._entries = Entries(game, self._outline, rulebook)
        self._entry = cache(self._entries.of)
        self._voice, self._lister = self._entries.voice, self._entries.lister

    @cached_property
    def _box(self) -> Box:
        return Box(self._entries)

    def rulebook(self) -> Markup:
        game, outline, box = self._game, self._outline, self._box
        placed = outline.placed | set(outline.frames)
        rest = [node for node in game.declarations if node not in placed and not outline.is_number(node)]
        formulas = [node for node in rest if isinstance(node, n.Rule | n.Define | n.Let | n.TypeAlias)]
        stored = [node for node in rest if isinstance(node, n.Zone | n.State)]
        openings: list[n.Declaration] = [*game.all(n.Title), *game.all(n.Players), *game.all(n.Use)]
        return _fill_explaining_marks(
            "rulebook/index.md",
            **self._basics(),
            has_aim=game.all(n.Title)[0].prose is not None,
            overview=Markup().join(prose_html(game, node.prose) for node in openings),
            has_rulings=bool(game.all(n.Ruling)),
            has_examples=bool(game.all(n.Example)),
            menu=box.menu(),
            seats=box.seats(),
            components=box.components(),
            patterns=[(self._entry(node), node not in placed) for node in game.all(n.Pattern)],
            places=[self._entry(node) for node in stored if self._is_a_place(node)],
            tallies=[self._entry(node) for node in stored if not self._is_a_place(node)],
            options=box.options(),
            numbers=box.numbers(),
            frames=[self._entry(rule) for rule in outline.frames],
            exact=[self._entries.exact_steps(rule) for rule in outline.frames],
            steps={phase.name: self._steps(phase) for phase in Phase},
            chapters={
                phase.name: [(c.title, [self._entry(node) for node in c.entries]) for c in chapters]
                for phase, chapters in outline.chapters.items()
            },
            diagram=chart(outline, self._voice),
            endings=self._endings(),
            conventions=list(conventions(game)),
            events=[self._entry(node) for node in rest if isinstance(node, n.Event | n.Bonus)],
            stops=isinstance(outline.steps[Phase.PLAY][-1], n.While),
            notes=[self._entry(node) for node in rest if isinstance(node, n.Note)],
            glossary=sorted(
                (self._entry(node) for node in formulas if outline.is_used(node)), key=lambda e: e.title
            ),
            unused=[self._entry(node) for node in formulas if not outline.is_used(node)],
        )

    def examples(self) -> Markup:
        numbered = enumerate(self._game.all(n.Example), 1)
        worked = [work_example(self._entries, number, example) for number, example in numbered]
        return fill("rulebook/examples.md", **self._basics(), examples=worked)

    def reference(self) -> Markup:
        outline, box = self._outline, self._box
        turn = self._entry(outline.turn) if outline.turn else None
        set_up, rules, ending = ([e for e in self._told(phase) if e is not turn] for phase in Phase)
        rules += [self._entry(node) for node in self._game.all(n.Pattern) if node not in outline.placed]
        rules.sort(key=lambda entry: not entry.picture)
        digest = Digest([*set_up, *rules, *ending], has_steps=not any(entry.brief for entry in rules))
        opening = digest.steps(self._steps(Phase.SET_UP)) + digest.rest(set_up)
        closing = digest.steps([*self._endings(), *self._steps(Phase.END)]) + digest.rest(ending)
        components = box.components()
        faces = (face for component in components for face in component.faces)
        dice = [component for component in components if "rb-die" in component.picture]
        sections = [
            Section("Setting up", opening, rank=3, share=26),
            Section("How play goes", digest.steps(self._steps(Phase.PLAY)), rank=0, share=40),
            Section(turn.title if turn else "", digest.steps(turn.steps if turn else []), rank=1, share=45),
            Section("Rules in brief", digest.rest(rules), rank=7, share=40),
            Section("What the cards do", list(reference.card_lines(faces)), rank=8, share=40),
            Section("The end", closing, rank=2, share=30),
            Section("Dice", list(reference.die_lines(dice)), rank=5, share=18),
            Section("Numbers", list(reference.number_lines(box.numbers())), rank=4, share=14),
            Section("Options", list(reference.option_lines(box.options())), rank=6, share=14),
        ]
        aim = summary(self._game, self._game.all(n.Title)[0].prose)
        return _fill_explaining_marks(
            "rulebook/reference.md", **self._basics(), aim=aim, sections=reference.fitted(sections)
        )

    def _basics(self) -> dict[str, object]:
        game = self._game
        return {
            "title": game.title,
            "players": tell_setting(game, "players", list(game.player_counts)),
            "fewest": tell_setting(game, "players", [game.player_counts[0]]),
            "has_assumed": any(node.assumed for node in game.declarations),
        }

    def _is_a_place(self, node: n.Zone | n.State) -> bool:
        is_board = self._voice.is_board(self._game.meanings[node.name])
        return isinstance(node, n.Zone) or is_board or node.prose is not None

    def _told(self, phase: Phase) -> list[Entry]:
        nodes = [node for chapter in self._outline.chapters[phase] for node in chapter.entries]
        return list(map(self._entry, self._outline.nearest_first(nodes) if phase is Phase.PLAY else nodes))

    def _steps(self, phase: Phase) -> list[Instruction]:
        steps = self._lister.steps(self._outline.steps[phase])
        if phase is not Phase.SET_UP:
            return steps
        zones = (zone for zone in self._game.all(n.Zone) if zone.initial)
        return [*(self._lister.english(self._voice.stocking(zone)) for zone in zones), *steps]

    def _endings(self) -> list[Instruction]:
        """The ways in which play proper can stop."""
        outline, found = self._outline, self._lister.endings(self._outline.steps[Phase.PLAY])
        run = outline.run_by(outline.steps[Phase.PLAY])
        for rule in outline.reached[Phase.PLAY]:
            if not isinstance(rule, n.Rule) or rule not in run or self._lister.is_final(rule):
                continue
            if inner := self._lister.endings(rule.body.statements):
                found += _credited(inner, self._voice.link(rule.name.word, title_of(rule.name.word)))
        for effect in (effect for effect in run if isinstance(effect, n.Effect)):
            if inner := self._lister.endings(effect.body.statements):
                lines = self._game.abilities[self._game.meanings[effect.subject]]
                cards = Markup(", ").join(self._voice.card_link(a.card) for a in lines if a.node is effect)
                opening = self._lister.english(capitalised(f"{self._voice.occasion(effect)}:"), inner)
                found += _credited([opening], cards)
        last = outline.steps[Phase.PLAY][-1]
        if isinstance(last, n.While) and (condition := self._voice.test(last.condition)):
            words = f"play stops when {self._voice.fact(condition, False)}."
            found.append(
                self._lister.described(last) if last.prose else self._lister.english(capitalised(words))
            )
        return found
