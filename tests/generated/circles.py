"""Events and rules that run each other, and may come round to themselves.

Each takes its fuel first, and passes on one less. Their bodies name things before a call and use them after.
"""

from dataclasses import replace

from .effects import Effects, Event
from .expressions import words_of
from .statements import nested
from .world import Callable, Slot, Variable, some_range

_FUEL = Slot("num", 0, 2)


class Circles(Effects):
    def __init__(self, chance, world):
        super().__init__(chance, world)
        self.agenda = []
        """Each rule, and each event with a way to trigger it, that `play` has yet to use."""

    def more_statements(self, scope, depth):
        return super().more_statements(scope, depth) + [self._run_any] * 2 * bool(scope.circles and depth > 0)

    def quiet_circle(self, scope):
        """It never pauses, so `after` can run it."""
        lines, inner = self.circle(replace(scope, may_pause=False))
        new = [m for m in inner.circles[len(scope.circles) :] if isinstance(m, Callable)]
        deeds = [rule for rule in new if not self.with_copies(rule.parameters, scope)[0]]
        stored = {"n", *words_of(" ".join(lines))} & {s.name for s in (*scope.variables, *scope.zones)}
        self.touched |= {deed.name: stored for deed in deeds}
        return lines, replace(inner, may_pause=True, deeds=(*scope.deeds, *deeds))

    def circle(self, scope):
        """A way back always leads to a member that says how deep it nests."""
        chance, room, lines = self.chance, self.room, []
        kinds = chance.choices(
            ["rule", *["event"] * 2 * bool(self.world.piece)], k=chance.choice([1, 1, 2, 2, 3])
        )
        nests = kinds == ["rule"] or self.odds(0.6)
        made = [self._new_event(scope, nests) if kind == "event" else self._new_rule(scope) for kind in kinds]
        members = [member for member, _, _ in made]
        marked = [member for member in members if nests and (member is members[0] or self.odds(0.5))]
        for at, (member, head, inner) in enumerate(made):
            onward = (*members[at + 1 :] * 3, *marked)
            depth = chance.choice([1, 2, "players"] if self.dares() else [3, 3, 4, 9])
            head += f" nests {depth}" * (member in marked)
            self.room = 2.5
            if isinstance(member, Event):
                lines.append(head)
                self._effects(member, replace(scope, onward=onward, may_cancel=member.may_cancel), nests)
                self.agenda += [(member, way) for way in member.ways]
            else:
                body, inner = self._around_a_call(replace(inner, onward=onward))
                lines += nested(f"{head}:", body + self._last_line(inner))
                self.agenda += [(member, None)] * (at == 0)
        self.room = room - 2 * scope.may_pause
        return lines, replace(scope, circles=(*scope.circles, *members))

    def _new_event(self, scope, nests):
        ways = self.chance.choice([("own",), ("listeners",), ("listeners",), ("own", "listeners")])
        event = Event(self.fresh("news"), (_FUEL,) * nests + self.some_slots(), ways, self.odds(0.4))
        return event, f"event {self.head(event.name, event.parameters)}", scope

    def _new_rule(self, scope):
        name, fuel = self.fresh("deep"), self.fresh("fuel")
        text, slots, inner = self._parameters(scope.naming(fuel, "num"), True)
        texts = [f"{fuel}: {_FUEL}", *filter(None, [text[1:-1]])]
        results = [None, None, some_range(self.chance), Slot("bool"), Slot("Player?")]
        if self.world.fields and self.odds(0.3):
            copy, type = self.fresh("a"), self.some_field().name
            texts, slots, inner = [*texts, f"{copy}: {type}"], (*slots, Slot(type)), inner.naming(copy, type)
            results.append(Slot(type))
        result = self.chance.choice(results)
        head = f"rule {name}({', '.join(texts)})" + f" -> {result}" * bool(result)
        return Callable(name, (_FUEL, *slots), result), head, replace(inner, fuel=fuel, result=result)

    def _effects(self, event, scope, nests):
        for way in [*event.ways, *self.chance.choices(event.ways, k=self.chance.choice([0, 1, 1, 2]))]:
            names, inner = self.given(event.parameters, replace(scope, laps=2))
            text, inner = self.line(
                event.name, names, replace(inner, fuel=names[0] if nests else ""), way == "own"
            )
            if inner.onward and self.odds(0.5):
                body = self._around_a_call(inner, len(scope.values))[0]
            else:
                body = [*self.body(inner, 1, 1), self._digest(inner, len(scope.values))]
            self.write_on_a_card(nested(f"on {text}:", body))

    def _last_line(self, scope):
        if not scope.result:
            return []
        alike = [m for m in scope.onward if getattr(m, "result", None) == scope.result]
        lines = [f"return {self.fit(scope.result, scope, 1)}"]
        if alike and self.odds(0.3) and not self.with_copies(alike[0].parameters, scope)[0]:
            return [
                *nested(f"if {scope.fuel} > 0:", [f"return {self._call_text(alike[0], scope, True)}"]),
                *lines,
            ]
        return lines

    def _around_a_call(self, scope, since=None):
        since, lines = len(self.outermost.values) if since is None else since, []
        forms = [self._local, self._local, self._let, lambda *given: self.block(*given, 1)]
        for form in self.chance.choices(
            forms + [self._pause] * 2 * scope.may_pause, k=self.chance.randint(1, 2)
        ):
            more, scope = form(scope, 0) or ([], scope)
            lines += more
        if own := tuple(v for v in scope.variables if v.name.startswith("s_")):
            lines += self._assign(replace(scope, variables=own), 0)[0]
        if scope.onward:
            lines += self._in_a_loop(scope, since)
        return [
            *lines,
            self._digest(scope, since),
            *(self.body(scope, 1, 1) if self.odds(0.3) else []),
        ], scope

    def _pause(self, scope, depth):
        name = self.fresh("x")
        who = self.chance.choice(["roll", *[f"{self._who(scope)} chooses"] * 2])
        return [f"{who} {name} in 0..{int(self.takes_room(scope, 2))}"], scope.naming(name, "num")

    def _in_a_loop(self, scope, since):
        member, form = (
            self.chance.choice(scope.onward),
            self.chance.choice(["", "", "for", "together", "times", "while"]),
        )
        name, inner = self.fresh("x"), self.looping(scope, 2) if form else scope
        before, head = [], "repeat 2 times:"
        if form == "for":
            clause, name, inner = self.clause(
                inner, 0, self.chance.choice(["Player", "bool", *self.world.fields])
            )
            head = f"for {clause}:"
        elif form == "together":
            head, inner = f"together for {name} in Player:", inner.naming(name, "Player")
        elif form == "while":
            before, head, inner = [f"state {name}: 0..2 = 0"], f"while {name} < 2:", inner.naming(name, "num")
        lines = self.run(member, inner, is_onward=True)
        lines = self._unless_daring([scope.fuel and f"{scope.fuel} > 0"], lines)
        if not form:
            return lines
        return before + nested(head, [*[f"{name} += 1"] * bool(before), *lines, self._digest(inner, since)])

    def _digest(self, scope, since):
        """Folds some of the newer names into `n`, in a way that shows the order in which that is done."""
        found = list(scope.values[since:])
        found += [(self.entry(v, scope), v.slot.type) for v in scope.variables if v.name.startswith("s_")] * 2
        found += [(zone.name, zone.slot.type + "[]") for zone in scope.zones if zone.name.startswith("a_")]
        terms = [self._as_number(*each, scope) for each in self.chance.sample(found, min(len(found), 3))]
        _, low, high = next(v.slot for v in scope.variables if v.name == "n")
        return f"n = ({' + '.join(['2 * n', '1', *terms])}) mod {high + 1 - low} + {low}"

    def _as_number(self, text, type, scope):
        if type.endswith("[]"):
            return f"size({text})"
        if type in self.world.fields or type == self.world.piece:
            return f"{text}.{'worth' if self.world.piece == 'Gem' else 'value'}"
        if type in ("num", "Player"):
            return text + ".seat" * (type == "Player")
        return f"(1 if {text} == {'none' if type.endswith('?') else self._leaf(type, scope)} else 0)"

    def _call_text(self, member, scope, is_onward):
        if not (is_onward and scope.fuel and member.parameters[:1] == (_FUEL,)):
            return self.call(member, scope)
        rest = self.call(member._replace(parameters=member.parameters[1:]), scope).split("(", 1)[1]
        fuel = scope.fuel if self.dares() else f"{scope.fuel} - 1"
        return f"{member.name}({fuel}{', ' * (rest != ')')}{rest}"

    def run(self, member, scope, way=None, is_onward=False):
        clauses, inner = self.with_copies(member.parameters, scope)
        call = self._call_text(member, inner, is_onward)
        if isinstance(member, Event):
            lines = self.trigger(member, call, inner, way)
        elif not member.result:
            lines = [call]
        elif member.result.type == "bool":
            lines = self._on_result(call, replace(inner, circles=()))
        elif targets := [v for v in scope.variables if v.slot == member.result]:
            lines = [f"{self.entry(self.chance.choice(targets), inner)} = {call}"]
        else:
            name = self.fresh("v")
            inner = inner.naming(name, member.result.type)
            lines = nested("if true:", [f"let {name} = {call}", self._digest(inner, len(inner.values) - 1)])
        for clause in reversed(clauses):
            lines = nested(f"for {clause}:", lines)
        return lines

    def _run_any(self, scope, depth):
        return self.takes_room(scope, 3) and (self.run(self.chance.choice(scope.circles), scope), scope)

    def formula_that_nests(self, scope):
        """It only works its result out, and may ask the cards whether any of them objects."""
        name, fuel, slot = self.fresh("work"), self.fresh("fuel"), some_range(self.chance)
        table, seat, found = (
            Variable(self.fresh("s"), slot, (Slot("Player"),)),
            self.fresh("x"),
            self.fresh("v"),
        )
        inner, declared = scope.naming(fuel, "num"), []
        lines = [f"state {table.name}[Player]: {slot} = {self.fit(slot, inner, 1)}"]
        if self.world.piece and self.odds(0.5):
            event = self.fresh("news")
            text, heard = self.line(event, *self.given([_FUEL], scope), False)
            self.write_on_a_card(
                nested(f"on {text}:", nested(f"if {self.make('bool', heard, 1)}:", ["cancel"]))
            )
            declared = [f"event {self.head(event, [_FUEL])}"]
            lines += nested(f"trigger {event}({fuel}) if cancelled:", [f"return {slot.high}"])
        each = inner.naming(seat, "Player").naming(found, "num")
        added = f"{table.name}[{seat}] + {found} + {self.make('num', each, 1)}"
        total = f"({added}) mod {slot.high + 1 - slot.low} + {slot.low}"
        step = [f"let {found} = {name}({fuel} - 1)", f"{table.name}[next({seat})] = {total}"]
        lines += [
            *nested(f"for {seat} in Player where {fuel} > 0:", step),
            f"return {self.entry(table, inner)}",
        ]
        head = f"rule {name}({fuel}: {_FUEL}) -> {slot} nests {2 if self.dares() else 3}:"
        formula = Callable(name, (_FUEL,), Slot("num"), is_rule=True)
        return declared + nested(head, lines), replace(scope, defines=(*scope.defines, formula, formula))
