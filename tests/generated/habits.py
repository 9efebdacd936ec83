"""A move that takes only some of many cards or cells, with claims about every item that it has taken.

Such claims are proved item by item, and parts put together at random hardly ever make one.
"""

import re

from .statements import GAUGE, nested
from .world import SUPPLIES

RULE = "habit"
_SEAT, _ITEM = "each_seat", "each_item"
_LONG = 12
_HIGHEST = re.compile(r"max\(top for top in \[-9\] \+ \[(.*?) (for each_.*)\]\)")


def about_each(chance, number, bound):
    """If the number is the highest of any item's, the claim that every item keeps to the bound."""
    if not (found := _HIGHEST.fullmatch(number)):
        return None
    key, clauses = found.groups()
    return chance.choice([f"all({key} <= {bound} {clauses})", f"not any({key} > {bound} {clauses})"])


def habit(writer, scope):
    """The rule and its claims, or nothing if the game has no long collection."""
    world, chance = writer.world, writer.chance
    targets = (zone for zone in world.zones if zone.name not in SUPPLIES)
    ways = [(_to_zone, zone) for zone in targets if len(world.members.get(zone.slot.type, ())) > _LONG]
    ways += [(_to_table, table) for table in world.variables if table.axes and _length(world, table) > _LONG]
    if not ways:
        return []
    way, stored = chance.choice(ways)
    type = (stored.slot if way is _to_zone else stored.axes[0]).type
    inner = scope.naming(_SEAT, "Player").naming(_ITEM, type)
    key = _key(writer, type, inner)
    items, room, change, taken = way(writer, stored, scope)
    pick = f'{_SEAT} chooses {_ITEM} in {items} where {room}{key} <= {chance.randint(1, 4)} else "Pass":'
    lines = nested(f"rule {RULE}({_SEAT}: Player):", [*nested(pick, ["return"]), change])
    for _ in range(2):
        clauses = f"for {_SEAT} in Player for {_ITEM} in {chance.choice(taken)}"
        number = f"max(top for top in [-9] + [{key} {clauses}])"
        number = f"sum({key} {clauses})" if writer.odds(0.2) else number
        lines.append(
            f"{chance.choice(['always'] * 3 + ['finally'])} {writer.fresh('claim')}: {number} == {GAUGE}"
        )
        key = _key(writer, type, inner) if writer.odds(0.6) else key
    return lines


def _length(world, table):
    axis = table.axes[0]
    return axis.high - axis.low + 1 if axis.type == "num" else world.sizes[axis.type]


def _key(writer, type, scope):
    """A number for each item. Some fault for the items with low numbers."""
    words = [word for owner, word, kind in writer.world.attributes if (owner, kind) == (type, "num")]
    words = [word for word in words if word != "copies"]
    plain, low = f"{_ITEM}.{writer.chance.choice(words)}" if words else f"({_ITEM} mod 6)", writer.fresh("x")
    if type == "Gap":
        plain = f"min({low}_end.column for {low}_end in {_ITEM}.ends)"
    picked = f"{writer.chance.choice(['first', 'min', 'max'])}({low} for {low} in 1..{plain})"
    made = writer.about(_ITEM, type, "num", scope, 1)
    return writer.chance.choice([plain, f"({plain} + {_SEAT}.seat)", f"({plain} + {made})", made, picked])


def _to_zone(writer, zone, scope):
    """What is on offer, the test for room, the move, and ways to write what has been taken."""
    origin = next(other.name for other in writer.world.zones if other.slot == zone.slot)
    place, other = zone.name + f"[{_SEAT}]" * len(zone.axes), writer.fresh("x")
    is_made = zone.slot.type != "Card" and writer.odds(0.3)
    change = f"add {_ITEM} to {place}" if is_made else f"move {_ITEM} from {origin} to {place}"
    gone = f"[{other} for {other} in {place} where {other} not in {origin}]"
    taken = [place, place, gone, f"[{other} for {other} in {zone.slot} where {other} in {place}]"]
    return origin, f"size({zone.name}) < 2 and ", change, taken


def _to_table(writer, table, scope):
    axis, other = table.axes[0], writer.fresh("x")
    mark = {"Player?": _SEAT, "bool": "true"}.get(table.slot.type, "1")

    def entry(item):
        return f"{table.name}[{', '.join([item, *[_SEAT] * len(table.axes[1:])])}]"

    items = f"[{', '.join(writer.fit(axis, scope, 0) for _ in range(5))}]"
    marked = f"[{other} for {other} in {axis} where {entry(other)} == {mark}]"
    return items, "", f"{entry(_ITEM)} = {mark}", [marked, marked, f"{axis} where {entry(_ITEM)} == {mark}"]
