"""A build's README."""

from importlib.resources import files

import yaml
from jinja2 import StrictUndefined, Template

from generation.benchmark import Benchmark
from pbp_dataset.manifest import Manifest

METADATA = {"pretty_name": "PbP", "license": "cc-by-nc-4.0", "language": ["en"], "task_categories": ["robotics"]}


def render_card(manifest: Manifest, benchmark: Benchmark) -> str:
    source = (files("pbp_dataset") / "card.md").read_text(encoding="utf-8")
    body = Template(source, undefined=StrictUndefined, trim_blocks=True).render(manifest=manifest, benchmark=benchmark)
    return f"---\n{yaml.safe_dump(METADATA | manifest.header(), sort_keys=False)}---\n\n{body}\n"
