"""The `annotators` table: whose votes can be trusted. Unlike the other tables, it has excluded people too."""

import numpy as np
import pandas as pd

from arena._analysis.agreement.people import human_alpha
from arena._analysis.comparisons import Comparisons
from arena._analysis.crowd.influence import without
from arena._analysis.crowd.standouts import flags
from arena._analysis.evidence import INATTENTIVE, Evidence
from arena._analysis.frames import from_frame, joined
from arena._analysis.judged_pairs import JudgedPairs, outcomes, read_judged_pairs
from arena._core.observations import Observations
from arena._core.text import counted, listed
from arena._stats.agreement import label_index
from arena._stats.arrays import BoolArray, FloatArray, IntArray, ratio

#: A row for each vote, which is a verdict or the scores of one item.
VOTES = """(
    SELECT rater, seconds, winner IN ('tie', 'both_bad') AS tied FROM verdicts WHERE status = 'ok'
    UNION ALL
    SELECT rater, max(seconds), false FROM scores WHERE status = 'ok' GROUP BY rater, item_id, repeat
    UNION ALL
    SELECT rater, max(seconds), false FROM answer_scores WHERE status = 'ok' GROUP BY rater, item_id, repeat
)"""

_PEOPLE = f"""
    WITH voted AS (
        SELECT rater, count(*) AS votes, median(seconds) AS median_seconds, count(*) FILTER (tied) AS ties
        FROM {VOTES} SEMI JOIN rater_codes USING (rater) GROUP BY rater
    ), checked AS (
        SELECT rater, count(*) AS checks, sum(passed) AS passed,
               count(*) FILTER (check_kind = 'attention' AND passed = 0) AS attention_failed
        FROM checks GROUP BY rater
    )
    SELECT rater, coalesce(votes, 0) AS votes, median_seconds, coalesce(ties, 0) AS ties,
           coalesce(attention_failed, 0) AS attention_failed,
           coalesce(checks, 0) AS checks, coalesce(passed, 0) AS checks_passed, excluded
    FROM rater_codes LEFT JOIN voted USING (rater) LEFT JOIN checked USING (rater) ORDER BY code
"""


def annotators(evidence: Evidence) -> pd.DataFrame:
    """Someone with no vote and no check has no row. `human_alpha` is that of all the counted people."""
    everyone = evidence.observations.branch()
    # This temporary table shadows the usual `rater_codes`, which lacks excluded people.
    everyone.db.execute(
        "CREATE TEMP TABLE rater_codes AS SELECT name AS rater, kind, "
        f"coalesce(excluded, 0) = 1 OR name IN {INATTENTIVE} AS excluded, "
        "row_number() OVER (ORDER BY name) - 1 AS code FROM participants WHERE kind = 'human'"
    )
    people = everyone.frame(_PEOPLE)
    if people.empty:
        return joined([], "annotators")
    pairs = read_judged_pairs(everyone, strict=False)
    included = ~people["excluded"].to_numpy()
    first, second = (np.bincount(pairs.rater, side, len(people)) for side in (pairs.first, pairs.second))
    people["first"], people["second"] = first, second
    people["first_position_rate"] = ratio(first, first + second)
    people["agreement_with_others"], people["shared"] = _agreement(everyone, pairs, included)
    people["human_alpha"] = human_alpha(evidence)
    people = people[people["votes"] + people["checks"] > 0]
    people = people.assign(flags=np.array(flags(people), dtype=object))
    warning = standouts_warning(evidence, people)
    if warning:
        evidence.warn(warning)
    return from_frame(people.reset_index(drop=True), "annotators")


def standouts_warning(evidence: Evidence, people: pd.DataFrame) -> str | None:
    """Who in the `annotators` table stands out, and what changes without them."""
    marked = _marked(people)
    if not marked:
        return None
    reasons = listed([f"{name} ({why})" for name, why in marked.items()], 5)
    return (
        f"{counted(len(marked), 'person stands', 'people stand')} out: {reasons}. Without them, "
        f"{without(evidence, list(marked)).sentence}. Their votes count until you exclude them."
    )


def standing_out(evidence: Evidence) -> dict[str, str]:
    """The flags of each person whose votes count."""
    return _marked(evidence.once(annotators))


def _marked(people: pd.DataFrame) -> dict[str, str]:
    rows = people[people["flags"].notna() & ~people["excluded"] & (people["votes"] > 0)]
    return dict(zip(rows["rater"], rows["flags"], strict=True))


def _agreement(
    everyone: Observations, pairs: JudgedPairs, included: BoolArray
) -> tuple[FloatArray, IntArray]:
    """For each person, the mean share of the other counted people who gave a comparison the same label."""
    person, key, outcome, _ = outcomes(everyone, pairs)
    comparison = np.unique(key, return_inverse=True)[1]
    choice = 3 * comparison + label_index(Comparisons.from_keys(key, outcome).label)
    own = included[person]
    others = np.bincount(comparison, own)[comparison] - own
    alike = np.bincount(choice, own)[choice] - own
    shared = np.bincount(person[others > 0], minlength=len(included))
    agreed = np.bincount(person, alike / np.maximum(others, 1), minlength=len(included))
    return ratio(agreed, shared), shared
