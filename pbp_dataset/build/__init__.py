"""Writing a dataset to its folder, and checking it."""
