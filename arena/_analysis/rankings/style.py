"""Style control: ratings at equal length, Markdown and politeness, and what each of those is worth."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from arena._analysis.comparisons import Comparisons, find, key_of
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import joined
from arena._analysis.reported_raters import reported_raters
from arena._analysis.texts import TEXTS, find_texts
from arena._core.errors import ArenaError
from arena._core.style import MEASURES
from arena._core.text import counted, listed
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.intervals import critical_value
from arena._stats.ratings.bradley_terry import POINTS, Fit, fit
from arena._stats.ratings.games import Games, centred_inverse, connected_groups

#: A feature is not separable when the critics' identities explain more than this share of it.
_MOST_EXPLAINED = 0.9
_FEATURES = np.array(list(MEASURES), dtype=object)


@dataclass(frozen=True)
class Controlled:
    #: Its effects are in log-odds for a doubling, one for each measure; NaN if the measure never differs.
    fit: Fit
    comparisons: Comparisons
    separable: BoolArray


def style(evidence: Evidence) -> pd.DataFrame:
    """The rating points that a critique gains with twice as much of each measure. Empty with no texts."""
    parts = []
    for rater, found in controlled(evidence).items():
        effect = POINTS * found.fit.effects
        df = max(len(np.unique(found.comparisons.cluster)) - len(_FEATURES), 1)
        if found.fit.people is not None:
            df = min(df, found.fit.people.df.max())
        half = POINTS * critical_value(df, found.fit.anytime) * found.fit.effect_se
        separable = np.where(np.isnan(effect), np.array(None), found.separable)
        interval = {"effect": effect, "low": effect - half, "high": effect + half}
        parts.append({"rater": rater, "feature": _FEATURES, "separable": separable, **interval})
    return joined(parts, "style")


@cached
def controlled(evidence: Evidence) -> dict[str, Controlled]:
    """The fit under style control of each rater whose comparisons have texts."""
    found = {}
    for rater, rows in reported_raters(evidence).items():
        known, difference = _differences(evidence, rows)
        if len(evidence.whole.once(_measured)[0]) and not known.all():
            evidence.warn(
                f"Style control leaves out {counted(int((~known).sum()), 'comparison')} of the "
                f"{len(rows):,} by {rater}, because a critique's text is missing."
            )
        if known.any():
            found[rater] = _fit(evidence, rater, rows.take(known), difference)
    is_needed = evidence.options.style_control and evidence is evidence.whole
    if is_needed and reported_raters(evidence) and not found:
        raise ArenaError(
            "Style control needs the critiques' texts, and no comparison has both of its own. "
            "Add a file with the columns item_id, critic and critique."
        )
    return found


def style_covariates(
    evidence: Evidence, rows: Comparisons, *, every_measure: bool = False
) -> tuple[BoolArray, FloatArray]:
    """Which rows have both texts, and for those, the scaled difference in each measure that ever differs."""
    known, difference = _differences(evidence, rows)
    scale = _scale(difference)
    scaled = difference / np.maximum(scale, 1e-300)
    return known, scaled if every_measure else scaled[:, scale > 0]


def styles_of(evidence: Evidence, item: IntArray, critic: IntArray) -> tuple[BoolArray, FloatArray]:
    """Which of these critiques have a text, and for those, each measure in doublings."""
    keys, measured = evidence.whole.once(_measured)
    where = find(key_of(item, critic, critic), keys)
    return where >= 0, measured[where[where >= 0]]


def _differences(evidence: Evidence, rows: Comparisons) -> tuple[BoolArray, FloatArray]:
    keys, measured = evidence.whole.once(_measured)
    where = find_texts(rows.key, keys)
    known = np.asarray((where >= 0).all(axis=0))
    mine, theirs = where[:, known]
    return known, measured[mine] - measured[theirs]


def _scale(difference: FloatArray) -> FloatArray:
    """Differences are scaled, but never centred: at zero the two critiques are alike in style."""
    return np.asarray(np.sqrt(np.sum(difference**2, axis=0) / max(len(difference), 1)))


def _fit(evidence: Evidence, rater: str, rows: Comparisons, difference: FloatArray) -> Controlled:
    scale = _scale(difference)
    differs = scale > 0
    games = replace(rows.games(len(evidence.critics)), covariates=difference[:, differs] / scale[differs])
    options, crowd = evidence.options, crowd_behind(evidence, rater, rows)
    found = fit(games, crowd=crowd, resamples=options.bootstrap, seed=options.seed)
    found = replace(found, anytime=options.anytime)
    effects, se = np.full((2, len(scale)), np.nan)
    effects[differs], se[differs] = found.effects / scale[differs], found.effect_se / scale[differs]

    separable = np.ones(len(scale), dtype=bool)
    separable[differs] = _explained_by_critics(games) <= _MOST_EXPLAINED
    if not separable.all():
        evidence.warn(
            f"For {rater}, {listed(list(_FEATURES[~separable]))} cannot be told apart from the critic: "
            "each critic keeps so closely to its own style that the style-controlled ratings are a guess."
        )
    elif _decided_by_style(games, found.effects, rows.label):
        # Equal critics then explain the outcomes as well as any ratings do, and the fit's gaps are noise.
        found = replace(found, strength=np.zeros_like(found.strength))
        evidence.warn(
            f"For {rater}, style alone predicts every outcome. Nothing is left to tell the critics apart, "
            "so their style-controlled ratings are level."
        )
    return Controlled(replace(found, effects=effects, effect_se=se), rows, separable)


def _decided_by_style(games: Games, effects: FloatArray, label: FloatArray) -> bool:
    """Whether one measure, or the fitted blend of them, has the sign of every result."""
    leads = np.column_stack([games.features * np.sign(effects), games.features @ effects])
    return bool(effects.size and (np.sign(leads.T) == 2 * label - 1).all(axis=1).any())


def _explained_by_critics(games: Games) -> FloatArray:
    """The share of each covariate's sum of squares that the two critics' names predict."""
    n, products = games.n_critics, games.curvature(np.ones(len(games)))
    inverse = centred_inverse(products[:n, :n], connected_groups(games.played > 0))
    return np.diag(products[n:, :n] @ inverse @ products[:n, n:]) / np.diag(products)[n:]


def _measured(evidence: Evidence) -> tuple[IntArray, FloatArray]:
    """The sorted keys of `TEXTS`, and each critique's measures in doublings."""
    found = evidence.observations.rows(f"SELECT key, critique FROM {TEXTS} ORDER BY key")
    counts = np.array([[measure(text) for measure in MEASURES.values()] for _, text in found], dtype=float)
    return np.array([key for key, _ in found], dtype=np.int64), np.log2(1 + counts).reshape(-1, len(MEASURES))
