"""What a designer's strategy picks, in both engines."""

import pytest
from strategy_checks import compare_engines
from support import CASES, TESTS, _on_disk, rules, verdicts

from rulecheck import RulesError
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.printing import machine_text
from rulecheck.machine.validation import problems
from rulecheck.meaning.load import load_game
from rulecheck.python.engine import Engine
from rulecheck.python.strategies import preferred

EXAMPLES = TESTS.parent / "examples"
PIG = (CASES / "classics" / "pig.rules").read_text(encoding="utf-8")
HOLD = 'strategy s:\n    in turn when pot >= 6: prefer "Hold"\n    in turn: prefer "Roll"\n'
MARKET = """
    cards Card(cost: 0..9):
        Shire: 8
        Crown: 6
        Shilling: 3
        Hut * 2: 3
    zone supply of Card = all
    state life[Player]: 0..9 = 5
    rule buy(p: Player):
        roll coins in 0..9
        p chooses c in supply where c.cost <= coins else "Done"
    rule attack(p: Player):
        roll hurt in Player
        life[hurt] -= 1
        p chooses target in others(p)
    play:
        buy(P1)
        attack(P1)
        tie
"""


def load(text):
    with _on_disk(text) as path:
        return load_game(path)


def machine_of(game):
    machine = lower(game, configure(game, {}), strategies=game.strategies)
    assert problems(machine) == []
    return machine


def wanted(text, *picks):
    """What the strategy `s` wants after the picks."""
    engine = Engine(machine_of(load(text)))
    position = engine.stepper.start()
    for pick in picks:
        position = engine.stepper.step(
            position, *engine.find(position, engine.stepper.options(position), pick)
        )
    found = preferred(engine, "s", position)
    return found if isinstance(found, str) else [engine.name(position, option) for option in found]


def strategy(*lines):
    return "strategy s:\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("lines", "picks", "expected"),
    [
        (['in buy: prefer Shire, Crown, Shilling, "Done"'], [7], ["Crown"]),
        (['in buy: prefer Shire, Crown, Shilling, "Done"'], [2], ["Done"]),
        (["in buy: prefer Shire"], [7], "random"),
        (["in buy: prefer Shire", "otherwise: search"], [7], "search"),
        (["in buy: prefer Shire", "in buy: prefer c by -c.cost"], [7], ["Shilling", "Hut"]),
        (["in buy: prefer c by -c.cost, c.copies"], [7], ["Hut"]),
        (["in buy: prefer c where c.cost < coins by c.cost"], [8], ["Crown"]),
        (["in buy: prefer c"], [3], ["Shilling", "Hut"]),
        (["in buy when coins > 5: search", "in buy: prefer Hut"], [6], "search"),
        (["in buy when coins > 5: search", "in buy: prefer Hut"], [5], ["Hut"]),
        (["in buy: random", "otherwise: search"], [5], "random"),
        (["in buy: prefer c by 9 / (c.cost - 3)"], [9], ["Crown"]),
        (["in buy: prefer c by -c.cost, 9 / (c.cost - 3)"], [9], ["Crown"]),
        (["in buy when 9 / coins > 0: search", 'in buy: prefer "Done"'], [0], ["Done"]),
        (["in attack: prefer target by -life[target]"], [0, "Done", "P3"], ["P3"]),
        (["in attack: prefer next(p)"], [0, "Done", "P3"], ["P2"]),
    ],
)
def test_lines_are_tried_in_order(lines, picks, expected):
    assert wanted(rules(MARKET, strategy(*lines), players=3), *picks) == expected


def test_a_strategy_reads_the_locals_of_its_rule():
    assert wanted(PIG + HOLD, "Roll", 5) == ["Roll"]
    assert wanted(PIG + HOLD, "Roll", 4, "Roll", 2) == ["Hold"]


KINDS = rules("""
    cards Card: Imp * 2, Ghoul, Ogre
    zone box of Card = all
    zone field of Card holds 4 with damage: 0..3 = 0
    grid Cell: 2 by 2
    state board[Cell]: bool = false
    event played(p: Player) nests 2
    card Imp, Ghoul:
        on played(p):
            p chooses n in 1..3
            if n == 3:
                trigger played(p) on Ghoul
    rule mark(c: Cell):
        board[c] = true
    play:
        move [Imp, Imp, Ghoul] from box to field
        P1 chooses u in field
        u.damage += 1
        P1 chooses some in subsets(field, 0..2)
        P1 chooses a in Cell, b in neighbours(a) else "Stay"
        trigger played(P2) on Imp
        tie
    strategy s:
        in play: prefer Ogre, Imp
        in play: prefer some where u in some by size(some), count(x for x in some where x == Ghoul)
        in play when u == Ghoul: prefer [a1, a2]
        in play: prefer b where after(mark(b), board[b2])
        in Imp: prefer 3
        in Ghoul: prefer n by -n
    strategy t:
        in play: prefer [Imp, Ghoul], [], "Stay"
""")


def test_copies_subsets_parts_and_effects():
    first, _ = imps = wanted(KINDS)
    assert all(name.startswith("Imp") for name in imps)
    ((own, ghoul),) = (pair,) = wanted(KINDS, first)
    assert own == first and ghoul.startswith("Ghoul")
    assert sorted(map(list, wanted(KINDS, first, pair))) == [["a2", "b2"], ["b1", "b2"]]
    assert list(map(list, wanted(KINDS, ghoul, []))) == [["a1", "a2"]]
    assert wanted(KINDS, first, [], "Stay") == [3]
    assert wanted(KINDS, first, [], "Stay", 3) == [1]


@pytest.mark.parametrize(
    "text",
    [
        KINDS,
        PIG + HOLD,
        rules(
            MARKET,
            strategy("in buy when 6 / coins < 2: prefer c by -c.cost, 9 / (c.cost - 3)", "in buy: search"),
        ),
    ],
    ids=["kinds", "pig", "faults"],
)
def test_the_engines_agree(text):
    assert all(compare_engines(machine_of(load(text)), plays=12).values())


@pytest.mark.parametrize("name", ["duel", "wreckers"])
def test_the_engines_agree_on_the_examples(name):
    named = compare_engines(machine_of(load_game(EXAMPLES / "modern" / name / f"{name}.rules")), plays=2)
    assert named and all(named.values())


def test_a_line_goes_to_the_choice_that_it_fits():
    folder = CASES / "modern" / "fiefs"
    plan = strategy('in turn: prefer Shire, Crown, Shilling, "Done"')
    with _on_disk((folder / "fiefs.rules").read_text(encoding="utf-8") + plan) as path:
        path.with_name("cards.csv").write_bytes((folder / "cards.csv").read_bytes())
        machine = machine_of(load_game(path))
    tried = {p.decline.label: len(p.preferences["s"]) for p in machine.pauses.values() if p.preferences}
    assert tried == {"Stop": 3, "Done": 4}


def test_a_strategy_leaves_the_machine_alone_unless_it_is_asked_for():
    reading = strategy("in attack: prefer target where target == hurt")
    plain, with_it = (load(rules(MARKET, extra, players=3)) for extra in ("", reading))
    texts = [machine_text(lower(game, configure(game, {}))) for game in (plain, with_it)]
    assert texts[0] == texts[1] != machine_text(machine_of(with_it))


def test_looking_ahead_in_a_strategy_changes_no_verdict():
    game = """
        state x: 0..2 = 0
        rule bump(n: 0..2):
            if n == 2:
                x = 2
        play:
            P1 chooses n in 0..1
            bump(n)
            win Player
    """
    helper = "rule twice(n: 0..2) -> 0..4:\n    return 2 * n"
    found = verdicts(game, helper, strategy("in play: prefer n by after(bump(n), x), twice(n)"))["dead_rule"]
    assert found["message"] == verdicts(game)["dead_rule"]["message"]


def test_check_reports_a_mistake_that_only_lowering_finds():
    game = "grid Cell: 2 by 2\nplay:\n    P1 chooses c in Cell\n    tie"
    with pytest.raises(RulesError, match="`c3` is off the board"):
        verdicts(game, strategy("in play: prefer c3"))


def test_the_new_words_are_still_names():
    game = """
        enum Kind: prefer, search, otherwise, random
        state strategy: Kind = search
        state measure: 0..1 = 0
        play:
            P1 chooses s in Kind
            strategy = s
            tie
        measure measure: measure
        strategy measure:
            in play: prefer search
        strategy s:
            in play when strategy == search: prefer prefer, otherwise
    """
    assert wanted(rules(game)) == ["prefer"]


def test_a_strategy_plays_in_the_terminal(cli, tmp_path):
    path, saved = tmp_path / "game.rules", tmp_path / "play.json"
    path.write_text(rules(MARKET, strategy('in buy: prefer "Done"', "otherwise: search")), encoding="utf-8")
    assert cli("play", path, "--bot", "P1=s", "--bot", "P2", "--seed", "5", "--save", saved).code == 0
    assert '"Done"' in saved.read_text(encoding="utf-8")
    assert "or s" in cli("play", path, "--bot", "P1=t").err
