"""McNemar's test of two raters on the same cases, with each item's cases as one cluster."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri

from arena._stats.arrays import FloatArray, IntArray
from arena._stats.intervals import ALPHA, anytime_p, critical_z
from arena._stats.proportions import paired_difference


@dataclass(frozen=True)
class PairedTest:
    cases: IntArray
    #: The cases that only the first got right, and only the second.
    gained: IntArray
    lost: IntArray
    difference: FloatArray
    low: FloatArray
    high: FloatArray
    p_value: FloatArray


def paired_test(lead: FloatArray, item: IntArray, *, anytime: bool = False) -> PairedTest:
    """One test for each column of `lead`, which is 1, 0, -1, or NaN for no case. Rows are sorted by `item`.

    With one case for each item it is the exact test. Otherwise the counts are first divided by the design
    effect (Eliasziw and Donner 1991), here the items' squared sums over the cases' squares.
    """
    known, starts = ~np.isnan(lead), np.flatnonzero(np.diff(item, prepend=-1))
    cases, gained, lost = known.sum(axis=0), (lead > 0).sum(axis=0), (lead < 0).sum(axis=0)
    sums = np.add.reduceat(np.nan_to_num(lead), starts, dtype=float)
    items = np.logical_or.reduceat(known, starts).sum(axis=0)
    return counted_test(cases, gained, lost, (sums**2).sum(axis=0), items, anytime=anytime)


def counted_test(
    cases: IntArray, gained: IntArray, lost: IntArray, squares: FloatArray, items: IntArray, *, anytime: bool
) -> PairedTest:
    """`paired_test`, from its counts. `squares` sums each item's net gain, squared.

    The interval excludes 0 exactly when the test does.
    """
    effect = np.maximum(squares / np.maximum(gained + lost, 1), 1)
    fewer, more = np.minimum(gained, lost) / effect, np.maximum(gained, lost) / effect
    plain = np.where(more > 0, np.minimum(2 * betainc(np.maximum(more, 1e-9), fewer + 1, 0.5), 1), 1)
    p_value = anytime_p(plain, items) if anytime else plain
    critical = critical_z(items, anytime)
    value, low, high = paired_difference(gained / effect, lost / effect, cases / effect, critical)
    # Where the two part, the end nearer to 0 is the test's own (Miettinen 1976).
    end = np.clip(value * (1 - critical / np.maximum(-ndtri(np.maximum(plain, 1e-300) / 2), 1e-9)), -1, 1)
    parted = ((low > 0) | (high < 0)) != (p_value < ALPHA)
    low, high = np.where(parted & (value > 0), end, low), np.where(parted & (value < 0), end, high)
    return PairedTest(cases, gained, lost, value, low, high, p_value)
