"""Finds how the rules use their records and results, under the default readings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.purity import does_something
from rulecheck.publish.english.readings import Readings
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL

_LOOPS = (n.While, n.For, n.Repeat)


@dataclass(frozen=True)
class LoopFlag:
    """A local that is only there to steer a `while`."""

    loop: n.While
    reset: n.Assign | None
    """The loop's first line, if the flag asks for one more lap. Otherwise it ends the loop."""


class Usage:
    def __init__(self, game: Game) -> None:
        self._game, self._readings = game, Readings(game, settles=True)

    @cached_property
    def _nodes(self) -> list[n.Node]:
        roots = (node for node in self._game.declarations if isinstance(node, n.Rule | n.Card | n.Define))
        return [node for root in roots for node in self._readings.in_force(root)]

    @cached_property
    def writes(self) -> dict[Symbol, list[n.Assign]]:
        found = defaultdict(list)
        for node in self._nodes:
            if isinstance(node, n.Assign) and (symbol := self._game.named_by(node.target)):
                found[symbol].append(node)
        return found

    @cached_property
    def reads(self) -> dict[Symbol, list[n.Expr]]:
        """Each name, or entry of a table, that is not being declared or assigned."""
        others = {
            node.name for node in self._nodes if isinstance(node, n.NamedDeclaration | n.Index | n.Clause)
        }
        targets = {node.target for node in self._nodes if isinstance(node, n.Assign)}
        found = defaultdict(list)
        for node in self._nodes:
            is_read = isinstance(node, n.Name | n.Index) and node not in others and node not in targets
            if is_read and isinstance(node, n.Expr) and (symbol := self._game.named_by(node)):
                found[symbol].append(node)
        return found

    @cached_property
    def idle(self) -> dict[Symbol, bool]:
        """The states that stay true or false throughout, since only another reading would change them."""
        found = {}
        for node in self._game.all(n.State):
            symbol, start = self._game.meanings[node.name], self._readings.known(node.initial)
            values = (self._readings.settled(write.value) for write in self.writes[symbol])
            if (
                symbol.type == BOOL
                and start is not None
                and all(self._readings.known(v) is start for v in values)
            ):
                found[symbol] = start
        return found

    @cached_property
    def unchanging(self) -> dict[n.Expr, bool]:
        shown = {node.value for node in self._nodes if isinstance(node, n.Reveal)}
        reads = ((read, value) for symbol, value in self.idle.items() for read in self.reads[symbol])
        return {
            read: value for read, value in reads if read not in shown and self._game.types.get(read) == BOOL
        }

    @cached_property
    def _next(self) -> dict[n.Statement, n.Statement]:
        blocks = (node for node in self._nodes if isinstance(node, n.Block))
        return {first: second for block in blocks for first, second in pairwise(block.statements)}

    @cached_property
    def in_place(self) -> dict[Symbol, n.Let]:
        """The named conditions that only the next line asks, and before anything can have changed."""
        found = {}
        for node, following in self._next.items():
            symbol = self._game.meanings[node.name] if isinstance(node, n.Let) else None
            if not (
                symbol and isinstance(node, n.Let) and symbol.type == BOOL and len(self.reads[symbol]) == 1
            ):
                continue
            is_plain = not (node.prose or self._game.called_rule(node.value))
            if is_plain and any(self.reads[symbol][0] in test.walk() for test in _first_tests(following)):
                found[symbol] = node
        return found

    def spoken_in_place(self, expr: n.Expr) -> n.Expr | None:
        """The formula, if it names one of those."""
        symbol = self._game.meanings.get(expr)
        let = self.in_place.get(symbol) if symbol else None
        return let.value if let and expr is not let.name else None

    @cached_property
    def stored_rolls(self) -> dict[n.Roll, n.Statement]:
        """Each roll of a die whose only use is that the next line puts it away, with that line."""
        return {
            roll: self._next[roll]
            for roll in self._game.put_away
            if roll in self._next
            and not (roll.prose or self._next[roll].prose or roll.clause.condition)
            and (die := self._game.named_by(roll.clause.items))
            and die.role is Role.DIE
            and len(self.reads[self._game.meanings[roll.clause.name]]) == 1
        }

    @cached_property
    def loop_flags(self) -> dict[Symbol, LoopFlag]:
        found = {}
        for loop in (node for node in self._nodes if isinstance(node, n.While)):
            for test in conjuncts(loop.condition):
                name = test.operand if isinstance(test, n.Unary) else test
                symbol = self._game.meanings.get(name)
                if (
                    symbol
                    and self.reads[symbol] == [name]
                    and (flag := self._flag(symbol, loop, name is test))
                ):
                    found[symbol] = flag
        return found

    def _flag(self, symbol: Symbol, loop: n.While, goes_on: bool) -> LoopFlag | None:
        """It must start so that the loop is entered, each time, and be set only inside it."""
        declared, writes, inside = symbol.node, self.writes[symbol], set(loop.body.walk())
        if not isinstance(declared, n.State) or self._readings.known(declared.initial) is not goes_on:
            return None
        outer = (
            set(o.walk()) for o in self._nodes if isinstance(o, _LOOPS) and o not in inside and o is not loop
        )
        is_fresh = declared in self.homes and all(declared in laps for laps in outer if loop in laps)
        if not (is_fresh and writes and inside.issuperset(writes)):
            return None
        first, *others = values = [self._readings.known(write.value) for write in writes]
        is_reset = loop.body.statements[0] is writes[0] and len(conjuncts(loop.condition)) == 1
        if is_reset and first is (not goes_on) and set(others) == {goes_on}:
            return LoopFlag(loop, writes[0])
        is_nested = any(write in o.walk() for o in inside if isinstance(o, _LOOPS) for write in writes)
        return LoopFlag(loop, None) if set(values) == {not goes_on} and not is_nested else None

    @cached_property
    def takers(self) -> dict[Symbol, list[Symbol | None]]:
        """For each rule, the local that each call keeps its result in, or None where it is used otherwise.

        A call whose result goes unused is left out.
        """
        found: dict[Symbol, list[Symbol | None]] = defaultdict(list)
        kept = {node.call: None for node in self._nodes if isinstance(node, n.Call)}
        names = {
            (node.value if isinstance(node, n.Let) else node.initial): self._game.meanings[node.name]
            for node in self._nodes
            if isinstance(node, n.Let | n.State)
        }
        for node in (node for node in self._nodes if isinstance(node, n.Apply) and node not in kept):
            if (rule := self._game.called_rule(node)) and (node not in names or self.reads[names[node]]):
                found[rule].append(names.get(node))
        return found

    def is_result_idle(self, rule: Symbol) -> bool:
        """Whether it is only ever run for what it does."""
        return not self.takers[rule] and does_something(self._game, rule)

    @cached_property
    def homes(self) -> dict[n.Statement, n.Procedure]:
        """The rule or effect that each statement is written in."""
        written = ((node, home) for home in self._game.procedures for node in home.walk())
        return {node: home for node, home in written if isinstance(node, n.Statement)}


def is_last_in(statement: n.Statement, block: n.Block) -> bool:
    """Whether nothing more of the block would be carried out after it."""
    last = block.statements[-1]
    return last is statement or any(is_last_in(statement, way) for way in _ways(last))


def _ways(node: n.Node | None) -> Iterator[n.Block]:
    match node:
        case n.Block():
            yield node
        case n.If():
            yield from (node.then, *_ways(node.otherwise))
        case n.Menu():
            yield from (branch.body for branch in node.branches if branch.body)
        case n.Match():
            yield from (case.body for case in node.cases)


def _first_tests(node: n.Statement) -> list[n.Expr]:
    if isinstance(node, n.If):
        return [node.condition]
    return [part.condition for part in node.clauses if part.condition] if isinstance(node, n.Choose) else []


def conjuncts(expr: n.Expr | None) -> list[n.Expr]:
    if isinstance(expr, n.Binary) and expr.operator == "and":
        return [*conjuncts(expr.left), *conjuncts(expr.right)]
    return [expr] if expr else []


@lru_cache(maxsize=8)
def usage_of(game: Game) -> Usage:
    return Usage(game)
