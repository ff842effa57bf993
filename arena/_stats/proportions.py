"""95% intervals and tests for counts of independent yes-or-no outcomes. NaN stands for no data."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtri

from arena._stats.arrays import FloatArray, IntArray, ratio
from arena._stats.intervals import ALPHA

_Z = float(ndtri(1 - ALPHA / 2))
#: Clustered cases count as fractions.
Counts = IntArray | FloatArray


class Estimate(NamedTuple):
    value: FloatArray
    low: FloatArray
    high: FloatArray


def proportion(count: Counts, total: Counts, z: FloatArray | float = _Z) -> Estimate:
    """With Wilson's interval, which has width even at 0% and 100%."""
    n = np.where(total > 0, total, np.nan)
    rate = count / n
    centre = (count + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    return Estimate(rate, np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of two proportions from separate samples, by Newcombe's hybrid score method (1998)."""
    value = first.value - second.value
    down = np.hypot(first.value - first.low, second.high - second.value)
    up = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - down, value + up)


def paired_difference(gained: Counts, lost: Counts, total: Counts, z: FloatArray | float = _Z) -> Estimate:
    """Of two proportions on the same `total` cases, with Bonett and Price's adjusted Wald interval (2012).

    `gained` cases succeed only in the first, and `lost` cases only in the second.
    """
    n = np.where(total > 0, total, np.nan)
    value = (gained - lost) / n
    centre = (gained - lost) / (n + 2)
    half = z * np.sqrt(((gained + lost + 2) / (n + 2) - centre**2) / (n + 2))
    return Estimate(value, np.clip(centre - half, -1, value), np.clip(centre + half, value, 1))


class Rate(NamedTuple):
    """A share of cases, and the number of separate cases that would measure it as well."""

    value: FloatArray
    worth: FloatArray

    def estimate(self, z: FloatArray | float = _Z) -> Estimate:
        return proportion(self.value * self.worth, self.worth, z)._replace(value=self.value)


def clustered_rate(
    hit: FloatArray, weight: FloatArray, cluster: IntArray, group: IntArray, n_groups: int
) -> Rate:
    """For each group. A rate of 0 or 1 shows no variance, so each cluster is then one case."""
    span = int(cluster.max(initial=0)) + 1
    cells, cell = np.unique(group.astype(np.int64) * span + cluster, return_inverse=True)
    size, hits, owner = np.bincount(cell, weight), np.bincount(cell, weight * hit), cells // span
    total = np.bincount(owner, size, n_groups)
    rate = ratio(np.bincount(owner, hits, n_groups), total)
    spread = np.bincount(owner, (hits - rate[owner] * size) ** 2, n_groups)
    spread = np.where(
        rate * (1 - rate) > 0, ratio(spread, rate * (1 - rate)), np.bincount(owner, size**2, n_groups)
    )
    worth = ratio(total**2, np.maximum(spread, np.bincount(group, weight**2, n_groups)))
    return Rate(rate, np.nan_to_num(worth))


def alike_in_every_group(*rates: Rate, clusters: int | None = None) -> float:
    """The p-value of Pearson's test that each of these rates is the same in all of its groups.

    Cases that come in `clusters` tie the rates together, and show their variance less surely. Each rate
    then has an F test on the clusters, with Bonferroni's correction.
    """
    statistics, dfs = [], []
    for rate in rates:
        value, worth = rate.value[rate.worth > 0], rate.worth[rate.worth > 0]
        if len(value) > 1:
            pooled = value @ worth / worth.sum()
            # A floor on expected counts, or one miss in a small group would pass for a difference.
            variance = np.maximum(worth * pooled * (1 - pooled), 0.5)
            statistics.append(np.sum((worth * (value - pooled)) ** 2 / variance))
            dfs.append(len(value) - 1)
    if not dfs:
        return np.nan
    statistic, df = np.array(statistics), np.array(dfs)
    if clusters is None:
        return float(chdtrc(df.sum(), statistic.sum()))
    return min(float(fdtrc(df, np.maximum(clusters - df - 1, 1), statistic / df).min()) * len(df), 1)
