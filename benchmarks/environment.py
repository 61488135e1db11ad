"""Steps a second of PbP's environment and of Minigrid's BabyAI-GoToLocal-v0, taking turns in one run.

Both play at random through `gymnasium.make`, resets included. Minigrid is not one of PbP's extras: install it first.
"""

import argparse
import contextlib
import io
import json
import time
from collections import Counter
from random import Random

import gymnasium

ROUNDS, STEPS_A_ROUND = 10, 2000


def play(env: gymnasium.Env, choose, seed: int) -> float:
    """The CPU seconds that one round takes."""
    began = time.process_time()
    _, info = env.reset(seed=seed)
    for _ in range(STEPS_A_ROUND):
        _, _, terminated, truncated, info = env.step(choose(info))
        if terminated or truncated:
            _, info = env.reset()
    return time.process_time() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    data, rng = parser.parse_args().data, Random(0)
    players = {
        level: (gymnasium.make("pbp_eval:PbP-v0", config=level, data=data), lambda info: rng.choice(info["legal"]))
        for level in ("action", "option", "sequence")
    }
    players["minigrid"] = gymnasium.make("minigrid:BabyAI-GoToLocal-v0"), lambda info: rng.randrange(7)
    seconds = Counter()
    with contextlib.redirect_stdout(io.StringIO()):  # Minigrid prints each layout that it rejects
        for seed in range(ROUNDS):
            for name, (env, choose) in players.items():
                seconds[name] += play(env, choose, seed)
    print(json.dumps({name: round(ROUNDS * STEPS_A_ROUND / total) for name, total in seconds.items()}, indent=1))
