"""Lays a rule out as numbered steps: the designer's prose where there is some, and otherwise English."""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import capitalised, unmarked
from rulecheck.publish.english.instructions import outcomes
from rulecheck.publish.english.usage import is_last_in
from rulecheck.publish.rulebook.figures import image
from rulecheck.publish.rulebook.gaps import (
    is_conditional,
    is_worth_listing,
    restates,
    speaks_of_stopping,
    tells,
)
from rulecheck.publish.rulebook.instructions import Instruction, flowing, joined, speak_of
from rulecheck.publish.rulebook.pictures import painted
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor, title_of, words_of
from rulecheck.publish.text.prose import prose_html, summary
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL


class Lister:
    def __init__(self, voice: Voice, uses_prose: bool, turn: n.Rule | None = None) -> None:
        """The `turn` always has its steps listed."""
        self._turn = turn
        self._voice, self._game, self._uses_prose = voice, voice.game, uses_prose

    def steps(self, statements: Sequence[n.Statement]) -> list[Instruction]:
        found: list[Instruction] = []
        for node in reversed(self._voice.live(statements)):
            own = self._steps(node)
            found = [*(self._naming(node, step, found) for step in own[:1]), *own[1:], *found]
        return found

    def ability(self, node: n.Ability) -> list[Instruction]:
        """Nothing, if the default readings never let it apply."""
        if self._voice.decided(node.condition) is False:
            return []
        if isinstance(node, n.Effect):
            return [self._opened(node, self._voice.occasion(node), node.body, joiner=":")]
        assert isinstance(node, n.Addition)
        told = capitalised(f"{self._voice.addition(node)}.")
        return [self.described(node) if self._prose(node) else self.english(told)]

    def english(self, words: str, inner: list[Instruction] | None = None) -> Instruction:
        html = self._voice.html(words)
        return Instruction(html, html, inner or [])

    def described(self, node: n.Described) -> Instruction:
        assert node.prose
        html, brief = (prose_html(self._game, node.prose, is_noted=is_noted) for is_noted in (True, False))
        return Instruction(flowing(html), flowing(brief))

    def is_told_by_prose(self, node: n.Described, parts: Sequence[n.Node]) -> bool:
        prose = self._prose(node)
        return prose is not None and tells(self._voice, prose, parts)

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
        step = self._told(node, voice.step(node))
        if isinstance(node, n.Match):
            if any(case.prose for case in node.cases) or not self.is_told_by_prose(node, [node]):
                step.inner = list(map(self._branch, voice.open_cases(node)))
            return [step]
        if (rule := rule_run_by(self._game, node)) and self._uses_prose:
            step = self._running(node, rule, step)
        if isinstance(node, n.Menu):
            step.inner = [self._branch(branch) for branch in node.branches if not voice.is_closed(branch)]
        elif (
            isinstance(node, n.Choose)
            and node.decline
            and node.decline.body
            and not voice.is_closed(node.decline)
        ):
            is_prose = bool(self._prose(node)) and step.brief == self.described(node).brief
            step.inner = [self._branch(node.decline, has_offer=is_prose)]
        elif isinstance(node, n.Assign) and node.value in self._game.pictures:
            assert isinstance(node.target, n.Name)
            board = self._game.meanings[node.target]
            step = self._told(node, f"Lay out {voice.name(board)} like this:")
            step.picture = image(painted(voice.variants.parts(), board, node.value), "layout")
        return [step]

    def _naming(self, node: n.Statement, step: Instruction, later: list[Instruction]) -> Instruction:
        """Prose must not leave a later step to speak of something that has not been named."""
        if not self._prose(node) or step.brief != self.described(node).brief:
            return step
        for name in _names_given_by(node):
            words = self._called(name)
            if not speak_of([step], words.removeprefix("the ")) and speak_of(later, words):
                is_spelt = isinstance(node, n.Let | n.State) and self._game.meanings[name].type == BOOL
                step = joined(step, self.english(self._voice.step(node) if is_spelt else f"This is {words}."))
        return step

    def _called(self, name: n.Name) -> str:
        symbol = self._game.meanings[name]
        return words_of(symbol.name) if symbol.type == BOOL else unmarked(self._voice.name(symbol).words)

    def _running(self, node: n.Statement, rule: n.Rule, step: Instruction) -> Instruction:
        """A step that runs a rule says what that rule is about, and says it all if its prose is enough."""
        name, title = rule.name.word, title_of(rule.name.word)
        if node.prose and self.is_short(rule) and restates(self._game, node.prose, rule.prose):
            see = self._see([rule.body], step.html)
            return replace(step, html=step.html + see, runs=anchor("rule", name), is_whole=True)
        if node.prose:
            return replace(step, html=step.html + self._see([node], step.html))
        step = replace(step, runs=anchor("rule", name), gist=summary(self._game, rule.prose, is_noted=False))
        if not self.is_short(rule):
            return step
        told, first = self.described(rule), title.split()[0] + " "
        see = self._see([rule.body], told.html)
        if step.html.striptags() != f"{title}." or not told.html.startswith(first):
            return replace(step, gist=told.html + see, is_whole=True)
        # Its name would only say the same again.
        html, brief = (
            self._voice.link(name, first) + " " + t.removeprefix(first) for t in (told.html, told.brief)
        )
        return replace(step, html=html + see, brief=brief, gist=Markup(), is_whole=True)

    def is_short(self, rule: n.Rule) -> bool:
        """Whether its prose is all that a player needs."""
        return rule is not self._turn and self.is_told_by_prose(rule, [rule.body])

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
        otherwise = node.otherwise
        while isinstance(otherwise, n.If) and voice.decided(otherwise.condition) is False:
            otherwise = otherwise.otherwise
        if isinstance(otherwise, n.Block) and not voice.told(otherwise.statements):
            otherwise = None
        is_bare = not self._prose(node) and not voice.deed(node.condition)
        if isinstance(otherwise, n.Block) and is_bare and not voice.told(node.then.statements):
            return [self._opened(None, f"{opening}if {voice.fact(node.condition, False)}", otherwise)]
        if not otherwise:
            return [self._opened(node, opening + voice.instruction(node), node.then)]
        others = (
            self._if(otherwise, "otherwise, ")
            if isinstance(otherwise, n.If)
            else [self._otherwise(otherwise)]
        )
        if self.is_told_by_prose(node, [node]):
            return [self._described(node, [node])]
        # An "otherwise" must have an "if" to follow.
        prose = self._prose(node)
        is_spelt = bool(prose) and not is_conditional(self._game, prose)
        return [self._opened(node, opening + voice.instruction(node), node.then, is_spelt=is_spelt), *others]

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
        self,
        node: n.Described | None,
        opening: str,
        block: n.Block,
        joiner: str = ",",
        is_spelt: bool = False,
    ) -> Instruction:
        """`is_spelt` if the English is wanted, whatever the prose says."""
        inner = self._voice.live(block.statements)
        if node and self._prose(node) and not is_spelt:
            head = replace(node, otherwise=None) if isinstance(node, n.If) else node
            if self.is_told_by_prose(node, [head]):
                return self._described(node, [head])
            if is_worth_listing(block) and self._is_opened_by_prose(node):
                steps = self.steps(inner)
                if not (isinstance(node, n.For) and speak_of(steps, self._called(node.clause.name))):
                    return replace(self.described(node), inner=steps)
        if len(inner) == 1 and self._fits_a_line(inner[0]) and not isinstance(node, n.While | n.Repeat):
            step = self.english(capitalised(f"{opening}{joiner} {self._voice.instruction(inner[0])}."))
        else:
            step = self.english(
                capitalised(f"{opening}:"), self.steps(inner) or [self.english("Do nothing.")]
            )
        return joined(self.described(node), step) if node and self._prose(node) else step

    def _is_opened_by_prose(self, node: n.Described) -> bool:
        """Whether its prose can stand for its first line."""
        empty = n.Block(node.span, [])
        if isinstance(node, n.If):
            return self.is_told_by_prose(node, [replace(node, then=empty, otherwise=None)])
        if not isinstance(node, n.For | n.While | n.Repeat):
            return False
        return self.is_told_by_prose(node, [replace(node, body=empty)])

    def _fits_a_line(self, node: n.Statement) -> bool:
        has_more = any(isinstance(i, n.Block) or i in self._game.pictures for i in node.walk())
        return not has_more and not self._prose(node)

    def _branch(self, branch: n.Branch | n.Case, has_offer: bool = True) -> Instruction:
        if isinstance(branch, n.Branch):
            name, offer = branch.label, self._voice.offer(branch) if has_offer else ""
        else:
            name, offer = capitalised(unmarked(self._voice.case(branch))), ""
        assert branch.body
        inner, statements = self.steps(branch.body.statements), self._voice.live(branch.body.statements)
        rule = rule_run_by(self._game, statements[0]) if len(statements) == len(inner) == 1 else None
        is_namesake = rule is not None and title_of(rule.name.word).lower() == name.lower()
        title = self._voice.link(rule.name.word, name) if rule and is_namesake else text(name)
        label = Markup("<strong>{}</strong>").format(title)
        label += Markup(" ({})").format(self._voice.html(offer)) if offer else ""
        if self.is_told_by_prose(branch, [branch.body]):
            told = self._described(branch, [branch.body])
        elif self._prose(branch):
            told = replace(self.described(branch), inner=inner)
        elif rule and is_namesake:
            gist = summary(self._game, self._prose(rule), is_noted=False)
            told = Instruction(gist, gist)
        elif len(inner) == 1 and not inner[0].inner and not inner[0].picture:
            told = inner[0]
        else:
            told = Instruction(Markup(), Markup(), inner)
        html, brief = (label + ": " + words if words else label for words in (told.html, told.brief))
        return replace(told, html=html, brief=brief, is_choice=True)

    def _described(self, node: n.Described, parts: Sequence[n.Node]) -> Instruction:
        """Prose that stands for these parts, with links to the rules that they run."""
        step = self.described(node)
        way_out = self._way_out(node.then.statements[-1], node) if isinstance(node, n.If) else ""
        if way_out:
            step = joined(step, self.english(f"In that case, {way_out}."))
        return replace(step, html=step.html + self._see(parts, step.html))

    def _way_out(self, node: n.Statement, outer: n.Described) -> str:
        """The English of a `return` or `break` that skips later steps, if the outer prose does not say so."""
        home = self._voice.usage.homes.get(node)
        if (
            not isinstance(node, n.Return | n.Break)
            or not home
            or speaks_of_stopping(self._game, outer.prose)
        ):
            return ""
        if isinstance(node, n.Break):
            return "stop repeating"
        return "" if is_last_in(node, home.body) else "skip the rest"

    def _see(self, parts: Sequence[n.Node], said: Markup) -> Markup:
        """The rules that they run, unless there is a link to them already."""
        calls = (
            self._game.called_rule(each) for each in self._voice.walk(*parts) if isinstance(each, n.Apply)
        )
        names = dict.fromkeys(callee.name for callee in calls if callee)
        links = [self._voice.link(name, title_of(name)) for name in names]
        links = [link for link in links if link.partition(">")[0] not in said]
        return Markup(" (See {}.)").format(Markup(", ").join(links)) if links else Markup()

    def _told(self, node: n.Statement, words: str) -> Instruction:
        """Prose that only remarks on a statement is given with the statement's own English."""
        if not self._prose(node):
            return self.english(words)
        # What follows each entry of a menu, or a refusal, is listed below it.
        head: n.Node = node
        if isinstance(node, n.Menu):
            head = n.Choose(node.span, node.who, node.secretly, [], None)
        elif isinstance(node, n.Choose) and node.decline and node.decline.body:
            head = replace(node, decline=None)
        if way_out := self._way_out(node, node):
            return joined(self.described(node), self.english(capitalised(f"{way_out}.")))
        if self.is_told_by_prose(node, [head]):
            return self.described(node)
        return joined(self.described(node), self.english(words))

    def _prose(self, node: n.Described) -> n.Prose | None:
        return node.prose if self._uses_prose else None


def _names_given_by(node: n.Statement) -> list[n.Name]:
    if isinstance(node, n.Choose | n.Roll):
        return [clause.name for clause in (node.clauses if isinstance(node, n.Choose) else [node.clause])]
    return [node.name] if isinstance(node, n.Let | n.State | n.Draw | n.Move) and node.name else []


def rule_run_by(game: Game, node: n.Statement) -> n.Rule | None:
    """The one that it runs on a line of its own, and not for a condition or inside a formula."""
    parts = () if isinstance(node, n.If | n.While | n.Match | n.Trigger) else vars(node).values()
    calls = (part for part in parts if isinstance(part, n.Apply) and part not in game.formula_calls)
    callees = map(game.called_rule, calls)
    return next((callee.node for callee in callees if callee and isinstance(callee.node, n.Rule)), None)
