"""The prover's schedule. Work is counted in units of about a thousandth of a second."""

from dataclasses import dataclass, replace

from rulecheck.proofs.induction.context import Effort
from rulecheck.smt.terms import Tier


@dataclass(frozen=True)
class Round:
    name: str
    effort: Effort
    solver_effort: int
    most_unknowns: int
    """The solver is not asked a larger question."""
    share: int
    """The most work for one goal."""
    patience: int
    """How many guesses may fail in one proof."""
    forward: int = 0
    """The most work for the forward analysis that comes first."""
    escapes: bool = False
    """Whether to look for a way out of a game that may be endless."""
    is_last_resort: bool = False
    """Whether it is worth its cost only where little is open, or the rules are short."""

    def scaled(self, effort: float) -> "Round":
        patience = int(self.patience * max(1, effort))
        return replace(
            self, share=int(self.share * effort), forward=int(self.forward * effort), patience=patience
        )


_QUICK = Effort(Tier.LINKS, Tier.LINKS, lessons=0)
_COUNTING = Effort(Tier.DETAIL, Tier.EXACT, lessons=0, sums=3, guesses=False)
_KNOWN = Effort(Tier.DETAIL, Tier.EXACT, lessons=0, guesses=False)
_BACK = _KNOWN._replace(works_back=True)
_LEARNING = Effort(Tier.DETAIL, Tier.EXACT, lessons=6)
_ALL = Effort(Tier.DETAIL, Tier.EXACT, lessons=6, sums=3, tests_reachability=True)
# fmt: off
#                  name            effort     solver      size   share  patience
INHERITED  = Round("inherited",    _KNOWN,    6_000_000,  1_000, 2_000, 4)
FIRST_LOOK = Round("first look",   _QUICK,    1_000_000,  500,   300,   3)
LEARNING   = Round("learning",     _LEARNING, 6_000_000,  1_000, 6_000, 8)
COUNTING   = Round("counting",     _COUNTING, 20_000_000, 1_000, 4_000, 5, forward=12_000, escapes=True)
BACKWARD   = Round("working back", _BACK,     6_000_000,  1_000, 4_000, 10)
HARDER     = Round("harder",       _ALL,      12_000_000, 4_000, 8_000, 60, is_last_resort=True)
# fmt: on
ROUNDS = (FIRST_LOOK, LEARNING, COUNTING, BACKWARD, HARDER)
