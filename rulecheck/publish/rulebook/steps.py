"""Lays a rule out as numbered steps: the designer's prose where there is some, and otherwise English."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import capitalised, unmarked
from rulecheck.publish.english.instructions import outcomes
from rulecheck.publish.rulebook.pictures import painted
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor, title_of
from rulecheck.publish.text.prose import prose_html, summary
from rulecheck.syntax import nodes as n


@dataclass
class Instruction:
    html: Markup
    brief: Markup
    """For the reference page."""
    inner: list["Instruction"] = field(default_factory=list)
    is_choice: bool = False
    """Whether it is an entry of a menu, and so has no number."""
    picture: Markup = field(default_factory=Markup)
    is_prose: bool = False
    runs: str = ""
    """The anchor of the rule that it only names."""


class Lister:
    def __init__(self, voice: Voice, uses_prose: bool) -> None:
        self._voice, self._game, self._uses_prose = voice, voice.game, uses_prose
        self._finals: dict[n.Rule, bool] = {}

    def steps(self, statements: Iterable[n.Statement]) -> list[Instruction]:
        return [step for node in self._voice.live(statements) for step in self._steps(node)]

    def ability(self, node: n.Ability) -> list[Instruction]:
        """Nothing, if the default readings never let it apply."""
        if self._voice.decided(node.condition) is False:
            return []
        if isinstance(node, n.Effect):
            return [self._opened(node, self._voice.occasion(node), node.body, joiner=":")]
        assert isinstance(node, n.Addition)
        told = capitalised(f"{self._voice.addition(node)}.")
        return [self.described(node) if self._prose(node) else self.english(told)]

    def endings(self, statements: Iterable[n.Statement]) -> list[Instruction]:
        """Only what leads to a `win`, `tie` or `lose`."""
        found = []
        for node in self._voice.live(statements):
            if not any(self._is_ending(inner) for inner in node.walk()):
                continue
            if isinstance(node, n.Call):
                step = self._steps(node)[0]
                ends = Markup("The game ends. ")
                found.append(replace(step, html=ends + step.html, brief=ends + step.brief, runs=""))
            elif isinstance(node, n.End) or (
                node.prose and not isinstance(node, n.While | n.Repeat | n.Menu)
            ):
                found.append(replace(self._steps(node)[0], inner=[]))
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
                found += self.endings(node.body.statements)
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

    def english(self, words: str, inner: list[Instruction] | None = None) -> Instruction:
        html = self._voice.html(words)
        return Instruction(html, html, inner or [])

    def described(self, node: n.Described) -> Instruction:
        assert node.prose
        game = self._game
        return Instruction(prose_html(game, node.prose), summary(game, node.prose), is_prose=True)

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
        inner, ends = self.endings(statements), [node for node in statements if isinstance(node, n.End)]
        if len(inner) == len(ends) == 1 and not ends[0].prose:
            return [self.english(capitalised(f"{opening}, {self._voice.instruction(ends[0])}."))]
        return [self.english(capitalised(f"{opening}:"), inner)] if inner else []

    def _steps(self, node: n.Statement) -> list[Instruction]:
        voice = self._voice
        if isinstance(node, n.If):
            return self._if(node, "")
        if isinstance(node, n.For) and (only := self._only_item(node)):
            with voice.calling(self._game.meanings[node.clause.name], voice.thing(only)):
                return self.steps(node.body.statements)
        if isinstance(node, n.For | n.While | n.Repeat):
            return [self._opened(node, voice.instruction(node), node.body)]
        if isinstance(node, n.Trigger) and (ways := outcomes(node)):
            first = self._opened(node, voice.instruction(node), ways[0][1])
            return [first, *(self._opened(None, *way) for way in ways[1:])]
        if isinstance(node, n.Match):
            step = self.described(node) if self._prose(node) else self.english(voice.step(node))
            if not self._prose(node) or any(c.prose or is_worth_listing(c.body) for c in node.cases):
                step.inner = list(map(self._branch, voice.open_cases(node)))
            return [step]
        step = self._told(node, voice.step(node))
        if (summary := self._summary(node)) and not self._prose(node):
            step.html += Markup(' <span class="rb-see">{}</span>').format(summary)
        if isinstance(node, n.Call | n.Let | n.State) and not self._prose(node):
            rule = rule_run_by(self._game, node)
            step.runs = anchor("rule", rule.name.word) if rule else ""
        if isinstance(node, n.Menu):
            step.inner = [self._branch(branch) for branch in node.branches if not voice.is_closed(branch)]
        elif (
            isinstance(node, n.Choose)
            and node.decline
            and node.decline.body
            and not voice.is_closed(node.decline)
        ):
            step.inner = [self._branch(node.decline, has_offer=bool(self._prose(node)))]
        elif isinstance(node, n.Assign) and node.value in self._game.pictures:
            assert isinstance(node.target, n.Name)
            board = self._game.meanings[node.target]
            step = self._told(node, f"Lay out {voice.name(board)} like this:")
            step.picture = painted(voice.variants.parts(), board, node.value)
        return [step]

    def _summary(self, node: n.Statement) -> Markup:
        """What the rule that it runs is about."""
        rule = rule_run_by(self._game, node)
        return summary(self._game, self._prose(rule), is_noted=False) if rule else Markup()

    def _only_item(self, loop: n.For) -> n.Expr | None:
        items = self._voice.settled(loop.clause.items)
        is_plain = not (
            loop.prose or loop.clause.condition or any(isinstance(i, n.Break) for i in loop.walk())
        )
        return items.items[0] if is_plain and isinstance(items, n.Listed) and len(items.items) == 1 else None

    def _if(self, node: n.If, opening: str) -> list[Instruction]:
        voice = self._voice
        if voice.decided(node.condition):
            return [self._opened(node, opening.rstrip(", ") or "do this", node.then)]
        steps = [self._opened(node, opening + voice.instruction(node), node.then)]
        otherwise = node.otherwise
        while isinstance(otherwise, n.If) and voice.decided(otherwise.condition) is False:
            otherwise = otherwise.otherwise
        if isinstance(otherwise, n.If):
            return steps + self._if(otherwise, "otherwise, ")
        if otherwise and any(voice.live(otherwise.statements)):
            steps.append(self._otherwise(otherwise))
        return steps

    def _otherwise(self, block: n.Block) -> Instruction:
        first = block.statements[0]
        if (
            (prose := self._prose(first))
            and prose.span.start < block.span.start
            and len(block.statements) == 1
        ):
            # The prose stands above the `else`, so it says "otherwise" in its own way.
            return self._steps(first)[0]
        return self._opened(None, "otherwise", block)

    def _opened(
        self, node: n.Described | None, opening: str, block: n.Block, joiner: str = ","
    ) -> Instruction:
        inner = list(self._voice.live(block.statements))
        if node and self._prose(node):
            return self._described(node, block)
        if len(inner) == 1 and self._is_short(inner[0]) and not isinstance(node, n.While | n.Repeat):
            return self.english(capitalised(f"{opening}{joiner} {self._voice.instruction(inner[0])}."))
        return self.english(capitalised(f"{opening}:"), self.steps(inner) or [self.english("Do nothing.")])

    def _is_short(self, node: n.Statement) -> bool:
        has_more = any(isinstance(i, n.Block) or i in self._game.pictures for i in node.walk())
        return not has_more and not self._prose(node)

    def _branch(self, branch: n.Branch | n.Case, has_offer: bool = True) -> Instruction:
        if isinstance(branch, n.Branch):
            name, offer = branch.label, self._voice.offer(branch) if has_offer else ""
        else:
            name, offer = capitalised(unmarked(self._voice.case(branch))), ""
        label = Markup("<strong>{}</strong>").format(text(name))
        brief = label
        label += Markup(" <em>({})</em>").format(self._voice.html(offer)) if offer else ""
        assert branch.body
        if self._prose(branch):
            step = self._described(branch, branch.body)
            return replace(step, html=label + step.html, brief=brief + ": " + step.brief, is_choice=True)
        inner = self.steps(branch.body.statements)
        if len(inner) == 1 and not inner[0].inner and not inner[0].picture:
            only, rule = inner[0], rule_run_by(self._game, branch.body.statements[0])
            if rule and title_of(rule.name.word).lower() == name.lower():
                link = Markup("<strong>{}</strong>").format(self._voice.link(rule.name.word, name))
                summary = self._summary(branch.body.statements[0])
                html = link + label.removeprefix(brief) + (": " + summary if summary else "")
                return Instruction(html, html, is_choice=True)
            return replace(
                only, html=label + ": " + only.html, brief=label + ": " + only.brief, is_choice=True, runs=""
            )
        return Instruction(label, label, inner, is_choice=True)

    def _described(self, node: n.Described, block: n.Block | None) -> Instruction:
        """Prose stands for the whole statement, unless there is more prose or a menu inside it."""
        step = self.described(node)
        if block and is_worth_listing(block) and not all(isinstance(s, n.End) for s in block.statements):
            step.inner = self.steps(block.statements)
        elif see := self._see(block or node):
            step.html += Markup('<p class="rb-see">See {}.</p>').format(see)
        return step

    def _see(self, body: n.Node) -> Markup:
        calls = [self._game.called_rule(inner) for inner in body.walk() if isinstance(inner, n.Apply)]
        names = dict.fromkeys(callee.name for callee in calls if callee)
        return Markup(", ").join(self._voice.link(name, title_of(name)) for name in names)

    def _told(self, node: n.Statement, words: str) -> Instruction:
        if not self._prose(node):
            return self.english(words)
        return self.described(node) if isinstance(node, n.Menu | n.Choose) else self._described(node, None)

    def _prose(self, node: n.Described) -> n.Prose | None:
        return node.prose if self._uses_prose else None


def rule_run_by(game: Game, node: n.Statement) -> n.Rule | None:
    """The one that it runs on a line of its own, and not for a condition or inside a formula."""
    parts = () if isinstance(node, n.If | n.While | n.Match | n.Trigger) else vars(node).values()
    calls = (part for part in parts if isinstance(part, n.Apply) and part not in game.formula_calls)
    callees = map(game.called_rule, calls)
    return next((callee.node for callee in callees if callee and isinstance(callee.node, n.Rule)), None)


def is_worth_listing(block: n.Block) -> bool:
    """Whether it holds more than a line of prose above it would be expected to say."""
    return any(
        isinstance(node, n.Menu | n.End)
        or (isinstance(node, n.Described) and node.prose and not isinstance(node, n.Check))
        or (isinstance(node, n.Apply) and node.name.word == "picture")
        for node in block.walk()
    )
