"""What a failed call means: try again, give up on the item, on the model, or on the run."""

import re
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial

from arena._models.call import CallError


class TransientError(Exception):
    """The same request may well succeed later."""

    def __init__(
        self,
        message: str,
        *,
        wait: float | None = None,
        throttled: bool = False,
        unreachable: bool = False,
        billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.wait = wait  # what the provider asked for, in seconds
        self.throttled = throttled
        self.unreachable = unreachable
        self.billed = billed  # the model may have written a reply, which the provider then charges for


class StopError(Exception):
    """No more calls go to this model in this run. Its remaining work is pending, not failed."""


class Misconfigured(StopError):
    """The key, the address or the model's name is wrong."""


class Unsuitable(Misconfigured):
    """The model answers, but cannot do what this section asks of it."""


class Postponed(Exception):
    """The reply will come with a batch, or must wait for one. The job is done again afterwards."""


_pattern = partial(re.compile, flags=re.IGNORECASE)
_NO_KEY = _pattern(
    r"missing credentials|api[_ -]?key\b.{0,40}\b(must be set|not valid|not set|required)"
    r"|(missing|invalid|incorrect|no) (\w+ )?api[_ -]?key|unable to locate credentials"
)
_NO_MODEL = _pattern(
    r"model_not_found|(invalid|unknown|no such|not a valid) model"
    r"|\bmodel\b.{0,120}\b(not found|does not exist|is invalid)"
)
_RETIRED = _pattern(
    r"model_(decommissioned|deprecated)|\bmodel\b.{0,120}\b(has been|was) (decommissioned|retired|shut down)"
)
_NO_PACKAGE = _pattern(r"No module named '([\w.]+)'")
_NO_QUOTA = _pattern(
    r"insufficient[_ ](quota|credits?|balance|funds)|exceeded your current quota|credit balance"
    r"|budget[_ ](has been )?exceeded|billing[_ ]hard[_ ]limit|quota (is |has been )?exhausted"
    r"|spend(ing)?[_ ](limit|cap)|API usage limits"
)
_SHORT_QUOTA = _pattern(r"per[_ ]?min|retry in \d|retryDelay")
#: Gemini words both kinds of limit alike, and asks for a short wait after either. Only their ids differ.
_DAILY_QUOTA = _pattern(r"quotaId\W+\w*PerDay")
_RETRY_DELAY = _pattern(r"retryDelay\W+([\d.]+)s")
_TOO_LONG = _pattern(
    r"context[_ ]?(length|window|size)|prompt is too long|maximum model length|too many (input )?tokens"
    r"|request too large|input token count.{0,40}exceeds|max_model_len"
)
_UNREACHABLE = re.compile(r"Cannot connect to host|All connection attempts failed")
_FILTERED = _pattern(r"content[_ ]?(policy|filter|management)|moderation")
_REFUSED_PARAM = _pattern(r"unsupported|not supported|does not support|deprecated")
_PREAMBLE = re.compile(r"^(?:(?:litellm\.)?\w+(?: ?Error|Exception|Timeout)(?::| -) |litellm\.\w+: )+")

#: A provider that asks for a longer wait has a daily limit, which is a quota.
_LONGEST_WAIT = 900
_LONGEST_MESSAGE = 400


def summary(text: str) -> str:
    """One line, without the class names that litellm puts first."""
    line = _PREAMBLE.sub("", " ".join(text.partition("Traceback (most")[0].split()))
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}…"


def classify(error: Exception, message: str) -> TransientError | CallError | StopError:
    """Reads the error's text too: litellm's classes differ by provider, and a missing key can be a 500."""
    status = getattr(error, "status_code", None)
    if status == 200:  # an unreadable body: its text is the model's, so it says nothing of the error
        return TransientError(message, billed=True)
    words = " ".join(
        f"{type(cause).__name__} {getattr(cause, 'body', '')} {cause}" for cause in _causes(error)
    )
    wait = _retry_after(error, words)
    package = _NO_PACKAGE.search(words)
    if package:
        return Misconfigured(f"it needs the Python package {package[1]} ({message}) Install it with pip.")
    if status == 401 or _NO_KEY.search(words):
        return Misconfigured(
            f"the key is missing or was refused ({message}) Set it in the environment or the study's .env."
        )
    if _DAILY_QUOTA.search(words):
        return StopError(f"its daily quota is used up ({message}) Run again tomorrow, or raise the quota.")
    out_of_quota = _NO_QUOTA.search(words) and not _SHORT_QUOTA.search(words)
    if status == 402 or out_of_quota or (wait or 0) > _LONGEST_WAIT:
        return StopError(f"its quota is used up ({message}) Run again when it is raised or renewed.")
    if status in (400, 404, 410) and _RETIRED.search(words):
        return Misconfigured(f"the model is retired ({message}) Name another model in arena.toml.")
    if status == 404 or (status == 400 and _NO_MODEL.search(words)):
        return Misconfigured(f"the model was not found ({message}) Check model and api_base in arena.toml.")
    if status == 413 or (_TOO_LONG.search(words) and (status != 429 or "too large" in words)):
        return CallError(message, "too_long")
    if status in (400, 403) and _FILTERED.search(words):
        return CallError(message, "refused")
    if status == 403:
        return Misconfigured(f"access was denied ({message}) Check that the key may use this model.")
    # An error that came with a 200 and no code of its own: litellm raises a bare Exception, and says 422.
    if any(type(cause) is Exception and getattr(cause, "status_code", 0) == 422 for cause in _causes(error)):
        return TransientError(message)
    if isinstance(status, int) and 400 <= status < 500 and status not in (408, 409, 425, 429, 499):
        return CallError(message)
    unreachable = bool(_UNREACHABLE.search(words)) or any(
        isinstance(cause, ConnectionRefusedError | socket.gaierror) for cause in _causes(error)
    )
    timed_out = status == 408 or any("Timeout" in type(cause).__name__ for cause in _causes(error))
    return TransientError(
        message, wait=wait, throttled=status == 429, unreachable=unreachable, billed=timed_out
    )


def refused_param(error: Exception, params: Collection[str]) -> str | None:
    """The parameter that a provider's error says this model does not take."""
    text = str(error)
    if getattr(error, "status_code", None) not in (400, 422) or not _REFUSED_PARAM.search(text):
        return None
    places = []
    for name in params:
        match = re.search(rf"['\"`]{re.escape(name)}['\"`]|(?:parameter|value):? {re.escape(name)}\b", text)
        if match:
            places.append((match.start(), name))
    return min(places)[1] if places else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # litellm's chains can loop
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(error: Exception, words: str) -> float | None:
    in_body = _RETRY_DELAY.search(words)
    if in_body:
        return float(in_body[1])
    headers = getattr(error, "litellm_response_headers", None) or {}
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
