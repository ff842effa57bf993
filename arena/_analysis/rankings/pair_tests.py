"""The one test of "does this critic beat that one?". `head_to_head` and every claim quote it."""

from dataclasses import dataclass

import numpy as np

from arena._analysis.comparisons import Comparisons, critics_of, find, key_of
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.evidence import Evidence, cached
from arena._analysis.rankings.fits import Fitted, fits
from arena._analysis.reported_raters import reported_raters
from arena._core.records import CALIBRATED
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.intervals import ALPHA, holm, mean_intervals
from arena._stats.ratings.games import chance
from arena._stats.ratings.ranks import gap_half_widths, gap_p_values


@dataclass(frozen=True)
class PairTest:
    """How often `critic` beats `opponent` by one rater, with a tie as half a win."""

    rater: str
    critic: str
    opponent: str
    win_rate: float
    #: The 95% interval of this pair alone.
    low: float
    high: float
    #: Two-sided, for a win rate of 50%: uncorrected, and with Holm's correction for `pairs` pairs.
    p_alone: float
    p_value: float
    pairs: int
    #: The two critics' own comparisons. For `calibrated`, those that people voted on.
    comparisons: int
    #: Whether the win rate comes from the ratings, and was not observed.
    fitted: bool

    @property
    def passes(self) -> bool:
        return self.win_rate > 0.5 and self.p_value < ALPHA


@dataclass(frozen=True)
class PairTests:
    """One rater's tests, sorted by `key`. Each pair is there once, from the side of the lower code."""

    key: IntArray
    #: Rows of wins, ties and losses.
    counts: IntArray
    win_rate: FloatArray
    low: FloatArray
    high: FloatArray
    p_alone: FloatArray
    p_value: FloatArray
    pairs: IntArray


def pair_test(evidence: Evidence, rater: str, critic: str, opponent: str) -> PairTest | None:
    """The pair's row of `head_to_head`. None if no comparisons by this rater link the two.

    The ratings stand in where the two never met, and under style control.
    """
    codes = [evidence.critics.index(critic), evidence.critics.index(opponent)]
    found = _find(evidence, rater, codes)
    if found is None:
        return None
    tests, row, observed = found
    rate, low, high = float(tests.win_rate[row]), float(tests.low[row]), float(tests.high[row])
    if codes[0] > codes[1]:
        rate, low, high = 1 - rate, 1 - high, 1 - low
    return PairTest(
        rater,
        critic,
        opponent,
        rate,
        low,
        high,
        float(tests.p_alone[row]),
        float(tests.p_value[row]),
        int(tests.pairs[row]),
        int(tests.counts[:, row].sum()),
        fitted=rater == CALIBRATED or not observed,
    )


def family_of(evidence: Evidence, test: PairTest) -> tuple[PairTests, int]:
    """The tests with which this one is corrected, and its row among them."""
    codes = [evidence.critics.index(test.critic), evidence.critics.index(test.opponent)]
    found = _find(evidence, test.rater, codes)
    assert found is not None
    tests, row, _ = found
    members = np.flatnonzero((tests.pairs == test.pairs) | (test.pairs == len(tests.key)))
    family = PairTests(*(column[..., members] for column in vars(tests).values()))
    return family, int(np.searchsorted(members, row))


def _find(evidence: Evidence, rater: str, codes: list[int]) -> tuple[PairTests, int, bool] | None:
    """The tests that hold the pair, its row, and whether they are those of `head_to_head`."""
    key = key_of(0, np.array([min(codes)]), np.array([max(codes)]))
    tests = None if evidence.options.style_control else pair_tests(evidence).get(rater)
    if tests is not None and key[0] in tests.key:
        return tests, int(find(key, tests.key)[0]), True
    found = fits(evidence).get(rater)
    if found is None or len(set(found.fit.group[codes])) > 1:
        return None
    known = _by_ratings(evidence)
    if rater not in known:
        linked = np.nonzero(np.triu(found.fit.group[:, None] == found.fit.group, 1))
        known[rater] = _fitted(evidence, rater, found, key_of(0, *linked))
    return known[rater], int(find(key, known[rater].key)[0]), False


@cached
def pair_tests(evidence: Evidence) -> dict[str, PairTests]:
    """Each rater's tests of the pairs that met. `calibrated` has them where it adds to `humans`."""
    tests = {rater: _observed(evidence, rater, rows) for rater, rows in reported_raters(evidence).items()}
    humans = evidence.humans
    if humans is None or evidence.is_human.all() or evidence.options.style_control:
        return tests
    found = fits(evidence).get(CALIBRATED)
    if found is not None and len(found.comparisons) > len(humans):
        rows = found.comparisons
        tests[CALIBRATED] = _fitted(evidence, CALIBRATED, found, np.unique(_pair_keys(rows)))
    return tests


@cached
def _by_ratings(_: Evidence) -> dict[str, PairTests]:
    """Each rater's tests of all the pairs that its ratings link. It is filled as they are asked for."""
    return {}


def _observed(evidence: Evidence, rater: str, rows: Comparisons) -> PairTests:
    n = len(evidence.critics)
    cell = rows.critic * n + rows.opponent
    met = np.bincount(cell) > 0
    key, pair = key_of(0, *np.divmod(np.flatnonzero(met), n)), (np.cumsum(met) - 1)[cell]
    crowd, anytime = crowd_behind(evidence, rater, rows), evidence.options.anytime
    rate = mean_intervals(
        rows.outcome, rows.cluster, pair, len(key), weights=rows.weight, crowd=crowd, anytime=anytime
    )
    corrected = _corrected(evidence, key, rate.p_value)
    return PairTests(
        key, _counts(rows, pair, len(key)), rate.mean, rate.low, rate.high, rate.p_value, *corrected
    )


def _fitted(evidence: Evidence, rater: str, found: Fitted, key: IntArray) -> PairTests:
    rows = evidence.humans if rater == CALIBRATED and evidence.humans else found.comparisons
    counts = _counts(rows, find(_pair_keys(rows), key), len(key))
    first, second = critics_of(key)
    gap, half = found.fit.gap[first, second], gap_half_widths(found.fit, first, second)
    p_alone = gap_p_values(found.fit)[first, second]
    rates = chance(gap), chance(gap - half), chance(gap + half)
    return PairTests(key, counts, *rates, p_alone, *_corrected(evidence, key, p_alone))


def direct_wins(evidence: Evidence, rater: str) -> BoolArray:
    """Whether the row's critic beats the column's in their own comparisons, by the corrected test."""
    wins = np.zeros((len(evidence.critics),) * 2, dtype=bool)
    tests = None if evidence.options.style_control else pair_tests(evidence).get(rater)
    if tests is not None:
        first, second = critics_of(tests.key)
        significant = tests.p_value < ALPHA
        wins[first, second] = significant & (tests.win_rate > 0.5)
        wins[second, first] = significant & (tests.win_rate < 0.5)
    return wins


def _corrected(evidence: Evidence, key: IntArray, p_alone: FloatArray) -> tuple[FloatArray, IntArray]:
    """The corrected p-values, and the size of each one's family. The critic in focus has its own family."""
    p_value, pairs = holm(p_alone), np.full(len(key), len(key))
    if evidence.options.focus in evidence.critics:
        code = evidence.critics.index(evidence.options.focus)
        first, second = critics_of(key)
        own = (first == code) | (second == code)
        p_value[own], pairs[own] = holm(p_alone[own]), own.sum()
    return p_value, pairs


def _counts(rows: Comparisons, pair: IntArray, n_pairs: int) -> IntArray:
    result = (2 - 2 * rows.label).astype(np.int64)
    return np.bincount(3 * pair + result, minlength=3 * n_pairs).reshape(-1, 3).T


def _pair_keys(rows: Comparisons) -> IntArray:
    return key_of(0, rows.critic, rows.opponent)
