import json
import pickle
import shutil

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, pbp

import pbp_eval
import pbp_metric
from pbp_dataset.reader import DatasetReader


def make(data, config="action", **options):
    return gymnasium.make("pbp_eval:PbP-v0", config=config, split="test", data=data, **options)


@pytest.fixture(scope="module")
def envs(small):
    return {level: make(small, level) for level in ("action", "option", "sequence")}


@pytest.fixture
def row(rows):
    return next(row for row in rows["action"] if row["preference"] == "half cup of water")


@pytest.fixture
def env(envs, row):
    envs["action"].reset(options={"id": row["id"]})
    return envs["action"]


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_checks(env):
    check_env(env.unwrapped)


def test_a_reference_plan_is_played_from_the_legal_steps_and_earns_all_at_the_end(envs, all_rows):
    for row in all_rows[::9]:
        env = envs[row["level"]]
        text, info = env.reset(options={"id": row["id"]})
        assert all(part in text for part in (row["instruction"], row["scene_description"]))
        for step in row["actions"]:
            assert step in info["legal"]
            text, earned, terminated, truncated, info = env.step(step)
            assert (earned, terminated, truncated, set(info)) == (0, False, False, {"legal", "error"})
            assert text in env.observation_space
        assert env.step("done")[1:4] == (1, True, False)


@settings(max_examples=60)
@given(st.data())
def test_the_environment_the_metric_and_the_reward_agree(envs, all_rows, data):
    row = data.draw(st.sampled_from(all_rows))
    env, done, illegal = envs[row["level"]], [], 0
    info = env.reset(options={"id": row["id"]})[1]
    script = row["actions"][: data.draw(st.integers(0, len(row["actions"])))] + [None] * data.draw(st.integers(0, 8))
    for planned in script:
        step = planned or data.draw(st.sampled_from(info["legal"][:-1]) | st.sampled_from(row["actions"]))
        was_legal, info = step in info["legal"], env.step(step)[4]
        assert not (was_legal and info["error"])
        illegal += bool(info["error"])
        done += [] if info["error"] else [step]
    _, earned, _, _, info = env.step("done")
    assert info["scores"] == pbp_metric.score_row({"actions": done}, row) | {"illegal_steps": illegal}
    [of_plan] = pbp_eval.reward(["\n".join(done)], **{column: [value] for column, value in row.items()})
    assert earned <= of_plan if illegal else earned == of_plan
    assert (earned > 0.5) == (of_plan > 0.5)


@pytest.mark.parametrize("amount", ["half", "full"])
def test_each_illegal_step_costs_in_the_users_way_and_in_a_rivals(env, row, amount):
    rewards = []
    for illegal in 15, 2, 1, 0:
        env.reset(options={"id": row["id"]})
        steps = ["juggle"] * illegal + [step.replace("to half", f"to {amount}") for step in row["actions"]]
        rewards.append([env.step(step)[1] for step in [*steps, "done"]][-1])
    assert rewards == sorted(set(rewards))
    assert rewards[0] > (0.5 if amount == "half" else 0)


def test_only_the_told_setting_gives_the_label_away(small, env, row):
    assert row["preference"] not in json.dumps(env.reset(options={"id": row["id"]}))
    assert row["preference"] in make(small, setting="two-stage-gt").reset(options={"id": row["id"]})[0]


def test_actions_are_read_as_leniently_as_plans(env):
    assert env.step("<think>First the cup.</think>1. **Move to the cup**")[0].startswith("Done: move to cup_1.\n")
    assert env.step("pick_up('cup_1')")[0].endswith("holds cup_1.")
    assert env.step("That is all.\n**Action:** Done.")[2]


@pytest.mark.parametrize(
    "wrapping",
    [
        "<action>STEP</action>",
        "<think>Perhaps <action>wait 1</action>.</think>I will not stop early.\n<action>\nSTEP\n</action>",
        '{"name": "NAME", "arguments": ARGUMENTS}',
        '```json\n{"name": "NAME", "parameters": ARGUMENTS}\n```',
        '<tool_call>\n{"name": "NAME", "arguments": ARGUMENTS}\n</tool_call>',
        '<tool_call>{"name": "act", "arguments": {"step": "STEP"}}',
        '{"type": "function", "function": {"name": "act", "arguments": "{\\"step\\": \\"STEP\\"}"}}',
        "<tool_call>\n<function=act>\n<parameter=step>\nSTEP\n</parameter>\n</function>\n</tool_call>",
        "<tool_call>act\n<arg_key>step</arg_key>\n<arg_value>STEP</arg_value>\n</tool_call>",
    ],
)
def test_a_step_or_done_may_be_in_tags_or_a_tool_call(env, wrapping):
    def step(words, name, **arguments):
        return env.step(
            wrapping.replace("STEP", words).replace("NAME", name).replace("ARGUMENTS", json.dumps(arguments))
        )

    assert step("move to cup_1", "move_to", target="cup_1")[0].startswith("Done: move to cup_1.")
    assert step("pick up cup_1", "pick_up", object="cup_1")[0].startswith("Done: pick up cup_1.")
    assert "`strips`" in step("cut cup_1 into strips", "cut", object="cup_1", pieces="strips")[4]["error"]
    assert step("done", "done")[2]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("pick up cup_1", "not near cup_1"),
        ("move to 月_1", "there is no 月_1"),
        ("cut pear_1 into strips", "`cut` does not take `strips`; choose from halves, quarters, slices, cubes"),
        ("Cut the pear into thin strips.", "`thin strips`; choose from halves,"),
        ("cut pear_1 in two", "`in two`; choose from halves,"),
        ("fill cup_1 with water to brim", "`brim`; choose from quarter, half, full"),
        ("fill cup_1 with water", "an amount; choose from quarter,"),
        ("pour cup_1 into bowl_1 to third", "`third`; choose from quarter,"),
        ("cook egg_1 until crispy", "`crispy`; choose from warm,"),
        ("wash cup_1 gently", "`gently`; choose from quickly, carefully"),
        ("place cup_1 on table_1 at left", "`left`; choose from top,"),
        ("place cup_1 under table_1", "not one of the primitives"),
        ("juggle cup_1", "not one of the primitives"),
        ("", "exactly one step"),
        ("<action>move to cup_1</action><action>done</action>", "exactly one step"),
        ("<action>not done</action>", "exactly one step"),
        pytest.param("[" * 9000, "exactly one step", id="deep brackets"),
        ("move to cup_1\npick up cup_1", "exactly one step"),
        pytest.param("move to cup_1, " * 70_000, "at most 10,000 characters", id="a megabyte"),
    ],
)
def test_a_step_that_cannot_be_done_says_why_and_changes_nothing(env, row, action, cause):
    text, earned, terminated, _, info = env.step(action)
    assert cause in info["error"]
    assert (earned, terminated, text in env.observation_space) == (0, False, True)
    assert text.endswith(row["scene_description"])


def test_misuse_gets_a_clear_error_and_leaves_the_episode_whole(env, row, small):
    for action in None, 3, ["done"]:
        with pytest.raises(ValueError, match="one step as text"):
            env.step(action)
    with pytest.raises(ValueError, match="has no row 'nobody'"):
        env.reset(options={"id": "nobody"})
    scores = [env.step(step) for step in [*row["actions"], "done"]][-1][4]["scores"]
    assert (scores["success"], scores["illegal_steps"]) == (1, 0)
    with pytest.raises(gymnasium.error.ResetNeeded, match="Call `reset`"):
        env.step("done")
    with pytest.raises(ValueError, match="Choose from: end-to-end, two-stage-gt"):
        make(small, setting="two-stage")


def test_the_limit_on_steps_is_the_configs_own(envs, rows):
    for row in rows["action"][:3]:
        envs["action"].reset(options={"id": row["id"]})
        ends = [envs["action"].step("juggle")[1:4] for _ in range(30)]
        assert ends == [(0, False, False)] * 29 + [(0, False, True)]


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_it_works_in_vector_environments(small, envs, mode):
    options = {"config": "action", "split": "test", "data": small}
    many = gymnasium.make_vec("pbp_eval:PbP-v0", 2, vectorization_mode=mode, **options)
    texts, infos = many.reset(seed=5)
    assert list(texts) == [envs["action"].reset(seed=seed)[0] for seed in (5, 6)]
    texts, _, terminated, _, infos = many.step(("done", infos["legal"][1][0]))
    assert (terminated.tolist(), infos["scores"]["success"][0], texts[1][:5]) == ([True, False], 0, "Done:")
    many.close()


@pytest.mark.slow
def test_it_can_be_pickled_after_it_has_rendered_a_move(small, row):
    env = make(small, render_mode="rgb_array")
    env.reset(options={"id": row["id"]})
    env.step(row["actions"][0])
    picture = env.render()
    copy = pickle.loads(pickle.dumps(env))
    assert (copy.render() == picture).all()
    assert [copy.step(step)[1] for step in [*row["actions"][1:], "done"]][-1] == 1


def test_tidybots_things_go_by_their_own_names(small, tmp_path):
    data = shutil.copytree(small, tmp_path / "pbp")
    pbp("import", "tidybot", ROOT / "tests/generation/tracks/scenarios.yml", "--data", data)
    env = make(data, "tidybot")
    for row in DatasetReader.open(data).rows("tidybot", "test"):
        text, info = env.reset(options={"id": row["id"]})
        for step in row["actions"]:
            assert text in env.observation_space
            text, *_, info = env.step(step.replace("rubiks_cube", "Rubik's cube"))
            assert not info["error"]
        assert env.step("done")[1] == 1
