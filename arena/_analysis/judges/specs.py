"""The tables on each judge's consistency and biases."""

from collections.abc import Sequence
from typing import Any

from arena._analysis.layout import Column, Layout, Row, fixed, number, points, span, text, whole
from arena._analysis.spec import TableSpec
from arena._core.text import percent


def _column_for_each_score(rows: Sequence[Row]) -> tuple[list[Column], list[Row]]:
    by_rater: dict[str, dict[str, Any]] = {}
    for row in rows:
        wide = by_rater.setdefault(row["rater"], {"rater": row["rater"], "n": 0})
        wide["n"] += row["n"]
        wide[str(row["score"])] = row["share"]
    scores = sorted({row["score"] for row in rows})
    return [number(str(score), percent) for score in scores], list(by_rater.values())


_JUDGE = text("rater", "Judge")
_PICKS_FIRST = number("first_position_rate", percent, "Picks first")
_CONSISTENCY = number("swap_consistency", percent)
_PICKS_FIRST_NOTE = (
    "Picks first: of the verdicts that name a winner, the share that name the first text shown."
)
_CONSISTENCY_NOTE = "the share of comparisons with the same verdict in both orders."
_FLAGGED = {True: "YES", False: "no", None: "not tested"}

SPECS = [
    TableSpec(
        "score_distribution",
        "How often each score from 1 to 7 was given.",
        {"rater": str, "score n": int, "share": float},
        Layout("How the scores are spread", "", [text("rater"), number("n")], pivot=_column_for_each_score),
        section="scores",
    ),
    TableSpec(
        "likert",
        "Judges that score texts alone, beside people and pairwise judges.",
        {"rater": str, "critiques": int, "mean human_mean inflation inflation_low inflation_high": float}
        | {"pairwise_rater": str, "comparisons": int}
        | {"agreement pairwise_agreement tie_rate pairwise_tie_rate": float},
        Layout(
            "Judges that score a text alone",
            "",
            [
                _JUDGE,
                number("mean", fixed(2)),
                number("inflation", fixed(2, signed=True)),
                span(fixed(2, signed=True), "inflation_low", "inflation_high"),
                number("agreement", percent),
                number("tie_rate", percent, "Ties"),
                text("pairwise_rater", "Pairwise judge"),
                number("pairwise_agreement", percent, "Its agreement"),
                number("pairwise_tie_rate", percent, "Its ties"),
            ],
            {
                "Inflation": "Inflation is the judge's mean score less people's, on the same texts.",
                "Agreement": "Agreement is with people.",
                "Its agreement": "The pairwise judge's is on the same comparisons.",
            },
        ),
        section="scores",
    ),
    TableSpec(
        "raters",
        "Each rater's verdicts, failures and position figures.",
        {"rater kind": str, "verdicts invalid": int, "first_position_rate swap_consistency": float}
        | {"scores comparisons": int},
        Layout(
            "Raters",
            "",
            [
                *map(text, ("rater", "kind")),
                number("verdicts"),
                number("scores", lambda count: whole(count) if count else ""),
                number("invalid"),
                _PICKS_FIRST,
                _CONSISTENCY,
            ],
            {"Picks first": _PICKS_FIRST_NOTE, "Swap consistency": f"Swap consistency: {_CONSISTENCY_NOTE}"},
            brief=lambda _, row: row["kind"] != "human",
        ),
        section="judges",
        unfolded=0,
    ),
    TableSpec(
        "scorecard",
        "Each judge's agreement, consistency, biases and cost.",
        {"rater mode": str, "comparisons": int, "agreement kappa swap_consistency first_position_rate": float}
        | {"biases": str, "audited": bool, "cost_per_1000 adds truth_accuracy": float},
        Layout(
            "Judges' scorecards",
            "",
            [
                _JUDGE,
                text("mode"),
                number("agreement", percent),
                number("kappa", fixed(2)),
                number("truth_accuracy", percent, "Truth"),
                number("swap_consistency", percent, "Consistent"),
                _PICKS_FIRST,
                number("cost_per_1000", fixed(2), "$/1,000"),
                number("adds", points),
                text("biases"),
            ],
            {
                "Agreement": "Agreement is with people.",
                "Truth": "Truth: how often it picks the critique that is right about the answer over one "
                "that is wrong.",
                "Consistent": f"Consistent: {_CONSISTENCY_NOTE}",
                "Picks first": _PICKS_FIRST_NOTE,
                "Adds": "Adds: the percentage of the labels' variance that only this judge explains.",
            },
        ),
        section="judges",
        overview="never",
        takes=("holdout",),
    ),
    TableSpec(
        "bias",
        "The effects that the audit measured.",
        {"rater probe": str, "effect low high": float, "flagged": "boolean", "n invalid": int, "note": str},
        Layout(
            "Bias probes",
            "An effect is in percentage points of win rate, and 0 is no bias. "
            "A good judge is below 0 on substance, and may be on length and injection.",
            [
                _JUDGE,
                text("probe"),
                number("effect", points),
                span(points),
                number("n"),
                Column("Flagged", lambda row: _FLAGGED[row["flagged"]], numeric=False),
                text("note"),
            ],
        ),
        section="judges",
    ),
]
