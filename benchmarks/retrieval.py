"""How much of a household's evidence `--set retrieve=K` keeps.

python benchmarks/retrieval.py [--frames] [--pairs N] [--split validation] [--data DIR]
"""

from functools import partial
from statistics import fmean
from types import SimpleNamespace

import typer

import pbp_dataset
from pbp_core.observation import Stage
from pbp_dataset.reader import DatasetReader
from pbp_eval.agents.frame_search import FrameRetriever
from pbp_eval.agents.retrieval import WordRetriever
from pbp_eval.protocol.observer import Observer
from pbp_eval.protocol.sampling import sample

COUNTS = (6, 12, 20)


def footage(data: str, recording_id: str) -> SimpleNamespace:
    frames = partial(pbp_dataset.frames, recording_id, data=data)
    return SimpleNamespace(frames=frames, frames_key=lambda count, sampling: recording_id)


def main(frames: bool = False, pairs: int = 500, split: str = "test", data: str = "pbp") -> None:
    """With --frames, the video agents' retriever is measured, on key frames. It takes about a minute a pair."""
    rows = sample(list(DatasetReader.open(data).rows("household", split)), 2 * pairs)
    rows = [row for row in rows if row["id"] < row["twin"]]  # twins have their evidence in the same places
    if frames:
        retriever, observer = (
            FrameRetriever(1, None, "key"),
            Observer(None, "video", SimpleNamespace(backend="embedded", footage=partial(footage, data))),
        )
    else:
        retriever, observer = WordRetriever(1), Observer(None)
    print("| K | share of the evidence kept | by chance |\n|---|---|---|")
    for count in COUNTS:
        retriever.count = count
        recalls = []
        for row in rows:
            kept = retriever.choose(observer.observe(row, Stage.PLAN))
            recalls.append(sum(row["related"][position] for position in kept) / sum(row["related"]))
        print(f"| {count} | {fmean(recalls):.2f} | {count / len(rows[0]['related']):.2f} |")


if __name__ == "__main__":
    typer.run(main)
