"""Screens: all that reaches the browser. None names a critic, or shows whether a task is a check."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from arena._config.study import Config
from arena._core.markup import KEPT_TEXTS, to_html
from arena._core.records import fingerprint
from arena._prompts.blinding import MASK, blind
from arena._store.crowd import texts
from arena._store.crowd.tasks import Assignment, TaskCounts
from arena._store.database import Row, Transaction

Screen = dict[str, Any]

_ITEM_PARTS = ("context", "question", "answer", "reference")


def task_screen(transaction: Transaction, config: Config, task: Assignment, progress: TaskCounts) -> Screen:
    voting = config.voting
    if task.check:
        item, shown = task.check.shown, task.check.texts
    else:
        assert task.item_id is not None
        item = texts.item(transaction, task.item_id)
        shown = blinded(transaction, config, task.item_id, task.critics)
    if task.practice:
        position, total = progress.practised + 1, len(voting.practice)
    else:
        position, total = progress.answered + progress.checks_skipped + 1, progress.planned
    limit = None if task.practice else voting.skip_limit
    return {
        "screen": task.kind,
        "task": task.id,
        "practice": bool(task.practice),
        "position": position,
        "total": max(position, total),
        "skips_left": None if limit is None else limit - progress.skips,
        "question": item["question"],
        "context": item.get("context"),
        "answer": item["answer"] if config.compare == "critiques" else None,
        "reference": item.get("reference_answer") if voting.show_reference else None,
        "texts": shown,
        "criteria": [{"name": name, "question": question} for name, question in config.criteria.items()],
        "wording": wording(config),
        "undone": task.answer and {"answer": task.answer, "criteria": task.criteria},
        "comment": task.comment,
    }


def with_html(screen: Screen, config: Config) -> Screen:
    """The screen with its texts laid out too, if the study shows Markdown."""
    if config.voting.render == "plain" or "texts" not in screen:
        return screen
    item = {part: to_html(screen[part], "markdown") for part in _ITEM_PARTS if screen[part]}
    return screen | {"html": item | {"texts": [to_html(text, "markdown") for text in screen["texts"]]}}


def wording(config: Config) -> str:
    """Stands for the criteria's questions, so that a page which shows other ones is noticed."""
    return fingerprint(config.criteria) if config.criteria else ""


def blinded(transaction: Transaction, config: Config, item_id: str, critics: Sequence[int]) -> list[str]:
    return [
        _blind(text, name, config.compare) for text, name in texts.critiques(transaction, item_id, critics)
    ]


def prepare(config: Config, row: Row) -> None:
    """Blind and lay out a row of `texts.votable` ahead of need. The results are cached."""
    critique, name, *item = row
    for text in filter(None, [_blind(critique, name, config.compare), *item]):
        to_html(text, config.voting.render)


@lru_cache(maxsize=KEPT_TEXTS)
def _blind(text: str, name: str, compare: str) -> str:
    masked = blind(text, name)
    return masked.replace(MASK, "[model]") if compare == "answers" and masked != text else masked
