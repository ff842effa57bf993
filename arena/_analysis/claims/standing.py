"""Whether mean scores decide the claims, and each rater's means with the tests between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arena._analysis.claims.claim import Gap
from arena._analysis.correctness.truth import has_truth
from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._analysis.layout import points
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.scores.calibrated import as_labels, calibrate, calibrated_scores, crowd_of
from arena._analysis.scores.sheets import Marks, Pool, Sheet, bounds_of, sheets
from arena._analysis.scores.specs import shown_score
from arena._core.records import CALIBRATED, HUMANS, PANEL, REVISIONS, SCORES, VERDICTS
from arena._core.text import counted, percent
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.calibration.means import Means, estimate_means
from arena._stats.intervals import holm_by_pair

#: From this many labels or verdicts, they are evidence to reckon with.
ENOUGH_LABELS = 30


@cached_on_whole
def leading_target(evidence: Evidence) -> str | None:
    """Whose mean scores decide claims, "critique" or "answer". None where comparisons do.

    Graded scores that everyone gave to the same items are compared item by item, since scales drift.
    """
    observations, found = evidence.observations, {} if _has_verdicts(evidence) else sheets(evidence)
    sheet = found.get("critique") or found.get("answer")
    if sheet is None or evidence.options.style_control:
        return None
    is_labelled = sheet.target == "critique" and sheet.humans is not None
    if not is_labelled and (has_truth(evidence) or observations.has(REVISIONS)):
        return None
    given = [marks for marks in (sheet.models | sheet.people).values() if len(marks.given.text)]
    alone = np.mean(np.bincount(sheet.item)[sheet.item] == 1) > 0.5
    is_partly_labelled = bool(
        sheet.models and sheet.humans and len(sheet.humans.marks.text) < len(sheet.item)
    )
    leads = sheet.target == "answer" or alone or is_partly_labelled or all(own.is_yes_or_no for own in given)
    return sheet.target if given and leads else None


def _has_verdicts(evidence: Evidence) -> bool:
    """A judge's stray few, beside a hundred times as many scores, do not count."""
    observations = evidence.observations
    if not (observations.has(VERDICTS) and observations.has(SCORES)):
        return observations.has(VERDICTS)
    ((counts,),) = observations.rows(
        "SELECT bool_or(kind = 'human') OR count(*) >= least($1, (SELECT count(*) FROM scores) / 100) "
        "FROM verdicts JOIN rater_codes USING (rater)",
        [ENOUGH_LABELS],
    )
    return bool(counts)


def leading_sheet(evidence: Evidence) -> Sheet | None:
    target = leading_target(evidence)
    return None if target is None else sheets(evidence).get(target)


@dataclass(frozen=True)
class Standing:
    """One rater's mean for each author of a sheet, and the tests between them."""

    evidence: Evidence
    sheet: Sheet
    rater: str
    marks: Marks
    means: Means

    @property
    def sign(self) -> int:
        return 1 if self.marks.higher_is_better else -1

    @property
    def is_by_people(self) -> bool:
        return self.rater in (HUMANS, CALIBRATED)

    @cached_property
    def order(self) -> list[int]:
        """The authors that have a mean, best first."""
        rated = np.flatnonzero(self.means.labels.count).tolist()
        return sorted(rated, key=lambda code: -self.sign * round(float(self.means.mean[code]), 12))

    def has(self, *authors: str) -> bool:
        names = self.sheet.authors
        return all(name in names and self.means.labels.count[names.index(name)] for name in authors)

    def show(self, value: float) -> str:
        return percent(value) if self.marks.is_yes_or_no else shown_score(value)

    def show_gap(self, value: float) -> str:
        return f"{points(value)} points" if self.marks.is_yes_or_no else f"{value:+z.3g}"

    @property
    def figure(self) -> str:
        is_pass = self.marks.is_yes_or_no and self.marks.higher_is_better
        return "pass rate" if is_pass else f"mean score{'' if self.sign > 0 else ' (lower is better)'}"

    def whose(self, *authors: int) -> str:
        """The rater, to follow "by". One person's labels bear that person's name."""
        people = self.sheet.humans
        if not self.is_by_people or people is None:
            return "the panel of judges" if self.rater == PANEL else self.rater
        behind = np.isin(self.sheet.author[people.marks.text[people.crowd.row]], authors)
        names = [people.names[code] for code in np.unique(people.crowd.person[behind])]
        labels = f'the labels of "{names[0]}" alone' if len(names) == 1 else "people's labels"
        return labels + ", extended with the judges' help" * bool(self.means.helped[list(authors)].any())

    def test(self, mine: int, theirs: int) -> Gap:
        gaps, means, names = self.means.gaps, self.means, self.sheet.authors
        pair = (mine, theirs) if self.sign > 0 else (theirs, mine)
        labels = int(means.labels.count[[mine, theirs]].sum())
        finding = (
            f"By {self.whose(mine, theirs)}, {names[mine]} has a {self.figure} of "
            f"{self.show(means.mean[mine])} against {self.show(means.mean[theirs])} for {names[theirs]}, "
            f"from {counted(labels, 'label' if self.is_by_people else 'score')}"
        )
        figures = (float(matrix[pair]) for matrix in (gaps.difference, gaps.low, gaps.high))
        difference, low, high = figures
        p_value, pairs = float(self._corrected[0][pair]), int(self._corrected[1][pair])
        in_points = self.marks.is_yes_or_no
        return Gap(
            self.rater, names[mine], names[theirs], difference, low, high, p_value, pairs, finding, in_points
        )

    @cached_property
    def _corrected(self) -> tuple[FloatArray, IntArray]:
        """Holm's p-values, and the number of pairs behind each."""
        codes = {name: code for code, name in enumerate(self.sheet.authors)}
        return holm_by_pair(self.means.gaps.p_value, codes.get(self.evidence.options.focus or ""))


def standing(evidence: Evidence, rater: str) -> Standing | None:
    known, sheet = _standings(evidence), leading_sheet(evidence)
    if rater not in known:
        known[rater] = None if sheet is None else standing_among(evidence, sheet, rater, sheet.humans, None)
    return known[rater]


def standing_among(
    evidence: Evidence, sheet: Sheet, rater: str, people: Pool | None, among: BoolArray | None
) -> Standing | None:
    """From these people's labels, and on these rows of the sheet, if not all."""
    if rater == CALIBRATED:
        if people is None or sheet.target not in calibrated_scores(evidence):
            return None
        is_whole = people is sheet.humans and among is None
        found = (
            calibrated_scores(evidence)[sheet.target]
            if is_whole
            else calibrate(evidence, sheet, people, among)
        )
        means = found.correction and found.correction.means
        return Standing(evidence, sheet, rater, people.marks, means) if means else None
    marks, crowd = sheet.models.get(rater) or sheet.parts.get(rater), None
    if rater == HUMANS and people is not None:
        marks, crowd = people.marks, crowd_of(evidence, sheet, people)
    elif rater == PANEL:
        marks = pooled_scores(evidence).get(sheet.target)
    if marks is None:
        return None
    texts = ~np.isnan(sheet.spread(marks)) & (True if among is None else among)
    if not texts.any():
        return None
    bounds = bounds_of(evidence, rater, sheet.target)
    means = estimate_means(
        as_labels(sheet, marks, texts, crowd), None, bounds, anytime=evidence.options.anytime
    )
    return Standing(evidence, sheet, rater, marks, means)


@cached
def _standings(_: Evidence) -> dict[str, Standing | None]:
    """Filled as they are asked for."""
    return {}
