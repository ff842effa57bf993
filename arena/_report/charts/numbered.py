"""Critics as numbered points on two rates, with their intervals. The names go in a key."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from arena._analysis.tables import Tables
from arena._report.charts.choosing import best_critics
from arena._report.charts.drawing import NARROW, SERIES, add_key, panels, short_name, wrapped

_MOST_NAMED = 16
#: The columns of a rate, and of its interval's two ends.
Rate = tuple[str, str, str]


def numbered_points(
    tables: Tables,
    groups: Mapping[str, pd.DataFrame],
    ranked: Sequence[str],
    rates: tuple[Rate, Rate],
    background: Callable[[Axes], None],
    width: float,
) -> Figure:
    """A panel for each of `groups`, with `rates` across and up, in percent. Numbers follow `ranked`."""
    drawn = {critic for rows in groups.values() for critic in rows["critic"]}
    named = best_critics(tables, [critic for critic in dict.fromkeys(ranked) if critic in drawn], _MOST_NAMED)
    side = min(width, 5.0) if len(groups) == 1 else NARROW
    figure, all_axes = panels([side - 1] * len(groups), side if len(groups) == 1 else width)
    for axes, (title, rows) in zip(all_axes, groups.items(), strict=True):
        background(axes)
        _points(axes, rows.set_index("critic"), rates, named, tables.options.focus)
        axes.set_title(wrapped(title, 0.8 * side))
    labels = [f"{number}  {short_name(critic, 30)}" for number, critic in enumerate(named, 1)]
    handles = [Line2D([], [], linestyle="") for _ in labels]
    key_inches = 0.6 + 0.075 * max(map(len, labels))
    if len(groups) == 1 and width >= side + key_inches:
        figure.set_figwidth(side + key_inches)
        figure.legend(handles, labels, loc="outside right center", fontsize=9, handlelength=0)
    else:
        add_key(figure, handles, labels, "lower", handlelength=0)
    return figure


def _points(
    axes: Axes, rows: pd.DataFrame, rates: tuple[Rate, Rate], named: list[str], focus: str | None
) -> None:
    (x, *x_ends), (y, *y_ends) = ([100 * rows[column] for column in rate] for rate in rates)
    color = SERIES[0][0]
    axes.hlines(y, x_ends[0], x_ends[1], color=color, alpha=0.3)
    axes.vlines(x, y_ends[0], y_ends[1], color=color, alpha=0.3)
    axes.plot(x, y, "o", color=color, markersize=3)
    for number, critic in reversed(list(enumerate(named, 1))):
        if critic in rows.index:
            disc = {
                "boxstyle": "circle,pad=0.18",
                "fc": SERIES[1][0] if critic == focus else color,
                "ec": "white",
            }
            axes.text(
                x[critic], y[critic], str(number), ha="center", va="center", size=7.5, c="white", bbox=disc
            )
    axes.set(xlim=(-4, 104), ylim=(-4, 104))
