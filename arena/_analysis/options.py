"""The choices that an analysis takes. Each is a flag of `arena report` and a keyword in Python."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from arena._core.errors import UsageError, did_you_mean

Method = Literal["bt", "elo"]
Swap = Literal["mean", "strict"]
PanelMethod = Literal["auto", "majority", "weighted", "ising", "ising-class", "none"]
Crowd = Literal["sample", "fixed"]

#: The values of each option that names a choice.
CHOICES = {
    "method": get_args(Method),
    "swap": get_args(Swap),
    "panel": get_args(PanelMethod),
    "crowd": get_args(Crowd),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    method: Method = "bt"
    swap: Swap = "mean"
    #: Resamples of the items behind each interval. 0 gives the analytic intervals.
    bootstrap: int = 0
    seed: int = 0
    style_control: bool = False
    #: A column of the items, a scorer of answers, or "criterion".
    by: str | None = None
    focus: str | None = None
    #: The critic whose rating is fixed at 1000. With none, the mean rating is.
    anchor: str | None = None
    panel: PanelMethod = "auto"
    #: The alternative annotator test's allowance, false-discovery rate and least shared comparisons.
    epsilon: float = 0.1
    fdr: float = 0.05
    min_shared: int = 30
    #: Whether people's intervals cover the choice of people too. None is "sample" from two people up.
    crowd: Crowd | None = None
    #: Whether intervals stay valid however often one looks.
    anytime: bool = False
    #: The share of the items that is held out from tuning a judge.
    holdout: float = 0.0
    #: The part of the data to analyse. Empty is all of it.
    only_critics: list[str] = field(default_factory=list)
    only_raters: list[str] = field(default_factory=list)
    #: For each column, the values that an item may have in it.
    where: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value not in choices and (name, value) != ("crowd", None):
                raise UsageError(f'{name} cannot be "{value}". {did_you_mean(str(value), choices)}')
        for names, convert in (
            ("bootstrap seed min_shared", _whole_number),
            ("epsilon fdr holdout", _number),
            ("style_control anytime", _flag),
            ("by focus anchor", _optional_text),
            ("only_critics only_raters", _names),
            ("where", _conditions),
        ):
            for name in names.split():
                object.__setattr__(self, name, convert(name, getattr(self, name)))
        for holds, rule in (
            (self.bootstrap == 0 or self.bootstrap >= 100, "bootstrap needs at least 100 resamples"),
            (self.seed >= 0, "seed cannot be negative"),
            (0 <= self.epsilon < 1, "epsilon must be at least 0 and below 1"),
            (0 < self.fdr < 1, "fdr must be between 0 and 1"),
            (self.min_shared >= 2, "min-shared must be at least 2"),
            (0 <= self.holdout < 1, "holdout must be a share of the items, such as 0.5"),
            (self.method == "bt" or not self.style_control, "style control needs the bt method"),
            (self.method == "bt" or not self.bootstrap, "bootstrap needs the bt method"),
        ):
            if not holds:
                raise UsageError(f"Bad option: {rule}.")


def _wrong_type(name: str, value: object, wanted: str) -> UsageError:
    return UsageError(f"{name} cannot be {value!r}. Give {wanted}.")


def _whole_number(name: str, value: object) -> int:
    if not isinstance(value, numbers.Integral):
        raise _wrong_type(name, value, "a value of type int")
    return int(value)


def _number(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise _wrong_type(name, value, "a value of type float")
    return float(value)


def _flag(name: str, value: object) -> bool:
    if type(value).__name__ != "bool":  # numpy's has that name too
        raise _wrong_type(name, value, "a value of type bool")
    return bool(value)


def _optional_text(name: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise _wrong_type(name, value, "a value of type str")
    return value


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _names(name: str, value: object) -> list[str]:
    names = [name.strip() for name in value.split(",")] if isinstance(value, str) else _listed(value)
    if not all(isinstance(each, str) and each.strip() for each in names):
        raise _wrong_type(name, value, "a list of names")
    return [str(each) for each in names]


def _conditions(name: str, value: object) -> dict[str, list[str]]:
    """From a mapping of columns to one value or several, or from texts such as "source=gsm8k"."""
    conditions: dict[str, list[str]] = {}
    if isinstance(value, Mapping):
        for column, values in value.items():
            conditions[str(column)] = [str(each) for each in _listed(values)] or [""]
        return conditions
    for text in _listed(value):
        if not isinstance(text, str) or "=" not in text:
            raise _wrong_type(name, text, "COLUMN=VALUE, such as category=math")
        column, _, wanted = text.partition("=")
        conditions.setdefault(column.strip(), []).append(wanted.strip())
    return conditions
