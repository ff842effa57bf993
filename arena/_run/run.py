"""A run: all missing answers, critiques, verdicts and scores."""

from functools import partial

from arena._core.errors import ArenaError, did_you_mean
from arena._core.records import PLANTINGS, POINTS
from arena._core.text import counted, listed
from arena._folder import CONFIG_FILE, StudyFolder
from arena._prompts.judge_modes import JUDGE_MODES
from arena._run.engine import perform
from arena._run.plan import Forecast, Plan
from arena._run.reread import recover
from arena._run.result import RunResult
from arena._run.tasks.study import study_tasks

_NONE_RIGHT = (
    "The planter has no answer to work on: it takes those that are known to be right and have no twin. "
    f"Import the items with `--set answer_correct=true`, or name a truth scorer in {CONFIG_FILE}."
)
_NONE_KNOWN = (
    "has nothing to match points to. Import known errors, or items with a reference_critique, an error_step "
    "or answer_correct, or add a [planter]."
)


def run(
    folder: StudyFolder,
    *,
    dry_run: bool = False,
    limit: int | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    progress: bool = True,
) -> RunResult:
    """With `progress`, progress and warnings go to standard error as they come."""
    build = partial(study_tasks, folder)
    check = partial(_check, folder, recover(folder, dry_run=dry_run))
    return perform(
        folder,
        build,
        dry_run=dry_run,
        limit=limit,
        max_cost=max_cost,
        progress=progress,
        check=check,
        batching="send" if batch else "collect",
    )


def _check(folder: StudyFolder, recovered: list[str], plan: Plan, forecast: Forecast) -> list[str]:
    if not plan.tasks:
        return [f"{CONFIG_FILE} names no critic, judge or scorer, so there is nothing to run."]
    if not forecast.items:
        raise ArenaError("The study has no items. Add some with `arena import FILE`.")
    warnings = [*recovered]
    if forecast.unanswered:
        advice = f"Import the answers, or add an [answerer] section with a model to {CONFIG_FILE}."
        if not any(counts.states for counts in forecast.job_counts):
            raise ArenaError(f"No item has an answer to review. {advice}")
        warnings.append(
            f"Left out, with no answer to review: {counted(forecast.unanswered, 'item')}. {advice}"
        )
    judged = zip(plan.tasks, forecast.job_counts, strict=True)
    for name in (task.name for task, counts in judged if task.role == "judge" and not counts.states):
        if folder.config.judges[name].only == "voted":
            warnings.append(
                f'The judge "{name}" has only = "voted", and no vote gives it a pair to judge yet.'
            )
    for task, counts in zip(plan.tasks, forecast.job_counts, strict=True):
        if task.table is PLANTINGS and not counts.states:
            warnings.append(_NONE_RIGHT)
        if task.table is POINTS and not counts.states and (forecast.coverage or folder.config.critics):
            warnings.append(f"The {task.label} {_NONE_KNOWN}")
    if any(JUDGE_MODES[judge.mode].compares_pairs for judge in folder.config.judges.values()):
        warnings += _check_pairs(folder, plan, forecast)
    return warnings


def _check_pairs(folder: StudyFolder, plan: Plan, forecast: Forecast) -> list[str]:
    writing = {task.name for task in plan.tasks if task.role == "critic"}
    names = sorted(writing | forecast.coverage.keys())
    baseline = folder.config.baseline
    if baseline is not None and baseline not in names:
        hint = did_you_mean(baseline, names)
        raise ArenaError(f'{CONFIG_FILE}, baseline: no critic "{baseline}" is active. {hint}')
    if len(names) < 2:
        return [
            f"Judges compare two critics, and the study has critiques by {listed(names) or 'none'}"
            f"{' alone' if names else ''}. Add a [critics.NAME] section, or import critiques."
        ]
    if not forecast.shared:
        raise ArenaError(
            f"No item is shared by two critics: {listed(names)} have critiques of different items, so a "
            "judge has nothing to compare. Import critiques of the same items, and check their item_id."
        )
    return []
