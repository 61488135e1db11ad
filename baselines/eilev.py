"""EILEV (Yu et al., 2023). It adds no weights to BLIP-2, so stock BLIP-2 loads it and this script feeds it videos."""

from typing import Any, Unpack

import torch
from pydantic import PositiveInt
from transformers import AutoTokenizer, Blip2ForConditionalGeneration, BlipImageProcessorPil

from pbp_cli.run import main
from pbp_core import Demonstration, Observation
from pbp_core.observation import Stage
from pbp_core.support.media import EVEN, Sampling
from pbp_eval.agents.frame_search import FrameRetriever
from pbp_eval.models.checkpoints import describe, load_weights, loading
from pbp_eval.models.hf_model import ReplyWriter
from pbp_eval.protocol.answering import Answer, ReplyOptions, UnbatchedBaseline
from pbp_eval.protocol.prompts import interleaved


class Eilev(UnbatchedBaseline):
    """A BLIP-2 model that is shown each video as one image's worth of queries, made from `frames` frames."""

    modality = "video"

    def __init__(
        self,
        model: str = "kpyu/eilev-blip2-opt-2.7b",
        frames: PositiveInt = 8,
        sampling: Sampling = EVEN,
        retrieve: PositiveInt | None = None,
        retriever: str | None = None,
        **options: Unpack[ReplyOptions],
    ) -> None:
        self.retriever = FrameRetriever(retrieve, retriever, sampling)
        self.frames = frames
        self.sampling = sampling
        self.model = load_weights(Blip2ForConditionalGeneration, model)
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
            self.image_processor = BlipImageProcessorPil.from_pretrained(model)
        self.newline = self._encode("\n")
        self.writer = ReplyWriter(model, self.model.language_model, self.tokenizer, options)
        self.pbp_settings = describe(model, self.model) | self.writer.settings
        self.pbp_settings |= {"frames": frames, "sampling": sampling} | self.retriever.settings

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def watch(self, video: Demonstration) -> Any:
        """The queries attend to all frames' patches at once. Nothing tells them the order of the frames."""
        model = self.model
        frames = video.frames(self.frames, sampling=self.sampling)
        pixels = self.image_processor(list(frames), return_tensors="pt").pixel_values
        patches = model.vision_model(pixels.to(model.device, model.dtype)).last_hidden_state.flatten(0, 1)[None]
        queries = model.qformer(query_embeds=model.query_tokens, encoder_hidden_states=patches).last_hidden_state
        return model.language_projection(queries.to(patches.dtype))[0]

    def inputs(self, observation: Observation) -> dict[str, Any]:
        """A video is its queries and a newline, and the text before it ends in a newline."""
        texts, videos = interleaved(self.retriever.narrow(observation))
        texts[-1] += "\nAnswer:"
        ids = [self.tokenizer.bos_token_id]
        video_starts = []
        for text in texts[:-1]:
            ids += self._encode(text.strip() + "\n")
            video_starts.append(len(ids))
            ids += [self.tokenizer.pad_token_id] * self.model.config.num_query_tokens + self.newline
        tokens = torch.tensor([ids + self._encode(texts[-1].strip())], device=self.model.device)
        self.writer.limit(tokens[0], observation)  # refuse before any frame is drawn
        embeddings = self.model.get_input_embeddings()(tokens)
        for start, video in zip(video_starts, videos, strict=True):
            embeddings[0, start : start + self.model.config.num_query_tokens] = self.watch(video)
        return {"input_ids": tokens, "inputs_embeds": embeddings, "attention_mask": torch.ones_like(tokens)}

    def answer(self, observation: Observation) -> Answer:
        stops = list(self.writer.stops)
        if observation.stage is not Stage.PLAN:
            stops += self.newline
        with torch.inference_mode():
            return self.writer.generate(self.inputs(observation), observation, eos_token_id=stops)


if __name__ == "__main__":
    main("eilev")
