"""What the Balance page says."""

import html
import re
import shlex
from pathlib import Path

import pytest
from support import SPEC

from rulecheck.checking.games import load_one
from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import GameReport
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest.play_loop import step_work
from rulecheck.publish import publishing
from rulecheck.publish.reports import balance, charts, trials
from rulecheck.report.edges import percent
from rulecheck.wasm.engine import Outgrown
from rulecheck.work.local import Local

# Whoever begins can take the win, and a random bot mostly gives it to the last player.
GIFT = """
    rule turn(p: Player):
        p chooses k in 1..4
        win p if k == 1 else the(q for q in Player where next(q) == p)
    play:
        roll first in Player
        turn(first)
"""
NIM = """
    option size: 4..9 = 6
    display Player:
        P1: "North"
    state pile: 0..9 = size
    play:
        state mover: Player = P1
        repeat:
            mover chooses n in 1..2 where n <= pile
            pile -= n
            if pile == 0:
                win mover
            mover = next(mover)
"""
MARKET = """
    cards Card(worth: 0..9):
        Dud * 6: 0
        Pair * 6: 2
        Ace * 3: 6
    display Card:
        Ace: "<b>Ace</b> of *Stars*"
    enum Guild: smiths, weavers
    state guild[Player]: Guild = smiths
    zone market of Card = all
    zone kept[Player] of Card
    score p = sum(c.worth for c in kept[p])
    rule turn(p: Player):
        p chooses c in market
        move c from market to kept[p]
        p chooses:
            "Rest":
                pass
            "Squander":
                move c from kept[p] to market
    play:
        roll weaver in Player
        guild[weaver] = weavers
        roll first in Player
        repeat 3 times:
            for p in seats(first):
                turn(p)
        roll luck in 0..7
        win best(p for p in Player by score(p) + (2 * luck - 7 if p == P1 else 0))
    ## Whether <i>every</i> Ace was taken.
    measure aces_gone: Ace not in market
    measure cards_left: size(market)
    ## Take the best.
    strategy greedy:
        in turn: prefer c by c.worth
        in turn: prefer "Rest"
    strategy meek:
        in turn: prefer Dud
"""


def page_of(path, plays, pins=None, cache=None, effort=1):
    """The page alone, since the others would wait for proofs."""
    game, options = load_one(Path(path)), Options(cache, effort)
    played = trials.run_trials(game, pins or {}, plays, Local(1), options, lambda *_: None)
    usual = configure(game, {})
    return balance.pages(game, GameReport("", "", [usual], usual, ""), played)["balance.md"]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", str(markup))).split())


def section(page, heading):
    return words(str(page).partition(f"<h3>{heading}</h3>")[2].partition("<h3>")[0])


def shown(share):
    return f"{percent(share['rate'])} {100 * share['low']:.1f} to {share['high']:.1%}"


@pytest.mark.slow
def test_fairness_is_judged_by_search_bots_and_the_figures_are_those_of_simulate(cli, write):
    game = write(GIFT, players="1..3")
    top, alone, two, three = str(page_of(game, 600)).split("\n## ")
    assert "with 2 players" in words(top) and "1st player" not in words(alone)
    assert "the 1st player wins more often than the 2nd, 100.0% against 0.0%." in words(top)
    assert "3 60100.0%0.0%Yes" in words(top)
    report = cli("simulate", game, "--plays", 600, "--set", "players=3", "--jobs", 1, "--json").json
    skilled, _, random = words(three).partition("Who wins in random play")
    assert f"P2 wins{shown(report['skilled']['wins']['P2'])}" in skilled
    assert report["wins_by_order"][2]["rate"] > 0.6
    assert f"3rd player wins{shown(report['wins_by_order'][2])}" in random
    assert f"Search bot{shown(report['search'])}" in random
    assert "rivals that think less" in two and "rivals that think less" not in three


def test_random_play_alone_says_nothing_of_fairness(write):
    told = words(page_of(write(GIFT), 90))
    assert "No bots that try to win have played" in told and "Who wins in random play 90 plays" in told
    assert "Turn order matters" not in told


@pytest.mark.slow
def test_each_subject_has_its_finding_and_its_chart(write):
    page = page_of(write(MARKET), 2_000)
    opening, ace = words(str(page).partition("\n## ")[0]), "<b>Ace</b> of *Stars*"
    assert "<b>" not in page and "<i>" not in page and "*Stars*" not in page
    assert f"The strongest card is {ace}. Picking it in turn adds" in opening
    assert "Greedy wins more often than meek" in opening and "The lead changes hands" in opening
    assert re.search(r"Aces gone holds in [^A]* of 200 plays\. Whether <i>every</i> Ace was taken", opening)
    cards = section(page, "Cards")
    assert re.search(rf"{re.escape(ace)} picked \d+%\+\d.* Dud picked \d+%-\d", cards)
    assert re.search(r"The choice in turn.* Rest picked \d+%\+\d.* Squander picked \d+%-\d", cards)
    assert re.search(r"smiths\d.* weavers\d", section(page, "Roles"))
    assert "Cards left Averages 9." in section(page, "The designer's measures")
    assert re.search(r"Greedy.* Against meek(9\d|100)\..* Take the best", section(page, "Strategies"))
    assert "Half-time leader loses" in section(page, "Leads and comebacks")
    assert "too few to rely on" not in opening


def test_leads_from_a_few_plays_are_not_stated_flatly(write):
    race = """
        die D6: 1, 2, 3, 4, 5, 6
        state steps[Player]: 0..36 = 0
        score p = steps[p]
        rule turn(p: Player):
            roll n in D6
            p chooses far in 1..n
            steps[p] += far
        play:
            repeat 6 times:
                for p in Player:
                    turn(p)
            win best(p for p in Player by steps[p])
    """
    told = section(page_of(write(race), 200), "Leads and comebacks")
    assert re.search(r"That is from only \d+ plays, too few to rely on", told)


def test_strategies_do_not_upset_the_cost_of_a_step():
    """The tournament's plays are limited by that cost, whose unit is about a nanosecond."""
    game = load_one(SPEC / "orbit-master")
    assert step_work(lower(game, configure(game, {}), strategies=game.strategies)) < 100_000


@pytest.mark.parametrize(("size", "winner", "seat"), [(6, "P2", "P2"), (7, "North", "P1")])
def test_a_forced_win_has_its_line_and_can_be_played_against(size, winner, seat, cli, write):
    page = page_of(write(NIM), 1, {"size": str(size)})
    assert f"{winner} can force a win." in words(str(page).partition("\n## ")[0])
    told = section(page, "Best play")
    takes = re.findall(r"(?:North|P2) chooses (?:n = )?(\d)", told)
    assert sum(map(int, takes)) == size and f"It is won by {winner}." in told
    command = shlex.split(told.partition("rule files: rulecheck ")[2])
    assert command[-2:] == ["--bot", f"{seat}=best"] and ("size=7" in command) == (size == 7)
    other = "P1" if seat == "P2" else "P2"
    assert f"Won by {seat}." in cli(*command, "--bot", other).words


def test_a_game_that_is_not_solved_has_no_best_play(write):
    text = "state pile: 0..1 = 0\nplay:\n    P1 chooses n in 1..2\n    pile += 2 * (n - 1)\n    win P2"
    page = page_of(write(text), 50)
    assert "Best play" not in page and re.search(r"\d+ plays broke down", words(page))


def test_plays_are_remembered_until_the_rules_or_the_effort_change(write, tmp_path, monkeypatch):
    game, calls, playtest = write(GIFT), [], trials.playtest
    monkeypatch.setattr(trials, "playtest", lambda *given: calls.append(given[2]) or playtest(*given))
    first = page_of(game, 5, cache=tmp_path)
    assert page_of(game, 5, cache=tmp_path) == first and len(calls) == 1
    page_of(game, 5, cache=tmp_path, effort=2)
    page_of(write(GIFT.replace("1..4", "1..5")), 5, cache=tmp_path)
    assert [plan.effort for plan in calls] == [1, 2, 1]


def test_many_player_counts_cost_the_fewest_nothing(write, monkeypatch):
    plans = []
    monkeypatch.setattr(trials, "playtest", lambda *given: plans.append(given[2]) or [None])
    page_of(write(GIFT, players="2..12"), None)
    assert plans[0].effort == 1 and sum(plan.effort for plan in plans) == pytest.approx(3)
    assert {plan.other_tables for plan in plans} == {10}


def test_random_play_is_kept_if_only_search_bots_outgrow_the_engine(write, monkeypatch):
    def outgrow(_):
        raise Outgrown("a list is too long")

    monkeypatch.setattr("rulecheck.playtest.playtest._Run.skilled_plays", outgrow)
    told = words(page_of(write(GIFT), 200))
    assert "200 plays by random bots" in told and "Search bots could not play. A list is too long." in told


def test_costly_plays_are_fewer_and_unfinished_ones_are_counted(write):
    told = words(page_of(write("play:\n    repeat:\n        roll step in 1..2"), None, effort=0.01))
    assert 0 < int(re.search(r"(\d+) plays had not ended after 10,000 steps\.", told)[1]) < 1_000
    assert not re.search(r",\d+ plays", told)


def test_plays_that_were_cut_off_are_not_shown_as_the_search_bots_losses(write, monkeypatch):
    monkeypatch.setattr("rulecheck.playtest.playtest._DUEL", 1e-9)
    page = page_of(write(NIM), 200)
    assert "Search bot0.0%" in section(page, "Does skill count?")
    assert "Cut off before the end100.0%" in section(page, "Does skill count?")
    assert "wins less often" not in words(page)


@pytest.mark.slow
def test_a_game_beyond_the_fast_engine_is_still_published(cli, write, monkeypatch):
    monkeypatch.setattr("rulecheck.wasm.engine.MOST_PLAYERS", 2)
    monkeypatch.setattr(
        publishing,
        "build",
        lambda sources, _: ({"docs/page.md": sources["docs/test/balance.md"].encode()}, []),
    )
    assert cli("publish", write(GIFT, players="2..3"), "--out", "out", "--plays", 7).code == 0
    _, two, three = map(words, Path("out/docs/page.md").read_text(encoding="utf-8").split("\n## "))
    assert "7 plays" in two and "There are no figures. The fast engine seats at most" in three


def test_bars_hold_every_value_once():
    counts = {str(value): 1 for value in range(-7, 94)}
    bars = charts.bars({"least": -7, "most": 93, "counts": counts})
    assert (bars[0].low, bars[-1].high) == (-7, 93)
    assert all(bar.count == bar.high - bar.low + 1 for bar in bars) and len(bars) <= 20
    bars = charts.bars({"least": -7, "most": 9000, "counts": counts | {"9000": 1}})
    assert bars[-1] == charts.Bar(93, 9000, 2) and max(bar.count for bar in bars) == 10
    assert [percent(share) for share in (0, 0.0001, 0.9999)] == ["0.0%", "under 0.1%", "over 99.9%"]


def test_effects_lie_either_side_of_zero_and_a_rare_option_does_not_set_the_scale():
    rows = [{"effect": e, "low": e - w, "high": e + w} for e, w in [(0.12, 0.02), (-0.05, 0.02), (0, 0.9)]]
    assert charts.effect_scale(rows) == 0.15
    assert charts.stretch(0, -0.05, 0.1) == "left: 25.00%; width: 25.00%"
    assert charts.stretch(0.05, 0.9, 0.1) == "left: 75.00%; width: 25.00%"
