"""The tables on the scores of single texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from arena._analysis.layout import (
    NONE,
    Column,
    Layout,
    Row,
    fixed,
    number,
    out_of,
    p_value,
    span,
    text,
    whole,
)
from arena._analysis.spec import TableSpec
from arena._core.text import percent

if TYPE_CHECKING:
    from arena._analysis.evidence import Evidence


def shown_score(value: float) -> str:
    """The scale is not known in advance, so larger values get fewer decimals."""
    if abs(value) >= 1000:
        return whole(value)
    return f"{value:z.1f}" if abs(value) >= 100 else f"{value:z.3f}"


def _is_worth_showing(evidence: "Evidence", row: Row) -> bool:
    """Single people are shown only where they are not pooled."""
    from arena._analysis.scores.sheets import sheets

    return evidence.kinds.get(row["rater"]) != "human" or sheets(evidence)[row["target"]].humans is None


def _with_totals(rows: Sequence[Row]) -> list[Row]:
    several = len({row["target"] for row in rows}) > 1
    return [
        {
            **row,
            "shown_target": row["target"] if several else None,
            "passes": row["true_positives"] + row["false_negatives"],
            "fails": row["true_negatives"] + row["false_positives"],
        }
        for row in rows
    ]


def _rate(field: str, heading: str) -> Column:
    ends = span(lambda rate: percent(rate, 0), f"{field}_low", f"{field}_high")
    return replace(number(field, lambda rate: percent(rate, 0), heading), detail=ends.cell)


SPECS = [
    TableSpec(
        "scores",
        "Mean scores, by rater and critic.",
        {"rater critic": str, "mean low high": float, "n skipped failed": int, "target": str}
        | {"higher_is_better": bool, "band color description": str, "unread": int}
        | {"labels": "Int64", "raw_rater": str, "raw_mean": float},
        Layout(
            "Scores",
            "Means are on each rater's own scale. A skipped text lacked an input, and is not a zero.",
            [
                text("target", "Of"),
                text("critic", "By"),
                number("mean", shown_score),
                span(shown_score),
                number("labels"),
                text("raw_rater", "Judge"),
                number("raw_mean", shown_score, "Uncorrected"),
                text("band", "Grade", color="color"),
                *map(number, ("n", "skipped", "failed")),
                Column("No pick", lambda row: f"{row['unread']:,}" if row["unread"] else NONE),
            ],
            {
                "No pick": "A text that picks no option counts as wrong.",
                "Uncorrected": "Uncorrected is the mean by the judge that follows people best.",
            },
            by_rater=True,
            brief=_is_worth_showing,
        ),
        section="scores",
        unfolded=2,
        overview="always",
        split_by_group=True,
    ),
    TableSpec(
        "classification",
        "Yes-or-no raters against people's labels.",
        {"rater target": str, "n": int, "accuracy low high precision recall f1": float}
        | {"true_positives false_negatives true_negatives false_positives": int}
        | {"true_positive_rate true_positive_rate_low true_positive_rate_high": float}
        | {"true_negative_rate true_negative_rate_low true_negative_rate_high": float}
        | {"informedness informedness_low informedness_high kappa p_value": float},
        Layout(
            "Pass or fail, against people's labels",
            "A pass, or a yes, is positive. The true positive rate (TPR) is the share of people's passes "
            "that the rater passes. The true negative rate (TNR) is the share of their fails that it fails.",
            [
                text("rater"),
                text("shown_target", "Of"),
                out_of("true_positives", "passes", "Passes, passed"),
                out_of("true_negatives", "fails", "Fails, failed"),
                _rate("true_positive_rate", "TPR"),
                _rate("true_negative_rate", "TNR"),
                number("kappa", fixed(2)),
                number("p_value", p_value, "p"),
            ],
            {"p": "p tests whether the rater errs alike in every group."},
            pivot=lambda rows: ([], _with_totals(rows)),
        ),
        section="scores",
        split_by_group=True,
    ),
]
