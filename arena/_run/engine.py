"""Checks, estimates or performs a set of tasks. A run and an audit differ only in their tasks."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from arena._core.errors import ArenaError, UsageError
from arena._core.text import counted, dollars, listed, one_line
from arena._folder import StudyFolder
from arena._models.backends import backend_for
from arena._models.batches.apis import batch_price
from arena._models.call import Endpoint, Price
from arena._models.destinations import destinations
from arena._models.served.client import exported
from arena._run.batches import notices
from arena._run.batches.batcher import Batching
from arena._run.estimate import check_prompts, estimate
from arena._run.executor import Executor
from arena._run.job import Task
from arena._run.participant_ids import ParticipantIds
from arena._run.plan import Forecast, JobCounts, Plan
from arena._run.progress import Display
from arena._run.result import RunResult, work_row
from arena._run.task_runner import TaskCounters
from arena._store.database import Transaction
from arena._store.runs import batches, work
from arena._store.runs.errors import original_id

_Prices = dict[Endpoint, Price | None]
_SET_A_PRICE = (
    "Add price = { input = X, output = Y }, in dollars per million tokens, to its section of arena.toml. "
    'For a deployment with a name of its own, add base_model = "NAME".'
)


def perform(
    folder: StudyFolder,
    build: Callable[[ParticipantIds], Sequence[Task]],
    *,
    dry_run: bool = False,
    limit: int | None = None,
    max_cost: float | None = None,
    progress: bool = True,
    batching: Batching = "ignore",
    check: Callable[[Plan, Forecast], list[str]] = lambda plan, forecast: [],
) -> RunResult:
    """`check` is called before any write or model call. It may raise, or return warnings."""
    _check_options(limit, max_cost)
    started = time.time()
    with exported(folder.environment):
        with folder.database.read() as reading:
            participant_ids = ParticipantIds(reading, writing=False)
            plan = Plan(folder, participant_ids, build(participant_ids), started)
            everything = plan.item_ids(reading)
            whole = plan.forecast(reading, everything)
            warnings = [*check(plan, whole), *participant_ids.changes()]
            ids = everything if limit is None else _next_items(reading, plan, whole)[:limit]
            forecast = whole if limit is None else plan.forecast(reading, ids)
            busy = [task for task, counts in zip(plan.tasks, forecast.job_counts, strict=True) if counts.due]
            first_calls = {task: check_prompts(reading, plan, task, ids) for task in busy}
            warnings += [warning for task in busy for warning in task.warnings]
            endpoints = [endpoint for task in busy for endpoint in task.endpoints]
            prices = {endpoint: backend_for(endpoint.model).price(endpoint) for endpoint in endpoints}
            if batching == "send":
                batched = notices.batched_models(first_calls)
                warnings += notices.not_batched([endpoint for endpoint in prices if endpoint not in batched])
                prices |= {endpoint: batch_price(endpoint) for endpoint in batched}
            warnings += _check_models(prices, dry_run) + _unknown_prices(prices, dry_run, max_cost)
            has_batches = batching != "ignore" and bool(batches.open_batches(reading))
            if progress and (busy or has_batches):
                reached = [each for task in (plan.tasks if has_batches else busy) for each in task.endpoints]
                _announce(folder, reached)
            if dry_run:
                planned = estimate(reading, plan, whole, ids, prices)
                warnings += [*planned.warnings, *(notices.open_batches(reading) if has_batches else [])]
                return replace(planned, warnings=tuple(warnings))

        # Changed settings become the current version only after every check has passed.
        with folder.database.write() as writing:
            participant_ids = ParticipantIds(writing, writing=True)
            plan = Plan(folder, participant_ids, build(participant_ids), started)
        with Display(shown=progress, warnings=warnings) as display:
            executor = Executor(plan, ids, forecast, max_cost, display.warn, batching)
            if busy or has_batches:
                executor.work(lambda: display.update(executor.counters, executor.waiting))
            with folder.database.read() as reading:
                whole = plan.forecast(reading, everything) if busy else whole
                left_open = notices.open_batches(reading) if has_batches or batching == "send" else []
                for sentence in [*_closing_warnings(reading, whole, executor), *left_open]:
                    display.warn(sentence)
    rows = [_spent_row(*pair) for pair in zip(executor.counters, whole.job_counts, strict=True)]
    return RunResult(rows, False, set(whole.unfinished).isdisjoint(ids), tuple(display.warnings))


def _announce(folder: StudyFolder, endpoints: Iterable[Endpoint]) -> None:
    """Name each address, key and file of code before it is used: a study may come from someone else."""
    code = [
        one_line(f"The code in {file} is run: {', '.join(sections)}.")
        for file, sections in folder.config.code_files().items()
    ]
    for sentence in [*destinations(endpoints), *code]:
        print(sentence, file=sys.stderr, flush=True)


def _next_items(reading: Transaction, plan: Plan, whole: Forecast) -> list[str]:
    """The unfinished items. Those that have failed come last, in turns, so that none blocks the rest."""
    failed_at: dict[str, float] = {}
    for task in plan.tasks:
        for item_id, when in work.last_failures(reading, task.table, task.owners).items():
            failed_at[item_id] = max(when, failed_at.get(item_id, 0))
    return sorted(
        whole.unfinished, key=lambda item_id: failed_at.get(item_id, failed_at.get(original_id(item_id), 0))
    )


def _check_models(endpoints: Iterable[Endpoint], dry_run: bool) -> list[str]:
    """Warnings. A fault such as a missing key is one in a dry run, and stops a real run."""
    faults, warnings = [], []
    for endpoint in endpoints:
        backend = backend_for(endpoint.model)
        warnings += backend.warnings(endpoint)
        try:
            backend.check(endpoint)
        except ArenaError as fault:
            faults.append(str(fault))
    if faults and not dry_run:
        raise ArenaError(" ".join(faults))
    return faults + warnings


def _check_options(limit: int | None, max_cost: float | None) -> None:
    if limit is not None and (isinstance(limit, bool) or not isinstance(limit, int) or limit < 1):
        raise UsageError(f"--limit is {limit!r}. Give a number of items, 1 or more.")
    if max_cost is not None and not (isinstance(max_cost, int | float) and 0 <= max_cost < math.inf):
        raise UsageError(f"--max-cost is {max_cost!r}. Give a number of dollars, 0 or more.")


def _unknown_prices(prices: _Prices, dry_run: bool, max_cost: float | None) -> list[str]:
    unknown = [f"{endpoint.model} ({endpoint.label})" for endpoint, price in prices.items() if price is None]
    if unknown and max_cost is not None and not dry_run:
        raise ArenaError(
            f"--max-cost needs every price, and none is known for {listed(unknown)}. {_SET_A_PRICE}"
        )
    return [f"No price is known for {listed(unknown)}. {_SET_A_PRICE}"] if unknown and dry_run else []


def _spent_row(counter: TaskCounters, counts: JobCounts) -> dict[str, Any]:
    spent = {column: getattr(counter, column) for column in ("calls", "prompt_tokens", "completion_tokens")}
    return work_row(counter.task, counts) | spent | {"cost": None if counter.unpriced else counter.cost}


def _closing_warnings(reading: Transaction, whole: Forecast, executor: Executor) -> list[str]:
    sentences = []
    for counter, counts in zip(executor.counters, whole.job_counts, strict=True):
        task = counter.task
        noun = task.table.name.removesuffix("s").replace("_", " ")
        failed = counts.states["failed"]
        if failed:
            cause = work.commonest_failure(reading, task.table, task.owners)
            sentences.append(
                f"The {task.label} failed on {failed:,} of {counted(counts.states.total(), noun)}, which the "
                f"next run retries. The commonest cause: {cause}"
            )
        cut = work.truncated(reading, task.table, task.owners[0]) if counter.calls else 0
        if cut:
            sentences.append(
                f"The {task.label} hit its token cap in {counted(cut, noun)}, kept as far as written."
            )
    if executor.over_budget:
        spent = dollars(sum(counter.cost for counter in executor.counters))
        limit = dollars(executor.max_cost)
        sentences.append(f"Stopped at {spent}: one more call could pass the --max-cost of {limit}.")
    return sentences
