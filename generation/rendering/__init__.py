"""From a recording to its videos, with the embedded simulator or with OmniGibson."""
