"""Fine-tune a chat model on PbP's reference plans, with TRL. It needs the `train` extra.

accelerate launch examples/finetune.py --config action --out models/smol-action
pbp run llama3 --model models/smol-action --set legal=true --config action --setting end-to-end --out runs/tuned
"""

from pathlib import Path
from typing import Annotated

import torch
import typer
from transformers.trainer_utils import get_last_checkpoint
from trl import SFTConfig, SFTTrainer

import pbp_eval


def main(
    out: Annotated[Path, typer.Option(help="Gets the model. Training carries on from a checkpoint there.")],
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    config: str = "action",
    setting: str = "end-to-end",
    prompt: str = "turns",
    steps: int = 200,
    batch_size: int = 4,
    bf16: bool = False,
    data: str | None = None,
) -> None:
    arguments = SFTConfig(
        output_dir=str(out),
        max_steps=steps,
        per_device_train_batch_size=batch_size,
        learning_rate=2e-4,
        warmup_steps=0.05,
        max_length=None,  # a prompt that was cut would lose its request
        bf16=bf16,
        use_cpu=not torch.cuda.is_available(),
        gradient_checkpointing=False,
        save_steps=20,
        save_total_limit=1,
        report_to="none",
    )
    chats = pbp_eval.conversations(config, "train", setting, data, prompt=prompt)
    trainer = SFTTrainer(model, arguments, train_dataset=chats)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(out) if out.is_dir() else None)
    trainer.save_model()


if __name__ == "__main__":
    typer.run(main)
