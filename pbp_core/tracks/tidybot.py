"""TidyBot's scenarios: real people's preferences for putting things away."""

from pbp_core.tracks.base import Track

TIDYBOT = Track(
    name="tidybot",
    splits={"tidybot": ("test",)},
    settings=("end-to-end", "two-stage-blind", "two-stage-gt"),
    has_labels=False,
    has_video=False,
    step_limits={"tidybot": 300},
    imported=True,
    own_measures={"preference_progress": "TidyBot. Objects placed as the person wanted (%)"},
    recognises=lambda row, task: bool(task.names),
)
