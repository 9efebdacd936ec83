"""Turns the English into HTML, with links to what it names."""

from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.publish.english.bookkeeping import is_bookkeeping
from rulecheck.publish.english.declarations import Declarations
from rulecheck.publish.english.grammar import MARKED
from rulecheck.publish.english.speaker import FIGURE
from rulecheck.publish.text.cards import card_anchor
from rulecheck.publish.text.markup import text, verbatim
from rulecheck.publish.text.names import anchor
from rulecheck.publish.text.prose import varying
from rulecheck.publish.text.variants import tell_variation
from rulecheck.syntax import nodes as n

_LEAVING = (n.End, n.Return, n.Break, n.Cancel)
_LINKED = (Role.RULE, Role.DEFINE, Role.CONSTANT, Role.SETTING, Role.EVENT, Role.BONUS)


class Voice(Declarations):
    def __init__(self, game: Game, settles: bool) -> None:
        super().__init__(game, marks=True, settles=settles)
        self._told: dict[tuple[n.Statement, ...], list[n.Statement]] = {}

    def within(self, settings: Settings) -> "Voice":
        """A voice whose numbers are those of one configuration."""
        voice = Voice(self.game, settles=False)
        voice.settings = settings
        return voice

    def html(self, marked: str) -> Markup:
        html, pieces = Markup(), MARKED.split(marked)
        for plain, words, name in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
            html += verbatim(plain) + (self._figure(name) if words == FIGURE else self._named(name, words))
        return html + verbatim(pieces[-1])

    def address(self, name: str) -> str:
        node = self.game.symbols[name].node
        if isinstance(node, n.Ruling):
            return f"rulings.html#{anchor('ruling', name)}"
        return f"#{anchor('rule' if isinstance(node, n.Rule) else 'term', name)}"

    def link(self, name: str, words: str) -> Markup:
        return Markup('<a href="{}">{}</a>').format(self.address(name), text(words))

    def card_link(self, card: Symbol) -> Markup:
        address = f"#{card_anchor(self.game, card.type.name, card.name)}"
        return Markup('<a href="{}">{}</a>').format(address, text(self.label(card)))

    def live(self, statements: Sequence[n.Statement]) -> list[n.Statement]:
        """Those that are `told`, or else the bookkeeping, since "Do nothing" would be untrue."""
        return self.told(statements) or list(self._taken(statements))

    def told(self, statements: Sequence[n.Statement]) -> list[n.Statement]:
        """Those that a player carries out. If it settles, bookkeeping and some branches fall away."""
        if (key := tuple(statements)) not in self._told:
            # A rule that nests may come round to this question before it is answered.
            self._told[key] = steps = list(self._taken(key))
            self._told[key] = [node for node in steps if not (self.settles and self._is_needless(node))]
        return self._told[key]

    def walk(self, *roots: n.Node) -> Iterator[n.Node]:
        """As a node's own `walk`, but only what is told."""
        for root in roots:
            node = self.settled(root) if isinstance(root, n.Expr) else root
            if isinstance(node, n.Branch | n.Ability) and self.decided(node.condition) is False:
                continue
            yield node
            if isinstance(node, n.Match):
                yield from self.walk(node.value, *self.open_cases(node))
            else:
                yield from self.walk(
                    *self.told(node.statements) if isinstance(node, n.Block) else self._parts(node)
                )

    def _is_needless(self, node: n.Statement) -> bool:
        """Besides bookkeeping, whatever only leads to the steps of another mode or reading."""
        if is_bookkeeping(self.game, node):
            return True
        if isinstance(node, n.Call):
            rule = self.game.called_rule(node.call)
            if node.prose or not rule or not isinstance(rule.node, n.Rule):
                return False
            return not self.live(rule.node.body.statements)
        if not isinstance(node, n.If | n.For | n.Repeat):
            return False
        inner = list(self.walk(node))
        tests = (each.condition for each in inner if isinstance(each, n.If))
        blocks = (each.statements for each in inner if isinstance(each, n.Block))
        return not any(map(self.deed, tests)) and not any(map(self.live if node.prose else self.told, blocks))

    def _taken(self, statements: Iterable[n.Statement]) -> Iterator[n.Statement]:
        for node in statements:
            is_leaving = isinstance(node, _LEAVING)
            if isinstance(node, n.If) and (truth := self.decided(node.condition)) is not None:
                taken = node.then if truth else node.otherwise
                inner = list(
                    self._taken(taken.statements if isinstance(taken, n.Block) else filter(None, [taken]))
                )
                yield from self._described(node, inner) if truth else inner
                is_leaving = bool(inner) and isinstance(inner[-1], _LEAVING)
            elif isinstance(node, n.Match) and not node.prose and len(cases := self.open_cases(node)) == 1:
                yield from (inner := list(self._taken(cases[0].body.statements)))
                is_leaving = bool(inner) and isinstance(inner[-1], _LEAVING)
            elif isinstance(node, n.Repeat) and self._is_done_once(node):
                yield from self._taken(node.body.statements)
            elif not isinstance(node, n.Check) and not self._is_idle(node):
                yield node
            if is_leaving and self.settles:
                return

    def open_cases(self, node: n.Match) -> list[n.Case]:
        """Only one, if the default readings decide which is taken."""
        if not self.settles or (value := self.ruled_value(node.value)) is None:
            return node.cases
        named = self.variants.parts().value
        return [next(case for case in node.cases if not case.values or value in map(named, case.values))]

    def decided(self, condition: n.Expr | None) -> bool | None:
        return self.known(self.settled(condition)) if self.settles and condition else None

    def _described(self, branch: n.If, inner: list[n.Statement]) -> list[n.Statement]:
        """A branch that is always taken stays whole if it has prose, which would otherwise be lost."""
        return [branch] if branch.prose else inner

    def _is_done_once(self, loop: n.Repeat) -> bool:
        is_plain = not (loop.prose or any(isinstance(node, n.Break) for node in loop.walk()))
        return self.settles and is_plain and self.figure(loop.times) == "1"

    def _is_idle(self, node: n.Statement) -> bool:
        if isinstance(node, n.While | n.For):
            return (
                self.decided(node.condition if isinstance(node, n.While) else node.clause.condition) is False
            )
        return False

    def _named(self, name: str, words: str) -> Markup:
        # Zones and state are named too often for links to help.
        return self.link(name, words) if self.game.symbols[name].role in _LINKED else verbatim(words)

    def _figure(self, name: str) -> Markup:
        name, variation = self.variation_of(name)
        return Markup('{}<sup><a href="{}" title="{}">†</a></sup>').format(
            varying(variation), self.address(name), text(tell_variation(self.game, variation))
        )
