"""Looks through a formula, and all that it uses, for anything that the chooser may not see."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import replace

from rulecheck.meaning.game import Choice, Role, Symbol
from rulecheck.meaning.sight.outline import Outline, children
from rulecheck.meaning.sight.seats import Relation, Seats, Term, Viewer
from rulecheck.meaning.sight.veils import owner_index
from rulecheck.syntax import nodes as n

Scopes = frozenset[n.Node]
"""The loops, blocks and rules in which a value varies, so that it tells which way play took through them."""
FIXED: Scopes = frozenset()

_ONLY_SEEN = "a strategy reads only what its seat sees"
_SEEN_AS: dict[n.Visibility, set[Relation]] = {
    n.Visibility.OWNER: {"self"},
    n.Visibility.TEAM: {"self", "teammate"},
    n.Visibility.OTHERS: {"other"},
    n.Visibility.HIDDEN: set(),
}
_HELP = {
    n.Visibility.OWNER: "a player sees only their own, which after `p chooses` is that of `p`",
    n.Visibility.TEAM: "index it by the chooser `p`, or by a `q` where `team(q) == team(p)`",
    n.Visibility.OTHERS: "with `p` as the chooser, index it by `next(p)`, or by a `q` in `others(p)`",
    n.Visibility.HIDDEN: _ONLY_SEEN,
}


class Unseen(Exception):
    def __init__(self, secret: n.Node, reason: str = "may not see", help: str = _ONLY_SEEN) -> None:
        self.secret, self.reason, self.help = secret, reason, help
        self.read_as = secret
        """The outermost name on the way to it, which in the end is one in the strategy."""


class Reader(ABC):
    def __init__(self, outline: Outline, choice: Choice, is_strict: bool = False) -> None:
        """A strict one accepts only what puts the chooser in the audience of a pick."""
        self.outline, self.game, self.seats = outline, outline.game, Seats(outline)
        self.choice, self.is_strict = choice, is_strict
        self.veils = [veil for veil in outline.veils if choice in veil.nodes]
        self._visited: set[Hashable] = set()

    @abstractmethod
    def local(self, symbol: Symbol, is_own_entry: bool, viewer: Viewer) -> Scopes: ...

    @abstractmethod
    def result(self, call: n.Apply, rule: n.Rule, viewer: Viewer) -> Scopes:
        """Of a rule that really ran."""

    def is_new(self, *task: Hashable) -> bool:
        """Any failure ends the whole walk, so a task that has been begun need never be done again."""
        known = len(self._visited)
        self._visited.add(task)
        return len(self._visited) > known

    def each(self, nodes: Iterable[n.Node | None], viewer: Viewer) -> Scopes:
        return FIXED.union(*(self.read(node, viewer) for node in nodes if node))

    def read(self, node: n.Node, viewer: Viewer) -> Scopes:
        game, seats = self.game, self.seats
        match node:
            case n.Name() | n.Attribute() if viewer.seat and seats.term(node, viewer) == viewer.seat:
                return FIXED
            case n.Comprehension():
                return self._comprehension(node, viewer)
            case n.Binary(operator="and" | "or"):
                onward = seats.assuming(node.left, node.operator == "and", viewer)
                return self.read(node.left, viewer) | self.read(node.right, onward)
            case n.Conditional():
                found = self.read(node.condition, viewer)
                found |= self.read(node.then, seats.assuming(node.condition, True, viewer))
                return found | self.read(node.otherwise, seats.assuming(node.condition, False, viewer))
            case n.Attribute():
                if game.field_of(node) and (zone := game.copies_in(game.types[node.owner])):
                    self._stored(node, game.meanings[zone.name], seats.owner(node.owner, viewer), viewer)
                return self.read(node.owner, viewer)
            case n.Apply(arguments=[zone]) if game.is_built_in(node, "size") and self._is_declared_zone(zone):
                self._require_fresh(zone, game.named_by(zone), self.owner_of(zone, viewer), viewer)
                return self._indices(zone, viewer)
            case n.Apply(arguments=[call, formula]) if game.is_built_in(node, "after"):
                return self.read(call, viewer) | self.read(formula, replace(viewer, is_now=False))
            case n.Apply(arguments=[pile, *_]) if game.is_built_in(node, "top"):
                # Even one's own pile has no known places while a `together` changes it.
                self._require_fresh(pile, game.named_by(pile), None, viewer)
                return self.each(node.arguments, viewer)
            case n.Name() | n.Index() | n.Apply() if symbol := game.named_by(node):
                given = node.arguments if isinstance(node, n.Apply) else []
                found = self.each(given, viewer) | self._indices(node, viewer)
                try:
                    return found | self._named(node, symbol, viewer)
                except Unseen as unseen:
                    unseen.read_as = node
                    raise
            case n.Statement():
                return self._statement(node, viewer)
        return self.each(children(node), viewer)

    def owner_of(self, entry: n.Expr, viewer: Viewer) -> Term | None:
        index = owner_index(self.game, entry)
        return self.seats.term(index, viewer) if index else None

    def sees(self, symbol: Symbol, owner: Term | None, viewer: Viewer) -> bool:
        """By the mark on a zone or on state."""
        if not isinstance(symbol.node, n.State | n.Zone):
            return False
        if (mark := symbol.node.visibility) is n.Visibility.PUBLIC:
            return True
        if self.is_strict:
            return "self" in _SEEN_AS[mark] and owner is not None and owner == viewer.seat
        return bool(_SEEN_AS[mark] & self.seats.relations(owner, viewer))

    def _comprehension(self, node: n.Comprehension, viewer: Viewer) -> Scopes:
        found, is_fed_back = FIXED, node.function is not None and node.function.word == "reach"
        for clause in node.clauses:
            found |= self.read(clause.items, viewer)
            inner = self.seats.ranging(clause, viewer)
            viewer = replace(inner, facts=inner.facts & viewer.facts) if is_fed_back else inner
            found |= self.each([clause.condition], viewer)
            viewer = self.seats.assuming(clause.condition, True, viewer)
        return found | self.each([node.body, *node.keys], viewer)

    def _indices(self, node: n.Node | None, viewer: Viewer) -> Scopes:
        return self.each(node.indices, viewer) if isinstance(node, n.Index) else FIXED

    def _is_declared_zone(self, node: n.Expr) -> bool:
        symbol = self.game.named_by(node)
        return symbol is not None and isinstance(symbol.node, n.Zone)

    def _named(self, node: n.Name | n.Index | n.Apply, symbol: Symbol, viewer: Viewer) -> Scopes:
        is_local, owner = self.game.symbols.get(symbol.name) is not symbol, self.owner_of(node, viewer)
        if is_local and (viewer.is_inside or symbol in viewer.names):
            return FIXED
        if isinstance(symbol.node, n.State | n.Zone):
            self._stored(node, symbol, owner, viewer)
        elif symbol.role is Role.ZONE:
            for zone in (s for veil in self.veils for s in veil.changed if s.type == symbol.type):
                self._require_fresh(node, zone, None, viewer)
        if is_local and symbol.role in (Role.FIXED, Role.STATE, Role.ZONE):
            return self.local(symbol, owner is not None and owner == viewer.seat, viewer)
        has_run = not viewer.is_inside and node not in self.game.formula_calls
        if has_run and isinstance(node, n.Apply) and isinstance(symbol.node, n.Rule):
            return self.result(node, symbol.node, viewer)
        bodies = self.game.bodies(symbol)
        if symbol.role is Role.EVENT and isinstance(node, n.Apply):
            bodies = self.outline.run_by(node)
        for body in bodies:
            self._body(body, node, viewer)
        return FIXED

    def _body(self, body: n.Node, use: n.Expr, outer: Viewer) -> None:
        viewer = self.seats.entering(body, use, outer)
        viewer = replace(viewer, is_now=False) if isinstance(body, n.Procedure) else viewer
        terms = frozenset(viewer.names.items())
        if not self.is_new(body, viewer.seat, viewer.at, viewer.is_now, terms, viewer.facts):
            return
        if isinstance(body, n.Define):
            self.read(body.value, viewer)
        elif isinstance(body, n.Rule):
            self.read(body.body, viewer)
        else:
            assert isinstance(body, n.Ability)
            self.each((part for part in children(body) if part is not body.subject), viewer)

    def _statement(self, node: n.Statement, viewer: Viewer) -> Scopes:
        """Of a rule that a formula runs. It may change a secret, but not depend on one."""
        match node:
            case n.Check():
                return FIXED
            case n.Assign(operator="=", target=n.Name() | n.Index()):
                return self._indices(node.target, viewer) | self.read(node.value, viewer)
            case n.Move(name=None):
                return self._indices(node.target, viewer) | self.each([node.pieces, node.origin], viewer)
            case n.Shuffle():
                return self._indices(node.pile, viewer)
            case n.End() if node in self.game.team_wins and self.game.team:
                for team in self.game.bodies(self.game.team):
                    assert isinstance(team, n.Define)
                    self.read(team.value, replace(viewer, names={}))
        return self.each(children(node), viewer)

    def _stored(self, node: n.Expr, symbol: Symbol, owner: Term | None, viewer: Viewer) -> None:
        assert isinstance(symbol.node, n.State | n.Zone)
        if not self.sees(symbol, owner, viewer):
            mark = symbol.node.visibility
            size = "; anybody may read its `size`" * self._is_declared_zone(node)
            raise Unseen(node, help=f"`{symbol.name}` is `{mark.value}`: {_HELP[mark]}{size}")
        self._require_fresh(node, symbol, owner, viewer)

    def _require_fresh(self, node: n.Node, symbol: Symbol | None, owner: Term | None, viewer: Viewer) -> None:
        for veil in self.veils:
            if (
                symbol
                and symbol in veil.changed
                and viewer.at in veil.nodes
                and symbol.node not in veil.nodes
            ):
                is_own = owner is not None and owner == viewer.seat and self.choice not in veil.put_to_others
                if symbol in veil.shared or not is_own:
                    help = f"others may change `{symbol.name}` in the `together` (line {veil.loop.span.line})"
                    raise Unseen(
                        node, "may not see yet", f"{help}; name its value before the loop with `let`"
                    )
