"""The `agreement` table: each judge against people, and any two raters who share enough comparisons."""

from bisect import bisect
from collections.abc import Iterator

import numpy as np
import pandas as pd

from arena._analysis.agreement import stand_in
from arena._analysis.agreement.holdout import for_each_part
from arena._analysis.agreement.people import against_humans, against_truth, failed_rows, human_alpha
from arena._analysis.calibrated.draw_weights import drawn
from arena._analysis.comparisons import Comparisons
from arena._analysis.correctness.truth import truth_comparisons
from arena._analysis.crowd.sampled import single_votes, voters
from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import from_frame
from arena._analysis.rankings.fits import direct_fits
from arena._core.records import HUMANS, TRUTH
from arena._stats import agreement as labels
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.intervals import mean_interval, mean_intervals

#: Two single raters get a row from this many shared comparisons.
MIN_SHARED = 20
#: Rows for two people may compare this many pairs of votes in all, or this many for each vote.
_PAIRS_OF_VOTES, _PAIRS_FOR_EACH_VOTE = 300_000, 3


def agreement(evidence: Evidence) -> pd.DataFrame:
    """The rows against `humans` come first, then those against `truth`, then pairs of raters, people last."""
    if evidence.options.holdout and evidence.humans is not None:
        drawn(evidence)  # the parts keep their warnings to themselves
    checked = [for_each_part(evidence, table) for table in (with_humans, with_truth)]
    return _stacked([*checked, *_between_raters(evidence)])


@cached
def with_humans(evidence: Evidence) -> pd.DataFrame:
    humans, parts = evidence.humans, []
    if humans is not None:
        drawn(evidence)  # warns if the draws were uneven
        for rater, (judged, rows) in against_humans(evidence).items():
            figures = _against(evidence, rater, judged, HUMANS, humans, rows)
            more = {"human_alpha": human_alpha(evidence), **stand_in.stand_in(evidence, rater)}
            parts.append(pd.DataFrame(figures | more))
    return _stacked(parts)


@cached
def with_truth(evidence: Evidence) -> pd.DataFrame:
    """Read `accuracy` here: `truth` ties two critiques that are both right, where a judge may prefer one."""
    truth = truth_comparisons(evidence)
    if truth is None:
        return _stacked([])
    checked = against_truth(evidence).items()
    parts = [_against(evidence, rater, judged, TRUTH, truth, rows) for rater, (judged, rows) in checked]
    return _stacked(list(map(pd.DataFrame, parts)))


def _against(
    evidence: Evidence, rater: str, judged: Comparisons, other: str, reference: Comparisons, rows: IntArray
) -> dict[str, object]:
    """One row, against the labels that `other` gave to the same comparisons."""
    label = reference.label[rows]
    decided = label != 0.5
    credit = 1 - np.abs(judged.label - label)[decided]
    accuracy = mean_interval(credit, judged.cluster[decided], anytime=evidence.options.anytime)
    return _figures(
        evidence, judged.label, label, judged.cluster, np.zeros(len(label), dtype=np.int64), 1
    ) | {
        "rater": rater,
        "other": other,
        "rank_correlation": _rank_correlation(evidence, rater, other),
        "failed": len(failed_rows(evidence, rater, reference)),
        "decided": len(credit),
        "accuracy": accuracy.mean,
        "accuracy_low": accuracy.low,
        "accuracy_high": accuracy.high,
    }


def _people_to_pair(evidence: Evidence) -> set[str]:
    """Pairs grow with the square of a crowd. So the busiest people are taken while the work stays small."""
    single, names = single_votes(evidence), voters(evidence)
    sizes = np.bincount(single.person)
    busiest = np.argsort(-sizes, kind="stable")[: np.sum(sizes >= MIN_SHARED)]
    place = np.full(len(sizes), len(busiest))
    place[busiest] = np.arange(len(busiest))

    def pairs_of_votes(people: int) -> int:
        counts = np.bincount(single.row[place[single.person] < people])
        return int(counts @ (counts - 1)) // 2

    most = max(_PAIRS_OF_VOTES, _PAIRS_FOR_EACH_VOTE * len(single.row))
    taken = len(busiest)
    if pairs_of_votes(taken) > most:
        taken = bisect(range(taken), most, key=pairs_of_votes) - 1
        evidence.whole.note(
            "So many people share comparisons that the agreement table has rows for only the busiest of "
            "them. The annotators table has everyone's agreement with the others."
        )
    return {names[code] for code in busiest[:taken]}


def _between_raters(evidence: Evidence) -> Iterator[pd.DataFrame]:
    """For each rater, its rows with all the raters after it. Only shared comparisons cost time."""
    models = [
        rater for rater, found in evidence.of_kind("judge", "scorer").items() if len(found) >= MIN_SHARED
    ]
    names = np.array([*models, *sorted(_people_to_pair(evidence))], dtype=object)
    if len(names) < 2:
        return
    from scipy import sparse  # slow to load, and a lone judge needs none

    everyone = [evidence.comparisons[rater] for rater in names]
    sizes = [len(found) for found in everyone]
    row = np.unique(np.concatenate([found.key for found in everyone]), return_inverse=True)[1]
    # One is added because a sparse matrix cannot tell a loss from no opinion.
    opinion = np.concatenate([found.label for found in everyone]) + 1
    opinions = sparse.csr_array((opinion, (row, np.repeat(np.arange(len(names)), sizes))))

    for index, (mine, rows) in enumerate(zip(everyone, np.split(row, np.cumsum(sizes)[:-1]), strict=True)):
        theirs = opinions[rows].tocoo()
        keep = (theirs.col > index) & (np.bincount(theirs.col)[theirs.col] >= MIN_SHARED)
        if not keep.any():
            continue
        others, group = np.unique(theirs.col[keep], return_inverse=True)
        shared = mine.take(theirs.row[keep].astype(np.int64))
        figures = _figures(evidence, shared.label, theirs.data[keep] - 1, shared.cluster, group, len(others))
        rater = names[index]
        more: dict[str, object] = {"rater": rater, "other": names[others]}
        if evidence.kinds[rater] == "human":
            more["human_alpha"] = human_alpha(evidence)
        else:
            more["rank_correlation"] = [_rank_correlation(evidence, rater, other) for other in names[others]]
        yield pd.DataFrame(figures | more)


def _figures(
    evidence: Evidence, first: FloatArray, second: FloatArray, item: IntArray, group: IntArray, n_groups: int
) -> dict[str, object]:
    table = labels.crossed(first, second, group) if len(group) else np.zeros((n_groups, 3, 3))
    agreed = mean_intervals(first == second, item, group, n_groups, anytime=evidence.options.anytime)
    kappa, scale = labels.kappa(table), labels.kappa_per_agreement(table)
    return {
        "comparisons": np.bincount(group, minlength=n_groups),
        "items": np.bincount(np.unique(group << 32 | item) >> 32, minlength=n_groups),
        "agreement": labels.agreement(table),
        "agreement_low": agreed.low,
        "agreement_high": agreed.high,
        "agreement_no_ties": labels.agreement_no_ties(table),
        "kappa": kappa,
        "kappa_low": np.maximum(kappa - scale * (agreed.mean - agreed.low), -1),
        "kappa_high": np.minimum(kappa + scale * (agreed.high - agreed.mean), 1),
    }


def _rank_correlation(evidence: Evidence, rater: str, other: str) -> float:
    """Between two leaderboards, over the critics on both, if each puts them all on one scale."""
    fitted = direct_fits(evidence)
    if rater not in fitted or other not in fitted:
        return np.nan
    first, second = fitted[rater].fit, fitted[other].fit
    both = (np.bincount(first.group)[first.group] > 1) & (np.bincount(second.group)[second.group] > 1)
    if len(set(first.group[both])) != 1 or len(set(second.group[both])) != 1:
        return np.nan
    return labels.rank_correlation(first.strength[both], second.strength[both])


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    parts = [part for part in parts if len(part)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return from_frame(table, "agreement")
