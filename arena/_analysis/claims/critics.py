"""Decides "this critic is the best" and "this critic is better than that one"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena._analysis.agreement.standings import against_chance
from arena._analysis.claims.claim import Claim, Doubt, Gap, all_of, decide
from arena._analysis.claims.data_checks import DATA_CHECKS
from arena._analysis.claims.errors import finds_more
from arena._analysis.claims.judge_checks import JUDGE_CHECKS, style
from arena._analysis.claims.lead import Lead
from arena._analysis.claims.readers import reader_errors
from arena._analysis.claims.scores import labels_show, scores_better
from arena._analysis.claims.standing import leading_target
from arena._analysis.correctness.truth import has_truth
from arena._analysis.errors.readings import current_readers
from arena._analysis.evidence import Evidence, cached
from arena._analysis.panel.panel import barely_seen
from arena._analysis.rankings.fits import fits
from arena._analysis.rankings.leaderboard import shown_above
from arena._analysis.rankings.pair_tests import PairTest, pair_test, pair_tests
from arena._core.records import CALIBRATED, HUMANS, PANEL, TRUTH


@dataclass(frozen=True)
class Decision:
    claim: Claim
    #: The tests that it rests on. Several judges or scorers must all pass.
    tests: Sequence[PairTest | Gap]


def best(evidence: Evidence, rater: str, critic: str) -> Claim:
    """Whether `critic` is the best of those that the rater's ratings link it with."""
    known = _decided(evidence)
    if (rater, critic) not in known:
        code, group = evidence.critics.index(critic), fits(evidence)[rater].fit.group
        rivals = [rival for rival in np.flatnonzero(group == group[code]).tolist() if rival != code]
        passes = bool(rivals) and bool(shown_above(evidence, rater)[code, rivals].all())
        claim = decide(passes, _checks(Lead(evidence, rater, code, rivals, overall=True)))
        if claim.is_supported and unconvinced(evidence, rater, critic):
            claim = Claim("unsettled")
        known[rater, critic] = claim
    return known[rater, critic]


def unconvinced(evidence: Evidence, rater: str, critic: str) -> list[str]:
    """The other judges, or scorers, that rate `critic` and do not show it to be the best."""
    code, found = evidence.critics.index(critic), []
    for peer in _peers(evidence, evidence.kinds[rater]) if rater in evidence.kinds else []:
        if peer != rater and peer in fits(evidence):
            linked = [
                fits(evidence)[name].fit.group == fits(evidence)[name].fit.group[code]
                for name in (rater, peer)
            ]
            if np.sum(linked[0] & linked[1] & ~shown_above(evidence, peer)[code]) > 1:
                found.append(peer)
    return found


def better(evidence: Evidence, critic: str, rival: str) -> Decision:
    """Whether `critic` is better, by the most trusted kind of rater that links the two.

    The truth comes before judges where it supports the claim. Where it cannot part the two, they may.
    """
    if leading_target(evidence):
        by_scores = Decision(*scores_better(evidence, critic, rival))
        return by_scores if by_scores.tests else by_truth(evidence, critic, rival)
    tests = deciding_tests(evidence, critic, rival, None)
    if not tests or tests[0].rater not in (HUMANS, CALIBRATED):
        known = by_truth(evidence, critic, rival)
        if known.claim.is_supported or not tests or (tests[0].rater == TRUTH and has_truth(evidence)):
            return known
    return Decision(all_of([beats(evidence, test) for test in tests]), tests)


def preferred(evidence: Evidence, rater: str, critic: str, rival: str) -> Decision:
    """Whether this rater prefers `critic`, which need not mean that it is better."""
    if rater == TRUTH and has_truth(evidence):
        return by_truth(evidence, critic, rival)
    if leading_target(evidence):
        return Decision(*scores_better(evidence, critic, rival, rater))
    tests = deciding_tests(evidence, critic, rival, rater)
    return Decision(all_of([beats(evidence, test, preference_only=True) for test in tests]), tests)


def by_truth(evidence: Evidence, critic: str, rival: str) -> Decision:
    """By F1 where errors are known, and otherwise by informedness."""
    if not has_truth(evidence):
        return Decision(Claim("unsettled"), [])
    if current_readers(evidence):
        return Decision(*finds_more(evidence, critic, rival))
    tests = deciding_tests(evidence, critic, rival, TRUTH)
    return Decision(all_of([beats(evidence, test) for test in tests]), tests)


def beats(evidence: Evidence, test: PairTest, *, preference_only: bool = False) -> Claim:
    """Whether a test shows that its critic is better, or with `preference_only`, just preferred."""
    lead = Lead(
        evidence, test.rater, evidence.critics.index(test.critic), [evidence.critics.index(test.opponent)]
    )
    return decide(test.passes, _checks(lead, preference_only=preference_only))


def deciding_tests(evidence: Evidence, critic: str, opponent: str, rater: str | None) -> list[PairTest]:
    """The test by `rater`, or else those by the most trusted kind of rater that links the two critics."""

    def tests_by(raters: Sequence[str]) -> list[PairTest]:
        return [test for name in raters if (test := pair_test(evidence, name, critic, opponent))]

    if rater is not None:
        # Where people voted on everything, `calibrated` is `humans`.
        return tests_by([_people(evidence) if rater == CALIBRATED else rater])
    by_people = tests_by([_people(evidence)]) or tests_by([HUMANS])
    if by_people:
        return by_people
    panel = tests_by([PANEL])
    if panel and not {critic, opponent} & set(barely_seen(evidence)) and not is_useless(evidence, PANEL):
        return panel
    trusted = tests_by(_peers(evidence, "judge")) or tests_by(_peers(evidence, "scorer"))
    return (
        trusted
        or tests_by([name for name in _current(evidence) if is_useless(evidence, name)])
        or tests_by([TRUTH])
    )


def is_useless(evidence: Evidence, rater: str) -> bool:
    """Whether people or the truth show this judge, scorer or panel to be no better than chance."""
    check = against_chance(evidence).get(rater)
    return check is not None and check.is_useless


def _checks(lead: Lead, *, preference_only: bool = False) -> Iterator[Doubt | None]:
    checks: list[Callable[[Lead], Doubt | None]] = [*DATA_CHECKS, reader_errors]
    if lead.is_by_model and not preference_only:
        checks += [_better_evidence, *JUDGE_CHECKS]
    for check in checks:
        if check is style:
            unbacked = [rival for rival in lead.rivals if not _shown(lead.evidence, lead.critic, rival)]
            yield check(replace(lead, rivals=unbacked)) if unbacked else None
        else:
            yield check(lead)


def _better_evidence(lead: Lead) -> Doubt | None:
    """Neither people nor the truth may show a rival to be better."""
    for rival in lead.rivals:
        shown = _shown(lead.evidence, rival, lead.critic)
        if shown:
            return Doubt(
                f"{shown} {lead.evidence.critics[rival]} to be the better",
                "Go by that, and not by the judge.",
            )
    return None


def _shown(evidence: Evidence, critic: int, rival: int) -> str | None:
    """Whether people or the truth support that `critic` is better, as the start of a clause."""
    pair = evidence.critics[critic], evidence.critics[rival]
    if evidence.humans is not None and preferred(evidence, _people(evidence), *pair).claim.is_supported:
        return "people's votes show"
    if labels_show(evidence, *pair):
        return "people's scores show"
    return "the truth shows" if by_truth(evidence, *pair).claim.is_supported else None


def _people(evidence: Evidence) -> str:
    return CALIBRATED if CALIBRATED in pair_tests(evidence) else HUMANS


def _current(evidence: Evidence) -> list[str]:
    return [
        name
        for name, kind in evidence.kinds.items()
        if kind != "human" and name not in evidence.earlier_versions
    ]


def _peers(evidence: Evidence, kind: str) -> list[str]:
    """The current raters of this kind that are not shown to be useless."""
    return [
        name for name in _current(evidence) if evidence.kinds[name] == kind and not is_useless(evidence, name)
    ]


@cached
def _decided(_: Evidence) -> dict[tuple[str, str], Claim]:
    """Filled as claims are asked for."""
    return {}
