"""Frames and videos: one at a time, in batches, in shards and on Slurm."""
