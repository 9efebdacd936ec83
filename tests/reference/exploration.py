"""Visits the plays of a game: all of them if they are few, and otherwise a sample with many near misses."""

from .plays import Play
from .values import TooSlow


class Tree:
    def __init__(self, components, chance, most_positions, most_steps=40, patience=200_000):
        self.components, self._chance = components, chance
        self.positions = {}
        """By their picks. Each comes after the one that leads to it."""
        self.is_whole, self._spent, plays = True, set(), []
        try:
            while () not in self._spent and self._size() < most_positions:
                plays.append(self._walk(self._near_miss(plays), most_steps, patience))
        except TooSlow:
            self.is_whole = False
        self.is_whole &= () in self._spent

    def names(self, position):
        """The picks that lead to the position, as in a trace."""
        return [self.positions[position.picks[:at]].options[pick] for at, pick in enumerate(position.picks)]

    def _size(self):
        """A position with very many options counts for several."""
        return sum(1 + len(position.options) // 50 for position in self.positions.values())

    def _near_miss(self, plays):
        """An earlier play with one pick left open. Such pairs are the likeliest to look alike to somebody."""
        if not plays or self._chance.random() < 0.25:
            return ()
        picks = self._chance.choice(plays)
        forks = [at for at in range(len(picks)) if set(self._open(picks[:at])) - {picks[at]}]
        secret = [at for at in forks if self._is_secret(picks[: at + 1])]
        if not forks:
            return ()
        at = self._chance.choice(secret if secret and self._chance.random() < 0.8 else forks)
        other = self._chance.choice([pick for pick in self._open(picks[:at]) if pick != picks[at]])
        return (*picks[:at], other, *picks[at + 1 :])

    def _is_secret(self, picks):
        """Whether somebody is not told the last pick when it is made."""
        earlier = self.positions[picks[:-1]].knowledge
        return any(
            not any(
                picks[-1] in getattr(seen, "gist", ()) for seen in now.history[len(earlier[seat].history) :]
            )
            for seat, now in self.positions[picks].knowledge.items()
        )

    def _open(self, picks):
        return [pick for pick in self.positions[picks].options if (*picks, pick) not in self._spent]

    def _walk(self, model, most_steps, patience):
        play, picks = Play(self.components, patience), ()
        while True:
            if picks not in self.positions:
                self.positions[picks] = position = play.position()
                position.violated |= self.positions[picks[:-1]].violated
            if not play.options or len(picks) == most_steps:
                break
            choices, wanted = self._open(picks), model[len(picks) : len(picks) + 1]
            picks += wanted if wanted and wanted[0] in choices else (self._chance.choice(choices),)
            play.pick(picks[-1])
        self.is_whole &= not play.options
        self._spent.add(picks)
        for length in reversed(range(len(picks))):
            if self._open(picks[:length]):
                break
            self._spent.add(picks[:length])
        return picks
