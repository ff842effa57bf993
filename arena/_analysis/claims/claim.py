"""The one rule by which every conclusion is drawn."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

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


def decide(passes: bool, checks: Iterable[Doubt | None]) -> Claim:
    """Supported if the test passes and no check overturns it. `checks` is run only if the test passes."""
    if not passes:
        return Claim("unsettled")
    doubts = tuple(dict.fromkeys(filter(None, checks)))
    return Claim("contested" if doubts else "supported", doubts)
