"""The `detection` table: does each critic catch wrong answers, and leave right ones alone?"""

import numpy as np
import pandas as pd

from arena._analysis.correctness.truth import JUDGED
from arena._analysis.evidence import Evidence
from arena._analysis.frames import from_frame
from arena._analysis.selection.labels import KNOWN_ANSWERS
from arena._core.records import JUDGEMENTS
from arena._core.text import counted, listed
from arena._stats.intervals import critical_z
from arena._stats.proportions import Estimate, difference, proportion

_COUNTS = f"""
    SELECT critic, count(says) FILTER (NOT correct) AS wrong,
           count(*) FILTER (says AND NOT correct) AS caught,
           count(says) FILTER (correct) AS "right", count(*) FILTER (says AND correct) AS accused,
           count(*) FILTER (says IS NULL) AS failed, count(says) FILTER (correct IS NULL) AS unknown,
           string_agg(DISTINCT reader, ', ' ORDER BY reader) AS reader
    FROM {JUDGED} LEFT JOIN {KNOWN_ANSWERS} USING (item_id) GROUP BY critic ORDER BY critic
"""
#: How many times the variance of each rate is that of as many separate items. A rate of 0 or 1 shows no
#: variance, so each cluster is then one case.
_DESIGN_EFFECTS = f"""
    SELECT critic, correct,
           greatest(1, coalesce(sum((said - rate * size) ** 2) / nullif(sum(size * rate * (1 - rate)), 0),
                                sum(size ** 2) / sum(size))) AS effect
    FROM (SELECT *, sum(said) OVER own / sum(size) OVER own AS rate
          FROM (SELECT critic, correct, count(*) AS size, count(*) FILTER (says) AS said
                FROM {JUDGED} JOIN {KNOWN_ANSWERS} USING (item_id) LEFT JOIN clusters USING (item_id)
                WHERE says IS NOT NULL GROUP BY critic, correct, coalesce(cluster, item_id))
          WINDOW own AS (PARTITION BY critic, correct))
    GROUP BY ALL
"""


def detection(evidence: Evidence) -> pd.DataFrame:
    """Best first by informedness. Not by F1, which a critic can win by accusing every answer."""
    if not evidence.observations.has(JUDGEMENTS):
        return from_frame(pd.DataFrame(), "detection")
    table = evidence.observations.frame(_COUNTS)
    z = critical_z(table["wrong"] + table["right"], evidence.options.anytime)
    effects = {
        (critic, correct): effect for critic, correct, effect in evidence.observations.rows(_DESIGN_EFFECTS)
    }

    def rate(count: str, total: str, *, correct: bool) -> Estimate:
        effect = np.array([effects.get((critic, correct), 1) for critic in table["critic"]])
        return proportion(table[count].to_numpy() / effect, table[total].to_numpy() / effect, z)

    recall, false_alarms = rate("caught", "wrong", correct=False), rate("accused", "right", correct=True)
    table["recall"], table["recall_low"], table["recall_high"] = recall
    table["false_alarm_rate"], table["false_alarm_low"], table["false_alarm_high"] = false_alarms
    table["informedness"], table["low"], table["high"] = difference(recall, false_alarms)
    if evidence.whole is evidence:
        _warn(evidence, table)
    table = table.sort_values(
        ["informedness", "recall", "false_alarm_rate", "critic"],
        ascending=[False, False, True, True],
        ignore_index=True,
    )
    return from_frame(table, "detection")


def _warn(evidence: Evidence, table: pd.DataFrame) -> None:
    wrong, right, unknown = (int(table[column].sum()) for column in ("wrong", "right", "unknown"))
    failures = [
        f"{row['critic']} has {row['failed']:,}"
        for row in table.sort_values("failed", ascending=False, kind="stable").to_dict("records")
        if row["failed"]
    ]
    if failures:
        evidence.warn(
            f'Some judgements failed: {listed(failures)}. They are left out, and never count as "no".'
        )
    if unknown and not wrong + right:
        evidence.warn(
            "No judged answer is known to be right or wrong, so detection cannot be measured. Give the items "
            "an answer_correct column, or name a scorer as `truth` in arena.toml."
        )
    elif unknown:
        evidence.warn(
            f"Detection leaves out {counted(unknown, 'judgement')} of answers not known to be right or wrong."
        )
    if wrong and not right:
        evidence.note(
            "Every judged answer is wrong, so false alarms cannot be measured, and a critic that accuses "
            "everything looks perfect. Add some right answers."
        )
    elif right and not wrong:
        evidence.note(
            "Every judged answer is right, so recall cannot be measured, and a critic that praises "
            "everything looks perfect. Add some wrong answers."
        )
    _warn_of_readers(evidence)


def _warn_of_readers(evidence: Evidence) -> None:
    query = f"SELECT DISTINCT reader FROM {JUDGED} WHERE says IS NOT NULL ORDER BY reader"
    readers = [name for (name,) in evidence.observations.rows(query)]
    everyone = evidence.observations.rows("SELECT DISTINCT reader FROM judgements ORDER BY reader")
    unused = [name for (name,) in everyone if name not in readers]
    if readers and unused:
        evidence.warn(f"Detection uses the judgements of {listed(readers)}, and none of {listed(unused)}.")
    if len(readers) > 1:
        evidence.warn(
            f"The judgements come from {listed(readers)}, which may read critiques differently. "
            "The `reader` column of the detection table says which were used for each critic."
        )
