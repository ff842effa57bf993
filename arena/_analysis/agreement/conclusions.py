"""The `conclusions` table: one plain sentence per judge, then one on people and one on `calibrated`."""

from typing import Any

import pandas as pd

from arena._analysis.agreement.agreement import with_humans, with_truth
from arena._analysis.agreement.holdout import testing_part
from arena._analysis.agreement.people import against_humans, human_alpha, votes
from arena._analysis.agreement.stand_in import can_stand_in
from arena._analysis.calibrated.close_ranks import close_ranks
from arena._analysis.calibrated.judges_worth import judges_worth
from arena._analysis.comparisons import find
from arena._analysis.evidence import Evidence
from arena._analysis.frames import from_rows
from arena._analysis.reported_raters import reported_raters
from arena._core.records import CALIBRATED, HUMANS, TRUTH
from arena._core.text import counted, percent
from arena._stats.agreement import pair_agreement
from arena._stats.alt_test import MIN_ITEMS

_SLIGHT_KAPPA = 0.2
_MANY_FLIPS = 0.25
#: What the test's authors advise: with fewer people, there is no consensus to match.
_ENOUGH_PEOPLE = 3


def conclusions(evidence: Evidence) -> pd.DataFrame:
    """Under `holdout`, judges are summed up on the held-out items."""
    tested = testing_part(evidence)
    truth = {str(row.rater): _about_truth(row) for row in with_truth(tested).itertuples()}
    if evidence.humans is None:
        unchecked = "{} has not been checked against people, because there are no human votes."
        raters = [rater for rater in reported_raters(evidence) if rater != TRUTH or rater in evidence.kinds]
        said = {rater: "" if rater in truth else unchecked.format(rater) for rater in raters}
    else:
        said = {str(row.rater): _about_judge(row, tested) for row in with_humans(tested).itertuples()}
    found = [(rater, f"{sentence} {truth.get(rater, '')}".strip()) for rater, sentence in said.items()]
    if evidence.options.holdout and (truth or evidence.humans):
        found = [(rater, f"On the held-out items, {sentence}") for rater, sentence in found]
    if evidence.humans is not None:
        found.append((HUMANS, f"{_about_people(evidence)} {truth.get(HUMANS, '')}".strip()))
        for worth in judges_worth(evidence).itertuples():
            found.append((CALIBRATED, _about_worth(worth) + _about_close_ranks(close_ranks(evidence))))
    return from_rows(found, "conclusions")


def _about_truth(row: Any) -> str:
    who, picks = ("People", "pick") if row.rater == HUMANS else (row.rater, "picks")
    if not row.decided:
        return f"{who} saw no pair in which truth tells a right critique from a wrong one."
    chance = ""
    if not row.accuracy_low > 0.5:
        chance = ", which is worse than chance" if row.accuracy_high < 0.5 else ", which chance could explain"
    return (
        f"{who} {picks} the critique that truth shows to be right in {percent(row.accuracy, 0)} of the "
        f"{counted(row.decided, 'pair')} where only one is ({percent(row.accuracy_low, 0)} to "
        f"{percent(row.accuracy_high, 0)}; a tie counts half){chance}."
    )


def _about_judge(row: Any, evidence: Evidence) -> str:
    """Where many of a judge's ties are changes of mind, its agreement says little of any one verdict."""
    sentence, flips = _about_agreement(row, evidence), _flips(row.rater, evidence)
    if row.failed:
        sentence += f" That leaves out the {counted(row.failed, 'comparison')} on which it failed."
    if flips is None:
        return sentence
    flipping = f"flips with the order on {percent(flips[0], 0)} of {counted(row.comparisons, 'comparison')}"
    single = f"A single verdict names people's winner {percent(flips[1], 0)} of the time."
    if row.kappa_low > 0 and pd.isna(row.alt_test) and row.comparisons >= evidence.options.min_shared:
        agrees = f"it agrees with people on {percent(row.agreement, 0)} (kappa {row.kappa:.2f})"
        return f"{row.rater} {flipping}, and flips count as ties, so {agrees}. {single}"
    return f"{sentence} It {flipping}, and flips count as ties. {single}"


def _flips(rater: str, evidence: Evidence) -> tuple[float, float] | None:
    """The share of the checked comparisons that flips made ties, if large, and one verdict's accuracy."""
    humans, (judged, rows) = evidence.humans, against_humans(evidence)[rater]
    if humans is None or evidence.kinds.get(rater) != "judge":
        return None
    pairs = evidence.judged_pairs
    own = pairs.rater == list(evidence.kinds).index(rater)
    flipped = pairs.key[own & pairs.forward & pairs.reverse & ~pairs.consistent]
    flips = (find(judged.key, flipped) >= 0) & (judged.label == 0.5)
    label = humans.label[rows]
    if flips.sum() <= _MANY_FLIPS * len(flips) or (label == 0.5).all():
        return None
    return flips.mean(), 1 - abs(judged.outcome - label)[label != 0.5].mean()


def _about_agreement(row: Any, evidence: Evidence) -> str:
    options = evidence.options
    if not row.comparisons:
        return f"{row.rater} has not been checked against people, because they share no comparison."
    if row.comparisons < options.min_shared or row.items < MIN_ITEMS:
        return (
            f"{row.rater} agrees with people on {round(row.agreement * row.comparisons):,} of "
            f"{counted(row.comparisons, 'comparison')} from {counted(row.items, 'item')}, "
            "which is too little to say whether it can stand in for them."
        )
    if pd.isna(row.kappa):
        return (
            f"{row.rater} and people call every comparison a tie, which says nothing of how far they agree."
        )
    agrees = (
        f"it agrees with people on {percent(row.agreement, 0)} of {row.comparisons:,} comparisons "
        f"(kappa {row.kappa:.2f}, {row.kappa_low:.2f} to {row.kappa_high:.2f})"
    )
    if not row.kappa_low > 0:
        by_chance = "less often than chance" if row.kappa_high < 0 else "which chance alone could explain"
        despite = (
            ", though it passes the alternative annotator test"
            if row.alt_test in ("passed", "contested")
            else ""
        )
        return f"{row.rater} is not shown to follow people{despite}: {agrees}, {by_chance}."
    if pd.isna(row.alt_test):
        beats = "barely beats" if row.kappa < _SLIGHT_KAPPA else "beats"
        return (
            f"{row.rater} {beats} chance: {agrees}, but too few comparisons were voted on by two people "
            "to test whether it can stand in for one."
        )
    matches = (
        f"it agrees with a single person {percent(row.person_agreement, 0)} of the time, "
        f"where two people agree {percent(row.human_agreement, 0)} of the time"
    )
    test = f"the alternative annotator test ({counted(row.alt_test_people, 'person', 'people')})"
    if row.alt_test == "contested":
        return f"{row.rater} passes {test}{can_stand_in(evidence, row.rater).objections}"
    if row.alt_test == "passed":
        can = "can" if row.alt_test_people >= _ENOUGH_PEOPLE else "may be able to"
        return f"{row.rater} {can} stand in for a person on such items: it passes {test}, and {matches}."
    # A failed test may only lack data. "Cannot" takes an interval that lies beyond the allowance.
    verdict = "cannot" if row.gap_high < -options.epsilon else "is not shown to"
    return f"{row.rater} {verdict} stand in for a person: it fails {test}, and {matches}."


def _about_people(evidence: Evidence) -> str:
    counts = votes(evidence).counts
    counts = counts[counts.sum(axis=1) > 1]
    if not len(counts):
        return "No comparison was voted on by two people, so it is not known how far people agree."
    alpha = human_alpha(evidence)
    return (
        f"Two people agree {percent(pair_agreement(counts).mean(), 0)} of the time, on the "
        f"{counted(len(counts), 'comparison')} that two or more voted on"
        + ("." if pd.isna(alpha) else f" (Krippendorff's alpha {alpha:.2f}).")
    )


def _about_worth(row: Any) -> str:
    voted = counted(row.voted, "comparison")
    if row.voted == row.comparisons:
        return f"People voted on all {voted} that {CALIBRATED} covers, so the judges add nothing to it"
    if not row.added_votes:
        return f"The judges are not seen to add anything to people's votes on {voted}"
    return f"With the judges' help, people's votes on {voted} are worth about {row.effective_votes:,}"


def _about_close_ranks(close: pd.DataFrame) -> str:
    within_reach = close.dropna().sort_values("more_votes", kind="stable")
    if within_reach.empty:
        return "."
    row = within_reach.iloc[0]
    items = f"{counted(row.more_items, 'new item')} and " if row.more_items else ""
    more = counted(row.more_votes, "more vote")
    pair = f"{row.critic} from {row.opponent}"
    return f"; about {items}{more} would separate {pair} at least four times in five."
