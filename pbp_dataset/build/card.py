"""A build's README: `dataset_card.md`, with the build's own header and statistics."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import pyarrow.parquet as pq
import yaml
from jinja2 import StrictUndefined, Template

from generation.tracks import GENERATORS
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_core.tracks import DEFAULT_TRACK
from pbp_dataset.manifest import FrameTables, Manifest

FIGURES = ("clip.gif", "channels.png")
_FIGURES_IN_CHECKOUT = "docs/images/"
STATISTICS = re.compile(r"(?<=<!-- build -->\n).*(?=<!-- /build -->)", re.DOTALL)
# The Hub's size categories, by the number of rows that each stays under.
SIZE_CATEGORIES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 1_000_000: "100K<n<1M"}


def _shipped(path: str) -> Path:
    """A wheel holds the file in this package; a checkout, where its readers look for it."""
    package = Path(__file__).parents[1]
    in_wheel = package / Path(path).name
    return in_wheel if in_wheel.exists() else package.parent / path


def figure(name: str) -> Path:
    return _shipped(_FIGURES_IN_CHECKOUT + name)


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
    body = re.sub(r'(load_dataset\(|data=)"pbp"', rf'\1"{name}"', body.replace(_FIGURES_IN_CHECKOUT, ""))
    body = STATISTICS.sub(lambda _: _statistics(folder, manifest, renders, (as_pushed or manifest).frames), body)
    metadata |= (as_pushed or manifest).header()
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n{body}"


def _size_category(folder: Path, manifest: Manifest) -> str:
    recordings = pq.read_metadata(folder / manifest.files[DEFAULT_TRACK.pools[0]]["main"]).num_rows
    return next(category for limit, category in SIZE_CATEGORIES.items() if recordings < limit)


def _statistics(folder: Path, manifest: Manifest, renders: Collection[RenderFile], frames: FrameTables | None) -> str:
    counts = {
        config: {split: pq.read_metadata(folder / path).num_rows for split, path in splits.items()}
        for config, splits in manifest.files.items()
    }

    def read(config: str, split: str, columns: Sequence[str]) -> object:
        return pq.read_table(folder / manifest.files[config][split], columns=columns).to_pylist()

    videos = Counter((render.backend, render.fps, render.kind) for render in renders if render.kind != ANNOTATIONS)
    source = "".join(generator.card_template for generator in GENERATORS)
    source += (files("pbp_dataset.build") / "statistics.md").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    # Format 1 states only a whole config's fingerprint, which stands for that of its `test`.
    fingerprints = manifest.former_fingerprints | {
        config: of_splits["test"] for config, of_splits in manifest.fingerprints.items() if "test" in of_splits
    }
    facts = {"counts": counts, "read": read, "fingerprints": fingerprints, "videos": sorted(videos.items())}
    return str(template.render(manifest=manifest, sizes=_sizes, frames=frames, **facts))


def _sizes(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} in `{split}`" for split, count in counts.items())
