"""Tests that a saved play still shows something, and says where one would help."""

from dataclasses import replace

from rulecheck.checking.narration import tell_play
from rulecheck.checking.results import ExampleResult, Finding, Result
from rulecheck.checking.traces import follow
from rulecheck.diagnostics import Code, RulesError
from rulecheck.goals import Goal
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.replay import Playback
from rulecheck.syntax import nodes as n

_ADVICE = (
    "if you know a play {}, save it with `rulecheck play --save play.json`, "
    'and add the line `witness "play.json"`. Each number of players needs a play of its own.'
)


def run_witness(game: Game, node: n.Witness) -> ExampleResult:
    return ExampleResult(node.file.value, node.span, _failure(game, node), "witness")


def advised(game: Game, result: Result) -> Result:
    if not result.evidence or result.status != "unknown":
        return result
    if result.check == "unwinnable":
        help = "each seat must win some play; " + _ADVICE.format("that search may have missed")
    elif _is_possible_claim(game, result.check):
        help = _ADVICE.format("in which it comes true")
    else:
        return result
    return replace(result, evidence=replace(result.evidence, help=help))


def _is_possible_claim(game: Game, name: str) -> bool:
    return isinstance(claim := game.claims.get(name), n.Claim) and claim.kind == "possible"


def _failure(game: Game, node: n.Witness) -> Finding | None:
    trace, so_far = game.saved_plays[node], list[Playback]()

    def failure(message: str, help: str = "save a new play, or remove the line") -> Finding:
        moves = tell_play(so_far[0].engine, so_far[0].positions, so_far[0].picks) if so_far else None
        return Finding(message, "example", node.span, trace=moves, help=f"{help}.")

    try:
        settings = configure(game, trace.config, node.span)
    except RulesError as problem:
        return failure(f"its settings no longer fit: {problem.diagnostics[0].message}")
    try:
        play = follow(trace, Engine(lower(game, settings)), so_far.append)
    except StepTooLong:
        return failure("a step goes round its loops too often to follow")
    except RulesError as problem:
        if (misfit := problem.diagnostics[0]).code is not Code.BAD_TRACE:
            raise
        return failure(misfit.message, misfit.help)
    if play.fault and not any(goal.kind in ("possible", "win") for goal in play.events):
        message = f"every move fits, but the play ends in a `{play.fault[0].name}` fault"
        return failure(message, "mend that fault first")
    if _is_possible_claim(game, trace.check) and Goal("possible", trace.check) not in play.events:
        return failure(f"every move fits, but `{trace.check}` does not come true")
    if not any(goal.kind in ("possible", "win") for goal in play.events):
        return failure("every move fits, but nobody wins and no `possible` claim comes true")
    return None
