"""The tasks that tell whether a critique found the error: the planter's, and the readers'."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena._config.models import PlanterSection
from arena._core.records import CRITIQUES, JUDGEMENTS, PLANTINGS, POINTS
from arena._folder import StudyFolder
from arena._participants.model import StudyContext
from arena._participants.planter import Planter
from arena._participants.reader import FixedFormReader, JudgementReader, PointsReader, fixed_form
from arena._run.job import THE_ANSWER, THE_CRITIQUES, THE_GRADE, Item, Job, Task, is_reviewable
from arena._run.participant_ids import ParticipantIds
from arena._store.runs import errors, work

#: The reader of critiques that state their step in a fixed form, in a study that names no other.
_FIXED_FORM = "fixed-form"


def planting_task(
    folder: StudyFolder, ids: ParticipantIds, study: StudyContext, section: PlanterSection
) -> Task:
    planter = Planter.in_study(section, "planter", study)
    name, truth = section.model or str(section.function), folder.config.truth
    owner = ids.enrol("planter", name, planter)
    if truth:
        from arena._participants.scorer import Scorer

        planter.truth = Scorer.in_study(folder.config.scorers[truth], f"scorers.{truth}", study)

    def plan(item: Item) -> Iterator[Job]:
        # A twin is never replaced, even by another planter: critiques and votes are about it.
        planted_by_it = any(status == "ok" for status, _ in item.stored.values())
        if planted_by_it or (item.is_right and not item.has_twin and is_reviewable(folder, item.row)):
            yield Job(planter, item.case(), [{"item_id": item.id, "planter": owner}])

    return Task("planter", name, PLANTINGS, [owner], planter, plan, [THE_ANSWER, THE_GRADE])


def reading_task(folder: StudyFolder, ids: ParticipantIds, study: StudyContext, name: str) -> Task:
    section = folder.config.scorers[name]
    of_points = section.metric == "errors_found"
    reader = (PointsReader if of_points else JudgementReader).in_study(section, f"scorers.{name}", study)
    owner = ids.enrol("reader", name, reader)

    def judgements(item: Item) -> Iterator[Job]:
        for critic in item.critiques:
            yield Job(reader, item.case(critic), [{"item_id": item.id, "critic": critic, "reader": owner}])

    def points(item: Item) -> Iterator[Job]:
        """An answer of which nothing is known is not read: every true point about it would count as false."""
        stand_in = {} if item.errors or item.is_right else _stand_in(item)
        for job in judgements(item) if item.errors or stand_in or item.is_right else ():
            case = replace(job.case, errors=item.errors or stand_in)
            yield Job(reader, case, [{**job.rows[0], "stand_in": stand_in}])

    if of_points:
        return Task("reader", name, POINTS, [owner], reader, points, [THE_ANSWER, THE_CRITIQUES, THE_GRADE])
    return Task("reader", name, JUDGEMENTS, [owner], reader, judgements, [THE_ANSWER, THE_CRITIQUES])


def fixed_form_tasks(folder: StudyFolder, ids: ParticipantIds, others: Sequence[Task]) -> list[Task]:
    """One task if the study has steps and no `finds_error` reader, which would read a fixed form itself."""
    if any(task.table is JUDGEMENTS for task in others) or not work.has_steps(ids.transaction):
        return []
    reader = FixedFormReader()
    owner = ids.enrol("reader", _FIXED_FORM, reader)
    critics = {task.owners[0]: task.respondent.model for task in others if task.table is CRITIQUES}
    # For a critic that was asked for the form, a critique without it is a failure, and is counted as one.
    asked = {critic for critic, model in critics.items() if model and "[[STEP " in model.prompt.source}

    def plan(item: Item) -> Iterator[Job]:
        for critic in item.critiques:
            case = item.case(critic)
            if case.steps and (critic in asked or fixed_form(case)):
                yield Job(reader, case, [{"item_id": item.id, "critic": critic, "reader": owner}])

    needs = [THE_ANSWER, THE_CRITIQUES]
    return [Task("reader", _FIXED_FORM, JUDGEMENTS, [owner], reader, plan, needs, settled=["unreadable"])]


def _stand_in(item: Item) -> dict[str, str]:
    """The one known error of a wrong answer that has no list of them: its wrong step, or its reference."""
    step, reference = item.row["error_step"], item.row["reference_critique"]
    if reference:
        return {errors.REFERENCE: f"The fault that this critique describes: {reference}"}
    if not step:
        return {}
    steps = json.loads(item.row["steps"] or "[]")
    quoted = "".join(f": {text}" for text in steps[step - 1 : step])
    return {errors.STEP: f"Step {step} is the first that is wrong{quoted}"}
