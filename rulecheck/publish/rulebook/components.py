"""Describes what is in the box."""

from dataclasses import dataclass, field

from markupsafe import Markup

from rulecheck.diagnostics import counted, listing
from rulecheck.lowering.components import Components
from rulecheck.publish.english.grammar import capitalised, several
from rulecheck.publish.english.naming import piece_noun
from rulecheck.publish.rulebook.board_scenes import BoardScene
from rulecheck.publish.rulebook.cards import Listed, has_text, listed
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.figures import WIDTH, image, row
from rulecheck.publish.rulebook.instructions import flowing
from rulecheck.publish.rulebook.labelled_cards import labelled_card
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.pieces import card, chip, die_faces
from rulecheck.publish.rulebook.settings import mode_title, noted
from rulecheck.publish.text.attributes import tell_attribute
from rulecheck.publish.text.looks import piece_look
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER, named

_MOST_ROWS, _MOST_ROWS_ELSEWHERE = 24, 100
_MOST_NAMES = 60
_FEW_FACTS = 4
_BLANK = Markup("\u2013")


@dataclass
class Component:
    node: n.Declaration
    entry: Entry
    summary: Markup
    """Such as `52 cards`."""
    picture: Markup = field(default_factory=Markup)
    labelled: Markup = field(default_factory=Markup)
    """One of its cards, with the parts named."""
    names: str = ""
    """Its values, if nothing else shows them."""
    columns: list[str] = field(default_factory=list)
    rows: list[list[Markup]] = field(default_factory=list)
    cards: list[Listed] = field(default_factory=list)
    """In place of the table, if some of the values have text or effects."""

    is_on_pieces: bool = False
    """Whether it is cards, or a map's places or links."""

    @property
    def has_list(self) -> bool:
        """Whether it has a place at the back of the book."""
        return bool(self.rows or self.cards or not self.summary)

    @property
    def is_long(self) -> bool:
        """Whether its table is folded away, since a player reads the same from the pieces."""
        return len(self.rows) > (_MOST_ROWS if self.is_on_pieces else _MOST_ROWS_ELSEWHERE)


def _is_worth_saying(cells: list[Markup], index: int, columns: int) -> bool:
    """Not a blank, nor a yes that they all have, nor in a long list of facts a 0 where most cards have 0."""
    cell = cells[index]
    is_usual = (columns > _FEW_FACTS and cell == "0" and 2 * cells.count(cell) > len(cells)) or set(
        cells
    ) == {"yes"}
    return cell != _BLANK and not is_usual


class Box:
    def __init__(self, entries: Entries, modes: Modes, draws_boards: bool) -> None:
        self._entries, self._game, self._known = entries, entries.game, entries.voice.variants
        self._parts, self._modes, self._draws_boards = self._known.parts(), modes, draws_boards

    def components(self) -> list[Component]:
        found = []
        for node in self._game.declarations:
            if isinstance(node, n.Members):
                found.append(self._map(node) if node.linked_by else self._members(node))
            elif isinstance(node, n.Die):
                found.append(self._die(node))
            elif isinstance(node, n.Grid):
                found.append(self._grid(node))
        # A bare list of words is nothing that a player need look up.
        found = [each for each in found if each.summary or each.entry.prose or each.rows or each.cards]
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
        seats = row(
            (chip(piece_look(parts, PLAYER.name, seat)) for seat in range(most)), 4, WIDTH, joiner=", "
        )
        return image(seats, "players"), flowing(prose)

    def _members(self, node: n.Members) -> Component:
        game, parts, name = self._game, self._parts, node.name.word
        entry = self._entries.fresh(node)
        displays = [display for display in game.all(n.Display) if display.type.word == name]
        entry.prose += Markup().join(" " + flowing(prose_html(game, d.prose)) for d in displays if d.prose)
        notes = [flowing(prose_html(game, each.prose)) for each in node.rows]
        for look in (look for display in displays for look in display.looks if look.prose):
            notes[game.kinds[name].members.index(look.member.word)] += " " + flowing(
                prose_html(game, look.prose)
            )
        component = Component(node, entry, self._count(node) if node.are_cards else Markup())
        component.is_on_pieces = bool(node.are_cards or node.linked_by or game.board_of(name))
        parts.members(name)
        looks = [piece_look(parts, name, index) for index in range(len(node.rows))]
        if node.are_cards:
            component.labelled = image(
                labelled_card(parts, node, lambda word: self._modes_of(name, word)), "card"
            )
        facts = self._facts(node)
        if has_text(game, node):
            for index, each in enumerate(node.rows):
                found = listed(self._entries, name, each, looks[index].label)
                found.facts = [
                    (title, cells[index])
                    for title, cells in facts.items()
                    if _is_worth_saying(cells, index, len(facts))
                ]
                found.notes += " " * bool(found.notes) + notes[index]
                component.cards.append(found)
            return component
        facts |= {"Notes": notes} if any(notes) else {}
        if facts:
            component.columns = ["Name", *facts]
            component.rows = [
                [text(look.label), *cells] for look, *cells in zip(looks, *facts.values(), strict=True)
            ]
        if node.are_cards and len(looks) <= _MOST_NAMES and (component.is_long or not component.labelled):
            cards = (card(parts, name, index) for index in range(len(looks)))
            component.picture = image(row(cards, 3, WIDTH, joiner=", "), "cards")
        elif not facts and not node.linked_by:
            component.names = capitalised(listing(look.label for look in looks))
        return component

    def _facts(self, node: n.Members) -> dict[str, list[Markup]]:
        """The columns of its table."""
        found = {}
        if node.are_cards and any(each.copies and self._is_not_one(each.copies) for each in node.rows):
            found["Copies"] = [self._cell(each.copies) if each.copies else text(1) for each in node.rows]
        for at, attribute in enumerate(node.attributes):
            # The picture of a map says where its places lie.
            if not node.linked_by or attribute.name.word not in ("x", "y"):
                title = title_of(attribute.name.word)
                found[title + " " * (title in found)] = [
                    self._attribute(node, each, at) for each in node.rows
                ]
        return found

    def _modes_of(self, kind: str, attribute: str) -> str:
        modes = [mode_title(self._game, mode) for mode in self._modes.reading(kind, attribute)]
        return f" (only for {listing(modes, 'or')})" if modes else ""

    def _is_not_one(self, copies: n.Expr) -> bool:
        return set(self._known.of(copies).cases.values()) != {"1"}

    def _attribute(self, node: n.Members, member: n.Row, at: int) -> Markup:
        if not node.attributes[at].axes:
            return self._cell(member.values[at])
        kind, word, value = node.name.word, node.attributes[at].name.word, member.values[at]
        told = self._known.vary(value, lambda parts: tell_attribute(parts, kind, word, parts.value(value)))
        return _BLANK if told.usual == "nothing" and not told.names else noted(self._game, told)

    def _cell(self, value: n.Expr) -> Markup:
        type = self._game.types[value]
        if self._known.settings_behind(value) and (variation := self._known.of(value)).names:
            return noted(self._game, variation)
        found = self._parts.value(value)
        told = text(tell_value(self._parts, found, type))
        return _BLANK if told in ("none", "nothing") or (type == BOOL and not found) else told

    def _count(self, node: n.Members) -> Markup:
        noun = piece_noun(self._game, named(node.name.word))

        def total(parts: Components) -> str:
            return several(str(sum(parts.value(r.copies) if r.copies else 1 for r in node.rows)), noun)

        return noted(self._game, self._known.vary(node, total))

    def _die(self, node: n.Die) -> Component:
        symbol = self._game.meanings[node.name]
        component = Component(node, self._entries.fresh(node), text(counted(len(node.faces), "face")))
        component.picture = image(die_faces(self._parts, symbol), "die")
        return component

    def _grid(self, node: n.Grid) -> Component:
        name = node.name.word

        def size(parts: Components) -> str:
            grid = parts.grid(name)
            if grid.is_hexagon:
                return f"{several(str(grid.size), 'hex')}, {grid.columns // 2 + 1} to a side"
            return f"{grid.columns} by {grid.rows}{' hexes' * grid.has_hexes}"

        entry, is_only = self._entries.fresh(node), len(self._game.all(n.Grid)) == 1
        entry.title = "The board" if is_only else f"The {words_of(name)} board"
        return Component(node, entry, noted(self._game, self._known.vary(node, size)), self._board(name))

    def _map(self, node: n.Members) -> Component:
        name, component = node.name.word, self._members(node)
        is_only = sum(kind.is_map for kind in self._game.kinds.values()) == 1
        component.entry.title = "The map" if is_only else f"The {words_of(name)} map"
        places = several(str(len(node.rows)), words_of(name))
        links = several(str(len(self._parts.board(name).links)), words_of(self._game.links_of(name) or ""))
        component.summary, component.picture = text(f"{places} and {links}"), self._board(name)
        return component

    def _board(self, name: str) -> Markup:
        if not self._draws_boards:
            return Markup()
        return image(BoardScene(self._parts, name, [], [()], (), ()).figure(0, is_cropped=False), "board")
