"""The OmniGibson back end. `worker` runs in the simulator's own environment; the rest runs in ours."""
