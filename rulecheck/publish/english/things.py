"""Tells values as noun phrases."""

from abc import abstractmethod
from dataclasses import replace

from rulecheck.built_ins import FUNCTIONS
from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.grammar import YOU, Phrase, is_plural, plural, several
from rulecheck.publish.english.naming import named, noun_of, range_of
from rulecheck.publish.english.speaker import Speaker
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_OPERATORS = {"+": ("plus", 1), "-": ("minus", 1), "*": ("times", 2)}
_LONGEST_COUNT = 6


class Things(Speaker):
    @abstractmethod
    def gathered(self, expr: n.Comprehension) -> Phrase: ...

    def thing(self, expr: n.Expr) -> Phrase:
        expr = self.settled(expr)
        symbol = self.symbol(expr)
        if figure := self.figure(expr):
            return Phrase(figure)
        if symbol and symbol.role is Role.RULE and isinstance(expr, n.Apply):
            given = f" for {self.given(expr.arguments)}" if expr.arguments else ""
            return Phrase(f"the result of “{self.own_words(symbol)}”{given}")
        if isinstance(expr, n.Literal):
            return Phrase("none" if expr.value is None else "yes" if expr.value else "no")
        if found := self.game.list_and_position(expr):
            return self._item_of(*found)
        is_noun_phrase = (
            symbol in self.stand_ins or self.team_member(expr) or self.game.is_built_in(expr, "top")
        )
        if self.type(expr) == BOOL and not is_noun_phrase:
            return Phrase(f"whether {self.fact(expr)}", is_closed=False)
        match expr:
            case n.Unary():
                operand = self._operand(expr.operand, 3)
                return Phrase(f"-{operand}" if operand.isdecimal() else f"minus {operand}")
            case n.Binary():
                return self._arithmetic(expr)
            case n.Conditional():
                then, otherwise = self.thing(expr.then), self.thing(expr.otherwise)
                words = f"{then.closed} if {self.fact(expr.condition).closed}, and otherwise {otherwise}"
                return Phrase(words, is_closed=False)
            case n.Listed():
                items = [self.thing(item) for item in expr.items]
                told = (f"({i})" if self.type(expr).inner.form == "many" else i.closed for i in items)
                return Phrase(listing(told), len(items) > 1 or any(item.is_plural for item in items))
            case n.Comprehension():
                return self.gathered(expr)
            case n.Attribute() if not symbol:
                return self._attribute(expr)
            case n.Index() if symbol:
                return self._entry(symbol, expr.indices)
            case n.Apply() if symbol:
                return self.applied(symbol, expr)
        assert symbol
        return self.name(symbol)

    def name(self, symbol: Symbol) -> Phrase:
        if symbol in self.stand_ins or symbol in self.locals:
            return self.stand_ins.get(symbol) or self.locals[symbol].again
        if symbol.role in (Role.MEMBER, Role.CELL):
            return Phrase(self.label(symbol))
        if symbol.role is Role.DIE:
            return Phrase(f"the faces of the {self.own_words(symbol)}", is_plural=True)
        if symbol.role is Role.TYPE and symbol.type == BOOL:
            return Phrase("yes and no", is_plural=True)
        if symbol.role is Role.TYPE:
            noun = words_of(symbol.name) if symbol.type.form == "number" else noun_of(self.game, symbol.type)
            return Phrase(
                f"all the {self.mark(symbol, plural(noun))}{range_of(self.game, symbol.type)}", True
            )
        if symbol.name == "players":
            return Phrase("the number of players")
        if isinstance(symbol.node, n.Ruling):
            return Phrase(f"the reading of “{self.own_words(symbol)}”")
        noun = self.noun(symbol)
        if symbol.role is Role.ZONE and symbol.axes:
            owners = "the players'" if symbol.axes == [PLAYER] else "all the"
            return Phrase(f"{owners} {self.mark(symbol, plural(noun))}", is_plural=True)
        return Phrase(f"the {self.mark(symbol, noun)}", is_plural(noun))

    def noun(self, symbol: Symbol) -> str:
        return named(self.game, symbol.name, symbol.type)

    def amount(self, count: n.Expr, noun: str) -> str:
        """Such as `3 cards`."""
        figure = self.figure(count)
        return several(figure, noun) if figure else f"as many {plural(noun)} as {self.thing(count).closed}"

    def between(self, sizes: n.Expr) -> str:
        """Such as `1 to 3`."""
        symbol = self.symbol(sizes)
        written = symbol.node.type if symbol and isinstance(symbol.node, n.TypeAlias) else None
        if isinstance(sizes, n.Binary) and sizes.operator == "..":
            ends = sizes.left, sizes.right
        elif isinstance(written, n.NumberType):
            ends = written.low, written.high
        else:
            return ""
        low, high = (self.thing(end).closed for end in ends)
        return low if low == high else f"{low} to {high}"

    def so_many(self, sizes: n.Expr, noun: str) -> str:
        """Such as `1 to 3 cards`. Without the brackets, long words would run into the noun."""
        span = self.between(sizes) or "some"
        return several(f"({span})" if len(span.split()) > _LONGEST_COUNT else span, noun)

    def given(self, arguments: list[n.Expr]) -> str:
        return listing(
            f"({self.thing(argument)})"
            if isinstance(argument, n.Listed) and len(argument.items) > 1 and len(arguments) > 1
            else self._operand(argument, 3 if self.type(argument).form == "number" else 0)
            for argument in arguments
        )

    def _operand(self, expr: n.Expr, level: int) -> str:
        expr = self.settled(expr)
        told = self.thing(expr)
        is_loose = isinstance(expr, n.Binary) and _OPERATORS.get(expr.operator, ("", 0))[1] < level
        return f"({told})" if is_loose else told.closed

    def _arithmetic(self, expr: n.Binary) -> Phrase:
        if expr.operator == "..":
            return Phrase(f"the numbers from {self.between(expr)}", is_plural=True)
        if expr.operator in ("/", "mod"):
            left, right = self._operand(expr.left, 3), self._operand(expr.right, 3)
            if expr.operator == "mod":
                return Phrase(f"the remainder when {left} is divided by {right}")
            return Phrase(
                f"half of {left}, rounded down"
                if right == "2"
                else f"{left} divided by {right}, rounded down",
                is_closed=False,
            )
        if expr.operator == "*" and self.type(expr).form == "many":
            return self._pieces(expr.left, expr.right)
        word, level = _OPERATORS[expr.operator]
        left, right = self._operand(expr.left, level), self._operand(expr.right, level + 1)
        if self.type(expr).form != "many":
            return Phrase(f"{left} {word} {right}")
        if word == "minus":
            return Phrase(f"{left} without {right}", is_plural=True)
        parts = listing(self._operand(part, 2) for part in self._joined(expr))
        return Phrase(parts if self.is_counted_out(expr) else f"{parts} together", is_plural=True)

    def is_counted_out(self, pieces: n.Expr) -> bool:
        """Whether it has the form of `2 wood + 1 stone`."""
        return all(
            isinstance(part, n.Binary) and part.operator == "*" and self.type(part.right).form != "many"
            for part in self._joined(pieces)
        )

    def _pieces(self, count: n.Expr, piece: n.Expr) -> Phrase:
        figure, told = self.figure(count), self.thing(piece).closed
        if self.type(piece).form == "many":
            return Phrase(f"{self.amount(count, 'set')}, each of {told}", is_plural=True, is_closed=False)
        told = told if self.role(piece) is Role.MEMBER else f"of {told}"
        if figure:
            return Phrase(f"{figure} {told}", figure != "1")
        return Phrase(f"as many {told} as {self._operand(count, 3)}", is_plural=True)

    def _item_of(self, items: n.Expr, position: n.Expr) -> Phrase:
        told, place = self.thing(items), self.thing(position)
        if self.type(position).plain.form != "number":
            return Phrase(f"{told.closed} for {place.closed}")
        listed = f"the list ({told})" if isinstance(items, n.Listed) else told.closed
        if self.figure(position):
            return Phrase(f"item {place} of {listed}")
        return Phrase(f"the item of {listed} whose position is {self._operand(position, 3)}")

    def _joined(self, expr: n.Expr) -> list[n.Expr]:
        is_join = isinstance(expr, n.Binary) and expr.operator == "+"
        return [*self._joined(expr.left), expr.right] if isinstance(expr, n.Binary) and is_join else [expr]

    def is_ends(self, expr: n.Attribute) -> bool:
        board = self.game.board_of(self.type(expr.owner).plain.name)
        return expr.name.word == "ends" and board is not None and self.type(expr).inner.name == board

    def _attribute(self, expr: n.Attribute) -> Phrase:
        word, owner, type = expr.name.word, self.thing(expr.owner), self.type(expr)
        kind = self.game.kinds[self.type(expr.owner).plain.name]
        if isinstance(kind.node, n.Pattern) and word not in ("cells", "facing"):
            return owner.owning(f"{word} {'cells' if type.form == 'many' else 'cell'}", type.form == "many")
        if self.is_ends(expr):
            return Phrase(
                f"the {plural(noun_of(self.game, type.inner))} at either end of {owner.closed}", True
            )
        if (
            isinstance(kind.node, n.Zone)
            and word not in self.game.kinds[self._card_type(expr.owner)].attributes
        ):
            symbol = self.symbol(expr.owner)
            if word == "owner" and type == PLAYER and symbol and self.is_this(symbol):
                return YOU
            if word == "card":
                return owner.owning(f"kind of {noun_of(self.game, type)}")
        if word not in kind.attributes:
            return Phrase(f"the number of copies of {owner.closed}")
        noun = "seat number" if kind.name == "Player" else named(self.game, word, type)
        return owner.owning(noun, is_plural(noun))

    def _card_type(self, copy: n.Expr) -> str:
        return self.game.as_card(self.type(copy).plain).name

    def is_this(self, symbol: Symbol) -> bool:
        """Whether it is the card that an effect is written on."""
        return any(symbol is each.this for abilities in self.game.abilities.values() for each in abilities)

    def _entry(self, symbol: Symbol, indices: list[n.Expr]) -> Phrase:
        first, noun = self.thing(indices[0]), self.noun(symbol)
        if self.is_board(symbol):
            piece = "owner of" if symbol.type.plain == PLAYER else f"{noun_of(self.game, symbol.type)} on"
            return Phrase(f"the {piece} {first.closed}")
        marked = self.mark(symbol, noun)
        if symbol.axes[0].form != "named":
            return Phrase(f"the {marked} for {self.given(indices)}", is_plural(noun))
        owned = first.owning(marked, is_plural(noun))
        return replace(owned, words=f"{owned} for {self.given(indices[1:])}") if indices[1:] else owned

    def applied(self, symbol: Symbol, call: n.Apply) -> Phrase:
        arguments = call.arguments
        if symbol.role is Role.BUILT_IN:
            return self._built_in(symbol.name, call)
        if isinstance(symbol.node, n.Grid):
            column, row = (self.thing(argument) for argument in arguments)
            where = (_numbered("column", column), _numbered("row", row))
            return Phrase(f"the {words_of(symbol.name)} in {where[0]} and {where[1]}")
        noun = named(self.game, symbol.name.removesuffix("_of"), symbol.type)
        marked, first = self.mark(symbol, noun), self.thing(arguments[0])
        if symbol.parameters[0].type.plain != PLAYER:
            return Phrase(
                f"the {marked} {'for' if arguments[1:] else 'of'} {self.given(arguments)}", is_plural(noun)
            )
        owned = first.owning(marked, is_plural(noun))
        return replace(owned, words=f"{owned} for {self.given(arguments[1:])}") if arguments[1:] else owned

    def _built_in(self, name: str, call: n.Apply) -> Phrase:
        if name == "picture":
            return Phrase("the picture")
        if name == "after":
            return self.supposing(call, self.thing(call.arguments[1]))
        first, told = call.arguments[0], [self.thing(argument) for argument in call.arguments]
        closed, is_many = [phrase.closed for phrase in told], self.type(call).form == "many"
        match name:
            case "size":
                return Phrase(f"the number of {self.contents(first)}")
            case "top" if call.arguments[1:] and not self.figure(call.arguments[1]):
                return Phrase(
                    f"{self.amount(call.arguments[1], self.piece(first))} from the top of {closed[0]}", True
                )
            case "top":
                pieces = self.amount(call.arguments[1], self.piece(first)) if is_many else self.piece(first)
                return Phrase(f"the top {pieces} of {closed[0]}", is_many)
            case "min" | "max":
                which = {"min": "lower", "max": "higher"}[name]
                return Phrase(f"the {which if len(told) == 2 else which[:-1] + 'st'} of {listing(closed)}")
            case "subsets":
                pieces = self.so_many(call.arguments[1], self.piece(first))
                return Phrase(f"the selections of {pieces} from {closed[0]}", is_plural=True)
            case "lines":
                return Phrase(f"the lines of {self.amount(call.arguments[1], self.piece(first))}", True)
            case "step" | "ray":
                cell = noun_of(self.game, self.type(first))
                is_named = self.role(call.arguments[1]) is Role.MEMBER
                way = (
                    f"to the {closed[1]} of {closed[0]}"
                    if is_named
                    else f"from {closed[0]} along {closed[1]}"
                )
                return Phrase(f"the {plural(cell) if is_many else f'next {cell}'} {way}", is_many)
            case "neighbours":
                return Phrase(f"the {plural(self.piece(call))} next to {closed[0]}", is_plural=True)
            case "links":
                return Phrase(f"the {plural(self.piece(call))} at {closed[0]}", is_plural=True)
            case "link":
                return Phrase(f"the {noun_of(self.game, self.type(call))} between {listing(closed)}")
            case "edge":
                return Phrase(f"the {plural(self.piece(call))} {self.on_edge(call)}", is_plural=True)
            case "directions":
                return Phrase(
                    f"the directions in which {plural(self.piece(first))} have neighbours", is_plural=True
                )
            case "others" if told[0] == YOU:
                return Phrase("the other players", is_plural=True)
            case "abs" if isinstance(first, n.Binary) and first.operator == "-":
                return Phrase(f"the difference between {self.given([first.left, first.right])}")
            case "before":
                return Phrase(f"{self._operand(first, 3)} one step earlier", told[0].is_plural)
        english = FUNCTIONS[name].english
        assert english
        return Phrase(
            english.format(
                *(
                    self._operand(given, 3 if self.type(given).form == "number" else 0)
                    for given in call.arguments
                )
            ),
            is_many,
            "," not in english,
        )

    def on_edge(self, edge: n.Apply) -> str:
        side = self.settled(edge.arguments[1])
        if (
            isinstance(side, n.Conditional)
            and self.role(side.then) is self.role(side.otherwise) is Role.MEMBER
        ):
            then, otherwise = self.thing(side.then), self.thing(side.otherwise)
            return f"on the {then} edge (the {otherwise} edge if {self.fact(side.condition, False)})"
        told = self.thing(side).closed
        return f"on the {told} edge" if self.role(side) is Role.MEMBER else f"on the edge that faces {told}"

    def supposing(self, after: n.Apply, formula: Phrase) -> Phrase:
        """The brackets keep the supposition to the formula, whatever stands around it."""
        call = after.arguments[0]
        assert isinstance(call, n.Apply)
        rule, given = self.game.meanings[call.name], call.arguments
        is_done_by = bool(given) and rule.parameters[0].type == PLAYER
        who, given = (self.thing(given[0]), given[1:]) if is_done_by else (YOU, given)
        title = f"“{self.mark(rule, title_of(rule.name))}”"
        deed = f"{who.closed} first carried out {title}" if is_done_by else f"{title} were first carried out"
        rest = f" with {self.given(given)}" if given else ""
        return Phrase(f"{formula.closed} (supposing that {deed}{rest})", formula.is_plural)

    def contents(self, collection: n.Expr) -> str:
        """Such as `cards in the deck` or `winners`."""
        told, symbol = self.thing(collection), self.symbol(collection)
        if symbol and symbol.role is Role.ZONE and symbol.axes and self.is_heap(symbol):
            return told.words
        if (
            isinstance(collection, n.Comprehension)
            and collection.function
            and collection.function.word == "reach"
        ):
            return f"{plural(self.piece(collection))} among {told.closed}"
        if told.is_plural and not (symbol and symbol.role is Role.ZONE and not self.is_heap(symbol)):
            if symbol and symbol.role is Role.TYPE:
                is_cards = (kind := self.game.kinds.get(symbol.name)) and kind.is_cards
                return (
                    f"kinds of {self.piece(collection)}" if is_cards else told.words.removeprefix("all the ")
                )
            if (
                told.words.startswith("the ")
                and "'" not in told.words
                and not isinstance(collection, n.Binary)
            ):
                return told.words.removeprefix("the ")
        return f"{plural(self.piece(collection))} in {told.closed}"

    def is_heap(self, zone: Symbol) -> bool:
        """Whether the zone is named for what it holds, like `discards`."""
        return is_plural(self.noun(zone))


def _numbered(word: str, number: Phrase) -> str:
    if number.words in (f"the {word}", f"that {word}"):
        return f"that {word}"
    if number.words.endswith(f"'s {word}"):
        return number.words
    return f"{word} {number}" if number.words.isdecimal() else f"the {word} given by {number.closed}"
