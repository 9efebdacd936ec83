"""Traces a local back through the rules, to tell whether the chooser knows its value.

A value gives away more than what it was made from. Which lap a loop is in, or which call gave a
parameter, tells of each condition on the way from there to the choice. So those must be known as well.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from rulecheck.meaning.game import Choice, Role, Symbol
from rulecheck.meaning.sight.reading import FIXED, Reader, Scopes, Unseen
from rulecheck.meaning.sight.seats import Term, Viewer, lasting
from rulecheck.meaning.sight.veils import parameters_of
from rulecheck.syntax import nodes as n


class Knowledge(Reader):
    def require(self, formula: n.Expr) -> None:
        """Raises `Unseen` unless the chooser could work it out."""
        choice = self.choice
        seat = self.seats.term(choice.who, Viewer(None, choice, is_now=True))
        viewer = Viewer(seat, choice, is_now=True)
        for clause in choice.clauses if isinstance(choice, n.Choose) else ():
            viewer = self.seats.within(clause, viewer)
        # What a `where` says of other names need not hold, since declining may be the only option.
        viewer = replace(viewer, facts=frozenset(f for f in viewer.facts if f[0][0] in viewer.names))
        scopes = self.read(formula, viewer)
        try:
            self._require_way(choice, scopes, lasting(seat))
        except Unseen as unseen:
            unseen.read_as = formula
            unseen.help = "whether play comes to this choice depends on that, so the locals here give it away"
            raise

    @cached_property
    def _traced(self) -> dict[tuple[Symbol, Term | None, bool], Scopes]:
        return {}

    @cached_property
    def _strict(self) -> "Knowledge":
        return self if self.is_strict else Knowledge(self.outline, self.choice, is_strict=True)

    def local(self, symbol: Symbol, is_own_entry: bool, viewer: Viewer) -> Scopes:
        binder, seat = self.outline.binder(symbol), lasting(viewer.seat)
        assert binder
        if not self.is_strict and symbol.role is Role.FIXED and self._has_been_shown(symbol, viewer):
            return FIXED
        if (key := (symbol, seat, is_own_entry)) not in self._traced:
            # A value that comes round to itself varies.
            is_state = isinstance(binder, n.State)
            scope = self.outline.parents[binder] if is_state else self.outline.procedure(binder)
            self._traced[key] = frozenset([scope])
            self._traced[key] = self._origin(symbol, binder, is_own_entry, Viewer(seat, binder))
        return self._traced[key]

    def result(self, call: n.Apply, rule: n.Rule, viewer: Viewer) -> Scopes:
        parameters, seat = parameters_of(self.game, rule), lasting(viewer.seat)
        given = zip(parameters, call.arguments, strict=True)
        own = ((parameter,) for parameter, value in given if seat and self.seats.term(value, viewer) == seat)
        inside: Term | None = next(own, None)
        if self.is_new("result", rule, inside):
            for exit in (node for node in rule.walk() if isinstance(node, n.Return)):
                self._require_way(exit, self.each([exit.value], Viewer(inside, exit)) | {rule}, inside)
        return FIXED

    def _origin(self, symbol: Symbol, binder: n.Node, is_own_entry: bool, viewer: Viewer) -> Scopes:
        match binder, self.outline.parents.get(binder):
            case n.Let() as let, _:
                return self.read(let.value, viewer)
            case n.State() as state, n.Block() as block:
                return self._changeable(symbol, state, block, is_own_entry, viewer.seat)
            case n.Clause() as clause, n.For() as loop:
                return self.read(clause.items, Viewer(viewer.seat, loop)) | {loop}
            case n.Clause(), n.Choose() | n.Roll() as pause:
                self._require_pick(pause, viewer)
            case n.Draw() | n.Move() as move, _:
                if not any(self._watches(end, viewer) for end in (move.origin, move.target)):
                    raise Unseen(move)
                self._require_noticed(move)
            case _:
                return self._parameter(symbol, self.outline.procedure(binder), viewer.seat)
        return FIXED

    def _changeable(
        self, symbol: Symbol, state: n.State, block: n.Block, is_own_entry: bool, chooser: Term | None
    ) -> Scopes:
        seat = self._throughout(chooser, block, state)
        found = self.read(state.initial, Viewer(seat, state))
        for change in self.outline.assignments[symbol]:
            # A change to the chooser's own entry is one that is made for the player in its index.
            own = (self.owner_of(change.target, Viewer(None, change)) if is_own_entry else None) or seat
            indices = change.target.indices if isinstance(change.target, n.Index) else []
            scopes = self.each([change.value, *indices], Viewer(own, change)) | {block}
            self._require_way(change, scopes, own)
            found |= {scope for scope in scopes if scope in self.outline.around(state)}
        return found

    def _parameter(self, symbol: Symbol, procedure: n.Node, seat: Term | None) -> Scopes:
        """Or `this`, or an index of the zone in which a card listens."""
        parameters, calls = parameters_of(self.game, procedure), self.outline.calls[procedure]
        if symbol.node is None and not self.game.copies_in(symbol.type):
            return FIXED
        varies = len(calls) > 1 or symbol not in parameters
        callers = {self.outline.procedure(call) for call in calls}
        for call in calls:
            outer, trigger = self.seats.across(seat, parameters, call), self.outline.parents[call]
            card = trigger.card if isinstance(trigger, n.Trigger) else None
            given = call.arguments[parameters.index(symbol)] if symbol in parameters else card
            scopes = self.each([given], Viewer(outer, call))
            if len(calls) > 1:
                self._require_call(call, outer, is_whole_way=len(callers) > 1)
            if scopes:
                self._require_way(call, scopes | self.each([card], Viewer(outer, call)), outer)
                varies = True
        return frozenset([procedure]) if varies else FIXED

    def _require_call(self, call: n.Apply, seat: Term | None, is_whole_way: bool) -> None:
        """That the chooser can tell this call from the others. The whole way starts from `play`."""
        if not self.is_new("call", call, seat, is_whole_way):
            return
        caller, trigger = self.outline.procedure(call), self.outline.parents[call]
        card = trigger.card if isinstance(trigger, n.Trigger) else None
        self._require_way(call, self.each([card], Viewer(seat, call)) | {caller}, seat)
        for outer in self.outline.calls[caller] if is_whole_way else ():
            self._require_call(outer, self.seats.across(seat, parameters_of(self.game, caller), outer), True)

    def _require_way(self, node: n.Node, scopes: Iterable[n.Node], seat: Term | None) -> None:
        """That the chooser knows each condition which steers play through the scopes to the node."""
        outline = self.outline
        for scope in sorted(scopes, key=lambda scope: scope.span.start):
            if not self.is_new("way", node, scope, seat):
                continue
            around = list(outline.steering(node, scope))
            for statement in around:
                self._require_steering(statement, seat)
            for exit in outline.exits_before(node, scope):
                # In an earlier lap, a name that is declared in the loop may have stood for somebody else.
                is_looped = any(isinstance(each, n.While | n.Repeat | n.For) for each in around)
                own = self._throughout(seat, scope, None) if is_looped else seat
                for statement in outline.steering(exit, scope):
                    self._require_steering(statement, own)

    def _require_steering(self, node: n.Node, seat: Term | None) -> None:
        if not self.is_new("steering", node, seat):
            return
        viewer, tests = Viewer(seat, node), list[n.Node | None]()
        match node:
            case n.If() | n.While():
                tests = [node.condition]
            case n.Repeat():
                tests = [node.times]
            case n.Match():
                tests = [node.value]
            case n.For():
                tests = [node.clause.items, node.clause.condition]
            case n.Effect():
                tests = [node.presence, node.condition]
            case n.Choose() | n.Menu() if not self._is_own(node, viewer):
                self._require_open(node)
            case n.Trigger(call=n.Apply() as call):
                tests = [node.card]
                self._require_cancelling(call, viewer)
        self._require_way(node, self.each(tests, viewer), seat)

    def _require_cancelling(self, call: n.Apply, viewer: Viewer) -> None:
        for effect in self.outline.run_by(call):
            given = zip(parameters_of(self.game, effect), call.arguments, strict=True)
            own = [
                (p,) for p, value in given if viewer.seat and self.seats.term(value, viewer) == viewer.seat
            ]
            for cancel in (node for node in effect.walk() if isinstance(node, n.Cancel)):
                self._require_way(cancel, [effect], own[0] if own else None)

    def _throughout(self, seat: Term | None, scope: n.Node, declaration: n.Node | None) -> Term | None:
        """The seat, unless its name gets a value inside the scope, later than any given declaration."""
        root = seat[0] if seat else None
        if not (isinstance(root, Symbol) and (binder := self.outline.binder(root))):
            return seat
        is_given = isinstance(binder, n.Parameter | n.Ability)
        is_earlier = declaration is not None and binder.span.start < declaration.span.start
        return seat if is_given or is_earlier or not self.outline.is_declared_in(root, scope) else None

    def _require_pick(self, pause: n.Choose | n.Roll, viewer: Viewer) -> None:
        if isinstance(pause, n.Choose) and self._is_own(pause, viewer):
            return
        self._require_open(pause)
        home = self.game.put_away.get(pause) if isinstance(pause, n.Roll) else None
        if home and not self._strict._watches(home, viewer):
            raise Unseen(pause, help=f"the next line puts this roll away in `{home.span.text}`")
        clauses = pause.clauses if isinstance(pause, n.Choose) else [pause.clause]
        names = {symbol: (symbol,) for symbol in (self.game.meanings[clause.name] for clause in clauses)}
        for clause in clauses:
            self._strict.each([clause.items, clause.condition], Viewer(viewer.seat, pause, names=dict(names)))

    def _is_own(self, choice: Choice, viewer: Viewer) -> bool:
        return viewer.seat is not None and self.seats.term(choice.who, viewer) == viewer.seat

    def _require_open(self, pause: Choice | n.Roll) -> None:
        if not isinstance(pause, n.Roll) and pause.secretly:
            raise Unseen(pause)
        self._require_noticed(pause)

    def _require_noticed(self, event: n.Node) -> None:
        if self._is_held_back(event):
            raise Unseen(event, "may not see yet", "inside `together`, a player notices only their own part")

    def _is_held_back(self, event: n.Node) -> bool:
        return any(event in veil.nodes and self.choice in veil.put_to_others for veil in self.veils)

    def _watches(self, entry: n.Expr | None, viewer: Viewer) -> bool:
        symbol = self.game.named_by(entry) if entry else None
        return bool(entry and symbol and self.sees(symbol, self.owner_of(entry, viewer), viewer))

    def _has_been_shown(self, symbol: Symbol, viewer: Viewer) -> bool:
        """By an earlier line that reveals it to all, or that moves it to where the chooser sees it."""
        for line in self.outline.statements_before(viewer.at):
            match line:
                case n.Reveal(value=shown, audience=None):
                    is_seen = True
                case n.Move(pieces=shown):
                    is_seen = self._watches(line.target, Viewer(lasting(viewer.seat), line))
                case _:
                    continue
            if is_seen and self.game.meanings.get(shown) is symbol and not self._is_held_back(line):
                return True
        return False
