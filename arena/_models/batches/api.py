"""What all batch APIs have in common."""

import copy
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx

from arena._models.call import Endpoint, Request
from arena._models.served import catalog
from arena._models.served.http import HttpError, checked, http_client
from arena._models.served.keys import key_of
from arena._models.served.params import Params

#: A call's id, and its reply in OpenAI's form or its error.
Result = tuple[str, Mapping[str, Any] | HttpError]

#: A search for a lost batch goes back this far before it was sent, since clocks differ.
CLOCK_SLACK_SECONDS = 86_400
JSON = {"Content-Type": "application/json"}


@dataclass(frozen=True)
class SentBatch:
    """What is known of a batch before the provider has given it an id."""

    name: str  # ours
    calls: int
    upload: str  # the id of its file, where the provider takes one
    sent_at: float


@dataclass(frozen=True)
class BatchState:
    done: int
    #: Once it has ended: "completed", "failed", "expired" or "cancelled".
    ending: str | None
    #: Why the provider refused the whole batch, if it did.
    refusal: HttpError | None
    body: Mapping[str, Any]


class NotYetKnown(Exception):
    """A batch may be the lost one, and that will show only when it ends."""


class BatchApi(ABC):
    """Its methods raise `HttpError` or `httpx.HTTPError`, and try nothing twice."""

    most_calls: ClassVar[int]
    #: A little under the provider's limit, which counts what surrounds the lines too.
    most_bytes: ClassVar[int]

    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        self.params = Params(endpoint, notify)
        self._endpoint = endpoint
        self._model = catalog.provider_of(endpoint)[1].removeprefix("responses/")
        self._key = key_of(endpoint)
        self._base = self._address()
        self._client = http_client(endpoint, {})
        self._translated: dict[str, dict[str, Any]] = {}

    @property
    def account(self) -> str:
        """Tells whether the address and key are those that sent a batch. It is too short to give the key."""
        return hashlib.sha256(f"{self._base} {self._key}".encode()).hexdigest()[:6]

    @abstractmethod
    def line(self, call_id: str, request: Request, params: Mapping[str, Any]) -> bytes:
        """One call, as JSON."""

    async def upload(self, lines: Sequence[bytes]) -> str:
        """The id of a file with these lines. It costs nothing, so it is safe to repeat."""
        return ""

    @abstractmethod
    async def create(self, sent_batch: SentBatch, lines: Sequence[bytes]) -> str:
        """Start the batch, and return the provider's id for it. From here on it is paid for."""

    @abstractmethod
    async def find(self, sent_batch: SentBatch, known: Collection[str]) -> str | None:
        """The id of a batch whose creation was not confirmed, or None. `known` are other batches' ids."""

    @abstractmethod
    async def progress(self, batch_id: str) -> BatchState: ...

    @abstractmethod
    def results(self, name: str, ended: BatchState) -> AsyncIterator[Result]:
        """In any order. A call that was never made may have none."""

    @abstractmethod
    async def unfinished(self) -> set[str]:
        """The ids of the account's latest batches that take up room in this model's queue."""

    async def delete_files(self, upload: str, ended: BatchState | None = None) -> None:
        """Delete what the provider keeps of a batch that is closed, or was never made. It never raises."""
        return

    async def close(self) -> None:
        await self._client.aclose()

    @abstractmethod
    def _address(self) -> str: ...

    @abstractmethod
    def _headers(self) -> dict[str, str]: ...

    def _native(self, params: Mapping[str, Any]) -> dict[str, Any]:
        key = repr(params)
        if key not in self._translated:  # it takes longer than all the rest of a line
            self._translated[key] = self.params.native(params)
        return copy.deepcopy(self._translated[key])

    def _request(self, method: str, path: str, **options: Any) -> httpx.Request:
        # The section's own headers win, as they do in other calls.
        ours = {name: value for name, value in self._headers().items() if name not in self._client.headers}
        headers = {**ours, **options.pop("headers", {})}
        return self._client.build_request(method, f"{self._base}/{path}", headers=headers, **options)

    async def _json(self, method: str, path: str, **options: Any) -> Any:
        return checked(await self._client.send(self._request(method, path, **options))).json()

    async def _json_lines(self, path: str) -> AsyncIterator[Any]:
        """A damaged line costs only its own call. A file with no good line raises, to be fetched again."""
        response = await self._client.send(self._request("GET", path), stream=True, follow_redirects=True)
        try:
            if not response.is_success:
                await response.aread()
                checked(response)
            good = damaged = False
            async for line in _lines(response):
                try:
                    row = json.loads(line)
                except ValueError:
                    damaged |= bool(line.strip())
                    continue
                good = True
                yield row
            if damaged and not good:
                raise ValueError("The file of results was malformed.")
        finally:
            await response.aclose()


def id_of_call(batch: str, place: int) -> str:
    return f"{batch}-{place}"


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    # Not `aiter_lines`, which also splits at line separators that JSON allows inside a string.
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line
    yield rest


def completion(
    text: Any, finish_reason: str, usage: Mapping[str, Any], logprobs: Any = None
) -> dict[str, Any]:
    """A reply in OpenAI's form."""
    choice = {"message": {"content": text}, "finish_reason": finish_reason, "logprobs": logprobs}
    return {"choices": [choice], "usage": usage}
