"""A job's calls, where some may be in a batch or go into one."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from arena._models.batches.apis import fits_a_batch
from arena._models.budget import CUT_SHORT
from arena._models.call import AnyRequest, CallError, Endpoint, Reply, Request
from arena._models.faults import Postponed
from arena._models.scheduler import CallScheduler, CallUsage
from arena._run.batches.sender import Sender
from arena._run.job import Item, Job, Task
from arena._run.plan import Plan
from arena._store.database import Transaction
from arena._store.runs.batches import BatchCall, calls_of_items

#: By `job_name`, the stored calls of a task's jobs.
Batched = dict[str, list[BatchCall]]


def job_name(task: Task, job: Job) -> str:
    return json.dumps(task.key(job.rows[0]))


def batched_calls(reading: Transaction, task: Task, ids: Sequence[str]) -> Batched:
    found = defaultdict(list)
    for call in calls_of_items(reading, task.table.name, task.owners[0], ids):
        found[call.job].append(call)
    return dict(found)


def due_jobs(
    reading: Transaction, plan: Plan, task: Task, ids: Sequence[str]
) -> Iterator[tuple[Item, list[tuple[Job, list[BatchCall]]]]]:
    """Each item, and its jobs that can be done now, with the outcomes that batches have given them."""
    batched = batched_calls(reading, task, ids)
    begun: dict[str, dict[tuple[object, ...], tuple[str, None]]] = defaultdict(dict)
    for name, calls in batched.items():
        begun[calls[0].item_id][tuple(json.loads(name))] = ("batched", None)
    for (item,) in plan.items(reading, [task], ids):
        # A pairing keeps to the pairs that were begun, so it must see those that are in a batch.
        seen = replace(item, stored={**begun[item.id], **item.stored}) if item.id in begun else item
        jobs = [
            (job, batched.get(job_name(task, job), []) if batched else [])
            for job in plan.due_jobs(task, seen)
        ]
        yield seen, [(job, calls) for job, calls in jobs if all(call.outcome for call in calls)]


@dataclass
class JobCalls:
    """Answers one job's calls: from the store, or else by a batch, or else as usual."""

    task: Task
    item: Item
    job: Job
    stored: Sequence[BatchCall]
    scheduler: CallScheduler
    #: For the task's first model, if this run sends it batches.
    sender: Sender | None
    _seen: Counter[str] = field(default_factory=Counter)
    _used_store = _called = _postponed = False

    async def ask(self, usage: CallUsage, endpoint: Endpoint, request: AnyRequest) -> Reply:
        if (self.stored or self.sender) and isinstance(request, Request) and fits_a_batch(request):
            prompt_hash = self._hash(endpoint, request)
            for call in self.stored:
                if call.prompt_hash == prompt_hash:
                    return self._replay(usage, call)
            # A usual call would be paid for again when the job is redone, so a job makes one kind only.
            if self.sender and self.sender.takes(endpoint) and not self._called:
                await self._postpone(self.sender, request, prompt_hash)
        if self._postponed:
            raise Postponed
        self._called = True
        return await self.scheduler.ask(usage, endpoint, request)

    async def _postpone(self, sender: Sender, request: Request, prompt_hash: str) -> None:
        if not self._used_store and any(sender.has_sent(call.batch) for call in self.stored):
            raise CallError("Its prompt changed while it was in a batch, so the reply could not be used.")
        self._postponed = True
        where = (self.task.table.name, self.task.owners[0], self.item.id, job_name(self.task, self.job))
        await sender.add(request, (*where, prompt_hash))
        raise Postponed

    def _replay(self, usage: CallUsage, call: BatchCall) -> Reply:
        self._used_store = True
        usage.attempts += 1
        outcome = _outcome_from_text(call.outcome or "")
        if isinstance(outcome, CallError):
            raise outcome
        usage.replies.append(outcome)
        if call.lowered and outcome.finish_reason == "length":
            raise CallError(CUT_SHORT, "cut_off")
        return outcome

    def _hash(self, endpoint: Endpoint, request: Request) -> str:
        """Parameters are left out: they belong to the version, and a cap may have been lowered."""
        digest = hashlib.sha256(json.dumps([endpoint.model, request.prompt]).encode()).hexdigest()[:24]
        self._seen[digest] += 1  # a job may ask the same thing twice
        return f"{digest}-{self._seen[digest]}"


def outcome_as_text(outcome: Reply | CallError) -> str:
    """A batched call's reply or failure, as it is stored until its job is done again."""
    if isinstance(outcome, CallError):
        return json.dumps({"status": outcome.status, "error": str(outcome)})
    return json.dumps(vars(outcome))


def _outcome_from_text(text: str) -> Reply | CallError:
    fields = json.loads(text)
    if "status" in fields:
        return CallError(fields["error"], fields["status"])
    fields["top_logprobs"] = tuple(tuple(map(tuple, top)) for top in fields["top_logprobs"])
    return Reply(**fields)
