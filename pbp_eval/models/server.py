"""Chat completions from OpenAI, Azure or any compatible server.

`run.json` lists the parameters that the server accepted under `requests`, and the model names that it returned under
`served_models`. `restrict=true`, and `legal=true` with `--interactive`, send the labels or the turn's legal steps as a
JSON schema. A server that ignores the schema stops the run.

- If the server refuses `max_tokens` or the paper's sampling, it is asked again with `max_completion_tokens`, or without
  that sampling. An option that you set is never dropped. `max_tokens` goes first, since some servers ignore its
  successor without a word.
- If it shows any reasoning, or runs out of tokens with no text, the model gets 16,384 tokens from then on, and a reply
  that was cut off is asked for again. Your own `reply_tokens` is never raised.
- If it cuts off a reply that has no sign of reasoning, the model is asked once to say OK, since a chat template may
  open the reasoning unseen. If it thinks even then, the reply was reasoning, and is stored with an opening tag. If not,
  it is scored as from a local model.
- If it ends a reply for any other reason, such as an abort, a filter or a full context, it is asked again.
- If it still fails after the retries, the row stays unanswered, even if your agent catches the error. The same command
  then repeats only such calls.
- If it refuses a request for good, as for a bad key or a prompt past the context, the run stops with its words.
- If it counts clearly fewer tokens than the prompt has words, the run stops. Ollama is reported to cut prompts at 4,096
  tokens unless `OLLAMA_CONTEXT_LENGTH` is set. A small cut cannot be seen.
"""

import base64
import io
import json
import os
import re
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack
from urllib.parse import urlsplit

import numpy as np
import openai
from PIL import Image

from pbp_core.support.errors import UserError
from pbp_eval.models.base import (
    INTERRUPTED,
    PLAN_TOKENS,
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
from pbp_eval.models.completions import FINISHED, PROBE_PROMPT, Completion, as_unfinished_reasoning, read_completion
from pbp_eval.models.context_length import SMALLEST_CONTEXT, require_read_whole
from pbp_metric.parsing.replies import without_reasoning

DEFAULT_CONCURRENCY = 8
DEFAULT_RETRIES = 5
PAPER_SAMPLING = {"temperature": 0.05, "top_p": 0.05}
AZURE_API_VERSION = "2025-04-01-preview"  # the o-series refuses any before 2024-12-01-preview
TIMEOUT_SECONDS = 900  # a model may think for minutes
FIRST_PAUSE_SECONDS = 0.1  # before a reply that broke off is asked for again; it doubles
LONGEST_PAUSE_SECONDS = 8
JSON_TOKENS = 32  # for the braces and spaces around a choice
MOST_LOST_REPLIES = 5  # if a model's first replies are all lost, the rest are not paid for
SHORTEST_SECRET = 8  # a shorter key is hidden only where it is a whole word, so that messages stay readable
MESSAGE_CHARACTERS = 500
PROBE = Request([{"role": "user", "content": PROBE_PROMPT}])

_UNSUPPORTED = re.compile(r"unsupported|not supported|instead", re.IGNORECASE)
_OUT_OF_TOKENS = re.compile(r"output limit was reached|max_tokens was reached", re.IGNORECASE)
_CONTENT_FILTER = re.compile(
    r"content.?(filter|policy|management|exists risk)|usage polic|moderation|flagged|data_inspection", re.IGNORECASE
)
_REMEDIES = {
    401: "Check OPENAI_API_KEY or AZURE_OPENAI_API_KEY",
    402: "Add credit, and the same command carries on",
    403: "Check that this key may use this model, from this place",
    404: "Check the server's address, and --model",
}
_CHANGE_IT = "Change what it names, with --set (such as reply_tokens, retrieve or legal), --split or --model"


class _BrokenReplyError(CallFailedError):
    """The server reported success, but what it sent is no whole reply of the model's."""


class _RefusedError(UserError):
    """The server will not take a request as it is."""


class ServerModel(Model):
    """A model behind an API. The key and the address come from the environment, and no key is recorded.

    What the server refuses, and whether the model thinks, are learnt from its replies and never from its name.
    """

    foreign_options = ("dtype", "batch_size")

    def __init__(self, name: str, azure: bool = False, **options: Unpack[ModelOptions]) -> None:
        super().__init__(name, **options)
        self.concurrency = self.options.get("concurrency", DEFAULT_CONCURRENCY)
        self._retries = self.options.get("retries", DEFAULT_RETRIES)
        self.client = _client(azure, max_retries=self._retries, timeout=TIMEOUT_SECONDS)
        self._slots = threading.Semaphore(self.concurrency)
        self._refused: set[str] = set()  # parameters of our own choosing that this server does not take
        self._needs_room = self.asked_to_reason
        self._always_thinks: bool | None = None
        self._probing = threading.Lock()
        self._has_answered = False
        self._lost_replies = 0

    @property
    def settings(self) -> Mapping[str, Any]:
        _credentials, _, server = urlsplit(str(self.client.base_url)).netloc.rpartition("@")
        return {"checkpoint": self.name, "server": server, **self.reply_options}

    def require_legal_plans(self) -> None:
        raise UserError("A server cannot hold a whole plan to legal steps. Add --interactive, or leave out legal.")

    def complete(self, request: Request) -> Reply:
        if request.simulator:
            self.require_legal_plans()
        usage: Counter[str] = Counter()  # of all attempts, since all are paid for
        completion = self._ask_with_room(request, usage)
        text = None if completion.refused else completion.text
        answer = without_reasoning(text or "")
        usage[Incident.CUT_OFF] = int(completion.cut_off)
        if completion.refused:
            usage[Incident.FILTERED] = 1
        elif completion.reasoned_apart and not answer and not completion.cut_off:
            usage[Incident.ONLY_REASONING] = 1
        is_lost = not answer and (completion.reasoned or completion.refused)
        self._stop_if_all_are_lost(completion, is_lost)
        if request.choices and not is_lost:
            text = self._choice_in(answer, request, completion.cut_off)
        return Reply(text, dict(usage), completion.served)

    def _ask_with_room(self, request: Request, usage: Counter[str]) -> Completion:
        """A reply that ran out of room because the model thinks is asked for again, unless the user set the limit."""
        while True:
            completion = self._ask(request, usage)
            is_json = request.choices and (completion.text or "").lstrip().startswith("{")
            if completion.cut_off and not completion.reasoned and not is_json and self._thinks_first(usage):
                completion = replace(completion, text=as_unfinished_reasoning(completion.text or ""))
            self._needs_room |= completion.reasoned
            if not completion.cut_off or self._limit(request) <= _limit_in(completion):
                return completion

    def _thinks_first(self, usage: Counter[str]) -> bool:
        """A chat template may open the reasoning, which then has no mark until it ends. One whole reply shows that."""
        with self._probing:
            if self._always_thinks is None:
                completion = self._ask(PROBE, usage, PLAN_TOKENS)
                if completion.cut_off and not completion.reasoned:
                    with suppress(_RefusedError):  # its context is too short to think for longer
                        completion = self._ask(PROBE, usage, REASONING_TOKENS)
                self._always_thinks = completion.reasoned
            return self._always_thinks

    def _ask(self, request: Request, usage: Counter[str], limit: int | None = None) -> Completion:
        """Returns a reply that the model ended, or that reached its limit. Any other is asked for again."""
        attempt = 0
        while True:
            try:
                return self._call(request, usage, limit)
            except _BrokenReplyError:
                pause = min(FIRST_PAUSE_SECONDS * 2**attempt, LONGEST_PAUSE_SECONDS)
                if attempt == self._retries or INTERRUPTED.wait(pause):
                    raise
            attempt += 1

    def _call(self, request: Request, usage: Counter[str], limit: int | None) -> Completion:
        messages = list(map(_as_sent, request.messages))
        schema = {"response_format": _one_of(request.choices, bool(request.answer_tag))} if request.choices else {}
        while True:
            try:
                with self._slots:
                    parameters = self._parameters(request, limit)
                    response = self.client.chat.completions.with_raw_response.create(
                        model=self.name, messages=messages, **parameters, **schema
                    )
            except openai.APIStatusError as error:
                refused = self._refused_default(error, parameters)
                if not refused:
                    return self._completion_of_error(error, parameters)
                # Only reasoning models refuse `max_tokens`.
                self._needs_room |= refused == "max_tokens"
                self._refused.add(refused)
            except openai.APIError as error:
                raise CallFailedError(self._quote(f"{error} {error.__cause__ or ''}")) from None
            else:
                recorded = parameters | dict.fromkeys(schema, "json_schema")
                return self._read(response.http_response, request, recorded, usage)

    def _limit(self, request: Request) -> int:
        needed = request.max_tokens + (JSON_TOKENS if request.choices else 0)
        return int(self.options.get("reply_tokens", max(needed, REASONING_TOKENS) if self._needs_room else needed))

    def _parameters(self, request: Request, limit: int | None) -> dict[str, Any]:
        """Returns the user's options, over the paper's sampling. That does not depend on which replies came first."""
        refused = set(self._refused)
        # `max_tokens` goes first: servers that do not take it say so, while several ignore its successor in silence.
        needs_successor = "max_tokens" in refused
        parameters: dict[str, Any] = {}
        if not needs_successor and not self.asked_to_reason:
            parameters = {name: value for name, value in PAPER_SAMPLING.items() if name not in refused}
            if "temperature" in self.options:
                parameters.pop("top_p", None)  # the paper's would leave nothing to sample from
        parameters.update(self.reply_options)
        if "seed" in parameters:
            parameters["seed"] += request.draw
        parameters.pop("reply_tokens", None)
        return parameters | {
            "max_completion_tokens" if needs_successor else "max_tokens": limit or self._limit(request)
        }

    def _refused_default(self, error: Any, parameters: Mapping[str, Any]) -> str | None:
        """Returns the parameter that the server objects to, if the call can do without it and it is not the user's."""
        if error.status_code not in (400, 422):
            return None
        message = f"{error} {error.param}"
        if "max_tokens" in parameters and "max_tokens" in message and _UNSUPPORTED.search(message):
            return "max_tokens"
        defaults = [name for name in reversed(PAPER_SAMPLING) if name in parameters and name not in self.options]
        return next((name for name in defaults if name in message), None)

    def _completion_of_error(self, error: Any, parameters: Mapping[str, Any]) -> Completion:
        """Two errors stand for an empty reply. Those that may pass fail the row, and the rest stop the run."""
        status = 402 if error.code == "insufficient_quota" else error.status_code
        if status == 400 and _OUT_OF_TOKENS.search(str(error)):
            return Completion(None, "length", served={"request": dict(parameters)})
        if status in (400, 403, 422, 451) and _CONTENT_FILTER.search(f"{error} {error.body}"):
            return Completion(None, "stop", refused=True, served={"refusal": self._quote(error)})
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            raise CallFailedError(self._quote(error))
        cause = f"The server refuses this request ({self._quote(error)})"
        if status in _REMEDIES:
            raise UserError(f"{cause}. {_REMEDIES[status]}.")
        raise _RefusedError(f"{cause}. {_CHANGE_IT}.")

    def _read(self, response: Any, request: Request, parameters: Mapping[str, Any], usage: Counter[str]) -> Completion:
        if "html" in response.headers.get("content-type", ""):
            raise UserError("The server sent a web page, not a chat completion. Check OPENAI_BASE_URL.")
        try:
            content = response.json()
            completion = read_completion(content, parameters)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _BrokenReplyError(f"the reply was no chat completion: {self._quote(response.text)}") from None
        read, written, limit = completion.prompt_tokens, completion.completion_tokens, _limit_in(completion)
        usage.update(prompt_tokens=read, completion_tokens=written)
        require_read_whole(request.text, read)
        if completion.ending not in FINISHED and not completion.cut_off:
            why = {key: value for key, value in content["choices"][0].items() if "reason" in key or key == "error"}
            raise _BrokenReplyError(f"the server broke off a reply: {self._quote(json.dumps(why))}")
        # A full context, or a limit of the server's own, is reported in the same word as our limit.
        was_counted = written and read + written >= SMALLEST_CONTEXT
        if completion.cut_off and was_counted and written < 0.9 * limit and request is not PROBE:
            remedy = "give it a longer context, or choose a limit with --set reply_tokens"
            raise _BrokenReplyError(f"the server cut off a reply at {written} of its {limit} tokens: {remedy}")
        return completion

    def _choice_in(self, answer: str, request: Request, cut_off: bool) -> str | None:
        """Returns the choice in the JSON that was asked for. Half of one is none, since it may spell another."""
        try:
            fields, tag = json.loads(answer), request.answer_tag
            if (choice := fields["answer"]) in (request.choices or ()):
                # The statement is kept as reasoning, so that nothing in it is read as the answer.
                return f"<think>{fields['statement'].replace('<', '&lt;')}</think>{choice}" if tag else str(choice)
        except (ValueError, LookupError, TypeError, AttributeError):
            if cut_off and answer.startswith("{"):
                return None
        cause = f"The server ignores the JSON schema that holds a reply to its choices: it sent {self._quote(answer)!r}"
        raise UserError(f"{cause}. Use one that obeys `response_format`, or leave out legal and restrict.")

    def _stop_if_all_are_lost(self, completion: Completion, is_lost: bool) -> None:
        self._has_answered |= not is_lost
        self._lost_replies += is_lost
        if self._has_answered or self._lost_replies < MOST_LOST_REPLIES:
            return
        if completion.refused:
            why = f"they were refused ({completion.served.get('refusal', 'by the model')}). Relax the filter"
        elif completion.cut_off:
            why = f"it was still thinking after {_limit_in(completion)} tokens. Raise --set reply_tokens"
        else:
            why = "it sent only reasoning. Set the server's reasoning parser so that the answer comes as `content`"
        raise UserError(f"The first {self._lost_replies} replies of {self.name} have no answer: {why}, in a new --out.")

    def _quote(self, message: object) -> str:
        """Returns the server's words, on one line and without the key or the address's password."""
        text = str(message)
        for secret in filter(None, [self.client.api_key, self.client.base_url.password]):
            edge = "" if len(secret) >= SHORTEST_SECRET else r"\b"
            text = re.sub(f"{edge}{re.escape(secret)}{edge}", "...", text)
        return " ".join(text.split())[:MESSAGE_CHARACTERS]


def _limit_in(completion: Completion) -> int:
    """Returns the limit that the completion was written under."""
    sent = completion.served["request"]
    return int(sent.get("max_tokens") or sent["max_completion_tokens"])


def _one_of(choices: Sequence[str], with_statement: bool) -> dict[str, Any]:
    """Returns the `response_format` for one of these texts. OpenAI takes only an object at the top."""
    # Fields are written in this order, so the model can say what its prompt asks for before it answers.
    fields: dict[str, Any] = {"statement": {"type": "string"}} if with_statement else {}
    fields["answer"] = {"type": "string", "enum": list(choices)}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}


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
