"""The scores of single texts as arrays: one sheet for critiques, and one for answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._analysis.judges.modes import SCORING_MODES
from arena._analysis.rater_settings import COUNTED_SCORE, PICKS_NOTHING, rater_settings
from arena._analysis.remarks import Level
from arena._analysis.scores.pooling import why_not_pooled
from arena._core.records import PANEL
from arena._stats.arrays import FloatArray, IntArray, ratio
from arena._stats.calibration.means import Bounds
from arena._stats.crowd import Crowd

#: For each target: its rows, and its authors' codes.
TARGETS = {
    "critique": ("scores", "critic_codes"),
    "answer": (
        # A skipped answer's row is dropped if the item was scored later, under its model's name.
        "(SELECT * RENAME (answerer AS critic) FROM answer_scores "
        "QUALIFY status <> 'skipped' OR bool_and(status = 'skipped') OVER (PARTITION BY rater, item_id))",
        "(SELECT name AS critic, row_number() OVER (ORDER BY name) - 1 AS code "
        "FROM participants WHERE role = 'answerer')",
    ),
}
#: Other metrics give shares, even where all happen to be 0 or 1. choice_logprob grades its own pick.
_YES_OR_NO_METRICS = (None, "accuracy", "aspect", "choice", "exact_match", "valid_json")
_PARTS = "try(details::JSON -> 'parts')"
_SKIPPED, _UNREAD, _LOWER_IS_BETTER = 1, 2, 4


@dataclass(frozen=True)
class Marks:
    """One rater's scores, with its repeats averaged. NaN is a text that it failed on or skipped."""

    #: Rows of the sheet, in order.
    text: IntArray
    score: FloatArray
    is_yes_or_no: bool = False
    higher_is_better: bool = True
    #: The texts that lacked an input, and those that pick none of a question's options.
    skipped: IntArray | None = None
    unread: IntArray | None = None

    @cached_property
    def given(self) -> "Marks":
        has = ~np.isnan(self.score)
        return self if has.all() else replace(self, text=self.text[has], score=self.score[has])

    @property
    def failed(self) -> IntArray:
        return np.setdiff1d(self.text[np.isnan(self.score)], [] if self.skipped is None else self.skipped)


@dataclass(frozen=True)
class Pool:
    """People's mean score of each text, and the single scores behind it."""

    marks: Marks
    crowd: Crowd
    #: What `crowd.person` indexes.
    names: list[str]


@dataclass(frozen=True)
class Sheet:
    """A row for each text that anyone was asked to score, by item and then by author."""

    target: str
    #: The critics, or the models that answered.
    authors: list[str]
    item: IntArray
    author: IntArray
    cluster: IntArray
    #: Judges and scorers; people; and the parts of scores, such as the rater `name/precision`.
    models: dict[str, Marks]
    people: dict[str, Marks]
    parts: dict[str, Marks]
    #: None if there are no people, or if their scales differ.
    humans: Pool | None = None

    @property
    def key(self) -> IntArray:
        return self.item * len(self.authors) + self.author

    def spread(self, marks: Marks | None) -> FloatArray:
        """A score for every row, with NaN for none."""
        scores = np.full(len(self.item), np.nan)
        if marks is not None:
            scores[marks.text] = marks.score
        return scores

    @cached_property
    def yes_or_no_labels(self) -> Marks | None:
        found = pool({name: marks for name, marks in self.people.items() if marks.is_yes_or_no})
        return found.marks if found else None


def pool(people: Mapping[str, Marks]) -> Pool | None:
    given = {name: marks.given for name, marks in people.items() if len(marks.given.text)}
    if not given:
        return None
    each = list(given.values())
    text, row = np.unique(np.concatenate([marks.text for marks in each]), return_inverse=True)
    person = np.repeat(np.arange(len(each)), [len(marks.text) for marks in each])
    value = np.concatenate([marks.score for marks in each])
    mean = np.bincount(row, value) / np.bincount(row)
    kind = all(marks.is_yes_or_no for marks in each), all(marks.higher_is_better for marks in each)
    return Pool(Marks(text, mean, *kind), Crowd(person, row, value), list(given))


@cached
def sheets(evidence: Evidence) -> dict[str, Sheet]:
    """By target, for those that have scores."""
    found = {}
    for target, table in (("answer", "answer_scores"), ("critique", "scores")):
        if evidence.observations.rows(f"FROM {table} SEMI JOIN counted_raters USING (rater) LIMIT 1"):
            sheet = _read(evidence, target)
            found[target] = replace(sheet, humans=_humans(evidence, sheet))
    return found


def bounds_of(evidence: Evidence, rater: str, target: str) -> Bounds:
    """Where a rater's scores all lie within 0 to 1, or 1 to 7, so do its intervals."""
    if rater == PANEL:
        return 0, 1
    whole = sheets(evidence.whole)[target]
    marks = whole.models.get(rater) or whole.people.get(rater) or whole.parts.get(rater)
    is_scorer = evidence.kinds.get(rater) == "scorer" or rater in whole.parts
    if _settings(evidence).get(rater, {}).get("mode") in SCORING_MODES:
        return 1, 7
    each = [marks] if marks else whole.people.values()
    scores = np.concatenate([[], *(own.given.score for own in each)])
    if not len(scores) or (scores.min() >= 0 and scores.max() <= 1):
        return 0, 1
    # People and judges use the seven-point scale. A scorer's numbers may only happen to lie on it.
    return (1, 7) if not is_scorer and scores.min() >= 1 and 2 <= scores.max() <= 7 else None


_settings = cached_on_whole(rater_settings)


def _read(evidence: Evidence, target: str) -> Sheet:
    observations, (rows, codes) = evidence.observations, TARGETS[target]
    authors = [name for (name,) in observations.rows(f"SELECT critic FROM {codes} ORDER BY code")]
    coded = (
        f"{rows} JOIN rater_codes r USING (rater) JOIN item_codes i USING (item_id) "
        f"JOIN {codes} c USING (critic)"
    )
    flags = (
        f"(IF(status = 'skipped', {_SKIPPED}, 0) + IF({PICKS_NOTHING}, {_UNREAD}, 0) "
        f"+ IF(higher_is_better = 1, 0, {_LOWER_IS_BETTER}))::TINYINT AS flags"
    )

    def select(score: str) -> str:
        key = f"i.code * {len(authors)} + c.code AS key"
        return f"SELECT r.code::INTEGER, {key}, coalesce({score}, 'NaN') AS value, {flags} FROM {coded}"

    rater, key, score, flag = observations.arrays(select(COUNTED_SCORE))
    keys, text = np.unique(key, return_inverse=True)
    order = np.argsort(rater.astype(np.min_scalar_type(len(evidence.kinds))), kind="stable")
    starts = np.searchsorted(rater[order], np.arange(len(evidence.kinds) + 1))
    whole = None if evidence.whole is evidence else sheets(evidence.whole)[target]
    models: dict[str, Marks] = {}
    people: dict[str, Marks] = {}
    parts = {}
    for code, (name, kind) in enumerate(evidence.kinds.items()):
        own = order[starts[code] : starts[code + 1]]
        if len(own):
            marks = _marks(text[own], score[own], flag[own])
            if whole is None:
                is_yes_or_no = _is_yes_or_no(score[own], marks, _settings(evidence).get(name, {}))
            else:
                is_yes_or_no = (whole.models.get(name) or whole.people[name]).is_yes_or_no
            (people if kind == "human" else models)[name] = replace(marks, is_yes_or_no=is_yes_or_no)
    named = f"SELECT DISTINCT rater, unnest(json_keys({_PARTS})) FROM {coded} WHERE details IS NOT NULL"
    for name, part in observations.rows(f"{named} ORDER BY ALL"):
        query = select(f"TRY_CAST({_PARTS} ->> $part AS DOUBLE)") + " WHERE rater = $rater"
        found = observations.db.execute(query, {"part": part, "rater": name}).fetchnumpy()
        own_key, value, own_flag = (np.asarray(found[column]) for column in ("key", "value", "flags"))
        parts[f"{name}/{part}"] = _marks(np.searchsorted(keys, own_key), value, own_flag)
    item, author = np.divmod(keys, max(len(authors), 1))
    return Sheet(target, authors, item, author, evidence.clusters(item), models, people, parts)


def _marks(text: IntArray, score: FloatArray, flags: IntArray) -> Marks:
    order = np.argsort(text)
    starts = np.flatnonzero(np.diff(text[order], prepend=-1))
    higher_is_better = not (flags & _LOWER_IS_BETTER).any()
    if len(starts) == len(text):
        text, score, flags = text[order], score[order], flags[order]
    else:
        # Repeats are added in order of size, so that the order of rows cannot change the last digit.
        order = np.lexsort((score, text))
        total = np.add.reduceat(np.nan_to_num(score[order]), starts)
        score = ratio(total, np.add.reduceat(~np.isnan(score[order]), starts, dtype=np.int64))
        text, flags = text[order][starts], np.bitwise_and.reduceat(flags[order], starts)
    skipped, unread = (text[flags & flag > 0] for flag in (_SKIPPED, _UNREAD))
    return Marks(text, score, higher_is_better=higher_is_better, skipped=skipped, unread=unread)


def _is_yes_or_no(scores: FloatArray, marks: Marks, settings: Mapping[str, object]) -> bool:
    metric = settings.get("metric")
    return (
        settings.get("mode") not in SCORING_MODES
        and metric in _YES_OR_NO_METRICS
        and (marks.higher_is_better or metric == "aspect")
        and len(marks.given.text) > 0
        and bool(np.all((scores == 0) | (scores == 1) | np.isnan(scores)))
    )


def _humans(evidence: Evidence, sheet: Sheet) -> Pool | None:
    found = pool(sheet.people)
    if found is None or len(found.names) < 2:
        return found
    crowd, text = found.crowd, found.marks.text[found.crowd.row]
    higher: Sequence[int] = [int(sheet.people[name].higher_is_better) for name in found.names]
    given = {
        "rater": np.array(found.names, dtype=object)[crowd.person],
        "item_id": sheet.item[text],
        "critic": sheet.author[text],
        "score": crowd.value,
        "higher_is_better": np.array(higher)[crowd.person],
    }
    why = why_not_pooled(pd.DataFrame(given))
    if why:
        evidence.warn(
            f"People's scores of {sheet.target}s are not pooled, because {why}. Each person has their own "
            "rows in the scores table. Compare critics only within one person's.",
            Level.SERIOUS,
        )
    return None if why else found
