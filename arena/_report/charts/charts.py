"""Every chart. To add one, write a function that returns a `Chart` or None, and list it here."""

import numbers

from arena._analysis.tables import Tables
from arena._core.errors import ArenaError, UsageError, did_you_mean
from arena._core.text import listed
from arena._report.charts import (
    detection,
    errors_found,
    judges_and_people,
    ratings,
    shared_errors,
    win_rates,
    win_tie_loss,
)
from arena._report.charts.drawing import WIDE, Chart, styled
from arena._report.leaderboards import leaderboards

#: Each chart's function, and the table that it reads.
CHARTS = {
    "ratings": (ratings.draw, "leaderboard"),
    "win-tie-loss": (win_tie_loss.draw, "head_to_head"),
    "win-rates": (win_rates.draw, "head_to_head"),
    "criteria": (ratings.draw_criteria, "criteria"),
    "errors-found": (errors_found.draw, "errors_found"),
    "detection": (detection.draw, "detection"),
    "judges-and-people": (judges_and_people.draw, "leaderboard"),
    "shared-errors": (shared_errors.draw, "error_correlation"),
}


def chart(tables: Tables, name: str, width: float = WIDE) -> Chart | None:
    """None if the data do not allow it. `width` is in inches."""
    draw, table = CHARTS[name]
    # Computed first, since drawing holds a lock.
    tables.get(table)
    leaderboards(tables)
    with styled():
        return draw(tables, width)


def named_chart(tables: Tables, name: str, width: float) -> Chart:
    """For a user's own call, with errors that say what there is."""
    key = name.replace("_", "-")
    if key not in CHARTS:
        raise UsageError(f'There is no figure "{name}". {did_you_mean(name, CHARTS)}')
    if not isinstance(width, numbers.Real) or not 2.5 <= width <= 30:
        raise UsageError(f"width cannot be {width!r}. Give inches, from 2.5 to 30.")
    found = chart(tables, key, width)
    if found is None:
        possible = listed([each.name for each in charts(tables)], len(CHARTS)) or "no figure"
        raise ArenaError(f'There is nothing to draw in "{name}". These data allow {possible}.')
    return found


def charts(tables: Tables, width: float = WIDE) -> list[Chart]:
    """Every chart that the data allow."""
    drawn = [chart(tables, name, width) for name in CHARTS]
    return [each for each in drawn if each]
