"""Yes/no raters against people's yes/no labels of the same texts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._analysis.frames import from_rows
from arena._analysis.groups import is_by_criterion, parts
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.scores.calibrated import calibrated_scores
from arena._analysis.scores.error_rates import ErrorRates, error_rates
from arena._analysis.scores.sheets import Sheet, sheets
from arena._core.records import PANEL
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.intervals import anytime_p, mean_interval
from arena._stats.proportions import Rate, alike_in_every_group


@dataclass(frozen=True)
class _Checked:
    """One rater's answers on the texts that people labelled."""

    text: IntArray
    said: FloatArray
    true: BoolArray
    weight: FloatArray
    rates: ErrorRates
    #: Whether people labelled only its passes, or only its fails. That fixes both rates at 0 or 1.
    is_one_sided: bool


def classification(evidence: Evidence) -> pd.DataFrame:
    """A pass is positive, and the people's majority is the truth. `low` and `high` bound the accuracy.

    A text on which the people split evenly is left out. An undecided rater is half right and half wrong.
    """
    rows, anytime = [], evidence.options.anytime
    for (rater, target), own in sorted(_checked(evidence).items()):
        right, cluster = (
            np.where(own.true, own.said, 1 - own.said),
            sheets(evidence)[target].cluster[own.text],
        )
        accuracy = mean_interval(right, cluster, weights=own.weight, anytime=anytime)
        row = {name: column[0] for name, column in own.rates.columns(anytime=anytime).items()}
        if own.is_one_sided:
            row = {name: value for name, value in row.items() if name.endswith("tives")}
        row |= {"accuracy": accuracy.mean, "low": accuracy.low, "high": accuracy.high, "n": len(right)}
        rows.append(
            row | {"rater": rater, "target": target, "p_value": _drift(evidence).get((rater, target))}
        )
    return from_rows(rows, "classification")


def misses(evidence: Evidence, rater: str, target: str) -> pd.DataFrame:
    """The texts behind the rater's false negatives, whose `label` is 1, and its false positives."""
    own = _checked(evidence).get((rater, target))
    if own is None:
        return pd.DataFrame(columns=["item_id", "critic", "label", "score"])
    sheet, missed = sheets(evidence)[target], own.said != own.true
    return pd.DataFrame(
        {
            "item_id": [evidence.item_ids[code] for code in sheet.item[own.text[missed]]],
            "critic": [sheet.authors[code] for code in sheet.author[own.text[missed]]],
            "label": own.true[missed].astype(int),
            "score": own.said[missed],
        }
    )


@cached
def _checked(evidence: Evidence) -> dict[tuple[str, str], _Checked]:
    """By rater and target."""
    found = {}
    for target, sheet in sheets(evidence).items():
        labels = sheet.yes_or_no_labels
        if labels is None:
            continue
        raters = {rater: marks for rater, marks in sheet.models.items() if marks.is_yes_or_no}
        if target in pooled_scores(evidence):
            raters[PANEL] = pooled_scores(evidence)[target]
        weight, is_refused = _weights(evidence, sheet)
        for rater, marks in raters.items():
            score = sheet.spread(marks)[labels.text]
            kept = ~np.isnan(score) & (labels.score != 0.5)
            if kept.any():
                text, said, true = (
                    labels.text[kept],
                    np.sign(score[kept] - 0.5) / 2 + 0.5,
                    labels.score[kept] > 0.5,
                )
                rates = error_rates(said, true, weight[text], sheet.cluster[text], np.zeros_like(text), 1)
                is_one_sided = bool(is_refused and np.ptp(said) == 0 and np.ptp(marks.given.score) > 0)
                found[rater, target] = _Checked(text, said, true, weight[text], rates, is_one_sided)
    return found


def _weights(evidence: Evidence, sheet: Sheet) -> tuple[FloatArray, bool]:
    """For each row of the sheet; and whether the labels cannot be made to stand for the rest."""
    weight, calibrated = np.ones(len(sheet.item)), calibrated_scores(evidence).get(sheet.target)
    if calibrated is None or (found := calibrated.correction) is None:
        return weight, False
    if found.by_grade:
        weight[np.flatnonzero(calibrated.texts)[found.labels.row]] = found.labels.weight
    return weight, found.means is None


@cached_on_whole
def _drift(evidence: Evidence) -> dict[tuple[str, str], float]:
    """The p-value that each rater has the same two rates in every group of `options.by`.

    Agreement alone would also move with the share of passes, while the judge stayed the same.
    """
    if evidence.options.by is None or is_by_criterion(evidence):
        return {}
    found = {}
    for key, whole in _checked(evidence).items():
        each = [own for part in parts(evidence).values() if (own := _checked(part).get(key))]
        rates = [own.rates for own in each if not own.is_one_sided]
        if len(rates) > 1:
            both = [own.positive for own in rates], [own.negative for own in rates]
            clusters = len(np.unique(sheets(evidence)[key[1]].cluster[whole.text]))
            joined = (Rate(*np.concatenate(one, axis=1)) for one in both)
            p_value = np.array(
                alike_in_every_group(*joined, clusters=clusters if clusters < len(whole.text) else None)
            )
            found[key] = float(anytime_p(p_value, len(whole.text)) if evidence.options.anytime else p_value)
    return found
