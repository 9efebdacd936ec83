"""Tells values as noun phrases."""

import re
from abc import abstractmethod
from dataclasses import replace

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role, Symbol
from rulecheck.meaning.purity import does_something
from rulecheck.publish.english.grammar import (
    MASS_NOUNS,
    YOU,
    Phrase,
    is_plural,
    is_possession,
    plural,
    several,
    singular,
    unmarked,
)
from rulecheck.publish.english.naming import die_noun, named, noun_of, range_of
from rulecheck.publish.english.places import is_pawn
from rulecheck.publish.english.speaker import FIGURE, Speaker
from rulecheck.publish.english.wordings import worded
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_OPERATORS = {"+": ("plus", 1), "-": ("minus", 1), "*": ("times", 2)}
_LONGEST_COUNT = 6
_WORKING_OUT = (
    "find",
    "count",
    "get",
    "work",
    "compute",
    "calculate",
    "add",
    "pick",
    "choose",
    "look",
    "search",
)


class Things(Speaker):
    @abstractmethod
    def gathered(self, expr: n.Comprehension) -> Phrase: ...

    @abstractmethod
    def built_in(self, name: str, call: n.Apply) -> Phrase: ...

    def thing(self, expr: n.Expr) -> Phrase:
        expr = self.settled(expr)
        symbol = self.symbol(expr)
        if figure := self.figure(expr):
            return Phrase(figure)
        if isinstance(expr, n.Apply) and expr.span.text in self.just_named:
            return self.just_named[expr.span.text]
        if symbol and symbol.role is Role.RULE and isinstance(expr, n.Apply):
            if self.is_named_for_result(symbol):
                return self.applied(symbol, expr) if expr.arguments else self.name(symbol)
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
                operand = self.bracketed(expr.operand, 3)
                return Phrase(f"-{operand}" if operand.isdecimal() else f"minus {operand}")
            case n.Binary():
                return self.arithmetic(expr)
            case n.Conditional():
                return self._alternatives(expr)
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

    def is_pawn(self, expr: n.Expr) -> bool:
        symbol = self.symbol(expr)
        return symbol is not None and symbol not in self.stand_ins and is_pawn(self.game, symbol)

    def place(self, expr: n.Expr) -> Phrase:
        """As `thing`, but for a pawn it is where that stands."""
        told = self.thing(expr)
        return told.owning(noun_of(self.game, self.type(expr))) if self.is_pawn(expr) else told

    def cases(self, expr: n.Expr) -> tuple[list[tuple[n.Expr, n.Expr]], n.Expr]:
        """Each condition of a chain of `if` and `else` with its value, and the last value."""
        found = []
        while isinstance(expr := self.settled(expr), n.Conditional):
            found.append((expr.condition, expr.then))
            expr = expr.otherwise
        return found, expr

    def _alternatives(self, expr: n.Conditional) -> Phrase:
        cases, last = self.cases(expr)
        told = [
            f"{self.thing(value).closed} if {self.condition(test, len(cases) > 1)}" for test, value in cases
        ]
        ending = ", and otherwise" if len(cases) == 1 else "; otherwise"
        return Phrase(f"{'; if not, '.join(told)}{ending} {self.thing(last)}", is_closed=False)

    def condition(self, test: n.Expr, is_fenced: bool) -> str:
        """It needs no brackets between semicolons, or if it has no comma of its own."""
        told = self.fact(test)
        return told.words if ";" not in told.words and (is_fenced or "," not in told.words) else told.closed

    def is_named_for_result(self, rule: Symbol) -> bool:
        """Whether it only works something out, and has a name such as `first_player`."""
        is_deed = words_of(rule.name).partition(" ")[0] in _WORKING_OUT or does_something(self.game, rule)
        return not is_deed and rule.type != BOOL

    def name(self, symbol: Symbol) -> Phrase:
        if symbol in self.stand_ins or symbol in self.locals:
            return self.stand_ins.get(symbol) or self.locals[symbol].again
        if symbol.type != BOOL and not symbol.parameters and (own := worded(self, symbol, [])):
            return own
        if symbol.role in (Role.MEMBER, Role.CELL):
            return Phrase(self.label(symbol))
        if symbol.role is Role.DIE:
            return Phrase(f"the faces of the {self.mark(symbol, die_noun(symbol.name))}", is_plural=True)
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
        noun = named(self.game, symbol.name, symbol.type)
        is_held = symbol.role is Role.STATE and symbol.type.plain == PLAYER and not symbol.axes
        return f"{noun} holder" if is_held and is_possession(noun) else noun

    def is_owned_piece(self, state: Symbol) -> bool:
        """Whether it says whose piece is on each place, as `road[Path]: Player?` does."""
        return state.type.plain == PLAYER and len(state.axes) == 1 and is_possession(words_of(state.name))

    def amount(self, count: n.Expr, noun: str) -> str:
        """Such as `3 cards`."""
        figure = self.figure(count)
        if noun in MASS_NOUNS:
            return f"{figure} {noun}" if figure else f"as much {noun} as {self.thing(count).closed}"
        if figure and self.may_be_one(figure) and plural(noun) == f"{singular(noun)}s":
            return f"{figure} {singular(noun)}(s)"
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

    def so_many(self, subsets: n.Apply) -> str:
        """Such as `1 to 3 cards`. Without the brackets, long words would run into the noun."""
        items, sizes = subsets.arguments
        span, noun = self.between(sizes) or "some", self.piece(items)
        if isinstance(sizes, n.Binary) and not (self.figure(sizes.left) and self.figure(sizes.right)):
            if sizes.left.span.text == sizes.right.span.text:
                return self.amount(sizes.left, noun)
            if self.figure(sizes.left) == "0" and sizes.right.span.text == f"size({items.span.text})":
                return f"any number of {plural(noun)}"
            if self.figure(sizes.left) == "0":
                return f"up to {self.amount(sizes.right, noun)}"
            return several(f"({span})" if len(span.split()) > _LONGEST_COUNT else span, noun)
        return several(span, noun)

    def given(self, arguments: list[n.Expr]) -> str:
        return listing(
            f"({self.thing(argument)})"
            if isinstance(argument, n.Listed) and len(argument.items) > 1 and len(arguments) > 1
            else self.bracketed(argument, 3 if self.type(argument).form == "number" else 0)
            for argument in arguments
        )

    def operand(self, expr: n.Expr) -> Phrase:
        told = self.thing(expr)
        is_sum = self.type(expr).form == "number" and self.bracketed(expr, 3) != told.words
        return replace(told, is_closed=False) if is_sum else told

    def bracketed(self, expr: n.Expr, level: int) -> str:
        expr = self.settled(expr)
        told = self.thing(expr)
        is_loose = isinstance(expr, n.Binary) and _OPERATORS.get(expr.operator, ("", 0))[1] < level
        is_loose = is_loose and not self.figure(expr)
        return f"({told})" if is_loose else told.closed

    def arithmetic(self, expr: n.Binary) -> Phrase:
        if expr.operator == "..":
            return Phrase(f"the numbers from {self.between(expr)}", is_plural=True)
        if expr.operator in ("/", "mod"):
            left, right = self.bracketed(expr.left, 3), self.bracketed(expr.right, 3)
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
        left, right = self.bracketed(expr.left, level), self.bracketed(expr.right, level + 1)
        if self.type(expr).form != "many":
            idle = "1" if word == "times" else "0"
            if right == idle or (left == idle and word != "minus"):
                return Phrase(left if right == idle else right)
            return Phrase(f"{left} {word} {right}")
        if word == "minus":
            return Phrase(f"{left} without {right}", is_plural=True)
        parts = listing(self.bracketed(part, 2) for part in self._joined(expr))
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
        many = self.bracketed(count, 3)
        if isinstance(count, n.Attribute) and isinstance(piece, n.Attribute):
            is_shared = count.owner.span.text == piece.owner.span.text and self.type(count.owner) != PLAYER
            many = many.replace(f"{self.thing(count.owner)}'s ", "its ", is_shared)
        return Phrase(f"as {'much' if told in MASS_NOUNS else 'many'} {told} as {many}", is_plural=True)

    def _item_of(self, items: n.Expr, position: n.Expr) -> Phrase:
        told, place = self.thing(items), self.thing(position)
        if self.type(position).plain.form != "number":
            return Phrase(f"{told.closed} for {place.closed}")
        listed = f"the list ({told})" if isinstance(items, n.Listed) else told.closed
        if self.figure(position):
            return Phrase(f"entry {place} of {listed}")
        return Phrase(f"the entry in {listed} for {self.bracketed(position, 3)}")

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
        noun = f"{noun_of(self.game, type)} {word.upper()}" if len(word) == 1 else noun
        return owner.owning(noun, is_plural(noun))

    def _card_type(self, copy: n.Expr) -> str:
        return self.game.as_card(self.type(copy).plain).name

    def is_this(self, symbol: Symbol) -> bool:
        """Whether it is the card that an effect is written on."""
        return any(symbol is each.this for abilities in self.game.abilities.values() for each in abilities)

    def _entry(self, symbol: Symbol, indices: list[n.Expr]) -> Phrase:
        first, noun = self.place(indices[0]), self.noun(symbol)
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
        if own := worded(self, symbol, arguments):
            return own
        if symbol.role is Role.BUILT_IN:
            return self.built_in(symbol.name, call)
        if isinstance(symbol.node, n.Grid):
            column, row = (self.thing(argument) for argument in arguments)
            where = (_numbered("column", column), _numbered("row", row))
            return Phrase(f"the {words_of(symbol.name)} in {where[0]} and {where[1]}")
        noun = named(self.game, re.sub(r"(?<=.)_(of|at|in|on|for)$", "", symbol.name), symbol.type)
        marked, first = self.mark(symbol, noun), self.thing(arguments[0])
        if symbol.parameters[0].type.plain != PLAYER:
            return Phrase(
                f"the {marked} {'for' if arguments[1:] else 'of'} {self.given(arguments)}", is_plural(noun)
            )
        owned = first.owning(marked, is_plural(noun))
        return replace(owned, words=f"{owned} for {self.given(arguments[1:])}") if arguments[1:] else owned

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
            if symbol and symbol.role is Role.DEFINE and not told.words.startswith("the "):
                return told.words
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
    if number.words.endswith(f"'s {word}") and not re.search(" (plus|minus|times) ", number.words):
        return number.words
    is_figure = unmarked(number.words) == FIGURE or number.words.isdecimal()
    return f"{word} {number}" if is_figure else f"the {word} given by {number.closed}"
