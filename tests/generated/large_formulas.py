"""Random formulas over a large board and its cards, of the shapes that an optimiser looks for."""

from itertools import count
from typing import NamedTuple

from .large_table import MEN


class Context(NamedTuple):
    """The player `p` is always in scope."""

    cells: tuple = ("pawn",)
    depth: int = 2
    laps: int = 1
    """About how often a formula here is read in one step."""

    def deeper(self):
        return self._replace(depth=self.depth - 1)

    def over(self, size, *cells):
        return Context((*self.cells, *cells), self.depth - 1, self.laps * size)

    def affords(self, size):
        return self.depth > 0 and self.laps * size <= 12_000


class LargeFormulas:
    def __init__(self, chance, table):
        self.chance, self.table, self.grid, self.size = chance, table, table.grid, len(table.cells)
        self.daring, self._names = chance.choice([0, 0.03, 0.1, 0.25]), count(1)
        self.deeds, self.relations = [], []
        """The rules of a player and a cell that `after` can run, and the stateless tests of two cells."""

    def odds(self, odds):
        return self.chance.random() < odds

    def either(self, *texts):
        return self.chance.choice(texts)

    def fresh(self, stem):
        return f"{stem}_{next(self._names)}"

    def guarded(self, guard, text):
        """`guard` is tested against `none`, unless this is a place to dare."""
        if self.odds(self.daring):
            return text
        return self.either(*[f"({guard} != none and {text})"] * 3, f"({guard} == none or {text})")

    def sign(self):
        return self.either("==", "==", "!=", "<", "<=", ">", ">=")

    def player(self):
        return self.either("p", "p", "p", "next(p)", "P1", "P2")

    def cell(self, context):
        if self.odds(0.15):
            return "spot" if self.odds(self.daring) else self.chance.choice(self.table.cells)
        return self.either(context.cells[-1], *context.cells)

    def way(self):
        return self.chance.choice(self.grid.ways)

    def height(self):
        low, high = self.table.heights
        return self.either(low, 0, 1, high // 2, high, "n")

    def entry_test(self, c, context):
        """Of one or two tables at a cell."""
        equals, other, man = self.either("==", "==", "!="), self.cell(context), f"man[{c}]"
        of_man = f"{man}.side {equals} {self.player()}", f"{man}.royal", f"{man}.rank {self.sign()} n"
        return self.either(
            f"owner[{c}] {equals} {self.player()}",
            f"owner[{c}] {equals} {self.either('none', 'p', f'owner[{other}]')}",
            self.either(f"lit[{c}]", f"(not lit[{c}])"),
            f"height[{c}] {self.sign()} {self.height()}",
            f"{man} {equals} {self.either('none', 'none', *MEN, f'man[{other}]')}",
            self.guarded(man, self.either(*of_man)),
            self.either(f"held[{self.player()}, {c}]", f"known[{c}, {self.player()}]"),
            self.either(
                f"(lit[{c}] {equals} held[p, {c}])",
                f"height[{c}] {self.sign()} height[{other}]",
                f"height[{c}] + {c}.row {self.sign()} 4",
                f"{man} in {self.table.some(MEN, 3)}",
                self.guarded(man, f"{man}.side {equals} owner[{c}]"),
                self.guarded(man, f"{man}.rank {self.sign()} height[{c}]"),
                self.guarded(f"owner[{c}]", f"held[owner[{c}], {c}]"),
            ),
        )

    def relation(self, a, b):
        """Reads no state. Some of these fault for some pairs."""
        apart, few = f"distance({a}, {b})", self.chance.randint(1, 4)
        forms = [
            f"{a}.{self.either('row', 'column')} {self.sign()} {b}.{self.either('row', 'column')}",
            f"abs({a}.row - {b}.row) == abs({a}.column - {b}.column)",
            f"{a} {self.either('==', '!=')} {b}",
            f"{a} in neighbours({b})",
            f"link({a}, {b}) != none",
            self.guarded(apart, f"{apart} {self.sign()} {few}"),
        ]
        risky = [f"12 / abs({a}.row - {b}.column) > {few}", f"{a}.row mod ({b}.column - 1) == 0"]
        if self.grid:
            ahead = f"step({b}, {self.way()})"
            forms += [f"{a} in ray({b}, {self.way()})", f"{a} == {ahead}"]
            risky += [f"{ahead}.row > {a}.row", f"Cell({a}.column, {b}.row + 1) != {a}"]
        if self.odds(self.daring * 2):
            return self.chance.choice(risky)
        if self.odds(0.15):
            return f"({a}.row != {b}.column and {risky[0]})"
        return self.chance.choice(forms)

    def test(self, c, context):
        """Of a cell."""
        inner, forms = (
            context.deeper(),
            ["entry"] * 6 + ["relation", "place"] + ["step"] * 2 * bool(self.grid),
        )
        forms += ["logic"] * 6 * (context.depth >= 0) + ["near", "near", "among", "wall"] * context.affords(8)
        forms += ["after"] * (bool(self.deeds) and context.affords(self.size))
        match self.chance.choice(forms):
            case "relation":
                pair = self.chance.sample([c, self.cell(context._replace(cells=context.cells[-3:]))], 2)
                if self.relations and self.odds(0.5):
                    return f"{self.chance.choice(self.relations)}({', '.join(pair)})"
                return self.relation(*pair)
            case "place":
                return self.either(f"{c}.row {self.sign()} 3", f"({c}.row + {c}.column) mod 2 == n mod 2")
            case "step":
                ahead = f"step({c}, {self.way()})"
                return self.guarded(ahead, self.test(ahead, inner._replace(depth=-1)))
            case "logic":
                one, other = self.test(c, inner), self.test(c, inner)
                either = f"({one} if {self.either('n > 1', self.entry_test(c, inner))} else {other})"
                return self.either(
                    *[f"({one} and {other})"] * 3, f"({one} or {other})", f"(not {one})", either
                )
            case "near":
                return self.truth(context, self.near(c))
            case "among":
                return f"{c} {self.either('in', 'not in')} {self.cells(inner)[0]}"
            case "wall":
                name = self.fresh("g")
                return f"{self.either('any', 'all')}(wall[{name}] for {name} in links({c}))"
            case "after":
                later = context.over(self.size // 4)
                return self.after(c, self.truth(later) if self.odds(0.5) else self.test(c, later))
        return self.entry_test(c, context)

    def after(self, c, formula):
        return f"after({self.chance.choice(self.deeds)}({self.player()}, {c}), {formula})"

    def near(self, c):
        return (f"ray({c}, {self.way()})", 10) if self.grid and self.odds(0.4) else (f"neighbours({c})", 6)

    def cells(self, context):
        """A collection, and about how long it is."""
        forms = ["near", "list"] + ["edge"] * bool(self.grid)
        if context.laps * self.size <= 12_000:
            forms += ["all"] * 5
        if context.affords(self.size):
            forms += ["filter", "filter", "join"] + ["reach"] * 2 * context.affords(self.size * 6)
        match self.chance.choice(forms):
            case "near":
                return self.near(self.cell(context))
            case "list":
                return self.table.some(self.table.cells, most := self.either(4, 14, 70)), most // 2
            case "edge":
                return f"edge(Cell, {self.chance.choice(self.grid.sides)})", 10
            case "filter":
                clause, name, inner = self.clause(context, always=True)
                return f"[{name} for {clause}]", inner.laps // context.laps
            case "join":
                (one, size), (other, more) = self.cells(context.deeper()), self.cells(context.deeper())
                return f"({one} {self.either('+', '-')} {other})", size + more
            case "reach":
                return self.reach(context), self.size
        return "Cell", self.size

    def reach(self, context):
        a, b, g = self.fresh("a"), self.fresh("b"), self.fresh("g")
        starts = f"[{self.cell(context)}]" if self.odds(0.6) else self.cells(context.deeper())[0]
        outer, inner = context.over(self.size, a), context.over(self.size * 6, a, b)
        first = f"{a} in {starts}" + f" where {self.test(a, outer)}" * self.odds(0.25)
        test = self.either(*[self.test(b, inner)] * 3, f"owner[{b}] == owner[{a}]")
        forms = [f"for {b} in neighbours({a}) where {test}"] * 3 + [
            f"for {b} in {self.near(a)[0]} where {test}",
            f"for {b} in neighbours({a}) where not wall[link({a}, {b})]",
            f"for {g} in links({a}) where not wall[{g}] for {b} in {g}.ends where {test}",
        ]
        if self.grid:
            steps = ", ".join(f"step({a}, {self.way()})" for _ in range(2))
            guard = f"{b} != none and " * (not self.odds(self.daring))
            forms.append(f"for {b} in [{steps}] where {guard}{test}")
        return f"reach({b} for {first} {self.chance.choice(forms)})"

    def clause(self, context, source=None, always=False):
        """`c in cells where test`, the name, and the context that has it."""
        (items, size), name = source or self.cells(context.deeper()), self.fresh("c")
        inner = context.over(max(size, 1), name)
        where = f" where {self.test(name, inner)}" if always or self.odds(0.4) else ""
        return f"{name} in {items}{where}", name, inner

    def truth(self, context, source=None):
        word, name = self.either("any", "all"), self.fresh("f")
        if not source and self.grid and context.affords(self.size * 12) and self.odds(0.3):
            run = f"lines(Cell, {self.chance.randint(2, 5)})"
            items, cells = self.either((run, name), ("Shape", f"{name}.cells"), ("Shape", f"{name}.X"))
            inner = context.over(self.size * 4, *[f"{name}.A"] * (items == "Shape"))
            where = f" where {self.test(f'{name}.A', inner)}" if items == "Shape" and self.odds(0.4) else ""
            fits = self.truth(inner._replace(depth=1), (cells, 3))
            if self.odds(0.4):
                return f"count(1 for {name} in {items} where {fits}) mod 2 == 0"
            return f"{word}({fits} for {name} in {items}{where})"
        if self.odds(0.2):
            clause = self.clause(context, source, always=True)[0]
            return f"count(1 for {clause}) {self.sign()} {self.either(0, 1, 2, 'n')}"
        clause, name, inner = self.clause(context, source)
        return f"{word}({self.test(name, inner)} for {clause})"

    def worth(self, c, context):
        man = f"man[{c}].rank" if self.odds(self.daring) else f"(man[{c}].rank if man[{c}] != none else 0)"
        tested = f"({self.either(1, 2, f'{c}.row')} if {self.test(c, context)} else {self.either(0, -1)})"
        return self.either(f"height[{c}]", f"{c}.row * 26 + {c}.column", man, tested, "n")

    def number(self, context):
        form = self.either(
            "count", "count", "sum", "pick", "pick", "size", "truth", "truth", "pairs", "cards"
        )
        if form == "truth":
            return f"(1 if {self.truth(context)} else 0)"
        if form == "size":
            return f"size({self.cells(context)[0]})"
        if form == "cards":
            return self.card_number()
        clause, name, inner = self.clause(context, always=form == "count")
        if form == "pairs":
            return f"count(1 for {clause} for {self.clause(inner._replace(depth=2), always=True)[0]})"
        if form == "count":
            return f"count({name} for {clause})"
        worth = self.worth(name, inner)
        if form == "sum":
            return f"sum({worth} for {clause})"
        picked = self.either(
            *[f"first({name} for {clause}).{self.either('row', 'column')}"] * 2,
            f"{self.either('first', 'min', 'max')}({worth} for {clause})",
            f"size(best({name} for {clause} by {worth}))",
        )
        return picked if self.odds(self.daring) else f"({picked} if any(true for {clause}) else 0)"

    def zone(self):
        return self.either("hand[p]", "hand[p]", "hand[next(p)]", "deck", "deck", "pile")

    def card_test(self, k, depth=1):
        if depth and self.odds(0.35):
            return f"({self.card_test(k, 0)} {self.either('and', 'and', 'or')} {self.card_test(k, 0)})"
        other = self.fresh("k")
        others = self.either(self.zone(), self.table.some(self.table.cards, 20))
        alike = f"{other}.{self.either('suit', 'value')}"
        return self.either(
            f"{k}.suit {self.either('==', '!=')} {self.either('sun', 'moon', 'star')}",
            f"{k}.value {self.sign()} {self.either('n', 3, 6, 'height[pawn]')}",
            f"{k} {self.either('in', 'not in')} {others}",
            f"any({alike} == {alike.replace(other, k)} for {other} in {self.zone()})",
            f"12 / {k}.value > n" if self.odds(self.daring * 2) else f"{k}.value mod 2 == n mod 2",
        )

    def card_clause(self, zone=None):
        name = self.fresh("k")
        items = zone or self.either(
            *[self.zone()] * 4, "Card", "hand", f"(deck + {self.zone()})", "(Card - deck)"
        )
        return f"{name} in {items}" + f" where {self.card_test(name)}" * self.odds(0.8), name

    def card_number(self):
        clause, name = self.card_clause()
        picked = f"{self.either('first', 'min', 'max')}({name}.value for {clause})"
        return self.either(
            f"count({name} for {clause})",
            f"sum({name}.value for {clause})",
            f"(1 if {self.either('any', 'all')}({self.card_test(name)} for {clause}) else 0)",
            picked if self.odds(self.daring) else f"({picked} if any(true for {clause}) else 0)",
        )
