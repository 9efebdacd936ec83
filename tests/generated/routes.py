"""A pick from something hidden, which reaches the choice by some of the routes that the language has."""

from .statements import nested


class Routes:
    """A part of `SecretDrafter`. A route takes the text of a collection, and gives lines and a new text."""

    def routed_pick(self, scope, who, depth):
        chance, lines, type = self.chance, [], scope.zones[0].slot.type
        zone = source = chance.choice([f"hand[{who}]"] * 6 + [f"hand[next({who})]", f"bet[{who}]", "deck"])
        if self.odds(0.2):
            lines, zone, type = self._plan(scope, who, 0), None, "0..2"
            source = chance.choice([f"[plan[{who}], 2]", f"[plan[{who}]]", "[code, 2]"])
        elif self.odds(0.5):
            lines = self._deal(scope, who, 0)
        routes = [self._by_let] * 2 + [self._by_local, self._by_result, self._by_define, self._by_formula]
        routes += [self._by_rehearsal]
        inner, items = [], source
        for route in chance.choices(routes, k=chance.choice([0, 1, 1, 1, 2, 3])):
            more, items = route(scope, who, type, items)
            inner += more
        name = self.fresh("x")
        inner += self._pick(who, name, type, items, zone)
        if zone:
            target = chance.choice([f"bet[{who}]"] * 4 + ["deck", "pile", f"hand[next({who})]"])
            inner += nested(f"if size([{name}] - {zone}) == 0:", [f"move {name} from {zone} to {target}"])
        if self.odds(0.2):
            inner.append(f"{chance.choice([who, f'next({who})'])} chooses {self.fresh('x')} in [{name}]")
        return lines + nested(f"if size({source}) > 0:", inner)

    def _pick(self, who, name, type, items, zone):
        rule, seat, given, item = (self.fresh(stem) for stem in ("ask", "p", "a", "x"))
        body = [f"{seat} chooses {item} in {given}", f"return {item}"]
        forms = ["plain", "where"] * 3 + ["parts", "parameter"] * 2 + ["zone", "other"]
        match self.chance.choice(forms):
            case "where":
                return [f"{who} chooses {name} in {type} where {self._test(name, type, items)}"]
            case "parts":
                parts = self.chance.choice(
                    [
                        f"{name} in {items}, {item} in 0..1",
                        f"{item} in [none, {who}], {name} in {type} where {name} in {items}",
                        f"{seat} in [{who}], {item} in [plan[{seat}]], {name} in {items}",
                        f"{item} in {type}, {name} in {items} where {name} == {item}",
                    ]
                )
                line = f"{who} {'secretly ' * self.odds(0.2)}chooses {parts}"
                return nested(f'{line} else "Pass":', ["tie"]) if self.odds(0.3) else [line]
            case "parameter" if type != "0..2":
                self.helpers += nested(f"rule {rule}({seat}: Player, {given}: {type}[]) -> {type}:", body)
                return [f"let {name} = {rule}({who}, {items})"]
            case "zone" if zone:
                self.helpers += nested(
                    f"rule {rule}({seat}: Player, {given}: zone of {type}) -> {type}:", body
                )
                return [f"let {name} = {rule}({who}, {zone})"]
            case "other" if type != "Card":
                return [f"roll {name} in {items}"]
            case "other":
                pick = f"{who} chooses {item} in subsets({items}, 1..2)"
                return [pick, f"let {name} = first({given} for {given} in {item})"]
        if self.odds(0.25):
            return nested(f'{who} chooses {name} in {items} else "Pass":', ["tie"])
        return [f"{who} chooses {name} in {items}"]

    def _test(self, name, type, items):
        """That the name is among the items. Only some ways of saying so narrow its audience."""
        other, define, given = (self.fresh(stem) for stem in ("x", "f", "a"))
        is_some = self.chance.choice(["> 0", ">= 1", "!= 0"])
        test = self.chance.choice(
            [
                f"{name} in {items}",
                f"{name} in {items}",
                f"{name} == {self._first(items)}",
                f"not ({self._first(items)} != {name})",
                f"{name} not in ({type} - {items})" if type != "0..2" else f"{name} in {items}",
                f"any({other} == {name} for {other} in {items})",
                f"any(true for {other} in {items} where {name} == {other})",
                f"not all({other} != {name} for {other} in {items})",
                f"count(1 for {other} in {items} where {other} == {name}) {is_some}",
                f"size([{name}] - {items}) == 0",
                f"{define}({name}, {self._first(items)})",
            ]
        )
        if test.startswith(define):
            self.helpers.append(f"define {define}({other}: {type}, {given}: {type}) = {other} == {given}")
        forms = ["{}", "{}", "n < 99 and {}", "{} or n > 99", "({} if n < 99 else false)", "not (not ({}))"]
        return self.chance.choice([*forms, "(true if {} else false)"]).format(test)

    def _by_rehearsal(self, scope, who, type, items):
        rule, given = self.fresh("peek"), self.fresh("a")
        line = self.chance.choice(["let unused = code", "let unused = plan[P1]", "let unused = n", "pass"])
        self.helpers += nested(f"rule {rule}({given}: {type}) -> {type}:", [line, f"return {given}"])
        forms = [f"[{rule}({self._first(items)})]", f"after({rule}({self._first(type)}), {items})"]
        if type == "Card":
            forms.append(f"reach({given} for {given} in {items})")
            forms.append(f"reach({self._first(items)} for {given} in [{self._first(type)}])")
        return [], self.chance.choice(forms)

    def _first(self, items):
        return f"first({(name := self.fresh('x'))} for {name} in {items})"

    def _by_let(self, scope, who, type, items):
        return [f"let {(name := self.fresh('v'))} = {items}"], name

    def _by_local(self, scope, who, type, items):
        name, item = self.fresh("s"), self.fresh("x")
        plain, mark = self._first(type), self.chance.choice(["", "", " hidden"])
        forms = [
            ([f"state {name}: {type}{mark} = {self._first(items)}"], name),
            ([f"state {name}: {type} = {self._first(items)}", f"{name} = {plain}"], name),
            (
                [f"state {name}: {type} = {plain}", *nested(f"for {item} in {items}:", [f"{name} = {item}"])],
                name,
            ),
            (
                [f"state {name}[Player]: {type} = {plain}", f"{name}[{who}] = {self._first(items)}"],
                f"{name}[{self.chance.choice([who, who, 'P1'])}]",
            ),
        ]
        lines, entry = self.chance.choice(forms)
        return lines, f"[{entry}]"

    def _by_result(self, scope, who, type, items):
        rule, given, name = self.fresh("hand_on"), self.fresh("a"), self.fresh("v")
        self.helpers += nested(f"rule {rule}({given}: {type}) -> {type}:", [f"return {given}"])
        return [f"let {name} = {rule}({self._first(items)})"], f"[{name}]"

    def _by_define(self, scope, who, type, items):
        define, given = self.fresh("f"), self.fresh("a")
        if items == f"hand[{who}]" and self.odds(0.6):
            self.helpers.append(f"define {define}({given}: Player) = hand[{given}]")
            return [], f"{define}({who})"
        if type == "0..2":
            self.helpers.append(f"define {define}({given}: {type}) = [{given}]")
            return [], f"{define}({self._first(items)})"
        self.helpers.append(f"define {define}({given}: {type}[]) = {given}")
        return [], f"{define}({items})"

    def _by_formula(self, scope, who, type, items):
        name, seat, plain = self.fresh("x"), self.fresh("p"), f"[{self._first(type)}]"
        forms = [
            f"({items} if {self.make('bool', scope, 0)} else {plain})",
            f"({plain} + {items})",
            f"({items} + {plain} - {plain})",
            f"({plain} + {plain} - [{self._first(items)}])",
            f"[{name} for {name} in {items}]",
            f"[{name} for {name} in {type} where {name} in {items}]",
            f"best({name} for {name} in {items} by n)",
        ]
        if type == "0..2":
            forms += [f"[plan[{seat}] for {seat} in [{who}]]", f"[{name} + 0 for {name} in {items}]"]
        return [], self.chance.choice(forms)
