"""Finds the condition under which a claim says anything at all."""

from rulecheck.lowering.comprehensions import loops
from rulecheck.lowering.expressions import Translator
from rulecheck.machine.build import TRUE, make, negate
from rulecheck.machine.expr import Expr
from rulecheck.syntax import nodes as n


def premise(t: Translator, claim: n.Expr) -> Expr | None:
    """For `not a or b` it is `a`, and for `all(b for x in xs where a)` that some `x` has `a`. Else it is
    true.

    Gives None if a setting switches the claim off, which does not make it vacuous.
    """
    if isinstance(claim, n.Binary) and claim.operator == "or":
        return _premise_of_any(t, _alternatives(claim))
    if isinstance(claim, n.Comprehension) and claim.function and claim.function.word == "all":
        return loops(t, "any", claim.clauses, lambda inner: TRUE)
    return TRUE


def _alternatives(claim: n.Expr) -> list[n.Expr]:
    if isinstance(claim, n.Binary) and claim.operator == "or":
        return [*_alternatives(claim.left), *_alternatives(claim.right)]
    return [claim]


def _premise_of_any(t: Translator, alternatives: list[n.Expr]) -> Expr | None:
    first, *rest = alternatives
    if not rest:
        return premise(t, first)
    excuse = t.plain(first)
    if excuse.op == "const":
        return None if excuse.value else _premise_of_any(t, rest)
    if not (isinstance(first, n.Unary) and first.operator == "not"):
        return TRUE
    further = _premise_of_any(t, rest)
    return None if further is None else make("and", negate(excuse), further)
