"""Finds the condition under which a claim says anything at all."""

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
        excuse = t.plain(claim.left)
        if excuse.is_const:
            return None if excuse.data else premise(t, claim.right)
        is_denial = isinstance(claim.left, n.Unary) and claim.left.operator == "not"
        return make("and", negate(excuse), premise(t, claim.right) or TRUE) if is_denial else TRUE
    if isinstance(claim, n.Comprehension) and claim.function and claim.function.word == "all":
        return t.loops("any", claim.clauses, lambda inner: TRUE)
    return TRUE
