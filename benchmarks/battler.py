"""Measures how the cost of a card battler grows with its number of distinct cards, each with an effect.

It adds cards to examples/modern/duel, and measures each size as `compare.py games` does.
"""

import multiprocessing
import tempfile
from pathlib import Path

from compare import measure_game

DUEL = Path(__file__).parents[1] / "examples" / "modern" / "duel"
# The kind of card, and its line. No two cards have the same numbers.
EFFECTS = [
    (
        "spell",
        """on played(p):
        p chooses t in field else "Hero":
            life[next(p)] -= {small}
            return
        t.damage = min(30, t.damage + {large})""",
    ),
    (
        "creature",
        """on summoned(u):
        for t in field[next(u.owner)] where t.health <= {large}:
            t.damage = min(30, t.damage + {small})""",
    ),
    (
        "creature",
        """on dies(victim) while in field where victim == this and life[this.owner] > {large}:
        life[this.owner] = min(20, life[this.owner] + {small})""",
    ),
    (
        "spell",
        """on played(p) where life[p] > {large}:
        draw up to {small} from deck[p] to hand[p]""",
    ),
    (
        "creature",
        """on dies(victim) while in field where victim.power >= {small}:
        this.fury = min({large}, this.fury + 1)""",
    ),
    (
        "creature",
        "adds {small} to extra_power(u) while in field where u.owner == this.owner and u.cost < {large}",
    ),
]


def write_battler(folder: Path, cards: int) -> None:
    sheet, rules = (DUEL / "cards.csv").read_text(), (DUEL / "duel.rules").read_text()
    for number in range(cards + 1 - len(sheet.splitlines())):
        kind, line = EFFECTS[number % len(EFFECTS)]
        variant = number // len(EFFECTS)
        sheet += f"Card{number},1,{1 + number % 5},{kind},{1 + number % 4},{1 + number % 3},,\n"
        rules += f"\ncard Card{number}:\n    {line.format(small=1 + variant % 3, large=1 + variant // 3)}\n"
    (folder / "cards.csv").write_text(sheet)
    (folder / "duel.rules").write_text(rules)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for cards in (30, 300):
            write_battler(Path(folder), cards)
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                print(f"{cards} cards,", pool.apply(measure_game, [Path(folder, "duel.rules")]), flush=True)


if __name__ == "__main__":
    main()
