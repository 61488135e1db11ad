"""Putting an agent to the test."""
