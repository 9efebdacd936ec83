"""A rule file is data: it runs no code of its own, and reads nothing outside the game's folder."""

import csv
import os
import unicodedata
from pathlib import Path

import pytest
import z3

import rulecheck

PLAY = "play:\n    tie"
SECRET = "name\nhunter2 of the outside\n"


@pytest.fixture
def outside(cli):
    """A game's folder `box`, with files beside it."""
    Path("box").mkdir()
    Path("boxes").mkdir()
    for name in ("secret.rules", "secret.csv", "secret.xlsx", "boxes/secret.csv", "boxes/secret.rules"):
        Path(name).write_text(SECRET)
    Path("box/up").symlink_to("..")
    for suffix in ("rules", "csv", "xlsx"):
        Path(f"box/link.{suffix}").symlink_to(f"../secret.{suffix}")


@pytest.mark.parametrize(
    "name", ["../secret", "..\\secret", "{here}/secret", "../boxes/secret", "link", "up/secret", "../absent"]
)
@pytest.mark.parametrize("line", ['use "{}.rules"', 'cards C from "{}.csv"', 'enum E from "{}.xlsx#Cards"'])
def test_nothing_outside_the_folder_is_read(line, name, outside, write, cli):
    write(line.format(name.format(here=Path.cwd())), PLAY, name="box/game.rules")
    run = cli("check", "box", "--json")
    assert [error["code"] for error in run.json["errors"]] == ["E007"]
    assert "hunter2" not in run.out + run.err


def test_a_link_or_a_detour_within_the_folder_is_followed(outside, write):
    Path("box/parts").mkdir()
    Path("box/cards.csv").write_text("name\nAce\n")
    Path("box/alias.csv").symlink_to("cards.csv")
    Path("box/parts/deck.rules").write_text('cards C from "../alias.csv"\nzone deck of C = all\n')
    write('use "parts/deck.rules"', PLAY, name="box/game.rules")
    assert rulecheck.load("box").start().state == {"deck": ["Ace"]}


@pytest.mark.parametrize("name", ["pipe.rules", "pipe.csv", "loop.rules", ".", "", "x" * 300, "game.rules/x"])
@pytest.mark.parametrize("line", ['use "{}"', 'cards C from "{}"'], ids=["use", "from"])
def test_only_ordinary_files_are_read(line, name, write, cli):
    os.mkfifo("pipe.rules")
    os.mkfifo("pipe.csv")
    Path("loop.rules").symlink_to("loop.rules")
    write(line.format(name), PLAY)
    assert [error["code"] for error in cli("check", ".", "--json").json["errors"]] == ["E001"]


CALL = "__import__('os').mkdir('ran')"
TEXTS = [
    f'"""+{CALL}+"""',
    f"'+{CALL}+'\\",
    f"{{{CALL}}}\u2028{CALL}\x0c\x85#",
    '|) (assert false) ; ") (func (;',
]


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_every_back_end(text, write, cli):
    quoted = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    path = Path(f"\n{CALL}\n#'\".rules")
    path.write_text(
        f"game {quoted}\nplayers 1\ncards Card: {quoted}, plain\nzone deck of Card = all\n"
        f"display Card:\n  plain: {quoted}\n## {text.replace('{', '{{')}\nplay:\n"
        f'  P1 chooses card in deck else {quoted[:-1]}!"\n  P1 chooses:\n    {quoted}:\n      win P1\n',
        encoding="utf-8",
    )
    assert rulecheck.load(path).start().options == [text, "plain", f"{text}!"]
    module = {}
    exec(cli("compile", path, "--to", "python").out, module)
    assert (module["TITLE"], module["NAMES"]["Card"]) == (text, [text, "plain"])
    solver = z3.Solver()
    solver.from_string(cli("compile", path, "--to", "smt2").out)
    assert solver.check() == z3.sat
    assert cli("explore", path, "--json").json["plays"] == 3
    assert os.listdir() == [path.name]


def test_any_name_is_only_a_name(write, cli):
    # Python would take the third and fourth for `exec` and `fi`.
    names = [
        "__import__",
        "_",
        "t0",
        "exec",
        "\uff45xec",
        "\ufb01",
        "fi",
        "s",
        "log",
        "fail",
        "lambda",
        "None",
        "i",
    ]
    names += ["kind", "assert", "金", "銀", "memory"]
    states = "\n".join(f"state {name}: 0..99 = {number}" for number, name in enumerate(names))
    game = write(states, f"play:\n    roll __class__ in [{', '.join(names)}]\n    tie")
    assert rulecheck.load(game).start().options == list(range(len(names)))
    assert cli("explore", game, "--json").json["plays"] == len(names)
    script = cli("compile", game, "--to", "smt2").out
    z3.Solver().from_string(script)
    assert script.count("(define-fun |at start: to ") > len(names)


def test_a_setting_may_be_typed_with_separate_accents(write, cli):
    game = write("enum Saison: hiver, été\noption durée: Saison = hiver", PLAY)
    run = cli("compile", game, "--to", "python", "--json", "--set", unicodedata.normalize("NFD", "durée=été"))
    assert run.json["config"]["durée"] == "été"


def test_no_text_in_a_report_becomes_a_formula(write, cli):
    game = write('enum E: "=1+1", "@A1"\noption e: E = "@A1"', PLAY, name="=cmd.rules")
    cli("simulate", game, "--plays", 2, "--jobs", 1, "--skill", 0, "--compare", "e", "--csv", "out.csv")
    cells = [cell for row in csv.reader(Path("out.csv").read_text().splitlines()) for cell in row]
    assert any("=1+1" in cell for cell in cells) and any("=cmd" in cell for cell in cells)
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []
