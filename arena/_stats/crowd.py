"""The variance that comes from the choice of people, on top of that from the choice of items.

Clustering both ways (Cameron, Gelbach and Miller 2011) adds the variance clustered by person, and takes
away that clustered by person and item, which would count twice. With few people that difference is noisy
and can be negative. So it is cut at zero for each figure, and brings its own degrees of freedom.
"""

from dataclasses import dataclass

import numpy as np

from arena._stats.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Crowd:
    """The single votes behind some rows, each of which holds the mean of its votes."""

    #: Codes from 0.
    person: IntArray
    row: IntArray
    value: FloatArray

    @property
    def share(self) -> FloatArray:
        """Each vote's part in its row."""
        return np.asarray(1 / np.bincount(self.row)[self.row])

    def among(self, kept: BoolArray) -> "Crowd":
        """The votes behind some of the rows, numbered as those rows are once the others are gone."""
        own = kept[self.row]
        return Crowd(self.person[own], (np.cumsum(kept) - 1)[self.row[own]], self.value[own])

    def visits(self, item: IntArray) -> IntArray:
        """A code for each person and item, given each row's item."""
        return self.person.astype(np.int64) * (int(item.max(initial=0)) + 1) + item[self.row]


def with_people(
    variance: FloatArray, df: FloatArray, between: FloatArray, people_df: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The variance and its degrees of freedom, once the variance `between` people is added.

    Each source sets the degrees of freedom by its share. Satterthwaite's rule squares the shares, and
    then covers too seldom with a handful of people, whose share is often underestimated.
    """
    between = np.where(between > 0, between, 0)
    total = variance + between
    share = between / np.maximum(total, 1e-300)
    mixed = 1 / ((1 - share) / df + share / np.fmax(people_df, 1))
    return total, np.minimum(mixed, df)
