"""Lowers statements as ever, with notes of their causes and of the tests and rankings that decide."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulecheck.lowering.calls import Exits
from rulecheck.lowering.components import Components
from rulecheck.lowering.comprehensions import loops
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.statements import Statements
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ZERO, const, load, make, negate
from rulecheck.machine.events import MOST_VALUES, Narrated
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import BagRef, Observe
from rulecheck.machine.shapes import blank
from rulecheck.machine.storage import Table
from rulecheck.machine.totality import is_sound
from rulecheck.publish.table.story import notes
from rulecheck.publish.table.story.highlights import Test, highlights_of
from rulecheck.publish.table.story.witnesses import Places, places_in, witnesses
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, PLAYER

_NOTICEABLE = n.Choose | n.Menu | n.Roll | n.Draw | n.Move | n.Reveal | n.Trigger
_NO_CAUSE = notes.Cause(None)
_ANYBODY = const((0,))


def narrated(note: notes.Note, *values: Expr) -> Observe:
    """A note must not stop play, so one whose values might fault has no audience."""
    is_fine = build.balanced("and", list(map(is_sound, values)), build.TRUE)
    safe = (
        make("if", is_fine, value, const(blank(value.shape))) if value.can_fault else value
        for value in values
    )
    return Observe(Narrated(note), make("if", is_fine, _ANYBODY, NO_ITEMS), tuple(safe))


class _Guard(NamedTuple):
    """The condition that lets the innermost block run."""

    condition: n.Expr
    truth: bool
    context: Context
    prose: n.Prose | None


@dataclass(frozen=True)
class _Scope:
    """Where the statements being lowered stand."""

    cause: notes.Cause = _NO_CAUSE
    subject: Expr | None = None
    is_in_helper: bool = False
    is_at_cause: bool = False
    """Whether they are written in the cause's own rule, so that their prose is about it."""
    guard: _Guard | None = None
    placement: Places | None = None


class Narrating(Statements):
    def __init__(self, parts: Components, pauses: Pauses, for_comparing: bool = False) -> None:
        super().__init__(parts, pauses, for_comparing)
        self._highlights, self._scope = highlights_of(parts.game), _Scope()
        self._branching = {node.condition: node for node in self._highlights.guarded.values()}
        self._effects = {each.this: each.node for own in parts.game.abilities.values() for each in own}

    def block(self, block: n.Block, context: Context, exits: Exits) -> None:
        with self._within(self._scope_of(block, context)):
            super().block(block, context, exits)

    def statement(self, node: n.Statement, context: Context, exits: Exits) -> Context:
        scope, t = self._scope, Translator(self._parts, context)
        if scope.is_at_cause and node.prose:
            scope = replace(scope, cause=replace(scope.cause, prose=node.prose))
        with self._within(scope):
            if isinstance(node, _NOTICEABLE) or self._is_wholesale(node):
                self._note_cause()
            for ranking in self._highlights.rankings(node):
                self._rank(t, ranking)
            if isinstance(node, n.End):
                self._explain(t, node)
            after = super().statement(node, context, exits)
            if isinstance(node, n.Let) and self._game.called_rule(node.value):
                symbol = self._game.meanings[node.name]
                if (
                    symbol.type == PLAYER
                    and len(symbol.name) > 1
                    and isinstance(value := after.names[symbol], Expr)
                ):
                    self._tell(notes.Named(symbol), value)
        return after

    def _is_wholesale(self, node: n.Statement) -> bool:
        """Whether what it does is told under one cause, without a note for each part."""
        return (
            node.together
            if isinstance(node, n.For)
            else isinstance(node, n.Assign) and node.value in self._game.pictures
        )

    def _condition(self, t: Translator, node: n.Expr | None, exits: Exits) -> Expr:
        condition = super()._condition(t, node, exits)
        if node in self._branching and not condition.is_const:
            self._report(t, self._branching[node], condition)
        return condition

    def _store(self, t: Translator, node: n.Assign, table: Table, index: Expr, value: Expr) -> None:
        if table.lasting:
            self._note_cause()
        super()._store(t, node, table, index, value)
        symbol = self._game.named_by(node.target)
        is_total = not (table.lasting or table.axes) and table.type == NUMBER and node.operator != "="
        if (
            symbol
            and len(symbol.name) > 1
            and is_total
            and node not in self._highlights.repeated
            and self._highlights.is_listed(node.target)
        ):
            self._tell(notes.Named(symbol), load(table))

    @contextmanager
    def _within(self, scope: _Scope) -> Iterator[None]:
        outer, self._scope = self._scope, scope
        yield
        self._scope = outer

    def _scope_of(self, block: n.Block, context: Context) -> _Scope:
        highlights, scope = self._highlights, replace(self._scope, guard=None, placement=None)
        if branch := highlights.guarded.get(block):
            return replace(
                self._scope, guard=_Guard(branch.condition, block is branch.then, context, branch.prose)
            )
        if loop := highlights.loops.get(block):
            guard = (
                _Guard(loop.clause.condition, True, context, loop.prose) if loop.clause.condition else None
            )
            return self._at_pattern(replace(scope, guard=guard), context, [loop.clause.name])
        procedure = highlights.bodies.get(block)
        if isinstance(procedure, n.Effect):
            this = next(symbol for symbol in context.names if self._effects.get(symbol) is procedure)
            return _Scope(notes.Cause(procedure, this.type), Translator(self._parts, context).local(this))
        if procedure is None:
            return scope
        if highlights.is_frame(procedure):
            return _Scope()
        if self._calls.is_shared(self._game.meanings[procedure.name]):
            # Its blocks are lowered once, for whoever calls it.
            scope = _Scope()
        is_helper = procedure in highlights.helpers
        scope = replace(scope, is_in_helper=scope.is_in_helper or is_helper, is_at_cause=False)
        if not (scope.subject or is_helper or (scope.is_in_helper and procedure.parameters)):
            scope = replace(scope, cause=notes.Cause(procedure))
        return self._at_pattern(scope, context, [parameter.name for parameter in procedure.parameters])

    def _at_pattern(self, scope: _Scope, context: Context, names: list[n.Name]) -> _Scope:
        t = Translator(self._parts, context)
        for symbol in map(self._game.meanings.__getitem__, names):
            value = context.names[symbol]
            if isinstance(value, Expr) and (places := places_in(t, value, symbol.type)):
                if not self._highlights.is_pattern(symbol.type):
                    return replace(scope, placement=places if scope.guard else None)
                cause = notes.Cause(symbol.type, places[1], context.prose)
                return replace(scope, cause=cause, subject=places[0], is_at_cause=True, placement=places)
        return scope

    def _note_cause(self) -> None:
        self._graph.do(narrated(self._scope.cause, *filter(None, [self._scope.subject])))

    def _tell(self, note: notes.Note, *values: Expr) -> None:
        if len(values) <= MOST_VALUES:
            self._note_cause()
            self._graph.do(narrated(note, *values))

    def _report(self, t: Translator, node: n.If, condition: Expr) -> None:
        for test in self._highlights.tests(node.condition):
            if_taken, if_passed = self._highlights.outcomes(node, test.node)
            if self._scope.is_in_helper and not self._highlights.compares(test.node):
                # That a routine's precondition is met is no news.
                if_taken, if_passed = if_taken and not test.wanted, if_passed and test.wanted
            if not (if_taken or if_passed):
                continue
            # A rule that is run must not be run again.
            is_run = self._game.called_rule(test.node) and test.node not in self._game.formula_calls
            helps = condition if is_run else self._holds(t, test)
            if not helps.is_const:
                good, bad = (notes.HOLDS, notes.FAILS)[:: 1 if test.wanted else -1]
                taken = make("if", helps, const(good if if_taken else notes.UNTOLD), ZERO)
                passed = make("if", helps, ZERO, const(bad if if_passed else notes.UNTOLD))
                return self._tell_test(t, test.node, make("if", condition, taken, passed))
        return None

    def _holds(self, t: Translator, test: Test) -> Expr:
        return t.condition(test.node) if test.wanted else negate(t.condition(test.node))

    def _tell_test(self, t: Translator, test: n.Expr, outcome: Expr, is_reason: bool = False) -> None:
        bound = (t.context.names[name] for name in self._highlights.names_in(test))
        if any(isinstance(each, BagRef) or (isinstance(each, Table) and each.axes) for each in bound):
            return
        terms, has_figures = self._highlights.terms_in(test), self._highlights.compares(test)
        sides = [test.left, test.right] if has_figures and isinstance(test, n.Binary) else []
        self._tell(
            notes.Tested(test, terms, has_figures, is_reason), outcome, *map(t.value, [*terms, *sides])
        )

    def _rank(self, t: Translator, node: n.Comprehension) -> None:
        def each(part: n.Expr) -> Expr:
            return loops(t, "gather", node.clauses, lambda inner: make("list", inner.plain(part)))

        is_closed = all(name in t.context.names for name in self._highlights.names_in(node))
        if is_closed and self._highlights.is_listed(node.keys[0]):
            self._tell(notes.Ranked(node), each(node.body), each(node.keys[0]))

    def _explain(self, t: Translator, node: n.End) -> None:
        guard, found = self._scope.guard, [self._scope.placement] if self._scope.placement else []
        if guard:
            inner = Translator(self._parts, guard.context)
            self._give_reasons(inner, guard.condition, guard.truth)
            if guard.truth and not self._game.called_rule(guard.condition):
                found += witnesses(inner, guard.condition)
        if isinstance(node.winners, n.Conditional):
            for truth in (True, False):
                self._give_reasons(t, node.winners.condition, truth)
        own = node.prose or (guard.prose if guard else None)
        ended = notes.Ended(own or t.context.prose, own is not None)
        self._graph.do(narrated(ended))
        for places, type in found:
            self._graph.do(narrated(replace(ended, places=type), places))

    def _give_reasons(self, t: Translator, condition: n.Expr, truth: bool) -> None:
        """Those of its tests that make for that truth."""
        is_plain = isinstance(condition, n.Binary) and condition.operator not in ("and", "or")
        is_plain &= self._highlights.is_listed(condition)
        for test in [Test(condition, truth)] if is_plain else self._highlights.tests(condition, truth):
            if not (self._game.called_rule(test.node) or (holds := self._holds(t, test)).is_const):
                outcome = make("if", holds, const(notes.HOLDS if test.wanted else notes.FAILS), ZERO)
                self._tell_test(t, test.node, outcome, is_reason=True)
