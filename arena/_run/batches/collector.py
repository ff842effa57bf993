"""Asks the provider about one open batch, and stores its outcomes once it has ended."""

import json
import time
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from arena._models.batches.api import BatchState, NotYetKnown, SentBatch, id_of_call
from arena._models.call import CallError, Reply
from arena._models.faults import StopError, TransientError
from arena._models.served.http import HttpError
from arena._models.served.replies import MALFORMED, read_completion
from arena._run.batches.jobs import outcome_as_text
from arena._run.batches.sender import Context, Sender
from arena._store.runs import batches
from arena._store.runs.batches import Batch, BatchCall

#: A batch that the provider does not list may be on its way for this long, and longer if it is large.
SETTLING_SECONDS = 10.0
_CALLS_SETTLED_A_SECOND = 500
#: Providers keep results no longer.
_KEPT_SECONDS = 45 * 86_400
#: Until then, a file of results that is missing may be late. After that, it has been deleted.
_LATE_FILE_SECONDS = 2 * 86_400
_OUTCOMES_AT_ONCE = 1000
_FATES = {"expired": "expired", "cancelled": "was cancelled", "lost": "is no longer at the provider"}


class OtherAccount(Exception):
    """The provider does not know the batch, but may under the key or address that sent it."""


class Collector:
    def __init__(self, batch: Batch, sender: Sender, context: Context) -> None:
        self._batch = batch
        self._sender = sender
        self._api = sender.api
        self._context = context
        self._write = context.writer.write
        self._cost = 0.0

    async def poll(self, known: Collection[str]) -> bool:
        """Returns whether the batch is now closed. `known` are the provider's ids of the other batches."""
        batch = self._batch
        # Taken before the provider is asked: an answer says nothing of what happened after the question.
        age = abs(time.time() - batch.sent_at)
        sent_batch = SentBatch(batch.name, batch.calls, batch.upload, batch.sent_at)
        try:
            provider_id = batch.provider_id or await self._api.find(sent_batch, known)
        except NotYetKnown:
            return False
        if provider_id is None:
            return self._is_gone(age) and await self._close()
        try:
            progress = await self._api.progress(provider_id)
        except HttpError as error:
            if error.status_code != 404:
                raise
            return self._is_gone(age) and await self._collect(BatchState(0, "lost", None, {}))
        if (provider_id, progress.done) != (batch.provider_id, batch.done):
            await self._write(
                partial(batches.confirm, name=batch.name, provider_id=provider_id, done=progress.done)
            )
        return progress.ending is not None and await self._collect(progress)

    def _is_gone(self, age: float) -> bool:
        if self._batch.account != self._api.account and age < _KEPT_SECONDS:
            raise OtherAccount
        return age >= SETTLING_SECONDS + self._batch.calls / _CALLS_SETTLED_A_SECOND

    async def _collect(self, ended: BatchState) -> bool:
        stored = await self._write(partial(batches.calls_of_batch, name=self._batch.name))
        calls = {id_of_call(call.batch, call.place): call for call in stored}
        try:
            if ended.ending != "lost":
                await self._download(ended, calls)
        except HttpError as error:
            if error.status_code not in (404, 410):
                raise
            if time.time() - self._batch.sent_at < _LATE_FILE_SECONDS:
                raise ValueError("Its file of results was not found.") from None
        if ended.refusal:
            self._sender.open.discard(self._batch.name)
            if not self._sender.make_room(ended.refusal, self._batch.calls):
                fault = self._sender.fault(ended.refusal)
                advice = f"its batch was refused ({fault}) Mend that, or run without --batch."
                self._sender.stop(fault if isinstance(fault, StopError) else advice)
        else:
            fate = _FATES.get(ended.ending or "", "ended")
            failure = CallError(f"The batch {fate}, and gave no result for this call.")
            await self._save({call.place: failure for call in calls.values() if call.outcome is None})
            self._sender.grow()
        return await self._close(ended)

    async def _download(self, ended: BatchState, calls: dict[str, BatchCall]) -> None:
        """Removes from `calls` each one that has a result."""
        found: dict[int, Reply | CallError] = {}
        async for call_id, result in self._api.results(self._batch.name, ended):
            call = calls.pop(call_id, None)
            outcome = self._outcome(call, result) if call else None
            if call and outcome:
                found[call.place] = outcome
            if len(found) >= _OUTCOMES_AT_ONCE:
                await self._save(found)
                found = {}
        await self._save(found)

    def _outcome(self, call: BatchCall, result: Mapping[str, Any] | HttpError) -> Reply | CallError | None:
        """None if the fault is the section's and not the item's. That call is left, and has not failed."""
        sent = json.loads(call.sent)
        if isinstance(result, HttpError):
            if self._api.params.learn(result, {name: sent[name] for name in sent.keys() - {"model"}}):
                return None
            fault = self._sender.fault(result)
            if isinstance(fault, StopError):
                self._sender.stop(fault)
                return None
            return fault if isinstance(fault, CallError) else CallError(str(fault))
        try:
            reply = read_completion(result, sent, self._sender.price)
        except TransientError as fault:
            return CallError(str(fault))
        except MALFORMED:
            return CallError("The reply was malformed.")
        self._sender.bound.learn(reply)
        self._cost += self._batch.most_cost / self._batch.calls if reply.cost is None else reply.cost
        return reply

    async def _save(self, found: Mapping[int, Reply | CallError]) -> None:
        rows = [(place, outcome_as_text(each), getattr(each, "cost", None)) for place, each in found.items()]
        if rows:
            await self._write(partial(batches.save_outcomes, name=self._batch.name, outcomes=rows))

    async def _close(self, ended: BatchState | None = None) -> bool:
        await self._write(partial(batches.close, name=self._batch.name))
        self._sender.open.discard(self._batch.name)
        self._context.budget.release(self._batch.name, self._cost)
        # Only now: a run that was killed before the batch was closed must find its results again.
        await self._api.delete_files(self._batch.upload, ended)
        return True
