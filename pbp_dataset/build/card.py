"""A build's README: `dataset_card.md`, with the build's own header and statistics."""

import re
from collections import Counter
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

import pyarrow.parquet as pq
import yaml
from jinja2 import StrictUndefined, Template

from pbp_core.preferences.topics import LEVELS
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_dataset.manifest import Manifest

CLIP = "clip.gif"
_CLIP_IN_CHECKOUT = f"docs/images/{CLIP}"
STATISTICS = re.compile(r"(?<=<!-- build -->\n).*(?=<!-- /build -->)", re.DOTALL)


def _shipped(path: str) -> Path:
    """A wheel holds the file in this package; a checkout, where its readers look for it."""
    package = Path(__file__).parents[1]
    return packaged if (packaged := package / Path(path).name).exists() else package.parent / path


def clip() -> Path:
    return _shipped(_CLIP_IN_CHECKOUT)


def render_card(
    folder: Path,
    manifest: Manifest,
    as_pushed: Manifest | None = None,
    name: str = "pbp",
    renders: Collection[RenderFile] = (),
) -> str:
    """`manifest` names the tables in `folder`. The rest is for the Hub."""
    _, header, body = _shipped("dataset_card.md").read_text(encoding="utf-8").split("---\n", 2)
    metadata = yaml.safe_load(header) | {"size_categories": [_size(folder, manifest)]}
    body = body.replace(_CLIP_IN_CHECKOUT, CLIP).replace('load_dataset("pbp"', f'load_dataset("{name}"')
    body = STATISTICS.sub(lambda _: _statistics(folder, manifest, renders), body)
    return f"---\n{yaml.safe_dump(metadata | (as_pushed or manifest).header(), sort_keys=False)}---\n{body}"


def _size(folder: Path, manifest: Manifest) -> str:
    digits = len(str(pq.read_metadata(folder / manifest.files["pool"]["main"]).num_rows))
    return ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M")[max(0, digits - 3)]


def _statistics(folder: Path, manifest: Manifest, renders: Collection[RenderFile]) -> str:
    counts = {
        config: {split: pq.read_metadata(folder / path).num_rows for split, path in splits.items()}
        for config, splits in manifest.files.items()
    }
    pool = pq.read_table(folder / manifest.files["pool"]["main"], columns=["level", "preference", "scene", "actions"])
    rows, levels = pool.to_pylist(), dict[str, Any]()
    for level in filter(counts.__contains__, LEVELS):
        own = [row for row in rows if row["level"] == level]
        distinct = {column: len({row[column] for row in own}) for column in ("preference", "scene")}
        levels[level] = distinct | {"steps": fmean(len(row["actions"]) for row in own)}
    videos = Counter((name.backend, name.fps, name.kind) for name in renders if name.kind != ANNOTATIONS)
    source = (files("pbp_dataset.build") / "statistics.md").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return str(template.render(manifest=manifest, counts=counts, levels=levels, videos=sorted(videos.items())))
