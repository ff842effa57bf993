"""Least squares within groups, for checks that hold a rater or a style fixed."""

import numpy as np
from numpy.typing import ArrayLike

from arena._stats.arrays import FloatArray, IntArray


def slopes(
    value: FloatArray, features: ArrayLike, group: IntArray, cluster: IntArray
) -> tuple[FloatArray, FloatArray]:
    """The slope on each column, and its clustered standard error. Each group has its own intercept.

    Both are NaN for a column that never varies within a group.
    """
    count = np.maximum(np.bincount(group), 1)

    def centred(values: FloatArray) -> FloatArray:
        return np.asarray(values - (np.bincount(group, values) / count)[group])

    design = np.column_stack([centred(column) for column in np.asarray(features, dtype=float).T])
    varies = np.abs(design).max(axis=0) > 1e-9
    pull = np.linalg.pinv(design * varies)
    slope = pull @ centred(value)
    residual = centred(value) - design @ slope
    se = np.array([np.linalg.norm(np.bincount(cluster, row * residual)) for row in pull])
    return np.where(varies, slope, np.nan), np.where(varies, se, np.nan)
