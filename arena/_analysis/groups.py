"""Any table, once for each group: by a column of the items, by how their answers scored, or by criterion."""

import shlex
from collections.abc import Callable, Mapping

import pandas as pd

from arena._analysis.data_warnings import warn_of_data
from arena._analysis.evidence import Evidence, cached
from arena._analysis.selection.criteria import CRITERION, chosen_criteria, has_criteria
from arena._analysis.selection.labels import UNGROUPED, item_labels
from arena._core.errors import ArenaError
from arena._core.records import JUDGEMENTS, OVERALL, POINTS, REVISIONS, TABLES
from arena._core.text import counted, listed

SEVERITY = "severity"
_MOST_GROUPS = 200
_RATED = [table for table in TABLES if "rater" in table.key and "item_id" in table.key]


def grouped(evidence: Evidence, table: Callable[[Evidence], pd.DataFrame]) -> pd.DataFrame:
    """The table for each group of `options.by`, named in a first column."""
    by = str(evidence.options.by)
    empty = evidence.once(table).iloc[:0]
    frames = each_part(evidence, by, parts(evidence), table)
    rows = pd.concat([frame for frame in frames.values() if len(frame)] or [empty], ignore_index=True)
    labels = pd.Series([label for label, frame in frames.items() for _ in range(len(frame))], dtype=str)
    rows.insert(0, group_column(by, list(rows.columns)), labels)
    return rows


def each_part(
    evidence: Evidence, by: str, groups: Mapping[str, Evidence], table: Callable[[Evidence], pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """The table for each of the groups, whose remarks join those of `evidence`."""
    frames = {}
    for label, part in groups.items():
        frames[label] = part.once(table)
        if part.criterion != evidence.criterion:
            part.once(warn_of_data)  # a criterion's verdicts can fail alone
        if part is not evidence:
            evidence.remarks.add_group(by, label, part.remarks)
    return frames


def group_column(by: str, taken: list[str]) -> str:
    return f"item_{by}" if by in taken else by


def item_groups(evidence: Evidence, by: str) -> dict[str, list[str]]:
    """The ids of the rated items in each group, in the order in which groups are shown."""
    rated = " UNION ".join(
        f"SELECT item_id FROM {table.name}" for table in (*_RATED, JUDGEMENTS, POINTS, REVISIONS)
    )
    labels = item_labels(evidence.source, by)
    groups: dict[str, list[str]] = {label: [] for label in (*labels.values(), UNGROUPED)}
    for (item_id,) in evidence.observations.rows(rated):
        groups[labels.get(item_id, UNGROUPED)].append(item_id)
    groups = {label: members for label, members in groups.items() if members}
    _check_count(by, len(groups))
    return groups


def _check_count(by: str, groups: int) -> None:
    if groups > _MOST_GROUPS:
        raise ArenaError(
            f'"{by}" splits the items into {counted(groups, "group")}, and a report takes at most '
            f"{_MOST_GROUPS}. Group by a column with fewer values."
        )


@cached
def parts(evidence: Evidence) -> dict[str, Evidence]:
    """The evidence in each group of `options.by`, by the group's label."""
    if is_by_criterion(evidence):
        return criterion_parts(evidence)
    by = str(evidence.options.by)
    if by == SEVERITY and evidence.observations.rows("FROM errors WHERE severity IS NOT NULL LIMIT 1"):
        # An item is in the group of each of its errors.
        query = (
            "SELECT coalesce(severity, ?) AS label, list(DISTINCT item_id) FROM errors GROUP BY ALL ORDER "
            "BY label"
        )
        found = evidence.observations.rows(query, [UNGROUPED])
        _check_count(by, len(found))
        return {label: evidence.restricted(members, label) for label, members in found}
    groups = item_groups(evidence, by)
    if list(groups) == [UNGROUPED]:
        raise ArenaError(f'No rated item has a value for "{by}", so there is nothing to group by.')
    return {label: evidence.restricted(members) for label, members in groups.items()}


@cached
def is_by_criterion(evidence: Evidence) -> bool:
    """Where no rater was asked a criterion, the word can still name a column of the items."""
    return evidence.options.by == CRITERION and has_criteria(evidence.source)


@cached
def criterion_parts(evidence: Evidence) -> dict[str, Evidence]:
    """The evidence on each question that was asked. Each is whole, with its own codes for items."""
    return {
        label: evidence if name == evidence.criterion else Evidence(evidence.source, evidence.options, name)
        for label, name in chosen_criteria(evidence.source, evidence.options).items()
    }


def only_criteria(evidence: Evidence) -> str:
    """A sentence for where nothing is found because nobody was asked the overall question. Else empty."""
    criteria = chosen_criteria(evidence.source, evidence.options)
    if evidence.criterion != OVERALL or not criteria or OVERALL in criteria.values():
        return ""
    flag = shlex.quote(f"{CRITERION}={next(iter(criteria))}")
    return f"Raters were asked only about {listed(list(criteria), 4)}. To choose a criterion: --where {flag}."
