"""Compares the verdicts and the engine's fuel on the games in spec/ with those in baseline.json.

Both are counted, not timed, so they are the same on any machine. It exits with 1 if a settled verdict has
changed or a step costs over a tenth more.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulecheck.checking.games import load_games
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import Game
from rulecheck.wasm import layout
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.steps import Records

ROOT = Path(__file__).parents[1]
BASELINE = Path(__file__).with_name("baseline.json")
PLAYS, MOST_STEPS, TOLERANCE = 100, 2_000, 1.1

Verdicts = dict[str, dict[str, str]]
"""By game and number of players, the status of each check."""


def fuel_per_step(game: Game) -> int:
    engine = NativeEngine(lower(game, configure(game, {})), Records.USES, ["simulate"], is_metered=True)
    engine.call("simulate", 0, 0, PLAYS, MOST_STEPS, 2**40)
    steps = sum(count * key for count, kind, key in engine.take_tallies() if kind == layout.LENGTHS)
    return round(engine.fuel_used / steps)


def default_verdicts(games: list[Game], results: list[dict[str, Any]]) -> Verdicts:
    found: Verdicts = {}
    for game in games:
        for result in results:
            config = result["config"]
            is_own = config and Path(result["file"]).name == Path(game.source.path).name
            if is_own and config == configure(game, {"players": config["players"]}):
                table = found.setdefault(f"{game.title}, {config['players']} players", {})
                table[result["check"]] = result["status"]
    return found


def changes(old: Verdicts, new: Verdicts) -> Iterator[tuple[str, bool]]:
    """Each difference, and whether it is a loss."""
    for table in sorted(old.keys() & new.keys()):
        for check, before in old[table].items():
            if (now := new[table].get(check, "missing")) != before:
                yield f"{table}: {check} was {before}, is {now}", before != "unknown"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "report",
        nargs="?",
        type=Path,
        help="the output of `rulecheck check spec --json`; without it, only the fewest players are checked",
    )
    parser.add_argument("--record", action="store_true", help="make these figures the baseline")
    given = parser.parse_args()
    command = [sys.executable, "-m", "rulecheck", "check", "spec", "--defaults", "--no-cache", "--json"]
    report = given.report.read_bytes() if given.report else subprocess.check_output(command, cwd=ROOT)
    games = load_games([ROOT / "spec"])
    verdicts = default_verdicts(games, json.loads(report)["results"])
    fuel = {game.title: fuel_per_step(game) for game in games}
    old = json.loads(BASELINE.read_bytes()) if BASELINE.exists() else {"fuel": {}, "verdicts": {}}
    found = list(changes(old["verdicts"], verdicts))
    for title, before in old["fuel"].items():
        found.append(
            (f"{title}: {fuel[title]:,} fuel a step, was {before:,}", fuel[title] > before * TOLERANCE)
        )
    for line, is_loss in found:
        print(f"{'LOST' if is_loss else '    '} {line}")
    print(f"{sum(map(len, verdicts.values()))} verdicts compared.")
    if given.record:
        figures = {"fuel": fuel, "verdicts": old["verdicts"] | verdicts}
        BASELINE.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
    return int(not given.record and any(is_loss for _, is_loss in found))


if __name__ == "__main__":
    sys.exit(main())
