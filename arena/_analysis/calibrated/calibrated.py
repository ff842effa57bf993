"""`calibrated`: the leaderboard that people would give, estimated with the judges' help."""

from dataclasses import dataclass, replace

import numpy as np

from arena._analysis.calibrated.draw_weights import drawn
from arena._analysis.calibrated.vote_sample import vote_sample
from arena._analysis.comparisons import Comparisons, find
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.evidence import Evidence, cached
from arena._analysis.remarks import Level
from arena._analysis.reported_raters import reported_raters
from arena._core.records import CALIBRATED, HUMANS, VERDICTS
from arena._core.text import counted, listed
from arena._stats.arrays import BoolArray
from arena._stats.calibration.ppi import PoweredFit, prediction_powered
from arena._stats.calibration.prediction import signals
from arena._stats.ratings.bradley_terry import Fit
from arena._stats.ratings.games import connected_groups

#: A judge is left out if its share of the voted comparisons is this many standard errors from its share
#: of all. The votes are then not a fair sample of its comparisons, and cannot correct it.
_MOST_DISTANCE = 4.0


@dataclass(frozen=True)
class Calibrated:
    powered: PoweredFit
    #: What it is estimated from: people's outcome where they voted, and elsewhere the judges' mean.
    comparisons: Comparisons

    @property
    def fit(self) -> Fit:
        return self.powered.fit


@cached
def calibrated(evidence: Evidence) -> Calibrated | None:
    """None unless there are both human votes and judges or scorers. Indexed as `evidence.critics` is."""
    # Never the panel: it is made of these judges, and may have been fitted to these very votes.
    humans, judges = evidence.humans, evidence.of_kind("judge", "scorer")
    if humans is None or not judges:
        return None
    if evidence.options.style_control:
        _remark(evidence, f"Style control gives no {CALIBRATED} leaderboard. Leave it off to see one.")
        return None
    if not any(_among(humans, judged).any() for judged in judges.values()):
        _remark(
            evidence,
            f"There is no {CALIBRATED} leaderboard, because people voted on no comparison that "
            f"{listed(list(judges))} rated.",
        )
        return None

    sample = vote_sample(evidence)
    unlike = f"The comparisons that people voted on differ from the rest in {listed(sample.uneven[:2])}"
    if sample.weight is None:
        _remark(
            evidence,
            f"{unlike}, and some kinds have next to no votes. So there is no {CALIBRATED} leaderboard, and "
            f"{HUMANS} and the agreement figures describe only the voted ones. Vote on a random sample.",
            Level.SERIOUS,
        )
        return None
    if sample.uneven:
        _remark(
            evidence,
            f"{unlike}. {CALIBRATED} is weighted for that, but {HUMANS} and the agreement figures are not.",
        )

    n, everything = len(evidence.critics), _union(list(judges.values()))
    helpers = _fairly_checked(evidence, judges, humans)
    frame = _checkable(_union(list(helpers.values())), humans, n)
    outcomes = np.full((len(frame), len(helpers)), np.nan)
    for column, judged in enumerate(helpers.values()):
        rows = find(frame.key, judged.key)
        outcomes[:, column] = np.where(rows >= 0, judged.outcome[rows], np.nan)
    games = replace(frame, cluster_of=evidence.cluster_of).games(n)
    powered = prediction_powered(
        replace(humans.games(n), weight=sample.weight * reported_raters(evidence)[HUMANS].weights),
        replace(games, covariates=signals(replace(games, item=frame.item), outcomes)),
        find(humans.key, frame.key),
        crowd_behind(evidence, HUMANS, humans),
    )
    powered = replace(powered, fit=replace(powered.fit, anytime=evidence.options.anytime))
    unvoted = ~_among(frame, humans)
    _warn(evidence, everything, humans, sampled=bool(unvoted.any()))
    guessed = Comparisons.from_keys(frame.key[unvoted], np.nanmean(outcomes[unvoted], axis=1))
    return Calibrated(powered, _union([humans, guessed]))


def _fairly_checked(
    evidence: Evidence, judges: dict[str, Comparisons], humans: Comparisons
) -> dict[str, Comparisons]:
    """The judges for whom the voted comparisons look like a fair sample. At least one is kept."""
    checked = {rater: _among(judged, humans) for rater, judged in judges.items()}
    kept = [rater for rater in judges if checked[rater].any()]
    # One that rated nothing but voted comparisons has nothing to add.
    kept = [rater for rater in kept if not checked[rater].all()] or kept
    weight = drawn(evidence).weight
    while len(kept) > 1:
        frame = _union([judges[rater] for rater in kept])
        inside = _among(humans, frame)
        share = weight[inside] / weight[inside].sum()
        distance = {}
        for rater in kept:
            expected = len(judges[rater]) / len(frame)
            seen = share @ _among(humans, judges[rater])[inside]
            error = np.sqrt((expected * (1 - expected) + 0.01) * (share @ share))
            distance[rater] = abs(seen - expected) / error
        worst = max(kept, key=lambda rater: (round(distance[rater], 9), -len(judges[rater])))
        if distance[worst] < _MOST_DISTANCE:
            break
        kept.remove(worst)
    unchecked = [rater for rater in judges if not checked[rater].any()]
    if unchecked:
        _remark(
            evidence,
            f"{CALIBRATED} does not use {listed(unchecked)}: people voted on none of the comparisons "
            "rated there.",
        )
    left_out = [rater for rater in judges if rater not in (*kept, *unchecked)]
    if left_out:
        _remark(
            evidence,
            f"{CALIBRATED} does not use {listed(left_out)}: the human votes are not a sample of the "
            "comparisons rated there. Let every judge rate every comparison.",
        )
    return {rater: judges[rater] for rater in kept}


def _checkable(frame: Comparisons, humans: Comparisons, n_critics: int) -> Comparisons:
    """Only the pairs of critics that human votes connect: elsewhere the judges' bias cannot be measured."""
    group = connected_groups(frame.shared_with(humans)[0].games(n_critics).played > 0)
    return frame.take(group[frame.critic] == group[frame.opponent])


def _warn(evidence: Evidence, judged: Comparisons, humans: Comparisons, *, sampled: bool) -> None:
    options, assumed = evidence.options, drawn(evidence).assumed
    rated, seen = (np.union1d(found.critic, found.opponent) for found in (judged, humans))
    unseen = [evidence.critics[code] for code in np.setdiff1d(rated, seen)]
    if unseen:
        _remark(
            evidence,
            f"{CALIBRATED} leaves out {listed(unseen)}: with no human vote on a critic, "
            "a judge's bias for or against it cannot be measured.",
        )
    if assumed and sampled and not vote_sample(evidence).uneven:
        evidence.note(
            f"{CALIBRATED} assumes that people voted on a random sample, and nothing shows otherwise: no "
            "draw probability is recorded "
            f"for {assumed:,} of their {counted(len(humans), 'comparison')}."
        )
    if options.method == "elo" or options.bootstrap:
        _remark(
            evidence,
            f"{CALIBRATED} is always a Bradley-Terry fit with analytic intervals, "
            f"whatever the method and bootstrap that {HUMANS} and the judges use.",
        )


def _remark(evidence: Evidence, sentence: str, level: Level = Level.WARNING) -> None:
    """Without verdicts the comparisons come from scores, and `scores` says what is wrong with the labels."""
    evidence.warn(sentence, level if evidence.observations.has(VERDICTS) else Level.NOTE)


def _among(rows: Comparisons, others: Comparisons) -> BoolArray:
    return find(rows.key, others.key) >= 0


def _union(parts: list[Comparisons]) -> Comparisons:
    """Each comparison once, with the outcome of the first part that has it."""
    if len(parts) == 1:
        return parts[0]
    key, first = np.unique(np.concatenate([part.key for part in parts]), return_index=True)
    return Comparisons.from_keys(key, np.concatenate([part.outcome for part in parts])[first])
