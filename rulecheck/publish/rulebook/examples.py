"""Plays each worked example, and tells it with pictures of the table before and after."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat

from markupsafe import Markup

from rulecheck.checking.examples import watch_example
from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Game, Role
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.happenings import Happenings, Told, joined
from rulecheck.publish.rulebook.scenes import Picture, Scene
from rulecheck.publish.rulebook.source import Listing, listing_of
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor, without_folders
from rulecheck.publish.text.prose import prose_html
from rulecheck.publish.text.variants import tell_setting, variants
from rulecheck.search.replay import Playback
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, Type


@dataclass
class Act:
    """A statement of the example, with the moves made while it ran."""

    html: Markup
    moves: list[str] = field(default_factory=list)


@dataclass
class Stage:
    acts: list[Act]
    facts: list[Markup]
    after: Markup


@dataclass
class Worked:
    title: Markup
    anchor: str
    heading: str
    prose: Markup
    is_assumed: bool
    settings: list[Markup]
    source: Listing
    failure: str
    before: Markup = field(default_factory=Markup)
    stages: list[Stage] = field(default_factory=list)


def work_example(entries: Entries, number: int, example: n.Example) -> Worked:
    game, statements = entries.game, example.body.statements
    cuts = _cuts(statements)
    result, play, states = watch_example(game, example, [0, *cuts])
    settings = play.engine.machine.settings if play else None
    worked = Worked(
        _seated(game, text(example.title)),
        anchor("example", str(number)),
        entries.outline.headings[example],
        _seated(game, prose_html(game, example.prose, settings)),
        entries.outline.is_assumed(example),
        [],
        listing_of(game, example),
        without_folders(game, result.failure.message) if result.failure else "",
    )
    if not play or not settings or worked.failure or len(states) < len({0, *cuts}):
        return worked
    for name in dict.fromkeys(setting.name.word for setting in example.settings):
        told = tell_setting(game, name, [settings[name]])
        worked.settings.append(text(told) if name == "players" else entries.voice.link(name, told))
    checked = entries.outline.reach(node for node in statements if isinstance(node, n.Check))
    topics = {node.name.word for node in checked if isinstance(node, n.State)}
    scene = Scene(game, play.engine.machine, [states[cut] for cut in cuts], states[0], topics)
    narrator = _Storyteller(entries, scene, play)
    picture = scene.picture(0, "Before" if len(cuts) > 1 else "The position")
    worked.before = picture.images(worked.anchor)
    for moment, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(statements)], strict=True)):
        # Between two pictures stand the checks of the first, and then whatever leads to the second.
        checks = (node for node in statements[start:end] if isinstance(node, n.Check))
        facts = [fact for check in checks for fact in narrator.facts(check, picture)]
        if worked.stages or len(cuts) == 1:
            worked.stages = worked.stages or [Stage([], [], Markup())]
            worked.stages[-1].facts += facts
        if 0 < moment < len(cuts):
            acts = [narrator.act(node) for node in statements[start:end] if not isinstance(node, n.Check)]
            picture = scene.picture(moment, "After" if moment == 1 else "After that")
            if len(cuts) == 2 and scene.is_still():
                worked.before, picture = Markup(), scene.picture(moment, "Before and after")
            worked.stages.append(Stage(acts, [], picture.images(worked.anchor)))
    return worked


def _seated(game: Game, html: Markup) -> Markup:
    """An example is written of P1 and P2, but its pictures have the designer's names for them."""
    labels = variants(game).parts().machine.words.labels

    def named(found: re.Match[str]) -> str:
        label = labels.get((PLAYER.name, found[0]))
        return text(label) if label else found[0]

    return Markup(re.sub(r"<[^>]*>|\bP\d+\b", named, str(html)))


def _cuts(statements: list[n.Statement]) -> list[int]:
    """After how many statements to picture the table: once the scene is set, and before later checks."""
    checks = [at for at, node in enumerate(statements) if isinstance(node, n.Check)]
    calls = [at for at, node in enumerate(statements) if isinstance(node, n.Call | n.Trigger)]
    first_check = checks[0] if checks else len(statements)
    scripted = [at for at in calls if getattr(statements[at], "picks", None) and at < first_check]
    start = (scripted or [at for at in calls if at < first_check][-1:] or [first_check])[0]
    ends = [at for at in (*checks, len(statements)) if at > start and at - 1 not in checks]
    return [start, *ends]


class _Storyteller:
    def __init__(self, entries: Entries, scene: Scene, play: Playback) -> None:
        self._game, self._parts, self._play = entries.game, scene.parts, play
        self._voice = entries.voice.within(scene.parts.machine.settings)
        self._happenings = Happenings(self._voice, scene, play.engine)
        self._made = 0

    def act(self, node: n.Statement) -> Act:
        if not isinstance(node, n.Call):
            words = self._voice.step(node)
            is_painted = any(inner in self._game.pictures for inner in node.walk())
            return Act(
                self._voice.html("Lay the board out afresh." if is_painted else words.replace(":", " …"))
            )
        moves = joined([move for picks in node.picks for move in self._moves(picks)])
        return Act(self._voice.html(self._voice.step(node)), list(map(str, moves)))

    def facts(self, check: n.Check, picture: Picture) -> Iterator[Markup]:
        """What the pictures do not show already."""
        for side in self._voice.sides(check.condition, "and"):
            if not any(node in self._game.pictures for node in side.walk()) and not self._is_shown(
                side, picture
            ):
                yield self._voice.html(capitalised(f"{self._voice.claim(side)}."))

    def _is_shown(self, fact: n.Expr, picture: Picture) -> bool:
        """Whether it only spells out the contents of something that is in the picture."""
        if not isinstance(fact, n.Binary) or fact.operator != "==" or not self._is_spelt(fact.right):
            return False
        indices = fact.left.indices if isinstance(fact.left, n.Index) else []
        symbol = self._voice.symbol(fact.left)
        if not symbol or not all(map(self._is_spelt, indices)):
            return False
        return (symbol.name, tuple(map(self._parts.value, indices))) in picture.places

    def _is_spelt(self, value: n.Expr) -> bool:
        if isinstance(value, n.Listed):
            return all(map(self._is_spelt, value.items))
        return isinstance(value, n.Literal) or self._voice.role(value) in (Role.MEMBER, Role.CELL)

    def _moves(self, picks: n.Picks) -> Iterator[Told]:
        engine = self._play.engine
        for value in picks.values:
            position = self._play.positions[self._made]
            if picks.allowed:
                self._made += 1
                yield self._happenings.pick(position, self._play.picks[self._made - 1])
                continue
            seat, written = engine.seat(position), self._written(value, engine.pauses[position[0]].type)
            lead = "It cannot be" if seat is None else f"{self._happenings.seat(seat)} may not choose"
            yield Told(lead, (written,), joiner=" or ")

    def _written(self, value: n.Expr, type: Type) -> str:
        if isinstance(value, n.Listed):
            types = chain(type.parts, repeat(type.inner))
            items = [self._written(*item) for item in zip(value.items, types, strict=False)]
            if type.form == "tuple":
                return f"({', '.join(items)})"
            return f"just {items[0]}" if len(items) == 1 else f"({listing(items)})" if items else "nothing"
        if isinstance(value, n.Name | n.Text):
            name = value.word if isinstance(value, n.Name) else value.value
            while type.parts:
                type = type.inner
            label = self._parts.machine.words.labels.get((type.name, name))
            return label or (name.replace("_", " ") if isinstance(value, n.Name) else f"“{name}”")
        return value.span.text
