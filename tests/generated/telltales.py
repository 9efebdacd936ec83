"""Short games about one hidden fact, which steers who is asked what, or which a player must guess to win."""

from .secrets import SecretDrafter
from .statements import nested


def _branch(test, one, other=None):
    return nested(f"if {test}:", one) + (nested("else:", other) if other else [])


class FactDrafter(SecretDrafter):
    def _claims(self, scope):
        return []

    def seats(self):
        """The player who has the secret, and the one from whom it is kept."""
        return self.chance.sample(self.world.members["Player"], 2)

    def fact(self, scope, who):
        """Lines, and a condition that they make true in some plays, which others have not seen."""
        lines, test = self.chance.choice([self._dealt, self._laid, self._picked, self._picked])(scope, who)
        for _ in range(self.chance.choice([0, 0, 1, 1, 2])):
            more, test = self._carried(test)
            lines += more
        return lines, test

    def _piece(self, scope):
        return self.chance.choice(self.world.members[scope.zones[0].slot.type])

    def _dealt(self, scope, who):
        piece, name = self._piece(scope), self.fresh("x")
        if self.odds(0.5):
            return [f"draw from deck to bet[{who}] as {name}"], f"{name} == {piece}"
        return [f"draw from deck to bet[{who}]"], f"{piece} in {self.chance.choice([f'bet[{who}]', 'deck'])}"

    def _laid(self, scope, who):
        piece, name = self._piece(scope), self.fresh("x")
        lines = [f"move all from deck to hand[{who}]", f"{who} chooses {name} in hand[{who}]"]
        lines += [f"move {name} from hand[{who}] to bet[{who}]"] * self.odds(0.7)
        return lines, self.chance.choice([f"{name} == {piece}", f"{piece} in bet[{who}] + [{name}]"])

    def _picked(self, scope, who):
        name, local = self.fresh("x"), self.fresh("s")
        pick, mark = f"{who} secretly chooses", [f"{local} = true"]
        place, declared = self.chance.choice([f"plan[{who}]", "code"]), f"state {local}: bool = false"
        stored = [f"{pick} {name} in 0..1", f"{place} = {name}"]
        menu = nested(f"{pick}:", [*nested('"One":', mark), *nested('"Other":', ["pass"])])
        forms = [
            ([f"{pick} {name} in bool"], name),
            (stored, f"{place} == 1"),
            ([f"reveal {place}", *stored], f"{place} == 1"),
            ([declared, *menu], local),
            ([declared, *nested(f'{pick} {name} in 1..1 else "Pass":', mark)], local),
        ]
        return self.chance.choice(forms)

    def _carried(self, test):
        """Half of these pass it on only by which lines run."""
        name, rule, given = self.fresh("s"), self.fresh("carry"), self.fresh("a")
        counter, count = f"state {name}: 0..1 = 0", f"{name} += 1"
        match self.chance.choice(["let", "result", "index", "if", "repeat", "where", "break", "state"]):
            case "let":
                return [f"let {name} = {test}"], name
            case "result":
                body = [*_branch(given, ["return true"]), "return false"]
                self.helpers += nested(f"rule {rule}({given}: bool) -> bool:", body)
                return [f"let {name} = {rule}({test})"], name
            case "index":
                return [f"state {name}[bool]: bool = false", f"{name}[{test}] = true"], f"{name}[true]"
            case "if":
                lines = _branch(test, [count])
            case "repeat":
                lines = nested(f"repeat (1 if {test} else 0) times:", [count])
            case "where":
                lines = nested(f"for {given} in 1..1 where {test}:", [count])
            case "break":
                lines = nested(f"while {name} == 0:", [*_branch(test, ["break"]), count])
            case _:
                return [f"code = 1 if {test} else 0"], "code == 1"
        return [counter, *lines], f"{name} == 1"


class TelltaleDrafter(FactDrafter):
    """About half of these leak, and the others very nearly do."""

    def _play(self, scope):
        who, rival = self.seats()
        lines, test = self.fact(scope, who)
        shown = [f"reveal {test}", f"reveal {test} to {rival}", f"reveal {test} to {who}", "reveal n"]
        lines += [self.chance.choice(shown)] * self.odds(0.4)
        told = self._telltale(test, self.chance.choice([rival, rival, who]))
        if self.odds(0.2):
            told = nested(f"together for {self.fresh('p')} in [{self.chance.choice([who, rival])}]:", told)
        return [*lines, *told, f"{rival} chooses last in bool", "win Player"]

    def _telltale(self, test, asked):
        ask = f"{asked} chooses {(name := self.fresh('x'))} in"
        forms = [
            _branch(test, [f"{ask} 0..1"]),
            _branch(test, ["tie"]),
            _branch(test, [f"{ask} 0..1"], [f"{self.chance.choice([ask, 'roll face in'])} 0..1"]),
            _branch(test, [f"{ask} 0..1"], [f"{asked} chooses {self.fresh('x')} in 0..1"]),
            [f"let seat_asked = {asked} if {test} else next({asked})", f"seat_asked chooses {name} in 0..1"],
            [f"{ask} 0..1 where {name} == 0 or {test}"],
            [f"{ask} ([0, 1] if {test} else [1, {self.chance.choice([0, 2])}])"],
            [f'{ask} 0..1 else "Pass" when {test}'],
            nested(
                f"{asked} chooses:", [*nested('"Go":', ["pass"]), *nested(f'"Stay" when {test}:', ["pass"])]
            ),
            nested(f"repeat (2 if {test} else 1) times:", [f"{ask} 0..1"]),
        ]
        return self.chance.choice(forms)


class WagerDrafter(FactDrafter):
    """A bot that looked at the secret would always win these, and so would pick differently in twins."""

    def _play(self, scope):
        who, rival = self.seats()
        guess = [f"{rival} chooses guess in bool"]

        def settled(test):
            return [f"win {rival} if guess == ({test}) else {who}"]

        if self.odds(0.25):
            return self._at_once(scope, who, rival)
        lines, test = self.fact(scope, who)
        if self.odds(0.3):
            # Here the answer is in which line asks.
            return lines + _branch(test, guess + settled("true"), guess + settled("false"))
        return lines + guess + settled(test)

    def _at_once(self, scope, who, rival):
        """The second player's answer is on the table, in what the first player's part has done to it."""
        piece = self._piece(scope)
        made, test = self.chance.choice(
            [
                ("n = n + 1 if n < 0 else n - 1 if n > 1 else 1 - n", "n != was"),
                (f"move {piece} from deck to pile", "size(pile) > 0"),
                (f"move {piece} from deck to bet[{who}]", f"size(bet[{who}]) > 0"),
            ]
        )
        part = ["p chooses x in bool", "said[p] = x", *_branch(f"x and p == {who}", [made])]
        return [
            "let was = n",
            "state said[Player]: bool = false",
            *nested(f"together for p in [{who}, {rival}]:", part),
            f"win {rival} if said[{rival}] == ({test}) else {who}",
        ]
