"""Picks out, from the form of the rules alone, what a player would want to be told of."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.purity import really_run
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, Type

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_DEEDS = n.Assign | n.Move | n.Draw | n.Roll | n.Choose | n.Menu | n.Reveal | n.Return | n.Break | n.Cancel


class Test(NamedTuple):
    """A part of a condition, and the truth of it that makes for the condition's."""

    node: n.Expr
    wanted: bool


class Highlights:
    def __init__(self, game: Game) -> None:
        self._game = game
        callers = defaultdict(set)
        for procedure in game.procedures:
            for use, symbol in game.uses(procedure):
                if symbol.role is Role.RULE and game.is_really_run(use, symbol):
                    callers[symbol.node].add(procedure)
        self.helpers = {rule for rule in game.all(n.Rule) if self._is_helper(rule, len(callers[rule]))}
        """Such as `destroy(c)`: whoever calls them says more of why a thing happened."""
        self.bodies = {procedure.body: procedure for procedure in game.procedures}
        self.loops = {
            node.body: node for rule in game.procedures for node in rule.walk() if isinstance(node, n.For)
        }
        branches = [node for rule in game.procedures for node in rule.walk() if isinstance(node, n.If)]
        self.guarded = {
            block: node
            for node in branches
            for block in (node.then, node.otherwise)
            if isinstance(block, n.Block)
        }
        self.repeated = {
            inner for rule in game.procedures for loop in self._chores(rule) for inner in loop.body.walk()
        }
        """What lies in a loop that asks nobody, and would be told over and over."""
        for method in ("outcomes", "rankings", "names_in", "terms_in"):
            setattr(self, method, cache(getattr(self, method)))

    def _is_helper(self, rule: n.Rule, callers: int) -> bool:
        """A rule that only rolls a die has nothing to add to that."""
        first, *others = rule.body.statements
        return (callers > 1 and bool(rule.parameters)) or (isinstance(first, n.Roll) and len(others) < 2)

    def _chores(self, rule: n.Procedure) -> Iterator[n.For | n.Repeat | n.While]:
        for loop in rule.walk():
            if isinstance(loop, n.For | n.Repeat | n.While):
                asks = any(isinstance(each, n.Choose | n.Menu) for each in loop.body.statements)
                if not asks and not (rule is self._game.play and self._asks(loop.body)):
                    yield loop

    def _asks(self, block: n.Block) -> bool:
        return any(isinstance(node, n.Choose | n.Menu) for node in really_run(self._game, [block]))

    def is_frame(self, rule: n.Rule) -> bool:
        """Whether it is the whole play or a turn, which the telling shows by itself."""
        return rule is self._game.play or bool(self._game.turn_taker(self._game.meanings[rule.name]))

    def is_pattern(self, type: Type) -> bool:
        kind = self._game.kinds.get(type.name)
        return kind is not None and isinstance(kind.node, n.Pattern)

    def tests(self, condition: n.Expr, wanted: bool = True) -> Iterator[Test]:
        """Those that the designer has named, and comparisons of two quantities."""
        match condition:
            case n.Unary(operator="not"):
                yield from self.tests(condition.operand, not wanted)
            case n.Binary(operator="and" | "or"):
                yield from self.tests(condition.left, wanted)
                yield from self.tests(condition.right, wanted)
            case _ if (self.compares(condition) or self._is_named(condition)) and self.is_listed(condition):
                yield Test(condition, wanted)

    def is_listed(self, root: n.Expr) -> bool:
        """Whether it names no bookkeeping."""
        nodes = (symbol.node for symbol in filter(None, map(self._game.meanings.get, root.walk())))
        return not any(isinstance(node, n.State | n.Zone | n.Field) and node.is_unlisted for node in nodes)

    def _is_named(self, node: n.Expr) -> bool:
        symbol = self._game.named_by(node)
        return symbol is not None and symbol.role in (Role.DEFINE, Role.RULE) and symbol.type == BOOL

    def compares(self, node: n.Expr) -> bool:
        if not (isinstance(node, n.Binary) and node.operator in _COMPARISONS):
            return False
        sides = node.left, node.right
        return all(self._game.types.get(side) == NUMBER and self._varies(side) for side in sides)

    def _varies(self, node: n.Expr) -> bool:
        symbols = filter(None, map(self._game.meanings.get, node.walk()))
        return any(symbol.reads_state or self._is_local(symbol) for symbol in symbols)

    def _is_local(self, symbol: Symbol) -> bool:
        roles = Role.FIXED, Role.STATE, Role.ZONE
        return symbol.role in roles and self._game.symbols.get(symbol.name) is not symbol

    def outcomes(self, node: n.If, test: n.Expr) -> tuple[bool, bool]:
        """Whether it is news that the branch is taken, and that it is not."""
        deeds = [each for each in really_run(self._game, [node.then]) if isinstance(each, _DEEDS | n.End)]
        if node in self.repeated or not deeds or any(isinstance(s, n.End) for s in node.then.statements):
            return False, False
        if self.compares(test) or self._game.called_rule(test):
            return True, self._asks(node.then) or node.otherwise is not None
        # A question that is put shows by itself that it could be.
        return not isinstance(node.then.statements[0], n.Choose | n.Menu), self._asks(node.then)

    def rankings(self, statement: n.Statement) -> list[n.Comprehension]:
        """The `best` players that it looks for, or the figure by which it tells winners from losers."""
        match statement:
            case n.End(winners=n.Comprehension(clauses=[clause], keys=[], function=None) as winners):
                test = clause.condition
                if isinstance(test, n.Binary) and self._game.types[test.left] == NUMBER:
                    is_own = self._game.meanings[clause.name] in self.names_in(test.left)
                    if is_own and self._game.types[winners.body] == PLAYER:
                        return [replace(winners, clauses=[replace(clause, condition=None)], keys=[test.left])]
        own = (value for value in vars(statement).values() if isinstance(value, n.Expr))
        return [
            node
            for root in (() if statement in self.repeated else own)
            for node in root.walk()
            if isinstance(node, n.Comprehension) and node.keys and self._game.types[node.body] == PLAYER
        ]

    def names_in(self, root: n.Expr) -> tuple[Symbol, ...]:
        """The locals that it reads and does not declare."""
        meanings, nodes = self._game.meanings, list(root.walk())
        declared = {meanings[node.name] for node in nodes if isinstance(node, n.Clause)}
        used = dict.fromkeys(meanings.get(node) for node in nodes if isinstance(node, n.Name))
        return tuple(each for each in used if each and self._is_local(each) and each not in declared)

    def terms_in(self, test: n.Expr) -> tuple[n.Expr, ...]:
        """The parts that are told by their values: its locals, and the players that it finds from them."""
        names, found, covered = self.names_in(test), list[n.Expr](), set[n.Node]()
        for node in (node for node in test.walk() if isinstance(node, n.Expr) and node not in covered):
            is_seat = self._game.function(node) and self._game.types[node] == PLAYER
            is_local = isinstance(node, n.Name) and self._game.meanings.get(node) in names
            if is_local or (is_seat and set(self.names_in(node)) <= set(names)):
                found.append(node)
                covered.update(node.walk())
        return tuple(found)

    def is_places(self, type: Type) -> bool:
        kind = self._game.kinds.get(type.inner.name)
        return type.form == "many" and kind is not None and kind.is_board


@lru_cache(maxsize=8)
def highlights_of(game: Game) -> Highlights:
    return Highlights(game)
