"""What defines a report table. Specs must load no pandas, because `--help` lists them."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from arena._analysis.layout import Layout
from arena._analysis.options import Options

#: The headings of the HTML report, by anchor, in the order shown.
SECTIONS = {
    "ratings": "Ratings",
    "correctness": "Right and helpful",
    "head-to-head": "Head to head",
    "scores": "Scores",
    "judges": "Judges and people",
    "notes": "Notes",
}

#: The options that change some tables and not others.
PARTIAL_OPTIONS = ("by", "anchor", "method", "bootstrap", "style_control", "holdout")
OF_RATINGS = ("method", "bootstrap", "style_control")


@dataclass(frozen=True)
class TableSpec:
    #: The value of `--table`, the key in JSON and the attribute of `Report`.
    name: str
    description: str
    #: The pandas type of each column, in order. Neighbours of one type share a key: `"low high": float`.
    columns: Mapping[str, Any]
    layout: Layout
    _: KW_ONLY
    #: A key of `SECTIONS`, or None to leave the table out of the HTML report.
    section: str | None = None
    #: How many of its grids the HTML report shows unfolded.
    unfolded: int = 3
    #: When a text, Markdown or LaTeX report shows it. If not shown, it is named at the end.
    overview: Literal["always", "if_short", "never"] = "if_short"
    split_by_group: bool = False
    #: Those of `PARTIAL_OPTIONS` that change it. `split_by_group` implies `by`.
    takes: tuple[str, ...] = ()
    #: Whether a whole report has it. It can always be asked for by name.
    included: Callable[[Options], bool] = lambda options: True

    @property
    def types(self) -> dict[str, Any]:
        return {name: dtype for names, dtype in self.columns.items() for name in names.split()}
