"""The tables that go with the `calibrated` leaderboard."""

from arena._analysis.layout import Layout, fixed, number, text
from arena._analysis.spec import TableSpec

SPECS = [
    TableSpec(
        "judges_worth",
        "What the judges were worth in human votes.",
        {"voted comparisons effective_votes added_votes": int, "sampling": str},
        Layout(
            "What the judges add to people's votes",
            "The calibrated leaderboard is as precise as the effective number of votes would be alone.",
            [
                number("voted", heading="Voted on"),
                *map(number, ("comparisons", "effective_votes")),
                number("added_votes", heading="Added by the judges"),
                text("sampling"),
            ],
        ),
        section="ratings",
        unfolded=0,
    ),
    TableSpec(
        "close_ranks",
        "What it would take to settle the closest ranks.",
        {"critic opponent": str, "gap": float, "more_votes more_items": "Int64"},
        Layout(
            "Ranks that are not settled",
            "About how much more would tell each pair apart at least four times in five, in either order. "
            "It allows for the error in their gap, which is in rating points.",
            [
                text("critic"),
                text("opponent"),
                number("gap", fixed(0)),
                *map(number, ("more_votes", "more_items")),
            ],
        ),
        section="ratings",
        unfolded=0,
    ),
]
