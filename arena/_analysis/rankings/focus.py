"""The `focus` table: one critic's win rate against each rival in each category, and on average."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from arena._analysis.claims.claim import Claim, all_of
from arena._analysis.claims.critics import beats, better, by_truth
from arena._analysis.claims.standing import leading_target
from arena._analysis.comparisons import Comparisons
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.errors.readings import current_readers
from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import critic_names, joined
from arena._analysis.groups import criterion_parts, group_column, is_by_criterion, item_groups
from arena._analysis.rankings.pair_tests import pair_test
from arena._analysis.reported_raters import reported_raters
from arena._analysis.selection.labels import UNGROUPED
from arena._analysis.table_list import TABLE_SPECS
from arena._core.errors import ArenaError, did_you_mean
from arena._core.records import TRUTH
from arena._stats.arrays import IntArray
from arena._stats.crowd import Crowd
from arena._stats.intervals import ALPHA, holm, mean_intervals

AVERAGE = "average"
#: The row in which every category weighs the same, however few comparisons it has.
MEAN_OF_GROUPS = "mean of categories"


def focus(evidence: Evidence) -> pd.DataFrame:
    """Each rival's `average` pools its comparisons. With several categories, their plain mean follows.

    The categories are the groups of `options.by`, if it is set. Criteria have no average. `p_value` is
    corrected over the rivals in one category, as in `head_to_head`. Empty without `options.focus`.
    """
    name, by = evidence.options.focus, evidence.options.by or "category"
    found = []
    if name is not None:
        if name not in evidence.critics:
            selected = "" if evidence.source is evidence.observations else " in the selected data"
            hint = did_you_mean(name, evidence.critics)
            raise ArenaError(f'There is no critic "{name}" to focus on{selected}. {hint}')
        if is_by_criterion(evidence):
            for label, part in criterion_parts(evidence).items():
                everything = {UNGROUPED: part.item_ids}
                found += [{**rows, "category": label} for rows in _each_rater(part, name, everything)]
        else:
            found = _each_rater(evidence, name, evidence.once(_groups))
        if not found and not leading_target(evidence):
            evidence.warn(f"{name} has no comparisons yet, so there is nothing to focus on.")
    column = by if by == "category" else group_column(by, list(TABLE_SPECS["focus"].types))
    return joined(found, "focus").rename(columns={"category": column})


def categories(evidence: Evidence) -> list[str]:
    """In the order shown, with the averages last."""
    if is_by_criterion(evidence):
        return list(criterion_parts(evidence))
    return [*_labels(evidence.once(_groups)), AVERAGE, MEAN_OF_GROUPS]


def cell_claim(evidence: Evidence, row: Mapping[str, Any], label: str) -> Claim:
    """Whether a row of the table shows that the critic that is ahead there is the better one."""
    if label == MEAN_OF_GROUPS or not row["p_value"] < ALPHA:
        return Claim("unsettled")
    part = _part(evidence, label)
    pair = (row["critic"], row["opponent"]) if row["win_rate"] > 0.5 else (row["opponent"], row["critic"])
    test = pair_test(part, row["rater"], *pair)
    claims = [beats(part, test)] if test else []
    # Mean scores, or F1, decide as they do for the gate.
    if leading_target(evidence):
        claims.append(better(part, *pair).claim)
    elif row["rater"] == TRUTH and current_readers(part):
        claims.append(by_truth(part, *pair).claim)
    return all_of(claims)


def _part(evidence: Evidence, label: str) -> Evidence:
    if is_by_criterion(evidence):
        return criterion_parts(evidence)[label]
    known, groups = _parts(evidence), evidence.once(_groups)
    if label not in known:
        known[label] = evidence.restricted(list(groups.values())[_labels(groups).index(label)])
    return known[label]


@cached
def _parts(evidence: Evidence) -> dict[str, Evidence]:
    """Filled as categories are asked for."""
    return {AVERAGE: evidence}


def _groups(evidence: Evidence) -> dict[str, list[str]]:
    return item_groups(evidence, evidence.options.by or "category")


def _labels(groups: dict[str, list[str]]) -> list[str]:
    return [f'"{label}"' if label in (AVERAGE, MEAN_OF_GROUPS) else label for label in groups]


def _each_rater(evidence: Evidence, name: str, groups: dict[str, list[str]]) -> list[dict[str, Any]]:
    code = evidence.critics.index(name)
    places = {item_id: place for place, members in enumerate(groups.values()) for item_id in members}
    category = np.array([places[item_id] for item_id in evidence.item_ids], dtype=np.int64)
    found = []
    for rater, rows in reported_raters(evidence).items():
        own = rows.take(rows.involve(code))
        if own:
            found.append(
                {
                    "rater": rater,
                    "critic": name,
                    **_rows(evidence, rater, own, code, category, _labels(groups)),
                }
            )
    return found


def _rows(
    evidence: Evidence, rater: str, own: Comparisons, code: int, category: IntArray, labels: list[str]
) -> dict[str, Any]:
    width = len(labels) + 2
    size = len(evidence.critics) * width
    rival = own.critic + own.opponent - code
    within = rival * width + category[own.item]
    # Every comparison counts three times: in its category's cell, and in the rival's last two.
    cell = np.concatenate([within, (rival + 1) * width - 2, (rival + 1) * width - 1])
    count = np.bincount(cell, minlength=size)
    crowd = crowd_behind(evidence, rater, own)
    if crowd is not None:
        value = np.where(own.critic[crowd.row] == code, crowd.value, 1 - crowd.value)
        thrice = np.concatenate([crowd.row + copy * len(own) for copy in range(3)])
        crowd = Crowd(np.tile(crowd.person, 3), thrice, np.tile(value, 3))
    weights = np.concatenate(
        [own.weights, own.weights, own.weights / np.bincount(within, own.weights)[within]]
    )
    values, clusters = np.tile(own.outcome_for(code), 3), np.tile(own.cluster, 3)
    rate = mean_intervals(
        values, clusters, cell, size, weights=weights, crowd=crowd, anytime=evidence.options.anytime
    )
    shown = np.flatnonzero(count)
    if len(labels) == 1:
        shown = shown[(shown % width == 1) | ((shown % width == 0) & (labels != [UNGROUPED]))]
    p_value = rate.p_value[shown]
    for column in np.unique(shown % width):
        family = shown % width == column
        p_value[family] = holm(p_value[family])
    return {
        "opponent": critic_names(evidence)[shown // width],
        "category": np.array([*labels, AVERAGE, MEAN_OF_GROUPS], dtype=object)[shown % width],
        "win_rate": rate.mean[shown],
        "low": rate.low[shown],
        "high": rate.high[shown],
        "comparisons": count[shown],
        "p_value": p_value,
    }
