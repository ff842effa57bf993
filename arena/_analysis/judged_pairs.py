"""Verdicts and scores become comparisons.

A judged pair holds one rater's verdicts on one comparison: both orders, and any repeats. The queries
read the tables `item_codes`, `critic_codes` and `rater_codes`, which `Evidence` makes.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arena._analysis.comparisons import key_in_sql, key_of
from arena._analysis.rater_settings import COUNTED_SCORE
from arena._core.observations import Observations
from arena._stats.arrays import BoolArray, FloatArray, IntArray

_FAILED = 2
_UNKNOWN, _SHOWN, _PAIRED = range(3)

#: Small types. The arithmetic is left to numpy, which is much faster. `side` is 1 if critic_a won.
_VERDICTS = f"""
    SELECT r.code::INTEGER AS rater, i.code::INTEGER AS item, a.code::SMALLINT AS a, b.code::SMALLINT AS b,
           CASE WHEN status <> 'ok' THEN {_FAILED} WHEN winner = 'a' THEN 1 WHEN winner = 'b' THEN -1
                ELSE 0 END::TINYINT AS side,
           CASE ordering WHEN 'paired' THEN {_PAIRED} WHEN 'shown' THEN {_SHOWN}
                ELSE {_UNKNOWN} END::TINYINT AS ordering,
           coalesce(p_a, -1) AS p_a
    FROM verdicts JOIN rater_codes r USING (rater) JOIN item_codes i USING (item_id)
    JOIN critic_codes a ON a.critic = critic_a JOIN critic_codes b ON b.critic = critic_b
    WHERE critic_a <> critic_b  -- on the codes, DuckDB would first join every critic to every other
"""

_SCORES = f"""
    WITH means AS (
        SELECT r.code AS rater, i.code AS item, c.code AS critic,
               avg(IF(higher_is_better = 1, 1, -1) * {COUNTED_SCORE}) AS mean_score
        FROM scores JOIN rater_codes r USING (rater) JOIN item_codes i USING (item_id)
        JOIN critic_codes c USING (critic) GROUP BY ALL HAVING mean_score IS NOT NULL
    )
    SELECT rater::INTEGER AS rater, {key_in_sql("item", "x.critic", "y.critic")} AS key,
           -- Means of equal scores can differ in the last digit, with the order of their sum.
           CASE WHEN abs(x.mean_score - y.mean_score) <= 1e-12 * abs(x.mean_score) THEN 0.5
                WHEN x.mean_score > y.mean_score THEN 1 ELSE 0 END::DOUBLE AS outcome
    FROM means x JOIN means y USING (rater, item) WHERE x.critic < y.critic
"""

Counts = NDArray[np.int32]


@dataclass(frozen=True)
class JudgedPairs:
    """Sorted by rater and then by key. `rater` is a code; `key` is that of `Comparisons`."""

    rater: Counts
    key: IntArray
    #: For the critic with the lower code. NaN if no verdict is valid, or the other order is missing.
    outcome: FloatArray
    #: How many verdicts were usable, and how many were not.
    valid: Counts
    failed: Counts
    #: Of the verdicts in a known order, how many named the first critique, and how many the second.
    first: Counts
    second: Counts
    #: Whether there is a valid verdict with the lower code known to be first, and one with it second.
    forward: BoolArray
    reverse: BoolArray
    #: Whether both of those name the same critic, or both say tie.
    consistent: BoolArray

    def take(self, rows: BoolArray | slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


def read_judged_pairs(observations: Observations, *, strict: bool) -> JudgedPairs:
    (is_human,) = observations.arrays("SELECT kind = 'human' FROM rater_codes ORDER BY code")
    rater, item, a, b, side, ordering, p_a = observations.arrays(_VERDICTS)
    rater, key, order, starts_run = _runs(rater, key_of(item, np.minimum(a, b), np.maximum(a, b)))
    forward, side, ordering, p_a = (column.take(order) for column in (a < b, side, ordering, p_a))
    further = np.flatnonzero(~starts_run)
    pair_of_further = further - np.arange(1, len(further) + 1)
    rater, key = rater[starts_run], key[starts_run]
    valid = side != _FAILED
    ordered = ordering != _UNKNOWN
    human = is_human[rater]
    side = side * valid
    p_a = np.where(p_a < 0, side / 2 + 0.5, p_a) * valid
    del item, a, b, order

    def total(values: NDArray[Any], dtype: type[np.generic] = np.int32) -> NDArray[Any]:
        sums = values[starts_run].astype(dtype, copy=False)
        np.add.at(sums, pair_of_further, values[further].astype(dtype, copy=False))
        return sums

    def any_of(values: BoolArray) -> BoolArray:
        return total(values, np.bool_)

    n_forward, n_reverse = total(valid & forward), total(valid & ~forward)
    outcome = total(p_a * forward, np.float64) / np.maximum(n_forward, 1)
    outcome += (n_reverse - total(p_a * ~forward, np.float64)) / np.maximum(n_reverse, 1)
    outcome[(n_forward > 0) & (n_reverse > 0)] /= 2

    shown_first, shown_second = ordered & forward, ordered & ~forward
    has_forward = any_of(valid & shown_first)
    has_reverse = any_of(valid & shown_second)
    both = has_forward & has_reverse
    winner = np.sign(total(side * shown_first))
    consistent = both & (winner == -np.sign(total(side * shown_second)))
    if strict:
        outcome[both & ~human & ~(consistent & (winner != 0))] = 0.5
    both_due = ~human & (any_of(ordering == _PAIRED) | (any_of(shown_first) & any_of(shown_second)))
    outcome[(both_due & ~both) | (n_forward + n_reverse == 0)] = np.nan
    counts = n_forward + n_reverse, total(~valid), total(ordered & (side > 0)), total(ordered & (side < 0))
    return JudgedPairs(rater, key, outcome, *counts, has_forward, has_reverse, consistent)


def outcomes(
    observations: Observations, judged_pairs: JudgedPairs
) -> tuple[Counts, IntArray, FloatArray, FloatArray]:
    """Rater, key, outcome and order of each comparison, from verdicts and scores, sorted by rater and key."""
    decided = ~np.isnan(judged_pairs.outcome)
    rater, key, outcome = judged_pairs.rater, judged_pairs.key, judged_pairs.outcome
    order = np.subtract(judged_pairs.forward, judged_pairs.reverse, dtype=float)
    if not decided.all():
        rater, key, outcome, order = rater[decided], key[decided], outcome[decided], order[decided]
    if not observations.rows("SELECT 1 FROM scores LIMIT 1"):
        return rater, key, outcome, order
    scorer, scored_key, scored_outcome = observations.arrays(_SCORES)
    outcome, order = np.append(outcome, scored_outcome), np.pad(order, (0, len(scorer)))
    rater, key, rows, starts_run = _runs(np.append(rater, scorer), np.append(key, scored_key))
    starts = np.flatnonzero(starts_run)
    # Someone who both voted on a pair and scored its critiques has the mean of the two.
    count = np.diff(starts, append=len(rows))
    outcome, order = (np.add.reduceat(values[rows], starts) / count for values in (outcome, order))
    return rater[starts], key[starts], outcome, order


def _runs(rater: Counts, key: IntArray) -> tuple[Counts, IntArray, IntArray, BoolArray]:
    """Both sorted by rater and key, the order that does so, and which rows start a run of equal ones."""
    order = np.argsort(key)
    if rater.any():
        # The narrowest type, because numpy sorts 16 bits by radix.
        order = order[np.argsort(rater.astype(np.min_scalar_type(rater.max()))[order], kind="stable")]
    changed = np.ones(len(order), dtype=bool)
    key, rater = key[order], rater[order]
    changed[1:] = (key[1:] != key[:-1]) | (rater[1:] != rater[:-1])
    return rater, key, order, changed
