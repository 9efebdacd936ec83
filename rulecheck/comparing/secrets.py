"""Compares what each seat is shown, and what it can work out."""

from collections import deque
from collections.abc import Container, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.comparing.lockstep import Key, Lockstep, Pair, Side, Spot
from rulecheck.machine.program import Machine, Reveal, Veil
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Use
from rulecheck.python.engine import Engine, name_key
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.views import UNSEEN, Outlook, Pick, Sights, is_open, watched_step
from rulecheck.syntax.nodes import Visibility


class Look(NamedTuple):
    """One step, as one seat saw it in one version."""

    outlook: Outlook
    noticed: tuple[Hashable, ...] = ()


@dataclass(frozen=True)
class Shown:
    """Something that a seat sees in only one version."""

    seat: int
    side: int
    what: str


def may_show_other_things(old: Machine, new: Machine) -> bool:
    """If not, the same names are hidden from the same seats, and no step is out of the ordinary."""

    def outline(machine: Machine) -> object:
        hidden = {
            (t.name, t.visibility, t.axes)
            for t in machine.tables
            if t.lasting and t.visibility is not Visibility.PUBLIC
        }
        unseen = [
            (pause.kind, pause.secret, pause.labels, [place.zone.name for place in pause.seen_in])
            for pause in machine.pauses.values()
            if not is_open(pause)
        ]
        return hidden, unseen

    is_veiled = any(
        isinstance(a, Veil) for m in (old, new) for block in m.blocks.values() for a in block.actions
    )
    return is_veiled or bool(old.reveals or new.reveals) or outline(old) != outline(new)


class Watched(Lockstep):
    """Pairs differ here if a seat is shown a pick, a value or a zone in one version and not in the other."""

    def __init__(self, old: Side, new: Side) -> None:
        super().__init__(old, new)
        self._sights = [Sights(side.engine) for side in self.sides]
        self.seats = range(new.engine.machine.players)
        self._looking = len(self.seats) * sum(3 + len(sights.things) / 10 for sights in self._sights) / 2
        before, after = (dict(self._secrets(side)) for side in (0, 1))
        self._named = [(name, before[name], after[name]) for name in before if name in after]

    def after(self, pair: Pair | None, key: Key | None, known: Container[Hashable] = ()) -> Pair | None:
        later = super().after(pair, key)
        assert later
        self.budget.spend(self._looking)
        later.outlooks = [self._looks(side, pair, key) for side in (0, 1)]
        later.differs = self.shown(later) is not None
        later.identity = later.identity, tuple(look.outlook for looks in later.outlooks for look in looks)
        return None if later.identity in known and not later.differs else later

    def shown(self, pair: Pair) -> Shown | None:
        for seat, looks in enumerate(zip(*pair.outlooks, strict=False)):
            for (name, use), *places in self._named:
                values = [look.outlook.values[place] for look, place in zip(looks, places, strict=True)]
                for side, value in enumerate(values):
                    if value is not None and values[1 - side] is None and (use is Use.STATE or any(value)):
                        return Shown(seat, side, f"`{name}`")
            told = [dict(_told(side.engine, look)) for side, look in zip(self.sides, looks, strict=True)]
            for side in (0, 1):
                if what := next((words for it, words in told[side].items() if it not in told[1 - side]), ""):
                    return Shown(seat, side, what)
        return None

    def sight(self, pair: Pair, side: int, seat: int) -> Hashable:
        """All that the seat took in at the last step. It means something only within one version."""
        scene, engine = pair.new.scene, self.sides[side].engine
        own = frozenset(scene.weights or ()) if scene.mover == f"P{seat + 1}" else None
        looks: list[Look] = pair.outlooks[side]
        if not looks:
            return scene.result
        noticed = [_pick_name(engine, it) if isinstance(it, Pick) else it for it in looks[seat].noticed]
        return tuple(noticed), looks[seat].outlook.values, scene.mover, own, scene.result, scene.scores

    def _looks(self, side: int, pair: Pair | None, key: Key | None) -> list[Look]:
        """For each seat; nothing after a fault."""
        sights, engine = self._sights[side], self.sides[side].engine
        try:
            if pair is None or key is None:
                step, outlooks = watched_step(engine, None, None), map(sights.before_play, self.seats)
                return [Look(*sights.follow(outlook, step)) for outlook in outlooks]
            spot: Spot = (pair.old, pair.new)[side]
            assert isinstance(spot.position, tuple)
            step = watched_step(engine, spot.position, spot.picks[key])
        except Fault:
            return []
        return [Look(*sights.follow(look.outlook, step)) for look in pair.outlooks[side]]

    def _secrets(self, side: int) -> Iterator[tuple[tuple[str, Use], int]]:
        """The things that either version hides, by name, with their places in this one's outlooks."""
        machines = [each.engine.machine for each in self.sides]
        hidden = {t.name for m in machines for t in m.tables if t.visibility is not Visibility.PUBLIC}
        sizes = {zone.counts: zone.sizes for zone in machines[side].zones}
        for place, thing in enumerate(self._sights[side].things):
            if thing.table.name in hidden and thing.table.use is not Use.SIZES:
                name = machines[side].words.entry(sizes.get(thing.table, thing.table), thing.index)
                yield (name, thing.table.use), place


def _pick_name(engine: Engine, pick: Pick) -> str:
    assert pick.step.before
    return UNSEEN if pick.value == UNSEEN else name_key(engine.name(pick.step.before, pick.step.pick))


def _told(engine: Engine, look: Look) -> Iterator[tuple[Hashable, str]]:
    """The picks and announcements that a seat noticed, each by its name and in words."""
    for sight in look.noticed:
        match sight:
            case Pick(step=step) if step.before and sight.value != UNSEEN:
                yield _pick_name(engine, sight), f"the pick {engine.show(step.before, step.pick)}"
            # Top-level state and zones come with their entries, and are compared where they stay in view.
            case ("reveal", int(number), value, ()):
                yield _announced(engine.machine, engine.machine.reveals[number], value)


def _announced(machine: Machine, reveal: Reveal, value: Value) -> tuple[Hashable, str]:
    """A formula or a local. A whole local comes as the tuple of its slots."""
    type = reveal.table.type if reveal.table else reveal.type
    values = value if reveal.table and reveal.index is None else (value,)
    names = (name_key(machine.words.name(each, type)) for each in values)
    shown = ", ".join(machine.words.show(each, type) for each in values)
    return ("reveal", *names), f"that `{reveal.label}` is {shown}"


@dataclass(frozen=True)
class Twins:
    """Two plays that a seat can tell apart in only one version."""

    seat: int
    side: int
    pairs: tuple[Pair, Pair]


def compare_knowledge(watched: Watched, budget: Budget) -> Twins | bool:
    """Whether each seat can tell the same plays apart in both versions, whatever the state is called.

    Gives False if the budget runs out. A group is all that may be so, for all that one seat knows.
    """
    watched.budget = budget
    with suppress(Spent, StepTooLong):
        pending, met = deque((seat, [watched.start()]) for seat in watched.seats), set[Hashable]()
        while pending:
            seat, group = pending.popleft()
            firsts: list[dict[Hashable, tuple[Hashable, Pair]]] = [{}, {}]
            groups: dict[Hashable, dict[Hashable, Pair]] = {}
            for pair in group:
                for key in dict.fromkeys(pair.keys):
                    later = watched.step(pair, key)
                    if later.old.scene != later.new.scene:
                        continue
                    sights = [watched.sight(later, side, seat) for side in (0, 1)]
                    for side in (0, 1):
                        sight, twin = firsts[1 - side].setdefault(sights[1 - side], (sights[side], later))
                        if sight != sights[side]:
                            return Twins(seat, side, (twin, later))
                    own = [looks[seat].outlook for looks in later.outlooks if looks]
                    groups.setdefault(sights[0], {}).setdefault(
                        (later.old.position, later.new.position, *own), later
                    )
            for found in groups.values():
                if (name := frozenset(found)) not in met:
                    met.add(name)
                    pending.append((seat, list(found.values())))
        return True
    return False
