"""Agents without a model: the floors and the ceiling that a score is read against."""
