"""Finds the pieces that are never made, such as the goods in a bank, so as to count them like cards."""

from collections.abc import Iterator

from rulecheck.machine.program import Machine, Transfer
from rulecheck.machine.storage import Supply, Zone


def supplies_of(machine: Machine) -> list[Supply]:
    return [*machine.supplies, *_of_tokens(machine)]


def _of_tokens(machine: Machine) -> Iterator[Supply]:
    moves = [action for action in machine.actions if isinstance(action, Transfer)]
    of_cards = {zone for supply in machine.supplies for zone in supply.zones}
    for zones in _exchanging(machine.zones, moves):
        own = [move for move in moves if any(end.zone in zones for end in move.ends)]
        kinds = zones[0].kinds
        is_plain = kinds.start == 0 and all(zone.kinds == kinds and zone not in of_cards for zone in zones)
        if is_plain and len(zones) > 1 and all(move.origin for move in own):
            counts = [machine.initial[slot] for zone in zones for slot in zone.counts.slots]
            copies = tuple(sum(counts[kind :: len(kinds)]) for kind in kinds)
            yield Supply(zones, copies, shrinks=not all(move.target for move in own))


def _exchanging(zones: list[Zone], moves: list[Transfer]) -> list[list[Zone]]:
    """The zones, in groups between which no piece passes."""
    groups = {zone: place for place, zone in enumerate(zones)}
    for move in moves:
        joined = {groups[end.zone] for end in move.ends}
        groups = {zone: min(joined) if group in joined else group for zone, group in groups.items()}
    return [[zone for zone in zones if groups[zone] == group] for group in dict.fromkeys(groups.values())]
