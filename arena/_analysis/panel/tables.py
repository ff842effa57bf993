"""The `panel` and `error_correlation` tables: how the judges were pooled, and how alike they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence, cached_on_whole
from arena._analysis.frames import from_rows, joined
from arena._analysis.panel.panel import pair_pooling, panel
from arena._analysis.panel.pooled_scores import pooled_scores, score_poolings
from arena._analysis.panel.votes import LABELS_FOR_ERRORS, UNLABELLED, Pooling
from arena._core.records import HUMANS
from arena._stats.arrays import FloatArray
from arena._stats.panel.anchored import ANCHORED
from arena._stats.panel.independence import effective_judges, error_correlations, unique_shares

#: A smaller difference in the share of variance that two judges add is of no account.
_LEAST_GAP = 0.005


@dataclass(frozen=True)
class SharedErrors:
    """One entry, or one row and column, for each of the pooled raters."""

    pooling: Pooling
    against: str
    correlation: FloatArray
    shared: FloatArray
    adds: FloatArray


def panel_table(evidence: Evidence) -> pd.DataFrame:
    """A row for each method. `agreement` is with people, on labels that the method has not seen."""
    # Called for their warnings, which belong with this table.
    panel(evidence)
    pooled_scores(evidence)
    rows = [row for pooled, found in shared_errors(evidence).items() for row in _methods(pooled, found)]
    return from_rows(rows, "panel")


def error_correlation(evidence: Evidence) -> pd.DataFrame:
    """A row for each two judges, both ways round."""
    parts: list[dict[str, Any]] = []
    for pooled, found in shared_errors(evidence).items():
        names = np.array(found.pooling.raters, dtype=object)
        pair = np.nonzero(~np.eye(len(names), dtype=bool))
        judges = {"rater": names[pair[0]], "other": names[pair[1]]}
        figures = {"correlation": found.correlation[pair], "shared": found.shared[pair]}
        parts.append({"pooled": pooled, "against": found.against, **judges, **figures})
    return joined(parts, "error_correlation")


@cached_on_whole
def shared_errors(evidence: Evidence) -> dict[str, SharedErrors]:
    """For each kind of thing that is pooled, with comparisons first."""
    pairs = pair_pooling(evidence)
    poolings = {"comparisons": pairs.pooling} if pairs else {}
    poolings |= {f"{target} scores": found.pooling for target, found in score_poolings(evidence).items()}
    found = {}
    for pooled, pooling in poolings.items():
        against, rows, truth = pooling.reference
        votes = pooling.votes[rows]
        correlation, shared = error_correlations(votes, pooling.has_vote[rows], truth)
        adds = unique_shares(votes, truth)
        if np.isnan(correlation).all():
            adds[:] = np.nan
        elif against != HUMANS:
            # The two fits can follow different groups of judges. A judge adds little only if both say so.
            adds = np.maximum(adds, unique_shares(votes, np.tanh(pooling.margins("weighted") / 2)))
            evidence.note(
                f"People decided fewer than {LABELS_FOR_ERRORS} of the panel's {pooled}, so which judges err "
                "together, and what each adds, is estimated from their own votes. A mistake that most of "
                "them share cannot be seen."
            )
        found[pooled] = SharedErrors(pooling, against, correlation, shared, adds)
    return found


def _adds_least(found: SharedErrors) -> str | None:
    """None unless one judge is surely last. The root of a share has a standard error of at most 1 / √n."""
    if np.isnan(found.adds).any():
        return None
    least, following = np.sort(found.adds)[:2]
    error = 1 / np.sqrt(len(found.pooling.reference[2]))
    clear = following - least >= _LEAST_GAP and np.sqrt(following) - np.sqrt(least) > error
    return found.pooling.raters[int(found.adds.argmin())] if clear else None


def _methods(pooled: str, found: SharedErrors) -> Iterator[tuple[object, ...]]:
    pooling = found.pooling
    truth, majority = pooling.truth[pooling.labelled], pooling.decided_by("majority")
    summary = (len(pooling.raters), effective_judges(found.correlation), _adds_least(found))
    for method in (*UNLABELLED, ANCHORED) if pooling.can_choose else UNLABELLED:
        decided = pooling.decided_by(method)
        if method == ANCHORED:
            agreement = pooling.choice.agreement[ANCHORED]
        else:
            agreement = float(np.mean(decided[pooling.labelled] == truth)) if len(truth) else np.nan
        differs = np.mean(decided != majority)
        yield pooled, method, method == pooling.method, agreement, len(truth), differs, *summary
