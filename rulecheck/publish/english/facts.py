"""Tells conditions as clauses."""

import re
from abc import abstractmethod
from itertools import takewhile

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role
from rulecheck.publish.english.counts import Counts
from rulecheck.publish.english.grammar import VERBS, YOU, Phrase, one, unmarked
from rulecheck.publish.english.naming import named, noun_of
from rulecheck.publish.english.predicates import arguments_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_DENIED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_COMPARED = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_ENDINGS = {
    "ended": ("the game is over", "the game is not over"),
    "lost": ("everybody has lost", "the game is not lost"),
}


def _denial(expr: n.Expr) -> n.Expr:
    return n.Unary(expr.span, "not", expr)


class Facts(Counts):
    @abstractmethod
    def verdict(self, call: n.Apply, truth: bool, subject: str) -> str: ...

    def fact(self, expr: n.Expr, truth: bool = True) -> Phrase:
        expr = self.settled(expr)
        match expr:
            case n.Literal():
                return Phrase("this is always so" if bool(expr.value) == truth else "this is never so")
            case n.Unary():
                return self.fact(expr.operand, not truth)
            case n.Binary(operator="or") if listed := self.one_of(expr):
                return Phrase(self._among(self.thing(listed[0]), listed[1], truth))
            case n.Binary(operator="and" | "or"):
                return self._joined_facts(expr, truth)
            case n.Binary(operator="in"):
                return Phrase(self._membership(expr.left, expr.right, truth))
            case n.Binary(operator="has"):
                return Phrase(self.possession(expr.left, expr.right, truth))
            case n.Binary():
                return self._comparison(expr, expr.operator if truth else _DENIED[expr.operator])
            case n.Conditional():
                return self._by_cases(expr, truth)
            case n.Comprehension(function=n.Name(word="any" | "all")):
                return self.quantified(expr, truth)
            case n.Comprehension():
                return Phrase(f"{self.gathered(expr).closed} is {'yes' if truth else 'no'}")
            case n.Attribute():
                return self.predicate(None, expr.name.word, [expr.owner], truth)
            case n.Apply() if self.game.is_built_in(expr, "before"):
                return Phrase(f"one step earlier, {self.fact(expr.arguments[0], truth)}", is_closed=False)
            case n.Apply() if self.game.is_built_in(expr, "after"):
                return self.supposing(expr, self.fact(expr.arguments[1], truth))
        if self.game.list_and_position(expr) or self.team_member(expr) or self.game.is_built_in(expr, "top"):
            return Phrase(f"{self.thing(expr).closed} is {'yes' if truth else 'no'}")
        symbol = self.symbol(expr)
        assert symbol
        if isinstance(expr, n.Apply) and self.game.function(expr):
            told = self.applied(symbol, expr)
            return told if truth else Phrase(f"it is not so that {told}", is_closed=False)
        if symbol.role is Role.BUILT_IN:
            return Phrase(_ENDINGS[symbol.name][not truth])
        if symbol.role is Role.SETTING:
            return Phrase(f"the {self.own_words(symbol)} option is {'on' if truth else 'off'}")
        if symbol in self.stand_ins:
            return Phrase(f"{self.name(symbol)} is {'yes' if truth else 'no'}")
        if deed := self.deed(expr):
            given = f" for {self.given(deed.arguments)}" if deed.arguments else ""
            return Phrase(self.verdict(deed, truth, f"{self.title(symbol)}{given}"))
        if formula := self.formula_for(expr):
            with self.given_to(expr):
                return self.fact(formula, truth)
        return self.predicate(symbol, symbol.name, arguments_of(expr), truth)

    def _by_cases(self, expr: n.Conditional, truth: bool) -> Phrase:
        cases, last = self.cases(expr)
        outcomes = ((test, value if truth else _denial(value)) for test, value in cases)
        told = "; if not, and ".join(
            f"if {self.condition(test, True)}, then {self.condition(value, True)}" for test, value in outcomes
        )
        rest = "" if self.known(last) is truth else f"; otherwise {self.fact(last, truth)}"
        return Phrase(told + rest, is_closed=False)

    def claim(self, expr: n.Expr) -> Phrase:
        """A fact that is a whole sentence, so that the settings which excuse it can open with `unless`."""
        sides = self.sides(expr, "or")
        exceptions = list(takewhile(self._is_about_settings, sides))
        if exceptions and len(sides) == len(exceptions) + 1:
            unless = " or ".join(self.fact(side).closed for side in exceptions)
            return Phrase(f"unless {unless}, {self._implication(sides[-1])}", is_closed=False)
        return self._implication(expr)

    def _implication(self, expr: n.Expr) -> Phrase:
        """Tells `not a or b` as `if a, then b`."""
        sides = self.sides(expr, "or")
        if len(sides) != 2 or not isinstance(sides[0], n.Unary) or isinstance(sides[1], n.Unary):
            return self.fact(expr)
        return Phrase(f"if {self.fact(sides[0].operand).closed}, then {self.fact(sides[1])}", is_closed=False)

    def _is_about_settings(self, expr: n.Expr) -> bool:
        roles = {self.role(node) for node in expr.walk()} - {None, Role.MEMBER, Role.CONSTANT}
        return roles <= {Role.SETTING} and bool(self.variants.settings_behind(expr))

    def _joined_facts(self, expr: n.Binary, truth: bool) -> Phrase:
        sides = self.sides(expr, expr.operator)
        is_and = (expr.operator == "and") == truth
        parts = []
        for side in sides:
            told = self._implication(side) if truth else self.fact(side, truth)
            inner = self.settled(side.operand if isinstance(side, n.Unary) else side)
            is_compound = isinstance(inner, n.Binary) and inner.operator in ("and", "or")
            is_compound = (is_compound and not self.one_of(inner)) or ";" in told.words
            parts.append(f"({told})" if is_compound else told.words if side is sides[-1] else told.closed)
        joiner, parts = "and" if is_and else "or", self._sharing_a_subject(sides, parts)
        is_long = len(parts) > 2 or sum(map(len, parts)) > 70
        words = f"{', '.join(parts[:-1])}{',' if is_long else ''} {joiner} {parts[-1]}"
        return Phrase(words, is_closed=False)

    def _sharing_a_subject(self, sides: list[n.Expr], parts: list[str]) -> list[str]:
        """Such as `the cell is empty and has no wave`."""
        for symbol in (self.game.meanings.get(node) for node in sides[0].walk()):
            opening = f"{self.name(symbol)} " if symbol and symbol in self.locals else None
            rests = [part.removeprefix(opening) for part in parts if opening and part.startswith(opening)]
            is_gap = opening is not None and len(opening) == 2
            is_shared = len(rests) == len(parts) and all(
                re.match(rf"({VERBS})\b", unmarked(r)) for r in rests
            )
            if (
                is_shared
                and not is_gap
                and not any(re.search(" (that|whose|who|which) [a-z]+ ", p) for p in rests[:-1])
            ):
                return [parts[0], *rests[1:]]
        return parts

    def _among(self, subject: Phrase, values: list[n.Expr], truth: bool) -> str:
        names = [self.thing(value).closed for value in values]
        if truth or len(names) == 1:
            return f"{subject.does('is', truth)} {listing(names, 'or')}"
        return f"{subject.does('is')} neither {' nor '.join(names)}"

    def _membership(self, item: n.Expr, items: n.Expr, truth: bool) -> str:
        told, items = self.thing(item), self.settled(items)
        if isinstance(items, n.Listed) and items.items and self.type(item).form != "many":
            return self._among(told, items.items, truth)
        if span := self.between(items):
            return f"{told.does('is', truth)} from {span}"
        if isinstance(items, n.Apply) and self.game.is_built_in(items, "neighbours"):
            return f"{told.does('is', truth)} next to {self.thing(items.arguments[0]).closed}"
        if isinstance(items, n.Apply) and self.game.is_built_in(items, "edge"):
            return f"{told.does('is', truth)} {self.on_edge(items)}"
        if isinstance(items, n.Attribute) and self.is_ends(items):
            return f"{told.does('is', truth)} an end of {self.thing(items.owner).closed}"
        group = self.thing(items)
        if self.is_subject(items):
            return f"{group.does('includes', truth)} {told.closed}"
        is_place = self.role(items) is Role.ZONE or not group.is_plural
        return f"{told.does('is', truth)} {'in' if is_place else 'among'} {group.closed}"

    def possession(self, items: n.Expr, wanted: n.Expr, truth: bool) -> str:
        if self.type(wanted).form != "many":
            return self._membership(wanted, items, truth)
        verb = "holds" if self.role(items) is Role.ZONE else "includes"
        extent = "at least" if self.is_counted_out(wanted) else "all of"
        return f"{self.thing(items).does(verb, truth)} {extent} {self.thing(wanted).closed}"

    def _comparison(self, expr: n.Binary, operator: str) -> Phrase:
        left, right = self.settled(expr.left), self.settled(expr.right)
        if right in self.game.pictures:
            assert isinstance(left, n.Name)
            board = self.name(self.game.meanings[left])
            return Phrase(f"{board.does('matches', operator == '==')} the picture {self.rows(right)}")
        if operator in ("==", "!="):
            if (player := self.team_member(left)) and (rival := self.team_member(right)):
                is_on = self.thing(player).does("is", operator == "==")
                return Phrase(f"{is_on} on {self.thing(rival).owning('team')}")
            if BOOL == self.type(left) == self.type(right):
                return self._equivalence(left, right, operator == "==")
            if words := self._equality(left, right, operator == "=="):
                return Phrase(words)
        if words := self.counted(left, operator, right):
            is_open = isinstance(left, n.Comprehension) and bool(re.search(" (and|or|which) ", words))
            return Phrase(words, is_closed=not is_open)
        first, second = (self.thing(side) for side in (left, right))
        # With its value in place of its name, a setting would give "if 1 is 3".
        if isinstance(left, n.Name) and self.figure(left) and self.figure(right):
            first = self.name(self.game.meanings[left])
        elif isinstance(left, n.Binary) and self.figure(left) and self.figure(right):
            first = self.arithmetic(left)
        subject = (
            Phrase(first.words, first.is_plural) if not first.is_closed and "," not in first.words else first
        )
        if isinstance(right, n.Conditional):
            second = Phrase(second.closed)
        if operator in _COMPARED:
            return Phrase(f"{subject.does('is')} {_COMPARED[operator]} {second}", is_closed=second.is_closed)
        is_listed = isinstance(right, n.Listed)
        if self.type(left).form == "many" and self.role(left) is Role.ZONE and is_listed:
            return Phrase(f"{subject.does('holds', operator == '==')} just {second}")
        links = {
            "many": "" if is_listed else "the same as ",
            "number": "" if self.figure(right) else "equal to ",
        }
        link = "" if isinstance(right, n.Literal) else links.get(self.type(left).plain.form, "")
        link = "on " if (self.role(left), self.role(right)) == (Role.STATE, Role.CELL) else link
        return Phrase(f"{subject.does('is', operator == '==')} {link}{second}", is_closed=second.is_closed)

    def _equivalence(self, left: n.Expr, right: n.Expr, truth: bool) -> Phrase:
        for side, other in ((right, left), (left, right)):
            if (known := self.known(side)) is not None:
                return self.fact(other, known == truth)
        return Phrase(
            f"{self.fact(left).closed} exactly when {self.fact(right, truth).closed}", is_closed=False
        )

    def _equality(self, left: n.Expr, right: n.Expr, truth: bool) -> str:
        symbol, other = self.symbol(left), self.symbol(right)
        is_none = isinstance(right, n.Literal) and right.value is None
        if symbol and isinstance(symbol.node, n.Ruling) and other and other.role is Role.MEMBER:
            reading = self.mark(symbol, self.label(other))
            return f"the reading “{reading}” {'is' if truth else 'is not'} in use"
        if self.game.is_built_in(left, "winners") and isinstance(right, n.Listed) and len(right.items) == 1:
            return f"{self.thing(right.items[0]).does('is', truth)} the only winner"
        if is_none and isinstance(left, n.Apply) and self.game.is_built_in(left, "distance"):
            start, end = (self.thing(place).closed for place in left.arguments)
            return f"there is {'no' if truth else 'a'} way from {start} to {end}"
        if isinstance(right, n.Listed) and not right.items:
            return self.emptiness(left, truth)
        is_owner = isinstance(left, n.Attribute) and left.name.word == "owner" and self.type(right) == PLAYER
        copy = left.owner if is_owner and isinstance(left, n.Attribute) and self.thing(left) != YOU else None
        if copy and self.game.copies_in(self.type(copy)):
            return f"{self.thing(copy).does('belongs', truth)} to {self.thing(right).closed}"
        if standing := "" if is_none else self._standing(left, right, truth):
            return standing
        if isinstance(left, n.Index) and symbol and len(symbol.axes) == 1:
            owner = self.place(left.indices[0])
            if self.is_board(symbol):
                if is_none:
                    return f"{owner.does('is', truth)} empty"
                if isinstance(right, n.Index) and other is symbol:
                    return f"{owner.does('holds', truth)} the same as {self.place(right.indices[0]).closed}"
                if self.is_pawn(left.indices[0]):
                    return f"{self.thing(left.indices[0]).does('is', truth)} on {self.piece_of(right)}"
                return f"{owner.does('holds', truth)} {self.piece_of(right)}"
            if self.is_owned_piece(symbol) and self.type(right) == PLAYER:
                piece = self.thing(right).owning(self.mark(symbol, self.noun(symbol)))
                return f"{owner.does('has', truth)} {piece}"
            if is_none:
                noun = self.noun(symbol)
                held = f"{'no' if truth else one(noun).split()[0]} {self.mark(symbol, noun)}"
                is_owned = symbol.axes[0].form == "named"
                return f"{owner.does('has')} {held}" if is_owned else f"there is {held} for {owner.closed}"
        if is_none and isinstance(left, n.Attribute) and not self.symbol(left) and len(left.name.word) > 1:
            noun = named(self.game, left.name.word, self.type(left))
            return f"{self.thing(left.owner).does('has')} {f'no {noun}' if truth else one(noun)}"
        if (
            is_none
            and (told := self.thing(left)).words.startswith("the ")
            and isinstance(left, n.Name | n.Apply)
            and not self.game.is_built_in(left, "after")
        ):
            noun = told.words[4:]
            such = "such " * (noun == noun_of(self.game, self.type(left)))
            return f"there is {f'no {such}' if truth else f'{such}{one(unmarked(noun)).split()[0]} '}{noun}"
        return ""

    def _standing(self, left: n.Expr, right: n.Expr, truth: bool) -> str:
        """Empty unless it says where a pawn is."""
        if not self.is_pawn(left):
            is_about = self.is_pawn(right)
            return f"{self.thing(left).does('is', truth)} {self.place(right).closed}" if is_about else ""
        same = f"the same {noun_of(self.game, self.type(left))} as " * self.is_pawn(right)
        return f"{self.thing(left).does('is', truth)} on {same}{self.thing(right).closed}"

    def piece_of(self, value: n.Expr) -> str:
        told = self.thing(value)
        if (
            isinstance(value, n.Index)
            and self.is_board(self.symbol(value))
            and self.type(value).plain == PLAYER
        ):
            return f"the piece on {self.thing(value.indices[0]).closed}"
        return told.owning("piece").words if self.type(value).plain == PLAYER else told.closed

    def rows(self, picture: n.Expr) -> str:
        """Top row first."""
        told = (
            ", ".join("empty" if word.span.text == "." else self.thing(word).words for word in row)
            for row in self.game.pictures[picture]
        )
        return f"({' / '.join(told)})"
