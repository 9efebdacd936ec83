"""The table in the browser: a page to play at, and an element that steps through a recorded play."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from rulecheck.checking.configurations import playable
from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import Contradiction, PastLimit, RulesError
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import setting_names
from rulecheck.machine.program import Settings
from rulecheck.machine.runtime import Fault
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.publish.table.art import pictures_of
from rulecheck.publish.table.breakdowns import breakdown
from rulecheck.publish.table.bundle import Bundle
from rulecheck.publish.table.goal import goal_of
from rulecheck.publish.text.markup import Files, fill
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_choice
from rulecheck.python.engine import Engine

_SCRIPT = "table/table.js"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def pages(game: Game, pins: Mapping[str, object], report: GameReport | None = None) -> Files:
    """With a `report`, the page warns of the settings in which the rules are known to break down."""
    made: Files = {}
    offered, refusal = [], ""
    for settings in playable(game, pins):
        try:
            made[_bundle_path(settings)] = _bundle(game, tuple(settings.items()))
            offered.append(settings)
        except PastLimit as problem:
            refusal = str(problem)
        except RulesError as problem:
            refusal = problem.diagnostics[0].message
    menu = json.dumps(_menu(game, offered, report)) if offered else ""
    goal = goal_of(game, offered[0]) if offered else ""
    page = fill("play.md", title=game.title, goal=goal, menu=menu, refusal=refusal, script=_SCRIPT)
    return made | pictures_of(game).files | {"play.md": page, _SCRIPT: _script()}


def stepper(
    game: Game, settings: Settings, picks: Sequence[Any], loop_from: int | None = None
) -> tuple[Markup, Files]:
    """`picks` are by name, as in a trace. A game that the browser cannot run gets no element."""
    try:
        bundle = _bundle(game, tuple(settings.items()))
    except PastLimit:
        return Markup(), {}
    places = "".join(map(_packed, _places(_engine(game, tuple(settings.items())), picks)))
    element = fill(
        "steps.html", bundle=_bundle_path(settings), picks=places, loop_from=loop_from, script=_SCRIPT
    )
    return element, {_bundle_path(settings): bundle, _SCRIPT: _script(), **pictures_of(game).files}


@lru_cache(maxsize=256)
def _bundle(game: Game, settings: tuple[tuple[str, Any], ...]) -> str:
    return Bundle(game, dict(settings)).script()


@lru_cache(maxsize=16)
def _engine(game: Game, settings: tuple[tuple[str, Any], ...]) -> Engine:
    return Engine(lower(game, dict(settings)))


def _name(settings: Settings) -> str:
    return sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def _bundle_path(settings: Settings) -> str:
    return f"table/{_name(settings)}.js"


def _menu(game: Game, offered: list[Settings], report: GameReport | None) -> dict[str, Any]:
    settings = []
    for name in setting_names(game):
        values = list(dict.fromkeys(chosen[name] for chosen in offered))
        values = values if isinstance(values[0], str) else sorted(values)
        words = [tell_choice(game, name, value) for value in values]
        if len(values) > 1:
            pairs = list(zip(map(spell, values), words, strict=True))
            settings.append({"name": name, "label": words_of(name), "values": pairs})
    goals = {goal_of(game, chosen) for chosen in offered}
    configurations = [
        {
            "name": _name(chosen),
            "bundle": _bundle_path(chosen),
            "goal": goal_of(game, chosen) if len(goals) > 1 else None,
            "breakdown": breakdown(game, report, chosen) if report else None,
            "settings": {setting["name"]: spell(chosen[str(setting["name"])]) for setting in settings},
        }
        for chosen in offered
    ]
    return {"settings": settings, "configurations": configurations}


def _places(engine: Engine, picks: Sequence[Any]) -> Iterator[int]:
    """Each pick's place among the options, which both engines list in the same order."""
    with suppress(Fault):
        position = engine.stepper.start()
        for name in picks:
            options = engine.stepper.options(position)
            if not (found := engine.find(position, options, name)):
                raise Contradiction(f"a reported play picks {spell(name)}, which is not an option")
            yield options.index(found[0])
            position = engine.stepper.step(position, found[0])


def _packed(place: int) -> str:
    """As `packPicks` in scripts/links.js."""
    digits = _DIGITS[place % 36]
    while place := place // 36:
        digits = _DIGITS[place % 36] + digits
    return digits if len(digits) == 1 else f".{digits}."


@cache
def _script() -> str:
    """The modules in scripts/ as one plain script, since a page opened from a folder may not load modules."""
    parts: dict[str, str] = {}

    def include(name: str) -> None:
        source = files(__name__).joinpath("scripts", name).read_text(encoding="utf-8")
        for needed in _IMPORT.findall(source):
            if needed not in parts:
                include(needed)
        parts[name] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)

    include("main.js")
    return '(() => {\n"use strict";\n' + "\n".join(parts.values()) + "})();\n"
