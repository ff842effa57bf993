"""The tables that rank the critics."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from arena._analysis.layout import Layout, Row, fixed, flag, number, span, text
from arena._analysis.spec import OF_RATINGS, TableSpec
from arena._core.records import CALIBRATED
from arena._core.text import percent

if TYPE_CHECKING:
    from arena._analysis.evidence import Evidence


def _leaderboard_note(evidence: "Evidence", rows: Sequence[Row]) -> str:
    anchor = evidence.options.anchor
    note = f" {anchor} is fixed at 1000, and each interval is that of the gap to it." if anchor else ""
    if evidence.options.style_control:
        note += " All are at equal length, Markdown and politeness."
    if any(row["rater"] == CALIBRATED for row in rows):
        note += " A calibrated rating leans toward the judges where the votes allow, so it may be off-centre."
    return note


def _head_to_head_note(evidence: "Evidence", rows: Sequence[Row]) -> str:
    note = ""
    if evidence.options.focus:
        note += f" The pairs of {evidence.options.focus} are corrected among themselves."
    if evidence.options.style_control:
        note += " These are as observed, with no style control."
    if any(row["rater"] == CALIBRATED for row in rows):
        note += " For calibrated, the counts are people's votes and the win rate comes from its ratings."
    return note


_PAIR = [text("critic"), text("opponent")]
_WIN_RATE = number("win_rate", percent)
_SIGNED = fixed(0, signed=True)

SPECS = [
    TableSpec(
        "leaderboard",
        "Ratings, intervals and rank ranges, by rater.",
        {"rater critic": str, "rating low high se": float, "rank_best rank_worst": "Int64"}
        | {"win_rate": float, "comparisons": int},
        Layout(
            "Leaderboard",
            "",
            [
                span(fixed(0), "rank_best", "rank_worst", "Rank"),
                text("critic"),
                number("rating", fixed(0)),
                span(fixed(0)),
                _WIN_RATE,
                number("comparisons"),
            ],
            {
                "Rank": "Rank ranges hold for the whole table at once, with 95% confidence.",
                "Win rate": "Win rate is the fitted chance of beating the other critics, averaged over them.",
            },
            by_rater=True,
            extra_note=_leaderboard_note,
        ),
        section="ratings",
        overview="always",
        split_by_group=True,
        takes=("anchor", *OF_RATINGS),
    ),
    TableSpec(
        "style",
        "What length, Markdown and politeness are worth in rating points.",
        {"rater feature": str, "effect low high": float, "separable": "boolean"},
        Layout(
            "Effects of style",
            "The rating points that a text gains with twice as much of a feature. "
            "A feature that is not separable cannot be told apart from who wrote the text.",
            [text("rater"), text("feature"), number("effect", _SIGNED), span(_SIGNED), flag("separable")],
        ),
        section="ratings",
        takes=("style_control", "bootstrap"),
        included=lambda options: options.style_control,
    ),
    TableSpec(
        "focus",
        "One critic's win rates by rival and category. Needs the `focus` option.",
        {"rater critic opponent category": str, "win_rate low high": float, "comparisons": int}
        | {"p_value": float},
        # For an empty table. With rows, `_report/paper_table.py` lays it out.
        Layout("Focus", "Name a critic with --focus.", [text("opponent", "Against")]),
        section="ratings",
        overview="always",
        takes=("by",),
        included=lambda options: bool(options.focus),
    ),
    TableSpec(
        "head_to_head",
        "Wins, ties and losses of each pair that met.",
        {"rater critic opponent": str, "wins ties losses": int, "win_rate low high p_value": float},
        Layout(
            "Head to head",
            "Win rate is the mean outcome: a tie is half a win, and a probability or a split vote is part of "
            "one. Each interval stands alone; p is for a win rate of 50%, corrected for the number of pairs.",
            [
                *_PAIR,
                *map(number, ("wins", "ties", "losses")),
                _WIN_RATE,
                span(percent),
                number("p_value", lambda p: "<0.001" if p < 0.001 else f"{p:.3f}", "p"),
            ],
            by_rater=True,
            # Each pair once, from the winner's side.
            brief=lambda _, row: (round(row["win_rate"], 9), row["opponent"]) > (0.5, row["critic"]),
            extra_note=_head_to_head_note,
        ),
        section="head-to-head",
        unfolded=0,
        split_by_group=True,
    ),
    TableSpec(
        "coverage",
        "The items that each critic covered.",
        {"critic": str, "critiques failed truncated": "Int64", "coverage": float, "items_compared": int},
        Layout(
            "Coverage",
            "The counts are of items.",
            [
                text("critic"),
                *map(number, ("critiques", "failed")),
                number("truncated", heading="Cut off"),
                number("coverage", percent),
                number("items_compared", heading="Compared on"),
            ],
            {"Coverage": "Coverage is the share of the items that a critic has a critique for."},
            trivial=lambda rows: all(row["coverage"] in (1, None) and not row["truncated"] for row in rows),
        ),
        section="ratings",
        unfolded=0,
    ),
    TableSpec(
        "comparisons",
        "Every rater's outcome for each item and pair.",
        {"rater item_id critic opponent": str, "outcome": float},
        Layout(
            "Comparisons",
            "The outcome is the critic's: 1 is a win.",
            [text("rater"), text("item_id", "Item"), *_PAIR, number("outcome", fixed(3))],
        ),
        included=lambda options: False,  # it is as long as the data
    ),
]
