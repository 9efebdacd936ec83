"""Finds the ways in which a game ends, wherever its rules have them."""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from rulecheck.diagnostics import listing
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.gaps import speaks_of_the_end
from rulecheck.publish.rulebook.instructions import Instruction, joined, line, speak_of
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.steps import rule_run_by
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n


def _credited(steps: list[Instruction], link: Markup) -> list[Instruction]:
    """The link follows the end of a sentence, and never a colon."""
    see, found = Markup(" (See {}.)").format(link), []
    for step in steps:
        if step.inner:
            found.append(replace(step, inner=[*step.inner[:-1], *_credited(step.inner[-1:], link)]))
        else:
            found.append(
                replace(step, gist=step.gist + see) if step.gist else replace(step, html=step.html + see)
            )
    return found


class Endings:
    def __init__(self, entries: Entries, only_wins: bool = False) -> None:
        self._entries, self._game, self._outline = entries, entries.game, entries.outline
        self._voice, self._lister, self._only_wins = entries.voice, entries.lister, only_wins
        self._finals: dict[n.Rule, bool] = {}

    def early(self) -> list[Instruction]:
        """The ways in which play proper can end the game."""
        outline, voice, used = self._outline, self._voice, self._entries.scope.used
        found, run = self.among(outline.steps[Phase.PLAY]), outline.run_by(outline.steps[Phase.PLAY])
        for rule in outline.reached[Phase.PLAY]:
            if isinstance(rule, n.Rule) and rule in run and rule in used and not self.is_final(rule):
                found += self._in_rule(rule)
        for effect in (effect for effect in run if isinstance(effect, n.Effect) and effect in used):
            if inner := self.among(effect.body.statements):
                lines = self._game.abilities[self._game.meanings[effect.subject]]
                cards = Markup(", ").join(voice.card_link(a.card) for a in lines if a.node is effect)
                opening = self._lister.english(capitalised(f"{voice.occasion(effect)}:"), inner)
                found += _credited([opening], cards)
        return found

    def stop(self) -> list[Instruction]:
        """When the main loop stops, if it does."""
        last = self._outline.steps[Phase.PLAY][-1]
        if not isinstance(last, n.While) or not (condition := self._voice.test(last.condition)):
            return []
        words = capitalised(f"play stops when {self._voice.fact(condition, False)}.")
        is_told = speaks_of_the_end(self._game, last.prose)
        return [self._lister.described(last) if is_told else self._lister.english(words)]

    def goal(self) -> list[Instruction]:
        """The steps that end the game, in whichever rule, and the score."""
        frame, used = self._outline.frames[-1], self._entries.scope.used
        found = self.among(frame.body.statements)
        for rule in self._game.all(n.Rule):
            found += self._in_rule(rule) if rule in used and rule not in self._outline.frames else []
        scores = (self._entries.of(node) for node in self._game.all(n.Define) if node.is_score)
        told = [replace(step, html=step.brief, gist=Markup(), runs="") for step in found]
        return told + [line(entry.brief or entry.english) for entry in scores]

    def _in_rule(self, rule: n.Rule) -> list[Instruction]:
        found, entry = self.among(rule.body.statements), self._entries.of(rule)
        if found and not entry.steps:
            link = self._voice.link(rule.name.word, entry.title)
            return [replace(line(link + ". " + entry.brief), runs=entry.anchor, is_whole=True)]
        return _credited(found, self._voice.link(rule.name.word, title_of(rule.name.word)))

    def among(self, statements: Sequence[n.Statement]) -> list[Instruction]:
        """Only what leads to a `win`, `tie` or `lose`."""
        found = []
        for node in self._voice.live(statements):
            inner = list(self._voice.walk(node))
            wins = (isinstance(each, n.End) and each.word == "win" for each in inner)
            if not any(wins if self._only_wins else map(self._is_ending, inner)):
                continue
            if isinstance(node, n.Call):
                found.append(joined(self._lister.english("The game ends."), self._lister.steps([node])[0]))
            elif isinstance(node, n.End):
                found += self._lister.steps([node])
            elif speaks_of_the_end(self._game, node.prose) and not isinstance(
                node, n.While | n.Repeat | n.Menu
            ):
                found.append(self._lister.described(node))
            elif isinstance(node, n.If):
                found += self._guarded(node, None)
            elif isinstance(node, n.Match):
                value = self._voice.thing(node.value)
                for case in self._voice.open_cases(node):
                    named = [self._voice.case(other) for other in node.cases if other.values]
                    told = self._voice.case(case) if case.values else f"other than {listing(named, 'or')}"
                    found += self._under(f"if {value.does('is')} {told}", case.body)
            elif isinstance(node, n.Trigger) and isinstance(node.call, n.Apply):
                event = self._voice.event(node.call.name)
                found += self._under(f"if {event} is cancelled", node.if_cancelled)
                found += self._under(f"if {event} is not cancelled", node.unless_cancelled)
            elif isinstance(node, n.Menu | n.Choose):
                for branch in node.branches if isinstance(node, n.Menu) else filter(None, [node.decline]):
                    who = self._voice.thing(node.who).does("chooses")
                    found += self._under(f"if {who} “{branch.label}”", branch.body)
            elif isinstance(node, n.For) and self._voice.test(node.clause.condition):
                found += self._under(self._voice.instruction(node), node.body)
            elif isinstance(node, n.For | n.While | n.Repeat):
                own = self.among(node.body.statements)
                is_named = isinstance(node, n.For) and speak_of(
                    own, self._voice.thing(node.clause.name).words
                )
                opening = capitalised(f"{self._voice.instruction(node)}:")
                found += [self._lister.english(opening, own)] if is_named else own
        return found

    def is_final(self, rule: n.Rule) -> bool:
        """Whether it always ends the game, so that what matters is when it is run."""
        if rule not in self._finals:
            # A rule that nests may come round to this question before it is answered.
            self._finals[rule] = False
            statements = list(self._voice.live(rule.body.statements))
            may_return = any(isinstance(inner, n.Return) for node in statements for inner in node.walk())
            self._finals[rule] = bool(statements) and self._is_ending(statements[-1]) and not may_return
        return self._finals[rule]

    def _is_ending(self, node: n.Node) -> bool:
        rule = rule_run_by(self._game, node) if isinstance(node, n.Call) else None
        return isinstance(node, n.End) or (rule is not None and self.is_final(rule))

    def _guarded(self, node: n.If, earlier: n.Expr | None) -> list[Instruction]:
        def both(condition: n.Expr) -> n.Expr:
            return n.Binary(node.span, earlier, "and", condition) if earlier else condition

        found = self._under(f"if {self._voice.fact(both(node.condition))}", node.then)
        failed = both(n.Unary(node.span, "not", node.condition))
        if isinstance(node.otherwise, n.If):
            return found + self._guarded(node.otherwise, failed)
        return found + self._under(f"if {self._voice.fact(failed)}", node.otherwise)

    def _under(self, opening: str, block: n.Block | None) -> list[Instruction]:
        statements = list(self._voice.live(block.statements)) if block else []
        inner, ends = self.among(statements), [node for node in statements if isinstance(node, n.End)]
        if len(inner) == len(ends) == 1 and not ends[0].prose:
            return [self._lister.english(capitalised(f"{opening}, {self._voice.instruction(ends[0])}."))]
        return [self._lister.english(capitalised(f"{opening}:"), inner)] if inner else []
