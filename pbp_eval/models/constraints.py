"""Holding a model to certain replies, token by token: one of the labels, or a plan of legal steps."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import Any, Protocol

from pbp_core import Observation
from pbp_core.support.errors import UserError

Tokens = tuple[int, ...]


class Constraint(Protocol):
    """One reply in the making."""

    def allowed(self) -> list[int]:
        """The tokens that may come next. There are none once the reply has ended."""

    def advance(self, token: int) -> None: ...


class OneOf:
    """A reply that must be one of some runs of tokens. None may be the beginning of another."""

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
    """One tokenizer's tokens for lines of a reply. `stops` are those with which the model may end one."""

    def __init__(self, tokenizer: Any, stops: Collection[int]) -> None:
        self._tokenizer, self.stops = tokenizer, sorted(stops)
        self.line_break = self._after("1", "\n")
        # Some tokenizers put a space before a text's first word, which a line within a reply does not have.
        self.line: Callable[[str], Tokens] = cache(lambda text: self._after("\n", text))

    def one_of(self, replies: Iterable[str]) -> OneOf:
        """A whole reply that is one of these."""
        spellings = (self._tokenizer.encode(reply, add_special_tokens=False) for reply in replies)
        return OneOf((*spelling, stop) for spelling in spellings for stop in self.stops)

    def _after(self, context: str, text: str) -> Tokens:
        before, whole = (self._tokenizer.encode(part, add_special_tokens=False) for part in (context, context + text))
        return tuple(whole[len(before) :])


class LegalPlan:
    """A reply that must be a plan of legal steps, one a line, in at most `max_tokens`.

    It has at least one step, and ends at the end of a step. So that a model cannot loop, a step is never offered twice
    in the same state. Idle steps are left out too: see `pbp_core.world.idle`. None of this needs the label.
    """

    def __init__(self, simulator: Any, speller: Speller, max_tokens: int) -> None:
        self._simulator, self._speller, self._tokens_left = simulator, speller, max_tokens
        self._taken: set[tuple[str, str]] = set()
        self._begin_line()

    def allowed(self) -> list[int]:
        return self._line.allowed()

    def advance(self, token: int) -> None:
        self._tokens_left -= 1
        self._line.advance(token)
        if not self._line.allowed() and token not in self._speller.stops:
            step = self._step_of_line[self._line.written]
            self._taken.add((self._simulator.state, step))
            self._simulator.step(step)
            self._begin_line()

    def _begin_line(self) -> None:
        """A line is a step and then a line break or a stop; or, after the first, just a stop."""
        speller, state = self._speller, self._simulator.state
        untried = [step for step in self._simulator.purposeful if (state, step) not in self._taken]
        lines: list[Tokens] = [(stop,) for stop in speller.stops] if self._taken else []
        self._step_of_line: dict[Tokens, str] = {}
        for step in untried:
            spelling = speller.line(step)
            if len(spelling) < self._tokens_left:
                lines += [(*spelling, stop) for stop in speller.stops]
            if len(spelling + speller.line_break) < self._tokens_left:
                lines.append(spelling + speller.line_break)
                self._step_of_line[lines[-1]] = step
        if not lines:
            raise UserError(f"No step fits into {self._tokens_left} tokens. Raise --set reply_tokens.")
        self._line = OneOf(lines)


class ConstraintProcessor:
    """Constraints for one call of stock `generate`, greedy or sampling: one for each sequence that it writes."""

    def __init__(self, constraints: Sequence[Constraint]) -> None:
        self._constraints = constraints
        self._length: int | None = None

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if len(input_ids) != len(self._constraints) or self._length not in (None, input_ids.shape[1] - 1):
            raise ValueError("This processor serves one call of `generate`, a token at a time, with no beam search.")
        mask = scores.new_full(scores.shape, float("-inf"))
        for row, constraint in enumerate(self._constraints):
            if self._length is not None and constraint.allowed():
                constraint.advance(int(input_ids[row, -1]))
            # A reply that has ended is padded, whatever its scores.
            mask[row, constraint.allowed() or slice(None)] = 0
        self._length = input_ids.shape[1]
        return scores + mask


def legal_processor(observations: Sequence[Observation], tokenizer: Any, max_new_tokens: int) -> ConstraintProcessor:
    """Returns a logits processor that holds transformers' own `generate` to plans of legal steps.

    Args:
        observations: One for each sequence that `generate` writes.
        tokenizer: The model's. A plan ends with its `eos_token`.
        max_new_tokens: As given to `generate`. A plan ends with a whole step within it.

    Example:
        `network.generate(**inputs, max_new_tokens=99, logits_processor=[legal_processor([seen], tokenizer, 99)])`
    """
    speller = Speller(tokenizer, [tokenizer.eos_token_id])
    plans = [LegalPlan(observation.simulator(), speller, max_new_tokens) for observation in observations]
    return ConstraintProcessor(plans)
