"""Tells from the text alone whether a formula gives the chooser, another player or a teammate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rulecheck.meaning.game import Role, Symbol
from rulecheck.meaning.sight.outline import Outline
from rulecheck.meaning.sight.veils import owner_index, parameters_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER

Term = tuple[Symbol | n.Node | str, ...]
"""A local, state or seat, and then steps such as `next`. Equal terms have equal values."""
Relation = Literal["self", "other", "teammate"]
_LONGEST_TERM = 4


@dataclass(frozen=True)
class Viewer:
    seat: Term | None
    """The chooser. None if no name here is known to stand for them, so that all must see what is read."""
    at: n.Node
    """The place in the rules where the formula is read."""
    is_now: bool = False
    """Whether state is as it is at the choice."""
    is_inside: bool = False
    """Whether this is the body of something that the formula uses, whose locals come from what was read."""
    names: Mapping[Symbol, Term] = field(default_factory=dict)
    facts: frozenset[tuple[Term, Relation]] = frozenset()


def lasting(term: Term | None) -> Term | None:
    """The term, if it had the same value earlier."""
    return None if term and isinstance(term[0], Symbol) and term[0].role is Role.STATE else term


class Seats:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._game = outline, outline.game

    def term(self, node: n.Expr, viewer: Viewer) -> Term | None:
        game, symbol = self._game, self._game.named_by(node)
        if isinstance(node, n.Attribute) and node.name.word == "owner" and not game.field_of(node):
            return self.owner(node.owner, viewer) if game.copies_in(game.types[node.owner]) else None
        if symbol is None or isinstance(node, n.Index):
            return None
        match symbol.role:
            case Role.MEMBER if symbol.type == PLAYER:
                return (symbol.name,)
            case Role.STATE if viewer.is_now:
                return (symbol,)
            case Role.FIXED if symbol in viewer.names:
                return viewer.names[symbol]
            case Role.FIXED:
                binder, earlier = self._outline.binder(symbol), replace(viewer, is_now=False)
                return (self.term(binder.value, earlier) if isinstance(binder, n.Let) else None) or (symbol,)
            case Role.DEFINE if isinstance(symbol.node, n.Define):
                return self.term(symbol.node.value, self.entering(symbol.node, node, viewer))
            case Role.BUILT_IN if isinstance(node, n.Apply) and symbol.name in ("next", "previous"):
                return _stepped(self.term(node.arguments[0], viewer), symbol.name)
        return None

    def owner(self, copy: n.Expr, viewer: Viewer) -> Term | None:
        """A copy that was found in one player's zone is that player's."""
        term = self.term(copy, viewer)
        binder = self._outline.binder(term[0]) if term and isinstance(term[0], Symbol) else None
        index = owner_index(self._game, binder.items) if isinstance(binder, n.Clause) else None
        return (self.term(index, replace(viewer, is_now=False)) if index else None) or _stepped(term, "owner")

    def entering(self, body: n.Node, use: n.Expr, viewer: Viewer) -> Viewer:
        """For the body of a define, rule or ability. What is known of the callers' names stays known."""
        given = use.arguments if isinstance(use, n.Apply) else []
        pairs = zip(parameters_of(self._game, body), given, strict=True)
        names = {parameter: self.term(value, viewer) or (value,) for parameter, value in pairs}
        return replace(viewer, is_inside=True, names={**viewer.names, **names})

    def across(self, seat: Term | None, parameters: Sequence[Symbol], call: n.Apply) -> Term | None:
        """The seat that a callee knows by its parameters, as the caller knows it."""
        if seat is None or isinstance(seat[0], str):
            return seat
        for parameter, given in zip(parameters, call.arguments, strict=True):
            if parameter is seat[0]:
                found = self.term(given, Viewer(None, call))
                return found + seat[1:] if found and len(found + seat[1:]) <= _LONGEST_TERM else None
        return None

    def relations(self, term: Term | None, viewer: Viewer) -> set[Relation]:
        seat = viewer.seat
        if term is None or seat is None:
            return set()
        if term == seat:
            return {"self"}
        found = {relation for known, relation in viewer.facts if known == term}
        is_beside = any(
            a == (*b, way) for a, b in ((term, seat), (seat, term)) for way in ("next", "previous")
        )
        are_named = len(term) == len(seat) == 1 and isinstance(term[0], str) and isinstance(seat[0], str)
        if are_named or (is_beside and self._game.player_counts.start > 1):
            found.add("other")
        local = term[0] if len(term) == 1 and term[0] not in viewer.names else None
        if isinstance(local, Symbol) and isinstance(binder := self._outline.binder(local), n.Clause):
            found |= self.relations(term, self.within(binder, replace(viewer, is_now=False)))
        return found

    def ranging(self, clause: n.Clause, viewer: Viewer) -> Viewer:
        """With the clause's variable in view, before its condition is read."""
        variable = self._game.meanings[clause.name]
        facts = {((variable,), relation) for relation in self._shared_by(clause.items, viewer)}
        # One `define` may be read several times, each with other values.
        others = {fact for fact in viewer.facts if fact[0][0] is not variable}
        return replace(viewer, names={**viewer.names, variable: (variable,)}, facts=frozenset(others | facts))

    def within(self, clause: n.Clause, viewer: Viewer) -> Viewer:
        return self.assuming(clause.condition, True, self.ranging(clause, viewer))

    def assuming(self, test: n.Expr | None, holds: bool, viewer: Viewer) -> Viewer:
        return replace(viewer, facts=viewer.facts.union(self._facts(test, holds, viewer)))

    def _shared_by(self, items: n.Expr, viewer: Viewer) -> set[Relation]:
        """How every item of a collection stands to the chooser."""
        symbol = self._game.named_by(items)
        if isinstance(items, n.Apply) and self._game.is_built_in(items, "others"):
            return {"other"} if self._is_chooser(items.arguments[0], viewer) else set()
        if symbol and isinstance(symbol.node, n.Define) and not isinstance(items, n.Index):
            return self._shared_by(symbol.node.value, self.entering(symbol.node, items, viewer))
        if isinstance(items, n.Comprehension) and items.function is None:
            for clause in items.clauses:
                viewer = self.within(clause, viewer)
            return self.relations(self.term(items.body, viewer), viewer)
        return set()

    def _facts(self, test: n.Expr | None, holds: bool, viewer: Viewer) -> Iterator[tuple[Term, Relation]]:
        match test:
            case n.Unary(operator="not"):
                yield from self._facts(test.operand, not holds, viewer)
            case n.Binary(operator="and" | "or") if holds == (test.operator == "and"):
                for side in (test.left, test.right):
                    yield from self._facts(side, holds, viewer)
            case n.Binary(operator="in") if holds and (term := self.term(test.left, viewer)):
                yield from ((term, relation) for relation in self._shared_by(test.right, viewer))
            case n.Binary(operator="==" | "!="):
                for one, other in ((test.left, test.right), (test.right, test.left)):
                    yield from self._compared(one, other, holds == (test.operator == "=="), viewer)
            case n.Apply() if (define := self._game.named_by(test)) and isinstance(define.node, n.Define):
                yield from self._facts(define.node.value, holds, self.entering(define.node, test, viewer))

    def _compared(
        self, one: n.Expr, other: n.Expr, are_equal: bool, viewer: Viewer
    ) -> Iterator[tuple[Term, Relation]]:
        team = self._game.team
        if self._is_chooser(other, viewer) and (term := self.term(one, viewer)):
            yield term, "self" if are_equal else "other"
        # Those whose team is `none` are no teammates, and a team that can change is known only as it is now.
        if not (
            are_equal and team and team.type.form != "optional" and (viewer.is_now or not team.reads_state)
        ):
            return
        players = [
            s.arguments[0] for s in (one, other) if isinstance(s, n.Apply) and self._game.named_by(s) is team
        ]
        if (
            len(players) == 2
            and self._is_chooser(players[1], viewer)
            and (term := self.term(players[0], viewer))
        ):
            yield term, "teammate"

    def _is_chooser(self, node: n.Expr, viewer: Viewer) -> bool:
        return viewer.seat is not None and self.term(node, viewer) == viewer.seat


def _stepped(term: Term | None, step: str) -> Term | None:
    return (*term, step) if term and len(term) < _LONGEST_TERM else None
