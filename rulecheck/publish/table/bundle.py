"""Packs one configuration for the browser: its WebAssembly module, and where and what everything in it is."""

import gzip
import json
from base64 import b64encode

from markupsafe import Markup

from rulecheck.checking.results import Json
from rulecheck.knowledge.dependence import has_secrets
from rulecheck.lowering.lower import assemble, components
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import BagRef, Pause, Settings, Site
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.meaning.game import FAULTS, Game
from rulecheck.publish.english import tell_expression, tell_statement
from rulecheck.publish.english.grammar import one
from rulecheck.publish.english.naming import named, noun_of
from rulecheck.publish.table.kinds import Kinds
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor, words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER
from rulecheck.wasm.assembler import registers
from rulecheck.wasm.engine import assembled, require_seats
from rulecheck.wasm.layout import Layout
from rulecheck.wasm.module import module_text
from rulecheck.wasm.steps import Records

_KERNEL = ("option", "forget_kept", "search", "goal_features")


class Bundle:
    def __init__(self, game: Game, settings: Settings) -> None:
        parts = components(game, settings)
        self._game, self.machine = game, assemble(parts)
        require_seats(self.machine)
        self._kinds, self._layout = Kinds(parts), Layout(self.machine)
        self._zones = {zone.sizes: zone for zone in self.machine.zones}
        self._tables = [t for t in self.machine.tables if t.lasting and t.use in (Use.STATE, Use.SIZES)]
        self._statements = {
            node.span: node
            for rule in game.all(n.Rule)
            for node in rule.walk()
            if isinstance(node, n.Choose | n.Menu | n.Roll | n.Draw)
        }
        self._revealed = {
            node.value.span.text: tell_expression(game, node.value)
            for rule in game.all(n.Rule)
            for node in rule.walk()
            if isinstance(node, n.Reveal) and node.value in game.types
        }
        self._rows: dict[Expr, int] = {}
        """The numbers that the module works out for the page: which bag of a zone a pause means."""
        self._rules: dict[tuple[str, n.Node | None], Json] = {}

    def script(self) -> str:
        machine = self.machine
        self._kinds.type(PLAYER)
        is_private = any(any(table.audiences or ()) for table in machine.tables if table.lasting)
        kit = {
            "players": machine.players,
            "hasSecrets": has_secrets(machine) or is_private,
            "scored": len(machine.scores),
            "faultAt": registers()["fault"],
            "ending": self._field(machine.ending),
            "winners": self._field(machine.winners),
            "tables": [self._table(table) for table in self._tables],
            "pauses": {number: self._pause(pause) for number, pause in machine.pauses.items()},
            "faults": {place: self._fault(s) for place, s in enumerate(machine.sites) if s.check in FAULTS},
        }
        module = assembled(
            module_text(self._layout, Records.OBSERVATIONS, _KERNEL, [[row] for row in self._rows])
        )
        kit |= {"rules": list(self._rules.values()), "kinds": self._kinds.described}
        kit["module"] = b64encode(gzip.compress(module, 6, mtime=0)).decode()
        # As an object literal, a type called `__proto__` would be lost.
        quoted = json.dumps(json.dumps(kit, separators=(",", ":")))
        return f"document.currentScript.kit = JSON.parse({quoted});\n"

    def _field(self, table: Table) -> Json:
        field = self._layout.fields[table]
        type = self._kinds.type(table.type, self._holds_dice(table) and table.use is Use.STATE)
        return {"address": field.address, "width": field.width, "rows": table.size, "type": type}

    def _holds_dice(self, table: Table) -> bool:
        node = self._game.symbols[table.name].node if table.lasting else None
        return isinstance(node, n.State | n.Zone) and self._kinds.names_a_die(node.type)

    def _table(self, table: Table) -> Json:
        axes = [
            {"type": self._kinds.type(axis.type), "low": axis.shape.low, "count": axis.shape.count}
            for axis in table.axes
        ]
        found = {
            "name": table.name,
            "label": words_of(table.name),
            "seenBy": (self._zones[table].counts if table in self._zones else table).audiences,
        }
        zone = self._zones.get(table)
        return found | {"axes": axes} | (self._zone(zone) if zone else self._field(table))

    def _zone(self, zone: Zone) -> Json:
        bags = {"counts": self._field(zone.counts), "low": zone.kinds.start, "kinds": len(zone.kinds)}
        return {
            "rows": zone.rows,
            "type": self._kinds.type(zone.piece.type, self._holds_dice(zone.sizes)),
            "sizes": self._field(zone.sizes),
            "zone": bags | {"order": zone.order and self._field(zone.order)},
        }

    def _pause(self, pause: Pause) -> Json:
        site = self.machine.sites[pause.site]
        node = self._statements.get(site.span)
        is_die = any(self._holds_dice(place.zone.sizes) for place in pause.route or ()) or (
            isinstance(node, n.Roll | n.Choose) and self._kinds.names_a_die(node.clause.items)
        )
        return {
            "kind": pause.kind,
            "subject": words_of(pause.subject),
            "asked": self._asked(pause),
            "type": self._kinds.type(pause.type, is_die),
            "die": words_of(node.clause.items.span.text) if is_die and isinstance(node, n.Roll) else None,
            "labels": pause.labels,
            "decline": pause.decline and pause.decline.label,
            "bags": [self._bag(place) for place in pause.route or ()],
            "rule": self._rule(site),
        }

    def _asked(self, pause: Pause) -> str:
        """Words that follow `chooses`."""
        if not pause.subject or pause.labels:
            return ""
        if pause.type == BOOL:
            return f"yes or no for “{words_of(pause.subject)}”"
        is_letter = len(pause.subject.rstrip("0123456789")) == 1
        return one(
            noun_of(self._game, pause.type) if is_letter else named(self._game, pause.subject, pause.type)
        )

    def _bag(self, place: BagRef) -> Json:
        row = place.row if place.row and not place.row.can_fault else None
        heading = None if row is None else self._rows.setdefault(row, len(self._rows))
        return {"table": self._tables.index(place.zone.sizes), "heading": heading}

    def _fault(self, site: Site) -> Json:
        # The module does not keep the value at fault, so the message has to do without it.
        subject = {"stuck": "a player", "shortage": "a piece", "ambiguous": "the piece"}.get(site.check, "…")
        message = site.before + (subject if site.type.is_settled else "") + site.after
        return {"check": site.check, "message": message.replace("`", ""), "rule": self._rule(site)}

    def _rule(self, site: Site) -> int:
        """The rule's prose, then the prose nearest to the site or else its statement in plain English."""
        game, settings = self._game, self.machine.settings
        opening = next((rule.prose for rule in game.all(n.Rule) if rule.name.word == site.rule), None)
        node = site.prose or self._statements.get(site.span)
        if (site.rule, node) not in self._rules:
            html = Markup().join(
                prose_html(game, part, settings) for part in dict.fromkeys([opening, site.prose])
            )
            if isinstance(node, n.Statement):
                html += text(tell_statement(game, node))
            name = site.rule or "play"
            link = f"index.html#{anchor('rule', name)}"
            self._rules[site.rule, node] = {"title": words_of(name), "link": link, "html": html}
        return list(self._rules).index((site.rule, node))
