"""Checking a run's prompts and estimating its tokens and cost, with no model call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from arena._core.errors import ArenaError
from arena._core.text import listed
from arena._models.backends import backend_for
from arena._models.call import (
    LONG_REPLY,
    USUAL_REPLY,
    AnyRequest,
    Call,
    CallError,
    Endpoint,
    Price,
    UnfitPrompt,
    above_thinking,
    prompt_tokens,
    reply_cap,
)
from arena._run.job import Job, Task
from arena._run.plan import Forecast, JobCounts, Plan
from arena._run.result import RunResult, work_row
from arena._store.database import Transaction
from arena._store.runs import batches, work

#: Of a task with more new jobs than this, only about so many prompts are filled in.
_SAMPLE = 2000
#: A guess at the tokens that a reasoning model thinks, until some of its replies are stored.
_USUAL_THINKING = 2000
#: Real token counts are taken to lie within this factor of those from bytes, or from stored replies.
_SPREAD = 2


@dataclass
class _Tokens:
    """Sums over one model's calls."""

    calls: float = 0
    prompt: float = 0
    reply: float = 0
    shortest_reply: float = 0
    longest_reply: float = 0

    def times(self, share: float) -> "_Tokens":
        return _Tokens(*(share * amount for amount in astuple(self)))


def check_prompts(reading: Transaction, plan: Plan, task: Task, ids: Sequence[str]) -> Sequence[Call]:
    """The calls of the first job that has any.

    Raises if the task's prompt fits none of its jobs. One that fits some fails only the others.
    """
    first_error = None
    for job in _due(reading, plan, task, ids) if task.endpoints else ():
        try:
            calls = job.calls()
            if calls:
                return calls
        except UnfitPrompt as error:
            first_error = first_error or error
        except CallError:  # the item is at fault
            continue
    if first_error:
        raise ArenaError(str(first_error))
    return ()


def estimate(
    reading: Transaction,
    plan: Plan,
    whole: Forecast,
    ids: Sequence[str],
    prices: Mapping[Endpoint, Price | None],
) -> RunResult:
    """What the work on these items would take."""
    tasks = list(zip(plan.tasks, whole.job_counts, strict=True))
    usual = _usual_replies(reading, [task for task, counts in tasks if task.endpoints and counts.due])
    found = _tokens(reading, plan, usual, ids)
    rows, least, most = [], 0.0, 0.0
    for task, counts in tasks:
        if task not in found:
            rows.append(work_row(task, counts))
        for number, (endpoint, tokens) in enumerate(found.get(task, {}).items()):
            # A task's jobs are counted on its first model's row only, so that columns add up.
            row = work_row(task, JobCounts() if number else counts, endpoint)
            unpaid = tokens if number else tokens.times(_share_not_batched(reading, task, ids, tokens.calls))
            price = prices.get(endpoint)
            rows.append(row | _columns(unpaid, price))
            if price and unpaid.calls:
                least += _least_cost(endpoint, unpaid, price)
                most += price.of(_SPREAD * unpaid.prompt, unpaid.longest_reply)
    thinkers = [
        endpoint.label
        for task, reply in usual.items()
        for endpoint, tokens in found[task].items()
        if reply is None and tokens.reply > (USUAL_REPLY + 1) * tokens.calls
    ]
    advice = (
        f"{listed(thinkers)} can think before replying, and thinking is billed. How much is a guess until "
        "some replies are stored: `arena run --limit 5` narrows the range."
    )
    complete = set(whole.unfinished).isdisjoint(ids)
    return RunResult(rows, True, complete, (advice,) if thinkers else (), (least, most))


def _tokens(
    reading: Transaction, plan: Plan, usual: Mapping[Task, float | None], ids: Sequence[str]
) -> dict[Task, dict[Endpoint, _Tokens]]:
    found = {task: {endpoint: _Tokens() for endpoint in task.endpoints} for task in usual}
    thinking = {
        each: backend_for(each.model).thinking_tokens(each) for task in usual for each in task.endpoints
    }
    for task, job, weight in _sampled(reading, plan, list(usual), ids):
        try:
            calls = job.calls()
        except CallError:  # it will fail before any call
            continue
        for endpoint, request in calls:
            shortest, likely, longest = _reply_tokens(endpoint, request, usual[task], thinking[endpoint])
            total = found[task][endpoint]
            total.calls += weight
            total.prompt += weight * prompt_tokens(request)
            total.shortest_reply += weight * shortest
            total.reply += weight * likely
            total.longest_reply += weight * longest
    return found


def _reply_tokens(endpoint: Endpoint, request: AnyRequest, usual: float | None, thinking: int) -> list[float]:
    """The least, the likely and the most that a reply is billed for. `usual` is that of stored replies."""
    cap = reply_cap(request)
    if cap is None:
        cap = max(LONG_REPLY + thinking, round(_SPREAD * (usual or 0)))
    cap = above_thinking(cap, backend_for(endpoint.model).thinking_budget(endpoint, request.params))
    if usual:
        guesses = [usual / _SPREAD, usual, usual * _SPREAD]
    else:
        thinks = thinking and request.params.get("reasoning_effort") != "none"
        guesses = [1, USUAL_REPLY + (_USUAL_THINKING if thinks else 0), cap]
    return [min(guess, cap) for guess in guesses]


def _usual_replies(reading: Transaction, tasks: Sequence[Task]) -> dict[Task, float | None]:
    """Only those who have replied are looked up: finding no row takes a pass over the whole table."""
    tables = {task.table.name: task.table for task in tasks}
    replied = {name: work.have_replied(reading, table) for name, table in tables.items()}
    return {
        task: work.usual_reply(reading, task.table, task.owners[0])
        if task.owners[0] in replied[task.table.name]
        else None
        for task in tasks
    }


def _share_not_batched(reading: Transaction, task: Task, ids: Sequence[str], calls: float) -> float:
    """Calls that are in a batch will not be made again."""
    batched = batches.calls_by_item(reading, task.table.name, task.owners[0])
    sent = sum(batched.get(item_id, 0) for item_id in ids)
    return max(1 - sent / calls, 0) if calls else 0


def _columns(tokens: _Tokens, price: Price | None) -> dict[str, Any]:
    prompt, reply = round(tokens.prompt), round(tokens.reply)
    cost = price.of(prompt, reply) if price else None
    return {
        "calls": round(tokens.calls),
        "prompt_tokens": prompt,
        "completion_tokens": reply,
        "cost": cost if tokens.calls else 0.0,
    }


def _least_cost(endpoint: Endpoint, tokens: _Tokens, price: Price) -> float:
    """With every prompt read from the cache, if they are long enough for it."""
    minimum = backend_for(endpoint.model).cache_minimum(endpoint)
    prompt = round(tokens.prompt / _SPREAD)
    cached = prompt if minimum and _SPREAD * tokens.prompt / tokens.calls >= minimum else 0
    return price.of(prompt, tokens.shortest_reply, cached)


def _sampled(
    reading: Transaction, plan: Plan, tasks: Sequence[Task], ids: Sequence[str]
) -> Iterator[tuple[Task, Job, float]]:
    for views in plan.items(reading, tasks, ids) if tasks else ():
        for task, item in zip(tasks, views, strict=True):
            jobs = plan.weighted_jobs(task, plan.completed(task, item), max(_SAMPLE // len(ids), 2))
            yield from ((task, job, weight) for job, weight in jobs)


def _due(reading: Transaction, plan: Plan, task: Task, ids: Sequence[str]) -> Iterator[Job]:
    for some in (ids[:1], ids[1:]):  # the first item is usually enough
        for (item,) in plan.items(reading, [task], some):
            yield from plan.due_jobs(task, plan.completed(task, item))
