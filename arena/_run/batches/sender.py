"""Gathers one model's calls into batches, and sends each so that it cannot be forgotten."""

import asyncio
import json
import os
import re
import time
import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import httpx

from arena._core.errors import ArenaError
from arena._models.batches.api import BatchApi, SentBatch, id_of_call
from arena._models.batches.apis import batch_price
from arena._models.budget import Budget, CostBound
from arena._models.call import CallError, Endpoint, Price, Request, prompt_tokens
from arena._models.faults import Misconfigured, StopError, TransientError, classify, summary
from arena._models.scheduler import retry_wait
from arena._models.secrets import scrub
from arena._models.served.http import HttpError
from arena._models.served.replies import MALFORMED, sent_settings
from arena._store.runs import batches
from arena._store.runs.batches import Batch, BatchCall
from arena._store.runs.writer import Writer

#: What a call to a batch API raises when it fails.
API_ERRORS = (HttpError, httpx.HTTPError, TimeoutError, *MALFORMED)
#: A call's table, owner, item, job and prompt hash.
Place = tuple[str, int, str, str, str]

#: Providers limit the tokens that wait in all of an account's batches.
_QUEUE_IS_FULL = re.compile(
    r"token_limit_exceeded|enqueued|processing queue|RESOURCE_EXHAUSTED", re.IGNORECASE
)
_STATED_LIMIT = re.compile(r"Limit: ([\d,]+) enqueued tokens")
#: A batch that is turned away this often, with none of the study's own in the queue, is too large for it.
_PATIENCE = 5
_NO_BATCH_ROUTE = (404, 405, 501)


@dataclass(frozen=True)
class Context:
    writer: Writer
    budget: Budget
    notify: Callable[[str], None]
    #: Stops the whole run.
    fail: Callable[[Exception], None]


@dataclass
class _Draft:
    name: str = field(default_factory=lambda: f"arena-{uuid.uuid4().hex[:16]}")
    lines: list[bytes] = field(default_factory=list)
    calls: dict[Place, BatchCall] = field(default_factory=dict)
    size: int = 0
    upload: str = ""


class Sender:
    def __init__(
        self, endpoint: Endpoint, api: BatchApi, context: Context, jobs: int, senders: Collection["Sender"]
    ) -> None:
        """`jobs` is how many the model has to do. `senders` are all of the run's, as they come."""
        self.endpoint = endpoint
        self.api = api
        self.price = batch_price(endpoint)
        self.bound = CostBound(endpoint, self.price or Price(0, 0))
        #: The names of this model's open batches.
        self.open: set[str] = set()
        #: Whether calls were turned away that another round may get through.
        self.wants_another_round = False
        self._context = context
        self._jobs = jobs
        self._draft = _Draft()
        self._sent: set[str] = set()
        self._turn = asyncio.Lock()
        self._senders = senders
        #: The size of the next batch, and the size to which it may grow back.
        self._most_calls = self._largest = api.most_calls
        self._failures = self._refusals = 0
        self._calls_added = self._tokens_added = 0
        #: The refusal that the next batch must wait out.
        self._full_queue: TransientError | None = None
        self._stopped = asyncio.Event()
        self._one_at_a_time = self._unsupported = False

    def takes(self, endpoint: Endpoint) -> bool:
        return endpoint is self.endpoint and not self._unsupported

    def has_sent(self, name: str) -> bool:
        return name in self._sent

    async def add(self, request: Request, place: Place) -> None:
        """Add a call to the next batch, unless it must wait for the money or for room at the provider."""
        async with self._turn:
            if len(self._draft.lines) >= self._most_calls:
                await self._send()
            if place in self._draft.calls or self._must_wait():
                return
            share = self._context.budget.batch_share(self.bound, request, self._jobs)
            if share is None:
                return
            amount, affordable = share
            params = self.api.params.of(affordable)
            line = self._line(affordable, params)
            if self._draft.lines and self._draft.size + len(line) >= self.api.most_bytes:
                await self._send()
                self.wants_another_round = True  # which takes up this call
                return
            draft = self._draft
            sent = json.dumps(sent_settings(self.endpoint.model, params))
            lowered = int(affordable is not request)
            draft.calls[place] = BatchCall(draft.name, len(draft.lines), *place, sent, lowered)
            draft.lines.append(line)
            draft.size += len(line) + 1
            self._calls_added += 1
            self._tokens_added += prompt_tokens(request)
            self._context.budget.hold(draft.name, amount)

    async def flush(self) -> None:
        """Send the calls that are gathered. Their items' claims must be held until this returns."""
        async with self._turn:
            await self._send()

    def stop(self, reason: object = "") -> None:
        """Send no more. An empty reason means that the whole run is stopping."""
        if reason and not self._stopped.is_set():
            self._context.notify(f"{self.endpoint.label} was stopped: {reason}")
        self._stopped.set()

    def fault(self, error: Exception) -> TransientError | CallError | StopError:
        message = summary(scrub(str(error) or type(error).__name__, self.endpoint, os.environ, {}))
        return classify(error, message)

    def make_room(self, error: HttpError, calls: int) -> bool:
        """Whether a batch that was refused for its size, or for a full queue, may yet get through.

        A full queue is waited out, and the batch then goes whole. It is halved only if waiting cannot help.
        """
        words = str(error.body)
        if error.status_code == 413:
            self._largest = max(calls // 2, 1)
            return self._halve(calls)
        if not _QUEUE_IS_FULL.search(words) or "PerDay" in words:
            return False
        if self._has_batches_queued():
            self._one_at_a_time = True
            return True
        fault = self.fault(error)
        self._full_queue = fault if isinstance(fault, TransientError) else TransientError(str(fault))
        self._refusals += 1
        limit = _STATED_LIMIT.search(words)
        tokens = calls * self._tokens_added / max(self._calls_added, 1)
        if self._refusals <= _PATIENCE and not (limit and tokens > int(limit[1].replace(",", ""))):
            return True
        self._one_at_a_time = True
        return self._halve(calls)

    def grow(self) -> None:
        """A batch has got through. If its size was lowered, the queue may have more room by now."""
        self._most_calls = min(2 * self._most_calls, self._largest)
        if self._most_calls == self._largest:
            self._refusals = 0

    def _halve(self, calls: int) -> bool:
        self._most_calls = min(self._most_calls, max(calls // 2, 1))
        return calls > 1

    def _has_batches_queued(self) -> bool:
        """Whether any of the study's sections has an open batch under the same account."""
        return any(sender.open for sender in self._senders if sender.api.account == self.api.account)

    def _must_wait(self) -> bool:
        queued = self._one_at_a_time and self._has_batches_queued()
        return self._stopped.is_set() or self._unsupported or queued

    async def _wait_for_room(self) -> None:
        """For as long as the provider asked, and then until a batch from outside the study has ended."""
        fault, self._full_queue = self._full_queue, None
        if fault is None:
            return
        await wait_unless(self._stopped, retry_wait(fault, min(self._refusals, _PATIENCE)))
        with suppress(*API_ERRORS):
            ahead = set() if self._has_batches_queued() else await self.api.unfinished()
            if ahead:
                self._context.notify(
                    f"{self.endpoint.label}: the provider's queue is full, so its batch waits for one of "
                    "the account's others to end. Ctrl-C is safe."
                )
            polls = 0
            while ahead and not self._stopped.is_set() and ahead <= await self.api.unfinished():
                polls += 1
                await wait_unless(self._stopped, retry_wait(TransientError(""), polls))

    def _line(self, request: Request, params: Mapping[str, object]) -> bytes:
        try:
            return self.api.line(id_of_call(self._draft.name, len(self._draft.lines)), request, params)
        except Exception as error:  # litellm checks the values of parameters, and raises many kinds
            raise StopError(f"its params cannot be sent ({self.fault(error)}) Change them.") from None

    async def _send(self) -> None:
        draft, self._draft = self._draft, _Draft()
        try:
            if draft.lines:
                await self._wait_for_room()
            if draft.lines and not self._stopped.is_set():
                draft.upload = await self.api.upload(draft.lines)
                await self._submit(draft)
        except API_ERRORS as error:
            await self._after_failure(error, len(draft.lines))
        if draft.name not in self.open:
            self._context.budget.release(draft.name, 0)
            if draft.upload:
                await self.api.delete_files(draft.upload)

    async def _submit(self, draft: _Draft) -> None:
        writer = self._context.writer
        if self._stopped.is_set():
            return
        sent_batch = SentBatch(draft.name, len(draft.lines), draft.upload, time.time())
        batch = Batch(
            **vars(sent_batch),
            section=self.endpoint.label,
            model=self.endpoint.model,
            account=self.api.account,
            worker=writer.worker.id,
            most_cost=self._context.budget.held(draft.name),
        )
        if not await writer.write(partial(batches.record, batch=batch, calls=draft.calls.values())):
            return
        self.open.add(draft.name)
        self._sent.add(draft.name)
        try:
            provider_id = await self.api.create(sent_batch, draft.lines)
        except (HttpError, httpx.ConnectError) as error:
            # After any other failure the batch may exist, so it stays on record and is looked for.
            status = error.status_code if isinstance(error, HttpError) else 400
            if status in _NO_BATCH_ROUTE or (status < 500 and status != 408):
                await writer.write(partial(batches.close, name=draft.name))
                self.open.remove(draft.name)
            raise
        await writer.write(partial(batches.confirm, name=draft.name, provider_id=provider_id))
        self._failures = 0

    async def _after_failure(self, error: Exception, calls: int) -> None:
        self.wants_another_round = True
        label, fault = self.endpoint.label, self.fault(error)
        if isinstance(error, HttpError) and error.status_code in _NO_BATCH_ROUTE:
            self._unsupported = True
            self._context.notify(
                f"{label}: its server takes no batch, so it is called as usual, at full price."
            )
        elif isinstance(error, HttpError) and self.make_room(error, calls):
            return
        elif isinstance(fault, Misconfigured):
            self._context.fail(ArenaError(f"{label}: {fault}"))
        elif isinstance(fault, StopError):
            self.stop(fault)
        elif isinstance(fault, CallError):
            self.stop(f"its batch was refused ({fault}) Mend that, or run without --batch.")
        else:
            self._failures += 1
            if self._failures >= self.endpoint.attempts:
                self.stop(f"its batch could not be sent ({fault}) Check api_base, and run again.")
            await wait_unless(self._stopped, retry_wait(fault, self._failures))


async def wait_unless(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
