"""Packs one configuration for the browser: its WebAssembly module, and where and what everything in it is."""

import gzip
import json
from base64 import b64encode
from functools import cached_property
from typing import assert_never, cast

from rulecheck.checking.results import Json
from rulecheck.diagnostics import RulesError
from rulecheck.knowledge.dependence import has_secrets
from rulecheck.lowering.components import Components
from rulecheck.lowering.lower import assemble, components
from rulecheck.machine import events
from rulecheck.machine.expr import fixed_items
from rulecheck.machine.program import Observe, Settings, Site
from rulecheck.machine.shapes import none_of, scalar
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.meaning.game import FAULTS, Game
from rulecheck.publish.table.kinds import Kinds
from rulecheck.publish.table.questions import Questions
from rulecheck.publish.table.story.changes import note_changes
from rulecheck.publish.table.story.narrating import Narrating
from rulecheck.publish.table.story.notes import Note
from rulecheck.publish.table.story.outline import Outline, trace_blocks
from rulecheck.publish.table.story.wording import Wording
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, many
from rulecheck.wasm.assembler import registers
from rulecheck.wasm.engine import assembled, require_seats
from rulecheck.wasm.layout import Layout
from rulecheck.wasm.minds import BOT_FUNCTIONS
from rulecheck.wasm.module import module_text
from rulecheck.wasm.steps import Records


def _fixed_teams(parts: Components) -> list[str]:
    """Each seat's. Teams that can change may be a secret."""
    teams = () if parts.teams.can_change else parts.teams.of_seats
    return [tell_value(parts, parts.evaluate(team, parts.game.play.span), parts.teams.type) for team in teams]


def _lowered(game: Game, settings: Settings) -> Components:
    """The notes for the story must not take a game past a limit that it is otherwise within."""
    try:
        assemble(parts := components(game, settings), lowering=Narrating)
    except RulesError:
        assemble(parts := components(game, settings))
    return parts


def _packed(content: bytes) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()


class Bundle:
    def __init__(self, game: Game, settings: Settings) -> None:
        parts = _lowered(game, settings)
        self.machine = parts.machine
        require_seats(self.machine)
        self._kinds = Kinds(parts)
        self._zones = {zone.sizes: zone for zone in self.machine.zones}
        self._holders = {table: zone for zone in self.machine.zones for table in zone.place_tables}
        self._teams = _fixed_teams(parts)
        self._tables = [t for t in self.machine.tables if t.lasting and t.use in (Use.STATE, Use.SIZES)]
        self._numbers = {table: number for number, table in enumerate(self._tables)}
        self._numbers |= {self._zones[t].counts: self._numbers[t] for t in self._tables if t in self._zones}
        self._questions = Questions(parts, self._kinds, self._numbers)
        # The formulas that the questions read may need tables of their own, so those come before the layout.
        self._pauses = {
            number: pause | {"number": number} for number, pause in self._questions.pauses().items()
        }
        self._wording = Wording(parts, self._kinds, self._numbers)
        is_private = any(any(table.audiences or ()) for table in self.machine.tables if table.lasting)
        self._is_secretive = has_secrets(self.machine) or is_private
        note_changes(self.machine, self._numbers)
        self._is_guarded = self._is_secretive or any(table.audiences for table in self.machine.tables)
        if self._is_guarded:
            trace_blocks(self.machine)
        self._layout = Layout(self.machine)
        self._revealed = {
            node.value.span.text: self._wording.revealed(node.value)
            for rule in game.procedures
            for node in rule.walk()
            if isinstance(node, n.Reveal) and node.value in game.types
        }

    def script(self) -> str:
        machine = self.machine
        self._kinds.type(PLAYER)
        is_secretive = self._is_secretive
        is_face_up = all(table.audiences is None for score in machine.scores for table in score.reads)
        bundle = {
            "players": machine.players,
            "teams": self._teams,
            "hasSecrets": is_secretive,
            "scored": len(machine.scores),
            "hasOpenScores": is_face_up or not is_secretive,
            "faultAt": registers()["fault"],
            "spareAt": self._layout.at["weights"],
            "stateAt": self._layout.at["state"],
            "stateSize": self._layout.at["state_size"],
            "ending": self._field(machine.ending),
            "winners": self._field(machine.winners),
            "tables": [self._table(table) for table in self._tables],
            "endings": self._wording.endings(),
            "pauses": self._pauses,
            "flow": self._questions.flow(),
            "events": [self._event(event) for event in machine.events],
            "faults": {place: self._fault(s) for place, s in enumerate(machine.sites) if s.check in FAULTS},
        }
        kernel = ["option", "forget_kept", "hurry", "is_practising", *BOT_FUNCTIONS]
        probes = list(self._questions.readouts.probes)
        module = assembled(module_text(self._layout, Records.OBSERVATIONS, kernel, [], probes))
        bundle |= {"rules": self._questions.rules, "kinds": self._kinds.described}
        self._wording.add_nouns(self._kinds.described)
        bundle["module"] = _packed(module)
        if self._is_guarded:
            bundle["outline"] = _packed(json.dumps(Outline(machine, self._tables).described()).encode())
        # As an object literal, a type called `__proto__` would be lost.
        quoted = json.dumps(json.dumps(bundle, separators=(",", ":")))
        return f"document.currentScript.bundle = JSON.parse({quoted});\n"

    def _field(self, table: Table) -> Json:
        field = self._layout.fields[table]
        type = self._kinds.type(table.type, table.use is Use.STATE and self._kinds.holds_dice(table))
        return {"address": field.address, "width": field.width, "rows": table.size, "type": type}

    def _table(self, table: Table) -> Json:
        zone = self._zones.get(table)
        return {
            "name": table.name,
            "label": words_of(table.name.rpartition(".")[2]),
            **self._kinds.manner(table),
            "isShownToSome": table in self._shown_to_some or (zone and zone.counts) in self._shown_to_some,
            "isBarrier": self._kinds.bars_the_way(table),
            "audiences": (zone.counts if zone else table).audiences,
            "isSharedWithTeam": (zone.counts if zone else table).is_shared_with_team,
            "axes": [{"type": self._kinds.type(axis.type), "values": [*axis.values]} for axis in table.axes],
            **self._wording.table(zone.name if zone else table.name, zone.piece.type if zone else table.type),
        } | (self._zone(zone) if zone else self._field(table) | self._part(table))

    @cached_property
    def _shown_to_some(self) -> set[Table]:
        """What a `reveal` may show to fewer than all."""
        return {
            action.event.table
            for action in self.machine.actions
            if isinstance(action, Observe)
            and isinstance(action.event, events.Exposed)
            and len(set(fixed_items(action.audience) or ())) < self.machine.players
        }

    def _part(self, table: Table) -> Json:
        """If it lays out the places of a zone with state."""
        if not (zone := self._holders.get(table)):
            return {}
        initial = self.machine.initial[table.base]
        is_none = table.type.form == "optional" and initial == none_of(table.type)
        return {"partOf": self._numbers[zone.sizes], "initial": None if is_none else initial}

    def _zone(self, zone: Zone) -> Json:
        bags = {"counts": self._field(zone.counts), "low": zone.kinds.start, "kinds": len(zone.kinds)}
        if zone.cards:
            tables = [self._numbers[table] for table in zone.place_tables]
            bags["places"] = {"tables": tables, "room": zone.cards.size // zone.rows}
        return {
            "rows": zone.rows,
            "type": self._kinds.type(zone.piece.type, self._kinds.holds_dice(zone.sizes)),
            "sizes": self._field(zone.sizes),
            "zone": bags | {"order": zone.order and self._field(zone.order)},
        }

    def _event(self, event: events.Event) -> Json:
        """`types` has one for each of the event's values."""
        numbers, number, pieces = self._numbers, Json(), {"item": Json()}
        found: Json
        match event:
            case events.Picked():
                has_pick = event.is_seen and not event.is_declined
                pick = [self._kinds.type(self.machine.pauses[event.pause].type)] if has_pick else []
                found = {"pause": event.pause, "isSeen": event.is_seen, "isDeclined": event.is_declined}
                found["types"] = [number, number, number, *pick]
            case events.Moved():
                ends = [zone and numbers[zone.sizes] for zone in (event.origin, event.target)]
                found = {"ends": ends, "types": [pieces, number, number]}
            case events.Announced():
                label = self._revealed.get(event.label, words_of(event.label))
                found = {"label": label, "types": [self._kinds.type(event.type)]}
            case events.Exposed() | events.Covered():
                found = {"table": numbers[event.table], "types": [number]}
            case events.VeilDrawn() | events.VeilLifted():
                found = {"types": []}
            case events.Allied():
                found = {"types": [self._kinds.type(many(PLAYER))]}
            case events.PartBegun():
                found = {"types": [number]}
            case events.Rewritten():
                found = {"table": numbers[event.table], "types": [number, self._kinds.type(event.table.type)]}
            case events.Adjusted():
                shape = scalar(event.table.shape)
                found = {"table": numbers[event.table], "low": shape.low, "high": shape.high}
                found["types"] = [number, number]
            case events.Restocked():
                found = {"table": numbers[event.zone.sizes], "sign": event.sign, "types": [number, pieces]}
            case events.Narrated():
                found = self._wording.note(cast(Note, event.note))
            case _:
                assert_never(event)
        return found | {"kind": type(event).__name__}

    def _fault(self, site: Site) -> Json:
        # The module does not keep the value at fault, so the message has to do without it.
        subject = {"stuck": "a player", "shortage": "a piece", "ambiguous": "the piece"}.get(site.check, "…")
        message = site.before + (subject if site.type.is_settled else "") + site.after
        return {"check": site.check, "message": message.replace("`", ""), "rule": self._questions.rule(site)}
