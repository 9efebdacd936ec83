"""Tells comparisons that say how many there are of something."""

from abc import abstractmethod

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.grammar import MASS_NOUNS, Phrase, is_plural, one, plural, unmarked
from rulecheck.publish.english.predicates import Predicates
from rulecheck.publish.english.wordings import sentence_of
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

_COUNTED = {"<": "fewer than", "<=": "at most", ">": "more than", ">=": "at least"}
_COUNTED |= {"==": "exactly", "!=": "more or fewer than"}
_IS_EMPTY: dict[tuple[str, str | None], bool] = {
    **dict.fromkeys([("==", "0"), ("<", "1"), ("<=", "0")], True),
    **dict.fromkeys([(">", "0"), ("!=", "0"), (">=", "1")], False),
}


def _there_is(item: str, truth: bool) -> str:
    return f"there is {one(item) if truth else f'no {item}'}"


class Counts(Predicates):
    @abstractmethod
    def possession(self, items: n.Expr, wanted: n.Expr, truth: bool) -> str: ...

    def emptiness(self, collection: n.Expr, truth: bool) -> str:
        if isinstance(collection, n.Binary) and collection.operator == "-":
            return self.possession(collection.right, collection.left, truth)
        if self.game.is_built_in(collection, "winners"):
            return "nobody has won" if truth else "somebody has won"
        told = self.thing(collection)
        if not told.is_plural:
            return f"{told.does('is', truth)} empty"
        if holding := self._holding(collection):
            return f"{holding[0].does('has')} {'no' if truth else 'some'} {holding[1]}"
        return f"there are {'no' if truth else 'some'} {self._after_a_number(collection)}"

    def _after_a_number(self, collection: n.Expr) -> str:
        """Words that can follow `no` or a number."""
        words = self.contents(collection)
        is_owned = words == self.thing(collection).words
        return f"{plural(self.piece(collection))} among {words}" if is_owned else words

    def _holding(self, collection: n.Expr) -> tuple[Phrase, str] | None:
        """The player and the things, for a collection such as `keys[p]`."""
        symbol = self.symbol(collection)
        given = (
            collection.indices if isinstance(collection, n.Index) else getattr(collection, "arguments", [])
        )
        if (
            not symbol
            or symbol.role in (Role.BUILT_IN, Role.RULE)
            or sentence_of(symbol)
            or [self.type(part) for part in given] != [PLAYER]
        ):
            return None
        return (self.thing(given[0]), self.noun(symbol)) if self.is_heap(symbol) else None

    def counted(self, left: n.Expr, operator: str, right: n.Expr) -> str:
        """Such as `the deck holds at least 2 cards` or `you have 3 coins`. Empty if it counts nothing."""
        figure, symbol = self.figure(right), self.symbol(left)
        if not figure:
            return ""
        bound, is_zero = _COUNTED[operator], figure == "0" and operator in ("==", ">")
        there = f"there {'is' if figure == '1' else 'are'} {bound}"
        if isinstance(left, n.Comprehension) and left.function and left.function.word == "count":
            if left.clauses[1:]:
                return ""
            item = self.item(left.clauses[0], figure != "1" and not is_zero)
            return _there_is(item, operator == ">") if is_zero else f"{there} {figure} {item}"
        if is_zero and (zones := self._sized(left))[1:]:
            pieces, places = {self.piece(zone) for zone in zones}, (self.thing(zone).closed for zone in zones)
            piece = pieces.pop() if len(pieces) == 1 else "piece"
            return _there_is(f"{piece} in {listing(places, 'or')}", operator == ">")
        if isinstance(left, n.Apply) and self.game.is_built_in(left, "size"):
            return self._size(self.settled(left.arguments[0]), operator, right)
        if symbol and symbol.name == "players":
            return f"{there} {self.amount(right, 'player')}"
        if symbol and isinstance(left, n.Name) and self._is_stock(symbol):
            opening, counting = "there are", there
        elif symbol and isinstance(left, n.Index) and self.is_tally(symbol):
            opening = self.thing(left.indices[0]).does("has")
            counting = f"{opening} {bound}"
        else:
            return ""
        noun = words_of(symbol.name)
        counting = counting.replace("fewer", "less") if noun in MASS_NOUNS else counting
        if is_zero:
            return f"{opening} {'no' if operator == '==' else 'some'} {noun}"
        return f"{counting} {self.amount(right, noun)}"

    def _size(self, items: n.Expr, operator: str, right: n.Expr) -> str:
        figure, bound, told = self.figure(right), _COUNTED[operator], self.thing(items)
        if (operator, figure) in _IS_EMPTY:
            return self.emptiness(items, _IS_EMPTY[operator, figure])
        if holding := self._holding(items):
            return f"{holding[0].does('has')} {bound} {self.amount(right, holding[1])}"
        symbol = self.symbol(items) if isinstance(items, n.Name) else None
        is_zone, noun = self.role(items) is Role.ZONE, unmarked(told.words).removeprefix("the ")
        is_heap = symbol and not symbol.axes and not sentence_of(symbol) and told.words.startswith("the ")
        if (
            symbol
            and is_heap
            and is_plural(noun)
            and (not is_zone or noun.endswith(plural(self.piece(items))))
        ):
            number, counted = self.amount(right, noun).split(" ", 1)
            return f"there {'is' if figure == '1' else 'are'} {bound} {number} {self.mark(symbol, counted)}"
        whole = " in all" if symbol and symbol.axes else ""
        return (
            f"{told.does('holds')} {bound} {self.amount(right, self.piece(items))}{whole}" if is_zone else ""
        )

    def _sized(self, total: n.Expr) -> list[n.Expr]:
        """The zones, if it adds up their sizes and nothing else."""
        sizes = self.sides(total, "+")
        zones = [
            size.arguments[0]
            for size in sizes
            if isinstance(size, n.Apply) and self.game.is_built_in(size, "size")
        ]
        return (
            zones if len(zones) == len(sizes) and all(self.role(zone) is Role.ZONE for zone in zones) else []
        )

    def _is_stock(self, symbol: Symbol) -> bool:
        """Whether it counts something that the table has, like `hints`."""
        is_number = (
            symbol.role is Role.STATE and symbol.type.form == "number" and symbol not in self.stand_ins
        )
        return is_number and not symbol.axes and is_plural(words_of(symbol.name))

    def is_tally(self, symbol: Symbol) -> bool:
        """Whether it counts something that each player has, like `coins`."""
        is_number, words = symbol.role is Role.STATE and symbol.type.form == "number", words_of(symbol.name)
        # One does not "gain a bond made".
        is_stuff = words in MASS_NOUNS or (is_plural(words) and is_plural(words.rpartition(" ")[2]))
        return is_number and symbol.axes == [PLAYER] and is_stuff
