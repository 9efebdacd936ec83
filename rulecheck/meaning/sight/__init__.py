"""Refuses a strategy that reads what its seat may not see. It errs toward refusing."""

from rulecheck.diagnostics import Code, Diagnostic
from rulecheck.meaning.scope import Globals
from rulecheck.meaning.sight.histories import Knowledge
from rulecheck.meaning.sight.outline import Outline
from rulecheck.meaning.sight.reading import Unseen
from rulecheck.syntax import nodes as n


def check_sight(world: Globals) -> None:
    # It follows names through the whole game, so all of them must have a meaning.
    if world.problems or not world.game.wishes:
        return
    outline = Outline(world.game)
    for choice, wishes in world.game.wishes.items():
        for wish in wishes:
            for formula in wish.formulas:
                try:
                    Knowledge(outline, choice).require(formula)
                except Unseen as unseen:
                    world.problems.append(_explained(unseen, choice.who))


def _explained(unseen: Unseen, who: n.Expr) -> Diagnostic:
    read, secret = unseen.read_as.span, unseen.secret.span
    problem = f"`{who.span.text}`, who chooses here, {unseen.reason}"
    message = f"this strategy reads `{read.text}`, which {problem}"
    if read != secret:
        where = f"line {secret.line}" if secret.source == read.source else str(secret)
        # The index is written in the names of another place, which would mislead here.
        entry = unseen.secret if isinstance(unseen.secret, n.Index) else None
        what = f"an entry of `{entry.name.word}`" if entry else f"`{secret.text.rstrip(':')}`"
        message = f"`{read.text}` depends on {what} ({where}), which {problem}"
    return Diagnostic(Code.UNSEEN, read, message, unseen.help)
