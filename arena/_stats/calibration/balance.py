"""Whether the rows that people labelled are like the rest, and weights that make them so.

Each feature's levels are compared with the population's by Pearson's test. Those that differ are raked
(Deming and Stephan 1940). No weights can stand for a part of the population that nobody labelled.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from arena._stats.arrays import FloatArray, IntArray

#: A random sample is taken for an uneven one this seldom.
_BY_CHANCE = 0.01
#: A level with fewer labelled rows is unseen, and this share of the population may be.
_LEAST_ROWS, _MOST_UNSEEN = 3, 0.05
#: Features are also tested within each stratum, if strata have this many labelled rows on average.
_ROWS_FOR_A_STRATUM = 20
_ROUNDS = 30


@dataclass(frozen=True)
class Balance:
    #: The features in which the labelled rows differ from the rest, the most different first.
    uneven: list[str]
    #: For each labelled row. None if reweighting cannot mend the sample.
    weight: FloatArray | None


def balance(
    features: Mapping[str, IntArray],
    stratum: IntArray,
    labelled: IntArray,
    weight: FloatArray,
    cluster: IntArray,
) -> Balance:
    """`features` and `stratum` hold codes from 0 for each row of the population, which `labelled` indexes.

    `weight` and `cluster` are those of the labelled rows. Strata, such as pairs of critics, may be sampled at
    any rates: each counts by its labelled weight.
    """
    stratum = np.unique(stratum, return_inverse=True)[1]
    size = np.bincount(stratum)
    standing = (np.bincount(stratum[labelled], weight, len(size)) / size)[stratum] / weight.sum()
    rest = 1 - len(labelled) / np.count_nonzero(standing)
    if rest <= 0:
        return Balance([], weight)
    by_cluster = np.bincount(np.unique(cluster, return_inverse=True)[1], weight)
    effective = weight.sum() ** 2 / (by_cluster @ by_cluster)
    # Weighted rows do not even out as more of the population is labelled.
    rest += weight.var() / np.mean(weight**2) * (1 - rest)

    tested = list(features.items())
    if 1 < len(size) <= len(labelled) / _ROWS_FOR_A_STRATUM:
        tested += [(name, levels * len(size) + stratum) for name, levels in tested]
    found = []
    for name, levels in tested:
        target = np.bincount(levels, standing).astype(float)
        seen = np.bincount(levels[labelled], weight, len(target)) / weight.sum()
        cells = target > 0
        # A floor on expected counts, or one row in a rare level would pass for an imbalance.
        distance = np.sum((seen - target)[cells] ** 2 / np.maximum(target[cells], 2 / effective))
        p_value = chdtrc(max(cells.sum() - 1, 1), effective * distance / rest)
        if p_value * len(tested) < _BY_CHANCE:
            found.append((-distance, name, levels[labelled], target))
    found.sort(key=lambda one: one[:2])
    uneven = list(dict.fromkeys(name for _, name, _, _ in found))
    margins = [(levels, target) for _, _, levels, target in found]
    for levels, target in margins:
        if target[np.bincount(levels, minlength=len(target)) < _LEAST_ROWS].sum() > _MOST_UNSEEN:
            return Balance(uneven, None)
    return Balance(uneven, _raked(weight, margins))


def _raked(weight: FloatArray, margins: list[tuple[IntArray, FloatArray]]) -> FloatArray:
    raked = weight
    for _ in range(_ROUNDS if len(margins) > 1 else 1):
        for levels, target in margins:
            raked = raked * target[levels] / np.bincount(levels, raked)[levels]
    return np.asarray(raked * weight.sum() / raked.sum())
