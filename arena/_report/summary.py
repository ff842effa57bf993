"""The report on one screen: the findings, one leaderboard and a line for each judge."""

from dataclasses import replace

from arena._analysis.tables import Tables
from arena._core.records import TRUTH
from arena._report.arrange import grids
from arena._report.document import Document, tables_with_rows
from arena._report.findings import findings
from arena._report.grid import Grid
from arena._report.leaderboards import leaderboards, rater_order
from arena._report.methods import signature
from arena._report.paper_table import paper_table

_MOST_ROWS = 15


def summary(tables: Tables) -> Document:
    """It also has the tables that an option asks for, and those on errors found, detection and utility."""
    present = tables_with_rows(tables)
    options = tables.options
    rater = next(iter(leaderboards(tables)), None)
    if rater is None or (rater == TRUTH and rater not in tables.evidence.kinds):
        # Without a ranking by preference, show what there is.
        names = ["leaderboard", "scores"] if options.by == "criterion" else ["criteria"]
        if not {"errors_found", "detection", "utility", *names} & set(present):
            names = ["head_to_head", "scores"]
        rater = None
    else:
        names = ["leaderboard", "style"]
    names += ["focus", "errors_found", "detection", "utility", "scorecard"]
    shown = []
    for name in filter(present.__contains__, names):
        if name == "focus":
            shown.append(paper_table(tables, short=True))
            continue
        own = grids(tables, name, brief=True)
        if name == "leaderboard" and rater:
            own = [grid for grid in own if grid.rater in _leading_raters(tables, rater)]
        shown += [_shortened(grid, tables) for grid in own]
    return Document(
        findings=findings(tables),
        grids=shown,
        left_out=[name for name in present if name not in names],
        is_short=True,
        warnings=tables.warnings(),
        signature=signature(tables),
    )


def _leading_raters(tables: Tables, first: str) -> set[str]:
    """`first`, and the best rater of each group that it did not see."""
    if not tables.is_split("leaderboard"):
        return {first}
    table = tables.get("leaderboard")
    groups = table.groupby(table.columns[0])["rater"]
    return {first if first in set(raters) else min(raters, key=rater_order(tables)) for _, raters in groups}


def _shortened(grid: Grid, tables: Tables) -> Grid:
    """The first rows, and those of the critic in focus. A table that an option shaped stays whole."""
    if len(grid.cells) <= _MOST_ROWS + 1 or tables.is_split(grid.table) or grid.table == "scorecard":
        return replace(grid, note="")
    kept = [row for row, cells in enumerate(grid.cells) if row < _MOST_ROWS or tables.options.focus in cells]
    note = f"{len(kept)} of {len(grid.cells):,} rows. All of them: --table {grid.table}."
    return replace(grid.take(kept), note=note)
