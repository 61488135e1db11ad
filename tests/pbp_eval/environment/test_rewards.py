import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pbp_eval
from generation.planning.planner import plan_for
from pbp_core.preferences.requests import read_request
from pbp_core.tasks.task import Task
from pbp_eval import reward


def columns_of(rows):
    return {column: [row[column] for row in rows] for column in rows[0]}


def earned(row, steps):
    return reward(["\n".join(steps)], **columns_of([row]))[0]


def row_of(all_rows, label):
    return next(row for row in all_rows if row["preference"] == label)


def plan_of(catalogue, row, label):
    place = read_request(catalogue, row["instruction"]).place
    return list(map(str, plan_for(Task.from_json(row["world"]).world, catalogue.preferences[label], place)))


def test_the_ladder_of_rewards(all_rows, catalogue):
    row = row_of(all_rows, "fruit on bed")
    plan = row["actions"]
    ladder = [
        plan_of(catalogue, row, "fruit next to food"),
        plan[:4],
        [*plan, "juggle"],
        plan + ["wait 1"] * 50,
        [*plan, "wait 1"],
        plan,
    ]
    rewards = [earned(row, steps) for steps in ladder]
    assert rewards == sorted(set(rewards))
    assert 0 < rewards[0] < rewards[2] < 0.5 < rewards[3] < rewards[-1] == 1
    assert earned(row, []) == earned(row, ["wait 10"]) == earned(row, plan[:2]) == 0


def test_chores_count_only_in_the_users_order(all_rows, catalogue):
    row = row_of(all_rows, "pour then wash then clean")
    poured = row["actions"][: max(n for n, step in enumerate(row["actions"], 1) if step.startswith("pour"))]
    backwards = plan_of(catalogue, row, "clean then wash then pour")
    right_at_first = plan_of(catalogue, row, "pour then clean then wash")
    assert 0 < earned(row, backwards[:-3]) < earned(row, backwards) < earned(row, right_at_first) < earned(row, poured)


def test_doing_harm_earns_under_half(all_rows):
    row = row_of(all_rows, "fruit in fridge")
    assert 0.1 < earned(row, [step for step in row["actions"] if not step.startswith("close")]) < 0.5


@pytest.mark.parametrize("way", ["cook potato in oven", "cook potato in microwave"])
def test_each_harm_costs_in_the_users_way_and_in_a_rivals(all_rows, catalogue, way):
    rows = [row for row in all_rows if row["preference"] == "cook potato in oven"]
    row = next(row for row in rows if "microwave_1" in row["scene_description"])
    plan = plan_of(catalogue, row, way)
    cooker = plan[-1].removeprefix("toggle off ")
    rewards = [earned(row, steps) for steps in ([*plan[:-1], f"open {cooker}"], plan[:-1], plan)]
    assert 0 < rewards[0] < rewards[1] < rewards[2]


@pytest.mark.parametrize("way", ["cut fruit into halves", "cut fruit into cubes"])
def test_ending_with_a_full_gripper_costs_more_than_the_step_that_it_saves(all_rows, catalogue, way):
    row = row_of(all_rows, "cut fruit into halves")
    for plan in plan_of(catalogue, row, way), ["wait 1", *plan_of(catalogue, row, way)]:
        assert 0 < earned(row, plan[:-1]) < earned(row, plan)
        assert (earned(row, plan[:-1]) > 0.5) == (way == row["preference"])


def test_it_takes_chats_and_trls_keywords_and_is_safe_in_threads_and_pickles(all_rows):
    rows = all_rows[::40]
    plans = ["\n".join(row["actions"]) for row in rows]
    chats = [[{"role": "assistant", "content": plan}] for plan in plans]
    parts = [[{"role": "assistant", "content": [{"type": "text", "text": plan}]}] for plan in plans]
    copy = pickle.loads(pickle.dumps(reward))

    def call(completions):
        return copy(prompts=[], completions=completions, completion_ids=[], trainer_state=None, **columns_of(rows))

    assert list(ThreadPoolExecutor(4).map(call, [plans, chats, parts] * 4)) == [[1] * len(rows)] * 12
    with pytest.raises(ValueError, match="needs the column `world`"):
        reward(plans, preference=plans, actions=plans)


@pytest.mark.parametrize("ending", ["<|im_start|>assistant\n<think>\n", "<|assistant|><think>", "[/INST][THINK]"])
def test_reasoning_that_the_prompt_opened_earns_nothing_until_it_is_closed(all_rows, ending):
    plan = "\n".join(all_rows[0]["actions"])
    prompts = [f"Plan. {ending}"] * 2 + [f"Plan. {ending}</think>\n", "Do not write <think> tags.\n<|assistant|>"]
    assert reward([plan, f"Hm.</think>{plan}", plan, plan], prompts=prompts, **columns_of(all_rows[:1] * 4)) == [
        0,
        1,
        1,
        1,
    ]


@given(st.text() | st.none())
def test_nothing_that_a_model_writes_raises(all_rows, text):
    completions = [text, [{"role": "assistant", "content": text}], []]
    assert all(0 <= value < 0.5 for value in reward(completions, **columns_of(all_rows[:3])))


@pytest.mark.parametrize(("setting", "stages"), [("end-to-end", ["plan"]), ("two-stage-blind", ["blind", "plan"])])
def test_a_conversations_own_completion_earns_the_whole_reward(small, rows, setting, stages):
    chats = pbp_eval.conversations("action", "test", setting, small)[:20]
    assert chats["stage"] == stages * (20 // len(stages))
    assert reward(chats["completion"], **chats) == [1] * 20
    assert reward(["I do not know."] * 20, **chats) == [0] * 20
    assert rows["action"][0]["instruction"] in chats["prompt"][0][0]["content"]
