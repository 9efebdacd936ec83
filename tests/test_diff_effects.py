"""`diff` on edits to effects, bonuses, depths, the state of copies, teams and who sees what."""

import pytest

CARDS = """
    cards Card: Imp, Ghoul, Captain
    zone field of Card holds 3 = all with fury: 0..9 = 0
    event dies(victim: field)
    bonus extra(u: field)
    score p = sum(u.fury + extra(u) for u in field)
    card Ghoul:
        on dies(victim) while in field where victim != this:
            this.fury += 1
    card Captain:
        adds 1 to extra(u) while in field where u != this
    rule kill(u: field) nests 2:
        trigger dies(u)
        move u from field to grave
        P1 chooses other in field else "Stop":
            return
        kill(other)
    zone grave of Card
    play:
        P1 chooses u in field
        kill(u)
        win P1
"""
TEAMS = """
    state side[Player]: 0..1 = 0
    state note[Player]: 0..2 seen by team = 0
    team p = side[p]
    play:
        P1 chooses friend in [P2, P3]
        side[P1] = 1
        side[friend] = 1
        note[P1] = 2
        P2 chooses n in 1..2
        win P1
"""
SECRET = TEAMS.replace("note[P1] = 2", "P1 secretly chooses k in 1..2\n        note[P1] = k")


def compared(cli, write, game, old, new):
    assert old in game
    paths = write(game, name="old.rules", players=3), write(game.replace(old, new), players=3)
    return cli("diff", *paths, "--verdicts", "skip", "--plays", "0", "--jobs", "1", "--json").json


@pytest.mark.parametrize(
    ("game", "old", "new", "kind"),
    [
        (CARDS, "this.fury += 1", "this.fury += 2", "scores"),
        (CARDS, "card Ghoul:", "card Imp:", "scores"),
        (CARDS, "adds 1", "adds 2", "scores"),
        (CARDS, " where u != this", "", "scores"),
        (CARDS, "nests 2", "nests 3", "fault"),
        (CARDS, "0..9 = 0", "0..9 = 1", "scores"),
        (CARDS, "fury: 0..9", "fury: 0..1", "fault"),
        (CARDS, "= all with", "hidden = all with", "sight"),
        (TEAMS, "seen by team", "seen by owner", "sight"),
        (TEAMS, "seen by team", "seen by others", "sight"),
        (TEAMS, "p = side[p]", "p = side[p] * p.seat", "sight"),
        (SECRET, "p = side[p]", "p = side[P1]", "sight"),
        (TEAMS.replace("win P1", "win 1"), "p = side[p]", "p = 1 - side[p]", "result"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_an_edit_is_a_difference(game, old, new, kind, cli, write):
    found = compared(cli, write, game, old, new)
    assert (found["verdict"], (found["difference"] or found["sight"])["kind"]) == ("different", kind)


@pytest.mark.parametrize(
    ("game", "old", "new"),
    [
        (CARDS, "    card Ghoul:", "    ## It feeds.\n\n    card Ghoul:"),
        (CARDS, "fury", "rage"),
        (CARDS, "dies", "falls"),
        (SECRET, "side", "camp"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_a_rewording_is_proved_without_a_search(game, old, new, cli, write):
    found = compared(cli, write, game, old, new)
    assert (found["verdict"], found["methods"]) == ("equivalent", ["static"])


def test_the_state_of_a_copy_is_named_by_its_card(cli, write):
    found = compared(cli, write, CARDS, "this.fury += 1", "this.fury += 2")
    assert found["difference"]["state"] == {"fury of Ghoul in field[2]": {"old": "1", "new": "2"}}
