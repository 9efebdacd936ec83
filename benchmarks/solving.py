"""Times `rulecheck solve` on some games, start-up included, in processor time.

python benchmarks/solving.py
"""

import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path

CASES = Path(__file__).parents[1] / "tests" / "cases"
GAMES = {
    "Connect four, 5 by 4": "peers/connect_four.rules --set columns=5 --set rows=4",
    "Hex, 4 by 4": "peers/hex.rules --set side=4",
    "Leduc poker, for the score": "peers/leduc_poker.rules --for score",
    "Liar's dice, one die each": "peers/liars_dice.rules",
}
RUNS = 3


def seconds_so_far() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def timed(arguments: str) -> tuple[float, dict[str, object]]:
    file, *flags = arguments.split()
    command, start = [sys.executable, "-m", "rulecheck", "solve", str(CASES / file), *flags], seconds_so_far()
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
    return seconds_so_far() - start, json.loads(done.stdout)


def main() -> None:
    for name, arguments in GAMES.items():
        runs = [timed(arguments) for _ in range(RUNS)]
        median, report = statistics.median(seconds for seconds, _ in runs), runs[0][1]
        print(f"{name}: value {report['value']}, {report['positions']:,} positions, {median:.1f} s")


if __name__ == "__main__":
    main()
