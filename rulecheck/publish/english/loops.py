"""Tells what is said of every item of a collection: `each player`, `no empty cell`, `the total of`."""

import re
from dataclasses import replace

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.grammar import Phrase, one, plural
from rulecheck.publish.english.naming import range_of
from rulecheck.publish.english.things import Things
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

# Where a clause's variable stands, until it is known how the sentence can be turned round it.
_GAP = 0xE020
_WHERE = (" next to ", " at ")
_DENIAL = re.compile(r"\b(no|not|cannot|neither)\b")


class Loops(Things):
    def item(self, clause: n.Clause, is_plural: bool = False, joiner: str = "in", noun: str = "") -> str:
        """Such as `card in your hand that is red`."""
        noun = noun or self.locals[self.game.meanings[clause.name]].noun
        items, condition = self.settled(clause.items), self.test(clause.condition)
        words = f"{plural(noun) if is_plural else noun}"
        source, which = self.source(clause, joiner, noun, is_plural), ""
        if condition:
            which = f" {self.which(clause, condition, is_plural)}"
            if source.startswith(_WHERE):
                # Otherwise the condition would seem to be about the place that is named last.
                source, which = (
                    f" that {'are' if is_plural else 'is'}{source}",
                    " and" + which.removeprefix(" that"),
                )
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
                pieces = self.so_many(items.arguments[1], self.piece(first))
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
        symbol = self.game.meanings[clause.name]
        condition = self.settled(condition)
        if isinstance(condition, n.Binary) and condition.operator == "and":
            return " and ".join(
                self.which(clause, side, is_plural) for side in (condition.left, condition.right)
            )
        told, gap = self._gapped(symbol, condition, True, is_plural)
        if told.is_closed and self._is_atomic(condition):
            for opening, word in (
                (f"{gap} ", "who " if symbol.type == PLAYER else "that "),
                (f"{gap}'s ", "whose "),
            ):
                if told.words.startswith(opening) and (not is_plural or told.words.count(gap) == 1):
                    return word + told.words.removeprefix(opening).replace(gap, self.name(symbol).words)
        if is_plural:
            told = self.fact(condition)
        return f"for which {told.closed.replace(gap, self.name(symbol).words)}"

    def quantified(self, expr: n.Comprehension, truth: bool) -> Phrase:
        """`any` or `all`."""
        assert expr.function
        body, is_every = self.settled(expr.body), (expr.function.word == "all") == truth
        word, wanted = ("every" if is_every else "some"), truth
        if is_every and _DENIAL.search(self.fact(body, truth).words) and self._is_atomic(body):
            word, wanted = (
                (word, wanted) if _DENIAL.search(self.fact(body, not truth).words) else ("no", not truth)
            )
        elif is_every and not truth:
            word, wanted = "no", True
        clause, symbol = expr.clauses[0], self.game.meanings[expr.clauses[0].name]
        if len(expr.clauses) == 1 and self._is_atomic(body):
            told, gap = self._gapped(symbol, body, wanted)
            item, is_subject = self.item(clause), told.words.startswith(f"{gap} ")
            # Said of `every` item, a denial could be read in two ways.
            is_clear = not _DENIAL.search(told.words) or (word == "some" and told.words.startswith(gap))
            if gap in told.words and is_clear and (is_subject or item == self.locals[symbol].noun):
                word = "each" if word == "every" and not is_subject else word
                item = re.sub(r"^(\w+) [A-Z]$", r"\1", item) if told.words.count(gap) == 1 else item
                words = told.words.replace(gap, f"{word} {item}", 1).replace(gap, self.name(symbol).words)
                return replace(told, words=words)
        if word == "every":
            items = " and ".join(f"every {self.item(clause)}" for clause in expr.clauses)
            return Phrase(f"for {items}, {self.fact(body, wanted)}", is_closed=False)
        items = " and ".join(one(self.item(clause)) for clause in expr.clauses)
        if word == "no":
            items = f"no {items.partition(' ')[2]}"
        comma = "," if any(self.test(clause.condition) for clause in expr.clauses) else ""
        return Phrase(f"there is {items}{comma} where {self.fact(body, wanted)}", is_closed=False)

    def gathered(self, expr: n.Comprehension) -> Phrase:
        name = expr.function.word if expr.function else "list"
        last, is_single = expr.clauses[-1], len(expr.clauses) == 1
        is_itself = is_single and self.symbol(expr.body) is self.game.meanings[last.name]
        is_closed = is_single and not self.test(last.condition)
        if name == "count":
            items = " for each ".join([self.item(last, True), *map(self.item, expr.clauses[-2::-1])])
            return Phrase(f"the number of {items}{'' if is_single else ', all told'}", False, is_closed)
        if name == "best":
            return self.best(expr, "")
        if name == "reach":
            return self._reached(expr)
        if is_itself:
            words = {
                "list": "the {many}",
                "sum": "the total of the {many}",
                "min": "the lowest {one}",
                "max": "the highest {one}",
                "first": "the first {one}",
                "the": "the one {one}",
            }[name].format(many=self._unlettered(last, True), one=self.item(last))
            if name == "the" and is_closed and isinstance(last.items, n.Comprehension) and last.items.keys:
                return self.best(last.items, "the one")
            return Phrase(words, name == "list", is_closed)
        measure = self._measure(last, expr.body) if name in ("sum", "min", "max") and is_single else ""
        if measure and not measure.startswith("number of"):
            size = {"sum": "total", "min": "lowest", "max": "highest"}[name]
            return Phrase(f"the {size} {measure} of the {self.item(last, True)}", False, is_closed)
        if name == "list" and self.symbol(expr.body) is self.game.meanings[last.name]:
            each = " and ".join(f"each {self.item(clause)}" for clause in expr.clauses[:-1])
            words = f"all of these: for {each}, the {self._unlettered(last, True)}"
            return Phrase(words, is_plural=True, is_closed=False)
        each = " and ".join(f"each {self.item(clause)}" for clause in expr.clauses)
        body = self.thing(expr.body).closed
        words = {
            "list": f"{body}, for {each}",
            "sum": f"the total, over {each}, of {body}",
            "min": f"the lowest, over {each}, of {body}",
            "max": f"the highest, over {each}, of {body}",
            "first": f"{body}, for the first {each.removeprefix('each ')}",
            "the": f"{body}, for the one {each.removeprefix('each ')}",
        }[name]
        return Phrase(words, name == "list", is_closed=False)

    def _reached(self, expr: n.Comprehension) -> Phrase:
        starts, noun = self.thing(expr.clauses[0].items), self.piece(expr.clauses[0].items)
        reached = f"every {noun} that can be reached from {'them' if starts.is_plural else 'it'}"
        way = self._through_neighbours(expr, noun) or f"step by step, each step going {self._step(expr)}"
        opening = starts.closed if "," in starts.words else starts.words
        return Phrase(f"{opening}, together with {reached} {way}", is_plural=True, is_closed=False)

    def _through_neighbours(self, reach: n.Comprehension, noun: str) -> str:
        """For a `reach` whose steps go to any neighbour that passes a test of its own."""
        first, last = reach.clauses[0], reach.clauses[-1]
        here, there = self.game.meanings[first.name], self.game.meanings[last.name]
        uses = [
            node for node in reach.walk() if self.game.meanings.get(node) is here and node is not first.name
        ]
        is_plain = len(reach.clauses) == 2 and not first.condition and self.symbol(reach.body) is there
        is_next = isinstance(last.items, n.Apply) and self.game.is_built_in(last.items, "neighbours")
        if not (is_plain and is_next and isinstance(last.items, n.Apply) and uses == last.items.arguments):
            return ""
        condition = self.test(last.condition)
        which = f" {self.which(last, condition, is_plural=True)}" if condition else ""
        return "" if self.name(there).words in which else f"through neighbouring {plural(noun)}{which}"

    def _step(self, reach: n.Comprehension) -> str:
        first, *clauses = reach.clauses
        if clauses and self.symbol(reach.body) is self.game.meanings[clauses[-1].name]:
            target = one(self._unlettered(clauses.pop()))
        else:
            target = self.thing(reach.body).closed
        ways = " and ".join(one(self.item(clause)) for clause in clauses)
        condition = self.test(first.condition)
        return (
            f"from {one(self.locals[self.game.meanings[first.name]].noun)}"
            + (f", by way of {ways}," if ways else "")
            + f" to {target}"
            + (f", provided that {self.fact(condition)}" if condition else "")
        )

    def _unlettered(self, clause: n.Clause, is_plural: bool = False) -> str:
        """An item that nothing else speaks of needs a letter only if its own words come back to it."""
        own, words = self.locals[self.game.meanings[clause.name]].noun, self.item(clause, is_plural)
        head = plural(own) if is_plural else own
        is_needless = re.search(" [A-Z]$", own) and own not in words.removeprefix(head)
        return head[:-2] + words.removeprefix(head) if is_needless else words

    def best(self, expr: n.Comprehension, article: str) -> Phrase:
        """With an article, it speaks of one item."""
        last, keys = expr.clauses[-1], []
        for key in expr.keys:
            is_low = isinstance(key, n.Unary)
            size = key.operand if isinstance(key, n.Unary) else key
            is_sum = isinstance(size, n.Binary) and size.operator == "+"
            measure = self._measure(last, size)
            measure = measure or f"{'total' if is_sum else 'value'} of {self.thing(size).closed}"
            keys.append(f"the {'lowest' if is_low else 'highest'} {measure}")
        ranking = keys[0] + (f", ties going to {listing(keys[1:], 'and then')}" if keys[1:] else "")
        items = " and ".join(self.item(clause, not article) for clause in expr.clauses)
        words = f"{article or 'the'} {items} with {ranking}"
        if len(expr.clauses) > 1 or self.symbol(expr.body) is not self.game.meanings[last.name]:
            words = f"{self.thing(expr.body).closed}, for {words}"
        return Phrase(words, not article, "," not in words)

    def _measure(self, clause: n.Clause, number: n.Expr) -> str:
        """Such as `score`, if the number is simply that of the clause's item."""
        number, symbol = self.settled(number), self.game.meanings[clause.name]
        if not isinstance(number, n.Attribute | n.Index | n.Apply):
            return ""
        gap = chr(_GAP + len(self.stand_ins) % 200)
        with self.calling(symbol, Phrase(gap)):
            words = self.thing(number).words
        if words.count(gap) != 1:
            return ""
        if words.startswith(f"{gap}'s "):
            return words.removeprefix(f"{gap}'s ")
        if words.startswith(f"the number of {gap}'s "):
            return words.removeprefix("the ").replace(f"{gap}'s ", "")
        if words.startswith("the number of ") and f"{gap}'s" in words:
            return words.removeprefix("the ").replace(f"{gap}'s", "their" if symbol.type == PLAYER else "its")
        is_of_it = words.startswith("the ") and words.endswith(f" of {gap}")
        return words.removeprefix("the ").removesuffix(f" of {gap}") if is_of_it else ""

    def _gapped(
        self, symbol: Symbol, expr: n.Expr, truth: bool, is_plural: bool = False
    ) -> tuple[Phrase, str]:
        gap = chr(_GAP + len(self.stand_ins) % 200)
        with self.calling(symbol, Phrase(gap, is_plural)):
            return self.fact(expr, truth), gap

    def _is_atomic(self, expr: n.Expr) -> bool:
        """Whether it makes one simple statement, so that `every` or `no` can go anywhere in it."""
        return not any(
            isinstance(node, n.Comprehension | n.Conditional)
            or (isinstance(node, n.Binary) and node.operator in ("and", "or"))
            or (isinstance(node, n.Binary) and self.type(node.left).form == "bool")
            for node in self.settled(expr).walk()
        )

    def is_subject(self, expr: n.Expr) -> bool:
        """Whether it is the item that the sentence is being turned round."""
        symbol = self.game.meanings.get(expr)
        return symbol is not None and symbol is next(reversed(self.stand_ins), None)
