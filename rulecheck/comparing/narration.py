"""Replays a difference in both versions as they are written, and tells it in the game's words."""

from collections.abc import Sequence
from dataclasses import replace

from rulecheck.checking.narration import table_values, tell_play
from rulecheck.checking.places import places_in
from rulecheck.comparing.knowledge import Twins, Watched
from rulecheck.comparing.lockstep import Key, Lockstep, Pair, Scene, Side, Spot
from rulecheck.comparing.results import Difference, Kind, Standing
from rulecheck.comparing.versions import Version
from rulecheck.diagnostics import Contradiction, counted, listing
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Machine, Site
from rulecheck.machine.runtime import Fault, Log
from rulecheck.python.engine import Engine, Position
from rulecheck.search.referee import picks_of

_MOST_NAMED = 8


class DifferenceNarrator:
    def __init__(self, versions: Sequence[Version], searched: Sequence[Side]) -> None:
        self._searched = searched
        old, new = (
            Side(Engine(lower(version.game, side.engine.machine.settings)))
            for version, side in zip(versions, searched, strict=True)
        )
        self._sides = old, new

    def difference(self, found: Pair, shortest: bool) -> Difference:
        keys = picks_of(found.trail)
        pairs = _replayed(Lockstep(*self._sides), keys, must_differ=True)
        kind, message = _contrast(pairs[-1].old.scene, pairs[-1].new.scene)
        old, new = (self._standing(side, pairs, kind) for side in (0, 1))
        return Difference(kind, message, shortest, old, new, self._state(pairs))

    def sight(self, found: Pair, shortest: bool) -> Difference:
        watched = Watched(*self._sides)
        pairs = _replayed(watched, picks_of(found.trail), must_differ=True)
        shown = watched.shown(pairs[-1])
        assert shown
        told = f"P{shown.seat + 1} sees {shown.what}", f"P{shown.seat + 1} does not"
        return self._seen(pairs, shown.side, told, shortest)

    def twins(self, twins: Twins) -> Difference:
        watched = Watched(*self._sides)
        one, other = (_replayed(watched, picks_of(pair.trail), must_differ=False) for pair in twins.pairs)
        for side in (0, 1):
            first, second = (
                [watched.sight(pair, side, twins.seat) for pair in play] for play in (one, other)
            )
            if (first != second) != (side == twins.side):
                raise Contradiction("two plays that should look alike in just one version do not replay")
        told = f"P{twins.seat + 1} can tell these two plays apart", f"to P{twins.seat + 1} they look the same"
        found = self._seen(one, twins.side, told, shortest=False)
        return replace(found, twin=self._standing(1, other, "sight").trace)

    def _seen(self, pairs: list[Pair], seeing: int, told: tuple[str, str], shortest: bool) -> Difference:
        old, new = (
            replace(self._standing(side, pairs, "sight"), says=told[side != seeing]) for side in (0, 1)
        )
        return Difference("sight", "the players do not see the same things", shortest, old, new)

    def _standing(self, side: int, pairs: list[Pair], kind: Kind) -> Standing:
        engine, keys = self._sides[side].engine, picks_of(pairs[-1].trail)
        spots = [(pair.old, pair.new)[side] for pair in pairs]
        spot, other = spots[-1], (pairs[-1].new, pairs[-1].old)[side]
        positions = [earlier.position for earlier in spots if isinstance(earlier.position, tuple)]
        moves = tell_play(engine, positions, [s.picks[key] for s, key in zip(spots, keys, strict=False)])
        if isinstance(spot.position, Fault):
            site = engine.machine.sites[spot.position.site]
            message = site.message(spot.position.value, engine.machine.words)
            says = f"play stops at the fault `{site.check}`: {message}"
        elif spot.scene.result:
            site, says = self._ending(side, keys), _ending_words(spot.scene)
        else:
            site, says = (
                engine.machine.sites[engine.pauses[spot.position[0]].site],
                _offer(engine, spot, other, kind),
            )
        if kind == "sight" and keys:
            site = engine.machine.sites[engine.pauses[positions[len(keys) - 1][0]].site]
        return Standing(
            engine.machine.settings,
            moves,
            site.span,
            site.rule,
            says,
            spot.scene.mover,
            tuple(engine.name(positions[-1], pick) for pick in spot.picks.values()),
            tuple((spot.scene.weights or {}).values()),
            spot.scene.result,
            spot.scene.scores,
        )

    def _ending(self, place: int, keys: Sequence[Key]) -> Site:
        """Only the machine that was searched logs which line ends a play."""
        side, log = self._searched[place], Log()
        position = side.engine.stepper.start(log)
        for key in keys:
            position = side.engine.stepper.step(position, side.look(position).picks[key], log)
        return side.engine.machine.sites[log.broken[-1][0]]

    def _state(self, pairs: list[Pair]) -> tuple[tuple[str, str, str], ...]:
        """What differs under the same name, at the last position that both versions came to."""
        for pair in reversed(pairs):
            if isinstance(pair.old.position, tuple) and isinstance(pair.new.position, tuple):
                old, new = (
                    _named_state(self._sides[0].engine.machine, pair.old.position),
                    _named_state(self._sides[1].engine.machine, pair.new.position),
                )
                return tuple(
                    (name, old[name], new[name]) for name in new if old.get(name, new[name]) != new[name]
                )
        return ()


def _named_state(machine: Machine, position: Position) -> dict[str, str]:
    """Each field of a copy stands alone, so that only what differs is told."""
    places = {table for zone in machine.zones for table in zone.place_tables}
    tables = [table for table in machine.tables if table.lasting and table not in places]
    found = dict(table_values(machine, tables, position, whole=True))
    for zone in machine.zones:
        for place in places_in(machine.words, zone, lambda table, offset: position[table.base + offset]):
            found[place.name] = place.card or "empty"
            found |= {f"{field.name} of {place.card} in {place.name}": field.shown for field in place.fields}
    return found


def _replayed(lockstep: Lockstep, keys: Sequence[Key], must_differ: bool) -> list[Pair]:
    pairs = lockstep.follow(keys)
    if len(pairs) <= len(keys) or (must_differ and not pairs[-1].differs):
        raise Contradiction("a play that should tell the two versions apart does not replay")
    return pairs


def _contrast(old: Scene, new: Scene) -> tuple[Kind, str]:
    if any((scene.result or "").startswith("!") for scene in (old, new)):
        is_both = all((scene.result or "").startswith("!") for scene in (old, new))
        return "fault", "they stop at different faults" if is_both else "only one of them stops at a fault"
    if old.result and new.result:
        return (
            ("result", "the result differs") if old.result != new.result else ("scores", "the scores differ")
        )
    if old.result or new.result:
        return "ending", "the game is over in only one of them"
    if old.mover != new.mover:
        return "mover", "they differ in who goes next"
    if set(old.weights or ()) == set(new.weights or ()):
        return "weights", "the odds differ"
    return (
        "options",
        "chance has different outcomes" if old.mover == "chance" else f"{old.mover} has different options",
    )


def _ending_words(scene: Scene) -> str:
    assert scene.result
    endings = {"tie": "the game is a tie", "lose": "everybody loses"}
    words = endings.get(scene.result) or f"the game is won by {listing(scene.result.split('+'))}"
    scores = ", ".join(
        f"P{seat} {'?' if score is None else score}" for seat, score in enumerate(scene.scores, 1)
    )
    return f"{words} (scores: {scores})" if scores else words


def _offer(engine: Engine, spot: Spot, other: Spot, kind: Kind) -> str:
    position, weights = spot.position, spot.scene.weights or {}
    assert isinstance(position, tuple)
    total, theirs = sum(weights.values()), other.scene.weights or {}

    def named(keys: Sequence[Key], joiner: str = "or") -> str:
        words = [engine.show(position, spot.picks[key]) for key in keys[:_MOST_NAMED]]
        if kind == "weights":
            words = [f"{word} ({weights[key]} in {total})" for word, key in zip(words, keys, strict=False)]
        return listing(words + [f"{len(keys) - len(words):,} more"] * (len(keys) > len(words)), joiner)

    pause = engine.pauses[position[0]]
    verbs = {"choice": "chooses", "roll": "rolls", "draw": "draws"}
    who = f"{spot.scene.mover} {verbs[pause.kind]}" + (
        f" from {pause.subject}:" if pause.kind == "draw" else ""
    )
    if kind == "weights":
        # Those whose weights changed come first.
        return f"{who} {named(sorted(weights, key=lambda key: (weights[key] == theirs[key], key)))}"
    if kind != "options":
        return f"{who} {named(list(weights))}"
    own = [key for key in weights if key not in theirs]
    offer = (
        named(list(weights)) if len(weights) <= _MOST_NAMED else f"one of {counted(len(weights), 'option')}"
    )
    return f"{who} {offer}" + (
        f"; only here: {named(own, 'and')}"
        if 0 < len(own) < len(weights) or (own and len(own) > _MOST_NAMED)
        else ""
    )
