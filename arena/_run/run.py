"""A run: it checks, estimates or performs the missing work. An audit differs only in its tasks."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from arena._core.errors import ArenaError, UsageError, did_you_mean
from arena._core.records import PLANTINGS, POINTS
from arena._core.text import counted, dollars, listed, one_line
from arena._folder import CONFIG_FILE, StudyFolder
from arena._models.backends import backend_for
from arena._models.batches.apis import batch_price
from arena._models.call import Endpoint, Price
from arena._models.destinations import destinations
from arena._models.served.client import exported
from arena._prompts.judge_modes import JUDGE_MODES
from arena._run.batches.batcher import Batching, batched_models, not_batched, open_batch_notices
from arena._run.estimate import check_prompts, estimate
from arena._run.executor import Executor
from arena._run.job import Task
from arena._run.participant_ids import ParticipantIds
from arena._run.plan import Forecast, JobCounts, Plan
from arena._run.progress import Display
from arena._run.reread import recover
from arena._run.result import RunResult, work_row
from arena._run.task_runner import TaskCounters
from arena._run.tasks.study import study_tasks
from arena._run.until import Until, mark_sequential
from arena._store.database import Transaction
from arena._store.runs import batches, work
from arena._store.runs.errors import original_id

_NONE_RIGHT = (
    "The planter has no answer to work on: it takes those that are known to be right and have no twin. "
    f"Import the items with `--set answer_correct=true`, or name a truth scorer in {CONFIG_FILE}."
)
_AT_MOST = "That is the most that it can take: it stops once the claim or its opposite is supported."
_NONE_KNOWN = (
    "has nothing to match points to. Import known errors, or items with a reference_critique, an error_step "
    "or answer_correct, or add a [planter]."
)


def run(
    folder: StudyFolder,
    *,
    dry_run: bool = False,
    limit: int | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    until: Until | None = None,
    progress: bool = True,
) -> RunResult:
    """With `progress`, progress and warnings go to standard error as they come."""
    build = partial(study_tasks, folder)
    check = partial(_check, folder, recover(folder, dry_run=dry_run))
    return perform(
        folder,
        build,
        dry_run=dry_run,
        limit=limit,
        max_cost=max_cost,
        progress=progress,
        check=check,
        until=until,
        batching="send" if batch else "collect",
    )


def _check(folder: StudyFolder, recovered: list[str], plan: Plan, forecast: Forecast) -> list[str]:
    if not plan.tasks:
        return [f"{CONFIG_FILE} names no critic, judge or scorer, so there is nothing to run."]
    if not forecast.items:
        raise ArenaError("The study has no items. Add some with `arena import FILE`.")
    warnings = [*recovered]
    if forecast.unanswered:
        advice = f"Import the answers, or add an [answerer] section with a model to {CONFIG_FILE}."
        if not any(counts.states for counts in forecast.job_counts):
            raise ArenaError(f"No item has an answer to review. {advice}")
        warnings.append(
            f"Left out, with no answer to review: {counted(forecast.unanswered, 'item')}. {advice}"
        )
    judged = zip(plan.tasks, forecast.job_counts, strict=True)
    for name in (task.name for task, counts in judged if task.role == "judge" and not counts.states):
        if folder.config.judges[name].only == "voted":
            warnings.append(
                f'The judge "{name}" has only = "voted", and no vote gives it a pair to judge yet.'
            )
    for task, counts in zip(plan.tasks, forecast.job_counts, strict=True):
        if task.table is PLANTINGS and not counts.states:
            warnings.append(_NONE_RIGHT)
        if task.table is POINTS and not counts.states and (forecast.coverage or folder.config.critics):
            warnings.append(f"The {task.label} {_NONE_KNOWN}")
    if any(JUDGE_MODES[judge.mode].compares_pairs for judge in folder.config.judges.values()):
        warnings += _check_pairs(folder, plan, forecast)
    return warnings


def _check_pairs(folder: StudyFolder, plan: Plan, forecast: Forecast) -> list[str]:
    writing = {task.name for task in plan.tasks if task.role == "critic"}
    names = sorted(writing | forecast.coverage.keys())
    baseline = folder.config.baseline
    if baseline is not None and baseline not in names:
        hint = did_you_mean(baseline, names)
        raise ArenaError(f'{CONFIG_FILE}, baseline: no critic "{baseline}" is active. {hint}')
    if len(names) < 2:
        return [
            f"Judges compare two critics, and the study has critiques by {listed(names) or 'none'}"
            f"{' alone' if names else ''}. Add a [critics.NAME] section, or import critiques."
        ]
    if not forecast.shared:
        raise ArenaError(
            f"No item is shared by two critics: {listed(names)} have critiques of different items, so a "
            "judge has nothing to compare. Import critiques of the same items, and check their item_id."
        )
    return []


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
    until: Until | None = None,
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
            waves = _waves(reading, plan, everything, whole, limit, until, batching)
            ids = [item_id for wave in waves for item_id in wave]
            forecast = whole if limit is None else plan.forecast(reading, ids)
            busy = [task for task, counts in zip(plan.tasks, forecast.job_counts, strict=True) if counts.due]
            first_calls = {task: check_prompts(reading, plan, task, ids) for task in busy}
            warnings += [warning for task in busy for warning in task.warnings]
            endpoints = [endpoint for task in busy for endpoint in task.endpoints]
            prices = {endpoint: backend_for(endpoint.model).price(endpoint) for endpoint in endpoints}
            if batching == "send":
                batched = batched_models(first_calls)
                warnings += not_batched([endpoint for endpoint in prices if endpoint not in batched])
                prices |= {endpoint: batch_price(endpoint) for endpoint in batched}
            warnings += _check_models(prices, dry_run) + _unknown_prices(prices, dry_run, max_cost)
            has_batches = batching != "ignore" and bool(batches.open_batches(reading))
            if progress and (busy or has_batches):
                reached = [each for task in (plan.tasks if has_batches else busy) for each in task.endpoints]
                _announce(folder, reached)
            if dry_run:
                planned = estimate(reading, plan, whole, ids, prices)
                warnings += [*planned.warnings, *(open_batch_notices(reading) if has_batches else [])]
                return replace(planned, warnings=tuple(warnings), finding=_AT_MOST if until else "")

        # Changed settings become the current version only after every check has passed.
        with folder.database.write() as writing:
            participant_ids = ParticipantIds(writing, writing=True)
            plan = Plan(folder, participant_ids, build(participant_ids), started)
            if until and busy:
                mark_sequential(writing, {owner for task in plan.tasks for owner in task.owners})
        with Display(shown=progress, warnings=warnings) as display:
            executor = Executor(plan, waves, forecast, max_cost, display.warn, batching, until)
            if busy or has_batches or until:
                executor.work(lambda: display.update(executor.counters, executor.waiting))
            with folder.database.read() as reading:
                whole = plan.forecast(reading, everything) if busy else whole
                left_open = open_batch_notices(reading) if has_batches or batching == "send" else []
                for sentence in [*_closing_warnings(reading, whole, executor), *left_open]:
                    display.warn(sentence)
                saved = None
                if executor.settled:
                    by_label = {(each.label, each.model): price for each, price in prices.items()}
                    ends = [each for task in plan.tasks for each in task.endpoints]
                    prices = {each: by_label.get((each.label, each.model)) for each in ends}
                    saved = estimate(reading, plan, whole, whole.unfinished, prices)
    is_whole = not any(counts.states["left"] for counts in whole.job_counts)
    if is_whole and busy and batching != "ignore":  # no look has decided how many items there are
        with folder.database.write() as writing:
            mark_sequential(writing, None)
    rows = [_spent_row(*pair) for pair in zip(executor.counters, whole.job_counts, strict=True)]
    complete = executor.settled or set(whole.unfinished).isdisjoint(ids)
    finding = _finding(until, len(executor.sample), whole, None if is_whole else saved) if until else ""
    return RunResult(rows, False, complete, tuple(display.warnings), None, executor.settled, finding)


def _waves(
    reading: Transaction,
    plan: Plan,
    everything: list[str],
    whole: Forecast,
    limit: int | None,
    until: Until | None,
    batching: Batching,
) -> list[list[str]]:
    """The items to take, in the groups that are finished one after the other."""
    if until is None:
        return [everything if limit is None else _next_items(reading, plan, whole)[:limit]]
    waves, unfinished = until.waves(everything, batched=batching == "send"), set(whole.unfinished)
    due = [item_id for wave in waves for item_id in wave if item_id in unfinished]
    if limit is None or len(due) <= limit:
        return waves
    last = next(number for number, wave in enumerate(waves) if due[limit] in wave)
    return [*waves[:last], *filter(None, [waves[last][: waves[last].index(due[limit])]])]


def _finding(until: Until, sampled: int, whole: Forecast, saved: RunResult | None) -> str:
    """What a run with `until` found and, if it stopped early, what the rest would have taken."""
    look = until.look(None)
    if saved is None:
        is_whole = not any(counts.states["left"] for counts in whole.job_counts)
        if look.settled and not is_whole:
            return "Not settled yet: the items taken in a random order are too few. Run again to go on."
        return f"{'All items are done' if is_whole else 'Not settled yet'}. {look.sentence}"
    cost = f", or about {dollars(saved.cost)}" if saved.cost else ""
    return (
        f"Stopped after {sampled:,} of {counted(whole.items, 'item')}. {look.sentence}\n"
        f"That saved {counted(saved.calls, 'call')}{cost}."
    )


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
