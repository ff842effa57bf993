"""Stacked bars of one critic's wins, ties and losses against each rival."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from arena._analysis.tables import Tables
from arena._report.charts.choosing import in_rank_order, one_rater_each
from arena._report.charts.drawing import Chart, name_rows, panels, short_name, wrapped

_MOST_RIVALS = 20
#: Each part's colour, and that of its text. They differ in lightness, for print in grey.
_PARTS = {"wins": ("#0072b2", "white"), "ties": ("#c9ced7", "#1c2026"), "losses": ("#e69f00", "#1c2026")}
#: So that the pale ties show on a light page, and on a dark one that inverts them.
_OUTLINE: Any = {"edgecolor": "#5b616b", "linewidth": 0.6}


def draw(tables: Tables, width: float) -> Chart | None:
    """For the critic in focus, or else for the leader."""
    groups, omitted, rater = one_rater_each(tables, tables.get("head_to_head"))
    if not groups:
        return None
    critics = {
        title: tables.options.focus or in_rank_order(tables, rows)[0] for title, rows in groups.items()
    }
    names = list(dict.fromkeys(critics.values()))
    shown = {title: rows[rows["critic"] == critics[title]] for title, rows in groups.items()}
    pairs = pd.concat(shown.values())
    order = pairs.groupby("opponent")["win_rate"].mean()
    heights = [0.26 * min(len(rows), _MOST_RIVALS) - 0.2 for rows in shown.values()]
    figure, all_axes = panels(heights, width, across=1)
    for axes, (title, rows) in zip(all_axes, shown.items(), strict=True):
        most_met = rows.assign(n=rows["wins"] + rows["ties"] + rows["losses"]).nlargest(_MOST_RIVALS, "n")
        _bars(
            axes,
            most_met.sort_values("opponent", key=lambda rivals: -rivals.map(order), kind="stable"),
            width,
        )
        whose = f". Leader: {critics[title]}" if len(names) > 1 else ""
        axes.set_title(wrapped(title + whose, 0.6 * width), loc="left")
    critic = names[0] if len(names) == 1 else "the leader"
    labels = [f"{short_name(critic, int(4 * width))} wins", "tie", "rival wins"]
    handles = [Patch(facecolor=color, **_OUTLINE) for color, _ in _PARTS.values()]
    figure.legend(handles, labels, loc="outside upper center", ncols=3, columnspacing=1, handlelength=1)
    figure.supxlabel(wrapped(f"% of comparisons, by {rater}", width))
    caption = f"Wins, ties and losses of {critic} against each rival, by {rater}."
    if max(map(len, shown.values())) > _MOST_RIVALS:
        caption += f" The {_MOST_RIVALS} that it met most are shown."
    return Chart("win-tie-loss", "head_to_head", caption + omitted, figure)


def _bars(axes: Axes, rows: pd.DataFrame, width: float) -> None:
    start = 0 * rows["n"]
    for part, (color, ink) in _PARTS.items():
        share = 100 * rows[part] / rows["n"]
        bars = axes.barh(range(len(rows)), share, 0.78, start, color=color, **_OUTLINE)
        labels = [f"{value:.0f}" if value * width > 28 else "" for value in share]
        axes.bar_label(bars, labels, label_type="center", color=ink, size=8.5)
        start = start + share
    for place, count in enumerate(rows["n"]):
        axes.text(101.5, place, f"n = {count:,}", va="center", size=8, color="#5b616b")
    name_rows(axes, list(rows["opponent"]), width)
    axes.set(xlim=(0, 100), xticks=[])
    axes.spines[:].set_visible(False)
