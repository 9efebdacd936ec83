"""Lowers the moments at which play stops."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.limits import require_short
from rulecheck.lowering.observing import Observer
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, TRUE, ZERO, const, load, make
from rulecheck.machine.expr import Expr, Loop, Var
from rulecheck.machine.program import Action, Assign, Decline, Pause
from rulecheck.machine.shapes import Scalar, join, loosest, none_of
from rulecheck.machine.storage import Table, Use
from rulecheck.passes import optimised_loop
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, PLAYER, UNKNOWN, optional


@dataclass
class Pauses:
    graph: Graph
    observer: Observer
    arriving: list[Action] = field(default_factory=list)
    """What to do on reaching any position, and on leaving one: the claims that use `before`."""
    departing: list[Action] = field(default_factory=list)

    def choose(
        self, t: Translator, node: n.Choose | n.Roll, declined: Callable[[n.Branch], None]
    ) -> tuple[Expr, Expr | None]:
        """Returns the pick, and its audience if that is followed."""
        clause, graph, audiences = node.clause, self.graph, self.observer.audiences
        symbol, type = t.game.meanings[clause.name], t.game.types[clause]
        items = t.value(clause.items)
        variable = build.item_var(items, symbol.name, type)
        variable, items, condition = _optimised(
            t, variable, items, t.binding(symbol, variable).condition(clause.condition)
        )
        require_short(items, clause.items.span, "options")
        decline = node.decline if isinstance(node, n.Choose) else None
        nothing = NO_ITEMS if type.form == "many" else const(none_of(type), loosest(optional(type)))
        may_be_nothing = type.form == "many" or (decline and symbol.type.form == "optional")
        shape = join(variable.shape, nothing.shape) if may_be_nothing else variable.shape
        store = t.parts.table(symbol.name, Use.FIXED, symbol.type, shape)
        pause = self.pause(t, node, variable, items, store, symbol.name)
        pause.condition = condition
        if decline and (is_open := t.condition(decline.condition)) is not build.FALSE:
            pause.decline = Decline(decline.label, is_open, graph.label())
        openly = self._audience(node, pause, audiences.everybody)
        audience = self._audience(node, pause, audiences.of_clause(t, clause, frozenset([symbol])))
        block = self.stop(pause, audience)
        if not (decline and pause.decline):
            return load(store), audiences.fixed(audience) if audiences.is_followed(symbol) else None
        knowers = audiences.new_table(Use.FIXED) if audiences.is_followed(symbol) else None
        if knowers:
            graph.do(Assign(knowers, ZERO, audience))
        graph.jump(onward := graph.label())
        self._go_on(pause.decline.target)
        self.observer.picked(block, pause, openly, None)
        if knowers:
            graph.do(Assign(knowers, ZERO, openly))
        declined(decline)
        graph.do(Assign(store, ZERO, nothing))
        graph.resume(onward)
        return load(store), load(knowers) if knowers else None

    def menu(self, t: Translator, node: n.Menu) -> list[tuple[n.Branch, Expr]]:
        """Returns each branch that can ever be open, with the test for its having been picked."""
        conditions = [(branch, t.condition(branch.condition)) for branch in node.branches]
        offered = [(branch, test) for branch, test in conditions if test is not build.FALSE]
        entries = [make("if", test, const((place,)), NO_ITEMS) for place, (_, test) in enumerate(offered)]
        items = build.balanced("concat", entries, NO_ITEMS)
        store = t.parts.table("", Use.FIXED, NUMBER, Scalar(0, max(0, len(offered) - 1)))
        pause = self.pause(t, node, build.item_var(items, "", NUMBER), items, store, "")
        seen, labels = Counter[str](), {}
        for branch in node.branches:
            seen[branch.label] += 1
            labels[branch] = branch.label + (f" ({seen[branch.label]})" if seen[branch.label] > 1 else "")
        pause.labels = tuple(labels[branch] for branch, _ in offered)
        self.stop(pause, self._audience(node, pause, self.observer.audiences.everybody))
        return [(branch, make("eq", load(store), const(place))) for place, (branch, _) in enumerate(offered)]

    def pause(
        self, t: Translator, node: n.Statement, variable: Var, items: Expr, store: Table, subject: str
    ) -> Pause:
        kind: Literal["choice", "roll", "draw"] = "draw" if isinstance(node, n.Draw) else "roll"
        who, check = None, "shortage"
        message = f"`{subject}` has nothing left to draw" if kind == "draw" else "there is nothing to roll"
        if isinstance(node, n.Choose | n.Menu):
            kind, who, check, message = (
                "choice",
                t.plain(node.who),
                "stuck",
                " must choose, but has no option",
            )
        site = t.parts.site(check, node.span, t.context, "", message, PLAYER if who else UNKNOWN)
        return Pause(
            kind, who, variable, items, TRUE, variable.type, store, self.graph.label(), site, subject
        )

    def stop(self, pause: Pause, audience: Expr) -> int:
        """Goes on with the pick made, and gives the block that pauses."""
        pause.is_open, pause.is_veiled = self.observer.is_open(audience), self.observer.veils > 0
        for action in self.arriving:
            self.graph.do(action)
        self.graph.resume(block := self.graph.label())
        self.graph.leave(pause, *pause.targets)
        self._go_on(pause.target)
        self.observer.picked(block, pause, audience, load(pause.store))
        return block

    def _audience(self, node: n.Statement, pause: Pause, onlookers: Expr) -> Expr:
        chooser = make("list", pause.who) if pause.who else NO_ITEMS
        is_secret = isinstance(node, n.Choose | n.Menu) and node.secretly
        return chooser if is_secret else self.observer.audiences.either(chooser, onlookers)

    def _go_on(self, label: int) -> None:
        self.graph.resume(label)
        for action in self.departing:
            self.graph.do(action)


def _optimised(t: Translator, variable: Var, items: Expr, condition: Expr) -> tuple[Var, Expr, Expr]:
    """Listing the options is a loop like any other."""
    loop = optimised_loop(build.kept(variable, items, condition), t.parts.passes)
    if not isinstance(loop, Loop) or loop.args[1] is items:
        return variable, items, condition
    body = loop.args[2]
    return loop.variable, loop.args[1], body.args[0] if body.op == "if" else TRUE
