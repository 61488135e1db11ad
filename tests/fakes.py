"""Stand-ins for pixels and for a model, for tests that are about neither."""

from dataclasses import dataclass

import numpy as np

import pbp_eval
from pbp_core import Demonstration


@dataclass(frozen=True)
class PlainFootage:
    """A video of one colour."""

    colour: object = 0
    id = "plain"

    def frames(self, count, view, *, size, **_):
        return np.full((count, size, size, 3), self.colour, np.uint8)

    def frames_key(self, count, sampling):
        return repr(self.colour)


def plain_video(colour, label=None, occasion=None):
    return Demonstration(None, None, label, occasion, link=PlainFootage(colour))


class Parrot(pbp_eval.Model):
    """It always says `text`, for ten tokens in and two out, and keeps its requests."""

    def __init__(self, text="wait 5", **options):
        super().__init__("parrot", **options)
        self.text, self.requests = text, []

    @property
    def settings(self):
        return {"checkpoint": self.name, **self.reply_options}

    def complete(self, request):
        self.requests.append(request)
        return pbp_eval.Reply(self.text, {"prompt_tokens": 10, "completion_tokens": 2})
