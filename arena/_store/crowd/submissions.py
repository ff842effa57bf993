"""Each time that a person takes part. It has its own consent, quota, ending and row in the payment list.

Invariants:
- Only Prolific gives a person a second submission, by a new STUDY_ID or SESSION_ID.
- `finished_at`, `outcome` and `code` are those of the end screen that the person last saw, and are empty
  while they have a task, unless that ending earned them their pay.
- A submission that ended under format 1 has no `outcome`.
- A refusal of consent is kept with no id and no time.
"""

import time
from dataclasses import astuple, dataclass, fields, replace
from typing import Literal

from arena._store.crowd.people import Identity, Source
from arena._store.database import Row, Transaction

Outcome = Literal[
    "finished", "ran_out", "skipped_out", "failed_attention", "excluded", "declined", "unfinished"
]


@dataclass(frozen=True)
class VoterSubmission:
    rater: int
    number: int
    study_id: str | None
    session_id: str | None
    consented_at: float
    finished_at: float | None = None
    outcome: Outcome | None = None
    code: str | None = None
    undoable: str | None = None  # the id of the task that was last answered or skipped
    votes_earned: int = 0  # the most votes that they had at an ending which earned them their pay


_FIELDS = [field.name for field in fields(VoterSubmission)]


def find(transaction: Transaction, rater: int, identity: Identity) -> VoterSubmission | None:
    """The latest one that the link's ids do not contradict. It gains the ids that it lacked."""
    query = f"SELECT {', '.join(_FIELDS)} FROM submissions WHERE rater = ? ORDER BY number DESC"
    for row in transaction.rows(query, (rater,)):
        found = VoterSubmission(*row)
        if identity.source != "prolific":
            return found
        ids = ((found.study_id, identity.study_id), (found.session_id, identity.session_id))
        if all(stored == given for stored, given in ids if stored and given):
            study_id, session_id = (stored or given for stored, given in ids)
            return change(transaction, found, study_id=study_id, session_id=session_id)
    return None


def add(transaction: Transaction, rater: int, identity: Identity) -> VoterSubmission:
    number = transaction.value("SELECT count(*) FROM submissions WHERE rater = ?", (rater,))
    submission = VoterSubmission(rater, number, identity.study_id, identity.session_id, time.time())
    transaction.insert("submissions", _FIELDS, [astuple(submission)])
    return submission


def change(transaction: Transaction, submission: VoterSubmission, **values: object) -> VoterSubmission:
    changed = {name: value for name, value in values.items() if value != getattr(submission, name)}
    if not changed:
        return submission
    columns = ", ".join(f"{name} = ?" for name in changed)
    transaction.execute(
        f"UPDATE submissions SET {columns} WHERE rater = ? AND number = ?",
        (*changed.values(), submission.rater, submission.number),
    )
    return replace(submission, **changed)  # type: ignore[arg-type]


def reopen_excluded(transaction: Transaction, rater: int) -> None:
    transaction.execute(
        "UPDATE submissions SET finished_at = NULL, outcome = NULL, code = NULL "
        "WHERE rater = ? AND outcome = 'excluded'",
        (rater,),
    )


def every(transaction: Transaction) -> list[VoterSubmission]:
    rows = transaction.rows(f"SELECT {', '.join(_FIELDS)} FROM submissions ORDER BY rater, number")
    return [VoterSubmission(*row) for row in rows]


def add_decline(
    transaction: Transaction, key: str, source: Source, study_id: str | None, code: str | None
) -> None:
    transaction.execute(
        "INSERT INTO declines VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET code = excluded.code",
        (key, source, study_id, code),
    )


def remove_decline(transaction: Transaction, key: str) -> None:
    transaction.execute("DELETE FROM declines WHERE id = ?", (key,))


def declines(transaction: Transaction) -> list[Row]:
    """The source, study id and code of each."""
    return transaction.rows("SELECT source, study_id, code FROM declines ORDER BY id")
