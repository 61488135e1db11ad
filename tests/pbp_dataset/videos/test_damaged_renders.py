"""A damaged video or annotations file is never counted as rendered, and never handed over."""

import shutil
import sys
from random import Random
from unittest.mock import patch

import pytest
from support import pbp

import pbp_dataset
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_dataset import checksums
from pbp_dataset.videos.render_spec import RenderSpec


@pytest.fixture
def own(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "pbp")


@pytest.fixture
def unsealed(small, short, tmp_path):
    """With a render as the first release wrote it."""
    folder = shutil.copytree(small, tmp_path / "old", ignore=shutil.ignore_patterns("videos"))
    with patch("pbp_dataset.videos.render_spec.write_with_checksum", write_bytes):
        RenderSpec(folder, ["map"], "embedded", 8).render(short[0])
    return folder


def path_of(folder, row, kind):
    return folder / RenderFile(row["id"], kind, "embedded", 8).path


def hand_over(folder, row, kind):
    if kind == ANNOTATIONS:
        return pbp_dataset.annotations(row["id"], data=folder)
    return pbp_dataset.video(row["id"], kind, data=folder)


def flip(content, position, bit):
    changed = bytearray(content)
    changed[position] ^= 1 << bit
    return bytes(changed)


@pytest.mark.parametrize("kind", ["map", ANNOTATIONS])
def test_no_flipped_bit_or_truncation_is_handed_over(own, short, kind):
    path, rng = path_of(own, short[0], kind), Random(0)
    sound = path.read_bytes()
    seal = sound.index(b"freepbp-sha256") - 4
    positions = [*rng.sample(range(len(sound)), 30), *range(seal, seal + 24), *range(-8, 0)]
    damaged = [flip(sound, position, rng.randrange(8)) for position in positions]
    for content in *damaged, sound[:-1], sound[:-70], sound[: len(sound) // 2], b"":
        path.write_bytes(content)
        with pytest.raises(UserError, match=f"{path.name} is truncated or damaged"):
            hand_over(own, short[0], kind)


@pytest.mark.parametrize("kind", ["map", ANNOTATIONS])
@pytest.mark.parametrize("build", ["own", "unsealed"])
def test_render_names_a_damaged_file_and_draws_it_again(request, build, short, kind):
    folder = request.getfixturevalue(build)
    path = path_of(folder, short[0], kind)
    sound = path.read_bytes()
    path.write_bytes(flip(sound, len(sound) // 2, 0) if build == "own" else sound[:-200])
    result = pbp("render", short[0]["id"], "--views", "map", "--data", folder)
    assert result.exit_code == 0
    assert f"{path} is truncated or damaged, so it is rendered again." in result.stderr.splitlines()
    assert b"pbp-sha256:" in path.read_bytes()
    assert checksums.is_intact(path)
    hand_over(folder, short[0], kind)


def test_another_recordings_video_is_neither_counted_nor_deleted(own, short):
    path, other = (path_of(own, row, "map") for row in short[:2])
    shutil.copy(other, path)
    result = pbp("render", short[0]["id"], "--data", own)
    assert (result.exit_code, f"{path} was made as" in result.stderr) == (1, True)
    assert path.read_bytes() == other.read_bytes()
    with pytest.raises(UserError, match="was made as"):
        hand_over(own, short[0], "map")


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "least_named"), [("map", 45), (ANNOTATIONS, 20)])
def test_a_flipped_bit_in_an_unsealed_file_raises_nothing_but_its_name(unsealed, short, kind, least_named):
    path, rng, messages = path_of(unsealed, short[0], kind), Random(0), []
    sound = path.read_bytes()
    for _ in range(60):
        path.write_bytes(flip(sound, rng.randrange(len(sound)), rng.randrange(8)))
        try:
            hand_over(unsealed, short[0], kind)
        except UserError as error:
            messages.append(str(error))
    assert all(path.name in message for message in messages)
    assert len(messages) >= least_named


def test_without_av_a_sound_video_is_handed_over_and_a_truncated_one_is_not(unsealed, short, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    path = hand_over(unsealed, short[0], "map")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(UserError, match="truncated"):
        hand_over(unsealed, short[0], "map")
