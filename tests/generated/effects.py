"""The lines of `card` blocks, the triggers that run them, and bonuses."""

from dataclasses import replace
from typing import NamedTuple

from .copies import Copies
from .statements import nested
from .world import Callable, Slot


class Event(NamedTuple):
    name: str
    parameters: tuple
    ways: tuple
    """Who has effects for it: `own`, `listeners` or both."""
    may_cancel: bool


class Effects(Copies):
    def __init__(self, chance, world):
        super().__init__(chance, world)
        cards = chance.sample(cards := world.members.get(world.piece, [])[:4], len(cards))
        shared = 2 if self.odds(0.4) else 1
        self._blocks = (
            {", ".join(cards[:shared]): [], **{card: [] for card in cards[shared:]}} if cards else {}
        )

    def declarations(self):
        lines = super().declarations()
        for cards, abilities in self._blocks.items():
            lines += nested(f"card {cards}:", abilities or ["pass"])
        return lines

    def more_statements(self, scope, depth):
        return super().more_statements(scope, depth) + [self._cancel] * 4 * scope.may_cancel

    def some_slots(self):
        kinds = ["Player"] * 3 + [
            self.item_type(),
            *self.world.fields,
            *[self.world.piece] * bool(self.world.piece),
        ]
        return tuple(Slot(type, -1, 15) for type in self.chance.choices(kinds, k=self.chance.randint(0, 2)))

    def head(self, name, slots):
        return name + f"({', '.join(f'{name}_{n}: {slot}' for n, slot in enumerate(slots))})" * bool(slots)

    def given(self, slots, scope):
        """A name for each, and the scope that has them."""
        names = [self.fresh("a") for _ in slots]
        for name, slot in zip(names, slots, strict=True):
            scope = scope.naming(name, slot.type)
            scope = self.with_state(scope, name, slot.type) if self.odds(0.3) else scope
        return names, scope

    def line(self, subject, names, scope, is_own):
        """All that follows `on` or `to` in a line of a card, and the scope inside it."""
        text, type, world = subject + f"({', '.join(names)})" * bool(names), self.world.piece, self.world
        if not is_own:
            zones = [zone for zone in world.zones if zone.slot.type == type] + [*world.fields.values()] * 3
            zone, indices, inner = self.chance.choice(zones), [], scope
            for axis in zone.axes * self.odds(0.7):
                indices.append(self.fresh("q") if (is_new := self.odds(0.6)) else self.fit(axis, inner, 0))
                inner = inner.naming(indices[-1], axis.type) if is_new else inner
            scope, type = inner, zone.name if zone.name in world.fields else type
            text += " once" * (type == world.piece and self.odds(0.4))
            text += f" while in {zone.name}" + f"[{', '.join(indices)}]" * bool(indices)
        scope = self.with_state(scope.naming("this", type), "this", type)
        return text + (f" where {self.make('bool', scope, 1)}" if self.odds(0.4) else ""), scope

    def write_on_a_card(self, lines):
        self.chance.choice(list(self._blocks.values())).extend(lines)

    def bonus(self, scope):
        name = self.fresh("extra")
        slots = self.some_slots()
        for _ in range(self.chance.randint(1, 3)):
            text, inner = self.line(name, *self.given(slots, scope), self.odds(0.25))
            self.write_on_a_card([f"adds {self.make('num', inner, self.chance.randint(0, 1))} to {text}"])
        bonus = Callable(name, slots, Slot("num"))
        return [f"bonus {self.head(name, slots)}"], replace(scope, bonuses=(*scope.bonuses, bonus))

    def more_expressions(self, type, scope):
        return super().more_expressions(type, scope) + [self._read_bonus] * 3 * bool(
            type == "num" and scope.bonuses
        )

    def _read_bonus(self, type, scope, depth):
        bonus = self.chance.choice(scope.bonuses)
        clauses, scope = self.with_copies(bonus.parameters, scope)
        text = self.call(bonus, scope, 0).removesuffix("()")
        return f"sum({text} for {' for '.join(clauses)})" if clauses else text

    def _reading(self, scope):
        return (
            self._read_bonus("num", scope, 0) if scope.bonuses and self.odds(0.3) else super()._reading(scope)
        )

    def with_copies(self, slots, scope):
        """The clauses that bring a copy into scope for each parameter that needs one."""
        clauses = []
        for field in filter(None, (self.world.fields.get(getattr(slot, "type", None)) for slot in slots)):
            if not any(zone is field for _, zone in self.copies(scope)):
                clauses.append(f"{(name := self.fresh('u'))} in {self.entry(field, scope)}")
                scope = scope.naming(name, field.name)
        return clauses, scope

    def trigger(self, event, call, scope, way=None):
        line, way = (
            f"trigger {call}",
            way or self.chance.choice([*event.ways, *["copy"] * bool(self.copies(scope))]),
        )
        if way == "copy":
            line += f" on {self.chance.choice(self.copies(scope))[0]}"
        elif way == "own":
            line += f" on {self.fit(Slot(self.world.piece), scope, 0)}"
        elif scope.may_pause and self.odds(0.35):
            line += f" ordered by {self.make('Player', scope, 0)}"
        if not event.may_cancel:
            return [line]
        lines = nested(f"{line} if {'not ' * self.odds(0.3)}cancelled:", self.reaction(scope))
        return lines + (nested("else:", self.reaction(scope)) if self.odds(0.2) else [])

    def reaction(self, scope):
        if scope.may_cancel and self.odds(0.4):
            return ["cancel"]
        return [self._exit(scope)] if self.odds(0.15) else [self._tally("1", "num", scope)]

    def _cancel(self, scope, depth):
        word = self.chance.choice(["cancel", "cancel", "return"])
        return nested(f"if {self.make('bool', scope, 1)}:", [word]), scope
