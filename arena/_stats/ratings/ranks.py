"""What a fit says about each critic: an interval, a range of ranks and a chance of winning.

Wald's interval fails on lopsided results: the standard error grows faster than the gap, so that 20
wins to 0 would show nothing. Wilson's interval does not, and in log-odds its half-width is
2 asinh(t se / 2). Here that form is applied to any contrast of strengths, at the
scale on which the contrast moves the log-odds of the pairs that it rests on.
"""

import numpy as np

from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.intervals import ALPHA, critical_value, holm, two_sided_p
from arena._stats.ratings.bradley_terry import Fit
from arena._stats.ratings.games import centred_inverse, chance, laplacian

#: Below this standard error, in log-odds, Wald's and Wilson's forms differ by under 1%.
_WALD_BELOW = 0.1


def half_widths(fit: Fit) -> FloatArray:
    """Of each strength's 95% interval, in log-odds."""
    return _half_widths(fit, *fit.errors, np.arange(len(fit.strength)), None)


def gap_half_widths(fit: Fit, first: IntArray, second: IntArray) -> FloatArray:
    """Of the 95% interval of each difference, between two critics of one group."""
    se, df = (figure[first, second] for figure in fit.gap_errors)
    return _half_widths(fit, se, df, first, second)


def gap_p_values(fit: Fit) -> FloatArray:
    """For each two critics, the two-sided p-value of equal strength, uncorrected. 1 between groups."""
    first, second = _pairs(fit)
    p_values = np.ones_like(fit.covariance)
    p_values[first, second] = p_values[second, first] = _p_values(fit, first, second)
    return p_values


def surely_above(fit: Fit) -> BoolArray:
    """Whether the row's critic is above the column's, with 95% confidence in all such claims at once."""
    first, second = _pairs(fit)
    # A gap's scale is slow to compute. It lies between 1 and infinity (Wald), so try those bounds first.
    p_values = _p_values(fit, first, second, 1e9)
    least = _p_values(fit, first, second, 1)
    doubtful = (holm(least) < ALPHA) & (holm(p_values) >= ALPHA)
    p_values[doubtful] = _p_values(fit, first[doubtful], second[doubtful])
    apart = np.zeros(fit.covariance.shape, dtype=bool)
    apart[first, second] = apart[second, first] = holm(p_values) < ALPHA
    return apart & (fit.gap > 0)


def rank_ranges(above: BoolArray, group: IntArray) -> tuple[IntArray, IntArray]:
    """The best and worst rank of each critic within its group, given which are surely above which."""
    return 1 + above.sum(axis=0), np.bincount(group)[group] - above.sum(axis=1)


def win_rates(fit: Fit) -> FloatArray:
    """The fitted chance of beating the others in the group, averaged over them."""
    rivals = (fit.group[:, None] == fit.group) & ~np.eye(len(fit.group), dtype=bool)
    beats = chance(fit.best_guess[:, None] - fit.best_guess)
    return np.asarray((beats * rivals).sum(axis=1) / np.maximum(rivals.sum(axis=1), 1))


def _pairs(fit: Fit) -> tuple[IntArray, IntArray]:
    first, second = np.nonzero(np.triu(fit.group[:, None] == fit.group, 1))
    return first, second


def _p_values(fit: Fit, first: IntArray, second: IntArray, scale: float | None = None) -> FloatArray:
    """With each gap at its own scale, or all at the given one."""
    se, df = (figure[first, second] for figure in fit.gap_errors)
    gap, se = np.abs(fit.gap[first, second]), np.maximum(se, 1e-12)
    wilson = se > _WALD_BELOW
    if fit.links is not None and wilson.any():
        twice = 2 * (scale or _scales(fit.links, fit.group, first[wilson], second[wilson]))
        gap[wilson] = twice * np.sinh(np.minimum(gap[wilson] / twice, 300))
    return two_sided_p(gap / se, df, fit.anytime)


def _half_widths(
    fit: Fit, se: FloatArray, df: FloatArray, first: IntArray, second: IntArray | None
) -> FloatArray:
    half, wilson = critical_value(df, fit.anytime) * se, se > _WALD_BELOW
    if fit.links is not None and wilson.any():
        scale = _scales(fit.links, fit.group, first[wilson], None if second is None else second[wilson])
        half[wilson] = 2 * scale * np.arcsinh(half[wilson] / (2 * scale))
    return half


def _scales(links: FloatArray, group: IntArray, first: IntArray, second: IntArray | None) -> FloatArray:
    """How far each contrast moves when the pairs that it rests on move by one unit of log-odds.

    A contrast is `first` less `second`, or less its group's mean. It is 1 for two critics who met only
    each other, and m across a chain of m pairs. Pairs count by their share of the contrast's variance.
    """
    inverse = centred_inverse(laplacian(links), group)
    one, other = np.nonzero(np.triu(links))
    information, scales = links[one, other], []
    for part in np.array_split(np.arange(len(first)), 1 + len(first) * len(one) // 100_000):
        shift = inverse[first[part]] - (0 if second is None else inverse[second[part]])
        moved = (shift[:, one] - shift[:, other]) ** 2
        variance = moved @ information
        typical = (moved * np.log(moved + 1e-300)) @ information / variance / 2
        scales.append(variance / np.exp(typical))
    return np.concatenate(scales)
