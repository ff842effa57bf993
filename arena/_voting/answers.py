"""Storing an answer or a skip, and taking one back. Whatever is not done as asked is told in a notice."""

import time
from dataclasses import replace

from arena._config.study import Config
from arena._store import criteria
from arena._store.crowd import people, submissions, tasks
from arena._store.crowd.submissions import VoterSubmission
from arena._store.crowd.tasks import Assignment
from arena._store.database import Transaction
from arena._voting import checks, screens
from arena._voting.action import CHOICES, SKIP_REASONS, Action, InvalidAnswer
from arena._voting.assignment import still_wanted
from arena._voting.screens import Screen
from arena._voting.words import Words

_SCALE = frozenset("1234567")


def store_answer(
    transaction: Transaction, config: Config, words: Words, submission: VoterSubmission, action: Action
) -> tuple[VoterSubmission, Screen]:
    """Store an answer or a skip. Returns the submission as it now is, and what to tell the person."""
    task = tasks.find(transaction, submission, action.task)
    if task is None or task.state == "dropped":
        return submission, _not_saved(words, action, "notice.out_of_date")
    closed = replace(
        task,
        state="skipped" if action.verb == "skip" else "done",
        answer=action.answer,
        criteria={} if action.verb == "skip" else dict(action.criteria),
        comment=action.comment or None,
    )
    if task.state in ("done", "skipped"):
        if task != closed:
            return submission, _not_saved(words, action, "notice.already_answered")
        return submission, _feedback(task)
    _check_fit(config, words, task, action)
    closed = replace(closed, shown_at=None, seconds=task.seconds + _seconds_in_view(task, action))
    if closed.state == "done" and not closed.practice:
        closed = _store(transaction, config, closed, action)
    tasks.change(transaction, task, closed)
    submission = submissions.change(transaction, submission, undoable=None if task.practice else task.id)
    return submission, _feedback(closed)


def undo(
    transaction: Transaction, config: Config, words: Words, submission: VoterSubmission, task_id: str
) -> tuple[VoterSubmission, Screen]:
    """Take back the last answer or skip, if its task can come back. If not, nothing changes."""
    waiting = tasks.pending(transaction, submission)
    if any(task.undone_id == task_id for task in waiting):  # the same undo, sent again
        return submission, {}
    task = tasks.find(transaction, submission, task_id)
    if task is None or task.id != submission.undoable:
        return submission, {"notice": words("notice.undo_out_of_date")}
    if task.check and task.state == "done":
        return submission, {"notice": words("notice.undo_check")}
    if not still_wanted(transaction, config.voting, task):
        return submission, {"notice": words("notice.undo_closed")}
    # The task that was drawn after it is kept for later: a new draw would let people pick their tasks.
    for later in waiting:
        tasks.change(transaction, later, replace(later, shown_at=None))
    tasks.withdraw(transaction, task)
    reopened = replace(
        task,
        id=tasks.new_id(),  # or a delayed copy of the undone answer could put it back
        undone_id=task.id,
        state="held",
        held_until=time.time() + 60 * config.voting.hold_minutes,
    )
    tasks.change(transaction, task, reopened)
    return submissions.change(transaction, submission, undoable=None), {}


def _not_saved(words: Words, action: Action, why: str) -> Screen:
    comment = f" {words('notice.comment_not_saved', comment=action.comment)}" if action.comment else ""
    return {"notice": words(why) + comment}


def _check_fit(config: Config, words: Words, task: Assignment, action: Action) -> None:
    if action.verb == "skip":
        fits = action.answer in SKIP_REASONS
    elif action.wording not in (
        None,
        screens.wording(config),
    ) or action.criteria.keys() - screens.asked_criteria(config):
        raise InvalidAnswer(words("error.questions_changed"))
    else:
        fits = all(_is_offered(task, answer) for answer in (action.answer, *action.criteria.values()))
    if not fits:
        raise InvalidAnswer(words("error.does_not_fit"))


def _is_offered(task: Assignment, answer: str) -> bool:
    if task.kind in CHOICES:
        return answer in CHOICES[task.kind]
    scores = answer.split(",")
    return len(scores) == len(task.check.texts if task.check else task.critics) and set(scores) <= _SCALE


def _seconds_in_view(task: Assignment, action: Action) -> float:
    now = time.time()
    if action.seconds is not None:
        return max(min(action.seconds, now - task.drawn_at), 0)
    return max(now - task.shown_at, 0) if task.shown_at else 0


def _store(transaction: Transaction, config: Config, task: Assignment, action: Action) -> Assignment:
    if task.check:
        passed, counted = checks.passed(task), people.is_counted(transaction, task.rater)
        tasks.store_check(transaction, task, passed)
        if counted != people.is_counted(transaction, task.rater):
            tasks.regroup_all(transaction, task.rater)
        return replace(task, attention_failed=task.check.kind == "attention" and not passed)
    # If a run has reworded a criterion since this server started, these answers are to the earlier wording.
    moves = criteria.moves(transaction, config.criteria) if task.criteria else {}
    stored_as = {plain: versioned for versioned, plain in moves.items()}
    tasks.store_vote(transaction, task, action.render or config.voting.render, stored_as)
    return task


def _feedback(task: Assignment) -> Screen:
    if not (task.practice and task.check and task.state == "done"):
        return {}
    return {
        "feedback": {
            "right": checks.passed(task),
            "expected": task.check.expected,
            "why": task.check.explanation,
        }
    }
