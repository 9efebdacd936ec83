"""Games whose cards do things, played in the open or in secret."""

from .circles import Circles
from .secrets import SecretDrafter
from .statements import nested


class CardDrafter(Circles):
    def __init__(self, chance, world):
        super().__init__(chance, world)
        self.daring /= 3
        self._drafted = []
        """What has left the agenda, each with its lines. A draft may be thrown away."""

    def layers(self):
        """What a formula may use comes first, so that no circle passes through a formula."""
        team, *others = super().layers()
        bonuses = [(self.bonus, odds * bool(self.world.piece)) for odds in (0.45, 0.15)]
        quiet = [(self.formula_that_nests, 0.15), (self.quiet_circle, 0.3)]
        return [team, *bonuses, *quiet, *((part, odds / 2) for part, odds in others), (self.circle, 0.8)]

    def _from_agenda(self, scope):
        (member, way), seat = self.agenda.pop(), self.odds(0.15) and self.fresh("p")
        lines = self.run(member, self.looping(scope, 2).naming(seat, "Player") if seat else scope, way)
        self._drafted.append(((member, way), {line.strip() for line in lines}))
        return nested(f"together for {seat} in Player:", lines) if seat else lines

    def _usual_move(self, scope):
        forms = [self.enter, self.pick_copy] * bool(self.world.fields)
        made = self.chance.choice(forms)(scope, 1) if forms and self.odds(0.4) else None
        lines = made[0] + self._pause(scope, 0)[0] if made else super()._usual_move(scope)
        return lines + (self._from_agenda(scope) if self.agenda else [])

    def _play(self, scope):
        """It is an error to have an effect that nothing triggers."""
        lines = super()._play(scope)
        ending = [lines.pop()] if lines[-1].startswith(("win ", "tie", "lose")) else []
        kept = {line.strip() for line in lines + self.helpers}
        self.agenda += [item for item, drafted in self._drafted if not drafted <= kept]
        while self.agenda:
            lines += self._from_agenda(scope)
        return lines + ending


class IntrigueDrafter(CardDrafter, SecretDrafter):
    def more_statements(self, scope, depth):
        return super().more_statements(scope, depth) + [self._echo] * 12 * scope.may_pause

    def _scene(self, scope, who, depth):
        forms = [self._secret_card] * 2 * bool(self.agenda) + [self._change_sides] * bool(self.world.team)
        forms += [self._secret_copy] * 2 * bool(self.world.fields)
        if not forms or self.odds(0.35):
            return super()._scene(scope, who, depth)
        return self.chance.choice(forms)(scope, who) + super()._scene(scope, who, 0)

    def _secret_card(self, scope, who):
        name, piece = self.fresh("x"), self.world.piece
        pick = f"{who} secretly chooses {name} in {piece}"
        return [pick, *self._from_agenda(scope.naming(name, piece))]

    def _change_sides(self, scope, who):
        side = next(v for v in scope.variables if v.name == "side")
        name = self.fresh("x")
        pick = f"{self._who(scope)} chooses {name} in {str(side.slot).removesuffix('?')}"
        return [pick, f"side[{self.make('Player', scope, 0)}] = {name}"]

    def _secret_copy(self, scope, who):
        forms = self.chance.choices([self.enter, self.enter, self.pick_copy, self.leave, self.show], k=2)
        return [line for form in forms for line in (form(scope, 0) or [[]])[0]]
