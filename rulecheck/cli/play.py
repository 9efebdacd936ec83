"""`rulecheck play`."""

import random
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from rulecheck.checking.games import load_one
from rulecheck.checking.narration import tell_play
from rulecheck.checking.traces import breaches, trace_text
from rulecheck.checking.viewing import Onlooker, entries
from rulecheck.cli.asking import ask
from rulecheck.cli.flags import BotFlag, GameArgument, SetFlag, bots_by_seat, pinned
from rulecheck.cli.replay import exit_code, show_ending
from rulecheck.cli.terminal import console
from rulecheck.knowledge.dependence import has_secrets
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Bot
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.playtest.bots import SearchBots
from rulecheck.playtest.seating import seated
from rulecheck.python.engine import Engine
from rulecheck.python.strategies import preferred
from rulecheck.report.outputs import TRACE
from rulecheck.report.printing import say
from rulecheck.report.scope import setting_list
from rulecheck.report.tabletop import show_tabletop
from rulecheck.search.replay import Playback
from rulecheck.solving.bot import GOALS, BestBots
from rulecheck.solving.limits import Limits

_ROUNDS = 1_000


def play(
    path: GameArgument,
    settings: SetFlag = None,
    bots: BotFlag = None,
    seed: Annotated[
        int | None, typer.Option(help="Makes the dice, the draws and the bots repeatable.")
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Save the play as a trace, even if you quit.")] = None,
    max_steps: Annotated[int, typer.Option(min=1, help="Stop after this many steps.")] = 20_000,
) -> None:
    """Play in the terminal, against people or bots. In a small game, `--bot P2=best` plays perfectly."""
    if save:
        TRACE.require_free(save)
    game, out = load_one(path), console()
    chosen = configure(game, pinned(settings))
    kinds, chance = (
        seated(bots_by_seat(bots), int(chosen["players"]), (*GOALS, *game.strategies)),
        random.Random(seed),
    )
    engine = Engine(lower(game, chosen, strategies=set(kinds.values())))
    in_progress = _PlayInProgress(out, engine, kinds, chance, BestBots(game, engine, kinds, chance, Limits()))
    say(out, f"{game.title}: {setting_list(engine.machine.settings, configure(game, {}))}", "bold")
    with suppress(EOFError, KeyboardInterrupt):
        while in_progress.play.options and len(in_progress.play.picks) < max_steps:
            in_progress.step()
    in_progress.finish()
    found = [(name, finding) for name, finding in breaches(game, in_progress.play) if name != "endless"]
    show_ending(out, game, in_progress.play, found)
    if save:
        moves = [
            move.to_json() for move in tell_play(engine, in_progress.play.positions, in_progress.play.picks)
        ]
        trace = {"file": game.source.path, "config": engine.machine.settings, "trace": moves}
        TRACE.write(save, trace_text(trace))
        say(out, f"Saved in {save}.")
    raise typer.Exit(exit_code(game, found))


class _PlayInProgress:
    def __init__(
        self, out: Console, engine: Engine, bots: dict[int, str], chance: random.Random, best: BestBots
    ) -> None:
        self._out, self._engine, self._chance, self._best = out, engine, chance, best
        strategies = engine.machine.strategies
        self._strategies = {seat: kind for seat, kind in bots.items() if kind in strategies}
        searching = {"search", *(name for name, strategy in strategies.items() if strategy.may_search)}
        self._searchers = {seat: _ROUNDS for seat, kind in bots.items() if kind in searching}
        self._bots = SearchBots(engine.machine) if self._searchers else None
        if self._bots:
            self._bots.start(self._searchers, chance.getrandbits(62))
        self.play, self._model = Playback(engine), ObservationModel(engine)
        seats = range(engine.machine.players)
        self._people = [seat for seat in seats if seat not in bots]
        self._onlookers = [Onlooker(self._model, seat) for seat in seats]
        self._takes_turns = len(self._people) > 1 and has_secrets(engine.machine)
        """Whether the screen must be handed over, so that nobody sees another's secrets."""
        self._at_screen = self._people[0] if self._people and not self._takes_turns else None
        self._told = [0 for _ in seats]
        self._watch(None, None)

    def step(self) -> None:
        position, options = self.play.positions[-1], self.play.options
        seat = self._engine.seat(position)
        if seat is not None and seat in self._people:
            pick = self._ask(seat)
        elif seat in self._best:
            pick = self._best.pick(self.play.picks)
        else:
            pick = self._bot_pick(seat)
        if self._bots:
            self._bots.follow(options.index(pick))
        self.play.step(pick)
        self._watch(position, pick)

    def finish(self) -> None:
        self._show(next(iter(self._people), 0) if self._at_screen is None else self._at_screen)

    def _bot_pick(self, seat: int | None) -> Value:
        options = self.play.options
        wanted: list[Value] | Bot = "search" if seat in self._searchers else "random"
        if seat is not None and seat in self._strategies:
            wanted = preferred(self._engine, self._strategies[seat], self.play.positions[-1])
        if self._bots and wanted == "search":
            return options[self._bots.choose()]
        return self._chance.choice(options if isinstance(wanted, str) else wanted)

    def _watch(self, position: tuple[Value, ...] | None, pick: Value) -> None:
        with suppress(Fault):
            step = watched_step(self._engine, position, pick)
            for onlooker in self._onlookers:
                onlooker.follow(step)

    def _show(self, seat: int) -> None:
        onlooker = self._onlookers[seat]
        self._out.print()
        for sentence in onlooker.story[self._told[seat] :]:
            say(self._out, sentence, "dim")
        for other in [seat] if self._takes_turns else range(len(self._told)):
            self._told[other] = len(self._onlookers[other].story)
        if self.play.positions:
            show_tabletop(self._out, self._engine.machine, entries(self._model, onlooker.view.picture))

    def _ask(self, seat: int) -> Value:
        engine, out, position = self._engine, self._out, self.play.positions[-1]
        if self._takes_turns and seat != self._at_screen:
            out.clear()
            out.input(f"Hand the screen to P{seat + 1}, then press Enter. ")
        self._at_screen = seat
        self._show(seat)
        return ask(out, engine, position, self._model.offered(position, self.play.options))
