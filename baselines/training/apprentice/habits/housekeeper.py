"""The networks for a person with many habits, joined."""

from collections.abc import Sequence
from dataclasses import dataclass

from baselines.training.apprentice.features import StepEncoder
from baselines.training.apprentice.habits.beliefs import History
from baselines.training.apprentice.habits.feedback import beliefs_in, question_about, ways_told
from baselines.training.apprentice.habits.inferrer import HabitInferrer
from baselines.training.apprentice.habits.planner import JobPlanner, Wish
from baselines.training.apprentice.habits.requests import RequestReader
from baselines.training.apprentice.habits.watcher import WayWatcher
from baselines.training.apprentice.habits.wishes import beliefs_about, inferred_wishes
from pbp_core import Demonstration, Feedback, Observation

SURE_ENOUGH = 0.6  # not to ask


@dataclass(frozen=True)
class Housekeeper:
    """A text agent has no `watcher`."""

    encoder: StepEncoder
    reader: RequestReader
    inferrer: HabitInferrer
    planner: JobPlanner
    watcher: WayWatcher | None = None

    def plan(self, row: Observation, history: History) -> list[str] | str:
        """Returns a plan or, where the person may still be asked and a wish is in doubt, a question."""
        jobs = self.reader.jobs(row.instruction or "", row.scene_description)
        told = ways_told(row.answers, jobs, self.reader.topics)
        wishes, doubts = [], {}
        for (job, ways), chance in inferred_wishes(row, history, jobs, self.reader, self.inferrer):
            wishes.append(Wish(job, dict.fromkeys(ways, told[job.topic.name]) if job.topic.name in told else ways))
            if row.questions_left and chance < SURE_ENOUGH and job.topic.name not in told:
                doubts[question_about(job, row)] = chance
        unasked = [question for question in doubts if question not in dict(row.answers)]
        return min(unasked, key=doubts.__getitem__) if unasked else self.planner.fulfil(row, wishes)

    def history(self, events: Sequence[Feedback | Demonstration]) -> History:
        recordings = [event for event in events if isinstance(event, Demonstration)]
        seen = iter(beliefs_about(recordings, self.reader, self.watcher, self.encoder))
        return [
            (event.occasion or "", belief)
            for event in events
            for belief in (beliefs_in(event, self.reader) if isinstance(event, Feedback) else [next(seen)])
        ]
