"""The `pbp` command: argument handling and printing only."""

import sys

__all__ = ["run_script"]


def run_script(agent: str) -> None:
    """Runs `pbp run AGENT` with this script's arguments, so that `accelerate launch` can start it."""
    from pbp_cli.main import app

    app(["run", agent, *sys.argv[1:]], prog_name="pbp")
