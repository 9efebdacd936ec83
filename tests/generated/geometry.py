"""Random expressions about grids and maps."""

from .world import Builder


class BoardTable(Builder):
    def _components(self):
        self.chance.choice([self._grid, self._grid, self._grid, self._map])(self.odds(0.25))


class Geometry:
    """A part of `Expressions`."""

    def way(self, scope, depth):
        """A direction to step in. On hexes, two of the eight are a fault."""
        if self.odds(0.3) or (self.world.grid.has_hexes and not self.dares()):
            way = self.chance.choice(self.world.grid.ways)
            return way if way in self.world.members.get("Compass", [way]) else "north"
        kinds = [kind for kind in ("Direction", "Compass") if kind in self.world.members]
        return self.make(self.chance.choice(kinds), scope, depth)

    def _on_board(self, type, scope, depth):
        place, link = self.chance.choice(list(self.world.links.items()))

        def at():
            return self.make(place, scope, depth)

        if type == "num" or (type, place) == ("num?", "Town"):
            text = f"distance({at()}, {at()})"
            is_safe = place == "Cell" or type == "num?" or self.dares()
            return text if is_safe else f"({text} if {text} != none else 9)"
        if link and type in (link, f"{link}?"):
            text = f"link({at()}, {at()})"
            is_safe = type != link or self.dares()
            return text if is_safe else f"({text} if {text} != none else {self.make(link, scope, 0)})"
        if type == f"{link}[]":
            return f"links({at()})"
        if (type, place) == ("Compass[]", "Cell"):
            way, ways = self.fresh("w"), "Compass" if self.dares() else "directions(Cell)"
            turned = f"[clockwise({way}, Cell) for {way} in {ways}] + [anticlockwise(east, Cell)]"
            return turned if self.odds(0.5) else "directions(Cell)"
        if type != f"{place}[]":
            is_named = type.endswith("[]") and type[:-2] in ("Player", "Card", "Gem", "Direction", link)
            return self._reach(type[:-2], scope, depth) if is_named and self.odds(0.3) else None
        form = self.chance.choice(["neighbours", "neighbours", "reach", "reach", "edge"])
        if form == "edge" and place == "Cell":
            side = self.way(scope, depth) if self.dares() else self.chance.choice(self.world.grid.sides)
            return f"edge(Cell, {side})"
        return self._reach(place, scope, depth) if form == "reach" else f"neighbours({at()})"

    def _reach(self, type, scope, depth):
        first, start, inner = self.clause(scope, depth, type)
        if self.odds(0.6):
            first = f"{start} in [{self.make(type, scope, depth)}]"
        if type not in self.world.links or self.odds(0.2):
            return f"reach({self.about(start, type, type, inner, 1)} for {first})"
        name, via, link = self.fresh("x"), self.fresh("x"), self.world.links[type]
        if link and self.odds(0.5):
            test = self.about(via, link, "bool", inner.naming(via, link), 1)
            return (
                f"reach({name} for {first} for {via} in links({start}) where {test} for {name} in {via}.ends)"
            )
        test = self.about(name, type, "bool", inner.naming(name, type), 1)
        return f"reach({name} for {first} for {name} in neighbours({start}) where {test})"
