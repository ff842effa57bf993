"""Whether outcomes go with a feature, such as length or position, among the games of one pair of critics."""

import numpy as np

from arena._stats.arrays import FloatArray
from arena._stats.ratings.games import Games


def leans(games: Games, features: FloatArray) -> FloatArray:
    """A z for each column: positive if the critic wins more often where the feature is higher.

    It is the score test, clustered by item, with each pair's means taken out. It needs no fit, so it holds
    where a feature predicts every outcome. It is 0 for a feature that never varies within a pair.
    """
    pair = games.critic * games.n_critics + games.opponent
    count = np.maximum(np.bincount(pair), 1)

    def centred(values: FloatArray) -> FloatArray:
        return np.asarray(values - (np.bincount(pair, values) / count)[pair])

    surprise, found = centred(games.outcome), []
    for feature in features.T:
        score = np.bincount(games.item, surprise * centred(feature))
        found.append(score.sum() / np.sqrt(score @ score + 1e-12))
    return np.array(found)
