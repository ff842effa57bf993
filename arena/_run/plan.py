"""Finding the jobs that are wanted and not yet stored. They are computed a few items at a time."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from arena._core.records import ANSWERS, CRITIQUES, REVISIONS
from arena._folder import StudyFolder
from arena._models.tokens import placeholder_text
from arena._run.job import Item, Job, Task, is_reviewable
from arena._run.participant_ids import ParticipantIds
from arena._store.database import Transaction
from arena._store.runs import work

State = Literal["done", "failed", "left", "skipped"]

ITEMS_AT_ONCE = 200


@dataclass
class JobCounts:
    """One task's jobs. Those that wait for a text yet to be written are counted too."""

    states: Counter[str] = field(default_factory=Counter)
    #: The jobs that this run has still to try: those left, and those that failed before it began.
    due: int = 0
    #: The items that have a due job which can start now.
    ready: list[str] = field(default_factory=list)


@dataclass
class Forecast:
    job_counts: list[JobCounts]
    items: int = 0
    unfinished: list[str] = field(default_factory=list)
    unanswered: int = 0  # items that have a question, but no answer and no answerer
    shared: int = 0  # items that have, or will have, two critiques
    coverage: Counter[str] = field(default_factory=Counter)  # by critic, the items that have its critique


class Plan:
    def __init__(
        self, folder: StudyFolder, participant_ids: ParticipantIds, tasks: Sequence[Task], started: float
    ) -> None:
        self.tasks = tasks
        self.started = started
        self.names = participant_ids.active_critics(folder)
        self.folder = folder
        self._has_answerer = any(task.table is ANSWERS for task in tasks)
        self._critics = {task.owners[0] for task in tasks if task.table is CRITIQUES}
        self._revisers = list(participant_ids.current("reviser").values())
        reading = participant_ids.transaction
        #: By the name of a table: each task that writes to it, with a text of that task's usual length.
        self._placeholders: dict[str, dict[Task, str]] = {}
        for task in tasks:
            if any(other.follows(task) for other in tasks):
                length = work.usual_reply(reading, task.table, task.owners[0], "length(reply)")
                self._placeholders.setdefault(task.table.name, {})[task] = placeholder_text(length)

    def due_jobs(self, task: Task, item: Item) -> Iterator[Job]:
        return (job for job in task.plan(item) if self._is_due(task, item, job))

    def weighted_jobs(self, task: Task, item: Item, most: int) -> Iterator[tuple[Job, float]]:
        """The due jobs, or a sample where the new ones are more than `most`. Each stands for its weight."""
        tally = task.count(item)
        sample = tally.some_new(most) if tally.new else ()
        yield from ((job, tally.new / len(sample)) for job in sample)
        yield from ((job, 1) for job in tally.begun if self._is_due(task, item, job))

    def items(self, reading: Transaction, tasks: Sequence[Task], ids: Sequence[str]) -> Iterator[list[Item]]:
        """Each item, as each of the tasks sees it."""
        for start in range(0, len(ids), ITEMS_AT_ONCE):
            some = ids[start : start + ITEMS_AT_ONCE]
            rows, texts = work.item_rows(reading, some), work.critique_texts(reading, some)
            stored = _stored_rows(reading, tasks, some)
            graded = any(need.table is REVISIONS for task in tasks for need in task.needs)
            revisions = work.ungraded_revisions(reading, some, self._revisers) if graded else {}
            for item_id in some:
                tried = texts[item_id]
                critiques = {
                    critic: tried[critic] or "" for critic in self.names if tried.get(critic) is not None
                }
                awaited = self._critics - tried.keys()
                revised = {
                    key: text for key, text in revisions.get(item_id, {}).items() if key[0] in self.names
                }
                row = rows[item_id]
                yield [Item(row, critiques, awaited, self.names, keys[item_id], revised) for keys in stored]

    def completed(self, task: Task, item: Item) -> Item:
        """The item as it will be once the task's needs are written. The same object if they already are."""
        for need in task.needs:
            if need.table.name in self._placeholders:
                item = need.fill(self.folder, item, self._placeholders[need.table.name])
        return item

    def forecast(self, reading: Transaction, ids: Sequence[str]) -> Forecast:
        found = Forecast([JobCounts() for _ in self.tasks], items=len(ids))
        for views in self.items(reading, self.tasks, ids) if self.tasks else ():
            unfinished = [
                self._count(*each) for each in zip(self.tasks, views, found.job_counts, strict=True)
            ]
            item = views[0]
            if any(unfinished):
                found.unfinished.append(item.id)
            lacking = not (self._has_answerer or is_reviewable(self.folder, item.row))
            found.unanswered += lacking and item.row["question"] is not None
            found.shared += len(item.critiques.keys() | self._critics) > 1
            found.coverage.update(self.names[critic] for critic in item.critiques)
        return found

    def _count(self, task: Task, item: Item, counts: JobCounts) -> bool:
        """Count an item's jobs, and return whether any is failed or left."""
        whole = self.completed(task, item)
        tally = task.count(whole)
        counts.states += Counter(done=tally.done, left=tally.new)
        due, unfinished = tally.new, tally.new > 0
        for job in tally.begun:
            state = _state(task, item, job)
            counts.states[state] += 1
            due += state == "left" or (state != "done" and self._is_due(task, item, job))
            unfinished |= state in ("failed", "left")
        counts.due += due
        if due and (whole is item or self._can_start(task, item)):
            counts.ready.append(item.id)
        return unfinished

    def _can_start(self, task: Task, item: Item) -> bool:
        tally = task.count(item)
        return tally.new > 0 or any(self._is_due(task, item, job) for job in tally.begun)

    def _is_due(self, task: Task, item: Item, job: Job) -> bool:
        """A job that failed after this run began, on any machine, is left for the next run."""
        for row in job.rows:
            status, stored_at = item.stored.get(task.key(row), ("", None))
            if status == "ok":
                continue
            # A time far ahead comes from a wrong clock, and must not put off a retry until then.
            in_this_run = stored_at and self.started <= stored_at < max(time.time(), self.started) + 60
            if not in_this_run:
                return True
        return False


def _stored_rows(
    reading: Transaction, tasks: Sequence[Task], ids: Sequence[str]
) -> list[dict[str, work.Stored]]:
    """Each task's rows, by item. A query passes over everyone's rows, so a table's tasks share one."""
    by_table = {}
    for name, table in {task.table.name: task.table for task in tasks}.items():
        owners = [owner for task in tasks if task.table is table for owner in task.owners]
        by_table[name] = work.stored_rows(reading, table, owners, ids)
    stored = []
    for task in tasks:
        own: dict[str, work.Stored] = {item_id: {} for item_id in ids}
        for owner, item_id in itertools.product(task.owners, ids):
            own[item_id] |= by_table[task.table.name].get((owner, item_id), {})
        stored.append(own)
    return stored


def _state(task: Task, item: Item, job: Job) -> State:
    statuses = {item.stored.get(task.key(row), (None,))[0] for row in job.rows} - {"ok"}
    if not statuses:
        return "done"
    if None in statuses:
        return "left"
    return "skipped" if statuses.issubset(task.settled) else "failed"
