"""Tells the running of a rule, and what comes of it."""

from rulecheck.meaning.game import Symbol
from rulecheck.publish.english.facts import Facts
from rulecheck.publish.english.grammar import YOU, Phrase, capitalised, is_participle, is_plural
from rulecheck.publish.english.naming import is_letter, is_proper
from rulecheck.publish.english.predicates import QUESTIONS
from rulecheck.publish.english.usage import is_last_in
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER


class Calls(Facts):
    def call(self, call: n.Apply, is_named: bool = False) -> str:
        """The rule's name is itself the order if nothing goes with it. One that `is_named` is in quotes."""
        rule = self.game.meanings[call.name]
        given = list(zip(rule.parameters, call.arguments, strict=True))
        who = self.thing(given.pop(0)[1]) if given and rule.parameters[0].type == PLAYER else YOU
        verb, _, things = words_of(rule.name).partition(" ")
        if rule.name == "turn":
            opening = "take" if who == YOU else who.does("takes")
            return f"{opening} a {self.own_words(rule)}{self._with(given)}"
        if who == YOU and not is_named:
            if not given:
                return (
                    capitalised(self.own_words(rule)) if is_proper(self.game, verb) else self.own_words(rule)
                )
            if len(given) == 1 and is_plural(things) and " " not in things and _counts(given[0][0], things):
                return f"{self.mark(rule, verb)} {self.amount(given[0][1], things)}"
        whose = "" if who == YOU else f" for {who.closed}"
        rest = self._with(given)
        return f"carry out {self.title(rule)}{whose}{rest if whose else rest.removeprefix(',')}"

    def _with(self, given: list[tuple[Symbol, n.Expr]]) -> str:
        told = [self._argument(parameter, argument, len(given) > 1) for parameter, argument in given]
        return f", with {', '.join(told[:-1])}{' and ' * bool(told[1:])}{told[-1]}" if told else ""

    def _argument(self, parameter: Symbol, argument: n.Expr, has_others: bool) -> str:
        """A number, a player or a yes or no says nothing of the part that it plays, so that is added."""
        told = self.given([argument])
        told = f"({told})" if has_others and isinstance(argument, n.Listed) and argument.items[1:] else told
        if parameter.type == BOOL and (truth := self.known(argument)) is not None:
            return f"“{words_of(parameter.name)}” {'on' if truth else 'off'}"
        own = self.locals[parameter].again
        is_bare = parameter.type.plain in (NUMBER, PLAYER) or told == "none"
        is_needed = is_bare and not is_letter(parameter.name) and own.words not in told and own != YOU
        return f"{told} as {own}" if is_needed else told

    def outcome(self, condition: n.Expr, truth: bool = True) -> str:
        """For a condition that is a `deed`, once that has been told."""
        call = self.deed(condition)
        assert call
        return self.verdict(call, isinstance(condition, n.Unary) != truth, "it")

    def verdict(self, call: n.Apply, truth: bool, subject: str) -> str:
        """What it means that the rule gives yes or no. The rule and those that run it use the same words."""
        rule = self.game.meanings[call.name]
        verb = words_of(rule.name).partition(" ")[0]
        if verb in QUESTIONS or not self.deed(call):
            return self.predicate(rule, rule.name, call.arguments, truth).words
        taker = self._taker(rule)
        label = (
            words_of(taker.name)
            if taker
            else words_of(rule.name)
            if is_participle(verb) or is_plural(verb)
            else ""
        )
        if label:
            return f"{Phrase(subject).does('counts', truth)} as “{label}”"
        return f"{subject} {'succeeds' if truth else 'fails'}"

    def _taker(self, rule: Symbol) -> Symbol | None:
        """A local that keeps its result, if they all have the same name."""
        takers = self.usage.takers[rule]
        is_agreed = len({taker and taker.name for taker in takers}) == 1
        return takers[0] if is_agreed and takers[0] and not is_letter(takers[0].name) else None

    def keeping(self, call: n.Apply, local: Symbol) -> str:
        """A call whose result is given a name."""
        rule = self.game.meanings[call.name]
        if self.settles and not self.usage.reads[local]:
            return self.call(call)
        if local.type != BOOL:
            return f"{self.call(call, is_named=True)}, which gives {self.name(local)}"
        if self._taker(rule) and words_of(rule.name).partition(" ")[0] not in QUESTIONS:
            return f"{self.call(call, is_named=True)}, and note whether {self.verdict(call, True, 'it')}"
        holds = self.predicate(None, local.name, [], True)
        return f"{self.call(call, is_named=True)}. If {self.verdict(call, True, 'it')}, {holds}"

    def leaving(self, node: n.Return) -> str:
        home = self.usage.homes.get(node)
        if not isinstance(home, n.Rule) or home is self.game.play:
            return "the effect ends" if isinstance(home, n.Effect) else "skip the remaining steps"
        rule = self.game.meanings[home.name]
        skip = "the turn ends" if self.game.turn_taker(rule) else f"skip the rest of “{title_of(rule.name)}”"
        value = node.value and self.settled(node.value)
        if not value or (self.settles and self.usage.is_result_idle(rule) and not self.deed(value)):
            return skip
        result = self._result(home, value)
        return (
            result
            if is_last_in(node, home.body)
            else f"{result}, and {'you ' * skip.startswith('skip')}{skip}"
        )

    def _result(self, home: n.Rule, value: n.Expr) -> str:
        rule, deed = self.game.meanings[home.name], self.deed(value)
        own = n.Apply(home.span, home.name, [parameter.name for parameter in home.parameters])
        marks, self.marks = self.marks, False
        verdicts = [self.verdict(own, truth, "this") for truth in (False, True)] if rule.type == BOOL else []
        taker = self._taker(rule)
        name = self.thing(own) if self.is_named_for_result(rule) else taker and self.name(taker)
        self.marks = marks
        if verdicts and (truth := self.known(value)) is not None:
            return verdicts[truth]
        if verdicts and deed:
            return (
                f"{self.call(deed, is_named=True)}. If {self.outcome(value)}, {verdicts[True]}; otherwise not"
            )
        if verdicts:
            return f"{verdicts[True]} if {self.condition(value, False)}, and otherwise not"
        if deed:
            return f"{self.call(deed, is_named=True)}, which gives {name or 'what this gives'}"
        told = self.thing(value)
        if told.words == "none":
            return "this gives nothing"
        if name and name != told:
            return f"{name.does('is')} {told}"
        return f"{'the one whom this picks is' if rule.type.plain == PLAYER else 'this gives'} {told}"


def _counts(parameter: Symbol, things: str) -> bool:
    """Whether it is plainly how many of them there are to be."""
    is_count = is_letter(parameter.name) or parameter.name in (
        "count",
        "amount",
        "number",
        "many",
        "how_many",
        things,
    )
    return parameter.type == NUMBER and is_count
