"""Describes what is in the box, and the options and numbers that a table must know."""

import json
from dataclasses import dataclass, field

from markupsafe import Markup

from rulecheck.checking.examples import watch_example
from rulecheck.diagnostics import counted, listing
from rulecheck.lowering.components import Components
from rulecheck.publish.english.grammar import several
from rulecheck.publish.english.naming import piece_noun
from rulecheck.publish.rulebook.board_scenes import BoardScene
from rulecheck.publish.rulebook.cards import Face, face_of, has_faces
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.pictures import chips, die_faces
from rulecheck.publish.rulebook.scenes import Scene
from rulecheck.publish.text.attributes import tell_attribute
from rulecheck.publish.text.looks import piece_look
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.prose import prose_html, varying
from rulecheck.publish.text.variants import MOST_VALUES, Variation, tell_choice, tell_variation
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER, named

_MOST_ROWS = 24
_MOST_NAMES = 60
_BLANK = Markup("&ndash;")


@dataclass
class Component:
    entry: Entry
    summary: Markup
    """Such as `52 cards`."""
    picture: Markup = field(default_factory=Markup)
    columns: list[str] = field(default_factory=list)
    rows: list[list[Markup]] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    """In place of the table, if some of the values have text or effects."""

    @property
    def is_long(self) -> bool:
        """Whether its table is folded away. If the names are few enough to show, the table is printed too."""
        return len(self.rows) > _MOST_ROWS


@dataclass(frozen=True)
class Number:
    entry: Entry
    value: Markup
    others: str
    """How it varies, if it does."""


class Box:
    def __init__(self, entries: Entries) -> None:
        self._entries, self._game, self._known = entries, entries.game, entries.voice.variants
        self._parts = self._known.parts()
        empty = n.Example(self._game.play.span, "", [], n.Block(self._game.play.span, []))
        _, play, states = watch_example(self._game, empty, [0])
        self._start = None
        if play and states:
            self._start = Scene(self._game, play.engine.machine, [states[0]], left_out=self._placed_later())

    def _placed_later(self) -> set[str]:
        """The markers that set-up places. Where they are declared to stand means nothing."""
        outline, game = self._entries.outline, self._game
        rules = (node for node in outline.reached[Phase.SET_UP] if isinstance(node, n.Rule))
        inner = (node for root in (*outline.steps[Phase.SET_UP], *rules) for node in root.walk())
        targets = (node.target for node in inner if isinstance(node, n.Assign))
        symbols = (self._entries.voice.symbol(target) for target in targets)
        boards = {name for name, kind in game.kinds.items() if kind.is_board}
        return {
            symbol.name
            for symbol in symbols
            if symbol and symbol.type.plain.name in boards and symbol.axes in ([], [PLAYER])
        }

    def components(self) -> list[Component]:
        found = []
        for node in self._game.declarations:
            if isinstance(node, n.Members):
                found.append(self._map(node) if node.linked_by else self._members(node))
            elif isinstance(node, n.Die):
                found.append(self._die(node))
            elif isinstance(node, n.Grid):
                found.append(self._grid(node))
        return sorted(found, key=lambda component: not component.summary)

    def seats(self) -> tuple[Markup, Markup]:
        """The players' colours and their prose, if the designer has given them any."""
        displays = [display for display in self._game.all(n.Display) if display.type.word == "Player"]
        if not displays:
            return Markup(), Markup()
        most = self._game.player_counts[-1]
        parts = self._known.parts(
            {"players": most} | {s.name: s.default for s in self._known.menu(most).values()}
        )
        prose = Markup().join(prose_html(self._game, display.prose) for display in displays)
        return Markup(" ").join(chips(parts, seat, PLAYER) for seat in range(most)), prose

    def options(self) -> list[Number]:
        return [self._option(option) for option in self._game.all(n.Option)]

    def numbers(self) -> list[Number]:
        found = []
        for node in filter(self._entries.outline.is_number, self._game.all(n.Let)):
            variation, entry = self._known.of(node.name), self._entries.of(node)
            entry.prose = prose_html(self._game, node.prose, is_noted=False)
            others = tell_variation(self._game, variation) if variation.names else ""
            found.append(Number(entry, varying(variation), others))
        return found

    def _option(self, option: n.Option) -> Number:
        game, name, entry = self._game, option.name.word, self._entries.of(option)
        entry.prose = prose_html(game, option.prose, is_noted=False)

        def choices(parts: Components) -> str:
            values = self._known.menu(parts.machine.players)[name].values
            if isinstance(values, range):
                return f"{values[0]} to {values[-1]}"
            return listing((tell_choice(game, name, value) for value in values), "or")

        def default(parts: Components) -> str:
            return tell_choice(game, name, self._known.menu(parts.machine.players)[name].default)

        offered = self._known.vary(option.type, choices)
        told = tell_variation(game, offered) if offered.names else offered.usual
        return Number(entry, self._noted(self._known.vary(option.default, default)), told)

    def menu(self) -> Markup:
        """For the script: the usual settings, and the values that a reader may pick instead."""
        counts, choices = self._game.player_counts, []
        if len(counts) > 1:
            choices.append(["players", "Players", [[count, str(count)] for count in counts]])
        for option in self._game.all(n.Option):
            name = option.name.word
            values = self._known.usual_menu[name].values
            is_fixed = all(self._known.menu(count)[name] == self._known.usual_menu[name] for count in counts)
            if is_fixed and len(values) <= MOST_VALUES:
                choices.append(
                    [name, title_of(name), [[v, tell_choice(self._game, name, v)] for v in values]]
                )
        return text(json.dumps({"usual": self._known.defaults, "choices": choices}))

    def _noted(self, variation: Variation) -> Markup:
        if not variation.names:
            return varying(variation)
        others = text(tell_variation(self._game, variation))
        return Markup('{} <span class="rb-varies">({})</span>').format(varying(variation), others)

    def _members(self, node: n.Members) -> Component:
        game, parts, name = self._game, self._parts, node.name.word
        entry, type = self._entries.of(node), named(name)
        displays = [display for display in game.all(n.Display) if display.type.word == name]
        entry.prose += Markup().join(prose_html(game, display.prose) for display in displays)
        notes = [prose_html(game, row.prose) for row in node.rows]
        for look in (look for display in displays for look in display.looks):
            notes[game.kinds[name].members.index(look.member.word)] += prose_html(game, look.prose)
        has_copies = node.are_cards and any(row.copies and self._is_not_one(row.copies) for row in node.rows)
        component = Component(entry, self._count(node) if node.are_cards else Markup())
        names = [chips(parts, index, type) for index in range(len(node.rows))]
        # The picture of a map says where its places lie.
        drawn = ("x", "y") if node.linked_by else ()
        kept = [at for at, attribute in enumerate(node.attributes) if attribute.name.word not in drawn]
        if has_faces(game, node):
            for index, (row, note) in enumerate(zip(node.rows, notes, strict=True)):
                face = face_of(self._entries, name, row, piece_look(parts, name, index))
                face.facts = [("Copies", self._cell(row.copies) if row.copies else text(1))] * has_copies
                cells = (
                    (title_of(node.attributes[at].name.word), self._attribute(node, row, at)) for at in kept
                )
                face.facts += [(title, cell) for title, cell in cells if cell != _BLANK]
                face.notes += note
                component.faces.append(face)
            return component
        has_table = kept or has_copies or any(notes)
        if not has_table or _MOST_ROWS < len(names) <= _MOST_NAMES:
            component.picture = Markup('<p class="rb-chips">{}</p>').format(Markup(" ").join(names))
        if not has_table:
            return component
        attributes = [title_of(node.attributes[at].name.word) for at in kept]
        component.columns = ["Name", *["Copies"] * has_copies, *attributes, *["Notes"] * any(notes)]
        for row, shown, note in zip(node.rows, names, notes, strict=True):
            copies = [self._cell(row.copies) if row.copies else text(1)] * has_copies
            values = [self._attribute(node, row, at) for at in kept]
            component.rows.append([shown, *copies, *values, *[note] * any(notes)])
        return component

    def _is_not_one(self, copies: n.Expr) -> bool:
        return set(self._known.of(copies).cases.values()) != {"1"}

    def _attribute(self, node: n.Members, row: n.Row, at: int) -> Markup:
        if not node.attributes[at].axes:
            return self._cell(row.values[at])
        kind, word, value = node.name.word, node.attributes[at].name.word, row.values[at]
        told = self._known.vary(value, lambda parts: tell_attribute(parts, kind, word, parts.value(value)))
        return _BLANK if told.usual == "nothing" and not told.names else self._noted(told)

    def _cell(self, value: n.Expr) -> Markup:
        type = self._game.types[value]
        if self._known.settings_behind(value) and (variation := self._known.of(value)).names:
            return self._noted(variation)
        found = self._parts.value(value)
        told = chips(self._parts, found, type)
        return _BLANK if told in ("none", "nothing") or (type == BOOL and not found) else told

    def _count(self, node: n.Members) -> Markup:
        noun = piece_noun(self._game, named(node.name.word))

        def total(parts: Components) -> str:
            return several(str(sum(parts.value(row.copies) if row.copies else 1 for row in node.rows)), noun)

        return self._noted(self._known.vary(node, total))

    def _die(self, node: n.Die) -> Component:
        symbol = self._game.meanings[node.name]
        component = Component(self._entries.of(node), text(counted(len(node.faces), "face")))
        component.picture = die_faces(self._parts, symbol)
        return component

    def _grid(self, node: n.Grid) -> Component:
        name = node.name.word

        def size(parts: Components) -> str:
            grid = parts.grid(name)
            if grid.is_hexagon:
                return f"{several(str(grid.size), 'hex')}, {grid.columns // 2 + 1} to a side"
            return f"{grid.columns} by {grid.rows}{' hexes' * grid.has_hexes}"

        entry, is_only = self._entries.of(node), len(self._game.all(n.Grid)) == 1
        entry.title = "The board" if is_only else f"The {words_of(name)} board"
        return Component(entry, self._noted(self._known.vary(node, size)), self._board(name))

    def _map(self, node: n.Members) -> Component:
        name, component = node.name.word, self._members(node)
        is_only = sum(kind.is_map for kind in self._game.kinds.values()) == 1
        component.entry.title = "The map" if is_only else f"The {words_of(name)} map"
        places = several(str(len(node.rows)), words_of(name))
        links = several(str(len(self._parts.board(name).links)), words_of(self._game.links_of(name) or ""))
        component.summary, component.picture = text(f"{places} and {links}"), self._board(name)
        return component

    def _board(self, name: str) -> Markup:
        if self._start:
            return self._start.boards[name].figure(0, is_cropped=False)
        return BoardScene(self._parts, name, [], [()], (), ()).figure(0, is_cropped=False)
