"""The benchmark's vocabulary. Only the two types that agents receive are public."""

from pbp_core.observation import Demonstration, Observation

__all__ = ["Demonstration", "Observation"]
