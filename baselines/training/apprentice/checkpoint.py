"""A saved apprentice: `config.json`, and a file for each network of each config, as in `option/planner.safetensors`."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeVar

from huggingface_hub import snapshot_download
from pydantic import Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError
from safetensors import SafetensorError

from baselines.training.apprentice.layers import Network
from pbp_core import Modality, Sampling, UserError, write_bytes

FORMAT = 2  # raise it whenever a network or its symbols change
CONFIG_FILE = "config.json"
Dtype = Literal["float32", "bfloat16", "float16"]
Size = Annotated[int, Field(ge=64, le=2048)]
FrameCount = Annotated[int, Field(ge=2, le=64)]
Part = TypeVar("Part", bound=Network)


@dataclass(frozen=True)
class ApprenticeConfig:
    """All that is chosen before training."""

    modality: Modality = "video"
    encoder: str = "microsoft/resnet-18"
    sampling: Sampling = "even"
    frames: FrameCount = 8
    size: Size = 128
    watching_epochs: PositiveInt = 60
    planning_epochs: PositiveInt = 4
    examples: PositiveInt | None = None
    seed: NonNegativeInt = 0
    dtype: Dtype = "float32"  # the encoder's


class _Config(NamedTuple):
    """The content of `config.json`."""

    format: int
    design: ApprenticeConfig


@dataclass(frozen=True)
class Checkpoint:
    """A folder of weights. `name` is what the user called it."""

    name: str
    folder: Path

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """`name` is a folder or a Hub id."""
        if Path(name).expanduser().is_dir():
            return cls(name, Path(name).expanduser().absolute())
        try:
            return cls(name, Path(snapshot_download(name, allow_patterns=[CONFIG_FILE, "*/*.safetensors"])))
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0].rstrip(".")
            raise UserError(f"Cannot load {name}: {cause}. Name a folder or a Hub id with --model.") from None

    def design(self) -> ApprenticeConfig:
        return self._config().design

    def format(self) -> int:
        return self._config().format

    def _config(self) -> _Config:
        try:
            content = json.loads((self.folder / CONFIG_FILE).read_bytes())
            if content["apprentice_format"] not in range(1, FORMAT + 1):
                cause = f"{self.name} is an apprentice of format {content['apprentice_format']}, not {FORMAT}"
                raise UserError(f"{cause}. Upgrade PbP.")
            return _Config(
                content["apprentice_format"], TypeAdapter(ApprenticeConfig).validate_python(content["design"])
            )
        except (OSError, json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, ValidationError):
            cause = f"{self.name} has no {CONFIG_FILE} of an apprentice"
            raise UserError(f"{cause}. Name a folder that `--set save` made, or a new one to save in.") from None

    def checksum(self) -> str:
        """Returns the checksum of all its weights."""
        checksums = [
            hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(self.folder.glob("*/*.safetensors"))
        ]
        return hashlib.sha256("".join(checksums).encode()).hexdigest()[:16]

    def config_with(self, part: type[Network]) -> str | None:
        """Returns a config for which it has this network."""
        return min((path.parent.name for path in self.folder.glob(f"*/{part.stored_name}.safetensors")), default=None)

    def load(self, config: str, part: type[Part]) -> Part:
        path = self._path(config, part)
        if not path.is_file():
            cause = f"{self.name} has no {path.stem} for {config}, which this setting needs"
            raise UserError(f"{cause}. Leave out --model to train one.")
        try:
            return part.load(path)
        except SafetensorError:
            raise UserError(f"{path} is damaged. Save or download it again.") from None

    def require_room_for(self, design: ApprenticeConfig, format_: int) -> None:
        """More networks may join those of the same design and format. Nothing else is written over."""
        is_free = not self.folder.exists() or (self.folder.is_dir() and not any(self.folder.glob("[!.]*")))
        if not is_free and self._config() != (format_, design):
            raise UserError(
                f"{self.name} holds an apprentice with other options, or of another format. Save in another folder."
            )

    def save(
        self, design: ApprenticeConfig, format_: int, networks: Mapping[str, Mapping[type[Network], Network]]
    ) -> None:
        """`networks` are by config."""
        self.require_room_for(design, format_)
        content = {"apprentice_format": format_, "design": asdict(design)}
        write_bytes(self.folder / CONFIG_FILE, f"{json.dumps(content, indent=2)}\n".encode())
        for config, parts in networks.items():
            for part, network in parts.items():
                network.save(self._path(config, part))

    def _path(self, config: str, part: type[Network]) -> Path:
        return self.folder / config / f"{part.stored_name}.safetensors"
