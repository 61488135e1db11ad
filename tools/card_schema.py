"""Copy the manual's schema into the card, which travels without the manual: python tools/card_schema.py"""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
SCHEMA = re.compile(r"<!-- schema -->.*<!-- /schema -->", re.DOTALL)


def card() -> str:
    """Returns the card with the manual's schema in place of its own."""
    [schema] = SCHEMA.findall((ROOT / "docs/reference/dataset.md").read_text(encoding="utf-8"))
    return SCHEMA.sub(lambda _: schema, (ROOT / "dataset_card.md").read_text(encoding="utf-8"))


if __name__ == "__main__":
    (ROOT / "dataset_card.md").write_text(card(), encoding="utf-8")
