"""Finds the secret picks that the next seat to choose can read off the table.

The evidence is a pair of plays. The further plays that are tried here only excuse a pair, where it looks
like a clue, a mask or a showdown that the designer meant.
"""

import random
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace

from rulecheck.checking.findings import Narrator
from rulecheck.checking.narration import table_values, with_sizes
from rulecheck.checking.oversights.moments import Moment, Walker
from rulecheck.checking.oversights.sights import Sights, is_first_answer
from rulecheck.checking.results import Finding
from rulecheck.diagnostics import Span
from rulecheck.knowledge.observations import Thing
from rulecheck.machine.shapes import Value
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n

Script = dict[tuple[int, tuple[int | None, ...], int], Value]
"""The picks that follow the secret one, by pause, parts and how often that has come up before."""
_HELP = (
    "keep what depends on the pick in hidden state until it is due, or `reveal` it if it is meant to be seen."
)
_TRIALS = 8
_MOST_OPTIONS = 6
_LONGEST_WAIT = 60
_MOST_MASKS = 8
_FOLLOW_UPS = 4


class Exposures:
    def __init__(self, game: Game, walker: Walker) -> None:
        self._walker, self._machine, self._pauses = walker, walker.machine, walker.engine.pauses
        choices = (node for rule in game.procedures for node in rule.walk())
        spans = {node.span for node in choices if isinstance(node, n.Choose | n.Menu) and node.secretly}
        sites = {number: self._machine.sites[pause.site] for number, pause in self._pauses.items()}
        self._secret = {n: s for n, s in sites.items() if s.span in spans and self._machine.players > 1}
        self._sights, self._chance = Sights(self._machine), random.Random(0)
        self._starts: dict[tuple[Span, int | None], dict[Hashable, Moment]] = {}

    @property
    def needs_plays(self) -> bool:
        counts = Counter(span for (span, _), starts in self._starts.items() if len(starts) >= _TRIALS)
        return any(counts[site.span] < 2 for site in self._secret.values())

    def watch(self, moment: Moment) -> None:
        if (site := self._secret.get(moment.position[0])) and len(moment.options) > 1:
            starts = self._starts.setdefault((site.span, moment.seat), {})
            if len(starts) < _TRIALS:
                starts.setdefault(moment.position, moment)

    def findings(self, narrator: Narrator) -> Iterator[Finding]:
        found = set[Span]()
        for (span, _), starts in self._starts.items():
            if span not in found and (pair := self._usual_exposure(list(starts.values()))):
                found.add(span)
                yield self._finding(*pair, narrator)

    def confirm(self, one: Moment, other: Moment, narrator: Narrator) -> Finding | None:
        """For a saved pair of plays."""
        forks = (a.earlier for a, b in zip(one.since(0), other.since(0), strict=False) if a.pick != b.pick)
        if not (start := next(forks, None)) or start.position[0] not in self._secret:
            return None
        for end in (one, other):
            if next((m for m in end.since(start.steps) if is_first_answer(start, m)), None) is not end:
                return None
        things = self._sights.telltales(start, [one, other])
        return self._finding(start, one, other, things, narrator) if things else None

    def _finding(
        self, start: Moment, one: Moment, other: Moment, things: list[Thing], narrator: Narrator
    ) -> Finding:
        engine, site = self._walker.engine, self._secret[start.position[0]]
        tables = with_sizes(self._machine, (thing.table for thing in things))
        picks = [engine.show(start.position, end.since(start.steps)[0].pick) for end in (one, other)]
        first, second = (dict(table_values(self._machine, tables, e.table, whole=True)) for e in (one, other))
        return Finding(
            f"{engine.mover(one.position)} can tell from the table whether {engine.mover(start.position)} "
            f"secretly picked {picks[0]} or {picks[1]}",
            "hypothesis",
            site.span,
            (site.rule,),
            narrator.prose(site.prose),
            tuple(
                (name, f"{value} after {picks[0]}, but {second[name]} after {picks[1]}")
                for name, value in first.items()
                if value != second[name]
            ),
            self._walker.trace(one),
            twin=self._walker.trace(other),
            twin_title="The play with the other pick",
            help=_HELP,
        )

    def _usual_exposure(self, starts: list[Moment]) -> tuple[Moment, Moment, Moment, list[Thing]] | None:
        """A clue can happen to give a pick away, where few options are left. A flaw does so as a rule."""
        found, cleared = [], 0
        for start in sorted(starts, key=lambda start: start.steps):
            picks = start.options
            if len(picks) > _MOST_OPTIONS:
                picks = [picks[i] for i in sorted(self._chance.sample(range(len(picks)), _MOST_OPTIONS))]
            script: Script = {}
            ends = {pick: end for pick in picks if (end := self._answered(start, pick, script))}
            if len(ends) > 1 and (things := self._exposing(start, ends, script)):
                one, other, *_ = ends.values()
                found.append((start, one, other, things))
            elif len(ends) > 1:
                cleared += 1
            if 2 * max(len(found), cleared) > len(starts):
                break
        return found[0] if len(found) > cleared else None

    def _exposing(self, start: Moment, ends: dict[Value, Moment], script: Script) -> list[Thing]:
        """The things that tell each of these picks from every other, whatever else is hidden."""

        def tell_all(things: list[Thing]) -> bool:
            return len({tuple(t.read(end.table) for t in things) for end in ends.values()}) == len(ends)

        things = self._sights.telltales(start, list(ends.values()))
        if not tell_all(things):
            return []
        for other in self._look_alikes(start):
            hints = {key: pick for key, pick in script.items() if self._pauses[key[0]].is_open}
            for pick, end in ends.items():
                if pick in other.options and (again := self._answered(other, pick, hints)):
                    things = [thing for thing in things if thing.read(again.table) == thing.read(end.table)]
            if not tell_all(things):
                return []
        is_showdown = bool(start.parts) or self._follows_a_secret(start)
        return things if not is_showdown or self._is_still_needed(*list(ends.items())[:2]) else []

    def _answered(self, start: Moment, pick: Value, script: Script) -> Moment | None:
        """Plays on until another seat is asked. What is not yet in the script is picked at random."""
        moment, counts = self._walker.step(start, pick), Counter[Hashable]()
        while moment and moment.options and moment.steps - start.steps < _LONGEST_WAIT:
            if is_first_answer(start, moment):
                return moment
            place, fresh = (moment.position[0], moment.parts), self._chance.choice(moment.options)
            counts[place] += 1
            hint = script.setdefault((*place, counts[place]), fresh)
            moment = self._walker.step(moment, hint if hint in moment.options else fresh)
        return None

    def _look_alikes(self, start: Moment) -> Iterator[Moment]:
        """The same position several times, and then those that differ only by an earlier hidden pick."""
        yield from [start] * _FOLLOW_UPS
        play, face_up = start.since(0), self._sights.face_up
        hidden = [
            (moment.earlier, moment.pick)
            for moment in play
            if moment.earlier and not self._pauses[moment.earlier.position[0]].is_open
        ]
        for fork, made in dict.fromkeys([*hidden[-_MOST_MASKS:], *hidden[:_MOST_MASKS]]):
            others = [pick for pick in fork.options if pick != made]
            for pick in self._chance.sample(others, min(2, len(others))):
                other = self._walker.along([pick, *(m.pick for m in play[fork.steps + 1 :])], fork)
                is_there = other and (other.position[0], other.seat) == (start.position[0], start.seat)
                if other and is_there and all(t.read(other.table) == t.read(start.table) for t in face_up):
                    yield other

    def _follows_a_secret(self, start: Moment) -> bool:
        """Whether the last other seat to choose did so in secret, so that both picks may now be due."""
        asked = (moment for moment in reversed(start.since(-1)) if moment.seat not in (None, start.seat))
        return next((moment.position[0] in self._secret for moment in asked), False)

    def _is_still_needed(self, first: tuple[Value, Moment], second: tuple[Value, Moment]) -> bool:
        """Whether what stays hidden of the pick goes on to change anything that is seen."""
        one, other = first[1], second[1]
        if one.position[0] != other.position[0]:
            return False
        mixed = replace(one, position=self._with_secrets_of(one, other))
        seen = [
            thing for thing in self._sights.face_up if thing.read(mixed.position) == thing.read(one.position)
        ]
        for _ in range(_FOLLOW_UPS):
            pair = [one, mixed]
            for _ in range(_LONGEST_WAIT):
                shared = [pick for pick in pair[0].options if pick in pair[1].options]
                if not shared or pair[0].position == pair[1].position:
                    break
                # Guessing the secret is the likeliest way to make it count.
                guesses = [pick for pick in (first[0], second[0]) if pick in shared]
                pick = self._chance.choice(self._chance.choice([guesses or shared, shared]))
                pair = [after for moment in pair if (after := self._walker.step(moment, pick))]
                if len(pair) < 2:
                    break
                if len({self._outlook(moment, seen, one.seat or 0) for moment in pair}) > 1:
                    return True
        return False

    def _with_secrets_of(self, one: Moment, other: Moment) -> tuple[Value, ...]:
        """Zones stay as they are if a face-up one differs, since pieces would be lost or doubled."""
        machine, slots = self._machine, list(one.position)
        taken = [t for t in machine.tables if t.audiences or (t.name and not t.lasting)]
        in_zones = {t for z in machine.zones for t in (z.counts, z.sizes, z.order, *z.place_tables) if t}
        open_bags = (t for t in self._sights.face_up if t.zone and not t.zone.counts.audiences)
        if all(bag.read(one.position) == bag.read(other.position) for bag in open_bags):
            taken += [t for t in machine.tables if t in in_zones]
        else:
            taken = [table for table in taken if table not in in_zones]
        for table in taken:
            slots[table.base : table.slots.stop] = other.position[table.base : table.slots.stop]
        return tuple(slots)

    def _outlook(self, moment: Moment, things: list[Thing], seat: int) -> Hashable:
        result = None if moment.options else self._walker.engine.result(moment.position)
        table = (thing.read(moment.position) for thing in things)
        return moment.position[0], result, *self._sights.told([moment], seat), *table
