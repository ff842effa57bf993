"""Attention checks, known-answer pairs and practice: when they come, what they show, and who passes."""

import random
from dataclasses import replace

import numpy as np

from arena._config.study import Config
from arena._config.voting import KnownAnswer, Practice, VotingSection
from arena._core.records import fingerprint
from arena._store.crowd import tasks
from arena._store.crowd.submissions import VoterSubmission
from arena._store.crowd.tasks import Assignment, Check
from arena._store.crowd.texts import SHOWN
from arena._store.database import Transaction
from arena._voting.action import CHOICES
from arena._voting.screens import asked_criteria
from arena._voting.words import Words

#: With no quota to spread the checks over, there is one for this many votes.
_VOTES_PER_CHECK = 10


class CheckSchedule:
    """The practice and checks of one submission, which is to give `votes`."""

    def __init__(
        self,
        transaction: Transaction,
        voting: VotingSection,
        submission: VoterSubmission,
        pseudonym: str,
        votes: int,
    ) -> None:
        self._voting = voting
        any_set = voting.attention_checks or voting.known_answers or voting.practice
        self._given = tasks.checks_given(transaction, submission.rater) if any_set else {}
        # Each submission has its own attention checks. A known answer is no test the second time.
        suffix = f".{submission.number + 1}" if submission.number else ""
        check_ids = [f"attention-{number + 1}{suffix}" for number in range(voting.attention_checks)]
        check_ids += [key for key in _known(voting) if self._given.get(key) in (None, submission.number)]
        #: Each check's id, with the number of votes that come before it.
        self.checks: dict[str, int] = {}
        if check_ids:
            # Different for each person, so that nobody can pass on where the checks are.
            personal = random.Random(pseudonym + suffix)
            personal.shuffle(check_ids)
            span = votes if voting.votes_per_person else min(votes, _VOTES_PER_CHECK * len(check_ids))
            gap = span / len(check_ids)
            self.checks = {key: int((turn + personal.random()) * gap) for turn, key in enumerate(check_ids)}

    def next_practice(self) -> str | None:
        return next((key for key in _practice(self._voting) if key not in self._given), None)

    def next_check(self, votes: int) -> str | None:
        return next(
            (key for key, after in self.checks.items() if after <= votes and key not in self._given), None
        )


def practice(voting: VotingSection, practice_id: str, rng: np.random.Generator) -> Check:
    task = _practice(voting)[practice_id]
    return replace(
        _known_check(voting, practice_id, task, [], rng), kind="practice", explanation=task.explanation
    )


def make(
    config: Config,
    words: Words,
    check_id: str,
    item: dict[str, str | None],
    real_texts: list[str],
    rng: np.random.Generator,
) -> Check:
    """A check with as many texts as the real task that it borrows from."""
    known = _known(config.voting).get(check_id)
    if known:
        return _known_check(config.voting, check_id, known, real_texts[2:], rng)
    if config.voting.task == "likert":
        expected = str(rng.integers(1, 8))
        request = words("attention.score", score=expected)
    else:
        expected = str(rng.choice(CHOICES[config.voting.task]))
        request = words("attention.press", button=words(f"choice.{expected}"))
    if asked_criteria(config):  # they offer the same choices, but only the overall answer is marked
        request = words("attention.under", request=request, heading=words("page.overall"))
    text = words("attention.text", request=request)
    return Check(check_id, "attention", expected, item, [text] * len(real_texts))


def passed(task: Assignment) -> bool:
    check = task.check
    assert check is not None and task.answer is not None
    if task.kind != "likert":
        return task.answer == check.expected
    scores = task.answer.split(",")
    if check.kind == "attention":
        return set(scores) == {check.expected}
    a, b = (scores[place] for place in check.pair)
    return a > b if check.expected == "a" else b > a


def _known_check(
    voting: VotingSection, check_id: str, known: KnownAnswer, padding: list[str], rng: np.random.Generator
) -> Check:
    shown = known.model_dump(include=set(SHOWN))
    if voting.task == "label":
        expected, text = [("yes", known.better), ("no", known.worse)][rng.integers(2)]
        return Check(check_id, "known_answer", expected, shown, [text])
    texts = [known.better, known.worse, *padding]
    order = rng.permutation(len(texts)).tolist()
    better, worse = order.index(0), order.index(1)
    return Check(
        check_id,
        "known_answer",
        expected="a" if better < worse else "b",
        shown=shown,
        texts=[texts[place] for place in order],
        pair=(min(better, worse), max(better, worse)),
    )


def _known(voting: VotingSection) -> dict[str, KnownAnswer]:
    return {f"known-{_identity(known)}": known for known in voting.known_answers}


def _practice(voting: VotingSection) -> dict[str, Practice]:
    return {f"practice-{_identity(task)}": task for task in voting.practice}


def _identity(known: KnownAnswer) -> str:
    return fingerprint(known.model_dump(include={"question", "answer", "better", "worse"}))
