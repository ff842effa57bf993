"""The checks between "this judge prefers it" and "it is better". People and the truth do not face them."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from arena._analysis.agreement.standings import against_chance
from arena._analysis.claims.claim import Doubt
from arena._analysis.claims.lead import Lead, among
from arena._analysis.judges.bias import flagged_probes
from arena._analysis.judges.families import families
from arena._analysis.rankings.fits import direct_fits
from arena._analysis.rankings.pair_tests import pair_test
from arena._analysis.rankings.style import style_covariates
from arena._core.records import CRITIQUES, PANEL
from arena._core.text import listed, percent
from arena._stats.intervals import ALPHA
from arena._stats.power import votes_to_settle
from arena._stats.ratings.lean import leans

#: A judge with no taste in style is taken to have one that helps the leader this seldom.
_BY_CHANCE = 0.04
#: Critics differ in a measure if its mean difference is this share of its typical one.
_DIFFERENT = 0.1
#: For each measure of style: the audit's probe of it, and the critiques that have more and less of it.
TASTES = (
    ("length", "longer", "shorter"),
    ("format", "more formatted", "plainer"),
    ("politeness", "more polite", "blunter"),
)


def better_than_chance(lead: Lead) -> Doubt | None:
    """People or the truth must not show that the judge is no better than chance."""
    check = against_chance(lead.evidence).get(lead.rater)
    if check is None or not check.is_useless:
        return None
    return Doubt(f"{_it(lead)} {check.clause}", _votes_needed(lead))


def other_judges(lead: Lead) -> Doubt | None:
    """Unless people or the truth vouch for the judge, no other judge may significantly disagree."""
    evidence, checked = lead.evidence, against_chance(lead.evidence)
    if lead.rater in checked and checked[lead.rater].is_useful:
        return None
    views = []
    for judge in evidence.of_kind("judge"):
        if judge in (lead.rater, *evidence.earlier_versions) or (
            judge in checked and checked[judge].is_useless
        ):
            continue
        tests = [pair_test(evidence, judge, evidence.critics[rival], lead.name) for rival in lead.rivals]
        beating = [test for test in tests if test and test.win_rate > 0.5 and test.p_value < ALPHA]
        if beating:
            test = max(beating, key=lambda test: test.win_rate)
            views.append(f"{judge} prefers {test.critic} to it ({percent(test.win_rate)})")
    if not views:
        return None
    return Doubt(f"the judge {listed(views, 3)}, and nothing shows which judge is right", _votes_needed(lead))


def own_family(lead: Lead) -> Doubt | None:
    """A judge that is flagged for favouring its own family cannot put that family ahead of another."""
    evidence = lead.evidence.whole
    if "self" not in flagged_probes(evidence).get(lead.rater, []):
        return None
    family, of_critic = families(evidence, "rater")[lead.rater], families(evidence, "critic")
    if of_critic[lead.name] != family or all(
        of_critic[evidence.critics[rival]] == family for rival in lead.rivals
    ):
        return None
    return Doubt(
        f"it favours its own family more than other raters do, and {lead.name} is of it", _votes_needed(lead)
    )


def style(lead: Lead) -> Doubt | None:
    """Where the judge is shown to lean on a style that the leader has, the lead must hold at equal style."""
    evidence = lead.evidence
    if evidence.options.style_control or not evidence.observations.has(CRITIQUES):
        return None
    known, covariates = style_covariates(evidence, lead.rows)
    tastes = _tastes(lead) if known.any() else []
    if not tastes:
        return None
    games, crowd = among(lead.games, lead.crowd, known)
    # A judge may go by how much longer a critique is, or only by which is the longer.
    for form in (covariates, np.sign(covariates)):
        equal = replace(games, covariates=form)
        worst = lead.worst_result(equal, crowd)
        if worst:
            cause = (
                f"{_it(lead)} favours {listed(tastes)} critiques, and at equal style "
                f"{lead.setback(equal, crowd, [worst.rival])}"
            )
            return Doubt(cause, _votes_needed(lead, worst.rival, worst.win_rate))
    return None


def _tastes(lead: Lead) -> list[str]:
    """The styles that help the leader, and that the verdicts or an audit show a taste for."""
    whole = lead.evidence.whole
    rows = direct_fits(whole)[lead.rater].comparisons
    known, covariates = style_covariates(whole, rows, every_measure=True)
    games = rows.take(known).games(len(whole.critics))
    played = np.maximum(games.played.sum(axis=1), 1e-9)
    taste = np.stack([leans(games, form) for form in (covariates, np.sign(covariates))])
    flags = {probe for member in lead.members for probe in flagged_probes(whole).get(member, [])}
    helping = []
    for column, (probe, more, less) in enumerate(TASTES):
        level = games.per_critic(games.weights * covariates[:, column]) / played
        surplus = level[lead.critic] - level[list(lead.rivals)]
        if (surplus > _DIFFERENT).any():
            helping.append((more, np.inf if probe in flags else taste[:, column].max()))
        if (surplus < -_DIFFERENT).any():
            helping.append((less, -taste[:, column].min()))
    return [name for name, z in helping if ndtr(-z) * len(helping) < _BY_CHANCE]


def _it(lead: Lead) -> str:
    return "the panel" if lead.rater == PANEL else "it"


def _votes_needed(lead: Lead, rival: int | None = None, doubted: float = 0.5) -> str:
    """Enough to show a win rate halfway between the judge's and the doubted one."""
    rivals = lead.rivals if rival is None else [rival]
    tests = [pair_test(lead.evidence, lead.rater, lead.name, lead.evidence.critics[code]) for code in rivals]
    rate = min((test.win_rate for test in tests if test), default=0.5)
    votes = votes_to_settle((rate + max(np.nan_to_num(doubted), 0.5)) / 2)
    return f"People's votes on about {votes:,} pairs{' with each rival' * (len(rivals) > 1)} would settle it."


JUDGE_CHECKS = (better_than_chance, other_judges, own_family, style)
