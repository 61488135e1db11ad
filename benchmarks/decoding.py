"""Stage one on the option level: our decoder against a plain `generate` loop, taking turns in one run."""

import argparse
import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import torch

import pbp_eval
from pbp_core import Stage
from pbp_dataset.reader import DatasetReader
from pbp_eval.models.base import LABEL_TOKENS
from pbp_eval.protocol.observer import Observer
from pbp_eval.protocol.sampling import sample

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--points", type=int, default=24)
    options = parser.parse_args()
    dataset = DatasetReader.open(options.data)
    observer = Observer(tuple(preference.label for preference in dataset.catalogue.preferences_of("option")))
    rows = sample(list(dataset.rows("option", "test")), options.points)
    free, restricted = (pbp_eval.PromptAgent(options.model, restrict=restrict) for restrict in (False, True))
    model, pool = free.model, ThreadPoolExecutor(free.concurrency)
    restricted.model.network = model.network

    def plain(observations):
        for observation in observations:
            prompt = model.encode(pbp_eval.Request(free.messages(observation)))["input_ids"]
            output = model.network.generate(prompt, max_new_tokens=LABEL_TOKENS, do_sample=False)
            yield model.tokenizer.decode(output[0, prompt.shape[1] :], skip_special_tokens=True)

    ways = {
        "plain": plain,
        "ours": lambda observations: (reply.text for reply in pool.map(free.predict_preference, observations)),
        "restricted": lambda observations: (it.text for it in pool.map(restricted.predict_preference, observations)),
    }
    seconds, replies = defaultdict(float), defaultdict(list)
    for start in range(0, len(rows), 8):
        batch = [observer.observe(row, Stage.WATCHED) for row in rows[start : start + 8]]
        for name, way in ways.items():
            began = time.process_time()
            replies[name] += way(batch)
            seconds[name] += time.process_time() - began
    report = {f"{name}_cpu_seconds_a_point": round(total / len(rows), 2) for name, total in seconds.items()}
    report |= {f"speedup_{name}": round(seconds["plain"] / seconds[name], 2) for name in ("ours", "restricted")}
    same = sum(a == b for a, b in zip(replies["plain"], replies["ours"], strict=True))
    print(json.dumps(report | {"same_answers": f"{same} of {len(rows)}", "threads": torch.get_num_threads()}, indent=1))
