"""The components of a game that is too large to search: a well filled board, and many different cards.

A map's places are called `Cell` too, and have a column and a row, so that most formulas fit any board.
"""

from .statements import nested
from .world import some_grid

_SIDES = [(4, 3), (7, 6), (9, 7), (8, 8), (8, 8), (13, 5), (9, 9), (3, 26), (11, 11), (16, 8), (13, 10)]
_SIDES += [(14, 14), (26, 1), (2, 33), (25, 8)]
_SHAPES = [["A X X"], ["A .", "X X"], ["X A X"], ["X X", "A X"], ["A . X", ". X ."]]
MEN = ["page", "knave", "rider", "queen", "king"]


class LargeTable:
    def __init__(self, chance):
        self.chance, self.lines, self.set_up = chance, ['game "Large"', "players 2"], []
        self.grid = None if chance.random() < 0.15 else some_grid(chance, _SIDES, [3, 5, 6, 7, 8])
        self.cells = self._grid() if self.grid else self._map()
        self.heights = chance.choice([(0, 1), (0, 3), (0, 3), (-2, 2), (0, 300)])
        self._tables()
        self._cards()

    def some(self, names, most, may_repeat=True):
        """A constant list, which is mostly out of order."""
        count = self.chance.randint(1, min(most, len(names)))
        pick = self.chance.choices if may_repeat and self.chance.random() < 0.3 else self.chance.sample
        found = pick(names, k=count)
        return f"[{', '.join(sorted(found, key=names.index) if self.chance.random() < 0.4 else found)}]"

    def _grid(self):
        turns = self.chance.choice(["", " turned", " turned mirrored"])
        self.lines += [f"grid Cell: {self.grid}", "links Gap of Cell"]
        shape = self.chance.choice(_SHAPES if min(self.grid[:2]) > 2 else _SHAPES[:1])
        turns = turns if self.grid.columns > 2 else " turned"
        self.lines += nested(f"pattern Shape on Cell{turns}:", [f'"{row}"' for row in shape])
        return [cell for row in self.grid.cells for cell in row]

    def _map(self):
        chance = self.chance
        places = [f"t{n}x" for n in range(chance.choice([12, 40, 63, 64, 65, 128, 129, 150]))]
        rows = [f"{place}: {n % 10 + 1}, {n // 10 + 1}" for n, place in enumerate(places)]
        self.lines += nested("map Cell(column: 1..10, row: 1..15) linked by Gap:", rows)
        rows = [f"r{n}x: {', '.join(chance.sample(places, 2))}" for n in range(len(places) * 3 // 2)]
        self.lines += nested("enum Gap(one: Cell, other: Cell):", rows)
        return places

    def _tables(self):
        chance, (low, high) = self.chance, self.heights
        rows = [
            f"{man}: P{n % 2 + 1}, {chance.randint(0, 3)}, {str(n > 2).lower()}" for n, man in enumerate(MEN)
        ]
        self.lines += nested("enum Man(side: Player, rank: 0..3, royal: bool):", rows)
        self._filled("owner", "Player?", "none", ["P1", "P2"])
        self._filled("lit", "bool", "false", ["true"])
        self._filled("height", f"{low}..{high}", "0", [str(n) for n in (1, high // 2, high)])
        self._filled("man", "Man?", "none", MEN)
        self.lines += [
            "state held[Player, Cell]: bool = false",
            "state known[Cell, Player]: bool = true",
            "state wall[Gap]: bool = false",
            f"state pawn: Cell = {chance.choice(self.cells)}",
            "state spot: Cell? = none",
            "state n: 0..3 = 1",
            "state digest: 0..1000002 = 0",
        ]
        for entry, value in (("held[P1, c]", "true"), ("held[P2, c]", "true"), ("known[c, P2]", "false")):
            self.set_up += nested(f"for c in {self.some(self.cells, 70)}:", [f"{entry} = {value}"])
        is_walled = f"sum(c.column * 3 + c.row * c.row for c in g.ends) mod {chance.randint(3, 7)} == 0"
        self.set_up += nested("for g in Gap:", [f"wall[g] = {is_walled}"])

    def _filled(self, name, type, blank, values):
        share = self.chance.choice([0.15, 0.5, 0.5, 0.7, 0.95])
        words = {c: self.chance.choice(values) if self.chance.random() < share else "." for c in self.cells}
        if self.grid:
            rows = (f'"{" ".join(words[cell] for cell in row)}"' for row in self.grid.cells[::-1])
            self.lines.append(f"state {name}[Cell]: {type} = picture({', '.join(rows)})")
            return
        self.lines.append(f"state {name}[Cell]: {type} = {blank}")
        for value in values:
            if cells := [cell for cell in self.cells if words[cell] == value]:
                self.set_up += nested(f"for c in [{', '.join(cells)}]:", [f"{name}[c] = {value}"])

    def _cards(self):
        chance = self.chance
        self.cards = [f"C{n}" for n in range(chance.choice([13, 32, 52, 63, 64, 65, 100]))]
        most, suits = chance.choice([1, 1, 1, 2, 4]), ["sun", "moon", "star"]
        rows = [
            f"{card} * {chance.randint(1, most)}: {chance.randint(0, 9)}, {chance.choice(suits)}"
            for card in self.cards
        ]
        self.lines += ["enum Suit: sun, moon, star", *nested("cards Card(value: 0..9, suit: Suit):", rows)]
        self.lines += ["zone deck of Card = all", "zone hand[Player] of Card"]
        self.lines.append("zone pile of Card" + " ordered" * (chance.random() < 0.2))
        dealt, size = chance.sample(self.cards, len(self.cards)), min(len(self.cards) // 4, 11)
        for at, zone in enumerate(["hand[P1]", "hand[P2]", "pile"]):
            self.set_up.append(f"move [{', '.join(dealt[at * size : (at + 1) * size])}] from deck to {zone}")
