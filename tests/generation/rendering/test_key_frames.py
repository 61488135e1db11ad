from itertools import combinations
from random import Random

import numpy as np
import pytest

from generation.recording import record
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from generation.rendering.embedded.visibility import missed_by_key_frames
from generation.setup.hosts import hosts_of
from generation.setup.props import set_up
from pbp_core.preferences.topics import LEVELS
from pbp_dataset.reader import DatasetReader

SCENES = ("Rs_int", "Beechwood_0_int", "Merom_1_int", "house_single_floor", "restaurant_diner", "office_large")


@pytest.fixture(scope="module")
def pool(default):
    """In random order, since ids are hashes."""
    return sorted(DatasetReader.open(default).rows("pool", "main"), key=lambda row: row["id"])


def sample(rows, level, count):
    return sorted([row for row in rows if row["level"] == level][:count], key=lambda row: row["scene"])


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS)
def test_eight_key_frames_show_every_chore_and_destination(pool, level):
    rows = sample([row for row in pool if row["scene"] in SCENES], level, 20)
    missed = {row["id"]: missed_by_key_frames(row, EpisodeRenderer(row, 8)) for row in rows}
    assert len(rows) == 20
    assert sum(map(bool, missed.values())) <= 1, {name: what for name, what in missed.items() if what}


@pytest.mark.slow
def test_the_audit_misses_what_evenly_spaced_frames_miss(pool, monkeypatch):
    monkeypatch.setattr(
        EpisodeRenderer, "key_frames", lambda episode, count: np.linspace(0, len(episode) - 1, count, dtype=int)
    )
    rows = sample([row for row in pool if row["scene"] == "Rs_int"], "sequence", 10)
    assert sum(bool(missed_by_key_frames(row, EpisodeRenderer(row, 8))) for row in rows) > 5


@pytest.mark.slow
@pytest.mark.parametrize("cooker", ["oven", "microwave"])
def test_cooking_is_seen_through_the_closed_door(pool, cooker):
    episode = EpisodeRenderer(next(row for row in pool if row["preference"] == f"cook potato in {cooker}"), 8)
    (index,) = episode.key_frames(1)
    now = episode.moment(index)
    assert episode.plan[now.step].verb == "cook"
    assert not any(opening for name, opening in now.state.doors.items() if name.startswith(cooker))
    assert episode.pixels_of(index, ["potato_1"], 224)["potato_1"] > 300


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 8, 500])
def test_there_are_exactly_as_many_as_were_asked_for_in_order(pool, count):
    episode = EpisodeRenderer(sample(pool, "action", 1)[0], 8)
    frames = episode.key_frames(count)
    assert frames == sorted(frames)
    assert len(frames) == count
    assert len(set(frames) & set(range(len(episode)))) == min(count, len(episode))


@pytest.mark.slow
def test_the_first_key_frames_of_rivals_from_one_start_differ(catalogue):
    """Rivals that differ only in an amount or a look are seen from one place, so only that can differ."""
    for topic in catalogue.topics_of("action"):
        rng, host = Random(0), max(hosts_of(catalogue, topic), key=lambda host: len(host.rivals))
        setup = set_up(host.topic_scene, rng)
        world = setup.arrange(rng)
        pictures = {}
        for rival in host.rivals:
            episode = EpisodeRenderer(record(setup, world, rival, rng).as_row(), 8)
            pictures[rival.label] = next(episode.frames(episode.key_frames(1), "ego", 224)).astype(int)
        for first, second in combinations(pictures, 2):
            assert (np.abs(pictures[first] - pictures[second]).max(axis=2) > 30).sum() > 200, (first, second)
