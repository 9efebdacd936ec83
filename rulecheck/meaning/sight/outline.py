"""What declares each local, what runs each rule, and what steers play to a line."""

from collections import defaultdict
from collections.abc import Iterator

from rulecheck.meaning.abilities import hears
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.sight.veils import Veil
from rulecheck.syntax import nodes as n

_LOOPS = n.While | n.Repeat | n.For
_STEERING = n.If | n.Match | n.Menu | n.Choose | n.Trigger | n.Effect | _LOOPS


def children(node: n.Node) -> Iterator[n.Node]:
    for value in vars(node).values():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, n.Node) and not isinstance(child, n.Prose):
                yield child


class Outline:
    def __init__(self, game: Game) -> None:
        self.game = game
        formulas = [f for wishes in game.wishes.values() for wish in wishes for f in wish.formulas]
        nodes = [node for root in (*game.declarations, *formulas) for node in root.walk()]
        self.parents = {child: node for node in nodes for child in children(node)}
        self._holders = {each.this: each.node for abilities in game.abilities.values() for each in abilities}
        self.calls: dict[n.Node, list[n.Apply]] = defaultdict(list)
        """For each rule and effect, the calls and triggers that run it in play."""
        self.assignments: dict[Symbol | None, list[n.Assign]] = defaultdict(list)
        self.veils: list[Veil] = []
        for node in (node for procedure in game.procedures for node in procedure.walk()):
            if isinstance(node, n.Apply) and node not in game.formula_calls:
                for body in self.run_by(node):
                    self.calls[body].append(node)
            elif isinstance(node, n.Assign):
                self.assignments[game.named_by(node.target)].append(node)
            elif isinstance(node, n.For) and node.together:
                self.veils.append(Veil(game, node))

    def run_by(self, call: n.Apply) -> list[n.Node]:
        callee, trigger = self.game.named_by(call), self.parents.get(call)
        if callee and callee.role is Role.EVENT and isinstance(trigger, n.Trigger):
            heard = (each for each in self.game.abilities.get(callee, ()) if hears(self.game, trigger, each))
            return list(dict.fromkeys(each.node for each in heard))
        return self.game.bodies(callee) if callee and callee.role is Role.RULE else []

    def binder(self, local: Symbol) -> n.Node | None:
        """The statement, clause, parameter or line of a card that declares it."""
        node = local.node or self._holders.get(local)
        if isinstance(node, n.Name):
            node = self.parents.get(node)
        return self.procedure(node) if isinstance(node, n.Index) else node

    def around(self, node: n.Node) -> Iterator[n.Node]:
        """From the node itself outward."""
        yield node
        while node in self.parents:
            yield (node := self.parents[node])

    def procedure(self, node: n.Node) -> n.Node:
        return next(each for each in self.around(node) if isinstance(each, n.Rule | n.Ability))

    def is_declared_in(self, local: Symbol, scope: n.Node) -> bool:
        binder = self.binder(local)
        return binder is not None and scope in self.around(binder)

    def steering(self, node: n.Node, scope: n.Node) -> Iterator[n.Node]:
        """The statements in the scope, and the scope itself, that hold the node in one of their blocks."""
        for inner in self.around(node):
            if inner is scope or (outer := self.parents.get(inner)) is None:
                return
            if isinstance(outer, _STEERING) and isinstance(inner, n.Block | n.If | n.Case | n.Branch):
                yield outer

    def exits_before(self, node: n.Node, scope: n.Node) -> Iterator[n.Node]:
        """The ways out in the scope that play may take before the node, in this lap or an earlier one."""
        loops = {each for each in self.steering(node, scope) if isinstance(each, _LOOPS)}
        for exit in (each for each in scope.walk() if isinstance(each, n.Return | n.Break | n.Cancel)):
            if exit.span.start < node.span.start or loops.intersection(self.around(exit)):
                yield exit

    def statements_before(self, node: n.Node) -> Iterator[n.Statement]:
        """Those of the blocks around it, which have all run whenever play is there."""
        for inner in self.around(node):
            if isinstance(block := self.parents.get(inner), n.Block) and isinstance(inner, n.Statement):
                yield from block.statements[: block.statements.index(inner)]
