"""Loading PbP.

Nothing that is needed to read a built dataset imports `generation` or `baselines`: a user's own may shadow ours.
"""

from pbp_dataset.loading import load

__all__ = ["load"]
