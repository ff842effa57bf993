"""Runs all tasks on the event loop, while the caller's thread shows progress and takes Ctrl-C."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from arena._core.errors import ArenaError
from arena._models.scheduler import CallScheduler
from arena._participants.event_loop import start
from arena._run.batches.batcher import Batcher, Batching
from arena._run.batches.sender import Context
from arena._run.plan import Forecast, Plan
from arena._run.task_runner import Notify, Shared, TaskCounters, TaskRunner
from arena._run.until import Until
from arena._store.runs.writer import Writer

#: After Ctrl-C, calls in flight get this long to come back: they are paid for either way.
GRACE_SECONDS = 5.0
_POLL_SECONDS = 0.25
_STOPPING = "Stopping when the calls in flight are back. Press Ctrl-C again to drop them."


class Executor:
    def __init__(
        self,
        plan: Plan,
        waves: Sequence[Sequence[str]],
        forecast: Forecast,
        max_cost: float | None,
        notify: Notify,
        batches: Batching,
        until: Until | None = None,
    ) -> None:
        """Each wave of items is finished before the next begins. `forecast` is that of them all."""
        self.counters = [
            TaskCounters(task, counts.due)
            for task, counts in zip(plan.tasks, forecast.job_counts, strict=True)
        ]
        self.over_budget = False
        #: The items whose waves were finished, and whether they settled the claim.
        self.sample: list[str] = []
        self.settled = False
        self._plan = plan
        self._waves = waves
        self._until = until
        self._ids: Sequence[str] = ()  # of the present wave
        self._forecast = forecast
        self.max_cost = max_cost
        self._notify = notify
        self._batching = batches
        self._batcher: Batcher | None = None
        self._runners: list[TaskRunner] = []
        self._error: BaseException | None = None
        self._stopping = False
        self._has_work_left = False  # such as calls in a batch that could not be collected
        self._interrupts = 0

    @property
    def waiting(self) -> str:
        """A line on the batches that the run waits for, or ""."""
        return self._batcher.progress if self._batcher else ""

    def work(self, tick: Callable[[], None]) -> None:
        """Run until no job is left. Raises the error that stopped the run, or KeyboardInterrupt."""
        ended = threading.Event()
        start(self._work(ended))
        while not ended.is_set():
            try:
                ended.wait(_POLL_SECONDS)
                tick()
            except KeyboardInterrupt:
                self._interrupts += 1
                if self._interrupts == 1:
                    self._notify(_STOPPING)
                elif self._interrupts > 2:
                    raise
        if self._interrupts:
            raise KeyboardInterrupt
        if self._error:
            raise self._error

    async def _work(self, ended: threading.Event) -> None:
        try:
            await self._supervise()
        except BaseException as error:
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            self._error = self._error or error
        finally:
            ended.set()

    async def _supervise(self) -> None:
        endpoints = {endpoint for task in self._plan.tasks for endpoint in task.endpoints}
        self._scheduler = scheduler = CallScheduler(
            endpoints, self.max_cost, self._notify, lambda why: self._fail(ArenaError(why))
        )
        writer = Writer(self._plan.folder.database, self._fail)
        context = Context(writer, scheduler.budget, self._notify_unless_failed, self._fail)
        due = {counter.task: counter.due for counter in self.counters if self._batching != "ignore"}
        self._batcher = batcher = Batcher(due, context, sending=self._batching == "send")
        shared = Shared(self._plan, writer, scheduler, batcher, self._notify_unless_failed, asyncio.Lock())
        working = asyncio.create_task(self._all_waves(shared))
        try:
            deadline = None
            while not (await asyncio.wait([working], timeout=0.05))[0]:
                if self._interrupts or self._error:
                    self._stop()
                    deadline = deadline or time.monotonic() + GRACE_SECONDS
                    if self._interrupts > 1 or time.monotonic() > deadline:
                        working.cancel()
            with suppress(asyncio.CancelledError):
                working.result()
        finally:
            self.over_budget = scheduler.budget.exhausted
            writer.close()
            await scheduler.close()
            await batcher.close()

    async def _all_waves(self, shared: Shared) -> None:
        for wave in self._waves:
            self._ids = wave
            if self._until is None:
                await self._rounds(shared, self._forecast)
                continue
            forecast = await asyncio.to_thread(self._count)
            for counter, counts in zip(self.counters, forecast.job_counts, strict=True):
                counter.due = counter.finished + counts.due
            await self._rounds(shared, forecast)
            halted = any(counter.stopped is not None for counter in self.counters)
            if self._stopping or halted or self._scheduler.budget.exhausted or self._has_work_left:
                return
            self.sample += self._ids
            self.settled = await asyncio.to_thread(self._until.is_settled, self.sample)
            if self.settled:
                return

    async def _rounds(self, shared: Shared, forecast: Forecast) -> None:
        """One round is enough, unless other runs hold claims or batches are open. Then it repeats."""
        await shared.batcher.refresh()
        while not self._stopping:
            await self._round(shared, forecast)
            if self._stopping:
                return
            started = time.monotonic()
            before = forecast
            forecast = await asyncio.to_thread(self._recount) if self._runners else forecast
            has_batches = await shared.batcher.refresh()
            again = shared.batcher.wants_another_round()
            if any(runner.contested for runner in self._runners):
                await asyncio.sleep(min(max(_POLL_SECONDS, 3 * (time.monotonic() - started)), 5))
            elif has_batches and not again:
                await shared.batcher.wait()
            elif forecast == before and not again:
                self._has_work_left = any(counts.ready for counts in forecast.job_counts)
                return

    async def _round(self, shared: Shared, forecast: Forecast) -> None:
        everything = zip(self.counters, forecast.job_counts, strict=True)
        live = [(counter, counts) for counter, counts in everything if counter.stopped is None]
        if not any(counts.ready for _, counts in live):
            live = []
        items = len(forecast.unfinished) or forecast.items
        self._runners = [
            TaskRunner(shared, counter, counts.ready, counts.due / items) for counter, counts in live
        ]
        for runner in self._runners:
            runner.earlier = [other for other in self._runners if runner.task.follows(other.task)]
            runner.later = [other for other in self._runners if other.task.follows(runner.task)]
        async with asyncio.TaskGroup() as group:
            for runner in self._runners:
                group.create_task(self._run(runner))

    async def _run(self, runner: TaskRunner) -> None:
        await runner.run()
        running = [other.task for other in self._runners if not other.ended]
        needed = {endpoint.model for task in running for endpoint in task.endpoints}
        for model in {endpoint.model for endpoint in runner.task.endpoints} - needed:
            self._scheduler.release(model)

    def _count(self) -> Forecast:
        with self._plan.folder.database.read() as reading:
            return self._plan.forecast(reading, self._ids)

    def _recount(self) -> Forecast:
        forecast = self._count()
        for counter, counts in zip(self.counters, forecast.job_counts, strict=True):
            counter.finished = max(counter.finished, counter.due - counts.due)
        return forecast

    def _notify_unless_failed(self, text: str) -> None:
        if not self._error:  # one clear line is enough
            self._notify(text)

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._stop()

    def _stop(self) -> None:
        if not self._stopping:
            self._stopping = True
            self._scheduler.stop()
            if self._batcher:
                self._batcher.stop()
            for runner in self._runners:
                runner.stop("")
