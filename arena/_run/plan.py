"""Finding the jobs that are wanted and not yet stored. They are computed a few items at a time."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from arena._core.records import ANSWER_SCORES, ANSWERS, CRITIQUES, PLANTINGS, POINTS, REVISIONS
from arena._folder import StudyFolder
from arena._models.call import placeholder_text
from arena._run.job import Item, Job, Row, Task, is_reviewable
from arena._run.participant_ids import ParticipantIds
from arena._store.database import Transaction
from arena._store.runs import errors, work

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
        self._planter = next((task for task in tasks if task.table is PLANTINGS), None)
        graders = [task for task in tasks if task.table is ANSWER_SCORES and task.name == folder.config.truth]
        self._truth = graders[0].owners[0] if graders else None
        reading = participant_ids.transaction
        #: By the name of a table: each task that writes to it, with a text of that task's usual length.
        self._placeholders: dict[str, dict[Task, str]] = {}
        for task in tasks:
            if any(other.follows(task) for other in tasks):
                length = work.usual_reply(reading, task.table, task.owners[0], "length(reply)")
                self._placeholders.setdefault(task.table.name, {})[task] = placeholder_text(length)

    def item_ids(self, reading: Transaction) -> list[str]:
        """With a planter, each is followed by the id that its twin would have, if it has none yet."""
        ids = work.item_ids(reading)
        if not self._planter:
            return ids
        stored = set(ids)
        twin_ids = {item_id: errors.twin_id(item_id) for item_id in ids}
        return [each for pair in twin_ids.items() for each in (pair[:1] if pair[1] in stored else pair)]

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
            unplanted = self._unplanted(reading, [item_id for item_id in some if item_id not in rows])
            stored = _stored_rows(reading, tasks, some)
            graded = any(need.table is REVISIONS for task in tasks for need in task.needs)
            revisions = work.ungraded_revisions(reading, some, self._revisers) if graded else {}
            truth = self._known_truth(reading, tasks, some)
            for item_id in some:
                row = rows.get(item_id) or unplanted.get(item_id)
                if row is None:
                    continue
                tried = texts[item_id]
                critiques = {
                    critic: tried[critic] or "" for critic in self.names if tried.get(critic) is not None
                }
                awaited = self._critics - tried.keys()
                revised = {
                    key: text for key, text in revisions.get(item_id, {}).items() if key[0] in self.names
                }
                known = truth.get(item_id, {})
                if item_id in unplanted:
                    known = {"errors": {errors.PLANTED: placeholder_text(200)}, "unplanted": True}
                yield [
                    Item(row, critiques, awaited, self.names, keys[item_id], revised, **known)
                    for keys in stored
                ]

    def _known_truth(self, reading: Transaction, tasks: Sequence[Task], ids: Sequence[str]) -> dict[str, Row]:
        """By item, the fields of `Item` that only the planter and the reader of points need."""
        if not any(task.table is PLANTINGS or task.table is POINTS for task in tasks):
            return {}
        known, with_twins = errors.known_errors(reading, ids), errors.having_twins(reading, ids)
        grades = work.answer_grades(reading, self._truth, ids) if self._truth else {}
        return {
            each: {"errors": known.get(each, {}), "grade": grades.get(each), "has_twin": each in with_twins}
            for each in ids
        }

    def _unplanted(self, reading: Transaction, twin_ids: Sequence[str]) -> dict[str, Row]:
        """Rows that stand in for those of these twins that the planter has still to try."""
        rows: dict[str, Row] = {}
        if self._planter and twin_ids:
            for (item,) in self.items(
                reading, [self._planter], [errors.original_id(each) for each in twin_ids]
            ):
                whole = self.completed(self._planter, item)
                if any(self.due_jobs(self._planter, whole)):
                    rows[errors.twin_id(item.id)] = errors.twin_row(whole.row, whole.row)
        return rows

    def completed(self, task: Task, item: Item) -> Item:
        """The item as it will be once the task's needs are written. The same object if they already are."""
        item = replace(item, unplanted=False) if item.unplanted else item
        for need in task.needs:
            if need.table.name in self._placeholders:
                item = need.fill(self.folder, item, self._placeholders[need.table.name])
        return item

    def forecast(self, reading: Transaction, ids: Sequence[str]) -> Forecast:
        found = Forecast([JobCounts() for _ in self.tasks], items=0 if self.tasks else len(ids))
        for views in self.items(reading, self.tasks, ids) if self.tasks else ():
            unfinished = [
                self._count(*each) for each in zip(self.tasks, views, found.job_counts, strict=True)
            ]
            item = views[0]
            found.items += not item.unplanted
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
        if due and (whole is item or (not item.unplanted and self._can_start(task, item))):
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
