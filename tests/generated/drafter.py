"""Writes the declarations that follow the components of a random game."""

from dataclasses import replace

from . import habits
from .expressions import words_of
from .statements import GAUGE, Statements, nested
from .world import SUPPLIES, Callable, Scope, Slot, Variable, Zone, some_range


class Drafter(Statements):
    deed_odds = (0.2, 0.05)

    def declarations(self):
        world, lines = self.world, []
        self.helpers = []
        """The rules and defines that are written as play comes to need them."""
        constant = Scope(tuple(world.constants))
        scope = replace(constant, variables=tuple(world.variables), zones=tuple(world.zones), in_play=True)
        self.outermost = scope
        self._looking_ahead = {"after"}
        """The names that may not be used in `before`."""
        for part, odds in self.layers():
            if self.odds(odds):
                more, scope = part(scope)
                lines += more
                if words_of(" ".join(more)) & self._looking_ahead:
                    self._looking_ahead.update(define.name for define in scope.defines[-1:])
        self._habit = habits.habit(self, scope) if self.odds(0.65) else []
        play = nested("play:", self._play(scope))
        lines += self._habit + self.helpers + play + self._claims(scope)
        if self.odds(0.35):
            lines.append(f"theorem {self.fresh('fact')}: {self._theorem(constant)}")
        return lines + (self._remarks() if self.odds(0.05) else [])

    def layers(self):
        """Each kind of declaration with its odds. One may use those before it."""
        parts = [(self._formula, 0.15), *((self._deed, odds) for odds in self.deed_odds), (self._define, 0.3)]
        return [*parts, (self._formula, 0.05), (self._score, 0.2), (self._rule, 0.35), (self._rule, 0.1)]

    def _parameters(self, scope, may_take_zones):
        texts, slots = [], []
        for _ in range(self.chance.randint(0, 2)):
            name, slot = self.fresh("a"), Slot(self.item_type(), -1, 15)
            if may_take_zones and self.world.zones and self.odds(0.5):
                slot = Zone(name, self.chance.choice(self.world.zones).slot)
                texts.append(f"{name}: zone of {slot.slot}")
                scope = replace(scope, zones=(slot, *scope.zones))
            else:
                texts.append(f"{name}: {slot}")
                scope = scope.naming(name, slot.type)
            slots.append(slot)
        return f"({', '.join(texts)})" * bool(texts), tuple(slots), scope

    def _define(self, scope):
        name, type = self.fresh("f"), self.chance.choice(["num", "num", "bool", self.item_type()])
        text, slots, inner = self._parameters(scope, False)
        line = f"define {name}{text} = {self.make(type, inner, 2)}"
        return [line], replace(scope, defines=(*scope.defines, Callable(name, slots, Slot(type))))

    def _score(self, scope):
        inner = scope.naming("who", "Player")
        value = self.about("who", "Player", "num", inner, 2)
        if self.odds(0.4):
            clause, name, each = self.clause(inner, 0, type := self.item_type())
            highest = f"max({self.about(name, type, 'num', each, 1)} for {clause})"
            value = self.chance.choice([highest, f"{value} / (n + who.seat - 1)", f"{value} mod n"])
        line = f"score who = {value}"
        score = Callable("score", (Slot("Player"),), Slot("num"))
        return [line], replace(scope, defines=(*scope.defines, score))

    def _formula(self, scope):
        """A rule that only works its result out."""
        name, total = self.fresh("work"), Variable(self.fresh("s"), some_range(self.chance))
        text, slots, inner = self._parameters(scope, False)
        result = self.chance.choice(
            [total.slot, total.slot, Slot("bool"), Slot(self.item_type(False), -1, 15)]
        )
        lines = [f"state {total.name}: {total.slot} = {self.fit(total.slot, inner, 1)}"]
        inner = replace(inner, variables=(*inner.variables, total))
        clause, item, each = self.clause(inner, 1, type := self.item_type())
        head = f"while {self.make('bool', inner, 1)}:" if self.dares() else f"for {clause}:"
        if head.startswith("while"):
            item, type, each = total.name, "num", inner
        _, low, high = total.slot
        step = f"({total.name} + {self.about(item, type, 'num', each, 1)}) mod {high + 1 - low} + {low}"
        way_out = self.chance.choice(["break", f"return {self.fit(result, each, 1)}"])
        body = nested(f"if {self.about(item, type, 'bool', each, 1)}:", [way_out]) * self.odds(0.6)
        lines += nested(head, [f"{total.name} = {step}", *body])
        lines.append(f"return {total.name if result == total.slot else self.fit(result, inner, 1)}")
        formula = Callable(name, slots, result, is_rule=True)
        lines = nested(f"rule {name}{text} -> {result}:", lines)
        return lines, replace(scope, defines=(*scope.defines, formula))

    def _deed(self, scope):
        """A rule that never pauses. These come first, so it can call no rule that does."""
        lines, inner = self._rule(replace(scope, may_pause=False), self.chance.randint(1, 3))
        deed, stored = inner.rules[-1], {stored.name for stored in (*scope.variables, *scope.zones)}
        self.touched[deed.name] = words_of(" ".join(lines)) & stored
        return lines, replace(inner, may_pause=True, deeds=(*scope.deeds, deed))

    def _rule(self, scope, length=None):
        name, room = self.fresh("act"), self.room
        text, slots, inner = self._parameters(scope, True)
        result = self.chance.choice(
            [None, None, some_range(self.chance), Slot("bool"), scope.variables[-1].slot]
        )
        self.room = 3
        lines, inner = self.block(replace(inner, result=result), 1, length)
        lines += [f"return {self.fit(result, inner, 1)}"] if result else []
        rule, self.room = Callable(name, slots, result, 3 - self.room), room
        head = f"rule {name}{text}{f' -> {result}' * bool(result)}:"
        return nested(head, lines), replace(scope, rules=(*scope.rules, rule))

    def _turn(self, scope):
        """Sometimes in a rule that is a turn, whose start the machine marks."""
        if self.helpers or self.odds(0.75):
            return self._moves(scope)
        name, mark = self.chance.choice([("turn", ""), ("turn", ""), ("go", " as turn")])
        inner = replace(self.outermost, laps=scope.laps).naming("mover", "Player")
        self.helpers += nested(f"rule {name}(mover: Player){mark}:", self._moves(inner))
        return [f"{name}({self.make('Player', scope, 0)})"]

    def _moves(self, scope):
        """Always has a pause, so that the game has more than one position."""
        forms = [self._choose, self._menu, self._roll, self._parts] + [self._draw] * bool(scope.zones)
        if self._habit:
            self.takes_room(scope, 6)
            lines = [f"{habits.RULE}({self.make('Player', scope, 0)})"]
        else:
            lines = self._usual_move(scope) if self.odds(0.8) else []
        while not lines or self.odds(0.3):
            if made := self.chance.choice(forms)(scope, self.odds(0.4)):
                lines, scope = lines + made[0], made[1]
            self.room += not lines
        called = self._call(scope, 0) or ([], scope)
        return lines + called[0] + (self.body(called[1], 1) if self.odds(0.85) else [])

    def _usual_move(self, scope):
        """A pick that surely changes something. Most that are made up of random parts do not."""
        name, who = self.fresh("x"), self._who(scope)
        tables = [v for v in self.world.variables if v.axes and v.name != "coins"]
        if (supplies := [zone for zone in self.world.zones if zone.name in SUPPLIES]) and self.odds(0.7):
            origin = self.chance.choice(supplies)
            target = self.chance.choice(
                [z for z in self.world.zones if z.slot == origin.slot and z != origin] or [origin]
            )
            type, place = origin.slot.type, self.entry(target, scope)
            way = f"from {origin.name} {'under' if target.is_ordered and self.odds(0.3) else 'to'} {place}"
            lines = self.chance.choice(
                [
                    [f"draw {way}"],
                    [f"draw {way} as {name}", *self._use(name, type, scope.naming(name, type))],
                    [f"{who} chooses {name} in {origin.name}", f"move {name} {way}"],
                    [f"{who} chooses {name} in subsets({origin.name}, 1..2)", f"move {name} {way}"],
                ]
            )
            if type != "Card" and self.odds(0.4):
                word = "under" if target.is_ordered and self.odds(0.4) else "to"
                lines = [f"{who} chooses {name} in {origin.name}", f"add {name} {word} {place}"]
            most = min(target.holds or 9, 2 if self._ways(type) > 9 else 9)
            self.takes_room(scope, self._ways(type))
            return self._unless_daring([f"size({origin.name}) > 0", f"size({place}) < {most}"], lines)
        self.takes_room(scope, 3)
        if tables and self.odds(0.7):
            table = self.chance.choice(tables)
            axis, *others = table.axes
            items = f"{axis}"
            if self._ways(axis.type) > 6 or axis.high > 6:
                items = f"[{', '.join(self.fit(axis, scope, 0) for _ in range(4))}]"
            entry = f"{table.name}[{', '.join([name, *(self.fit(other, scope, 0) for other in others)])}]"
            value = f"not {entry}" if table.slot.type == "bool" else self.fit(table.slot, scope, 1)
            value = f"({entry} + 1) mod 3" if table.slot.type == "num" and self.odds(0.6) else value
            return [f"{who} chooses {name} in {items}", f"{entry} = {value}"]
        pick = f"{self.chance.choice(['roll', f'{who} chooses'])} {name} in {self.chance.randint(-1, 1)}..2"
        return [pick, self._tally(name, "num", scope.naming(name, "num"))]

    def _play(self, scope):
        chance = self.chance
        lines, scope = self.block(scope, 1, 1) if self.odds(0.4) else ([], scope)
        if self.world.has_far:
            lines += ["far += 1", *nested("for mile in 1..far:", [self._tally("mile", "num", scope)])]
        form = chance.choice(["once", "times", "times", "seats", "open", "open", "counted"])
        inner = self.looping(scope, 2)
        if form == "once":
            lines += self._turn(scope) + self._turn(scope)
        elif form == "times":
            lines += nested(f"repeat {chance.randint(2, 5)} times:", self._turn(inner))
        elif form == "seats":
            head = "together " * self.odds(0.3) + "for p in Player:"
            lines += nested(head, self._turn(inner.naming("p", "Player")))
        elif form == "open":
            test = self.about("n", "bool", "bool", scope, 2)
            if self.odds(0.5):
                counter = next(v for v in scope.variables if v.name == "n")
                test = f"n {chance.choice(['==', '>='])} {counter.slot.high}"
            elif scope.zones and self.odds(0.6):
                test = f"size({scope.zones[0].name}) <= {chance.choice([0, 1, 11, 12])}"
            lines += nested("repeat:", self._turn(inner) + nested(f"if {test}:", ["break"]))
        else:
            variable = Variable("lap", Slot("num", 0, 3))
            inner = inner.naming("lap", "num")
            lines += [
                f"state lap: {variable.slot} = 0",
                *nested("while lap < 3:", ["lap += 1", *self._turn(inner)]),
            ]
        return lines + [self.ending(scope)] * (not self.dares())

    def _claims(self, scope):
        lines = []
        for _ in range(self.chance.randint(3, 5) - 2 * bool(self._habit)):
            kind = self.chance.choice(["always", "always", "always", "step", "finally", "possible"])
            number = self.probe(replace(scope, looks_back=kind == "step" and self.odds(0.5)))
            if kind == "step" and not words_of(number) & {"before", *self._looking_ahead}:
                number = f"({number} - before({number}))"
            lines.append(f"{kind.replace('step', 'always')} {self.fresh('claim')}: {number} == {GAUGE}")
        return lines

    def _theorem(self, scope):
        clause, name, inner = self.clause(scope, 1, type := self.item_type())
        body = self.about(name, type, "bool", inner, 2)
        return self.chance.choice(
            [f"all({body} for {clause})", f"any({body} for {clause})", self.make("bool", scope, 3)]
        )

    def _remarks(self):
        """What no engine reads."""
        picks = nested("play:", ["P1 cannot pick 99", "chance picks 1"])
        return [
            'expect endless in play when players > 9: "Nobody has to stop."',
            *nested(f'example "A scene" with players = {self.world.players}:', [*picks, "check true"]),
        ]
