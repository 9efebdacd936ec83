"""The product plays every game as the reference interpreter does, which was written from the manual alone."""

import random

import pytest
from generated.against_reference import compare_positions
from reference.components import Components
from reference.exploration import Tree
from support import CASES

import rulecheck
from rulecheck.meaning.load import load_game


@pytest.mark.parametrize("path", sorted(CASES.glob("[cf]*/*.rules")), ids=lambda path: path.stem)
def test_a_rule_file_plays_as_the_manual_says(path):
    compare_positions(rulecheck.load(path), Tree(Components(load_game(path)), random.Random(0), 80))
