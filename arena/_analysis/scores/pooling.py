"""Whether people's scores can be averaged into one mean for each critic.

People who share no text may use different scales, and nothing in the data can convert one to another.
"""

import numpy as np
import pandas as pd

from arena._core.text import listed
from arena._stats.arrays import IntArray

#: Critics were scored by different people if this share of the scores would have to change hands to match.
_DIFFERENT_PEOPLE = 0.5
#: With this many people behind each critic, intervals cover how lenient those people happened to be.
_ENOUGH_PEOPLE = 4
#: It takes this many scores to show where someone's scale ends.
_LEAST_SCORES = 10
#: The share of the scores that must be on a scale half as long, so that a few harsh people do not count.
_ON_ANOTHER_SCALE = 0.2


def why_not_pooled(scores: pd.DataFrame) -> str | None:
    """A clause, or None. `scores` has rater, item_id, critic, score and higher_is_better."""
    if scores["rater"].nunique() < 2:
        return None
    lower = scores.groupby("rater")["higher_is_better"].min() == 0
    if lower.any() and not lower.all():
        return f"for {listed(list(lower.index[lower]), 4)} lower is better, and for the others higher is"

    own = scores.groupby("rater")["score"]
    top, size = own.max(), own.size()
    shown = size >= _LEAST_SCORES
    # Among people who scored the same texts, only a scale of 0 to 1 can be told from harshness.
    group = _groups(scores)
    short = shown & (top <= (top[shown].max() / 2 if group.max() else 1)) & (top[shown].max() > 1) & (top > 0)
    if size[short].sum() >= _ON_ANOTHER_SCALE * len(scores) and (group.max() or (own.min()[short] < 1).all()):
        return (
            f"the scores of {listed(list(top.index[short]), 4)} go up to {top[short].max():g}, "
            f"and other people's up to {top.max():g}"
        )

    mix = pd.crosstab(scores["critic"].to_numpy(), group, normalize="index").to_numpy()
    people = scores.groupby("critic")["rater"].agg(
        lambda names: 1 / np.sum(names.value_counts(normalize=True) ** 2)
    )
    tops = scores.groupby("critic")["score"].max()
    is_crowd = people.min() >= _ENOUGH_PEOPLE and (tops.max() < 2 * tops.min() or tops.max() <= 1)
    apart = max(np.abs(mix - one).sum(axis=1).max() / 2 for one in mix)
    if apart > _DIFFERENT_PEOPLE and not is_crowd and len(scores) >= _LEAST_SCORES:
        return "different people scored different critics, and they share no text"
    return None


def _groups(scores: pd.DataFrame) -> IntArray:
    """For each row, a code from 0 that people share if texts that they both scored link them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    person = pd.factorize(scores["rater"])[0]
    text = person.max() + 1 + scores.groupby(["item_id", "critic"]).ngroup().to_numpy()
    graph = coo_array((np.ones(len(person)), (person, text)), shape=(text.max() + 1,) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][person], dtype=np.int64)
