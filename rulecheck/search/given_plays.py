"""Tries the designer's own plays, which may reach what no search does."""

from contextlib import suppress

from rulecheck.goals import Ledger
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.referee import START, Referee, recorder


def try_given_plays(engine: Engine, ledger: Ledger) -> None:
    """Each counts as far as its picks are on offer here, whichever settings it was made with."""
    for names in engine.machine.given_plays if ledger.open else ():
        referee, trail, left = Referee(engine, recorder(ledger, "witness")), START, names[::-1]
        with suppress(StepTooLong):
            position = referee.advance(None, trail)
            while position and (options := referee.inspect(position, trail)) and left:
                if not (match := engine.find(position, options, left.pop())):
                    break
                trail = (trail[0] + 1, trail, match[0])
                position = referee.advance(position, trail)
