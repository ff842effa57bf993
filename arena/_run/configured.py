"""A study as its arena.toml sets it now, whatever the last run used. Nothing is written."""

import json
from collections.abc import Mapping
from dataclasses import replace

from arena._core.errors import ArenaError
from arena._core.observations import Observations
from arena._folder import CONFIG_FILE, StudyFolder
from arena._run.participant_ids import ParticipantIds
from arena._run.tasks.study import study_tasks
from arena._store.criteria import moves
from arena._store.participants import Participant
from arena._store.snapshot import copy_study


def study_observations(folder: StudyFolder, raw: bool = False) -> Observations:
    """Every observation. A plain name means the version that arena.toml names, and no other."""
    warnings = []
    with folder.database.read() as reading:
        participant_ids = ParticipantIds(reading, writing=False)
        try:
            study_tasks(folder, participant_ids)
        except ArenaError as error:  # what is stored can be read without the prompts
            warnings.append(
                f"Some names may mean the settings of the last run, not of {CONFIG_FILE}: {error}"
            )
        everyone = participant_ids.everyone()
        if folder.config.truth:
            everyone = [_marked(participant, folder.config.truth) for participant in everyone]
        metrics = {name: scorer.metric for name, scorer in folder.config.scorers.items()}
        everyone = [_marked_reader(participant, metrics) for participant in everyone]
        observations = copy_study(reading, everyone, moves(reading, folder.config.criteria), raw=raw)
    observations.attention_failures = folder.config.voting.attention_failures
    in_use = {(participant.role, participant.name) for participant in everyone if participant.current}
    for old in dict.fromkeys(participant_ids.replaced):
        if (old.role, old.name) not in in_use and old.role not in ("answerer", "planter"):
            warnings.append(
                f'{CONFIG_FILE} gives "{old.name}" settings that have not been run'
                f"{participant_ids.what_changed(old)}. "
                f'Its earlier results are shown as "{replace(old, current=False).shown_name}".'
            )
    observations.warnings += warnings
    return observations


def _marked(participant: Participant, truth: str) -> Participant:
    """With `"truth": true` in its settings if it is the truth scorer, and without if it is not."""
    if participant.role != "rater" or participant.settings is None:
        return participant
    settings = json.loads(participant.settings)
    settings.pop("truth", None)
    if participant.shown_name == truth:
        settings["truth"] = True
    return replace(participant, settings=json.dumps(settings, sort_keys=True))


def _marked_reader(participant: Participant, metrics: Mapping[str, str | None]) -> Participant:
    """With `"replaced": true` in its settings if arena.toml names only other readers of its kind."""
    if participant.role != "reader" or participant.settings is None:
        return participant
    settings = json.loads(participant.settings)
    readers = [name for name, metric in metrics.items() if metric == settings.get("metric", "finds_error")]
    if not readers:
        return participant
    settings.pop("replaced", None)
    if participant.name not in readers:
        settings["replaced"] = True
    return replace(participant, settings=json.dumps(settings, sort_keys=True))
