"""Where a critic wins more or less than it does elsewhere: by category, truth, length and criterion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from arena._analysis.browse.chosen import LENGTHS
from arena._analysis.browse.index import Index
from arena._analysis.comparisons import Comparisons, critics_of, item_of
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.evidence import Evidence
from arena._analysis.reported_raters import reported_raters
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.intervals import ALPHA, Mean, holm, mean_intervals, two_sided_p

_DIFFERENCE = (-1.0, 1.0)


@dataclass(frozen=True)
class Slice:
    #: "category", "truth", "length" or "criterion". The whole is the slice by "".
    by: str
    value: str
    wins: int
    ties: int
    losses: int
    win_rate: float
    low: float
    high: float
    #: Its win rate less that in the other comparisons, against the same rivals. For a criterion, less
    #: that on the question asked about, in the same comparisons. NaN if there is nothing to set it against.
    difference: float = np.nan
    #: With Holm's correction for all of the critic's slices.
    p_value: float = np.nan

    @property
    def stands_out(self) -> bool:
        return self.p_value < ALPHA


class _Record:
    """One critic's comparisons by one rater, from its own side."""

    def __init__(self, evidence: Evidence, index: Index, rater: str, critic: str) -> None:
        none = Comparisons.from_keys(np.zeros(0, np.int64), np.zeros(0))
        rows = reported_raters(evidence).get(rater, none)
        place = index.critic_code(critic)
        self._rows = rows.take(np.any(np.stack(critics_of(rows.key)) == place, axis=0))
        self._evidence, self._rater, self.anytime = evidence, rater, evidence.options.anytime
        self.key = self._rows.key
        lower, higher = critics_of(self.key)
        self.weights = self._rows.weights
        self._is_lower = lower == place
        self.item, self.critic = item_of(self.key), np.full(len(self.key), place)
        self.opponent = lower + higher - place
        #: What each comparison is on, in terms that hold across criteria.
        self.names = pd.MultiIndex.from_arrays(
            [index.catalog_rows[self.item], np.array(index.critics, dtype=object)[self.opponent]]
        )
        self.outcome, self.label = self._turned(self._rows.outcome), self._turned(self._rows.label)

    def slices(self, by: str, values: list[str], group: IntArray) -> list[Slice]:
        rate = self.means(group, len(values))
        counts = (np.bincount(group[self.label == label], minlength=len(values)) for label in (1, 0.5, 0))
        columns = (column.tolist() for column in (*counts, rate.mean, rate.low, rate.high))
        return [Slice(by, *figures) for figures in zip(values, *columns, strict=True)]

    def means(self, group: IntArray, groups: int, less: FloatArray | None = None) -> Mean[FloatArray]:
        """Of the outcomes, less `less`. The intervals cover the choice of people too."""
        offset = np.zeros(len(self.key)) if less is None else less
        crowd = crowd_behind(self._evidence, self._rater, self._rows)
        if crowd is not None:
            votes = np.where(self._is_lower[crowd.row], crowd.value, 1 - crowd.value)
            crowd = replace(crowd, value=votes - offset[crowd.row])
        return mean_intervals(
            self.outcome - offset,
            self._rows.cluster,
            group,
            groups,
            bounds=(0.0, 1.0) if less is None else _DIFFERENCE,
            weights=self._rows.weight,
            crowd=crowd,
            anytime=self.anytime,
        )

    def whole(self, by: str, value: str) -> Slice:
        return self.slices(by, [value], np.zeros(len(self.key), np.int64))[0]

    def _turned(self, values: FloatArray) -> FloatArray:
        return np.where(self._is_lower, values, 1 - values)


def slices(
    questions: Mapping[str, tuple[Evidence, Index]], question: str, rater: str, critic: str
) -> list[Slice]:
    """The whole, and then each slice. Empty if the rater never compared the critic on that question."""
    evidence, index = questions[question]
    record = _Record(evidence, index, rater, critic)
    if not len(record.key):
        return []
    names = {code: name for name, code in LENGTHS.items()}
    lengths = index.lengths(record.item, record.critic, record.opponent).tolist()
    found = [
        *_by_label(record, "category", index.catalog.category[index.catalog_rows[record.item]]),
        *_by_label(record, "truth", index.catalog.truth[index.catalog_rows[record.item]]),
        *_by_label(record, "length", np.array([names.get(code, "unknown") for code in lengths], object)),
    ]
    for label, other in questions.items() if len(questions) > 1 else ():
        theirs = _Record(*other, rater, critic)
        if len(theirs.key):
            whole = theirs.whole("criterion", label)
            found.append(whole if label == question else _paired(whole, theirs, record))
    tested = [row for row, each in enumerate(found) if not np.isnan(each.p_value)]
    for row, p_value in zip(tested, holm(np.array([found[row].p_value for row in tested])), strict=True):
        found[row] = replace(found[row], p_value=float(p_value))
    return [record.whole("", ""), *found]


def _by_label(record: _Record, by: str, labels: np.ndarray) -> Iterator[Slice]:
    values, group = np.unique(labels, return_inverse=True)
    if len(values) < 2:
        return
    # A slice in which the critic happened to meet weak rivals says nothing about the critic.
    rival = np.unique(record.opponent, return_inverse=True)[1]
    usual = (np.bincount(rival, record.outcome * record.weights) / np.bincount(rival, record.weights))[rival]
    for code, each in enumerate(record.slices(by, values.tolist(), group)):
        sides = record.means((group == code).astype(np.int64), 2, less=usual)
        difference = float(sides.mean[1] - sides.mean[0])
        p_value = two_sided_p(difference / np.hypot(*sides.se), sides.df.min(), record.anytime)
        yield replace(each, difference=difference, p_value=float(p_value))


def _paired(whole: Slice, theirs: _Record, asked: _Record) -> Slice:
    other = np.append(asked.outcome, np.nan)[asked.names.get_indexer(theirs.names)]
    shared = ~np.isnan(other)
    if not shared.any():
        return whole
    gap = theirs.means(shared.astype(np.int64), 2, less=np.nan_to_num(other))
    return replace(whole, difference=float(gap.mean[1]), p_value=float(gap.p_value[1]))
