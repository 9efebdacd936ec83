"""The components, state and zones of a random game.

A type is its name in the language, except that every range is `num`. About half of the games have something
long, since the solver's back end writes short collections out and reasons about long ones with lemmas.
"""

from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import NamedTuple

DIRECTIONS = ["north", "east", "south", "west"]
DIAGONALS = ["northeast", "southeast", "southwest", "northwest"]
_SHAPES = [["A X X"], ["A .", "X X"], [". A", "X X"], ["X A X"], ["X .", "A X"], ["A X X X X X X X X X X X"]]
SUPPLIES = ("deck", "bag", "cup")
"""The zones that start with pieces for the others."""


class Slot(NamedTuple):
    """A type as it is written for something stored, passed or used as an index."""

    type: str
    low: int = 0
    high: int = 0

    def __str__(self):
        return self.type.replace("num", f"{self.low}..{self.high}")


class Variable(NamedTuple):
    name: str
    slot: Slot
    axes: tuple = ()


class Zone(NamedTuple):
    name: str
    slot: Slot
    axes: tuple = ()
    is_ordered: bool = False
    holds: int | None = None


class Callable(NamedTuple):
    """A `define` or a rule. A parameter is a `Slot` or a `Zone`."""

    name: str
    parameters: tuple
    result: Slot | None
    spread: float = 0
    is_rule: bool = False


@dataclass(frozen=True)
class Scope:
    values: tuple = ()
    """The name and type of each value that cannot change."""
    variables: tuple = ()
    zones: tuple = ()
    defines: tuple = ()
    rules: tuple = ()
    deeds: tuple = ()
    """The rules that never pause, which `after` can run."""
    bonuses: tuple = ()
    circles: tuple = ()
    """The events, and the rules that may nest."""
    onward: tuple = ()
    """The rules and events to run that may come round to here again."""
    fuel: str = ""
    """The parameter that is one less each time round."""
    may_cancel: bool = False
    may_pause: bool = True
    in_play: bool = False
    in_loop: bool = False
    looks_back: bool = False
    result: Slot | None = None
    laps: int = 1
    """About how often the code here runs in one play."""

    def naming(self, name, type):
        return replace(self, values=(*self.values, (name, type)))


class Grid(NamedTuple):
    columns: int
    rows: int
    form: str = ""
    """The words after its size, or `hexagon`."""

    def __str__(self):
        if self.form == "hexagon":
            return f"hexagon {self.rows // 2 + 1}"
        return f"{self.columns} by {self.rows} {self.form}".strip()

    @property
    def has_hexes(self):
        return "hexagon" in self.form

    @property
    def cells(self):
        """By row, from the bottom."""
        cut = self.rows // 2 if self.form == "hexagon" else 0
        kept = range(cut, self.columns + self.rows - 1 - cut)
        return [
            [f"{ascii_lowercase[x]}{y + 1}" for x in range(self.columns) if x + y in kept]
            for y in range(self.rows)
        ]

    @property
    def ways(self):
        """Those in which a step is no fault."""
        return (["east", "west"] if self.has_hexes else DIRECTIONS) + DIAGONALS

    @property
    def sides(self):
        return ["north", "south", *DIAGONALS] if self.form == "hexagon" else DIRECTIONS


def some_grid(chance, sizes, hexagon_sides):
    if chance.random() < 0.12:
        return Grid(across := 2 * chance.choice(hexagon_sides) - 1, across, "hexagon")
    cells = chance.choice(["", "", "with diagonals", "hexagonal"])
    wraps = chance.choice(["", "", "", "wrapped", "wrapped sideways"])
    return Grid(*chance.choice(sizes), f"{cells} {wraps}".strip())


@dataclass
class World:
    players: int = 2
    lines: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    members: dict = field(default_factory=dict)
    attributes: list = field(default_factory=list)
    """Each as its owner's type, its name and its type."""
    wider: dict = field(default_factory=dict)
    """For a die, the type that its faces are some of."""
    sizes: dict = field(default_factory=dict)
    constants: list = field(default_factory=list)
    variables: list = field(default_factory=list)
    zones: list = field(default_factory=list)
    grid: "Grid | None" = None
    links: dict = field(default_factory=dict)
    """For each type of place, the type of its links, or None."""
    has_far: bool = False
    piece: str | None = None
    """The type whose values have effects."""
    fields: dict = field(default_factory=dict)
    """The zones with state, by name."""
    team: str | None = None
    """The type of a side."""


def picture(chance, world, slot):
    words = (
        ["."] * 3 + [str(n) for n in range(slot.low, slot.high + 1)]
        if slot.type == "num"
        else [".", ".", "true"]
        if slot.type == "bool"
        else [".", ".", *world.members["Player"]]
    )
    rows = (" ".join(chance.choices(words, k=len(row))) for row in world.grid.cells)
    return "picture(" + ", ".join(f'"{row}"' for row in rows) + ")"


def some_range(chance):
    low = chance.choice([0, 0, 0, 0, 1, -2])
    return Slot("num", low, low + chance.choice([1, 2, 3, 4, 6, 9, 20]))


def literal(chance, world, slot):
    if slot.type.endswith("?"):
        return "none" if chance.random() < 0.6 else literal(chance, world, slot._replace(type=slot.type[:-1]))
    if slot.type == "num":
        return str(chance.randint(slot.low, min(slot.high, slot.low + 3)))
    return chance.choice(world.members[slot.type])


class Builder:
    player_counts = (1, 2, 2, 2, 2, 3)
    pile_odds = 0.3

    def __init__(self, chance):
        self.chance, self.world = chance, World()
        self.is_secretive = self.odds(0.4)

    def odds(self, odds):
        return self.chance.random() < odds

    def build(self):
        world = self.world
        self._settings()
        self._components()
        self._state("n", some_range(self.chance))
        for name in self.chance.sample(["m", "k", "held"], self.chance.randint(0, 2)):
            type = self.chance.choice(["num", "num", *(t for t in world.members if t != "Shape")])
            self._state(name, some_range(self.chance)._replace(type=type + "?" * self.odds(0.3)))
        if self.odds(0.08):
            # A loop up to this has to be metered, though the number stays small.
            world.lines.append("state far: 0..1000000000 = 2")
            world.has_far = True
        if self.odds(0.3):
            self._state("coins", some_range(self.chance), Slot("Player"))
        world.sizes |= {type: len(members) for type, members in world.members.items()}
        return world

    def _components(self):
        parts = [self._cards, self._cards, self._gems, self._grid, self._map, self._tables, self._dice]
        for part in dict.fromkeys(self.chance.sample(parts, self.chance.choice([0, 1, 1, 1, 2, 2]))):
            part(self.odds(0.45))

    def _settings(self):
        world, chance = self.world, self.chance
        world.players = players = chance.choice(self.player_counts)
        world.lines += ['game "Generated"', f"players {players}" + "..4" * self.odds(0.2)]
        world.members |= {"bool": ["false", "true"], "Player": [f"P{n + 1}" for n in range(players)]}
        world.constants.append(("players", "num"))
        extras = [
            (["option extra: 0..3 = 2"], "extra", "num"),
            (["assumed option fast: bool = true"], "fast", "bool"),
            (
                ['ruling doubt "Which?":', '    mild: "One."', '    harsh as written: "Two."'],
                "(doubt == mild)",
                "bool",
            ),
            (["## [GE-1] It is {limit + 1} less one.", "let limit = 5 - players"], "limit", "num"),
            (["type Few = 1..3", 'note advice "Few is enough"'], "Few", "num[]"),
            ([f"die Die: {', '.join(chance.choices('01236', k=4))}"], "Die", "num[]"),
            ([f"let ladder = {[chance.randint(-1, 6) for _ in range(14)]}"], "ladder", "num[]"),
            (["let pairs = [[1, 1], [1, 2], [0, 2, 3]]"], "pairs", "num[][]"),
            (['use "more.rules"', "display Player:", '    P1: "First", "#aa5500"'], "borrowed", "num"),
        ]
        for lines, name, type in chance.sample(extras, chance.randint(0, 2)):
            world.lines += lines
            world.constants.append((name, type))
            if name == "borrowed":
                world.files["more.rules"] = "let borrowed = 3\n"
        world.attributes.append(("Player", "seat", "num"))
        if self.odds(0.15):
            world.lines += ["enum Hue: red, green, blue", "die Spinner: red, red, blue"]
            world.members["Hue"] = ["red", "green", "Hue.blue"]
            world.constants.append(("Spinner", "Hue[]"))

    def _seen(self, axes):
        choices = ["", " hidden", *[" seen by owner"] * 2 * (Slot("Player") in axes)]
        return self.chance.choice(choices) if self.is_secretive else ""

    def _state(self, name, slot, *axes, initial=None, seen=None):
        index = f"[{', '.join(map(str, axes))}]" if axes else ""
        initial = initial or literal(self.chance, self.world, slot)
        seen = self._seen(axes) if seen is None else seen
        self.world.lines.append(f"state {name}{index}: {slot}{seen} = {initial}")
        self.world.variables.append(Variable(name, slot, axes))

    def _zone(self, name, slot, *axes, holds=None, initial="", seen=None):
        zone = Zone(name, slot, axes, self.odds(self.pile_odds), holds)
        index = f"[{', '.join(map(str, axes))}]" if axes else ""
        parts = " ordered" * zone.is_ordered + f" holds {holds}" * bool(holds)
        parts += self._seen(axes) if seen is None else seen
        self.world.lines.append(f"zone {name}{index} of {slot}{parts}" + f" = {initial}" * bool(initial))
        self.world.zones.append(zone)

    def _listed(self, names, count):
        return f"[{', '.join(self.chance.choices(names, k=count))}]"

    def _cards(self, is_long):
        world, chance = self.world, self.chance
        kinds, most = chance.choice(
            [(13, 1), (15, 1), (13, 2), (3, 9)] if is_long else [(2, 3), (3, 2), (4, 1)]
        )
        names = [f"C{n}" for n in range(kinds - 1)] + ['"Old King"']
        rows = [
            (name, chance.randint(1 + most // 2 * (most > 3), most), chance.randint(-1, 4)) for name in names
        ]
        if self.odds(0.1):
            world.lines.append('cards Card(value: -1..4) from "cards.csv"')
            world.files["cards.csv"] = "name,copies,value\n" + "".join(f"{n},{c},{v}\n" for n, c, v in rows)
        else:
            world.lines.append("cards Card(value: -1..4):")
            world.lines += [f"    {n}{f' * {c}' * (c > 1)}: {v}" for n, c, v in rows]
        world.members["Card"] = names
        world.attributes += [("Card", "value", "num")] * 2 + [("Card", "copies", "num")]
        card, some = Slot("Card"), f"[{', '.join(chance.sample(names, min(kinds, chance.randint(2, 4))))}]"
        self._zone("deck", card, initial="all" if self.odds(0.85) else some)
        if self.odds(0.7):
            self._zone("hand", card, Slot("Player"), holds=chance.choice([None, None, 2, 3]))
        if self.odds(0.6) or len(world.zones) < 2:
            self._zone("pile", card, holds=chance.choice([None, None, 3]), initial=some * self.odds(0.1))
        if self.odds(0.15):
            self._state("tally", Slot("num", 0, 2), card)

    def _gems(self, is_long):
        world, chance = self.world, self.chance
        names = [f"g{n}x" for n in range(14 if is_long and self.odds(0.5) else 3)]
        world.lines.append("enum Gem(worth: 0..3, shiny: bool, likes: Gem[], spare: 0..2?):")
        for name in names:
            likes, spare = self._listed(names, chance.randint(0, 2)), chance.choice(["none", 0, 2])
            shiny = chance.choice(world.members["bool"])
            world.lines.append(f"    {name}: {chance.randint(0, 3)}, {shiny}, {likes}, {spare}")
        world.members["Gem"] = names
        kinds = {"worth": "num", "shiny": "bool", "likes": "Gem[]", "spare": "num?"}
        world.attributes += [("Gem", name, type) for name, type in kinds.items()]
        slot, pieces = (Slot("Gem"), names) if self.odds(0.7) else (Slot("num", 1, 4), "1234")
        holds = 16 if is_long else chance.randint(2, 4)
        self._zone("bag", slot, holds=holds, initial=self._listed(pieces, holds - chance.randint(0, 2)))
        self._zone("pool", slot, *[Slot("Player")] * self.odds(0.6), holds=chance.choice([2, 3, holds]))

    def _die(self):
        """A die whose faces leave out some numbers or some of an enum, or are names of its own."""
        world, chance = self.world, self.chance
        values, wider = chance.choice(
            [(["-1", "0", "2", "3", "6"], "num")] * 2
            + [(["clubs", "coils", "cups", "crowns"], "Sign"), (["sun", "rain", "fog"], None)]
        )
        faces = chance.sample(values, chance.randint(2, 3))
        world.members["Face"] = [f"({face})" if face == "-1" else face for face in faces]
        if wider == "Sign":
            world.lines.append(f"enum Sign: {', '.join(values)}")
            world.members["Sign"] = values
        world.lines.append(f"die Face: {', '.join(faces + chance.choices(faces, k=chance.randint(0, 2)))}")
        world.wider |= {"Face": wider} if wider else {}
        return Slot("Face")

    def _dice(self, is_long):
        face, holds = self._die(), self.chance.randint(3, 5)
        listed = self._listed(self.world.members["Face"], holds - 1)
        self._zone("cup", face, holds=holds, initial="all" if self.odds(0.6) else listed)
        self._zone("tray", face, *[Slot("Player")] * self.odds(0.4), holds=holds)
        if self.odds(0.6):
            self._state("showing", Slot("Face" + "?" * self.odds(0.3)))
        if self.odds(0.6):
            self._state("tally_of_faces", Slot("num", 0, 2), face)

    def _grid(self, is_long):
        world, chance = self.world, self.chance
        sides = [(7, 5), (6, 6), (4, 4), (11, 3)] if is_long else [(2, 2), (3, 2), (3, 3), (4, 1)]
        world.grid = grid = some_grid(chance, sides, [3, 4] if is_long else [2])
        world.lines.append(f"grid Cell: {grid}")
        world.members["Cell"] = cells = [cell for row in grid.cells for cell in row]
        cells[1] = f"Cell.{cells[1]}"
        world.members["Direction"], world.links["Cell"] = DIRECTIONS, None
        if grid.has_hexes or self.odds(0.4):
            world.members["Compass"] = DIRECTIONS + DIAGONALS
        if self.odds(0.35):
            world.lines.append("links Gap of Cell")
            world.sizes["Gap"] = len(cells) * 2
            self._links("Cell", "Gap")
        world.attributes += [("Cell", "column", "num"), ("Cell", "row", "num")]
        slot = chance.choice([Slot("Player?"), Slot("bool"), Slot("num", 0, 2)])
        self._state("board", slot, Slot("Cell"), initial=self.odds(0.5) and picture(chance, world, slot))
        if self.odds(0.6):
            self._state("pawn", Slot("Cell"))
        if self.odds(0.4):
            self._state("way", Slot("Compass" if "Compass" in world.members else "Direction"))
        if grid.columns > 2 and grid.rows > 1 and self.odds(0.4):
            turns = chance.choice(["", " turned", " mirrored", " turned mirrored"])
            world.lines.append(f"pattern Shape on Cell{turns}:")
            world.lines += [f'    "{row}"' for row in chance.choice(_SHAPES)]
            facing = "Compass" if grid.has_hexes else "Direction"
            kinds = {"A": "Cell", "X": "Cell[]", "cells": "Cell[]", "facing": facing}
            world.attributes += [("Shape", name, type) for name, type in kinds.items()]
            world.sizes["Shape"] = len(cells) * 2
            if not is_long and self.odds(0.3):
                self._zone("shelf", Slot("Shape"), holds=2)

    def _map(self, is_long):
        """Some towns may be cut off, and some joined twice."""
        world, chance = self.world, self.chance
        towns = [f"t{n}x" for n in range(14 if is_long else chance.randint(2, 4))]
        roads = {f"r{n}x": chance.sample(towns, 2) for n in range(chance.randint(1, len(towns) + 2))}
        if self.odds(0.25):
            world.lines.append('map Town from "towns.csv" linked by Road')
            world.files["towns.csv"] = "name,x,y\n" + "".join(f"{t},{n}.5,1\n" for n, t in enumerate(towns))
        else:
            world.lines.append(f"map Town linked by Road: {', '.join(towns)}")
        world.lines.append("enum Road(one: Town, toll: 0..3, other: Town):")
        world.lines += [f"    {road}: {a}, {chance.randint(0, 3)}, {b}" for road, (a, b) in roads.items()]
        world.members |= {"Town": towns, "Road": list(roads)}
        world.attributes += [("Road", "one", "Town"), ("Road", "toll", "num")]
        self._links("Town", "Road")
        self._state("camp", Slot("Town"))

    def _links(self, place, link):
        self.world.links[place] = link
        self.world.attributes.append((link, "ends", f"{place}[]"))
        if self.odds(0.7):
            self._state(f"{link.lower()}s", self.chance.choice([Slot("Player?"), Slot("bool")]), Slot(link))

    def _tables(self, is_long):
        axis = Slot("num", self.chance.choice([0, 1]), self.chance.choice([14, 35]) if is_long else 3)
        slot = self.chance.choice([Slot("bool"), Slot("num", 0, 2), Slot("num?", -1, 1)])
        self._state("marks", slot, axis, *[Slot("Player")] * self.odds(0.25))
        self.world.constants.append((f"({axis})", "num[]"))
