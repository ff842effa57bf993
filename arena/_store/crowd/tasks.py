"""Assignments (the tasks given to each person), and the observations that their answers become.

Invariants:
- An assignment's observations exist exactly while it is answered: both change in one transaction.
- A person is given each voting task at most once, whether or not they answer it, over all their submissions.
- Whenever an assignment starts or stops counting towards its voting task, that task is regrouped.
"""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Literal

from arena._core.records import (
    ANSWER_SCORES,
    CHECKS,
    HUMAN_JUDGEMENTS,
    OVERALL,
    SCORES,
    UNNAMED_ANSWERER,
    VERDICTS,
    Table,
)
from arena._store.crowd import pool, values
from arena._store.crowd.people import FAILURE_LIMIT
from arena._store.crowd.submissions import VoterSubmission
from arena._store.database import Transaction, marks
from arena._store.participants import register
from arena._store.rows import save

State = Literal[
    "held",  # it is this person's until `held_until`
    "lapsed",  # back in the pool, though a late answer is still kept
    "dropped",  # it lapsed and others filled it, or its critic was replaced
    "done",
    "skipped",
]
_COUNTING = ("held", "done")
_LABEL_TABLES = {"critique": SCORES, "answer": ANSWER_SCORES, "finds_error": HUMAN_JUDGEMENTS}


@dataclass(frozen=True)
class Check:
    """A task with a right answer, which is never a vote."""

    id: str
    kind: Literal["attention", "known_answer", "practice"]
    expected: str  # a winner, "yes" or "no", or the score that an attention check asks for
    shown: dict[str, str | None]  # columns of an item
    texts: list[str]
    pair: tuple[int, int] = (0, 1)  # where in `texts` the a and b of `expected` are
    explanation: str | None = None


@dataclass(frozen=True)
class Assignment:
    """One person's voting task (`item_id`, `pair`, `critics`), or else a `check`."""

    id: str  # all that the browser is told
    rater: int
    submission: int
    number: int
    kind: Literal["pairwise", "likert", "label"]
    planned: int  # how many tasks the person was to do in all, as of this draw
    drawn_at: float
    held_until: float
    item_id: str | None = None  # an attention check has the item that it borrows
    pair: int | None = None
    critics: tuple[int, ...] = ()  # in the order shown
    draw_probability: float | None = None
    draw_pool: int | None = None
    check: Check | None = None
    state: State = "held"
    shown_at: float | None = None  # None while it is off the screen
    seconds: float = 0  # on the screen before `shown_at`
    # An undo leaves these three in place, for the page to fill in again.
    answer: str | None = None  # a winner, scores such as "6,3,4", "yes" or "no", or the reason for a skip
    criteria: Mapping[str, str] = field(default_factory=dict)  # the answer to each
    comment: str | None = None
    undone_id: str | None = None  # its id before the last undo
    practice: bool = False
    attention_failed: bool = False


@dataclass(frozen=True)
class TaskCounts:
    """Of one submission. Practice counts only as `practised`."""

    votes: int = 0
    answered: int = 0  # votes and checks
    skips: int = 0
    checks_skipped: int = 0
    attention_failed: int = 0
    practised: int = 0
    planned: int = 0


_FIELDS = [field.name for field in fields(Assignment)]
_COLUMNS = ", ".join("check_json" if name == "check" else name for name in _FIELDS)
_CHANGING = (
    *("id", "state", "held_until", "shown_at", "seconds"),
    *("answer", "criteria", "comment", "undone_id", "attention_failed"),
)
_PROGRESS = """
    count(pair) FILTER (WHERE state = 'done'),
    count(*) FILTER (WHERE state = 'done' AND practice = 0),
    count(*) FILTER (WHERE state = 'skipped' AND practice = 0),
    count(*) FILTER (WHERE state = 'skipped' AND practice = 0 AND pair IS NULL),
    count(*) FILTER (WHERE attention_failed = 1),
    count(*) FILTER (WHERE state IN ('done', 'skipped') AND practice = 1),
    coalesce(max(planned), 0)"""


def new_id() -> str:
    return secrets.token_hex(16)


def add(transaction: Transaction, task: Assignment) -> None:
    row = _row(task)
    transaction.execute(
        f"INSERT INTO tasks ({_COLUMNS}) VALUES {marks(row)}", [row[name] for name in _FIELDS]
    )
    regroup(transaction, task)


def change(transaction: Transaction, old: Assignment, new: Assignment) -> Assignment:
    row = _row(new)
    transaction.execute(
        f"UPDATE tasks SET {', '.join(f'{name} = ?' for name in _CHANGING)} WHERE id = ?",
        [*(row[name] for name in _CHANGING), old.id],
    )
    if (old.state in _COUNTING) != (new.state in _COUNTING):
        regroup(transaction, new)
    return new


def regroup(transaction: Transaction, task: Assignment) -> None:
    if task.item_id is not None and task.pair is not None:
        pool.regroup(transaction, task.item_id, task.pair)


def regroup_all(transaction: Transaction, rater: int) -> None:
    """After a change in whether this person's votes count."""
    for task in of_person(transaction, rater):
        regroup(transaction, task)


def set_failure_limit(transaction: Transaction, limit: int) -> None:
    if values.get(transaction, FAILURE_LIMIT) != str(limit):
        values.put(transaction, FAILURE_LIMIT, str(limit))
        for (rater,) in transaction.rows("SELECT DISTINCT rater FROM checks WHERE passed = 0"):
            regroup_all(transaction, rater)


def find(transaction: Transaction, submission: VoterSubmission, task_id: str) -> Assignment | None:
    owner = (submission.rater, submission.number)
    found = _tasks(transaction, "id = ?", task_id)
    return next((task for task in found if (task.rater, task.submission) == owner), None)


def of_person(transaction: Transaction, rater: int) -> list[Assignment]:
    return _tasks(transaction, "rater = ?", rater)


def pending(transaction: Transaction, submission: VoterSubmission) -> list[Assignment]:
    """The task to show comes first. There is a second one after an undo."""
    where = "rater = ? AND submission = ? AND state IN ('held', 'lapsed') ORDER BY number"
    return _tasks(transaction, where, submission.rater, submission.number)


def latest(transaction: Transaction, rater: int) -> tuple[int, str | None]:
    """The number and item of the last task that this person was given."""
    query = "SELECT number, item_id FROM tasks WHERE rater = ? ORDER BY number DESC LIMIT 1"
    return next(iter(transaction.rows(query, (rater,))), (-1, None))


def lapse_overdue(transaction: Transaction, now: float) -> None:
    for task in _tasks(transaction, "state = 'held' AND held_until < ?", now):
        change(transaction, task, replace(task, state="lapsed"))


def progress(transaction: Transaction, submission: VoterSubmission) -> TaskCounts:
    [row] = transaction.rows(
        f"SELECT {_PROGRESS} FROM tasks WHERE rater = ? AND submission = ?",
        (submission.rater, submission.number),
    )
    return TaskCounts(*row)


def progress_of_all(transaction: Transaction) -> dict[tuple[int, int], TaskCounts]:
    """By rater and submission."""
    rows = transaction.rows(f"SELECT rater, submission, {_PROGRESS} FROM tasks GROUP BY rater, submission")
    return {(rater, submission): TaskCounts(*counts) for rater, submission, *counts in rows}


def checks_given(transaction: Transaction, rater: int) -> dict[str, int]:
    """The id of each check and practice task that this person has had, and in which submission."""
    rows = transaction.rows(
        "SELECT check_json, submission FROM tasks WHERE rater = ? AND pair IS NULL", (rater,)
    )
    return {json.loads(check)["id"]: submission for check, submission in rows}


def skips(transaction: Transaction) -> list[Assignment]:
    return _tasks(transaction, "state = ? AND pair IS NOT NULL ORDER BY drawn_at", "skipped")


def store_vote(transaction: Transaction, task: Assignment, render: str, stored_as: Mapping[str, str]) -> None:
    """`stored_as` has the name to store a criterion under, where that is not its own."""
    assert task.answer is not None
    for criterion, answer in {OVERALL: task.answer, **task.criteria}.items():
        vote = {
            "item_id": task.item_id,
            "rater": task.rater,
            "status": "ok",
            "reason": task.comment if criterion == OVERALL else None,
            "sent": json.dumps({"render": render}),
            "seconds": task.seconds,
            "draw_probability": task.draw_probability,
            "draw_pool": task.draw_pool,
            # Draw weights are computed in the order of the draws, and answers may come in another order.
            "created_at": task.drawn_at,
        }
        if task.kind == "label":
            _store_label(transaction, task, vote)
            continue
        vote["criterion"] = stored_as.get(criterion, criterion)
        if task.kind == "pairwise":
            sides = dict(zip(("critic_a", "critic_b"), task.critics, strict=True))
            save(transaction, VERDICTS, {**vote, **sides, "winner": answer, "ordering": "shown"})
        else:
            for critic, score in zip(task.critics, answer.split(","), strict=True):
                row = {**vote, "critic": critic, "score": float(score), "higher_is_better": 1}
                save(transaction, SCORES, row)


def _store_label(transaction: Transaction, task: Assignment, vote: Mapping[str, object]) -> None:
    table, is_yes = _label_table(task), int(task.answer == "yes")
    whose = (
        {"critic": task.critics[0]} if task.critics else {"answerer": _answerer(transaction, task.item_id)}
    )
    said = {"finds_error": is_yes} if table is HUMAN_JUDGEMENTS else {"score": is_yes, "higher_is_better": 1}
    save(transaction, table, {**vote, **whose, **said})


def _label_table(task: Assignment) -> Table:
    assert task.pair is not None
    return _LABEL_TABLES[pool.label_of(task.pair)]


def _answerer(transaction: Transaction, item_id: str | None) -> int:
    """The one that scorers' grades of this answer are stored under."""
    written = transaction.value(
        "SELECT answerer FROM answers WHERE item_id = ? AND status = 'ok'", (item_id,)
    )
    name = transaction.value("SELECT answer_model FROM items WHERE item_id = ?", (item_id,))
    return int(written or register(transaction, "answerer", name or UNNAMED_ANSWERER, make_current=False))


def has_other_scale(transaction: Transaction, kind: str) -> bool:
    """For "likert": whether people have labelled critiques here. For "label": whether they scored them."""
    labels = f"pair > {pool.label_code('critique')} AND pair < {pool.label_code('answer')}"
    other = labels if kind == "likert" else f"pair = {pool.WHOLE_ITEM}"
    return bool(transaction.value(f"SELECT 1 FROM tasks WHERE state = 'done' AND {other} LIMIT 1"))


def store_check(transaction: Transaction, task: Assignment, passed: bool) -> None:
    assert task.check is not None
    transaction.execute(
        f"INSERT INTO checks ({', '.join(CHECKS.columns)}) VALUES (?, ?, ?, ?, ?, ?)",
        (task.rater, task.check.id, task.check.kind, int(passed), task.seconds, task.drawn_at),
    )


def withdraw(transaction: Transaction, task: Assignment) -> None:
    """Delete the observations of this task, on every criterion."""
    if task.check:
        transaction.execute(
            "DELETE FROM checks WHERE rater = ? AND check_id = ?", (task.rater, task.check.id)
        )
    elif task.kind == "label":
        whose = " AND critic = ?" if task.critics else ""
        transaction.execute(
            f"DELETE FROM {_label_table(task).name} WHERE item_id = ? AND rater = ?{whose}",
            (task.item_id, task.rater, *task.critics),
        )
    elif task.kind == "pairwise":
        transaction.execute(
            "DELETE FROM verdicts WHERE item_id = ? AND critic_a = ? AND critic_b = ? AND rater = ?",
            (task.item_id, *task.critics, task.rater),
        )
    else:
        transaction.execute("DELETE FROM scores WHERE item_id = ? AND rater = ?", (task.item_id, task.rater))


def _row(task: Assignment) -> dict[str, object]:
    return vars(task) | {
        "critics": pool.packed(task.critics),
        "check": task.check and json.dumps(asdict(task.check)),
        "criteria": json.dumps(task.criteria) if task.criteria else None,
        "practice": int(task.practice),
        "attention_failed": int(task.attention_failed),
    }


def _tasks(transaction: Transaction, where: str, *parameters: object) -> list[Assignment]:
    found = []
    for cells in transaction.rows(f"SELECT {_COLUMNS} FROM tasks WHERE {where}", parameters):
        row = dict(zip(_FIELDS, cells, strict=True))
        row["critics"] = pool.unpacked(row["critics"])
        row["check"] = row["check"] and Check(**json.loads(row["check"]))
        row["criteria"] = json.loads(row["criteria"]) if row["criteria"] else {}
        found.append(Assignment(**row))
    return found
