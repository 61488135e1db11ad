"""The levels and splits of test points."""

LEVELS = ("action", "option", "sequence")
# How many demonstrations a row may have.
SHOTS = (0, 1, 2, 3, 5)
DEFAULT_SHOTS = 3
# Each of these has recordings of its own, in the pool's split of the same name. All other splits are for testing.
TRAINING_SPLITS = ("train", "validation")
