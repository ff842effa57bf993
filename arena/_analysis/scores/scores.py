"""Each rater's mean score for each critic, or for each model that answered."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence
from arena._analysis.frames import from_frame
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.rater_settings import COUNTED_SCORE, rater_settings
from arena._analysis.scores.calibrated import calibrated_scores, crowd_of, raw_means
from arena._analysis.scores.sheets import TARGETS, Marks, Sheet, bounds_of, sheets
from arena._core.records import CALIBRATED, HUMANS, PANEL, plain_name
from arena._core.text import counted
from arena._stats.arrays import IntArray
from arena._stats.calibration.means import Bounds
from arena._stats.crowd import Crowd
from arena._stats.intervals import mean_intervals


def scores(evidence: Evidence) -> pd.DataFrame:
    """`n` counts texts: repeats, and the people in `humans`, are averaged within a text first."""
    parts = [part for sheet in sheets(evidence).values() for part in _parts(evidence, sheet)]
    if not parts:
        return from_frame(pd.DataFrame(), "scores")
    from arena._config.scorers import band_of  # loads pydantic

    table = pd.concat(parts, ignore_index=True)
    settings = rater_settings(evidence)
    bands = [
        band_of(settings.get(rater, {}).get("bands") or [], mean) or {}
        for rater, mean in zip(table["rater"], table["mean"], strict=True)
    ]
    table["band"] = [band.get("name") for band in bands]
    table["color"] = [band.get("color") for band in bands]
    table["description"] = [settings.get(rater, {}).get("description") for rater in table["rater"]]

    _warn_of_gaps(evidence, table)
    _warn_of_own_texts(evidence, table[table["n"] > 0], settings)
    table["rank"] = table["mean"].where(~table["higher_is_better"], -table["mean"])
    table = table.sort_values(["rater", "target", "rank", "critic"], ignore_index=True)
    return from_frame(table, "scores")


def _parts(evidence: Evidence, sheet: Sheet) -> Iterator[pd.DataFrame]:
    by_bounds: dict[Bounds, dict[str, Marks]] = {}
    for rater, marks in (sheet.models | sheet.people | sheet.parts).items():
        by_bounds.setdefault(bounds_of(evidence, rater, sheet.target), {})[rater] = marks
    if sheet.target in pooled_scores(evidence):
        by_bounds.setdefault((0, 1), {})[PANEL] = pooled_scores(evidence)[sheet.target]
    for bounds, raters in by_bounds.items():
        yield _means(evidence, sheet, raters, bounds, None)
    if sheet.humans is None:
        return
    bounds, crowd = bounds_of(evidence, HUMANS, sheet.target), crowd_of(evidence, sheet, sheet.humans)
    humans = _means(evidence, sheet, {HUMANS: sheet.humans.marks}, bounds, crowd)
    yield humans
    calibrated = calibrated_scores(evidence).get(sheet.target)
    if calibrated and (found := calibrated.correction) and (means := found.means):
        has, judge = found.labels.count > 0, found.judges[0]
        figures = {"mean": means.mean, "low": means.low, "high": means.high, "n": found.labels.size}
        figures |= {"labels": found.labels.count, "raw_mean": raw_means(sheet, sheet.models[judge])}
        yield humans.assign(
            rater=CALIBRATED, raw_rater=judge, **{name: own[has] for name, own in figures.items()}
        )


def _means(
    evidence: Evidence, sheet: Sheet, raters: dict[str, Marks], bounds: Bounds, crowd: Crowd | None
) -> pd.DataFrame:
    """A row for each of these raters and each author that it was asked about."""
    each, n = list(raters.values()), len(sheet.authors)

    def cells(texts: list[IntArray | None]) -> IntArray:
        found = [place * n + sheet.author[own] for place, own in enumerate(texts) if own is not None]
        return np.concatenate([np.empty(0, dtype=np.int64), *found])

    def count(texts: list[IntArray | None]) -> IntArray:
        return np.bincount(cells(texts), minlength=n * len(each))

    asked = count([marks.text for marks in each])
    kept = np.flatnonzero(asked)
    table = pd.DataFrame(
        {
            "rater": np.array(list(raters), dtype=object)[kept // n],
            "target": sheet.target,
            "critic": np.array(sheet.authors, dtype=object)[kept % n],
            "n": count([marks.given.text for marks in each])[kept],
            "skipped": count([marks.skipped for marks in each])[kept],
            "unread": count([marks.unread for marks in each])[kept],
            "higher_is_better": np.array([marks.higher_is_better for marks in each])[kept // n],
        }
    )
    table["failed"] = asked[kept] - table["n"] - table["skipped"]
    if not table["n"].any():
        return table.assign(mean=np.nan, low=np.nan, high=np.nan)
    means = mean_intervals(
        np.concatenate([marks.given.score for marks in each]),
        np.concatenate([sheet.cluster[marks.given.text] for marks in each]),
        (np.cumsum(asked > 0) - 1)[cells([marks.given.text for marks in each])],
        len(kept),
        bounds=bounds,
        crowd=crowd,
        anytime=evidence.options.anytime,
    )
    return table.assign(mean=means.mean, low=means.low, high=means.high)


def _warn_of_gaps(evidence: Evidence, table: pd.DataFrame) -> None:
    by_scorers = table[table["rater"].map(evidence.kinds) == "scorer"]
    totals = by_scorers.groupby(["rater", "target"])[["n", "failed", "skipped"]].sum().reset_index()
    for row in totals.to_dict("records"):
        for column, verb in (("failed", "failed on"), ("skipped", "skipped")):
            if not row[column]:
                continue
            commonest = evidence.observations.rows(
                f"SELECT error FROM {TARGETS[row['target']][0]} WHERE rater = ? AND (status = 'skipped') = ? "
                f"AND {COUNTED_SCORE} IS NULL AND error IS NOT NULL "
                "GROUP BY error ORDER BY count(*) DESC, error LIMIT 1",
                [row["rater"], column == "skipped"],
            )
            cause = "".join(f" ({error.rstrip('.')})" for (error,) in commonest)
            texts = counted(row["n"] + row["failed"] + row["skipped"], row["target"])
            evidence.warn(
                f"{row['rater']} {verb} {row[column]:,} of {texts}{cause}. Its means leave them out."
            )


def _warn_of_own_texts(evidence: Evidence, table: pd.DataFrame, settings: dict[str, dict[str, Any]]) -> None:
    from arena._scorers.self_grading import self_grading

    query = "SELECT role, name, version, settings ->> 'model' FROM participants WHERE role <> 'rater'"
    models = {
        ("critique" if role == "critic" else "answer", name): model or plain_name(name, version or "")
        for role, name, version, model in evidence.observations.rows(query)
    }
    for (rater, target), rows in table[table["rater"].isin(settings)].groupby(["rater", "target"]):
        authors = {name: models[str(target), name] for name in rows["critic"]}
        for sentence in self_grading(str(rater), settings[str(rater)], authors):
            evidence.warn(sentence)
