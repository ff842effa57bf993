"""What the stored settings say of each rater."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena._analysis.evidence import Evidence

#: A subquery of rater, mode, model and metric. It parses the JSON once per rater, not per joined row.
RATER_SETTINGS = """(
    SELECT name AS rater, settings ->> 'mode' AS mode, settings ->> 'model' AS model,
           settings ->> 'metric' AS metric
    FROM participants WHERE role = 'rater'
)"""

#: Whether a row of scores is of a text that picks none of a question's options. That is no right answer.
PICKS_NOTHING = (
    f"(status = 'unreadable' AND rater IN (SELECT rater FROM {RATER_SETTINGS} WHERE metric = 'choice'))"
)
#: What a row of scores counts as. NULL is a failure.
COUNTED_SCORE = f"CASE WHEN status = 'ok' THEN score WHEN {PICKS_NOTHING} THEN 0 END"


def rater_settings(evidence: "Evidence") -> dict[str, dict[str, Any]]:
    """For the raters that have any."""
    query = "SELECT name, settings FROM participants WHERE role = 'rater' AND settings IS NOT NULL"
    return {name: json.loads(settings) for name, settings in evidence.observations.rows(query)}
