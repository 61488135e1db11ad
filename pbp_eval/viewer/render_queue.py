"""Deciding which video is drawn now: that of the page in front, and none that no page asks for any more."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Condition, Event, Thread
from time import monotonic
from typing import TYPE_CHECKING, Any

from pbp_core.support.errors import UserError

if TYPE_CHECKING:
    from generation.rendering.renderer import Watcher

# A page asks again as soon as it is answered. One that is silent for this long has been left.
PATIENCE_SECONDS = 3.0
# How long an answer is held back, in case the video is nearly done.
ANSWER_SECONDS = 0.25

# It draws a video and returns what a player needs to know of it.
Work = Callable[["Watcher"], dict[str, Any]]


class _DroppedError(Exception):
    """Raised inside work that nobody waits for."""


@dataclass(eq=False)
class _Job:
    """One video in the making. Of the pages that ask for it, `seen` says when the user last turned to one."""

    seen: float
    asked_at: float
    share: float = 0.0
    result: dict[str, Any] = field(default_factory=dict)
    error: str = ""
    ended: Event = field(default_factory=Event)


class RenderQueue:
    """The videos that pages wait for. Each has a thread, which stops between frames while another is in front."""

    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self._patience = patience
        self._jobs: dict[Hashable, _Job] = {}
        self._changed = Condition()
        self._is_closed = False

    def ask(self, key: Hashable, work: Work, seen: float) -> dict[str, Any]:
        """The result of `work` or, while there is none, its `progress` and whether it is `waiting` for another's."""
        job = self._start_or_renew(key, work, seen)
        if not job.ended.wait(ANSWER_SECONDS):
            with self._changed:
                return {"progress": job.share, "waiting": self._front() not in (job, None)}
        with self._changed:
            # The next request starts afresh, so a failure can be tried again.
            if self._jobs.get(key) is job:
                del self._jobs[key]
        if job.error:
            raise UserError(job.error)
        return job.result

    def close(self, seconds: float) -> None:
        """Drop all work, and give any that is writing its file this long to finish."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: all(job.ended.is_set() for job in self._jobs.values()), seconds)

    def _start_or_renew(self, key: Hashable, work: Work, seen: float) -> _Job:
        with self._changed:
            job = self._jobs.get(key)
            if job is None or (job.ended.is_set() and not self._is_wanted(job)):
                job = self._jobs[key] = _Job(seen, monotonic())
                Thread(target=self._run, args=(key, job, work), daemon=True).start()
            job.seen = max(job.seen, seen)
            job.asked_at = monotonic()
            self._changed.notify_all()
            return job

    def _run(self, key: Hashable, job: _Job, work: Work) -> None:
        def watch(share: float) -> None:
            job.share = share
            self._wait_for_turn(key, job)

        try:
            job.result = work(watch)
        except _DroppedError:
            job.error = "The viewer is stopping."  # only then does anybody still ask
        except UserError as error:
            job.error = str(error)
        except Exception as error:  # one recording's failure, as in a batch
            job.error = f"This video could not be rendered ({type(error).__name__}: {error})."
        with self._changed:
            job.ended.set()
            self._changed.notify_all()

    def _wait_for_turn(self, key: Hashable, job: _Job) -> None:
        with self._changed:
            while self._is_wanted(job) and self._front() is not job:
                self._changed.wait(ANSWER_SECONDS)
            if not self._is_wanted(job):
                del self._jobs[key]
                raise _DroppedError

    def _is_wanted(self, job: _Job) -> bool:
        return not self._is_closed and monotonic() - job.asked_at < self._patience

    def _front(self) -> _Job | None:
        """Of one page's jobs, the latest."""
        open_jobs = [job for job in reversed(self._jobs.values()) if self._is_wanted(job) and not job.ended.is_set()]
        return max(open_jobs, key=lambda job: job.seen, default=None)
