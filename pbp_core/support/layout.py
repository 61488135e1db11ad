"""How a dataset's folder is laid out."""

# The generator's revision. Raise it whenever the same recipe comes to give other rows: `pbp verify` can rebuild only
# datasets of its own revision.
REVISION = 2
# The folder for locks, logs and half-made files. It is made before anything else, so that a dataset whose first build
# was killed is still known to be ours.
SCRATCH = ".pbp"
TABLES = "data"
ROWS_PER_GROUP = 500
# Ends the name of a column of playable videos, which only the Hub's copy of a table has.
PLAYABLE = "_video"
