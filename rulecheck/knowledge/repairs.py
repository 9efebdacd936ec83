"""Carries a sampled world on to the next look, changing what the seat has not seen until the two agree."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from operator import contains, itemgetter
from typing import NamedTuple

from rulecheck.knowledge.card_counting import Bag, CardCount, CardCounter, Pieces
from rulecheck.knowledge.dealing import Deal
from rulecheck.knowledge.evidence import Look, matching, on_time
from rulecheck.knowledge.notices import Announcement, Exposure, Late, Move, Notice, Pick
from rulecheck.knowledge.observations import ObservationModel, Thing, Viewpoint
from rulecheck.knowledge.worlds import World, Worlds
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.program import Assign, Pause
from rulecheck.machine.runtime import Items, unordered
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table, Use
from rulecheck.value_types import Type

_PICKS = 8
"""How many options of an unseen pick are tried in one deal."""
_SWAPS = 4
_LONGEST_WAIT = 500
"""The most steps that others are imagined to take in a `together`."""

Shown = list[tuple[Thing, Items]]


class Sample(NamedTuple):
    world: World
    looks: int
    """How many of the seat's looks it has been through."""
    forks: tuple["Sample", ...] = ()
    """How it stood before each look that it reached by an unseen pick, each with no forks of its own."""


class Repairer:
    def __init__(self, model: ObservationModel, seat: int, looks: list[Look], chance: random.Random) -> None:
        self._model, self._seat, self._looks, self._chance = model, seat, looks, chance
        self._ways, self._pauses = Worlds(model, self._count_step), model.engine.pauses
        self._counter = CardCounter(model, seat)
        self._counts = [self._counter.before_play()]
        self._needs: dict[int, dict[Bag, Pieces]] = {}
        self.steps = 0
        """Those imagined so far: a measure of work that does not depend on the clock."""

    def carried(self, sample: Sample, is_shaken: bool = False) -> Sample | None:
        """One look further. What it guessed of earlier parts of a `together` gives way to what was told."""
        if sample.forks and not self._looks[sample.looks].bears_out(sample.world):
            return self._replayed(sample, len(sample.forks) - 1, is_shaken)
        return self._onward(sample, is_shaken=is_shaken)

    def _onward(self, sample: Sample, clues: Look | None = None, is_shaken: bool = False) -> Sample | None:
        """One look further. `clues` is a later look, to steer the unseen picks by."""
        world: World | None = self._shaken(sample) if is_shaken else sample.world
        look = self._looks[sample.looks]
        for waited in range(_LONGEST_WAIT):
            if not (world := world and self._step(world, sample.looks, clues)):
                break
            if world.asked:
                is_forced = not waited and look.seen_pick(sample.world)
                forks = sample.forks if is_forced else (*sample.forks, sample._replace(forks=()))
                return Sample(world, sample.looks + 1, forks)
        return None

    def rechosen(self, sample: Sample, most_looks: int) -> Sample | None:
        """One look further, after going back to make an unseen pick differently."""
        forks = [n for n, fork in enumerate(sample.forks) if sample.looks - fork.looks <= most_looks]
        if not forks:
            return None
        live = self._model.engine.machine.blocks[sample.world.position[0]].live
        in_use = [n for n in forks if not self._stores(sample.forks[n].world).isdisjoint(live)]
        number = self._chance.choice(self._chance.choice([in_use or forks[-1:], forks[-3:], forks]))
        return self._replayed(sample, number)

    def _stores(self, world: World) -> set[Table]:
        """Where the pick that is due will be kept. One in parts is taken apart at once."""
        pause = self._pauses[world.position[0]]
        actions = self._model.engine.machine.blocks[pause.target].actions if pause.type.digits else []
        return {pause.store, *(a.table for a in actions if isinstance(a, Assign) and pause.store in a.reads)}

    def _replayed(self, sample: Sample, fork: int, is_shaken: bool = False) -> Sample | None:
        start = sample.forks[fork]._replace(forks=sample.forks[:fork])
        again = self._onward(start, self._looks[sample.looks], is_shaken)
        while again and again.looks <= sample.looks:
            again = self._onward(again, self._told_late(again.looks, sample.looks))
        return again

    def _told_late(self, number: int, last: int) -> Look | None:
        """The next look, if it tells of the parts of a `together` that come before this one."""
        return self._looks[number + 1] if number < last and self._looks[number + 1].late else None

    def rebuilt(self, sample: Sample, number: int, most_steps: int) -> Sample | None:
        """Gives up the past: plays on until, with the table laid as in this look, the same seat is asked."""
        look, world, second_best = self._looks[number], sample.world, None
        for _ in range(most_steps):
            options, seen = self._ways.options(world), look.seen_pick(world)
            picks = (options and seen and matching(self._pauses[world.position[0]], options, seen)) or options
            after = self._ways.step(world, self._chance.choice(picks)) if picks else None
            if not after or self._model.engine.stepper.is_over(after.position):
                after = self._chance.choice([self._ways.start(self._seat), sample.world]) or world
            world = after
            if world.asked and world.asked.seat == look.asked.seat:
                laid = self._laid(world, number)
                if laid.asked == look.asked:
                    if self._has_the_right_teammates(laid.view, number):
                        return Sample(laid, number + 1)
                    second_best = second_best or Sample(laid, number + 1)
        return second_best

    def _has_the_right_teammates(self, view: Viewpoint, number: int) -> bool:
        """Whether the seat sees all that is shared with them, and no more of that than was revealed."""
        things = self._model.things
        shared = [place for place, thing in enumerate(things) if thing.table.is_shared_with_team]
        looks = self._looks[: number + 1] if shared else []
        exposed = {place for look in looks for place, _ in _exposed(on_time(look.noticed))}
        return all(
            things[place].is_seen_by(self._seat, view.teammates) == (view.picture[place] is not None)
            for place in shared
            if place not in exposed
        )

    def _count_step(self) -> None:
        self.steps += 1

    def _count(self, looks: int) -> CardCount:
        while len(self._counts) <= looks:
            self._counts.append(self._counter.after(self._counts[-1], self._looks[len(self._counts) - 1]))
        return self._counts[looks]

    def _deal(self, world: World, looks: int) -> Deal:
        return Deal(self._model, world.position, self._count(looks), self._chance)

    def _laid(self, world: World, number: int) -> World:
        look, deal = self._looks[number], self._deal(world, number + 1)
        deal.conform(look.picture)
        position = tuple(deal.slots)
        teammates = world.view.teammates and self._model.teammates(self._seat, position)
        revealed = frozenset(
            place
            for place, thing in enumerate(self._model.things)
            if look.picture[place] is not None and not thing.is_seen_by(self._seat, teammates)
        )
        view = replace(world.view, picture=look.picture, revealed=revealed, teammates=teammates)
        return World(position, view, look.noticed, self._model.asked(view, position), world.trail)

    def _shaken(self, sample: Sample) -> World:
        """With the unseen cards dealt afresh, and hidden state as it is about to be shown."""
        deal = self._deal(sample.world, sample.looks)
        deal.shuffle()
        exposed, picture = _exposed(on_time(self._looks[sample.looks].noticed)), sample.world.view.picture
        deal.show((self._model.things[place], slots) for place, slots in exposed if picture[place] is None)
        return sample.world._replace(position=tuple(deal.slots))

    def _step(self, world: World, number: int, clues: Look | None) -> World | None:
        if not (pause := self._pauses.get(world.position[0])):
            return None
        look, deal = self._looks[number], self._deal(world, number)
        seen, ahead = look.seen_pick(world), look.ahead_of(world)
        # Until this look's own news is accounted for, cards may yet pass unseen to where the clues put them.
        if clues and any(isinstance(notice, Late) for notice in ahead):
            clues = None
        if clues:
            ahead += clues.ahead_of(world._replace(noticed=()))
        needs = self._counter.needs(ahead) if clues or world.view.parts else self._plain_needs(number)
        unwanted: dict[Bag, set[int]] = {bag: set() for bag in needs}
        for bag, pieces in needs.items():
            deal.stock(bag, pieces)
        shown = [] if seen else self._shown(ahead, world, clues or look)
        for _ in range(_SWAPS):
            near: list[tuple[int, World]] = []
            world = world._replace(position=(before := tuple(deal.slots)))
            options = self._ways.options(world)
            picks = matching(pause, options, seen) if seen else None
            for start, pick in (
                [(world, pick) for pick in picks[:1]]
                if picks is not None
                else islice(self._guesses(world, number, options, ahead, shown, bool(clues)), _PICKS)
            ):
                if not (after := self._ways.step(start, pick)):
                    continue
                if look.allows(after) and (not clues or clues.bears_out(after)):
                    misses = _misses(shown, after) if clues or not after.asked else 0
                    if misses < max(1, _misses(shown, world)):
                        return after
                    near.append((misses, after))
                for bag, pieces in self._counter.needs(after.noticed).items() if seen else ():
                    unwanted.setdefault(bag, set()).update(pieces - needs.get(bag, Counter()))
            if near:
                return min(near, key=itemgetter(0))[1]
            for bag, kinds in unwanted.items():
                offered = _pieces_offered(pause, options, bag.zone.piece.type)
                if pause.route and seen and seen.value in needs.get(bag, ()):
                    deal.lift(bag, seen.value)
                elif needs.get(bag, {}).keys().isdisjoint(offered):
                    # The piece was there but not on offer, as when a player could have followed suit.
                    kinds.update(offered)
                deal.rid(bag, kinds)
            if tuple(deal.slots) == before:
                break
        return None

    def _plain_needs(self, number: int) -> dict[Bag, Pieces]:
        if number not in self._needs:
            self._needs[number] = self._counter.needs(self._looks[number].noticed)
        return self._needs[number]

    def _guesses(
        self,
        world: World,
        number: int,
        options: list[Value],
        ahead: list[Notice],
        shown: Shown,
        has_clues: bool,
    ) -> Iterator[tuple[World, Value]]:
        """Tries for an unseen pick, each with the world to make it in."""
        pause = self._pauses[world.position[0]]
        told = next((notice.notice for notice in ahead if isinstance(notice, Late)), None)
        if not world.asked and isinstance(told, Pick) and told.is_seen:
            yield from ((world, pick) for pick in matching(pause, options, told)[:1])
        tries = self._chance.sample(options, min(len(options), _PICKS))
        ahead = on_time(ahead)
        # A value that is shown may have nothing to do with the pick, so chance goes first where it can.
        if not has_clues and not (pause.who and any(isinstance(notice, Move) for notice in ahead)):
            yield from ((world, pick) for pick in tries[:1])
            tries = tries[1:]
        hints = (
            self._likeliest(pause.type, options, ahead, world, shown)
            if pause.type.form == "tuple"
            else list(dict.fromkeys(self._hints(pause.type.plain, ahead, world, shown)))
        )
        if has_clues:
            self._chance.shuffle(hints)
        offered = {unordered(pick): pick for pick in options} if hints else {}
        for hint in hints:
            if hint in offered:
                yield world, offered[hint]
            elif start := self._with_on_top(world, number, hint):
                yield start, hint
        yield from ((world, pick) for pick in dict.fromkeys(tries))

    def _likeliest(
        self, type: Type, options: list[Value], ahead: list[Notice], world: World, shown: Shown
    ) -> list[Value]:
        """The options of a choice in parts that have the most parts among what is about to come to light."""
        hints = [
            {*self._hints(part.plain, ahead, world, shown), *_places(part.plain, shown)}
            for part in type.parts
        ]
        fits = {pick: sum(map(contains, hints, type.unpacked(pick))) for pick in options if pick is not None}
        most = max([1, *fits.values()])
        best = [pick for pick, fit in fits.items() if fit == most]
        return self._chance.sample(best, min(len(best), _PICKS))

    def _hints(self, wanted: Type, ahead: list[Notice], world: World, shown: Shown) -> Iterator[Value]:
        """The values of a type that are about to come to light."""
        for notice in ahead:
            if isinstance(notice, Move) and (end := notice.origin or notice.target):
                if wanted.form == "many":
                    yield notice.pieces
                elif end[0].piece.type == wanted:
                    yield from notice.pieces
            elif isinstance(notice, Announcement) and notice.type.plain == wanted:
                yield unordered(notice.value)
        for thing, slots in shown:
            if thing.table.use is Use.STATE and thing.table.type.plain == wanted:
                yield unordered(slots[0])
            elif thing.zone and thing.table.use is Use.COUNTS and thing.zone.piece.type == wanted:
                counts = zip(thing.zone.kinds, slots, world.position[thing.slots], strict=True)
                yield from (kind for kind, due, held in counts if due > held)

    def _shown(self, ahead: list[Notice], world: World, look: Look) -> Shown:
        """What is about to come into view, or to be seen to have changed."""
        changed = {
            place: slots
            for place, (slots, old) in enumerate(zip(look.picture, world.view.picture, strict=True))
            if slots != old and slots is not None
        }
        soonest = changed | dict(reversed(_exposed(on_time(ahead))))
        return [(self._model.things[place], soonest[place]) for place in sorted(soonest)]

    def _with_on_top(self, world: World, number: int, piece: Value) -> World | None:
        """The world rearranged so that the draw at which it stands can give this piece."""
        route = self._pauses[world.position[0]].route
        if not route or not route[0].row:
            return None
        bag = Bag(route[0].zone, Evaluator(world.position).value(route[0].row))
        if bag not in self._counter.places or piece not in bag.zone.kinds:
            return None
        deal = self._deal(world, number)
        deal.stock(bag, Counter([piece]))
        deal.lift(bag, piece)
        world = world._replace(position=tuple(deal.slots))
        return world if piece in self._ways.options(world) else None


def _pieces_offered(pause: Pause, options: list[Value], piece: Type) -> list[Value]:
    if pause.type.form != "tuple":
        return options if pause.type == piece else []
    picks = (pause.type.unpacked(pick) for pick in options if pick is not None)
    return [
        part for pick in picks for part, type in zip(pick, pause.type.parts, strict=True) if type == piece
    ]


def _places(wanted: Type, shown: Shown) -> Iterator[Value]:
    """The indices of this type at which something is about to come to light, such as the cells of a move."""
    for thing, _ in shown:
        offset = thing.index
        for axis in reversed((thing.zone.sizes if thing.zone else thing.table).axes):
            offset, place = divmod(offset, axis.shape.count)
            if axis.type.plain == wanted:
                yield axis.values[place]


def _misses(shown: Shown, world: World) -> int:
    return sum(thing.read(world.position) != slots for thing, slots in shown)


def _exposed(notices: list[Notice]) -> list[tuple[int, Value]]:
    return [shown for notice in notices if isinstance(notice, Exposure) for shown in notice.shown]
