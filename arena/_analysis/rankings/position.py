"""Win rates that are free of position, where a rater saw one critic first more often than the other."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from arena._analysis.comparisons import Comparisons
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.ratings.games import Games
from arena._stats.ratings.lean import leans

#: Shuffled orders are this unbalanced once in this many studies.
_BY_CHANCE = 0.01


def free_of_position(rows: Comparisons, n_critics: int) -> Comparisons:
    """With the orders weighed equally, if they are unbalanced beyond chance and the order seems to matter.

    Otherwise every comparison weighs the same, which is more precise. A claim is checked either way.
    """
    if rows.order is None or not is_unbalanced(rows, n_critics):
        return rows
    (first_wins,) = leans(rows.games(n_critics), rows.order[:, None])
    return with_equal_orders(rows, n_critics) if abs(first_wins) > 1 else rows


def is_unbalanced(rows: Comparisons, n_critics: int) -> bool:
    """Whether some pairs or critics were shown one way round more often than shuffling explains."""
    if rows.order is None:
        return False
    games = rows.games(n_critics)
    surplus, variance = games.per_pair(rows.order), games.per_pair(rows.order**2)
    met = variance > 0
    by_pair = chdtrc(met.sum(), np.sum(surplus[met] ** 2 / variance[met])) if met.any() else 1
    own_variance = np.maximum((variance + variance.T).sum(axis=1), 1e-9)
    by_critic = n_critics * chdtrc(1, np.max((surplus - surplus.T).sum(axis=1) ** 2 / own_variance))
    return bool(2 * min(by_pair, by_critic) < _BY_CHANCE)


def with_equal_orders(rows: Comparisons, n_critics: int) -> Comparisons:
    """Each pair keeps its total weight, and its two orders share it. A pair with one order is left alone."""
    if rows.order is None:
        return rows
    pair, first, second = _order_totals(rows, n_critics)
    mixed = (first > 0) & (second > 0)
    own = np.where(rows.order > 0, first, second)
    factor = np.where(mixed & (rows.order != 0), (first + second) / 2 / np.maximum(own, 1e-12), 1)
    weight = rows.weights * factor
    scale = np.bincount(pair, rows.weights)[pair] / np.bincount(pair, weight)[pair]
    return replace(rows, weight=weight * scale)


def in_one_order(rows: Comparisons, n_critics: int) -> BoolArray:
    """The comparisons that were shown one way round, of pairs that were never shown only the other way."""
    if rows.order is None:
        return np.zeros(len(rows), dtype=bool)
    _, first, second = _order_totals(rows, n_critics)
    return np.asarray((rows.order != 0) & ((first == 0) | (second == 0)))


def rated_games(rows: Comparisons, n_critics: int) -> Games:
    """The games to fit. Where weights could not balance every pair, position is a covariate too."""
    games = rows.games(n_critics)
    if rows.order is None or rows.weight is None or not in_one_order(rows, n_critics).any():
        return games
    return replace(games, covariates=rows.order[:, None])


def _order_totals(rows: Comparisons, n_critics: int) -> tuple[IntArray, FloatArray, FloatArray]:
    """For each row: its pair, and that pair's weight with `critic` first, and with `critic` second."""
    assert rows.order is not None
    pair, surplus = rows.critic * n_critics + rows.opponent, rows.weights * rows.order
    first, second = (
        np.bincount(pair, np.maximum(side, 0)).astype(float)[pair] for side in (surplus, -surplus)
    )
    return pair, first, second
