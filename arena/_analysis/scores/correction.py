"""Correct the judges' means by people's labels, if the labelled texts can stand for the rest.

Scores are corrected so, and so is what a reader makes of critiques.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from arena._analysis.evidence import Evidence
from arena._analysis.item_features import item_features
from arena._analysis.selection.labels import item_labels
from arena._core.text import listed
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.calibration.balance import balance
from arena._stats.calibration.means import (
    Bounds,
    Labels,
    Means,
    any_follows,
    estimate_means,
    following,
    if_chosen_by_value,
    standardised,
)
from arena._stats.calibration.vote_weights import vote_weights

#: A judge with more grades than this has them cut into fifths for the check of the sample.
_MOST_GRADES = 7
#: Every two of this many judges are checked for labels that followed their disagreement.
_MOST_PAIRED = 8
#: So many passes with exactly as many fails may be a quota, and so many are probably one.
_POSSIBLE_QUOTA, _LIKELY_QUOTA = 10, 30
#: An even split stands only if the judges' rates confirm it to within this much.
_MARGIN = 0.15
#: A weighted sample of which this share or more went unlabelled in one grade says nothing of that grade.
_UNSEEN_GRADE = 0.01

REMEDY = "Labels on a random sample would settle it."


@dataclass(frozen=True)
class Correction:
    #: None if the labels cannot stand for the rest.
    means: Means | None
    #: With the weights that make them like the rest.
    labels: Labels
    #: Whether any judge is shown to follow the labels, and the judges, those that do so best first.
    is_followed: bool
    judges: list[str]
    #: A clause on how the labelled texts are unlike the rest.
    unlike: str | None = None
    #: Whether the labels were weighted for the judges' grades, or for their chances in a draw.
    by_grade: bool = False
    #: Whether the intervals also allow that labels were chosen by their own value.
    is_widened: bool = False


def correct(
    evidence: Evidence,
    labels: Labels,
    item: IntArray,
    scores: Mapping[str, FloatArray],
    bounds: Bounds,
    draws: FloatArray | None,
) -> Correction:
    """`item` and each judge's `scores` are for every text. `draws` are weights from the recorded draws."""
    anytime = evidence.options.anytime
    labels = labels if draws is None else replace(labels, weight=draws)
    signals = standardised(np.column_stack(list(scores.values())), labels)
    p_values = following(signals, labels)
    judges = [list(scores)[column] for column in np.argsort(p_values, kind="stable")]
    if np.all((labels.count == 0) | (labels.count == labels.size)):
        means = estimate_means(labels, None, bounds, anytime=anytime)
        return Correction(means, labels, any_follows(signals, labels), judges)

    grades = {f"what {judge} gave them": _grades(score) for judge, score in scores.items()}
    for (one, mine), (two, theirs) in combinations(
        list(zip(scores, grades.values(), strict=True))[:_MOST_PAIRED], 2
    ):
        if max(mine.max(), theirs.max()) <= 2:
            grades[f"whether {one} and {two} agree"] = (mine == theirs).astype(np.int64)
    features = {name: levels[item] for name, levels in known_features(evidence, item, labels.row).items()}
    found = balance(features | grades, labels.group, labels.row, labels.weight, labels.cluster[labels.row])
    by_grade = [name for name in found.uneven if name in grades]
    unlike = (
        f"the labelled texts differ from the rest in {listed(found.uneven[:2])}" if found.uneven else None
    )
    refused = Correction(None, labels, any_follows(signals, labels), judges, unlike)
    if found.weight is None or any(_has_unseen_grade(grades[name], labels) for name in by_grade):
        return replace(refused, unlike=f"{unlike}, and some kinds have next to no labels")

    # Weights mend labels that were chosen by a grade, but not those chosen by their own value. The data
    # look the same either way, unless a quota shows which it was.
    useful = signals[:, p_values <= max(p_values.min(), 0.05)].mean(axis=1)
    other, se = if_chosen_by_value(useful, labels, bounds)
    part, has = labels.count[labels.count > 0] / len(labels.row), labels.count > 0
    shift = abs(part @ (other.value - labels.mean(labels.value))[has])
    error = float(np.sqrt(part**2 @ se[has] ** 2))
    each = _quota(labels.value, labels) if draws is None else 0
    is_unconfirmed = each >= _LIKELY_QUOTA and (2 * error > _MARGIN or shift > min(2 * error, _MARGIN))
    if each >= _POSSIBLE_QUOTA and (by_grade or is_unconfirmed):
        quota = "the labels are exactly half passes and half fails, as if they were chosen by people's answer"
        return replace(refused, unlike=quota)
    has_quota = any(_quota(score[labels.row], labels) >= _POSSIBLE_QUOTA for score in scores.values())
    may_be_by_value = each >= _LIKELY_QUOTA or (each >= _POSSIBLE_QUOTA and shift > 1.3 * error)
    if by_grade and draws is None and not has_quota:
        if not refused.is_followed:
            return replace(refused, unlike=f"{unlike}, and may have been chosen by people's own answer")
        may_be_by_value = True

    labels = replace(labels, weight=found.weight)
    is_followed = any_follows(signals, labels) or (bool(by_grade) and refused.is_followed)
    means = estimate_means(labels, signals if is_followed else None, bounds, anytime=anytime)
    # A mean outside the scale shows that the labels were not chosen by their value.
    reach = 2 * se[has]
    possible = np.all(np.abs(other.value - np.clip(other.value, other.low, other.high))[has] <= reach)
    is_widened = bool(may_be_by_value and possible and is_followed)
    means = means.widened(other) if is_widened else means
    return Correction(
        means, labels, is_followed, judges, unlike, bool(by_grade) or draws is not None, is_widened
    )


def known_features(evidence: Evidence, item: IntArray, labelled: IntArray) -> dict[str, IntArray]:
    """`item_features`, less the columns that came with the labels: having a value there is having a label."""
    others, found = item[~np.isin(item, item[labelled])], {}
    for name, levels in item_features(evidence).items():
        is_uniform = len(others) > 0 and np.ptp(levels[others]) == 0
        if not is_uniform or evidence.item_ids[others[0]] in item_labels(evidence.source, name):
            found[name] = levels
    return found


def remark(evidence: Evidence, found: Correction, figure: str) -> None:
    """Warn of labels that were weighted. `figure` names what they correct."""
    widened = (
        "Labels that were chosen by people's own answer cannot be weighted, so the intervals of "
        f"{figure} allow for that too. A draw_probability for each label would rule it out."
    )
    if found.unlike and found.means is not None:
        weighted = f"{found.unlike[0].upper()}{found.unlike[1:]}, and {figure} is weighted for that."
        evidence.warn(f"{weighted} {widened}" if found.is_widened else weighted)
    elif found.is_widened:
        evidence.warn(f"The labels are exactly half passes and half fails. {widened}")


def draw_weights(evidence: Evidence, rows: str, keys: IntArray, population: int) -> FloatArray | None:
    """For the labelled texts with these keys. `rows` is a query of people's labels, each with a `key`."""
    first = "arg_min({0}, (coalesce(created_at, 0), coalesce(-draw_pool, 0), draw_probability))"
    key, probability, pool, turn = evidence.observations.arrays(
        f"""
        SELECT key, {first.format("draw_probability")} AS probability,
               coalesce({first.format("nullif(draw_pool, 0)")}::DOUBLE, 'NaN') AS pool,
               rank() OVER (ORDER BY min(coalesce(created_at, 0)), max(draw_pool) DESC) AS turn
        FROM ({rows}) WHERE draw_probability > 0 AND draw_probability <= 1 GROUP BY key ORDER BY key
        """
    )
    if not np.isin(keys, key).all():
        return None
    row = np.searchsorted(key, keys)
    turn = np.searchsorted(np.sort(turn[row]), turn[row], side="right")
    weight = vote_weights(probability[row], pool[row], turn, population)
    return np.asarray(weight / weight.mean())


def _grades(score: FloatArray) -> IntArray:
    """Codes from 1, and 0 for no score."""
    has = ~np.isnan(score)
    cuts = np.unique(score[has])
    if len(cuts) > _MOST_GRADES:
        cuts = np.quantile(score[has], np.arange(5) / 5)
    return np.where(has, np.searchsorted(cuts, score, side="right"), 0)


def _has_unseen_grade(grades: IntArray, labels: Labels) -> bool:
    share = np.bincount(grades) / len(grades)
    seen = np.bincount(grades[labels.row], minlength=len(share)) > 0
    return bool(seen[1:].sum() == 1 and share[1:][~seen[1:]].sum() >= _UNSEEN_GRADE)


def _quota(values: FloatArray, labels: Labels) -> int:
    """The number of passes, if there are exactly as many fails and nothing else. Otherwise 0."""
    passes, fails = int(np.sum(values == 1)), int(np.sum(values == 0))
    return passes if passes == fails == len(labels.row) / 2 else 0
