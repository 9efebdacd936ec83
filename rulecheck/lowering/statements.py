"""Lowers statements. Rules are written out at each call."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

from rulecheck.diagnostics import Code, Span, error
from rulecheck.lowering import limits
from rulecheck.lowering.calls import Calls, Exits, Given
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.lowering.copy_values import as_cards, copies_of, present_place
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.loop_sizes import LoopSizes
from rulecheck.lowering.observing import entries_of
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.pieces import Pieces
from rulecheck.lowering.triggers import Triggers
from rulecheck.machine import build
from rulecheck.machine.build import ZERO, const, load, make
from rulecheck.machine.expr import Expr, only_item
from rulecheck.machine.limits import FEW_LAPS, STATEMENT_COST
from rulecheck.machine.operations import Operator
from rulecheck.machine.program import LOST, TIED, WON, Assign, Check, Fail, Forecast, Mark, Turn
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.machine.totality import is_sound
from rulecheck.meaning.game import Role, Symbol
from rulecheck.passes import Pass
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, many


class Statements:
    def __init__(self, parts: Components, pauses: Pauses, for_comparing: bool = False) -> None:
        """For comparing, the only checks are a failing one at each ending, so that a log shows its line."""
        self._parts, self._game, self._graph, self._pauses = parts, parts.game, pauses.graph, pauses
        self._pieces, self._observer, self._audiences = (
            Pieces(pauses),
            pauses.observer,
            pauses.observer.audiences,
        )
        self._for_comparing, self._sizes = for_comparing, LoopSizes(parts.game, parts.passes)
        self._calls = Calls(parts, pauses, self._pieces, self._sizes)
        self._triggers = Triggers(self._calls, pauses, self.block)
        self._numbers = {block: number for number, block in enumerate(self._game.blocks)}
        self._written = 0

    def play(self, exits: Exits) -> None:
        play = self._game.play
        context = Context(rule="play", prose=play.prose)
        self.run(play, context, exits)
        message = "play runs out of rules, and nobody has won, tied or lost"
        self._graph.leave(Fail(self._parts.site("no_result", play.body.span, context, message)))

    def run(self, rule: n.Rule, context: Context, exits: Exits) -> Table | None:
        result = next(iter(self._result(rule)), None)
        self._body(rule, context, replace(exits, result=result))
        return result

    def run_nested(self, rule: Symbol, context: Context, exits: Exits) -> Table | None:
        """For a routine of a rule that nests, whose first run counts like the others."""
        given = [Given(value) for p in rule.parameters if not isinstance(value := context.names[p], Table)]
        return self._run_shared(
            Translator(self._parts, context),
            rule,
            given,
            exits,
            rule.node.span if rule.node else self._game.play.span,
        )

    def _result(self, rule: n.Rule) -> list[Table]:
        """The tables for its result and for the result's audience, where it needs them."""
        if not rule.result:
            return []
        result = self._parts.table(
            "", Use.LOCAL, self._game.types[rule.result], self._parts.bounds(rule.result)
        )
        if faces := self._parts.faces(rule.result):
            self._parts.faces_in[result] = faces
        return [result, *self._audiences.follow(self._game.meanings[rule.name], result)]

    def _body(self, rule: n.Rule, context: Context, exits: Exits) -> None:
        done = self._graph.label()
        self.block(rule.body, context, replace(exits, rule=(done, self._observer.veils)))
        self._graph.resume(done)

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
            self._audiences.note(t, table, None, node.initial)
        else:
            value = self._stored(t, table, node.initial, node.name, exits)
            self._audiences.note(t, table, None, node.initial)
            self._graph.do(Assign(table, None, value))

    def statement(self, node: n.Statement, context: Context, exits: Exits) -> Context:
        """Returns the context for the statements that follow."""
        self._written += 1
        self._parts.allowance.write(node)
        if self._written > limits.MOST_STATEMENTS:
            raise limits.too_many_statements(node.span)
        t, graph, meanings = Translator(self._parts, context), self._graph, self._game.meanings
        graph.statement = node.span
        match node:
            case n.Let():
                symbol = meanings[node.name]
                value = graph.keep(self._value(t, node.value, exits), symbol.name, symbol.type)
                return context.binding(symbol, value).known_to(
                    symbol, self._audiences.kept(symbol, t, node.value)
                )
            case n.State():
                table = self._parts.declare(node, Use.LOCAL)
                self._audiences.follow(meanings[node.name], table)
                self.initialise(t, node, table, exits)
                return context.binding(meanings[node.name], table)
            case n.Choose() | n.Roll():
                picks, audience = self._pauses.choose(
                    t, node, lambda branch: self._branch(branch, context, exits)
                )
                for symbol, pick in picks.items():
                    context = context.binding(symbol, pick).known_to(symbol, audience)
            case n.Draw():
                card, audience = self._pieces.draw(t, node)
                if node.name:
                    return self._naming(context, node.name, card, audience)
            case n.Assign():
                self._assign(t, node, exits)
            case n.If():
                self._if(t, node, exits)
            case n.Menu():
                self._menu(t, node, exits)
            case n.While() | n.Repeat() | n.For():
                self._loop(t, node, exits)
            case n.Break():
                self._leave(*exits.loop)
            case n.Return():
                if node.value and exits.result:
                    value = self._stored(t, exits.result, node.value, None, exits)
                    self._audiences.note(t, exits.result, ZERO, node.value)
                    graph.do(Assign(exits.result, ZERO, value))
                self._leave(*exits.rule)
            case n.Call(call=None):
                self.play(exits)
            case n.Call(call=n.Apply() as call):
                self._call(t, call, exits)
            case n.Match():
                self._match(t, node, exits)
            case n.Trigger():
                self._triggers.trigger(t, node, exits)
            case n.Cancel():
                self._leave(*exits.cancel)
            case n.Move():
                if (arrival := self._pieces.move(t, node)) and node.name:
                    return self._naming(context, node.name, *arrival)
            case n.Shuffle():
                self._pieces.shuffle(t, node)
            case n.Check() if not self._for_comparing:
                name = node.name.word if node.name else ""
                graph.do(Check(t.plain(node.condition), self._parts.site(name, node.span, context, "")))
            case n.Reveal():
                self._reveal(t, node)
            case n.End():
                self._end(t, node, exits)
        return context

    def _naming(self, context: Context, name: n.Name, piece: Expr, audience: Expr) -> Context:
        symbol = self._game.meanings[name]
        known = self._audiences.fixed(audience) if self._audiences.is_followed(symbol) else None
        return context.binding(symbol, piece).known_to(symbol, known)

    def _leave(self, label: int, veils: int) -> None:
        self._observer.lift_to(veils)
        self._graph.jump(label)

    def _value(self, t: Translator, node: n.Expr, exits: Exits) -> Expr:
        if isinstance(node, n.Apply) and self._game.called_rule(node):
            result = self._call(t, node, exits)
            assert result
            self._audiences.results[node] = result
            is_card = node in self._game.as_cards
            return as_cards(t, load(result), self._game.types[node]) if is_card else load(result)
        return t.value(node)

    def _condition(self, t: Translator, node: n.Expr | None, exits: Exits) -> Expr:
        call = node.operand if isinstance(node, n.Unary) else node
        if call is None or not self._game.called_rule(call):
            return t.condition(node)
        result = t.present(self._value(t, call, exits), self._game.types[call], call, f"`{call.span.text}`")
        return result if call is node else build.negate(result)

    def _stored(self, t: Translator, table: Table, node: n.Expr, target: n.Expr | None, exits: Exits) -> Expr:
        subject = f"`{target.span.text}`" if target else "the result"
        return t.stored(self._value(t, node, exits), self._game.types[node], table, target or node, subject)

    def _paint(self, t: Translator, table: Table, picture: n.Expr) -> None:
        first, *others = [self._graph.keep(cell) for cell in t.picture(picture, table)]
        self._observer.assigned(table, None, first)
        self._graph.do(Assign(table, None, first))
        for index, cell in enumerate(others, 1):
            if cell is not first:
                self._graph.do(Assign(table, const(index), cell))

    def _assign(self, t: Translator, node: n.Assign, exits: Exits) -> None:
        target = node.target
        assert isinstance(target, n.Name | n.Index | n.Attribute)
        if isinstance(target, n.Attribute):
            table = copies_of(t, self._game.types[target.owner]).field(target.name.word)
        else:
            table = t.table(target.name if isinstance(target, n.Index) else target)
        if node.value in self._game.pictures:
            self._paint(t, table, node.value)
            self._audiences.note(t, table, None, node.value)
            return
        index = t.offset(table.axes, target) if isinstance(target, n.Index) else ZERO
        if isinstance(target, n.Attribute):
            self._assign_field(t, node, target, table, exits)
            return
        if node.operator != "=" or self._game.called_rule(node.value):
            index = self._graph.keep(index)
        self._store(t, node, table, index, self._value(t, node.value, exits))

    def _assign_field(
        self, t: Translator, node: n.Assign, target: n.Attribute, table: Table, exits: Exits
    ) -> None:
        """A rule that gives the value may take the copy away, so it is looked for only afterwards."""
        copy = t.plain(target.owner)
        copy = self._graph.keep(copy) if copy.can_fault or self._game.called_rule(node.value) else copy
        value = self._graph.keep(self._value(t, node.value, exits))
        self._store(t, node, table, self._graph.keep(present_place(t, copy, target.owner)), value)

    def _store(self, t: Translator, node: n.Assign, table: Table, index: Expr, value: Expr) -> None:
        target, type = node.target, self._game.types[node.value]
        subject = f"`{target.span.text}`"
        if node.operator == "=":
            value = t.stored(value, type, table, target, subject)
            self._audiences.note(t, table, index, node.value)
            self._observer.assigned(table, index, value)
            self._graph.do(Assign(table, index, value))
            return
        change = t.present(value, type, node.value, "the change")
        old = t.present(load(table, index), table.type, target, subject)
        op: Operator = "add" if node.operator == "+=" else "sub"
        self._observer.adjusted(table, index, make(op, ZERO, change))
        self._graph.do(Assign(table, index, t.stored(make(op, old, change), NUMBER, table, node, subject)))

    def _call(self, t: Translator, call: n.Apply, exits: Exits) -> Table | None:
        rule, given = self._game.meanings[call.name], self._calls.given(t, call)
        assert isinstance(rule.node, n.Rule)
        if self._calls.is_shared(rule):
            return self._run_shared(t, rule, given, exits, call.span)
        return self.run(rule.node, self._entered(rule, t.context, given), exits)

    def _run_shared(
        self, t: Translator, rule: Symbol, given: list[Given], exits: Exits, span: Span
    ) -> Table | None:
        node = rule.node
        assert isinstance(node, n.Rule)

        def lower(context: Context, inner: Sequence[Given], _: Sequence[Expr], outputs: list[Table]) -> None:
            self._body(
                node,
                self._entered(rule, context, inner),
                Exits(exits.ending, result=next(iter(outputs), None)),
            )

        return next(
            iter(
                self._calls.shared(t, rule, span, given, [], exits, None, lambda: self._result(node), lower)
            ),
            None,
        )

    def _entered(self, rule: Symbol, outer: Context, given: Sequence[Given]) -> Context:
        assert isinstance(rule.node, n.Rule)
        inner = Context({}, rule.name, rule.node.prose or outer.prose, outer.looking_back, cards=outer.cards)
        for parameter, (value, audience) in zip(rule.parameters, given, strict=True):
            inner = inner.binding(parameter, value).known_to(parameter, audience)
        if (taker := self._game.turn_taker(rule)) and isinstance(seat := inner.names[taker], Expr):
            self._graph.do(Turn(seat))
        return inner

    def _if(self, t: Translator, node: n.If, exits: Exits) -> None:
        graph, exits = self._graph, replace(exits, laps=1)
        otherwise, done = graph.label(), graph.label()
        graph.unless(self._condition(t, node.condition, exits), otherwise)
        self.block(node.then, t.context, exits)
        graph.jump(done)
        graph.resume(otherwise)
        if isinstance(node.otherwise, n.If) and graph.reachable:
            self.statement(node.otherwise, t.context.citing(node.otherwise.prose), exits)
        elif isinstance(node.otherwise, n.Block):
            self.block(node.otherwise, t.context, exits)
        graph.resume(done)

    def _match(self, t: Translator, node: n.Match, exits: Exits) -> None:
        graph, value, done = self._graph, self._graph.keep(t.value(node.value)), self._graph.label()
        for case in node.cases:
            other = graph.label()
            if case is not node.cases[-1]:
                # A seat that is not at the table is no fault here, but merely never matches.
                names = ((self._game.meanings.get(each), each) for each in case.values)
                wanted = (
                    const(s.index) if s and s.role is Role.MEMBER else t.value(each) for s, each in names
                )
                graph.unless(
                    build.balanced("or", [make("eq", value, each) for each in wanted], build.FALSE), other
                )
            self.block(case.body, t.context.citing(case.prose), replace(exits, laps=1))
            graph.jump(done)
            graph.resume(other)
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
        inside = replace(exits, loop=(done, self._observer.veils), laps=1)
        if isinstance(node, n.While):
            message = "this loop comes round to exactly the same state, with no pause, so it never ends"
            end_lap = self._decreasing(t, node.decreasing)
            with graph.loop(self._parts.site("runaway", node.span, t.context, message)) as head:
                graph.unless(self._condition(t, node.condition, exits), done)
                self.block(node.body, t.context, inside)
                end_lap()
                graph.jump(head)
        elif isinstance(node, n.Repeat):
            times = t.count(node.times, "the number of repeats")
            inside = replace(inside, laps=self._laps(node, scalar(times.shape).low, exits))
            if times.op == "const" and times.value <= self._most_unrolled(node):
                for _ in range(times.value):
                    self.block(node.body, t.context, inside)
            else:
                count_lap = self._metered(node, times)

                def lap() -> None:
                    count_lap()
                    self.block(node.body, t.context, inside)

                graph.count_down(times, lap)
        else:
            items = t.value(node.clause.items)
            if switch := self._parts.switches.get(node):
                items = make("if", load(switch), make("reverse", items), items)
            laps = self._laps(node, limits.fewest_items(items), exits)
            self._for(t, node, items, replace(inside, laps=1 if node.clause.condition else laps))
        graph.resume(done)

    def _decreasing(self, t: Translator, node: n.Decreasing | None) -> Callable[[], None]:
        """Keeps the number as each lap begins, which gives the prover a ranking once the check is proved."""
        if not (node and node.name) or self._for_comparing:
            return lambda: None
        number = t.plain(node.condition)
        if any(part.can_fault and part.op in ("any", "reach", "run") for part in number.walk()):
            message = "a search inside this number might give a fault, and a hint must not stop play"
            raise error(Code.MISPLACED, node.condition.span, message, "use sizes, counts and stored numbers")
        kept = self._parts.table("", Use.LOCAL, NUMBER, number.shape)
        kept.is_lap_start = True
        site = self._parts.site(node.name.word, node.span, t.context, "")
        # Nothing is below the least value, so a fault at the start of a lap breaks the check at its end.
        start = make("if", is_sound(number), number, const(scalar(number.shape).low))
        self._graph.do(Assign(kept, ZERO, start))

        def end_lap() -> None:
            self._graph.do(Check(make("lt", number, load(kept)), site))
            self._graph.do(Assign(kept, ZERO, start))

        return end_lap

    def _for(self, t: Translator, node: n.For, items: Expr, exits: Exits) -> None:
        graph, symbol = self._graph, self._game.meanings[node.clause.name]
        known = t.context.known_to(symbol, self._audiences.kept(symbol, t, node.clause))

        count_lap = self._metered(node, make("size", items) if items.op == "range" else None)

        is_still = self._game.copies_in(symbol.type) and not self._sizes.moves_copies(node)
        zone = is_still and (source := self._game.named_by(node.clause.items)) and source.role is Role.ZONE

        def visit(item: Expr) -> None:
            count_lap()
            inner, skipped = Translator(self._parts, known.binding(symbol, item)), graph.label()
            graph.unless(inner.condition(node.clause.condition), skipped)
            if node.together:
                self._observer.part(item)
            self.block(node.body, inner.context, exits)
            graph.resume(skipped)

        with self._observer.together() if node.together else nullcontext():
            if zone:
                self._pieces.for_each_copy(t, node.clause.items, self._most_unrolled(node), visit)
            else:
                graph.for_each(items, symbol.name, symbol.type, self._most_unrolled(node), visit)

    def _laps(self, loop: n.For | n.Repeat, times: int, exits: Exits) -> int:
        if not self._sizes.runs_through(loop):
            return 1
        limits.require_few_laps(exits.laps * times, loop.span)
        return exits.laps * times

    def _metered(self, loop: n.For | n.Repeat, times: Expr | None) -> Callable[[], None]:
        """Counts a loop whose length the state decides: whole if it runs through, or else lap by lap."""

        def count(laps: Expr) -> None:
            self._graph.do(forecast := Forecast(laps))
            self._parts.machine.spans[forecast] = loop.span

        if times is None or times.is_const or scalar(times.shape).high <= FEW_LAPS:
            return lambda: None
        if self._sizes.runs_through(loop):
            count(times)
            return lambda: None
        return lambda: count(const(STATEMENT_COST))

    def _most_unrolled(self, loop: n.Statement) -> int:
        return self._sizes.most_unrolled(loop) if Pass.UNROLL_LOOPS in self._parts.passes else 0

    def _reveal(self, t: Translator, node: n.Reveal) -> None:
        shown, graph = node.value, self._graph
        name, symbol = shown.name if isinstance(shown, n.Index) else shown, self._game.named_by(shown)
        table, row = None, None
        if symbol and symbol.role is Role.ZONE:
            place = self._pieces.fixed_place(t, shown)
            table, row = place.zone.counts, place.row
        elif symbol and symbol.role is Role.STATE and isinstance(name, n.Name):
            table = t.table(name)
            row = graph.keep(t.offset(table.axes, shown)) if isinstance(shown, n.Index) else None
        value = self._read(t.value(shown)) if table is None else None
        audience = self._read(t.plain_items(node.audience)) if node.audience else None
        if symbol and symbol.role is Role.ZONE:
            for part, entry in entries_of(place):
                self._observer.exposed(part, entry, audience)
        elif table and table.lasting:
            self._observer.exposed(table, row, audience)
        elif table and table.axes and not row:
            entries = build.mapped(make("range", ZERO, const(table.size - 1)), lambda slot: load(table, slot))
            self._observer.announced(shown.span.text, entries, many(table.type), audience)
        elif table:
            self._observer.announced(shown.span.text, load(table, row or ZERO), table.type, audience)
        elif value:
            self._observer.announced(shown.span.text, value, self._game.types[shown], audience)

    def _read(self, value: Expr) -> Expr:
        """For an observation, which is not read unless somebody is watching."""
        return self._graph.keep(value) if value.can_fault else value

    def _team(self, t: Translator, node: n.Expr) -> Expr:
        return t.members_of(self._graph.keep(t.plain(node)))

    def _end(self, t: Translator, node: n.End, exits: Exits) -> None:
        graph, machine = self._graph, self._parts.machine
        winners = build.NO_ITEMS
        if self._for_comparing:
            graph.do(Check(build.FALSE, self._parts.site("ending", node.span, t.context, "")))
        if node.winners:
            named = (
                self._team(t, node.winners) if node in self._game.team_wins else t.plain_items(node.winners)
            )
            if only_item(named) is None:
                named = graph.keep(named)
                site = self._parts.site("no_result", node.span, t.context, "`win` names nobody")
                graph.require(build.is_filled(named), site)
                seats = const(tuple(range(machine.players)))
                seat = build.item_var(seats)
                named = build.kept(seat, seats, make("has", named, seat))
            winners = named
        graph.do(Assign(machine.winners, ZERO, winners))
        graph.do(Assign(machine.ending, ZERO, const({"win": WON, "tie": TIED, "lose": LOST}[node.word])))
        self._leave(exits.ending, 0)
