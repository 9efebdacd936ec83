"""What a new player sees first: the table as play begins, a card with its parts named, and a sample turn."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from rulecheck.machine.program import Machine
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.happenings import Happenings, Told, joined
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.sample_play import Beat, SamplePlay, Turn
from rulecheck.publish.rulebook.scenes import Scene
from rulecheck.publish.text.markup import plain_lines, text
from rulecheck.publish.text.names import title_of
from rulecheck.publish.text.prose import prose_html, summary
from rulecheck.publish.text.variants import tell_setting
from rulecheck.syntax import nodes as n

_SENTENCES_IN_A_STEP = 4
_MOST_SENTENCES = 40
_TALLEST_TWICE = 240
_LATER = (Phase.PLAY, Phase.END)


@dataclass
class _Passage:
    rule: n.Rule | None
    sentences: list[Told] = field(default_factory=list)


@dataclass(frozen=True)
class Story:
    seat: str
    """Whose turn it is, if the rules say."""
    number: int
    before: Markup
    steps: list[Markup]
    after: Markup


class Opening:
    def __init__(self, entries: Entries, modes: Modes) -> None:
        self._entries, self._game, self._outline = entries, entries.game, entries.outline
        self._play = SamplePlay(self._outline)
        self._machine: Machine = self._play.engine.machine
        self._stored = [node for node in self._game.declarations if isinstance(node, n.Zone | n.State)]
        self._left_out = {
            node.name.word
            for node in self._stored
            if self._outline.is_used(node) and node not in modes.basic.used
        }

    @property
    def is_left_to_chance(self) -> bool:
        return self._play.is_left_to_chance

    @property
    def players(self) -> str:
        return tell_setting(self._game, "players", [self._machine.players])

    def table(self) -> Markup:
        """Nothing, if no play gets as far as a turn."""
        if not (start := self._play.start):
            return Markup()
        reached = self._outline.reached
        early, late = ({d for phase in phases for d in reached[phase]} for phases in ([Phase.SET_UP], _LATER))
        set_up = {node.name.word for node in self._stored if node in early}
        scene = Scene(self._game, self._machine, [start], topics=set_up, left_out=self._left_out)
        return scene.whole_table({node.name.word for node in self._stored if node in early - late}).images(
            "set-up"
        )

    def story(self) -> Story | None:
        if not (turn := self._play.turn):
            return None
        moments, touched = (
            [turn.beats[0].before, turn.beats[-1].after],
            self._outline.reach([self._play.body]),
        )
        # What no turn can touch would only crowd the pictures.
        left_out = self._left_out | {node.name.word for node in self._stored if node not in touched}
        piles = {
            node.name.word for node in self._stored if node.visibility is n.Visibility.HIDDEN and node.initial
        }
        scene = Scene(self._game, self._machine, moments, (), self._game.symbols, left_out, piles)
        happenings = Happenings(self._entries.voice, scene, self._play.engine)
        passages = self._passages(turn, happenings, scene.unchanged())
        if not passages or sum(len(passage.sentences) for passage in passages) > _MOST_SENTENCES:
            return None
        passages.append(_Passage(None, list(happenings.outcome(*moments))))
        # A large board is drawn once. Its outlines show what the turn did.
        before, after = scene.picture(0, "Before", _TALLEST_TWICE), scene.picture(1, "After")
        if len(before.figures) < len(after.figures) and not scene.has_moves():
            before.figures = []
        seat = "" if turn.seat is None else happenings.seat(turn.seat)
        steps = list(self._steps(passages))
        return Story(seat, turn.number, before.images("turn-before"), steps, after.images("turn-after"))

    def _passages(self, turn: Turn, happenings: Happenings, fleeting: set[str]) -> list[_Passage]:
        """Marks that are made and taken back within the turn are `fleeting`, and are not told."""
        found: list[_Passage] = []
        for beat in turn.beats:
            for rule, told, is_choice in self._sentences(beat, happenings):
                if told.about in fleeting:
                    continue
                is_long = bool(found) and is_choice and len(found[-1].sentences) >= _SENTENCES_IN_A_STEP
                is_long = (
                    is_long
                    and bool(found[-1].sentences[-1].about)
                    and found[-1].sentences[-1].tail != told.tail
                )
                if not found or found[-1].rule is not rule or is_long:
                    found.append(_Passage(rule))
                found[-1].sentences = joined([*found[-1].sentences, told])
        return found

    def _sentences(self, beat: Beat, happenings: Happenings) -> Iterator[tuple[n.Rule | None, Told, bool]]:
        """Each with the part of the turn that it belongs to, and whether it tells of a choice."""
        part = beat.part
        inside = [
            node for root in ([part, *self._outline.run_by([part])] if part else []) for node in root.walk()
        ]
        # Nothing says when a rule is left, so a change is its own only if it names what changed.
        named = {symbol.name for symbol in map(self._game.meanings.get, inside) if symbol}
        if beat.pick:
            pause = self._play.engine.pauses[beat.before[0]]
            span = self._machine.sites[pause.site].span
            part = part if any(node.span == span for node in inside) else None
            told, *changes = happenings.pick_and_changes(beat.before, *beat.pick, beat.after)
            yield part, told, pause.kind == "choice"
        else:
            changes = list(happenings.changes(beat.before, beat.after))
        yield from ((part if told.about in named else None, told, False) for told in changes)

    def _steps(self, passages: list[_Passage]) -> Iterator[Markup]:
        met: set[n.Rule] = set()
        for passage in filter(lambda passage: passage.sentences, passages):
            told = text(" ".join(map(str, passage.sentences)))
            if (rule := passage.rule) and rule not in met:
                met.add(rule)
                link = self._entries.voice.link(rule.name.word, title_of(rule.name.word))
                gist = summary(self._game, rule.prose, is_noted=False)
                if "data-cases" in gist:
                    # Its numbers are those of this play, whatever the reader has picked.
                    gist = text(plain_lines(prose_html(self._game, rule.prose, self._machine.settings))[0])
                told = Markup("<strong>{}.</strong> <em>{}</em> {}").format(link, gist, told)
            yield told
