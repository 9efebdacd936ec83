"""Tells conditions as clauses."""

import re
from itertools import takewhile

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.grammar import MODALS, YOU, Phrase, is_noun, is_plural, one, unmarked
from rulecheck.publish.english.loops import Loops
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_DENIED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_COMPARED = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_COUNTED = {**_COMPARED, "<": "fewer than", "==": "exactly", "!=": "more or fewer than"}
_VERBS = ("is", "are", "was", "has", "have", *MODALS)
_TAKES_AN_OBJECT = re.compile(r"\b(all|of|to|with|from|in|at|by|than|between|beside|near)$")
_ENDINGS = {
    "ended": ("the game is over", "the game is not over"),
    "lost": ("everybody has lost", "the game is not lost"),
}


class Facts(Loops):
    def fact(self, expr: n.Expr, truth: bool = True) -> Phrase:
        expr = self.settled(expr)
        match expr:
            case n.Literal():
                return Phrase("this is always so" if bool(expr.value) == truth else "this is never so")
            case n.Unary():
                return self.fact(expr.operand, not truth)
            case n.Binary(operator="and" | "or"):
                return self._joined_facts(expr, truth)
            case n.Binary(operator="in"):
                return Phrase(self._membership(expr.left, expr.right, truth))
            case n.Binary(operator="has"):
                return Phrase(self._possession(expr.left, expr.right, truth))
            case n.Binary():
                return self._comparison(expr, expr.operator if truth else _DENIED[expr.operator])
            case n.Conditional():
                then, otherwise = self.fact(expr.then, truth), self.fact(expr.otherwise, truth)
                words = f"{then.closed} when {self.fact(expr.condition).closed}, and otherwise {otherwise}"
                return Phrase(words, is_closed=False)
            case n.Comprehension(function=n.Name(word="any" | "all")):
                return self.quantified(expr, truth)
            case n.Comprehension():
                return Phrase(f"{self.gathered(expr).closed} is {'yes' if truth else 'no'}")
            case n.Attribute():
                return Phrase(self.predicate(None, expr.name.word, [expr.owner], truth))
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
        is_question = words_of(symbol.name).partition(" ")[0] in _VERBS and not self.deed(expr)
        if (symbol.role is Role.RULE and not is_question) or symbol in self.stand_ins:
            told = self.name(symbol) if symbol in self.stand_ins else self.thing(expr)
            return Phrase(f"{told} is {'yes' if truth else 'no'}")
        given = (
            expr.indices if isinstance(expr, n.Index) else expr.arguments if isinstance(expr, n.Apply) else []
        )
        return Phrase(self.predicate(symbol, symbol.name, given, truth))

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

    def predicate(self, symbol: Symbol | None, name: str, given: list[n.Expr], truth: bool) -> str:
        """Makes a clause of a name such as `is_free`, `owns` or `stirred`."""
        words = words_of(name)
        verb, _, rest = words.partition(" ")

        def marked(part: str) -> str:
            return self.mark(symbol, part) if symbol else part

        if found := re.fullmatch(rf"(.+?) ({'|'.join(_VERBS)}) (.+)", words) if verb not in _VERBS else None:
            clause = f"the {found[1].removeprefix('the ')} {found[2]}{'' if truth else ' not'} {found[3]}"
            return marked(clause) + (f" for {self.given(given)}" if given else "")
        if not given and verb == "can" and rest:
            return f"it is {'' if truth else 'not '}possible to {marked(rest)}"
        if not given:
            return f"“{marked(words)}” {'applies' if truth else 'does not apply'}"
        if verb == "is" and rest in ("a", "an") and len(given) == 2:
            kind, subject = map(self.thing, given[:: -1 if self._is_individual(given[0]) else 1])
            sort = kind.closed if " " in unmarked(kind.words) else one(kind.words)
            return f"{subject.does('counts', truth)} {marked('as')} {sort}"
        verb, rest = ("is", verb) if not rest and given[1:] and verb.endswith("able") else (verb, rest)
        if verb == "is" and len(given) >= 2 and self.type(given[0]) == PLAYER != self.type(given[1]):
            subject = Phrase(self.given(given[1:]), True) if given[2:] else self.thing(given[1])
            if rest == "own":
                return f"{subject.does('belongs', truth)} {marked('to')} {self.thing(given[0]).closed}"
            return f"{subject.does('is', truth)} {marked(rest)} for {self.thing(given[0]).closed}"
        subject = self.thing(given[0])
        others = f", given {self.given(given[1:])}" if given[1:] else ""
        if verb == "always" and is_plural(rest.partition(" ")[0]):
            action, space, more = rest.partition(" ")
            opening, _, agreed = subject.does(action, truth).rpartition(" ")
            return f"{opening} {marked(f'always {agreed}{space}{more}')}{others}"
        if rest and (verb in _VERBS or (is_plural(verb) and symbol and symbol.role is Role.DEFINE)):
            verb = {"are": "is", "have": "has"}.get(verb, verb)
            is_direct = (verb in MODALS and " " not in rest) or _TAKES_AN_OBJECT.search(rest)
            others = f"{' ' if is_direct else ' with '}{self.given(given[1:])}" if given[1:] else ""
            is_piece = verb == "has" and rest in map(words_of, self.game.kinds)
            return f"{subject.does(verb, truth)} {marked(one(rest) if is_piece else rest)}{others}"
        if not rest and is_plural(verb) and symbol and symbol.role is Role.DEFINE and len(given) <= 2:
            opening, _, agreed = subject.does(verb, truth).rpartition(" ")
            return f"{opening} {marked(agreed)}{f' {self.given(given[1:])}' if given[1:] else ''}"
        if not is_noun(words) or re.search(
            r"(ing|ive|ble|ful|ous|ic|al|open|free|full|empty|ready|wet)$", words
        ):
            return f"{subject.does('is', truth)} {marked(words)}{others}"
        if others:
            return f"“{marked(words)}” {'applies' if truth else 'does not apply'} to {self.given(given)}"
        return f"{subject.does('counts', truth)} as “{marked(words)}”"

    def _is_individual(self, expr: n.Expr) -> bool:
        kind = self.game.kinds.get(self.type(expr).plain.name)
        return kind is not None and (kind.is_board or kind.is_cards or kind.name == PLAYER.name)

    def _joined_facts(self, expr: n.Binary, truth: bool) -> Phrase:
        sides = self.sides(expr, expr.operator)
        is_and = (expr.operator == "and") == truth
        parts = []
        for side in sides:
            told = self._implication(side) if truth else self.fact(side, truth)
            inner = side.operand if isinstance(side, n.Unary) else side
            is_compound = isinstance(inner, n.Binary) and inner.operator in ("and", "or")
            parts.append(f"({told})" if is_compound else told.words if side is sides[-1] else told.closed)
        joiner = "and" if is_and else "or"
        is_long = len(parts) > 2 or sum(map(len, parts)) > 70
        words = f"{', '.join(parts[:-1])}{',' if is_long else ''} {joiner} {parts[-1]}"
        return Phrase(words, is_closed=False)

    def sides(self, expr: n.Expr, operator: str) -> list[n.Expr]:
        expr = self.settled(expr)
        if isinstance(expr, n.Binary) and expr.operator == operator:
            return [*self.sides(expr.left, operator), *self.sides(expr.right, operator)]
        return [expr]

    def _membership(self, item: n.Expr, items: n.Expr, truth: bool) -> str:
        told, items = self.thing(item), self.settled(items)
        if isinstance(items, n.Listed) and items.items and self.type(item).form != "many":
            names = [self.thing(one).closed for one in items.items]
            if truth or len(names) == 1:
                return f"{told.does('is', truth)} {listing(names, 'or')}"
            return f"{told.does('is')} neither {' nor '.join(names)}"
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

    def _possession(self, items: n.Expr, wanted: n.Expr, truth: bool) -> str:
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
        if words := self._count(left, operator, right):
            return Phrase(words)
        first, second = (self.thing(side) for side in (left, right))
        # With its value in place of its name, a setting would give "if 1 is 3".
        if isinstance(left, n.Name) and self.figure(left) and self.figure(right):
            first = self.name(self.game.meanings[left])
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
            return self._emptiness(left, truth)
        is_owner = isinstance(left, n.Attribute) and left.name.word == "owner" and self.type(right) == PLAYER
        copy = left.owner if is_owner and isinstance(left, n.Attribute) and self.thing(left) != YOU else None
        if copy and self.game.copies_in(self.type(copy)):
            return f"{self.thing(copy).does('belongs', truth)} to {self.thing(right).closed}"
        if isinstance(left, n.Index) and symbol and len(symbol.axes) == 1:
            owner = self.thing(left.indices[0])
            if self.is_board(symbol):
                if is_none:
                    return f"{owner.does('is', truth)} empty"
                if isinstance(right, n.Index) and other is symbol:
                    return f"{owner.does('holds', truth)} the same as {self.thing(right.indices[0]).closed}"
                return f"{owner.does('holds', truth)} {self.piece_of(right)}"
            if is_none and symbol.axes[0].form == "named":
                noun = self.mark(symbol, self.noun(symbol))
                return f"{owner.does('has')} {'no' if truth else one(self.noun(symbol)).split()[0]} {noun}"
        if (
            is_none
            and (told := self.thing(left)).words.startswith("the ")
            and isinstance(left, n.Name | n.Apply)
            and not self.game.is_built_in(left, "after")
        ):
            return f"there is {'no' if truth else one(unmarked(told.words[4:])).split()[0]} {told.words[4:]}"
        return ""

    def piece_of(self, value: n.Expr) -> str:
        told = self.thing(value)
        if (
            isinstance(value, n.Index)
            and self.is_board(self.symbol(value))
            and self.type(value).plain == PLAYER
        ):
            return f"the piece on {self.thing(value.indices[0]).closed}"
        return told.owning("piece").words if self.type(value).plain == PLAYER else told.closed

    def _emptiness(self, collection: n.Expr, truth: bool) -> str:
        if self.game.is_built_in(collection, "winners"):
            return "nobody has won" if truth else "somebody has won"
        told = self.thing(collection)
        if not told.is_plural:
            return f"{told.does('is', truth)} empty"
        if holding := self._holding(collection):
            return f"{holding[0].does('has')} {'no' if truth else 'some'} {holding[1]}"
        return f"there are {'no' if truth else 'some'} {self.contents(collection)}"

    def _holding(self, collection: n.Expr) -> tuple[Phrase, str] | None:
        """The player and the things, for a collection such as `keys[p]`."""
        symbol = self.symbol(collection)
        given = (
            collection.indices if isinstance(collection, n.Index) else getattr(collection, "arguments", [])
        )
        if (
            not symbol
            or symbol.role in (Role.BUILT_IN, Role.RULE)
            or [self.type(part) for part in given] != [PLAYER]
        ):
            return None
        return (self.thing(given[0]), self.noun(symbol)) if self.is_heap(symbol) else None

    def _count(self, left: n.Expr, operator: str, right: n.Expr) -> str:
        """Such as `the deck holds at least 2 cards` or `you have 3 coins`."""
        figure, symbol = self.figure(right), self.symbol(left)
        if not figure or not symbol:
            return ""
        bound = f"{_COUNTED[operator]} "
        if isinstance(left, n.Apply) and self.game.is_built_in(left, "size"):
            items = self.settled(left.arguments[0])
            if (operator, figure) in (
                ("==", "0"),
                (">", "0"),
                ("!=", "0"),
                (">=", "1"),
                ("<", "1"),
                ("<=", "0"),
            ):
                return self._emptiness(items, operator in ("==", "<", "<="))
            if self.game.is_built_in(items, "winners"):
                return f"there {'is' if figure == '1' else 'are'} {bound}{self.amount(right, 'winner')}"
            if holding := self._holding(items):
                return f"{holding[0].does('has')} {bound}{self.amount(right, holding[1])}"
            if self.role(items) is Role.ZONE:
                whole = " in all" if isinstance(items, n.Name) and self.game.meanings[items].axes else ""
                return (
                    f"{self.thing(items).does('holds')} {bound}{self.amount(right, self.piece(items))}{whole}"
                )
        if symbol.name == "players":
            return f"there {'is' if figure == '1' else 'are'} {bound}{self.amount(right, 'player')}"
        if isinstance(left, n.Index) and self.is_tally(symbol):
            has, noun = self.thing(left.indices[0]).does("has"), words_of(symbol.name)
            if figure == "0" and operator in ("==", ">"):
                return f"{has} {'no' if operator == '==' else 'some'} {noun}"
            return f"{has} {bound}{self.amount(right, noun)}"
        return ""

    def is_tally(self, symbol: Symbol) -> bool:
        """Whether it counts something that each player has, like `coins`."""
        is_number = symbol.role is Role.STATE and symbol.type.form == "number"
        return is_number and symbol.axes == [PLAYER] and is_plural(words_of(symbol.name))

    def rows(self, picture: n.Expr) -> str:
        """Top row first."""
        told = (
            ", ".join("empty" if word.span.text == "." else self.thing(word).words for word in row)
            for row in self.game.pictures[picture]
        )
        return f"({' / '.join(told)})"
