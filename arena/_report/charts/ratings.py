"""Each critic's rating and interval. Ratings centred on different sets of critics never share an axis."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena._analysis.tables import Tables
from arena._core.text import counted, listed
from arena._report.charts.choosing import best_critics, by_group, main_rater
from arena._report.charts.drawing import (
    NARROW,
    SERIES,
    Chart,
    add_key,
    name_rows,
    panels,
    short_name,
    wrapped,
)
from arena._report.leaderboards import leaderboards, rater_order

_MOST_CRITICS = 60
_MOST_PANELS = 12
#: Each rater's rows, indexed by critic and best first, with `rating`, `low` and `high`.
Rankings = Mapping[str, pd.DataFrame]


def draw(tables: Tables, width: float) -> Chart | None:
    rated = tables.get("leaderboard").dropna(subset="rating")
    focus = tables.options.focus
    raters = list(leaderboards(tables)) or sorted(set(rated["rater"]), key=rater_order(tables))
    raters = [
        rater for rater in raters if not focus or focus in set(rated["critic"][rated["rater"] == rater])
    ]
    shown = raters[: 3 if tables.options.by else len(SERIES)]
    groups, omitted = by_group(tables, rated[rated["rater"].isin(shown)])
    on_one_scale = []
    for title, rows in groups.items():
        alike: dict[frozenset[str], dict[str, pd.DataFrame]] = {}
        for rater in shown:
            ranking = rows[rows["rater"] == rater].set_index("critic")
            if len(ranking):
                alike.setdefault(frozenset(ranking.index), {})[rater] = ranking
        for rankings in alike.values():
            whose = f"by {listed(list(rankings))}" if len(alike) > 1 else ""
            on_one_scale.append((", ".join(filter(None, [title, whose])), rankings))
    if not on_one_scale:
        return None
    caption = f"Ratings by {listed(shown)}, with 95% intervals."
    if tables.options.anchor:
        caption += f" {tables.options.anchor} is fixed at 1000."
    elif len(on_one_scale) > 1:
        caption += " Each panel is centred on its own critics, so compare ratings only within a panel."
    if rated["critic"].nunique() > _MOST_CRITICS:
        caption += f" The best {_MOST_CRITICS} critics are shown."
    if len(raters) > len(shown):
        caption += f" The tables have {counted(len(raters) - len(shown), 'more rater')}."
    figure = _figure(tables, on_one_scale, shown, "Rating", width)
    return Chart("ratings", "leaderboard", caption + omitted, figure)


def draw_criteria(tables: Tables, width: float) -> Chart | None:
    table = tables.get("criteria")
    rater = main_rater(tables, table)
    if rater is None:
        return None
    rows = table[table["rater"] == rater]
    measure = "Mean score" if rows["mean"].notna().all() else "Rating"
    if measure == "Mean score":
        rows = rows.assign(rating=rows["mean"], low=rows["mean_low"], high=rows["mean_high"])
    rows = rows.dropna(subset="rating")
    if rows.empty:
        return None
    order = rows.groupby("critic")["rating"].mean().sort_values(ascending=False, kind="stable").index
    each = [
        (str(criterion), {rater: own.set_index("critic").reindex(order).dropna(subset="rating")})
        for criterion, own in rows.groupby("criterion", sort=False)
    ]
    caption = f"{measure}s on each criterion by {rater}, with 95% intervals. Compare only within a panel."
    if len(each) > _MOST_PANELS:
        caption += f" The table has {len(each) - _MOST_PANELS} more."
    return Chart(
        "criteria", "criteria", caption, _figure(tables, each[:_MOST_PANELS], [rater], measure, width)
    )


def _figure(
    tables: Tables, titled: Sequence[tuple[str, Rankings]], raters: list[str], measure: str, width: float
) -> Figure:
    critics = [
        best_critics(tables, list(next(iter(rankings.values())).index), _MOST_CRITICS)
        for _, rankings in titled
    ]
    heights = [len(own) * (0.11 + 0.09 * len(found)) for own, (_, found) in zip(critics, titled, strict=True)]
    figure, all_axes = panels(heights, width)
    inches = width if len(titled) == 1 else NARROW
    handles = {}
    for axes, names, (title, rankings) in zip(all_axes, critics, titled, strict=True):
        for place, (rater, ranking) in enumerate(rankings.items()):
            color, marker = SERIES[raters.index(rater)]
            rows = ranking.reindex(names)
            y = np.arange(len(names)) + (place - (len(rankings) - 1) / 2) * 0.76 / len(rankings)
            axes.hlines(y, rows["low"], rows["high"], color=color, linewidth=1.5)
            (handles[rater],) = axes.plot(rows["rating"], y, marker, color=color, markersize=4.5)
        _stripe(axes, len(names))
        name_rows(axes, names, inches, bold=tables.options.focus)
        axes.set_title(wrapped(title, 0.65 * inches))
    if len(handles) == 1:
        figure.supxlabel(wrapped(f"{measure} by {raters[0]}", width))
        return figure
    figure.supxlabel(measure)
    add_key(figure, list(handles.values()), list(map(short_name, handles)), "upper")
    return figure


def _stripe(axes: Axes, rows: int) -> None:
    for row in range(0, rows, 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#8a8f98", alpha=0.1, zorder=0, linewidth=0)
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins="auto", min_n_ticks=3)
