"""Copies in zones with state. A name for one often outlasts it."""

from dataclasses import replace

from .short_forms import ShortForms
from .statements import nested
from .world import Slot, Variable


class Copies(ShortForms):
    def copies(self, scope):
        """The name and zone of each that is in scope."""
        return [(name, self.world.fields[type]) for name, type in scope.values if type in self.world.fields]

    def with_state(self, scope, name, type):
        """The state of a copy is then used as any other is."""
        state = self.world.fields[type].state if type in self.world.fields else {}
        more = [Variable(f"{name}.{word}", slot) for word, slot in state.items() if word != "bond"]
        return replace(scope, variables=(*scope.variables, *more))

    def some_field(self):
        return self.chance.choice(list(self.world.fields.values()))

    def over_copies(self, scope, field=None):
        field = field or self.some_field()
        clause, name, inner = self.clause(scope, 1, field.name)
        return clause, name, self.with_state(inner, name, field.name), field

    def make(self, type, scope, depth):
        if not (field := self.world.fields.get(type.removesuffix("[]"))):
            return super().make(type, scope, depth)
        named = [name for name, kind in scope.values if kind == field.name]
        if type == field.name:
            return (
                self.chance.choice(named) if named else f"first({(u := self.fresh('u'))} for {u} in {type})"
            )
        zone = self.entry(field, scope) if self.odds(0.6) else field.name
        if named and self.odds(0.2):
            return f"({zone} {self.chance.choice('+-')} [{self.chance.choice(named)}])"
        return zone

    def fit(self, slot, scope, depth):
        if slot.type == self.world.piece and (copies := self.copies(scope)) and self.odds(0.3):
            return self.chance.choice(copies)[0]
        return super().fit(slot, scope, depth)

    def subject(self, scope):
        if (copies := self.copies(scope)) and self.odds(0.5):
            return self.chance.choice(copies)[0], self.world.piece
        return super().subject(scope)

    def echoes(self, scope):
        forms = ["[{}]", "[{}.card]", "[{}.value]", "[{}.damage]"][: 2 if self.world.piece == "Gem" else 4]
        found = [form.format(name) for name, _ in self.copies(scope) for form in forms]
        return (
            super().echoes(scope) + found + [self.entry(field, scope) for field in self.world.fields.values()]
        )

    def more_expressions(self, type, scope):
        forms = [self._of_zone] * 2 * bool(self.world.fields and scope.in_play)
        return super().more_expressions(type, scope) + forms + [self._of_copy] * 6 * bool(self.copies(scope))

    def more_statements(self, scope, depth):
        forms = [self.enter] * 3 + [self.leave] * 3 + [self._each_copy, self._keep, self._recall, self.show]
        forms += [self.pick_copy] * 2 * scope.may_pause
        return super().more_statements(scope, depth) + forms * bool(self.world.fields)

    def _of_copy(self, type, scope, depth):
        (name, field), piece = self.chance.choice(self.copies(scope)), self.world.piece
        ways = [f"{name}.card"] * (type == piece) + [f"{name}.owner"] * (
            Slot(type) in field.axes and type == "Player"
        )
        ways += [
            f"{name}.{a}"
            for owner, a, kind in self.world.attributes
            if (owner, kind) == (piece, type) and a != "copies"
        ]
        if type == "num":
            ways += [f"({name}.damage if {name} in {field.name} else 0)"]
            ways += [f"{name}.cost[jade]"] * ("Tint" in self.world.members)
        if type == "bool":
            others = [self.make(field.name, scope, 0), self.make(piece, scope, 0), f"{field.name}_target"]
            ways += [f"({name} {self.chance.choice(['==', '!='])} {other})" for other in others]
            ways += [f"({name} in {self.make(kind + '[]', scope, 0)})" for kind in (field.name, piece)]
        return ways and self.chance.choice(ways)

    def _of_zone(self, type, scope, depth):
        piece = self.world.piece
        if type not in ("num", "bool", f"{piece}[]"):
            return None
        clause, name, inner, field = self.over_copies(scope) if depth > 0 else self._plain_clause(scope)
        zone = self.make(f"{field.name}[]", scope, 0)
        if type == "num":
            return self.chance.choice([f"size({zone})", f"sum({self._of_copy(type, inner, 0)} for {clause})"])
        if type == "bool":
            held = [
                f"({self.make(piece, scope, 0)} in {zone})",
                f"({zone} has {self.make(piece + '[]', scope, 0)})",
            ]
            return self.chance.choice([*held, f"any({self._of_copy(type, inner, 0)} for {clause})"])
        return self.chance.choice([f"[{name}.card for {clause}]", f"({self.make(type, scope, 0)} + {zone})"])

    def _plain_clause(self, scope):
        field, name = self.some_field(), self.fresh("u")
        return f"{name} in {field.name}", name, scope.naming(name, field.name), field

    def _reading(self, scope):
        if not self.world.fields or self.odds(0.7):
            return super()._reading(scope)
        clause, name, _, field = self._plain_clause(scope)
        return self.chance.choice([f"size({self.entry(field, scope)})", f"sum({name}.damage for {clause})"])

    def use_copy(self, name, field, scope):
        """The scope must have it already."""
        own = tuple(v for v in scope.variables if v.name.startswith(f"{name}."))
        hurt = self._tally("1", "num", replace(scope, variables=own))
        return self.chance.choice(
            [[hurt], [hurt, *self.body(scope, 0, 1)], self._take_out(name, field, scope)]
        )

    def _other_zone(self, scope):
        return self.chance.choice([zone for zone in scope.zones if zone.slot.type == self.world.piece])

    def enter(self, scope, depth):
        field, origin, name = self.some_field(), self._other_zone(scope), self.fresh("u")
        source, place = self.entry(origin, scope), self.entry(field, scope)
        pieces, count, are_there = self._pieces(origin, source, scope)
        line = f"move {pieces} from {source} to {place}"
        if scope.may_pause and self.odds(0.3) and self.takes_room(scope, self._ways(field.slot.type)):
            line, count, are_there = f"draw from {source} to {place}", "1", f"size({source}) > 0"
        elif field.slot.type != "Card" and pieces != "all" and self.odds(0.4):
            line, are_there = f"add {pieces} to {place}", None
        lines = [line]
        if count == "1" and self.odds(0.7):
            inner = self.with_state(scope.naming(name, field.name), name, field.name)
            lines = [f"{line} as {name}", *self.use_copy(name, field, inner)]
        return self._unless_daring([are_there, f"size({place}) + {count} <= {field.holds}"], lines), scope

    def _way_out(self, copies, count, source, scope):
        """To any zone, even the one that they are in."""
        if self.odds(0.1):
            return [f"remove {copies} from {source}"] if copies != "all" else ["pass"]
        target = self.some_field() if self.odds(0.4) else self._other_zone(scope)
        place, word = (
            self.entry(target, scope),
            "under" if getattr(target, "is_ordered", 0) and self.odds(0.4) else "to",
        )
        has_room = target.holds and place != source and f"size({place}) + {count} <= {target.holds}"
        return self._unless_daring([has_room], [f"move {copies} from {source} {word} {place}"])

    def _take_out(self, name, field, scope):
        source = self.entry(field, scope) if self.odds(0.4) else field.name
        lines = self._way_out(name, "1", source, scope)
        if (
            lines[-1].split()[-1].startswith(tuple(self.world.fields))
            and "move" in lines[-1].split()
            and self.odds(0.5)
        ):
            lines[-1] += f" as {(moved := self.fresh('u'))}"
            lines.append(lines[-1].split("move")[0] + f"{moved}.damage = {moved}.damage")
        return self._unless_daring([f"{name} in {source}"], lines)

    def leave(self, scope, depth):
        if (copies := self.copies(scope)) and self.odds(0.7):
            return self._take_out(*self.chance.choice(copies), scope), scope
        clause, name, inner, field = self.over_copies(scope)
        if self.odds(0.4):
            source = self.entry(field, scope) if self.odds(0.6) else field.name
            return self._way_out("all", f"size({source})", source, scope), scope
        if self.odds(0.5):
            return nested(f"for {clause}:", self._take_out(name, field, inner)), scope
        return self._way_out(some := f"[{name} for {clause}]", f"size({some})", field.name, scope), scope

    def _each_copy(self, scope, depth):
        clause, name, inner, field = self.over_copies(scope)
        return nested(f"for {clause}:", self.use_copy(name, field, self.looping(inner, 2))), scope

    def pick_copy(self, scope, depth):
        if not self.takes_room(scope, 3):
            return None
        clause, name, inner, field = self.over_copies(scope)
        pick = f"roll {clause}" if self.odds(0.25) else f"{self._who(scope)} chooses {clause}"
        return self._unless_daring(
            [f"any(true for {clause})"], [pick, *self.use_copy(name, field, inner)]
        ), scope

    def _keep(self, scope, depth):
        clause, name, inner, field = self.over_copies(scope)
        place = f"{self.make(field.name, inner, 0)}.bond" if "bond" in field.state else f"{field.name}_target"
        return nested(f"for {clause}:", [f"{place} = {name}"]), scope

    def _recall(self, scope, depth):
        field, name = self.some_field(), self.fresh("u")
        kept = f"[{field.name}_target]"
        if "bond" in field.state:
            kept = f"[{name}_of.bond for {name}_of in {field.name}]"
        inner = self.with_state(scope.naming(name, field.name), name, field.name)
        test = f"{name} != none" if self.dares() else f"{name} in {field.name}"
        return nested(f"for {name} in {kept} where {test}:", self.use_copy(name, field, inner)), scope

    def show(self, scope, depth):
        field = self.some_field()
        shown = self.chance.choice(
            [field.name, self.entry(field, scope), *(name for name, _ in self.copies(scope))]
        )
        return [f"reveal {shown}" + f" to {self.make('Player', scope, 0)}" * self.odds(0.5)], scope
