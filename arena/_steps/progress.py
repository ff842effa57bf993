"""A run's progress and warnings on standard error: live bars in a terminal, a line now and then in a log."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from arena._steps.job import Task
from arena._steps.meter import Meter
from arena._steps.pace import Pace
from arena._text import dollars, duration, visible

_FIRST_LOG_SECONDS, _LOG_SECONDS = 2, 15


class Display:
    """`warn` may be called from any thread. Warnings are kept, whether or not they are shown."""

    def __init__(self, *, shown: bool, warnings: Iterable[str]) -> None:
        self.warnings = list(warnings)
        self._shown = shown
        self._printed = 0
        self._console = Console(stderr=True)
        self._live: Live | None = None
        self._next_line = time.monotonic() + _FIRST_LOG_SECONDS
        self._paces: defaultdict[Task, Pace] = defaultdict(Pace)

    def __enter__(self) -> Self:
        self._print_warnings()
        if self._shown and self._console.is_interactive and not self._console.is_jupyter:
            self._live = Live(
                console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
            )
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()
        self._print_warnings()

    def warn(self, sentence: str) -> None:
        self.warnings.append(sentence)

    def update(self, meters: Sequence[Meter]) -> None:
        if not self._shown:
            return
        self._print_warnings()
        now = time.monotonic()
        busy = [(meter, self._paces[meter.task].rate(now, meter.finished)) for meter in meters if meter.due]
        if self._live:
            self._live.update(_bars(busy), refresh=True)
        elif now >= self._next_line:
            for meter, rate in busy:
                if 0 < meter.finished < meter.due:
                    self._next_line = now + _LOG_SECONDS
                    figures = ", ".join(filter(None, _figures(meter, rate)))
                    print(f"{_name(meter)}: {figures}", file=sys.stderr)

    def _print_warnings(self) -> None:
        while self._shown and self._printed < len(self.warnings):
            print(visible(f"warning: {self.warnings[self._printed]}"), file=sys.stderr, flush=True)
            self._printed += 1


def _bars(busy: Sequence[tuple[Meter, float]]) -> Table:
    table = Table.grid(padding=(0, 2))
    for meter, rate in busy:
        bar = ProgressBar(meter.due, meter.finished, width=16)
        table.add_row(Text(_name(meter)), bar, *map(Text, _figures(meter, rate)))
    return table


def _name(meter: Meter) -> str:
    return visible(f"{meter.task.role} {meter.task.name}")


def _figures(meter: Meter, rate: float) -> list[str]:
    left = meter.due - meter.finished
    return [
        f"{meter.finished:,}/{max(meter.due, meter.finished):,}",
        f"{meter.failed:,} failed" if meter.failed else "",
        "cost unknown" if meter.unpriced else dollars(meter.cost),
        f"{rate:.1f}/s" if rate >= 1 else f"{rate * 60:.0f}/min" if rate else "",
        "stopped"
        if meter.stopped is not None
        else f"{duration(left / rate)} left"
        if rate and left > 0
        else "",
    ]
