"""Sequential Elo, averaged over seeded shuffles of the items.

An item's games are rated together, as a tournament's are, so the order of rows and the critics' names
play no part. Elo starts all critics equal and forgets old games: it understates gaps on small data, and
rests mostly on each critic's last few hundred games on large data.
"""

import numpy as np

from arena._stats.arrays import FloatArray, IntArray
from arena._stats.crowd import Crowd
from arena._stats.ratings.bradley_terry import POINTS, Fit, pair_information, prior_games
from arena._stats.ratings.games import Games, chance, connected_groups, laplacian
from arena._stats.ratings.sandwich import between_people, score_variance

#: The most points that one game moves a rating.
K_FACTOR = 4.0
#: Beyond this many items, several share a rating period, of about `_PERIOD_GAMES` for the busiest critic.
_PERIODS = 2_000
_PERIOD_GAMES = 8
#: Shuffles are played side by side, up to this many games at once.
_BATCH_GAMES = 1_000_000


def fit_elo(games: Games, *, crowd: Crowd | None = None, seed: int = 0) -> Fit:
    """The covariance is that of the items' scores, carried through Elo's update, plus the shuffles' noise."""
    items, item = np.unique(games.item, return_inverse=True)
    busiest = float(games.played.sum(axis=1).max())
    periods = min(len(items), max(_PERIODS, int(busiest) // _PERIOD_GAMES))
    # Hundreds of games in one period would overshoot, and diverge.
    step = K_FACTOR / POINTS * min(1, 300 * periods / busiest)
    shuffles = int(np.clip(10_000_000 // len(games), 10, 200))
    random = np.random.default_rng(seed)
    batch = max(_BATCH_GAMES // len(games), 1)
    item_periods = (np.arange(len(items)) * periods // len(items)).astype(np.min_scalar_type(periods))
    results = []
    for done in range(0, shuffles, batch):
        shuffled = random.permuted(np.tile(item_periods, (min(batch, shuffles - done), 1)), axis=1)
        results.append(_play(games, shuffled[:, item], step))
    ends = np.concatenate(results)
    strength, group = ends.mean(axis=0), connected_groups(games.played > 0)

    links = pair_information(games.played, strength)
    prior_links = pair_information(prior_games(games), strength)
    middle = score_variance(games, strength, links, prior_links, group)
    # A surprise moves the ratings by `step`, and fades as later games pull them back.
    pull, directions = np.linalg.eigh(laplacian(links))
    pull = np.maximum(pull, 1e-9)
    response = directions * (-np.expm1(-step * pull) / pull) @ directions.T
    covariance = response @ (middle.observed + middle.reserve) @ response
    people = None
    if crowd is not None:
        people = between_people(games, crowd, strength, links, prior_links, group).through(response)
    return Fit(strength, covariance + np.cov(ends, rowvar=False) / shuffles, middle.df, group, people=people)


def _play(games: Games, period: IntArray, step: float) -> FloatArray:
    """The final strengths in each shuffle. `period` says, for each shuffle, when each game is played."""
    shuffles, n = len(period), games.n_critics
    shuffle, row = np.divmod(np.argsort(period.ravel(), kind="stable"), len(games))
    critic, opponent = games.critic[row] + shuffle * n, games.opponent[row] + shuffle * n
    outcome, steps, strength = games.outcome[row], step * games.weights[row], np.zeros(shuffles * n)
    ends = np.cumsum(np.bincount(period.ravel())).tolist()
    for now in map(slice, [0, *ends], ends):
        mine, theirs = critic[now], opponent[now]
        gain = steps[now] * (outcome[now] - chance(strength[mine] - strength[theirs]))
        np.add.at(strength, mine, gain)
        np.subtract.at(strength, theirs, gain)
    return strength.reshape(shuffles, n)
