"""Passes arguments to a rule or an event, whether it is written out at the call or lowered once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulecheck.diagnostics import Span
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.loop_sizes import LoopSizes
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.pieces import Pieces
from rulecheck.lowering.subroutines import Argument, Callee
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import BagRef
from rulecheck.machine.shapes import Many, Scalar
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Role, Symbol
from rulecheck.syntax import nodes as n


@dataclass(frozen=True)
class Exits:
    """Where `win`, `return`, `break` and `cancel` lead. The last three count the `together`s there."""

    ending: int
    rule: tuple[int, int] = (-1, 0)
    loop: tuple[int, int] = (-1, 0)
    result: Table | None = None
    laps: int = 1
    """How often the loops around are sure to come here within one step."""
    cancel: tuple[int, int] = (-1, 0)


class Given(NamedTuple):
    value: Expr | BagRef
    audience: Expr | None = None


Lower = Callable[[Context, Sequence[Given], Sequence[Expr], list[Table]], None]
"""Is given a context with no locals, the parameters, the extra values, and the outputs."""


class Calls:
    def __init__(self, parts: Components, pauses: Pauses, pieces: Pieces, sizes: LoopSizes) -> None:
        self.parts, self._pauses, self._pieces = parts, pauses, pieces
        self.ends_of_moves = sizes.ends_of_moves
        self._audiences, self.is_shared = pauses.observer.audiences, sizes.is_shared

    def given(self, t: Translator, call: n.Apply) -> list[Given]:
        found = []
        for argument, parameter in zip(call.arguments, t.game.meanings[call.name].parameters, strict=True):
            if parameter.role is Role.ZONE:
                found.append(Given(self._pieces.fixed_place(t, argument)))
            else:
                value = self._pauses.graph.keep(
                    t.argument(argument, parameter), parameter.name, parameter.type
                )
                found.append(Given(value, self._audiences.kept(parameter, t, argument)))
        return found

    def shared(
        self,
        t: Translator,
        symbol: Symbol,
        span: Span,
        given: Sequence[Given],
        extra: Sequence[Argument],
        exits: Exits,
        variant: Hashable,
        make_outputs: Callable[[], list[Table]],
        lower: Lower,
    ) -> list[Table]:
        pairs = list(zip(symbol.parameters, given, strict=True))
        followed = [parameter for parameter in symbol.parameters if self._audiences.is_followed(parameter)]
        arguments = [self._argument(parameter, each.value) for parameter, each in pairs]
        arguments += [
            Argument(*self._audiences.passed(each.audience))
            for parameter, each in pairs
            if parameter in followed
        ]

        def inside(values: list[Expr], outputs: list[Table]) -> None:
            audiences = dict(zip(followed, values[len(pairs) :], strict=False))
            inner = [
                Given(
                    replace(each.value, row=value) if isinstance(each.value, BagRef) else value,
                    audiences.get(parameter),
                )
                for (parameter, each), value in zip(pairs, values, strict=False)
            ]
            context = Context(rule=symbol.name, looking_back=t.context.looking_back)
            lower(context, inner, values[len(arguments) :], outputs)

        zones = tuple(each.value.zone for each in given if isinstance(each.value, BagRef))
        callee = Callee(
            symbol, (variant, zones), exits.ending, self._pauses.observer.veils, make_outputs, inside
        )
        return self._pauses.subroutines.call(callee, [*arguments, *extra], span, t.context)

    def _argument(self, parameter: Symbol, value: Expr | BagRef) -> Argument:
        assert isinstance(parameter.node, n.Parameter)
        if isinstance(value, BagRef):
            assert value.row
            return Argument(value.row, Scalar(0, value.zone.rows - 1))
        room = replace(value.shape, fewest=0, weighs=None) if isinstance(value.shape, Many) else None
        return Argument(value, room or self.parts.bounds(parameter.node.type), parameter.name, parameter.type)
