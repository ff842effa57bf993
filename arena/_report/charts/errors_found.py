"""Each critic's recall of the known errors against its precision, over lines of equal F1."""

import numpy as np
from matplotlib.axes import Axes

from arena._analysis.errors.readings import current_readers
from arena._analysis.tables import Tables
from arena._report.charts.choosing import by_group
from arena._report.charts.drawing import Chart
from arena._report.charts.numbered import numbered_points

_RATES = ("precision", "precision_low", "precision_high"), ("recall", "recall_low", "recall_high")


def draw(tables: Tables, width: float) -> Chart | None:
    """A panel for each reader and origin of errors. Under `by`, only the main reader is drawn."""
    readers = current_readers(tables.evidence)
    overall, table = (
        tables.get("errors_found", overall=whole).dropna(subset=["precision", "recall"])
        for whole in (True, False)
    )
    # False points have no severity, so those groups have no precision.
    groups, omitted = by_group(tables, table) if len(table) else ({"": overall}, "")
    readers = readers[: 1 if len(groups) > 1 else 4]
    planted = (overall["origin"] == "planted").any()
    drawn = {
        ", ".join(
            filter(None, [title, f"{origin} errors" * int(planted), f"read by {reader}" * (len(readers) > 1)])
        ): own
        for title, rows in groups.items()
        for reader in readers
        for origin, own in rows[rows["reader"] == reader].groupby("origin")
    }
    if not drawn:
        return None
    ranked = [critic for reader in readers for critic in overall["critic"][overall["reader"] == reader]]
    caption = (
        "Recall of the known errors against precision, with 95% intervals. The top right is best, and each "
        "curve joins equal F1. A point that matches no known error lowers precision, though it may be true."
    )
    figure = numbered_points(tables, drawn, ranked, _RATES, _background, width)
    return Chart("errors-found", "errors_found", caption + omitted, figure)


def _background(axes: Axes) -> None:
    for f1 in (20, 40, 60, 80):
        precision = np.linspace(100 * f1 / (200 - f1), 100, 60)
        recall = f1 * precision / (2 * precision - f1)
        axes.plot(precision, recall, color="#8a8f98", linewidth=0.7, linestyle="--")
        axes.text(100, recall[-1] + 2, f"F1 {f1}", ha="right", va="bottom", size=7.5, color="#5b616b")
    axes.set(xlabel="Precision, %", ylabel="Known errors found, %")
