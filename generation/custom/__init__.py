"""A user's own catalogue: reading it, and finding its mistakes before anything is written."""
