"""The table of known errors found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from arena._analysis.layout import NONE, Column, Layout, Row, number, out_of, span, text
from arena._analysis.spec import TableSpec
from arena._core.text import percent

if TYPE_CHECKING:
    from arena._analysis.evidence import Evidence


def _by_main_reader(evidence: "Evidence", row: Row) -> bool:
    from arena._analysis.errors.readings import current_readers

    return current_readers(evidence)[:1] in ([row["reader"]], [])


def _named_if_several(rows: Sequence[Row]) -> list[Row]:
    """The origin is shown only if some errors are planted, and the reader only if it has a name."""
    planted = any(row["origin"] == "planted" for row in rows)
    several = len({row["reader"] for row in rows}) > 1
    return [
        {
            **row,
            "shown_origin": row["origin"] if planted else "",
            "shown_reader": row["reader"] if several else "",
        }
        for row in rows
    ]


def _readers_note(_: "Evidence", rows: Sequence[Row]) -> str:
    readers = {row["reader"] for row in rows} - {"imported"}
    return (
        f" The reader is {readers.pop()}."
        if len({row["reader"] for row in rows}) == len(readers) == 1
        else ""
    )


SPECS = [
    TableSpec(
        "errors_found",
        "The known errors that each critic finds, and its points that match none.",
        {"critic reader": str, "known found": int, "recall": float, "false_points": "Int64"}
        | {"precision f1 low high": float, "right cleared": int, "step_f1": float, "failed": int}
        | {"recall_low recall_high precision_low precision_high": float, "origin": str},
        Layout(
            "Known errors found",
            "",
            [
                Column("Errors", lambda row: row.get("shown_origin", ""), numeric=False),
                Column("Reader", lambda row: row.get("shown_reader", ""), numeric=False),
                text("critic"),
                out_of("found", "known", "Found"),
                number("false_points", heading="False points"),
                number("precision", lambda share: percent(share, 0)),
                number("f1", percent, "F1"),
                span(lambda share: percent(share, 0)),
                out_of("cleared", "right", "Right, cleared"),
                number("step_f1", percent, "Step F1"),
                Column("Failed", lambda row: f"{row['failed']:,}" if row["failed"] else NONE),
            ],
            {
                "False points": "A false point matches no known error. It may still be true, so precision "
                "is the "
                "share of points that the list of errors confirms, and the true share may be higher.",
                "Right, cleared": "A right answer is cleared if the critique makes no point on it.",
                "Step F1": "Step F1 is the harmonic mean of the shares found and cleared, as in "
                "ProcessBench.",
            },
            brief=_by_main_reader,
            extra_note=_readers_note,
            pivot=lambda rows: ([], _named_if_several(rows)),
        ),
        section="correctness",
        overview="always",
        split_by_group=True,
    ),
]
