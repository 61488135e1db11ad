"""H.264 that plays in a browser."""

import io
import json
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from generation.rendering.frame_source import Pixels
from generation.rendering.renderer import render_extra
from pbp_core.support.media import SIZE

# Key frames closer than this barely speed up sampling, and cost much space.
KEY_FRAME_EVERY = 64
X264 = {
    "preset": "ultrafast",
    "qp": "25",  # a constant quantiser needs no look-ahead, which would double the time
    "x264-params": "cabac=1:deblock=0,0",  # the preset drops these two, which save much space for their time
    "g": str(KEY_FRAME_EVERY),
    "threads": "1",
}
_BT601 = 6  # what the conversion from RGB uses; untagged, players guess


class Encoder:
    """An MP4 in memory, with `provenance` as JSON in its comment."""

    def __init__(self, fps: int, provenance: Mapping[str, object]) -> None:
        with render_extra():
            import av

        self._file = io.BytesIO()
        self._count = 0
        self._container = av.open(self._file, "w", format="mp4")
        self._container.metadata["comment"] = json.dumps(provenance)
        stream = self._container.add_stream("libx264", fps, X264)
        assert isinstance(stream, av.VideoStream)
        stream.width = stream.height = SIZE
        stream.pix_fmt = "yuv420p"
        stream.codec_context.colorspace = _BT601
        self._stream = stream
        self._converter = av.video.reformatter.VideoReformatter()
        self._last_pixels: Pixels | None = None

    def add(self, pixels: Pixels) -> None:
        """RGBA. The same array again is not converted again."""
        import av

        if pixels is not self._last_pixels:
            frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
            # The size stays, so only the colour planes are resampled, and the cheapest way does not show.
            self._picture = self._converter.reformat(frame, format="yuv420p", interpolation="POINT", threads=1)
            self._last_pixels = pixels
        self._picture.pts = self._count
        self._container.mux(self._stream.encode(self._picture))
        self._count += 1

    def finish(self) -> bytes:
        self._container.mux(self._stream.encode(None))  # the frames that the codec still holds
        self._container.close()
        video = self._file.getvalue()
        found = len(reader(io.BytesIO(video)))
        if found != self._count:
            raise RuntimeError(f"{self._count} frames were written, but {found} read back")
        return video


def encode(frames: Iterable[Pixels], fps: int, provenance: Mapping[str, object]) -> bytes:
    encoder = Encoder(fps, provenance)
    for pixels in frames:
        encoder.add(pixels)
    return encoder.finish()


def reader(video: BinaryIO) -> Any:
    """A `decord.VideoReader`."""
    # Imported late and opened for each call: decord crashes if it precedes torch on CUDA, or outlives a fork.
    with render_extra():
        import decord

    return decord.VideoReader(video, num_threads=1)
