"""Where each count and cell leads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from arena._analysis.layout import NONE, Row
from arena._core.records import HUMANS, TRUTH
from arena._core.text import percent
from arena._report.grid import Grid
from arena._web.results.query import address
from arena._web.results.snapshots import counted_by

#: The conditions behind some columns, by table and heading. They add to those of the row. A count is here
#: only if its link finds just that many: where a row counts verdicts or scores, its name is the link.
_COLUMNS: dict[str, dict[str, dict[str, Any]]] = {
    "leaderboard": {"Comparisons": {}},
    "head_to_head": {
        "Wins": {"outcome": "win"},
        "Ties": {"outcome": "tie"},
        "Losses": {"outcome": "loss"},
        "Win rate": {},
    },
    "judges_worth": {"Voted on": {"rater": HUMANS}},
    "close_ranks": {"Opponent": {"rater": HUMANS}},
    "agreement": {"N": {}, "Agreement": {"only": ["agree"]}, "Accuracy": {"only": ["other-decided"]}},
    "judge_pairs": {"Split": {"only": ["split"]}},
    "raters": {
        "Rater": {},
        "Invalid": {"only": ["failed"]},
        "Picks first": {"only": ["first"]},
        "Swap consistency": {"only": ["flipped"]},
    },
    "scorecard": {
        "Judge": {},
        "Agreement": {"other": HUMANS, "only": ["disagree"]},
        "Truth": {"other": TRUTH, "only": ["other-decided", "disagree"]},
        "Consistent": {"only": ["flipped"]},
        "Picks first": {"only": ["first"]},
    },
    "likert": {"Agreement": {"other": HUMANS, "only": ["disagree"]}, "Ties": {"outcome": "tie"}},
}
#: The cells of the confusion matrix, by what people said and what the rater said.
_CONFUSION: dict[tuple[str, str], dict[str, Any]] = {
    ("winner", "same winner"): {"outcome": "win", "only": ["agree"]},
    ("winner", "tie"): {"outcome": "tie", "only": ["disagree"]},
    ("winner", "other winner"): {"outcome": "win", "only": ["disagree", "other-decided"]},
    ("tie", "tie"): {"outcome": "tie", "only": ["agree"]},
    ("tie", "winner"): {"outcome": "win", "only": ["other-tied"]},
}
#: The columns that count critiques, not comparisons, and so lead to items.
_ITEM_COLUMNS: dict[str, dict[str, dict[str, str]]] = {
    "detection": {
        "Wrong, caught": {"truth": "wrong", "says": "wrong"},
        "Right, accused": {"truth": "right", "says": "wrong"},
        "Failed": {"says": "failed"},
    },
    "utility": {
        "Wrong, fixed": {"truth": "wrong", "revised": "right"},
        "Right, broken": {"truth": "right", "revised": "wrong"},
    },
    "coverage": {"Critic": {}},
    "scores": {"By": {}},
}

_FINDINGS = {"Found": "found", "False points": "false", "Right, cleared": "cleared", "Failed": "failed"}
_LABELS = {"Passes, passed": "pass", "Fails, failed": "fail"}


@dataclass(frozen=True)
class Links:
    """Those of a page about one criterion, and perhaps one rater."""

    criterion: str | None
    rater: str | None

    def comparisons(self, **conditions: Any) -> str:
        conditions = {"criterion": self.criterion, "rater": self.rater, **conditions}
        return address("explore", **conditions | {"rater": counted_by(conditions["rater"] or "")})

    def to_comparisons(self, **conditions: Any) -> Callable[..., str]:
        return partial(self.comparisons, **conditions)

    def critic(self, name: str) -> str:
        return address("critic", critic=name, rater=counted_by(self.rater or ""), criterion=self.criterion)

    def misses(self, row: Row, label: str) -> str:
        """The texts with this label from people that the rater of a `classification` row graded otherwise."""
        return address(
            "misses", rater=row["rater"], target=row["target"], label=label, criterion=self.criterion
        )

    def bias(self, row: Row) -> str:
        """The examples behind a row of the `bias` table."""
        if row["probe"] == "self":
            return self.comparisons(rater=row["rater"], only=["own"])
        return address("twins", rater=row["rater"], probe=row["probe"])

    def cell(self, grid: Grid, row: Row, heading: str, shown: str) -> str | None:
        if shown in ("", "0", NONE):
            return None
        if grid.table == "bias":
            return self.bias(row) if heading in ("Probe", "Effect") else None
        if grid.table == "criteria":
            if heading not in row["by"]:
                return None
            return self.comparisons(rater=row["rater"], critic=row["critic"], criterion=heading)
        if grid.table == "confusion" and heading == "Comparisons":
            cell = _CONFUSION[row["humans_said"], row["rater_said"]]
            return self.comparisons(rater=row["rater"], other=HUMANS, **cell)
        if grid.table == "errors_found" and heading in _FINDINGS:
            whose = {name: row[name] for name in ("critic", "reader", "origin")}
            return address("errors", **whose, finding=_FINDINGS[heading])
        if grid.table == "classification" and heading in _LABELS:
            return self.misses(row, _LABELS[heading])
        if grid.table in ("detection", "utility", "errors_found") and heading == "Critic":
            return self.critic(row["critic"])
        of_items = _ITEM_COLUMNS.get(grid.table, {}).get(heading)
        if of_items is not None and row.get("target", "critique") == "critique":
            reviser = row.get("shown_reviser")
            return address(
                "items", critic=row["critic"], reviser=reviser, origin=row.get("origin"), **of_items
            )
        conditions = _COLUMNS.get(grid.table, {}).get(heading)
        if conditions is None or not _has_comparisons(grid, row, heading, shown):
            return None
        own = {name: row[name] for name in ("rater", "critic", "opponent", "other") if row.get(name)}
        if heading == "Picks first" and row["first_position_rate"] < 0.5:
            conditions = {"only": ["second"]}  # the side that it leans to
        return self.comparisons(**own | conditions)


def _has_comparisons(grid: Grid, row: Row, heading: str, shown: str) -> bool:
    """Whether the explorer can show what this cell counts."""
    if grid.is_continuation:  # that of `agreement` counts only what several people voted on
        return False
    if grid.table == "raters" and heading == "Invalid":  # a failed score is on no comparison
        return row["kind"] != "scorer" and not row["scores"]
    if grid.table == "raters" and heading == "Rater":
        return bool(row["comparisons"])
    leads_to_faults = {"flipped", "disagree"} & set(_COLUMNS[grid.table][heading].get("only", ()))
    return not (leads_to_faults and shown == percent(1))
