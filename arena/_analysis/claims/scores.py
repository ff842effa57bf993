"""Decides "this system scores better than that one", where the data are single scores."""

from arena._analysis.claims.claim import Claim, Gap, all_of, decide
from arena._analysis.claims.score_checks import score_checks
from arena._analysis.claims.standing import Standing, leading_sheet, standing, standing_among
from arena._analysis.evidence import Evidence
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.scores.sheets import sheets
from arena._core.records import CALIBRATED, HUMANS, PANEL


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
            decide(tests[-1].passes, score_checks(own, *pair, tests[-1], preference_only=rater is not None))
        )
    return all_of(claims), tests


def labels_show(evidence: Evidence, critic: str, rival: str) -> bool:
    """Whether people's scores of single critiques support that `critic` is better, though verdicts lead."""
    sheet = sheets(evidence).get("critique") if evidence.is_human.any() else None
    if sheet is None or sheet.humans is None:
        return False
    for rater in (CALIBRATED, HUMANS):
        own = standing_among(evidence, sheet, rater, sheet.humans, None)
        if own and own.has(critic, rival):
            pair = sheet.authors.index(critic), sheet.authors.index(rival)
            test = own.test(*pair)
            return decide(test.passes, score_checks(own, *pair, test, preference_only=False)).is_supported
    return False
