"""The result of an analysis, as Python users get it."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from arena._analysis.options import Options
from arena._analysis.table_list import TABLE_SPECS
from arena._analysis.tables import Tables
from arena._core.errors import UsageError
from arena._core.keywords import checks_keywords
from arena._core.observations import Observations
from arena._report.formats.suffixes import chosen_format

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from arena._analysis.claims.requirement import Requirement


class Report:
    """Each table is a DataFrame, computed on first use. Rates are fractions; NaN cannot be computed."""

    def __init__(
        self,
        observations: Observations,
        options: Options,
        *,
        title: str = "",
        reading_notes: Sequence[str] = (),
    ) -> None:
        self._tables = Tables(observations, options)
        self._title = title
        self._reading_notes = reading_notes
        self._copies: dict[str, pd.DataFrame] = {}

    if TYPE_CHECKING:

        def __getattr__(self, table: str) -> pd.DataFrame: ...

    def table(self, name: str) -> pd.DataFrame:
        """The table of that name. Its `attrs["settings"]` says how it was made."""
        if name not in self._copies:
            # A copy, so that a user's edits cannot reach the tables that are computed from this one.
            self._copies[name] = self._tables.get(name).copy()
            self._copies[name].attrs["settings"] = self.settings
        return self._copies[name]

    @property
    def settings(self) -> dict[str, Any]:
        return self._tables.settings

    @property
    def warnings(self) -> list[str]:
        """The three worst remarks on the whole report. The table `notes` has them all."""
        self._tables.whole()
        return self._tables.warnings()

    @property
    def findings(self) -> list[str]:
        """The sentences with which the report opens."""
        from arena._report.findings import findings

        return findings(self._tables)

    @property
    def methods(self) -> str:
        """A paragraph for a paper, which says how the numbers were made."""
        from arena._report.methods import methods

        return methods(self._tables)

    def require(self, claim: str) -> "Requirement":
        """Whether the data support "new>old", or "humans:new>old" for one rater, as `--require` checks it.

        The result is true or false in an `if`. Its `status` is "supported", "unsettled" or "contested".
        It has the `doubts` that contest it, the difference, its interval and a sentence to quote.
        """
        from arena._analysis.claims.requirement import check_requirement

        _check_text("claim", claim)
        return check_requirement(self._tables.evidence, claim)

    @checks_keywords
    def examples(
        self, critic: str, *, against: str | None = None, judged_by: str | None = None, count: int = 3
    ) -> pd.DataFrame:
        """As `arena examples`: the critic's `count` clearest wins and losses, with texts and reasons."""
        from arena._report.examples import examples_table

        _check_text("critic", critic)
        return examples_table(self._tables, critic, rater=judged_by, against=against, count=count)

    def figure(self, name: str = "ratings", *, width: float = 7.0) -> "Figure":
        """A matplotlib figure, `width` inches wide at most. 3.5 suits one column of a paper.

        The names are ratings, win-tie-loss, win-rates, criteria, errors-found, detection,
        judges-and-people and shared-errors.
        """
        from arena._report.charts.charts import named_chart

        _check_text("name", name)
        return named_chart(self._tables, name, width).figure

    def save_figures(self, folder: str | os.PathLike[str], *, width: float = 7.0) -> list[Path]:
        """As `--figures`: save every figure that the data allow as SVG and PDF. Returns the files."""
        from arena._report.charts.charts import charts

        return [path for chart in charts(self._tables, width) for path in chart.save(_path(folder))]

    @checks_keywords
    def render(self, format: str = "text", *, table: str | None = None, full: bool = False) -> str:
        """What `arena report` prints, or one table, as text, markdown, latex, html, json or csv."""
        from arena._report.formats.render import render

        return render(self._tables, chosen_format(format), table=table, title=self._title, full=full)

    def to_latex(self, table: str | None = None) -> str:
        """One table, or all the main ones, for a paper. They need the booktabs package."""
        return self.render("latex", table=table)

    def to_markdown(self, table: str | None = None) -> str:
        """One table, or the findings and the main tables."""
        return self.render("markdown", table=table)

    @checks_keywords
    def save(
        self,
        path: str | os.PathLike[str],
        *,
        table: str | None = None,
        format: str | None = None,
        full: bool = False,
    ) -> Path:
        """As `-o`: write the report, or one table, in the format of the path's suffix. Returns the path."""
        from arena._core.whole_files import write_whole

        file = _path(path)
        write_whole(file, self.render(chosen_format(format, file), table=table, full=full))
        return file

    def __repr__(self) -> str:
        return f"<Report on {self._title or 'no data'}>"

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        from arena._report.formats.pages import page
        from arena._report.summary import summary

        return page("fragment", {"document": summary(self._tables)})


def _check_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise UsageError(f"{name} cannot be {value!r}. Give a value of type str.")


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"{path!r} is not a path.")
    return Path(path)


for _spec in TABLE_SPECS.values():
    setattr(Report, _spec.name, property(partial(Report.table, name=_spec.name), doc=_spec.description))
