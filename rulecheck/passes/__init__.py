"""Optimisations. None changes what a game means, and the tests compare games with and without them."""

from collections.abc import Callable, Collection
from enum import Enum

from rulecheck.machine.expr import Expr, Loop
from rulecheck.machine.program import Machine
from rulecheck.passes.idle_covers import drop_idle_covers
from rulecheck.passes.indexing import index_loop
from rulecheck.passes.jump_threading import thread_jumps
from rulecheck.passes.light_subsets import skip_heavy_subsets


class Pass(Enum):
    # Lowering acts on these five itself, since they decide which blocks and tables there are.
    FOLD_CONSTANTS = "works out whatever reads no state"
    UNROLL_LOOPS = "writes out a short loop that never pauses"
    BLANK_SHUFFLES = "leaves the pieces out of a pile's order, where only one shuffled batch can lie in it"
    INLINE_EFFECTS = "writes out an event's effects at each trigger, if they are short"
    UNLISTED_LISTENERS = "does not list an event's listeners first, if its effects cannot change them"

    INDEX_LOOPS = "looks up the fixed items that hold a value"
    LIGHT_SUBSETS = "skips the subsets that are too heavy to matter"
    IDLE_COVERS = "drops the ends of reveals that are never made"
    THREAD_JUMPS = "joins blocks that always follow one another"

    # These are for the fast engine alone, so the prover reads the rules as they were written.
    INLINE_NAMES = "writes a light value out where its name is used"
    NARROW = "drops a guard that the tests around it make needless"
    TABULATE = "makes a table of a formula that has few inputs"
    SHARE_PARTS = "reads a costly part of an expression once, however often it recurs"
    OUTLINE = "makes one function of a long loop, wherever it is written out"
    BIT_MASKS = "tests all the items of a set at once"
    LAZY_PICKS = "tries options in random order instead of listing them"


ALL_PASSES = frozenset(Pass)
_ON_LOOPS: dict[Pass, Callable[[Loop], Expr]] = {
    Pass.LIGHT_SUBSETS: skip_heavy_subsets,
    Pass.INDEX_LOOPS: index_loop,
}
ON_MACHINES: dict[Pass, Callable[[Machine], None]] = {
    Pass.IDLE_COVERS: drop_idle_covers,
    Pass.THREAD_JUMPS: thread_jumps,
}


def optimised_loop(loop: Expr, passes: Collection[Enum]) -> Expr:
    """For each loop as it is made, so that constants gain too, and what uses it has its tighter bounds."""
    for name, optimise in _ON_LOOPS.items():
        loop = optimise(loop) if name in passes and isinstance(loop, Loop) else loop
    return loop
