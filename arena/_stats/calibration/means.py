"""The mean that people would give each group of texts, from a few labels and the judges' scores of them all.

This is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic 2023): a group's mean
prediction over all its texts, plus the mean error of the predictions on its labelled ones. Predictions come
from one ridge regression on all judges. Each group has its own intercept, so a judge's liking for one group
never reaches its mean. Where predictions do not lower a group's variance, its labels stand alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr

from arena._stats.arrays import BoolArray, FloatArray, IntArray, ratio
from arena._stats.crowd import Crowd, with_people
from arena._stats.intervals import ALPHA, UNSEEN_ITEMS, critical_value, mean_intervals, two_sided_p
from arena._stats.proportions import Estimate, proportion

Bounds = tuple[float, float] | None

#: Prior precisions of the judges' effects. The marginal likelihood picks one.
_RIDGES = np.geomspace(0.01, 3000, 45)
#: The prior standard deviation of a group's own slope, as a share of the common one.
_OWN_SLOPE = 0.3
#: Fewer labels do not show how large the errors of a group's predictions are.
_LEAST_LABELS = 5
_HANDFUL = 10


@dataclass(frozen=True)
class Labels:
    """Some texts in groups, and the labels of a part of them."""

    n_groups: int
    #: Codes from 0, for each text.
    group: IntArray
    cluster: IntArray
    #: For each label: its text, its value, and what it counts for within its group.
    row: IntArray
    value: FloatArray
    weight: FloatArray
    #: The single people's labels behind `value`, if the people stand for others.
    crowd: Crowd | None = None

    @cached_property
    def own(self) -> IntArray:
        """The group of each label."""
        return self.group[self.row]

    @cached_property
    def count(self) -> IntArray:
        return np.bincount(self.own, minlength=self.n_groups)

    @property
    def labelled_groups(self) -> int:
        return int(np.count_nonzero(self.count))

    @cached_property
    def size(self) -> IntArray:
        return np.bincount(self.group, minlength=self.n_groups)

    @cached_property
    def share(self) -> FloatArray:
        """Each label's part in its group's mean."""
        return np.asarray(self.weight / self.total(self.weight)[self.own])

    @cached_property
    def is_yes_or_no(self) -> bool:
        values = self.value if self.crowd is None else self.crowd.value
        return bool(np.all((values == 0) | (values == 1)))

    def total(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.own, values, self.n_groups).astype(float)

    def mean(self, values: FloatArray) -> FloatArray:
        return np.where(self.count > 0, self.total(self.share * values), np.nan)

    def centred(self, values: FloatArray) -> FloatArray:
        return np.asarray(values - self.mean(values)[self.own])


class Gaps(NamedTuple):
    """Each group's mean less each other's, as matrices. The p-values are two-sided and uncorrected."""

    difference: FloatArray
    low: FloatArray
    high: FloatArray
    p_value: FloatArray
    df: FloatArray
    #: Whether there are so few people, who differ so much, that others might not show the gap.
    rests_on_few: BoolArray


@dataclass(frozen=True)
class Means:
    """NaN for a group with no label."""

    labels: Labels
    mean: FloatArray
    low: FloatArray
    high: FloatArray
    #: The groups for which the judges were used.
    helped: BoolArray
    #: The interval for these people alone, and its degrees of freedom.
    _fixed: Estimate
    _df: FloatArray
    #: Each text's pull on its group's mean, the variance that is reserved for errors not yet seen, and
    #: each label's prediction.
    _influence: FloatArray
    _reserve: FloatArray
    _predicted: FloatArray
    _anytime: bool

    def widened(self, other: Estimate) -> "Means":
        """With intervals that hold those of another estimate too."""
        fixed = Estimate(
            self.mean, np.fmin(self._fixed.low, other.low), np.fmax(self._fixed.high, other.high)
        )
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return replace(self, low=low, high=high, _fixed=fixed, _influence=np.zeros_like(self._influence))

    @cached_property
    def gaps(self) -> Gaps:
        """From the two intervals and their correlation (Zou and Donner 2008), so shared items pair up."""
        labels, count = self.labels, np.maximum(self.labels.count, 1)
        covariance = _covariance(self._influence, labels.cluster, labels.group, labels.n_groups)
        se = np.sqrt(np.diag(covariance) + self._reserve)
        correlation = np.nan_to_num(ratio(covariance, np.outer(se, se)))
        reach = critical_value(self._df, self._anytime)
        down, up = (self.mean - self._fixed.low) / reach, (self._fixed.high - self.mean) / reach
        # Two groups that seldom differed on an item may yet meet items on which they do.
        unseen = np.maximum(correlation, 0) * UNSEEN_ITEMS * _unit(labels) / np.outer(count, count)
        below = down[:, None] ** 2 + up**2 - 2 * correlation * np.outer(down, up) + unseen
        # Welch's degrees of freedom for separate items, and the smaller group's for shared ones.
        part = np.fmax((down + up) ** 2, 1e-150)
        welch = (part[:, None] + part) ** 2 / ((part**2 / self._df)[:, None] + part**2 / self._df)
        # With a handful of labels an interval is no multiple of a standard error, so it is not narrowed.
        least = np.minimum.outer(self._df, self._df)
        df = np.where((np.abs(correlation) > 0.05) | (least < _HANDFUL), least, welch)
        difference = self.mean[:, None] - self.mean
        few = np.zeros(below.shape, dtype=bool)
        if labels.crowd is not None:
            by_person, by_visit, people = _between_people(labels, self._predicted)
            people_df = np.minimum.outer(people, people) - 1
            between = _of_gaps(by_person) - _of_gaps(by_visit)
            below, df = with_people(below, df, np.where(people_df > 0, between, 0), people_df)
            alone = critical_value(np.fmax(people_df, 1)) * np.sqrt(_of_gaps(by_person))
            few = (people_df > 0) & (people_df < 3.5) & (np.abs(difference) < alone)
        below = np.sqrt(np.maximum(below, 1e-300))
        half = critical_value(df, self._anytime)
        p_value = two_sided_p(difference / np.where(difference > 0, below, below.T), df, self._anytime)
        p_value = np.where(np.isnan(p_value) & ~np.isnan(difference), 1, p_value)
        return Gaps(difference, difference - half * below, difference + half * below.T, p_value, df, few)


def standardised(scores: FloatArray, labels: Labels) -> FloatArray:
    """Texts by judges, each centred within its group and scaled. No score counts as the group's mean."""
    columns = np.zeros(scores.shape, order="F")
    for judge, score in enumerate(scores.T):
        has = ~np.isnan(score)
        group, given = labels.group[has], score[has]
        mean = ratio(
            np.bincount(group, given, labels.n_groups), np.bincount(group, minlength=labels.n_groups)
        )
        deviation = given - mean[group]
        if len(given) and deviation.std() > 1e-9 * np.abs(given).max():
            columns[has, judge] = deviation / deviation.std()
    return columns


def following(signals: FloatArray, labels: Labels) -> FloatArray:
    """For each column, the one-sided p-value of its rising with the labels within groups."""
    df = len(labels.row) - labels.labelled_groups - 1
    value, p_values = labels.centred(labels.value), np.ones(signals.shape[1])
    for judge, signal in enumerate(signals[labels.row].T):
        signal = labels.centred(signal)
        spread = (labels.weight @ signal**2) * (labels.weight @ value**2)
        if df > 0 and spread > 1e-18:
            r = float(np.clip(labels.weight @ (signal * value) / np.sqrt(spread), -1, 1 - 1e-12))
            p_values[judge] = stdtr(df, -r * np.sqrt(df / max(1 - r**2, 1e-12)))
    return p_values


def any_follows(signals: FloatArray, labels: Labels) -> bool:
    """Whether some judge, or the mean of them all, is shown to do better than chance."""
    if signals.shape[1] > 1:
        signals = np.column_stack([signals, signals.mean(axis=1)])
    return bool(following(signals, labels).min(initial=1) * max(signals.shape[1], 1) < ALPHA / 2)


def estimate_means(labels: Labels, signals: FloatArray | None, bounds: Bounds, *, anytime: bool) -> Means:
    """`signals` are `standardised` scores. With none, each group has the plain mean of its labels."""
    n, none = labels.n_groups, np.zeros(len(labels.group))
    items = labels.cluster[labels.row]
    given = labels.value, items, labels.own, n
    fixed = mean_intervals(*given, bounds=bounds, weights=labels.weight, anytime=anytime)
    alone = fixed
    if labels.crowd is not None:
        alone = mean_intervals(
            *given, bounds=bounds, weights=labels.weight, crowd=labels.crowd, anytime=anytime
        )
    df = np.nan_to_num(fixed.df, nan=1)
    plain = _influence(labels, none, np.zeros(len(labels.row)), df)
    ends = Estimate(fixed.mean, fixed.low, fixed.high)
    found = Means(
        labels, alone.mean, alone.low, alone.high, np.zeros(n, bool), ends, df, plain, np.zeros(n),
        none[labels.row], anytime,
    )  # fmt: skip
    return found if signals is None else _with_judges(found, signals, bounds)


def _with_judges(alone: Means, signals: FloatArray, bounds: Bounds) -> Means:
    labels, df, anytime = alone.labels, alone._df, alone._anytime
    predicted, leverage = _predictions(signals, labels)
    errors = labels.value - predicted[labels.row]
    mean = labels.mean(errors)  # the predictions' own mean is zero in every group
    influence = _influence(labels, predicted, leverage, df)
    # Judges that never erred on a few labels may still err. The reserve halves with each error seen.
    seen = labels.total(labels.centred(errors) ** 2) / _unit(labels)
    unlabelled = 1 - ratio(labels.count, labels.size)
    reserve = UNSEEN_ITEMS * 0.5**seen * _unit(labels) * unlabelled / (df + 1) ** 2
    variance, plain = (
        np.diag(_covariance(each, labels.cluster, labels.group, labels.n_groups))
        for each in (influence, alone._influence)
    )
    variance = variance + reserve
    helped = (variance < plain * (1 - 1e-9)) & (df >= _LEAST_LABELS - 1.5) & (unlabelled > 0)
    if bounds is not None:
        helped &= (bounds[0] < mean) & (mean < bounds[1])
    fixed = whole = _interval(mean, variance, df, bounds, anytime)
    if labels.crowd is not None:
        by_person, by_visit, people = _between_people(labels, predicted[labels.row])
        between = np.where(people > 1, np.diag(by_person) - np.diag(by_visit), 0)
        whole = _interval(mean, *with_people(variance, df, between, people - 1), bounds, anytime)
    own = alone.mean, alone.low, alone.high
    mean, low, high = (np.where(helped, *both) for both in zip(whole, own, strict=True))
    return replace(
        alone,
        mean=mean,
        low=low,
        high=high,
        helped=helped,
        _fixed=Estimate(*(np.where(helped, *both) for both in zip(fixed, alone._fixed, strict=True))),
        _influence=np.where(helped[labels.group], influence, alone._influence),
        _reserve=np.where(helped, reserve, 0),
        _predicted=predicted[labels.row] * helped[labels.own],
    )


def _predictions(signals: FloatArray, labels: Labels) -> tuple[FloatArray, FloatArray]:
    """Each text's predicted distance from its group's mean, and each label's pull on its own prediction."""
    if signals.shape[1] > 1:
        # With their sum as a column, many judges and few labels give about equal weights.
        signals = np.column_stack([signals, signals.sum(axis=1) / np.sqrt(signals.shape[1])])
    root = np.sqrt(labels.weight / labels.weight.mean())
    design = np.column_stack([root * labels.centred(column) for column in signals[labels.row].T])
    value = root * labels.centred(labels.value)
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    along, freedom = left.T @ value, max(len(value) - labels.labelled_groups, 1)
    kept = singular**2 / (singular**2 + _RIDGES[:, None])
    misfit = np.maximum(value @ value - kept @ along**2, 1e-300)
    best = int(np.argmax(np.log1p(-kept).sum(axis=1) - freedom * np.log(misfit)))
    predicted = signals @ (right.T @ (along * singular / (singular**2 + _RIDGES[best])))
    leverage = left**2 @ kept[best]

    # A judge may follow people on one group and not on another.
    if labels.labelled_groups > 1:
        fitted = root * labels.centred(predicted[labels.row])
        noise = (labels.total((value - fitted) ** 2) + misfit[best] / freedom) / np.maximum(labels.count, 1)
        information = labels.total(fitted**2)
        precision = np.maximum(information + noise / _OWN_SLOPE**2, 1e-300)
        slope = np.clip(1 + labels.total(fitted * (value - fitted)) / precision, 0, 2)
        predicted = predicted * slope[labels.group]
        others = 1 - information / max(information.sum(), 1e-300)
        leverage = leverage + fitted**2 * (others / precision)[labels.own]
    return predicted, np.minimum(leverage, 0.75)


def if_chosen_by_value(signal: FloatArray, labels: Labels, bounds: Bounds) -> tuple[Estimate, FloatArray]:
    """The means and their standard errors, if the labels' own values decided which texts were labelled.

    The labels then show only how the signal depends on them. For yes-or-no labels, to invert that is
    Rogan and Gladen's estimator (1978).
    """
    value, seen = labels.centred(labels.value), labels.centred(signal[labels.row])
    spread = max(float(labels.weight @ value**2), 1e-30)
    slope = max(float(labels.weight @ (value * seen)) / spread, 1e-9)
    noise = np.sum((seen - slope * value) ** 2) / max(len(value) - labels.labelled_groups - 1, 1)
    shift = -labels.mean(signal[labels.row]) / slope
    rest = np.maximum(labels.total(labels.share**2) - ratio(1, labels.size), 0)
    se = np.sqrt(noise * (rest + shift**2 * labels.weight.mean() / spread)) / slope
    mean, half = labels.mean(labels.value) + shift, critical_value(np.inf) * se
    low, high = bounds or (labels.value.min(), labels.value.max())
    return Estimate(mean, np.clip(mean - half, low, high), np.clip(mean + half, low, high)), se


def _unit(labels: Labels) -> float:
    """The square of one error of the usual size."""
    return 1.0 if labels.is_yes_or_no else max(float(labels.value.var()), 1e-300)


def _influence(labels: Labels, predicted: FloatArray, leverage: FloatArray, df: FloatArray) -> FloatArray:
    """Errors are scaled up to what they would be had the label played no part in its own prediction."""
    influence = predicted / labels.size[labels.group]
    errors = labels.centred(labels.value - predicted[labels.row]) / (1 - leverage)
    influence[labels.row] += labels.share * errors * np.sqrt(1 + 1 / df)[labels.own]
    return np.asarray(influence)


def _covariance(influence: FloatArray, cluster: IntArray, group: IntArray, n_groups: int) -> FloatArray:
    shape = int(cluster.max(initial=0)) + 1, n_groups
    by_cluster = sparse.csr_array((influence, (cluster, group)), shape=shape)
    return np.asarray((by_cluster.T @ by_cluster).toarray())


def _of_gaps(covariance: FloatArray) -> FloatArray:
    variance = np.diag(covariance)
    return np.asarray(np.maximum(variance[:, None] + variance - 2 * covariance, 0))


def _between_people(labels: Labels, predicted: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The covariances clustered by person, and by person and item; and each group's number of people."""
    crowd, n = labels.crowd, labels.n_groups
    assert crowd is not None
    group, share = labels.own[crowd.row], labels.share[crowd.row] * crowd.share
    errors = crowd.value - predicted[crowd.row] - labels.mean(labels.value - predicted)[group]
    people = ratio(1, np.diag(_covariance(share, crowd.person, group, n)))
    people = np.where(people > 1 + 1e-9, people, 1)
    # With few people, each pulls the mean towards their own taste.
    scale = np.sqrt(people / np.maximum(people - 1, 0.25))[group]
    visit = np.unique(crowd.visits(labels.cluster[labels.row]), return_inverse=True)[1]
    by_person = _covariance(share * errors * scale, crowd.person, group, n)
    return by_person, _covariance(share * errors, visit, group, n), people


def _interval(
    mean: FloatArray, variance: FloatArray, df: FloatArray, bounds: Bounds, anytime: bool
) -> Estimate:
    """With bounds it is Wilson's, at the number of labels that would give this variance alone."""
    reach = critical_value(df, anytime)
    if bounds is None:
        return Estimate(mean, mean - reach * np.sqrt(variance), mean + reach * np.sqrt(variance))
    low, width = bounds[0], bounds[1] - bounds[0]
    rate = np.clip((mean - low) / width, 0, 1)
    worth = ratio(rate * (1 - rate) * width**2, variance)
    return Estimate(*(low + width * each for each in proportion(rate * worth, worth, reach)))
