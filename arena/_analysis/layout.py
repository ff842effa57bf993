"""How a table is shown to people: its title, its note, and the text of each cell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from arena._core.text import percent

if TYPE_CHECKING:
    from arena._analysis.evidence import Evidence

Row = Mapping[str, Any]
Show = Callable[[float], str]

#: Shown for a value that cannot be computed.
NONE = "–"


@dataclass(frozen=True)
class Column:
    heading: str
    cell: Callable[[Row], str]
    numeric: bool = True
    #: The field that holds the cell's colour, for the formats that have colours.
    color: str | None = None
    #: What goes with the cell in smaller type, such as its interval.
    detail: Callable[[Row], str] | None = None


@dataclass(frozen=True)
class Layout:
    title: str
    note: str
    columns: Sequence[Column]
    #: More of the note, by heading. Each sentence is given only if its column is shown.
    column_notes: Mapping[str, str] = field(default_factory=dict)
    #: One grid for each rater, rather than a column of raters.
    by_rater: bool = False
    #: The rows that an overview keeps, if not all.
    brief: Callable[["Evidence", Row], bool] | None = None
    #: Text to append to the note, where it depends on the data or the options.
    extra_note: Callable[["Evidence", Sequence[Row]], str] | None = None
    #: Makes a wide table from a long one: it returns further columns, and the rows to show.
    pivot: Callable[[Sequence[Row]], tuple[list[Column], list[Row]]] | None = None
    #: A second grid, for the rows in which the named field is set.
    continued: "tuple[str, Layout] | None" = None
    #: Whether the rows are too unremarkable for a text report even to name the table.
    trivial: Callable[[Sequence[Row]], bool] | None = None


def fixed(places: int, *, signed: bool = False) -> Show:
    return lambda value: f"{value:{'+' if signed else ''}z.{places}f}"


def whole(value: float) -> str:
    return f"{value:,.0f}"


def points(value: float) -> str:
    """A difference of two rates, in percentage points."""
    return f"{100 * value:+z.1f}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def text(field: str, heading: str = "", color: str | None = None) -> Column:
    return _column(field, heading, str, missing="", numeric=False, color=color)


def number(field: str, show: Show = whole, heading: str = "") -> Column:
    return _column(field, heading, show)


def out_of(count: str, total: str, heading: str) -> Column:
    def cell(row: Row) -> str:
        if not row[total]:
            return NONE
        return f"{row[count]:,} of {row[total]:,} ({percent(row[count] / row[total], 0)})"

    return Column(heading, cell)


def flag(field: str, yes: str = "yes", no: str = "no") -> Column:
    return _column(field, "", lambda value: yes if value else no, numeric=False)


def span(show: Show, low: str = "low", high: str = "high", heading: str = "95% interval") -> Column:
    def cell(row: Row) -> str:
        ends = [None if row.get(end) is None else show(row[end]) for end in (low, high)]
        if ends == [None, None]:
            return NONE
        return str(ends[0]) if row[low] == row[high] else " to ".join(end or "?" for end in ends)

    return Column(heading, cell)


def _column(field: str, heading: str, show: Callable[[Any], str], missing: str = NONE, **more: Any) -> Column:
    """With no heading given, `win_rate` is headed "Win rate"."""
    heading = heading or field.replace("_", " ").capitalize()
    return Column(heading, lambda row: missing if row.get(field) is None else show(row[field]), **more)
