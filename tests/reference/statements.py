"""Runs the rules. A statement that can pause is a generator, which yields a `Pause` and is sent the pick."""

from contextlib import contextmanager, suppress
from itertools import repeat, zip_longest

from rulecheck.syntax import nodes

from .audiences import Audiences, Unwatched
from .expressions import Reader
from .observers import Event, Observer, shown
from .pauses import Pause
from .pieces import Pieces
from .storage import Local, World, entries
from .triggers import Triggers
from .values import Fault, Parts, in_order, named, rank, real, spelled


class _Break(Exception):
    pass


class _Return(Exception):
    pass


class _GameOver(Exception):
    pass


class Runner(Pieces, Triggers):
    def __init__(self, components, patience):
        self.components, self.game, self.world = components, components.game, World()
        self.held, self.reader = self.world.contents, Reader(components, self.world, patience, self._rehearse)
        self.names, self.entries, self.observers = {}, [], []
        self.audiences = Unwatched(self.reader, self.names)
        self.broken, self.steps, self._parts, self._runs = set(), 0, [], []
        self.is_paused = False
        """Play pauses before it finds the chooser and the options, so there is a position if that faults."""

    def play(self):
        yield from self._set_out()
        self.audiences = Audiences(self.reader, self.names)
        for player in self.components.players:
            self.observers.append(
                Observer(player, self.entries, self.world, self.components, self.audiences.seers)
            )
        try:
            yield from self._rule(self.game.play, self.names)
        except _GameOver:
            for score in (define for define in self.game.all(nodes.Define) if define.is_score):
                for player in self.components.players:
                    real(self.reader.defined(score, [player], self.names))
        else:
            raise Fault("no_result")

    def claim(self, claim, names):
        """Notes it as broken if it is false, or if reading it is a fault."""
        try:
            if self.reader.real(claim.condition, names):
                return
        except Fault:
            pass
        self.broken.add(claim.name.word)

    def _rehearse(self, reader, call, names):
        return Rehearsal(reader, self.names).result_of(call, names)

    def _set_out(self):
        for declaration in self.game.declarations:
            if isinstance(declaration, nodes.State | nodes.Zone):
                table = self.names[self.game.meanings[declaration.name]] = self.components.entries(
                    declaration
                )
                self.entries += (part for entry in table.values() for part in entry.with_places)
        for entry in (entry for entry in self.entries if entry.is_zone):
            self.start_zone(entry.declaration, entry)
        for state in self.game.all(nodes.State):
            yield from self._set(state.name, state.initial, self.names)

    def _block(self, block, names):
        names = dict(names)
        for statement, next_line in zip_longest(block.statements, block.statements[1:]):
            if isinstance(statement, nodes.Roll):
                yield from self._roll(statement, next_line, names)
            else:
                yield from getattr(self, f"_{type(statement).__name__.lower()}")(statement, names) or ()

    def _rule(self, rule, names):
        try:
            yield from self._block(rule.body, names)
        except _Return as returned:
            return returned.args[0]
        return None

    def _local(self, expr, names):
        """The value and audience of an expression, or of a call of a rule."""
        if not self.game.called_rule(expr):
            return Local(self.reader.value(expr, names), self.audiences.of(expr, names))
        result = yield from self._run(expr, names)
        return result and Local(self.reader.as_wanted(expr, result.value), result.audience)

    def _holds(self, condition, names):
        """The condition of an `if` or a `while`, which may be a rule that really runs."""
        is_negated = isinstance(condition, nodes.Unary)
        call = condition.operand if is_negated else condition
        if self.game.called_rule(call):
            return real((yield from self._run(call, names)).value) != is_negated
        return self.reader.real(condition, names)

    def _run(self, expr, names):
        rule = self.game.called_rule(expr).node
        passed = self.passed(rule, expr, names)
        with self.under_way(rule):
            result = yield from self._rule(rule, self.names | passed)
        if rule.result:
            self.components.fit(result.value, rule.result)
        return result

    def passed(self, rule_or_event, call, names):
        passed = {}
        for parameter, argument in zip(rule_or_event.parameters, call.arguments, strict=True):
            given = self.reader.argument(parameter, argument, names)
            if not parameter.is_zone:
                given = Local(self.components.fit(given, parameter.type), self.audiences.of(argument, names))
            passed[self.game.meanings[parameter.name]] = given
        return passed

    @contextmanager
    def under_way(self, rule_or_event):
        if rule_or_event.nests and self._runs.count(rule_or_event) == self.components.value(
            rule_or_event.nests
        ):
            raise Fault("runaway")
        self._runs.append(rule_or_event)
        try:
            yield
        finally:
            self._runs.pop()

    def _call(self, call, names):
        yield from self._local(call.call, names)

    def _return(self, statement, names):
        raise _Return((yield from self._local(statement.value, names)) if statement.value else None)

    def _let(self, let, names):
        names[self.game.meanings[let.name]] = yield from self._local(let.value, names)

    def _state(self, state, names):
        names[self.game.meanings[state.name]] = entries(self.components, state)
        yield from self._set(state.name, state.initial, names)

    def _set(self, target, expr, names):
        entries = self._named_early(target, expr, names)
        if expr in self.game.pictures:
            audience, values = self.audiences.everybody, self.reader.pictured(expr, target, names)
        else:
            given = yield from self._local(expr, names)
            audience, values = given.audience, repeat(given.value)
        for entry, value in zip(entries or self.reader.entries(target, names), values, strict=False):
            self.store(entry, self.components.fit(value, entry.declaration.type))
            if entry not in self.entries:
                self.audiences.of_local_state[entry] = audience

    def _named_early(self, target, expr, names):
        """An index is read before the rule that gives the value runs."""
        is_early = isinstance(target, nodes.Index) and self.game.called_rule(expr)
        return self.reader.entries(target, names) if is_early else None

    def store(self, entry, value):
        self.held[entry] = value
        for observer in self.observers:
            observer.assigned(entry, value)

    def _assign(self, assign, names):
        if assign.operator == "=":
            yield from self._set(assign.target, assign.value, names)
            return
        entries = self._named_early(assign.target, assign.value, names)
        given = yield from self._local(assign.value, names)
        amount = real(given.value) * (1 if assign.operator == "+=" else -1)
        (entry,) = entries or self.reader.entries(assign.target, names)
        seeing = [observer for observer in self.observers if entry in self.entries and observer.sees(entry)]
        self.held[entry] = self.components.fit(real(self.held[entry]) + amount, entry.declaration.type)
        for observer in self.observers:
            observer.added(entry, amount, observer in seeing)

    def _if(self, statement, names):
        if (yield from self._holds(statement.condition, names)):
            yield from self._block(statement.then, names)
        elif isinstance(statement.otherwise, nodes.If):
            yield from self._if(statement.otherwise, names)
        elif statement.otherwise:
            yield from self._block(statement.otherwise, names)

    def _match(self, match, names):
        value = rank(self.reader.value(match.value, names))
        for case in match.cases:
            if not case.values or any(rank(self.reader.value(v, names)) == value for v in case.values):
                yield from self._block(case.body, names)
                return

    def _while(self, loop, names):
        tables, seen = [table for table in names.values() if isinstance(table, dict)], set()
        stored = [part for table in tables for entry in table.values() for part in entry.with_places]
        hint = loop.decreasing
        number = hint and self._number(hint, names)
        with suppress(_Break):
            while loop.condition is None or (yield from self._holds(loop.condition, names)):
                now = (self.steps, *(self.held[entry] for entry in stored))
                if now in seen:
                    raise Fault("runaway")
                seen.add(now)
                yield from self._block(loop.body, names)
                if hint:
                    earlier, number = number, self._number(hint, names)
                    self._lap_ends(has_fallen=None not in (number, earlier) and number < earlier)

    def _number(self, hint, names):
        with suppress(Fault):
            return self.reader.real(hint.condition, names)
        return None

    def _lap_ends(self, has_fallen):
        if not has_fallen:
            self.broken.add("decreasing")

    def _repeat(self, loop, names):
        yield from self._loop(loop.body, (names for _ in range(self.reader.count(loop.times, names))))

    def _for(self, loop, names):
        if not loop.together:
            yield from self._loop(loop.body, (inner for _, inner in self._items(loop.clause, names)))
            return
        if not self._parts:
            for observer in self.observers:
                observer.begin_together()
        self._parts.append(None)
        try:
            yield from self._loop(loop.body, self._turns(loop.clause, names))
        finally:
            self._parts.pop()
            for observer in self.observers:
                if self._parts:
                    observer.is_waiting = observer.player is not self._parts[-1]
                else:
                    observer.end_together()

    def _items(self, clause, names):
        audience = self.audiences.of_variable(clause, names)
        for item, inner in self.reader.matches(clause, names):
            yield item, inner | {self.game.meanings[clause.name]: Local(item, audience)}

    def _turns(self, clause, names):
        for player, inner in self._items(clause, names):
            self._parts[-1] = real(player)
            for observer in self.observers:
                observer.is_waiting = observer.player is not player
            yield inner

    def _loop(self, body, scopes):
        try:
            for scope in scopes:
                yield from self._block(body, scope)
        except _Break:
            pass

    def _break(self, statement, names):
        raise _Break

    def _pass(self, statement, names):
        pass

    def _check(self, check, names):
        self.claim(check, names)

    def _end(self, end, names):
        winners = self.several(end.winners, names) if end.winners else ()
        if end in self.game.team_wins:
            winners = [p for p in self.components.players if self.reader.team(p, names) == winners[0]]
        self.world.winners = in_order(set(winners))
        if end.winners and not self.world.winners:
            raise Fault("no_result")
        self.world.ending = "+".join(player.name for player in self.world.winners) or end.word
        raise _GameOver

    def _roll(self, roll, next_line, names):
        self.is_paused = True
        if not (faces := tuple(item for item, _ in self.reader.matches(roll.clause, names))):
            raise Fault("shortage")
        audience = self.audiences.of_roll(roll, next_line, names)
        face = yield Pause(None, None, faces)
        self._picked(None, face, audience)
        names[self.game.meanings[roll.clause.name]] = Local(face, audience)

    def _choose(self, choose, names):
        self.is_paused = True
        who, clauses, decline = self.reader.real(choose.who, names), choose.clauses, choose.decline
        symbols = [self.game.meanings[clause.name] for clause in clauses]
        found = [Parts(inner[s].value for s in symbols) for inner in self.reader.scopes(clauses, names)]
        options = tuple(parts if parts[1:] else parts[0] for parts in found)
        audience = self.audiences.of_parts(clauses, names)
        question = ", ".join(symbol.name for symbol in symbols)
        pick = yield from self._ask(choose, who, question, options, [decline] if decline else [], names)
        if is_declined := isinstance(pick, str):
            audience = self.audiences.everybody
        audience = frozenset([who, *([] if choose.secretly else audience)])
        self._picked(who, pick, audience)
        if is_declined:
            values = [() if self.game.types[c.items].inner.form == "many" else None for c in clauses]
        else:
            values = pick if isinstance(pick, Parts) else [pick]
        names |= {symbol: Local(value, audience) for symbol, value in zip(symbols, values, strict=True)}
        if is_declined and decline.body:
            yield from self._block(decline.body, names)

    def _menu(self, menu, names):
        self.is_paused = True
        who = self.reader.real(menu.who, names)
        label = yield from self._ask(menu, who, None, (), menu.branches, names)
        self._picked(who, label, [] if menu.secretly else self.audiences.everybody)
        yield from self._block(next(b for b in menu.branches if b.label == label).body, names)

    def _ask(self, choice, who, question, options, branches, names):
        options += tuple(b.label for b in branches if not b.condition or self.reader.real(b.condition, names))
        if not options:
            raise Fault("stuck")
        return (yield Pause(who, question, options, choice, names))

    def _picked(self, who, pick, audience):
        event = Event(("pick", named(who), spelled(named(pick))), repr(named(pick)))
        for observer in self.observers:
            observer.notice_pick(who, event, audience)

    def _reveal(self, reveal, names):
        found = None if self.game.field_of(reveal.value) else self.reader.entries(reveal.value, names)
        stored = [part for entry in found or [] if entry in self.entries for part in entry.with_places]
        value = named(self.reader.value(reveal.value, names))
        audience = self.several(reveal.audience, names) if reveal.audience else self.components.players
        if stored:
            event = Event(("reveal", *((entry, shown(entry, self.held[entry])) for entry in stored)))
        else:
            event = Event(("reveal", reveal.value.span.text, spelled(value)), repr(value))
        for observer in (observer for observer in self.observers if observer.player in audience):
            observer.notice(event)
            for entry in stored:
                observer.reveal(entry)


class Rehearsal(Runner):
    """Runs a rule for a formula, in a world that is then thrown away. Nobody watches."""

    def __init__(self, reader, names):
        self.components, self.game, self.world = reader.components, reader.game, reader.world
        self.held, self.reader, self.audiences = self.world.contents, reader, Unwatched(reader, names)
        self.names, self.entries, self.observers, self.steps, self._parts = names, [], [], 0, []
        self._runs = []

    def result_of(self, call, names):
        try:
            next(self._run(call, names))
        except StopIteration as stop:
            return stop.value and stop.value.value
        except _GameOver:
            return None
        raise AssertionError("a rule in a formula has paused")

    def _check(self, check, names):
        pass

    def _lap_ends(self, has_fallen):
        pass
