"""The `errors_found` table: the known errors that each critic finds, against its points that match none."""

import numpy as np
import pandas as pd

from arena._analysis.errors.readings import readings
from arena._analysis.evidence import Evidence
from arena._analysis.frames import critic_names, from_frame
from arena._core.records import POINTS
from arena._core.text import counted, listed
from arena._stats.arrays import ratio
from arena._stats.ratios import ratio_intervals

_KEY = ["origin", "reader", "critic"]


def errors_found(evidence: Evidence) -> pd.DataFrame:
    """Best first by F1, for each reader. Readers are never pooled, and nor are natural and planted errors."""
    rows = readings(evidence)
    if evidence.whole is evidence:
        _warn_of_unlisted(evidence)
    if rows.empty:
        return from_frame(rows, "errors_found")
    right = rows["is_right"] & ~rows["failed"]
    groups = rows.assign(right=right, cleared=right & (rows["false_points"] == 0)).groupby(_KEY)
    table = (
        groups[["known", "found", "false_points", "right", "cleared", "failed", "by_step"]]
        .sum()
        .reset_index()
    )
    group, cluster = np.asarray(groups.ngroup(), dtype=np.int64), rows["cluster"].to_numpy()
    found, known, made = rows["found"], rows["known"], rows["found"] + rows["false_points"]

    for names, part, whole in (
        (["recall", "recall_low", "recall_high"], found, known),
        (["precision", "precision_low", "precision_high"], found, made),
        (["f1", "low", "high"], 2 * found, known + made),
    ):
        rate = ratio_intervals(
            part.to_numpy(), whole.to_numpy(), cluster, group, anytime=evidence.options.anytime
        )
        table[names] = np.column_stack([rate.mean, rate.low, rate.high])
    cleared = ratio(table["cleared"].to_numpy(), table["right"].to_numpy())
    both = table["recall"] + cleared
    table["step_f1"] = (2 * table["recall"] * cleared / both).mask(both == 0, 0).where(table["by_step"] > 0)
    table.loc[table["known"] == 0, ["f1", "low", "high"]] = np.nan
    if evidence.severity is not None:
        table[["false_points", "precision", "precision_low", "precision_high", "f1", "low", "high"]] = np.nan
    table["critic"] = critic_names(evidence)[table["critic"]]
    if evidence.whole is evidence:
        _warn_of_failures(evidence, table)
    order = ["origin", "reader", "f1", "recall", "critic"]
    return from_frame(
        table.sort_values(order, ascending=[True, True, False, False, True], ignore_index=True),
        "errors_found",
    )


def _warn_of_failures(evidence: Evidence, table: pd.DataFrame) -> None:
    """The failures of a reader of steps are those of `detection`, which has the warning."""
    failed = table[(table["failed"] > 0) & (table["by_step"] == 0)].groupby("critic")["failed"].sum()
    each = [
        f"{count:,} of {critic}"
        for critic, count in failed.sort_values(ascending=False, kind="stable").items()
    ]
    if each:
        evidence.warn(
            f"Some readings of critiques failed: {listed(each)}. "
            'They are left out, and never count as "found nothing".'
        )


def _warn_of_unlisted(evidence: Evidence) -> None:
    if not evidence.observations.has(POINTS):
        return
    ((read,),) = evidence.observations.rows(
        "SELECT count(DISTINCT item_id) FROM points WHERE status <> 'skipped'"
    )
    rows = readings(evidence)
    unlisted = read - rows["item"][~rows["by_step"]].nunique()
    if unlisted:
        evidence.warn(
            f"errors_found leaves out {counted(unlisted, 'wrong answer')} with no known error listed."
        )
