"""Maps, written inline or read from two sheets."""

from pathlib import Path

import pytest
from support import start

from rulecheck.meaning.load import load_game

TOWNS = """
    map Town linked by Road: york, hull, leeds
    enum Road(one: Town, miles: 1..99, other: Town):
        a63: leeds, 60, hull
        a64: york, 25, leeds
"""


def test_a_link_has_its_own_attributes_and_two_ends():
    play = "play:\n    P1 chooses road in links(leeds) where road.miles > 30, town in road.ends\n    tie"
    assert start(TOWNS, play).options == [["a63", "leeds"], ["a63", "hull"]]


def test_the_terminal_shows_what_is_on_each_place_and_where_it_leads(cli, write):
    state = "state gold[Town]: 0..9 = 4\nstate owner[Road]: Player? = P2"
    run = cli("play", write(TOWNS, state, "play:\n    P1 chooses town in Town\n    tie"))
    assert (
        "Town: gold leads to york 4 leeds (a64) hull 4 leeds (a63) leeds 4 hull (a63), york (a64)"
        in run.words
    )
    assert "owner[a63] = P2" in run.words


@pytest.fixture
def sheets(write):
    def write_sheets(towns, roads="name,one,other\nA63,York,Hull\n"):
        Path("towns.csv").write_text(towns, encoding="utf-8")
        Path("roads.csv").write_text(roads, encoding="utf-8")
        return write("""
            map Town from "towns.csv" linked by Road
            enum Road(one: Town, other: Town) from "roads.csv"
            play:
                P1 chooses road in Road, town in road.ends
                tie
        """)

    return write_sheets


@pytest.mark.parametrize("x", ["-2.5", '"-2,5"', "\u22122.5", "-2.5E+00", "-25e-1", "-\uff12.\uff15"])
def test_a_coordinate_is_read_as_spreadsheets_write_it(sheets, x):
    game = load_game(Path(sheets(f"name,x,y\nYork,{x},.5\nHull,0,1\n")))
    assert [row.point for row in game.kinds["Town"].node.rows] == [(-2.5, 0.5), (0, 1)]


def errors(cli, game):
    return [
        (error["file"], error["line"], error["help"]) for error in cli("check", game, "--json").json["errors"]
    ]


def test_a_note_among_drawn_places_is_not_taken_for_one(cli, sheets):
    ((file, line, help),) = errors(cli, sheets("name,x,y\nYork,1,1\nHull,0,1\nChecked in May,,\n"))
    assert (file, line) == ("towns.csv", 4) and "note" in help


def test_a_sheet_that_cannot_be_read_is_the_only_error(cli, sheets):
    assert [error[0] for error in errors(cli, sheets(""))] == ["towns.csv"]
    assert [error[0] for error in errors(cli, sheets("name\nYork\nHull\n", ""))] == ["roads.csv"]


@pytest.mark.parametrize("place", ["Edinburgh", "Great Yarmouth"])
def test_an_unknown_place_on_a_large_map_leads_to_its_sheet(cli, sheets, place):
    towns = "name\nYork\n" + "".join(f"T{number}\n" for number in range(20))
    found = errors(cli, sheets(towns, f"name,one,other\nA1,York,{place}\n"))
    assert found == [("roads.csv", 2, "name a place of `towns.csv`, or add it there")]
