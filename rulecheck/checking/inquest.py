"""Reads an expression again, to find which items it had come to when it faulted, and in which state."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Binder, Expr, Var
from rulecheck.machine.program import Action, Exit, Pause, Routine
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value


class Scene(NamedTuple):
    names: list[tuple[Var, Value]]
    """From the outside in."""
    routines: list[Routine]
    slots: Sequence[Value]


def scene_of(site: int, parts: Iterable[Action | Exit], slots: Sequence[Value]) -> Scene:
    for part in parts:
        roots = part.expressions
        if isinstance(part, Pause):
            roots = [build.kept(part.variable, part.items, part.condition), *(r for r in roots if not r.free)]
        for root in (root for root in roots if root.can_fault):
            witness = _Witness(slots)
            with suppress(TooLong):
                try:
                    witness.value(root)
                except Fault as fault:
                    if fault.site == site and witness.scene:
                        return witness.scene
    return Scene([], [], slots)


class _Witness(Evaluator):
    def __init__(self, slots: Sequence[Value]) -> None:
        super().__init__(slots, effort=300_000)
        self.scene: Scene | None = None

    def value(self, expr: Expr) -> Value:
        if isinstance(expr, Binder):
            self.bound.pop(expr.variable, None)
        try:
            return super().value(expr)
        except Fault:
            self.scene = self.scene or Scene([], [], self._slots)
            if isinstance(expr, Binder) and expr.variable in self.bound:
                self.scene.names.insert(0, (expr.variable, self.bound[expr.variable]))
            raise

    def performed(self, routine: Routine, slots: list[Value], formula: Expr) -> Value:
        try:
            return super().performed(routine, slots, formula)
        except Fault:
            self.scene = self.scene or Scene([], [], slots)
            self.scene.routines.insert(0, routine)
            raise
