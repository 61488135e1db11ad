"""Making each track's rows."""
