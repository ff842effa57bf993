"""How much the Bradley-Terry score varies from item to item: the middle of the sandwich estimator.

The plain sum of squares (Liang and Zeger 1986) is too small with few items, and is zero for an
unbeaten critic or a table of ties. So residuals are scaled up by their item's leverage, and a reserve
is added wherever the data are too thin to show their own variance. The reserve vanishes on ample data.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arena._stats.arrays import FloatArray, IntArray
from arena._stats.crowd import Crowd
from arena._stats.intervals import UNSEEN_ITEMS
from arena._stats.ratings.games import Games, centred_inverse, chance, laplacian

#: Blocks of about this many rows stay in the processor's cache.
_BLOCK_ROWS = 16_384
#: A table of items by critics is kept sparse if under one cell in this many is used.
_SPARSE = 30
_MAX_LEVERAGE = 0.75


@dataclass(frozen=True)
class ScoreVariance:
    observed: FloatArray
    reserve: FloatArray
    #: For each critic: the effective number of its items, less one, and at least one.
    df: FloatArray


def score_variance(
    games: Games, parameters: FloatArray, links: FloatArray, prior: FloatArray, group: IntArray
) -> ScoreVariance:
    """`links` and `prior` are the information in each pair's games, and in its prior."""
    n, size = games.n_critics, len(parameters)
    total = np.maximum(links.sum(axis=1), 1e-300)
    observed = np.zeros((size, size))
    information_squares, max_variance = np.zeros((2, n))
    # Each pair's information if all of a critic's games on one item were one game, and the variance
    # of its score if they all moved together.
    distinct, correlated = np.zeros(n * n), np.zeros(n * n)
    for block in _blocks(games.by_item()):
        fitted = chance(block.advantage(parameters))
        information = block.weights * fitted * (1 - fitted)
        item = np.cumsum(np.diff(block.item, prepend=block.item[0]) != 0)
        cell_item, cell_critic, mine, theirs = _cells(item, block)

        count = len(cell_item)
        cell_information = np.bincount(mine, information, count) + np.bincount(theirs, information, count)
        information_squares += np.bincount(cell_critic, cell_information**2, n)
        leverage = np.minimum(cell_information / total[cell_critic], _MAX_LEVERAGE)
        residual = block.weights * (block.outcome - fitted)
        residual /= np.sqrt(1 - np.maximum(leverage[mine], leverage[theirs]))
        score = (np.bincount(mine, residual, count) - np.bincount(theirs, residual, count)).astype(float)
        observed += _squares(cell_item, cell_critic, score, n, item, block.features * residual[:, None])

        played = np.bincount(mine, minlength=count) + np.bincount(theirs, minlength=count)
        max_variance += np.bincount(cell_critic, cell_information * played, n)
        pair = block.critic * n + block.opponent
        np.add.at(distinct, pair, information / np.minimum(played[mine], played[theirs]))
        # Two games' covariance is at most the product of their standard deviations.
        deviation = np.sqrt(information)
        deviations = np.bincount(mine, deviation, count) + np.bincount(theirs, deviation, count)
        np.add.at(correlated, pair, deviation * np.maximum(deviations[mine], deviations[theirs]))

    distinct, correlated = (m + m.T for m in (distinct.reshape(n, n), correlated.reshape(n, n)))
    items = np.maximum(total**2 / np.maximum(information_squares, 1e-300), 1)

    # Where a gap rests on the information of an item or two, as for an unbeaten critic, assume the worst.
    thin = np.minimum(gap_variance(centred_inverse(laplacian(distinct + prior), group)) / 2, 1) ** 3
    reserve = thin * (links + thin * np.maximum(correlated - links, 0))
    # A critic whose results hardly varied may yet meet items on which they do.
    least = np.minimum(UNSEEN_ITEMS / items * max_variance, total)
    shortfall = np.maximum(least - np.diag(observed)[:n] - reserve.sum(axis=1), 0) / total
    reserve += np.maximum(shortfall[:, None], shortfall) * links
    return ScoreVariance(observed, np.pad(laplacian(reserve), (0, size - n)), np.maximum(items - 1, 1))


@dataclass(frozen=True)
class BetweenPeople:
    """What the choice of people adds to a covariance. A contrast's part can be negative, which means none."""

    covariance: FloatArray
    #: For each critic: the effective number of its people, less one, and at least one.
    df: FloatArray
    #: The covariance clustered by person alone.
    by_person: FloatArray

    def of_first(self, n: int) -> "BetweenPeople":
        """For the first `n` parameters."""
        return BetweenPeople(self.covariance[:n, :n], self.df, self.by_person[:n, :n])

    def through(self, response: FloatArray) -> "BetweenPeople":
        """For parameters that respond to the score by this matrix."""
        added, by_person = (response @ each @ response.T for each in (self.covariance, self.by_person))
        return BetweenPeople(added, self.df, by_person)


def between_people(
    games: Games, crowd: Crowd, parameters: FloatArray, links: FloatArray, prior: FloatArray, group: IntArray
) -> BetweenPeople:
    """The part of the score's variance that clusters of items miss. See `arena._stats.crowd`."""
    votes = replace(games.take(crowd.row), outcome=crowd.value, weight=games.weights[crowd.row] * crowd.share)
    by_person, by_visit = (
        score_variance(replace(votes, item=cluster), parameters, links, prior, group)
        for cluster in (crowd.person, crowd.visits(games.item))
    )
    return BetweenPeople(by_person.observed - by_visit.observed, by_person.df, by_person.observed)


def gap_variance(covariance: FloatArray) -> FloatArray:
    """The variance of each difference between two parameters."""
    own = np.diag(covariance)
    return np.maximum(own[:, None] + own - 2 * covariance, 0)


def _blocks(games: Games) -> Iterator[Games]:
    """Runs of whole items, from games that are sorted by item."""
    starts = np.unique(np.searchsorted(games.item, games.item[::_BLOCK_ROWS]))
    for start, end in zip(starts, [*starts[1:], len(games)], strict=False):
        yield games.take(slice(start, end))


def _cells(item: IntArray, block: Games) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """The item and critic of each cell that has games, and the two cells of each game."""
    n = block.n_critics
    keys = np.concatenate([item * n + block.critic, item * n + block.opponent])
    size = (int(item[-1]) + 1) * n
    if size > _SPARSE * len(keys):
        cells, cell = np.unique(keys, return_inverse=True)
    else:  # the same, with no sorting
        used, place = np.zeros(size, dtype=bool), np.empty(size, dtype=np.int32)
        used[keys] = True
        cells = np.flatnonzero(used)
        place[cells] = np.arange(len(cells))
        cell = place[keys].astype(np.int64)
    return cells // n, cells % n, cell[: len(item)], cell[len(item) :]


def _squares(
    cell_item: IntArray, cell_critic: IntArray, score: FloatArray, n: int, item: IntArray, extra: FloatArray
) -> FloatArray:
    """S'S, where S has a row for each item: its critics' scores, and then its sums of `extra`."""
    items = int(item[-1]) + 1
    if extra.shape[1] == 0 and items * n > _SPARSE * len(score):
        from scipy.sparse import csr_array

        sparse = csr_array((score, (cell_item, cell_critic)), shape=(items, n))
        return np.asarray((sparse.T @ sparse).toarray())
    dense = np.zeros((items, n + extra.shape[1]))
    dense[cell_item, cell_critic] = score
    for index, column in enumerate(extra.T, n):
        dense[:, index] = np.bincount(item, column)
    return dense.T @ dense
