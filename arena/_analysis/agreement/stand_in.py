"""Can a judge stand in for a person? It is compared with single people: a majority is easier to match."""

import numpy as np

from arena._analysis.agreement.annotators import standing_out
from arena._analysis.agreement.people import against_humans, failed_rows, human_alpha, votes
from arena._analysis.claims.claim import Claim, Doubt, decide
from arena._analysis.crowd.sampled import voters
from arena._analysis.evidence import Evidence
from arena._core.text import counted, listed
from arena._stats.agreement import label_index, pair_agreement
from arena._stats.alt_test import AltTest, alt_test
from arena._stats.arrays import BoolArray, FloatArray, IntArray, ratio
from arena._stats.intervals import mean_interval

#: Below this Krippendorff's alpha, people share too little for anyone to stand in for them.
_LEAST_ALPHA = 0.2
_WORDS = {"supported": "passed", "unsettled": "failed", "contested": "contested"}


def stand_in(evidence: Evidence, rater: str) -> dict[str, object]:
    """The `agreement` columns from `overlap` on, where computable, for one rater of `against_humans`."""
    all_votes, (judged, rows) = votes(evidence), against_humans(evidence)[rater]
    overlap = all_votes.counts[rows].sum(axis=1) > 1
    if not overlap.any():
        return {"overlap": 0, "alt_test_people": 0}
    judged, rows = judged.take(overlap), rows[overlap]
    counts = all_votes.counts[rows]
    with_person = counts[np.arange(len(rows)), label_index(judged.label)] / counts.sum(axis=1)
    between_people = pair_agreement(counts)
    gap = mean_interval(
        with_person - between_people, judged.cluster, bounds=(-1, 1), anytime=evidence.options.anytime
    )
    return {
        "overlap": len(rows),
        "person_agreement": with_person.mean(),
        "human_agreement": between_people.mean(),
        "gap_low": gap.low,
        "gap_high": gap.high,
        **_test_columns(evidence, rater),
    }


def can_stand_in(evidence: Evidence, rater: str, result: AltTest | None = None) -> Claim:
    """Whether the rater passes the alternative annotator test, against people who are worth matching."""
    result = result or _alt_test(evidence, rater)
    checks = (_people_agree, _careful_people, _failures)
    return decide(bool(result and result.passed), (check(evidence, rater) for check in checks))


def _people_agree(evidence: Evidence, _: str) -> Doubt | None:
    alpha = human_alpha(evidence)
    if not alpha < _LEAST_ALPHA:
        return None
    return Doubt(
        f"people hardly agree with each other (Krippendorff's alpha {alpha:.2f}), so nearly any rater would",
        "Votes by people who agree would settle it.",
    )


def _careful_people(evidence: Evidence, rater: str) -> Doubt | None:
    """It must pass without those who stand out, or who agree with the rest half as well as the careful do."""
    names, all_votes = voters(evidence), votes(evidence)
    counts = all_votes.counts[all_votes.comparison]
    others = counts.sum(axis=1) - 1
    alike = (counts[np.arange(len(counts)), label_index(all_votes.label)] - 1) / np.maximum(others, 1)
    # Chance agreement, with each comparison counted in both orientations.
    ties = np.mean(all_votes.label == 0.5)
    by_chance = np.where(all_votes.label == 0.5, ties, (1 - ties) / 2)
    shared = np.bincount(all_votes.person, others > 0)
    surplus = ratio(np.bincount(all_votes.person, (alike - by_chance) * (others > 0)), shared)
    tested = shared >= evidence.options.min_shared
    careless = tested & (surplus < np.quantile(surplus[tested], 0.75, method="higher") / 2)
    gone = careless | np.isin(names, list(standing_out(evidence.whole)))
    if not gone.any() or ((result := _alt_test(evidence, rater, gone=gone)) and result.passed):
        return None
    who = listed([name for name, is_gone in zip(names, gone, strict=True) if is_gone], 4)
    return Doubt(
        f"it does not pass without {who}, whose votes are unlike the others'",
        "Check those votes, and exclude the careless.",
    )


def _failures(evidence: Evidence, rater: str) -> Doubt | None:
    assert evidence.humans is not None
    failed = failed_rows(evidence, rater, evidence.humans)
    if not len(failed) or ((result := _alt_test(evidence, rater, failed=failed)) and result.passed):
        return None
    return Doubt(
        f"it failed on {counted(len(failed), 'comparison')}, and does not pass with those counted as misses",
        "Running the failed work again would settle it.",
    )


def _test_columns(evidence: Evidence, rater: str) -> dict[str, object]:
    result = _alt_test(evidence, rater)
    if result is None:
        return {"alt_test_people": 0}
    return {
        "advantage_probability": result.advantage_probability,
        "alt_test_people": result.people,
        "alt_test_winning_rate": result.winning_rate,
        "alt_test": None if result.passed is None else _WORDS[can_stand_in(evidence, rater, result).status],
    }


def _alt_test(
    evidence: Evidence, rater: str, *, gone: BoolArray | None = None, failed: IntArray | None = None
) -> AltTest | None:
    """Without the people who are `gone`, and with the least voted label on the rows that `failed`."""
    all_votes, options, humans = votes(evidence), evidence.options, evidence.humans
    assert humans is not None
    judged, rows = against_humans(evidence)[rater]
    label: FloatArray = np.full(len(humans), np.nan)
    if failed is not None:
        label[failed] = all_votes.counts[failed].argmin(axis=1) / 2
    label[rows] = judged.label
    shared = ~np.isnan(label[all_votes.comparison])
    if gone is not None:
        shared &= ~gone[all_votes.person]
    comparison = all_votes.comparison[shared]
    if not len(comparison):
        return None
    return alt_test(
        person=all_votes.person[shared],
        item=humans.cluster[comparison],
        comparison=comparison,
        label=all_votes.label[shared],
        judged=label[comparison],
        epsilon=options.epsilon,
        fdr=options.fdr,
        min_shared=options.min_shared,
    )
