"""The splits of test points."""

# How many demonstrations a row may have.
SHOTS = (0, 1, 2, 3, 5)
DEFAULT_SHOTS = 3
# Each of these has recordings of its own, in the pool's split of the same name. All other splits are for testing.
TRAINING_SPLITS = ("train", "validation")
POINT_SPLITS = ("test", *(f"shot_{shots}" for shots in SHOTS), "direct", *TRAINING_SPLITS)

# How many recordings a household's history has, and how many it has in `long` unless the build says otherwise.
HISTORY = 60
LONG_HISTORY = 240
SAME_ROWS_AS_TEST = ("short", "long")
HOUSEHOLD_SPLITS = ("test", *SAME_ROWS_AS_TEST, "ask", *TRAINING_SPLITS)
