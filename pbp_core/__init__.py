"""The benchmark's vocabulary. Only the types that agents receive are public."""

from pbp_core.observation import Demonstration, Observation, Turn

__all__ = ["Demonstration", "Observation", "Turn"]
__version__ = "0.2.0"
