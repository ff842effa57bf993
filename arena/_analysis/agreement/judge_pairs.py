"""The `judge_pairs` table: does one judge follow people better than another, on the same comparisons?"""

from typing import Any

import numpy as np
import pandas as pd

from arena._analysis.agreement.holdout import for_each_part
from arena._analysis.agreement.people import against_humans, against_truth
from arena._analysis.correctness.truth import truth_comparisons
from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import from_frame, joined
from arena._core.records import HUMANS, TRUTH
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.intervals import holm
from arena._stats.mcnemar import paired_test


def judge_pairs(evidence: Evidence) -> pd.DataFrame:
    """`rater` is the one of the two that agrees more. With no human votes, `truth` stands in for people."""
    return from_frame(for_each_part(evidence, paired_judges), "judge_pairs")


@cached
def paired_judges(evidence: Evidence) -> pd.DataFrame:
    """On all the items of `evidence`. Widest difference first."""
    against, reference, checked = HUMANS, evidence.humans, against_humans(evidence)
    if reference is None:
        against, reference, checked = TRUTH, truth_comparisons(evidence), against_truth(evidence)
        checked = {rater: found for rater, found in checked.items() if rater != HUMANS}
    if reference is None or len(checked) < 2:
        return joined([], "judge_pairs")
    agrees = np.full((len(reference), len(checked)), np.nan)
    for column, (judged, rows) in enumerate(checked.values()):
        agrees[rows, column] = judged.label == reference.label[rows]
    if against == TRUTH:
        agrees[reference.label == 0.5] = np.nan
    by_cluster = np.argsort(reference.cluster, kind="stable")
    agrees, cluster = agrees[by_cluster], reference.cluster[by_cluster]
    names = np.array(list(checked), dtype=object)
    parts = [
        {"against": against, "part": None, "p_corrected": np.nan}
        | _with_later(names[first:], agrees[:, first:], cluster, evidence.options.anytime)
        for first in range(len(names) - 1)
    ]
    table = joined(parts, "judge_pairs").query("comparisons > 0")
    table = table.assign(p_corrected=holm(table["p_value"].to_numpy()))
    return table.sort_values(
        ["difference", "rater", "other"], ascending=[False, True, True], ignore_index=True
    )


def _with_later(names: Any, agrees: FloatArray, item: IntArray, anytime: bool) -> dict[str, Any]:
    """The first judge against each of the others."""
    test = paired_test(agrees[:, :1] - agrees[:, 1:], item, anytime=anytime)
    ahead = test.gained >= test.lost
    return {
        "rater": np.where(ahead, names[0], names[1:]),
        "other": np.where(ahead, names[1:], names[0]),
        "comparisons": test.cases,
        "difference": np.abs(test.difference),
        "low": np.where(ahead, test.low, -test.high),
        "high": np.where(ahead, test.high, -test.low),
        "p_value": test.p_value,
        "only_rater": np.maximum(test.gained, test.lost),
        "only_other": np.minimum(test.gained, test.lost),
    }
