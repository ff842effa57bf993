"""Whether a judge favours the critics of its own family more than other raters do."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arena._analysis.comparisons import Comparisons, find
from arena._analysis.evidence import Evidence
from arena._analysis.judges.families import families
from arena._stats.arrays import BoolArray, FloatArray, IntArray, ratio
from arena._stats.squeeze import gap_scale


@dataclass(frozen=True)
class SelfPreference:
    judge: str
    critics: list[str]
    item: IntArray
    #: For each comparison of its family with an outsider: the judge's outcome for its own, less what
    #: the other raters' outcome predicts on the judge's `scale`.
    excess: FloatArray
    #: How wide the judge's gaps are beside the others', and the standard error that this adds to the mean.
    scale: float
    doubt: float
    #: Whether the only other raters were of the outsiders' families, so that the favour may be theirs.
    contested: bool


def self_preferences(evidence: Evidence) -> Iterator[SelfPreference]:
    """One for each judge that compared a critic of its family with one of another."""
    judges = evidence.of_kind("judge")
    of_judge, of_critic = families(evidence, "rater"), families(evidence, "critic")
    critic_family = np.array([of_critic[critic] or "" for critic in evidence.critics], dtype=object)
    in_family = {judge: critic_family == of_judge[judge] for judge in judges}
    for judge, rows in judges.items():
        own = in_family[judge]
        if not own.any():
            continue
        across = own[rows.critic] != own[rows.opponent]
        if not across.any():
            continue
        others = [
            (theirs, in_family[other])
            for other, theirs in judges.items()
            if of_judge[other] != of_judge[judge] and other not in evidence.earlier_versions
        ]
        if evidence.humans is not None:
            others.append((evidence.humans, np.zeros_like(own)))
        usual = _mean_outcome(rows, others)
        contested = bool(np.isnan(usual[across]).all())
        if contested:
            usual = _mean_outcome(rows, [(theirs, np.zeros_like(own)) for theirs, _ in others])
        critics = [name for name, related in zip(evidence.critics, own, strict=True) if related]
        known = ~np.isnan(usual)
        yield SelfPreference(judge, critics, *excess_for_own(rows.take(known), usual[known], own), contested)


def excess_for_own(
    rows: Comparisons, usual: FloatArray, own: BoolArray
) -> tuple[IntArray, FloatArray, float, float]:
    """A noisy judge lifts every weak critic towards 50%. That is no favour, so its scale is allowed for."""
    side = own[rows.critic].astype(int) - own[rows.opponent]
    across = side != 0
    if not across.any():
        return rows.cluster[across], usual[across], 1, 0
    scale, variance = gap_scale(rows.games(len(own)), usual, fitted_on=~across)
    lead, usual_lead = ((outcome - 0.5)[across] * side[across] for outcome in (rows.outcome, usual))
    usual_mean = usual_lead.mean()
    expected = scale * usual_mean
    if scale > 1:
        # Win rates cannot widen past 0 and 1, so they widen in log-odds.
        expected = np.tanh(scale * np.arctanh(2 * usual_mean * (1 - 1e-12))) / 2
    excess = lead - expected - min(scale, 1) * (usual_lead - usual_mean)
    return rows.cluster[across], excess, scale, float(abs(usual_mean) * np.sqrt(variance))


def _mean_outcome(rows: Comparisons, others: list[tuple[Comparisons, BoolArray]]) -> FloatArray:
    """Over the raters who have no critic of their own in the comparison. NaN where there is none."""
    total, count = np.zeros((2, len(rows)))
    for theirs, in_family in others:
        where = find(rows.key, theirs.key)
        fair = (where >= 0) & ~in_family[rows.critic] & ~in_family[rows.opponent]
        total += np.where(fair, theirs.outcome[where], 0)
        count += fair
    return ratio(total, count)
