"""What an address asks for. Every state of every page is in its address."""

from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from arena._analysis.browse.chosen import Length, Mark, Outcome, Truth
from arena._analysis.browse.errors import Finding
from arena._analysis.browse.items import Revised, Says
from arena._core.errors import ArenaError, UsageError
from arena._core.text import storable
from arena._web.results.messages import view_of


class NotFound(ArenaError):
    """The address names something that the study does not have."""


class Query(BaseModel):
    model_config = ConfigDict(frozen=True)

    view: str
    item: str | None = None
    #: The page of the list of items, and of any other list.
    items: int | None = Field(None, ge=0, le=10**9)
    page: int | None = Field(None, ge=1, le=10**9)
    criterion: str | None = None
    rater: str | None = None
    critic: str | None = None
    opponent: str | None = None
    outcome: Outcome | None = None
    category: str | None = None
    truth: Truth | None = None
    length: Length | None = None
    other: str | None = None
    only: tuple[Mark, ...] = ()
    says: Says | None = None
    revised: Revised | None = None
    reviser: str | None = None
    probe: str | None = None
    reader: str | None = None
    origin: Literal["natural", "planted"] | None = None
    finding: Finding | None = None
    #: What a yes-or-no rater graded, and the label that people gave it.
    target: Literal["critique", "answer"] | None = None
    label: Literal["pass", "fail"] | None = None
    find: str = ""
    #: Lists the rounds of the live arena, in place of the study's own items.
    source: Literal["play"] | None = None
    #: The comparison that is open: its item and its two critics. Unlike a position, they outlast new votes.
    at: str | None = None
    a: str | None = None
    b: str | None = None

    @classmethod
    def read(cls, query: str) -> Self:
        given = [(name, storable(value)) for name, value in parse_qsl(query, keep_blank_values=True)]
        values: dict[str, Any] = {name: value for name, value in given if value}
        values["only"] = list(dict.fromkeys(value for name, value in given if name == "only" and value))
        values["find"] = values.get("find", "").strip()
        try:
            return cls.model_validate({**values, "view": view_of(dict(given))})
        except ValidationError as error:
            fault = error.errors()[0]
            why = "Give a page's number" if fault["loc"][0] in ("items", "page") else fault["msg"]
            raise UsageError(
                f'In this address, {fault["loc"][0]} cannot be "{fault["input"]}". {why}.'
            ) from None

    def link(self, **changes: Any) -> str:
        """This address, with some changes."""
        return address(**self.model_dump() | changes)


def address(view: str, **parameters: Any) -> str:
    """A link that is only a query, and so holds under any path prefix."""
    if view == "items":
        parameters["items"] = parameters.get("items") or 1
    named = {} if view in ("overview", "item", "items") else {"view": view}
    return "?" + urlencode(named | {name: value for name, value in parameters.items() if value}, doseq=True)
