"""Chat completions from OpenAI, Azure or any compatible server."""

import base64
import io
import os
import re
import threading
from collections.abc import Mapping
from typing import Any, Unpack
from urllib.parse import urlsplit

import numpy as np
import openai
from PIL import Image

from pbp_core.support.errors import UserError
from pbp_eval.models.base import (
    REASONING_TOKENS,
    CallFailedError,
    Incident,
    Message,
    Model,
    ModelOptions,
    Reply,
    Request,
    image_of,
)
from pbp_eval.models.completions import read_completion
from pbp_eval.models.context_length import require_read_whole

DEFAULT_CONCURRENCY = 8
DEFAULT_RETRIES = 5
PAPER_SAMPLING = {"temperature": 0.05, "top_p": 0.05}
AZURE_API_VERSION = "2024-10-21"
TIMEOUT_SECONDS = 900  # a model may think for minutes
SHORTEST_SECRET = 8  # a shorter key is a placeholder, and hiding it would garble messages
MESSAGE_CHARACTERS = 300

_REASONING_MODEL = re.compile(r"(^|/)(gpt-[5-9]|gpt-oss|o\d)")
_UNSUPPORTED = re.compile(r"unsupported|not supported|instead", re.IGNORECASE)
_CONTENT_FILTER = re.compile(
    r"content.?(filter|policy|management|exists risk)|usage polic|moderation|flagged|data_inspection", re.IGNORECASE
)


class ServerModel(Model):
    """A model behind an API. The key and the address come from the environment, and no key is recorded."""

    foreign_options = ("dtype", "batch_size")

    def __init__(self, name: str, azure: bool = False, **options: Unpack[ModelOptions]) -> None:
        super().__init__(name, **options)
        self.concurrency = self.options.get("concurrency", DEFAULT_CONCURRENCY)
        self.client = _client(azure, max_retries=self.options.get("retries", DEFAULT_RETRIES), timeout=TIMEOUT_SECONDS)
        self._slots = threading.Semaphore(self.concurrency)
        self._refused: set[str] = set()  # parameters of our own choosing that this server does not take
        self._reasons = self.asked_to_reason or bool(_REASONING_MODEL.search(name))

    @property
    def settings(self) -> Mapping[str, Any]:
        _credentials, _, server = urlsplit(str(self.client.base_url)).netloc.rpartition("@")
        limit = {"reply_tokens": REASONING_TOKENS} if self._reasons else {}
        return {"checkpoint": self.name, "server": server, **limit, **self.reply_options}

    def complete(self, request: Request) -> Reply:
        if request.choices or request.simulator:
            raise UserError("A server cannot hold a reply to legal steps or labels. Leave out legal and restrict.")
        messages = list(map(_as_sent, request.messages))
        while True:
            parameters = self._parameters(request)
            try:
                with self._slots:
                    response = self.client.chat.completions.with_raw_response.create(
                        model=self.name, messages=messages, **parameters
                    )
            except openai.APIStatusError as error:
                refused = self._refused_default(error, parameters)
                if not refused:
                    return self._reply_to_error(error)
                self._refused.add(refused)
            except openai.APIError as error:
                raise CallFailedError(self._quote(error)) from None
            else:
                reply = self._read(response.http_response, parameters)
                require_read_whole(request.text, reply.usage.get("prompt_tokens", 0))
                return reply

    def _parameters(self, request: Request) -> dict[str, Any]:
        """The user's options, over the paper's settings or, for a model that reasons, over room to think."""
        refused = set(self._refused)
        # `max_tokens` goes first: servers that do not take it say so, while several ignore its successor in silence.
        needs_successor = "max_tokens" in refused
        if needs_successor or self._reasons:
            parameters: dict[str, Any] = {"reply_tokens": REASONING_TOKENS}
        else:
            parameters = {name: value for name, value in PAPER_SAMPLING.items() if name not in refused}
            parameters["reply_tokens"] = request.max_tokens
            if "temperature" in self.options:
                parameters.pop("top_p", None)  # the paper's would leave nothing to sample from
        parameters.update(self.reply_options)
        if "seed" in parameters:
            parameters["seed"] += request.draw
        parameters["max_completion_tokens" if needs_successor else "max_tokens"] = parameters.pop("reply_tokens")
        return parameters

    def _refused_default(self, error: Any, parameters: Mapping[str, Any]) -> str | None:
        """The parameter that the server objects to, if the call can do without it and the user did not ask for it."""
        if error.status_code not in (400, 422):
            return None
        message = f"{error} {error.param}"
        if "max_tokens" in parameters and "max_tokens" in message and _UNSUPPORTED.search(message):
            return "max_tokens"
        defaults = [name for name in reversed(PAPER_SAMPLING) if name in parameters and name not in self.options]
        return next((name for name in defaults if name in message), None)

    def _reply_to_error(self, error: Any) -> Reply:
        """An empty answer if a filter refused the prompt, or a failure if a retry may help. Others stop the run."""
        status = error.status_code
        if status in (400, 403, 422, 451) and _CONTENT_FILTER.search(f"{error} {error.body}"):
            return Reply(None, {Incident.FILTERED: 1})
        if status in (401, 403):
            raise UserError("The server refused the key. Check OPENAI_API_KEY or AZURE_OPENAI_API_KEY.")
        if status == 404:
            raise UserError(f"The server has no model {self.name}; it may be retired. Name another with --model.")
        if status == 402 or error.code == "insufficient_quota":
            raise UserError("The account has no credit left. Add some, and the same command carries on.")
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            raise CallFailedError(self._quote(error))
        remedy = "Change what it names, with --set (such as reply_tokens or retrieve), --split or --model"
        raise UserError(f"The server refuses this request ({self._quote(error)}). {remedy}.")

    def _read(self, response: Any, parameters: Mapping[str, Any]) -> Reply:
        if "html" in response.headers.get("content-type", ""):
            raise UserError("The server sent a web page, not a chat completion. Check OPENAI_BASE_URL.")
        try:
            return read_completion(response.json(), parameters)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CallFailedError(f"the server's reply was no chat completion: {self._quote(response.text)}") from None

    def _quote(self, message: object) -> str:
        """The server's words, on one line and without the key."""
        text = str(message)
        if len(self.client.api_key) >= SHORTEST_SECRET:
            text = text.replace(self.client.api_key, "...")
        return " ".join(text.split())[:MESSAGE_CHARACTERS]


def _as_sent(message: Message) -> Message:
    if isinstance(message["content"], str):
        return message
    parts = [
        part if part["type"] != "image" else {"type": "image_url", "image_url": {"url": _as_url(image_of(part))}}
        for part in message["content"]
    ]
    return message | {"content": parts}


def _as_url(image: Any) -> str:
    if isinstance(image, str):
        return image
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).convert("RGB").save(file, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _client(azure: bool, **options: Any) -> Any:
    if azure and not os.environ.get("AZURE_OPENAI_ENDPOINT"):
        raise UserError("Set AZURE_OPENAI_ENDPOINT to your resource's address.")
    key = "AZURE_OPENAI_API_KEY" if azure else "OPENAI_API_KEY"
    if not os.environ.get(key):
        raise UserError(f"Set {key}; to any text, if your server asks for none.")
    if azure:
        return openai.AzureOpenAI(api_version=os.environ.get("OPENAI_API_VERSION", AZURE_API_VERSION), **options)
    return openai.OpenAI(**options)
