"""Holding a model to certain answers, token by token: one of the labels, or a plan of legal steps."""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from os.path import commonprefix
from typing import Any, Protocol

from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.models.chat_template import ChatTemplate, ReplyFormat, Thought

Tokens = tuple[int, ...]
# A part of a reply. It yields the tokens that may come next, or None for any, and is sent the one that was written.
Part = Generator[list[int] | None, int, Any]

TAIL_TOKENS = 24  # enough for any marker
CONTEXT_CHARACTERS = 64  # of the text before a word: enough to decide how the word is spelt


class Answer(Protocol):
    """One constrained answer in the making. It `was_cut` if its token limit took away something that it could say."""

    was_cut: bool

    def allowed(self) -> list[int]:
        """Returns the tokens that may come next. There are none once the answer has ended."""

    def advance(self, token: int) -> None: ...


class OneOf:
    """An answer that must be one of some runs of tokens. None may be the beginning of another."""

    was_cut = False

    def __init__(self, replies: Iterable[Tokens]) -> None:
        self._open = list(replies)
        self.written: Tokens = ()

    def allowed(self) -> list[int]:
        position = len(self.written)
        return sorted({reply[position] for reply in self._open if len(reply) > position})

    def advance(self, token: int) -> None:
        self._open = [reply for reply in self._open if reply[len(self.written)] == token]
        self.written += (token,)


class Speller:
    """One tokenizer's tokens for the parts of a reply. `stops` are those with which the model may end one."""

    def __init__(self, tokenizer: Any, stops: Collection[int]) -> None:
        self.tokenizer, self.stops = tokenizer, sorted(stops)
        self._after = cache(self._spell)

    def after(self, context: str, text: str) -> Tokens:
        """Returns the tokens of `text` where it follows `context`. Spaces that end the context go with the text."""
        before = context.rstrip(" ")
        return self._after(before[-CONTEXT_CHARACTERS:], context[len(before) :] + text)

    def _spell(self, context: str, text: str) -> Tokens:
        for before in (context, "\n", "1"):  # the others serve where one token would span both texts
            known, whole = (self.tokenizer.encode(it, add_special_tokens=False) for it in (before, before + text))
            if whole[: len(known)] == known:
                break
        return tuple(whole[len(known) :])


# It begins an answer, given the text before it, the tokens that may end it, and the most tokens that it may take.
NewAnswer = Callable[[str, Sequence[int], int], Answer]


def one_of(choices: Sequence[str], speller: Speller, context: str, stops: Sequence[int], max_tokens: int) -> OneOf:
    """Returns an answer that is one of these texts."""
    return OneOf((*speller.after(context, choice), stop) for choice in choices for stop in stops)


class LegalPlan:
    """An answer that must be a plan of legal steps, one a line, in at most `max_tokens`.

    It has at least one step, and ends at the end of a step. So that a model cannot loop, a step is never offered twice
    in the same state. Idle steps are left out too: see `pbp_core.world.idle`. None of this needs the label.
    """

    def __init__(self, simulator: Any, speller: Speller, context: str, stops: Sequence[int], max_tokens: int) -> None:
        self._simulator, self._speller, self._stops, self._tokens_left = simulator, speller, stops, max_tokens
        self._taken: set[tuple[str, str]] = set()
        self.was_cut = False
        self._begin_line(context)

    def allowed(self) -> list[int]:
        return self._line.allowed()

    def advance(self, token: int) -> None:
        self._tokens_left -= 1
        self._line.advance(token)
        if not self._line.allowed() and token not in self._stops:
            step = self._step_of_line[self._line.written]
            self._taken.add((self._simulator.state, step))
            self._simulator.step(step)
            self._begin_line("\n")

    def _begin_line(self, context: str) -> None:
        """A line is a step and then a line break or a stop; or, after the first, just a stop."""
        state, line_break = self._simulator.state, self._speller.after("1", "\n")
        untried = [step for step in self._simulator.purposeful if (state, step) not in self._taken]
        lines: list[Tokens] = [(stop,) for stop in self._stops] if self._taken else []
        self._step_of_line: dict[Tokens, str] = {}
        for step in untried:
            spelling = self._speller.after(context, step)
            if len(spelling) < self._tokens_left:
                lines += [(*spelling, stop) for stop in self._stops]
            if len(spelling + line_break) < self._tokens_left:
                lines.append(spelling + line_break)
                self._step_of_line[lines[-1]] = step
            else:
                self.was_cut = True
        if not lines:
            raise UserError(f"No step fits into {self._tokens_left} tokens. Raise --set reply_tokens.")
        self._line = OneOf(lines)


class ConstrainedReply:
    """A reply in which only the answer is constrained. Before it the model may think, and write up to a tag.

    A model that stops or runs out of room before its answer is led on to it, so there always is one.

    Args:
        new_answer: Begins the answer.
        speller: Of the model's tokenizer.
        form: The texts that frame the model's replies.
        max_tokens: The most tokens of the reply without its reasoning.
        room: The most tokens of the reply with its reasoning.
        tag: The name of the tags that the answer goes in, if the model writes freely before them.
    """

    def __init__(
        self, new_answer: NewAnswer, speller: Speller, form: ReplyFormat, max_tokens: int, room: int, tag: str | None
    ) -> None:
        self._new_answer, self._speller, self._form, self._tag = new_answer, speller, form, tag
        self._max_tokens, self._room = min(max_tokens, room), room
        self._context = form.prompt_end  # the text before the next token, as far as it is forced
        self.tokens: list[int] = []
        self.text = ""  # as it is stored: with the reasoning in `<think>` tags, and without the template's markers
        self.was_cut = False
        self._parts = self._reply()
        self.allowed = next(self._parts)  # the tokens that may come next: None for any, and none after the end

    def advance(self, token: int) -> None:
        self.allowed = self._parts.send(token)

    def _reply(self) -> Part:
        thought, first_token = self._form.thought, None
        if thought and thought.opening:
            first_token, thought = yield from self._think_or_not(thought)
        elif not thought:
            yield from self._force(self._form.prefix)
        if thought:
            left = self._room - len(self.tokens)
            reasoning = yield from self._free(thought, left - min(self._max_tokens, left // 2))
            self.text = f"<think>{reasoning}</think>"
        left = min(self._max_tokens, self._room - len(self.tokens))
        if self._tag:
            begun = len(self.tokens)
            statement = yield from self._free(Thought("", f"<{self._tag}>"), left // 2, first_token)
            self.text += f"{statement}<{self._tag}>"
            left, first_token = left - (len(self.tokens) - begun), None
        answer, begun = self._answer(left), len(self.tokens)
        while allowed := answer.allowed():
            self.tokens.append((yield allowed) if first_token is None else first_token)
            answer.advance(self.tokens[-1])
            first_token = None
        self.was_cut |= answer.was_cut
        self.text += self._decode(self.tokens[begun:-1]).strip() + (f"</{self._tag}>" if self._tag else "")
        yield []

    def _answer(self, max_tokens: int) -> Answer:
        """It may also end as the template or its tag would have it end."""
        stops = set(self._speller.stops)
        if len(marker := self._speller.after("1", self._form.answer_end)) == 1 or self._tag:
            stops.add(self._speller.after("1", f"</{self._tag}>")[0] if self._tag else marker[0])
        return self._new_answer(self._context, sorted(stops), max_tokens)

    def _think_or_not(self, thought: Thought) -> Part:
        """Lets the model choose. Returns the first token of its answer if that was how it chose, and its thought."""
        opening, prefix = (self._spelt(text) for text in (thought.opening, self._form.prefix))
        shared = len(commonprefix([opening, prefix]))  # noqa: RUF071 - not paths
        yield from self._write(opening[:shared])
        if shared == len(opening):  # as where an answer without thought comes after an empty one
            return None, thought
        self._context += self._form.prefix
        others = prefix[shared : shared + 1] or (None if self._tag else self._answer(self._max_tokens).allowed())
        token = yield others and [opening[shared], *others]
        if token != opening[shared] and shared == len(prefix):
            return token, None
        self.tokens.append(token)
        yield from self._write((opening if token == opening[shared] else prefix)[shared + 1 :])
        return None, thought if token == opening[shared] else None

    def _free(self, until: Thought, max_tokens: int, first_token: int | None = None) -> Part:
        """Lets the model write up to the end marker, and writes the closing. Returns what it wrote before that."""
        begun, closing = len(self.tokens), until.closing
        max_tokens -= len(self._speller.after("1", closing))
        while until.end not in self._decode(self.tokens[max(begun, len(self.tokens) - TAIL_TOKENS) :]):
            if first_token is None and len(self.tokens) - begun >= max_tokens:
                self.was_cut = True
                break
            token, first_token = (yield None) if first_token is None else first_token, None
            if token in self._speller.stops:  # which is not written: the closing takes its place
                break
            self.tokens.append(token)
        text, end, beyond = self._decode(self.tokens[begun:]).partition(until.end)
        self._context = f"1{end}{beyond}"
        if end:
            rest = closing.partition(end)[2]
            closing = rest.removeprefix(beyond) if rest.startswith(beyond) else ""
        yield from self._force(closing)
        return text

    def _force(self, text: str) -> Part:
        yield from self._write(self._spelt(text))
        self._context += text

    def _spelt(self, text: str) -> Tokens:
        """Returns the tokens of a text that a word will follow. A space at its end is left for that word."""
        text = text.rstrip(" ")
        *followed, digit = self._speller.after(self._context, f"{text}1")
        if text.endswith("\n") and self._decode([digit]) == "1":  # some tokenizers split line breaks before a word
            return tuple(followed)
        return self._speller.after(self._context, text) if text else ()

    def _write(self, tokens: Tokens) -> Part:
        for token in tokens:
            self.tokens.append((yield [token]))

    def _decode(self, tokens: Sequence[int]) -> str:
        return str(self._speller.tokenizer.decode(tokens, skip_special_tokens=False))


class LegalProcessor:
    """Legal plans for one call of stock `generate`, greedy or sampling: one for each sequence that it writes."""

    def __init__(self, simulators: Sequence[Any], tokenizer: Any, max_tokens: int) -> None:
        self._simulators, self._max_tokens = simulators, max_tokens
        self._speller = Speller(tokenizer, [tokenizer.eos_token_id])
        self._replies: list[ConstrainedReply] = []
        self._length: int | None = None

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if len(input_ids) != len(self._simulators) or self._length not in (None, input_ids.shape[1] - 1):
            raise ValueError("This processor serves one call of `generate`, a token at a time, with no beam search.")
        self._replies = self._replies or self._begin(input_ids)
        mask = scores.new_full(scores.shape, float("-inf"))
        for row, reply in enumerate(self._replies):
            if self._length is not None and reply.allowed != []:
                reply.advance(int(input_ids[row, -1]))
            # A reply that has ended is padded, whatever its scores.
            mask[row, reply.allowed or slice(None)] = 0
            if reply.allowed is None:
                mask[row, self._speller.stops] = float("-inf")
        self._length = input_ids.shape[1]
        return scores + mask

    def _begin(self, prompts: Any) -> list[ConstrainedReply]:
        """The caller rendered the prompts, so only their ends tell whether thinking was switched on."""
        tokenizer, limit = self._speller.tokenizer, self._max_tokens
        switches = ({}, {"enable_thinking": True}, {"enable_thinking": False}) if tokenizer.chat_template else ()
        forms = [
            ChatTemplate("the model", tokenizer, tokenizer.chat_template, switch).reply_format() for switch in switches
        ]
        replies = []
        for simulator, prompt in zip(self._simulators, prompts, strict=True):
            end = tokenizer.decode(prompt[-4 * TAIL_TOKENS :]).replace(" ", "")
            form = next((it for it in forms if end.endswith(it.prompt_end.replace(" ", ""))), ReplyFormat())
            plan = partial(LegalPlan, simulator, self._speller)
            # `generate` would not stop at the template's own end marker.
            replies.append(ConstrainedReply(plan, self._speller, replace(form, answer_end=""), limit, limit, None))
        return replies


def legal_processor(observations: Sequence[Observation], tokenizer: Any, max_new_tokens: int) -> LegalProcessor:
    """Returns a logits processor that holds transformers' own `generate` to plans of legal steps.

    It serves one call, greedy or sampling, and no beam search. A plan has at least one step. It begins where the chat
    template has an answer begin, and if that lets the model think first, it may. To keep a model from wandering, these
    legal steps are never offered:

    - a step that was already taken in the same state;
    - moving on at once from a fixture where there is work to do, or leaving a room that was just entered;
    - moving to furniture where nothing could be done, such as to a bare chair with an empty gripper;
    - turning, unless to aim a remote control;
    - putting a thing straight back where it was.

    Args:
        observations: One for each sequence that `generate` writes.
        tokenizer: The model's. A plan ends with its `eos_token`.
        max_new_tokens: As given to `generate`. A plan ends with a whole step within it.

    Example:
        `network.generate(**inputs, max_new_tokens=99, logits_processor=[legal_processor([seen], tokenizer, 99)])`
    """
    return LegalProcessor([observation.simulator() for observation in observations], tokenizer, max_new_tokens)
