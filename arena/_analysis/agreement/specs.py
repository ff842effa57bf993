"""The tables that compare judges with people, and people with each other."""

from collections.abc import Sequence

from arena._analysis.layout import NONE, Column, Layout, Row, fixed, flag, number, p_value, points, span, text
from arena._analysis.spec import OF_RATINGS, TableSpec
from arena._core.records import HUMANS, TRUTH
from arena._core.text import percent


def _accuracy_columns(rows: Sequence[Row]) -> tuple[list[Column], list[Row]]:
    """Only beside rows against truth: against people, the grid is wide enough without them."""
    columns = [number("accuracy", percent), span(percent, "accuracy_low", "accuracy_high")]
    return columns if any(row["other"] == TRUTH for row in rows) else [], list(rows)


def _truth_note(_: object, rows: Sequence[Row]) -> str:
    if not any(row["other"] == TRUTH for row in rows):
        return ""
    return (
        " Against truth, read accuracy. It counts only the pairs where one critique is right and the other "
        "wrong, with a tie as half: truth ties the rest, where a rater may fairly prefer one."
    )


#: The rest of `agreement`, which is too wide for one grid.
_STAND_IN = Layout(
    "Can it stand in for a person?",
    "All are on the comparisons that two or more people voted on.",
    [
        text("rater"),
        text("part"),
        number("overlap", heading="N"),
        number("person_agreement", percent, "With one person"),
        number("human_agreement", percent, "Two people"),
        span(points, "gap_low", "gap_high", "Gap, 95% interval"),
        number("advantage_probability", fixed(3), "Advantage"),
        text("alt_test", "Test"),
    ],
    {
        "With one person": "With one person: how often the rater agrees with one person.",
        "Two people": "Two people: how often two people agree.",
        "Advantage": "Advantage is from the alternative annotator test.",
        "Test": "Test is the result of the alternative annotator test.",
    },
)

SPECS = [
    TableSpec(
        "agreement",
        "Agreement with people, with the truth, and between raters.",
        {"rater other": str, "comparisons items": int, "agreement agreement_low agreement_high": float}
        | {"agreement_no_ties kappa kappa_low kappa_high rank_correlation human_alpha": float}
        | {"overlap": "Int64", "person_agreement human_agreement gap_low gap_high": float}
        | {"advantage_probability": float, "alt_test_people": "Int64"}
        | {"alt_test_winning_rate": float, "alt_test": str}
        | {"decided": "Int64", "accuracy accuracy_low accuracy_high": float, "part": str}
        | {"failed": "Int64"},
        Layout(
            "Agreement",
            "",
            [
                text("rater"),
                text("other", "With"),
                text("part"),
                number("comparisons", heading="N"),
                Column("Failed", lambda row: f"{row['failed']:,}" if row["failed"] else NONE),
                number("agreement", percent),
                span(percent, "agreement_low", "agreement_high"),
                number("agreement_no_ties", percent, "No ties"),
                number("kappa", fixed(2)),
                span(fixed(2), "kappa_low", "kappa_high"),
                number("rank_correlation", fixed(2)),
            ],
            {
                "Agreement": "Agreement is on win, tie or loss.",
                "Kappa": "Kappa is 0 for chance and 1 for perfect agreement.",
                "Rank correlation": "Rank correlation is between the two whole leaderboards, not just these "
                "N comparisons.",
            },
            brief=lambda _, row: row["other"] in (HUMANS, TRUTH),
            extra_note=_truth_note,
            pivot=_accuracy_columns,
            continued=("overlap", _STAND_IN),
        ),
        section="judges",
        split_by_group=True,
        takes=("holdout", *OF_RATINGS),
    ),
    TableSpec(
        "judge_pairs",
        "Whether one judge follows people better than another.",
        {"rater other": str, "comparisons": int, "difference low high p_value p_corrected": float}
        | {"only_rater only_other": int, "against part": str},
        Layout(
            "Judge against judge",
            "The difference is in points of agreement, on the comparisons that both share with people, or "
            "with truth if nobody voted. Split: where only the first agrees, and only the second. "
            "p is for one pair that you chose beforehand; corrected p is for a search among all of them.",
            [
                text("rater", "Judge"),
                text("other", "Against"),
                text("part"),
                number("comparisons", heading="N"),
                Column("Split", lambda row: f"{row['only_rater']:,} to {row['only_other']:,}"),
                number("difference", points),
                span(points),
                number("p_value", p_value, "p"),
                number("p_corrected", p_value, "Corrected"),
            ],
        ),
        section="judges",
        unfolded=0,
        overview="never",
        split_by_group=True,
        takes=("holdout",),
    ),
    TableSpec(
        "confusion",
        "Each judge's labels against people's.",
        {"rater humans_said rater_said": str, "comparisons": int, "share": float},
        Layout(
            "Confusion matrix",
            "",
            [
                text("rater"),
                text("humans_said", "People said"),
                text("rater_said"),
                number("comparisons"),
                number("share", percent),
            ],
        ),
        section="judges",
        unfolded=0,
        overview="never",
    ),
    TableSpec(
        "annotators",
        "Each person's votes, pace, checks and agreement.",
        {"rater": str, "votes": int, "median_seconds first_position_rate": float, "checks checks_passed": int}
        | {"agreement_with_others": float, "shared": int, "excluded": bool, "human_alpha": float}
        | {"flags": str},
        Layout(
            "People",
            "",
            [
                text("rater", "Person"),
                number("votes"),
                number("median_seconds", fixed(1)),
                number("first_position_rate", percent, "Picks first"),
                number("checks"),
                number("checks_passed", heading="Passed"),
                number("agreement_with_others", percent, "Agreement"),
                number("shared"),
                flag("excluded", no=""),
                text("flags", "Stands out"),
            ],
            {"Agreement": "Agreement is with the other people who voted on the same comparisons."},
        ),
        section="judges",
        unfolded=0,
        overview="never",
    ),
    TableSpec(
        "disagreements",
        "The comparisons where judges and people differ most.",
        {"rater item_id critic opponent": str, "outcome human_outcome": float, "votes": int}
        | {"reason shown_first": str},
        Layout(
            "Where raters and people disagree most",
            "Outcomes are for the critic whom people rate higher than the rater does.",
            [
                text("rater"),
                text("item_id", "Item"),
                *map(text, ("critic", "opponent")),
                number("outcome", percent, "Rater's outcome"),
                number("human_outcome", percent, "People's outcome"),
                number("votes"),
                *map(text, ("shown_first", "reason")),
            ],
        ),
        overview="never",
        split_by_group=True,
        takes=("holdout",),
    ),
    TableSpec(
        "conclusions",
        "A plain sentence on each judge.",
        {"rater sentence": str},
        Layout("Conclusions", "", [text("sentence", "Conclusion")]),
        takes=("holdout",),
    ),
]
