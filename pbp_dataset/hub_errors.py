"""What goes wrong on the way to the Hub, in one line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus

from huggingface_hub import get_session, set_client_factory
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import httpx, parse_ratelimit_headers  # type: ignore[attr-defined]

from pbp_core.support.errors import UserError

SILENCE_SECONDS = 120
UNSTATED_WAIT_SECONDS = 600
RUN_AGAIN = "Run the same command again; what was transferred is kept."


def time_out_silent_connections() -> None:
    """Uploads take no timeout, and by default wait for ever.

    This sets the client of the whole process, so only a command may call it, never code that a user imports.
    """
    hooks = get_session().event_hooks
    set_client_factory(lambda: httpx.Client(event_hooks=hooks, follow_redirects=True, timeout=SILENCE_SECONDS))


@contextmanager
def explaining_hub_errors(repo: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        for cause in _causes(error):
            if message := _explanation(cause, repo):
                raise UserError(message) from None
        raise


def rate_limit_wait(error: BaseException) -> int | None:
    """If `error` is a rate limit, the seconds after which to try again."""
    for cause in _causes(error):
        response = getattr(cause, "response", None)
        if response is not None and response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            return _stated_wait(response.headers) or UNSTATED_WAIT_SECONDS
    return None


def _stated_wait(headers: Mapping[str, str]) -> int | None:
    """A `RateLimit` header with requests remaining is about another limit than the one that was reached."""
    limit = parse_ratelimit_headers(headers)
    if limit and not limit.remaining:
        return limit.reset_in_seconds
    retry_after = headers.get("Retry-After", "")
    return int(retry_after) if retry_after.isdecimal() else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The client wraps a failed upload in a RuntimeError, and a failed download in a missing file."""
    while error:
        yield error
        error = error.__cause__


def _explanation(error: BaseException, repo: str) -> str | None:
    if isinstance(error, OfflineModeIsEnabled):
        return f"{repo} is on the Hub, but HF_HUB_OFFLINE is set. Unset it."
    if isinstance(error, httpx.TransportError | ConnectionError | TimeoutError):
        return f"The connection to the Hub failed ({type(error).__name__}). Check your network. {RUN_AGAIN}"
    response = getattr(error, "response", None)
    if response is None:
        return None
    server_message = getattr(error, "server_message", None) or response.reason_phrase
    reason = " ".join(str(server_message).split()).rstrip(".")
    match response.status_code:
        case 401:
            return f"The Hub refused your token, or has no {repo} ({reason}). Check the name, and run `hf auth login`."
        case 403:
            return f"The Hub denied access to {repo} ({reason}). Check your token's rights and your storage quota."
        case 404:
            return f"The Hub has no {repo}, or not that file of it ({reason}). Check the name and your login."
        case 412:
            return f"{repo} was changed during this push. {RUN_AGAIN}"
        case 429:
            seconds = _stated_wait(response.headers)
            wait = f"{seconds} seconds" if seconds else "a while"
            return f"The Hub's rate limit was reached ({reason}). Wait {wait}. {RUN_AGAIN}"
        case status:
            return f"The Hub answered {status} ({reason}). {RUN_AGAIN}"
