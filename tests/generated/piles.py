"""Games that shuffle piles, stack them, take pieces out of them and then draw to see what lies where."""

from .drafter import Drafter
from .statements import nested
from .world import Builder, Slot


class PileTable(Builder):
    pile_odds = 0.9

    def pieces(self):
        """The type of the pieces, and the capacity that a zone of them needs."""
        if self.odds(0.45):
            return self._die(), 12
        names = [f"C{n}" for n in range(self.chance.randint(2, 4))]
        self.world.lines.append("cards Card(value: -1..4):")
        self.world.lines += [f"    {c} * {self.chance.randint(1, 2)}: {n}" for n, c in enumerate(names)]
        self.world.members["Card"] = names
        self.world.attributes.append(("Card", "value", "num"))
        return Slot("Card"), None

    def some(self, piece):
        names = self.world.members[piece.type]
        return f"[{', '.join(self.chance.sample(names, self.chance.randint(1, len(names))))}]"

    def _components(self):
        piece, holds = self.pieces()
        self._zone("deck", piece, holds=holds, initial="all" if self.odds(0.5) else self.some(piece))
        self._zone("pile", piece, holds=holds, initial=self.some(piece))
        self._zone("hand", piece, Slot("Player"), holds=holds, initial=self.some(piece) * self.odds(0.5))


class PileDrafter(Drafter):
    def __init__(self, chance, world):
        super().__init__(chance, world)
        self.daring /= 4

    def _play(self, scope):
        forms = [self._take_out, self._take_out, self._draw, self._move, self._supply]
        forms += [self._stack] * 4 * any(zone.is_ordered for zone in scope.zones)
        lines = self._two_batches(scope) if self.odds(0.7) else []
        for _ in range(self.chance.randint(0, 3) + 2 * (not lines)):
            lines += (self.chance.choice(forms)(scope, 0) or [[]])[0]
        for zone in scope.zones[:2]:
            draw = f"draw from {zone.name} to {self.entry(scope.zones[2], scope)}"
            lines += nested("repeat 3 times:", nested(f"if size({zone.name}) > 0:", [draw]))
        if self.world.wider.get("Face") == "num":
            stray = self.fresh("x")
            lines += [f"roll {stray} in -1..6", f"add {stray} to deck"]
        return [*lines, self.ending(scope)]

    def _two_batches(self, scope):
        if not all(zone.is_ordered for zone in scope.zones[:2]):
            return []
        origin, target = self.chance.sample(["deck", "pile"], 2)
        word = self.chance.choice(["to", "under"])
        return ["shuffle deck", "shuffle pile", f"move all from {origin} {word} {target}"]

    def _take_out(self, scope, depth):
        _, _, source, place, word = self._ends(scope)
        name = self.fresh("x")
        items = source if self.odds(0.7) else f"subsets({source}, 1..2)"
        lines = [f"{self._who(scope)} chooses {name} in {items}", f"move {name} from {source} {word} {place}"]
        return self._unless_daring([f"size({source}) > 0"], lines), scope
