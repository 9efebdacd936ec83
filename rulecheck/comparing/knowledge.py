"""Compares what each seat is shown, and what it can work out."""

from collections import deque
from collections.abc import Container, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.comparing.lockstep import Key, Lockstep, Pair, Side, Spot
from rulecheck.knowledge import notices
from rulecheck.knowledge.observations import ObservationModel, Viewpoint, watched_step
from rulecheck.machine.events import Allied, Announced, Exposed, VeilDrawn
from rulecheck.machine.program import Machine
from rulecheck.machine.runtime import Fault
from rulecheck.machine.storage import Use
from rulecheck.python.engine import name_key
from rulecheck.python.stepping import StepTooLong


class Look(NamedTuple):
    """One step, as one seat saw it in one version."""

    view: Viewpoint
    noticed: tuple[notices.Notice, ...] = ()


@dataclass(frozen=True)
class Shown:
    """Something that a seat sees in only one version."""

    seat: int
    side: int
    what: str


def may_show_other_things(old: Machine, new: Machine) -> bool:
    """If not, the same names are hidden from the same seats, and no step is out of the ordinary."""

    def outline(machine: Machine) -> object:
        hidden = {(t.name, t.audiences, t.axes) for t in machine.tables if t.lasting and t.audiences}
        return hidden, [(pause.kind, pause.labels) for pause in machine.pauses.values() if not pause.is_open]

    # Who sees a hidden pick can depend on how its options are written, which the outline does not show.
    has_unseen_choice = any(not p.is_open and not p.route for m in (old, new) for p in m.pauses.values())
    unusual = Announced | Exposed | VeilDrawn | Allied
    is_showing = any(isinstance(event, unusual) for machine in (old, new) for event in machine.events)
    return has_unseen_choice or is_showing or outline(old) != outline(new)


class Watched(Lockstep):
    """Pairs differ here if a seat is shown a pick, a value or a zone in one version and not in the other."""

    def __init__(self, old: Side, new: Side) -> None:
        super().__init__(old, new)
        self._models = [ObservationModel(side.engine) for side in self.sides]
        self.seats = range(new.engine.machine.players)
        self._looking = len(self.seats) * sum(3 + len(model.things) / 10 for model in self._models) / 2
        before, after = (dict(self._secrets(side)) for side in (0, 1))
        self._named = [(name, before[name], after[name]) for name in before if name in after]

    def after(self, pair: Pair | None, key: Key | None, known: Container[Hashable] = ()) -> Pair | None:
        later = super().after(pair, key)
        assert later
        self.budget.spend(self._looking)
        later.outlooks = [self._looks(side, pair, key) for side in (0, 1)]
        later.differs = self.shown(later) is not None
        later.identity = later.identity, tuple(look.view for looks in later.outlooks for look in looks)
        return None if later.identity in known and not later.differs else later

    def shown(self, pair: Pair) -> Shown | None:
        for seat, looks in enumerate(zip(*pair.outlooks, strict=False)):
            for (name, use), *places in self._named:
                values = [look.view.picture[place] for look, place in zip(looks, places, strict=True)]
                for side, value in enumerate(values):
                    if value is not None and values[1 - side] is None and (use is Use.STATE or any(value)):
                        return Shown(seat, side, f"`{name}`")
            told = [
                dict(_told(side.engine.machine, look)) for side, look in zip(self.sides, looks, strict=True)
            ]
            for side in (0, 1):
                if what := next((words for it, words in told[side].items() if it not in told[1 - side]), ""):
                    return Shown(seat, side, what)
        return None

    def sight(self, pair: Pair, side: int, seat: int) -> Hashable:
        """All that the seat took in at the last step. It means something only within one version."""
        scene, looks = pair.new.scene, pair.outlooks[side]
        if not looks:
            return scene.result
        view, noticed = looks[seat]
        is_asked = scene.mover == f"P{seat + 1}"
        mover = None if view.is_waiting and not is_asked else scene.mover
        own = frozenset(scene.weights or ()) if is_asked else None
        return noticed, view.picture, mover, own, scene.result, scene.scores

    def _looks(self, side: int, pair: Pair | None, key: Key | None) -> list[Look]:
        """For each seat; nothing after a fault."""
        model, engine = self._models[side], self.sides[side].engine
        try:
            if pair is None or key is None:
                step, outlooks = watched_step(engine, None, None), map(model.before_play, self.seats)
                return [Look(*model.follow(outlook, step)) for outlook in outlooks]
            spot: Spot = (pair.old, pair.new)[side]
            assert isinstance(spot.position, tuple)
            step = watched_step(engine, spot.position, spot.picks[key])
        except Fault:
            return []
        return [Look(*model.follow(look.view, step)) for look in pair.outlooks[side]]

    def _secrets(self, side: int) -> Iterator[tuple[tuple[str, Use], int]]:
        """The things that either version hides, by name, with their places in this one's outlooks."""
        machines = [each.engine.machine for each in self.sides]
        hidden = {t.name for m in machines for t in m.tables if t.audiences}
        # A zone's places come into view with its contents, and an empty one shows nothing.
        hidden -= {table.name for m in machines for zone in m.zones for table in zone.place_tables}
        for place, thing in enumerate(self._models[side].things):
            if thing.table.name in hidden and thing.table.use in (Use.STATE, Use.COUNTS):
                name = machines[side].words.entry(
                    thing.zone.sizes if thing.zone else thing.table, thing.index
                )
                yield (name, thing.table.use), place


def _told(machine: Machine, look: Look) -> Iterator[tuple[Hashable, str]]:
    """The picks and announcements that a seat noticed, each by its name and in words.

    Top-level state and zones are compared where they stay in view.
    """
    for notice in look.noticed:
        match notice.notice if isinstance(notice, notices.Late) else notice:
            case notices.Pick(is_seen=True, label=str(label)):
                yield name_key(label), f'the pick "{label}"'
            case notices.Pick(is_seen=True, value=None):
                yield name_key(None), "the pick none"
            case notices.Pick(is_seen=True, value=value, type=type):
                yield name_key(machine.words.name(value, type)), f"the pick {machine.words.show(value, type)}"
            case notices.Announcement(label=label, value=value, type=type):
                name, shown = name_key(machine.words.name(value, type)), machine.words.show(value, type)
                yield ("reveal", name), f"that `{label}` is {shown}"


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
                    own = [looks[seat].view for looks in later.outlooks if looks]
                    groups.setdefault(sights[0], {}).setdefault(
                        (later.old.position, later.new.position, *own), later
                    )
            for found in groups.values():
                if (name := frozenset(found)) not in met:
                    met.add(name)
                    pending.append((seat, list(found.values())))
        return True
    return False
