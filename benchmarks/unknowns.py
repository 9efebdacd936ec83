"""Rewrites the table of unknowns in docs/proofs.md from the output of `rulecheck check spec --json`."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulecheck.checking.games import load_games
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import FAULTS, Game
from rulecheck.syntax import nodes as n

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "proofs.md"
OPENING, CLOSING = "<!-- Written by benchmarks/unknowns.py -->", "<!-- End of the written part -->"
Results = list[dict[str, Any]]


def rows(game: Game, results: Results) -> Iterator[str]:
    """Checks that are unknown equally often share a row."""
    usual = configure(game, {})
    rulings = [ruling.name.word for ruling in game.all(n.Ruling)]
    is_usual = {
        repr(config): all(config[name] == usual[name] for name in rulings)
        for result in results
        if (config := result["config"])
    }
    unknown = [result for result in results if result["status"] == "unknown"]
    groups: dict[tuple[str, ...], list[str]] = {}
    for check in dict.fromkeys(result["check"] for result in unknown):
        found = Counter(is_usual.get(repr(each["config"])) for each in unknown if each["check"] == check)
        totals = Counter(is_usual.values())
        cells = (
            ("the whole game", "") if None in found else (f"{found[k]} of {totals[k]}" for k in (True, False))
        )
        groups.setdefault(tuple(cells), []).append(f"`{check}`")
    for cells, checks in groups.items():
        yield f"| {game.title} | {', '.join(checks)} | {' | '.join(cells)} |"


def table(results: Results) -> str:
    unknown = [result["check"] for result in results if result["status"] == "unknown"]
    faults = sum(check in FAULTS for check in unknown)
    lines = [
        f"{len(unknown):,} of {len(results):,} verdicts are unknown, {faults:,} of them on faults.",
        "",
        "| Game | Unknown | Configurations with the default readings | With another reading |",
        "| --- | --- | --- | --- |",
    ]
    for game in load_games([ROOT / "spec"]):
        lines += rows(
            game, [each for each in results if Path(each["file"]).name == Path(game.source.path).name]
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    written = table(json.loads(parser.parse_args().report.read_bytes())["results"])
    page = PAGE.read_text(encoding="utf-8")
    page = re.sub(f"(?s){OPENING}.*{CLOSING}", lambda _: f"{OPENING}\n\n{written}\n\n{CLOSING}", page)
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
