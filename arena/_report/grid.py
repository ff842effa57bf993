"""Tables for people, as plain strings that each format escapes in its own way."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = Mapping[str, Any]

#: Shown for a value that cannot be computed.
NONE = "–"
#: The fewest characters to which a column of sentences is wrapped.
PROSE_WIDTH = 36


@dataclass(frozen=True)
class Column:
    heading: str
    cell: Callable[[Row], str]
    numeric: bool = True
    #: The field that holds the cell's colour, for the formats that have colours.
    color: str | None = None


@dataclass(frozen=True)
class Grid:
    table: str  # the name that --table takes
    title: str
    note: str
    headings: list[str]
    numeric: list[bool]
    cells: list[list[str]]
    colors: list[list[str | None]]

    @property
    def ends_in_prose(self) -> bool:
        """Whether the last column holds sentences, which a format of fixed width must wrap."""
        return not self.numeric[-1] and any(len(row[-1]) > PROSE_WIDTH for row in self.cells)


def make_grid(table: str, title: str, note: str, columns: Sequence[Column], rows: Sequence[Row]) -> Grid:
    """Columns with nothing in them are left out."""
    filled = [(column, [column.cell(row) for row in rows]) for column in columns]
    filled = [(column, cells) for column, cells in filled if not rows or set(cells) - {NONE, ""}]
    return Grid(
        table,
        title,
        note,
        [column.heading for column, _ in filled],
        [column.numeric for column, _ in filled],
        [list(cells) for cells in zip(*(cells for _, cells in filled), strict=True)],
        [[_color(row.get(column.color or "")) for column, _ in filled] for row in rows],
    )


def _color(value: object) -> str | None:
    """Settings can come from someone else's file, and this goes into a page's CSS."""
    return value if isinstance(value, str) and re.fullmatch("#[0-9a-fA-F]{6}", value) else None


def fixed(places: int, *, signed: bool = False) -> Callable[[float], str]:
    return lambda value: f"{value:{'+' if signed else ''}z.{places}f}"


def whole(value: float) -> str:
    return f"{value:,.0f}"


def figure(value: float) -> str:
    """For a scale that is not known in advance."""
    return whole(value) if abs(value) >= 1000 else f"{value:z.1f}" if abs(value) >= 100 else f"{value:z.3f}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def text(heading: str, field: str, color: str | None = None) -> Column:
    return Column(heading, lambda row: "" if row.get(field) is None else str(row[field]), False, color)


def number(heading: str, field: str, show: Callable[[float], str] = whole) -> Column:
    return Column(heading, lambda row: NONE if row.get(field) is None else show(row[field]))


def flag(heading: str, field: str, yes: str = "yes", no: str = "no") -> Column:
    return Column(heading, lambda row: NONE if row.get(field) is None else yes if row[field] else no, False)


def span(
    show: Callable[[float], str], low: str = "low", high: str = "high", heading: str = "95% interval"
) -> Column:
    def cell(row: Row) -> str:
        ends = [None if row.get(end) is None else show(row[end]) for end in (low, high)]
        if ends == [None, None]:
            return NONE
        return str(ends[0]) if row[low] == row[high] else " to ".join(end or "?" for end in ends)

    return Column(heading, cell)
