"""The networks of `baselines/apprentice.py`, and how each is trained."""
