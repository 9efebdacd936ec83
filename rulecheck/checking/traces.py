"""Writes trace files, and plays them against the rules."""

import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rulecheck.budget import Budget
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.findings import Narrator
from rulecheck.checking.games import load_one
from rulecheck.checking.oversights.replaying import replay_oversight
from rulecheck.checking.results import FORMAT, Finding, Json
from rulecheck.diagnostics import Code, Source, Span, error, listing
from rulecheck.goals import TRAP, Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import ROUNDS
from rulecheck.python.engine import Engine
from rulecheck.search.plays import Explorer
from rulecheck.search.replay import Event, Playback
from rulecheck.syntax.files import read_source
from rulecheck.syntax.traces import Trace, parse_trace


def write_text(path: Path, text: str | bytes) -> None:
    """Write a whole file or leave it as it was."""
    content = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            path.write_bytes(content)
            return
        # A link stays a link. The draft has a folder of its own, so that it takes no other file's name.
        real = Path(os.path.realpath(path))
        with TemporaryDirectory(prefix=".rulecheck-draft-", dir=real.parent) as folder:
            Path(folder, "draft").write_bytes(content)
            Path(folder, "draft").replace(real)
    except (OSError, ValueError) as problem:
        message = f"cannot write this file: {str(getattr(problem, 'strerror', None) or problem).lower()}"
        raise error(Code.UNWRITABLE_FILE, Span(Source(str(path))), message, "name another place") from None


def trace_text(result: Json) -> str:
    """One move to a line, so that a trace is easy to read, edit and compare."""
    head = {"format": FORMAT, **{key: value for key, value in result.items() if key not in ("trace", "also")}}
    head |= {key: head[key].replace(os.sep, "/") for key in ("file", "source") if key in head}
    lines = [f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}," for key, value in head.items()]
    moves = ",\n".join(f"  {json.dumps(move, ensure_ascii=False)}" for move in result["trace"])
    return "\n".join(["{", *lines, ' "trace": [', *filter(None, [moves]), " ]", "}", ""])


def read_trace(path: Path) -> Trace:
    return parse_trace(read_source(path))


def open_game(trace: Trace, rules: Path | None) -> tuple[Game, Engine]:
    """The rule file is looked for from here, then from the trace's folder and each folder above it."""
    if rules is None:
        places = [Path(), *Path(trace.source.path).resolve().parents]
        names = trace.file, trace.file.replace("\\", "/")
        rules = next(filter(_exists, (place / name for place in places for name in names)), None)
    if rules is None:
        raise trace.refuse(f"cannot find its rule file `{trace.file}`", "say where it is with `--rules`")
    game = load_one(rules)
    return game, Engine(lower(game, configure(game, trace.config, Span(trace.source))))


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False


def follow(trace: Trace, engine: Engine, on_step: Callable[[Playback], Any] = lambda play: None) -> Playback:
    play, help = Playback(engine), "the rules may have changed since the trace was saved"
    for number, move in enumerate(trace.moves, 1):
        if not play.options:
            raise trace.refuse(f"play has stopped before move {number}", help)
        position = play.positions[-1]
        if move.get("by", mover := engine.mover(position)) != mover:
            raise trace.refuse(f"move {number} is by {spell(move['by'])}, but {mover} is to pick", help)
        if not (match := engine.find(position, play.options, move["pick"])):
            options = [engine.show(position, pick) for pick in list(dict.fromkeys(play.options))[:12]]
            message = f"move {number}, {spell(move['pick'])}, is not an option"
            raise trace.refuse(message, f"{mover} can pick {listing(options, 'or')}; {help}")
        play.step(match[0])
        on_step(play)
    return play


def breaches(game: Game, play: Playback, trace: Trace | None = None) -> list[tuple[str, Finding]]:
    """The faults and claims that a play breaks. Anything else is sought only if the trace names it."""
    if trace and trace.check == "trap" and is_trapped(play):
        play.events[TRAP] = Event(len(play.picks), None, None, play.positions[-1])
    narrator, expectations = Narrator(game, play.engine), Expectations(game, play.engine.machine.settings)
    goals = [goal for goal in play.events if goal.kind in ("fault", "broken", "endless", "trap")]
    found = [(goal.name, narrator.happened(goal, play, "replay")) for goal in goals]
    if trace and trace.check in game.oversights:
        picks, twin = ([move["pick"] for move in moves] for moves in (trace.moves, trace.twin or []))
        settings = play.engine.machine.settings
        found += [(trace.check, each) for each in replay_oversight(game, settings, trace.check, picks, twin)]
    elif trace and trace.twin is not None:
        leak = narrator.leaked(play, follow(replace(trace, moves=trace.twin), play.engine), "replay")
        found += [("leak", leak)] if leak else []
    return [(name, expectations.mark(name, [finding])[0]) for name, finding in found]


def is_trapped(play: Playback) -> bool:
    """At the very start a trap may have been shown by proof, which is then the only way to confirm it."""
    if play.is_trapped(Budget(60_000 if not play.picks else 3_000_000, 20)):
        return True
    if play.picks or not play.options:
        return False
    ledger = Ledger(goals_of(play.engine.machine))
    explorer = Explorer(play.engine, ledger)
    explorer.explore(100, Budget(20_000, 10))
    prover = Prover(play.engine, ledger, explorer.samples)
    for plan in ROUNDS:
        if TRAP in ledger.open and not any(goal.kind in ("win", "fault") for goal in ledger.seen):
            prover.attempt(plan, set(ledger.open), Budget(30_000, 60))
    return TRAP in ledger.seen
