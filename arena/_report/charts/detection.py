"""Each critic's recall against its false alarms, with the line of chance."""

from matplotlib.axes import Axes

from arena._analysis.tables import Tables
from arena._report.charts.choosing import by_group
from arena._report.charts.drawing import Chart
from arena._report.charts.numbered import numbered_points

_RATES = ("false_alarm_rate", "false_alarm_low", "false_alarm_high"), ("recall", "recall_low", "recall_high")


def draw(tables: Tables, width: float) -> Chart | None:
    overall = tables.get("detection", overall=True)
    origin = overall["origin"].min()  # natural errors, if there are any
    overall, split = (table[table["origin"] == origin] for table in (overall, tables.get("detection")))
    measured = split.dropna(subset="informedness")
    if measured.empty:
        # A kind of error has no right answers of its own, and so no false alarms.
        groups, omitted = {"": overall.dropna(subset="informedness")}, ""
    else:
        groups, omitted = by_group(tables, measured)
    if not any(map(len, groups.values())):
        return None
    ranked = list(overall["critic"])
    figure = numbered_points(tables, groups, ranked, _RATES, _background, width)
    caption = (
        "Recall against false alarms, by the known truth, with 95% intervals. The top left is best. A critic "
        "on the dashed line does no better than chance; its height above the line is its informedness."
    )
    caption += " The errors were planted." * (origin == "planted")
    return Chart("detection", "detection", caption + omitted, figure)


def _background(axes: Axes) -> None:
    axes.plot([0, 100], [0, 100], color="#8a8f98", linewidth=1, linestyle="--")
    label = axes.text(12, 6, "chance", rotation=45, ha="center", va="center", size=8, color="#5b616b")
    label.set_transform_rotates_text(True)
    axes.set(xlabel="Right answers accused, %", ylabel="Wrong answers caught, %")
