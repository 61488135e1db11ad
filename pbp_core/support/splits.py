"""The splits of a level's test points."""

# How many demonstrations a row may have.
SHOTS = (0, 1, 2, 3, 5)
DEFAULT_SHOTS = 3
POINT_SPLITS = ("test", *(f"shot_{shots}" for shots in SHOTS), "direct", "train", "validation")
