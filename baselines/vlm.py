"""Any Hugging Face image-text chat model. Each video is a run of images, at its place in the prompt."""

from typing import Any

from PIL import Image
from pydantic import PositiveInt
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

from baselines.backends.checkpoints import describe, generate_reply, load_weights, loading
from baselines.backends.command import main
from pbp_core import Observation
from pbp_eval.protocol.answering import Answer, UnbatchedBaseline, reply_tokens
from pbp_eval.protocol.prompting import interleaved


class Vlm(UnbatchedBaseline):
    """A local chat model that takes images. It sees `frames` frames of each video."""

    modality = "video"

    def __init__(self, model: str = "HuggingFaceTB/SmolVLM2-2.2B-Instruct", frames: PositiveInt = 8) -> None:
        self.name, self.frames = model, frames
        with loading(model):
            self.processor = _processor(model)
        self.model = load_weights(AutoModelForImageTextToText, model)
        self.pbp_settings = describe(model, self.model) | {"frames": frames}

    def inputs(self, observation: Observation) -> Any:
        texts, videos = interleaved(observation)
        content = [{"type": "text", "text": texts[0]}]
        for text in texts[1:]:
            content += [*[{"type": "image"}] * self.frames, {"type": "text", "text": text}]
        prompt = self.processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        images = [Image.fromarray(frame) for video in videos for frame in video.frames(self.frames)]
        has_bos = prompt.startswith(self.processor.tokenizer.bos_token or "\0")
        return self.processor(text=prompt, images=images or None, return_tensors="pt", add_special_tokens=not has_bos)

    def answer(self, observation: Observation) -> Answer:
        return generate_reply(
            self.name, self.model, self.processor.tokenizer, self.inputs(observation), reply_tokens(observation)
        )


def _processor(model: str) -> Any:
    config = AutoConfig.from_pretrained(model)
    if config.model_type != "smolvlm":
        return AutoProcessor.from_pretrained(model)
    # SmolVLM's own processor needs torchvision for its video half, which we do not use. This is its image half.
    from transformers import Idefics3ImageProcessorPil, Idefics3Processor

    vision, tokenizer = config.vision_config, AutoTokenizer.from_pretrained(model)
    size = {"longest_edge": vision.image_size}
    images = Idefics3ImageProcessorPil.from_pretrained(model, do_image_splitting=False, size=size)
    tokens = (vision.image_size // vision.patch_size // config.scale_factor) ** 2
    return Idefics3Processor(images, tokenizer, tokens, chat_template=tokenizer.chat_template)


if __name__ == "__main__":
    main("vlm")
