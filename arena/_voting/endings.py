"""How a submission ends. The last screen and the payment list both take it from here."""

import time
from urllib.parse import quote

from arena._config.voting import VotingSection
from arena._store.crowd import submissions
from arena._store.crowd.people import Person, Source
from arena._store.crowd.submissions import Outcome, VoterSubmission
from arena._store.crowd.tasks import Assignment, TaskCounts
from arena._store.database import Transaction
from arena._voting.screens import Screen

_PROLIFIC = "https://app.prolific.com/"
_PROLIFIC_RETURN = _PROLIFIC + "submissions/complete?cc={code}"


def skipped_too_much(voting: VotingSection, progress: TaskCounts, last: Assignment | None) -> bool:
    """Only a skip ends a session, so a limit that is set or lowered later stops nobody who goes on voting."""
    return last is not None and last.state == "skipped" and _over_skip_limit(voting, progress)


def outcome_of(
    voting: VotingSection, submission: VoterSubmission, progress: TaskCounts, excluded: bool
) -> Outcome:
    """Exclusion decides whose votes count. It does not take back an ending that was already earned."""
    if submission.finished_at is None:
        return "excluded" if excluded else "unfinished"
    return submission.outcome or _under_format_1(voting, submission, progress, excluded)


def did_the_work(outcome: Outcome, votes: int) -> bool:
    return outcome == "finished" or (outcome == "ran_out" and votes > 0)


def end(
    transaction: Transaction,
    voting: VotingSection,
    person: Person,
    submission: VoterSubmission,
    progress: TaskCounts,
    skipped_out: bool,
) -> VoterSubmission:
    """Record the ending of someone who gets no further task."""
    if person.excluded and submission.finished_at is not None:
        return submission
    outcome = "excluded" if person.excluded else _earned(voting, progress, skipped_out)
    votes = paid_votes(submission, progress)
    if submission.votes_earned and (submission.outcome == "finished" or not did_the_work(outcome, votes)):
        outcome = submission.outcome or outcome
    return submissions.change(
        transaction,
        submission,
        finished_at=submission.finished_at or time.time(),
        outcome=outcome,
        code=code_for(voting, outcome, votes),
        votes_earned=votes if did_the_work(outcome, votes) else 0,
    )


def reopen(transaction: Transaction, submission: VoterSubmission) -> None:
    """For someone who has a task again. An ending that earned them their pay stands, and any other goes."""
    if not submission.votes_earned:
        submissions.change(transaction, submission, finished_at=None, outcome=None, code=None)


def paid_votes(submission: VoterSubmission, progress: TaskCounts) -> int:
    return max(progress.votes, submission.votes_earned)


def code_for(voting: VotingSection, outcome: Outcome, votes: int = 0) -> str | None:
    own_code = {
        "ran_out": voting.ran_out_code,
        "skipped_out": voting.skipped_out_code,
        "failed_attention": voting.failed_attention_code,
        "excluded": voting.excluded_code,
        "declined": voting.no_consent_code,
    }.get(outcome)
    return own_code or (voting.completion_code if did_the_work(outcome, votes) else None)


def last_screen(
    voting: VotingSection, person: Person, submission: VoterSubmission, progress: TaskCounts
) -> Screen:
    outcome = outcome_of(voting, submission, progress, person.excluded)
    no_more = person.excluded or _quota_met(voting, progress) or _over_skip_limit(voting, progress)
    completed = did_the_work(outcome, paid_votes(submission, progress))
    return {
        "screen": "finished" if no_more else "exhausted",
        "outcome": outcome,
        "completed": completed,
        "earned": submission.votes_earned > 0,
        "answered": progress.votes,
        "checks": progress.answered - progress.votes,
        "code": submission.code,
        "link": _way_back(voting, person.source, submission.code, completed),
    }


def declined_screen(voting: VotingSection, source: Source) -> Screen:
    code = code_for(voting, "declined")
    link = _way_back(voting, source, code, completed=False)
    return {"screen": "declined", "outcome": "declined", "code": code, "link": link}


def _earned(voting: VotingSection, progress: TaskCounts, skipped_out: bool = False) -> Outcome:
    if progress.attention_failed >= voting.attention_failures:
        return "failed_attention"
    if skipped_out:
        return "skipped_out"
    if _quota_met(voting, progress):
        return "finished"
    # A small pool can be skipped to its end within the limit.
    mostly_skipped = voting.skip_limit is not None and progress.skips > progress.answered
    return "skipped_out" if mostly_skipped else "ran_out"


def _under_format_1(
    voting: VotingSection, submission: VoterSubmission, progress: TaskCounts, excluded: bool
) -> Outcome:
    """Such an ending has a code and no outcome. A skipped check was a failed one then."""
    other_code = submission.code not in (None, voting.completion_code)
    if other_code and submission.code == voting.failed_attention_code:
        return "failed_attention"
    return "excluded" if excluded and not _quota_met(voting, progress) else _earned(voting, progress)


def _over_skip_limit(voting: VotingSection, progress: TaskCounts) -> bool:
    return voting.skip_limit is not None and progress.skips > voting.skip_limit


def _quota_met(voting: VotingSection, progress: TaskCounts) -> bool:
    return voting.votes_per_person is not None and progress.votes >= voting.votes_per_person


def _way_back(voting: VotingSection, source: Source, code: str | None, completed: bool) -> str | None:
    template = voting.return_url or (_PROLIFIC_RETURN if source == "prolific" else None)
    if template is None:
        return None
    if "cc=" in template and "{code}" not in template and not completed:
        template = _PROLIFIC_RETURN  # the researcher's address has the completion code written into it
    if code is None and "cc={code}" in template:
        return _PROLIFIC  # or it would submit their work with no code
    return template.replace("{code}", quote(code or "", safe=""))
