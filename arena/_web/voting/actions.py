"""The one route that the voting page posts to.

It is not a Gradio event: even with no queue, an empty event costs more than a whole vote does here.
"""

import logging
import re
import time
from collections import Counter
from collections.abc import Hashable

from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from arena._core.markup import Render
from arena._store.crowd.people import Identity, Source
from arena._store.database import StoreError
from arena._voting.action import Action, InvalidAnswer, Verb
from arena._web.voting.service import VoteService
from arena._web.voting.signed_links import KeysUnavailable, SignedLinks

_log = logging.getLogger(__name__)

MOST_BYTES = 32_768
LONGEST_COMMENT = 2_000
_LONGEST_ID = 200
_LINK_FIELDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "annotator")
#: For all people together, so that a leaked link cannot fill the study with made-up people at once.
_STARTS_PER_MINUTE = 1_000
_PROLIFIC_ID = re.compile("[0-9a-f]{24}")


class _Posted(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)

    verb: Verb
    task: str = Field("", pattern="^[0-9a-f]*$")
    answer: str = ""
    comment: str = Field("", max_length=LONGEST_COMMENT)
    browser: str = Field("", pattern="^([0-9a-f]{32})?$")
    criteria: dict[str, str] = Field(default_factory=dict)
    wording: str | None = None
    render: Render | None = None
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)


class _Refusal(Exception):
    def __init__(self, status: int, why: str, **values: str) -> None:
        """`why` is a key in the words' `error` section."""
        self.status, self.why, self.values = status, why, values


class _RateLimit:
    """Allows each key a number of requests a minute."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._since = time.monotonic()
        self._used = Counter[Hashable]()

    def allows(self, key: Hashable = None) -> bool:
        if time.monotonic() - self._since >= 60:
            self._since, self._used = time.monotonic(), Counter()
        self._used[key] += 1
        return self._used[key] <= self._per_minute


class Actions:
    def __init__(self, service: VoteService, requests_per_minute: int, links: SignedLinks | None) -> None:
        self._service = service
        self._links = links
        self._requests = _RateLimit(requests_per_minute)
        self._starts = _RateLimit(_STARTS_PER_MINUTE)

    async def respond(self, request: Request) -> Response:
        words = self._service.words
        try:
            posted = await _read(request)
            who = _identity(request, posted.browser)
            within_limits = self._requests.allows((who.source, who.outside_id)) and (
                posted.verb not in ("start", "decline") or self._starts.allows()
            )
            if not within_limits:
                raise _Refusal(429, "too_many")
            links = self._links if self._links and not self._links.has_cookie(request, who) else None
            if links:
                await _require_signature(links, request, who)
            posted.comment = posted.comment.replace("\0", "")
            action = Action(who=who, **vars(posted))
            response = JSONResponse(await self._service.handle(action))
            if links:
                links.give_cookie(response, who)
            return response
        except _Refusal as refusal:
            return refuse(refusal.status, words(f"error.{refusal.why}", **refusal.values))
        except InvalidAnswer as error:
            return refuse(400, str(error))
        except StoreError:
            return refuse(503, words("error.busy_unsaved" if posted.task else "error.busy"))


def refuse(status: int, sentence: str) -> Response:
    return JSONResponse({"error": sentence}, status)


async def _require_signature(links: SignedLinks, request: Request, who: Identity) -> None:
    try:
        signed = await run_in_threadpool(links.is_signed, request, who)
    except KeysUnavailable as error:
        _log.warning("warning: A link could not be checked, as prolific_keys_url gave no keys: %s", error)
        raise _Refusal(503, "not_checked") from None
    if not signed:
        raise _Refusal(403, "not_signed")


async def _read(request: Request) -> _Posted:
    try:
        # Another site's form cannot send this type.
        if not request.headers.get("content-type", "").startswith("application/json"):
            raise ValueError
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                raise _Refusal(413, "too_long")
        return _Posted.model_validate_json(body)
    except (ValueError, ClientDisconnect):
        raise _Refusal(400, "bad_request") from None


def _identity(request: Request, browser: str) -> Identity:
    given = {name.lower(): text.strip() for name, text in request.query_params.items()}
    link = {name: given.pop(name.lower(), "") for name in _LINK_FIELDS}
    # "{{" is a placeholder that the recruiting site did not fill in. All its visitors would be one person.
    if any(len(text) > _LONGEST_ID or "{{" in text or not text.isprintable() for text in link.values()):
        raise _Refusal(400, "no_id")
    for name, text in given.items():
        # They would work as an anonymous visitor, and be on no list for payment.
        if _PROLIFIC_ID.fullmatch(text) and not (link["PROLIFIC_PID"] or link["annotator"]):
            raise _Refusal(400, "misnamed_id", name=name)
    sources: list[tuple[Source, str]] = [
        ("prolific", link["PROLIFIC_PID"]),
        ("link", link["annotator"]),
        ("browser", browser),
    ]
    for source, outside_id in sources:
        if outside_id:
            return Identity(source, outside_id, link["STUDY_ID"] or None, link["SESSION_ID"] or None)
    raise _Refusal(400, "bad_request")
