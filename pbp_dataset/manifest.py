"""What a built dataset says of itself.

It stands in the YAML header of the folder's README, beside the list of files that `datasets` reads,
so that one rename switches every reader from an old build to a new one.
"""

from typing import Annotated, Any

import yaml
from pydantic import BaseModel, Field, ValidationError

from pbp_core.support.errors import UserError
from pbp_core.support.layout import TABLES

FORMAT = 1
README = "README.md"
# A card may come from anyone, and these are read, written, deleted and uploaded.
_Word = Annotated[str, Field(pattern=r"^\w+$")]
_File = Annotated[str, Field(pattern=rf"^{TABLES}/(\w+/)?\w[\w.-]*$")]


def table_path(config: str, split: str, fingerprint: str) -> str:
    """`datasets` keys its cache on file names, not content, so the names carry the fingerprint."""
    return f"{TABLES}/{config}/{split}-{fingerprint}.parquet"


class Manifest(BaseModel):
    format: int = FORMAT
    revision: int
    recipe: dict[str, int | None]
    catalogue: _File
    fingerprints: dict[_Word, _Word]
    files: dict[_Word, dict[_Word, _File]]
    custom: bool = False  # whether the catalogue is a user's
    renders: _File | None = None  # on the Hub, the index of what the archives hold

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
        try:
            files = {
                config["config_name"]: {file["split"]: file["path"] for file in config["data_files"]}
                for config in header["configs"]
            }
            return cls(files=files, **header["pbp"])
        except (KeyError, TypeError, ValidationError):
            raise UserError(
                f"The header of this dataset's {README} was altered. Restore it, or delete it and build."
            ) from None

    def header(self) -> dict[str, Any]:
        configs = [
            {"config_name": config, "data_files": [{"split": split, "path": path} for split, path in splits.items()]}
            for config, splits in self.files.items()
        ]
        unset = [name for name in ("custom", "renders") if not getattr(self, name)]
        return {"configs": configs, "pbp": self.model_dump(exclude={"files", *unset})}

    @property
    def paths(self) -> set[str]:
        tables = (path for splits in self.files.values() for path in splits.values())
        return {self.catalogue, *tables, *filter(None, [self.renders])}
