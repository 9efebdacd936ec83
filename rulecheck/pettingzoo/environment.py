"""Plays a game through PettingZoo's turn-based interface."""

import io
import operator
import random
import warnings
from collections import deque
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from rich.console import Console

from rulecheck.checking.games import load_one
from rulecheck.checking.narration import tell_move
from rulecheck.checking.results import FORMAT
from rulecheck.checking.viewing import entries
from rulecheck.diagnostics import printable
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Settings
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.pettingzoo.actions import DONE, Actions
from rulecheck.pettingzoo.history import History, Row
from rulecheck.pettingzoo.observations import Observations
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.report.tabletop import show_tabletop


class Rules:
    """All that stays the same from play to play."""

    def __init__(self, path: str | PathLike[str], settings: Settings, rows: int) -> None:
        game = load_one(Path(path))
        self.file, self.rows = game.source.path, rows
        self._recipe = Path(self.file).absolute(), settings, rows
        self.engine = engine = Engine(lower(game, configure(game, settings)))
        self.model, self.actions = ObservationModel(engine), Actions(engine.machine)
        self.history = History(self.model)
        self.observations = Observations(self.model, self.actions, self.history, rows)

    def __deepcopy__(self, _: object) -> "Rules":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled code cannot be pickled, so another process reads the rules for itself.
        return Rules, self._recipe


class Environment(AECEnv):  # type: ignore[misc]
    _spellings: list[tuple[tuple[int, ...], Value]]
    """Each option that the actions taken so far may still lead to, with all of its actions."""

    def __init__(self, rules: Rules, max_steps: int, render_mode: str | None) -> None:
        super().__init__()
        self._rules, self._max_steps, self.render_mode = rules, max_steps, render_mode
        self._chance, machine = random.Random(), rules.engine.machine
        self.metadata = {"name": machine.title, "render_modes": ["ansi", "human"], "is_parallelizable": False}
        self.possible_agents = [f"P{seat + 1}" for seat in range(machine.players)]
        self.action_names = list(rules.actions.names)
        self.observation_names = list(rules.observations.names)
        self.event_names = list(rules.history.event_names)
        self.place_names = list(rules.history.place_names)
        low, high = np.array(rules.observations.bounds, np.float32).T
        self.action_spaces = {
            agent: spaces.Discrete(len(self.action_names)) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(low, high, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (len(self.action_names),), np.int8),
            )
            for agent in self.possible_agents
        }

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._chance = random.Random(operator.index(seed))
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._views = [self._rules.model.before_play(seat) for seat in range(len(self.agents))]
        self._noticed = [deque[Row](maxlen=self._rules.rows) for _ in self.agents]
        self._picks: list[Value] = []
        self._position: Position | None = None
        self._ending: dict[str, Any] = {}
        self.agent_selection, self._skip_agent_selection = self.agents[0], None
        self._play_on(None)
        if self._ending:
            # PettingZoo lets no play be over at the start, so the first seat is asked to say `done`.
            self._spellings = [((DONE,), None)]
        self._show()

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        taken, legal = len(self._taken), self._legal()
        if not isinstance(action, int | np.integer | np.ndarray) or operator.index(action) not in legal:
            names = ", ".join(f"{place} ({self.action_names[place]})" for place in sorted(legal)[:20])
            raise ValueError(f"{self.agent_selection} cannot take action {action!r}; the mask allows {names}")
        self._taken.append(int(action))
        self._spellings = [(run, pick) for run, pick in self._spellings if run[taken] == self._taken[-1]]
        run, pick = self._spellings[0]
        if len(run) == len(self._taken):
            if not self._ending:
                self._play_on(pick)
            if self._ending:
                self._finish()
            self._show()

    def observe(self, agent: str) -> dict[str, Any]:
        seat, mask = self.possible_agents.index(agent), np.zeros(len(self.action_names), np.int8)
        if agent == self.agent_selection:
            mask[list(self._legal())] = 1
        position = None if self._ending else self._position
        seen = self._rules.observations.of(self._views[seat], self._noticed[seat], position, self._taken)
        return {"observation": seen, "action_mask": mask}

    def render(self) -> str | None:
        """The whole table, hidden things included, for somebody who is watching the agents."""
        if self.render_mode is None:
            warnings.warn("to render, give `render_mode` to `env`", stacklevel=2)
            return None
        engine, model, page = self._rules.engine, self._rules.model, io.StringIO()
        values = model.everything(self._position or tuple(engine.machine.initial))
        console = Console(file=page, width=110, color_system=None, force_terminal=False, force_jupyter=False)
        show_tabletop(console, engine.machine, entries(model, values))
        last = (
            f"Result: {self._ending['result']}" if self._ending else f"{self.agent_selection} is to choose."
        )
        text = printable(f"{engine.machine.title}\n{page.getvalue()}{last}")
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this beside `render`."""

    def trace(self) -> dict[str, Any]:
        """The play so far. Saved as JSON, it is a file for `rulecheck replay`."""
        engine, moves, position = self._rules.engine, [], None
        for earlier, pick in zip([None, *self._picks], self._picks, strict=False):
            position = engine.stepper.step(position, earlier) if position else engine.stepper.start()
            moves.append(tell_move(engine, position, pick).to_json())
        return {
            "format": FORMAT,
            "file": self._rules.file,
            "config": dict(engine.machine.settings),
            "trace": moves,
        }

    def _legal(self) -> set[int]:
        return {run[len(self._taken)] for run, _ in self._spellings}

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _play_on(self, pick: Value) -> None:
        """Makes the pick, and then chance's, until a player is asked or play stops."""
        engine = self._rules.engine
        self._taken: list[int] = []
        self._spellings = []
        try:
            while not engine.stepper.is_over(position := self._advance(pick)):
                options = engine.stepper.options(position)
                if len(self._picks) >= self._max_steps:
                    self._ending = {"result": "unfinished"}
                    return
                if (seat := engine.seat(position)) is not None:
                    self.agent_selection, pause = self.possible_agents[seat], engine.pauses[position[0]]
                    self._spellings = [(self._rules.actions.spelling(pause, pick), pick) for pick in options]
                    return
                # An outcome is listed once for each way in which it can come up.
                pick = self._chance.choice(options)
            self._ending = {"result": engine.result(position)}
            if scores := engine.scores(position):
                self._ending["scores"] = dict(zip(self.possible_agents, scores, strict=True))
        except Fault as fault:
            site = engine.machine.sites[fault.site]
            message = f"{site.span}: {site.check}: {site.message(fault.value, engine.machine.words)}"
            self._ending = {"result": f"!{site.check}", "fault": message}
        except StepTooLong as problem:
            self._ending = {"result": "unfinished", "fault": f"{self._rules.file}: {problem}"}

    def _advance(self, pick: Value) -> Position:
        rules = self._rules
        self._picks += [pick] if self._position else []
        step = watched_step(rules.engine, self._position, pick)
        for seat, view in enumerate(self._views):
            self._views[seat], noticed = rules.model.follow(view, step)
            self._noticed[seat].extendleft(row for notice in noticed for row in rules.history.rows(notice))
        self._position = step.after
        return step.after

    def _finish(self) -> None:
        result, self._spellings = self._ending["result"], []
        is_decided = result not in ("tie", "unfinished") and "fault" not in self._ending
        for agent in self.agents:
            self.rewards[agent] = (1.0 if agent in result.split("+") else -1.0) if is_decided else 0.0
            (self.truncations if result == "unfinished" else self.terminations)[agent] = True
            self.infos[agent] = dict(self._ending)
        self._accumulate_rewards()
        if "fault" in self._ending:
            advice = "Play ended with no reward. `rulecheck check` shows how this comes about."
            warnings.warn(printable(f"{self._ending['fault']}. {advice}"), RuntimeWarning, stacklevel=1)
