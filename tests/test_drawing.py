"""Where the parts of a board are drawn, and the rulebook's pictures of hexes, maps and links."""

import random
from itertools import combinations
from math import dist

import pytest
from support import TESTS
from test_rulebook import inline, read

from rulecheck.checking.games import load_one
from rulecheck.machine.boards import Map
from rulecheck.machine.grids import Grid
from rulecheck.publish.drawing.grids import grid_layout
from rulecheck.publish.drawing.maps import map_layout


def laid_out(points, links):
    return map_layout.__wrapped__(
        Map(tuple(points), tuple(links)), tuple(f"p{at}" for at in range(len(points)))
    )


def is_inside(box, point, margin=0.0):
    (x, y), (left, top, width, height) = point, box
    return left + margin <= x <= left + width - margin and top + margin <= y <= top + height - margin


@pytest.mark.parametrize("seed", range(24))
def test_any_map_is_laid_out_the_same_each_time_with_nothing_on_top_of_anything(seed):
    chance = random.Random(seed)
    size, share = 1 + seed, (0, 0.5, 1)[seed % 3]
    points = [
        (chance.randrange(4), chance.randrange(4)) if chance.random() < share else None for _ in range(size)
    ]
    links = [tuple(chance.sample(range(size), 2)) for _ in range(seed * 4 // 3)]
    layout = laid_out(points, links)
    assert layout == laid_out(points, links)
    assert all(dist(*pair) > 1.5 for pair in combinations(layout.places.values(), 2))
    assert all(is_inside(layout.box, centre, 0.5) for centre in layout.places.values())
    handles = [course.handle for course in layout.links.values()]
    assert len(handles) == len(links) and all(is_inside(layout.box, handle, 0.3) for handle in handles)
    assert all(dist(*pair) > 0.3 for pair in combinations(handles, 2))


def test_a_map_keeps_the_designers_bearings_and_bends_a_link_round_a_place():
    layout = laid_out([(0, 0), (10, 0), (20, 0), (10, 10)], [(0, 2), (0, 1)])
    west, middle, east, north = (layout.places[at] for at in range(4))
    assert west[0] < middle[0] == north[0] < east[0] and north[1] < west[1] == east[1]
    assert dist(layout.links[0].handle, middle) > 0.7 and layout.links[1].handle[1] == west[1]


def test_a_ring_with_no_coordinates_is_drawn_as_one():
    order = [0, 5, 2, 7, 4, 1, 6, 3]
    places = laid_out([None] * 8, list(zip(order, order[1:] + order[:1], strict=True))).places
    for before, at, after in zip(order, order[1:], order[2:], strict=False):
        assert {*sorted(places, key=lambda other: dist(places[at], places[other]))[1:3]} == {before, after}


@pytest.mark.parametrize("wraps", [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize("cells", [{}, {"has_hexes": True}, {"has_diagonals": True}])
def test_each_link_of_a_grid_has_a_handle_of_its_own(cells, wraps):
    for columns, rows in ((1, 3), (2, 2), (3, 3), (4, 3)):
        grid = Grid(columns, rows, wraps=wraps, **cells)
        layout = grid_layout(grid)
        assert len(layout.links) == len(grid.links) and bool(layout.seams) == any(wraps)
        assert all(is_inside(layout.box, course.handle) for course in layout.links.values())
        for one, other in combinations(layout.links.values(), 2):
            assert dist(one.handle, other.handle) >= (one.room + other.room) / 2 - 0.01


def test_a_map_is_pictured_with_its_links_and_what_lies_on_them():
    book = read(load_one(TESTS / "boards" / "railways.rules"))
    start, before = (book[page].values("alt")[0] for page in ("index", "examples"))
    after = book["examples"].values("alt")[-2]
    assert start.startswith("The map: york P1 with P2, york to hull (length 2), hull to york (length 3), ")
    assert "8 towns and 11 routes" in book["index"].words
    assert "<img src=x> Skye" in book["index"].words and "x" not in book["index"].values("src")
    assert "hull to ely (length 4) owner P2" in before and "hull to york (length 3) owner P1" in after
    assert "then hull and 2 as the number" in book["examples"].words


def test_a_hexagon_is_pictured_with_its_roads_and_its_patterns_on_hexes():
    book = read(load_one(TESTS / "boards" / "meadow.rules"))
    board, *_, bend = book["index"].values("alt")
    assert (
        board.startswith("The board: a5 grass, b5 wood, c5 grass, a4 grass") and "b2 lake, c2 lake" in board
    )
    assert bend.startswith("Bend: a2 A, a1 X, b1 X. Key: hex A, hex X")
    assert "19 hexes, 3 to a side" in book["index"].words
    assert "d3-e3 road P1, c3-c4 fence. Key" in book["examples"].values("alt")[-1]


def test_a_picture_of_a_hexagon_and_a_refused_pick_in_parts():
    book = read(
        inline("""
            grid Cell: hexagon 2
            enum Gait: slow_walk, run
            display Gait:
                run: "Gallop"
            state board[Cell]: Player? = none
            rule turn(p: Player):
                p chooses spot in Cell, gait in Gait where gait != run
                board[spot] = p
            play:
                board = picture("P1 .", ". . .", "P2 .")
                turn(P1)
                tie
            example "No running":
                turn(P1):
                    P1 cannot pick [b2, run]
                    P1 picks [b2, slow_walk]
                check board[b2] == P1
        """)
    )
    assert "Board: a3 P1, b1 P2. Key: P1, P2." in book["index"].values("alt")
    assert "may not choose (b2, Gallop)" in book["examples"].words


def test_a_pawn_that_set_up_places_is_pictured_where_play_begins():
    book = read(
        inline("""
            grid Cell: 3 by 1
            state pawn[Player]: Cell = a1
            state flag: Cell = b1
            play:
                pawn[P2] = c1
                repeat 2 times:
                    P1 chooses spot in Cell
                    flag = spot
                tie
        """)
    )
    assert book["index"].values("alt")[0].startswith("The board: a1 P1, b1 Flag, c1 P2.")
    assert "Each player's pawn starts on a1. The steps for setting up may change that." in book["index"].words
