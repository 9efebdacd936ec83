"""Tells in plain words what was picked, and what changed from one position to another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rulecheck.diagnostics import listing
from rulecheck.machine.evaluate import Evaluator, contents
from rulecheck.machine.program import PLAYING, BagRef, Pause
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Table, Zone
from rulecheck.meaning.game import Role
from rulecheck.publish.english.grammar import Phrase, capitalised, is_plural, several, unmarked
from rulecheck.publish.english.naming import noun_of, piece_noun
from rulecheck.publish.english.places import flag_noun, some
from rulecheck.publish.rulebook.card_figures import figures_of
from rulecheck.publish.rulebook.scenes import Scene
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.faces import face_of
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.python.engine import Engine, Position
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, DIRECTION, PLAYER, Type

_MOST_NAMED = 6
_PLAIN_NOUNS = ("card", "piece", "cell", "square", "hex", "space", "spot", "place")
_Bag = tuple[Zone, int]


@dataclass(frozen=True)
class Told:
    """A sentence in three parts. Those that differ only in their things can be joined into one."""

    lead: str
    things: tuple[str, ...] = ()
    tail: str = ""
    about: str = ""
    """The zone or state that changed."""
    joiner: str = ""

    def __str__(self) -> str:
        things = self.joiner.join(self.things) if self.joiner else _counted(self.things)
        tail = self.tail
        if len(self.things) > 1:
            tail = re.sub(
                "^, which goes ", ", which go ", tail if self.lead else re.sub("^ is ", " are ", tail)
            )
        return capitalised(" ".join(filter(None, [self.lead, things])) + tail + ".")


def _counted(things: Iterable[str]) -> str:
    counts = Counter(things).items()
    return listing(thing + f" \u00d7{count}" * (count > 1) for thing, count in counts) if counts else ""


def joined(sentences: list[Told]) -> list[Told]:
    found: list[Told] = []
    for told in sentences:
        if found and told.things and (found[-1].lead, found[-1].tail) == (told.lead, told.tail):
            told = Told(told.lead, found.pop().things + told.things, told.tail, told.about, told.joiner)
        found.append(told)
    return found


class Happenings:
    def __init__(self, voice: Voice, scene: Scene, engine: Engine) -> None:
        self._voice, self._scene, self._engine = voice, scene, engine
        self._game, self._parts = voice.game, scene.parts
        nodes = (node for rule in self._game.procedures for node in rule.walk())
        self._asking = {node.span: node for node in nodes if isinstance(node, n.Choose | n.Roll)}

    def pick(self, position: Position, pick: Value, ends_in: Position = ()) -> Told:
        """With `ends_in`, a piece that is drawn is followed to where it then lies."""
        pause, seat = self._engine.pauses[position[0]], self._engine.seat(position)
        node = self._asking.get(self._engine.machine.sites[pause.site].span)
        if pause.kind == "draw" and pause.route:
            origin, target = (self._bag(end, position) for end in pause.route)
            moves = self._moves(position, ends_in) if ends_in else {}
            target = next(
                (to for (at, to), items in moves.items() if at == origin and pick in items and to), target
            )
            way, piece = f"from {self._place(origin)} to {self._place(target)}", self._named(pick, pause.type)
            return Told("", (piece,), f" is drawn {way}", origin[0].name)
        if seat is None:
            die = self._voice.symbol(node.clause.items) if isinstance(node, n.Roll) else None
            if die and die.role is Role.DIE:
                return Told(
                    f"The {words_of(die.name)} shows", (self._named(pick, pause.type),), joiner=", then "
                )
            return Told("Chance gives", (self._named(pick, pause.type),), joiner=", then ")
        return Told(
            f"{self.seat(seat)} chooses", (self._chosen(position, pick, pause, node),), joiner=", then "
        )

    def pick_and_changes(self, before: Position, pick: Value, after: Position) -> list[Told]:
        """The pick is told first, together with where it went if it is a piece."""
        pause, told = self._engine.pauses[before[0]], self.pick(before, pick, after)
        changes = list(self.changes(before, after, pick if pause.kind == "draw" else None))
        if pause.kind == "roll":
            return [told, *(each for each in changes if not each.lead.endswith(f" now {told.things[0]}"))]
        if (
            pause.kind == "choice"
            and pause.type.name in self._game.kinds
            and pick is not None
            and not pause.labels
        ):
            name = capitalised(self._name(pick, pause.type))
            for move in (each for each in changes if each.lead.startswith(f"{name} goes from ")):
                changes.remove(move)
                return [
                    replace(told, tail=f", which{move.lead.removeprefix(name)}", about=move.about),
                    *changes,
                ]
        return [told, *changes]

    def _name(self, value: Value, type: Type) -> str:
        kind = self._game.kinds.get(type.name) if type.form == "named" else None
        title = face_of(self._parts, type.name, value).title if kind and kind.is_cards else ""
        return title or tell_value(self._parts, value, type)

    def seat(self, seat: int) -> str:
        return tell_value(self._parts, seat, PLAYER)

    def changes(self, before: Position, after: Position, drawn: Value = None) -> Iterator[Told]:
        """Apart from the move of a piece that was `drawn`, and apart from the scores."""
        arrivals: dict[_Bag | None, list[tuple[_Bag | None, list[int]]]] = defaultdict(list)
        for (origin, target), items in self._moves(before, after).items():
            if origin and drawn in items:
                items.remove(drawn)
                drawn = None
            arrivals[target] += [(origin, items)] * bool(items)
        for target, lots in arrivals.items():
            if target and len(lots) > 1 and all(origin for origin, _ in lots):
                whence = listing(
                    f"{self._lot(at[0], items)} from {self._place(at)}" for at, items in lots if at
                )
                yield Told(f"To {self._place(target)} go {whence}", about=target[0].name)
            else:
                yield from (self._move(origin, target, items) for origin, items in lots)
        for zone in self._scene.zones:
            yield from self._copies(zone, before, after)
        # A pawn arrives before anything happens where it lands.
        for table in sorted(self._scene.states, key=lambda table: not self._is_a_place(table.type)):
            yield from self._state(table, before, after)

    def outcome(self, before: Position, after: Position) -> Iterator[Told]:
        scores = zip(self._engine.scores(before), self._engine.scores(after), strict=True)
        for seat, (old, new) in enumerate(scores):
            if None not in (old, new) and old != new:
                yield Told(f"{self.seat(seat)}'s score goes from {old} to {new}")
        if after[self._engine.machine.ending.base] != PLAYING:
            yield Told(self._scene.result(after))

    def _chosen(self, position: Position, pick: Value, pause: Pause, node: n.Node | None) -> str:
        if pick is None or pause.labels:
            return f"“{self._engine.name(position, pick)}”"
        if pause.type.form == "named" and pause.type.name not in self._game.kinds:
            return f"the effect of {self._engine.machine.words.show(pick, pause.type)}"
        is_in_parts = pause.type.form == "tuple"
        values, types = (
            (pause.type.unpacked(pick), pause.type.parts) if is_in_parts else ([pick], [pause.type])
        )
        clauses = node.clauses if isinstance(node, n.Choose) else []
        told = [self._named(*part) for part in zip(values, types, strict=True)]
        for at, (clause, type) in enumerate(zip(clauses, types, strict=False)):
            noun = unmarked(self._voice.locals[self._game.meanings[clause.name]].noun)
            if type == BOOL:
                told[at] += f" for “{words_of(clause.name.word)}”"
            elif type.form == "number" or not self._goes_without_saying(noun, type):
                told[at] += f" as the {noun}"
        return listing(told)

    def _goes_without_saying(self, noun: str, type: Type) -> bool:
        kind = self._game.kinds.get(type.name)
        is_plain = type in (DIRECTION, COMPASS) or bool(kind and isinstance(kind.node, n.Pattern))
        return is_plain or noun in _PLAIN_NOUNS or noun_of(self._game, type).endswith(noun)

    def _named(self, value: Value, type: Type) -> str:
        """A card comes with its figures, which are mostly what it was picked for."""
        if type.form == "many" and type.inner.form == "named" and value:
            return _counted(self._named(item, type.inner) for item in value)
        kind = self._game.kinds.get(type.name) if type.form == "named" else None
        if kind and isinstance(kind.node, n.Pattern):
            cells = tell_value(self._parts, value, type).partition("(")[2].removesuffix(")").split()
            return f"the {words_of(kind.name)} on {listing(cells)}"
        if not kind or not kind.is_cards:
            return tell_value(self._parts, value, type)
        face, name = face_of(self._parts, type.name, value), self._name(value, type)
        figures = [pair for pair in figures_of(self._game, type.name, face) if pair[1] not in name]
        told = ", ".join(f"{label.lower()} {figure}" for label, figure in figures)
        return name + f" ({told})" * bool(told)

    def _bag(self, place: BagRef, position: Position) -> _Bag:
        return place.zone, Evaluator(position).value(place.row) if place.row else -(place.zone.rows > 1)

    def _place(self, bag: _Bag) -> str:
        zone, row = bag
        return f"the {words_of(zone.name)}" if row < 0 else self._entry(zone.sizes, row)

    def _entry(self, table: Table, row: int) -> str:
        """Such as `P1's hand` or `the owner of York`."""
        noun = unmarked(self._voice.noun(self._game.symbols[table.name]))
        places = [(value, axis.type) for value, axis in zip(table.indices[row], table.axes, strict=True)]
        whose = f"{self.seat(places.pop(0)[0])}'s" if places and places[0][1] == PLAYER else "the"
        which = listing(tell_value(self._parts, *place) for place in places) if places else ""
        link = "of" if whose == "the" and table.type.form != "number" else "for"
        return f"{whose} {noun}" + f" {link} {which}" * bool(which)

    def _moves(self, before: Position, after: Position) -> dict[tuple[_Bag | None, _Bag | None], list[int]]:
        left: dict[tuple[Type, int], list[_Bag]] = defaultdict(list)
        came: list[tuple[_Bag, int]] = []
        # The other end of a move may be a zone that is not pictured.
        others = (zone for zone in self._engine.machine.zones if zone not in self._scene.zones)
        for zone in (*self._scene.zones, *(zone for zone in others if zone.name in self._game.symbols)):
            for row in range(zone.rows):
                old, new = (Counter(contents(zone, [row], slots)) for slots in (before, after))
                came += [((zone, row), piece) for piece in (new - old).elements()]
                for piece in (old - new).elements():
                    left[zone.piece.type, piece].append((zone, row))
        found: dict[tuple[_Bag | None, _Bag | None], list[int]] = defaultdict(list)
        for target, piece in came:
            origins = left[target[0].piece.type, piece]
            found[origins.pop(0) if origins else None, target].append(piece)
        for (_, piece), origins in left.items():
            for origin in origins:
                found[origin, None].append(piece)
        shown = self._scene.zones
        return {way: items for way, items in found.items() if any(end and end[0] in shown for end in way)}

    def _lot(self, zone: Zone, items: list[int]) -> str:
        if len(set(items)) > _MOST_NAMED:
            return several(str(len(items)), piece_noun(self._game, zone.piece.type))
        return _counted(self._name(item, zone.piece.type) for item in sorted(items))

    def _move(self, origin: _Bag | None, target: _Bag | None, items: list[int]) -> Told:
        zone = next(bag[0] for bag in (target, origin) if bag)
        what = self._lot(zone, items)
        goes, is_ = ("goes", "is") if len(items) == 1 else ("go", "are")
        if origin and target:
            way = f"{goes} from {self._place(origin)} to {self._place(target)}"
        elif target:
            way = f"{is_} added to {self._place(target)}"
        else:
            way = f"{is_} removed from {self._place(origin or (zone, -1))}"
        return Told(capitalised(f"{what} {way}"), about=zone.name)

    def _copies(self, zone: Zone, before: Position, after: Position) -> Iterator[Told]:
        for place in range(zone.cards.size) if zone.cards else ():
            assert zone.cards
            card = before[zone.cards.base + place]
            if card != after[zone.cards.base + place] or card not in zone.kinds:
                continue
            name, owners = (
                self._name(card, zone.piece.type),
                zone.sizes.indices[place * zone.rows // zone.cards.size],
            )
            if zone.sizes.axes and zone.sizes.axes[0].type == PLAYER:
                name += f" ({self.seat(owners[0])})"
            for table in zone.fields:
                old, new, word = (
                    before[table.base + place],
                    after[table.base + place],
                    table.name.rpartition(".")[2],
                )
                if old != new and table.type == BOOL:
                    yield Told(
                        "", (name,), f" is {'now' if new else 'no longer'} {words_of(word)}", zone.name
                    )
                elif old != new:
                    change = self._becomes("", word, old, new, table)
                    yield Told(f"The {words_of(word)} of", (name,), change, zone.name)

    def _state(self, table: Table, before: Position, after: Position) -> Iterator[Told]:
        rows = [row for row, slot in enumerate(table.slots) if before[slot] != after[slot]]
        if rows and self._voice.is_board(self._game.symbols[table.name]):
            yield from self._board(table, rows, after)
        elif len(table.axes) == 1 and self._is_a_place(table.axes[0].type) and table.type.form != "number":
            yield from self._marks(table, rows, after)
        # A yes or no has only its name to go by, which seldom makes a sentence.
        elif table.type != BOOL and len(rows) <= _MOST_NAMED:
            for row in rows:
                old, new = before[table.base + row], after[table.base + row]
                yield Told(
                    self._becomes(self._entry(table, row), table.name, old, new, table), about=table.name
                )

    def _becomes(self, subject: str, name: str, old: Value, new: Value, table: Table) -> str:
        goes, is_ = ("go", "are") if is_plural(words_of(name)) else ("goes", "is")
        was, now = (tell_value(self._parts, value, table.type) for value in (old, new))
        is_step = table.type.form == "number" or self._is_a_place(table.type)
        return capitalised(
            f"{subject} {goes} from {was} to {now}" if is_step else f"{subject} {is_} now {now}"
        )

    def _is_a_place(self, type: Type) -> bool:
        return type.name in self._game.kinds and self._game.kinds[type.name].is_board

    def _by_value(self, table: Table, rows: list[int], after: Position) -> Iterator[tuple[str | None, str]]:
        """What these places now have, or None for nothing, with the places that have it."""
        found: dict[Value, list[str]] = defaultdict(list)
        for row in rows:
            found[after[table.base + row]].append(tell_value(self._parts, row, table.axes[0].type))
        for value, places in found.items():
            is_blank = (
                value == none_of(table.type)
                if table.type.form == "optional"
                else table.type == BOOL and not value
            )
            where = listing(places) if len(places) <= 2 * _MOST_NAMED else f"{len(places)} places"
            yield None if is_blank else tell_value(self._parts, value, table.type), where

    def _board(self, table: Table, rows: list[int], after: Position) -> Iterator[Told]:
        way = "now has a piece on" if table.type.plain == PLAYER else "is now on"
        for what, where in self._by_value(table, rows, after):
            yield Told(f"{what} {way} {where}" if what else f"Nothing is left on {where}", about=table.name)

    def _marks(self, table: Table, rows: list[int], after: Position) -> Iterator[Told]:
        name, noun = words_of(table.name), flag_noun(self._game, self._game.symbols[table.name])
        for what, where in self._by_value(table, rows, after):
            if noun and what is None:
                yield Told(
                    f"{Phrase(f'The {noun}', is_plural(noun)).does('comes')} off {where}", about=table.name
                )
            elif noun:
                yield Told(f"{Phrase(some(noun), is_plural(noun)).does('goes')} on {where}", about=table.name)
            elif what is None:
                yield Told(f"The “{name}” mark comes off {where}", about=table.name)
            elif table.type == BOOL:
                yield Told(f"The “{name}” mark goes on {where}", about=table.name)
            else:
                yield Told(f"The {name} of {where} is now {what}", about=table.name)
