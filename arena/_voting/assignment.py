"""Giving a person their next task."""

import time
from dataclasses import replace

import numpy as np

from arena._config.study import Config
from arena._config.voting import VotingSection
from arena._store.crowd import pool, tasks, texts
from arena._store.crowd.pool import VotingTask
from arena._store.crowd.submissions import VoterSubmission
from arena._store.crowd.tasks import Assignment, TaskCounts
from arena._store.database import Transaction
from arena._voting import checks, screens
from arena._voting.available import Available, take_pointer
from arena._voting.words import Words

#: Sides are random until one critic of a pair has been A this much more often.
_MOST_SIDE_LEAD = 2


def waiting_task(
    transaction: Transaction, voting: VotingSection, submission: VoterSubmission
) -> tuple[Assignment | None, bool]:
    """The task that this person already has, held afresh, and whether they lost one to others."""
    now = time.time()
    tasks.lapse_overdue(transaction, now)
    lost = False
    for task in tasks.pending(transaction, submission):
        if still_wanted(transaction, voting, task):
            # Its clock starts again, since the page may have been closed since it was last shown.
            renewed = replace(task, state="held", shown_at=now, held_until=now + 60 * voting.hold_minutes)
            return tasks.change(transaction, task, renewed), lost
        tasks.change(transaction, task, replace(task, state="dropped"))
        lost = True
    return None, lost


def new_task(
    transaction: Transaction,
    config: Config,
    words: Words,
    submission: VoterSubmission,
    pseudonym: str,
    progress: TaskCounts,
    rng: np.random.Generator,
) -> Assignment | None:
    """None if this person is done, or nothing is open to them."""
    voting, now = config.voting, time.time()
    available = Available(transaction, submission.rater, voting.votes_per_comparison, rng)
    possible = progress.votes + available.fresh + available.repeats
    votes = min(possible, voting.votes_per_person or possible)
    if progress.votes >= votes:
        return None
    last_number, last_item = tasks.latest(transaction, submission.rater)
    if last_item is not None:
        available.avoid(last_item)
    plan = checks.CheckSchedule(transaction, voting, submission, pseudonym, votes)
    task = Assignment(
        id=tasks.new_id(),
        rater=submission.rater,
        submission=submission.number,
        number=last_number + 1,
        kind=voting.task,
        # The total that a person was told never shrinks. If tasks run out first, their last screen says so.
        planned=max(votes + len(plan.checks), progress.planned),
        drawn_at=now,
        held_until=now + 60 * voting.hold_minutes,
        shown_at=now,
    )
    practice = None if progress.answered else plan.next_practice()
    check_id = plan.next_check(progress.votes)
    if practice:
        task = replace(task, practice=True, check=checks.practice(voting, practice, rng))
    elif check_id:
        # A check borrows from a real task, so that it looks like one.
        borrowed, _ = available.draw_fresh(rng.random()) if available.fresh else available.draw_repeat()
        item = texts.item(transaction, borrowed.item_id)
        real_texts = screens.shown_texts(transaction, words, item, borrowed.item_id, borrowed.critics)
        check = checks.make(config, words, check_id, item, real_texts, rng)
        task = replace(task, check=check, item_id=borrowed.item_id if check.kind == "attention" else None)
    else:
        repeat = not available.fresh or (available.repeats > 0 and rng.random() < voting.overlap_share)
        drawn, chance = (
            available.draw_repeat() if repeat else available.draw_fresh(take_pointer(transaction, rng))
        )
        task = replace(
            task,
            item_id=drawn.item_id,
            pair=drawn.pair,
            critics=_order(transaction, drawn, rng),
            draw_probability=chance,
            draw_pool=available.repeats if repeat else available.fresh,
        )
    tasks.add(transaction, task)
    return task


def still_wanted(transaction: Transaction, voting: VotingSection, task: Assignment) -> bool:
    if task.item_id is None or task.pair is None:
        return True
    drawn = pool.find(transaction, task.item_id, task.pair)
    if drawn is None or not set(task.critics) <= set(drawn.critics):
        return False
    cap = voting.votes_per_comparison
    return task.state in ("held", "done") or not cap or len(pool.orders_taken(transaction, drawn)) < cap


def _order(transaction: Transaction, drawn: VotingTask, rng: np.random.Generator) -> tuple[int, ...]:
    """Shuffled, with a critic first who has been shown first least often in this voting task."""
    if len(drawn.critics) < 2:
        return drawn.critics
    leaders = [order[0] for order in pool.orders_taken(transaction, drawn)]
    order: list[int] = rng.permutation(drawn.critics).tolist()
    is_pair = drawn.pair != pool.WHOLE_ITEM
    lead = pool.side_lead(transaction, drawn.pair) if is_pair else 0
    if abs(lead) >= _MOST_SIDE_LEAD:
        order.sort(reverse=lead > 0)
    first = min(order, key=leaders.count)
    if is_pair:
        pool.set_side_lead(transaction, drawn.pair, lead + (1 if first == drawn.critics[0] else -1))
    return (first, *(critic for critic in order if critic != first))
