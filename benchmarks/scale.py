"""Measures how the time and memory to read, lower and compile a game grow with its size.

The larger game is several copies of one game, each with names of its own, and a first choice among them.
"""

import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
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
TURNS = 3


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
    seconds = []
    for _ in range(TURNS):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    result = work()
    print(
        f"  {stage:12} {min(seconds):6.2f} s {tracemalloc.get_traced_memory()[1] / 1e6:7.1f} MB", flush=True
    )
    tracemalloc.stop()
    return result


def measure_size(count: int, with_smt: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_copies(Path(folder), count)
        print(f"{count} x Orbit Master: {sum(f.stat().st_size for f in Path(folder).rglob('*.*')):,} bytes")
        game = measure("read", lambda: load_one(path))
    machine = measure("lower", lambda: lower(game, configure(game, {})))
    measure("Python", lambda: Engine(machine))
    measure("WebAssembly", lambda: binary(machine))
    if with_smt:
        measure("SMT-LIB", lambda: script(machine))


if __name__ == "__main__":
    sizes = [word for word in sys.argv[1:] if word.isdecimal()]
    if sizes:
        measure_size(int(sizes[0]), "--smt" in sys.argv)
    for size in () if sizes else SIZES:
        subprocess.run([sys.executable, __file__, str(size), *sys.argv[1:]], check=True)
