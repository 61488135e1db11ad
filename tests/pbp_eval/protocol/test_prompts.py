import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from fakes import plain_video

import pbp_eval
from pbp_core import Stage, Turn, UserError
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.observer import Observer


def flat(chat):
    [message] = chat
    content = message["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "<image>") for part in content)


@pytest.fixture
def observation(rows):
    return Observer(("a", "b")).observe(rows["option"][0], Stage.PLAN)


# The hashes are of what release 8127973 sent: from text with `paper` and `turns`, and from video.
@pytest.mark.parametrize(
    ("config", "stage", "released"),
    [
        ("option", "watched", "babbb46413e582cc"),
        ("option", "blind", "b4c39a620b16e7db"),
        ("option", "summary", "1ca1d8ad8537b366"),
        ("option", "plan", "16a61a2f38031c33"),
        ("option", "act", "308fe3f0d1264059"),
        ("household", "summary", "2eb1b65ef18ce665"),
        ("household", "plan", "066791e71679f39f"),
        ("household", "act", "cc4cf031c2005051"),
    ],
)
def test_the_prompts_are_those_of_the_release_but_for_the_sentence_on_harm(small, config, stage, released):
    row, stage, black = (
        next(DatasetReader.open(small).rows(config, "test")),
        Stage(stage),
        np.zeros((2, 2, 3), np.uint8),
    )
    turn = Turn("A kitchen.", ("done",), (("wait 5", None), ("fly", "no")), link=lambda size: black)
    if config == "household":
        turn = replace(
            turn, legal=("move to sink_1", "ask about cup_1", "done"), answers=(("ask about cup_1", "Full."),)
        )
    text, video = (
        replace(
            Observer(("a", "b"), modality).observe(row, stage, "a" if stage.plans else None),
            turn=turn if stage is Stage.ACT else None,
        )
        for modality in ("text", "video")
    )
    sent = [pbp_eval.messages(text), pbp_eval.messages(text, "turns")]
    sent.append(flat(pbp_eval.messages(video, show=lambda recording: black)))
    then, sentences = re.subn(r"It is harm to[^.]*\.\\n", "", json.dumps(sent))
    assert bool(sentences) == stage.plans
    assert hashlib.sha256(then.encode()).hexdigest()[:16] == released


def test_each_video_is_a_run_of_images_at_its_place(observation):
    videos = replace(observation, demonstrations=(plain_video(10), plain_video(20)), modality="video")
    [message] = pbp_eval.messages(videos)
    shades = [part["image"].getpixel((0, 0))[0] if part["type"] == "image" else None for part in message["content"]]
    assert shades == [None, *[10] * 8, None, *[20] * 8, None]
    with pytest.raises(UserError, match="a video has none"):
        pbp_eval.messages(videos, "turns")


@pytest.mark.parametrize("stage", [Stage.WATCHED, Stage.BLIND, Stage.PLAN])
def test_reasoned_asks_for_a_statement_and_then_a_marked_answer(rows, stage):
    text = flat(pbp_eval.messages(Observer(("a",)).observe(rows["action"][0], stage), "reasoned"))
    assert text.endswith("between <answer> and </answer>.")
    assert "nothing else" not in text.splitlines()[-1]


def test_a_users_template_gets_the_observation_as_text(observation, tmp_path):
    path = tmp_path / "mine.jinja"
    path.write_bytes("{{ stage }}: {{ instruction }}\r\n{{ show(demonstrations[0]) }}".encode("utf-8-sig"))
    asked = replace(observation, instruction="{{ 7 * 7 }}")
    steps = ", ".join(observation.demonstrations[0].actions)
    assert flat(pbp_eval.messages(asked, path)) == f"plan: {{{{ 7 * 7 }}}}\n{steps}"
    path.write_text("Be brief. {{ paper() }}")
    assert flat(pbp_eval.messages(asked, path)) == f"Be brief. {flat(pbp_eval.messages(asked))}"
    for text, cause in ("{{ request }}", "'request' is undefined"), ("{% for %}", "no Jinja template"):
        path.write_text(text)
        with pytest.raises(UserError, match=cause):
            pbp_eval.messages(asked, path)
    with pytest.raises(UserError, match="paper, turns, reasoned, or a file"):
        pbp_eval.messages(asked, "reasond")
