"""Stage one on the option level: our decoder against a plain `generate` loop, taking turns in one run."""

import argparse
import json
import time
from collections import defaultdict

import torch

from baselines.llama3 import Llama3
from pbp_core.observation import Stage
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.answering import LABEL_TOKENS
from pbp_eval.protocol.observer import Observer
from pbp_eval.protocol.sampling import sample

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--points", type=int, default=24)
    options = parser.parse_args()
    dataset = DatasetReader.open(options.data)
    observer = Observer(tuple(p.label for p in dataset.catalogue.preferences_of("option")), "text", lambda _: None)
    rows = sample(list(dataset.rows("option", "test")), options.points)
    free, restricted = Llama3(options.model), Llama3(options.model, restrict=True)

    def plain(observations):
        for prompt in map(free.tokens, observations):
            output = free.model.generate(torch.tensor([prompt]), max_new_tokens=LABEL_TOKENS, do_sample=False)
            yield free.tokenizer.decode(output[0, len(prompt) :], skip_special_tokens=True)

    ways = {
        "plain": plain,
        "ours": lambda observations: (answer.reply for _, answer in free.answers(observations)),
        "restricted": lambda observations: (answer.reply for _, answer in restricted.answers(observations)),
    }
    seconds, replies = defaultdict(float), defaultdict(list)
    for start in range(0, len(rows), free.batch_size):
        batch = [observer.observe(row, Stage.WATCHED) for row in rows[start : start + free.batch_size]]
        for name, way in ways.items():
            began = time.process_time()
            replies[name] += way(batch)
            seconds[name] += time.process_time() - began
    report = {f"{name}_cpu_seconds_a_point": round(total / len(rows), 2) for name, total in seconds.items()}
    report |= {f"speedup_{name}": round(seconds["plain"] / seconds[name], 2) for name in ("ours", "restricted")}
    same = sum(a == b for a, b in zip(replies["plain"], replies["ours"], strict=True))
    print(json.dumps(report | {"same_answers": f"{same} of {len(rows)}", "threads": torch.get_num_threads()}, indent=1))
