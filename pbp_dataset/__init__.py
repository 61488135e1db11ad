"""Loading PbP.

Nothing that is needed to read a built dataset imports `generation` or `baselines`: a user's own may shadow ours.
"""

from pbp_dataset.loading import load
from pbp_dataset.recordings import annotations, cameras, frame_indices, frames, objects, video

__all__ = ["annotations", "cameras", "frame_indices", "frames", "load", "objects", "video"]
