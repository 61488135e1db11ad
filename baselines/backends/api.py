"""Chat completions from OpenAI, Azure or any compatible server."""

import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import NonNegativeInt, PositiveInt

from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.protocol.answering import LABEL_TOKENS, PLAN_TOKENS, Answer, Baseline, reply_tokens
from pbp_eval.protocol.prompting import PROMPTS_HASH

SAMPLING = {"temperature": 0.05, "top_p": 0.05}
AZURE_API_VERSION = "2024-10-21"
TIMEOUT_SECONDS = 180


class Api(Baseline):
    """A model behind an API. The key and the address come from the environment, and no key is recorded."""

    def __init__(
        self, model: str = "gpt-4-turbo-2024-04-09", concurrency: PositiveInt = 8, retries: NonNegativeInt = 5
    ) -> None:
        self.model, self.concurrency = model, concurrency
        self.client = _client(max_retries=retries, timeout=TIMEOUT_SECONDS)
        address = urlsplit(str(self.client.base_url))
        self.pbp_settings = {"checkpoint": model, "server": address.netloc.rpartition("@")[2], "prompts": PROMPTS_HASH}
        self.pbp_settings |= {**SAMPLING, "new_tokens": [LABEL_TOKENS, PLAN_TOKENS]}

    @abstractmethod
    def content(self, observation: Observation) -> Any:
        """Of the user's message."""

    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            calls = {pool.submit(self._call, observation): index for index, observation in enumerate(observations)}
            for call in as_completed(calls):
                yield calls[call], call.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _call(self, observation: Observation) -> Answer:
        messages = [{"role": "user", "content": self.content(observation)}]
        try:
            done = self.client.chat.completions.create(
                model=self.model, messages=messages, max_tokens=reply_tokens(observation), **SAMPLING
            )
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise UserError("The server refused the key. Check OPENAI_API_KEY or AZURE_OPENAI_API_KEY.") from None
        except openai.NotFoundError:
            raise UserError(
                f"The server has no model {self.model}; it may be retired. Name another with --model."
            ) from None
        except openai.APIError as error:
            return Answer(None, failure=" ".join(str(error).replace(self.client.api_key, "...").split())[:200])
        if not getattr(done, "choices", None):
            return Answer(None, failure="the server's reply was no chat completion")
        usage = {key: getattr(done.usage, key, None) or 0 for key in ("prompt_tokens", "completion_tokens")}
        return Answer(
            done.choices[0].message.content, usage | {"replies_cut_off": int(done.choices[0].finish_reason == "length")}
        )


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
