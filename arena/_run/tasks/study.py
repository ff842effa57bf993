"""The tasks that a study's arena.toml asks for: who is asked about what, and where the answer goes."""

from collections.abc import Iterator

from arena._config.models import AnswererSection, ReviserSection
from arena._config.scorers import READERS
from arena._core.errors import ArenaError, did_you_mean
from arena._core.records import ANSWERS, CRITIQUES, NO_CRITIQUE, REVISIONS
from arena._folder import CONFIG_FILE, StudyFolder
from arena._participants.critic import Answerer, Critic, Reviser
from arena._participants.model import StudyContext
from arena._run.job import THE_ANSWER, THE_CRITIQUES, Item, Job, Task, is_reviewable
from arena._run.participant_ids import ParticipantIds
from arena._run.tasks.errors import fixed_form_tasks, planting_task, reading_task
from arena._run.tasks.judging import judging_task

_NOT_GRADED = (
    f'{CONFIG_FILE} has a [reviser] but no truth = "NAME", so the revisions are not graded. '
    "Name a yes-or-no scorer of answers as the truth."
)


def study_tasks(folder: StudyFolder, ids: ParticipantIds) -> list[Task]:
    config, study = folder.config, ids.context(folder)
    tasks = [_answering_task(ids, study, config.answerer)] if config.answerer else []
    if config.planter:
        tasks.append(planting_task(folder, ids, study, config.planter))
    tasks += [_critic_task(folder, ids, study, name) for name in config.critics if name not in config.retired]
    criteria = ids.criteria(config.criteria)
    tasks += [judging_task(folder, ids, study, name, criteria) for name in config.judges]
    if config.reviser:
        tasks.append(_revising_task(folder, ids, study, config.reviser))
    for name, section in config.scorers.items():
        if section.metric in READERS:
            tasks.append(reading_task(folder, ids, study, name))
        else:
            from arena._run.tasks.scoring import scoring_tasks  # the metrics load NumPy

            tasks += scoring_tasks(folder, ids, study, name)
    tasks += fixed_form_tasks(folder, ids, tasks)
    known = ids.current("critic").keys() | config.critics.keys()
    for name in config.retired:
        if name not in known:
            hint = did_you_mean(name, known)
            raise ArenaError(f'{CONFIG_FILE}, retired: there is no critic "{name}". {hint}')
    return tasks


def _answering_task(ids: ParticipantIds, study: StudyContext, section: AnswererSection) -> Task:
    answerer = Answerer.in_study(section, "answerer", study)
    owner = ids.enrol("answerer", section.model, answerer)

    def plan(item: Item) -> Iterator[Job]:
        # An answer is never replaced: critiques and votes are about it.
        written_by_it = any(status == "ok" for status, _ in item.stored.values())
        if item.row["question"] is not None and (item.row["answer"] is None or written_by_it):
            yield Job(answerer, item.case(), [{"item_id": item.id, "answerer": owner}])

    return Task("answerer", section.model, ANSWERS, [owner], answerer, plan)


def _critic_task(folder: StudyFolder, ids: ParticipantIds, study: StudyContext, name: str) -> Task:
    critic = Critic.in_study(folder.config.critics[name], f"critics.{name}", study)
    owner = ids.enrol("critic", name, critic)

    def plan(item: Item) -> Iterator[Job]:
        if is_reviewable(folder, item.row):
            yield Job(critic, item.case(), [{"item_id": item.id, "critic": owner}])

    return Task("critic", name, CRITIQUES, [owner], critic, plan, [THE_ANSWER])


def _revising_task(
    folder: StudyFolder, ids: ParticipantIds, study: StudyContext, section: ReviserSection
) -> Task:
    """Each answer is revised once for each critique, and once with none as the control."""
    reviser = Reviser.in_study(section, "reviser", study)
    owner = ids.enrol("reviser", section.model, reviser)
    control = ids.current("critic").get(NO_CRITIQUE) or ids.register("critic", NO_CRITIQUE)

    def plan(item: Item) -> Iterator[Job]:
        if is_reviewable(folder, item.row) and item.critiques:
            for critic in dict.fromkeys([control, *item.critiques]):
                case = item.case() if critic == control else item.case(critic)
                yield Job(reviser, case, [{"item_id": item.id, "critic": critic, "reviser": owner}])

    needs, warnings = [THE_ANSWER, THE_CRITIQUES], [] if folder.config.truth else [_NOT_GRADED]
    return Task("reviser", section.model, REVISIONS, [owner], reviser, plan, needs, warnings)
