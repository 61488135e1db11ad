"""A build's README: `dataset_card.md`, with the build's own header and statistics."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from statistics import fmean

import pyarrow.parquet as pq
import yaml
from jinja2 import StrictUndefined, Template

from pbp_core.preferences.topics import LEVELS
from pbp_core.rows import Row
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_dataset.manifest import Manifest

CLIP = "clip.gif"
_CLIP_IN_CHECKOUT = f"docs/images/{CLIP}"
STATISTICS = re.compile(r"(?<=<!-- build -->\n).*(?=<!-- /build -->)", re.DOTALL)
# The Hub's size categories, by the number of rows that each stays under.
SIZE_CATEGORIES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 1_000_000: "100K<n<1M"}


def _shipped(path: str) -> Path:
    """A wheel holds the file in this package; a checkout, where its readers look for it."""
    package = Path(__file__).parents[1]
    in_wheel = package / Path(path).name
    return in_wheel if in_wheel.exists() else package.parent / path


def clip() -> Path:
    return _shipped(_CLIP_IN_CHECKOUT)


def render_card(
    folder: Path,
    manifest: Manifest,
    as_pushed: Manifest | None = None,
    name: str = "pbp",
    renders: Collection[RenderFile] = (),
) -> str:
    """`manifest` names the tables in `folder`. The other arguments say what differs in a copy on the Hub."""
    _, header, body = _shipped("dataset_card.md").read_text(encoding="utf-8").split("---\n", 2)
    metadata = yaml.safe_load(header) | {"size_categories": [_size_category(folder, manifest)]}
    body = body.replace(_CLIP_IN_CHECKOUT, CLIP).replace('load_dataset("pbp"', f'load_dataset("{name}"')
    body = STATISTICS.sub(lambda _: _statistics(folder, manifest, renders), body)
    metadata |= (as_pushed or manifest).header()
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n{body}"


def _size_category(folder: Path, manifest: Manifest) -> str:
    recordings = pq.read_metadata(folder / manifest.files["pool"]["main"]).num_rows
    return next(category for limit, category in SIZE_CATEGORIES.items() if recordings < limit)


def _statistics(folder: Path, manifest: Manifest, renders: Collection[RenderFile]) -> str:
    counts = {
        config: {split: pq.read_metadata(folder / path).num_rows for split, path in splits.items()}
        for config, splits in manifest.files.items()
    }
    pool = pq.read_table(folder / manifest.files["pool"]["main"], columns=["level", "preference", "scene", "actions"])
    recordings = pool.to_pylist()
    levels = {level: _level_statistics(recordings, level) for level in LEVELS if level in counts}
    videos = Counter((render.backend, render.fps, render.kind) for render in renders if render.kind != ANNOTATIONS)
    source = (files("pbp_dataset.build") / "statistics.md").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    # Format 1 states only a whole config's fingerprint, which stands for that of its `test`.
    fingerprints = manifest.former_fingerprints | {
        config: of_splits["test"] for config, of_splits in manifest.fingerprints.items() if "test" in of_splits
    }
    facts = {"counts": counts, "levels": levels, "fingerprints": fingerprints, "videos": sorted(videos.items())}
    return str(template.render(manifest=manifest, sizes=_sizes, **facts))


def _sizes(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} in `{split}`" for split, count in counts.items())


def _level_statistics(recordings: Sequence[Row], level: str) -> dict[str, float]:
    of_level = [recording for recording in recordings if recording["level"] == level]
    return {
        "preferences": len({recording["preference"] for recording in of_level}),
        "scenes": len({recording["scene"] for recording in of_level}),
        "steps": fmean(len(recording["actions"]) for recording in of_level),
    }
