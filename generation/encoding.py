"""H.264 that plays in a browser."""

import io
import json
from collections.abc import Iterable, Mapping

import av
import numpy as np
from numpy.typing import NDArray

from pbp_core.media import SIZE

# Key frames closer than this barely speed up sampling, and cost much space.
KEY_FRAME_EVERY = 64
X264 = {"preset": "superfast", "crf": "26", "g": str(KEY_FRAME_EVERY), "threads": "1"}
_BT601 = 6  # what the conversion from RGB uses; untagged, players guess


class EncodingError(Exception):
    """The video that was written does not read back whole."""


def encode(frames: Iterable[NDArray[np.uint8]], fps: int, provenance: Mapping[str, object]) -> bytes:
    """An MP4 of RGBA `frames`, with `provenance` as JSON in its comment."""
    file, count = io.BytesIO(), 0
    with av.open(file, "w", format="mp4") as container:
        container.metadata["comment"] = json.dumps(provenance)
        stream = container.add_stream("libx264", fps, X264)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = SIZE, SIZE, "yuv420p"
        stream.codec_context.colorspace = _BT601
        converter, last = av.video.reformatter.VideoReformatter(), None
        for count, pixels in enumerate(frames, 1):
            if pixels is not last:
                last, picture = (
                    pixels,
                    converter.reformat(av.VideoFrame.from_numpy_buffer(pixels, "rgba"), format="yuv420p"),
                )
            picture.pts = count - 1
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    if (found := frame_count(file.getvalue())) != count:
        raise EncodingError(f"{count} frames were written, but {found} read back")
    return file.getvalue()


def frame_count(video: bytes) -> int:
    # Imported late and opened for each call: decord crashes if it precedes torch on CUDA, or outlives a fork.
    import decord

    return len(decord.VideoReader(io.BytesIO(video), num_threads=1))
