"""What a scorer is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from arena._models.call import Ask, Call


@dataclass(frozen=True)
class Sample:
    """One text to score. Users' functions receive this, so its attributes are public."""

    input: str | None  # the item's question
    context: str | None
    output: str  # the critique, or the answer
    references: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)  # every column of the item

    @property
    def reference(self) -> str | None:
        return self.references[0] if self.references else None


@dataclass(frozen=True)
class Score:
    value: float | None  # None after a failure
    reason: str | None = None
    #: Other figures from the same paid call, which the report shows beside the score.
    parts: Mapping[str, float] = field(default_factory=dict)
    cost: float | None = 0.0  # dollars; None if the price is unknown
    error: str | None = None


@dataclass(frozen=True)
class Metric:
    #: What `Sample` must have: "input", "output", "context", "reference", or keys of its metadata.
    needs: Sequence[str]
    #: It raises `CallError` where a sample gets no number, or gives the parts with no value and a reason.
    score: Callable[[Sample, Ask], Awaitable[Score]]
    #: The calls that `score` is expected to make.
    calls: Callable[[Sample], Sequence[Call]] = lambda sample: ()

    def lacking(self, sample: Sample) -> list[str]:
        inputs = {**sample.metadata, **vars(sample), "reference": sample.reference}
        return [name for name in self.needs if inputs.get(name) is None or not str(inputs[name]).strip()]


def f_measures(precision: float, recall: float) -> dict[str, float]:
    """By the names that `measure` takes."""
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"f1": f1, "precision": precision, "recall": recall}
