"""How large a study must be to tell a gap from zero. `arena plan` and `close_ranks` both ask here.

A pilot's gap is itself uncertain, and a size worked out as if it were exact often fails.
So the chance of success is averaged over the gaps that the pilot leaves possible, which O'Hagan and
Stevens (2001) call assurance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from arena._stats.arrays import FloatArray
from arena._stats.intervals import critical_value

POWER = 0.8
#: The sizes tried, as multiples of the pilot's, 2% apart.
_SIZES = np.geomspace(1e-3, 1e5, 931)


@dataclass(frozen=True)
class Pilot:
    """One gap, as a pilot measured it. A study k times as large has 1/k of its variance."""

    gap: float
    variance: float
    items: float
    #: The number by which Holm's correction is expected to multiply its p-value.
    tests: int = 1
    anytime: bool = False
    #: The best guess at the true gap, if not `gap`.
    guess: float | None = None
    #: Whether the true gap is known to be the guess. Otherwise it is as uncertain as the pilot leaves it.
    exact: bool = False
    #: The estimate's own variance, as a share of the test's. A win rate far from 50% varies less.
    own_share: float = 1.0


def size_needed(pilot: Pilot, power: float = POWER, *, continued: bool = False) -> float:
    """The multiple of the pilot's size at which the test that often tells the gap from zero, either way.

    A `continued` study keeps the pilot's data. NaN if no size does.
    """
    sizes = _SIZES[_SIZES > 1] if continued else _SIZES
    mean = pilot.gap if pilot.guess is None else pilot.guess
    doubt = 0 if pilot.exact else pilot.variance
    old = 1 / sizes if continued else np.zeros(len(sizes))
    variance = pilot.variance / sizes
    expected = old * pilot.gap + (1 - old) * mean
    spread = np.sqrt(pilot.own_share * ((1 - old) ** 2 * doubt + (1 - old) * variance))
    needed = critical_value(np.maximum(pilot.items * sizes - 1, 1), pilot.anytime, pilot.tests) * np.sqrt(
        variance
    )
    enough = ndtr((expected - needed) / spread) + ndtr((-expected - needed) / spread) >= power
    return float(sizes[enough.argmax()]) if enough.any() else np.nan


def votes_to_settle(win_rate: float) -> int:
    """The votes that tell this win rate, or 55% if it is closer, from 50%."""
    pilot = Pilot(max(2 * win_rate - 1, 0.1), 1 / 1000, 1000, exact=True)
    return int(about(10 * np.ceil(100 * size_needed(pilot))))


def variance_as_tested(gap: FloatArray, p_value: FloatArray, plain: FloatArray) -> FloatArray:
    """The variance that the gap's test implies. A lopsided gap is surer than its `plain` variance says."""
    z = -ndtri(np.maximum(p_value, 1e-300) / 2)
    return np.asarray(np.where(z > 0.1, (gap / np.maximum(z, 0.1)) ** 2, plain))


def about(count: FloatArray | float) -> FloatArray:
    """Rounded up to two significant digits."""
    unit = 10 ** np.floor(np.log10(np.maximum(count, 10)) - 1)
    return np.asarray(np.ceil(np.round(count / unit, 9)) * unit)
