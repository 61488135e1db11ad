"""`python -m baselines.harnesses [lmms-eval]` prints the folder of tasks for a harness's `--include_path`."""

from argparse import ArgumentParser
from pathlib import Path

parser = ArgumentParser("python -m baselines.harnesses", description=__doc__)
parser.add_argument("harness", nargs="?", choices=["lm-eval", "lmms-eval"], default="lm-eval")
print(Path(__file__).with_name(f"{parser.parse_args().harness.replace('-', '_')}_tasks"))
