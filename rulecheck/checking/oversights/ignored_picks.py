"""Finds the choices whose pick never makes a difference."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulecheck.checking.findings import Narrator
from rulecheck.checking.oversights.influence import Effect, Influence, step_from
from rulecheck.checking.oversights.moments import Moment, Walker
from rulecheck.checking.results import Finding
from rulecheck.diagnostics import Span
from rulecheck.knowledge.dependence import has_secrets
from rulecheck.machine import build, flow
from rulecheck.machine.events import Picked
from rulecheck.machine.expr import fixed_items
from rulecheck.machine.program import Assign, Machine, Pause
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

_HELP = "use the pick, or remove the choice. If it is only there to be heard, `reveal` it."


@dataclass(eq=False)
class Ignored:
    """A choice, or one part of it, that is proved to make no difference wherever its line is run."""

    node: n.Choose | n.Menu
    part: int
    pauses: dict[int, Pause]
    may_be_talk: bool
    """Whether it is a message, should anybody hear it."""
    is_talk: bool = False
    shown_by: Moment | None = None
    """Just after a pick that had an alternative."""


class IgnoredPicks:
    def __init__(self, game: Game, machine: Machine, influence: Influence) -> None:
        self._game, self._machine, self._influence = game, machine, influence
        self._suspects = list(self._proved())

    @property
    def needs_plays(self) -> bool:
        return any(not (suspect.shown_by or suspect.is_talk) for suspect in self._suspects)

    def watch(self, moment: Moment) -> None:
        """A choice that never has two options ignores nothing, so each needs a play in which it does."""
        before = moment.earlier
        for suspect in self._suspects:
            if before and before.steps >= 0 and (pause := suspect.pauses.get(before.position[0])):
                suspect.is_talk |= suspect.may_be_talk and _is_heard(moment, before.seat)
                if not suspect.shown_by and _has_alternative(
                    pause, suspect.part, moment.pick, before.options
                ):
                    suspect.shown_by = moment

    def findings(self, walker: Walker, narrator: Narrator) -> Iterator[Finding]:
        for suspect in self._suspects:
            node, pauses, moment = suspect.node, suspect.pauses.values(), suspect.shown_by
            is_plain = not suspect.may_be_talk and any(map(_always_has_options, pauses))
            if not suspect.is_talk and (moment or is_plain):
                sites = [self._machine.sites[pause.site] for pause in pauses]
                what = "option" if isinstance(node, n.Menu) else f"`{node.clauses[suspect.part].name.word}`"
                yield Finding(
                    f"it never makes a difference which {what} is picked",
                    "static",
                    node.span,
                    tuple(dict.fromkeys(site.rule for site in sites)),
                    narrator.prose(sites[0].prose),
                    trace=walker.trace(moment) if moment else None,
                    help=_HELP,
                )

    def _proved(self) -> Iterator[Ignored]:
        places: dict[Span, dict[int, Pause]] = {}
        for number, pause in self._machine.pauses.items():
            places.setdefault(self._machine.sites[pause.site].span, {})[number] = pause
        for node in (node for rule in self._game.procedures for node in rule.walk()):
            if isinstance(node, n.Choose | n.Menu) and (pauses := places.get(node.span)):
                suspects = (self._suspect(node, part, pauses) for part in self._free_parts(node))
                yield from filter(None, suspects)

    def _free_parts(self, node: n.Choose | n.Menu) -> Iterator[int]:
        """A part that a later one mentions has done its work in narrowing that one."""
        if isinstance(node, n.Menu):
            yield from [0] * (len(node.branches) > 1)
            return
        meanings = self._game.meanings
        for part, clause in enumerate(node.clauses):
            later = (each for other in node.clauses[part + 1 :] for each in other.walk())
            if meanings[clause.name] not in map(meanings.get, later):
                yield part

    def _suspect(self, node: n.Choose | n.Menu, part: int, pauses: dict[int, Pause]) -> Ignored | None:
        may_be_talk = False
        for pause in pauses.values():
            store, unpacking = self._store(pause, part)
            effect = self._influence.effect(pause.target, [store], unpacking)
            if effect > Effect.LABEL:
                return None
            if self._has_listener(pause):
                is_talk = not self._is_passed_over(pause, store)
                if effect is Effect.LABEL or (is_talk and pause.is_open):
                    return None
                may_be_talk |= is_talk
        return Ignored(node, part, pauses, may_be_talk)

    def _store(self, pause: Pause, part: int) -> tuple[Table, Assign | None]:
        """A pick in parts is taken apart at once, in the order of its parts."""
        if pause.type.form != "tuple":
            return pause.store, None
        names = pause.subject.split(", ")
        actions = self._machine.blocks[pause.target].actions
        unpacking = next(a for a in actions if isinstance(a, Assign) and a.table.name == names[part])
        return unpacking.table, unpacking

    def _has_listener(self, pause: Pause) -> bool:
        """Whether there are secrets to talk about, and another seat may still act on what it hears."""
        machine = self._machine
        if machine.players < 2 or not has_secrets(machine):
            return False
        onward = flow.reachable([pause.target], lambda number: machine.blocks[number].exit.targets)
        askers = (later.who for n in onward if isinstance(later := machine.blocks[n].exit, Pause))
        return any(who and not (who.is_const and who is pause.who) for who in askers)

    def _is_passed_over(self, pause: Pause, store: Table) -> bool:
        """Whether the same step stores some other value of the pick's kind, as if it took the wrong one."""
        blocks, kind = self._machine.blocks, store.type.plain
        step = step_from(self._machine, pause.target)
        stored = (a for number in step for a in blocks[number].actions if isinstance(a, Assign))
        return (
            kind.form == "named"
            and kind != PLAYER
            and any(a.table.lasting and not a.table.audiences and a.table.type.plain == kind for a in stored)
        )


def _is_heard(moment: Moment, chooser: int | None) -> bool:
    heard = (told for told in moment.told if isinstance(told.event, Picked) and told.event.is_seen)
    return any(seat != chooser for told in heard for seat in told.audience)


def _has_alternative(pause: Pause, part: int, pick: Value, options: list[Value]) -> bool:
    """Declining is no alternative, since it takes a way of its own."""
    others = [option for option in options if option is not None and option != pick]
    if pick is None or pause.type.form != "tuple":
        return pick is not None and bool(others)

    def rest(option: Value) -> list[int]:
        return [value for place, value in enumerate(pause.type.unpacked(option)) if place != part]

    return rest(pick) in map(rest, others)


def _always_has_options(pause: Pause) -> bool:
    items = fixed_items(pause.items) if pause.condition is build.TRUE and pause.type.form != "tuple" else None
    return any(item != items[0] for item in items) if items else False
