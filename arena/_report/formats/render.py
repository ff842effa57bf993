"""A report in the format that was asked for. Each format's module loads only when it is used."""

from typing import TYPE_CHECKING

from arena._analysis.tables import Tables

if TYPE_CHECKING:
    from arena._report.document import Document

_MOST_ROWS = 60


def render(tables: Tables, format: str, *, table: str | None, title: str, full: bool = False) -> str:
    """The whole report, or just one table. CSV holds one table. Text is one screen unless `full`."""
    if format in ("json", "csv"):
        from arena._report.formats.data import as_csv, as_json

        if format == "csv":
            return as_csv(tables.get(table or _main_table(tables)))
        wanted = {table: tables.get(table)} if table else tables.whole()
        return as_json(tables.settings, tables.warnings(), wanted)
    if format == "html":
        from arena._report.formats.html import as_html

        return as_html(tables, title, only=table)

    from arena._report.document import one_table, overview
    from arena._report.summary import summary

    if table:
        document = one_table(tables, table)
    elif format == "text" and not full:
        document = summary(tables)
    else:
        document = overview(tables, most_rows=_MOST_ROWS, detail=full)
    return render_document(document, format, title)


def render_document(document: "Document", format: str, title: str) -> str:
    from arena._report.formats.latex import as_latex
    from arena._report.formats.markdown import as_markdown
    from arena._report.formats.text import as_text

    if format == "html":
        from arena._report.formats.pages import page

        return page("document", {"document": document, "title": title})
    return {"text": as_text, "markdown": as_markdown, "latex": as_latex}[format](document)


def _main_table(tables: Tables) -> str:
    if tables.options.focus:
        return "focus"
    from arena._analysis.claims.standing import leading_target

    if leading_target(tables.evidence) and not tables.evidence.comparisons:
        return "scores"
    if len(tables.get("errors_found")) and not tables.evidence.comparisons:
        return "errors_found"
    with_rows = (name for name in ("leaderboard", "utility", "criteria") if len(tables.get(name)))
    return next(with_rows, "leaderboard")
