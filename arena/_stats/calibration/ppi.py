"""People's Bradley-Terry strengths from few votes and many predictions of them.

This is prediction-powered inference (Angelopoulos, Duchi and Zrnic 2023). Its estimating equation counts
the predictions for all comparisons, plus the weighted errors of those that people voted on. Here each
critic's predictions are shifted, in log-odds, until its weighted errors sum to zero. A plain fit to the
shifted predictions then solves that equation, and always exists, as no outcome leaves 0 to 1.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.calibration.prediction import cross_fitted, logistic
from arena._stats.calibration.shrinkage import noise_in
from arena._stats.crowd import Crowd
from arena._stats.intervals import UNSEEN_ITEMS
from arena._stats.ratings import bradley_terry
from arena._stats.ratings.bradley_terry import Fit, pair_information, prior_games
from arena._stats.ratings.games import Games, centred_inverse, chance, connected_groups, laplacian
from arena._stats.ratings.sandwich import BetweenPeople, between_people, score_variance


@dataclass(frozen=True)
class PoweredFit:
    fit: Fit
    #: The part of the covariance that votes on all the other comparisons would remove.
    removable: FloatArray
    #: The share of comparisons that people voted on, and the share that would do as well with no judge.
    voted_share: float
    effective_share: float


def prediction_powered(votes: Games, frame: Games, row: IntArray, crowd: Crowd | None = None) -> PoweredFit:
    """`frame` has the judged comparisons, with the judges' signals as covariates.

    `row` is each vote's row there, or -1. A vote with -1 is counted as it is. The frame's total weight is
    that of the votes inside it, so that the comparisons a judge missed keep their share.
    """
    votes_only = bradley_terry.fit(votes, crowd=crowd)
    inside = row >= 0
    checked, rows = votes.take(inside), row[inside]
    share = len(rows) / len(frame)
    plain = votes.advantage(votes_only.strength)
    fit, log_odds = votes_only, plain.copy()
    unjudged = votes.take(~inside)
    predicted = cross_fitted(frame, rows, checked.outcome) if share < 1 else None
    if predicted is not None:
        frame = replace(frame, covariates=None, weight=np.full(len(frame), checked.weights.mean() * share))
        fit, log_odds[inside] = _corrected(checked, unjudged, frame, rows, predicted, votes_only)

    noise, residual_noise = (
        (votes.weights * (votes.outcome - chance(each))) ** 2 for each in (plain, log_odds)
    )
    kept = residual_noise.sum() / noise.sum() if residual_noise.sum() < noise.sum() else 1.0
    information = pair_information(votes.played + prior_games(votes), fit.strength)
    bread = centred_inverse(laplacian(information), fit.group)
    removable = bread @ votes.curvature(residual_noise) @ bread * (1 - share)
    if predicted is not None:
        judged = bradley_terry.strengths(replace(frame, outcome=chance(predicted)).followed_by(unjudged))
        # The errors are too small by the share of the votes that went to fitting the shifts.
        spare = max(1 - (len(np.union1d(checked.critic, checked.opponent)) - 1) / len(rows), 1 / len(rows))
        drawing = min(residual_noise[inside].sum(), noise[inside].sum()) / spare * (1 - share)
        shrunk = _shrunk(fit, judged, votes, inside, drawing, gain=1 / max(kept, 1e-9) - 1)
        fit = replace(fit, shrunk=shrunk)
        if crowd is not None:
            fit = replace(fit, people=_between_people(votes, crowd, log_odds, fit.group).through(bread))
    return PoweredFit(fit, removable, share, float(share / (share + kept * (1 - share))))


def _corrected(
    checked: Games, unjudged: Games, frame: Games, rows: IntArray, predicted: FloatArray, votes_only: Fit
) -> tuple[Fit, FloatArray]:
    """The fit, and the log-odds of the shifted predictions for the `checked` votes."""
    shift, shift_bread, shift_middle = _shift(checked, predicted[rows])
    shifted = chance(predicted + frame.advantage(shift))
    errors = checked.outcome - shifted[rows]
    whole = replace(frame, outcome=shifted).followed_by(unjudged)
    strength = bradley_terry.strengths(whole)

    # An item moves the strengths in two ways: by its predictions, and by its votes through the shift.
    fitted = chance(whole.advantage(strength))
    prior_links = pair_information(prior_games(whole), strength)
    bread = centred_inverse(
        laplacian(pair_information(whole.played, strength) + prior_links), votes_only.group
    )
    through_shift = bread @ frame.curvature(frame.weights * shifted * (1 - shifted)) @ shift_bread
    span = int(whole.item.max()) + 1
    by_prediction = _item_scores(whole, whole.outcome - fitted, span)
    by_vote = _item_scores(checked, errors, span)
    middle = (by_prediction.T @ by_prediction).toarray() + laplacian(prior_links)
    if len(unjudged):
        links = pair_information(unjudged.played, strength)
        middle += score_variance(unjudged, strength, links, prior_links, votes_only.group).reserve
    from_votes = through_shift @ shift_middle @ through_shift.T
    from_both = bread @ (by_prediction.T @ by_vote).toarray() @ through_shift.T
    covariance = bread @ middle @ bread + from_both + from_both.T + from_votes

    # Satterthwaite's degrees of freedom, for the voted items' part of the variance and all items' part.
    part = np.clip(np.diag(from_votes) / np.maximum(np.diag(covariance), 1e-300), 0, 1)
    items = np.maximum(np.bincount(by_prediction.indices, minlength=frame.n_critics) - 1, 1)
    df = np.minimum(1 / (part**2 / votes_only.df + (1 - part) ** 2 / items), np.maximum(items, votes_only.df))
    corrected = replace(votes_only, strength=strength, covariance=covariance, df=df)
    return corrected, predicted[rows] + checked.advantage(shift)


def _shift(checked: Games, predicted: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each critic's shift, and the bread and the middle of its sandwich covariance."""
    n, group = checked.n_critics, connected_groups(checked.played > 0)
    # About as strong as Firth's prior: it offsets the overshoot of a logistic fit to few votes. Sure
    # predictions leave little information in a vote, so it weakens with them, or it would outweigh the votes.
    prior_links = prior_games(checked) * min(8 * np.mean(chance(predicted) * chance(-predicted)), 1)
    shift = logistic(checked, laplacian(prior_links) + (group[:, None] == group), offset=predicted)
    fitted = chance(checked.advantage(shift) + predicted)
    links = checked.per_pair(checked.weights * fitted * (1 - fitted))
    links += links.T
    with_offset = replace(checked, covariates=predicted[:, None])
    seen = score_variance(with_offset, np.append(shift, 1), links, prior_links, group).observed[:n, :n]
    # A judge that never erred on a critic's few votes may still err. The reserve for that gives about the
    # rule of three, and falls to a quarter with each error that was seen.
    unseen = UNSEEN_ITEMS * 0.25 ** np.diag(seen) / np.maximum(checked.played.sum(axis=1), 1e-300)
    reserve = laplacian((unseen[:, None] + unseen) / 2 * checked.played)
    return shift, centred_inverse(laplacian(links + prior_links), group), seen + reserve


def _shrunk(
    fit: Fit, judged: FloatArray, votes: Games, inside: BoolArray, noise: float, gain: float
) -> FloatArray:
    """The strengths, moved towards the `judged` ones by at most one standard error each.

    `noise` is the variance of the votes' score that comes from which comparisons were drawn. The choice
    of items is no part of it, because judges and people share the items.
    """
    checked, prior = votes.take(inside), prior_games(votes)
    links = pair_information(checked.played + prior * (checked.played > 0), fit.strength)
    dispersion = max(noise, 1e-9) / (links.sum() / 2)
    # A critic that no judge saw only follows those that it met.
    inverse = centred_inverse(laplacian(pair_information(votes.played + prior, fit.strength)), fit.group)
    move = inverse @ laplacian(links) @ noise_in(fit.strength, judged, laplacian(links) / dispersion, gain)
    limit = np.sqrt(np.clip(dispersion * np.diag(inverse), 0, np.abs(np.diag(fit.covariance))))
    move = np.clip(move, -limit, limit)
    mean_move = np.bincount(fit.group, move)[fit.group] / np.bincount(fit.group)[fit.group]
    return np.asarray(fit.strength - move + mean_move)


def _between_people(votes: Games, crowd: Crowd, log_odds: FloatArray, group: IntArray) -> BetweenPeople:
    """How the votes' errors about these log-odds differ from person to person."""
    n = votes.n_critics
    links = votes.per_pair(votes.weights * chance(log_odds) * chance(-log_odds))
    prior_links = pair_information(prior_games(votes), np.zeros(n))
    with_offset = replace(votes, covariates=log_odds[:, None])
    found = between_people(with_offset, crowd, np.append(np.zeros(n), 1), links + links.T, prior_links, group)
    return found.of_first(n)


def _item_scores(games: Games, errors: FloatArray, span: int) -> sparse.csr_array:
    """Items by critics: the weighted errors, for the critic and against the opponent."""
    value = games.weights * errors
    cells = np.tile(games.item, 2), np.concatenate([games.critic, games.opponent])
    return sparse.csr_array((np.concatenate([value, -value]), cells), shape=(span, games.n_critics))
