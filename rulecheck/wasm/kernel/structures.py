"""The offsets of the fields in the search bot's structures, and the numbers that the host shares with it."""

# A mind is all that one seat's bot keeps during a play. Its larger parts lie at `at.mind_...`.
MIND_ROUNDS, MIND_LUCK, MIND_HAS_PRACTISED = 0, 8, 16
MIND_ENTRIES, MIND_LATE, MIND_LATE_TOLD, MIND_VALUES, MIND_IS_FULL, MIND_HEAD = 32, 40, 48, 56, 64, 128

# An entry of a seat's record. Two plays look alike if their codes are equal; the rest only guides repairs.
ENTRY_CODE, ENTRY_CLUE, ENTRY_VALUES, ENTRY_BAG, ENTRY_SORT, ENTRY_SIZE = 0, 8, 16, 20, 22, 24
LOOK, SEEN_PICK, UNSEEN_PICK, SHOWN = 1, 2, 3, 4
MOST_HINTS = 64

# The sight is the part of a play's state that says who has noticed what. It is saved with each position.
SIGHT_PARTS, SIGHT_CURSOR, SIGHT_LATE, SIGHT_LATE_TOLD, SIGHT_STEPS, SIGHT_ODDS = 0, 8, 16, 24, 32, 40
SIGHT_OPEN_PICK, SIGHT_LAST_PICK, SIGHT_LAST_MOVER, SIGHT_TIMES, SIGHT_SEATS = 48, 56, 64, 72, 200
FEW_PICKS = 32
"""The sight counts how often each pick has been made, at the first statements with no more than this."""
SEAT_HEARD, SEAT_HELD, SEAT_ALLIES, SEAT_FROZEN, SEAT_SECRET_PICKS, SEAT_SIZE = 0, 8, 16, 24, 32, 40

# What is done with an event. In trial plays beyond the tree, nothing is.
UNWATCHED, KEYING, RECORDING, CHECKING = 0, 1, 2, 3

# A stretch of a position that a seat sees. One of no bytes is a pile's order, and a list of them ends in 0.
SPAN_ADDRESS, SPAN_BYTES, SPAN_SEATS, SPAN_LOW, SPAN_HIGH, SPAN_SIZE = 0, 8, 16, 24, 32, 40

# What the bots need to know of a pause. Its parts say how to name a pick, and end in 0.
PAUSE_SUBJECT, PAUSE_DECLINE, PAUSE_KINDS, PAUSE_IS_PUBLIC, PAUSE_IS_WIDE = 0, 8, 16, 24, 32
PAUSE_TIMES, PAUSE_PARTS = 40, 48
PART_RADIX, PART_OFFSET, PART_HAS_NONE, PART_NONE, PART_NAMES, PART_SIZE = 0, 8, 16, 24, 32, 40

# A world is an imagined history: its number of steps, and then the steps.
WORLD_STEPS, WORLD_PROGRESS, WORLD_ODDS, WORLD_HEAD = 0, 8, 16, 24
STEP_VALUE, STEP_CURSOR, STEP_LATE, STEP_BLOCK, STEP_ODDS, STEP_BAG, STEP_MOVER = 0, 8, 12, 16, 20, 24, 26
STEP_IS_SEEN, STEP_IS_OPEN, STEP_SIZE = 27, 28, 32
MOST_WORLDS, MOST_CHECKPOINTS, MOST_POOLED, MOST_DECOYS = 8, 128, 512, 64

# A policy is what has been learned from trial plays: how to weigh an ending, and a weight for each feature.
POLICY_IS_CONTEST, POLICY_IS_REVERSED, POLICY_SPREAD, POLICY_DOUBT, POLICY_LENGTH = 0, 8, 16, 24, 32
POLICY_TRIALS, POLICY_STRAY, POLICY_HAS_TOTAL, POLICY_SEATS = 40, 48, 56, 64
FEATURES = 32_768
# What is usual for each seat. The last two are each a count of plays, and their mean margin.
USUAL_MARGIN, USUAL_CENTRE, USUAL_REWARD, USUAL_LOST, USUAL_WON, USUAL_SIZE = 0, 8, 16, 24, 40, 56
LESSON_PLACES, LESSON_TAKEN, LESSON_RIVAL, LESSON_MOVER, LESSON_SIZE = 0, 8, 12, 16, 24
LONGEST_TRIAL, MOST_WEIGHED = 2_000, 64

# A node of the tree is followed by its edges. The trail is one round's way down the tree.
NODE_KEY, NODE_TOTAL, NODE_PROOF, NODE_EDGES, NODE_VISITS, NODE_MOVER, NODE_DELAY = 0, 8, 16, 24, 28, 32, 36
NODE_LINE, NODE_BREADTH, NODE_SIZE = 40, 44, 48
EDGE_MEAN, EDGE_PULL, EDGE_PICK, EDGE_TOTAL, EDGE_VISITS, EDGE_PRIOR, EDGE_PROOF = 0, 4, 8, 16, 24, 28, 32
EDGE_LATER_TOTAL, EDGE_LATER_VISITS, EDGE_TRAIT, EDGE_DELAY, EDGE_TELLING, EDGE_SIZE = 40, 48, 52, 54, 56, 64
TRAIL_NODE, TRAIL_EDGE, TRAIL_IS_DIRECT, TRAIL_SIZE = 0, 4, 8, 16
MOST_EDGES, DEEPEST, MOST_BUCKETS = 2_048, 256, 262_144
UNTRIED, SURE, WIDE = -0x7FFF_FFFF, 0x1000_0000, 12

ONE = 65_536
"""The reward for a win, and a probability of 1."""

RANDOM_BOT, SEARCH_BOT = 0, 1
