"""What a person can ask of the voting site."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from arena._core.errors import ArenaError
from arena._core.markup import Render
from arena._store.crowd.people import Identity

#: "resume" is "show", except that it leaves alone someone who already has their code.
Verb = Literal["resume", "show", "start", "decline", "answer", "skip", "undo"]

SKIP_REASONS = ("expertise", "unclear", "broken", "upsetting", "other")
#: The answers that each kind of task has buttons for, in the page's order: each side's is under its text.
CHOICES = {"pairwise": ("a", "tie", "both_bad", "b"), "label": ("yes", "no")}


class InvalidAnswer(ArenaError):
    """The answer is not one that its task offers."""


@dataclass(frozen=True)
class Action:
    verb: Verb
    who: Identity
    task: str = ""
    answer: str = ""  # a winner, scores such as "6,3,4", "yes" or "no", or one of SKIP_REASONS
    comment: str = ""
    criteria: Mapping[str, str] = field(default_factory=dict)  # the answer to each, in the form of `answer`
    browser: str = ""  # a random key that the browser keeps
    # What only the page knows. A client that is no page leaves these out.
    wording: str | None = None  # of the criteria that it showed
    render: Render | None = None  # how it showed the texts
    seconds: float | None = None  # for how long the task was in view
