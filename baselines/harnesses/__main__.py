"""`python -m baselines.harnesses` prints the folder for lm-evaluation-harness's `--include_path`."""

from pathlib import Path

print(Path(__file__).with_name("lm_eval_tasks"))
