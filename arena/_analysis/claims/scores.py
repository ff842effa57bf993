"""Decides "this system scores better than that one", where the data are single scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arena._analysis.agreement.annotators import standing_out
from arena._analysis.claims.claim import Claim, Doubt, Gap, all_of, decide
from arena._analysis.claims.data_checks import differ
from arena._analysis.claims.judge_checks import style
from arena._analysis.claims.lead import Lead
from arena._analysis.correctness.truth import has_truth
from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._analysis.layout import points
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.rankings.fits import fits
from arena._analysis.scores.calibrated import as_labels, calibrate, calibrated_scores, crowd_of
from arena._analysis.scores.correction import REMEDY, known_features
from arena._analysis.scores.sheets import Marks, Pool, Sheet, bounds_of, pool, sheets
from arena._analysis.scores.specs import shown_score
from arena._core.records import CALIBRATED, CRITIQUES, HUMANS, PANEL, REVISIONS, VERDICTS
from arena._core.text import counted, listed, percent
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.calibration.means import Means, estimate_means
from arena._stats.intervals import ALPHA, holm_by_pair

#: One person with this share of the labels leaves no choice of people to speak of.
_NEARLY_ALL = 0.8
#: From this many labels, a judge that is not shown to follow them is not to be trusted.
_ENOUGH_LABELS = 30


@cached_on_whole
def leading_target(evidence: Evidence) -> str | None:
    """Whose mean scores decide claims, "critique" or "answer". None where comparisons do.

    Graded scores that everyone gave to the same items are compared item by item, since scales drift.
    """
    observations, found = (
        evidence.observations,
        sheets(evidence) if not evidence.observations.has(VERDICTS) else {},
    )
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
        known[rater] = None if sheet is None else _standing(evidence, sheet, rater, sheet.humans, None)
    return known[rater]


def score_raters(evidence: Evidence) -> list[str]:
    """Those whom a claim can name."""
    sheet = leading_sheet(evidence)
    if sheet is None:
        return []
    derived = {HUMANS: sheet.humans, CALIBRATED: sheet.humans and sheet.models}
    derived[PANEL] = (sheet.target in pooled_scores(evidence) and sheet.models) or None
    return [*sheet.models, *sheet.parts, *(name for name, exists in derived.items() if exists)]


def deciding(evidence: Evidence, *authors: str) -> list[Standing]:
    """The most trusted raters that scored these authors: people, the panel, all judges or all scorers."""
    sheet = leading_sheet(evidence)
    if sheet is None:
        return []
    current = [name for name in sheet.models if name not in evidence.earlier_versions] or list(sheet.models)
    by_kind = ([name for name in current if evidence.kinds[name] == kind] for kind in ("judge", "scorer"))
    judges, scorers = by_kind
    for raters in ([CALIBRATED], [HUMANS], [PANEL] * bool(judges), judges, scorers):
        found = [
            own for name in raters if (own := standing(evidence, name)) and own.order and own.has(*authors)
        ]
        if found:
            return found
    return []


def scores_better(
    evidence: Evidence, critic: str, rival: str, rater: str | None = None
) -> tuple[Claim, list[Gap]]:
    """With a `rater`, only whether that rater's mean is better. There are no tests if it lacks either."""
    if rater is None:
        found = deciding(evidence, critic, rival)
    else:
        found = [own] if (own := standing(evidence, rater)) and own.has(critic, rival) else []
    claims, tests = [], []
    for own in found:
        pair = own.sheet.authors.index(critic), own.sheet.authors.index(rival)
        tests.append(own.test(*pair))
        claims.append(
            decide(tests[-1].passes, _checks(own, *pair, tests[-1], preference_only=rater is not None))
        )
    return all_of(claims), tests


def _standing(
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
    bounds = (0, 1) if rater == PANEL else bounds_of(evidence, rater, sheet.target)
    means = estimate_means(
        as_labels(sheet, marks, texts, crowd), None, bounds, anytime=evidence.options.anytime
    )
    return Standing(evidence, sheet, rater, marks, means)


def _checks(
    own: Standing, mine: int, theirs: int, test: Gap, *, preference_only: bool
) -> Iterator[Doubt | None]:
    yield _failures(own, mine, theirs, test)
    yield _like_with_like(own, mine, theirs, test)
    if own.is_by_people:
        yield _sample(own, mine, theirs)
        yield _people(own, mine, theirs)
    elif not preference_only:
        yield _better_evidence(own, mine, theirs)
        has_texts = own.sheet.target == "critique" and own.evidence.observations.has(CRITIQUES)
        if has_texts and own.rater in fits(own.evidence):
            lead = Lead(own.evidence, own.rater, mine, [theirs])
            yield style(lead) if lead.meets(theirs) else None


def _setback(other: Standing | None, mine: int, theirs: int) -> str | None:
    """What becomes of the lead in another standing, as a clause. None if it holds."""
    if other is None or not other.means.labels.count[[mine, theirs]].all():
        return "nothing compares them"
    test = other.test(mine, theirs)
    return None if test.low > 0 else _lead_is(other, test.difference)


def _lead_is(own: Standing, difference: float) -> str:
    return f"the lead is {'unsettled' if difference > 0 else 'gone'} ({own.show_gap(difference)})"


def _failures(own: Standing, mine: int, theirs: int, test: Gap) -> Doubt | None:
    """The leader's failed texts and scores count as the worst, and the rival's failed scores as the best.

    People's labels stand for the texts that a judge failed on too, so those are no failures for `calibrated`.
    """
    sheet, evidence, failed = own.sheet, own.evidence, np.zeros(2, dtype=np.int64)
    if not own.is_by_people:
        members = [own.marks] if own.rater != PANEL else list(sheet.models.values())
        texts = np.setdiff1d(np.concatenate([marks.failed for marks in members]), own.marks.given.text)
        failed += np.bincount(sheet.author[texts], minlength=len(sheet.authors))[[mine, theirs]]
    table, column = ("critiques", "critic") if sheet.target == "critique" else ("answers", "answerer")
    scored = "scores" if sheet.target == "critique" else "answer_scores"
    ((unwritten,),) = evidence.observations.rows(
        f"SELECT count(*) FROM (SELECT item_id FROM {table} WHERE {column} = $1 GROUP BY ALL "
        f"HAVING bool_and(status <> 'ok')) ANTI JOIN (FROM {scored} WHERE {column} = $1 "
        "AND status <> 'skipped') USING (item_id)",
        [sheet.authors[mine]],
    )
    if not (unwritten or failed.any()):
        return None
    counts, size = failed + np.array([unwritten, 0]), own.means.labels.size[[mine, theirs]]
    scores = own.sign * own.marks.given.score
    ends = np.array([0, 1] if own.marks.is_yes_or_no and own.sign > 0 else [scores.min(), scores.max()])
    moves = (ends - own.sign * own.means.mean[[mine, theirs]]) * counts / (size + counts)
    shift = float(moves[0] - moves[1])
    if test.low + shift > 0:
        return None
    what = [counted(unwritten, sheet.target)] * bool(unwritten) + [
        counted(int(failed.sum()), "score")
    ] * bool(failed.any())
    return Doubt(
        f"{listed(what)} failed, and with those counted against {test.critic} "
        f"{_lead_is(own, test.difference + shift)}",
        "Running the failed work again would settle it.",
    )


def _like_with_like(own: Standing, mine: int, theirs: int, test: Gap) -> Doubt | None:
    """Where the two met different items, the lead must hold on those that they share."""
    sheet, evidence = own.sheet, own.evidence
    counted_texts = ~np.isnan(sheet.spread(own.marks))
    if own.rater == CALIBRATED:
        counted_texts = calibrated_scores(evidence)[sheet.target].texts
    pair = counted_texts & ((sheet.author == mine) | (sheet.author == theirs))
    shared = pair & (np.bincount(sheet.item, pair)[sheet.item] == 2)
    if shared.sum() == pair.sum():
        return None
    items = [sheet.item[pair & (sheet.author == code)] for code in (mine, theirs)]
    # Each system's answers are its own, and so is whether they are right.
    own_columns = () if sheet.target == "critique" and shared.any() else ("answer_model", "answer_correct")
    labelled = sheet.humans.marks.text if sheet.humans else np.empty(0, dtype=np.int64)
    known = known_features(evidence, sheet.item, labelled)
    features = {name: kind for name, kind in known.items() if name not in own_columns}
    column = next((name for name, kind in features.items() if differ(kind[items[0]], kind[items[1]])), None)
    there = _standing(evidence, sheet, own.rater, sheet.humans, shared) if shared.any() else None
    setback = _setback(there, mine, theirs)
    is_smaller = (
        there is not None
        and there.has(test.critic, test.opponent)
        and there.test(mine, theirs).high < test.low
    )
    if not setback or not (column or is_smaller):
        return None
    on_shared = f"on the {counted(int(shared.sum()) // 2, 'item')} that they share {setback}"
    return Doubt(
        f"{test.critic} and {test.opponent} were scored on items that "
        f"differ{f' in {column}' if column else ''}, and {on_shared if shared.any() else 'they share none'}",
        "Scoring them on the same items would settle it.",
    )


def _sample(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """People's lead must hold once their labels stand for all the texts. `calibrated` is weighted so."""
    calibrated = calibrated_scores(own.evidence).get(own.sheet.target)
    found = calibrated and calibrated.correction
    if own.rater != HUMANS or not found or not (found.unlike or found.by_grade):
        return None
    unlike = found.unlike or "some texts had a better chance of a label than others"
    if found.means is None:
        return Doubt(f"{unlike}, so the labels cannot speak for the rest", REMEDY)
    setback = _setback(standing(own.evidence, CALIBRATED), mine, theirs)
    return Doubt(f"{unlike}, and once that is weighted away {setback}", REMEDY) if setback else None


def _people(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """The lead must hold without those who stand out or gave nearly all labels, and for other people."""
    evidence, sheet, people = own.evidence, own.sheet, own.sheet.humans
    if people is None or len(people.names) < 2:
        return None
    crowd, remedy = people.crowd, "Labels by more people would settle it."
    behind = np.isin(sheet.author[people.marks.text[crowd.row]], [mine, theirs])
    share = np.bincount(crowd.person, crowd.share * behind) / (crowd.share @ behind)
    marked = [name for name in standing_out(evidence.whole) if name in people.names]
    suspects = [(marked, f"who {'stands' if len(marked) == 1 else 'stand'} out from the others")]
    if _NEARLY_ALL <= share.max() < 1 - 1e-9 and evidence.options.crowd != "fixed":
        suspects.append(([people.names[share.argmax()]], f"who gave {percent(share.max(), 0)} of the labels"))
    for group, who in suspects:
        if group:
            rest = pool({name: marks for name, marks in sheet.people.items() if name not in group})
            if setback := _setback(_standing(evidence, sheet, own.rater, rest, None), mine, theirs):
                return Doubt(f"without {listed(group, 4)}, {who}, {setback}", remedy)
    if own.means.gaps.rests_on_few[mine, theirs]:
        return Doubt(
            "so few people gave the labels, and they differ so much, that others might not give it a lead",
            f"{remedy} To speak only of these, use --crowd fixed.",
        )
    return None


def _better_evidence(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """People labelled at most one of the two, or they would decide. They may still show the judge to fail."""
    evidence, sheet = own.evidence, own.sheet
    remedy = "People's labels on a random sample of both would settle it."
    calibrated = calibrated_scores(evidence).get(sheet.target)
    found = calibrated and calibrated.correction
    if found and not found.is_followed and len(found.labels.row) >= _ENOUGH_LABELS:
        return Doubt("no judge is shown to follow people's labels better than chance", remedy)
    for name in sheet.models:
        other = standing(evidence, name) if evidence.kinds[name] == "judge" else None
        if (
            other
            and name not in evidence.earlier_versions
            and other.has(*(sheet.authors[c] for c in (mine, theirs)))
        ):
            test = other.test(theirs, mine)
            if test.difference > 0 and test.p_value * len(sheet.models) < ALPHA:
                return Doubt(
                    f"the judge {name} puts {test.critic} ahead, by {other.show_gap(test.difference)}", remedy
                )
    return None


@cached
def _standings(_: Evidence) -> dict[str, Standing | None]:
    """Filled as they are asked for."""
    return {}
