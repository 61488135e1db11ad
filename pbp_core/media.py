"""Where a recording's pixels lie, relative to the dataset's root."""


def video_path(recording_id: str) -> str:
    # The Hub allows 10,000 files a folder, hence the level of folders named by the id's first two digits.
    return f"videos/embedded/8fps/{recording_id[:2]}/{recording_id}.ego.mp4"
