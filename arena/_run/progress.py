"""A run's progress and warnings on standard error: live bars in a terminal, a line now and then in a log."""

import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from arena._core.text import dollars, duration, visible
from arena._run.job import Task
from arena._run.task_runner import TaskCounters

_FIRST_LOG_SECONDS, _LOG_SECONDS = 2, 15
_RATE_SECONDS, _RATE_MARKS = 30, 20


class Speed:
    """Results a second, over the last half minute or the last 20 arrivals, whichever is longer."""

    def __init__(self) -> None:
        self._marks: deque[tuple[float, int]] = deque()  # when the count rose, and to what

    def rate(self, now: float, finished: int) -> float:
        """0 until it is known. The wait for the first result is left out: it may include a download."""
        marks = self._marks
        if finished and (not marks or finished > marks[-1][1]):
            # Results within one second share a mark, or a batch would inflate the rate.
            when = marks.pop()[0] if marks and now - marks[-1][0] < 1 else now
            marks.append((when, finished))
        while len(marks) > _RATE_MARKS and marks[1][0] <= now - _RATE_SECONDS:
            marks.popleft()
        if len(marks) < 2:
            return 0
        (began, before), (latest, _) = marks[0], marks[-1]
        return (finished - before) / max(latest - began, now - latest)


class Display:
    """`warn` may be called from any thread. Warnings are kept, whether or not they are shown."""

    def __init__(self, *, shown: bool, warnings: Iterable[str]) -> None:
        self.warnings = list(warnings)
        self._shown = shown
        self._printed = 0
        self._waiting = ""
        self._console = Console(stderr=True)
        self._live: Live | None = None
        self._next_line = time.monotonic() + _FIRST_LOG_SECONDS
        self._speeds: defaultdict[Task, Speed] = defaultdict(Speed)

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

    def update(self, counters: Sequence[TaskCounters], waiting: str = "") -> None:
        """`waiting` is a line on the batches that are open."""
        if not self._shown:
            return
        self._print_warnings()
        now = time.monotonic()
        due = [counter for counter in counters if counter.due]
        busy = [(counter, self._speeds[counter.task].rate(now, counter.finished)) for counter in due]
        if self._live:
            self._live.update(Group(_bars(busy), Text(waiting)) if waiting else _bars(busy), refresh=True)
        elif waiting:
            if waiting != self._waiting and (now >= self._next_line or not self._waiting):
                self._waiting, self._next_line = waiting, now + _LOG_SECONDS
                print(waiting, file=sys.stderr, flush=True)
        elif now >= self._next_line:
            for counter, rate in busy:
                if 0 < counter.finished < counter.due:
                    self._next_line = now + _LOG_SECONDS
                    figures = ", ".join(filter(None, _figures(counter, rate)))
                    print(f"{_name(counter)}: {figures}", file=sys.stderr)

    def _print_warnings(self) -> None:
        while self._shown and self._printed < len(self.warnings):
            print(visible(f"warning: {self.warnings[self._printed]}"), file=sys.stderr, flush=True)
            self._printed += 1


def _bars(busy: Sequence[tuple[TaskCounters, float]]) -> Table:
    table = Table.grid(padding=(0, 2))
    for counter, rate in busy:
        bar = ProgressBar(counter.due, counter.finished, width=16)
        table.add_row(Text(_name(counter)), bar, *map(Text, _figures(counter, rate)))
    return table


def _name(counter: TaskCounters) -> str:
    return visible(f"{counter.task.role} {counter.task.name}")


def _figures(counter: TaskCounters, rate: float) -> list[str]:
    left = counter.due - counter.finished
    time_left = f"{duration(left / rate)} left" if rate and left > 0 else ""
    return [
        f"{counter.finished:,}/{max(counter.due, counter.finished):,}",
        f"{counter.failed:,} failed" if counter.failed else "",
        "cost unknown" if counter.unpriced else dollars(counter.cost),
        f"{rate:.1f}/s" if rate >= 1 else f"{rate * 60:.0f}/min" if rate else "",
        time_left if counter.stopped is None else "stopped",
    ]
