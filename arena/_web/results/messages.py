"""What the server and the process that makes the pages say to each other. It loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass

#: The views that only look things up. They have a lane of their own, so that no analysis holds them up.
_QUICK = ("explore", "items", "item", "twins", "errors")


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    media_type: str = "text/html"
    #: The name under which a browser is to save it, if it is not to be shown.
    file_name: str | None = None


def view_of(parameters: Mapping[str, str]) -> str:
    """The pages of one item and of all items need no `view`: their own parameter names them."""
    if parameters.get("view"):
        return parameters["view"]
    if "item" in parameters:
        return "item"
    return "items" if "items" in parameters or "find" in parameters else "overview"


def is_quick(view: str) -> bool:
    return view in _QUICK
