"""One play of a game, position by position, with its claims read at each."""

from dataclasses import dataclass, field
from fractions import Fraction

from rulecheck.syntax import nodes

from .observers import Look, Turn, by_name, shown
from .statements import Runner
from .strategies import Advisor
from .values import Fault, named, spelled_among


@dataclass(frozen=True)
class Knowledge:
    """Everything that one player has to go on."""

    history: tuple
    """Each `Event`, `Look` and `Turn` so far."""
    table: Look
    can_tell: bool
    """Whether they know that play is paused or over here. In another's part of a `together` they do not."""
    is_together: bool


@dataclass
class Position:
    picks: tuple
    """The spelling of each pick so far."""
    mover: str | None
    options: dict
    """The name of each, by its spelling."""
    odds: dict
    result: str | None
    violated: set
    possible: set
    """The `possible` claims that are true here."""
    state: dict
    knowledge: dict
    """By seat. There is none after a fault, nor any state."""
    measures: dict = field(default_factory=dict)
    """At an ending, the value of each, or None if the play is left out."""
    preferred: dict = field(default_factory=dict)
    """Where a player is asked, what each strategy wants."""

    @property
    def is_fault(self):
        return bool(self.result) and self.result.startswith("!")


class Play:
    def __init__(self, components, patience=10**7):
        self._runner = runner = Runner(components, patience)
        self._running, self._picks, self._fault = runner.play(), (), None
        self._claims = [claim for claim in runner.game.all(nodes.Claim) if claim.kind != "theorem"]
        self._advance(None)

    def pick(self, spelling):
        self._runner.reader.earlier = self._runner.world.copy()
        self._runner.steps += 1
        self._runner.is_paused = False
        self._picks += (spelling,)
        self._advance(self.options[spelling][0])
        return self

    def position(self):
        """Reads the claims, so it has to be called at each position for `violated` to be complete."""
        runner, total = self._runner, sum(weight for _, weight in self.options.values())
        possible = self._read_claims() if runner.is_paused or not self._fault else set()
        if self._fault:
            violated = {*runner.broken, self._fault}
            return Position(self._picks, None, {}, {}, f"!{self._fault}", violated, possible, {}, {})
        return Position(
            self._picks,
            self._mover,
            {key: named(value) for key, (value, _) in self.options.items()},
            {key: Fraction(weight, total) for key, (_, weight) in self.options.items()},
            runner.world.ending,
            set(runner.broken),
            possible,
            by_name((entry, shown(entry, runner.held[entry])) for entry in runner.entries),
            {o.player.name: self._knowledge(o) for o in runner.observers},
            {m.name.word: self._measured(m) for m in self._aids(nodes.Measure) if runner.world.ending},
            {s.name.word: self._preferred(s) for s in self._aids(nodes.Strategy) if self._is_asked},
        )

    def _aids(self, kind):
        return [aid for aid in self._runner.game.aids if isinstance(aid, kind)]

    def _measured(self, measure):
        try:
            return self._runner.reader.aside().value(measure.value, self._runner.names)
        except Fault:
            return None

    @property
    def _is_asked(self):
        return self._pause and self._pause.chooser

    def _preferred(self, strategy):
        return Advisor(self._runner.reader.aside(), self._pause).preferred(strategy)

    def _knowledge(self, observer):
        can_tell = not observer.is_waiting or observer.player.name == self._mover
        return Knowledge(tuple(observer.history), observer.table(), can_tell, observer.is_together)

    def _advance(self, pick):
        self.options, self._mover, self._pause, question = {}, None, None, None
        try:
            self._pause = pause = self._running.send(pick)
            self.options, question = pause.options(), pause.question
            self._mover = named(pause.chooser) or "chance"
        except StopIteration:
            pass
        except Fault as fault:
            self._fault = str(fault)
            return
        for observer in self._runner.observers:
            observer.pause(Turn(self._mover, question, frozenset(self.options)))

    def _read_claims(self):
        runner, possible = self._runner, set()
        for claim in self._claims:
            if claim.kind == "possible":
                try:
                    if runner.reader.real(claim.condition, runner.names):
                        possible.add(claim.name.word)
                except Fault:
                    runner.broken.add(claim.name.word)
            elif claim.kind == "finally":
                if runner.world.ending:
                    runner.claim(claim, runner.names)
            elif self._picks or not any(_looks_back(runner.game, node) for node in claim.walk()):
                runner.claim(claim, runner.names)
        return possible


def _looks_back(game, node):
    return isinstance(node, nodes.Apply) and game.is_built_in(node, "before")


def follow(components, names):
    """The position that a trace's picks lead to."""
    play = Play(components)
    position = play.position()
    for name in names:
        position = play.pick(spelled_among(position.options.values(), name)).position()
    return position
