"""Says in the designer's words why `leak` is unknown: the question, the secret and the branch at fault."""

from rulecheck.diagnostics import Span
from rulecheck.knowledge.secrecy.product import Doubt
from rulecheck.machine.program import Machine, Mark, Pause
from rulecheck.meaning.game import Game


def reason(game: Game, machine: Machine, doubt: Doubt | bool) -> str:
    def line(span: Span) -> str:
        is_main = span.source.path == game.source.path
        return f"line {span.line}" if is_main else f"line {span.line} of {span.file_name}"

    def line_of(pause: Pause) -> str:
        return line(machine.sites[pause.site].span)

    pauses = machine.pauses
    if not isinstance(doubt, Doubt):
        return "secrets send play so many ways that the work ran out before a proof"
    seat = f"P{doubt.seat + 1}"
    asked = [line_of(pauses[place]) for place in doubt.positions if place in pauses and pauses[place].who]
    if doubt.kind == "options":
        what = f"what {seat} may pick at {asked[0]}"
    elif len(asked) == 2 and asked[0] == asked[1]:
        what = f"who is asked at {asked[0]}"
    else:
        what = f"whether play comes to {asked[0]}"
    secret = f"`{doubt.secret.name}`" if doubt.secret and doubt.secret.name else None
    if picked := next((pause for pause in pauses.values() if pause.store is doubt.secret), None):
        secret = f"{secret or 'the pick'} from {line_of(picked)}"
    words = f"{what} may depend on {secret or 'a secret'}, which {seat} may not have seen"
    branch = None if doubt.parting is None else _branch(game, machine, doubt.parting)
    return (
        f"{words}, by way of the branch at {line(branch)}" if branch and line(branch) != asked[0] else words
    )


def _branch(game: Game, machine: Machine, number: int) -> Span | None:
    """A fork has no line of its own, but an indented block that it leads into has."""
    if isinstance(exit := machine.blocks[number].exit, Pause):
        return machine.sites[exit.site].span
    for action in (action for target in exit.targets for action in machine.blocks[target].actions[:1]):
        if isinstance(action, Mark):
            block, rule = list(game.blocks.items())[action.number]
            owners = (node for node in rule.walk() if any(value is block for value in vars(node).values()))
            return next(owners, block).span
    return None
