"""Tells moves and state in the game's words."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from rulecheck.checking.results import Move
from rulecheck.machine.evaluate import Evaluator, TooLong, contents
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import BagRef, Machine
from rulecheck.machine.runtime import Fault, minus
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table, Use
from rulecheck.python.engine import Engine, Position
from rulecheck.value_types import UNKNOWN, many

Values = list[tuple[str, str]]
_MOST_ENTRIES = 12


def telling_of(engine: Engine, position: Position, names_subject: bool) -> str:
    """A sentence for a move from here, with `{}` where the pick goes."""
    pause = engine.pauses[position[0]]
    if pause.kind == "draw":
        origin, target = (place_name(engine.machine, place, position) for place in pause.seen_in)
        return f"drawn from {origin} to {target}: {{}}"
    if pause.kind == "roll":
        return f"rolled for {pause.subject}: {{}}"
    subject = f" as {pause.subject}" if pause.subject and names_subject else ""
    return f"{engine.mover(position)} chooses {{}}{subject}"


def tell_move(engine: Engine, position: Position, pick: Value) -> Move:
    line = engine.machine.sites[engine.pauses[position[0]].site].span.line
    telling = telling_of(engine, position, pick is not None)
    return Move(
        engine.mover(position), engine.name(position, pick), line, engine.show(position, pick), telling
    )


def tell_play(engine: Engine, positions: Sequence[Position], picks: Sequence[Value]) -> tuple[Move, ...]:
    return tuple(tell_move(engine, position, pick) for position, pick in zip(positions, picks, strict=False))


def place_name(machine: Machine, place: BagRef, slots: Position) -> str:
    if place.row is None:
        return place.zone.name
    return machine.words.entry(place.zone.sizes, Evaluator(slots).value(place.row))


def table_values(machine: Machine, tables: Iterable[Table], slots: Position, whole: bool = False) -> Values:
    """What the named tables hold. A zone that is read only for its size shows only that."""
    wanted, words, found = set(tables), machine.words, Values()
    for table in sorted(wanted, key=lambda table: (table.lasting, table.base)):
        zone = next((zone for zone in machine.zones if zone.sizes is table), None)
        if not table.name or table.use in (Use.COUNTS, Use.ORDER) or table is machine.ending:
            continue
        if zone and zone.counts in wanted:
            shown = [words.show(contents(zone, [r], slots), many(zone.piece.type)) for r in range(zone.rows)]
        else:
            shown = [words.show(slots[slot], table.type) for slot in table.slots]
        form = "size({})" if table.use is Use.SIZES and not (zone and zone.counts in wanted) else "{}"
        entries = [(form.format(words.entry(table, offset)), text) for offset, text in enumerate(shown)]
        if len(entries) > _MOST_ENTRIES and not whole:
            usual = max(set(shown), key=lambda text: (shown.count(text), text))
            entries = [*(entry for entry in entries if entry[1] != usual), (f"other {table.name}", usual)]
        found += entries
    return found


def with_sizes(machine: Machine, tables: Iterable[Table]) -> set[Table]:
    wanted = set(tables)
    return wanted | {zone.sizes for zone in machine.zones if zone.counts in wanted}


def culprits(machine: Machine, condition: Expr, slots: Position) -> Values:
    """The items that settle a condition: the one for which an `all` fails, or an `any` holds."""
    evaluator, found = Evaluator(slots, effort=300_000), Values()
    with suppress(Fault, TooLong):
        expr, truth = condition, bool(evaluator.value(condition))
        while True:
            if expr.op == "not":
                expr, truth = expr.args[0], not truth
            elif expr.op == "let":
                evaluator.bound[expr.args[0]], expr = evaluator.value(expr.args[1]), expr.args[2]
            elif expr.op in ("and", "or"):
                is_settled_early = bool(evaluator.value(expr.args[0])) == (expr.op == "or")
                expr = expr.args[0] if is_settled_early else expr.args[1]
            elif expr.op == "any" and truth:
                evaluator.value(expr)
                (name, type), item = expr.args[0].data, evaluator.bound[expr.args[0]]
                found += [(name, machine.words.show(item, type))] if name and type != UNKNOWN else []
                expr = expr.args[2]
            else:
                sides = expr.args if expr.op == "same" and not truth else ()
                found += _difference(machine, expr, *map(evaluator.value, sides)) if sides else []
                break
    return found


def _difference(machine: Machine, comparison: Expr, left: Value, right: Value) -> Values:
    """What each side of a failed `==` between zones has that the other lacks."""
    zones = {expr.data.piece.type for expr in comparison.walk() if expr.op == "bag"}
    is_of_pieces = not any(expr.op in ("gather", "subsets") for expr in comparison.walk())
    if len(zones) != 1 or not is_of_pieces or any(isinstance(item, tuple) for item in (*left, *right)):
        return []
    extras = {"only on the left": minus(left, right), "only on the right": minus(right, left)}
    type = many(zones.pop())
    return [(words, machine.words.show(extra, type)) for words, extra in extras.items() if extra]
