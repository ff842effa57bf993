"""What a participant is asked about, and one attempt at it with what that cost."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from arena._core.errors import UsageError
from arena._core.limits import CELL_CHARACTERS
from arena._core.records import ITEMS, OVERALL
from arena._models.call import AnyRequest, Ask, CallError, Endpoint, Reply, Request
from arena._models.scheduler import CallUsage
from arena._prompts.blinding import blind
from arena._prompts.template import ITEM_VARIABLES, item_variables

Row = Mapping[str, Any]
Send = Callable[[CallUsage, Endpoint, AnyRequest], Awaitable[Reply]]

_LONGEST_ERROR = 2000
#: Columns whose text is not their value.
_PARSED = {"steps", "answer_correct"}


@dataclass(frozen=True)
class Text:
    """A critique, or another text to rate."""

    text: str
    #: "" if it is unknown. None for a text that is to be shown exactly as it is.
    author: str | None = ""
    #: The item's own texts. A name that occurs in them is not masked.
    about: str = ""

    @cached_property
    def blinded(self) -> str:
        return self.text if self.author is None else blind(self.text, self.author, self.about)


@dataclass(frozen=True)
class Case:
    """An item, and the texts to show with it. It is cheap to make: prompts are filled in when asked."""

    item: Row  # as `item_variables` gives it
    texts: Sequence[Text] = ()  # in the order shown
    #: The questions that one call answers, each with a row of its own. Only a judge has several.
    criteria: Sequence[str] = (OVERALL,)
    #: Those of them that have an answer already, and are not asked again.
    answered: Collection[str] = ()
    #: The answer's known errors, by id. Only the reader that matches points to them is given these.
    errors: Mapping[str, str] | None = None

    @property
    def steps(self) -> list[str]:
        """Empty if the answer has none. A column of that name may also hold something else."""
        steps = self.item.get("steps")
        return steps if isinstance(steps, list) and self.item["answer"].startswith("Step 1: ") else []

    @property
    def asked(self) -> list[str]:
        """The criteria that the prompt must add to its own, overall question."""
        return [name for name in self.criteria if name != OVERALL and name not in self.answered]


@dataclass(frozen=True)
class Attempt:
    case: Case
    #: The text with which the prompts of all the item's cases begin, if the provider can cache it.
    shared_start: str = ""
    usage: CallUsage = field(default_factory=CallUsage)

    async def make(self, answer: Callable[[Case, Ask], Awaitable[Sequence[Row]]], send: Send) -> list[Row]:
        """A row for each criterion. Raises `Postponed`, or `StopError` or `ArenaError` if none can follow."""
        asking: set[asyncio.Task[Any] | None] = set()

        async def ask(endpoint: Endpoint, request: AnyRequest) -> Reply:
            if isinstance(request, Request) and request.prompt.startswith(self.shared_start):
                request = replace(request, shared=len(self.shared_start))
            caller = asyncio.current_task()
            asking.add(caller)
            try:
                return await send(self.usage, endpoint, request)
            finally:
                asking.discard(caller)

        try:
            return [self._row(values) for values in await answer(self.case, ask)]
        except Exception as error:
            # When one of several calls fails the others go on, and they are paid for too.
            others = [caller for caller in asking if caller]
            if others:
                await asyncio.wait(others)
            if not isinstance(error, CallError):
                raise
            return self.failed(error)

    def failed(self, error: CallError) -> list[Row]:
        failure = {"status": error.status, "error": str(error)[:_LONGEST_ERROR]}
        return [self._row(failure)] * len(self.case.criteria)

    def spent(self) -> Row:
        """The columns that go on one of the rows only, so that sums over rows are right."""
        if not self.usage.attempts:
            return {}
        spent: dict[str, Any] = {"attempts": self.usage.attempts, "seconds": self.usage.seconds}
        for column in ("prompt_tokens", "completion_tokens", "cost"):
            values = [getattr(reply, column) for reply in self.usage.replies]
            known = [value for value in values if value is not None]
            whole = column != "cost" or len(known) == len(values)
            spent[column] = sum(known) if known and whole else None
        return spent

    def _row(self, values: Row) -> Row:
        row = {"status": "ok", "created_at": time.time(), **self._replies(), **values}
        longest = max(len(value) for value in row.values() if isinstance(value, str))
        if longest > CELL_CHARACTERS:  # stored, it would make an export that cannot be imported
            error = f"The text has {longest:,} characters, and the limit is {CELL_CHARACTERS:,}."
            return {"status": "error", "created_at": row["created_at"], "error": error}
        return row

    def _replies(self) -> Row:
        """Several replies, such as one and its follow-up, are stored as JSON lists."""
        texts, sent = (
            [reply.text for reply in self.usage.replies],
            [reply.sent for reply in self.usage.replies],
        )
        if not texts:
            return {}
        if self.case.asked:  # a reply is read in the light of what was asked
            sent[0] = {**sent[0], "criteria": self.case.asked}
        if self.case.errors is not None:
            sent[0] = {**sent[0], "errors": list(self.case.errors)}
        if len(texts) == 1:
            return {"reply": texts[0], "sent": json.dumps(sent[0], sort_keys=True)}
        return {"reply": json.dumps(texts, ensure_ascii=False), "sent": json.dumps(sent, sort_keys=True)}


def stored_replies(row: Row) -> list[Reply]:
    """The replies from which a stored row was read, as far as they were kept."""
    sent = json.loads(row["sent"] or "{}")
    if isinstance(sent, list):
        return [Reply(text, "stop", its) for text, its in zip(json.loads(row["reply"]), sent, strict=True)]
    return [Reply(row["reply"], "stop", sent)]


def given_item(item: Any, needed: Collection[str] = ()) -> Row:
    """The variables of an item that a user gave: a dict, a row of a DataFrame, or what a function gets."""
    if hasattr(item, "keys"):
        columns = dict(item)
    elif hasattr(item, "_asdict") or hasattr(item, "__dict__"):
        columns = item._asdict() if hasattr(item, "_asdict") else vars(item)
    else:
        example = '{"question": "...", "answer": "..."}'
        raise UsageError(f"An item is a dict of columns, such as {example}, and not a {type(item).__name__}.")
    present = {str(name): _plain(value) for name, value in columns.items() if not _is_missing(value)}
    row = {name: present.pop(name) for name in ITEMS.columns if name in present}
    if any(not isinstance(row.get(name, ""), str) for name in ITEM_VARIABLES) or row.keys() & _PARSED:
        _read_as_imported(row, present)
    for name in needed:
        if name not in row and not (name == "answer" and "steps" in row):
            raise UsageError(f'The item has no "{name}", which the prompt shows. Give it that column.')
    if "metadata" in row:
        present["metadata"] = row.pop("metadata")
    return {**present, **item_variables(row)}


def _read_as_imported(row: dict[str, Any], metadata: dict[str, Any]) -> None:
    """Turn messages, lists and words for yes and no into what an import would store."""
    from arena._importers.conversations import NotText, last_reply, messages, transcript
    from arena._importers.tables.cells import nested
    from arena._importers.tables.vocabulary import FLAGS, key

    for name in row.keys() & ITEM_VARIABLES:
        try:
            said = messages(row[name])
        except NotText as error:
            raise UsageError(f'In the item\'s "{name}", {error}') from None
        if said:
            row[name] = transcript(said) if name in ("question", "context") else last_reply(said)
        elif name.startswith("reference_") and isinstance(row[name], list):
            metadata[f"{name}s"], row[name] = row[name], next(iter(row[name]), "")
        row[name] = str(row[name])
    if "steps" in row:
        steps = nested(row["steps"]) if isinstance(row["steps"], str) else row["steps"]
        if isinstance(steps, list):
            row["steps"] = json.dumps([str(step) for step in steps])
        else:  # such as a number of steps
            metadata["steps"] = row.pop("steps")
    if said_correct := str(row.pop("answer_correct", "")).strip():
        if key(said_correct) not in FLAGS:
            raise UsageError(f'The item\'s answer_correct is "{said_correct}". Use true or false.')
        row["answer_correct"] = int(FLAGS[key(said_correct)])


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value  # from NumPy


def _is_missing(value: Any) -> bool:
    """None, or one of pandas' ways to say so."""
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
