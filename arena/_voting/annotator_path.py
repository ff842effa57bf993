"""An annotator's path. Each action changes the store and returns the next screen, in one transaction.

Every action can be sent twice: the second time it changes nothing.
"""

import hashlib
import secrets
import time
from dataclasses import replace

import numpy as np

from arena._config.study import Config
from arena._store.crowd import people, submissions, tasks
from arena._store.crowd.people import Person
from arena._store.crowd.submissions import VoterSubmission
from arena._store.crowd.tasks import Assignment
from arena._store.database import Transaction
from arena._voting import answers, endings
from arena._voting.action import Action
from arena._voting.assignment import new_task, waiting_task
from arena._voting.available import Available
from arena._voting.screens import Screen, task_screen
from arena._voting.words import Words


def act(
    transaction: Transaction, config: Config, words: Words, action: Action, rng: np.random.Generator
) -> Screen:
    person = people.person(transaction, action.who)
    submission = submissions.find(transaction, person.id, action.who) if person else None
    if person is None or submission is None:
        if action.verb != "start":
            return _before_consent(transaction, config, words, action, person, rng)
        person = person or people.add(transaction, action.who)
        submission = submissions.add(transaction, person.id, action.who)
        submissions.remove_decline(transaction, _decline_key(action))

    told: Screen = {}
    if action.verb in ("answer", "skip"):
        submission, told = answers.store_answer(transaction, config, words, submission, action)
    elif action.verb == "undo" and person.excluded:  # they could never give that vote again
        told = {"notice": words("notice.undo_ended")}
    elif action.verb == "undo":
        submission, told = answers.undo(transaction, config, words, submission, action.task)
    # A reload, or an undo that was refused, gives no new task to someone who has their code.
    stays = submission.code is not None and (action.verb == "resume" or "notice" in told)
    last = tasks.find(transaction, submission, submission.undoable) if submission.undoable else None
    screen = _next_screen(transaction, config, words, person, submission, last, stays, rng)
    return {
        "pseudonym": person.pseudonym,
        "undo": None if person.excluded else submission.undoable,
        "saved": last and {"skipped": last.state == "skipped", "answer": last.answer},
        "notice": None,
        **screen,
        **told,
    }


def _next_screen(
    transaction: Transaction,
    config: Config,
    words: Words,
    person: Person,
    submission: VoterSubmission,
    last: Assignment | None,
    stays: bool,
    rng: np.random.Generator,
) -> Screen:
    voting = config.voting
    progress = tasks.progress(transaction, submission)
    if stays and not (submission.votes_earned and tasks.pending(transaction, submission)):
        return endings.last_screen(voting, person, submission, progress)
    task, lost = None, False
    skipped_out = endings.skipped_too_much(voting, progress, last)
    if not (person.excluded or skipped_out):
        task, lost = waiting_task(transaction, voting, submission)
        task = task or new_task(transaction, config, words, submission, person.pseudonym, progress, rng)
    told = {"notice": words("notice.task_lost")} if lost else {}
    if task is None:
        submission = endings.end(transaction, voting, person, submission, progress, skipped_out)
        return endings.last_screen(voting, person, submission, progress) | told
    endings.reopen(transaction, submission)
    progress = replace(progress, planned=max(progress.planned, task.planned))
    return task_screen(transaction, config, words, task, progress) | told


def _before_consent(
    transaction: Transaction,
    config: Config,
    words: Words,
    action: Action,
    person: Person | None,
    rng: np.random.Generator,
) -> Screen:
    """`person` is set for someone who comes back with a new submission."""
    who = action.who
    if action.verb == "decline":
        screen = endings.declined_screen(config.voting, who.source)
        submissions.add_decline(transaction, _decline_key(action), who.source, who.study_id, screen["code"])
        return screen
    if action.task:
        return {"screen": "erased", "outcome": "erased", "notice": words("notice.erased")}
    tasks.lapse_overdue(transaction, time.time())
    available = Available(transaction, person.id if person else None, config.voting.votes_per_comparison, rng)
    if (person and person.excluded) or not available.fresh + available.repeats:
        return {"screen": "welcome", "notice": words("notice.nothing_open")}
    return {"screen": "welcome"}


def _decline_key(action: Action) -> str:
    """The same for one link in one browser. Without the browser's own key, it cannot be traced to an id."""
    salt = action.browser or secrets.token_hex(16)
    return hashlib.sha256(f"{salt}{action.who}".encode()).hexdigest()
