"""Tells the lines of a `card` block: when an effect applies, and what is added to a bonus."""

from contextlib import ExitStack

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Symbol
from rulecheck.publish.english.grammar import YOU, Phrase, one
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
        bonus, test = self.game.meanings[node.subject], self.test(node.condition)
        free = [name for name in node.parameters if self.name(self.game.meanings[name]) != YOU]
        each = " and ".join(f"each {self.locals[self.game.meanings[name]].noun}" for name in free)
        if test and len(free) == 1:
            scope = [f"for {each} {self.which(n.Clause(node.span, free[0], free[0], test), test)}"]
        else:
            scope = [each and f"for {each}", f"if {self.fact(test)}" if test else ""]
        call = n.Apply(node.span, node.subject, list(node.parameters))
        total = self.applied(bonus, call) if node.parameters else self.name(bonus)
        amount = self.settled(node.amount)
        if isinstance(amount, n.Unary):
            change = f"take {self.thing(amount.operand).closed} off {total}"
        else:
            change = f"add {self.thing(amount).closed} to {total}"
        return ", ".join(filter(None, [self._presence(node), *scope, change]))

    def _introduced(self, symbol: Symbol) -> str:
        local = self.locals[symbol]
        return one(local.noun) if local.again.words.startswith(("the ", "that ")) else local.again.words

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
