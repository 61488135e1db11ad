"""A person's words as evidence: what they answered, and what they said of the apprentice's own plans."""

import re
from collections.abc import Iterator, Sequence

from baselines.training.apprentice.habits.beliefs import Belief, one_of
from baselines.training.apprentice.habits.notes import notes_on
from baselines.training.apprentice.habits.requests import Job, RequestReader
from baselines.training.apprentice.habits.topics import Topic, Topics, split_plan
from baselines.training.apprentice.scene import read_state
from baselines.training.apprentice.symbols import words_of
from pbp_core import Feedback, Observation, kind_of

_WISHES_STATED = re.compile(r"[^:]*: (.+)\.")


def ways_told(answers: Sequence[tuple[str, str]], jobs: Sequence[Job], topics: Topics) -> dict[str, str]:
    """Returns the ways that the answers state, by the name of the topic."""
    statements = filter(None, (_WISHES_STATED.fullmatch(answer) for _, answer in answers))
    told = (topics.read(label, [job.topic for job in jobs]) for it in statements for label in it[1].split("; "))
    return {topic.name: way for topic, way in told}


def beliefs_in(feedback: Feedback, reader: RequestReader) -> Iterator[Belief]:
    """Yields a belief about each job, as if the person had been seen to do it: the way that they would have chosen."""
    jobs = reader.jobs(feedback.instruction)
    told = ways_told(feedback.answers, jobs, reader.topics)
    undone, wrong = ({topic.name for topic in reader.topics_of(it)} for it in (feedback.undone, feedback.wrong))
    guessed = [job for job in jobs if job.topic.name not in undone.union(told)]
    for job, part in zip(jobs, split_plan(feedback.actions, [job.topic for job in jobs]), strict=True):
        topic = job.topic
        if topic.name in told:
            yield one_of({told[topic.name]: 1.0}, topic)
        elif job in guessed and not (feedback.shown and topic.name in wrong):  # or else its recording follows
            blame = float(topic.name in wrong) if wrong else feedback.anything_wrong / len(guessed)
            yield one_of(_unless_wrong(notes_on(part)[topic.note], blame, topic), topic)


def _unless_wrong(way: str, blame: float, topic: Topic) -> dict[str, float]:
    others = sorted(set(topic.ways.values()) - {way})
    return {way: 1 - blame} | {other: blame / len(others) for other in others}


def question_about(job: Job, row: Observation) -> str:
    """Returns a question about the thing that the job most plainly concerns."""
    things, _ = read_state(row.scene_description or "")

    def concern(name: str) -> tuple[bool, bool, bool, float]:
        kind, share = kind_of(name), job.topic.share_with(kind_of(name))
        is_named = share > 0 and set(words_of(kind)) <= set(words_of(job.words))
        return kind in job.topic.things, share > 0 and things[name].role == "object", is_named, share

    return f"ask about {max(things, key=concern)}"
