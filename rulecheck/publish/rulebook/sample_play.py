"""Plays a game at random, to find a table that is ready for play and a turn that is worth showing."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import log, sqrt
from random import Random

from rulecheck.diagnostics import RulesError
from rulecheck.lowering.calls import Exits
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.lower import assemble, components
from rulecheck.lowering.settings import configure
from rulecheck.lowering.statements import Statements
from rulecheck.machine.program import Mark
from rulecheck.machine.runtime import Fault, Log
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table, Use
from rulecheck.publish.rulebook.outline import Outline, Phase
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.syntax import nodes as n

_PLAYS, _TURNS_IN_A_PLAY = 4, 48
_MOST_STEPS, _MOST_WORK = 1200, 400_000
"""Work is the laps of loops and the options listed, so that any machine finds the same turn."""
_MOST_CHOICES, _MOST_PICKS, _MOST_BEATS = 6, 12, 200
_RARE, _MOST_RARE = 0.04, 3
_RULES_IN_A_PART, _EARLY_ROUNDS = 5, 4
_TURN_LEFT = -1
"""Is marked like a block, though it is none."""


@dataclass
class Beat:
    """What happens from a pick, or from the start of a part of the turn, until the next."""

    before: Position
    after: Position = ()
    part: n.Rule | None = None
    """The last part of the turn to have begun."""
    pick: tuple[Value] | None = None
    """In a tuple, since `None` is a pick too."""


@dataclass
class Turn:
    number: int
    seat: int | None
    start: Position
    """Of the first turn of its play."""
    beats: list[Beat] = field(default_factory=list)
    ran: set[int] = field(default_factory=set)


class _Marks(set[int]):
    """Stands in for a log's set of the blocks that ran, so as to hear of each as it is entered."""

    def __init__(self, entered: Callable[[int], None]) -> None:
        self._entered = entered

    def add(self, number: int) -> None:
        self._entered(number)


def _marking_the_end_of(turn: n.Block) -> type[Statements]:
    """Otherwise the steps that follow a turn would pass for its last ones."""

    class Marking(Statements):
        def block(self, block: n.Block, context: Context, exits: Exits) -> None:
            super().block(block, context, exits)
            self._mark_end(block)

        def _call(self, t: Translator, call: n.Apply, exits: Exits) -> Table | None:
            # A `return` does not pass the end of the block.
            result, rule = super()._call(t, call, exits), self._game.meanings[call.name].node
            assert isinstance(rule, n.Rule)
            self._mark_end(rule.body)
            return result

        def _mark_end(self, block: n.Block) -> None:
            if block is turn and self._graph.reachable:
                self._graph.do(Mark(_TURN_LEFT))

    return Marking


class SamplePlay:
    def __init__(self, outline: Outline) -> None:
        game, self._outline = outline.game, outline
        players = next((count for count in game.player_counts if count > 1), 1)
        self._blocks, self.body = list(game.blocks), _turn_body(outline)
        parts = components(game, configure(game, {"players": players}))
        self.engine = Engine(assemble(parts, lowering=_marking_the_end_of(self.body)))
        self._parts = {rule.body: rule for rule in _parts_of(outline, self.body)}
        roots = (self.body, *outline.run_by([self.body]))
        self._own = {node.span for root in roots for node in root.walk() if isinstance(node, n.Statement)}
        self._own_blocks = {node for root in roots for node in root.walk() if isinstance(node, n.Block)}
        self._steps = self._options = 0
        self._turns: list[Turn] = []
        self._slots: list[Value] = []
        self._log = Log()
        self._log.ran = _Marks(self._entered)
        self._is_open = False
        self.is_left_to_chance = False
        """Whether another play might be set up otherwise."""
        self.start: Position | None = None
        """As the first turn begins, in the play that has the sample turn."""
        self.turn = self._best([turn for seed in range(_PLAYS) for turn in self._play(Random(seed))])
        self.start = self.turn.start if self.turn else self.start

    def _play(self, luck: Random) -> Iterator[Turn]:
        stepper, self._turns, self._is_open = self.engine.stepper, [], False
        # Whatever stops a play, the turns before it were real ones.
        with suppress(Fault, StepTooLong, RulesError):
            position = self._run(stepper.initial, None, None)
            while (
                not stepper.is_over(position) and len(self._turns) <= _TURNS_IN_A_PLAY and self._may_go_on()
            ):
                if not (options := stepper.options(position)):
                    break
                self._steps, self._options = self._steps + 1, self._options + len(options)
                pick, pause = luck.choice(options), self.engine.pauses[position[0]]
                if self.engine.machine.sites[pause.site].span not in self._own:
                    self._close(position)
                elif not self._turns and self.body not in self._blocks:
                    self._open(position)
                self.is_left_to_chance |= not self._turns and len(options) > 1
                self._begin(Beat(position, pick=(pick,)))
                position = self._run(position, position[0], pick)
            if stepper.is_over(position):
                self._close(position)
        return (turn for turn in self._turns if turn.beats[-1].after)

    def _may_go_on(self) -> bool:
        return self._steps < _MOST_STEPS and self.engine.stepper.laps + self._options < _MOST_WORK

    def _run(self, position: Position, pause: int | None, pick: Value) -> Position:
        self._slots = list(position)
        return self.engine.stepper.run(self._slots, pause, pick, self._log)

    def _entered(self, number: int) -> None:
        block = None if number == _TURN_LEFT else self._blocks[number]
        if block is self.body and len(self._turns) <= _TURNS_IN_A_PLAY:
            self._close(now := tuple(self._slots))
            self._open(now)
        elif block is None or block is self.body or block not in self._own_blocks:
            self._close(tuple(self._slots))
        elif self._is_open and block in self._parts and len(beats := self._turns[-1].beats) < _MOST_BEATS:
            part, last = self._parts[block], beats[-1].part
            # A rule that the last part may run too is taken to be within it.
            is_within = last and not _is_large(self._outline, last) and part in self._outline.run_by([last])
            if part is not last and not is_within:
                self._begin(Beat(tuple(self._slots), part=part))
        if self._is_open:
            self._turns[-1].ran.add(number)

    def _open(self, position: Position) -> None:
        seat = self._log.turns[-1] if self._log.turns else None
        start = self._turns[0].start if self._turns else position
        self._turns.append(Turn(len(self._turns) + 1, seat, start, [Beat(position)]))
        self.start, self._is_open = self.start or position, True

    def _begin(self, beat: Beat) -> None:
        if self._is_open:
            last = self._turns[-1].beats[-1]
            last.after, beat.part = beat.before, beat.part or last.part
            self._turns[-1].beats.append(beat)

    def _close(self, position: Position) -> None:
        if self._is_open:
            self._turns[-1].beats[-1].after, self._is_open = position, False

    def _best(self, turns: list[Turn]) -> Turn | None:
        """One that is short and early, runs many rules but few rare ones, changes things and scores."""
        engine, counts = self.engine, Counter(block for turn in turns for block in turn.ran)
        tables = [table for table in engine.machine.tables if table.use in (Use.STATE, Use.COUNTS)]

        def worth(turn: Turn) -> float:
            first, last = turn.beats[0].before, turn.beats[-1].after
            seats = [engine.seat(beat.before) for beat in turn.beats if beat.pick]
            choosers = [seat for seat in seats if seat is not None]
            excess = max(0, len(choosers) - _MOST_CHOICES) + max(0, len(seats) - _MOST_PICKS)
            rare = max(0, sum(counts[block] < _RARE * len(turns) for block in turn.ran) - _MOST_RARE)
            passes = sum(beat.pick == (None,) for beat in turn.beats)
            changes = sum(any(first[slot] != last[slot] for slot in t.slots) for t in tables if t.lasting)
            mover = turn.seat if turn.seat is not None else next(iter(choosers), 0)
            old, new = (next(iter(engine.scores(slots)[mover:]), 0) or 0 for slots in (first, last))
            merit = (
                3 * sqrt(len(turn.ran) - rare)
                - rare / 2
                + min(changes, 5)
                + 5 * bool(choosers)
                + 5 * ((new > old) - (new < old))
            )
            # A late table is crowded. One choice can be followed on it, but not a string of them.
            late_rounds = max(0, turn.number / engine.machine.players - _EARLY_ROUNDS)
            lateness = log(turn.number) / 2 + late_rounds * len(choosers[1:]) / 8
            return merit - 3 * excess - 8 * engine.stepper.is_over(last) - passes - lateness

        return max(turns, key=worth, default=None)


def _is_large(outline: Outline, rule: n.Rule) -> bool:
    return len(outline.run_by([rule])) > _RULES_IN_A_PART


def _parts_of(outline: Outline, body: n.Block) -> list[n.Rule]:
    """The rules that a turn runs itself and, within a large one, those that have some substance and prose."""

    def called(node: n.Node) -> list[n.Rule]:
        run = outline.run_by([node])
        return [rule for rule in outline.uses(node) if isinstance(rule, n.Rule) and rule in run]

    found = called(body)
    for rule in found:
        inner = called(rule) if _is_large(outline, rule) else []
        found += [
            r
            for r in inner
            if r.prose and r not in found and outline.contains(r, n.Choose, n.Menu, n.For, n.Move)
        ]
    return found


def _turn_body(outline: Outline) -> n.Block:
    """With no rule that is called a turn, the innermost loop that holds all the choices of play."""
    if (turn := outline.turn) and (turn.is_marked_as_turn or "turn" in turn.name.word.lower().split("_")):
        return turn.body
    statements = outline.steps[Phase.PLAY]
    # With no loop, the one turn is all that lies between the set-up and the end.
    body = n.Block(outline.frames[-1].body.span, statements)
    while True:
        acting = [node for node in statements if outline.contains(node, n.Choose, n.Menu, n.Roll, n.Draw)]
        if len(acting) != 1 or not isinstance(loop := acting[0], n.While | n.For | n.Repeat):
            return body
        if isinstance(loop, n.For) and loop.together:
            return body
        body, statements = loop.body, loop.body.statements
