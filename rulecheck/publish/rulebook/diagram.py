"""Charts the flow of play, from the main loop down to the steps of a turn."""

from collections.abc import Sequence

from markupsafe import Markup

from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.english.instructions import outcomes
from rulecheck.publish.rulebook.figures import Figure
from rulecheck.publish.rulebook.flowcharts import Shape, flowchart
from rulecheck.publish.rulebook.outline import Outline, Phase
from rulecheck.publish.rulebook.steps import rule_run_by
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import title_of
from rulecheck.publish.text.prose import summary
from rulecheck.syntax import nodes as n

_MOST_BOXES = 10
_MOST_BARE_BOXES, _TALLEST_BARE = 26, 800
_DEEPEST = 6


def chart(outline: Outline, voice: Voice) -> Figure:
    """Plain steps are left out if the chart would be long with them. With no prose, they are all there is."""
    shapes = _Charter(outline, voice, is_full=True).shapes(outline.steps[Phase.PLAY], 0)
    size = sum(shape.size for shape in shapes)
    if size <= _MOST_BOXES:
        return flowchart(shapes)
    inside = outline.turn.body.walk() if outline.turn else ()
    is_bare = not any(isinstance(node, n.Described) and node.prose for node in inside)
    if is_bare and size <= _MOST_BARE_BOXES and (whole := flowchart(shapes, _TALLEST_BARE)):
        return whole
    return flowchart(_Charter(outline, voice, is_full=False).shapes(outline.steps[Phase.PLAY], 0))


class _Charter:
    def __init__(self, outline: Outline, voice: Voice, is_full: bool) -> None:
        self._outline, self._voice, self._game, self._is_full = outline, voice, voice.game, is_full
        self._opened: set[n.Rule] = set()

    def shapes(self, statements: Sequence[n.Statement], depth: int) -> list[Shape]:
        return [shape for node in self._voice.live(statements) for shape in self._shapes(node, depth)]

    def _shapes(self, node: n.Statement, depth: int) -> list[Shape]:
        voice = self._voice
        if rule := rule_run_by(self._game, node):
            return [self._call(rule, node, depth)]
        if depth > _DEEPEST and any(isinstance(inner, n.Block) for inner in node.walk()):
            return [Shape("step", self._said(f"{voice.instruction(node)} …"))]
        match node:
            case n.If() if deed := voice.deed(node.condition):
                return [self._deed(deed, node, depth), *self._test(node, depth)]
            case n.While(condition=n.Expr() as condition) if deed := voice.deed(condition):
                stop = [Shape("end", text("Stop repeating"))]
                test = Shape("test", self._said(f"if {voice.outcome(condition, False)}"), inner=stop)
                inner = [self._deed(deed, node, depth), test, *self.shapes(node.body.statements, depth + 1)]
                return [Shape("loop", self._label(node, "repeat"), inner=inner)]
            case n.If():
                return self._test(node, depth)
            case n.For() | n.While() | n.Repeat():
                inner = self.shapes(node.body.statements, depth + 1)
                items = voice.settled(node.clause.items) if isinstance(node, n.For) else None
                if isinstance(items, n.Listed) and len(items.items) == 1:
                    return inner
                if inner and not self._is_full and self._only_stops(node, inner):
                    return [Shape("step", self._label(node, f"{voice.instruction(node)} …"))]
                return [Shape("loop", self._label(node), inner=inner)] if inner else []
            case n.Menu():
                ways = [self._way(branch, depth) for branch in node.branches if not voice.is_closed(branch)]
                return [Shape("fork", self._said(voice.instruction(node)), inner=ways)]
            case n.Choose():
                label = self._label(node, voice.pick(node) if len(voice.instruction(node)) > 90 else "")
                if not node.decline or voice.is_closed(node.decline) or not node.decline.body:
                    return [Shape("choice", label)]
                way = self._way(node.decline, depth)
                return [
                    Shape("choice", label),
                    Shape("test", "If the choice is " + way.label, inner=way.inner),
                ]
            case n.Match():
                ways = [
                    Shape(
                        "way",
                        self._said(voice.case(case)),
                        inner=self.shapes(case.body.statements, depth + 1),
                    )
                    for case in voice.open_cases(node)
                ]
                is_told = any(way.inner for way in ways)
                return [Shape("branches", self._said(voice.instruction(node)), inner=ways)] if is_told else []
            case n.Trigger():
                kind = "choice" if node.chooser or self._outline.contains(node, n.Choose, n.Menu) else "step"
                ends = ((words, self.shapes(block.statements, depth + 1)) for words, block in outcomes(node))
                tests = [Shape("test", text(words), inner=inner) for words, inner in ends if inner]
                return [Shape(kind, self._label(node, voice.trigger(node))), *tests]
            case n.Roll() | n.Draw():
                return [Shape("chance", self._label(node))]
            case n.End() | n.Return() | n.Break():
                return [Shape("end", self._said(voice.instruction(node)))]
        # A `let` is kept with the other steps, since they speak of what it names.
        is_told = self._is_full and not isinstance(node, n.State | n.Pass) and bool(voice.told([node]))
        return [Shape("step", self._label(node))] if node.prose or is_told else []

    def _only_stops(self, loop: n.Statement, inner: list[Shape]) -> bool:
        """Whether the chart would say when the loop stops, and nothing of what it does."""
        is_silent = not any(shape.has("step", "choice", "chance", "fork", "rule") for shape in inner)
        return is_silent and not any(isinstance(node, n.End | n.Return) for node in loop.walk())

    def _call(self, rule: n.Rule, node: n.Statement, depth: int) -> Shape:
        name, turn = rule.name.word, self._outline.turn
        label = self._voice.link(name, title_of(name))
        if (rule is turn or turn in self._outline.reach([rule])) and rule not in self._opened:
            self._opened.add(rule)
            if isinstance(node, n.Call) and name == "turn":
                label = self._said(self._voice.instruction(node))
            return Shape("rule", label, inner=self.shapes(rule.body.statements, depth))
        kind = "choice" if self._outline.contains(rule, n.Choose, n.Menu) else "step"
        return Shape(kind, label)

    def _deed(self, call: n.Apply, node: n.Statement, depth: int) -> Shape:
        """A rule that is run for a condition is charted as if it had a line of its own."""
        rule = self._game.meanings[call.name].node
        assert isinstance(rule, n.Rule)
        return self._call(rule, n.Call(node.span, call, []), depth)

    def _test(self, node: n.If, depth: int) -> list[Shape]:
        then = self.shapes(node.then.statements, depth + 1)
        if self._voice.decided(node.condition):
            return then
        other = node.otherwise
        otherwise = self.shapes(
            other.statements if isinstance(other, n.Block) else [other] if other else [], depth + 1
        )
        voice = self._voice
        asked = voice.outcome(node.condition) if voice.deed(node.condition) else voice.fact(node.condition)
        if otherwise and not then:
            # An empty way would say that nothing happens there.
            then = [Shape("step", self._label(first)) for first in voice.told(node.then.statements)[:1]]
        if not otherwise:
            return [Shape("test", self._said(f"if {asked}"), inner=then)] if then else []
        ways = [Shape("way", text("Yes"), inner=then), Shape("way", text("No"), inner=otherwise)]
        return [Shape("branches", self._said(f"{asked}?"), inner=ways)]

    def _way(self, branch: n.Branch, depth: int) -> Shape:
        inner = self.shapes(branch.body.statements, depth + 1) if branch.body else []
        is_namesake = len(inner) == 1 and inner[0].label.striptags().lower() == branch.label.lower()
        return Shape("way", text(branch.label), inner[0].inner if is_namesake else inner)

    def _label(self, node: n.Statement, words: str = "") -> Markup:
        if node.prose and not isinstance(node, n.If):
            return summary(self._game, node.prose, is_noted=False)
        return self._said(words or self._voice.instruction(node))

    def _said(self, words: str) -> Markup:
        return self._voice.html(capitalised(words))
