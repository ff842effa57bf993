"""The overview: the findings, one leaderboard, and the charts."""

from typing import Any

from arena._analysis.layout import Row
from arena._core.records import CALIBRATED, TRUTH
from arena._report.arrange import grids
from arena._report.document import Document, overview
from arena._report.formats.data import records
from arena._report.formats.html import MOST_ROWS, as_html
from arena._report.formats.page_parts import Drawn, drawn, scope, sections, standings, standouts
from arena._report.leaderboards import leaderboards
from arena._web.results.links import Links
from arena._web.results.messages import Answer
from arena._web.results.snapshots import Snapshot, counted_by
from arena._web.results.visit import Visit

_MOST_IN_MATRIX = 12
#: The page has better forms of these, which follow the choice of rater.
_SHOWN_OTHERWISE = ("leaderboard", "head_to_head")


def show(visit: Visit) -> Answer:
    tables, whole = visit.tables, visit.snapshot.tables
    document = visit.snapshot.once(_document)
    boards = {grid.rater: grid for grid in grids(tables, "leaderboard", brief=True)}
    raters = list(dict.fromkeys([*leaderboards(tables), *boards]))
    rater = visit.query.rater if visit.query.rater in boards else next(iter(raters), None)
    other_grids = [grid for grid in document.grids if grid.table not in _SHOWN_OTHERWISE]
    found = sections(other_grids, visit.snapshot.once(_charts))
    rest = {section["anchor"]: section for section in found if section["anchor"] != "judges"}
    # The leaderboard of `truth` favours critics that accuse everything, so it must not be read first.
    only_truth = raters == [TRUTH] and TRUTH not in visit.index.kinds
    leading = [rest.pop("correctness")] if only_truth and "correctness" in rest else []
    values: dict[str, Any] = {}
    if rater:
        rows = standings(tables, boards[rater])
        best = [row["critic"] for row in rows[:_MOST_IN_MATRIX]]
        values = {"standings": rows, "note": boards[rater].note, "matrix": _matrix(visit, rater, best)}
    return visit.page(
        "overview",
        document=document,
        scope=scope(whole if whole.evidence.item_ids else tables),
        standouts=standouts(whole),
        settings=whole.settings,
        raters=raters,
        rater=rater,
        is_calibrated=rater == CALIBRATED,
        counted_by=counted_by(rater or ""),
        links=visit.links(rater),
        overall_links=Links(None, None),
        leading=leading,
        sections=list(rest.values()),
        **values,
    )


def save(visit: Visit) -> Answer:
    """The one-file report."""
    html = as_html(visit.snapshot.tables, visit.snapshot.folder.path.resolve().name)
    return Answer(200, html.encode(errors="replace"), file_name="report.html")


def _document(snapshot: Snapshot) -> Document:
    return overview(snapshot.tables, most_rows=MOST_ROWS, detail=True)


def _charts(snapshot: Snapshot) -> list[Drawn]:
    """With one rater, the chart of ratings would only repeat the leaderboard."""
    several = len(leaderboards(snapshot.tables)) > 1
    return drawn(snapshot.tables, ["ratings"] * several + ["criteria", "detection", "errors-found"])


def _matrix(visit: Visit, rater: str, critics: list[str]) -> dict[str, list[Row | None]]:
    """For each critic, its row of `head_to_head` against each of the others."""
    pairs = visit.tables.get("head_to_head")
    pairs = pairs[(pairs["rater"] == counted_by(rater)) & pairs["critic"].isin(critics)]
    # 100% of one comparison must not look decisive, so the colour follows the interval.
    shade = pairs["low"].clip(lower=0.5) + pairs["high"].clip(upper=0.5) - 1
    cells = {(row["critic"], row["opponent"]): row for row in records(pairs.assign(shade=2 * shade))}
    return {critic: [cells.get((critic, opponent)) for opponent in critics] for critic in critics}
