"""The turns of one play."""

from rulecheck.wasm.kernel.memory import g


def begin_turn(seat: int) -> None:
    g.turns += 1
