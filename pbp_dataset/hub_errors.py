"""What goes wrong on the way to the Hub, in one line."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import get_session
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import httpx, parse_ratelimit_headers  # type: ignore[attr-defined]

from pbp_core.support.errors import UserError

SILENCE_SECONDS = 120
AGAIN = "Run the same command again; what was transferred is kept."


@contextmanager
def talking_to_hub(repo: str) -> Iterator[None]:
    session = get_session()
    before, session.timeout = session.timeout, httpx.Timeout(SILENCE_SECONDS)  # by default it would wait for ever
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        message = next(filter(None, (_explained(cause, repo) for cause in _causes(error))), None)
        if message is None:
            raise
        raise UserError(message) from None
    finally:
        session.timeout = before


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The client wraps a failed upload in a RuntimeError, and a failed download in a missing file."""
    while error:
        yield error
        error = error.__cause__


def _explained(error: BaseException, repo: str) -> str | None:
    if isinstance(error, OfflineModeIsEnabled):
        return f"{repo} is on the Hub, but HF_HUB_OFFLINE is set. Unset it."
    if isinstance(error, httpx.TransportError | ConnectionError | TimeoutError):
        return f"The connection to the Hub failed ({type(error).__name__}). Check your network. {AGAIN}"
    response = getattr(error, "response", None)
    if response is None:
        return None
    said = " ".join(str(getattr(error, "server_message", None) or response.reason_phrase).split()).rstrip(".")
    match response.status_code:
        case 401:
            return f"The Hub refused your token, or has no {repo} ({said}). Check the name, and run `hf auth login`."
        case 403:
            return f"The Hub denied access to {repo} ({said}). Check your token's rights and your storage quota."
        case 404:
            return f"The Hub has no {repo}, or not that file of it ({said}). Check the name and your login."
        case 412:
            return f"{repo} was changed during this push. {AGAIN}"
        case 429:
            limit = parse_ratelimit_headers(response.headers)
            wait = f"{limit.reset_in_seconds} seconds" if limit and not limit.remaining else "a while"
            return f"The Hub's rate limit was reached ({said}). Wait {wait}. {AGAIN}"
        case status:
            return f"The Hub answered {status} ({said}). {AGAIN}"
