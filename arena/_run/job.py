"""What a run is made of. A task says which jobs it wants for an item; the engine does those not stored."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from arena._core.records import ANSWER_SCORES, ANSWERS, CRITIQUES, KEY_DEFAULTS, NO_CRITIQUE, REVISIONS, Table
from arena._folder import StudyFolder
from arena._models.call import Call, Endpoint
from arena._participants.case import Case, Text
from arena._participants.respondent import Respondent
from arena._prompts.blinding import about
from arena._prompts.template import item_variables

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Item:
    """An item as it is now. In a forecast, placeholders replace the texts that are not yet written."""

    row: Row  # the columns of the items table
    #: The texts of the active critics, by participant id, in the order of their names.
    critiques: Mapping[int, str]
    #: The critics whose critique a model has yet to attempt.
    awaited: Collection[int]
    #: The names of all active critics: those that are current and not retired.
    names: Mapping[int, str]
    #: The task's rows for this item: by key, the status and when it was stored.
    stored: Mapping[tuple[Any, ...], tuple[str, float | None]]
    #: The revisions that await a grade, by critic, reviser and repeat. Only for tasks that need them.
    revisions: Mapping[tuple[int, int, int], str] = field(default_factory=dict)
    #: Its known errors by id, and the truth scorer's grade and status. Only for tasks that need them.
    errors: Mapping[str, str] = field(default_factory=dict)
    grade: tuple[float | None, str] | None = None
    has_twin: bool = False
    #: Whether it stands in for a twin that is yet to be planted. It is counted, but has no job to do now.
    unplanted: bool = False
    _texts: dict[int, Text] = field(default_factory=dict, init=False)

    @property
    def id(self) -> str:
        return str(self.row["item_id"])

    @property
    def is_right(self) -> bool:
        """Whether the answer is known to be right."""
        known = self.row["answer_correct"]
        return bool(known) if known is not None else bool(self.grade and self.grade[0] == 1)

    @cached_property
    def variables(self) -> Mapping[str, Any]:
        return item_variables(self.row)

    def text(self, critic: int) -> Text:
        """The same object each time, so that a critique is blinded once."""
        if critic not in self._texts:
            self._texts[critic] = Text(self.critiques[critic], self.names[critic], about(self.variables))
        return self._texts[critic]

    def case(self, *critics: int) -> Case:
        return Case(self.variables, [self.text(critic) for critic in critics])


@dataclass(frozen=True)
class Job:
    """A case for a participant, and where its answer is stored."""

    respondent: Respondent
    case: Case
    #: For each of the case's criteria: its row's key (`repeat` is 0 unless given), and the columns that a
    #: failed row has too.
    rows: Sequence[Row]

    def calls(self) -> Sequence[Call]:
        return self.respondent.calls(self.case)


@dataclass(frozen=True)
class JobTally:
    """A task's jobs for one item, where most can be counted without making them."""

    #: The jobs that must be looked at one by one.
    begun: Iterable[Job]
    #: How many others have all their rows stored and good, and how many have no row.
    done: int = 0
    new: int = 0
    #: About that many of the new jobs, as a fair sample of them.
    some_new: Callable[[int], Sequence[Job]] = lambda most: ()


@dataclass(frozen=True)
class Need:
    """A kind of text that a task reads. The task follows those that write to `table`."""

    table: Table
    #: For a forecast: the item with each writer's placeholder where its text is missing, or the same item.
    fill: Callable[[StudyFolder, Item, Mapping["Task", str]], Item]


@dataclass(frozen=True, eq=False)
class Task:
    """The work of one critic, judge or scorer in one table. Each task runs at its own pace."""

    role: str  # "answerer", "critic", "judge", "scorer", "reader", "reviser", "grader" or "planter"
    name: str
    table: Table
    #: The participants whose rows it writes: the raters, in a table that has them.
    owners: Sequence[int]
    respondent: Respondent
    #: All jobs wanted for an item, stored or not. It is called again when the item gains a text.
    plan: Callable[[Item], Iterable[Job]]
    #: The texts that it reads, in the order in which they are written.
    needs: Sequence[Need] = ()
    #: Shown to the user before its jobs start.
    warnings: Sequence[str] = ()
    #: The jobs of `plan`, counted. For a task that may have thousands for one item.
    tally: Callable[[Item], JobTally] | None = None
    #: The statuses that no retry can change. They count as skipped, and leave no work undone.
    settled: Collection[str] = ("skipped",)

    @property
    def label(self) -> str:
        return f'{self.role} "{self.name}"'

    @property
    def endpoints(self) -> Sequence[Endpoint]:
        return self.respondent.endpoints

    def count(self, item: Item) -> JobTally:
        return self.tally(item) if self.tally else JobTally(self.plan(item))

    def follows(self, other: "Task") -> bool:
        return any(need.table is other.table for need in self.needs)

    def key(self, row: Row) -> tuple[Any, ...]:
        return tuple([row.get(column, KEY_DEFAULTS.get(column)) for column in self.table.key])


def is_reviewable(folder: StudyFolder, row: Row) -> bool:
    """Whether an item has the texts that critics and judges are shown."""
    return row["question"] is not None and (row["answer"] is not None or folder.config.compare == "answers")


def _fill_answer(folder: StudyFolder, item: Item, placeholders: Mapping[Task, str]) -> Item:
    if item.row["answer"] is not None or item.row["question"] is None:
        return item
    [(answerer, text)] = placeholders.items()
    return replace(item, row={**item.row, "answer": text, "answer_model": answerer.name})


def _fill_critiques(folder: StudyFolder, item: Item, placeholders: Mapping[Task, str]) -> Item:
    texts = {critic.owners[0]: text for critic, text in placeholders.items()} | dict(item.critiques)
    if len(texts) == len(item.critiques) or not is_reviewable(folder, item.row):
        return item
    in_order = {critic: texts[critic] for critic in item.names if critic in texts}
    return replace(item, critiques=in_order, awaited=())


def _fill_revisions(folder: StudyFolder, item: Item, placeholders: Mapping[Task, str]) -> Item:
    if not (item.critiques and is_reviewable(folder, item.row)):
        return item
    [(reviser, text)] = placeholders.items()
    critics = [
        critic for critic, name in item.names.items() if name == NO_CRITIQUE or critic in item.critiques
    ]
    texts = {(critic, reviser.owners[0], 0): text for critic in critics} | dict(item.revisions)
    return item if len(texts) == len(item.revisions) else replace(item, revisions=texts)


def _fill_grade(folder: StudyFolder, item: Item, placeholders: Mapping[Task, str]) -> Item:
    """An answer that the truth scorer has yet to grade is counted as right."""
    awaited = folder.config.truth and item.grade is None and item.row["answer_correct"] is None
    return replace(item, grade=(1, "ok")) if awaited else item


THE_GRADE = Need(ANSWER_SCORES, _fill_grade)
THE_ANSWER = Need(ANSWERS, _fill_answer)
THE_CRITIQUES = Need(CRITIQUES, _fill_critiques)
THE_REVISIONS = Need(REVISIONS, _fill_revisions)
