"""Chat completions from OpenAI, Azure or any compatible server."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, Unpack
from urllib.parse import urlsplit

import openai
from pydantic import NonNegativeInt, PositiveInt

from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.models.completions import read_completion
from pbp_eval.models.context_length import require_read_whole
from pbp_eval.protocol.answering import (
    REASONING_TOKENS,
    Answer,
    Incident,
    PromptedBaseline,
    ReplyOptions,
    asks_for_reasoning,
    reply_tokens,
)
from pbp_eval.protocol.prompts import PROMPTS_HASH

DEFAULT_MODEL = "gpt-5.6-sol"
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


class Api(PromptedBaseline):
    """A model behind an API. The key and the address come from the environment, and no key is recorded."""

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        concurrency: PositiveInt = DEFAULT_CONCURRENCY,
        retries: NonNegativeInt = DEFAULT_RETRIES,
        **options: Unpack[ReplyOptions],
    ) -> None:
        self.model = model
        self.concurrency = concurrency
        self.games_at_once = 4 * concurrency  # so that few calls wait for the slowest of a round
        self.options = options
        self.client = _client(max_retries=retries, timeout=TIMEOUT_SECONDS)
        self._refused: set[str] = set()  # parameters of our own choosing that this server does not take
        _credentials, _, server = urlsplit(str(self.client.base_url)).netloc.rpartition("@")
        self._reasons = asks_for_reasoning(options) or bool(_REASONING_MODEL.search(model))
        limit = {"reply_tokens": REASONING_TOKENS} if self._reasons else {}
        self.pbp_settings = {"checkpoint": model, "server": server, "prompts": PROMPTS_HASH, **limit, **options}

    @abstractmethod
    def content(self, observation: Observation) -> Any:
        """The content of the user's message."""

    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            calls = {pool.submit(self._call, observation): index for index, observation in enumerate(observations)}
            for call in as_completed(calls):
                yield calls[call], call.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _parameters(self, observation: Observation) -> dict[str, Any]:
        """The user's options, over the paper's settings or, for a model that reasons, over room to think."""
        refused = set(self._refused)
        # `max_tokens` goes first: servers that do not take it say so, while several ignore its successor in silence.
        needs_successor = "max_tokens" in refused
        if needs_successor or self._reasons:
            parameters: dict[str, Any] = {"reply_tokens": REASONING_TOKENS}
        else:
            parameters = {name: value for name, value in PAPER_SAMPLING.items() if name not in refused}
            parameters["reply_tokens"] = reply_tokens(observation)
            if "temperature" in self.options:
                parameters.pop("top_p", None)  # the paper's would leave nothing to sample from
        parameters.update(self.options)
        parameters["max_completion_tokens" if needs_successor else "max_tokens"] = parameters.pop("reply_tokens")
        return parameters

    def _call(self, observation: Observation) -> Answer:
        content = self.content(observation)
        messages = [{"role": "user", "content": content}]
        while True:
            parameters = self._parameters(observation)
            try:
                response = self.client.chat.completions.with_raw_response.create(
                    model=self.model, messages=messages, **parameters
                )
            except openai.APIStatusError as error:
                refused = self._refused_default(error, parameters)
                if not refused:
                    return self._answer_to_error(error)
                self._refused.add(refused)
            except openai.APIError as error:
                return Answer(None, failure=self._quote(error))
            else:
                answer = self._answer_to_response(response.http_response, parameters)
                require_read_whole(_text_in(content), answer.usage.get("prompt_tokens", 0))
                return answer

    def _refused_default(self, error: Any, parameters: Mapping[str, Any]) -> str | None:
        """The parameter that the server objects to, if the call can do without it and the user did not ask for it."""
        if error.status_code not in (400, 422):
            return None
        message = f"{error} {error.param}"
        if "max_tokens" in parameters and "max_tokens" in message and _UNSUPPORTED.search(message):
            return "max_tokens"
        defaults = [name for name in reversed(PAPER_SAMPLING) if name in parameters and name not in self.options]
        return next((name for name in defaults if name in message), None)

    def _answer_to_error(self, error: Any) -> Answer:
        """An empty answer if a filter refused the prompt, or a failure if a retry may help. Others stop the run."""
        status = error.status_code
        if status in (400, 403, 422, 451) and _CONTENT_FILTER.search(f"{error} {error.body}"):
            return Answer(None, {Incident.FILTERED: 1})
        if status in (401, 403):
            raise UserError("The server refused the key. Check OPENAI_API_KEY or AZURE_OPENAI_API_KEY.")
        if status == 404:
            raise UserError(f"The server has no model {self.model}; it may be retired. Name another with --model.")
        if status == 402 or error.code == "insufficient_quota":
            raise UserError("The account has no credit left. Add some, and the same command carries on.")
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            return Answer(None, failure=self._quote(error))
        remedy = "Change what it names, with --set (such as reply_tokens or retrieve), --split or --model"
        raise UserError(f"The server refuses this request ({self._quote(error)}). {remedy}.")

    def _answer_to_response(self, response: Any, parameters: Mapping[str, Any]) -> Answer:
        if "html" in response.headers.get("content-type", ""):
            raise UserError("The server sent a web page, not a chat completion. Check OPENAI_BASE_URL.")
        try:
            return read_completion(response.json(), parameters)
        except (ValueError, LookupError, TypeError, AttributeError):
            return Answer(None, failure=f"the server's reply was no chat completion: {self._quote(response.text)}")

    def _quote(self, message: object) -> str:
        """The server's words, on one line and without the key."""
        text = str(message)
        if len(self.client.api_key) >= SHORTEST_SECRET:
            text = text.replace(self.client.api_key, "...")
        return " ".join(text.split())[:MESSAGE_CHARACTERS]


def _text_in(content: Any) -> str:
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)


def _client(**options: Any) -> Any:
    azure = "AZURE_OPENAI_ENDPOINT" in os.environ
    if azure and "OPENAI_BASE_URL" in os.environ:
        raise UserError("Both AZURE_OPENAI_ENDPOINT and OPENAI_BASE_URL are set. Unset one.")
    key = "AZURE_OPENAI_API_KEY" if azure else "OPENAI_API_KEY"
    if not os.environ.get(key):
        raise UserError(f"Set {key}; to any text, if your server asks for none.")
    if azure:
        return openai.AzureOpenAI(api_version=os.environ.get("OPENAI_API_VERSION", AZURE_API_VERSION), **options)
    return openai.OpenAI(**options)
