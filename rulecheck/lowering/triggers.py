"""Lowers `trigger`: finds the effects that are due, and runs them in order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from rulecheck.lowering.abilities import Holder, entered, named_row
from rulecheck.lowering.calls import Calls, Exits, Given
from rulecheck.lowering.context import Context
from rulecheck.lowering.copies import Copies
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.listeners import Listeners
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.subroutines import Argument
from rulecheck.machine import build
from rulecheck.machine.build import FALSE, TRUE, ZERO, load, make, negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, BagRef
from rulecheck.machine.shapes import TRUTH, collection
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.abilities import cancels, hears
from rulecheck.meaning.game import CardAbility, Symbol
from rulecheck.passes import Pass
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER, UNKNOWN

RunBlock = Callable[[n.Block, Context, Exits], None]


@dataclass(frozen=True)
class _Firing:
    """One trigger, while its effects are lowered."""

    t: Translator
    node: n.Trigger
    event: Symbol
    given: Sequence[Given]
    exits: Exits

    @property
    def arguments(self) -> list[Expr]:
        return [value for value, _ in self.given if isinstance(value, Expr)]

    @property
    def starter(self) -> Expr:
        parameters = zip(self.event.parameters, self.arguments, strict=True)
        return next((value for parameter, value in parameters if parameter.type == PLAYER), ZERO)


class Triggers:
    def __init__(self, calls: Calls, pauses: Pauses, run_block: RunBlock) -> None:
        self._calls, self._pauses, self._run_block = calls, pauses, run_block
        self._parts, self._game, self._graph = calls.parts, calls.parts.game, pauses.graph
        self._listeners = cache(partial(Listeners, calls.parts))

    def trigger(self, t: Translator, node: n.Trigger, exits: Exits) -> None:
        assert isinstance(node.call, n.Apply)
        graph, event = self._graph, self._game.meanings[node.call.name]
        given, written = self._calls.given(t, node.call), node.card or node.chooser
        type = self._game.types[written].plain if written else UNKNOWN
        extra = [Argument(graph.keep(t.plain(written)), self._parts.whole(type))] if written else []
        cancelled, done = graph.label(), graph.label()

        def fire(context: Context, inner: Sequence[Given], others: Sequence[Expr], inside: Exits) -> None:
            firing = _Firing(Translator(self._parts, context), node, event, inner, inside)
            (self._own if node.card else self._chosen if node.chooser else self._in_order)(firing, *others)

        def shared(
            context: Context, inner: Sequence[Given], others: Sequence[Expr], outputs: list[Table]
        ) -> None:
            stopped, end = graph.label(), graph.label()
            fire(context, inner, others, Exits(exits.ending, cancel=(stopped, self._pauses.observer.veils)))
            for label, outcome in ((stopped, FALSE), (end, TRUE)):
                graph.do(Assign(outputs[0], ZERO, outcome))
                graph.jump(end)
                graph.resume(label)

        if self._calls.is_shared(event):
            variant = (bool(node.card), type, node if node.chooser else None)
            (was_cancelled,) = self._calls.shared(
                t,
                event,
                node.call.span,
                given,
                extra,
                exits,
                variant,
                lambda: [self._parts.table("", Use.LOCAL, BOOL, TRUTH)],
                shared,
            )
            graph.unless(
                negate(load(was_cancelled)) if self._may_be_cancelled(node, event) else TRUE, cancelled
            )
        else:
            fire(
                t.context,
                given,
                [each.value for each in extra],
                Exits(exits.ending, cancel=(cancelled, self._pauses.observer.veils)),
            )
        if node.unless_cancelled and graph.reachable:
            self._run_block(node.unless_cancelled, t.context, replace(exits, laps=1))
        graph.jump(done)
        graph.resume(cancelled)
        if node.if_cancelled and graph.reachable:
            self._run_block(node.if_cancelled, t.context, replace(exits, laps=1))
        graph.resume(done)

    def _may_be_cancelled(self, node: n.Trigger, event: Symbol) -> bool:
        return any(
            hears(self._game, node, a) and cancels(a.node) for a in self._game.abilities.get(event, ())
        )

    def _own(self, firing: _Firing, subject: Expr) -> None:
        assert firing.node.card
        by_card: dict[int, list[CardAbility]] = defaultdict(list)
        for ability in self._game.abilities.get(firing.event, ()):
            if hears(self._game, firing.node, ability):
                by_card[ability.card.index].append(ability)
        zone = self._game.copies_in(self._game.types[firing.node.card])
        copies = Copies(self._parts.zone(self._game.meanings[zone.name])) if zone else None

        def run(abilities: list[CardAbility]) -> None:
            for ability in abilities:
                self._effect(
                    firing,
                    ability,
                    Holder(copies.zone, copies.row(subject), subject) if copies and ability.zone else None,
                )

        card = self._graph.keep(copies.card(subject)) if copies else subject
        self._graph.switch(card, {index: partial(run, abilities) for index, abilities in by_card.items()})

    def _in_order(self, firing: _Firing) -> None:
        listeners = self._listeners(firing.event, firing.t.context.looking_back)
        is_direct = Pass.UNLISTED_LISTENERS in self._parts.passes
        if is_direct and listeners.can_be_met_in_passing(*self._calls.ends_of_moves(firing.event)):
            rows = {named_row(firing.t, ability, firing.arguments) for ability in listeners.abilities}
            only_row = rows.pop() if len(rows) == len(listeners.zones) == 1 else None
            listeners.visit(self._graph, firing.starter, only_row, partial(self._effect, firing))
        else:
            self._graph.for_each(
                listeners.present(firing.starter), "", UNKNOWN, 0, partial(self._listener, firing)
            )

    def _chosen(self, firing: _Firing, chooser: Expr) -> None:
        graph, listeners = self._graph, self._listeners(firing.event, firing.t.context.looking_back)
        present = listeners.present(firing.starter)
        if not collection(present.shape).most:
            return
        room, audiences = replace(collection(present.shape), fewest=0), self._pauses.observer.audiences
        waiting, due = (
            self._parts.table("", Use.LOCAL, UNKNOWN, room),
            self._parts.table("", Use.LOCAL, UNKNOWN, room.item),
        )

        def is_ready(listener: Expr) -> Expr:
            holders = [(ability, listeners.holder(ability, listener)) for ability in listeners.abilities]
            tests = [
                make("and", h.is_there, entered(firing.t, a, firing.arguments, h)[1]) for a, h in holders
            ]
            return build.named(listeners.ability_number(listener), partial(build.nth_of, tests))

        graph.do(Assign(waiting, ZERO, present))
        done, settled = graph.label(), graph.label()
        with graph.loop() as head:
            ready = graph.keep(build.filtered(load(waiting), is_ready))
            graph.unless(build.is_filled(ready), done)
            if graph.reachable:
                graph.do(Assign(due, ZERO, make("first", ready)))
                other = build.item_var(ready)
                graph.unless(make("any", other, ready, negate(make("eq", other, load(due)))), settled)
                onlookers = audiences.both(audiences.of_entry(zone.counts, None) for zone in listeners.zones)
                pick = self._pauses.next_effect(
                    firing.t, firing.node, chooser, ready, listeners.named(), onlookers
                )
                graph.do(Assign(due, ZERO, pick))
                graph.resume(settled)
                graph.do(Assign(waiting, ZERO, make("minus", load(waiting), make("list", load(due)))))
                self._listener(firing, graph.keep(load(due)))
            graph.jump(head)
        graph.resume(done)

    def _listener(self, firing: _Firing, listener: Expr) -> None:
        graph, listeners = self._graph, self._listeners(firing.event, firing.t.context.looking_back)

        def run(ability: CardAbility) -> None:
            self._effect(firing, ability, listeners.holder(ability, listener, graph.keep))

        cases = {number: partial(run, ability) for number, ability in enumerate(listeners.abilities)}
        graph.switch(graph.keep(listeners.ability_number(listener)), cases)

    def _effect(self, firing: _Firing, ability: CardAbility, holder: Holder | None) -> None:
        assert isinstance(ability.node, n.Effect)
        graph, observer, done = self._graph, self._pauses.observer, self._graph.label()
        context, applies = entered(firing.t, ability, firing.arguments, holder)
        graph.unless(make("and", holder.is_there if holder else TRUE, applies), done)
        for name, (_, audience) in zip(ability.node.parameters, firing.given, strict=True):
            context = context.known_to(self._game.meanings[name], audience)
        if holder and observer.audiences.is_followed(ability.this):
            audience = observer.audiences.of_bag(BagRef(holder.zone, holder.row))
            context = context.known_to(ability.this, observer.audiences.fixed(audience))
        self._run_block(ability.node.body, context, replace(firing.exits, rule=(done, observer.veils)))
        graph.resume(done)
