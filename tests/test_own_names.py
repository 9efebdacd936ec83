"""A word that the language uses but does not reserve is still free for a designer's own names."""

import json

import pytest
from support import start

WORDS = [
    *("map", "links", "linked", "hexagon", "hexagonal", "wrapped", "sideways", "diagonals", "reach", "after"),
    *("edge", "link", "distance", "neighbours", "directions", "ends", "Compass", "northeast", "southwest"),
    *("event", "bonus", "card", "on", "adds", "once", "trigger", "cancel", "cancelled", "nests", "this"),
    *("team", "match", "has", "top", "text", "owner", "missing_effect"),
]
# Each has declarations and then play, in which `@` stands for the name.
USES = {
    "state": ("state @: 0..9 = 1", "@ += 2\nP1 chooses n in 0..@"),
    "table": ("state @[Player]: 0..9 = 1", "@[P2] = 3\nP1 chooses n in @[P1]..@[P2]"),
    "chooser": ("state @: Player = P2", "@ chooses n in 1..2\n@ secretly chooses m in 1..n"),
    "zone": ("cards C: A, B\nzone @ of C = all\nzone z of C", "draw from @ to z\nP1 chooses c in @"),
    "rule": ("rule @(a: 0..9, b: 0..9):\n    P1 chooses n in a..b", "@(1, 3)"),
    "result": ("rule @(a: 0..9) -> 0..9:\n    return a + 1", "let m = @(1)\nP1 chooses n in 0..m"),
    "define": ("grid G: 2 by 2\ndefine @(a: G, b: G) = a.row + b.row", "P1 chooses n in 0..@(a2, b2)"),
    "formula": ("define @ = [2, 5]", "P1 chooses n in @"),
    "size": ("let @ = 2\ngrid G: @ by @\ngrid H: @ - 1 by @ * 1", "P1 chooses c in G\nP1 chooses d in H"),
    "option": ("option @: 1..3 = 2\ngrid G: 1 by @", "P1 chooses c in G"),
    "enum": ("enum @: up, down\nstate s: @ = @.down", "P1 chooses e in @ where e != s"),
    "grid": ("grid @: 2 by 2", "P1 chooses c in @ where c != @(1, 2) and c != @.a1"),
    "value": ("enum E: other, @\nstate s: E = @", "P1 chooses e in [@, other] where e == s or e != @"),
    "row": ("enum E(n: 1..2):\n    @: 2\n    other: 1", "P1 chooses n in 0..@.n"),
    "wind": (
        "enum E: north, @\ngrid G: 2 by 2",
        "P1 chooses e in [@, north]\nP1 chooses c in ray(a1, north)",
    ),
    "face": ("die D: @, @, other", "roll f in D\nP1 chooses n in 0..(1 if f == @ else 2)"),
    "only face": ("die D: @", "roll f in D\nP1 chooses e in [f, @]"),
    "local": ("", "let @ = 2\nP1 chooses n in 0..@"),
    "heading": (
        "grid G: 2 by 2",
        "P1 chooses @ in Direction\nP1 chooses c in [step(a1, @), step(b2, left(@))]",
    ),
    "attribute": ("enum E(@: 1..3):\n    big: 3\n    small: 1", "P1 chooses e in E where e.@ > 1"),
    "reading": ('ruling r "?":\n    @: "A."\n    other: "B."', "P1 chooses n in 0..(1 if r == @ else 2)"),
}


def every_play(use, word):
    """As text, with `@` for the name."""
    declarations, play = (part.replace("@", word) for part in USES[use])
    positions = [start(declarations, "play:\n    " + play.replace("\n", "\n    ") + "\n    tie")]
    for position in positions:
        positions += map(position.apply, position.options)
    return json.dumps([[p.mover, p.options, p.weights, p.state, p.result] for p in positions]).replace(
        word, "@"
    )


@pytest.mark.parametrize("use", USES)
def test_it_means_what_any_other_name_would(use):
    expected = every_play(use, "zork")
    assert '"tie"' in expected
    assert [word for word in WORDS if every_play(use, word) != expected] == []
