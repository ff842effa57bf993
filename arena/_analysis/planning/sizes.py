"""The size of a new study that settles a claim, or checks a judge against people."""

from dataclasses import dataclass, replace

import numpy as np

from arena._analysis.agreement.people import against_humans, votes
from arena._analysis.agreement.standings import standings
from arena._analysis.claims.claim import Gap
from arena._analysis.crowd.sampled import single_votes, voters
from arena._analysis.evidence import Evidence
from arena._analysis.layout import points
from arena._analysis.planning.assumptions import Assumptions
from arena._analysis.rankings.fits import fits
from arena._analysis.rankings.pair_tests import PairTest, family_of
from arena._core.records import CALIBRATED, HUMANS, PANEL
from arena._core.text import percent
from arena._stats.intervals import critical_z
from arena._stats.power import Pilot, size_needed, variance_as_tested

#: A judge's agreement is to be known within this much either way.
MARGIN = 0.05
WITHIN = f"within {100 * MARGIN:.0f} points"
#: Fair judges agree with people about this often.
_USUAL_AGREEMENT = 0.75
_MOST_JUDGES = 3
#: A report calls evidence from fewer items thin.
LEAST_ITEMS = 10
#: Fewer items, in effect, do not show how much they vary.
LEAST_PILOT = 4


@dataclass(frozen=True)
class Size:
    goal: str
    rater: str | None
    assumes: str
    items: float
    #: By people.
    votes: float
    #: Set where people's tastes differ, so that more votes by the same people would not do.
    people: float = np.nan


def claim_as_stated(assumed: Assumptions, win_rate: float, *, anytime: bool) -> Size:
    """One vote on each item for each rival. Ties lower the variance, as they do in the test."""
    dispersion = max(1 - assumed.ties / (4 * win_rate * (1 - win_rate)), 0.05)
    pilot = Pilot(2 * win_rate - 1, dispersion / 1000, 1000, int(assumed.rivals), anytime, exact=True)
    items = max(1000 * size_needed(_of_win_rate(pilot), assumed.power), LEAST_ITEMS)
    assumes = f"win rate {percent(win_rate)}" + (f", ties {percent(assumed.ties, 0)}" if assumed.ties else "")
    goal = "beat a rival" if assumed.rivals == 1 else f"beat one of {assumed.rivals:,.0f} rivals"
    return Size(goal, None, assumes, items, items * assumed.rivals)


def claim_from_pilot(evidence: Evidence, test: PairTest, assumed: Assumptions, *, anytime: bool) -> Size:
    """A study of the pilot's design, with all its critics. `evidence` must not be anytime itself."""
    family, row = family_of(evidence, test)
    leads, plain = 2 * family.win_rate - 1, ((family.high - family.low) / critical_z(1, False)) ** 2
    variances = variance_as_tested(leads, family.p_alone, plain)
    found = fits(evidence)[test.rater]
    items = len(np.unique(found.comparisons.item))
    own_items = (
        found.fit.df[[evidence.critics.index(name) for name in (test.critic, test.opponent)]].min() + 1
    )
    goal = f"settle {test.critic}>{test.opponent}"
    if (own_items if test.fitted else min(own_items, test.comparisons)) < LEAST_PILOT:
        return Size(goal, test.rater, "the pilot is too small", np.nan, np.nan)
    doubtful = int(np.sum(family.p_alone >= family.p_alone[row] - 1e-12))
    pilot = Pilot(leads[row], variances[row], own_items, doubtful, anytime)
    if assumed.win_rate is None:
        assumes = f"pilot: {percent(test.win_rate, 0)} ({percent(test.low, 0)} to {percent(test.high, 0)})"
    else:
        pilot = replace(pilot, guess=2 * assumed.win_rate - 1, exact=True, tests=test.pairs)
        assumes = f"win rate {percent(assumed.win_rate)}"
    times = np.maximum(size_needed(_of_win_rate(pilot), assumed.power), LEAST_ITEMS / items)
    cast = len(single_votes(evidence).row) if test.rater in (HUMANS, CALIBRATED) else 0
    people = np.nan if found.fit.people is None else len(voters(evidence)) * np.maximum(times, 1)
    return Size(goal, test.rater, assumes, items * times, cast * times, people)


def f1_from_pilot(evidence: Evidence, test: Gap, assumed: Assumptions, *, anytime: bool) -> Size:
    """Where known errors decide the claim."""
    goal, items = f"settle {test.critic}>{test.opponent}", len(evidence.item_ids)
    if items < LEAST_PILOT:
        return Size(goal, test.rater, "the pilot is too small", np.nan, np.nan)
    half = max(test.high - test.difference, test.difference - test.low)
    pilot = Pilot(test.difference, float(half / critical_z(1, False)) ** 2, items, test.pairs, anytime)
    assumes = f"pilot: F1 {points(test.difference)} ({points(test.low)} to {points(test.high)})"
    return Size(
        goal, test.rater, assumes, np.maximum(items * size_needed(pilot, assumed.power), LEAST_ITEMS), 0
    )


def _of_win_rate(pilot: Pilot) -> Pilot:
    """For a gap that is one win rate less the other. A pilot with no loss is not taken at its word."""
    lead = pilot.gap if pilot.guess is None else pilot.guess
    return replace(pilot, own_share=max(1 - lead**2, 0.25))


def judge_as_stated(assumed: Assumptions, least: int, *, anytime: bool) -> list[Size]:
    """One vote on each item. With no ties, chance agrees half the time."""
    rate = assumed.agreement or _USUAL_AGREEMENT
    pilot = Pilot(2 * rate - 1, 1 / 1000, 1000, anytime=anytime, exact=True)
    to_follow = max(1000 * size_needed(pilot, assumed.power), least)
    to_measure = float(rate * (1 - rate) * (critical_z(1000, anytime) / MARGIN) ** 2)
    assumes = f"agreement {percent(rate, 0)}"
    return [
        Size("show that a judge beats chance", None, assumes, to_follow, to_follow),
        Size(f"know its agreement {WITHIN}", None, assumes, to_measure, to_measure),
    ]


def judges_from_pilot(evidence: Evidence, assumed: Assumptions, *, anytime: bool) -> list[Size]:
    """For the best few judges that people have checked."""
    checked = standings(evidence).dropna(subset="kappa")
    checked = checked[(checked["other"] == HUMANS) & (checked["rater"] != PANEL) & (checked["items"] > 1)]
    plain, sizes = critical_z(1, False), []
    for row in checked.head(_MOST_JUDGES).to_dict("records"):
        rater, items = row["rater"], row["items"]
        cast = votes(evidence).counts[against_humans(evidence)[rater][1]].sum()
        variance = float(((row["kappa_high"] - row["kappa_low"]) / 2 / plain) ** 2)
        pilot = Pilot(row["kappa"], variance, items, anytime=anytime)
        least = max(evidence.options.min_shared / row["comparisons"], LEAST_ITEMS / items)
        to_follow = np.maximum(size_needed(pilot, assumed.power), least)
        half = (row["agreement_high"] - row["agreement_low"]) / 2 * critical_z(1000, anytime) / plain
        assumes = f"pilot: agreement {percent(row['agreement'], 0)}"
        for goal, times in (
            ("tell whether it beats chance", to_follow),
            (f"know its agreement {WITHIN}", float(half / MARGIN) ** 2),
        ):
            sizes.append(Size(goal, rater, assumes, items * times, cast * times))
    return sizes
