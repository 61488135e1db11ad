"""A user's catalogue, from its file to a build."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from generation.custom.reading import read_catalogue
from generation.custom.validation import check_recordable, require_sound
from generation.custom.vocabulary import check_vocabulary
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.user_yaml import Place
from pbp_core.world.preconditions import StepError


class CatalogueFile:
    """A user's catalogue, with the file that it came from.

    Making one finds every mistake that can be found without building.
    """

    def __init__(self, path: Path) -> None:
        self.place = Place(path)
        self.catalogue = read_catalogue(path)
        check_vocabulary(self.catalogue, self.place)
        check_recordable(self.catalogue, self.place)

    @contextmanager
    def blamed_for_errors(self) -> Iterator[None]:
        """Name the file in the message of whatever cannot be generated."""
        try:
            yield
        except (UserError, StepError) as error:
            raise self.place.error(str(error)) from None

    def require_sound(self, recordings: Sequence[Row]) -> None:
        require_sound(self.catalogue, recordings, self.place)
