"""Short games in which a few facts are hidden, told, spoiled and asked about, in any order.

Most are one line away from a leak or from a proof that there is none.
"""

from types import SimpleNamespace

from .statements import nested

_OWNED = " seen by owner"


class RumourTable:
    def __init__(self, chance):
        self.chance = chance

    def build(self):
        choice, players = self.chance.choice, self.chance.choice([2, 2, 3])
        has_teams = self.chance.random() < 0.2
        marks = [_OWNED] * 4 + [" seen by others", " hidden"] + [" seen by team"] * 6 * has_teams
        lines = [
            'game "Rumours"',
            f"players {players}",
            *nested("cards Card:", choice([["A", "B", "C"], ["A * 2", "B * 2"], ["A", "B * 2", "C"]])),
            f"zone deck of Card{choice(['', '', ' ordered'])} hidden = all",
            f"zone hand[Player] of Card{choice(marks)}",
            f"zone table[Player] of Card{choice(['', '', '', _OWNED])}",
            f"zone pile of Card{choice(['', '', ' ordered', ' hidden'])}",
            f"state plan[Player]: 0..1{choice(marks)} = 0",
            "state code: 0..1 hidden = 0",
            "state fame[Player]: 0..9 = 1",
            "state flag: bool = false",
            "state lead: Player = P1",
            "state side[Player]: 0..1 = 0",
            *["team p = side[p]"] * has_teams,
            "define holds(p: Player) = any(c == A for c in hand[p])",
            *nested("rule lay(p: Player):", nested("if A in hand[p]:", ["move A from hand[p] to pile"])),
            *nested("rule mark(p: Player):", ["plan[p] = 1 - plan[p]"]),
        ]
        return SimpleNamespace(lines=lines, files={}, seats=[f"P{n + 1}" for n in range(players)])


class RumourDrafter:
    def __init__(self, chance, world):
        self.chance, self.choice, self.seats, self.names = chance, chance.choice, world.seats, 0
        self.facts = [self._fact() for _ in range(self.choice([1, 2, 2]))]

    def declarations(self):
        scope = [*self.seats[:2], "lead", "mover"]
        lines = ["state mover: Player = P2", "state memo: 0..1 = 0"]
        lines += dict.fromkeys(line for fact in self.facts for line in self._opening(fact))
        for _ in range(self.chance.randint(1, 4)):
            lines += self._scene(scope, 2)
        return nested("play:", [*lines, *self._ask(scope, 0), "win Player"])

    def _opening(self, fact):
        """Makes a secret of what the fact reads."""
        if any(word in fact for word in ("A", "holds", "size")):
            return nested("for p in Player:", ["draw from deck to hand[p]"])
        who, name = self.choice(self.seats[:2]), self._fresh()
        place = "memo" if "memo" in fact else f"plan[{who}]" if "plan" in fact else "code"
        return [f"{who} secretly chooses {name} in 0..1", f"{place} = {name}"]

    def _fresh(self):
        self.names += 1
        return f"x{self.names}"

    def _fact(self):
        """`@` stands for a player."""
        return self.choice(
            [
                *["A in hand[@]", "holds(@)", "plan[@] == 1", "code == 1", "memo == 1"] * 2,
                *["A in deck", "A in pile", "A in table[@]", "size(hand[@]) > 1", "size(pile) > 0", "flag"],
                *["fame[@] > 1", "lead == @", "plan[@] == code", "any(holds(q) for q in others(@))"],
                *["(flag or plan[@] == 1)", "(fame[@] > 1 and code == 1)", "size(hand[@] - [A]) > 0"],
                *["after(lay(@), size(pile) > 0)", "after(mark(@), plan[P1] == 1)", "size(table) > 0"],
                "any(plan[q] == 1 for q in Player where side[q] == side[@])",
                "(size(pile) > 0 and first(c for c in pile) == A)",
            ]
        )

    def _who(self, scope):
        who = self.choice([*scope, scope[-1], scope[-1]])
        return f"next({who})" if self.chance.random() < 0.15 else who

    def _test(self, scope):
        return self.choice(self.facts * 5 + [self._fact()]).replace("@", self._who(scope))

    def _scene(self, scope, depth):
        forms = [self._hide] * 3 + [self._tell] * 5 + [self._change] * 4 + [self._move] * 3 + [self._ask]
        if depth:
            forms += (
                [self._branch] * 5 + [self._loop] * 3 + [self._menu, self._remember, self._told_branch] * 2
            )
        return self.choice(forms)(scope, depth - 1)

    def _block(self, scope, depth):
        return [line for _ in range(self.choice([1, 1, 2])) for line in self._scene(scope, depth)]

    def _hide(self, scope, depth):
        who, name = self._who(scope), self._fresh()
        if self.chance.random() < 0.35:
            target = self.choice([f"hand[{who}]"] * 3 + ["pile", f"table[{who}]"])
            return nested("if size(deck) > 0:", [f"draw from deck to {target}"])
        place = self.choice(
            [f"plan[{who}]"] * 3 + ["code", "memo", f"side[{who}]", f"plan[{self._who(scope)}]"]
        )
        return [f"{who} {self.choice(['secretly '] * 4 + [''])}chooses {name} in 0..1", f"{place} = {name}"]

    def _tell(self, scope, depth):
        who = self._who(scope)
        shown = [self._test(scope) for _ in range(5)] + [
            f"hand[{who}]",
            f"plan[{who}]",
            "plan",
            "hand",
            "code",
        ]
        audience = [""] * 6 + [f" to {self._who(scope)}", f" to others({who})"]
        audience.append(f" to [q for q in Player where {self.choice(self.facts).replace('@', 'q')}]")
        audience = [each for each in audience if each.count("for q") < 2]
        return [f"reveal {self.choice([*shown, 'memo'])}{self.choice(audience)}"]

    def _change(self, scope, depth):
        who, test = self._who(scope), self._test(scope)
        return [
            self.choice(
                [
                    *[f"flag = {value}" for value in ("true", "false", "not flag", test)],
                    *[
                        f"memo = {value}"
                        for value in ("0", "1", "code", f"plan[{who}]", f"1 if {test} else 0")
                    ],
                    *[
                        f"{seat} = {value}"
                        for seat in ("lead", "mover")
                        for value in (who, f"P1 if {test} else P2")
                    ],
                    *[f"fame[{who}] {change}" for change in ("+= 1", "+= 1", "-= 1", "= 1", "+= code")],
                    *[f"plan[{who}] = {value}" for value in ("0", "code", f"plan[{self._who(scope)}]")],
                    *["code = 0", "code = 1 - code", f"code = plan[{who}]", f"lay({who})"],
                ]
            )
        ]

    def _move(self, scope, depth):
        who, name = self._who(scope), self._fresh()
        zones = [f"hand[{who}]", f"hand[{self._who(scope)}]", f"table[{who}]", "pile", "deck"]
        origin, target = self.choice([zones[0]] * 3 + zones[:4]), self.choice(zones)
        if self.chance.random() < 0.45:
            pieces = self.choice([name, name, f"{origin} - [{name}]"])
            picked = f"{who} {self.choice(['', '', 'secretly '])}chooses {name} in {origin}"
            return nested(f"if size({origin}) > 0:", [picked, f"move {pieces} from {origin} to {target}"])
        if self.chance.random() < 0.15:
            return nested("if count(c for c in hand where c == A) == 1:", [f"move A from hand to {target}"])
        pieces = self.choice(["all", f"[c for c in {origin} where c == A]"])
        return [f"move {pieces} from {origin} to {target}"]

    def _ask(self, scope, depth):
        who, name, test = self._who(scope), self.choice(["k", "k", "m"]), self._test(scope)
        if self.chance.random() < 0.15:
            return nested("if true:", [f"let asked = P1 if {test} else P2", f"asked chooses {name} in 0..1"])
        question = self.choice(
            [f"0..1 where {name} == 0 or {test}"] * 4 + ["0..1", f'0..0 else "Pass" when {test}']
        )
        return nested("if true:", [f"{who} chooses {name} in {question}"])

    def _branch(self, scope, depth, test=None):
        one = self._block(scope, depth)
        other = self.choice([[], [], self._block(scope, depth), self._block(scope, 0), one])
        return nested(f"if {test or self._test(scope)}:", one) + (nested("else:", other) if other else [])

    def _told_branch(self, scope, depth):
        test = self._test(scope)
        between = self._scene(scope, 0) * (self.chance.random() < 0.6)
        return [f"reveal {test}", *between, *self._branch(scope, depth, test)]

    def _remember(self, scope, depth):
        name = self._fresh()
        lines = [f"let {name} = {self._test(scope)}", *self._block(scope, 0)]
        lines += [f"reveal {name}"] * (self.chance.random() < 0.3)
        return lines + self._branch(scope, depth, name)

    def _menu(self, scope, depth):
        when = self.choice(["", "", f" when {self._test(scope)}"])
        ways = [*nested(f'"Act"{when}:', self._block(scope, depth)), *nested('"Wait":', ["pass"])]
        menu = nested(f"{self._who(scope)} {self.choice(['', 'secretly '])}chooses:", ways)
        return nested(f"if {self._test(scope)}:", menu) if self.chance.random() < 0.4 else menu

    def _loop(self, scope, depth):
        name = self._fresh()
        seats = self.choice(["Player", "Player", f"seats({self._who(scope)})", f"others({self._who(scope)})"])
        head = self.choice(
            [f"for {name} in {seats}:", *[f"together for {name} in {seats}:"] * 2, "repeat 2 times:"]
        )
        return nested(head, self._block(scope if head.startswith("repeat") else [*scope, name], depth))
