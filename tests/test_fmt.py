"""`rulecheck fmt`."""

import codecs
import os
import random
import re
import textwrap
from pathlib import Path

import pytest
from generated.drafts import MAIN, draft
from generated.games import load, machine_of
from generated.statements import GAUGE
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import SPEC, TESTS

from rulecheck.diagnostics import Contradiction, RulesError, Source
from rulecheck.editor import formatting
from rulecheck.python.module import standalone_source
from rulecheck.syntax.files import read_source
from rulecheck.syntax.lines import LineReader
from rulecheck.syntax.parser import lex, parse
from rulecheck.wasm.engine import binary

ROOT = TESTS.parent
MESSY = 'game   "Café"\nplayers 2\nplay :\n  tie\n'
NEAT = 'game "Café"\nplayers 2\nplay:\n    tie\n'


def formatted(text):
    once = formatting.formatted(Source("game.rules", text))
    assert once == text or formatting.formatted(Source("game.rules", once)) == once
    return once


def block(text):
    return textwrap.dedent(text).lstrip("\n")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("grid  C:hexagon(n+1)", "grid C: hexagon (n + 1)"),
        ("grid C:3  by 3 with  diagonals wrapped", "grid C: 3 by 3 with diagonals wrapped"),
        ("grid C:hexagon -1 by hexagon( 2 )", "grid C: hexagon - 1 by hexagon(2)"),
        ('map  T (x:0..9)from"t.csv"linked  by R', 'map T(x: 0..9) from "t.csv" linked by R'),
        (
            "let a=after (f ( ),reach (b for b in links (c)))",
            "let a = after(f(), reach(b for b in links(c)))",
        ),
        ("let  a=-1- -b*( c+2 )mod 3", "let a = -1 - -b * (c + 2) mod 3"),
        ("state s [ Player,0 .. 2 ] :- 1 .. 3 ?=none", "state s[Player, 0..2]: -1..3? = none"),
        ("define f ( a:Card [ ] )=a . b in[ ]", "define f(a: Card[]) = a.b in []"),
        ("let a=best(x for x in[1,2,]by- x,- 1)", "let a = best(x for x in [1, 2,] by -x, -1)"),
        ("let a=by -to (from [1])", "let a = by - to(from[1])"),
        (
            "rule r ( )->bool :\n\tadd[a]to(b)\n\tadd [a]+=1",
            "rule r() -> bool:\n    add [a] to (b)\n    add[a] += 1",
        ),
        ('\n\ngame"a  #b"#c  \n\n\n\nplay:\n\n tie\n\n', 'game "a  #b"  #c\n\nplay:\n    tie'),
        (
            "card A,B :\n  on e ( p )once  while in z [p]where(a):\n    cancel\n  adds -1  to b( p )",
            "card A, B:\n    on e(p) once while in z[p] where (a):\n        cancel\n    adds -1 to b(p)",
        ),
        (
            "rule r nests(2):\n  trigger e( )on(c)if  cancelled :\n    add 2  wood+n*x to b",
            "rule r nests (2):\n    trigger e() on (c) if cancelled:\n        add 2 wood + n * x to b",
        ),
        (
            "rule r:\n  match(x) :\n    -1,2 :\n      pass",
            "rule r:\n    match (x):\n        -1, 2:\n            pass",
        ),
        ("let a=b has[c]", "let a = b has [c]"),
        ("let x  =  1\nlet y  =  2", "let x = 1\nlet y = 2"),
        ("let किताब=[किताब [1]-1]", "let किताब = [किताब[1] - 1]"),
    ],
)
def test_spacing(written, expected):
    assert formatted(written) == expected + "\n"


def test_a_file_of_nothing_or_of_comments_only():
    assert formatted("\n \n") == ""
    assert formatted("  # a\n\n\n  ## b") == "# a\n\n## b\n"


def test_comments_go_with_their_block():
    written = "play:\n# first\n  if a:\n     tie\n     # inner\n  # outer\n"
    written += "       ## Prose.\n  lose\n  # last\n# end"
    assert formatted(written) == block("""
        play:
            # first
            if a:
                tie
                # inner
            # outer
            ## Prose.
            lose
            # last
        # end
    """)


def test_line_breaks_in_brackets_are_kept_and_indented():
    written = (
        'let a = all(\nf(\n  1, # one\n      # two\n2\n   ) for x in y\n    )\nlet b=picture("A  .",\n". BB")'
    )
    assert formatted(written) == block("""
        let a = all(
            f(
                1,  # one
                # two
                2
            ) for x in y
        )
        let b = picture("A  .",
                        ". BB")
    """)


def test_tables_stay_lined_up_and_stray_spaces_go():
    table = block("""
        enum Tile(cost: -9..99, wet: bool):
            plain:       1, false  # dry
            deep_marsh: 10, true   # wet
            ## Prose does not end a table.
            山地:       -2, false
        let a   = [ 1, 20]
        let bcd = [10,  2]
    """)
    assert formatted(table) == table
    assert (
        formatted(table.replace("    ", "  ", 1).replace("\n    ", "\n  ").replace("enum", "enum  ")) == table
    )


@pytest.mark.slow
def test_the_projects_own_games_are_in_the_standard_layout(cli):
    run = cli("fmt", "--check", "--json", SPEC, ROOT / "docs")
    assert (run.code, run.json["changed"]) == (0, [])
    assert len(run.json["unchanged"]) > 30


@pytest.mark.slow
def test_every_other_rule_file_is_laid_out_or_has_a_syntax_error():
    files = [
        path for folder in ("tests", "benchmarks", "rulecheck") for path in (ROOT / folder).rglob("*.rules")
    ]
    assert len(files) > 50
    for path in files:
        try:
            formatted(read_source(path).text)
        except RulesError as refusal:
            problems = []
            parse(read_source(path), problems)
            assert (
                [p.code for p in refusal.diagnostics]
                == [p.code for p in RulesError(*problems).diagnostics]
                != []
            )


def scrambled(text, chance):
    """The same words, with other indentation, gaps and line breaks, and with comments among them."""
    lines = []

    def write(line, margin):
        lines.extend(" " * chance.randrange(9) + prose for prose in line.prose)
        row, depth = margin, 0
        for token, following in zip(line.tokens, [*line.tokens[1:], ""], strict=True):
            depth += (token in ("(", "[")) - (token in (")", "]"))
            is_tight = following in ("(", ")", ",", ":") or token in ("(", ")", ",")
            row += token + chance.choice([" ", " ", "   ", "\t", "" if is_tight else " "])
            if depth and chance.random() < 0.1:
                row += (
                    chance.choice(["", "# aside", "\n", "\n # alone"]) + "\n" + " " * chance.randrange(1, 20)
                )
        lines.append(row + chance.choice(["", "", "#note ", "\n\n\n", "\n      # below"]))
        step = chance.choice([" ", "  ", "\t", "       "])
        for child in line.children:
            write(child, margin + step)

    for top in LineReader(Source("", text), []).read(lex(text)):
        write(top, "")
    return "\n".join(lines)


def comments(text):
    return [token.rstrip() for token in lex(text) if token.type == "COMMENT"]


def compiled(files):
    """The WebAssembly module, and the Python module without its line numbers."""
    machine = machine_of(load(files))
    return machine and (binary(machine), re.sub(r"# line \d+|SITES = .*", "", standalone_source(machine)))


def lay_out_scrambled(files, chance):
    messy = {
        name: scrambled(text, chance) if name.endswith(".rules") else text for name, text in files.items()
    }
    neat = {name: formatted(text) if name.endswith(".rules") else text for name, text in messy.items()}
    assert neat[MAIN] != messy[MAIN]
    assert comments(neat[MAIN]) == comments(messy[MAIN])
    assert "\t" not in neat[MAIN] and " \n" not in neat[MAIN] and "\n\n\n" not in neat[MAIN]
    return neat


@pytest.mark.parametrize("seed", range(4))
def test_generated_games_compile_alike(seed):
    chance = random.Random(seed)
    files = draft(chance)
    files[MAIN] += f"state {GAUGE}: -9999..9999 = 9999\n"
    assert compiled(lay_out_scrambled(files, chance)) == compiled(files)


@settings(max_examples=10, deadline=None, database=None, phases=[Phase.generate])
@given(
    st.sampled_from(sorted((TESTS / "cases" / "classics").glob("*.rules"))), st.randoms(use_true_random=True)
)
def test_scrambled_games_compile_alike(path, chance):
    files = {MAIN: read_source(path).text}
    assert compiled(lay_out_scrambled(files, chance)) == compiled(files) is not None


@pytest.mark.parametrize("damage", [("    tie", "tie"), ("# kept", ""), ("## a\n", "")])
def test_a_layout_that_changes_anything_else_is_refused(monkeypatch, damage):
    monkeypatch.setattr(formatting._Layout, "of", lambda _, text: text.replace(*damage))
    with pytest.raises(Contradiction):
        formatted("## a\nplay:  # kept\n  if a:\n      pass\n      tie\n")


def test_check_reports_and_writes_nothing(cli):
    Path("games/deep").mkdir(parents=True)
    Path("games/deep/a.rules").write_text(MESSY, encoding="utf-8")
    Path("games/b.rules").write_text(NEAT, encoding="utf-8")
    run = cli("fmt", "games", "games/b.rules", "--check", "--json")
    assert run.code == 1
    assert run.json == {
        "format": 1,
        "changed": ["games/deep/a.rules"],
        "unchanged": ["games/b.rules"],
        "errors": [],
    }
    assert Path("games/deep/a.rules").read_text(encoding="utf-8") == MESSY
    assert cli("fmt", "games").words == "changed games/deep/a.rules 1 file changed, 1 already in order."
    assert cli("fmt", "games", "--check").code == 0


def test_a_syntax_error_stops_only_its_own_file(cli):
    Path("a.rules").write_text("let  a = (\n")
    Path("b.rules").write_text(MESSY, encoding="utf-8")
    run = cli("fmt", ".", "missing.rules", "--json")
    assert run.code == 2
    assert {(e["file"], e["code"]) for e in run.json["errors"]} == {
        ("a.rules", "E004"),
        ("missing.rules", "E001"),
    }
    assert Path("a.rules").read_text() == "let  a = (\n"
    assert Path("b.rules").read_text(encoding="utf-8") == NEAT


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (b"", "cp1252"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_encoding_and_line_ends_are_kept(cli, mark, encoding, end):
    Path("a.rules").write_bytes(mark + MESSY.replace("\n", end).encode(encoding))
    assert cli("fmt", "a.rules").code == 0
    assert Path("a.rules").read_bytes() == mark + NEAT.replace("\n", end).encode(encoding)
    assert cli("fmt", "a.rules", "--check").code == 0


def test_a_word_processors_signs_become_plain_except_in_prose(cli):
    Path("a.rules").write_text("## \u201cHi\u201d\ngame\u00a0\u201cCafé\u201d\n", encoding="utf-8")
    cli("fmt", "a.rules")
    assert Path("a.rules").read_text(encoding="utf-8") == '## \u201cHi\u201d\ngame "Café"\n'


def test_permissions_and_links_are_kept(cli):
    Path("a.rules").write_text(MESSY, encoding="utf-8")
    Path("link.rules").symlink_to("a.rules")
    Path("a.rules").chmod(0o444)
    run = cli("fmt", "link.rules")
    assert run.code == 2 and "read-only" in run.err
    Path("a.rules").chmod(0o640)
    assert cli("fmt", "link.rules").code == 0
    assert Path("link.rules").is_symlink() and Path("a.rules").read_text(encoding="utf-8") == NEAT
    assert Path("a.rules").stat().st_mode & 0o777 == 0o640


def test_a_full_disk_loses_nothing(cli, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    Path("a.rules").write_text(MESSY, encoding="utf-8")
    monkeypatch.setattr(os, "fsync", fail)
    run = cli("fmt", "a.rules")
    assert run.code == 2 and "no space left" in run.err
    assert os.listdir() == ["a.rules"] and Path("a.rules").read_text(encoding="utf-8") == MESSY
