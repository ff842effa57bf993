"""Runs one task: claims a few items, does their jobs, stores each result and releases the claims."""

import asyncio
import json
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from arena._core.errors import ArenaError
from arena._models.backends import backend_for
from arena._models.call import CallError
from arena._models.faults import Postponed, StopError
from arena._models.scheduler import CallScheduler, CallUsage
from arena._participants.case import Attempt
from arena._run.batches.batcher import Batcher
from arena._run.batches.jobs import JobCalls, due_jobs
from arena._run.job import Item, Job, Row, Task
from arena._run.plan import ITEMS_AT_ONCE, Plan
from arena._store.database import Transaction
from arena._store.runs.batches import BatchCall, remove_calls
from arena._store.runs.work import save_result
from arena._store.runs.writer import Writer

Notify = Callable[[str], None]

#: Jobs that call no model are done this many at once, so that their rows share a transaction.
_MODEL_FREE_SLOTS = 64

#: Jobs that go into a batch, or come from one, wait only for the store.
_BATCH_SLOTS = 256
#: Jobs that wait for the first call with their shared start must not keep other items' calls back.
_CACHING_FACTOR = 4

#: How many failures in a row stop a task: before its first success in this run, and after it.
_MOST_ERRORS = (10, 50)
_MOST_FAILURES = (100, 500)
#: A few long items are usual. This many calls, on this many items, with none that fits, are not.
_MOST_TOO_LONG, _MOST_LONG_ITEMS = 20, 5


@dataclass
class TaskCounters:
    """What one task has done in this run."""

    task: Task
    due: int
    #: Jobs tried here or, as far as is known, by other runs.
    finished: int = 0
    succeeded: int = 0
    failed: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    unpriced: int = 0  # replies whose price is unknown
    #: Why the task gave up, if it did. It is "" where the whole run stopped.
    stopped: str | None = None

    def charge(self, usage: CallUsage) -> None:
        self.calls += usage.attempts
        for reply in usage.replies:
            self.prompt_tokens += reply.prompt_tokens or 0
            self.completion_tokens += reply.completion_tokens or 0
            self.cost += reply.cost or 0
            self.unpriced += reply.cost is None


@dataclass
class _Streak:
    """Says when so many jobs have failed in a row that the fault must be the task's.

    Give it only jobs tried for the first time, or a few items that always fail would block every run.
    """

    after_success: bool = False
    _errors: int = 0
    _failures: int = 0
    _too_long: list[str] = field(default_factory=list)

    def add(self, failure: Row) -> str | None:
        """The reason to stop the task, if there is one now."""
        cause = failure.get("error") or failure["status"]
        if failure["status"] == "too_long":
            return None if self.after_success else self._add_too_long(failure["item_id"], cause)
        self._errors += failure["status"] == "error"
        self._failures += 1
        worked = self.after_success
        if self._errors >= _MOST_ERRORS[worked] or self._failures >= _MOST_FAILURES[worked]:
            return f"{self._failures} calls in a row failed. The last: {cause}"
        return None

    def _add_too_long(self, item_id: str, cause: str) -> str | None:
        self._too_long.append(item_id)
        if len(self._too_long) < _MOST_TOO_LONG or len(set(self._too_long)) < _MOST_LONG_ITEMS:
            return None
        return (
            f"none of its {len(self._too_long)} prompts fitted. The last: {cause} "
            "Give the model a longer context or a higher limit on tokens a minute, or name another."
        )


@dataclass(frozen=True)
class _Entry:
    item: Item
    job: Job
    attempt: Attempt
    #: The outcomes that batches have given its calls.
    batched: Sequence[BatchCall]


@dataclass(frozen=True)
class Shared:
    plan: Plan
    writer: Writer
    scheduler: CallScheduler
    batcher: Batcher
    notify: Notify
    #: Embedded models share one thread, so they take turns, and each gets whole batches.
    embedded_turn: asyncio.Lock


class TaskRunner:
    def __init__(
        self, shared: Shared, counter: TaskCounters, ready: Iterable[str], jobs_per_item: float
    ) -> None:
        self.counter = counter
        self.task = counter.task
        self.earlier: Sequence[TaskRunner] = ()  # of the tasks that this one follows
        self.later: Sequence[TaskRunner] = ()  # of the tasks that follow this one
        self.ended = False
        self.contested = False  # another run held an item that this one wanted
        self._shared = shared
        self._claim = _claim_name(shared.plan, self.task)
        self._pending = dict.fromkeys(ready)
        self._held: dict[str, int] = {}  # by item, the jobs not yet stored
        self._postponed: set[str] = set()  # items whose claims are kept until their batch is on record
        self._sender = shared.batcher.sender_for(self.task)
        model = self.task.endpoints[0] if self.task.endpoints else None
        self._slots = model.concurrency if model else _MODEL_FREE_SLOTS
        if self._sender:
            self._slots = max(self._slots, _BATCH_SLOTS)
        elif self.task.respondent.caches and jobs_per_item > 1:
            self._slots *= _CACHING_FACTOR
        self._jobs_per_item = max(1.0, jobs_per_item)  # a guess, so as to claim no more than fills the slots
        self._queue: asyncio.Queue[_Entry | None] = asyncio.Queue(self._slots)
        self._changed = asyncio.Event()
        self._streak = _Streak(after_success=counter.succeeded > 0)

    def wake(self, item_id: str | None = None) -> None:
        if item_id is not None:
            self._pending[item_id] = None
        self._changed.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(self._slots):
                group.create_task(self._do_queued_jobs())
            await self._feed()
            for _ in range(self._slots):
                await self._queue.put(None)
        if self._sender:
            await self._sender.flush()
        await self._shared.writer.write(partial(self._shared.writer.worker.release, task=self._claim))
        self.ended = True
        for runner in self.later:
            runner.wake()

    async def _feed(self) -> None:
        embedded = any(backend_for(endpoint.model).in_process for endpoint in self.task.endpoints)
        turn: AbstractAsyncContextManager[None] = self._shared.embedded_turn if embedded else nullcontext()
        while self.counter.stopped is None:
            if self._pending:
                async with turn:
                    await self._queue_pending()
            elif all(runner.ended for runner in self.earlier):
                return
            else:
                await self._wait()

    async def _queue_pending(self) -> None:
        while (self._pending or self._held) and self.counter.stopped is None:
            count = min(math.ceil(self._slots / self._jobs_per_item), ITEMS_AT_ONCE)
            ids = list(islice((item_id for item_id in self._pending if item_id not in self._held), count))
            if not ids:
                await self._wait()
                continue
            planned = await self._claim_jobs(ids)
            self._jobs_per_item = (self._jobs_per_item + max(len(planned) / len(ids), 0.1)) / 2
            for entry in planned:
                await self._queue.put(entry)

    async def _wait(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    async def _claim_jobs(self, ids: list[str]) -> list[_Entry]:
        for item_id in ids:
            del self._pending[item_id]
        writer = self._shared.writer
        mine = await writer.write(partial(writer.worker.claim, task=self._claim, item_ids=ids))
        self.contested |= len(mine) < len(ids)
        planned = []
        for item_id, entries in await asyncio.to_thread(self._read, mine):
            if entries:
                self._held[item_id] = len(entries)
                planned += entries
            elif item_id not in self._postponed:
                writer.write(partial(writer.worker.release, task=self._claim, item_id=item_id))
        return planned

    def _read(self, ids: list[str]) -> list[tuple[str, list[_Entry]]]:
        plan = self._shared.plan
        with plan.folder.database.read() as reading:
            items = list(due_jobs(reading, plan, self.task, ids))
        found: list[tuple[str, list[_Entry]]] = []
        for item, jobs in items:
            attempts = self.task.respondent.attempts([job.case for job, _ in jobs])
            pairs = zip(jobs, attempts, strict=True)
            found.append((item.id, [_Entry(item, job, attempt, stored) for (job, stored), attempt in pairs]))
        return found

    async def _do_queued_jobs(self) -> None:
        while True:
            entry = await self._queue.get()
            if entry is None:
                return
            if self.counter.stopped is None:
                await self._do(entry)

    async def _do(self, entry: _Entry) -> None:
        item_id, attempt, batched = entry.item.id, entry.attempt, entry.batched
        send = self._shared.scheduler.ask
        if batched or self._sender:
            send = JobCalls(
                self.task, entry.item, entry.job, batched, self._shared.scheduler, self._sender
            ).ask
        try:
            rows = self._rows(entry, await attempt.make(self.task.respondent.answer, send))
        except BaseException as error:
            if not batched:  # or else the replies stay in the store, and count when the job is done
                self.counter.charge(attempt.usage)
                if attempt.usage.replies:  # they are paid for, so they are recorded
                    failed = attempt.failed(CallError("The run stopped before all of its calls were made."))
                    self._shared.writer.write(partial(self._store, self._rows(entry, failed), (), None))
            if isinstance(error, Postponed):
                self._postponed.add(item_id)
                self._held[item_id] -= 1
                if not self._held[item_id]:
                    self._let_go(item_id)
            elif isinstance(error, StopError | ArenaError):
                self.stop(str(error))
            else:
                raise
            return
        self.counter.charge(attempt.usage)
        self._held[item_id] -= 1
        last = not self._held[item_id]
        self._count(entry, rows)
        finished = item_id if last and item_id not in self._postponed else None
        # The slot stays taken until the result is on disk, so a crash costs only the calls in flight.
        await self._shared.writer.write(partial(self._store, rows, batched, finished))
        if last:
            self._let_go(item_id)
        for runner in self.later:
            runner.wake(item_id)

    def _rows(self, entry: _Entry, answers: Sequence[Row]) -> list[Row]:
        """The job's rows that are not yet stored as good."""
        first, *others = (
            {**row, **values}
            for row, values in zip(entry.job.rows, answers, strict=True)
            if entry.item.stored.get(self.task.key(row), ("",))[0] != "ok"
        )
        return [{**first, **entry.attempt.spent()}, *others]

    def _let_go(self, item_id: str) -> None:
        del self._held[item_id]
        self.wake()

    def _store(
        self, rows: Sequence[Row], used: Sequence[BatchCall], finished_item: str | None, writing: Transaction
    ) -> None:
        for row in rows:
            # Never dated before the run began, or a clock that is set back would make it retry a failure.
            created_at = max(row["created_at"], self._shared.plan.started)
            save_result(writing, self.task.table, {**row, "created_at": created_at})
        remove_calls(writing, used)
        if finished_item is not None:
            self._shared.writer.worker.release(writing, self._claim, finished_item)

    def _count(self, entry: _Entry, rows: Sequence[Row]) -> None:
        self.counter.finished += 1
        failure = next((row for row in rows if row["status"] not in ("ok", "skipped")), None)
        self.counter.failed += failure is not None
        if not entry.attempt.usage.attempts:  # a skip says nothing of the model
            return
        if failure is None or any(row["status"] == "ok" for row in rows):
            self.counter.succeeded += 1
            self._streak = _Streak(after_success=True)
        elif self.task.key(entry.job.rows[0]) not in entry.item.stored:
            reason = self._streak.add(failure)
            if reason:
                self.stop(reason)
                self._shared.scheduler.give_up(self.task.endpoints[0])

    def stop(self, reason: str) -> None:
        """Start no more jobs. An empty reason means that the whole run is stopping."""
        if self.counter.stopped is None:
            self.counter.stopped = reason
            if reason:
                self._shared.notify(f"The {self.task.label} was stopped: {reason}")
        self.wake()


def _claim_name(plan: Plan, task: Task) -> str:
    """The same in every run. Tasks may share an owner, as one scorer's models do, but never a claim."""
    alike = [other for other in plan.tasks if (other.table, other.owners) == (task.table, task.owners)]
    return json.dumps([task.table.name, list(task.owners), alike.index(task)])
