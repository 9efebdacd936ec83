"""`has`, amounts, items, `top`, entries of attributes, `match`, `draw up to` and teams."""

from dataclasses import replace

from .drafter import Drafter
from .statements import nested
from .world import Callable, Slot


class ShortForms(Drafter):
    def layers(self):
        return [(self._team, bool(self.world.team)), *super().layers()]

    def _team(self, scope):
        team = Callable("team", (Slot("Player"),), Slot(self.world.team))
        return [], replace(scope, defines=(*scope.defines, team))

    def more_expressions(self, type, scope):
        forms = [self._item, self._top] + [self._has] * 2 * (type == "bool") + [self._cost] * (type == "num")
        return forms + [self._amount] * type.endswith("[]")

    def more_statements(self, scope, depth):
        return [self._match] * 2 * (depth > 0) + [self._draw_up_to, self._echo] * scope.may_pause

    def ending(self, scope):
        if not self.world.team or self.odds(0.4):
            return super().ending(scope)
        side = self.chance.choice(["true", "false"] if self.world.team == "bool" else "01")
        return f"win {side}" if self.odds(0.3) else f"win team({self.make('Player', scope, 0)})"

    def _has(self, type, scope, depth):
        item = self.item_type(False)
        wanted = self.make(item + "[]" * self.odds(0.6), scope, depth)
        return f"({self.make(item + '[]', scope, depth)} has {wanted})"

    def _amount(self, type, scope, depth):
        item, count = type[:-2], self.fit(Slot("num", 0, 2), scope, 0)
        is_named = item in self.world.members and item not in ("bool", "Face")
        if not is_named or self.odds(0.4):
            return f"({count} * {self.make(type, scope, depth)})"
        if self.odds(0.5):
            return f"({count} * {self.make(item, scope, depth)})"
        one, other = self.chance.choices([name for name in self.world.members[item] if "." not in name], k=2)
        return f"({self.chance.randint(0, 2)} {one} + 1 {other})"

    def _item(self, type, scope, depth):
        if type.endswith(("?", "[][]")) or self.odds(0.5):
            return None
        lists = [name for name, kind in scope.values if kind == type + "[]" and name[0].islower()]
        if lists and self.odds(0.7):
            items, position = self.chance.choice(lists), self.fit(Slot("num", 1, 2), scope, 0)
            text = f"{items}[{position}]"
            return text if self.dares() else f"({text} if size({items}) > 1 else {self._leaf(type, scope)})"
        two = f"[{self.make(type, scope, depth)}, {self.make(type, scope, 0)}]"
        items = two if self.odds(0.5) else f"({self.make(type + '[]', scope, depth)} + {two})"
        return f"{items}[{self.fit(Slot('num', 1, 2), scope, 0)}]"

    def _top(self, type, scope, depth):
        """No guard can tell a shuffled pile, so the piles that start so are mostly left alone."""
        piles = [z for z in scope.zones if z.is_ordered and z.slot.type == type.removesuffix("[]")]
        if not (piles := [zone for zone in piles if zone.name != "deck" or self.dares()]):
            return None
        pile = self.entry(self.chance.choice(piles), scope)
        if type.endswith("[]"):
            return f"top({pile}, {self.fit(Slot('num', 0, 3), scope, 0)})"
        return (
            f"top({pile})"
            if self.dares()
            else f"(top({pile}) if size({pile}) > 0 else {self._leaf(type, scope)})"
        )

    def _cost(self, type, scope, depth):
        if "Tint" not in self.world.members:
            return None
        return f"{self.make(self.world.piece, scope, depth)}.cost[{self.make('Tint', scope, depth)}]"

    def subject(self, scope):
        """What to match, and its type."""
        if (maybe := [v for v in scope.variables if v.slot.type in ("Player?", "num?")]) and self.odds(0.3):
            return self.entry(variable := self.chance.choice(maybe), scope), variable.slot.type
        type = self.chance.choice(["num", *(type for type in self.world.members if type != "Compass")])
        return self.make(type, scope, 1), type

    def _match(self, scope, depth):
        value, type = self.subject(scope)
        every = [
            *self.world.members.get(type.removesuffix("?"), ["-1", "0", "1", "2"]),
            *["none"] * ("?" in type),
        ]
        named = self.chance.sample(every, self.chance.randint(1, min(len(every), 4)))
        cut = self.chance.randint(1, len(named))
        heads = [", ".join(values) for values in (named[:cut], named[cut:]) if values]
        # `x if x != none else y` has a type that allows `none`.
        is_whole = len(named) == len(every) and "none" not in value
        heads += ["else"] * (not is_whole or type not in ("bool", "Tint", self.world.piece))
        branches = [line for head in heads for line in nested(f"{head}:", self.body(scope, depth, 1))]
        if value[0] in "([":
            name = self.fresh("v")
            return [f"let {name} = {value}", *nested(f"match {name}:", branches)], scope
        return nested(f"match {value}:", branches), scope

    def _draw_up_to(self, scope, depth):
        if not scope.zones:
            return None
        origin, target, source, place, word = self._ends(scope)
        if not self.takes_room(scope, self._ways(origin.slot.type) ** 2):
            return None
        line = f"draw up to {self.fit(Slot('num', 0, 2), scope, 0)} from {source} {word} {place}"
        return self._unless_daring([target.holds and f"size({place}) + 2 <= {target.holds}"], [line]), scope

    def echoes(self, scope):
        """Collections of one value or few, whose audience may be narrow."""
        found = []
        for name, type in scope.values[-4:]:
            if type in self.world.members:
                found += [f"[{name}]", f"2 * [{name}]", f"[[{name}, {name}][2]]"]
                found += [f"{type} where [{name}] has $", f"{type} where not [{name}] has $"] * (
                    type == self.world.piece
                )
        return found + [
            f"top({self.entry(z, scope)}, 1)" for z in scope.zones if z.is_ordered and z.name != "deck"
        ]

    def _echo(self, scope, depth):
        """A pick that tells those who see it something that has gone before."""
        if not (echoes := self.echoes(scope)):
            return None
        clause = f"$ in {self.chance.choice(echoes)}".replace("$", self.fresh("x"))
        pick = f"{self.make('Player', scope, 0)} chooses {clause}"
        return nested(f"if any(true for {clause}):", [pick]), scope
