"""The Pygments lexer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.token import Comment, Keyword, Name, Operator, String
from support import SPEC, TESTS

from rulecheck.syntax import nodes
from rulecheck.syntax.files import read_source
from rulecheck.syntax.highlighting import FOLLOWERS, OPENERS, UNRESERVED, RulesLexer
from rulecheck.syntax.parser import parse
from rulecheck.syntax.words import RESERVED


def keywords(text):
    tokens = RulesLexer().get_tokens(text)
    return " ".join(word for kind, word in tokens if kind in Keyword or kind is Operator.Word)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("score p = score(p) + to", "score"),
        ("score[p] += hidden", ""),
        ("measure measure: strategy + search", "measure"),
        ("strategy s:\n    in prefer when search: prefer random by otherwise", "strategy in when prefer by"),
        ("strategy s:\n    otherwise: search", "strategy otherwise search"),
        ("state hidden[Player]: 0..3 hidden = 0", "state hidden"),
        ("move from from from to to", "move from to"),
        ("draw from deck under pile as as", "draw from under as"),
        (
            "zone of of Card ordered holds players seen by owner",
            "zone of ordered holds players seen by owner",
        ),
        ("add chooses add in pool where add", "chooses in where"),
        ("assumed pattern on on Cell turned mirrored:", "assumed pattern on turned mirrored"),
        ("win best(p for p in Player\n    by owner)", "win for in by"),
        ("rule turn(turn: Player) -> bool as turn:", "rule as turn"),
        ("draw from deck to pile as turn", "draw from to as"),
        ("P1 cannot pick pick", "cannot pick"),
        ("grid Cell: hexagon 4", "grid hexagon"),
        ("grid Cell: hexagon by hexagon hexagonal wrapped", "grid by hexagonal wrapped"),
        ("grid Cell: 8 by 8 with diagonals wrapped sideways", "grid by with diagonals wrapped sideways"),
        ('example "A" with diagonals = 1:', "example with"),
        ('map Town from "towns.csv" linked by owner', "map from linked by"),
        ("links links of Cell", "links of"),
        ("links[p] = links(map)", ""),
        ("map secretly chooses a in Cell, b in Cell", "secretly chooses in in"),
        ("team p = team(p) + others", "team"),
        ("event on(card: Card) nests 4", "event nests"),
        ("bonus bonus(up: field)", "bonus"),
        ("zone z[Player] of C holds 4 seen by team with with: bool = has", "zone of holds seen by team with"),
        ("state s[Player]: bool seen by others = others", "state seen by others"),
        ("rule r(p: Player) as turn nests nests:", "rule as turn nests"),
        ("on dies(on) once while in hand[q] where once:", "on once while in where"),
        ("adds -1 to bonus(u) while in field", "adds to while in"),
        ("trigger played(p) on card if cancelled:", "trigger on if cancelled"),
        ("trigger dies(u) ordered by owner", "trigger ordered by"),
        ("if cancelled:", "if"),
        ('define reads(title: T) reads "{title}" = reads', "define reads"),
        ("state unlisted: bool = unlisted unlisted", "state unlisted"),
        ('display art: title title, corner hidden, art "foot"', "display title corner art"),
        ('display Part:\n    title: "Body"', "display"),
        ("match match:", "match"),
        ("match -= 2 card + 1 up", ""),
        ("draw up to 2 from deck to hand", "draw up to from to"),
        ("draw up from deck to hand", "draw from to"),
        ("check has has has", "check has"),
        ('card as written: "A."', "as written"),
        ("card Imp:\n    on e:\n        cancel\nenum E:\n    cancel", "card on cancel enum"),
    ],
)
def test_an_unreserved_keyword_is_a_name_elsewhere(line, expected):
    assert keywords(line) == expected


def test_prose_comments_and_formulas_differ():
    tokens = list(RulesLexer().get_tokens('## Deal {n}, not {{n}}.\nlet n = "#" ## remark\n'))
    assert (String.Interpol, "{n}") in tokens
    assert (String.Doc, ", not {{n}}.") in tokens
    assert (String.Double, '"#"') in tokens
    assert (Comment.Single, "## remark") in tokens


def test_holes_stand_out_only_where_they_are_filled():
    text = 'define a reads "{b}" = 1\ndisplay C: foot "{{d}} {e}"\nnote "{f}"'
    holes = [word for kind, word in RulesLexer().get_tokens(text) if kind is String.Interpol]
    assert holes == ["{b}", "{e}"]


def test_this_stands_out_only_on_a_card():
    tokens = RulesLexer().get_tokens("assumed card Imp:\n    adds this.this to b\nlet this = 1")
    assert [kind for kind, word in tokens if word == "this"] == [Name.Builtin.Pseudo, Name, Name]


def test_a_name_with_vowel_signs_is_one_word():
    assert (Name, "किताब") in RulesLexer().get_tokens("let किताब = 1")


def test_its_phrases_are_made_of_the_grammars_words():
    assert OPENERS.union(*FOLLOWERS.values()) <= UNRESERVED
    assert set(FOLLOWERS) <= UNRESERVED | RESERVED


@pytest.mark.parametrize(
    "folder", [SPEC / "elemasters", SPEC / "elemental", TESTS / "games", TESTS.parent / "examples"]
)
def test_it_agrees_with_the_parser_on_which_words_are_names(folder):
    for path in folder.rglob("*.rules"):
        source = read_source(path)
        names = {
            node.span.start
            for declaration in parse(source, [])
            for written in declaration.walk()
            for node in (written.wording.walk() if isinstance(written, nodes.Slot) else [written])
            if isinstance(node, nodes.Name)
            and not (isinstance(declaration, nodes.Define) and node.span.start == declaration.span.start)
        }
        for start, kind, word in RulesLexer().get_tokens_unprocessed(source.text):
            if word in UNRESERVED:
                assert (kind in Name) == (start in names), source.span(start, start)


@given(st.text('ab #"{}\\\n([to:é'))
def test_no_text_is_lost(text):
    assert "".join(word for _, _, word in RulesLexer().get_tokens_unprocessed(text)) == text
