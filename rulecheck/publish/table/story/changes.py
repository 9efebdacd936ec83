"""Adds a note of each turn, and of each change to what lies on the table, to a finished machine."""

from collections.abc import Container, Iterator

from rulecheck.machine.build import const, make
from rulecheck.machine.program import Action, Assign, Machine, Observe, Transfer, Turn
from rulecheck.machine.storage import Table
from rulecheck.publish.table.story import notes
from rulecheck.publish.table.story.narrating import narrated

_EVERY_ROW = const(-1)


def note_changes(machine: Machine, tables: Container[Table]) -> None:
    drawn_from = {id(pause.route[0]) for pause in machine.pauses.values() if pause.route}

    def before(action: Action) -> Iterator[Observe]:
        match action:
            case Turn():
                if machine.scores:
                    yield narrated(notes.Scored(), make("list", *machine.scores))
                yield narrated(notes.TurnBegun(), action.seat)
            case Assign() if action.table in tables:
                yield narrated(notes.Wrote(action.table), action.index or _EVERY_ROW, action.value)
            case Transfer() if id(action.origin) not in drawn_from:
                origin, target = action.origin, action.target
                note = notes.Shifted(origin.zone if origin else None, target.zone if target else None)
                yield narrated(
                    note, action.pieces, *((end and end.row) or _EVERY_ROW for end in (origin, target))
                )

    for block in machine.blocks.values():
        block.actions = [each for action in block.actions for each in (*before(action), action)]
