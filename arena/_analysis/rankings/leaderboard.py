"""The `leaderboard` table, and the warnings that go with its ratings."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from arena._analysis.crowd.influence import warn_of_people
from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import critic_names, joined
from arena._analysis.rankings.fits import Fitted, fits
from arena._analysis.rankings.pair_tests import direct_wins
from arena._analysis.remarks import Level
from arena._core.errors import ArenaError, did_you_mean
from arena._core.records import CALIBRATED
from arena._core.text import listed
from arena._stats.arrays import BoolArray, IntArray
from arena._stats.ratings.bradley_terry import POINTS
from arena._stats.ratings.cycles import find_cycle
from arena._stats.ratings.games import Games
from arena._stats.ratings.ranks import gap_half_widths, half_widths, rank_ranges, surely_above, win_rates

MEAN_RATING = 1000.0
#: Evidence is thin for a critic with fewer items than this.
_ENOUGH_ITEMS = 10


def leaderboard(evidence: Evidence) -> pd.DataFrame:
    """Best first for each rater. Only the largest connected group of critics is rated."""
    parts = []
    apart: dict[str, list[str]] = {}
    thin: dict[str, list[str]] = {}
    circles: dict[str, list[str]] = {}
    indirect: dict[str, list[str]] = {}
    for rater, found in fits(evidence).items():
        games = found.comparisons.games(len(evidence.critics))
        played = replace(games, weight=None).played.sum(axis=1).astype(np.int64)
        sizes = np.bincount(found.fit.group)[found.fit.group]
        # Ratings in one column invite comparison, so only one group can have them.
        ranked = (sizes == sizes.max()) & (np.sum(sizes == sizes.max()) == sizes.max())
        parts.append({"rater": rater, **_rows(evidence, rater, found, played, ranked)})
        if (~ranked & (played > 0)).any():
            apart.setdefault(_groups(evidence, found.fit.group, played > 0, ranked), []).append(rater)
        why = _why_thin(evidence, found, games, ranked)
        if why:
            thin.setdefault(why, []).append(rater)
        hub = ranked & (2 * played == played[ranked].sum())
        if ranked.sum() > 2 and hub.any():
            indirect.setdefault(_through(evidence.critics[hub.argmax()]), []).append(rater)
        # The outcomes behind `calibrated` are predictions, not results.
        circle = None if rater == CALIBRATED else find_cycle(games, found.fit.strength)
        if circle:
            circles.setdefault(_circle([evidence.critics[code] for code in circle]), []).append(rater)
    _warn(evidence, "There is no joint ranking for", apart, Level.SERIOUS)
    _warn(evidence, "One rating scale misleads for", circles, Level.WARNING)
    _warn(evidence, "The evidence is thin for", thin, Level.WARNING)
    _warn(evidence, "The ranking is indirect for", indirect, Level.NOTE)
    warn_of_people(evidence)
    return joined(parts, "leaderboard")


def shown_above(evidence: Evidence, rater: str) -> BoolArray:
    """Whether the row's critic is rated above the column's, and the ratings or their head-to-head show it."""
    known = _shown_above(evidence)
    if rater not in known:
        fit = fits(evidence)[rater].fit
        known[rater] = surely_above(fit) | (direct_wins(evidence, rater) & (fit.gap > 0))
    return known[rater]


@cached
def _shown_above(_: Evidence) -> dict[str, BoolArray]:
    """Filled as raters are asked for."""
    return {}


def _anchor(evidence: Evidence, rater: str, ranked: BoolArray) -> int | None:
    """The code of the critic whose rating is fixed, if this rater rates it."""
    name = evidence.options.anchor
    if name is None:
        return None
    if name not in evidence.critics:
        raise ArenaError(f'There is no critic "{name}" to anchor on. {did_you_mean(name, evidence.critics)}')
    if ranked[evidence.critics.index(name)]:
        return evidence.critics.index(name)
    evidence.warn(
        f"{rater} does not rate the anchor, {name}, so its ratings have a mean of 1000.", Level.SERIOUS
    )
    return None


def _rows(
    evidence: Evidence, rater: str, found: Fitted, played: IntArray, ranked: BoolArray
) -> dict[str, Any]:
    fit, anchor = found.fit, _anchor(evidence, rater, ranked)
    if anchor is None:
        guess, strength, se, half = fit.best_guess, fit.strength, fit.errors[0], half_widths(fit)
    else:
        guess, strength = fit.best_guess - fit.best_guess[anchor], fit.gap[:, anchor]
        se, half = fit.gap_errors[0][anchor], np.zeros(len(ranked))
        others = np.flatnonzero(ranked & (np.arange(len(ranked)) != anchor))
        half[others] = gap_half_widths(fit, others, np.full(len(others), anchor))
    # No critic is surely above one that beats it head to head.
    best, worst = rank_ranges(shown_above(evidence, rater) & ~direct_wins(evidence, rater).T, fit.group)
    figures = {
        "rating": MEAN_RATING + POINTS * guess,
        "low": MEAN_RATING + POINTS * np.minimum(strength - half, guess),
        "high": MEAN_RATING + POINTS * np.maximum(strength + half, guess),
        "se": POINTS * se,
        "rank_best": best,
        "rank_worst": worst,
        "win_rate": win_rates(fit),
    }
    columns = {name: np.where(ranked, values, np.nan) for name, values in figures.items()}
    order = np.lexsort((fit.group, -np.round(columns["rating"], 6)))
    order = order[played[order] > 0]
    everything = {"critic": critic_names(evidence), "comparisons": played, **columns}
    return {name: values[order] for name, values in everything.items()}


def _groups(evidence: Evidence, group: IntArray, present: BoolArray, ranked: BoolArray) -> str:
    members = [list(critic_names(evidence)[group == label]) for label in np.unique(group[present])]
    names = listed([f"({listed(names, 10)})" for names in sorted(members, key=len, reverse=True)], 8)
    outcome = "Only the largest is rated" if ranked.any() else "The head-to-head table has their results"
    advice = "To rank them together, collect verdicts across the groups"
    return f"these groups of critics never meet: {names}. {outcome}. {advice}."


def _through(baseline: str) -> str:
    return (
        f"every comparison involves {baseline}, so the others are ranked by how each did against it. "
        "The head-to-head table has what was observed."
    )


def _circle(critics: list[str]) -> str:
    steps = [f"{x} beats {y}" for x, y in zip(critics, [*critics[1:], critics[0]], strict=True)]
    return f"critics beat each other in a circle ({listed(steps, len(steps))}). Read the head-to-head table."


def _why_thin(evidence: Evidence, found: Fitted, games: Games, ranked: BoolArray) -> str:
    few = ranked & (found.fit.df < _ENOUGH_ITEMS - 1.001)
    concentrated = ranked & (found.fit.df < _ENOUGH_ITEMS / 2 - 1)
    if few.any():
        # Degrees of freedom count items by their weight, so they can fall short with enough items.
        few &= games.items_per_critic() < _ENOUGH_ITEMS
    reasons = []
    for critics, one, several in (
        (few, f"has fewer than {_ENOUGH_ITEMS} items", f"have fewer than {_ENOUGH_ITEMS} items each"),
        (concentrated & ~few, "rests mostly on a few of its items", "rest mostly on a few of their items"),
        (ranked & (games.wins.sum(axis=0) < 1e-9), "won every comparison", "won every comparison"),
        (ranked & (games.wins.sum(axis=1) < 1e-9), "lost every comparison", "lost every comparison"),
    ):
        names = list(critic_names(evidence)[critics])
        if names:
            reasons.append(f"{listed(names)} {one if len(names) == 1 else several}")
    return f"{'; '.join(reasons)}. Go by the intervals, not by the ratings." if reasons else ""


def _warn(evidence: Evidence, opening: str, by_reason: dict[str, list[str]], level: Level) -> None:
    sentences = {listed(raters): f"{opening} {listed(raters)}: {why}" for why, raters in by_reason.items()}
    evidence.remarks.add_each(
        sentences, lambda rest: f"{opening} {listed(rest)}, for similar reasons.", level
    )
