"""The benchmark's vocabulary. What agents receive, and what they need to read it, is public."""

from pbp_core.observation import Demonstration, Feedback, Modality, Observation, Stage, Turn
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes
from pbp_core.support.media import Sampling
from pbp_core.support.progress import progress
from pbp_core.world.steps import Step, kind_of, parse_step

__all__ = [
    "Demonstration",
    "Feedback",
    "Modality",
    "Observation",
    "Sampling",
    "Stage",
    "Step",
    "Turn",
    "UserError",
    "kind_of",
    "parse_step",
    "progress",
    "write_bytes",
]
__version__ = "0.2.0"
