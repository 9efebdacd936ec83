"""Every write to something hidden ends any reveal of it. That need not be told of what is never revealed."""

from rulecheck.machine.events import Covered, Exposed
from rulecheck.machine.program import Action, Machine, Observe


def drop_idle_covers(machine: Machine) -> None:
    events = (action.event for action in machine.actions if isinstance(action, Observe))
    revealed = {event.table for event in events if isinstance(event, Exposed)}

    def is_idle(action: Action) -> bool:
        return (
            isinstance(action, Observe)
            and isinstance(action.event, Covered)
            and action.event.table not in revealed
        )

    for block in machine.blocks.values():
        block.actions = [action for action in block.actions if not is_idle(action)]
