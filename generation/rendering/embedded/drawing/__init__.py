"""One moment of a recording as pixels."""
