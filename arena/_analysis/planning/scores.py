"""The size of a new study of single scores, with the pilot's share of them labelled."""

from dataclasses import replace

import numpy as np

from arena._analysis.claims.standing import Standing
from arena._analysis.planning.assumptions import Assumptions
from arena._analysis.planning.sizes import LEAST_ITEMS, LEAST_PILOT, MARGIN, WITHIN, Size
from arena._core.errors import UsageError
from arena._stats.intervals import critical_value, critical_z
from arena._stats.power import Pilot, size_needed


def gap_from_pilot(own: Standing, critic: str, rival: str, assumed: Assumptions, *, anytime: bool) -> Size:
    """With passes and fails, a win rate of 60% is a lead of 20 points, since equal grades tie."""
    pair = own.sheet.authors.index(critic), own.sheet.authors.index(rival)
    test, gaps, goal = own.test(*pair), own.means.gaps, f"settle {critic}>{rival}"
    labels = int(own.means.labels.count[list(pair)].min())
    if labels < LEAST_PILOT or np.isnan(test.low):
        return Size(goal, own.rater, "the pilot is too small", np.nan, np.nan)
    variance = float((test.high - test.low) / 2 / critical_value(gaps.df[pair])) ** 2
    doubtful = min(int(np.sum(np.triu(gaps.p_value >= gaps.p_value[pair] - 1e-12, 1))), test.pairs)
    pilot = Pilot(test.difference, variance, labels, max(doubtful, 1), anytime)
    assumes = (
        f"pilot: {own.show_gap(test.difference)} ({own.show_gap(test.low)} to {own.show_gap(test.high)})"
    )
    if assumed.win_rate is not None:
        if not own.marks.is_yes_or_no:
            raise UsageError("A win rate says nothing of the gap between graded scores. Leave it out.")
        pilot = replace(pilot, guess=2 * assumed.win_rate - 1, exact=True, tests=test.pairs)
        assumes = f"a lead of {own.show_gap(2 * assumed.win_rate - 1)}"
    times = float(np.maximum(size_needed(pilot, assumed.power), LEAST_ITEMS / labels))
    return _scaled(own, goal, assumes.replace(" points to", " to"), times)


def rates_from_pilot(own: Standing, *, anytime: bool) -> list[Size]:
    """For pass rates only: the scale of other scores is not known."""
    if not own.marks.is_yes_or_no:
        return []
    half = float(np.nanmax(own.means.high - own.means.low)) / 2
    times = float(half * critical_z(1000, anytime) / critical_z(1, False) / MARGIN) ** 2
    return [_scaled(own, f"know each pass rate {WITHIN}", f"pilot: within {100 * half:.0f} points", times)]


def _scaled(own: Standing, goal: str, assumes: str, times: float) -> Size:
    people = own.sheet.humans if own.is_by_people else None
    labels = len(people.crowd.row) if people else 0
    crowd = len(people.names) * np.maximum(times, 1) if people and own.means.labels.crowd else np.nan
    return Size(goal, own.rater, assumes, len(np.unique(own.sheet.item)) * times, labels * times, crowd)
