"""95% intervals of means, with each item's values as one cluster."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from arena._stats.arrays import FloatArray, IntArray
from arena._stats.crowd import Crowd, with_people

#: The chance that an interval, or a whole family of tests, is wrong.
ALPHA = 0.05
#: Values that never varied are treated as if this many more items had varied as much as they can.
#: That gives about the rule of three: 3 in n items may differ from all n that were seen.
UNSEEN_ITEMS = 2.0
#: The prior behind anytime-valid intervals is worth this many items. They are narrowest at eight times that.
_ANYTIME_ITEMS = 5.0

_MANY_UNUSUAL = 30

Number = TypeVar("Number", float, FloatArray)


@dataclass(frozen=True)
class Mean(Generic[Number]):
    """NaN stands for what cannot be computed."""

    mean: Number
    low: Number
    high: Number
    se: Number
    #: Degrees of freedom: the effective number of items, less one.
    df: Number
    #: Two-sided, against the middle of the bounds (or 0, with none). Below ALPHA if the interval excludes it.
    p_value: Number


def critical_value(df: ArrayLike, anytime: bool = False, tests: ArrayLike = 1) -> FloatArray:
    """Student's t for a two-sided 95% interval, or for one of several `tests` by Bonferroni's rule."""
    df = np.asarray(df, dtype=float)
    return np.asarray(-stdtrit(df, ndtr(-critical_z(df + 1, anytime, tests))))


def critical_z(items: ArrayLike, anytime: bool, tests: ArrayLike = 1) -> FloatArray:
    """With `anytime` it is Robbins's normal-mixture boundary (1970), which holds at all sizes at once."""
    alpha = ALPHA / np.asarray(tests)
    if not anytime:
        return np.asarray(-ndtri(alpha / 2))
    prior_share = _ANYTIME_ITEMS / (_ANYTIME_ITEMS + np.maximum(items, 1))
    return np.asarray(np.sqrt(-np.log(alpha**2 * prior_share) / (1 - prior_share)))


def two_sided_p(statistic: ArrayLike, df: ArrayLike, anytime: bool = False) -> FloatArray:
    df = np.asarray(df, dtype=float)
    p_value = np.asarray(2 * stdtr(df, -np.abs(np.asarray(statistic, dtype=float))))
    return anytime_p(p_value, df + 1) if anytime else p_value


def anytime_p(p_value: FloatArray, items: ArrayLike) -> FloatArray:
    """The level at which the z of an ordinary two-sided p-value lies on the anytime boundary."""
    prior_share = _ANYTIME_ITEMS / (_ANYTIME_ITEMS + np.maximum(items, 1))
    against = np.exp(-(ndtri(p_value / 2) ** 2) * (1 - prior_share) / 2) / np.sqrt(prior_share)
    return np.asarray(np.minimum(against, 1))


def holm(p_values: FloatArray) -> FloatArray:
    """P-values corrected for their number by Holm's method, whatever their dependence."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def holm_by_pair(p_values: FloatArray, focus: int | None) -> tuple[FloatArray, IntArray]:
    """Holm's correction of a symmetric matrix, with NaN for no test, and the size of each test's family.

    The pairs of the row in `focus` are a family of their own.
    """
    families = [np.triu(~np.isnan(p_values), 1)]
    if focus is not None:
        is_focus = np.arange(len(p_values)) == focus
        families.append(families[0] & (is_focus | is_focus[:, None]))
    corrected, pairs = np.zeros(p_values.shape), np.zeros(p_values.shape, dtype=np.int64)
    for family in families:
        corrected[family], pairs[family] = holm(p_values[family]), family.sum()
    return corrected + corrected.T, pairs + pairs.T


def mean_interval(
    values: ArrayLike,
    items: ArrayLike,
    *,
    bounds: tuple[float, float] | None = (0.0, 1.0),
    weights: ArrayLike | None = None,
    anytime: bool = False,
) -> Mean[float]:
    """The mean of `values`, which hold no NaN. `items` labels their clusters, with numbers or text.

    With bounds it is Wilson's interval at the effective sample size, so it stays inside them and has
    width even where all values are equal; one item gives the whole range. With `bounds=None` it is
    Student's interval, which is NaN for one item or no variation.
    """
    codes = np.unique(np.asarray(items), return_inverse=True)[1]
    found = mean_intervals(
        values, codes, np.zeros_like(codes), 1, bounds=bounds, weights=weights, anytime=anytime
    )
    return Mean(*(float(column[0]) for column in vars(found).values()))


def mean_intervals(
    values: ArrayLike,
    items: IntArray,
    groups: IntArray,
    n_groups: int,
    *,
    bounds: tuple[float, float] | None = (0.0, 1.0),
    weights: ArrayLike | None = None,
    crowd: Crowd | None = None,
    anytime: bool = False,
) -> Mean[FloatArray]:
    """`mean_interval` for each of the groups 0 to `n_groups` - 1 at once. Items are codes from 0.

    With `crowd`, the intervals cover the choice of people too.
    """
    value = np.asarray(values, dtype=float)
    weight = np.ones(len(value)) if weights is None else np.asarray(weights, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        by_item = _clustered(value, weight, items, groups, n_groups)
        mean, variance, df = by_item.mean, by_item.variance, by_item.df
        between, people_df = np.zeros(n_groups), df
        if crowd is not None:
            votes = crowd.value, weight[crowd.row] * crowd.share
            by_person = _clustered(*votes, crowd.person, groups[crowd.row], n_groups)
            by_visit = _clustered(*votes, crowd.visits(items), groups[crowd.row], n_groups)
            between, people_df = by_person.variance - by_visit.variance, by_person.df
        if bounds is None:
            variance, df = with_people(variance, df, between, people_df)
            se = np.where(np.sqrt(variance) > 1e-12 * np.abs(mean), np.sqrt(variance), np.nan)
            half = critical_value(df, anytime) * se
            return Mean(mean, mean - half, mean + half, se, df, two_sided_p(mean / se, df, anytime))

        lower_bound, width = bounds[0], bounds[1] - bounds[0]
        rate = np.clip((mean - lower_bound) / width, 0, 1)
        max_variance = width**2 * rate * (1 - rate)
        varies = rate * (1 - rate) > 1e-12
        dispersion = np.where(varies, variance * by_item.effective / max_variance, 1)
        # The allowance for unseen items halves with each item that differs from the commonest value.
        unseen = UNSEEN_ITEMS * 0.5 ** _unusual_items(by_item.deviation / width, by_item.group, n_groups)
        n = np.minimum(by_item.effective * (df + unseen) / (df * np.minimum(dispersion, 1) + unseen), 1e24)
        inverse, df = with_people(1 / n, df, np.where(varies, between / max_variance, 0), people_df)
        n = 1 / inverse
        low, high = _wilson(rate, n, critical_value(df, anytime))
        one_item = np.isnan(variance) & ~np.isnan(mean)
        return Mean(
            mean,
            lower_bound + width * np.where(one_item, 0, low),
            lower_bound + width * np.where(one_item, 1, high),
            width * np.sqrt((rate * n + 0.5) * ((1 - rate) * n + 0.5) / (n + 1) ** 2 / n),
            df,
            np.where(one_item, 1, two_sided_p((2 * rate - 1) * np.sqrt(n), df, anytime)),
        )


class _Clustered(NamedTuple):
    """Each group's mean, that mean's variance, and its effective number of clusters."""

    mean: FloatArray
    variance: FloatArray
    effective: FloatArray
    df: FloatArray
    #: For each cluster of each group.
    group: IntArray
    deviation: FloatArray


def _clustered(
    value: FloatArray, weight: FloatArray, clusters: IntArray, groups: IntArray, n_groups: int
) -> _Clustered:
    cell = clusters.astype(np.int64) * n_groups + groups
    group, size, total = groups, weight, weight * value
    # Comparisons come sorted, with one row for each item and pair, and then need no grouping.
    if not np.all(cell[1:] > cell[:-1]):
        cells, cell = np.unique(cell, return_inverse=True)
        group = cells % n_groups
        size, total = (np.bincount(cell, values).astype(float) for values in (size, total))
    if not size.all():
        group, size, total = group[size > 0], size[size > 0], total[size > 0]

    def summed(per_cell: ArrayLike) -> FloatArray:
        return np.bincount(group, np.asarray(per_cell), n_groups).astype(float)

    sizes = summed(size)
    share, mean = size / sizes[group], summed(total) / sizes
    deviation = total / size - mean[group]
    several = np.bincount(group, minlength=n_groups) > 1
    # A cluster pulls the mean towards itself, so its deviation is scaled up (Bell and McCaffrey's CR2).
    variance = np.where(several, summed((share * deviation) ** 2 / (1 - share)), np.nan)
    effective = 1 / summed(share**2)
    df = np.where(several, np.maximum(effective - 1, 1), np.nan)
    return _Clustered(mean, variance, effective, df, group, deviation)


def _wilson(rate: FloatArray, n: FloatArray, t: FloatArray) -> tuple[FloatArray, FloatArray]:
    shrinkage = t**2 / n
    centre = (rate + shrinkage / 2) / (1 + shrinkage)
    half = np.sqrt(shrinkage * rate * (1 - rate) + shrinkage**2 / 4) / (1 + shrinkage)
    return np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1)


def _unusual_items(deviation: FloatArray, group: IntArray, n_groups: int) -> IntArray:
    """How many of each group's items differ from its commonest value. Deviations lie within ±1.

    From `_MANY_UNUSUAL` up, where the count no longer matters, it may be an underestimate.
    """
    sides = [np.bincount(group, side, n_groups) for side in (deviation > 1e-6, deviation < -1e-6)]
    at_least = np.minimum(*sides).astype(np.int64)
    few = (at_least < _MANY_UNUSUAL)[group]
    deviation, group = deviation[few], group[few]
    steps = np.rint(np.clip(deviation, -1, 1) * 2**28).astype(np.int64) + 2**29
    keys, alike = np.unique(group << 30 | steps, return_counts=True)
    commonest = np.zeros(n_groups, dtype=np.int64)
    np.maximum.at(commonest, keys >> 30, alike)
    return np.asarray(np.maximum(np.bincount(group, minlength=n_groups) - commonest, at_least))
