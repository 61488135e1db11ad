"""What cheap rules and classifiers score on the household track, if they plan perfectly.

python benchmarks/shortcuts.py [--split validation] [--data DIR]
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

import typer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from pbp_core.preferences.topics import Preference, Topic
from pbp_core.rows import Row
from pbp_core.tracks.household import pair_of
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.history import History
from pbp_core.tracks.household.occasions import OCCASIONS, Occasion, likeness
from pbp_dataset.reader import DatasetReader
from pbp_eval.tracks.household.agents import Heuristic, siblings_manner

OFTEN = 7  # showings: the least that a change takes

Rule = Callable[[Topic, History, Occasion], Way | None]
# It gives a label for each wish of each row.
Guesser = Callable[[Sequence[Row]], list[list[str]]]


def on_ways(choose: Callable[[list[Preference]], Preference]) -> Rule:
    def rule(topic: Topic, history: History, now: Occasion) -> Way | None:
        ways = [sighting.main_way for sighting in history.sightings(topic)]
        return Way(choose(ways)) if ways else None

    return rule


def commonest(ways: Sequence[Preference]) -> Preference:
    return max(reversed(ways), key=ways.count)


def on_the_most_similar_occasion(topic: Topic, history: History, now: Occasion) -> Way | None:
    sightings = sorted(history.sightings(topic), key=lambda sighting: likeness(sighting.occasion, now))
    return Way(sightings[-1].main_way) if sightings else None


def latest_for_each_object(topic: Topic, history: History, now: Occasion) -> Way | None:
    places = {kind: way for sighting in history.sightings(topic) for kind, way in sighting.done.items()}
    for odd_one, exception in places.items():
        rest = {way for kind, way in places.items() if kind != odd_one}
        if len(places) > 2 and len(rest) == 1 and exception not in rest:
            return Way(rest.pop(), odd_one, exception)
    return history.latest(topic)


RULES: dict[str, Rule] = {
    "latest": lambda topic, history, now: history.latest(topic),
    "majority": lambda topic, history, now: history.most_frequent(topic),
    "the earliest way": on_ways(lambda ways: ways[0]),
    "the rarest way": on_ways(lambda ways: min(reversed(ways), key=ways.count)),
    "a vote of the last three": on_ways(lambda ways: commonest(ways[-3:])),
    "a vote of the last five": on_ways(lambda ways: commonest(ways[-5:])),
    "latest if the topic is frequent, else majority": on_ways(
        lambda ways: ways[-1] if len(ways) >= OFTEN else commonest(ways)
    ),
    "the way on the most similar occasion": on_the_most_similar_occasion,
    "latest, for each kind of object": latest_for_each_object,
    "majority, or else the siblings' manner": lambda topic, history, now: (
        history.most_frequent(topic) or siblings_manner(history, topic)
    ),
    "heuristic: these stacked": Heuristic(household_catalogue().catalogue).believed,
}


def by_rule(rule: Rule) -> Guesser:
    def labels(row: Row) -> list[str]:
        history = History(
            (shown["occasion"], shown["instruction"], shown["actions"]) for shown in row["demonstrations"]
        )
        topics = [household_catalogue().topics[wish["topic"]] for wish in row["wishes"]]
        ways = [rule(topic, history, OCCASIONS[row["occasion"]]) for topic in topics]
        return [way.label if way else "" for way in ways]

    return lambda rows: list(map(labels, rows))


def by_classifier(text_of: Callable[[Row], str], train: Sequence[Row]) -> Guesser:
    """A logistic regression for each topic, on TF-IDF of up to three words."""

    def guess(rows: Sequence[Row]) -> list[list[str]]:
        words = TfidfVectorizer(ngram_range=(1, 3), min_df=3, sublinear_tf=True)
        known = words.fit_transform(map(text_of, train))
        unknown = words.transform(map(text_of, rows))
        examples = defaultdict(dict[int, str])
        for number, row in enumerate(train):
            for wish in row["wishes"]:
                examples[wish["topic"]][number] = wish["preference"]
        guessed = {
            topic: LogisticRegression(C=100, max_iter=300)
            .fit(known[list(labels)], list(labels.values()))
            .predict(unknown)
            for topic, labels in examples.items()
        }
        return [
            [guessed[wish["topic"]][number] if wish["topic"] in guessed else "" for wish in row["wishes"]]
            for number, row in enumerate(rows)
        ]

    return guess


def request_and_scene(row: Row) -> str:
    return " ".join((row["occasion"], row["instruction"], row["scene_description"]))


def words_of_the_history(row: Row) -> str:
    steps = [step for shown in row["demonstrations"] for step in shown["actions"] if not step.startswith("move")]
    return re.sub(r"_\d+", "", " ".join(steps))


def shares(rows: Sequence[Row], guessed: Sequence[Sequence[str]]) -> tuple[float, float, float]:
    """Of wishes, of rows and of pairs."""
    met = [
        [label == wish["preference"] for label, wish in zip(labels, row["wishes"], strict=True)]
        for row, labels in zip(rows, guessed, strict=True)
    ]
    successes = Counter(pair_of(row) for row, of_row in zip(rows, met, strict=True) if all(of_row))
    pairs = list(successes.values()).count(2)
    return fmean(map(fmean, met)), fmean(map(all, met)), 2 * pairs / len(rows)


def main(split: str = "test", data: str = "pbp") -> None:
    dataset = DatasetReader.open(data)
    dataset.require_trainable("household")
    rows, train = list(dataset.rows("household", split)), list(dataset.rows("household", "train"))
    guessers = {name: by_rule(rule) for name, rule in RULES.items()}
    guessers["a classifier on request, occasion and scene"] = by_classifier(request_and_scene, train)
    guessers["a classifier on the history's word counts"] = by_classifier(words_of_the_history, train)
    print("| rule | wishes | rows | pairs |\n|---|---|---|---|")
    for name, guess in guessers.items():
        print(f"| {name} |", *(f"{100 * share:.1f} |" for share in shares(rows, guess(rows))), flush=True)


if __name__ == "__main__":
    typer.run(main)
