"""Maps, written inline or read from two sheets."""

from support import start

TOWNS = """
    map Town linked by Road: york, hull, leeds
    enum Road(one: Town, miles: 1..99, other: Town):
        a63: leeds, 60, hull
        a64: york, 25, leeds
"""


def test_a_link_has_its_own_attributes_and_two_ends():
    play = "play:\n    P1 chooses road in links(leeds) where road.miles > 30, town in road.ends\n    tie"
    assert start(TOWNS, play).options == [["a63", "leeds"], ["a63", "hull"]]
