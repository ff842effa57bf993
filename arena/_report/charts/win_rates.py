"""A heatmap of how often each critic beat each other."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arena._analysis.tables import Tables
from arena._core.text import percent
from arena._report.charts.choosing import best_critics, in_rank_order, one_rater_each
from arena._report.charts.drawing import (
    MOST_IN_HEATMAP,
    NARROW,
    Chart,
    heatmap,
    heatmap_height,
    panels,
    side_by_side,
    wrapped,
)

_MOST_IN_NARROW = 8
#: With fewer comparisons, a cell gives the count and no percentage.
_FEW = 10


def draw(tables: Tables, width: float) -> Chart | None:
    groups, omitted, rater = one_rater_each(tables, tables.get("head_to_head"))
    if not groups:
        return None
    most = MOST_IN_HEATMAP if width > NARROW else _MOST_IN_NARROW
    ranked = [in_rank_order(tables, rows) for rows in groups.values()]
    critics = [best_critics(tables, own, most) for own in ranked]
    largest = max(map(len, critics))
    across = side_by_side(width, 2.7) if len(groups) > 1 and largest <= 4 else 1
    inches = min(width / across, 2.5 + 0.7 * largest)
    figure, all_axes = panels([heatmap_height(len(own), inches) for own in critics], inches * across, across)
    for axes, names, (title, rows) in zip(all_axes, critics, groups.items(), strict=True):
        _panel(axes, rows, names, inches)
        axes.set_title(wrapped(title, 0.7 * inches))
    figure.suptitle(wrapped(f"Row's win rate against column, by {rater}", inches * across))
    caption = (
        f"How often each row beat each column, by {rater}, with a tie as half a win, and a split vote or a "
        "probability as part of one. The colour is that of the 95% interval's end nearest 50%, so a grey "
        "cell could go either way. Blank pairs never met."
        f" A cell with under {_FEW} comparisons gives its wins out of them, as in 2/3."
    )
    if max(map(len, ranked)) > most:
        caption += f" {most} of {max(map(len, ranked))} critics, from the top."
    return Chart("win-rates", "head_to_head", caption + omitted, figure)


def _panel(axes: Axes, rows: pd.DataFrame, critics: list[str], inches: float) -> None:
    rows = rows.assign(
        n=rows["wins"] + rows["ties"] + rows["losses"],
        # 100% of one comparison must not look decisive, so the colour follows the interval.
        shade=np.clip(0.5, rows["low"], rows["high"]),
    )
    rate, n, shade = (
        rows.pivot(index="critic", columns="opponent", values=name).reindex(index=critics, columns=critics)
        for name in ("win_rate", "n", "shade")
    )
    rates, counts = rate.to_numpy(float), n.to_numpy(float)

    def show(row: int, column: int) -> str:
        if counts[row, column] < _FEW:
            return f"{round(rates[row, column] * counts[row, column], 1):g}/{counts[row, column]:.0f}"
        return f"{percent(rates[row, column], 0)}\nof {counts[row, column]:,.0f}"

    heatmap(axes, shade, inches, ("RdBu", 0.1, 0.9), show)
