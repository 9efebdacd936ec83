"""Tells the lines of a `card` block: when an effect applies, and what is added to a bonus."""

from contextlib import ExitStack

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Symbol
from rulecheck.publish.english.grammar import YOU, Phrase, is_plural, one
from rulecheck.publish.english.instructions import Instructions
from rulecheck.publish.english.naming import named_indices
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER


class Abilities(Instructions):
    def occasion(self, effect: n.Effect) -> str:
        """The words that lead into its block."""
        given = [self.game.meanings[name] for name in effect.parameters]
        told = [self._introduced(symbol) for symbol in given if effect.presence or self.name(symbol) != YOU]
        event = f"on {self.event(effect.subject)}{f' for {listing(told)}' if told else ''}"
        test = self.test(effect.condition)
        return ", ".join(
            filter(None, [event, self._presence(effect), f"if {self.fact(test)}" if test else ""])
        )

    def addition(self, node: n.Addition) -> str:
        test = self.test(node.condition)
        if own := self._said_to_be_this(node, test):
            with self.calling(own[0], self.name(own[1])):
                return self._addition(node, None)
        return self._addition(node, test)

    def _said_to_be_this(self, node: n.Addition, test: n.Expr | None) -> tuple[Symbol, Symbol] | None:
        """The parameter and the card, if the test is `c == this`."""
        if not isinstance(test, n.Binary) or test.operator != "==":
            return None
        given = [self.game.meanings[name] for name in node.parameters]
        sides = self.game.meanings.get(test.left), self.game.meanings.get(test.right)
        pairs = ((one, other) for one, other in (sides, sides[::-1]) if one and other and one in given)
        return next((pair for pair in pairs if self.is_this(pair[1]) and pair[0].type == pair[1].type), None)

    def _addition(self, node: n.Addition, test: n.Expr | None) -> str:
        given = {self.game.meanings[name]: name for name in node.parameters}
        free = [symbol for symbol in given if symbol not in self.stand_ins and self.name(symbol) != YOU]
        each = " and ".join(f"each {self.locals[symbol].noun}" for symbol in free)
        presence, condition = self._presence(node), f"if {self.fact(test)}" if test else ""
        if node.presence and any(self.game.meanings.get(part) in free for part in node.presence.walk()):
            scope = [f"for {each}", presence, condition]
        elif test and len(free) == 1:
            clause = n.Clause(node.span, given[free[0]], given[free[0]], test)
            scope = [presence, f"for {each} {self.which(clause, test)}"]
        else:
            scope = [presence, each and f"for {each}", condition]
        bonus, amount = self.game.meanings[node.subject], self.settled(node.amount)
        call = n.Apply(node.span, node.subject, list(node.parameters))
        total = self.applied(bonus, call) if node.parameters else self.name(bonus)
        if isinstance(amount, n.Unary):
            change = f"take {self.thing(amount.operand).closed} off {total}"
        else:
            change = f"add {self.thing(amount).closed} to {total}"
        return ", ".join(filter(None, [*scope, change]))

    def _introduced(self, symbol: Symbol) -> str:
        local = self.locals[symbol]
        is_heap = symbol.type.form == "many" and not is_plural(local.noun)
        return (
            f"some {local.noun}"
            if is_heap
            else one(local.noun)
            if local.again.words.startswith(("the ", "that "))
            else local.again.words
        )

    def _presence(self, ability: n.Ability) -> str:
        if not ability.presence:
            return ""
        written, zone = ability.presence.zone, self.game.named_by(ability.presence.zone)
        assert zone
        with ExitStack() as introducing:
            for symbol in (self.game.meanings[name] for name in named_indices(self.game, ability)):
                if self.name(symbol) != YOU:
                    introducing.enter_context(self.calling(symbol, Phrase(self._introduced(symbol))))
            place = self.thing(written).closed
        if isinstance(written, n.Name) and zone.axes:
            place = f"your {self.noun(zone)}" if PLAYER in zone.axes else one(self.noun(zone))
        this = next(
            a.this for a in self.game.abilities[self.game.meanings[ability.subject]] if a.node is ability
        )
        once = " (once, however many copies are there)" if ability.presence.once else ""
        return f"while {self.name(this)} is in {place}{once}"
