"""The tables on the scores of single texts."""

from typing import TYPE_CHECKING

from arena._analysis.layout import NONE, Column, Layout, Row, number, span, text, whole
from arena._analysis.spec import TableSpec
from arena._core.text import percent

if TYPE_CHECKING:
    from arena._analysis.evidence import Evidence


def _score(value: float) -> str:
    """The scale is not known in advance, so larger values get fewer decimals."""
    if abs(value) >= 1000:
        return whole(value)
    return f"{value:z.1f}" if abs(value) >= 100 else f"{value:z.3f}"


def _is_worth_showing(evidence: "Evidence", row: Row) -> bool:
    """Single people are shown only where they are not pooled."""
    from arena._analysis.scores.scores import pooled_targets

    return evidence.kinds.get(row["rater"]) != "human" or row["target"] not in pooled_targets(evidence)


SPECS = [
    TableSpec(
        "scores",
        "Mean scores, by rater and critic.",
        {"rater critic": str, "mean low high": float, "n skipped failed": int, "target": str}
        | {"higher_is_better": bool, "band color description": str, "unread": int},
        Layout(
            "Scores",
            "Means are on each rater's own scale. A skipped text lacked an input, and is not a zero.",
            [
                text("target", "Of"),
                text("critic", "By"),
                number("mean", _score),
                span(_score),
                text("band", "Grade", color="color"),
                *map(number, ("n", "skipped", "failed")),
                Column("No pick", lambda row: f"{row['unread']:,}" if row["unread"] else NONE),
            ],
            {"No pick": "A text that picks no option counts as wrong."},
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
        {"rater target": str, "n": int, "accuracy low high precision recall f1": float},
        Layout(
            "Yes or no, against people's labels",
            "Precision, recall and F1 are for yes.",
            [
                text("rater"),
                text("target", "Of"),
                number("n"),
                number("accuracy", percent),
                span(percent),
                *(number(field, percent) for field in ("precision", "recall", "f1")),
            ],
        ),
        section="scores",
        split_by_group=True,
    ),
]
