"""Whether the comparisons that people voted on are like those that they did not."""

from itertools import combinations

import numpy as np

from arena._analysis.calibrated.draw_weights import drawn
from arena._analysis.comparisons import Comparisons, critics_of, find, item_of, key_of
from arena._analysis.evidence import Evidence, cached
from arena._analysis.item_features import item_features
from arena._stats.arrays import IntArray
from arena._stats.calibration.balance import Balance, balance

#: Every two of this many judges are checked for votes that followed their disagreement.
_MOST_PAIRED = 8
_NOT_RATED = 3


@cached
def vote_sample(evidence: Evidence) -> Balance:
    """Its weights are for the rows of `evidence.humans`, and include those of the draws."""
    humans, judges = evidence.humans, evidence.of_kind("judge", "scorer")
    weight = drawn(evidence).weight
    if humans is None or not judges:
        return Balance([], weight)
    keys = [rows.key for rows in judges.values()]
    key = keys[0] if len(keys) == 1 else np.unique(np.concatenate(keys))
    row = find(humans.key, key)
    inside = row >= 0
    if inside.sum() in (0, len(key)):
        return Balance([], weight)
    features = {name: levels[item_of(key)] for name, levels in item_features(evidence).items()}
    # A judge that was run only where people voted followed the votes, and says nothing of how they were
    # drawn.
    most = (1 + inside.sum() / len(key)) / 2
    own = [judge for judge, rows in judges.items() if np.mean(find(rows.key, humans.key) >= 0) < most]
    picks = {judge: _picks(judges[judge], key, len(evidence.critics)) for judge in own}
    features |= {f"what {judge} picked": levels for judge, levels in picks.items()}
    for one, other in combinations(list(picks)[:_MOST_PAIRED], 2):
        mine, theirs = (_picks(judges[judge], key, 0) for judge in (one, other))
        features[f"whether {one} and {other} agree"] = (mine == theirs).astype(np.int64)
    found = balance(
        features, key_of(0, *critics_of(key)), row[inside], weight[inside], humans.cluster[inside]
    )
    if found.weight is None:
        return found
    weight = weight.copy()
    weight[inside] = found.weight
    return Balance(found.uneven, weight)


def _picks(rows: Comparisons, key: IntArray, n_critics: int) -> IntArray:
    """The judge's label for each key, as 0 to 2. Given `n_critics`, it is for the pair's favourite."""
    label = rows.label
    if n_critics:
        games = rows.games(n_critics)
        record = games.wins.sum(axis=1) / np.maximum(games.played.sum(axis=1), 1)
        label = np.where(record[rows.critic] >= record[rows.opponent], label, 1 - label)
    row = find(key, rows.key)
    return np.where(row >= 0, 2 * label[row], _NOT_RATED).astype(np.int64)
