"""Write the generated parts of the docs: the page that lists the catalogue, and the card's copy of the schema."""

import re
from pathlib import Path

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.preferences.topics import LEVELS

ROOT = Path(__file__).parent.parent
SCHEMA = re.compile(r"<!-- schema -->.*<!-- /schema -->", re.DOTALL)


def page() -> str:
    catalogue = default_catalogue()
    lines = ["# The preferences", "", "`make docs` generates this page from the [catalogue](catalogue.md)."]
    for level in LEVELS:
        lines += ["", f"## {level.title()} level: {len(catalogue.preferences_of(level))}", ""]
        lines += ["| topic | label | meaning |", "|---|---|---|"]
        for topic in catalogue.topics_of(level):
            for preference in topic.preferences:
                heading = topic.name if preference is topic.preferences[0] else ""
                lines.append(f"| {heading} | `{preference.label}` | {preference.description} |")
    return "\n".join(lines) + "\n"


def card() -> str:
    """The card travels without the docs, so it cannot link to the schema."""
    [schema] = SCHEMA.findall((ROOT / "docs" / "dataset.md").read_text(encoding="utf-8"))
    return SCHEMA.sub(lambda _: schema, (ROOT / "dataset_card.md").read_text(encoding="utf-8"))


if __name__ == "__main__":
    (ROOT / "docs" / "preferences.md").write_text(page(), encoding="utf-8")
    (ROOT / "dataset_card.md").write_text(card(), encoding="utf-8")
