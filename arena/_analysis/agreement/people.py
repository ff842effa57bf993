"""Single people's votes, and the comparisons on which another rater can be checked against them."""

from dataclasses import dataclass

import numpy as np

from arena._analysis.comparisons import Comparisons, find
from arena._analysis.correctness.truth import truth_comparisons
from arena._analysis.crowd.sampled import single_votes
from arena._analysis.evidence import Evidence, cached
from arena._analysis.reported_raters import reported_raters
from arena._core.records import HUMANS, TRUTH
from arena._stats.agreement import krippendorff_alpha, label_counts
from arena._stats.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class Votes:
    """Every single person's comparisons, concatenated."""

    person: IntArray
    comparison: IntArray  # a row of `Evidence.humans`
    label: FloatArray
    #: For each row of `Evidence.humans`, how many people said loss, tie and win.
    counts: IntArray


@cached
def votes(evidence: Evidence) -> Votes:
    single = single_votes(evidence)
    label = np.sign(single.value - 0.5) / 2 + 0.5
    return Votes(single.person, single.row, label, label_counts(single.row, label))


@cached
def human_alpha(evidence: Evidence) -> float:
    return krippendorff_alpha(votes(evidence).counts)


@cached
def against_humans(evidence: Evidence) -> dict[str, tuple[Comparisons, IntArray]]:
    """For each judge, scorer and the panel: its comparisons that people voted on, and their rows in `humans`.

    Empty if nobody voted.
    """
    return {rater: found for rater, found in _against(evidence, evidence.humans).items() if rater != HUMANS}


@cached
def against_truth(evidence: Evidence) -> dict[str, tuple[Comparisons, IntArray]]:
    """As `against_humans`, for the derived rater `truth`. People are checked against it too."""
    return _against(evidence, truth_comparisons(evidence))


def failed_rows(evidence: Evidence, rater: str, reference: Comparisons) -> IntArray:
    """The rows of `reference` on which a failed verdict left this rater with no outcome."""
    if rater not in evidence.kinds:
        return np.empty(0, dtype=np.int64)
    pairs = evidence.judged_pairs
    start, end = np.searchsorted(pairs.rater, list(evidence.kinds).index(rater) + np.arange(2))
    own = pairs.take(slice(start, end))
    rows = find(own.key[(own.failed > 0) & np.isnan(own.outcome)], reference.key)
    return rows[rows >= 0]


def _against(evidence: Evidence, reference: Comparisons | None) -> dict[str, tuple[Comparisons, IntArray]]:
    found = {}
    if reference is not None:
        for rater, judged in reported_raters(evidence).items():
            if rater != TRUTH or rater in evidence.kinds:
                rows = find(judged.key, reference.key)
                found[rater] = judged.take(rows >= 0), rows[rows >= 0]
    return found
