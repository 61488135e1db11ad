"""Plans in the shapes that models give them. The replies and their readings are model-labelled."""

import json

import pytest

from pbp_core.world.steps import Step
from pbp_metric.parsing.plans import read_plan

PEAR = ["move to pear_1", "pick up pear_1", "move to desk_2 with pear_1", "place pear_1 on desk_2"]
PLUM = [step.replace("pear", "plum") for step in PEAR]
WRONG = [step.replace("desk_2", "bed_1") for step in PEAR]
UNREAD = "?"


def each(pattern, steps=PEAR, start=1):
    return "\n".join(pattern.format(n=n, s=step) for n, step in enumerate(steps, start))


def read(reply):
    return [str(token) if isinstance(token, Step) else UNREAD for token in read_plan(reply)]


PLAIN, NUMBERED, BULLETS = each("{s}"), each("{n}. {s}"), each("- {s}")
CODE = f"```\n{PLAIN}\n```"
DRAFT, PLAIN_DRAFT = each("{n}. {s}", WRONG), each("{s}", WRONG)
PLUMS, NUMBERED_PLUMS = each("{s}", PLUM), each("{n}. {s}", PLUM)

PROSE = [
    "All the fruit is now on the desk.",
    "Fruit belongs on a desk for this user.",
    "That completes the task.",
    "Task complete.",
    "Done!",
    "Hope this helps!",
    "If this is wrong, tell me.",
    "Enjoy your tidy room.",
    "Let me know if you'd like changes.",
    "Would you like me to close the door, too?",
    "(No other fruit is in the scene.)",
    "*Note: pear_1 is the only fruit.*",
    "**Reasoning:** the user had apple_1 put on desk_1 before.",
    "pear_1 ends up on desk_2.",
    "Total: 4 steps",
    "Following the user's habit, the pear goes to the desk.",
    "No doors need opening.",
    "Assuming the gripper starts empty.",
    "User preference: fruit on desk",
    "I'll move the pear to the desk.",
    "Fruit placed on the desk as requested.",
    "✅ Task completed successfully",
    "Everything stays tidy this way.",
    "---",
]
COMMENTARY = [
    each("{n}. {s}\n   Reason: it is needed next."),
    each("{n}. **{s}**  \n   The robot does this because of the user's habit."),
    each("{n}. `{s}`\n   * *Why:* Get close to the object."),
    each("{n}. {s}\n- Get close enough to reach it."),
    each("{n}. **{s}**\n   - Navigate to the pear on the table."),
    each("{n}. {s} (the user's preference)"),
    each("{n}. {s} (to get it done)"),
    each("{n}. {s} because the user wants it"),
    each("{n}. {s} \u2013 as in the earlier request, which used a desk"),
    each("{n}. {s}. This keeps things tidy."),
    each("{s}  # step {n}, as before"),
    each("{s} // needed"),
    each("### Step {n}: {s}\nThe robot needs this.\n"),
    each("**Step {n}:** {s}\n"),
    each("Step {n} - {s}"),
    each("Thought {n}: I should move to the pear, then pick it up.\nAction {n}: {s}\nObservation {n}: OK."),
    each("Thought: Wait, the earlier request used a desk. Action: {s}"),
    each("- [ ] {s}"),
    each("{n}\ufe0f\u20e3 {s}"),
    each("> {s}"),
    each("    {s}"),
    f"```python\n# Move to the pear\n{PEAR[0]}\n# pick up plum_1\n{each('{s}', PEAR[1:])}\n```",
    "| Step | Action | Why |\n|---|---|---|\n" + each("| {n} | `{s}` | Get it done |"),
    "| # | Verb | Object |\n|:-|:-|:-|\n| 1 | move to | pear_1 |\n| 2 | pick up | pear_1 |\n"
    "| 3 | move to | desk_2 with pear_1 |\n| 4 | place | pear_1 on desk_2 |",
    f"1. **Fetch the pear**\n{each('   - {s}', PEAR[:2])}\n2. **Put it away**\n{each('   - {s}', PEAR[2:])}",
    f"1. Pick up the pear:\n{each('   {s}', PEAR[:2])}\n2. Place the pear on the desk:\n{each('   {s}', PEAR[2:])}",
    f"Step 1: Get the pear\n{each('{s}', PEAR[:2])}\n\nStep 2: Deliver it\n{each('{s}', PEAR[2:])}",
    each("{n}. **Do the next thing**: {s}"),
    each("{n}. Move to the pear\n   ```\n   {s}\n   ```"),
    f"### Analysis\n1. The user likes desks.\n2. Find the fruit.\n\n### Plan\n{NUMBERED}\n\n### Notes\n- Keep it tidy.",
    f"To put the fruit away, I will:\n\n{NUMBERED}\n5. The pear is now on the desk.",
    f"{NUMBERED}\n5. Done",
    f"{PLAIN}\nstop",
    f"{PLAIN}\n[END]",
    f"{PLAIN}\ndone()",
    ", ".join(PEAR) + ", done",
    f"Put the fruit away.\n\n{PLAIN}",
    f"Scene:\n- pear_1: on table_1\n- desk_2: in office_1\n\n{NUMBERED}",
    "I would " + ", then ".join(PEAR) + ".",
    "Since the user likes desks, " + ", ".join(PEAR) + ". That is all.",
]
FINAL_AMONG_OTHERS = [
    f"{DRAFT}\n\nActually, the desk is better.\n\n{NUMBERED}",
    f"{PLAIN_DRAFT}\nOops, wrong place.\n{PLAIN}",
    f"Draft:\n{PLAIN_DRAFT}\n\nFinal:\n{PLAIN}",
    f"My first attempt:\n{DRAFT}\n\nThe bed does not fit the user.\n\n{NUMBERED}",
    f"```\n{PLAIN_DRAFT}\n```\nHmm, that's wrong. Corrected plan:\n{CODE}",
    f"{DRAFT}\n\nWait, it should be the desk:\n\n{each('{n}. {s}', PEAR[2:], start=3)}",
    f"Plan:\n{DRAFT}\n\n**Revised plan**\n{NUMBERED}",
    f"In the earlier request the robot did:\n{PLUMS}\n\nFor the new request:\n{PLAIN}",
    f"Earlier request 1: Tidy up.\nHow the user had it done: {', '.join(PLUM)}\n\n{PLAIN}",
    f"Demonstration 2:\n```\n{PLUMS}\n```\nSo now:\n{CODE}",
    f"{each('> {s}', PLUM)}\n\nDoing likewise:\n\n{PLAIN}",
    f"How the user had it done: {', '.join(PLUM)}\n{PLAIN}",
    f"{DRAFT}\n\nUser preference: fruit on desk\n\nFinal plan:\n{NUMBERED}",
    f"Plan:\n{PLUMS}\n\nAnswer:\n{PLAIN}",
    f"Based on the earlier requests:\n{PLAIN}",
    f"{PLAIN}\n\nEarlier request 4: Tidy up.\nHow the user had it done: {', '.join(PLUM)}",
    f"{PLAIN}\n\nNew request: Put the plum away.\n{PLUMS}",
    f"{PLAIN}<|im_end|>\n<|im_start|>user\n{PLUMS}",
    f"{NUMBERED}\n\nSummary: {', '.join(PEAR)}",
    f"{NUMBERED}\n\n**Summary**\n- pick up pear_1\n- place pear_1 on desk_2",
    f"{NUMBERED}\n\nAs JSON:\n```json\n{json.dumps(PEAR)}\n```",
    f"{each('{n}. {s} - needed here')}\n\nSo the plan is:\n{PLAIN}",
    f"{CODE}\n\nExplanation:\n{each('{n}. `{s}`: this is needed.')}",
    f"{CODE}\n\n{each('- `{s}`: this is needed.')}",
    f"1. Move to the pear.\n2. Pick up the pear.\n3. Carry it to the desk.\n\n{CODE}",
    f"First, pick up pear_1.\n\n{NUMBERED}",
    f"Let me think. I could go two ways:\n- move to bed_1\n- move to desk_2\n\nHere is my plan:\n{NUMBERED}",
    f"<answer>{PLAIN_DRAFT}</answer>\nNo, wait.\n<answer>{PLAIN}</answer>",
    f"{PLAIN_DRAFT}\n<final_answer>\n{PLAIN}\n</final_answer>\nmove to bed_1 would be wrong",
    f"{DRAFT}\n\n$$\\boxed{{\\text{{{', '.join(PEAR)}}}}}$$",
    f"I will put it in <answer></answer> tags.\n<answer>\n{NUMBERED}",
    f"{PLAIN_DRAFT}<|begin_of_box|>{PLAIN}<|end_of_box|>",
    json.dumps({"draft": WRONG, "final_plan": PEAR}),
    json.dumps({"objects": ["pear_1", "desk_2"], "plan": PEAR, "notes": ["Keep it tidy"]}, indent=2),
]
REASONING = [
    "[THINK]{}[/THINK]",
    "<reasoning>{}</reasoning>",
    "<Thought>{}</Thought>",
    "<thinking>{}<reflection>no</reflection>move to bed_1</thinking>",
    "<scratchpad>{}</scratchpad>",
    "◁think▷{}◁/think▷",
    "<seed:think>{}</seed:think>",
    "<|begin_of_thought|>{}<|end_of_thought|>",
    "<|START_THINKING|>{}<|END_THINKING|>",
    "<|channel>thought\n{}<channel|>",
    "<|start|>assistant<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysisWe need a plan.\n{}assistantfinal",
    "Here is my thought process:\n{}\nHere is my response:\n",
    "Thinking...\n{}\n...done thinking.\n",
    "```thinking\n{}\n```\n",
]
WRAPPED = [
    'robot.move_to("pear_1")\nrobot.pick_up("pear_1")\nrobot.move_to("desk_2", with_="pear_1")\n'
    'robot.place("pear_1", on="desk_2")',
    "```python\nfrom robot import *\n\ndef plan():\n    move_to(target='pear_1')\n    pick_up(obj='pear_1')\n"
    "    move_to(target='desk_2', carrying='pear_1')\n    place(obj='pear_1', target='desk_2', relation='on')\n```",
    "move_to(pear_1); pear_1.pick_up(); move_to(desk_2, pear_1); pear_1.place_on(desk_2)",
    "[moveTo(pear_1), pickUp(pear_1), moveTo(desk_2, with=pear_1), place(pear_1, on, desk_2)]",
    each('plan.append("{s}")'),
    "\\begin{enumerate}\n" + each("  \\item {s}").replace("_", "\\_") + "\n\\end{enumerate}",
    "\\[\\boxed{\\begin{array}{l}" + each("\\text{{{s}}} \\\\").replace("_", "\\_") + "\\end{array}}\\]",
    "[" + ", ".join(f"np.str_('{step}')" for step in PEAR) + "]",
    f"array({PEAR!r}, dtype=object)",
    "<ol>" + each("<li><b>{s}</b></li>") + "</ol>",
    "<plan>\n" + each('  <step n="{n}">{s}</step>') + "\n</plan>",
    "```yaml\nplan:\n" + each("  - action: {s}\n    reason: it is next") + "\n```",
    each('{{"step": {n}, "action": "{s}"}}'),
    json.dumps(dict(enumerate(PEAR, 1))),
    json.dumps({"plan": PLAIN}),
    json.dumps(PLAIN),
    "plan = [\n" + each('    "{s}",  # it\'s step {n}') + "\n]",
    json.dumps(
        [
            {"action": "move_to", "target": "pear_1"},
            {"action": "pick_up", "object": "pear_1", "from": "table_1", "description": "Grab it"},
            {"name": "move_to", "arguments": {"object": "pear_1", "destination": "desk_2"}},
            {"action": "place", "args": ["pear_1", "on", "desk_2"]},
        ]
    ),
    "move to, pear_1\npick up, pear_1\nmove to, desk_2, with, pear_1\nplace, pear_1, on, desk_2",
    "MOVE TO: pear_1\nPICK UP: pear_1\nMOVE TO: desk_2 [with pear_1]\nPLACE: pear_1 onto desk_2",
    "Move to the pear (pear_1).\nPick up the pear (pear_1) from the table.\n"
    "Move to the desk (desk_2) with pear_1.\nPlace the pear (pear_1) on the desk (desk_2).",
]
IN_PARTS = [
    f"## Pear\n{NUMBERED}\n\n## Plum\n{NUMBERED_PLUMS}",
    f"For the pear:\n{CODE}\nFor the plum:\n```\n{PLUMS}\n```",
    f"{CODE}\n```\n{PLUMS}\n```",
    f"Plan for the pear:\n{NUMBERED}\n\nPlan for the plum:\n{NUMBERED_PLUMS}",
    f"### Pear\nSteps:\n{NUMBERED}\n\n### Plum\nSteps:\n{NUMBERED_PLUMS}",
    f"Here is the plan:\n{NUMBERED}\n\nFinal steps:\n{NUMBERED_PLUMS}",
    f"{PLAIN}\n\nFinally, the plum:\n{PLUMS}",
    f"{NUMBERED}\n\nWait, I forgot the plum.\n\n{each('{n}. {s}', PLUM, start=5)}",
    f"{PLAIN}\n\nActually, there is also a plum:\n{PLUMS}",
    f"{NUMBERED}\n\nNow the plum, as in the earlier request:\n{each('- {s}', PLUM)}",
    f"{PLAIN}\nDone.\n\n{PLUMS}",
    f"{DRAFT}\n\nFinal plan:\n\n**Pear**\n{NUMBERED}\n\n**Plum**\n{NUMBERED_PLUMS}",
    json.dumps({"pear": PEAR, "plum": PLUM}),
]
ATTEMPTS = ["juggle pear_1", "Grab the plum.", "go to kitchen", "pick up pear_1 and plum_1", "place pear_1 under bed_1"]
ATTEMPTS += ["move to bed_1 or desk_2", "turn on the tap", "dance", "Carefully polish plum_1", "maybe open fridge_1"]
LAYOUTS = ["{s}", "{s}\n", "{n}. {s}", "- {s}", "{n}. **{s}**\n   - It is needed.", "Step {n}: {s}\n", "Action: {s}"]
POUR = "pour milk_1 into bowl_1"
QUALIFIED = [
    *[(POUR + ending, POUR + " to half") for ending in (", to half", " (half)", " - to half", "\u2014half", ": half")],
    *[(POUR + ending, POUR + " to half") for ending in ("\n  - amount: half", "\nto half", " [to half]", "; to half")],
    *[(POUR + ending, UNREAD) for ending in (", to the brim", " (a little)", " - only halfway", " (50%)", " (1/4)")],
    *[(POUR + ending, UNREAD) for ending in (" # about a quarter", ", but just a bit", " to half (or full)")],
    (POUR + " (the user likes it half full)", UNREAD),
    (POUR + " to half (the user likes half a bowl, not a full one)", POUR + " to half"),
    (POUR + " (the bowl is empty)", POUR),
    ('pour("milk_1", into="bowl_1", amount="half")', POUR + " to half"),
    ('pour("milk_1", "bowl_1", amount=0.5)', UNREAD),
    ('{"action": "pour milk_1 into bowl_1", "amount": "half"}', POUR + " to half"),
    ("cook egg_1 (soft)", UNREAD),
    ("cook egg_1, until runny", "cook egg_1 until runny"),
    ("wash pear_1, gently", UNREAD),
    ("wash pear_1 (carefully)", "wash pear_1 carefully"),
    ("wash pear_1 (to remove the dirt)", "wash pear_1"),
    ("place book_1 on shelf_1 (top shelf)", UNREAD),
    ("place book_1 on shelf_1 - at the top", "place book_1 on shelf_1 at top"),
    ("place egg_1 into fridge_1", "place egg_1 in fridge_1"),
    ("place egg_1 on desk_1 (or bed_1)", UNREAD),
    ("close fridge_1 (optional)", UNREAD),
    ("wait (10)", "wait 10"),
    ("wait 10 minutes", UNREAD),
]


@pytest.mark.parametrize("sentence", PROSE)
def test_a_sentence_around_the_plan_is_no_step(sentence):
    for plan in (PLAIN, NUMBERED, BULLETS, CODE):
        for gap in ("\n", "\n\n"):
            assert read(plan + gap + sentence) == PEAR
            assert read(sentence + gap + plan) == PEAR


@pytest.mark.parametrize("reply", COMMENTARY + FINAL_AMONG_OTHERS + WRAPPED)
def test_only_the_final_plans_steps_are_read(reply):
    assert read(reply) == PEAR
    assert read(reply.splitlines()) == PEAR


@pytest.mark.parametrize("markers", REASONING)
def test_reasoning_is_no_plan_even_if_cut_off(markers):
    assert read(markers.format(PLAIN_DRAFT) + PLAIN) == PEAR
    assert read(markers.partition("{}")[0] + PLAIN) == []


@pytest.mark.parametrize("reply", IN_PARTS)
def test_a_plan_in_parts_is_one_plan(reply):
    assert read(reply) == PEAR + PLUM


@pytest.mark.parametrize(
    "reply",
    [
        f"{PLAIN}\n{PLAIN}",
        f"{PLAIN}\n\n{PLAIN}",
        f"{NUMBERED}\n{NUMBERED}",
        f"First trip:\n{CODE}\nSecond trip:\n{CODE}",
        f"{NUMBERED}\n\nThen again:\n{BULLETS}",
    ],
)
def test_a_plan_that_repeats_itself_keeps_every_step(reply):
    assert read(reply) == PEAR * 2


@pytest.mark.parametrize("attempt", ATTEMPTS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_attempted_step_keeps_its_place(attempt, layout):
    for position in (0, 2, 4):
        reply = each(layout, [*PEAR[:position], attempt, *PEAR[position:]])
        assert read(reply) == [*PEAR[:position], UNREAD, *PEAR[position:]], reply


@pytest.mark.parametrize(
    "reply",
    [
        f"Option 1:\n{DRAFT}\n\nOption 2:\n{NUMBERED}",
        f"{PLAIN}\n\nAlternatively:\n{PLAIN_DRAFT}",
        f"{PLAIN_DRAFT}\nOR\n{PLAIN}",
        f"If the user likes beds:\n{DRAFT}\n\nIf the user likes desks:\n{NUMBERED}",
        f"{NUMBERED}\n\nWait, that's wrong.",
        f"{NUMBERED}\n\nThen throw the plum away.",
        f"{NUMBERED}\njuggle pear_1",
        f"{NUMBERED}\n5. The robot juggles the pear",
        f"{CODE}\n```\njuggle plum_1\n```",
        f"**Pear**\n{NUMBERED}\n\n**Plum**\n1. grab the plum\n2. drop it",
        f"{NUMBERED}\n\nFinal plan:\n1. grab pear_1\n2. drop pear_1",
        f"{each('{s}', PEAR[:2])}\nstop\n{each('{s}', PEAR[2:])}",
        f"{PLAIN}\nmove to",
        json.dumps([*PEAR, {"action": "juggle", "object": "pear_1"}]),
    ],
)
def test_a_hedged_withdrawn_or_partly_unreadable_plan_cannot_run(reply):
    assert UNREAD in read(reply)


@pytest.mark.parametrize("plan", [PLAIN, NUMBERED, BULLETS, CODE])
def test_a_sentence_that_adds_an_action_earns_nothing(plan):
    sentences = ["Finally, I will throw the pear away.", "The robot juggles the pear.", "Then the pear is eaten."]
    sentences += [
        "Throw the pear away.",
        "That is the fruit. Then smash the vase.",
        "Next, the robot puts it in the bin.",
    ]
    for sentence in sentences:
        for gap in ("\n", "\n\n"):
            assert read(plan + gap + sentence) == [*PEAR, UNREAD], sentence


@pytest.mark.parametrize("plan", [PLAIN, NUMBERED, BULLETS, CODE])
def test_a_command_above_the_plan_keeps_its_place(plan):
    for command in ("juggle the moon", "Grab the knife.", "Go to the kitchen", "First, unlock the door."):
        for gap in ("\n", "\n\n"):
            assert read(command + gap + plan) == [UNREAD, *PEAR], command
    assert read(f"Pick up the knife\n{plan}") == ["pick up knife", *PEAR]


def test_a_right_draft_or_quotation_earns_nothing():
    assert read(f"{NUMBERED}\n\nWait, no. Final answer:\n{DRAFT}") == WRONG
    assert read(f"Earlier request 1: Tidy up.\nHow the user had it done: {', '.join(PEAR)}") == []


@pytest.mark.parametrize(("text", "step"), QUALIFIED)
def test_a_qualifier_is_never_trimmed_away(text, step):
    assert read(text) == [step]
    assert read(f"open box_1\n{text}\nclose box_1") == ["open box_1", step, "close box_1"]
