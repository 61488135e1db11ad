"""An observation as the messages of a chat, and as the environment's texts."""

from typing import Literal

from pbp_core.observation import Observation, Stage
from pbp_eval.protocol.prompts import asking_text, prompt_for, render, task_text
from pbp_eval.protocol.simulator import Simulator

# `paper` asks in one message. `turns` gives a planner each demonstration as an earlier exchange.
PromptStyle = Literal["paper", "turns"]


def messages_for(observation: Observation, style: PromptStyle = "paper") -> list[dict[str, str]]:
    if style == "paper" or observation.stage is not Stage.PLAN:
        return [{"role": "user", "content": prompt_for(observation)}]
    messages = [{"role": "system", "content": render("turns_system", **vars(observation))}]
    for demonstration in observation.demonstrations:
        occasion = f"({demonstration.occasion}) " if demonstration.occasion else ""
        messages.append({"role": "user", "content": occasion + (demonstration.instruction or "")})
        messages.append({"role": "assistant", "content": "\n".join(demonstration.actions or ())})
    messages.append({"role": "user", "content": render("turns_request", **vars(observation))})
    return messages


def opening_text(observation: Observation, simulator: Simulator) -> str:
    """The environment's first observation."""
    return render("opening", task=task_text(observation) + asking_text(simulator.legal, simulator.answers))


def step_text(simulator: Simulator) -> str:
    """Each later one: what the last try did, and the world as it is now."""
    if simulator.said_done:
        return f"The robot has stopped.\n{simulator.state}"
    step, error = simulator.history[-1]
    outcome = f"Not done: {step} ({error})." if error else f"Done: {step}."
    if not error and (answer := dict(simulator.answers).get(step)):
        outcome = f"The user answers: {answer}"
    return f"{outcome}\n{simulator.state}"
