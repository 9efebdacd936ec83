"""Runs a game's worked examples."""

from dataclasses import replace
from typing import Any

from rulecheck.checking.findings import Narrator
from rulecheck.checking.results import ExampleResult, Finding
from rulecheck.checking.telling import tell_play
from rulecheck.diagnostics import Span, counted, listing
from rulecheck.lowering.lower import lower_example
from rulecheck.lowering.settings import configure_example
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.replay import Playback
from rulecheck.syntax import nodes as n

_MOST_OPTIONS = 12


def run_example(game: Game, example: n.Example) -> ExampleResult:
    engine = Engine(lower_example(game, configure_example(game, example), example))
    try:
        failure = _failure(game, example, engine)
    except StepTooLong:
        failure = Finding("a step goes round its loops too often to follow", "example", example.span)
    return ExampleResult(example.title, example.span, failure)


def _failure(game: Game, example: n.Example, engine: Engine) -> Finding | None:
    play, narrator = Playback(engine), Narrator(game, engine)
    calls = [statement for statement in example.body.statements if isinstance(statement, n.Call)]
    script = [(picks, value) for call in calls for picks in call.picks for value in picks.values]

    def mishap() -> Finding | None:
        # A scene need not be one that play could reach, so the rules' own `check` lines are not held to.
        own = [g for g in play.events if g.kind == "fault" or (g.kind == "broken" and not g.rule)]
        return narrator.happened(own[0], play, "example") if own else None

    def refusal(span: Span, message: str) -> Finding:
        return Finding(message, "example", span, trace=tell_play(engine, play.positions, play.picks))

    for picks, value in script:
        if found := mishap():
            return found
        name = _name(value)
        if not play.options:
            return refusal(value.span, f"nobody is asked for {value.span.text}: the rules have finished")
        position = play.positions[-1]
        match = engine.find(position, play.options, name)
        if engine.mover(position) != picks.who.word:
            return refusal(value.span, f"it is not for {picks.who.word} to pick: {_asked(play)}")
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
    if len(options) > _MOST_OPTIONS:
        options[_MOST_OPTIONS - 2 :] = [counted(len(options) - _MOST_OPTIONS + 2, "other")]
    where = engine.machine.sites[engine.pauses[position[0]].site].span
    return f"at {where}, {engine.mover(position)} must pick {listing(options, 'or')}"


def _name(value: n.Expr) -> Any:
    """A written pick, as a trace would hold it."""
    match value:
        case n.Name():
            return value.word
        case n.Listed():
            return [_name(item) for item in value.items]
        case n.Unary():
            return -int(spell(_name(value.operand)))
    assert isinstance(value, n.Literal | n.Text)
    return value.value
