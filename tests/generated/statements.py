"""Random statements. Each form gives its lines and the scope that follows them, or nothing."""

from dataclasses import replace
from math import log, prod

from .expressions import Expressions
from .world import Slot, Variable, Zone, literal, picture, some_range

GAUGE = "gauge"
"""Stands where a claim's bound will go, once a search has shown what is true."""


def nested(head, lines):
    return [head, *(f"    {line}" for line in lines)]


class Statements(Expressions):
    def __init__(self, chance, world):
        super().__init__(chance, world)
        self.room = 11.0
        """The logarithm of how many more ways play may branch."""

    def block(self, scope, depth, count=None):
        simple = [self._assign] * 5 + [self._count, self._let, self._local, self._check, self._aside]
        simple += [self._call, self._call] + [self._foresee] * 2 * bool(scope.deeds)
        simple += [self._move, self._move, self._supply] * 2 * bool(scope.zones)
        simple += [self._stack] * 2 * any(zone.is_ordered for zone in scope.zones)
        compound = [self._if, self._leave, self._for, self._repeat, self._while]
        if scope.may_pause:
            simple += [self._choose] * 3 + [self._parts, self._roll] + [self._draw] * 2 * bool(scope.zones)
            compound += [self._menu, self._menu]
        lines = []
        for _ in range(count or self.chance.choice([1, 1, 2])):
            forms = simple + compound * (depth > 0) + self.more_statements(scope, depth)
            while not (made := self.chance.choice(forms)(scope, depth - 1)):
                pass
            lines, scope = lines + made[0], made[1]
        return lines, scope

    def more_statements(self, scope, depth):
        return []

    def body(self, scope, depth, count=None):
        return self.block(scope, depth, count)[0]

    def ending(self, scope):
        form = self.chance.choice(["one", "one", "best", "best", "several", "tie", "lose"])
        if form == "best":
            name = self.fresh("p")
            key = self.about(name, "Player", "num", scope.naming(name, "Player"), 1)
            return f"win best({name} for {name} in Player by {key})"
        if form == "several":
            return f"win {self.make('Player[]', scope, 1)}" + " + [P1]" * (not self.dares())
        return f"win {self.make('Player', scope, 1)}" if form == "one" else form

    def probe(self, scope):
        """A number that depends on the state, to be compared with the gauge."""
        text = self._reading(scope)
        if self.odds(0.3):
            text = f"({text} {self.chance.choice('+-')} {self._reading(scope)})"
        if self.odds(0.25):
            text = f"({text} if {self.make('bool', scope, 1)} else {self.make('num', scope, 0)})"
        return text

    def _reading(self, scope):
        stored = self.chance.choice([*scope.variables, *scope.zones])
        if self.odds(0.4):
            narrow = replace(scope, values=scope.values[-2:])
            return self.about(stored.name, "num?", "num", narrow, 2)
        name, type = self.fresh("x"), stored.slot.type
        if isinstance(stored, Zone):
            items = self.entry(stored, scope) if self.odds(0.6) or stored.is_ordered else stored.name
            each = self.about(name, type, "num", scope.naming(name, type), 1)
            return self.chance.choice([f"size({items})", f"sum({each} for {name} in {items})"])
        is_summed = len(stored.axes) == 1 and self.odds(0.6)
        entry = f"{stored.name}[{name}]" if is_summed else self.entry(stored, scope)
        if type != "num":
            entry = f"(1 if {entry} == {literal(self.chance, self.world, stored.slot)} else 0)"
        return f"sum({entry} for {name} in {stored.axes[0]})" if is_summed else entry

    def takes_room(self, scope, ways):
        cost = log(ways) * scope.laps
        self.room -= cost * (fits := cost <= self.room)
        return fits

    def _ways(self, type):
        return min(self.world.sizes.get(type.removesuffix("[]"), 3) + 1, 12) * (1 + type.endswith("[]"))

    def _unless_daring(self, guards, lines):
        guards = [guard for guard in guards if guard and not self.dares()]
        return nested(f"if {' and '.join(guards)}:", lines) if guards else lines

    def _assign(self, scope, depth):
        variable = self.chance.choice(scope.variables)
        if variable.name == "board" and self.odds(0.1):
            return [f"board = {picture(self.chance, self.world, variable.slot)}"], scope
        value = self.fit(variable.slot, scope, self.chance.randint(0, 2))
        return [f"{self.entry(variable, scope)} = {value}"], scope

    def _count(self, scope, depth):
        variable = self.chance.choice([v for v in scope.variables if v.slot.type == "num"])
        target, amount = self.entry(variable, scope), self.chance.choice([1, 1, 2])
        sign, guard = self.chance.choice(
            [("+", f"<= {variable.slot.high - amount}")] * 2 + [("-", f">= {variable.slot.low + amount}")]
        )
        return self._unless_daring([f"{target} {guard}"], [f"{target} {sign}= {amount}"]), scope

    def _let(self, scope, depth):
        type, name = self.item_type(False) + "[]" * self.odds(0.5), self.fresh("v")
        return [f"let {name} = {self.make(type, scope, 2)}"], scope.naming(name, type)

    def _local(self, scope, depth):
        type = self.chance.choice(["num", "num", "bool", "Player?", *self.world.wider])
        slot = some_range(self.chance)._replace(type=type)
        variable = Variable(self.fresh("s"), slot, (Slot("Player"),) * self.odds(0.3))
        line = f"state {variable.name}{'[Player]' * len(variable.axes)}: {slot} = {self.fit(slot, scope, 1)}"
        return [line], replace(scope, variables=(*scope.variables, variable))

    def _check(self, scope, depth):
        return [f"check {self.fresh('claim')}: {self.probe(scope)} == {GAUGE}"], scope

    def _aside(self, scope, depth):
        stored = self.chance.choice([*scope.variables, *scope.zones])
        shown = self.chance.choice([stored.name, self.entry(stored, scope), self.make("num", scope, 1)])
        audience = self.chance.choice(
            ["", *(f" to {self.make(t, scope, 1)}" for t in ("Player", "Player[]"))]
        )
        return ["pass" if self.odds(0.2) else f"reveal {shown}{audience}"], scope

    def _who(self, scope):
        return self.make("Player", scope, self.odds(0.3)) + " secretly" * self.odds(0.2)

    def _tally(self, name, type, scope):
        variable = self.chance.choice([v for v in scope.variables if v.slot.type == "num"])
        target, (_, low, high) = self.entry(variable, scope), variable.slot
        total = f"{target} + {name if type == 'num' else self.about(name, type, 'num', scope, 1)}"
        kept = self.chance.choice(
            [f"({total}) mod {high + 1 - low} + {low}", f"max({low}, min({total}, {high}))"]
        )
        return f"{target} = {total if self.dares() else kept}"

    def _use(self, name, type, scope):
        """A statement that a pick makes a difference to."""
        if self.odds(0.4):
            return [self._tally(name, type, scope)]
        for _ in range(8):
            lines = self.chance.choice([self._assign, self._assign, self._move, self._count])(scope, 0)
            if lines and name in "".join(lines[0]):
                return lines[0]
        return nested(f"if {self.about(name, type, 'bool', scope, 1)}:", self._assign(scope, 0)[0])

    def _choose(self, scope, depth):
        if not self.takes_room(scope, self._ways(type := self.item_type())):
            return None
        clause, name, inner = self.clause(scope, self.chance.choice([0, 1, 1]), type)
        line, use = f"{self._who(scope)} chooses {clause}", self._use(name, type, inner)
        if self.odds(0.6):
            return self._unless_daring([f"any(true for {clause})"], [line, *use]), scope
        line += ' else "Pass"' + (f" when {self.make('bool', scope, 1)}" if self.odds(0.2) else "")
        if self.odds(0.3):
            return [*nested(f"{line}:", [self._exit(scope)]), *use], inner
        lines = nested(f"{line}:", self.body(scope, 0, 1)) if self.odds(0.4) else [line]
        if type.endswith("[]"):
            return lines + use, inner
        return lines + self._unless_daring([f"{name} != none"], use), scope.naming(name, type + "?")

    def _parts(self, scope, depth):
        types = [self.item_type(False) for _ in range(self.chance.choice([2, 2, 2, 3]))]
        if not self.takes_room(scope, min(prod(map(self._ways, types)), 30)):
            return None
        clauses, parts, inner = [], {}, scope
        for type in types:
            if self.odds(0.2):
                name, items = (
                    self.fresh("x"),
                    [self.make(t, inner, 1) for t in (type + "?", type, type + "?")],
                )
                clause, type = f"{name} in [{', '.join(items)}]", type + "?"
                inner = inner.naming(name, type)
            else:
                clause, name, inner = self.clause(inner, self.chance.choice([0, 0, 1]), type)
            clauses.append(clause)
            parts[name] = type
        may_decline = self.odds(0.4)
        lines = [f"{self._who(scope)} chooses {', '.join(clauses)}" + ' else "Pass"' * may_decline]
        if may_decline and self.odds(0.4):
            lines, may_decline = nested(f"{lines[0]}:", [self._exit(scope)]), False
        for name, type in parts.items():
            use = self._use(name, plain := type.removesuffix("?"), scope.naming(name, plain))
            lines += self._unless_daring([(may_decline or plain != type) and f"{name} != none"], use)
        is_guarded = " else " not in lines[0] or self.odds(0.2)
        return self._unless_daring([is_guarded and f"any(true for {' for '.join(clauses)})"], lines), scope

    def _foresee(self, scope, depth):
        """Names something, and then asks in `after` whether the name still agrees with it."""
        deed, name = self.chance.choice(scope.deeds), self.fresh("v")
        stored = [*scope.variables, *scope.zones]
        changed = self.chance.choice([s for s in stored if s.name in self.touched[deed.name]] or stored)
        entry, call = self.entry(changed, scope), self.call(deed, scope)
        tally = self._tally(f"after({call}, 1 if {name} == {entry} else 2)", "num", scope)
        if self.odds(0.4):
            return nested(f"for {name} in [{entry}]:", [tally]), scope
        return [f"let {name} = {entry}", tally], scope

    def _roll(self, scope, depth):
        if "Card" in (type := self.item_type(False)) or not self.takes_room(scope, self._ways(type)):
            return None
        clause, name, inner = self.clause(scope, self.odds(0.3), type)
        lines = [f"roll {clause}", *self._use(name, type, inner)]
        return self._unless_daring([f"any(true for {clause})"], lines), scope

    def _menu(self, scope, depth):
        if not self.takes_room(scope, ways := self.chance.randint(2, 3)):
            return None
        lines = []
        for way in range(ways):
            when = f" when {self.make('bool', scope, 1)}" if self.odds(0.5) and (way or self.dares()) else ""
            lines += nested(f'"Way {way}"{when}:', self.body(scope, depth))
        return nested(f"{self._who(scope)} chooses:", lines), scope

    def _ends(self, scope):
        """Two zones of the same pieces, the text of each, and the word that leads to the second."""
        origin = self.chance.choice([scope.zones[0], *scope.zones])
        alike = [zone for zone in scope.zones if zone.slot == origin.slot]
        target = self.chance.choice(alike + [zone for zone in alike if zone != origin] * 4)
        word = "under" if target.is_ordered and self.odds(0.4) else "to"
        return origin, target, self.entry(origin, scope), self.entry(target, scope), word

    def _draw(self, scope, depth):
        origin, target, source, place, word = self._ends(scope)
        if not self.takes_room(scope, self._ways(origin.slot.type) ** (most := 1 + self.odds(0.25))):
            return None
        count = self.fit(Slot("num", 0, 2), scope, 0) if most > 1 else "1"
        lines = [f"draw {f'{count} ' * (most > 1)}from {source} {word} {place}"]
        if most == 1 and self.odds(0.4):
            name, type = self.fresh("x"), origin.slot.type
            lines = [f"{lines[0]} as {name}", *self._use(name, type, scope.naming(name, type))]
        guards = [f"size({source}) >= {count}", target.holds and f"size({place}) + {count} <= {target.holds}"]
        return self._unless_daring(guards, lines), scope

    def _pieces(self, zone, source, scope):
        """What to move, how many pieces that is, and the test that they are there."""
        if self.odds(0.2):
            return "all", f"size({source})", None
        if self.odds(0.55):
            piece = self.fit(zone.slot, scope, self.odds(0.4))
            return piece, "1", f"{piece} in {source}"
        pieces = self.make(zone.slot.type + "[]", scope, 1)
        return pieces, f"size({pieces})", f"size({pieces} - {source}) == 0"

    def _move(self, scope, depth):
        if not scope.zones:
            return None
        origin, target, source, place, word = self._ends(scope)
        source = origin.name if not origin.is_ordered and self.odds(0.25) else source
        pieces, count, are_there = self._pieces(origin, source, scope)
        guards = [are_there, target.holds and f"size({place}) + {count} <= {target.holds}"]
        return self._unless_daring(guards, [f"move {pieces} from {source} {word} {place}"]), scope

    def _supply(self, scope, depth):
        zone, _, source, _, _ = self._ends(scope)
        pieces, count, are_there = self._pieces(zone, source, scope)
        if zone.is_ordered and self.odds(0.5):
            return [f"shuffle {source}"], scope
        if zone.slot.type == "Card" or pieces == "all" or self.odds(0.3):
            return self.odds(0.5) and (
                self._unless_daring([are_there], [f"remove {pieces} from {source}"]),
                scope,
            )
        line = f"add {pieces} {'under' if zone.is_ordered and self.odds(0.4) else 'to'} {source}"
        return self._unless_daring(
            [zone.holds and f"size({source}) + {count} <= {zone.holds}"], [line]
        ), scope

    def _stack(self, scope, depth):
        """Lays a whole zone on or under a pile, with either or both just shuffled."""
        target = self.chance.choice([zone for zone in scope.zones if zone.is_ordered])
        others = [zone for zone in scope.zones if zone.slot == target.slot and zone != target]
        origin = self.chance.choice(others * 5 + [target])
        source, place = self.entry(origin, scope), self.entry(target, scope)
        piles = [place, *[source] * origin.is_ordered]
        lines = [f"shuffle {pile}" for pile in piles if self.odds(0.75)]
        lines.append(f"move all from {source} {self.chance.choice(['to', 'under'])} {place}")
        has_room = target.holds and f"size({place}) + size({source}) <= {target.holds}"
        return self._unless_daring([has_room], lines), scope

    def _call(self, scope, depth):
        if not scope.rules:
            return None
        rule = self.chance.choice(scope.rules)
        if (cost := rule.spread * scope.laps) > self.room + 2:
            return None
        self.room -= cost
        call = self.call(rule, scope)
        if rule.result is None:
            return [call], scope
        if rule.result.type == "bool" and self.odds(0.8):
            return self._on_result(call, scope), scope
        if targets := [v for v in scope.variables if v.slot == rule.result]:
            return [f"{self.entry(self.chance.choice(targets), scope)} = {call}"], scope
        return [f"let {(name := self.fresh('v'))} = {call}"], scope.naming(name, rule.result.type)

    def _on_result(self, call, scope):
        """A rule as a condition."""
        test, lines = "not " * self.odds(0.4) + call, self.body(scope, 0, 1)
        form = self.chance.choice(["if", "elif", "while"])
        if form == "elif":
            return nested(f"if {self.make('bool', scope, 1)}:", ["pass"]) + nested(f"elif {test}:", lines)
        if form == "if" or self.dares():
            return nested(f"{form} {test}:", lines)
        name = self.fresh("s")
        lines = [*nested(f"if {name}:", ["break"]), f"{name} = true", *lines]
        return [f"state {name}: bool = false", *nested(f"while {test}:", lines)]

    def _if(self, scope, depth):
        lines = nested(f"if {self.make('bool', scope, 2)}:", self.body(scope, depth))
        if self.odds(0.25):
            lines += nested(f"elif {self.make('bool', scope, 1)}:", self.body(scope, depth, 1))
        return lines + (nested("else:", self.body(scope, depth, 1)) if self.odds(0.4) else []), scope

    def _exit(self, scope):
        if scope.in_loop and self.odds(0.6):
            return "break"
        if scope.result:
            return f"return {self.fit(scope.result, scope, 1)}"
        return "return" if self.dares() else self.ending(scope)

    def _leave(self, scope, depth):
        return nested(f"if {self.make('bool', scope, 1)}:", [self._exit(scope)]), scope

    def looping(self, scope, laps):
        return replace(scope, in_loop=True, laps=scope.laps * laps)

    def _for(self, scope, depth):
        type = "Player" if self.odds(0.3) else self.item_type()
        clause, name, inner = self.clause(scope, self.odds(0.5), type)
        inner = self.looping(inner, self._ways(type) - 1)
        lines = self._use(name, type, inner) if self.odds(0.6) else self.body(inner, depth)
        return nested("together " * (type == "Player" and self.odds(0.5)) + f"for {clause}:", lines), scope

    def _repeat(self, scope, depth):
        times = self.fit(Slot("num", 0, 3), scope, 0)
        return nested(f"repeat {times} times:", self.body(self.looping(scope, 2), depth)), scope

    def _while(self, scope, depth):
        """Most loops count towards their end, though the body may undo that."""
        inner = self.looping(scope, 2)
        variable = self.chance.choice([v for v in scope.variables if v.slot.type == "num" and not v.axes])
        name, slot = variable.name, variable.slot
        test, step = self.chance.choice(
            [(f"{name} < {min(slot.high, 4)}", f"{name} += 1"), (f"{name} > {slot.low}", f"{name} -= 1")]
        )
        if self.dares() or self.odds(0.1):
            test, step = self.make("bool", scope, 1), f"{name} = {literal(self.chance, self.world, slot)}"
        if self.odds(0.3):
            lines = [*nested(f"if not ({test}):", ["break"]), step, *self.body(inner, depth, 1)]
            return nested("repeat:", lines), scope
        if len(test) % 3 == 0:
            test += f" decreasing {name if ' > ' in test else f'-{name}'}"
        return nested(f"while {test}:", [step, *self.body(inner, depth, 1)]), scope
