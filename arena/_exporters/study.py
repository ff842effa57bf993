"""A study's exports. Some hold comparisons, so this module also uses the analysis."""

import os
from collections.abc import Callable
from pathlib import Path

from arena._analysis.comparisons_table import comparisons_table
from arena._analysis.evidence import Evidence
from arena._analysis.options import Options
from arena._core.errors import ArenaError, UsageError, did_you_mean
from arena._core.observations import Observations
from arena._core.records import HUMANS, ITEMS, SHOWN_CRITIQUES, TEXT
from arena._core.text import counted, listed
from arena._exporters import files as export
from arena._exporters.formats import export_format
from arena._exporters.preferences import preferences
from arena._exporters.views import BATTLES
from arena._folder import StudyFolder
from arena._importers.containers.sheet import literal
from arena._prompts.template import item_variables, load_prompt
from arena._run.configured import study_observations

_DERIVED = ("battles", "preferences")
_CRITERIA = """SELECT 1 FROM verdicts WHERE criterion <> ''
               UNION ALL SELECT 1 FROM scores WHERE criterion <> '' LIMIT 1"""


def export_study(
    folder: StudyFolder,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    rater: str | None = None,
    warn: Callable[[str], object] = lambda _: None,
) -> list[Path]:
    """Write a snapshot of the study, and return the files written."""
    target = Path(path).expanduser()
    chosen = export_format(target, format)
    if rater is not None and chosen not in _DERIVED:
        raise UsageError("--rater goes with --format battles or preferences. Other exports hold everything.")
    with folder.copying_to(target):
        return _write(folder, target, chosen, rater, warn)


def _write(
    folder: StudyFolder, target: Path, chosen: str, rater: str | None, warn: Callable[[str], object]
) -> list[Path]:
    derived = chosen in _DERIVED
    observations = study_observations(folder, raw=not derived)
    if derived and observations.rows(_CRITERIA):
        warn("Only the overall question is exported. For the criteria too, export the tables.")
    if chosen == "battles":
        return export.write_table(observations, target, _battles(observations, rater, warn))
    if chosen == "preferences":
        return export.write_table(observations, target, _pairs(folder, observations, rater, warn))
    if chosen == "xlsx":
        return export.write_workbook(observations, target)
    if chosen == "duckdb":
        observations.db.register("compared", comparisons_table(Evidence(observations, Options())))
        names = ", ".join(f"CAST({n} AS TEXT) AS {n}" for n in ("rater", "item_id", "critic", "opponent"))
        return export.write_database(observations, target, f"SELECT {names}, outcome FROM compared")
    written = export.write_folder(observations, target, chosen)
    older = export.in_other_formats(target, chosen)
    if older:
        warn(
            f"{target} still holds an earlier export: {listed([path.name for path in older])}. Delete those "
            "files before you read or share the folder: they may hold votes that were since undone or erased."
        )
    return written


def _battles(observations: Observations, rater: str | None, warn: Callable[[str], object]) -> str:
    kinds = dict(observations.rows(f"SELECT DISTINCT judge, rater_kind FROM ({BATTLES})"))
    if rater is None:
        if len({HUMANS if kind == "human" else name for name, kind in kinds.items()}) > 1:
            warn("The file holds several raters, whom most tools pool. Keep one, or humans, with --rater.")
        return BATTLES
    known = [*kinds, *([HUMANS] if "human" in kinds.values() else [])]
    if rater not in known:
        raise UsageError(f'No rater "{rater}" has verdicts. {did_you_mean(rater, known)}')
    column, value = ("rater_kind", "human") if rater == HUMANS else ("judge", rater)
    return f"FROM ({BATTLES}) WHERE {column} = {literal(value)}"


def _pairs(
    folder: StudyFolder, observations: Observations, rater: str | None, warn: Callable[[str], object]
) -> str:
    preferred = preferences(Evidence(observations, Options()), rater)
    if preferred.empty:
        raise ArenaError("Every comparison is a tie, so no critique is preferred. Try another --rater.")
    observations.db.register("preferred", preferred)
    answering = folder.config.compare == "answers"
    prompt = load_prompt(folder.path, "answer" if answering else "critique")
    prompts = []
    for row in observations.rows("FROM items SEMI JOIN preferred USING (item_id) WHERE question IS NOT NULL"):
        item = dict(zip(ITEMS.columns, row, strict=True))
        # With no answer to review, as in AlpacaEval, the texts are replies to the question itself.
        text = prompt.render(item_variables(item)) if answering or item["answer"] else item["question"]
        prompts.append({"item_id": item["item_id"], "prompt": text})
    observations.stage("prompts", {"item_id": TEXT, "prompt": TEXT}, prompts)
    # Trainers apply a chat template to messages alone. A prompt for a base model is its own template.
    said = "{1}" if prompt.route == "text" else "[{{'role': '{0}', 'content': {1}}}]"
    query = f"""
        WITH shown AS ({SHOWN_CRITIQUES})
        SELECT {said.format("user", "prompt")} AS prompt, {said.format("assistant", "c.critique")} AS chosen,
               {said.format("assistant", "r.critique")} AS rejected, p.*
        FROM preferred p JOIN prompts ON prompts.item_id = p.item_id
        JOIN shown c ON c.item_id = p.item_id AND c.critic = chosen_critic
        JOIN shown r ON r.item_id = p.item_id AND r.critic = rejected_critic
        WHERE c.critique <> r.critique ORDER BY p.item_id, chosen_critic, rejected_critic"""
    [(usable,)] = observations.rows(f"SELECT count(*) FROM ({query})")
    if not usable:
        advice = "Import the texts first."
        raise ArenaError(f"No preference has its question and two different critiques. {advice}")
    if usable < len(preferred):
        warn(
            f"Left out {counted(len(preferred) - usable, 'preference')} whose texts are missing or the same."
        )
    return query
