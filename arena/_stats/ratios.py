"""Intervals and paired tests of figures that are ratios of sums over items, as F1 and recall are."""

from typing import NamedTuple

import numpy as np

from arena._stats.arrays import BoolArray, FloatArray, IntArray, ratio
from arena._stats.intervals import UNSEEN_ITEMS, Mean, critical_value, mean_intervals, two_sided_p


def ratio_intervals(
    part: IntArray, whole: IntArray, cluster: IntArray, group: IntArray, *, anytime: bool = False
) -> Mean[FloatArray]:
    """For each group. A ratio of sums is the mean of the items' ratios, weighted by their denominators."""
    share = np.nan_to_num(ratio(part, whole))
    return mean_intervals(share, cluster, group, int(group.max()) + 1, weights=whole, anytime=anytime)


class RatioGaps(NamedTuple):
    """One column's ratio against each column's, on the items that the two share. NaN if they share none."""

    mine: FloatArray
    theirs: FloatArray
    half_width: FloatArray
    p_value: FloatArray
    items: IntArray


def ratio_gaps(
    part: FloatArray,
    whole: FloatArray,
    has: BoolArray,
    cluster: IntArray,
    column: int,
    *,
    anytime: bool = False,
) -> RatioGaps:
    """`part`, `whole` and `has` are items by columns, sorted by `cluster`. Each ratio lies from 0 to 1.

    The variance is the delta method's, clustered, with Student's t on the clusters less one.
    """
    shared, starts = has & has[:, [column]], np.flatnonzero(np.diff(cluster, prepend=-1))
    rates, influence = [], []
    for own in ([column], slice(None)):
        above, below = (np.add.reduceat(values[:, own] * shared, starts) for values in (part, whole))
        rates.append(ratio(above.sum(axis=0), below.sum(axis=0)))
        total = np.maximum(below.sum(axis=0), 1e-300)
        # Bell and McCaffrey's correction, for a cluster's pull on its own ratio.
        influence.append((above - rates[-1] * below) / total / np.sqrt(np.maximum(1 - below / total, 0.25)))
    clusters = np.logical_or.reduceat(shared, starts).sum(axis=0)
    # A gap that never varied may yet meet items on which it does.
    variance = np.maximum(
        ((influence[0] - influence[1]) ** 2).sum(axis=0), UNSEEN_ITEMS / np.maximum(clusters, 1) ** 2
    )
    se, df = np.sqrt(variance), np.maximum(clusters - 1, 1)
    p_value = two_sided_p((rates[0] - rates[1]) / se, df, anytime)
    return RatioGaps(rates[0], rates[1], critical_value(df, anytime) * se, p_value, shared.sum(axis=0))
