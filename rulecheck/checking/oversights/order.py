"""Finds the `together` loops whose outcome depends on the order of the seats."""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import pairwise

from rulecheck.checking.findings import Narrator
from rulecheck.checking.narration import Values, table_values, with_sizes
from rulecheck.checking.oversights.influence import Effect, Influence, step_from
from rulecheck.checking.oversights.moments import Moment, Walker
from rulecheck.checking.results import Finding
from rulecheck.lowering.lower import assemble, components
from rulecheck.machine.events import PartBegun, VeilDrawn
from rulecheck.machine.program import Action, Machine, Observe, Settings
from rulecheck.machine.shapes import TRUTH, Value
from rulecheck.machine.storage import Table, Use, Zone, owners
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Position
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL

Switches = dict[n.For, Table]
_HELP = "let each part only record its pick, and work out what the picks do after the loop."
_SHORT_ENOUGH = 4
_MORE_TRIES = 30


def lower_with_switches(game: Game, settings: Settings) -> tuple[Machine, Switches]:
    """The same game, but each `together` loop runs backward while its switch is set. Nothing sets one."""
    parts = components(game, settings)
    for node in (node for rule in game.procedures for node in rule.walk()):
        if isinstance(node, n.For) and node.together:
            parts.switches[node] = switch = parts.table("", Use.STATE, BOOL, TRUTH)
            switch.lasting = True
    return assemble(parts), parts.switches


class OrderEffects:
    """Runs each loop that a play goes through a second time, backward, with the same picks and luck."""

    def __init__(self, game: Game, walker: Walker, switches: Switches, influence: Influence) -> None:
        self._game, self._walker, self._influence = game, walker, influence
        self._machine, self._switches = walker.machine, switches
        numbers, marks = {block: number for number, block in enumerate(game.blocks)}, self._machine.marks
        loops = switches if self._machine.players > 1 else {}
        self._loops = {numbers[loop.body]: loop for loop in loops if numbers.get(loop.body) in marks}
        self._tried: set[Hashable] = set()
        self._found: dict[n.For, tuple[Moment, Values]] = {}
        self._tries_left = _MORE_TRIES
        """For a shorter play, once every loop has one."""

    @property
    def needs_plays(self) -> bool:
        is_short = all(end.steps <= _SHORT_ENOUGH for end, _ in self._found.values())
        return len(self._found) < len(self._loops) or (self._tries_left > 0 and not is_short)

    def watch(self, end: Moment) -> None:
        if not (self._loops and (before := end.earlier)):
            return
        # One step can end a loop, run others that never pause, and begin the next.
        for veil in range(before.veils + (not before.parts), end.veils + (not end.parts))[:_SHORT_ENOUGH]:
            start = before
            while start.veils >= veil and start.earlier:
                start = start.earlier
            run = end.since(start.steps)
            if (key := (hash(start.position), veil - start.veils, *(m.pick for m in run))) not in self._tried:
                self._tried.add(key)
                self._tries_left -= len(self._found) == len(self._loops)
                self._compare(start, run, veil)

    def findings(self, narrator: Narrator) -> Iterator[Finding]:
        for loop, (end, values) in self._found.items():
            holder = self._game.blocks[loop.body]
            cards = (a.card.name for own in self._game.abilities.values() for a in own if a.node is holder)
            yield Finding(
                "with the same picks, this `together` comes out differently if the seats go in reverse order",
                "hypothesis",
                loop.span,
                tuple(dict.fromkeys([self._game.procedures[holder], *cards])),
                narrator.prose(loop.prose or holder.prose),
                tuple(values),
                self._walker.trace(end),
                help=_HELP,
            )

    def _compare(self, start: Moment, run: list[Moment], veil: int) -> None:
        end = run[-1]
        for number in sorted(self._loops.keys() & set[int]().union(*(moment.ran for moment in run))):
            loop = self._loops[number]
            if loop in self._found and self._found[loop][0].steps <= end.steps:
                continue
            other = self._backward(start, run, veil, self._switches[loop])
            if other and (values := self._differences(run, other.since(start.steps))):
                self._found[loop] = end, values

    def _backward(self, start: Moment, run: list[Moment], veil: int, switch: Table) -> Moment | None:
        """None if the picks do not fit that order. Then the options differ, which is for `leak` to find."""
        script: dict[Hashable, deque[Value]] = {}
        usual: dict[int, Value] = {}
        for asked, answered in pairwise(run):
            script.setdefault((asked.position[0], asked.parts, asked.seat), deque()).append(answered.pick)
            usual[asked.position[0]] = answered.pick
        had_parts, is_over = _seats_in(run), not run[-1].options
        switched = (*start.position[: switch.base], 1, *start.position[switch.base + 1 :])
        moment = self._walker.step(replace(start, position=switched), run[0].pick)
        for _ in range(len(run) * self._machine.players):
            if not (moment and moment.parts and moment.veils == veil):
                return moment
            block = moment.position[0]
            if picks := script.get((block, moment.parts, moment.seat)):
                pick = picks.popleft()
            elif is_over and moment.parts[-1] not in had_parts and block in usual:
                # The game ended before this seat's part, so it does as the one before it did.
                pick = usual[block]
            else:
                return None
            moment = self._walker.step(moment, pick) if pick in moment.options else None
        return None

    def _differences(self, run: list[Moment], backward: list[Moment]) -> Values:
        engine, ends = self._walker.engine, (run[-1], backward[-1])
        results = [None if end.options else engine.result(end.position) for end in ends]
        found = [] if results[0] == results[1] else [("the result", _both(*(r or "open" for r in results)))]
        # Once a part has ended the game, it is no surprise that the later ones have done nothing.
        if any(results) and _seats_in(run) != _seats_in(backward):
            return found if all(results) else []
        tables = with_sizes(self._machine, self._changed(run, *(end.table for end in ends)))
        one, other = (dict(table_values(self._machine, tables, end.table, whole=True)) for end in ends)
        return found + [(name, _both(one[name], other[name])) for name in one if one[name] != other[name]]

    def _changed(self, run: list[Moment], one: Position, other: Position) -> Iterator[Table]:
        """Leaves out the order of pieces, what is left of a shared deck, and what is only scratch."""
        machine = self._machine
        has_drawn = any(self._walker.engine.pauses[moment.position[0]].route for moment in run[:-1])
        zones = {table: z for z in machine.zones for table in (z.counts, z.sizes, *z.place_tables)}
        for table in machine.tables:
            slots = slice(table.base, table.slots.stop)
            if one[slots] == other[slots] or not table.name or table.use is Use.ORDER:
                continue
            if zone := zones.get(table):
                is_shared = not any(owners(zone.sizes.axes))
                is_moved = table in zone.place_tables and _copies(zone, one) == _copies(zone, other)
                yield from [] if is_moved or (has_drawn and is_shared) else [table]
            elif table.lasting and table.size > 1:
                yield table
            elif table.use in (Use.STATE, Use.LOCAL) and table not in (machine.ending, machine.winners):
                effects = (self._influence.effect(n, [table], after) for n, after in self._looks(run[-1]))
                yield from [table] if Effect.ACTS in effects else []

    def _looks(self, end: Moment) -> Iterator[tuple[int, Action | None]]:
        """Where in the rules the table is compared: at this position, or where its own loop began."""
        if not end.parts:
            yield end.position[0], None
            return
        for number, block in self._machine.blocks.items():
            for action in block.actions:
                is_veil = isinstance(action, Observe) and isinstance(action.event, VeilDrawn)
                if is_veil and end.position[0] in step_from(self._machine, number):
                    yield number, action


def _seats_in(run: list[Moment]) -> set[int]:
    return {told.values[0] for moment in run for told in moment.told if isinstance(told.event, PartBegun)}


def _copies(zone: Zone, slots: Position) -> list[tuple[Value, ...]]:
    """Each with its bag and its state, whichever place it has there."""
    places = list(zip(*(slots[table.base : table.slots.stop] for table in zone.place_tables), strict=True))
    return sorted((place * zone.rows // len(places), *state) for place, state in enumerate(places))


def _both(usual: str, backward: str) -> str:
    return f"{usual}, but {backward} in reverse order"
