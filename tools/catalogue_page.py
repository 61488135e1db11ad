"""Write docs/preferences.md from the catalogue."""

from pathlib import Path

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.preferences.topics import LEVELS


def page() -> str:
    catalogue = default_catalogue()
    lines = ["# The preferences", "", "`make docs` generates this page from the [catalogue](catalogue.md)."]
    for level in LEVELS:
        lines += ["", f"## {level.title()} level: {len(catalogue.preferences_of(level))}", ""]
        lines += ["| topic | label | meaning |", "|---|---|---|"]
        for topic in catalogue.topics_of(level):
            for index, preference in enumerate(topic.preferences):
                lines.append(f"| {'' if index else topic.name} | `{preference.label}` | {preference.description} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (Path(__file__).parent.parent / "docs" / "preferences.md").write_text(page(), encoding="utf-8")
