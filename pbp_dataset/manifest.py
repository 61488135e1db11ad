"""What a built dataset says of itself.

It stands in the YAML header of the folder's README, beside the list of files that `datasets` reads,
so that one rename switches every reader from an old build to a new one.
"""

from typing import Any

import yaml
from pydantic import BaseModel

from pbp_core.errors import UserError

FORMAT = 1
README = "README.md"


class Manifest(BaseModel):
    format: int = FORMAT
    revision: int
    recipe: dict[str, int | None]
    catalogue: str
    fingerprints: dict[str, str]
    files: dict[str, dict[str, str]]

    @classmethod
    def from_readme(cls, text: str) -> "Manifest | None":
        """`None` if the README is not a PbP dataset's."""
        try:
            header = yaml.load(text.split("\n---", 1)[0], yaml.CSafeLoader) if text.startswith("---") else None
        except yaml.YAMLError:
            return None
        if not isinstance(header, dict) or not isinstance(header.get("pbp"), dict):
            return None
        if header["pbp"].get("format") != FORMAT:
            raise UserError(
                f"This dataset has format {header['pbp'].get('format')}, which needs a newer PbP. Upgrade it."
            )
        files = {
            config["config_name"]: {file["split"]: file["path"] for file in config["data_files"]}
            for config in header["configs"]
        }
        return cls(files=files, **header["pbp"])

    def header(self) -> dict[str, Any]:
        configs = [
            {"config_name": config, "data_files": [{"split": split, "path": path} for split, path in splits.items()]}
            for config, splits in self.files.items()
        ]
        return {"configs": configs, "pbp": self.model_dump(exclude={"files"})}

    @property
    def paths(self) -> set[str]:
        return {self.catalogue, *(path for splits in self.files.values() for path in splits.values())}
