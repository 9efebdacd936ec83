"""A machine's control and data flow without its values, from which a page works out what a seat can know.

`scripts/certainty.js` reads it. A *datum* is a table, or a formula that is shown to everybody somewhere.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from rulecheck.checking.results import Json
from rulecheck.machine import events, flow
from rulecheck.machine.build import NO_ITEMS, const, make, rewrite
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.expr import Expr, fixed_items, only_item
from rulecheck.machine.program import (
    Action,
    Assign,
    Copy,
    Finish,
    Fork,
    Machine,
    Observe,
    Pause,
    Transfer,
    Turn,
)
from rulecheck.machine.shapes import Many, collection, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.publish.table.story import notes
from rulecheck.publish.table.story.narrating import narrated


def trace_blocks(machine: Machine) -> None:
    """Makes the module say which way play goes."""
    for number, block in machine.blocks.items():
        if not flow.is_position(block):
            block.actions.insert(0, narrated(notes.Reached(), const(number)))


class Outline:
    def __init__(self, machine: Machine, first: Sequence[Table]) -> None:
        """The page's own tables come `first`, so that they keep their numbers."""
        self._machine, self._kinds = machine, dict[object, int]()
        self._data: dict[object, int] = {
            table: at for at, table in enumerate(dict.fromkeys([*first, *machine.tables]))
        }
        shown = dict.fromkeys(filter(None, map(self._shown_by, machine.actions)))
        self._formulas = {
            key: key[0] if isinstance(key, tuple) else key for key in shown if not isinstance(key, Table)
        }
        self._data |= {key: at for at, key in enumerate(self._formulas, len(self._data))}
        self._turn_seats = {action.seat for action in machine.actions if isinstance(action, Turn)}
        self._read, self._originals = cache(self._read_by), cache(self._copied_from)

    def described(self) -> Json:
        machine, blocks = self._machine, self._machine.blocks
        # So a branch comes before what follows it, and a loop's body before its exit.
        order = flow.in_flow_order(
            0, lambda number: sorted(blocks[number].exit.targets, key=lambda to: -len(blocks[to].loops))[::-1]
        )
        face_up = (t for t in machine.tables if t.lasting and not t.audiences and t.use is not Use.ORDER)
        return {
            "blocks": {number: self._block(number) | {"rank": at} for at, number in enumerate(order)},
            "faceUp": self._numbers(face_up),
            "atSlot": {t.base: self._data[t] for t in machine.tables if not t.lasting},
            "frames": self._numbers(table for table in machine.tables if table.is_frame),
            "marked": self._numbers(table for table in machine.tables if table.audiences),
            "formulas": {self._data[key]: self._numbers(e.reads) for key, e in self._formulas.items()},
        }

    def _numbers(self, data: Iterable[object]) -> list[int]:
        return sorted({self._data[datum] for datum in data})

    def _read_by(self, expr: Expr) -> frozenset[object]:
        if expr in self._formulas:
            return frozenset([expr])
        inside = [self._read(arg) for arg in expr.args if arg.reads] if self._formulas else []
        if expr.op == "run" or all(isinstance(datum, Table) for read in inside for datum in read):
            return expr.reads
        own = [expr.table] if expr.op == "load" else [expr.zone.counts] if expr.op == "bag" else []
        return frozenset[object](own).union(*inside)

    def _reads(self, *exprs: Expr | None) -> set[object]:
        return {datum for expr in exprs if expr for datum in self._read(expr)}

    def _is_everybody(self, audience: Expr) -> bool:
        return len(set(fixed_items(audience) or ())) == self._machine.players

    def _shown_by(self, action: Action) -> Table | Expr | tuple[Expr] | None:
        """A move does not show the order of its pieces, so they are a datum of their own."""
        if not isinstance(action, Observe) or not self._is_everybody(action.audience):
            return None
        if not isinstance(action.event, events.Announced | events.Moved) or not action.values[0].reads:
            return None
        value = (
            action.values[0] if isinstance(action.event, events.Announced) else only_item(action.values[0])
        )
        return (action.values[0],) if value is None else _variable(value) or value

    def _block(self, number: int) -> Json:
        exit = (block := self._machine.blocks[number]).exit
        found: Json = {"steps": [step for action in block.actions for step in self._steps(action)]}
        if isinstance(exit, Fork):
            found["test"] = self._numbers(self._reads(exit.condition))
        elif isinstance(exit, Pause):
            found["pause"] = self._pause(number, exit)
        return found | {"next": exit.targets} | ({"isEnd": True} if isinstance(exit, Finish) else {})

    def _pause(self, number: int, pause: Pause) -> Json:
        """`who` has the tables that say who is asked, which everybody sees."""
        picked, *declined = map(self._audience_of_pick, pause.targets)
        shape, who = pause.store.shape, pause.who and _variable(pause.who)
        return {
            "store": self._data[pause.store],
            "who": self._numbers(
                [who, *(t for t, stale in self._originals(who) if number not in stale)] if who else []
            ),
            "isPrivate": self._is_private(pause, picked),
            "isVeiled": pause.is_veiled,
            "isInSubroutine": pause.is_in_subroutine,
            "isOpen": pause.is_open,
            "isWhole": not isinstance(shape, Many) or (shape.ascending and pause.type.depth == 1),
            "mayDeclineUnseen": not all(map(self._is_everybody, declined)),
            "isOnTurn": pause.who in self._turn_seats,
        }

    def _audience_of_pick(self, target: int) -> Expr:
        told = (action for action in self._machine.blocks[target].actions if isinstance(action, Observe))
        picks = (a for a in told if isinstance(a.event, events.Picked))
        return next(
            (a.audience for a in picks if isinstance(a.event, events.Picked) and a.event.is_seen), NO_ITEMS
        )

    def _is_private(self, pause: Pause, audience: Expr) -> bool:
        """Whether nobody but the chooser ever sees the pick."""
        if not pause.who or audience.can_fault or not audience.reads <= {table := _variable(pause.who)}:
            return False
        seats = scalar(pause.who.shape).values if table else fixed_items(make("list", pause.who)) or ()
        audiences = (rewrite(audience, {table: const(seat)}) if table else audience for seat in seats)
        return bool(seats) and all(
            set(Evaluator().value(each)) <= {seat} for seat, each in zip(seats, audiences, strict=True)
        )

    def _copied_from(self, table: Table) -> list[tuple[Table, set[int]]]:
        """If it is only ever a copy of a variable: that, and the blocks in which the two may differ."""
        blocks = self._machine.blocks
        setters = [(n, part) for n, block in blocks.items() for part in block.parts if table in part.writes]
        (home, copy), *others = setters
        if others or not isinstance(copy, Assign) or not (original := _variable(copy.value)):
            return []

        def spoils(number: int) -> bool:
            writers = [part for part in blocks[number].parts if part.writes & {table, original}]
            return bool(writers) and writers[-1] is not copy

        starts = [target for number in blocks if spoils(number) for target in blocks[number].exit.targets]
        return [
            (original, set(flow.reachable(starts, lambda n: [] if n == home else blocks[n].exit.targets)))
        ]

    def _steps(self, action: Action) -> Iterator[Json]:
        """One for each event in order, and one for each table that is written."""
        match action:
            case Observe(event=events.Narrated(note=notes.Reached())):
                pass
            case Observe():
                yield self._event(action)
            case Assign() if action.index is not None and action.table.size > 1:
                yield self._flows({action.table: {action.table, *self._reads(action.index, action.value)}})
            case Assign():
                yield self._flows({action.table: self._reads(action.value)})
            case Copy():
                yield self._flows({action.table: {action.original}})
            case Transfer():
                yield self._transfer(action)

    def _flows(self, sources: dict[Table, set[object]]) -> Json:
        """The tables are written at once."""
        return {"flows": [[self._data[table], self._numbers(reads)] for table, reads in sources.items()]}

    def _pieces(self, pieces: Expr) -> tuple[set[object], set[object]]:
        """What it takes to know which they are, and how many."""
        shape = collection(pieces.shape)
        which: set[object] = {(pieces,)} if (pieces,) in self._formulas else self._reads(pieces)
        return which, set() if shape.fewest == shape.most else self._reads(make("size", pieces))

    def _transfer(self, move: Transfer) -> Json:
        (which, count), rows = self._pieces(move.pieces), self._reads(*(end.row for end in move.ends))
        sources: dict[Table, set[object]] = {}
        for zone, row in ((end.zone, end.row) for end in move.ends):
            # With no row, a piece leaves whichever bag has it.
            where = rows if row else {*rows, *which, zone.counts}
            sources.setdefault(zone.sizes, {zone.sizes}).update(count, where)
            sources.setdefault(zone.counts, {zone.counts}).update(which, where)
        return self._flows(sources)

    def _event(self, action: Observe) -> Json:
        """`reads` decide what a note says or whether a notice is given. Those of a `kind` may look alike."""
        event, values = action.event, action.values
        reads = self._reads(action.audience)
        kind: tuple[object, ...] | None = None
        match event:
            case events.Narrated(note=notes.Shifted()):
                reads |= self._pieces(values[0])[0] | self._reads(*values[1:])
            case events.Narrated():
                reads |= self._reads(*values)
            case events.Moved():
                kind = ("move", event.origin, event.target)
                reads |= set() if collection(values[0].shape).fewest else self._pieces(values[0])[1]
            case events.Announced():
                kind = ("announcement", event.label)
            case events.Exposed():
                kind = ("exposure", event.table)
            case events.Picked():
                kind = ("pick",) if self._machine.pauses[event.pause].is_veiled else None
            case events.PartBegun():
                kind, reads = ("pick",), self._reads(*values)
        found: Json = {"isEvent": True, "reads": self._numbers(reads)}
        if isinstance(event, events.Narrated) and isinstance(event.note, notes.Shifted):
            sized = self._reads(action.audience, *values[1:]) | self._pieces(values[0])[1]
            found["readsToCount"] = self._numbers(sized)
        if kind:
            found["kind"] = self._kinds.setdefault(kind, len(self._kinds))
        if shown := self._shown_by(action):
            found["shows"] = self._data[shown]
        if isinstance(event, events.Exposed):
            found["exposes"] = self._data[event.table]
        return found


def _variable(expr: Expr) -> Table | None:
    return expr.table if expr.op == "load" and expr.table.size == 1 else None
