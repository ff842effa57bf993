"""What each rater made of one comparison."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arena._analysis.browse.catalog import Record
from arena._analysis.browse.chosen import RESULTS, Outcome
from arena._analysis.browse.index import looked_up
from arena._analysis.browse.items import Details
from arena._core.records import HUMANS
from arena._web.results.snapshots import Question
from arena._web.results.visit import Visit


class Place(NamedTuple):
    item_id: str
    critic: str
    opponent: str


@dataclass(frozen=True)
class Opinion:
    rater: str
    #: For the critic. None if no verdict counts.
    result: Outcome | None
    outcome: float
    flipped: bool
    disputed: bool
    #: The rater's own rows. Those of `humans` are each person's.
    verdicts: list[Record]
    scores: list[Record]

    @property
    def has_reason(self) -> bool:
        return any(row["reason"] for row in (*self.verdicts, *self.scores))


def opinions(visit: Visit, found: Details, place: Place, first: str) -> list[Opinion]:
    """Of each rater who was asked, with `first` first, and then the one that it is set against."""
    question, index, key = visit.question, visit.index, visit.index.key_for(*place)
    verdicts, scores = (
        [row for row in rows if row["criterion"] == index.criterion]
        for rows in (found.verdicts, found.scores)
    )
    verdicts.sort(key=lambda row: (row["rater"], row["critic_a"] != place.critic))
    speakers = [_speaker(row, first) for row in (*verdicts, *scores)]
    shown = []
    for rater in dict.fromkeys([first, visit.query.other or first, *question.raters, *speakers]):
        result, outcome = _result(question, rater, place)
        if result or rater in speakers:
            is_judge = rater in index.judges
            flipped = is_judge and bool(index.flipped(rater, key)[0])
            disputed = is_judge and bool(index.disputed(rater, key)[0])
            own = ([row for row in rows if _speaker(row, first) == rater] for rows in (verdicts, scores))
            shown.append(Opinion(rater, result, outcome, flipped, disputed, *own))
    return shown


def other_questions(visit: Visit, place: Place, rater: str) -> dict[str, Outcome]:
    """The rater's result on each criterion that it was asked about."""
    found = {label: _result(each, rater, place)[0] for label, each in visit.snapshot.questions.items()}
    return {label: result for label, result in found.items() if result and label != visit.question.label}


def _speaker(row: Record, alone: str) -> str:
    return HUMANS if row["kind"] == "human" and row["rater"] != alone else row["rater"]


def _result(question: Question, rater: str, place: Place) -> tuple[Outcome | None, float]:
    index = question.index
    rated, key = index.rated(rater), index.key_for(*place)
    label, outcome = (
        float(looked_up(key, rated.key, own, np.nan)[0]) for own in (rated.label, rated.outcome)
    )
    if index.critic_code(place.critic) > index.critic_code(place.opponent):
        label, outcome = 1 - label, 1 - outcome
    return RESULTS.get(label), outcome
