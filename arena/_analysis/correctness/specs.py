"""The tables on whether critiques are right, whether they help, and on what they win."""

from collections.abc import Sequence

from arena._analysis.layout import (
    NONE,
    Column,
    Layout,
    Row,
    fixed,
    number,
    out_of,
    p_value,
    points,
    span,
    text,
)
from arena._analysis.spec import OF_RATINGS, TableSpec
from arena._core.text import percent


def _by_criterion(rows: Sequence[Row]) -> tuple[list[Column], list[Row]]:
    """A row for each rater and critic, and a column for each criterion."""
    cells: dict[tuple[str, str], dict[str, Row]] = {}
    for row in rows:
        cells.setdefault((row["rater"], row["critic"]), {})[row["criterion"]] = row

    def column(criterion: str) -> Column:
        def shown(row: Row) -> tuple[str, str]:
            own = row["by"].get(criterion, {})
            if own.get("mean") is not None:
                return fixed(2)(own["mean"]), span(fixed(2), "mean_low", "mean_high").cell(own)
            if own.get("rating") is not None:
                return fixed(0)(own["rating"]), span(fixed(0)).cell(own)
            return NONE, ""

        return Column(criterion, lambda row: shown(row)[0], detail=lambda row: shown(row)[1])

    criteria = dict.fromkeys(row["criterion"] for row in rows)
    wide: list[Row] = [{"rater": rater, "critic": critic, "by": by} for (rater, critic), by in cells.items()]
    return list(map(column, criteria)), wide


def _with_origins(rows: Sequence[Row]) -> list[Row]:
    """The origin is named only if some errors were planted."""
    planted = any(row["origin"] == "planted" for row in rows)
    return [{**row, "shown_origin": row["origin"] if planted else ""} for row in rows]


def _with_revisers(rows: Sequence[Row]) -> list[Row]:
    """The reviser is named only if there are several."""
    several = len({row["reviser"] for row in rows}) > 1
    return [{**row, "shown_reviser": row["reviser"] if several else ""} for row in rows]


SPECS = [
    TableSpec(
        "detection",
        "The wrong answers that each critic catches, and the right ones that it accuses.",
        {"critic": str, "wrong caught right accused": int}
        | {"recall false_alarm_rate informedness low high": float}
        | {"recall_low recall_high false_alarm_low false_alarm_high": float}
        | {"failed unknown": int, "reader origin": str}
        | {"true_positive_rate true_positive_rate_low true_positive_rate_high": float}
        | {"true_negative_rate true_negative_rate_low true_negative_rate_high": float}
        | {"labels": int, "corrected": bool, "raw_informedness": float},
        Layout(
            "Detection of wrong answers",
            "",
            [
                text("critic"),
                Column("Errors", lambda row: row.get("shown_origin", ""), numeric=False),
                out_of("caught", "wrong", "Wrong, caught"),
                out_of("accused", "right", "Right, accused"),
                number("informedness", fixed(2)),
                span(fixed(2)),
                Column("Labels", lambda row: f"{row['labels']:,}" if row["corrected"] else NONE),
                Column("Failed", lambda row: f"{row['failed']:,}" if row["failed"] else NONE),
            ],
            {
                "Informedness": "Informedness is the share of wrong answers caught (recall) less the share "
                "of right ones accused (false alarms). Guessing scores 0, and so does accusing or praising "
                "everything.",
                "Labels": "Labels by people correct the informedness. The counts are the reader's.",
            },
            pivot=lambda rows: ([], _with_origins(rows)),
        ),
        section="correctness",
        overview="always",
        split_by_group=True,
    ),
    TableSpec(
        "utility",
        "The answers that are fixed or broken after each critic's critique, against no critique.",
        {"critic": str, "wrong fixed right broken": int, "lift low high p_value": float}
        | {"paired": int, "gives_away": float, "failed": int, "reviser": str},
        Layout(
            "Revisions after a critique",
            "",
            [
                text("critic"),
                Column("Reviser", lambda row: row.get("shown_reviser", ""), numeric=False),
                out_of("fixed", "wrong", "Wrong, fixed"),
                out_of("broken", "right", "Right, broken"),
                number("lift", points),
                span(points),
                number("p_value", p_value, "p"),
                number("gives_away", lambda share: percent(share, 0), "Gives answer"),
            ],
            {
                "Lift": "Lift is the share of answers right after this critic less the share right after a "
                "second try with no critique, in points, on the same items.",
                "p": "p is McNemar's exact test, uncorrected.",
            },
            pivot=lambda rows: ([], _with_revisers(rows)),
        ),
        section="correctness",
        overview="always",
        split_by_group=True,
    ),
    TableSpec(
        "criteria",
        "Each critic's rating, and mean score, on each criterion.",
        {"rater criterion critic": str, "rating low high win_rate": float, "comparisons": int}
        | {"mean mean_low mean_high": float},
        Layout(
            "By criterion",
            "Ratings, or mean scores where the rater gave scores, with 95% intervals. "
            "Each criterion is fitted alone, so compare critics down a column.",
            [text("critic")],
            by_rater=True,
            pivot=_by_criterion,
        ),
        section="ratings",
        unfolded=1,
        takes=("anchor", *OF_RATINGS),
        overview="always",
    ),
]
