"""Which judges are best shown to follow people, or else the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena._analysis.agreement.agreement import with_humans, with_truth
from arena._analysis.agreement.holdout import testing_part
from arena._analysis.agreement.people import against_humans, against_truth, failed_rows
from arena._analysis.correctness.truth import truth_comparisons
from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._core.records import HUMANS
from arena._core.text import counted, percent
from arena._stats.intervals import mean_interval

#: A rater is shown to be no better than chance if its accuracy may be 50%, and is surely below this.
_USEFUL_ACCURACY = 0.65


@cached
def standings(evidence: Evidence) -> pd.DataFrame:
    """The `agreement` rows of the raters that could be checked, best first, with `follows` set.

    They go by the interval's low end, or a rater with two lucky comparisons would come first. That interval
    leaves out the comparisons on which any of them failed, or to fail on the hard ones would be a gain.
    """
    tested = testing_part(evidence)
    rows = with_humans(tested).dropna(subset="agreement")
    rows = rows.assign(
        follows=rows["kappa_low"] > 0, passed=rows["alt_test"] == "passed", low=rows["agreement_low"]
    )
    if evidence.humans is None:
        rows = with_truth(tested).dropna(subset="accuracy")
        rows = rows[rows["rater"] != HUMANS]
        rows = rows.assign(follows=rows["accuracy_low"] > 0.5, passed=False, low=rows["accuracy_low"])
    rows = rows.assign(answers=rows["failed"] < rows["comparisons"])
    if len(rows) > 1 and rows["failed"].any():
        rows["low"] = _on_what_all_answered(tested, list(rows["rater"]), list(rows["rater"][rows["answers"]]))
    order = ["follows", "answers", "passed", "low", "failed"]
    return rows.sort_values(order, ascending=[False] * 4 + [True], kind="stable", ignore_index=True)


def _on_what_all_answered(evidence: Evidence, raters: list[str], answering: list[str]) -> list[float]:
    reference, checked = evidence.humans, against_humans(evidence)
    if reference is None:
        reference, checked = truth_comparisons(evidence), against_truth(evidence)
    assert reference is not None
    kept = np.ones(len(reference), dtype=bool) if evidence.humans else reference.label != 0.5
    for rater in answering:
        kept[failed_rows(evidence, rater, reference)] = False
    lows = []
    for judged, rows in map(checked.__getitem__, raters):
        miss = np.abs(judged.label - reference.label[rows])
        credit = miss == 0 if evidence.humans else 1 - miss
        lows.append(mean_interval(credit[kept[rows]], judged.cluster[kept[rows]]).low)
    return lows


@dataclass(frozen=True)
class AgainstChance:
    """How often a rater picks the critique that people, or the truth, picked."""

    is_useful: bool
    is_useless: bool
    clause: str


@cached_on_whole
def against_chance(evidence: Evidence) -> dict[str, AgainstChance]:
    """For each judge, scorer and the panel that people or the truth could check. The worse finding counts."""
    found: dict[str, AgainstChance] = {}
    if evidence.humans is None and truth_comparisons(evidence) is None:
        return found
    for table, picked in (
        (with_truth(evidence), "the critique that is right"),
        (with_humans(evidence), "people's winner"),
    ):
        for row in table.dropna(subset="accuracy").to_dict("records"):
            low, high, earlier = row["accuracy_low"], row["accuracy_high"], found.get(row["rater"])
            is_useful, is_useless = low > 0.5, low <= 0.5 and high < _USEFUL_ACCURACY
            if row["rater"] != HUMANS and (
                earlier is None or is_useless or (is_useful and not earlier.is_useless)
            ):
                clause = (
                    f"does {'worse' if high < 0.5 else 'no better'} than chance: it picks {picked} in "
                    f"{percent(row['accuracy'], 0)} of {counted(row['decided'], 'pair')}"
                )
                found[row["rater"]] = AgainstChance(is_useful, is_useless, clause)
    return found
