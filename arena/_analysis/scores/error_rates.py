"""Yes-or-no answers against the right ones. `classification` and `detection` both report these figures."""

from dataclasses import dataclass

import numpy as np

from arena._stats.arrays import BoolArray, FloatArray, IntArray, ratio
from arena._stats.intervals import critical_z
from arena._stats.proportions import Estimate, Rate, clustered_rate, difference


@dataclass(frozen=True)
class ErrorRates:
    """For each group of cases, such as one critic's."""

    #: Of the positive cases, the share called positive; and of the negative ones, the share called negative.
    positive: Rate
    negative: Rate
    #: Cases by group, truth and whether the answer was right.
    counts: IntArray
    #: The weighted share of each group's cases that are positive.
    prevalence: FloatArray

    def columns(self, *, anytime: bool) -> dict[str, FloatArray | IntArray]:
        z = critical_z(self.counts.sum(axis=(1, 2)), anytime)
        hits, rejections = np.nan_to_num(self.positive.value), np.nan_to_num(self.negative.value)
        true_yes, true_no = self.prevalence * hits, (1 - self.prevalence) * rejections
        yes = true_yes + (1 - self.prevalence) - true_no
        by_chance = yes * self.prevalence + (1 - yes) * (1 - self.prevalence)
        return {
            "true_positives": self.counts[:, 1, 1],
            "false_negatives": self.counts[:, 1, 0],
            "true_negatives": self.counts[:, 0, 1],
            "false_positives": self.counts[:, 0, 0],
            "precision": ratio(true_yes, np.round(yes, 12)),
            "f1": ratio(2 * true_yes, np.round(yes + self.prevalence, 12)),
            "kappa": np.where(np.isnan(self.positive.value + self.negative.value), np.nan, 1)
            * ratio(true_yes + true_no - by_chance, 1 - by_chance),
            **rate_columns(self.positive.estimate(z), self.negative.estimate(z)),
        }


def error_rates(
    said: FloatArray, true: BoolArray, weight: FloatArray, cluster: IntArray, group: IntArray, n_groups: int
) -> ErrorRates:
    """`said` is 1 for yes and 0 for no. An undecided 0.5 is half right in the rates, and counts as a miss."""
    right = np.where(true, said, 1 - said)
    positive, negative = (
        clustered_rate(right[own], weight[own], cluster[own], group[own], n_groups) for own in (true, ~true)
    )
    counts = np.bincount(4 * group + 2 * true + (right == 1), minlength=4 * n_groups).reshape(-1, 2, 2)
    prevalence = ratio(np.bincount(group, weight * true, n_groups), np.bincount(group, weight, n_groups))
    return ErrorRates(positive, negative, counts, prevalence)


def rate_columns(positive: Estimate, negative: Estimate) -> dict[str, FloatArray]:
    """The two rates, and informedness, which is their sum less 1."""
    figures = {
        "true_positive_rate": positive,
        "true_negative_rate": negative,
        "informedness": difference(positive, complement(negative)),
    }
    ends = ("", "_low", "_high")
    columns = {name + end: own for name, each in figures.items() for end, own in zip(ends, each, strict=True)}
    return columns | {"recall": positive.value}


def complement(rate: Estimate) -> Estimate:
    return Estimate(1 - rate.value, 1 - rate.high, 1 - rate.low)
