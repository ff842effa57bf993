"""Bradley-Terry strengths from fractional outcomes, with clustered covariance."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from arena._stats.arrays import FloatArray, IntArray
from arena._stats.crowd import Crowd, with_people
from arena._stats.newton import log_loss, minimise
from arena._stats.ratings.games import Games, centred_inverse, chance, connected_groups, laplacian
from arena._stats.ratings.sandwich import BetweenPeople, between_people, gap_variance, score_variance

#: Rating points for one unit of log-odds: 400 for each factor of ten.
POINTS = 400 / float(np.log(10))
#: The prior: each critic has drawn this many imaginary games, shared among the critics that it met.
PRIOR_GAMES = 0.2
#: The precision of the normal prior on a covariate's effect, which keeps a decisive one finite.
_RIDGE = 0.002
#: choix finds the maximum sooner than Newton's method alone. With fewer critics, it saves less than the half
#: second that it takes to import.
_CHOIX_FROM = 1_000


@dataclass(frozen=True)
class Fit:
    """Strengths in log-odds. Each group of connected critics has mean zero, and a scale of its own."""

    strength: FloatArray
    #: With items as clusters, and each critic's degrees of freedom for it. `errors` adds the people.
    covariance: FloatArray
    df: FloatArray
    #: A label that critics share if games connect them. One who never played is alone, with strength 0.
    group: IntArray
    #: The information in each pair's games. With it intervals take Wilson's form, and without it Wald's.
    links: FloatArray | None = None
    #: A shrunken estimate to show as the rating. Intervals and ranks still use `strength`.
    shrunk: FloatArray | None = None
    #: The covariates' effects, in log-odds.
    effects: FloatArray = field(default_factory=lambda: np.empty(0))
    effect_se: FloatArray = field(default_factory=lambda: np.empty(0))
    #: Set if intervals are to cover the choice of people too.
    people: BetweenPeople | None = None
    #: Whether intervals and tests are to hold however often one looks.
    anytime: bool = False

    @property
    def best_guess(self) -> FloatArray:
        return self.strength if self.shrunk is None else self.shrunk

    @property
    def gap(self) -> FloatArray:
        """How far the row's critic is above the column's."""
        return self.strength[:, None] - self.strength

    @cached_property
    def errors(self) -> tuple[FloatArray, FloatArray]:
        """The standard error of each strength, and its degrees of freedom."""
        variance, df = np.maximum(np.diag(self.covariance), 0), self.df
        if self.people is not None:
            variance, df = with_people(variance, df, np.diag(self.people.covariance), self.people.df)
        return np.sqrt(variance), df

    @cached_property
    def gap_errors(self) -> tuple[FloatArray, FloatArray]:
        """The standard error of `gap`, which is infinite between groups, and its degrees of freedom."""
        variance, df = gap_variance(self.covariance), np.minimum.outer(self.df, self.df)
        if self.people is not None:
            people_df = np.minimum.outer(self.people.df, self.people.df)
            variance, df = with_people(variance, df, gap_variance(self.people.covariance), people_df)
        return np.where(self.group[:, None] == self.group, np.sqrt(variance), np.inf), df


def fit(games: Games, *, crowd: Crowd | None = None, resamples: int = 0, seed: int = 0) -> Fit:
    """With `resamples`, a bootstrap of the items takes the place of the sandwich's observed variance."""
    n, prior = games.n_critics, prior_games(games)
    group = connected_groups(games.played > 0)
    plain = games.covariates is None and n >= _CHOIX_FROM and len(games) > 0
    start = _spectral(games, prior, group) if plain else None
    parameters, curvature = _maximise(games, prior, group, start)

    prior_links = pair_information(prior, parameters[:n])
    links = np.maximum(np.diag(np.diag(curvature)[:n]) - curvature[:n, :n] - prior_links, 0)
    middle = score_variance(games, parameters, links, prior_links, group)
    # What only the prior pins down, such as a style that never varies within a critic, is not known.
    assumed = np.diag(np.where(np.arange(len(parameters)) < n, 0, _RIDGE))
    assumed[:n, :n] = laplacian(prior_links)
    bread = centred_inverse(curvature, group)
    covariance = bread @ (middle.reserve + assumed) @ bread
    if resamples:
        covariance += _bootstrap(games, prior, group, parameters, resamples, seed)
    else:
        covariance += bread @ middle.observed @ bread
    rated = Fit(parameters[:n], covariance[:n, :n], middle.df, group, links + prior_links)
    effect_variance = np.diag(covariance)[n:]
    if crowd is not None:
        people = between_people(games, crowd, parameters, links, prior_links, group).through(bread)
        effect_variance = effect_variance + np.maximum(np.diag(people.covariance)[n:], 0)
        rated = replace(rated, people=people.of_first(n))
    return replace(rated, effects=parameters[n:], effect_se=np.sqrt(effect_variance))


def strengths(games: Games) -> FloatArray:
    """The strengths of `fit` and then its effects, with no covariance: for fitting many times over."""
    return _maximise(games, prior_games(games), connected_groups(games.played > 0), None)[0]


def prior_games(games: Games) -> FloatArray:
    """The imaginary drawn games of each pair. Pairs that never met get none, so groups stay apart."""
    met = games.played > 0
    share = PRIOR_GAMES / np.maximum(met.sum(axis=1), 1)
    return np.asarray(met * (share[:, None] + share) / 2)


def pair_information(played: FloatArray, strength: FloatArray) -> FloatArray:
    beats = chance(strength[:, None] - strength)
    return played * beats * beats.T


def _spectral(games: Games, prior: FloatArray, group: IntArray) -> FloatArray:
    """The maximum by choix's iterative Luce spectral ranking, or zeros for a group where it fails."""
    import choix

    strength, wins = np.zeros(games.n_critics), games.wins + prior / 2
    for label in np.flatnonzero(np.bincount(group) > 1):
        members = np.flatnonzero(group == label)
        with suppress(RuntimeError, ValueError), np.errstate(all="ignore"):
            found = choix.ilsr_pairwise_dense(wins[np.ix_(members, members)], tol=1e-10)
            strength[members] = found if np.isfinite(found).all() else 0
    return strength


def _maximise(
    games: Games, prior: FloatArray, group: IntArray, start: FloatArray | None
) -> tuple[FloatArray, FloatArray]:
    """The maximum, and the curvature there. A `start` at the maximum takes one step to confirm."""
    n, rows = games.n_critics, _with_prior(games, prior)
    ridge = np.concatenate([np.zeros(n), np.full(rows.features.shape[1], _RIDGE)])
    curvature: FloatArray = np.empty(0)

    def loss(parameters: FloatArray) -> float:
        misfit = rows.weights @ log_loss(rows.advantage(parameters), rows.outcome)
        return float(misfit + ridge @ parameters**2 / 2)

    def step(parameters: FloatArray) -> FloatArray:
        nonlocal curvature
        gradient, curvature = rows.derivatives(rows.advantage(parameters))
        curvature = curvature + np.diag(ridge)
        return np.asarray(centred_inverse(curvature, group) @ (gradient - ridge * parameters))

    found = minimise(loss, step, np.zeros(len(ridge)) if start is None else start, name="Bradley-Terry fit")
    return found, curvature


def _with_prior(games: Games, prior: FloatArray) -> Games:
    """The games and the prior's draws. With no covariates, one row for each pair is enough."""
    critic, opponent = pairs = np.nonzero(np.triu(prior))
    draws = Games(games.n_critics, critic, critic, opponent, np.full(len(critic), 0.5), prior[pairs])
    if games.covariates is None:
        played = games.played[pairs] + prior[pairs]
        return replace(draws, outcome=(games.wins[pairs] + prior[pairs] / 2) / played, weight=played)
    return replace(games.followed_by(draws), covariates=np.pad(games.covariates, ((0, len(draws)), (0, 0))))


def _bootstrap(
    games: Games, prior: FloatArray, group: IntArray, start: FloatArray, resamples: int, seed: int
) -> FloatArray:
    """The covariance of the parameters over resamples of whole items."""
    items, item = np.unique(games.item, return_inverse=True)
    count, random = len(items), np.random.default_rng(seed)
    found = np.empty((resamples, len(start)))
    for row in found:
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        row[:] = _maximise(replace(games, weight=games.weights * drawn[item]), prior, group, start)[0]
    return np.asarray(np.cov(found, rowvar=False) * count / max(count - 1, 1))
