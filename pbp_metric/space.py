"""The files of a Hub Space from which `evaluate.load("user/name")` gets the metric."""

MARK = "PbP metric"
_USAGE = "Install PbP, then call evaluate.load({repo!r}). It scores labels, plans and dataset rows."
_CARD = f"""---
title: {MARK}
sdk: static
license: apache-2.0
tags: [evaluate, metric]
---

# {MARK}

Preference accuracy, edit distance and execution scores for PbP, an independent implementation of the benchmark in
"Learning to Plan with Personalized Preferences" (arXiv 2502.00858).

"""
# Given a plain import that fails, `evaluate` would advise installing a package of that name, which is not ours.
_SCRIPT = '''"""PbP's metric. The scoring itself is in the installed `pbp_metric` package."""

import importlib

try:
    adapter = importlib.import_module("pbp_metric.adapter")
except ModuleNotFoundError as error:
    raise ImportError("This metric needs PbP. Install it from its source repository; it is not on PyPI.") from error


class PbpMetric(adapter.Metric):
    """Preference accuracy, edit distance and execution scores for the PbP benchmark."""
'''


def space_files(repo: str) -> dict[str, str]:
    """`repo` must be a valid Hub id. The script takes the Space's name, which is where `evaluate` looks."""
    usage = _USAGE.format(repo=repo)
    page = f'<!doctype html>\n<html lang="en"><title>{MARK}</title><h1>{MARK}</h1><p>{usage}</p></html>\n'
    return {"README.md": f"{_CARD}{usage}\n", "index.html": page, f"{repo.split('/')[1]}.py": _SCRIPT}
