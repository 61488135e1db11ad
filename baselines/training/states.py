"""Keeping the state of training after each epoch, so that it resumes, and other splits reuse it."""

import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pbp_core import UserError


@dataclass(frozen=True)
class TrainingStates:
    """A folder that holds what `accelerator` has prepared, as of the last finished epoch."""

    accelerator: Any
    folder: Path

    def restore(self) -> int:
        """Loads the latest state, if there is one, and returns how many epochs it has had."""
        epochs = max(self._saved_epochs(), default=0)
        if epochs:
            self.accelerator.load_state(self._folder_of(epochs))
        return epochs

    def save(self, epochs_done: int) -> None:
        temporary = self.folder / f".partial-{uuid.uuid4().hex}"
        try:
            self.accelerator.save_state(temporary)
            temporary.rename(self._folder_of(epochs_done))
        except OSError as error:
            if epochs_done not in self._saved_epochs():  # otherwise another run was there first
                raise UserError(f"Cannot write in {self.folder}: {error.strerror}. Make room there.") from None
        finally:
            shutil.rmtree(temporary, ignore_errors=True)
        for epoch in self._saved_epochs():
            if epoch < epochs_done:
                shutil.rmtree(self._folder_of(epoch), ignore_errors=True)

    def _folder_of(self, epoch: int) -> Path:
        return self.folder / f"epoch-{epoch}"

    def _saved_epochs(self) -> list[int]:
        return [int(path.name.removeprefix("epoch-")) for path in self.folder.glob("epoch-*")]
