"""Each rater's mean score for each critic, or for each model that answered."""

from typing import Any

import numpy as np
import pandas as pd

from arena._analysis.crowd.sampled import is_sample
from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import from_frame
from arena._analysis.judges.modes import SCORING_MODES
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.rater_settings import COUNTED_SCORE, PICKS_NOTHING, rater_settings
from arena._analysis.remarks import Level
from arena._analysis.scores.pooling import why_not_pooled
from arena._config.scorers import band_of
from arena._core.records import HUMANS, plain_name
from arena._core.text import counted
from arena._scorers.self_grading import self_grading
from arena._stats.crowd import Crowd
from arena._stats.intervals import mean_intervals

#: One row for each text and rater. A part of a score, such as its precision, is the rater `name/part`.
_TEXTS = f"""
    WITH given AS (
        FROM (SELECT 'critique' AS target, * FROM scores
              UNION ALL BY NAME SELECT 'answer' AS target, * RENAME (answerer AS critic) FROM answer_scores)
        JOIN counted_raters USING (rater)
    ), texts AS (
        SELECT rater AS source, kind, target, item_id, critic,
               avg({COUNTED_SCORE} ORDER BY score) AS score, bool_and({PICKS_NOTHING}) AS unread,
               bool_and(status = 'skipped') AS skipped, min(higher_is_better) AS higher_is_better,
               min(error) AS error, min(details) AS details
        FROM given GROUP BY rater, kind, target, item_id, critic
        -- Drop a skipped answer's row if the item was scored later, under its model's name.
        QUALIFY target = 'critique' OR NOT skipped OR bool_and(skipped) OVER (PARTITION BY source, item_id)
    ), detailed AS (
        SELECT *, try(details::JSON -> 'parts') AS parts FROM texts
    ), part_names AS (
        SELECT DISTINCT source, unnest(json_keys(parts)) AS part FROM detailed WHERE parts IS NOT NULL
    )
    SELECT source AS rater, * EXCLUDE (details) FROM texts
    UNION ALL BY NAME
    SELECT source || '/' || part AS rater, * EXCLUDE (details, parts, part)
           REPLACE (TRY_CAST(parts ->> part AS DOUBLE) AS score)
    FROM detailed JOIN part_names USING (source)
    UNION ALL BY NAME
    SELECT '{HUMANS}' AS rater, target, item_id, critic, avg(score ORDER BY score) AS score,
           false AS skipped, min(higher_is_better) AS higher_is_better
    FROM texts WHERE kind = 'human' GROUP BY ALL
"""


def scores(evidence: Evidence) -> pd.DataFrame:
    """`n` counts texts: repeats, and the people in `humans`, are averaged within a text first."""
    texts = evidence.once(_texts)
    if texts.empty:
        return from_frame(texts, "scores")
    groups = texts.groupby(["rater", "target", "critic"])
    table = groups.agg(
        n=("score", "count"),
        rows=("score", "size"),
        skipped=("skipped", "sum"),
        unread=("unread", "sum"),
        higher_is_better=("higher_is_better", "min"),
    ).reset_index()
    table["failed"] = table["rows"] - table["n"] - table["skipped"]
    table["higher_is_better"] = table["higher_is_better"] == 1
    table[["mean", "low", "high"]] = _means(texts.assign(group=groups.ngroup()), len(table), evidence)

    settings = rater_settings(evidence)
    bands = [
        band_of(settings.get(rater, {}).get("bands") or [], mean) or {}
        for rater, mean in zip(table["rater"], table["mean"], strict=True)
    ]
    table["band"] = [band.get("name") for band in bands]
    table["color"] = [band.get("color") for band in bands]
    table["description"] = [settings.get(rater, {}).get("description") for rater in table["rater"]]

    _warn_of_gaps(evidence, texts[(texts["kind"] == "scorer") & (texts["rater"] == texts["source"])])
    _warn_of_own_texts(evidence, table[table["n"] > 0], settings)
    table["rank"] = table["mean"].where(~table["higher_is_better"], -table["mean"])
    table = table.sort_values(["rater", "target", "rank", "critic"], ignore_index=True)
    return from_frame(table, "scores")


@cached
def pooled_targets(evidence: Evidence) -> set[str]:
    """Those of "critique" and "answer" for which `humans` has means."""
    texts = evidence.once(_texts)
    return set(texts["target"][texts["rater"] == HUMANS])


def _texts(evidence: Evidence) -> pd.DataFrame:
    texts = evidence.observations.frame(f"FROM ({_TEXTS}) ORDER BY rater, target, critic, item_id")
    for target, given in _by_people(texts).groupby("target"):
        why = why_not_pooled(given)
        if why:
            evidence.warn(
                f"People's scores of {target}s are not pooled, because {why}. Each person has their own "
                "rows in "
                "the scores table. Compare critics only within one person's.",
                Level.SERIOUS,
            )
            texts = texts[(texts["rater"] != HUMANS) | (texts["target"] != target)]
    pooled = pooled_scores(evidence).assign(skipped=False, higher_is_better=1)
    texts = pd.concat([texts, pooled], ignore_index=True) if len(pooled) else texts
    clusters = evidence.observations.frame("FROM clusters").set_index("item_id")["cluster"]
    cluster = texts["item_id"].map(clusters).fillna(texts["item_id"]) if len(clusters) else texts["item_id"]
    return texts.assign(unread=texts["unread"].eq(True).fillna(False), cluster=cluster).reset_index(drop=True)


def _means(texts: pd.DataFrame, n_groups: int, evidence: Evidence) -> np.ndarray:
    """Mean, low and high. Where a rater's scores all lie within 0 to 1, or 1 to 7, so do its intervals."""
    spans = evidence.whole.once(_texts).groupby("rater")["score"].agg(["min", "max"])
    bounds: dict[tuple[float, float] | None, pd.Index] = {}
    settings = rater_settings(evidence)
    likert = spans.index.isin([rater for rater in settings if settings[rater].get("mode") in SCORING_MODES])
    bounds[0, 1] = spans.index[(spans["min"] >= 0) & (spans["max"] <= 1) & ~likert]
    # People and judges use the seven-point scale. A scorer's numbers may only happen to lie on it.
    can_use_scale = [HUMANS, *(rater for rater, kind in evidence.kinds.items() if kind != "scorer")]
    within_scale = (spans["min"] >= 1) & spans["max"].between(2, 7)
    bounds[1, 7] = spans.index[likert | within_scale].intersection(can_use_scale)
    bounds[None] = spans.index.difference(bounds[0, 1].union(bounds[1, 7]))
    found = np.full((n_groups, 3), np.nan)
    for within, raters in bounds.items():
        rows = texts[texts["rater"].isin(raters) & texts["score"].notna()]
        if len(rows):
            groups, codes = np.unique(rows["group"], return_inverse=True)
            items = pd.factorize(rows["cluster"])[0]
            crowd, anytime = _crowd(evidence, texts, rows), evidence.options.anytime
            means = mean_intervals(
                rows["score"], items, codes, len(groups), bounds=within, crowd=crowd, anytime=anytime
            )
            found[groups] = np.column_stack([means.mean, means.low, means.high])
    return found


def _crowd(evidence: Evidence, texts: pd.DataFrame, rows: pd.DataFrame) -> Crowd | None:
    """The single scores behind those of `rows` that are by `humans`, if the people are a sample."""
    if not is_sample(evidence, _by_people(evidence.whole.once(_texts))["rater"].nunique()):
        return None
    text = ["target", "item_id", "critic"]
    pooled = rows.assign(row=np.arange(len(rows))).loc[rows["rater"] == HUMANS, [*text, "row"]]
    given = _by_people(texts).merge(pooled, on=text)
    return Crowd(pd.factorize(given["rater"])[0], given["row"].to_numpy(), given["score"].to_numpy(float))


def _by_people(texts: pd.DataFrame) -> pd.DataFrame:
    return texts[(texts["kind"] == "human") & (texts["rater"] == texts["source"]) & texts["score"].notna()]


def _warn_of_gaps(evidence: Evidence, texts: pd.DataFrame) -> None:
    totals = texts.groupby(["rater", "target"]).size().to_dict()
    missing = texts[texts["score"].isna()]
    for (rater, target, skipped), gaps in missing.groupby(["rater", "target", "skipped"]):
        cause = "".join(f" ({error.rstrip('.')})" for error in gaps["error"].mode().iloc[:1])
        evidence.warn(
            f"{rater} {'skipped' if skipped else 'failed on'} {len(gaps):,} of "
            f"{counted(totals[rater, target], str(target))}{cause}. Its means leave them out."
        )


def _warn_of_own_texts(evidence: Evidence, table: pd.DataFrame, settings: dict[str, dict[str, Any]]) -> None:
    query = "SELECT role, name, version, settings ->> 'model' FROM participants WHERE role <> 'rater'"
    models = {
        ("critique" if role == "critic" else "answer", name): model or plain_name(name, version or "")
        for role, name, version, model in evidence.observations.rows(query)
    }
    for (rater, target), rows in table[table["rater"].isin(settings)].groupby(["rater", "target"]):
        authors = {name: models[str(target), name] for name in rows["critic"]}
        for sentence in self_grading(str(rater), settings[str(rater)], authors):
            evidence.warn(sentence)
