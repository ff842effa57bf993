"""What critics, judges and the rest have in common: how they are set up, and asked with no study."""

import asyncio
import inspect
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar, Self

from pydantic import ValidationError

from arena._config.models import ModelOrFunction
from arena._config.study import explain
from arena._core.errors import ArenaError, UsageError
from arena._models.backends import backend_for
from arena._models.call import LOCAL, Ask, Call, CallError, Endpoint, Request
from arena._models.faults import StopError
from arena._models.rate_limiter import shared_start
from arena._models.scheduler import CallScheduler
from arena._models.served.client import load_litellm
from arena._participants.case import Attempt, Case, Row, given_item
from arena._participants.event_loop import start
from arena._participants.model import PromptedModel, StudyContext

ModelOrCallable = str | Callable[..., object] | None


class Respondent:
    """A model or a function that answers one kind of question about an item.

    A kind defines `_set_up` and `answer`. A direct call, a run and a batch all go through `answer`, and
    differ only in the `ask` that they give it.
    """

    #: The section that holds its settings, and what a function in its place must take.
    _section: ClassVar[type[ModelOrFunction]]
    _arguments: ClassVar[tuple[str, ...]] = ("item",)

    #: A change in these makes a new version.
    settings: Row
    #: Stored beside the settings. A change in these makes none.
    notes: Row = MappingProxyType({})
    #: Its prompted model, if it has one.
    model: PromptedModel | None = None
    #: Whether all that `answer` reads is the text of its replies, which is stored.
    rereadable = False
    _scheduler: CallScheduler | None = None
    #: Whether its other calls wait until the first has shown that the key and the model are right.
    _try_one_first = True

    def __init__(self, model: ModelOrCallable = None, **keys: Any) -> None:
        label = type(self).__name__
        self.given = self.with_defaults(model, keys)
        self._set_up(self.section(*self.given, label), label, StudyContext())
        if not all(backend_for(endpoint.model).in_process for endpoint in self.endpoints):
            load_litellm()  # it takes seconds, in which no other call could be made

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} {self.settings.get('metric') or self.settings.get('model', 'function')}>"
        )

    @classmethod
    def in_study(cls, section: Any, label: str, study: StudyContext) -> Self:
        respondent = cls.__new__(cls)
        respondent._set_up(section, label, study)
        return respondent

    @classmethod
    def with_defaults(
        cls, model: Any, keys: Mapping[str, Any], *, answers_compete: bool = False
    ) -> tuple[ModelOrCallable, dict[str, Any]]:
        """What a user gave, with what an embedded model needs unless the keys say how it is asked."""
        keys = {key: value for key, value in keys.items() if value is not None}
        if model is None and callable(keys.get("function")):
            model = keys.pop("function")
        if not (callable(model) or isinstance(model, str | None)):
            raise UsageError(
                f"Give a model's name or a function, and not a {type(model).__name__}. "
                'Give other keys as keywords, such as api_base="...".'
            )
        if isinstance(keys.get("prompt"), os.PathLike):
            keys["prompt"] = os.fspath(keys["prompt"])
        if isinstance(model, str) and model.startswith(LOCAL):
            # A path is typed relative to the current folder, but arena.toml's are relative to the study.
            folder = Path(model.removeprefix(LOCAL))
            model = f"{LOCAL}{folder.resolve()}" if folder.is_dir() else model
            if keys.keys().isdisjoint({"mode", "prompt"}):
                keys = {**cls._embedded_keys(folder.resolve(), answers_compete), **keys}
        return model, keys

    @classmethod
    def section(cls, model: ModelOrCallable, keys: Mapping[str, Any], label: str) -> Any:
        try:
            if not callable(model):
                return cls._section.model_validate({**keys} if model is None else {"model": model, **keys})
            check_arguments(model, cls._arguments, label)
            return cls._section.of_function(model, keys)
        except ValidationError as error:
            raise UsageError(explain(label, error)) from None

    @property
    def endpoints(self) -> Sequence[Endpoint]:
        """Every model that it may ask. The first one's concurrency is the number of cases done at once."""
        return [self.model.endpoint] if self.model else []

    def calls(self, case: Case) -> Sequence[Call]:
        """The calls that `answer` is expected to make, for estimates. A follow-up is not among them."""
        return [self.model.call(case.item)] if self.model else []

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        """The values of a row for each of the case's criteria. `status` is "ok" unless given.

        `CallError` fails every row. `ArenaError` says that no other case can succeed either.
        """
        raise NotImplementedError

    def attempts(self, cases: Sequence[Case]) -> list[Attempt]:
        """For cases of one item, whose prompts begin alike."""
        prompts = []
        if len(cases) > 1 and self.caches:
            with suppress(CallError, ArenaError):  # the attempt itself will report it
                calls = [request for case in cases for _, request in self.calls(case)]
                prompts = [request.prompt for request in calls if isinstance(request, Request)]
        start = shared_start(prompts)
        return [Attempt(case, start) for case in cases]

    @property
    def caches(self) -> bool:
        """Whether its provider charges less for the start of a prompt that it has seen."""
        return any(backend_for(first.model).cache_minimum(first) for first in self.endpoints[:1])

    async def rows(self, cases: Sequence[Case]) -> list[Row]:
        """Ask about cases of one item now. Each gives its row's values, with its replies and their cost."""
        return await asyncio.wrap_future(start(self._rows(cases)))

    def _set_up(self, section: Any, label: str, study: StudyContext) -> None:
        raise NotImplementedError

    @staticmethod
    def _embedded_keys(folder: Path, answers_compete: bool) -> dict[str, str]:
        return {}

    @property
    def _needed_columns(self) -> list[str]:
        """Other columns that an item lacks are empty, but without these a result would mean nothing."""
        return sorted(self.model.prompt.variables & {"question", "answer"}) if self.model else []

    def _item(self, item: Any) -> Row:
        return given_item(item, self._needed_columns)

    async def _rows(self, cases: Sequence[Case]) -> list[Row]:
        scheduler = self._scheduler = self._scheduler or self._new_scheduler()
        attempts = self.attempts(cases)
        try:
            answers = await all_or_none([each.make(self.answer, scheduler.ask) for each in attempts])
        except StopError as reason:
            self._scheduler = None  # it takes no more calls, but the user may mend the key and try again
            raise ArenaError(f"{self.endpoints[0].model}: {reason}") from None
        return [{**rows[0], **attempt.spent()} for attempt, rows in zip(attempts, answers, strict=True)]

    def _new_scheduler(self) -> CallScheduler:
        for endpoint in self.endpoints:
            backend_for(endpoint.model).check(endpoint)
        return CallScheduler(
            self.endpoints, None, warnings.warn, lambda reason: None, try_one_first=self._try_one_first
        )


async def all_or_none(work: Sequence[Any]) -> list[Any]:
    """As `asyncio.gather`, but once one has raised, the others start no more calls."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def total_cost(rows: Sequence[Row]) -> float | None:
    """In dollars. None if a reply's price is unknown."""
    costs = [row.get("cost") for row in rows if "reply" in row]
    return None if None in costs else float(sum(cost or 0 for cost in costs))


def error_of(row: Row) -> str | None:
    return None if row["status"] == "ok" else row.get("error") or row["status"]


def check_arguments(function: Callable[..., object], arguments: Sequence[str], label: str) -> None:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        raise UsageError(f"{label}: the function must take ({', '.join(arguments)}).") from None
    except ValueError:  # a built-in may not say what it takes
        pass


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(f"A text to rate is a str, and not a {type(text).__name__}.")
    return text
