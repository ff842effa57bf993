"""The payment list, and the shorter lists that Prolific's bulk approval and bonuses take."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from arena._config.voting import VotingSection
from arena._core.errors import UsageError
from arena._core.text import listed
from arena._store.crowd import people, submissions, tasks
from arena._store.crowd.submissions import Outcome
from arena._store.database import Transaction
from arena._voting.endings import did_the_work, outcome_of, paid_votes

#: Ids come from links, which anyone can edit. One with a comma in it could name its own bonus.
_PLAIN_ID = re.compile(r"[0-9A-Za-z][\w-]*", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Payment:
    """A row of the payment list."""

    pseudonym: str | None = None
    source: str
    outside_id: str | None = None
    study_id: str | None
    session_id: str | None = None
    code: str | None
    votes: int = 0
    skips: int = 0
    attention_failed: int = 0
    excluded: int = 0
    started: float | None = None
    finished: float | None = None
    outcome: Outcome


def payment_list(reading: Transaction, voting: VotingSection) -> list[Payment]:
    """One row for each submission, then one with no id for each refusal of consent."""
    everyone, progresses = people.everyone(reading), tasks.progress_of_all(reading)
    rows = []
    for submission in submissions.every(reading):
        person, outside_id = everyone[submission.rater]
        progress = progresses.get((submission.rater, submission.number), tasks.TaskCounts())
        rows.append(
            Payment(
                pseudonym=person.pseudonym,
                source=person.source,
                outside_id=None if person.source == "browser" else outside_id,  # a browser's key is a login
                study_id=submission.study_id,
                session_id=submission.session_id,
                code=submission.code,
                votes=paid_votes(submission, progress),
                skips=progress.skips,
                attention_failed=progress.attention_failed,
                excluded=int(person.excluded),
                started=submission.consented_at,
                finished=submission.finished_at,
                outcome=outcome_of(voting, submission, progress, person.excluded),
            )
        )
    for source, study_id, code in submissions.declines(reading):
        rows.append(Payment(source=source, study_id=study_id, code=code, outcome="declined"))
    return rows


def of_prolific_study(rows: Sequence[Payment], study_id: str | None) -> list[Payment]:
    """Prolific approves and pays one study at a time."""
    rows = [row for row in rows if row.source == "prolific" and row.outside_id]
    studies = sorted({row.study_id for row in rows if row.study_id})
    if study_id is None and len(studies) > 1:
        raise UsageError(f"People came from several Prolific studies: {listed(studies)}. Add --study-id ID.")
    if study_id is not None and study_id not in studies:
        known = f"Use {listed(studies)}." if studies else "No link had a STUDY_ID."
        raise UsageError(f'Nobody came from the Prolific study "{study_id}". {known}')
    return [row for row in rows if study_id in (None, row.study_id)]


def payable(rows: Sequence[Payment], outcomes: Collection[str]) -> list[Payment]:
    """Those with one of these outcomes or, if none is given, those who did all the work that there was."""
    return [
        row
        for row in rows
        if (row.outcome in outcomes if outcomes else did_the_work(row.outcome, row.votes))
        and all(_PLAIN_ID.fullmatch(name) for name in (row.outside_id, row.session_id) if name)
    ]


def approvals(paid: Sequence[Payment], of_study: Sequence[Payment]) -> list[str]:
    """Participants' ids. If one of them took the study twice, it would be unclear, so submissions' ids."""
    repeated = len({row.outside_id for row in of_study}) < len(of_study)
    return [str(row.session_id if repeated and row.session_id else row.outside_id) for row in paid]


def bonuses(paid: Sequence[Payment], per_vote: Decimal) -> list[str]:
    """A line of `id,amount` for each participant who is due anything."""
    votes = Counter[str | None]()
    for row in paid:
        votes[row.outside_id] += row.votes
    cent = Decimal("0.01")
    amounts = {name: (count * per_vote).quantize(cent, ROUND_HALF_UP) for name, count in votes.items()}
    return [f"{name},{amount}" for name, amount in amounts.items() if amount]
