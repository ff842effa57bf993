"""The table for a paper: one critic's win rates, with a row for each rival and a column for each group."""

from collections.abc import Sequence

from arena._analysis.layout import NONE, Column, Row, text
from arena._analysis.rankings.focus import AVERAGE, MEAN_OF_GROUPS, categories, cell_claim
from arena._analysis.tables import Tables
from arena._core.text import percent
from arena._report.formats.data import records
from arena._report.grid import Grid, make_grid
from arena._report.leaderboards import rater_order

#: With more groups than this, and fewer rivals, the groups go down the page.
_MOST_ACROSS = 9
_MARKS = {"***": 0.001, "**": 0.01, "*": 0.05}
_CONTESTED = "†"


def paper_table(tables: Tables, *, short: bool = False) -> Grid:
    """`short` leaves out raters who fill no further cell, and gives only the average of many categories."""
    table = tables.get("focus")
    by = str(table.columns[3])
    if short and tables.options.by is None and table[by].nunique() > _MOST_ACROSS:
        table = table[table[by] == AVERAGE]
    rows = records(table)
    raters = sorted({row["rater"] for row in rows}, key=rater_order(tables))
    if short:
        raters = _needed(raters, rows, by)
    rows = [
        {**row, "claim": cell_claim(tables.evidence, row, row[by])} for row in rows if row["rater"] in raters
    ]
    present = {row[by] for row in rows}
    groups = [group for group in categories(tables.evidence) if group in present]
    rivals = sorted({row["opponent"] for row in rows})
    down, across = ("opponent", rivals), (by, groups)
    if len(groups) > max(_MOST_ACROSS, len(rivals)):
        down, across = across, down
    cells: dict[tuple[str, str], dict[str, Row]] = {}
    for row in rows:
        cells.setdefault((row["rater"], row[down[0]]), {})[row[across[0]]] = row
    wide = [
        {"rater": rater, "label": label, "cells": cells[rater, label]}
        for rater in raters
        for label in down[1]
        if (rater, label) in cells
    ]
    columns = [text("rater")] if len(raters) > 1 else []
    columns.append(text("label", "Against" if down[0] == "opponent" else by))
    columns += map(_column, across[1])
    title = f"Win rates of {rows[0]['critic']}{f', by {raters[0]}' if len(raters) == 1 else ''}"
    note = (
        "With 95% intervals and the number of comparisons. A tie is half a win. Stars mark a difference from "
        "50% at p < 0.05 (*), 0.01 (**) and 0.001 (***), with Holm's correction over the rivals."
    )
    if MEAN_OF_GROUPS in groups:
        note += (
            f" The average pools all comparisons. In the {MEAN_OF_GROUPS} each {by} weighs the same, and it "
            "has no stars."
        )
    contested = [row for row in rows if row["claim"].doubts]
    if contested:
        row = min(contested, key=lambda row: row[by] != AVERAGE)
        where = "" if row[by] == AVERAGE else f" on {row[by]}"
        note += (
            f" {_CONTESTED} marks a significant difference that a check overturns: by {row['rater']} "
            f"against {row['opponent']}{where}, {row['claim'].doubts[0].cause}."
        )
    return make_grid("focus", title, note, columns, wide)


def _needed(raters: list[str], rows: Sequence[Row], by: str) -> list[str]:
    first: dict[tuple[str, str], str] = {}
    for row in sorted(rows, key=lambda row: raters.index(row["rater"])):
        first.setdefault((row["opponent"], row[by]), row["rater"])
    return [rater for rater in raters if rater in first.values()]


def _column(label: str) -> Column:
    def cell(row: Row) -> str:
        own = row["cells"].get(label)
        if own is None:
            return NONE
        stars = next((stars for stars, level in _MARKS.items() if own["p_value"] < level), "")
        return percent(own["win_rate"]) + {"supported": stars, "contested": _CONTESTED}.get(
            own["claim"].status, ""
        )

    def detail(row: Row) -> str:
        own = row["cells"].get(label)
        return f"{100 * own['low']:.0f}–{100 * own['high']:.0f}; n={own['comparisons']:,}" if own else ""

    return Column(label, cell, detail=detail)
