"""Tells moves and state in the game's words."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from rulecheck.checking.places import places_in
from rulecheck.checking.results import Move
from rulecheck.machine.evaluate import Evaluator, TooLong, contents
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Machine
from rulecheck.machine.runtime import Fault, minus
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.python.engine import Engine, Position
from rulecheck.value_types import UNKNOWN, many

Values = list[tuple[str, str]]
_MOST_ENTRIES = 12


def tell_move(engine: Engine, position: Position, pick: Value) -> Move:
    pause = engine.pauses[position[0]]
    ends = [
        bag_name(engine.machine, end.zone, end.row and Evaluator(position).value(end.row))
        for end in pause.route or ()
    ]
    telling = sentence_for(engine.seat(position), ends, "" if pick is None else pause.subject)
    line = engine.machine.sites[pause.site].span.line
    return Move(
        engine.mover(position), engine.name(position, pick), line, engine.show(position, pick), telling
    )


def sentence_for(seat: int | None, ends: Sequence[str], subject: str) -> str:
    """With `{}` where the pick goes. Only a draw has ends."""
    if ends:
        return f"drawn from {ends[0]} to {ends[1]}: {{}}"
    if seat is None:
        return f"rolled for {subject}: {{}}" if subject else "rolled: {}"
    return f"P{seat + 1} chooses {{}}" + (f" as {subject}" if subject else "")


def tell_play(engine: Engine, positions: Sequence[Position], picks: Sequence[Value]) -> tuple[Move, ...]:
    return tuple(tell_move(engine, position, pick) for position, pick in zip(positions, picks, strict=False))


def bag_name(machine: Machine, zone: Zone, row: int | None) -> str:
    return zone.name if row is None else machine.words.entry(zone.sizes, row)


def table_values(machine: Machine, tables: Iterable[Table], slots: Position, whole: bool = False) -> Values:
    """What the named tables hold. A zone that is read only for its size shows only that."""
    wanted, words, found = set(tables), machine.words, Values()
    with_state = [zone for zone in machine.zones if not wanted.isdisjoint(zone.place_tables)]
    for table in sorted(wanted, key=lambda table: (table.lasting, table.base)):
        if home := next((zone for zone in with_state if table in (zone.sizes, *zone.place_tables)), None):
            is_first = table is next(each for each in home.place_tables if each in wanted)
            found += _copy_values(machine, home, wanted, slots, whole) if is_first else []
            continue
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


def _copy_values(machine: Machine, zone: Zone, wanted: set[Table], slots: Position, whole: bool) -> Values:
    """A line for each copy, with the state that is wanted of it. Only the whole has the empty places."""
    found = []
    for place in places_in(machine.words, zone, lambda table, offset: slots[table.base + offset]):
        state = ", ".join(field.told for field in place.fields if field.table in wanted)
        if place.card or whole:
            found.append((place.name, f"{place.card} with {state}" if state else place.card or "empty"))
    return found or [(zone.name, "[]")]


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
                name, type, item = expr.variable.name, expr.variable.type, evaluator.bound[expr.variable]
                found += [(name, machine.words.show(item, type))] if name and type != UNKNOWN else []
                expr = expr.args[2]
            else:
                sides = expr.args if expr.op == "same" and not truth else ()
                found += _difference(machine, expr, *map(evaluator.value, sides)) if sides else []
                break
    return found


def _difference(machine: Machine, comparison: Expr, left: Value, right: Value) -> Values:
    """What each side of a failed `==` between zones has that the other lacks."""
    zones = {expr.zone.piece.type for expr in comparison.walk() if expr.op == "bag"}
    is_of_pieces = not any(expr.op in ("gather", "subsets") for expr in comparison.walk())
    if len(zones) != 1 or not is_of_pieces or any(isinstance(item, tuple) for item in (*left, *right)):
        return []
    extras = {"only on the left": minus(left, right), "only on the right": minus(right, left)}
    type = many(zones.pop())
    return [(words, machine.words.show(extra, type)) for words, extra in extras.items() if extra]
