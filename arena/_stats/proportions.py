"""95% intervals and tests for counts of independent yes-or-no outcomes. NaN stands for no data."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from arena._stats.arrays import FloatArray, IntArray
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
