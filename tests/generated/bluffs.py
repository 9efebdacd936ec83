"""Random short games with secrets, and best replies worked out on the reference interpreter's plays."""

from collections import defaultdict
from fractions import Fraction

_HEAD = """game "Bluff"
players {players}
zone faces[Player] of 0..2 holds 3 seen by owner = all
state own[Player]: 0..2 seen by owner = 0
state buried: 0..2 hidden = 0
state shown: 0..2 = 0
play:
"""
_STEPS = [
    "roll x{n} in faces[{p}] where x{n} < 2\nown[{p}] = x{n}",
    "roll x{n} in faces[{p}] where x{n} > 0\nburied = (buried + x{n}) mod 3",
    "{p} secretly chooses x{n} in 0..1\nown[{p}] = (own[{p}] + x{n}) mod 3",
    "{p} secretly chooses x{n} in 0..2\nburied = (buried + x{n}) mod 3",
    "{p} chooses x{n} in 0..1\nshown = (shown + x{n}) mod 3",
    '{p} chooses:\n    "Stay":\n        pass\n    "Dare":\n        win {p} if {test} else {q}',
    "together for t{n} in [{p}, {q}]:\n    t{n} chooses x{n} in 0..1\n"
    "    own[t{n}] = (own[t{n}] + x{n}) mod 3",
    "if {test}:\n    reveal own[{p}] to {q}",
    "if {test}:\n    {p} chooses x{n} in 1..2\n    buried = (buried + x{n}) mod 3",
    "shown = own[{p}]\nshown = 0",
]


def generate_bluff(chance, players):
    seats = [f"P{seat + 1}" for seat in range(players)]

    def test():
        terms = (
            f"{chance.randint(0, 2)} * {name}" for name in ["buried", "shown", *(f"own[{s}]" for s in seats)]
        )
        return f"({' + '.join(terms)}) mod 3 == {chance.randrange(3)}"

    steps = []
    for n, step in enumerate([chance.choice(_STEPS[:4]), *chance.choices(_STEPS, k=3), _STEPS[4]]):
        p, q = chance.sample(seats, 2)
        steps.append(step.format(n=n, p=p, q=q, test=test()))
    steps += [*(f"if {test()}:\n    win {seat}" for seat in chance.sample(seats, players)), "tie"]
    return _HEAD.format(players=players) + "".join(f"    {line}\n" for line in "\n".join(steps).splitlines())


def best_reply(tree, seats, strategy, gain):
    """The most that `seats` can gain if they pool what they see, while the others follow `strategy`.

    `strategy` gives the chance of each option at a position, and `gain` what a result is worth.
    """

    def worth(plays):
        """Of plays in which the seats have made the same picks, each with how likely the others make it."""
        total, asked = 0, defaultdict(list)
        while plays:
            position, odds = plays.pop()
            if position.result:
                total += odds * gain(position.result)
            elif position.mover in seats:
                known = tuple(position.knowledge[seat].history for seat in seats)
                asked[position.mover, known].append((position, odds))
            else:
                shares = position.odds if position.mover == "chance" else strategy(position)
                plays += [(after(position, pick), odds * share) for pick, share in shares.items()]
        for alike in asked.values():
            total += max(worth([(after(p, pick), odds) for p, odds in alike]) for pick in alike[0][0].options)
        return total

    def after(position, pick):
        return tree.positions[(*position.picks, pick)]

    return worth([(tree.positions[()], Fraction(1))])
