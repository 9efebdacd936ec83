"""Where lowering stands: the locals in view, and the rule and prose that a fault here would cite."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rulecheck.machine.expr import Expr
from rulecheck.machine.program import BagRef, Routine
from rulecheck.machine.shapes import Shape
from rulecheck.machine.storage import Table, Zone
from rulecheck.meaning.game import Symbol
from rulecheck.syntax.nodes import Prose

Binding = Expr | Table | BagRef
Signature = tuple[tuple[Shape, Zone | None], ...]
"""For each argument its shape, or for a zone that of its row."""
Routines = Callable[[Symbol, Signature, bool], tuple[Routine, Table | None]]
"""Gives a rule as a routine, with the table of its result. It is told whether `before` is around."""


@dataclass(frozen=True)
class Context:
    names: dict[Symbol, Binding] = field(default_factory=dict)
    rule: str = ""
    prose: Prose | None = None
    looking_back: bool = False
    folding: bool = True
    """Off for theorems, which go to the solver as they were written."""
    audiences: dict[Symbol, Expr] = field(default_factory=dict)
    """Who knows of the values in a local, where that matters and is not everybody."""
    cards: tuple[str, ...] = ()
    """Those whose effects are written out around this place."""

    def binding(self, symbol: Symbol, value: Binding) -> "Context":
        return replace(self, names={**self.names, symbol: value})

    def known_to(self, symbol: Symbol, audience: Expr | None) -> "Context":
        return replace(self, audiences={**self.audiences, symbol: audience}) if audience else self

    def citing(self, prose: Prose | None) -> "Context":
        return replace(self, prose=prose) if prose else self
