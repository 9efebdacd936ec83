"""Lays out the search bots' memory, and describes a game's pauses and views to them."""

from collections.abc import Sequence
from hashlib import blake2b
from math import exp, sqrt

from rulecheck.diagnostics import Span
from rulecheck.machine.events import VeilDrawn
from rulecheck.machine.program import Machine, Pause, Transfer
from rulecheck.machine.shapes import Many, collection, none_of, scalar
from rulecheck.value_types import Type
from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.layout import DECLINE, Layout, depth_of
from rulecheck.wasm.watching import spans_in_view

BOT_FUNCTIONS = ("open_play", "seat_searcher", "watched_start", "watched_step", "think")
_MEGABYTE = 1 << 20
_MOST_LISTED = 40
"""A trial play weighs only a few of the options, if there can be more than this."""
_SMALL_VIEW = 24
"""In bytes. A policy can learn what to do in each view that is so small."""
_NO_NONE = DECLINE + 1


def describe_to_bots(layout: Layout, picked_apart: set[int]) -> None:
    """`picked_apart` has the pauses at which one option can be picked without listing them all."""
    machine, at = layout.machine, layout.at
    blocks, pauses = range(max(machine.blocks) + 1), machine.pauses
    starts = _counted_starts(machine)
    records = {n: layout.array(_pause(layout, p, n in picked_apart, starts), 8) for n, p in pauses.items()}
    at["pauses"] = layout.array([records.get(number, 0) for number in blocks], 4)
    at["plain"] = layout.array([n in pauses and _is_plain(machine, pauses[n]) for n in blocks], 1)
    at["veiled"] = layout.array([n in pauses and pauses[n].is_veiled for n in blocks], 1)
    unseen = {n for n, pause in pauses.items() if machine.has_secrets and not _is_public(machine, pause)}
    at["guessed"] = layout.array([number in unseen for number in blocks], 1)
    views = [spans_in_view(layout, seat) for seat in range(machine.players)]
    at["views"] = layout.array([layout.array([n for span in v for n in span] + [0], 8) for v in views], 4)
    at["exponentials"] = layout.array([max(1, round(exp(n / 16 - 8) * 4_096)) for n in range(256)], 4)
    at["paces"] = layout.array([round(16_384 / sqrt(16 * n + 24)) for n in range(256)], 2)
    has_secrets = machine.has_secrets
    is_small = has_secrets and all(sum(span[1] or 8 for span in view) <= _SMALL_VIEW for view in views)
    lists = [t for t in layout.in_positions if isinstance(t.shape, Many) and t is not machine.winners]
    flags = {
        "has_secrets": has_secrets,
        "has_small_views": is_small,
        "reads_picks": is_small or bool(machine.teams),
        "holds_lists": bool(lists) and not has_secrets,
        "is_solvable": not has_secrets and not machine.scores,
    }
    at |= {name: int(flag) for name, flag in flags.items()} | {"decline": DECLINE, "option_work": 4}


def reserve_for_bots(layout: Layout) -> None:
    """After the pool, which must be complete."""
    machine, at = layout.machine, layout.at
    seats, position = 8 * machine.players, at["position_size"]
    history = min(16_384, 65_536 // machine.players) if at["has_secrets"] else 0
    picture = position + 8 if VeilDrawn() in machine.events else 0
    sight = s.SIGHT_SEATS + s.SEAT_SIZE * machine.players * at["has_secrets"] + s.SEAT_SIZE
    at |= {"most_history": history, "most_entries": 4 * history, "sight_size": sight + picture}
    at |= {"snapshot_size": position + sight + picture, "world_size": s.WORLD_HEAD + s.STEP_SIZE * history}
    at["policy_weights"] = s.POLICY_SEATS + s.USUAL_SIZE * machine.players
    at["policy_size"] = at["policy_weights"] + 8 * s.FEATURES
    entries, end = s.ENTRY_SIZE * at["most_entries"], s.MIND_HEAD
    mind = {"policy": at["policy_size"], "picture": picture, "entries": entries, "late": entries}
    mind |= {"values": 16 * at["most_entries"] + 8, "worlds": s.MOST_WORLDS * at["world_size"]}
    for part, size in mind.items():
        at[f"mind_{part}"], end = end, end + size
    at["mind_size"], snapshot, hints = end, at["snapshot_size"], 24 + 16 * s.MOST_HINTS
    layout.reserve_after_pool(
        sight=sight,
        picture=picture,
        real=snapshot,
        real_marks=at["marks_end"] - at["marks"],
        real_turns=16,
        **dict.fromkeys(["rewards", "margins", "scores", "sides", "surprises"], seats),
        entry=s.ENTRY_SIZE,
        shown=8 + 8 * s.MOST_HINTS,
        hints=hints,
        clues=hints,
        appeals=8 * s.MOST_WEIGHED,
        candidates=8 * s.MOST_WEIGHED,
        lessons=s.LESSON_SIZE * s.LONGEST_TRIAL,
        stamps=4 * s.FEATURES,
        unseen=4 * history,
        open=4 * history,
        draft=at["world_size"],
        decoy_world=at["world_size"],
        decoy_source=snapshot,
        decoys=snapshot * s.MOST_DECOYS * at["has_secrets"],
        best_world=at["world_size"],
        checkpoints=snapshot * s.MOST_CHECKPOINTS * at["has_secrets"],
        pool=snapshot * (s.MOST_POOLED + 1 if at["has_secrets"] else 1),
        node_buckets=4 * s.MOST_BUCKETS,
        tree=32 * _MEGABYTE,
        practised=at["policy_size"],
        minds=end * (machine.players + 1),
    )


def _code(name: object) -> int:
    return int.from_bytes(blake2b(repr(name).encode(), digest_size=8).digest(), "little", signed=True)


def _is_public(machine: Machine, pause: Pause) -> bool:
    """Whether everybody learns the pick at once, if only by seeing where a piece is laid."""
    return pause.is_open or any(
        isinstance(a, Transfer) and a.is_open for a in machine.blocks[pause.target].actions
    )


def _counted_starts(machine: Machine) -> dict[Span, int]:
    """For each statement whose picks are counted, where its counts start."""
    starts, end = dict[Span, int](), 0
    for pause in machine.pauses.values():
        span, size = machine.sites[pause.site].span, scalar(pause.variable.shape).high + 1
        is_few = _is_plain(machine, pause) and 0 < size <= s.FEW_PICKS
        has_room = end + s.FEW_PICKS <= s.SIGHT_SEATS - s.SIGHT_TIMES
        if pause.who and is_few and has_room and span not in starts and _is_public(machine, pause):
            starts[span], end = end, end + size
    return starts


def _pause(layout: Layout, pause: Pause, is_picked_apart: bool, starts: dict[Span, int]) -> list[int]:
    machine, shape = layout.machine, pause.variable.shape
    most = collection(pause.items.shape).most
    most = most if depth_of(shape) else min(most, scalar(shape).count)
    return [
        _code(pause.subject),
        _code(pause.decline.label) if pause.decline else 0,
        _kinds_of_copy(machine, pause),
        _is_public(machine, pause),
        is_picked_apart and most > _MOST_LISTED,
        starts.get(machine.sites[pause.site].span, -1),
        *_parts(layout, pause),
        0,
    ]


def _kinds_of_copy(machine: Machine, pause: Pause) -> int:
    """If the pick is a copy in a zone with state, the number of kinds of card. Otherwise 0."""
    zones = (zone for zone in machine.zones if zone.cards and zone.name == pause.type.plain.name)
    return next((len(zone.kinds) for zone in zones), 0)


def _is_plain(machine: Machine, pause: Pause) -> bool:
    """Whether a pick that is not below 0 is its own trait."""
    shape = pause.variable.shape
    return not depth_of(shape) and scalar(shape).high < 1 << 15 and not _kinds_of_copy(machine, pause)


def _parts(layout: Layout, pause: Pause) -> list[int]:
    """The last comes first. A pick that is not in parts has one, with a radix of -1."""
    if pause.labels:
        return [-1, 0, 0, _NO_NONE, _names(layout, pause.labels)]
    if pause.type.form != "tuple":
        return [-1, 0, 0, *_naming(layout, pause.type)]
    parts = zip(pause.type.digits, pause.type.parts, strict=True)
    rows = [[d.radix, d.offset, d.none is not None, *_naming(layout, type)] for d, type in parts]
    return [number for row in reversed(rows) for number in row]


def _naming(layout: Layout, type: Type) -> tuple[int, int]:
    """The value that is `none`, and the table of names. Numbers need no table."""
    while type.form == "many":
        type = type.inner
    plain, members = type.plain, layout.machine.words.members
    names: Sequence[object] = members.get(plain.name, ()) if plain.form == "named" else ()
    return none_of(type), _names(layout, (False, True) if plain.form == "bool" else names)


def _names(layout: Layout, names: Sequence[object]) -> int:
    return layout.array(list(map(_code, names)), 8) if names else 0
