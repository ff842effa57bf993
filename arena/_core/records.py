"""The tables of observations, as the store, the files and the analysis all know them.

- A row whose `status` is not "ok" is a failure. It has no value: no critique, winner or score.
- Flags are 0 or 1, times are seconds since 1970, and JSON is text, so that every type means the
  same in SQLite, PostgreSQL and DuckDB.
- A column named in `Table.participants` holds an integer id in the store and a name elsewhere.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, Literal

from arena._core.text import counted

Role = Literal["critic", "rater", "answerer", "reader", "reviser", "planter", "criterion"]
Kind = Literal["judge", "human", "scorer"]
Winner = Literal["a", "b", "tie", "both_bad"]
Status = Literal[
    "ok",
    "error",  # the call or the function failed
    "empty",  # the reply had no text
    "cut_off",  # the reply hit its token cap before the verdict
    "unreadable",  # the reply names no verdict, or more than one
    "refused",  # a content filter stopped the reply
    "too_long",  # the prompt does not fit the model
    "skipped",  # a scorer's input is missing
    "not_wrong",  # the planter's twin is unchanged, or is still right
    "invalid",  # imported as a failure, cause unknown
]
Ordering = Literal[
    "paired",  # the other order is due, and the comparison waits for it
    "shown",  # critic_a was shown first; another order is optional
    "unknown",  # the source does not say which was shown first
    "shuffled",  # the order shown was random, and is not recorded
]

HUMANS: Final = "humans"
PANEL: Final = "panel"
CALIBRATED: Final = "calibrated"
POOLS: Final = (HUMANS, PANEL, CALIBRATED)

#: The rater that is derived from known truth. Unlike a pool's name, a user's own rater may have it.
TRUTH: Final = "truth"

#: The critic of the revisions that were made with no critique: the control.
NO_CRITIQUE: Final = "no-critique"

#: The reader of imported judgements, and the reviser of imported revisions.
IMPORTED: Final = "imported"

#: The form of an imported person's name as files are read: a plain hash. No study or report shows one.
PLAIN_PSEUDONYM: Final = "person-[0-9a-f]{12}"

#: The `criterion` of the overall question.
OVERALL: Final = ""

#: The key columns that a row may leave out.
KEY_DEFAULTS: Final[Mapping[str, object]] = {"repeat": 0, "criterion": OVERALL, "entry": 0}

#: Stands for the model behind an answer when the item names none.
UNNAMED_ANSWERER: Final = "answer"

#: SQL for what a good verdict is worth to the text shown first.
WORTH: Final = "coalesce(p_a, CASE winner WHEN 'a' THEN 1 WHEN 'b' THEN 0 ELSE 0.5 END)"

#: SQL for the one critique of each critic and item that raters are shown.
SHOWN_CRITIQUES: Final = """
    SELECT item_id, critic, arg_min(critique, coalesce(repeat, 0)) AS critique
    FROM critiques WHERE status = 'ok' GROUP BY item_id, critic"""

TEXT: Final = "TEXT"
INTEGER: Final = "BIGINT"
REAL: Final = "DOUBLE PRECISION"


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    columns: Mapping[str, str]
    participants: Mapping[str, Role] = field(default_factory=dict)
    #: The columns that hold what a row says. A failure has none of them.
    values: tuple[str, ...] = ()
    #: SQL for the rows that each stand for one call, or one answer by a person. Count work by these.
    one_per_call: str = "true"

    @property
    def owner(self) -> str:
        """The column of the participant whose work a row is: its rater, or else its author."""
        return list(self.participants)[-1]


#: How a row came to be. Tokens, cost and attempts add up over the retries of one row. A cost of
#: NULL beside spent tokens is an unknown price. For a person, `seconds` is the time taken.
_ORIGIN: Final = {
    "status": TEXT,
    "error": TEXT,
    "reply": TEXT,
    "sent": TEXT,  # JSON: the settings that really went to the model
    "prompt_tokens": INTEGER,
    "completion_tokens": INTEGER,
    "cost": REAL,
    "attempts": INTEGER,
    "seconds": REAL,
    "created_at": REAL,
}

#: For a person's task: its chance in the draw that gave it, and how many tasks that draw was among.
_DRAW: Final = {"draw_probability": REAL, "draw_pool": INTEGER}

ITEMS: Final = Table(
    "items",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "ordinal": INTEGER,  # the order of arrival
        "question": TEXT,  # NULL where a file of verdicts gave only a category
        "answer": TEXT,
        "category": TEXT,
        "context": TEXT,
        "reference_answer": TEXT,
        "reference_critique": TEXT,
        "answer_model": TEXT,
        # A JSON object of the other columns. Where an item has several references, the column above
        # holds the first, and `reference_answers` or `reference_critiques` here holds them all.
        "metadata": TEXT,
        "answer_correct": INTEGER,  # whether the answer is right; NULL if that is unknown
        # Items that share it are one piece of evidence. Where it is NULL, the item's id stands for it.
        "cluster_id": TEXT,
        "steps": TEXT,  # JSON: the answer as a list of texts
        "error_step": INTEGER,  # the first wrong step, counted from 1
        "planted_from": TEXT,  # for a twin with a planted error, the id of its original
    },
)

#: The known errors of answers. Here `error` is the description of one, and no failure's message.
ERRORS: Final = Table(
    "errors",
    key=("item_id", "error_id"),
    columns={"item_id": TEXT, "error_id": TEXT, "error": TEXT, "severity": TEXT},
    values=("error", "severity"),
)

#: The planter's calls, by the original's id. A good one made the item `twin_id` and its known error.
PLANTINGS: Final = Table(
    "plantings",
    key=("item_id", "planter", "repeat"),
    columns={"item_id": TEXT, "planter": TEXT, "repeat": INTEGER, "twin_id": TEXT, **_ORIGIN},
    participants={"planter": "planter"},
)

#: The calls that answered items which came with a question alone. The answer itself is in `items`.
ANSWERS: Final = Table(
    "answers",
    key=("item_id", "answerer", "repeat"),
    columns={"item_id": TEXT, "answerer": TEXT, "repeat": INTEGER, "truncated": INTEGER, **_ORIGIN},
    participants={"answerer": "answerer"},
)

CRITIQUES: Final = Table(
    "critiques",
    key=("item_id", "critic", "repeat"),
    columns={
        "item_id": TEXT,
        "critic": TEXT,
        "repeat": INTEGER,
        "critique": TEXT,
        "truncated": INTEGER,
        **_ORIGIN,
    },
    participants={"critic": "critic"},
    values=("critique",),
)

VERDICTS: Final = Table(
    "verdicts",
    key=("item_id", "critic_a", "critic_b", "rater", "criterion", "repeat"),
    columns={
        "item_id": TEXT,
        "critic_a": TEXT,
        "critic_b": TEXT,
        "rater": TEXT,
        "repeat": INTEGER,
        "winner": TEXT,
        "p_a": REAL,  # what the verdict is worth to critic_a, where the rater gave a probability
        "reason": TEXT,  # a judge's reasoning or a person's comment
        "ordering": TEXT,
        **_DRAW,
        **_ORIGIN,
        "criterion": TEXT,  # what was asked
    },
    participants={"critic_a": "critic", "critic_b": "critic", "rater": "rater"},
    values=("winner", "p_a"),
)

_SCORE: Final = {
    "rater": TEXT,
    "repeat": INTEGER,
    "score": REAL,
    "higher_is_better": INTEGER,
    "reason": TEXT,
    "details": TEXT,  # JSON: the parts of the score, such as precision and recall
    **_DRAW,
    **_ORIGIN,
}

#: Scores of critiques.
SCORES: Final = Table(
    "scores",
    key=("item_id", "critic", "rater", "criterion", "repeat"),
    columns={"item_id": TEXT, "critic": TEXT, **_SCORE, "criterion": TEXT},
    participants={"critic": "critic", "rater": "rater"},
    values=("score",),
)

#: Scores of answers. They never become comparisons of critics.
ANSWER_SCORES: Final = Table(
    "answer_scores",
    key=("item_id", "answerer", "rater", "repeat"),
    columns={"item_id": TEXT, "answerer": TEXT, **_SCORE},
    participants={"answerer": "answerer", "rater": "rater"},
    values=("score",),
)

#: Whether each critique says that the answer is wrong.
JUDGEMENTS: Final = Table(
    "judgements",
    key=("item_id", "critic", "reader", "repeat"),
    columns={
        "item_id": TEXT,
        "critic": TEXT,
        "reader": TEXT,  # the `finds_error` scorer that read the critique, or `IMPORTED`
        "repeat": INTEGER,
        "finds_error": INTEGER,
        "probability": REAL,  # that it does, where the reader gave one
        **_ORIGIN,
        "found_step": INTEGER,  # the step that the critique names, counted from 1
    },
    participants={"critic": "critic", "reader": "reader"},
    values=("finds_error", "found_step"),
)

#: The same question, as people answered it. Their labels check and correct the readers.
HUMAN_JUDGEMENTS: Final = Table(
    "human_judgements",
    key=("item_id", "critic", "rater", "repeat"),
    columns={
        "item_id": TEXT,
        "critic": TEXT,
        "rater": TEXT,
        "repeat": INTEGER,
        "finds_error": INTEGER,
        "found_step": INTEGER,
        "reason": TEXT,
        **_DRAW,
        **_ORIGIN,
    },
    participants={"critic": "critic", "rater": "rater"},
    values=("finds_error", "found_step"),
)

#: The points that critiques make. One reading of a critique has a row for each point and each known error
#: that it matches. A reading that found no point has one good row with no `point`, and a failed reading has
#: one row with its status. The reply and the cost are on entry 0, which every reading has.
POINTS: Final = Table(
    "points",
    key=("item_id", "critic", "reader", "repeat", "entry"),
    columns={
        "item_id": TEXT,
        "critic": TEXT,
        "reader": TEXT,  # the `errors_found` scorer that read the critique, or `IMPORTED`
        "repeat": INTEGER,
        "entry": INTEGER,  # numbers the rows of one reading, from 0
        "point_number": INTEGER,  # from 1. The rows of a point that matches several errors share it
        "point": TEXT,
        "error_id": TEXT,  # NULL for a point that matches none
        **_ORIGIN,
    },
    participants={"critic": "critic", "reader": "reader"},
    values=("point", "error_id"),
    one_per_call="entry = 0",
)

#: Answers rewritten after a critique, or after none. A good row has the text, its correctness, or both.
REVISIONS: Final = Table(
    "revisions",
    key=("item_id", "critic", "reviser", "repeat"),
    columns={
        "item_id": TEXT,
        "critic": TEXT,
        "reviser": TEXT,
        "repeat": INTEGER,
        "revision": TEXT,
        "revision_correct": INTEGER,  # as imported; a scorer's grade is in `revision_scores`
        "truncated": INTEGER,
        **_ORIGIN,
    },
    participants={"critic": "critic", "reviser": "reviser"},
    values=("revision", "revision_correct"),
)

#: The truth scorer's grades of revisions. That scorer is the rater whose settings have `"truth": true`.
REVISION_SCORES: Final = Table(
    "revision_scores",
    key=("item_id", "critic", "reviser", "rater", "repeat"),
    columns={"item_id": TEXT, "critic": TEXT, "reviser": TEXT, **_SCORE},
    participants={"critic": "critic", "reviser": "reviser", "rater": "rater"},
    values=("score",),
)

#: A judge's verdicts in an audit, between a control text and its twin. They enter no leaderboard.
PROBES: Final = Table(
    "probes",
    key=("item_id", "critic", "rater", "probe", "twin_side", "repeat"),
    columns={
        "item_id": TEXT,
        "critic": TEXT,  # whose critique both texts were made from
        "rater": TEXT,
        "probe": TEXT,
        "twin_side": TEXT,  # "a" or "b"
        "repeat": INTEGER,
        "control": TEXT,
        "twin": TEXT,
        "winner": TEXT,
        "p_a": REAL,
        **_ORIGIN,
    },
    participants={"critic": "critic", "rater": "rater"},
    values=("winner", "p_a"),
)

#: People's answers to attention checks and known-answer pairs. They are not votes.
CHECKS: Final = Table(
    "checks",
    key=("rater", "check_id"),
    columns={
        "rater": TEXT,
        "check_id": TEXT,
        "check_kind": TEXT,  # "attention" or "known_answer"
        "passed": INTEGER,
        "seconds": REAL,
        "created_at": REAL,
    },
    participants={"rater": "rater"},
)

#: Everyone named in the other tables. Outside the store, `name` is the name that those tables use:
#: see `shown_name`.
PARTICIPANTS: Final = Table(
    "participants",
    key=("role", "name", "version"),
    columns={
        "role": TEXT,
        "name": TEXT,
        "version": TEXT,  # the fingerprint of its settings; "" if it came with none
        "kind": TEXT,  # for raters only
        "settings": TEXT,  # JSON
        "excluded": INTEGER,  # a person whose votes the analysis leaves out
    },
)

TABLES: Final = (
    PARTICIPANTS,
    ITEMS,
    ERRORS,
    ANSWERS,
    PLANTINGS,
    CRITIQUES,
    VERDICTS,
    SCORES,
    ANSWER_SCORES,
    JUDGEMENTS,
    HUMAN_JUDGEMENTS,
    POINTS,
    REVISIONS,
    REVISION_SCORES,
    PROBES,
    CHECKS,
)


def counted_rows(table: str, count: int) -> str:
    """Such as "1 verdict" or "20 answer scores"."""
    return counted(count, table.removesuffix("s").replace("_", " "))


def fingerprint(settings: Mapping[str, object]) -> str:
    """The version of a critic, judge or scorer with these settings."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:10]


def shown_name(name: str, version: str, *, current: bool) -> str:
    """The version in use has the plain name. An earlier one is `name@version`, and never pools with it."""
    return name if current else f"{name}@{version or 'imported'}"


def plain_name(shown: str, version: str) -> str:
    """The inverse of `shown_name`."""
    return shown.removesuffix(shown_name("", version, current=False))
