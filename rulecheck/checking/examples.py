"""Runs a game's worked examples."""

from collections.abc import Sequence
from dataclasses import replace

from rulecheck.checking.findings import Narrator
from rulecheck.checking.narration import tell_play
from rulecheck.checking.results import ExampleResult, Finding
from rulecheck.checking.written_picks import matching, misspelt
from rulecheck.diagnostics import Span, counted, listing
from rulecheck.goals import Goal
from rulecheck.lowering.lower import lower_example
from rulecheck.lowering.settings import configure_example
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.replay import Playback
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL

_MOST_OPTIONS = 12
_MOMENT = "moment "
"""No name of a designer's has a space."""


def run_example(game: Game, example: n.Example) -> ExampleResult:
    return _run(game, example)[0]


def watch_example(
    game: Game, example: n.Example, moments: Sequence[int]
) -> tuple[ExampleResult, Playback | None, dict[int, Position]]:
    """Also gives the play, and the state after each of these numbers of statements that was reached."""
    # A `check` that fails records the state at that very point, and play goes on.
    never, statements = n.Literal(example.span, False), list(example.body.statements)
    for moment in sorted(set(moments), reverse=True):
        statements.insert(moment, n.Check(example.span, n.Name(example.span, f"{_MOMENT}{moment}"), never))
    watched = replace(example, body=n.Block(example.body.span, statements))
    result, play = _run(replace(game, types=game.types | {never: BOOL}), watched)
    events = play.events if play else {}
    states = {int(g.name.removeprefix(_MOMENT)): e.slots for g, e in events.items() if _is_moment(g)}
    return result, play, states


def _is_moment(goal: Goal) -> bool:
    return goal.name.startswith(_MOMENT)


def _run(game: Game, example: n.Example) -> tuple[ExampleResult, Playback | None]:
    engine, play = Engine(lower_example(game, configure_example(game, example), example)), None
    try:
        play = Playback(engine)
        failure = _failure(game, example, play)
    except StepTooLong:
        failure = Finding("a step goes round its loops too often to follow", "example", example.span)
    return ExampleResult(example.title, example.span, failure), play


def _failure(game: Game, example: n.Example, play: Playback) -> Finding | None:
    engine, narrator = play.engine, Narrator(game, play.engine)
    calls = [statement for statement in example.body.statements if isinstance(statement, n.Call)]
    script = [(picks, value) for call in calls for picks in call.picks for value in picks.values]

    def mishap() -> Finding | None:
        # A scene need not be one that play could reach, so the rules' own `check` lines are not held to.
        own = [g for g in play.events if g.kind == "fault" or (g.kind == "broken" and not g.rule)]
        own = [goal for goal in own if not _is_moment(goal)]
        return narrator.happened(own[0], play, "example") if own else None

    def refusal(span: Span, message: str) -> Finding:
        return Finding(message, "example", span, trace=tell_play(engine, play.positions, play.picks))

    for picks, value in script:
        if found := mishap():
            return found
        if not play.options:
            return refusal(value.span, f"nobody is asked for {value.span.text}: the rules have finished")
        position = play.positions[-1]
        match = matching(game, engine, position, play.options, value)
        if engine.mover(position) != picks.who.word:
            return refusal(value.span, f"it is not for {picks.who.word} to pick: {_asked(play)}")
        if not picks.allowed and (stray := misspelt(game, engine, value)):
            return refusal(stray.span, f"nothing is called {stray.span.text}: {_asked(play)}")
        if picks.allowed and len(match) > 1:
            return refusal(value.span, f"say which `{value.span.text}`: {_asked(play)}")
        if bool(match) != picks.allowed:
            verdict = "is an option" if match else "is not an option"
            return refusal(value.span, f"`{value.span.text}` {verdict}: {_asked(play)}")
        if match:
            play.step(match[0])
    if play.options and not mishap():
        last = script[-1][1].span if script else example.span
        return replace(refusal(last, f"the picks run out, but {_asked(play)}"), rules=())
    return mishap()


def _asked(play: Playback) -> str:
    engine, position = play.engine, play.positions[-1]
    options = [engine.show(position, pick) for pick in dict.fromkeys(play.options)]
    if engine.pauses[position[0]].type.plain.name in (zone.name for zone in engine.machine.zones):
        options = [option if option.startswith('"') else f'"{option}"' for option in options]
    if len(options) > _MOST_OPTIONS:
        options[_MOST_OPTIONS - 2 :] = [counted(len(options) - _MOST_OPTIONS + 2, "other")]
    where = engine.machine.sites[engine.pauses[position[0]].site].span
    return f"at {where}, {engine.mover(position)} must pick {listing(options, 'or')}"
