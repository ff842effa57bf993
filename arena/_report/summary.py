"""The report on one screen: the findings, one leaderboard and a line for each judge."""

from dataclasses import replace

from arena._analysis.claims.scores import deciding
from arena._analysis.claims.standing import Standing
from arena._analysis.scores.calibrated import calibrated_scores
from arena._analysis.tables import Tables
from arena._core.records import CALIBRATED, HUMANS, TRUTH
from arena._report.arrange import grids
from arena._report.document import Document, tables_with_rows
from arena._report.findings import findings
from arena._report.grid import Grid
from arena._report.leaderboards import leaderboards, rater_order
from arena._report.methods import signature
from arena._report.paper_table import paper_table

_MOST_ROWS = 15
_MOST_JUDGES = 3


def summary(tables: Tables) -> Document:
    """It also has the tables that an option asks for, and those on errors found, detection and utility."""
    options = tables.options
    by_scores = deciding(tables.evidence)
    present = _on_single_scores(tables) if by_scores else tables_with_rows(tables)
    rater = None if by_scores else next(iter(leaderboards(tables)), None)
    if by_scores:
        names = ["scores", "classification", "criteria"]
    elif rater is None or (rater == TRUTH and rater not in tables.evidence.kinds):
        # Without a ranking by preference, show what there is.
        names = ["leaderboard", "scores"] if options.by == "criterion" else ["criteria"]
        if not {"errors_found", "detection", "utility", *names} & set(present):
            names = ["head_to_head", "scores"]
        rater = None
    else:
        names = ["leaderboard", "style"]
    names += ["focus", "errors_found", "detection", "utility", *([] if by_scores else ["scorecard"])]
    shown = []
    for name in filter(present.__contains__, names):
        if name == "focus":
            shown.append(paper_table(tables, short=True))
            continue
        own = grids(tables, name, brief=True)
        if name == "leaderboard" and rater:
            own = [grid for grid in own if grid.rater in _leading_raters(tables, rater)]
        if by_scores and name in ("scores", "classification") and by_scores[0].is_by_people:
            own = _of_labels(by_scores[0], own)
        shown += [_shortened(grid, tables) for grid in own]
    return Document(
        findings=findings(tables),
        grids=shown,
        left_out=[name for name in present if name not in names],
        is_short=True,
        warnings=tables.warnings(),
        signature=signature(tables),
    )


def _on_single_scores(tables: Tables) -> list[str]:
    """The tables with rows, less those that would first pair every two scores of an item."""
    names = ["scores", "classification", "criteria", "errors_found", "detection", "utility"]
    names += ["focus"] * (tables.options.focus in tables.evidence.critics)
    names += ["annotators"] * int(tables.evidence.is_human.sum() > 1)
    return [name for name in names if len(tables.get(name, abridged=True))]


def _of_labels(main: Standing, found: list[Grid]) -> list[Grid]:
    """People's means, and the few judges that follow them best."""
    calibrated = calibrated_scores(main.evidence).get(main.sheet.target)
    if not calibrated or not calibrated.correction:
        return found
    best = calibrated.correction.judges[:_MOST_JUDGES]
    if found[0].table == "scores":
        # The calibrated means have the best judge's beside them.
        wanted = [CALIBRATED] if main.rater == CALIBRATED else [HUMANS, best[0]]
        return [grid for grid in found if grid.rater in wanted]
    kept = ((grid, [place for place, row in enumerate(grid.rows) if row["rater"] in best]) for grid in found)
    return [grid.take(rows) for grid, rows in kept if rows]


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
