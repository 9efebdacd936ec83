"""A report claims an edge only when a test bears it out."""

import random
from collections import Counter
from fractions import Fraction
from math import comb
from pathlib import Path

import pytest

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest.balance import Played, balance
from rulecheck.playtest.edges import edge_among, search_edge
from rulecheck.playtest.matches import Bot, Match, Tally, winners
from rulecheck.playtest.play_loop import PlayLoop
from rulecheck.playtest.significance import fisher_test, sign_test

# No choice matters, and neither does the seat or the place in the order.
FAIR = """
    state points[Player]: 0..99 = 0
    rule turn(p: Player):
        p chooses k in 1..2
        roll face in 1..{faces}
        points[p] = face
    play:
        roll starter in Player
        for p in seats(starter):
            turn(p)
        roll luck in 1..{rarity}
        if luck > 1:
            tie
        win best(p for p in Player by points[p])
"""
REPORTS = 200


@pytest.fixture
def tally_of():
    """Random plays. Each game is compiled once, since thousands of runs are wanted."""
    loops = {}

    def play(game, settings, match, _executor=None):
        if (key := (game.source.path, settings["players"])) not in loops:
            loops[key] = PlayLoop(lower(game, settings), [match])
        return list(loops[key].plays(match, range(match.plays)))[-1]

    return play


def claims(report):
    return any(edge and edge["verdict"] == "edge" for edge in report["edges"].values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "faces", "rarity", "plays"),
    [("2", 99, 1, 2_000), ("2", 6, 1, 20), ("6", 99, 1, 600), ("4", 2, 1, 500), ("2..5", 6, 50, 500)],
    ids=["two seats", "few plays", "many seats", "shared wins", "several tables with rare wins"],
)
def test_fair_games_get_an_edge_in_at_most_one_report_in_twenty(
    players, faces, rarity, plays, write, tally_of
):
    game, alarms = load_one(Path(write(FAIR.format(faces=faces, rarity=rarity), players=players))), 0
    tables = [configure(game, {"players": count}) for count in game.player_counts]
    for seed in range(REPORTS):
        reports = []
        for settings in tables:
            tally = tally_of(game, settings, Match(plays, seed, 100))
            # Here a search bot wins just as a random one does, and random plays are far quicker to make.
            others = tally_of(game, settings, Match(60, REPORTS + seed, 100)).results.elements()
            shuffled = random.Random(seed).sample(list(others), 60)
            seats = [number % settings["players"] for number in range(60)]
            wins = Counter((0,) * (s in winners(r)) for s, r in zip(seats, shuffled, strict=True))
            duel = Tally(results=Counter(shuffled), bot_wins=wins)
            reports.append(
                balance(
                    game, Played(settings, (Bot(),) * settings["players"], 0, tally, duel=duel), len(tables)
                )
            )
        alarms += any(map(claims, reports))
    assert alarms <= REPORTS / 20


@pytest.mark.parametrize(("one", "other"), [(0, 0), (1, 0), (9, 1), (5, 5), (6, 5), (480, 560), (0, 70)])
def test_the_sign_test_is_exact(one, other):
    tail = Fraction(sum(comb(one + other, k) for k in range(min(one, other) + 1)), 2 ** (one + other))
    assert sign_test(one, other) == pytest.approx(float(min(1, 2 * tail)), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("a", "m", "b", "n"), [(1, 60, 0, 10_000), (4, 4, 0, 4), (0, 9, 0, 9), (9, 9, 5, 5), (31, 60, 333, 1_000)]
)
def test_fishers_test_is_exact(a, m, b, n):
    tail = Fraction(sum(comb(m, k) * comb(n, a + b - k) for k in range(a, a + b + 1)), comb(m + n, a + b))
    wanted = pytest.approx(float(min(1, 2 * tail)), rel=1e-9, abs=0)
    assert fisher_test(a, m, b, n) == wanted and fisher_test(b, n, a, m) == wanted


def test_shared_wins_neither_hide_an_edge_nor_make_one():
    assert edge_among(Counter({(0, 1): 5_000, (1,): 12}), "AB", 0.01)["ahead"] == "B"
    teams = Counter({(0, 1): 530, (2, 3): 470})
    assert edge_among(teams, "ABCD", 0.01)["verdict"] == "no_edge"


def test_each_further_table_raises_the_bar(write):
    game = load_one(Path(write(FAIR.format(faces=6, rarity=1))))
    tally = Tally(results=Counter(P1=545, P2=455))
    found = [
        balance(game, Played(configure(game, {}), (Bot(), Bot()), 0, tally), tables)["edges"]["seats"]
        for tables in (1, 3)
    ]
    assert [edge["verdict"] for edge in found] == ["edge", "no_edge"]


@pytest.mark.parametrize(
    ("won", "random_wins", "verdict", "ahead"),
    [
        (1, 0, "too_few", None),
        (1, 2, "too_few", None),
        (5, 2, "edge", "search"),
        (31, 5_000, "no_edge", None),
        (50, 5_000, "edge", "search"),
        (10, 5_000, "edge", "random"),
    ],
)
def test_the_search_bot_in_sixty_plays(won, random_wins, verdict, ahead):
    edge = search_edge(won, 60, Fraction(random_wins, 10_000), 10_000, 0.01)
    assert (edge["verdict"], edge["ahead"]) == (verdict, ahead)


@pytest.mark.parametrize(
    ("ending", "flags", "sentence"),
    [
        ("win P1", ["--skill", 5], "too few plays to tell whether the turn order matters"),
        ("win P2", ["--skill", 50], "The seat matters: P2 wins more often than P1, 100.0% against 0.0%."),
        ("roll q in Player\n    win q", ["--skill", 600], "No place in the turn order stands out"),
        ("win Player", ["--skill", 5], "Every win was shared by all the seats."),
        ("lose", ["--skill", 5], "The bots never won"),
        ("win p", ["--bot", "P1=search", "--plays", 30], "The seats had different bots"),
        ("win p", ["--bot", "P1=search", "--bot", "P2=search", "--plays", 30], "Turn order matters"),
        ("win p", ["--skill", 4], "too few plays to tell whether thinking ahead pays"),
    ],
)
def test_what_simulate_says(ending, flags, sentence, cli, write):
    game = write(f"play:\n    roll p in Player\n    p chooses k in 1..2\n    {ending}")
    assert sentence in cli("simulate", game, "--skill", 0, "--rounds", 2, *flags).words
