"""Works out the counters, pawns, tracks and dice that a game's state calls for."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Literal

from rulecheck.lowering.components import Components
from rulecheck.machine.expr import fixed_items
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table
from rulecheck.publish.english.places import fixed_supply
from rulecheck.publish.printing.stores import board_under, changing, is_rolled, painted, stock_of
from rulecheck.publish.text.faces import face_of
from rulecheck.publish.text.looks import PLAIN, Look, piece_look
from rulecheck.publish.text.names import title_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import COMPASS, DIRECTION, PLAYER, Type

Shape = Literal["disc", "square", "hex", "bar"]
_USUAL = 20.0
"""The width in millimetres of a token that does not have to fit a board."""
_HANDFUL = 20
"""How many are made of a kind that the rules do not count."""
_MOST_OF_A_KIND = 400
_LONGEST_TRACK = 60


@dataclass(frozen=True)
class Token:
    words: str
    colour: str
    ink: str
    count: int
    shape: Shape = "disc"
    width: float = _USUAL
    note: str = ""
    """In small print, at its foot."""


@dataclass
class Group:
    title: str
    tokens: list[Token]
    track: list[list[str]] = field(default_factory=list)
    """The spaces of each of its rows. The tokens are then its markers."""
    note: str = ""


def tokens_of(tables: list[Components], widths: Mapping[str, float]) -> list[Group]:
    """Enough for any number of players. `widths` has that of a place on each board."""
    groups: dict[str, Group] = {}
    for group in (group for parts in tables for group in _Needs(parts, widths).groups()):
        earlier = groups.get(group.title, group)
        counts = {replace(token, count=0): token.count for token in earlier.tokens}
        for token in group.tokens:
            kind = replace(token, count=0)
            counts[kind] = max(token.count, counts.get(kind, 0))
        group.tokens = [replace(t, count=min(count, _MOST_OF_A_KIND)) for t, count in counts.items() if count]
        group.track = max(group.track, earlier.track, key=lambda rows: (len(rows), sum(map(len, rows))))
        groups[group.title] = group
    return [group for group in groups.values() if group.tokens]


class _Needs:
    def __init__(self, parts: Components, widths: Mapping[str, float]) -> None:
        self._parts, self._game, self._widths = parts, parts.game, widths

    def groups(self) -> Iterator[Group]:
        for node, table in changing(self._parts):
            if not isinstance(table.shape, Scalar):
                continue
            if board_under(self._game, table)[0]:
                yield self._on_board(node, table, table.shape)
            else:
                yield self._beside_board(node, table, table.shape)
        yield from self._goods()
        yield from map(self._die, self._game.all(n.Die))

    def _on_board(self, node: n.State, table: Table, shape: Scalar) -> Group:
        (board, kind), type, name = board_under(self._game, table), table.type.plain, title_of(table.name)
        places = len(self._parts.members(kind))
        if self._is_a_piece(type):
            start = Counter(painted(self._parts, node, table) if type != PLAYER else [])
            looks = self._looks(type)
            # No kind is likely to cover more than twice its share of the board.
            share = min(places, ceil(2 * places / len(looks)))
            is_set_out = all(start[value] for value in range(len(looks)))
            tokens = [
                _token(look, start[value] + 1 if is_set_out else share) for value, look in enumerate(looks)
            ]
            if cards := self._copies(type):
                faces = (face_of(self._parts, type.name, value) for value in range(len(looks)))
                notes = ("\n".join(filter(None, [face.corner, face.body, face.foot])) for face in faces)
                tokens = [replace(t, count=c, note=w) for t, c, w in zip(tokens, cards, notes, strict=True)]
        else:
            most = places * (shape.high if type.form == "number" else 1)
            words = f"↑\n{name}" if type in (DIRECTION, COMPASS) else name
            count = fixed_supply(self._game, node) or min(most, _HANDFUL)
            tokens = [] if self._is_a_place(type) else self._markers(table, words, count)
        form = self._form(table, board, kind)
        width = self._widths[board] * {"disc": 0.8, "bar": 0.85}.get(form, 0.96)
        width = min(max(width, 12), _USUAL) if form == "disc" else max(width, 16)
        title = f"{name}: on the {'links' if kind != board else 'board'}" if name != "Board" else "Pieces"
        return Group(title, [replace(token, shape=form, width=width) for token in tokens])

    def _beside_board(self, node: n.State, table: Table, shape: Scalar) -> Group:
        type, name = table.type.plain, title_of(table.name)
        each = ceil(table.size / self._parts.machine.players) if _is_owned(table) else table.size
        if self._is_a_place(type):
            width = max(12, min(_USUAL, 0.7 * self._widths[self._game.board_of(type.name) or type.name]))
            return Group(name, [replace(token, width=width) for token in self._pawns(table, name)])
        if type.form == "bool" and node.visibility is not n.Visibility.PUBLIC:
            both = (self._markers(table, f"{name}: {answer}", each) for answer in ("yes", "no"))
            return Group(name, [token for tokens in both for token in tokens])
        if type.form == "bool" or type == PLAYER:
            return Group(name, self._markers(table, name, min(each, _HANDFUL)))
        if type.form == "number" and table.size <= _HANDFUL:
            return self._tracked(table, _track(shape))
        if type.form == "number":
            return Group(name, self._markers(table, name, _HANDFUL))
        # A card or a die shows such a value by itself.
        if not self._is_a_piece(type) or is_rolled(self._game, type) or self._copies(type):
            return Group(name, [])
        looks = self._looks(type)
        if node.visibility is n.Visibility.PUBLIC and table.size <= _HANDFUL:
            return self._tracked(table, [[look.label for look in looks]])
        return Group(name, [_token(look, min(table.size, _HANDFUL)) for look in looks])

    def _tracked(self, table: Table, rows: list[list[str]]) -> Group:
        markers = [replace(pawn, count=len(rows), width=12) for pawn in self._pawns(table, "")]
        note = "Keep a marker on each row, and add them up." * (len(rows) > 1)
        return Group(title_of(table.name), markers, rows, note)

    def _goods(self) -> Iterator[Group]:
        """The pieces in zones that are neither cards nor dice."""
        rooms = Counter[Type]()
        for node in self._game.all(n.Zone):
            type = self._game.types[node.type]
            is_good = (self._is_a_piece(type) or type.form == "number") and not self._copies(type)
            if is_good and not node.is_unlisted and not is_rolled(self._game, type):
                zone = self._parts.zone(self._game.meanings[node.name])
                rooms[type] += zone.rows * zone.capacity
        for type, room in rooms.items():
            stock = stock_of(self._parts, type)
            if type.form == "number":
                yield Group("Numbers", [_token(Look(str(value), PLAIN), stock[value]) for value in stock])
            else:
                looks = enumerate(self._looks(type))
                tokens = [_token(look, stock[value] or min(room, _HANDFUL)) for value, look in looks]
                yield Group(f"{title_of(type.name)} tokens", tokens)

    def _die(self, node: n.Die) -> Group:
        symbol = self._game.meanings[node.name]
        faces, type = list(fixed_items(self._parts.constant(symbol)) or ()), symbol.type
        if type.form == "number" and sorted(faces) == list(range(1, len(faces) + 1)):
            return Group(title_of(symbol.name), [])
        looks = self._looks(type) if type.form == "named" else []
        shown = [looks[f] if f < len(looks) else Look(tell_value(self._parts, f, type), PLAIN) for f in faces]
        tokens = [
            replace(_token(look, 1), shape="square", width=16, note=str(at))
            for at, look in enumerate(shown, 1)
        ]
        note = (
            f"Stick these on a die with {len(faces)} sides, or roll one and read the face with that number."
        )
        return Group(title_of(symbol.name), tokens, note=note)

    def _form(self, table: Table, board: str, kind: str) -> Shape:
        grid = self._parts.board(board)
        if kind != board:
            return "disc" if table.type.plain.form == "number" else "bar"
        if isinstance(grid, Grid) and self._copies(table.type.plain):
            return "hex" if grid.has_hexes else "square"
        return "disc"

    def _markers(self, table: Table, words: str, count: int) -> list[Token]:
        """Alike, but for each player's colour if the state is theirs."""
        seats = self._looks(PLAYER) if _is_owned(table) else [Look("", PLAIN)]
        return [_token(Look(f"{words}\n{seat.label}".strip(), seat.colour), count) for seat in seats]

    def _pawns(self, table: Table, words: str) -> list[Token]:
        """One for each entry, named for it."""
        found = []
        for index in table.indices[:_MOST_OF_A_KIND]:
            entry = list(zip(index, (axis.type for axis in table.axes), strict=True))
            names = [tell_value(self._parts, value, type) for value, type in entry]
            looks = [self._looks(type)[value] for value, type in entry if type.form == "named"]
            label = "\n".join(filter(None, [words, *names])) or title_of(table.name)
            found.append(_token(Look(label, looks[0].colour if looks else PLAIN), 1))
        return found

    def _looks(self, type: Type) -> list[Look]:
        values = range(len(self._parts.members(type.name)))
        return [piece_look(self._parts, type.name, value) for value in values]

    def _copies(self, type: Type) -> list[int]:
        """Nothing, unless it is a type of card."""
        kind = self._game.kinds.get(type.name)
        return list(self._parts.attribute(type.name, "copies")) if kind and kind.is_cards else []

    def _is_a_place(self, type: Type) -> bool:
        kind = self._game.kinds.get(type.name)
        return kind is not None and (kind.is_board or bool(self._game.board_of(type.name)))

    def _is_a_piece(self, type: Type) -> bool:
        kind = self._game.kinds.get(type.name)
        is_listed = kind is not None and isinstance(kind.node, n.Members)
        return type == PLAYER or (is_listed and not self._is_a_place(type))


def _token(look: Look, count: int) -> Token:
    return Token(look.label, look.colour, look.ink, count)


def _is_owned(table: Table) -> bool:
    return any(axis.type == PLAYER for axis in table.axes)


def _track(shape: Scalar) -> list[list[str]]:
    """One row of spaces, or for a long range a row for each digit."""
    if shape.high - shape.low <= _LONGEST_TRACK:
        return [[str(value) for value in range(shape.low, shape.high + 1)]] * (shape.high > shape.low)
    if shape.high > 9999 or shape.low < -999:
        return []
    top = 10 ** (len(str(max(shape.high, -shape.low))) - 1)
    units = [unit for unit in (100, 10, 1) if unit < top]
    highest = range(shape.low // top * top, shape.high + 1, top)
    return [list(map(str, row)) for row in (highest, *(range(0, 10 * unit, unit) for unit in units))]
