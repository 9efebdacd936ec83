"""`rulecheck diff`, as a designer would use it."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from support import SPEC, picks_of

NIM = """
    state pile: 0..9 = 6
    play:
        state mover: Player = P1
        repeat:
            mover chooses n in 1..2 where n <= pile
            pile -= n
            if pile == 0:
                win mover
            mover = next(mover)
"""
CARDS = """
    cards Card(value: 1..3):
        Low: 1
        Middle: 2
        High: 3
    zone deck of Card hidden = all
    zone hand[Player] of Card seen by owner
    play:
        for p in Player:
            draw from deck to hand[p]
        P1 chooses bet in 1..2
        win best(p for p in Player by sum(c.value for c in hand[p]))
"""
QUICK = "--verdicts", "skip", "--plays", "0"


def edited(text, *changes):
    for before, after in zip(changes[::2], changes[1::2], strict=True):
        assert before in text
        text = text.replace(before, after)
    return text


@pytest.fixture
def diff(cli, write):
    """Compares a game with itself after some replacements."""

    def run(text, *changes, players=2, flags=(*QUICK, "--json")):
        old = write(text, name="old.rules", players=players)
        return cli("diff", old, write(edited(text, *changes), name="new.rules", players=players), *flags)

    return run


def test_the_shortest_play_is_told_with_each_versions_line(diff):
    run = diff(NIM, "n <= pile", "n <= pile and (pile != 2 or n == 1)", flags=QUICK)
    assert run.code == 1
    assert "After 2 steps, P1 has different options The shortest play (2 players):" in run.words
    assert "old: P1 chooses 1 or 2; only here: 2. old.rules:7, in play" in run.words
    assert "new: P1 chooses 1. new.rules:7, in play" in run.words


@pytest.mark.parametrize(
    ("text", "before", "after", "kind", "picks"),
    [
        (NIM, "= next(mover)", "= mover", "mover", [1]),
        (NIM, "win mover", "win next(mover)", "result", [2, 2, 2]),
        (NIM, "pile == 0", "pile <= 2", "ending", [2, 2]),
        (NIM, " where n <= pile", "", "options", [1, 2, 2]),
        (NIM, "pile: 0..9", "pile: 1..9", "fault", [2, 2, 2]),
        (NIM + "    score p = p.seat", "p.seat", "1", "scores", [2, 2, 2]),
        (CARDS, "Low: 1", "Low * 2: 1", "weights", []),
        (CARDS, "Low", "Tiny", "options", []),
        ('play:\n    P1 chooses:\n        "A":\n            tie', '"A"', '"B"', "options", []),
        ("play:\n    P1 chooses x in 0..1\n    tie", "0..1", "[false, true]", "options", []),
    ],
)
def test_each_kind_of_difference(diff, text, before, after, kind, picks):
    found = diff(text, before, after).json["difference"]
    assert (found["kind"], picks_of(found), found["shortest"]) == (kind, picks, True)


def test_an_ending_cites_the_line_that_ran(diff):
    text = "play:\n    P1 chooses x in 1..2\n    if x == 1:\n        win P1\n    win P2"
    found = diff(text, "x == 1", "x == 3").json["difference"]
    assert (found["old"]["line"], found["new"]["line"]) == (6, 7)


@pytest.mark.parametrize(
    ("text", "changes", "method"),
    [
        (NIM, ("pile", "heap", "mover", "who"), "static"),
        (NIM, ("= 6", "= six\n    let six = 2 * 3"), "static"),
        (
            NIM,
            (
                "pile -= n",
                "pile -= n\n            check small: pile < before_all",
                "= 6",
                "= 6\n    let before_all = 6",
            ),
            "static",
        ),
        (NIM, ("= 6", "= 6\n    always falls: pile <= before(pile)"), "static"),
        (NIM, ("win mover", "end(mover)", "= 6", "= 6\n    rule end(p: Player):\n        win p"), "static"),
        (NIM, ("1..2", "[2, 1]"), "exhaustive"),
        (NIM, ("pile == 0", "pile < 1"), "exhaustive"),
        (
            CARDS,
            (
                "Low: 1\n        Middle: 2",
                "Middle: 2\n        Low: 1",
                "bet in 1..2",
                "bet in [2, 1]",
                "hand",
                "held",
            ),
            "exhaustive",
        ),
        ("play:\n    roll x in [1, 2]\n    tie", ("[1, 2]", "[1, 2, 2, 1]"), "exhaustive"),
    ],
)
def test_proofs(diff, text, changes, method):
    run = diff(text, *changes)
    assert (run.code, run.json["verdict"], run.json["methods"]) == (0, "equivalent", [method])


def test_a_local_that_keeps_an_earlier_value_is_not_its_formula(diff):
    text = edited(
        NIM, "pile -= n", "let was = pile\n            pile -= n", "pile == 0", "was == 1 or pile == 4"
    )
    assert diff(text, "was == 1", "pile == 1").json["verdict"] == "different"


@pytest.mark.slow
def test_unknown_says_how_far_it_looked(diff):
    text = edited(NIM, "0..9 = 6", "0..999999 = 999999")
    run = diff(text, "pile == 0", "pile < 1", flags=(*QUICK, "--effort", "0.1", "--json"))
    (search,) = run.json["searches"]
    assert (run.code, run.json["verdict"], run.json["methods"]) == (3, "unknown", [])
    assert min(search["depth"], search["positions"], search["plays"]) > 0


@pytest.mark.slow
def test_unknown_names_the_configurations_that_are_proved(diff):
    text = edited(NIM, "0..9 = 6", "0..999999 = 999999 if players == 3 else 6")
    run = diff(text, "pile == 0", "pile < 1", players="2..3", flags=(*QUICK, "--effort", "0.1"))
    assert run.code == 3 and "Every play up to" in run.words
    assert (
        "in a search of 1 of 2 configurations, but there is no proof. Proved the same in 1 of 2" in run.words
    )


@pytest.mark.slow
def test_a_rare_late_rule_is_reached_by_steering(diff):
    text = """
        state run: 0..30 = 0
        state noise: 0..9999999 = 0
        play:
            repeat:
                P1 chooses x in 0..3
                noise = (noise * 5 + x) mod 9999991
                run = run + 1 if x == (run * run + run / 3) mod 4 else 0
                if run == 14:
                    win P1
    """
    found = diff(text, "win P1", "tie", flags=(*QUICK, "--effort", "0.2", "--json")).json["difference"]
    assert (found["kind"], found["shortest"]) == ("result", False)
    assert picks_of(found)[-14:] == [(run * run + run // 3) % 4 for run in range(14)]


def test_a_hand_that_became_public_is_another_game(diff):
    run = diff(CARDS, " seen by owner", "", flags=QUICK)
    assert run.code == 1
    assert "old: P2 does not." in run.words and "new: P2 sees `hand[P1]`." in run.words
    assert "Different in what the players see. The options and endings are proved the same" in run.words


@pytest.mark.parametrize(
    "changes",
    [
        (" seen by owner", "", "hand", "held"),
        ("P1 chooses", "P1 secretly chooses"),
        ("P1 chooses", "reveal hand[P1] to P2\n        P1 chooses"),
        ("P1 chooses", "reveal Low in hand[P1]\n        P1 chooses"),
        ("deck of Card hidden", "deck of Card"),
    ],
)
def test_other_changes_to_what_is_seen(diff, changes):
    found = diff(CARDS, *changes).json
    assert (found["verdict"], found["difference"], found["sight"]["kind"]) == ("different", None, "sight")


LOCAL = """
    play:
        state guess: 0..3 = 0
        state bid[Player]: 0..3 = 1
        P1 secretly chooses n in 1..3
        guess = n
        P2 chooses wait in 1..2
        reveal guess
        reveal bid
        win P2 if wait == n else P1
"""


@pytest.mark.parametrize(
    "changes", [("reveal guess", "pass"), ("reveal guess", "reveal guess to P1"), ("reveal bid", "pass")]
)
def test_a_local_that_is_shown_in_only_one_version(diff, changes):
    found = diff(LOCAL, *changes).json
    assert found["verdict"] == "different"
    assert f"sees that `{changes[0].split()[1]}` is" in found["sight"]["old"]["says"]


def test_a_secret_that_shows_through_public_state(diff):
    text = edited(CARDS, "    play:", "    state hint: bool = false\n    play:")
    found = diff(text, "P1 chooses", "hint = Low in hand[P1]\n        P1 chooses").json["sight"]
    assert found["new"]["says"].endswith("can tell these two plays apart")
    assert (found["twin"][0]["pick"] == "Low") != (found["trace"][0]["pick"] == "Low")


def test_an_edit_that_matters_only_with_four_players(diff):
    changes = "win mover", "win mover if players < 4 else P1"
    found = diff(NIM, *changes, players="2..4").json
    assert (found["difference"]["config"], found["coverage"]["proved"]) == ({"players": 4}, 2)
    pinned = diff(NIM, *changes, players="2..4", flags=(*QUICK, "--set", "players=3"))
    assert pinned.code == 0 and "Equivalent in the 1 configuration with players set" in pinned.words


SWITCHES = "".join(f"    option {name}: bool = false\n" for name in "abcdefgh")


def test_an_edit_that_matters_only_where_many_settings_meet(diff):
    found = diff(
        NIM + SWITCHES, "win mover", "win P1 if a and b and not c and d and e and not f and g else mover"
    )
    config = found.json["difference"]["config"]
    assert [config[name] for name in "abcdefg"] == [True, True, False, True, True, False, True]


def test_settings_that_nothing_consults_are_covered(diff):
    text = edited(NIM, "1..2", "1..(3 if a else 2)") + SWITCHES
    found = diff(text, "pile == 0", "pile < 1").json
    assert (found["verdict"], found["coverage"]["proved"]) == ("equivalent", 256)


@pytest.mark.parametrize(
    "changes",
    [("if a else", "if b else"), ("one: ", "TWO: ", "two: ", "one: ", "TWO", "two", "== one", "== two")],
)
def test_settings_are_known_by_name_and_not_by_number(diff, changes):
    text = edited(NIM, "1..2", "1..(3 if a else 2)", "= 6", "= 6 if r == one else 5")
    text += (
        SWITCHES[: SWITCHES.index("    option c")] + '    ruling r "?":\n        one: "1"\n        two: "2"'
    )
    found = diff(text, *changes).json
    assert found["verdict"] == "different" and found["coverage"]["proved"] < 8


def test_a_changed_default_is_a_difference(diff):
    run = diff(
        edited(NIM, "= 6", "= start") + "    option start: 5..6 = 6", "5..6 = 6", "5..6 = 5", flags=QUICK
    )
    assert run.code == 1 and "The default of `start` was 6, and is now 5." in run.words
    assert "when each version has its own defaults. Proved the same in 2 of 2" in run.words


def test_a_changed_default_that_matters_only_beside_another_setting(diff):
    text = "option a: bool = false\noption b: bool = false\nplay:\n    win P1 if a and b else P2"
    found = diff(text, "a: bool = false", "a: bool = true").json["difference"]
    assert [(found[side]["config"]["a"], found[side]["config"]["b"]) for side in ("old", "new")] == [
        (False, True),
        (True, True),
    ]


@pytest.mark.parametrize(("others", "verdict"), [(1, "equivalent"), (999, "unknown")])
def test_a_changed_default_is_harmless_only_if_every_other_setting_was_tried(diff, others, verdict):
    text = f"option a: bool = false\noption b: 0..{others} = 0\nplay:\n    win P1 if a and b == 377 else P2"
    assert diff(text, "a: bool = false", "a: bool = true").json["verdict"] == verdict


def test_an_unknown_that_is_due_to_a_changed_default_says_so(cli, write):
    text = "option a: bool = {}\noption b: 0..999 = 0\nplay:\n    win P1 if a and b == 377 else P2"
    old, new = (write(text.format(default), name=f"{default}.rules") for default in ("false", "true"))
    assert "in all 2,000 configurations. But a default has changed" in cli(
        "diff", old, new, *QUICK
    ).words.replace("shared ", "")


def test_what_is_not_shared_is_reported_and_left_out(cli, write):
    old = write(NIM, name="old.rules", players="2..4")
    new = write(edited(NIM, "= 6", "= 7 if long else 6") + "    option long: bool = false", players="2..3")
    run = cli("diff", old, new, *QUICK)
    assert run.code == 0 and "`players` could be 2..4, and can now be 2..3. `long` is new" in run.words
    assert (
        "in all 2 shared configurations" in run.words
        and "Not compared: the values of players and long" in run.words
    )
    assert cli("diff", old, new, *QUICK, "--set", "long=true").code == 1
    assert cli("diff", old, write(NIM, players=5), "--json").json["verdict"] == "different"


RULED = (
    edited(NIM, "1..2", "1..(3 if take == three else 2)")
    + """
    ruling take "How many?":
        two: "Two."
        a_pair: "A pair."
        three: "Three."
"""
)


def test_readings(cli, write):
    game = write(RULED)
    every = cli("diff", game, "--ruling", "take", *QUICK, "--json")
    assert [found["verdict"] for found in every.json["comparisons"]] == ["equivalent", "different"]
    assert (every.code, every.json["verdict"]) == (1, "different")
    assert cli("diff", game, "--ruling", "take=a_pair", *QUICK).code == 0
    chosen = cli("diff", game, "--ruling", "take=three,a_pair", *QUICK).words
    assert "take = three against a_pair" in chosen and "three: P1 chooses 1, 2 or 3; only here: 3." in chosen


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ruling", "tak"], "did you mean `take`?"),
        (["--ruling", "take=two,four"], "`take` cannot be `four`"),
        (["--ruling", "take=two"], "has no other value"),
        (["--ruling", "take", "--set", "take=two"], "is also in `--set`"),
        (["game.rules", "--ruling", "take"], "name only one"),
        (["game.rules", "--set", "x=1"], "no setting called `x`"),
        (["gone.rules"], "cannot read `gone.rules`"),
    ],
)
def test_bad_flags(cli, write, flags, message):
    run = cli("diff", write(RULED), *flags)
    assert run.code == 2 and message in run.err


@pytest.mark.slow
def test_verdicts_and_win_rates(diff):
    text = "play:\n    roll x in 1..4\n    check low: x < 5\n    win P1 if x == 1 else P2"
    found = diff(text, "1..4", "[1, 5]", flags=("--json", "--plays", "2000")).json
    changes = [(c["check"], c["change"], c["old"], c["new"]) for c in found["verdicts"]["changes"]]
    assert changes == [("low", "changed", "proved", "violated")]
    first = found["shift"]["wins"]["P1"]
    assert first["low"] < 0.25 < first["high"] < first["low"] + 0.07 and not first["noise"]
    assert found["shift"]["length"]["noise"] and found["shift"]["plays"] == {"old": 2000, "new": 2000}


def test_a_changed_claim_changes_a_verdict_but_not_the_game(diff):
    run = diff(NIM + "    always few: pile <= 6", "<= 6", "<= 5", flags=())
    assert run.code == 0 and "few proved violated" in run.words and "Win rates" not in run.words


def git(*words):
    identity = "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"
    return subprocess.run(["git", *identity, *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def history(write):
    """Three states of a sheet: at the tag `first`, at HEAD, and in the work tree."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git("init", "-q")
    write(
        "use \u201cparts/deck.rules\u201d",
        "play:\n    draw from deck to hand\n    tie",
        name="my game/game.rules",
    )
    Path("my game/parts").mkdir()
    deck = 'cards Card from "cards.csv"\nzone deck of Card = all\nzone hand of Card\n'
    Path("my game/parts/deck.rules").write_text(deck)
    for card in ("First", "Second", "Third"):
        Path("my game/parts/cards.csv").write_text(f"name\n{card}\n")
        if card != "Third":
            git("add", ".")
            git("commit", "-qm", card)
    git("tag", "first", "HEAD~1")


@pytest.mark.parametrize(
    ("folder", "words", "cards"),
    [
        (".", ["HEAD", "my game/game.rules"], "Second Third"),
        (".", ["HEAD~1:my game/game.rules", "my game"], "First Third"),
        (".", ["my game", "first"], "Third First"),
        (".", ["first", "HEAD", "my game"], "First Second"),
        (".", ["first..HEAD", "my game"], "First Second"),
        (".", ["first", "HEAD:my game"], "First Second"),
        ("my game", ["first:game.rules", "game.rules"], "First Third"),
        ("my game", ["first:my game/game.rules", "."], "First Third"),
        ("my game", ["first"], "First Third"),
        ("my game", [], "Second Third"),
    ],
)
def test_revisions(cli, history, monkeypatch, folder, words, cards):
    status = git("status", "--porcelain", "--ignored")
    monkeypatch.chdir(folder)
    found = cli("diff", *words, *QUICK, "--json").json["difference"]
    assert found["old"]["options"] + found["new"]["options"] == cards.split()
    assert git("status", "--porcelain", "--ignored") == status


def test_a_workbook_comes_from_the_revision(cli, history):
    deck = Path("my game/parts/deck.rules")
    deck.write_text(deck.read_text().replace("cards.csv", "cards.xlsx#Sheet"))
    for card in ("Kept", "Edited"):
        book = openpyxl.Workbook()
        book.active["A1"], book.active["A2"] = "name", card
        book.save("my game/parts/cards.xlsx")
        if card == "Kept":
            git("add", ".")
            git("commit", "-qm", card)
    assert cli("diff", "my game", *QUICK, "--json").json["difference"]["old"]["options"] == ["Kept"]


def test_both_traces_replay(cli, history):
    traces = cli("diff", "first", "my game", *QUICK, "--traces", "out", "--json").json["traces"]
    assert [cli("replay", trace, "--json").json["steps"] for trace in traces] == [0, 0]


def test_bad_revisions(cli, write, history, monkeypatch):
    def refusal(*words):
        run = cli("diff", *words)
        assert run.code == 2
        return run.err

    assert "`nope` is neither a file nor a revision" in refusal("nope", "my game")
    assert "cannot start with a dash" in refusal("--", "--output=x", "my game")
    assert "there is no `later.rules` at `HEAD`" in refusal(
        "HEAD", write("play:\n    tie", name="later.rules")
    )
    write("play:\n    win nobody", name="later.rules")
    git("add", "later.rules")
    git("commit", "-qm", "Broken")
    assert "@HEAD/later.rules:4:9: error E101" in refusal("HEAD:later.rules", "my game")
    assert "later.rules:4:9: error E101" in refusal("my game", "later.rules")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert "git, which reads revisions, cannot be run" in refusal("HEAD", "my game")
    monkeypatch.setenv("GIT_DIR", "nowhere")
    assert "no git repository" in refusal("HEAD", "my game")


def test_a_real_ruling(cli):
    run = cli("diff", SPEC / "planet-masters", "--ruling", "passing", *QUICK, "--json")
    found = run.json["difference"]
    assert set(found["old"]["options"]) - set(found["new"]["options"]) == {"Pass"}
    assert (len(found["trace"]), found["shortest"]) == (4, True)
