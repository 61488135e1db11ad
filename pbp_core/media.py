"""What a recording's pixels are like, and where they lie, relative to the dataset's root."""

SIZE = 512
VIEWS = ("ego", "third", "map")
FRAME_RATES = (8, 30)
FPS = 8
BACKEND = "embedded"
# Each with its renderer version. Raise that whenever the same recording comes to look or move differently.
BACKENDS = {BACKEND: 1}
RENDER_FORMAT = 1


def video_path(recording_id: str, view: str = "ego", backend: str = BACKEND, fps: int = FPS) -> str:
    return f"{_stem(recording_id, backend, fps)}.{view}.mp4"


def annotations_path(recording_id: str, backend: str = BACKEND, fps: int = FPS) -> str:
    return f"{_stem(recording_id, backend, fps)}.parquet"


def _stem(recording_id: str, backend: str, fps: int) -> str:
    # The Hub allows 10,000 files a folder, hence the level of folders named by the id's first two digits.
    return f"videos/{backend}/{fps}fps/{recording_id[:2]}/{recording_id}"
