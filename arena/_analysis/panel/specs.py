"""The tables on how the judges were pooled."""

from collections.abc import Sequence

from arena._analysis.layout import Layout, Row, fixed, flag, number, text
from arena._analysis.spec import TableSpec
from arena._core.text import counted, percent


def _effective_judges_note(_: object, rows: Sequence[Row]) -> str:
    note = ""
    for row in {row["pooled"]: row for row in rows}.values():
        if row["effective_judges"] is not None:
            judges = counted(row["judges"], "judge")
            note += (
                f" On {row['pooled']}, the {judges} are worth {row['effective_judges']:.1f} independent ones"
            )
            note += f"; {row['adds_least']} adds least." if row["adds_least"] else "."
    return note


SPECS = [
    TableSpec(
        "panel",
        "The ways to pool the judges, and which was chosen.",
        {"pooled method": str, "chosen": bool, "agreement": float, "human_labels": int}
        | {"differs_from_majority": float, "judges": int, "effective_judges": float, "adds_least": str},
        Layout(
            "Ways to pool the judges",
            "",
            [
                *map(text, ("pooled", "method")),
                flag("chosen", no=""),
                *(number(field, percent) for field in ("agreement", "differs_from_majority")),
            ],
            {"Agreement": "Agreement is with people, on items that the method was not fitted to."},
            extra_note=_effective_judges_note,
        ),
        section="judges",
    ),
    TableSpec(
        "error_correlation",
        "Which judges err together.",
        {"pooled rater other": str, "correlation": float, "shared": int, "against": str},
        Layout(
            "Which judges err together",
            "",
            [
                text("pooled"),
                text("rater", "Judge"),
                text("other"),
                number("correlation", fixed(2)),
                number("shared"),
                text("against", "Errors against"),
            ],
        ),
        overview="never",
    ),
]
