"""The `detection` table: does each critic catch wrong answers, and leave right ones alone?

A reader says what each critique claims. Where people labelled some critiques too, they correct the reader.
"""

import numpy as np
import pandas as pd

from arena._analysis.correctness.truth import JUDGED, PEOPLES_JUDGEMENTS
from arena._analysis.crowd.sampled import is_sample
from arena._analysis.errors.readings import NATURAL, PLANTED
from arena._analysis.evidence import Evidence
from arena._analysis.frames import from_frame
from arena._analysis.scores.correction import Correction, correct, draw_weights, remark
from arena._analysis.scores.error_rates import complement, error_rates, rate_columns
from arena._analysis.selection.labels import KNOWN_ANSWERS
from arena._core.records import HUMAN_JUDGEMENTS, HUMANS, JUDGEMENTS
from arena._core.text import counted, listed
from arena._stats.calibration.means import Labels
from arena._stats.crowd import Crowd
from arena._stats.proportions import Estimate

#: A critic is corrected from this many labels on wrong answers, and as many on right ones.
LEAST_LABELS = 5

#: Kinds of answer. A critic's texts of one kind are one group.
_RIGHT, _NATURAL, _PLANTED, _UNKNOWN = range(4)
_KINDS = 4
_CRITIQUES = f"""
    SELECT i.code AS item, critic, reader, says::DOUBLE AS says,
           CASE WHEN correct THEN {_RIGHT} WHEN correct IS NULL THEN {_UNKNOWN}
                WHEN planted_from IS NULL THEN {_NATURAL} ELSE {_PLANTED} END AS kind, item_id
    FROM {JUDGED} JOIN item_codes i USING (item_id) LEFT JOIN {KNOWN_ANSWERS} USING (item_id)
    LEFT JOIN (SELECT item_id, planted_from FROM items) USING (item_id) ORDER BY critic, item
"""


def detection(evidence: Evidence) -> pd.DataFrame:
    """Best first by informedness. Not by F1, which a critic can win by accusing every answer.

    Natural and planted errors have rows of their own, and right answers count with both.
    """
    observations = evidence.observations
    if not (observations.has(JUDGEMENTS) or observations.has(HUMAN_JUDGEMENTS)):
        return from_frame(pd.DataFrame(), "detection")
    rows = observations.frame(_CRITIQUES)
    if rows.empty:
        return from_frame(rows, "detection")
    rows["code"] = pd.factorize(rows["critic"])[0]
    correction = _correction(evidence, rows)
    kinds = [kind for kind in (_NATURAL, _PLANTED) if (rows["kind"] == kind).any()] or [_NATURAL]
    tables = [_table(evidence, rows, kind, correction) for kind in kinds]
    if evidence.whole is evidence:
        _warn(evidence, rows, tables[0], correction)
    table = pd.concat(tables).sort_values(
        ["origin", "informedness", "recall", "false_alarm_rate", "critic"],
        ascending=[True, False, False, True, True],
        ignore_index=True,
    )
    return from_frame(table, "detection")


def _table(evidence: Evidence, rows: pd.DataFrame, kind: int, correction: Correction | None) -> pd.DataFrame:
    """A row for each critic, on the right answers and the wrong ones of this kind."""
    critics = rows["critic"].unique()
    rows = rows[rows["kind"].isin([kind, _RIGHT, _UNKNOWN])]
    is_read, is_known = rows["says"].notna(), rows["kind"] != _UNKNOWN
    said, kinds, item, code = (
        rows[name][is_read & is_known].to_numpy() for name in ("says", "kind", "item", "code")
    )
    rates = error_rates(said, kinds == kind, np.ones(len(said)), evidence.clusters(item), code, len(critics))
    table = pd.DataFrame(rates.columns(anytime=evidence.options.anytime))
    table = table.assign(
        critic=critics,
        origin=NATURAL if kind == _NATURAL else PLANTED,
        caught=table["true_positives"],
        wrong=table["true_positives"] + table["false_negatives"],
        accused=table["false_positives"],
        right=table["true_negatives"] + table["false_positives"],
        failed=np.bincount(rows["code"][~is_read], minlength=len(critics)),
        unknown=np.bincount(rows["code"][is_read & ~is_known], minlength=len(critics)),
        reader=rows.drop_duplicates(["code", "reader"])
        .sort_values("reader")
        .groupby("code")["reader"]
        .agg(", ".join),
        raw_informedness=table["informedness"],
        labels=0,
        corrected=False,
    )
    if correction is not None:
        labels, means = correction.labels, correction.means
        count, size = (each.reshape(-1, _KINDS)[:, [kind, _RIGHT]] for each in (labels.count, labels.size))
        table["labels"] = count.sum(axis=1)
        if means is not None:
            table["corrected"] = np.asarray(
                (count >= np.minimum(size, LEAST_LABELS)).all(axis=1) & count.any(axis=1)
            )
            caught, accused = (
                Estimate(*(each[own::_KINDS] for each in (means.mean, means.low, means.high)))
                for own in (kind, _RIGHT)
            )
            for name, column in rate_columns(caught, complement(accused)).items():
                table[name] = np.where(table["corrected"], column, table[name])
    table = table.assign(
        low=table["informedness_low"],
        high=table["informedness_high"],
        recall_low=table["true_positive_rate_low"],
        recall_high=table["true_positive_rate_high"],
        false_alarm_rate=1 - table["true_negative_rate"],
        false_alarm_low=1 - table["true_negative_rate_high"],
        false_alarm_high=1 - table["true_negative_rate_low"],
    )
    return table[table["reader"].notna()]


def _correction(evidence: Evidence, rows: pd.DataFrame) -> Correction | None:
    """How often people would say that a critique calls the answer wrong, by critic and kind of answer."""
    given = evidence.observations.frame(
        f"SELECT item_id, critic, rater, avg(finds_error) AS label FROM {PEOPLES_JUDGEMENTS} "
        "GROUP BY ALL ORDER BY ALL"
    )
    rows = rows[rows["kind"] != _UNKNOWN].assign(critics=rows["code"].max() + 1).reset_index(drop=True)
    given = given.merge(rows[["item_id", "critic"]].reset_index(names="text"))
    said = rows["says"].where(rows["reader"] != HUMANS).to_numpy(float)
    if given.empty or np.isnan(said).all():
        return None
    text, row = np.unique(given["text"], return_inverse=True)
    crowd = Crowd(pd.factorize(given["rater"])[0], row, given["label"].to_numpy(float))
    item = rows["item"].to_numpy()
    labels = Labels(
        _KINDS * int(rows["critics"].iloc[0]),
        (_KINDS * rows["code"] + rows["kind"]).to_numpy(),
        evidence.clusters(item),
        text,
        np.bincount(row, crowd.value) / np.bincount(row),
        np.ones(len(text)),
        crowd if is_sample(evidence, given["rater"].nunique()) else None,
    )
    keys = given[["item_id", "critic", "text"]].drop_duplicates().rename(columns={"text": "key"})
    evidence.observations.db.register("labelled_critiques", keys)
    drawn = f"FROM {PEOPLES_JUDGEMENTS} JOIN labelled_critiques USING (item_id, critic)"
    draws = draw_weights(evidence, drawn, text, len(rows))
    return correct(evidence, labels, item, {"the reader": said}, (0, 1), draws)


def _warn(evidence: Evidence, rows: pd.DataFrame, table: pd.DataFrame, correction: Correction | None) -> None:
    wrong, right, unknown = (int(table[column].sum()) for column in ("wrong", "right", "unknown"))
    failed = rows["says"].isna().groupby(rows["critic"]).sum().sort_values(ascending=False, kind="stable")
    failures = [f"{critic} has {count:,}" for critic, count in failed.items() if count]
    if correction is not None and correction.means is None:
        evidence.warn(
            f"People's labels cannot correct detection, because {correction.unlike}. Label a random sample."
        )
    elif correction is not None:
        remark(evidence, correction, "detection")
        if not table["corrected"].all():
            names = listed(list(table["critic"][~table["corrected"]]), 4)
            evidence.warn(
                f"Detection is not corrected for {names}: that takes {LEAST_LABELS} labels on a critic's "
                f"critiques of wrong answers, and {LEAST_LABELS} on those of right ones."
            )
    if failures:
        evidence.warn(
            f'Some judgements failed: {listed(failures)}. They are left out, and never count as "no".'
        )
    if unknown and not wrong + right:
        evidence.warn(
            "No judged answer is known to be right or wrong, so detection cannot be measured. Give the items "
            "an answer_correct column, or name a scorer as `truth` in arena.toml."
        )
    elif unknown:
        evidence.warn(
            f"Detection leaves out {counted(unknown, 'judgement')} of answers not known to be right or wrong."
        )
    if wrong and not right:
        evidence.note(
            "Every judged answer is wrong, so false alarms cannot be measured, and a critic that accuses "
            "everything looks perfect. Add some right answers."
        )
    elif right and not wrong:
        evidence.note(
            "Every judged answer is right, so recall cannot be measured, and a critic that praises "
            "everything looks perfect. Add some wrong answers."
        )
    _warn_of_readers(evidence)


def _warn_of_readers(evidence: Evidence) -> None:
    query = f"SELECT DISTINCT reader FROM {JUDGED} WHERE says IS NOT NULL ORDER BY reader"
    readers = [name for (name,) in evidence.observations.rows(query)]
    everyone = evidence.observations.rows("SELECT DISTINCT reader FROM judgements ORDER BY reader")
    unused = [name for (name,) in everyone if name not in readers]
    if readers and unused:
        evidence.warn(f"Detection uses the judgements of {listed(readers)}, and none of {listed(unused)}.")
    if len(readers) > 1:
        evidence.warn(
            f"The judgements come from {listed(readers)}, which may read critiques differently. "
            "The `reader` column of the detection table says which were used for each critic."
        )
