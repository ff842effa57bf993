"""Reading stored replies again, as they are read today, with no call."""

import json
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from arena._core.records import POINTS
from arena._core.text import counted
from arena._folder import StudyFolder
from arena._models.call import CallError, Reply
from arena._participants.case import stored_replies
from arena._participants.event_loop import wait_for
from arena._run.job import Item, Job, Row, Task
from arena._run.participant_ids import ParticipantIds
from arena._run.plan import Plan
from arena._run.result import RunResult, work_row
from arena._run.tasks.study import study_tasks
from arena._store.database import Transaction
from arena._store.participants import participants
from arena._store.runs import errors, readings

_ALL = ("ok", "unreadable")


@dataclass(frozen=True)
class _Change:
    task: Task
    stored: Row
    values: Row

    @property
    def outcome(self) -> str:
        if self.values["status"] != "ok":
            return "no longer readable"
        return "read differently" if self.stored["status"] == "ok" else "now readable"


def reread_all(folder: StudyFolder, *, dry_run: bool = False) -> RunResult:
    """Read every stored reply again. The result's `warnings` say what changed."""
    with folder.database.read() as reading:
        plan = _plan(folder, reading)
        changes = [change for task in plan.tasks for change in _changes(reading, plan, task, _ALL)]
    if not dry_run:
        _store(folder, changes)
    with folder.database.read() as reading:
        forecast = plan.forecast(reading, plan.item_ids(reading))
    rows = [work_row(task, counts) for task, counts in zip(plan.tasks, forecast.job_counts, strict=True)]
    sentences = _sentences(changes, dry_run) or ["Every stored reply reads as it did before."]
    return RunResult(rows, dry_run, not forecast.unfinished, tuple(sentences))


def recover(folder: StudyFolder, *, dry_run: bool) -> list[str]:
    """Before a run: read again the unreadable replies, and all of a judge whose markers have changed.

    Readings of points that were made with fewer known errors than there are now become work to do.
    """
    changes = []
    with folder.database.read() as reading:
        plan = _plan(folder, reading)
        noted = {each.id: json.loads(each.settings or "{}").get("markers") for each in participants(reading)}
        for task in plan.tasks:
            before, now = noted.get(task.owners[0]), task.respondent.notes.get("markers")
            found = _changes(reading, plan, task, ["unreadable"] if before == now else _ALL)
            # With no note of earlier markers, a release may have read by these. What it read stays.
            changes += [change for change in found if before or change.values["status"] == "ok"]
        outdated = (
            errors.outdated_readings(reading) if any(task.table is POINTS for task in plan.tasks) else []
        )
    stale = f"Items have gained known errors, so {counted(len(outdated), 'critique')} must be read again."
    sentences = [stale] if outdated else []
    if dry_run:
        sentences += [f"{counted(len(changes), 'stored answer')} will be read again with no call."] * bool(
            changes
        )
        return [f"{sentence} The estimate does not allow for that." for sentence in sentences]
    if changes:
        _store(folder, changes)
    if outdated:
        with folder.database.write() as writing:
            errors.withdraw(writing, outdated)
    return sentences + _sentences(changes, dry_run)


def _plan(folder: StudyFolder, reading: Transaction) -> Plan:
    participant_ids = ParticipantIds(reading, writing=False)
    return Plan(folder, participant_ids, study_tasks(folder, participant_ids), time.time())


def _changes(reading: Transaction, plan: Plan, task: Task, statuses: Collection[str]) -> list[_Change]:
    if not task.respondent.rereadable:
        return []
    changes = []
    ids = readings.items_with_replies(reading, task.table, task.owners[0], statuses)
    for (item,) in plan.items(reading, [task], ids):
        stored = readings.replies(reading, task.table, task.owners[0], item.id, statuses)
        changes += wait_for(_item_changes(task, item, stored))
    return changes


async def _item_changes(task: Task, item: Item, stored: Sequence[Row]) -> list[_Change]:
    by_key = {task.key(row): row for row in stored}
    changes = []
    for job in task.plan(item):
        for place, row in enumerate(job.rows):
            before = by_key.get(task.key(row))
            now = before and await _read(job, place, before)
            if before and now and readings.differs(task.table, before, now):
                changes.append(_Change(task, before, now))
    return changes


async def _read(job: Job, place: int, stored: Row) -> Row:
    """The participant answers as it did, but its calls get the stored replies."""
    replies = stored_replies(stored)
    asked = replies[0].sent.get("criteria", [])
    case = replace(job.case, answered=[name for name in job.case.criteria if name and name not in asked])

    async def replay(*_: object) -> Reply:
        if not replies:
            raise CallError("It needs a call that was not made.", "unreadable")
        return replies.pop(0)

    try:
        return {"status": "ok", **(await job.respondent.answer(case, replay))[place]}
    except CallError as error:
        return {"status": error.status, "error": str(error)}


def _store(folder: StudyFolder, changes: Sequence[_Change]) -> None:
    with folder.database.write() as writing:
        for change in changes:
            readings.replace_reading(writing, change.task.table, change.stored, change.values)


def _sentences(changes: Sequence[_Change], dry_run: bool) -> list[str]:
    outcomes: dict[str, Counter[str]] = {}
    for change in changes:
        outcomes.setdefault(change.task.label, Counter())[change.outcome] += 1
    return [
        f"The stored replies of the {label} were read again: "
        + ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
        + (". Nothing was changed." if dry_run else ".")
        for label, counts in outcomes.items()
    ]
