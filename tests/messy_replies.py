"""Seeded, untidy replies."""

import json

LAYOUTS = ["{s}", "{n}. {s}", "- {s}", "{n}) `{s}`.", "**Step {n}:** {s}\n", "{n}. **{s}**\n   - It is needed."]
LAYOUTS += ["Thought: This is next.\nAction: {s}", "{n}. {s}\u2014as the user likes", "{s}  # step {n}"]
BEFORE = ["", "Sure!\n\n", "## Plan\n", "[THINK]open fridge_9[/THINK]", "Draft:\n- open fridge_9\n\nFinal plan:\n"]
BEFORE += ["What I noticed:\n- The user is tidy.\n\nPlan:\n", "analysisHm.\nopen fridge_9assistantfinal"]
AFTER = ["", "\nEND", "\n\nEverything is now in its place.", "<|im_end|>", "\n\nIn short: move to the kitchen."]
FRAGMENTS = [
    *["move to", "pick up", "place", "pour", "wait", "wash", "cook", "then", "juggle", "stop", "done", "or", "not"],
    *["apple_1", "bed_1", "the", "on", "into", "with", "from", "to half", "(top)", "10", "1.", "2.", "Step 3:", "İß"],
    *["move to apple_1", "pour a_1 into b_1", "Rubik's cube", "box 2", "box", "iced tea", "Answer:", "Note:", "Wait,"],
    *["\n", "\n", "\n\n", "\n- ", "\n   - ", "\n1. ", "\n# ", "\n```\n", "\n> ", "\n|-|-|\n", "\r", "\t", "\ud800"],
    *",,;:()[]{}|\"'*`_?\u2014",
    *["the robot ", "I will ", "opens box_1", "<action>", "<tool_call>", "<function=", '{"name": "act", "arguments": '],
    *["<think>", "</think>", "<answer>", "</answer>", "\\boxed{", '{"action": ', '["', "(unreadable) ", "qzq_1"],
]


def written(steps, rng):
    """A reply that a fair grader would read as `steps`."""
    spell = rng.choice([str, str.upper, str.capitalize, lambda step: step.replace("pick up", "pick up,")])
    steps = [spell(step) for step in steps]
    layout = rng.choice(LAYOUTS)
    lines = "\n".join(layout.format(n=number, s=step) for number, step in enumerate(steps, 1))
    body = rng.choice([lines, lines, lines, f"```\n{lines}\n```", json.dumps(steps), " -> ".join(steps)])
    return rng.choice(BEFORE) + body + rng.choice(AFTER)


def noise(rng):
    return rng.choice([" ", " ", ""]).join(rng.choices(FRAGMENTS, k=rng.randint(1, 14)))


def damaged(reply, rng):
    """`reply` with noise in it, or cut off."""
    position = rng.randrange(len(reply) + 1)
    return reply[:position] + rng.choice(["", noise(rng) + reply[position:], f"\n{noise(rng)}\n{reply[position:]}"])
