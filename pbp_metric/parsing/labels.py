"""Reading a reply as a label."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from pbp_metric.parsing.final_label import final_label, with_revisions_marked
from pbp_metric.parsing.markup import answer_as_markdown
from pbp_metric.parsing.mentions import MentionFinder, words_in
from pbp_metric.parsing.replies import visible_text


class LabelReader:
    """A reader of replies that choose among one set of labels."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = frozenset(labels)
        self._finder = MentionFinder((visible_text(label), label) for label in sorted(self.labels))

    def read(self, reply: str | None) -> str | None:
        """Returns `None` if the reply names no label, negates it, or names several with no final answer."""
        if reply is None or reply in self.labels:
            return reply
        text = with_revisions_marked(answer_as_markdown(visible_text(reply)))
        return final_label(*self._finder.find(words_in(text)))

    def exactly(self, text: str) -> str | None:
        """Returns the label that `text` spells, with nothing around it."""
        if text in self.labels:
            return text
        words, labels = self._finder.find(words_in(visible_text(text)))
        return labels[0] if words == "#" else None


@lru_cache(maxsize=64)
def reader_of(labels: frozenset[str]) -> LabelReader:
    return LabelReader(labels)


def confusable(labels: Collection[str]) -> Iterator[tuple[str, str | None]]:
    """Yields each label that a plain reply would not be read as, with what it would be read as."""
    reader = reader_of(frozenset(labels))
    return ((label, read) for label in labels if (read := reader.read(f"{label}.")) != label)
