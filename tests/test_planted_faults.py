"""A mistake planted in a real game must be reported with a play that shows it, and never proved absent."""

import shutil
from pathlib import Path

import pytest
from support import SPEC, by_check

# The game, the text to replace, its replacement, and the check that must notice.
PLANTED = {
    "elemasters-wrong-bound": (
        "elemasters",
        "while size(hand[p]) < hand_size",
        "while size(hand[p]) <= hand_size",
        "hands_within_limit",
    ),
    "elemasters-lost-card": (
        "elemasters",
        "move summoned from ring to point_deck[p]\n    else:",
        "remove summoned from ring\n    else:",
        "each_card_in_one_place",
    ),
    "elemasters-dropped-guard": ("elemasters", "if can_bond(summoned, hand):", "if true:", "stuck"),
    "planet-masters-wrong-bound": (
        "planet-masters",
        "size(weapons[p]) < weapon_limit(p)",
        "size(weapons[p]) <= weapon_limit(p)",
        "weapons_are_supported",
    ),
    "planet-masters-lost-die": (
        "planet-masters",
        "repeat size(rerolled) times:",
        "repeat min(1, size(rerolled)) times:",
        "white_dice_are_kept",
    ),
    "planet-masters-dropped-guard": (
        "planet-masters",
        '"Invasion" when size(planets[defender]) > 0:',
        '"Invasion":',
        "stuck",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "right", "wrong", "check"), PLANTED.values(), ids=PLANTED)
def test_a_planted_fault_is_found(folder, right, wrong, check, cli, replay):
    shutil.copytree(SPEC / folder, folder)
    main = Path(folder, f"{folder}.rules")
    text = main.read_text(encoding="utf-8")
    assert text.count(right) == 1, "the game has changed, so plant this fault afresh"
    main.write_text(text.replace(right, wrong), encoding="utf-8")

    run = cli("check", folder, "--defaults", "--effort", 0.1, "--json")
    result = by_check(run.json["results"])[check]
    assert (run.code, result["status"], result["expected"]) == (1, "violated", False)
    assert check in replay(result)["violated"]
