"""Times `rulecheck print` on made-up decks, start-up included, and gives its peak memory.

python benchmarks/printing.py
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageFilter

CASES = [(100, False), (100, True), (1_000, False), (1_000, True)]
RULES = """game "Benchmark"
players 2
cards Card(cost: 0..9, power: 0..9, health: 0..9) from "cards.csv"
display Card: title name, corner cost, body text, foot "{power}/{health}"%s
zone deck of Card hidden = all
play:
    tie
"""
WORDS = "draw discard a card from your hand deal damage to each creature when this enters gain life"


def write_game(folder: Path, cards: int, has_art: bool) -> None:
    """No two cards share their text or their art."""
    luck = random.Random(1)
    (folder / "art").mkdir(parents=True)
    (folder / "game.rules").write_text(RULES % (', art "art/{name}.jpg"' * has_art))
    with (folder / "cards.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["name", "cost", "power", "health", "text", "colour"])
        for number in range(cards):
            text = " ".join(luck.choices(WORDS.split(), k=luck.randint(5, 40))).capitalize() + "."
            figures = [luck.randrange(10) for _ in range(3)]
            sheet.writerow([f"Card {number}", *figures, text, f"#{luck.randrange(1 << 24):06x}"])
            if has_art:
                noise = Image.frombytes("RGB", (256, 192), luck.randbytes(256 * 192 * 3))
                noise.filter(ImageFilter.SMOOTH).resize((1024, 768)).save(folder / f"art/Card {number}.jpg")


def main() -> None:
    for cards, has_art in CASES:
        with tempfile.TemporaryDirectory() as spare:
            write_game(game := Path(spare, "game"), cards, has_art)
            command = [
                sys.executable,
                "-m",
                "rulecheck",
                "print",
                game,
                "--out",
                Path(spare, "out"),
                "--strict",
            ]
            start = time.monotonic()
            _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            print(
                f"{cards:,} cards {'with' if has_art else 'without'} art: {time.monotonic() - start:.1f} s, "
                f"{used.ru_utime + used.ru_stime:.1f} s of processor time, {used.ru_maxrss / 1024:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
