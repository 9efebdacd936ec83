"""Components for games with teams, cards that do things, and state on each copy."""

from typing import NamedTuple

from .piles import PileTable
from .secrets import SecretTable
from .world import Builder, Slot, literal, some_range

_SEAT = Slot("Player")


class Field(NamedTuple):
    """A zone with state. Its name is the type of its copies."""

    name: str
    slot: Slot
    axes: tuple
    holds: int
    state: dict


class MixedTable(Builder):
    """Adds them to whatever else is on the table."""

    player_counts = (1, 2, 2, 2, 3, 3)
    team_odds = 0.4

    def build(self):
        self._has_teams = self.odds(self.team_odds)
        world = super().build()
        kinds = [zone.slot.type for zone in world.zones if zone.slot.type in ("Card", "Gem", "Token")]
        world.piece = kinds[0] if kinds else None
        for name, odds in [("field", 0.75), ("yard", 0.25)] * bool(kinds):
            if self.odds(odds):
                self._field(name, Slot(world.piece))
        if self._has_teams:
            self._teams()
        return world

    def _mark(self, axes, seen):
        seen = self._seen(axes) if seen is None else seen
        if seen != " seen by owner":
            return seen
        return self.chance.choice([seen, seen, " seen by others", *[" seen by team"] * 4 * self._has_teams])

    def _state(self, name, slot, *axes, seen=None, **rest):
        super()._state(name, slot, *axes, seen=self._mark(axes, seen), **rest)

    def _zone(self, name, slot, *axes, seen=None, **rest):
        super()._zone(name, slot, *axes, seen=self._mark(axes, seen), **rest)

    def _field(self, name, piece):
        world, chance = self.world, self.chance
        axes = chance.choice([(_SEAT,)] * 4 + [(), (), (Slot("bool"),), (Slot("num", 1, 2), _SEAT)])
        holds, state = chance.choice([1, 2, 2, 3, 3]), {"damage": some_range(chance)}
        if self.odds(0.5):
            state["mood"] = Slot(chance.choice(["bool", "bool", "Player?", piece.type]))
        index = f"[{', '.join(map(str, axes))}]" if axes else ""
        initial = f" = {self._listed(world.members[piece.type], chance.randint(1, holds))}" * self.odds(0.75)
        written = [f"{word}: {slot} = {literal(chance, world, slot)}" for word, slot in state.items()]
        written += [f"bond: {name}? = none"] * (has_bond := self.odds(0.2))
        head = f"zone {name}{index} of {piece} holds {holds}{self._mark(axes, None)}{initial}"
        world.lines.append(f"{head} with {', '.join(written)}")
        world.fields[name] = Field(
            name, piece, axes, holds, state | ({"bond": Slot(f"{name}?")} if has_bond else {})
        )
        world.lines.append(f"state {name}_target: {name}?{self._seen(())} = none")

    def _teams(self):
        """Most can change in play, and some can be `none` or a fault."""
        world, chance = self.world, self.chance
        self._state(
            "side", slot := chance.choice([Slot("num", 0, 1), Slot("num?", 0, 1), Slot("bool")]), _SEAT
        )
        ways = [
            ("member.seat mod 2", "num"),
            ("(n + member.seat) / 2 mod 2", "num"),
            ("1 / (n + member.seat - 1)", "num"),
        ]
        ways += [("side[member]", slot.type)] * 3
        for zone in (
            zone for zone in world.zones if zone.axes == (_SEAT,) and zone.slot.type in world.members
        ):
            ways.append((f"{literal(chance, world, zone.slot)} in {zone.name}[member]", "bool"))
        formula, world.team = chance.choice(ways)
        world.lines.append(f"team member = {formula}")


class _FewCards(MixedTable, PileTable):
    def pieces(self):
        world, chance = self.world, self.chance
        word, type, holds = ("cards", "Card", None) if self.odds(0.7) else ("enum", "Token", 12)
        names = [
            '"Old King"' if self.odds(0.2) else "C0",
            *(f"C{n + 1}" for n in range(chance.randint(1, 2))),
        ]
        world.lines += ["enum Tint: ruby, jade", f"{word} {type}(value: -1..4, cost[Tint]: 0..2):"]
        for n, name in enumerate(names):
            copies = f" * {chance.randint(1, 2)}" * (type == "Card")
            world.lines.append(f"    {name}{copies}: {n}, {self._listed('012', 2)}")
        world.members |= {type: names, "Tint": ["ruby", "jade"]}
        world.attributes.append((type, "value", "num"))
        return Slot(type), holds

    def some(self, piece):
        return self._listed(self.world.members[piece.type], self.chance.randint(1, 3))


class CardTable(_FewCards):
    """Every zone starts with something, so that most listeners are there to hear."""

    pile_odds = 0.3

    def _components(self):
        super()._components()
        if self.odds(0.2):
            piece, holds = self.world.zones[0].slot, self.world.zones[0].holds
            self._zone("rack", piece, Slot("bool"), _SEAT, holds=holds, initial=self.some(piece))
        if self.odds(0.15):
            self.chance.choice([self._grid, self._tables, self._dice, self._map])(False)


class IntrigueTable(_FewCards, SecretTable):
    player_counts = (2, 2, 3, 3)
    team_odds = 0.7

    def _seen(self, axes):
        return self.chance.choice(["", " hidden", *[" seen by owner"] * 4 * (_SEAT in axes)])
