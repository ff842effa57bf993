"""From a table of the analysis to the grids that show it."""

from collections.abc import Sequence
from dataclasses import replace

from arena._analysis.layout import Row, text
from arena._analysis.table_list import TABLE_SPECS
from arena._analysis.tables import Tables
from arena._core.records import CALIBRATED, HUMANS, PANEL, TRUTH
from arena._report.formats.data import records
from arena._report.grid import Grid, make_grid
from arena._report.leaderboards import rater_order, redundant_raters
from arena._report.paper_table import paper_table

#: An overview lists single people, and pairs of raters, only while the table is this short.
_FEW_ROWS = 12
_POOLS = {
    CALIBRATED: "calibrated (people's ranking, estimated with the judges' help)",
    HUMANS: "humans (all people, pooled)",
    PANEL: "panel (the judges, pooled)",
    TRUTH: "truth (the critique that is right about the answer wins)",
}


def grids(tables: Tables, name: str, *, brief: bool = False) -> list[Grid]:
    """With `brief`, rows that mirror others or concern single people may be left out."""
    table = tables.get(name, abridged=brief)
    rows: Sequence[Row] = records(table)
    if name == "focus" and rows:
        return [paper_table(tables)]
    layout = TABLE_SPECS[name].layout
    if brief and layout.brief and (layout.by_rater or len(rows) > _FEW_ROWS):
        rows = [row for row in rows if layout.brief(tables.evidence, row)]
    if brief and layout.by_rater and name != "scores":
        redundant = redundant_raters(tables)
        rows = [row for row in rows if row["rater"] not in redundant]
    group = [text(str(table.columns[0]), str(table.columns[0]))] if tables.is_split(name) else []
    columns = [*group, *layout.columns]
    note = layout.note
    if layout.extra_note and rows:
        note += layout.extra_note(tables.evidence, rows)
    if layout.pivot:
        pivoted_columns, rows = layout.pivot(rows)
        columns += pivoted_columns
    if layout.by_rater and rows:
        by_rater: dict[str, list[Row]] = {}
        for row in rows:
            by_rater.setdefault(row["rater"], []).append(row)
        found = []
        for rater in sorted(by_rater, key=rater_order(tables)):
            title = _title(tables, layout.title, by_rater[rater][0])
            found.append(make_grid(name, title, note, columns, by_rater[rater], rater, layout.column_notes))
        return found
    found = [make_grid(name, layout.title, note, columns, rows, None, layout.column_notes)]
    if layout.continued:
        field, second = layout.continued
        rows = [row for row in rows if row[field]]
        if rows:
            columns = [*group, *second.columns]
            rest = make_grid(name, second.title, second.note, columns, rows, None, second.column_notes)
            found.append(replace(rest, is_continuation=True))
    return found


def _title(tables: Tables, title: str, row: Row) -> str:
    lower = "lower is better" if row.get("higher_is_better") in (0, False) else None
    about = "; ".join(filter(None, [row.get("description"), lower]))
    rater = row["rater"] if row["rater"] in tables.evidence.kinds else _POOLS.get(row["rater"], row["rater"])
    if row["rater"] == CALIBRATED and "mean" in row:
        rater = _POOLS[CALIBRATED].replace("ranking", "mean")
    return f"{title}: {rater}{f' ({about})' if about else ''}"
