"""Tells what is said of every item of a collection: `each player`, `no empty cell`, `the total of`."""

import re
from dataclasses import replace

from rulecheck.diagnostics import listing
from rulecheck.publish.english import grammar
from rulecheck.publish.english.grammar import Phrase, one, plural, unmarked
from rulecheck.publish.english.relatives import AS_SUBJECT, GAP, Relatives, strung
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

_DENIAL = re.compile(r"\b(no|not|cannot|neither|never|nothing|nobody|without)\b|n't")


class Loops(Relatives):
    def quantified(self, expr: n.Comprehension, truth: bool) -> Phrase:
        """`any` or `all`."""
        assert expr.function
        body, is_every = self.settled(expr.body), (expr.function.word == "all") == truth
        word, wanted = ("every" if is_every else "some"), truth
        if is_every and _DENIAL.search(self.fact(body, truth).words) and self.is_atomic(body):
            word, wanted = (
                (word, wanted) if _DENIAL.search(self.fact(body, not truth).words) else ("no", not truth)
            )
        elif is_every and not truth:
            word, wanted = "no", True
        clause, symbol = expr.clauses[0], self.game.meanings[expr.clauses[0].name]
        if len(expr.clauses) == 1 and self.is_atomic(body):
            told, gap = self.gapped(symbol, body, wanted)
            item, is_subject = self.item(clause), told.words.startswith(f"{gap} ")
            # Said of `every` item, a denial could be read in two ways.
            is_clear = not _DENIAL.search(told.words) or (word == "some" and told.words.startswith(gap))
            if gap in told.words and is_clear and (is_subject or item == self.locals[symbol].noun):
                word = "each" if word == "every" and not is_subject else word
                item = re.sub(r"^(\w+) [A-Z]$", r"\1", item) if told.words.count(gap) == 1 else item
                words = told.words.replace(gap, f"{word} {item}", 1).replace(gap, self.name(symbol).words)
                return replace(told, words=words)
        if len(expr.clauses) == 1 and (whole := self._said_of_item(clause, body, word, wanted)):
            return whole
        if word == "every":
            items = " and ".join(f"every {self.item(clause)}" for clause in expr.clauses)
            return Phrase(f"for {items}, {self.fact(body, wanted)}", is_closed=False)
        items = " and ".join(one(self.item(clause)) for clause in expr.clauses)
        if word == "no":
            items = f"no {items.partition(' ')[2]}"
        last = expr.clauses[-1]
        which = self.relative(self.game.meanings[last.name], body, False, wanted)
        if which and word == "some" and not self.test(last.condition):
            return Phrase(f"there is {items} {which}", is_closed=False)
        comma = "," if any(self.test(clause.condition) for clause in expr.clauses) else ""
        return Phrase(f"there is {items}{comma} where {self.fact(body, wanted)}", is_closed=False)

    def _said_of_item(self, clause: n.Clause, body: n.Expr, word: str, truth: bool) -> Phrase | None:
        """Such as `there is a card in your hand whose cost is 2 and that you can play`."""
        symbol, sides = self.game.meanings[clause.name], self.sides(body, "and") if truth else [body]
        told = [self.relative(symbol, side, False, truth) for side in sides]
        if not all(told):
            return None
        item, which = self.item(clause), strung(told, "and")
        if word != "every":
            joiner = " and " if self.test(clause.condition) else " "
            opening = one(item) if word == "some" else f"no {item}"
            return Phrase(f"there is {opening}{joiner}{which}", is_closed=len(told) == 1)
        if (owned := re.fullmatch(r"whose (\S+) ((?:is|are) .*)", which)) and len(told) == 1:
            is_clear = not (
                _DENIAL.search(which) or self.test(clause.condition) or re.search(r"\b(its|their)\b", which)
            )
            return Phrase(f"the {owned[1]} of every {item} {owned[2]}") if is_clear else None
        # Said of `every` item, a denial that comes first could be read in two ways.
        is_clear = all(AS_SUBJECT.match(unmarked(each)) for each in told) and not _DENIAL.search(told[0])
        return Phrase(f"every {item} {which.partition(' ')[2]}", is_closed=False) if is_clear else None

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
        measure = self._measure(last, expr.body) if is_single else ""
        if measure and name in ("list", "first", "the") and " of " not in measure:
            if name != "list":
                which = "first" if name == "first" else "one"
                return Phrase(f"the {measure} of the {which} {self.item(last)}", False, is_closed)
            if self.type(expr.body).form == "many":
                return Phrase(f"the {measure} of each {self.item(last)}, as separate groups", True, False)
            if measure == unmarked(measure) and " " not in measure:
                return Phrase(f"the {plural(measure)} of the {self.item(last, True)}", True, is_closed)
        if measure and name in ("sum", "min", "max") and not measure.startswith("number of"):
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
        last, keys = expr.clauses[-1], list[str]()
        for key in expr.keys:
            if keys and (test := self._preference(key)):
                keys.append(
                    f"{one(self.locals[self.game.meanings[last.name]].noun)} {self.which(last, test)}"
                )
                continue
            is_low = isinstance(key, n.Unary)
            size = key.operand if isinstance(key, n.Unary) else key
            is_sum = isinstance(size, n.Binary) and size.operator == "+"
            measure = self._measure(last, size)
            measure = measure or f"{'total' if is_sum else 'value'} of {self.thing(size).closed}"
            things = measure.removeprefix("number of ")
            is_count = grammar.is_plural(unmarked(things)) and not measure.startswith(
                ("total of", "value of")
            )
            end = ("most", "fewest") if is_count else ("highest", "lowest")
            keys.append(f"{'the one with ' * bool(keys)}the {end[is_low]} {things if is_count else measure}")
        ranking = keys[0] + (f", ties going to {listing(keys[1:], 'and then')}" if keys[1:] else "")
        items = " and ".join(self.item(clause, not article) for clause in expr.clauses)
        words = f"{article or 'the'} {items} with {ranking}"
        if owners := self._owners(expr, not article):
            words = f"{article or 'the'} {owners} with {ranking}"
        elif len(expr.clauses) > 1 or self.symbol(expr.body) is not self.game.meanings[last.name]:
            words = f"{self.thing(expr.body).closed}, for {words}"
        return Phrase(words, not article, "," not in words)

    def _preference(self, key: n.Expr) -> n.Expr | None:
        """The condition, if the key is `1 if ... else 0`."""
        is_flag = isinstance(key, n.Conditional) and (self.figure(key.then), self.figure(key.otherwise)) == (
            "1",
            "0",
        )
        return key.condition if is_flag and isinstance(key, n.Conditional) else None

    def _owners(self, best: n.Comprehension, is_plural: bool) -> str:
        """Such as `player who has the card in their hand`, where the players' own pieces are ranked."""
        first, last = best.clauses[0], best.clauses[-1]
        player, items = self.game.meanings[first.name], last.items
        is_own = isinstance(items, n.Index) and list(map(self.symbol, items.indices)) == [player]
        if (
            len(best.clauses) != 2
            or first.condition
            or player.type != PLAYER
            or self.symbol(best.body) is not player
        ):
            return ""
        piece = self.item(last).replace(f"{self.name(player)}'s ", "their ")
        return (
            f"{self.item(first, is_plural)} who {'have' if is_plural else 'has'} the {piece}"
            if is_own
            else ""
        )

    def _measure(self, clause: n.Clause, number: n.Expr) -> str:
        """Such as `score`, if the number is simply that of the clause's item."""
        number, symbol = self.settled(number), self.game.meanings[clause.name]
        if not isinstance(number, n.Attribute | n.Index | n.Apply):
            return ""
        gap = chr(GAP + len(self.stand_ins) % 200)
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
