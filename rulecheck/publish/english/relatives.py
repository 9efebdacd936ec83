"""Tells the items of a `for`, with its `where` as a relative clause."""

import re
from abc import abstractmethod

from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english import grammar
from rulecheck.publish.english.functions import Functions
from rulecheck.publish.english.grammar import VERBS, Phrase, plural, unmarked
from rulecheck.publish.english.naming import noun_of, range_of
from rulecheck.publish.english.verbs import is_simple
from rulecheck.publish.english.wordings import sentence_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

# Where a clause's variable stands, until it is known how the sentence can be turned round it.
GAP = 0xE020
_LONGEST_STRANDED = 4
_WHERE = (" next to ", " at ")
AS_SUBJECT = re.compile(rf"who |that (?:{VERBS})\b")
_TRAILING = r"| \ue010?(?:with|for|to|from|on|in|at|into|onto|after|before|along)\b.*"
_ISLAND = re.compile(
    r"[,(“]|\b(and|or|but|if|when|unless|that(?! \w+(?:'s| can| may))|which|who|whose|where)\b"
    r"|\b(as|an?|all|(each|one|all|some) of)\W*$"
)
"""Words after which a relative pronoun cannot take the object away."""


def _with_object_first(before: str, after: str, is_person: bool) -> str:
    """A preposition is left at the end only of a short clause."""
    stranded = re.fullmatch(rf"(.*) ({'|'.join(grammar.PREPOSITIONS)})(\ue011\w+\ue012)?", before)
    if stranded and len(before.split()) > _LONGEST_STRANDED:
        return f"{stranded[2]} {'whom' if is_person else 'which'} {stranded[1]}{stranded[3] or ''}{after}"
    return f"{'which' if before.startswith('that ') and not is_person else 'that'} {before}{after}"


def strung(clauses: list[str], joiner: str) -> str:
    """Relative clauses. One whose subject is that of the one before needs no pronoun of its own."""
    is_direct = [bool(AS_SUBJECT.match(unmarked(clause))) for clause in clauses]
    return f" {joiner} ".join(
        clause.partition(" ")[2] if at and is_direct[at] and is_direct[at - 1] else clause
        for at, clause in enumerate(clauses)
    )


class Relatives(Functions):
    def item(self, clause: n.Clause, is_plural: bool = False, joiner: str = "in", noun: str = "") -> str:
        """Such as `card in your hand that is red`."""
        noun = noun or self.locals[self.game.meanings[clause.name]].noun
        items, condition = self.settled(clause.items), self.test(clause.condition)
        words = f"{plural(noun) if is_plural else noun}"
        source, which = self.source(clause, joiner, noun, is_plural), ""
        if condition:
            which = f" {self.which(clause, condition, is_plural)}"
            if source.startswith(_WHERE) and not which.startswith(" (provided"):
                # Otherwise the condition would seem to be about the place that is named last.
                source, which = (
                    f" that {'are' if is_plural else 'is'}{source}",
                    " and"
                    + (which.removeprefix(" that") if AS_SUBJECT.match(unmarked(which[1:])) else which),
                )
            elif source.startswith((" that ", " which ", " where ")):
                which = f" and{which}"
        return words + (
            f"{which} ({source.strip()})"
            if which and self.game.is_built_in(items, "seats")
            else source + which
        )

    def source(self, clause: n.Clause, joiner: str, noun: str, is_plural: bool) -> str:
        """The words after the noun that say where the items come from."""
        items = self.settled(clause.items)
        if span := self.between(items):
            return f" from {span}"
        if self.role(items) is Role.TYPE:
            return range_of(self.game, self.type(items).inner)
        if isinstance(items, n.Apply) and self.role(items) is Role.BUILT_IN:
            first, name = items.arguments[0], items.name.word
            if name in ("others", "seats"):
                return f" {'other than' if name == 'others' else 'starting with'} {self.thing(first).closed}"
            if name == "lines":
                return f" of {self.amount(items.arguments[1], self.piece(first))}"
            if name == "subsets":
                pieces = self.so_many(items)
                return f" of {pieces} from {self.thing(first).closed}"
        told, nouns = self.thing(items), plural(re.sub(" [A-Z]$", "", noun))
        if told.is_closed and told.words.startswith(f"the {nouns} ") and not isinstance(items, n.Binary):
            return told.words.removeprefix(f"the {nouns}")
        places = f"the {plural(self.piece(items))}"
        if told.is_closed and told.words.startswith(tuple(places + where for where in _WHERE)):
            return told.words.removeprefix(places)
        if isinstance(items, n.Attribute) and items.name.word == nouns:
            return f" of {self.thing(items.owner).closed}"
        if is_plural and told.words == f"the {nouns}":
            return ""
        zone = self.symbol(items) if self.role(items) is Role.ZONE else None
        is_crowd = told.is_plural and (not zone or self.is_heap(zone))
        return f" {'among' if is_crowd and joiner == 'in' else joiner} {told.closed}"

    def which(self, clause: n.Clause, condition: n.Expr, is_plural: bool = False) -> str:
        """The condition as a relative clause."""
        symbol, told = self.game.meanings[clause.name], []
        provisos, whom = [], "whom" if symbol.type == PLAYER else "which"
        earlier = self.just_named
        for side in self.sides(condition, "and"):
            if symbol not in map(self.game.meanings.get, self.in_force(side)):
                provisos.append(self.fact(side).closed)
            else:
                told.append(self.relative(symbol, side, is_plural) or self._for_which(symbol, side, whom))
                self.just_named = self.just_named | self._found_by(side)
        self.just_named = earlier
        proviso = f" (provided that {' and '.join(provisos)})" if provisos else ""
        return (strung(told, "and") + proviso).lstrip()

    def _for_which(self, symbol: Symbol, condition: n.Expr, whom: str) -> str:
        words, name = self.fact(condition).closed, self.name(symbol).words
        if self.just_named and name not in words:
            return f"where {words}"
        is_way = name.endswith("direction") and words.count(name) == 1 and words.endswith(f" in {name}")
        return f"in which {words.removesuffix(f' in {name}')}" if is_way else f"for {whom} {words}"

    def _found_by(self, test: n.Expr) -> dict[str, Phrase]:
        """After `step(c, d) != none`, that step is "this cell". Only the first such step can be."""
        if self.just_named or not (isinstance(test, n.Binary) and test.operator == "!="):
            return {}
        is_found = isinstance(test.right, n.Literal) and self.game.is_built_in(test.left, "step")
        noun = noun_of(self.game, self.type(test.left))
        return {test.left.span.text: Phrase(f"this {noun}")} if is_found else {}

    def relative(self, symbol: Symbol, condition: n.Expr, is_plural: bool, truth: bool = True) -> str:
        """Empty if the sentence cannot be turned round the item."""
        if len(ways := self.sides(condition, "or")) > 1 and not self.one_of(condition):
            told = [self.relative(symbol, way, is_plural) for way in ways] if truth else [""]
            pronoun, _, rest = strung(told, "or").partition(" ")
            is_direct = all(AS_SUBJECT.match(unmarked(each)) for each in told)
            return f"{pronoun} either {rest}" if is_direct else f"({pronoun} {rest})" if all(told) else ""
        clause, gap = self.gapped(symbol, condition, truth, is_plural)
        words, pronoun = clause.words, "who" if symbol.type == PLAYER else "that"
        if not (clause.is_closed and self.is_atomic(condition, is_relative=True)) or (
            is_plural and words.count(gap) > 1
        ):
            return ""
        if words.startswith(f"{gap} ") and not words.startswith((f"{gap} and ", f"{gap} or ")):
            words = pronoun + words.removeprefix(gap)
        elif words.startswith(f"{gap}'s "):
            words = "whose" + words.removeprefix(f"{gap}'s")
        elif owned := re.match(
            rf"the ((?:(?! (?:of|for|in|on|at|is|are|when|between|from) )[^'])+) of {gap}(?= (?:is|are) )",
            words,
        ):
            words = f"whose {owned[1]}{words[owned.end() :]}"
        elif held := re.fullmatch(rf"([^{gap}]+) is (not )?in {gap}'s (\S+)", words):
            place = Phrase(held[3], grammar.is_plural(unmarked(held[3])))
            words = f"whose {place.does('includes' if place.is_plural else 'holds', not held[2])} {held[1]}"
        elif self._is_object(symbol, condition) and (
            found := re.fullmatch(rf"([^{gap}]+) {gap}({_TRAILING})", words)
        ):
            is_island = _ISLAND.search(unmarked(found[1])) or words.count(gap) > 1
            words = "" if is_island else _with_object_first(found[1], found[2], symbol.type == PLAYER)
        else:
            return ""
        own = "their " if symbol.type == PLAYER else "its "
        return words.replace(f"{gap}'s ", own).replace(gap, self.name(symbol).words)

    def _is_object(self, symbol: Symbol, condition: n.Expr) -> bool:
        """Whether the item is given to a define just as it is, as in "you can play the card"."""
        call = self.settled(condition)
        call = self.settled(call.operand) if isinstance(call, n.Unary) else call
        is_define = isinstance(call, n.Apply) and self.role(call) in (Role.DEFINE, Role.RULE)
        is_given = isinstance(call, n.Apply) and any(
            self.game.meanings.get(part) is symbol for part in call.arguments
        )
        return is_define and is_given and not self.formula_for(call)

    def sides(self, expr: n.Expr, operator: str) -> list[n.Expr]:
        expr = self.settled(expr)
        if isinstance(expr, n.Binary) and expr.operator == operator:
            return [*self.sides(expr.left, operator), *self.sides(expr.right, operator)]
        return [expr]

    def one_of(self, expr: n.Expr) -> tuple[n.Expr, list[n.Expr]] | None:
        """The value and the names, for a test such as `x == hearts or x == spades`."""
        ways = self.sides(expr, "or")
        tests = [way for way in ways if isinstance(way, n.Binary) and way.operator == "=="]
        is_alike = len(ways) == len(tests) > 1 and len({test.left.span.text for test in tests}) == 1
        is_listed = is_alike and all(self.role(t.right) is Role.MEMBER or self.figure(t.right) for t in tests)
        is_ruling = is_listed and self.role(tests[0].left) is Role.SETTING
        return (tests[0].left, [test.right for test in tests]) if is_listed and not is_ruling else None

    @abstractmethod
    def formula_for(self, expr: n.Expr) -> n.Expr | None:
        """That of a define which is spoken by what it says, since its name makes no sentence."""

    def gapped(
        self, symbol: Symbol, expr: n.Expr, truth: bool, is_plural: bool = False
    ) -> tuple[Phrase, str]:
        gap = chr(GAP + len(self.stand_ins) % 200)
        with self.calling(symbol, Phrase(gap, is_plural)):
            return self.fact(expr, truth), gap

    def is_atomic(self, expr: n.Expr, is_relative: bool = False) -> bool:
        """Whether it makes one simple statement, so that `every` or `no` can go anywhere in it.

        A relative clause puts no such word in, and so can take a designer's sentence that has its own.
        """
        if listed := self.one_of(expr):
            return self.is_atomic(listed[0])
        return not any(
            isinstance(node, n.Comprehension | n.Conditional)
            or (isinstance(node, n.Binary) and self.type(node.left).form == "bool")
            or not (is_relative or is_simple(sentence_of(self.symbol(node))))
            or (
                isinstance(node, n.Expr)
                and (formula := self.formula_for(node))
                and not self.is_atomic(formula)
            )
            for node in self.in_force(expr)
        )

    def is_subject(self, expr: n.Expr) -> bool:
        """Whether it is the item that the sentence is being turned round."""
        symbol = self.game.meanings.get(expr)
        return symbol is not None and symbol is next(reversed(self.stand_ins), None)
