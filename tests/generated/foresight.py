"""Games that keep asking what a rule would do."""

from .drafter import Drafter
from .statements import nested


class ForesightDrafter(Drafter):
    deed_odds = (1, 0.6, 0.2)
    foresight = 2

    def _usual_move(self, scope):
        if not scope.deeds:
            return super()._usual_move(scope)
        self.takes_room(scope, 3)
        name = self.fresh("x")
        inner = scope.naming(name, "num")
        test, deed = self._after("bool", inner, 1), self.chance.choice(scope.deeds)
        pick = f'{self._who(scope)} chooses {name} in 0..2 where {name} == 0 or {test} else "Pass"'
        lines = [self._tally(f"({name} + {self._after('num', inner, 1)})", "num", inner)]
        lines += [self.call(deed, inner)] * self.odds(0.5)
        return [pick, *nested(f"if {name} != none:", lines)]
