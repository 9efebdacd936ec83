"""Writes a short conditional block without a branch, since random play makes branches hard to guess."""

from collections.abc import Callable

from rulecheck.machine.program import Assign, Block, Flowgraph, Fork, Jump, Mark, Observe
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.loops import is_cheap

_MOST_STORES = 3


def short_side(graph: Flowgraph, fork: Fork) -> Block | None:
    """The block that the fork may skip, if all its work is harmless to do in vain."""
    block = graph.blocks[fork.then]
    if not isinstance(block.exit, Jump) or block.exit.target != fork.otherwise or fork.then in graph.spinning:
        return None
    stores = [action for action in block.actions if not isinstance(action, Mark | Observe)]
    is_harmless = all(isinstance(action, Assign) and _is_harmless(action) for action in stores)
    return block if is_harmless and len(stores) <= _MOST_STORES else None


def _is_harmless(action: Assign) -> bool:
    if action.index is None or not isinstance(action.table.shape, Scalar):
        return False
    is_inside = scalar(action.index.shape).fits(Scalar(0, action.table.size - 1))
    return is_inside and is_cheap(action.index) and is_cheap(action.value)


def predicated(f: Function, block: Block, test: str, count: Callable[[Mark, str], str]) -> str:
    """Where the test fails, each store puts back what was there."""
    holds, offset = f.local(), f.local()
    code = w.put(holds, w.number(test))
    for action in block.actions:
        if isinstance(action, Mark):
            code += count(action, w.get(holds))
        elif isinstance(action, Assign) and action.index:
            width, address, moving = f.slot(action.table, action.index)
            slot = width, address, moving and w.get(offset)
            new = f.lasting(action.table, f.value(action.value))
            code += w.put(offset, moving) if moving else ""
            code += w.store(*slot, w.select(w.op("ne", w.get(holds), 0), new, w.load(*slot)))
    return code
