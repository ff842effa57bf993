"""The status of a study: its work, its votes and its spend. Nothing is written or called."""

import json
import time
from dataclasses import dataclass
from typing import Any

from arena._core.records import PROBES, REVISION_SCORES, TABLES, shown_name
from arena._folder import StudyFolder
from arena._run.batches.batcher import open_batch_notices
from arena._run.job import Task
from arena._run.participant_ids import ParticipantIds
from arena._run.plan import Forecast, Plan
from arena._run.result import Work, work_row
from arena._run.tasks.study import study_tasks
from arena._store.database import Transaction
from arena._store.participants import participants
from arena._store.runs import claims, work

_RATE_SECONDS = 120
#: The work of a judge or scorer that has a row of its own.
_ROLES = {PROBES.name: "audit", REVISION_SCORES.name: "grader"}


@dataclass(frozen=True)
class Status(Work):
    """Its rows include imported critics, earlier versions and audits, so that no spend is left out."""

    items: int
    votes: int
    voters: int
    #: How many runs are at work now, their results a second, and the seconds until the slowest task ends.
    runs: int
    rate: float | None
    seconds_left: float | None
    #: A sentence on each batch that is open at a provider.
    batches: tuple[str, ...] = ()


def status(folder: StudyFolder) -> Status:
    with folder.database.read() as reading:
        participant_ids = ParticipantIds(reading, writing=False)
        plan = Plan(folder, participant_ids, study_tasks(folder, participant_ids), time.time())
        forecast = plan.forecast(reading, plan.item_ids(reading))
        runs = claims.running(reading)
        pace = _pace(reading, plan, forecast) if runs else (None, None)
        batches = tuple(open_batch_notices(reading))
        return Status(
            _rows(reading, plan, forecast), forecast.items, *work.votes(reading), runs, *pace, batches
        )


def _rows(reading: Transaction, plan: Plan, forecast: Forecast) -> list[dict[str, Any]]:
    tables = [table for table in TABLES if "status" in table.columns]
    totals = {
        (table.name, who): total for table in tables for who, total in work.totals(reading, table).items()
    }
    rows = []
    for task, counts in zip(plan.tasks, forecast.job_counts, strict=True):
        keys = [(task.table.name, owner) for owner in task.owners]
        its = [totals.pop(key) for key in keys if key in totals]
        rows.append(work_row(task, counts) | _spent(its))
    everyone = {participant.id: participant for participant in participants(reading)}
    for (table, who), total in totals.items():
        other = everyone[who]
        if other.kind != "human":
            role = _ROLES.get(table) or other.kind or other.role
            # A version that the next run will replace is already shown as an earlier version.
            replaced = any((task.role, task.name) == (role, other.name) for task in plan.tasks)
            name = shown_name(other.name, other.version, current=other.current and not replaced)
            model = json.loads(other.settings or "{}").get("model") or ""
            states = {"done": total.done, "failed": total.failed, "left": 0, "skipped": total.skipped}
            rows.append({"role": role, "name": name, "model": model, **states, **_spent([total])})
    return rows


def _spent(totals: list[work.Totals]) -> dict[str, Any]:
    columns = ("calls", "prompt_tokens", "completion_tokens", "cost")
    spent: dict[str, Any] = {column: sum(getattr(total, column) for total in totals) for column in columns}
    if any(total.unpriced for total in totals):
        spent["cost"] = None
    return spent


def _pace(reading: Transaction, plan: Plan, forecast: Forecast) -> tuple[float | None, float | None]:
    tasks = zip(plan.tasks, forecast.job_counts, strict=True)
    rates = [(_rate(reading, task), counts) for task, counts in tasks if counts.states["left"]]
    times = [counts.states["left"] / rate for rate, counts in rates if rate]
    return sum(rate for rate, _ in rates) or None, max(times, default=None)


def _rate(reading: Transaction, task: Task) -> float:
    now = time.time()
    count, first = work.recent(reading, task.table, now - _RATE_SECONDS).get(task.owners[0], (0, now))
    return count / max(now - first, 1)
