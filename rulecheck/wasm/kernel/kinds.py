"""Numbers that the loop of real play and its host agree on."""

LEAD_CHANGES, COMEBACKS, AGREEMENTS, BOT_WINS = 90, 92, 94, 96
"""Kinds of tally. The first three are for a game that a high score wins; 1 more is for a low score."""
MOST_LAPS_KEPT = 8_192
FIRST_STRATEGY = 2
"""The kind of bot that follows a game's first strategy."""
MOST_TRIED = 12
"""How many of a choice's options are played on from."""
LOG_SIZE, LOG_RESERVE = 16_777_216, 8_388_608
