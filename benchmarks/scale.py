"""Measures how the time and memory to read, lower and compile a game grow with its size.

The larger game is several copies of one game, each with names of its own, and a first choice among them.
"""

import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.python.engine import Engine
from rulecheck.smt.export import script
from rulecheck.wasm.engine import binary

ORIGINAL = Path(__file__).parents[1] / "spec" / "orbit-master"
SIZES = (1, 10)


def write_copies(folder: Path, count: int) -> Path:
    game = load_one(ORIGINAL)
    names = {name for name, symbol in game.symbols.items() if symbol.node} | set(game.claims)
    names |= {member for kind in game.kinds.values() if kind.node for member in kind.members}
    names.discard("play")
    counts, main = game.player_counts, Path(game.source.path).name
    for copy in range(count):
        (folder / str(copy)).mkdir()
        for file in ORIGINAL.iterdir():
            (folder / str(copy) / file.name).write_text(
                renamed(file.read_text("utf-8"), names, copy), "utf-8"
            )
    lines = ['game "Copies"', f"players {counts[0]}..{counts[-1]}"]
    lines += [f'use "{copy}/{main}"' for copy in range(count)]
    lines += ["play:", "    P1 chooses:", *(f'        "{c}":\n            play_{c}()' for c in range(count))]
    (folder / "copies.rules").write_text("\n".join(lines), "utf-8")
    return folder / "copies.rules"


def renamed(text: str, names: set[str], copy: int) -> str:
    text = re.sub(r'(?:use|from) ".*"|\w+', lambda w: f"{w[0]}_{copy}" if w[0] in names else w[0], text)
    text = re.sub(r"(?m)^(game|players) .*", "", text)
    text = re.sub(r"(?m)^(score_\d+) (\w+) =", r"define \1(\2: Player) =", text)
    return re.sub(r"(?m)^( *)play:", lambda p: f"{p[1] or 'rule '}play_{copy}():", text)


def measure(stage: str, work: Callable[[], Any]) -> Any:
    start = time.process_time()
    result = work()
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"  {stage:12} {seconds:6.2f} s {peak / (2**20 if sys.platform == 'darwin' else 2**10):6.0f} MB")
    return result


def measure_size(count: int, with_before: bool, with_smt: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_copies(Path(folder), count)
        size = sum(file.stat().st_size for file in Path(folder).rglob("*.*"))
        print(
            f"{count} x Orbit Master, {size:,} bytes, {'with' if with_before else 'without'} `before` claims"
        )
        game = measure("read", lambda: load_one(path))
    if not with_before:
        game.declarations = [
            node for node in game.declarations if not any(game.is_built_in(n, "before") for n in node.walk())
        ]
    machine = measure("lower", lambda: lower(game, configure(game, {})))
    measure("Python", lambda: Engine(machine))
    measure("WebAssembly", lambda: binary(machine))
    if with_smt:
        measure("SMT-LIB", lambda: script(machine))


if __name__ == "__main__":
    # A fresh process for each, so that the peak memory is its own.
    for case in product(SIZES, (True, False), ["--smt" in sys.argv]):
        process = get_context("spawn").Process(target=measure_size, args=case)
        process.start()
        process.join()
