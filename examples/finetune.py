"""Fine-tune a chat model or an image-text model on PbP's right answers, with TRL. It needs the `train` extra.

accelerate launch examples/finetune.py --config action --out models/smol-action
pbp run llm --model models/smol-action --set legal=true --config action --setting end-to-end --out runs/tuned

accelerate launch examples/finetune.py --frames 2 --lora --setting preference --out models/smol-video
pbp run vlm --model models/smol-video --set frames=2 --config action --setting preference --out runs/tuned-video
"""

import warnings
from pathlib import Path
from typing import Annotated

import torch
import typer
from peft import LoraConfig
from transformers.trainer_utils import get_last_checkpoint
from trl import SFTConfig, SFTTrainer

import pbp_eval

TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VIDEO_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


def main(
    out: Annotated[Path, typer.Option(help="Gets the model. Training carries on from a checkpoint there.")],
    model: Annotated[str | None, typer.Option(help=f"By default {TEXT_MODEL}, or {VIDEO_MODEL} for video.")] = None,
    config: str = "action",
    setting: str = "end-to-end",
    prompt: Annotated[str | None, typer.Option(help="By default `turns`, or `paper` for video.")] = None,
    frames: Annotated[int, typer.Option(min=0, help="Trains on video, with so many frames of each recording.")] = 0,
    lora: Annotated[bool, typer.Option(help="Trains a small adapter, and leaves the model's weights alone.")] = False,
    steps: int = 200,
    save_steps: int = 20,
    batch_size: int = 4,
    bf16: Annotated[bool, typer.Option(help="Holds the weights in bfloat16, in half the memory.")] = False,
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
        model_init_kwargs={"dtype": "bfloat16" if bf16 else "float32"},  # `bf16` alone leaves them in float32
        use_cpu=not torch.cuda.is_available(),
        activation_checkpointing=False,
        save_steps=save_steps,
        save_total_limit=1,
        report_to="none",
    )
    model = model or (VIDEO_MODEL if frames else TEXT_MODEL)
    if frames:
        warnings.filterwarnings("ignore", "By default SFTTrainer cuts")  # not with the arguments above
        chats = pbp_eval.conversations(
            config, "train", setting, data, prompt=prompt or "paper", modality="video", frames=frames
        )
    else:
        chats = pbp_eval.conversations(config, "train", setting, data, prompt=prompt or "turns")
    # The processor of `pbp run vlm`, so that the model is tested on what it was trained on.
    processor = pbp_eval.TransformersModel(model).processor if frames else None
    adapter = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", exclude_modules=".*(vision|visual).*")
    trainer = SFTTrainer(
        model, arguments, train_dataset=chats, processing_class=processor, peft_config=adapter if lora else None
    )
    trainer.train(resume_from_checkpoint=get_last_checkpoint(out) if out.is_dir() else None)
    trainer.save_model()


if __name__ == "__main__":
    typer.run(main)
