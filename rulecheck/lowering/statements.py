"""Lowers statements. Rules are written out at each call."""

from dataclasses import dataclass, replace

from rulecheck.lowering import limits
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Binding, Context
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.pauses import Pauses
from rulecheck.machine import build
from rulecheck.machine.build import ZERO, const, load, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import LOST, TIED, WON, Assign, Check, Fail, Mark, Reveal, Turn, Veil
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.game import Role, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, UNKNOWN

# A short loop with no pause is written out, so that its variable is a constant in every back end.
_MOST_UNROLLED = 12
_UNROLLED_SIZE = 1_200


@dataclass(frozen=True)
class Exits:
    """Where `win`, `return` and `break` lead, and how many `together` blocks each of the last two leaves."""

    ending: int
    rule: tuple[int, int] = (-1, 0)
    loop: tuple[int, int] = (-1, 0)
    result: Table | None = None
    veils: int = 0
    laps: int = 1
    """How often the loops around are sure to come here within one step."""


class Statements:
    def __init__(self, parts: Components, graph: Graph, pauses: Pauses) -> None:
        self._parts, self._game, self._graph, self._pauses = parts, parts.game, graph, pauses
        self._numbers = {block: number for number, block in enumerate(self._game.blocks)}
        self._sizes: dict[n.Node, tuple[int, bool]] = {}
        self._leaving: dict[n.Node, bool] = {}
        self._written = 0

    def play(self, exits: Exits) -> None:
        play = self._game.play
        context = Context(rule="play", prose=play.prose)
        self.run(play, context, exits)
        message = "play runs out of rules, and nobody has won, tied or lost"
        self._graph.leave(Fail(self._parts.site("no_result", play.body.span, context, message)))

    def run(self, rule: n.Rule, context: Context, exits: Exits) -> Table | None:
        result = None
        if rule.result:
            result = self._parts.table(
                "", Use.LOCAL, self._game.types[rule.result], self._parts.bounds(rule.result)
            )
        done = self._graph.label()
        self.block(rule.body, context, replace(exits, rule=(done, exits.veils), result=result))
        self._graph.resume(done)
        return result

    def block(self, block: n.Block, context: Context, exits: Exits) -> None:
        if block in self._numbers:
            self._graph.do(Mark(self._numbers[block]))
        for statement in block.statements:
            if not self._graph.reachable:
                return
            context = self.statement(statement, context.citing(statement.prose), exits)

    def initialise(self, t: Translator, node: n.State, table: Table, exits: Exits) -> None:
        if node.initial in self._game.pictures:
            self._paint(t, table, node.initial)
        else:
            self._graph.do(Assign(table, None, self._stored(t, table, node.initial, node.name, exits)))

    def statement(self, node: n.Statement, context: Context, exits: Exits) -> Context:
        """Returns the context for the statements that follow."""
        self._written += 1
        self._parts.allowance.write(node)
        if self._written > limits.MOST_STATEMENTS:
            raise limits.too_many_statements(node.span)
        t, graph, meanings = Translator(self._parts, context), self._graph, self._game.meanings
        match node:
            case n.Let():
                symbol = meanings[node.name]
                return context.binding(
                    symbol, graph.keep(self._value(t, node.value, exits), symbol.name, symbol.type)
                )
            case n.State():
                table = self._parts.declare(node, Use.LOCAL)
                self.initialise(t, node, table, exits)
                return context.binding(meanings[node.name], table)
            case n.Choose() | n.Roll():
                pick = self._pauses.choose(t, node, lambda branch: self._branch(branch, context, exits))
                return context.binding(meanings[node.clause.name], pick)
            case n.Draw():
                card = self._pauses.draw(t, node)
                return context.binding(meanings[node.name], card) if node.name else context
            case n.Assign():
                self._assign(t, node, exits)
            case n.If():
                self._if(t, node, exits)
            case n.Menu():
                self._menu(t, node, exits)
            case n.While() | n.Repeat() | n.For():
                self._loop(t, node, exits)
            case n.Break():
                self._leave(exits.loop, exits)
            case n.Return():
                if node.value and exits.result:
                    graph.do(
                        Assign(exits.result, ZERO, self._stored(t, exits.result, node.value, None, exits))
                    )
                self._leave(exits.rule, exits)
            case n.Call(call=None):
                self.play(exits)
            case n.Call(call=n.Apply() as call):
                self._call(t, call, exits)
            case n.Move():
                self._pauses.move(t, node)
            case n.Shuffle():
                self._pauses.shuffle(t, node)
            case n.Check():
                name = node.name.word if node.name else ""
                graph.do(Check(t.plain(node.condition), self._parts.site(name, node.span, context, "")))
            case n.Reveal():
                self._reveal(t, node)
            case n.End():
                self._end(t, node, exits)
        return context

    def _leave(self, way: tuple[int, int], exits: Exits) -> None:
        for _ in range(exits.veils - way[1]):
            self._graph.do(Veil(drawn=False))
        self._graph.jump(way[0])

    def _value(self, t: Translator, node: n.Expr, exits: Exits) -> Expr:
        if isinstance(node, n.Apply) and self._game.called_rule(node):
            result = self._call(t, node, exits)
            assert result
            return load(result)
        return t.value(node)

    def _stored(self, t: Translator, table: Table, node: n.Expr, target: n.Expr | None, exits: Exits) -> Expr:
        subject = f"`{target.span.text}`" if target else "the result"
        return t.guard(
            self._value(t, node, exits), self._game.types[node], scalar(table.shape), target or node, subject
        )

    def _paint(self, t: Translator, table: Table, picture: n.Expr) -> None:
        first, *others = cells = [self._graph.keep(cell) for cell in t.picture(picture, table)]
        self._graph.do(Assign(table, None, first))
        for index, cell in enumerate(others, 1):
            if not (cell.is_const and cells[0].is_const and cell.data == first.data):
                self._graph.do(Assign(table, const(index), cell))

    def _assign(self, t: Translator, node: n.Assign, exits: Exits) -> None:
        target = node.target
        assert isinstance(target, n.Name | n.Index)
        table = t.table(target.name if isinstance(target, n.Index) else target)
        if node.value in self._game.pictures:
            self._paint(t, table, node.value)
            return
        index = t.offset(table.axes, target) if isinstance(target, n.Index) else ZERO
        if node.operator != "=" or self._game.called_rule(node.value):
            index = self._graph.keep(index)
        if node.operator == "=":
            self._graph.do(Assign(table, index, self._stored(t, table, node.value, target, exits)))
            return
        subject = f"`{target.span.text}`"
        change = t.present(
            self._value(t, node.value, exits), self._game.types[node.value], node.value, "the change"
        )
        old = t.present(load(table, index), table.type, target, subject)
        total = make("add" if node.operator == "+=" else "sub", old, change)
        self._graph.do(Assign(table, index, t.guard(total, NUMBER, scalar(table.shape), node, subject)))

    def _call(self, t: Translator, call: n.Apply, exits: Exits) -> Table | None:
        rule = self._game.meanings[call.name]
        assert isinstance(rule.node, n.Rule)
        names: dict[Symbol, Binding] = {}
        for argument, parameter in zip(call.arguments, rule.parameters, strict=True):
            if parameter.role is Role.ZONE:
                names[parameter] = self._pauses.fixed_place(t, argument)
            else:
                names[parameter] = self._graph.keep(
                    t.argument(argument, parameter), parameter.name, parameter.type
                )
        if (taker := self._game.turn_taker(rule)) and isinstance(seat := names[taker], Expr):
            self._graph.do(Turn(seat))
        return self.run(rule.node, Context(names, rule.name, rule.node.prose or t.context.prose), exits)

    def _if(self, t: Translator, node: n.If, exits: Exits) -> None:
        graph, exits = self._graph, replace(exits, laps=1)
        otherwise, done = graph.label(), graph.label()
        graph.unless(t.plain(node.condition), otherwise)
        self.block(node.then, t.context, exits)
        graph.jump(done)
        graph.resume(otherwise)
        if isinstance(node.otherwise, n.If) and graph.reachable:
            self.statement(node.otherwise, t.context.citing(node.otherwise.prose), exits)
        elif isinstance(node.otherwise, n.Block):
            self.block(node.otherwise, t.context, exits)
        graph.resume(done)

    def _branch(self, branch: n.Branch, context: Context, exits: Exits) -> None:
        if branch.body:
            self.block(branch.body, context.citing(branch.prose), exits)

    def _menu(self, t: Translator, node: n.Menu, exits: Exits) -> None:
        graph, offered = self._graph, self._pauses.menu(t, node)
        done = graph.label()
        for branch, is_picked in offered:
            other = graph.label()
            if branch is not offered[-1][0]:
                graph.unless(is_picked, other)
            self._branch(branch, t.context, exits)
            graph.jump(done)
            graph.resume(other)
        if not offered:
            graph.leave(Fail(self._parts.site("stuck", node.span, t.context, "no branch is ever open")))
        graph.resume(done)

    def _loop(self, t: Translator, node: n.While | n.Repeat | n.For, exits: Exits) -> None:
        graph, done = self._graph, self._graph.label()
        together = isinstance(node, n.For) and node.together
        inside = replace(exits, loop=(done, exits.veils), veils=exits.veils + together, laps=1)
        if isinstance(node, n.While):
            message = "this loop comes round to exactly the same state, with no pause, so it never ends"
            with graph.loop(self._parts.site("runaway", node.span, t.context, message)) as head:
                graph.unless(t.condition(node.condition), done)
                self.block(node.body, t.context, inside)
                graph.jump(head)
        elif isinstance(node, n.Repeat):
            times = t.count(node.times, "the number of repeats")
            inside = replace(inside, laps=self._laps(node, scalar(times.shape).low, exits))
            if times.is_const and times.data <= self._most_unrolled(node):
                for _ in range(times.data):
                    self.block(node.body, t.context, inside)
            else:
                graph.count_down(times, lambda: self.block(node.body, t.context, inside))
        else:
            items = t.value(node.clause.items)
            laps = self._laps(node, limits.fewest_items(items), exits)
            self._for(t, node, items, replace(inside, laps=1 if node.clause.condition else laps))
        graph.resume(done)

    def _for(self, t: Translator, node: n.For, items: Expr, exits: Exits) -> None:
        graph, symbol = self._graph, self._game.meanings[node.clause.name]

        def visit(item: Expr) -> None:
            inner, skipped = t.binding(symbol, item), graph.label()
            graph.unless(inner.condition(node.clause.condition), skipped)
            self.block(node.body, inner.context, exits)
            graph.resume(skipped)

        if node.together:
            graph.do(Veil(drawn=True))
        graph.for_each(items, symbol.name, symbol.type, self._most_unrolled(node), visit)
        if node.together:
            graph.do(Veil(drawn=False))

    def _laps(self, loop: n.For | n.Repeat, times: int, exits: Exits) -> int:
        if self._measure(loop)[1] or self._may_leave(loop):
            return 1
        limits.require_few_laps(exits.laps * times, loop.span)
        return exits.laps * times

    def _may_leave(self, root: n.Node) -> bool:
        if root not in self._leaving:
            self._leaving[root] = any(
                isinstance(node, n.Break | n.Return | n.End)
                or bool(
                    isinstance(node, n.Apply)
                    and (rule := self._game.called_rule(node))
                    and rule.node
                    and self._may_leave(rule.node)
                )
                for node in root.walk()
            )
        return self._leaving[root]

    def _most_unrolled(self, loop: n.Statement) -> int:
        size, pauses = self._measure(loop)
        return 0 if pauses else min(_MOST_UNROLLED, _UNROLLED_SIZE // size)

    def _measure(self, root: n.Node) -> tuple[int, bool]:
        """Roughly how large the statement is with its rules written out, and whether it can pause."""
        if root not in self._sizes:
            size, pauses = 0, False
            for node in root.walk():
                size += 1
                pauses |= isinstance(node, n.Choose | n.Menu | n.Roll | n.Draw)
                if node is not root and isinstance(node, n.For | n.Repeat):
                    size += self._measure(node)[0] * self._most_unrolled(node)
                elif isinstance(node, n.Apply) and (rule := self._game.called_rule(node)) and rule.node:
                    inner = self._measure(rule.node)
                    size, pauses = size + inner[0], pauses or inner[1]
            self._sizes[root] = size, pauses
        return self._sizes[root]

    def _reveal(self, t: Translator, node: n.Reveal) -> None:
        shown, meanings = node.value, self._game.meanings
        name = shown.name if isinstance(shown, n.Index) else shown
        role = meanings[name].role if name in meanings else None
        table = index = None
        if role is Role.ZONE:
            place = self._pauses.fixed_place(t, shown)
            table, index = place.zone.sizes, place.row
        elif (
            role is Role.STATE and isinstance(name, n.Name) and (t.table(name).lasting or t.table(name).axes)
        ):
            table = t.table(name)
            index = self._graph.keep(t.offset(table.axes, shown)) if isinstance(shown, n.Index) else None
        value = t.value(shown) if table is None else ZERO
        everyone = const(tuple(range(self._parts.machine.players)))
        audience = t.plain_items(node.audience) if node.audience else everyone
        reveals, type = self._parts.machine.reveals, self._game.types.get(shown, UNKNOWN)
        reveals.append(Reveal(len(reveals), value, type, shown.span.text, table, index, audience))
        self._graph.do(reveals[-1])

    def _end(self, t: Translator, node: n.End, exits: Exits) -> None:
        graph, machine = self._graph, self._parts.machine
        winners = build.NO_ITEMS
        if node.winners:
            named = t.plain_items(node.winners)
            if named.op != "list" or len(named.args) != 1:
                named = graph.keep(named)
                site = self._parts.site("no_result", node.span, t.context, "`win` names nobody")
                graph.require(build.is_filled(named), site)
                seats = const(tuple(range(machine.players)))
                seat = build.item_var(seats)
                named = build.kept(seat, seats, make("has", named, seat))
            winners = named
        graph.do(Assign(machine.winners, ZERO, winners))
        graph.do(Assign(machine.ending, ZERO, const({"win": WON, "tie": TIED, "lose": LOST}[node.word])))
        graph.jump(exits.ending)
