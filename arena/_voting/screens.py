"""Screens: all that reaches the browser. None names a critic, or shows whether a task is a check."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from arena._config.study import Config
from arena._core.markup import KEPT_TEXTS, direction, is_simple, to_html
from arena._core.records import fingerprint
from arena._prompts.blinding import MASK, about, blind
from arena._store.crowd import texts
from arena._store.crowd.tasks import Assignment, TaskCounts
from arena._store.database import Row, Transaction
from arena._voting.words import Words

Screen = dict[str, Any]
Item = Mapping[str, str | None]

_ITEM_PARTS = ("context", "question", "answer", "reference")


def task_screen(
    transaction: Transaction, config: Config, words: Words, task: Assignment, progress: TaskCounts
) -> Screen:
    voting = config.voting
    if task.check:
        item, shown = task.check.shown, task.check.texts
    else:
        assert task.item_id is not None
        item = texts.item(transaction, task.item_id)
        shown = shown_texts(transaction, words, item, task.item_id, task.critics)
    if task.practice:
        position, total = progress.practised + 1, len(voting.practice)
    else:
        position, total = progress.answered + progress.checks_skipped + 1, progress.planned
    reviewed = config.compare == "critiques" and (voting.task, voting.label) != ("label", "answer")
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
        "answer": _answer(words, item) if reviewed else None,
        "reference": item.get("reference_answer") if voting.show_reference else None,
        "texts": shown,
        "criteria": [
            {"name": name, "question": question} for name, question in asked_criteria(config).items()
        ],
        "wording": wording(config),
        "undone": task.answer and {"answer": task.answer, "criteria": task.criteria},
        "comment": task.comment,
    }


def with_html(screen: Screen, config: Config) -> Screen:
    """The screen with its texts laid out as `html`, and as `exact` where bare text would read wrongly."""
    if "feedback" in screen:
        screen = screen | {"feedback": screen["feedback"] | {"html": to_html(screen["feedback"]["why"])}}
    if "texts" not in screen:
        return screen

    def each_text(show: Callable[[str], str | None]) -> Screen:
        item = {part: show(screen[part]) for part in _ITEM_PARTS if screen[part]}
        return item | {"texts": [show(text) for text in screen["texts"]]}

    screen = screen | {
        "exact": each_text(lambda text: None if is_simple(text) else to_html(text)),
        "criteria": [each | {"direction": direction(each["question"])} for each in screen["criteria"]],
    }
    if config.voting.render == "markdown":
        screen["html"] = each_text(lambda text: to_html(text, "markdown"))
    return screen


def longest_text(screen: Screen) -> int:
    shown = [*screen.get("texts", ()), *(screen.get(part) or "" for part in _ITEM_PARTS)]
    return max(map(len, shown))


def asked_criteria(config: Config) -> Mapping[str, str]:
    """A label answers one question alone."""
    return {} if config.voting.task == "label" else config.criteria


def wording(config: Config) -> str:
    """Stands for the questions that the study has set, so that a page which shows other ones is noticed."""
    questions = {**asked_criteria(config), **({"": config.voting.question} if config.voting.question else {})}
    return fingerprint(questions) if questions else ""


def shown_texts(
    transaction: Transaction, words: Words, item: Item, item_id: str, critics: Sequence[int]
) -> list[str]:
    """The critics' texts, blinded. A task with no critic is about the item's own answer."""
    written = texts.critiques(transaction, item_id, critics)
    return [blinded(words, item, *each) for each in written] if critics else [_answer(words, item) or ""]


def blinded(words: Words, item: Item, text: str, author: str) -> str:
    return _blind(text, author, about(item), words("texts.masked_name"))


def prepare(config: Config, words: Words, row: Row) -> None:
    """Blind and lay out a row of `texts.votable` ahead of need. The results are cached."""
    critique, name, *columns = row
    item = dict(zip(texts.SHOWN, columns, strict=True))
    shown = [blinded(words, item, critique, name), item["question"], item["context"], _answer(words, item)]
    for text in filter(None, shown):
        to_html(text, config.voting.render)


def _answer(words: Words, item: Item) -> str | None:
    """Steps have the numbers that critics and judges saw."""
    steps = enumerate(json.loads(item.get("steps") or "[]"), 1)
    return (
        "\n\n".join(words("item.step", number=number, text=text) for number, text in steps) or item["answer"]
    )


@lru_cache(maxsize=KEPT_TEXTS)
def _blind(text: str, author: str, item_texts: str, mask: str) -> str:
    masked = blind(text, author, item_texts)
    return text if masked == text else masked.replace(MASK, mask)
