"""What a run, a dry run and `status` give back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from arena._models.call import Endpoint
from arena._run.job import Task
from arena._run.plan import JobCounts

if TYPE_CHECKING:
    import pandas as pd

_COUNTS = ["done", "failed", "left", "skipped", "calls", "prompt_tokens", "completion_tokens"]
_COLUMNS = {
    "role": "str",
    "name": "str",
    "model": "str",
    **dict.fromkeys(_COUNTS, "int64"),
    "cost": "float64",
}


@dataclass(frozen=True)
class Work:
    rows: Sequence[dict[str, Any]]

    @property
    def work(self) -> "pd.DataFrame":
        """One row for each answerer, critic, judge and scorer. `cost` is NaN where a price is unknown."""
        import pandas as pd

        return pd.DataFrame(list(self.rows), columns=list(_COLUMNS)).astype(_COLUMNS)

    @property
    def calls(self) -> int:
        return sum(row["calls"] for row in self.rows)

    @property
    def cost(self) -> float | None:
        """In dollars. None if any price is unknown."""
        costs = [row["cost"] for row in self.rows]
        return None if None in costs else float(sum(costs))


@dataclass(frozen=True)
class RunResult(Work):
    """`done`, `failed` and `left` are the study's. Calls, tokens and cost are this run's, or its estimate."""

    dry_run: bool
    #: Whether all the work that was asked for is now stored. With a limit, that of the items taken.
    complete: bool
    warnings: tuple[str, ...]
    #: For a dry run, the least and the most that the models with a known price should cost.
    cost_range: tuple[float, float] | None = None
    #: With `until`: whether the claim or its opposite is supported, and what was found and saved.
    settled: bool = False
    finding: str = ""


def work_row(task: Task, counts: JobCounts, endpoint: Endpoint | None = None) -> dict[str, Any]:
    """A task's row, with nothing spent."""
    models = [endpoint] if endpoint else task.endpoints
    who = {"role": task.role, "name": task.name, "model": ", ".join(each.model for each in models)}
    return {**dict.fromkeys(_COLUMNS, 0), **who, **counts.states}
