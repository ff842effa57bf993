"""The one rule by which every conclusion is drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from arena._stats.intervals import ALPHA

Status = Literal["supported", "unsettled", "contested"]


@dataclass(frozen=True)
class Doubt:
    """What a check found against a claim."""

    #: A clause that can follow "but", with the figure that the check gave.
    cause: str
    #: A sentence on what would settle it.
    remedy: str

    def __str__(self) -> str:
        return f"But {self.cause}. {self.remedy}"


@dataclass(frozen=True)
class Claim:
    status: Status
    doubts: tuple[Doubt, ...] = ()

    @property
    def is_supported(self) -> bool:
        return self.status == "supported"

    @property
    def objections(self) -> str:
        """The doubts, to follow a clause that states the finding. Only the first has its remedy."""
        first, *others = self.doubts
        return f", but {first.cause}.{''.join(f' Also, {doubt.cause}.' for doubt in others)} {first.remedy}"


@dataclass(frozen=True)
class Gap:
    """The test of a difference between two critics in a figure that is no win rate, such as F1."""

    rater: str
    critic: str
    opponent: str
    #: With the 95% interval of this pair alone.
    difference: float
    low: float
    high: float
    #: Two-sided, with Holm's correction for `pairs` pairs.
    p_value: float
    pairs: int
    #: A clause with the two figures and what they rest on.
    finding: str
    #: Whether the figures are shares, so that the difference is in percentage points.
    in_points: bool = True

    @property
    def passes(self) -> bool:
        return bool(self.difference > 0 and self.p_value < ALPHA)


def all_of(claims: Sequence[Claim]) -> Claim:
    """A claim that needs each of these. It is contested if any is."""
    doubts = [doubt for claim in claims for doubt in claim.doubts]
    return decide(bool(doubts) or (bool(claims) and all(claim.is_supported for claim in claims)), doubts)


def decide(passes: bool, checks: Iterable[Doubt | None]) -> Claim:
    """Supported if the test passes and no check overturns it. `checks` is run only if the test passes."""
    if not passes:
        return Claim("unsettled")
    doubts = tuple(dict.fromkeys(filter(None, checks)))
    return Claim("contested" if doubts else "supported", doubts)
