"""Comparisons, and their keys: the codes of an item and two critics, packed in one sortable number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.ratings.games import Games

#: An outcome this close to 0.5 is a tie: a model's probabilities are accurate to about six digits.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Comparisons:
    """One rater's or pool's comparisons, sorted by `key`, with no key twice.

    `item` indexes `Evidence.item_ids`; `critic` and `opponent` index `Evidence.critics`, and
    `critic < opponent`. That orientation comes from names, so no result may depend on it.
    """

    item: IntArray
    critic: IntArray
    opponent: IntArray
    outcome: FloatArray  # for `critic`, 0 to 1
    label: FloatArray  # for `critic`: 1 (win), 0.5 (tie) or 0 (loss)
    #: 1 if `critic` was shown first, -1 if second, 0 if in both orders or an unknown one. A pool has the
    #: mean.
    order: FloatArray | None = None
    #: What each row counts for in win rates and ratings, about 1 on average.
    weight: FloatArray | None = None
    #: The cluster of each item code. None if every item is a cluster of its own.
    cluster_of: IntArray | None = None

    def __len__(self) -> int:
        return len(self.item)

    @cached_property
    def key(self) -> IntArray:
        """Equal for the same item and pair, whoever rated it."""
        return key_of(self.item, self.critic, self.opponent)

    @property
    def cluster(self) -> IntArray:
        """Equal for the rows that count as one piece of evidence."""
        return self.item if self.cluster_of is None else self.cluster_of[self.item]

    @property
    def weights(self) -> FloatArray:
        return np.ones(len(self)) if self.weight is None else self.weight

    def take(self, rows: IntArray | BoolArray | slice) -> Self:
        columns = ("item", "critic", "opponent", "outcome", "label", "order", "weight")
        return replace(self, **{c: getattr(self, c)[rows] for c in columns if getattr(self, c) is not None})

    def involve(self, *critics: int) -> BoolArray:
        """Which rows have all of these critics in them."""
        return np.asarray(
            np.all([(self.critic == code) | (self.opponent == code) for code in critics], axis=0)
        )

    def outcome_for(self, critic: int) -> FloatArray:
        return np.where(self.critic == critic, self.outcome, 1 - self.outcome)

    def games(self, n_critics: int) -> Games:
        return Games(n_critics, self.cluster, self.critic, self.opponent, self.outcome, self.weight)

    def shared_with(self, other: "Comparisons") -> tuple[Self, "Comparisons"]:
        """Both raters' comparisons of what both rated, row for row."""
        rows = find(self.key, other.key)
        return self.take(rows >= 0), other.take(rows[rows >= 0])

    def pooled(self) -> Self:
        """Several people's rows, in any order, as one rater's.

        The outcome is their mean. The label is the commonest, and a tie if two are equally common.
        """
        key, row = np.unique(self.key, return_inverse=True)
        wins, ties, losses = (np.bincount(row, self.label == value) for value in (1, 0.5, 0))
        label = np.select([wins > np.maximum(ties, losses), losses > np.maximum(ties, wins)], [1.0, 0.0], 0.5)
        votes = np.bincount(row)
        order = None if self.order is None else np.bincount(row, self.order) / votes
        pooled = self.from_keys(key, np.bincount(row, self.outcome) / votes, label)
        return replace(pooled, order=order, cluster_of=self.cluster_of)

    @classmethod
    def from_keys(cls, key: IntArray, outcome: FloatArray, label: FloatArray | None = None) -> Self:
        outcome = np.where(np.abs(outcome - 0.5) < _ROUNDING, 0.5, outcome)
        label = np.sign(outcome - 0.5) / 2 + 0.5 if label is None else label
        return cls(item_of(key), *critics_of(key), outcome, label)


def key_of(item: IntArray | int, critic: IntArray, opponent: IntArray) -> IntArray:
    """With `item` 0 it is the key of a pair of critics, whatever the item."""
    return np.asarray(item, dtype=np.int64) << 32 | critic.astype(np.int32) << 16 | opponent


def key_in_sql(item: str, critic: str, opponent: str) -> str:
    return f"(({item} << 32) | ({critic} << 16) | {opponent})"


def item_of(key: IntArray) -> IntArray:
    return key >> 32


def critics_of(key: IntArray) -> tuple[IntArray, IntArray]:
    return key >> 16 & 0xFFFF, key & 0xFFFF


def find(wanted: IntArray, keys: IntArray) -> IntArray:
    """The index of each of `wanted` in the sorted `keys`, or -1 if it is not there."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    nearest = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[nearest] == wanted, nearest, -1)
