"""The scorers' jobs: one for each critique, for each item's answer, or for each revision."""

from collections.abc import Callable, Iterator
from functools import partial

from arena._config.scorers import OF_THE_ITEM
from arena._core.played import IS_OWN_ITEM
from arena._core.records import ANSWER_SCORES, REVISION_SCORES, SCORES, UNNAMED_ANSWERER
from arena._folder import StudyFolder
from arena._participants.case import Case, Text
from arena._participants.model import StudyContext
from arena._participants.scorer import Scorer
from arena._run.job import THE_ANSWER, THE_CRITIQUES, THE_REVISIONS, Item, Job, Row, Task
from arena._run.participant_ids import ParticipantIds
from arena._scorers.self_grading import self_grading
from arena._store.runs import work

#: An item's cases, each with the key columns that say whose text it holds.
_Cases = Callable[[Item], Iterator[tuple[Row, Case]]]


def scoring_tasks(folder: StudyFolder, ids: ParticipantIds, study: StudyContext, name: str) -> Iterator[Task]:
    """One task, or one for each of the section's `models`. The truth scorer also grades revisions."""
    section = folder.config.scorers[name]
    sections = [section.model_copy(update={"models": [model]}) for model in sorted(section.models)]
    scorers = [Scorer.in_study(each, f"scorers.{name}", study) for each in sections or [section]]
    settings = scorers[0].settings
    if len(scorers) > 1:
        shared = {key: value for key, value in settings.items() if key not in scorers[0].made_of}
        settings = {**shared, "models": [scorer.made_of for scorer in scorers]}
    rater = ids.register("rater", name, settings, "scorer", notes=scorers[0].notes)
    fixed = {"rater": rater, "higher_is_better": int(section.rises)}
    # In a study of answers, the contestants' texts are the answers.
    of_contestants = not section.scores_answers or (
        study.answers_compete and section.metric not in OF_THE_ITEM
    )
    table = SCORES if of_contestants else ANSWER_SCORES
    needs = [THE_ANSWER, THE_CRITIQUES] if of_contestants else [THE_ANSWER]
    # The same text would be read the same way again.
    settled = ("skipped", "unreadable") if section.metric == "choice" else ("skipped",)

    for scorer in scorers:
        if section.metric == "choice_logprob":
            cases, authors = _no_text(_answerer(ids, scorer.made_of["model"])), {}
        elif of_contestants:
            cases, authors = _critiques, {critic: critic for critic in ids.current("critic")}
            authors |= {critic: its.model or critic for critic, its in folder.config.critics.items()}
        else:
            authors = {model: model for model in _answer_models(folder, ids)}
            cases = _answers(folder, ids, {model: _answerer(ids, model) for model in authors})
        plan, warnings = partial(_plan, scorer, cases, fixed), self_grading(name, settings, authors)
        yield Task("scorer", name, table, [rater], scorer, plan, needs, warnings, settled=settled)
        if name == folder.config.truth:
            scorer.is_truth = True
            scorer.check_truth(work.other_than_0_or_1(ids.transaction, rater))
            if folder.config.reviser or ids.current("reviser"):
                plan, after = (
                    partial(_plan, scorer, _revisions, fixed),
                    [THE_ANSWER, THE_CRITIQUES, THE_REVISIONS],
                )
                yield Task("grader", name, REVISION_SCORES, [rater], scorer, plan, after, settled=settled)


def _plan(scorer: Scorer, cases: _Cases, fixed: Row, item: Item) -> Iterator[Job]:
    return (Job(scorer, case, [{"item_id": item.id, **whose, **fixed}]) for whose, case in cases(item))


def _critiques(item: Item) -> Iterator[tuple[Row, Case]]:
    return (({"critic": critic}, item.case(critic)) for critic in item.critiques)


def _answers(folder: StudyFolder, ids: ParticipantIds, answerers: dict[str, int]) -> _Cases:
    # An answer belongs to the version that wrote it, even after [answerer] has changed.
    query = "SELECT item_id, answerer FROM answers WHERE status = 'ok'"
    written: dict[str, int] = dict(ids.transaction.rows(query))

    def cases(item: Item) -> Iterator[tuple[Row, Case]]:
        answerer = written.get(item.id) or answerers.get(item.row["answer_model"] or UNNAMED_ANSWERER)
        awaited = item.row["answer"] is None and folder.config.answerer
        # An item imported during the run may name a model with no id yet. A twin is nobody's answer.
        if answerer and not awaited and not item.row["planted_from"]:
            yield {"answerer": answerer}, Case(item.variables, [Text(item.row["answer"] or "", None)])

    return cases


def _revisions(item: Item) -> Iterator[tuple[Row, Case]]:
    for (critic, reviser, repeat), text in item.revisions.items():
        # A revision takes the answer's place, also for a prompt or a function that reads that column.
        case = Case({**item.variables, "answer": text}, [Text(text, None)])
        yield {"critic": critic, "reviser": reviser, "repeat": repeat}, case


def _no_text(answerer: int) -> _Cases:
    return lambda item: iter([({"answerer": answerer}, Case(item.variables, [Text("", None)]))])


def _answer_models(folder: StudyFolder, ids: ParticipantIds) -> list[str]:
    answerer = folder.config.answerer
    where = f"{IS_OWN_ITEM} AND answer IS NOT NULL" if answerer else IS_OWN_ITEM
    stored = ids.transaction.rows(
        f"SELECT DISTINCT answer_model FROM items WHERE planted_from IS NULL AND {where}"
    )
    names = {name or UNNAMED_ANSWERER for (name,) in stored}
    return sorted(names | {answerer.model} if answerer else names)


def _answerer(ids: ParticipantIds, name: str) -> int:
    return ids.current("answerer").get(name) or ids.register("answerer", name)
