"""Games that deal hidden hands, make secret picks, pass them along, branch on them and reveal them."""

from dataclasses import replace

from .drafter import Drafter
from .piles import PileTable
from .routes import Routes
from .statements import nested
from .world import Slot

_HIDDEN, _OWNED = " hidden", " seen by owner"


class SecretTable(PileTable):
    player_counts = (2, 2, 2, 3)
    pile_odds = 0.15

    def _components(self):
        (piece, holds), seat, choice = self.pieces(), Slot("Player"), self.chance.choice
        self._zone("deck", piece, holds=holds, initial="all", seen=choice([_HIDDEN] * 5 + [""]))
        held = self.some(piece) * self.odds(0.5)
        self._zone("hand", piece, seat, holds=holds, initial=held, seen=choice([_OWNED] * 6 + [_HIDDEN, ""]))
        self._zone("bet", piece, seat, holds=holds, seen=choice([_OWNED, _HIDDEN, _HIDDEN]))
        self._zone("pile", piece, holds=holds, seen=choice(["", "", _HIDDEN]))
        self._state("plan", Slot("num", 0, 2), seat, seen=choice([_OWNED, _OWNED, _HIDDEN]))
        self._state("code", Slot("num", 0, 2), seen=_HIDDEN)
        self._state("fame", Slot("num", 0, 3), *[seat] * self.odds(0.6), seen="")


class SecretDrafter(Routes, Drafter):
    def __init__(self, chance, world):
        super().__init__(chance, world)
        self.daring /= 6

    def _play(self, scope):
        lines = nested("for p in Player:", self._deal(scope, "p", 0)) if self.odds(0.6) else []
        # These come first, since a small sample of plays seldom has two that differ only in a late pick.
        opening = self.chance.choice([self.routed_pick] * 2 + [self._rounds, self._branch_together])
        lines += opening(scope, self.make("Player", scope, 0), 0)
        for _ in range(self.chance.randint(0, 2)):
            lines += self._scene(scope, self.make("Player", scope, 0), 2)
        return [*lines, *self._guess(scope, self.make("Player", scope, 0), 0), self.ending(scope)]

    def _scene(self, scope, who, depth):
        forms = [self.routed_pick] * 4 + [self._deal, self._plan, self._plan, self._show, self._guess]
        forms += [self._whichever, self._aloud, self._anything]
        if depth:
            forms += [self._together] * 4 + [self._secret_branch] * 4 + [self._rounds] * 2
        return self.chance.choice(forms)(scope, who, depth - 1)

    def _anything(self, scope, who, depth):
        return self.body(scope, 1, 1)

    def _deal(self, scope, who, depth):
        return nested("if size(deck) > 0:", [f"draw from deck to hand[{who}]"])

    def _plan(self, scope, who, depth):
        name, place = self.fresh("x"), self.chance.choice([f"plan[{who}]"] * 3 + ["code"])
        return [f"{who} secretly chooses {name} in 0..1", f"{place} = {name}"]

    def _show(self, scope, who, depth):
        shown = ["plan", f"plan[{who}]", "code", "hand", f"hand[{who}]", f"bet[{who}]", f"plan[{who}] + code"]
        audience = self.chance.choice(["", "", f" to {who}", f" to next({who})", f" to others({who})"])
        return [f"reveal {self.chance.choice(shown)}{audience}"]

    def _aloud(self, scope, who, depth):
        """Changes public state, which inside `together` the others must not see yet."""
        place = self.entry(next(v for v in scope.variables if v.name == "fame"), scope)
        if self.odds(0.5):
            return [f"{place} = {self.chance.choice([f'plan[{who}]', '1', '2'])}"]
        return nested(f"if {place} < 3:", [f"{place} += 1"])

    def _guess(self, scope, who, depth):
        items = self.chance.choice(["0..1"] * 5 + ["bool", f"0..plan[{who}]", "0..code", "[code, 1 - code]"])
        return [f"{who} chooses {self.fresh('x')} in {items}"]

    def _whichever(self, scope, who, depth):
        origin = self.chance.choice([zone for zone in scope.zones if zone.axes])
        if origin.is_ordered:
            return self._deal(scope, who, depth)
        target = self.chance.choice(["pile", "deck", f"bet[{who}]", f"hand[{who}]"])
        piece, name = self.chance.choice(self.world.members[origin.slot.type]), self.fresh("p")
        has_one_holder = f"count({name} for {name} in Player where {piece} in {origin.name}[{name}]) == 1"
        if self.odds(0.3):
            return [f"move {self.chance.choice(['all', origin.name])} from {origin.name} to {target}"]
        return self._unless_daring([has_one_holder], [f"move {piece} from {origin.name} to {target}"])

    def _rounds(self, scope, who, depth):
        """The second secret is often the same as the first, which has been revealed."""
        hide = self.chance.choice([self._plan, self._plan, self.routed_pick])(scope, who, 0)
        place = hide[-1].split(" = ")[0]
        shown = f"reveal {self.chance.choice([place, place.split('[')[0]])}"
        show = [shown] if place.startswith(("plan", "code")) else self._show(scope, who, 0)
        return nested("repeat 2 times:", [*hide, *self._guess(scope, f"next({who})", 0), *show])

    def _together(self, scope, who, depth):
        name = self.fresh("p")
        inner = replace(scope, in_loop=True, laps=scope.laps * 2).naming(name, "Player")
        lines = self._scene(inner, name, depth)
        if self.odds(0.6):
            lines += self._scene(inner, name if self.odds(0.85) else f"next({name})", 0)
        if self.odds(0.1):
            lines += nested(f"if plan[{name}] == 1:", [self._exit(inner)])
        seats = self.chance.choice(["Player"] * 4 + [f"seats({who})", f"others({who})"])
        return nested(f"together for {name} in {seats}:", lines)

    def _branch_together(self, scope, who, depth):
        name = self.fresh("p")
        inner = replace(scope, in_loop=True, laps=scope.laps * 2).naming(name, "Player")
        return nested(f"together for {name} in Player:", self._secret_branch(inner, name, depth))

    def _secret_branch(self, scope, who, depth):
        """The two ways may look alike, differ only in a name or a line, or differ in who is asked what."""
        asker, name, word = self.chance.choice([who, who, f"next({who})"]), self.fresh("x"), self.fresh("x")
        forms = [f"{asker} secretly chooses {{}} in 0..1"] * 2 + [f"{asker} chooses {{}} in 0..1"]
        form = self.chance.choice([*forms, "roll {} in 0..1"])
        one, other = [form.format(name)], [form.format(self.chance.choice([name, word]))]
        if self.odds(0.6):
            other = self.chance.choice([["pass"], ["pass"], self._scene(scope, asker, depth)])
        if self.odds(0.4):
            one.append(f"{self.chance.choice(['code', f'plan[{who}]'])} = {name}")
        if self.odds(0.5):
            return nested(f"{who} secretly chooses:", [*nested('"One":', one), *nested('"Other":', other)])
        piece = self.chance.choice(self.world.members[scope.zones[0].slot.type])
        test = self.chance.choice([f"plan[{who}] == 1", "code == 1", f"{piece} in hand[{who}]"])
        first = self._deal(scope, who, 0) if "hand" in test else self._plan(scope, who, 0)
        return [*first, *nested(f"if {test}:", one), *nested("else:", other)]
