"""Each author's mean score by one rater, and by `calibrated`: the mean that people would give."""

from dataclasses import dataclass

import numpy as np

from arena._analysis.crowd.sampled import is_sample
from arena._analysis.evidence import Evidence, cached
from arena._analysis.remarks import Level
from arena._analysis.scores.correction import Correction, correct, draw_weights, remark
from arena._analysis.scores.sheets import TARGETS, Marks, Pool, Sheet, bounds_of, sheets
from arena._core.records import CALIBRATED, HUMANS
from arena._core.text import listed
from arena._stats.arrays import BoolArray, FloatArray, ratio
from arena._stats.calibration.means import Labels
from arena._stats.crowd import Crowd

#: A judge is left out if its share of the labelled texts is this many standard errors from its share of all.
_MOST_DISTANCE = 4.0


@dataclass(frozen=True)
class CalibratedScores:
    #: None if people labelled no text that a judge scored.
    correction: Correction | None
    #: Which rows of the sheet it speaks for.
    texts: BoolArray


@cached
def calibrated_scores(evidence: Evidence) -> dict[str, CalibratedScores]:
    """For each target that both people and a judge or scorer scored."""
    found = {}
    for target, sheet in sheets(evidence).items():
        if sheet.humans is not None and any(len(marks.given.text) for marks in sheet.models.values()):
            found[target] = calibrate(evidence, sheet, sheet.humans)
            _warn(evidence, sheet, found[target].correction)
    return found


def calibrate(
    evidence: Evidence, sheet: Sheet, people: Pool, among: BoolArray | None = None
) -> CalibratedScores:
    """`among` marks the rows of the sheet to use, if not all."""
    among = np.ones(len(sheet.item), dtype=bool) if among is None else among
    labelled = ~np.isnan(sheet.spread(people.marks)) & among
    judges = _fairly_checked(evidence, sheet, labelled, among)
    texts = np.logical_or.reduce([labelled, *(_asked(sheet, marks) & among for marks in judges.values())])
    if not judges:
        return CalibratedScores(None, texts)
    scores = {
        name: sheet.spread(marks)[texts]
        * (1 if marks.higher_is_better == people.marks.higher_is_better else -1)
        for name, marks in judges.items()
    }
    rows, codes = TARGETS[sheet.target]
    given = f"""
        SELECT i.code * {len(sheet.authors)} + c.code AS key, draw_probability, draw_pool, created_at
        FROM {rows} JOIN rater_codes r USING (rater) JOIN item_codes i USING (item_id)
        JOIN {codes} c USING (critic) WHERE kind = 'human' AND status = 'ok'"""
    draws = draw_weights(evidence, given, sheet.key[labelled], int(texts.sum()))
    labels = as_labels(sheet, people.marks, texts, crowd_of(evidence, sheet, people))
    bounds = bounds_of(evidence, HUMANS, sheet.target)
    return CalibratedScores(correct(evidence, labels, sheet.item[texts], scores, bounds, draws), texts)


def as_labels(sheet: Sheet, marks: Marks, texts: BoolArray, crowd: Crowd | None) -> Labels:
    """The scores of these rows of the sheet, grouped by author."""
    given = marks.given
    kept = texts[given.text]
    row = (np.cumsum(texts) - 1)[given.text[kept]]
    frame = len(sheet.authors), sheet.author[texts], sheet.cluster[texts]
    return Labels(*frame, row, given.score[kept], np.ones(len(row)), crowd and crowd.among(kept))


def crowd_of(evidence: Evidence, sheet: Sheet, people: Pool) -> Crowd | None:
    """The single scores, if intervals are to cover the choice of people."""
    return people.crowd if is_sample(evidence, len(sheets(evidence.whole)[sheet.target].people)) else None


def raw_means(sheet: Sheet, marks: Marks) -> FloatArray:
    author, n = sheet.author[marks.given.text], len(sheet.authors)
    return ratio(np.bincount(author, marks.given.score, n), np.bincount(author, minlength=n))


def _asked(sheet: Sheet, marks: Marks) -> BoolArray:
    """A text that the judge failed on still counts, or its failures would flatter the mean."""
    asked = np.zeros(len(sheet.item), dtype=bool)
    asked[marks.text] = True
    return asked


def _fairly_checked(
    evidence: Evidence, sheet: Sheet, labelled: BoolArray, among: BoolArray
) -> dict[str, Marks]:
    """The judges that scored some labelled texts, less those that were run mainly on those."""
    shared = {name: marks for name, marks in sheet.models.items() if labelled[marks.given.text].any()}
    shared = {
        name: marks for name, marks in shared.items() if name not in evidence.earlier_versions
    } or shared
    if len(shared) < 2:
        return shared
    n, distance = len(sheet.authors), {}
    asked = {name: _asked(sheet, marks) & among for name, marks in shared.items()}
    frame = np.logical_or.reduce(list(asked.values()))
    size, checked = np.bincount(sheet.author[frame], minlength=n), sheet.author[labelled & frame]
    for name, own in asked.items():
        expected = ratio(np.bincount(sheet.author[own], minlength=n), size)[checked]
        error = np.sqrt(np.sum(expected * (1 - expected) + 0.01))
        distance[name] = (np.sum(own & labelled) - expected.sum()) / error
    least = max(min(distance.values()), _MOST_DISTANCE)
    return {name: marks for name, marks in shared.items() if distance[name] <= least}


def _warn(evidence: Evidence, sheet: Sheet, found: Correction | None) -> None:
    if found is None:
        evidence.warn(
            f"There is no {CALIBRATED} mean, because people labelled no {sheet.target} that "
            f"{listed(list(sheet.models))} scored. Check that both use the same ids and names."
        )
    elif found.means is None:
        evidence.warn(
            f"There is no {CALIBRATED} mean, because {found.unlike}. The means by {HUMANS} describe only the "
            f"labelled {sheet.target}s. Label a random sample.",
            Level.SERIOUS,
        )
    else:
        remark(evidence, found, CALIBRATED)
        unseen = np.flatnonzero((found.labels.count == 0) & (found.labels.size > 0))
        if len(unseen):
            evidence.warn(
                f"{CALIBRATED} has no mean for {listed([sheet.authors[code] for code in unseen])}: with no "
                "label, a judge's bias for or against it cannot be measured."
            )
