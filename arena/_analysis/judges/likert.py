"""Judges that score on a scale, beside people and beside judges that compare pairs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence
from arena._analysis.frames import from_rows, joined
from arena._analysis.judges.modes import SCORES_ALONE
from arena._analysis.rater_settings import RATER_SETTINGS
from arena._core.records import HUMANS
from arena._core.text import counted
from arena._stats.intervals import mean_interval

_TOP = 7


def score_distribution(evidence: Evidence) -> pd.DataFrame:
    """How often each judge, and people together, gave each point of the scale. A half counts upward."""
    scores, parts = evidence.once(_scale_scores), []
    for rater in sorted(set(scores.rater), key=lambda rater: (rater == HUMANS, rater)):
        nearest = np.floor(scores.score[scores.rater == rater] + 0.5).astype(int)
        counts = np.bincount(nearest, minlength=_TOP + 1)
        points = np.arange(0 if counts[0] else 1, len(counts))
        n = counts[points]
        parts.append({"rater": rater, "score": points, "n": n, "share": n / counts.sum()})
    return joined(parts, "score_distribution")


def likert(evidence: Evidence) -> pd.DataFrame:
    """A row for each scoring judge and pairwise counterpart. Paired figures use the same comparisons."""
    scores = evidence.once(_scale_scores)
    means = scores.groupby(["rater", "item_id", "critic"]).score.mean()
    people = means.loc[HUMANS] if (scores.rater == HUMANS).any() else None
    tops, rows = scores.groupby("rater").score.max(), []
    for rater in sorted(set(scores.rater) - {HUMANS}):
        levels = _levels(means.loc[rater], people)
        if "inflation" in levels and (tops[rater] > _TOP) != (tops[HUMANS] > _TOP):
            evidence.warn(
                f"{rater} scores up to {tops[rater]:g} and people up to {tops[HUMANS]:g}. "
                "If their scales differ, its inflation in the likert table means nothing."
            )
        for other in _counterparts(evidence, rater) or [None]:
            figures = dict(_agreements(evidence, rater, other))
            rows.append({"rater": rater, "pairwise_rater": other, "comparisons": 0, **levels, **figures})
    return from_rows(rows, "likert")


def _scale_scores(evidence: Evidence) -> pd.DataFrame:
    """The scores of the judges and people who use a scale of points up to 10, and not just yes or no.

    A few odd scores do not change what scale is used. Those off it are left out.
    """
    scores = evidence.observations.frame(
        f"""
        SELECT IF(kind = 'human', '{HUMANS}', rater) AS rater, item_id, critic, score, fits
        FROM (SELECT rater, r.kind, item_id, critic, score, IF(r.kind = 'human', '', rater) AS pool,
                     score BETWEEN 0 AND 10 AND higher_is_better = 1 AS fits, {SCORES_ALONE} AS on_scale
              FROM scores JOIN counted_raters r USING (rater)
              JOIN {RATER_SETTINGS} USING (rater)
              WHERE status = 'ok' AND r.kind <> 'scorer')
        WINDOW pooled AS (PARTITION BY pool)
        QUALIFY avg(fits::INTEGER) OVER pooled >= 0.8
            AND avg((2 * score = round(2 * score))::INTEGER) OVER pooled >= 0.5
            AND bool_or(fits AND score > 1 OR on_scale) OVER pooled
        """
    )
    for rater, count in scores["rater"][~scores["fits"]].value_counts().sort_index().items():
        evidence.note(
            f"The likert and score_distribution tables leave out {counted(count, 'score')} by {rater}, "
            "for lying outside 0 to 10 or having lower as better."
        )
    return scores[scores["fits"]]


def _levels(own: "pd.Series[float]", people: "pd.Series[float] | None") -> dict[str, float]:
    """The judge's mean score: on the critiques that people scored too, if there are any."""
    gaps = None if people is None else (own - people).dropna()
    if people is None or gaps is None or gaps.empty:
        return {"critiques": len(own), "mean": own.mean()}
    inflation = mean_interval(gaps, gaps.index.get_level_values("item_id"), bounds=None)
    return {
        "critiques": len(gaps),
        "mean": own[gaps.index].mean(),
        "human_mean": people[gaps.index].mean(),
        "inflation": inflation.mean,
        "inflation_low": inflation.low,
        "inflation_high": inflation.high,
    }


def _counterparts(evidence: Evidence, rater: str) -> list[str | None]:
    """The judges that gave verdicts with the same model, or if none did, all that gave verdicts."""
    models = dict(evidence.observations.rows(f"SELECT rater, model FROM {RATER_SETTINGS}"))
    asked = evidence.observations.rows("SELECT DISTINCT rater FROM verdicts ORDER BY rater")
    judges = evidence.of_kind("judge").keys() - {rater, *evidence.earlier_versions}
    pairwise = [name for (name,) in asked if name in judges]
    return [name for name in pairwise if models[name] and models[name] == models[rater]] or pairwise


def _agreements(evidence: Evidence, rater: str, other: str | None) -> Iterator[tuple[str, float]]:
    """On the comparisons that both judges made, and that people voted on if they voted on any."""
    if rater not in evidence.comparisons:
        return
    judged = {"": evidence.comparisons[rater]}
    if other is not None:
        judged[""], judged["pairwise_"] = judged[""].shared_with(evidence.comparisons[other])
    for prefix, rows in judged.items():
        voted, people = rows.shared_with(evidence.humans) if evidence.humans else (rows.take(slice(0)), rows)
        if len(voted):
            yield f"{prefix}agreement", float(np.mean(voted.label == people.label))
        shown = voted or rows
        if len(shown):
            yield "comparisons", len(shown)
            yield f"{prefix}tie_rate", float(np.mean(shown.label == 0.5))
