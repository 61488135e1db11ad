"""Scores as text."""

from collections.abc import Mapping
from typing import Any


def as_text(scores: Mapping[str, Any]) -> str:
    lines = []
    for key, value in scores.items():
        if not key.endswith("_ci95"):
            interval = "  (95%: {:.3f} to {:.3f})".format(*scores[f"{key}_ci95"]) if f"{key}_ci95" in scores else ""
            lines.append(f"  {key:<23}{f'{value:.3f}' if isinstance(value, float) else value!s:>7}{interval}")
    return "\n".join(lines)
