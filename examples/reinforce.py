"""Reinforcement learning on PbP, with TRL's GRPO. It needs the `train` extra.

accelerate launch examples/reinforce.py --model models/smol-action --out models/smol-grpo

Start from a model whose plans sometimes work: where every reward is 0, there is nothing to learn from.
With --multi-turn the model plays the environment through a tool, so its chat template must support tool calls.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

import gymnasium
import torch
import typer
from transformers.trainer_utils import get_last_checkpoint
from trl import GRPOConfig, GRPOTrainer

import pbp_eval


class Robot:
    """The environment as TRL wants it. Each other public method becomes a tool, so the answers stay private."""

    def __init__(self, **options) -> None:
        self._env = gymnasium.make("pbp_eval:PbP-v0", split="train", **options)

    def reset(self, id: str, **columns) -> str:
        self._reward = None
        return self._env.reset(options={"id": id})[0]

    def act(self, step: str) -> str:
        """Have the robot do one step.

        Args:
            step: One step, such as `move to apple_1`, or `done`.

        Returns:
            What the step did, and the scene as it is now.
        """
        if self._reward is not None:
            return "The episode is over."
        text, reward, terminated, truncated, _ = self._env.step(str(step))
        if terminated or truncated:
            self._reward = reward
        return text

    def get_reward(self) -> float:
        self.act("done")
        return self._reward


def main(
    out: Annotated[Path, typer.Option(help="Gets the model. Training carries on from a checkpoint there.")],
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    config: str = "action",
    setting: str = "end-to-end",
    prompt: str = "turns",
    multi_turn: bool = False,
    steps: int = 200,
    generations: int = 8,
    reply_tokens: int = 512,
    bf16: bool = False,
    data: str | None = None,
) -> None:
    arguments = GRPOConfig(
        output_dir=str(out),
        max_steps=steps,
        num_generations=generations,
        per_device_train_batch_size=generations,
        max_completion_length=reply_tokens,
        bf16=bf16,
        use_cpu=not torch.cuda.is_available(),
        gradient_checkpointing=False,
        logging_steps=1,
        save_steps=20,
        save_total_limit=1,
        report_to="none",
    )
    chats = pbp_eval.conversations(config, "train", setting, data, prompt=prompt)
    if multi_turn:
        # TRL adds the environment's first observation to this message.
        chats = chats.map(lambda _: {"prompt": [{"role": "user", "content": "Do each step with the tool `act`.\n"}]})
        robots = partial(Robot, config=config, setting=setting, data=data)
        trainer = GRPOTrainer(model, args=arguments, train_dataset=chats, environment_factory=robots)
    else:
        trainer = GRPOTrainer(model, pbp_eval.reward, args=arguments, train_dataset=chats)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(out) if out.is_dir() else None)
    trainer.save_model()


if __name__ == "__main__":
    typer.run(main)
