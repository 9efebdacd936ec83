"""Short games in which nothing can fault except the score, which does so after some endings or none."""

from .drafter import Drafter
from .statements import nested
from .world import Builder, Slot


class ScoreTable(Builder):
    player_counts = (1, 2, 2, 3)

    def _components(self):
        self._state("gains", Slot("num", 0, 3), Slot("Player"), initial="1")
        self._state("prize", Slot("num", 0, 2), Slot("num", 0, 2))


class ScoreDrafter(Drafter):
    def declarations(self):
        chance, gain = self.chance, "gains[who]"
        scores = [
            f"6 / {gain}",
            f"7 mod (3 - {gain})",
            f"max(x for x in 1..{gain})",
            f"prize[{gain}]",
            f"small({gain})",
            f"({gain} if {gain} > 0 else none) + 1",
            f"the(x for x in [0, 1, 2, 3, 3] where x == {gain})",
            "first(p.seat for p in winners)",
        ]
        endings = ["win P1", "win Player", "win best(p for p in Player by gains[p])", "tie", "lose"]
        seats = chance.choice(["Player", "[P1]", "[previous(P1)]"])
        pick = f"{chance.choice(['roll', 'p chooses'])} x in {chance.choice(['0..3', '0..3', '1..2'])}"
        play = nested(f"for p in {seats}:", [pick, "gains[p] = x"])
        play += [*nested("if gains[P1] == 2:", [chance.choice(endings)]), chance.choice(endings)]
        return ["define small(x: 0..2) = x", f"score who = {chance.choice(scores)}", *nested("play:", play)]
