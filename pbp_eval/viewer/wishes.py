"""How a plan fared with one wish. A row with one preference has that as its only wish."""

from dataclasses import dataclass

from pbp_core.tasks.task import Outcome, Task, Wish
from pbp_core.tasks.wording import missed_in_words


@dataclass(frozen=True)
class WishReview:
    """One wish, judged where a plan ends or fails."""

    wish: Wish
    task: Task
    outcome: Outcome

    @property
    def holds(self) -> bool:
        return self.outcome.holds(self.wish)

    @property
    def conditions_met(self) -> str:
        met = self.outcome.met[self._own_way]
        return f"{met.count(True)} of {len(met)}"

    @property
    def missed(self) -> list[str]:
        conditions = zip(self.task.rivals[self._own_way], self.outcome.met[self._own_way], strict=True)
        return [missed_in_words(condition, self.outcome.world) for condition, is_met in conditions if not is_met]

    @property
    def followed(self) -> list[str]:
        """The rivals whose conditions all hold, unless the wish does too."""
        if self.holds:
            return []
        return [label for label in self.wish.rivals if all(self.outcome.met[label])]

    @property
    def approached(self) -> str | None:
        """If the plan follows no rival: the one that it is closest to, unless another or the wish is as close."""
        if self.holds or self.followed:
            return None
        most = max(map(self.outcome.progress, self.wish.rivals))
        closest = [label for label in self.wish.rivals if self.outcome.progress(label) == most]
        return closest[0] if len(closest) == 1 and closest[0] not in self.wish.met_by else None

    @property
    def _own_way(self) -> str:
        return self.outcome.nearest_way(self.wish)
