"""A run's batches: a sender for each model, and the wait for those that are open, whoever sent them."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from arena._core.text import counted, dollars, duration, listed
from arena._models.batches.apis import batch_api, fits_a_batch
from arena._models.call import Call, Endpoint
from arena._models.faults import StopError
from arena._run.batches.collector import Collector, OtherAccount
from arena._run.batches.sender import API_ERRORS, Context, Sender, wait_unless
from arena._run.job import Task
from arena._store.database import Transaction
from arena._store.runs import batches
from arena._store.runs.batches import Batch

#: What a run does about batches. An audit has none, and a usual run only collects.
Batching = Literal["ignore", "collect", "send"]

FIRST_POLL_SECONDS = 0.25
_LONGEST_POLL_SECONDS = 60
_POLL_GROWTH = 1.5
#: After this many failed polls in a row, a batch is left for a later run.
_MOST_FAILED_POLLS = 12


class Batcher:
    def __init__(self, due: Mapping[Task, int], context: Context, *, sending: bool) -> None:
        """`due` has each task's number of jobs. Without `sending`, it only collects."""
        self._jobs = {task.endpoints[0]: jobs for task, jobs in due.items() if task.endpoints}
        self._context = context
        self._sending = sending
        self._senders: dict[Endpoint, Sender] = {}
        self._open: dict[Batch, Sender] = {}
        self._left_alone: set[str] = set()
        self._failed_polls: Counter[str] = Counter()
        self._stopped = asyncio.Event()

    @property
    def progress(self) -> str:
        """A line for the user, or "" if no batch is open. It may be read from any thread."""
        waiting = list(self._open)
        if not waiting:
            return ""
        done, calls = sum(batch.done for batch in waiting), sum(batch.calls for batch in waiting)
        return (
            f"Waiting for {counted(len(waiting), 'batch', 'batches')}: {done:,}/{calls:,} calls made. "
            "It can take a day. Ctrl-C is safe: the next run collects the results."
        )

    def sender_for(self, task: Task) -> Sender | None:
        return self._sender(task.endpoints[0]) if self._sending and task.endpoints else None

    def wants_another_round(self) -> bool:
        wanted = any(sender.wants_another_round for sender in self._senders.values())
        for sender in self._senders.values():
            sender.wants_another_round = False
        return wanted

    async def refresh(self) -> bool:
        """Read which batches are open, and set their cost aside. Returns whether any is to be waited for."""
        budget = self._context.budget
        stored = await self._context.writer.write(batches.open_batches)
        names = {batch.name for batch in stored}
        for sender in self._senders.values():
            for name in sender.open - names:  # another run has collected it
                sender.open.remove(name)
                budget.release(name, budget.held(name))
        waiting = {}
        for batch in stored:
            its_sender = self._sender_of(batch)
            if its_sender and batch.name not in self._left_alone:
                waiting[batch] = its_sender
                if batch.name not in its_sender.open:
                    its_sender.open.add(batch.name)
                    budget.hold(batch.name, batch.most_cost)
        self._open = waiting
        return bool(waiting)

    async def wait(self) -> None:
        """Until one of the open batches is closed, or the run is stopped."""
        seconds = FIRST_POLL_SECONDS
        while self._open and not self._stopped.is_set():
            before = {batch.name for batch in self._open}
            for batch, sender in self._open.items():
                if not self._stopped.is_set():
                    await self._poll(batch, sender)
            await self.refresh()
            if before - {batch.name for batch in self._open}:
                return
            await wait_unless(self._stopped, seconds)
            seconds = min(seconds * _POLL_GROWTH, _LONGEST_POLL_SECONDS)

    def stop(self) -> None:
        self._stopped.set()
        for sender in self._senders.values():
            sender.stop()

    async def close(self) -> None:
        for sender in self._senders.values():
            await sender.api.close()

    async def _poll(self, batch: Batch, sender: Sender) -> None:
        def is_being_sent(reading: Transaction) -> bool:
            return batch.worker != self._context.writer.worker.id and batches.is_alive(reading, batch.worker)

        if batch.provider_id is None and await self._context.writer.write(is_being_sent):
            return
        known = [other.provider_id for other in self._open if other.provider_id]
        try:
            await Collector(batch, sender, self._context).poll(known)
        except OtherAccount:
            self._leave(batch, "it was sent with another key or address. Put that back, and run again.")
        except API_ERRORS as error:
            fault = sender.fault(error)
            self._failed_polls[batch.name] += 1
            if isinstance(fault, StopError) or self._failed_polls[batch.name] >= _MOST_FAILED_POLLS:
                self._leave(batch, str(fault))
        else:
            self._failed_polls[batch.name] = 0

    def _leave(self, batch: Batch, reason: str) -> None:
        self._left_alone.add(batch.name)
        self._context.notify(f"{batch.section}: its batch could not be collected: {reason}")

    def _sender_of(self, batch: Batch) -> Sender | None:
        """That of its section or, if that was renamed, of another with the same model."""
        alike = [endpoint for endpoint in self._jobs if endpoint.model == batch.model]
        alike.sort(key=lambda endpoint: endpoint.label != batch.section)
        return self._sender(alike[0]) if alike else None

    def _sender(self, endpoint: Endpoint) -> Sender | None:
        api = batch_api(endpoint)
        if api and endpoint not in self._senders:
            its_api = api(endpoint, self._context.notify)
            jobs, everyone = self._jobs[endpoint], self._senders.values()
            self._senders[endpoint] = Sender(endpoint, its_api, self._context, jobs, everyone)
        return self._senders.get(endpoint)


def batched_models(first_calls: Mapping[Task, Sequence[Call]]) -> set[Endpoint]:
    """The models whose calls would go in batches, judging by each task's first job."""
    return {
        endpoint
        for task, calls in first_calls.items()
        for endpoint, request in calls
        if endpoint is task.endpoints[0] and batch_api(endpoint) and fits_a_batch(request)
    }


def not_batched(endpoints: Sequence[Endpoint]) -> list[str]:
    names = [f"{endpoint.model} ({endpoint.label})" for endpoint in endpoints]
    if not names:
        return []
    return [
        f"Called as usual, with no batch and no discount: {listed(names)}. "
        "Batches are for chat models at OpenAI, Azure, Anthropic and Gemini."
    ]


def open_batch_notices(reading: Transaction) -> list[str]:
    """A line for each."""
    lines = [
        f"{batch.section} has an open batch ({batch.provider_id or 'not yet confirmed'}), "
        f"sent {duration(max(time.time() - batch.sent_at, 1))} ago: {batch.done:,} of "
        f"{counted(batch.calls, 'call')} made at the last look. A run that names {batch.model} collects it."
        for batch in batches.open_batches(reading)
    ]
    count, cost = batches.unused_replies(reading)
    if count:
        lines.append(
            f"Collected from batches, and not yet among the results: {counted(count, 'reply', 'replies')}, "
            f"for {dollars(cost)}. A run with the settings that asked for them stores them."
        )
    return lines
