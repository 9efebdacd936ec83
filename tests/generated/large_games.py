"""Random games on large boards, for the WebAssembly engine to play as the Python engine does.

Each turn is one of several scenes, so that a fault in one leaves the others in reach. Whatever a scene works
out goes into `digest`, where a comparison of positions sees it.
"""

from .drafts import MAIN
from .large_formulas import Context, LargeFormulas
from .large_table import MEN, LargeTable
from .statements import nested


def generate_large(chance):
    table = LargeTable(chance)
    return {MAIN: "\n".join([*table.lines, *_Scenes(chance, table).declarations(), ""])}


def _noted(number):
    return f"digest = (digest * 31 + {number}) mod 1000003"


def _noted_cell(c):
    return _noted(f"{c}.row * 26 + {c}.column")


class _Scenes(LargeFormulas):
    def declarations(self):
        lines = []
        for name in (self.fresh("fits") for _ in range(2)):
            lines.append(f"define {name}(a: Cell, b: Cell) = {self.relation('a', 'b')}")
            self.relations.append(name)
        for name in (self.fresh("act") for _ in range(self.chance.randint(0, 2))):
            lines += nested(f"rule {name}(p: Player, at: Cell):", self._deed())
            self.deeds.append(name)
        forms = [self._probe] * 3 + [self._loop, self._choice] * 3 + [self._parts, self._card, self._subsets]
        scenes = [
            line
            for number, form in enumerate(self.chance.choices(forms, k=7))
            for line in nested(f'"Scene {number}":', form(Context(depth=self.either(2, 2, 3))))
        ]
        turn = [*nested("p chooses:", scenes), "n = (n + digest) mod 4"]
        play = [*self.table.set_up, *nested("repeat 12 times:", nested("for p in Player:", turn)), "tie"]
        return lines + nested("play:", play)

    def _change(self, c):
        low, high = self.table.heights
        return self.either(
            f"owner[{c}] = {self.either('p', 'p', 'next(p)', 'none')}",
            f"lit[{c}] = {self.either(f'not lit[{c}]', 'true', 'false')}",
            f"height[{c}] = (height[{c}] + 1) mod {high + 1 - low} + {low}",
            f"man[{c}] = {self.either('none', 'man[pawn]', *MEN)}",
            self.either(f"held[p, {c}] = not held[p, {c}]", f"known[{c}, p] = lit[{c}]"),
            self.either(f"pawn = {c}", f"spot = {c}"),
        )

    def _changes(self, c, tested=""):
        """Half the time, tries for a change to what is tested: at the cell, or at those still to come."""
        place, name = c if self.odds(0.6) else self.fresh("c"), None
        for _ in range(8 if self.odds(0.5) else 1):
            name = (change := self._change(place)).replace("[", " ").split()[0]
            if name in tested:
                break
        return [change] if place == c else nested(f"for {place} in {self.near(c)[0]}:", [change])

    def _deed(self):
        context = Context(("pawn", "at"), laps=40)
        lines = [self._change("at"), *self.either(self._changes("at"), self._loop(context), [])]
        return lines + nested(f"if {self.test('at', context)}:", ["win p"]) * self.odds(0.15)

    def _probe(self, context):
        numbers = [self.number(context) for _ in range(2)]
        if self.deeds and self.odds(0.4):
            numbers[0] = self.after(self.cell(context), numbers[0])
        name = self.fresh("c")
        walk = nested(f"for {name} in {self.cells(context)[0]}:", [_noted_cell(name)])
        return [*map(_noted, numbers), *walk]

    def _loop(self, context):
        clause, name, inner = self.clause(
            context, ("Cell", self.size) if self.odds(0.7) else None, always=True
        )
        body = [_noted_cell(name)] * self.odds(0.7) + self._changes(name, clause) * self.odds(0.8)
        if self.deeds and self.odds(0.15) and context.laps == 1:
            body.append(f"{self.chance.choice(self.deeds)}(p, {name})")
        body += nested(f"if {self.test(name, inner)}:", ["break"]) * self.odds(0.15)
        return nested(f"for {clause}:", body or [_noted(1)])

    def _asked(self, clauses, names, lines, may_roll=True):
        if may_roll and self.odds(0.25):
            ask = f"roll {clauses[0]}"
        elif self.odds(0.6):
            when = f" when {self.either('n > 0', 'lit[pawn]')}" * self.odds(self.daring + 0.1)
            ask = f'p chooses {", ".join(clauses)} else "Pass"{when}'
            return [ask, *nested(f"if {names[0]} != none:", lines)]
        else:
            ask = f"p chooses {', '.join(clauses)}"
        if self.odds(0.3):
            return [ask, *lines]
        return nested(f"if any(true for {' for '.join(clauses)}):", [ask, *lines])

    def _choice(self, context):
        clause, name, _ = self.clause(context._replace(depth=3), always=self.odds(0.9))
        act = [f"{self.chance.choice(self.deeds)}(p, {name})"] if self.deeds and self.odds(0.4) else []
        return self._asked([clause], [name], [self._change(name), f"pawn = {name}", *act])

    def _parts(self, context):
        one, source, inner = self.clause(context, always=True)
        items = self.near(source) if self.odds(0.7) else None
        other, target, _ = self.clause(inner._replace(depth=2), items, always=self.odds(0.8))
        clauses = [
            one,
            other,
            *[f"{self.fresh('x')} in {self.either('0..n', 'bool', '[2, 1, 2]')}"] * self.odds(0.3),
        ]
        lines = [f"man[{target}] = man[{source}]", self._change(source), _noted_cell(target)]
        return self._asked(clauses, [source], lines, may_roll=False)

    def _card(self, context):
        origin, target = self.zone(), self.zone()
        if self.odds(0.25):
            return nested(f"if size({origin}) > 0:", [f"draw from {origin} to {target}"])
        clause, name = self.card_clause(origin)
        move = [f"move {name} from {origin} to {target}", _noted(self.card_number())]
        return nested(f"for {clause}:", move) if self.odds(0.2) else self._asked([clause], [name], move)

    def _subsets(self, context):
        """The size of the hand is tested, since a choice among too many subsets is refused."""
        name, k, zone = self.fresh("s"), self.fresh("k"), self.either("hand[p]", "hand[p]", "pile")
        clause, card = self.card_clause(zone)
        worth = self.either(*[f"{k}.value"] * 3, f"{k}.value - 2", f"{k}.value + n", f"{k}.copies")
        due = self.either(7, 11, "n * 4")
        total = f"sum({worth} for {k} in {name}) {self.either('==', '==', self.sign())} {due}"
        total += f" and all({self.card_test(k)} for {k} in {name})" * self.odds(0.25)
        sizes = f"{self.either(0, 1, 1, 2)}..{self.either(2, 3, 4, 'n + 1')}"
        offer = (
            f"{name} in subsets({self.either(zone, zone, f'[{card} for {clause}]')}, {sizes}) where {total}"
        )
        lines = [f'p chooses {offer} else "Pass"', f"move {name} from {zone} to {self.zone()}"]
        lines += [_noted(f"count(1 for {offer.replace(name, self.fresh('s'))})")] * self.odds(0.3)
        return nested(f"if size({zone}) <= 14:", lines)
