"""What each stage of checking one configuration may spend. The prover divides its part by `ROUNDS`."""

from typing import NamedTuple

from rulecheck.checking.costs import HEAVY_UNIT


class Stage(NamedTuple):
    name: str
    work: int
    seconds: int
    """A net for games with very slow steps, which a run should never meet."""
    unit: int = 1
    """Of the work: 1 for a step of the Python engine, or `HEAVY_UNIT` for about a thousandth of a second."""
    grows: bool = False
    """Whether `--effort` applies."""


# fmt: off
FIRST_LISTING = Stage("listing positions",    4_000,  5)
HYPOTHESIS    = Stage("plays by Hypothesis",  12_000, 10)
LISTING       = Stage("listing positions",    100,    5,   HEAVY_UNIT)
LISTING_ON    = Stage("listing positions",    3_000,  30,  HEAVY_UNIT, grows=True)
RANDOM_PLAYS  = Stage("random plays",         300,    10,  HEAVY_UNIT)
GUIDED_PLAYS  = Stage("guided plays",         1_500,  20,  HEAVY_UNIT, grows=True)
SEEKING_WINS  = Stage("guided plays",         6_000,  40,  HEAVY_UNIT, grows=True)
SAMPLING      = Stage("sampling states",      300,    10,  HEAVY_UNIT)
INHERITING    = Stage("proving",              55_000, 200, HEAVY_UNIT, grows=True)
PROVING       = Stage("proving",              60_000, 200, HEAVY_UNIT, grows=True)
PROVING_ON    = Stage("proving",              30_000, 200, HEAVY_UNIT, grows=True)
PROVING_MORE  = Stage("proving",              5_000,  200, HEAVY_UNIT, grows=True)
PROVING_AGAIN = Stage("proving",              2_500,  200, HEAVY_UNIT, grows=True)
PROBING       = Stage("probing for loops",    2_000,  2)
ADVISING      = Stage("advice",               3_000,  20,  HEAVY_UNIT, grows=True)
BOUNDED_SMALL = Stage("bounded search",       3_000,  30,  HEAVY_UNIT, grows=True)
BOUNDED_LARGE = Stage("bounded search",       1_000,  30,  HEAVY_UNIT, grows=True)
BOUNDED_ASIDE = Stage("bounded search",       500,    5,   HEAVY_UNIT, grows=True)
SHORTEN_FAULT = Stage("shortening plays",     60_000, 20)
SHORTEN_OTHER = Stage("shortening plays",     8_000,  20)
# fmt: on
