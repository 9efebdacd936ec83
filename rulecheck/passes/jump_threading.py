"""Joins a block to the one that it jumps to, where nothing else leads there or that one only jumps on."""

from collections import Counter

from rulecheck.machine import flow
from rulecheck.machine.program import Flowgraph, Jump


def thread_jumps(machine: Flowgraph) -> None:
    blocks = machine.blocks
    entries = Counter(target for block in blocks.values() for target in block.exit.targets)
    for block in blocks.values():
        while isinstance(block.exit, Jump) and block.exit.target not in machine.spinning:
            following = blocks[block.exit.target]
            only_passes_on = not following.actions and isinstance(following.exit, Jump)
            if flow.is_position(following) or not (entries[block.exit.target] == 1 or only_passes_on):
                break
            if only_passes_on:
                entries.update(following.exit.targets)
            block.actions, block.exit = block.actions + following.actions, following.exit
    flow.drop_unreachable(machine)
