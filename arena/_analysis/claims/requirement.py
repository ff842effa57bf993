"""Whether the data support a claim such as `new>old`, in a sentence that can be quoted."""

import math
from dataclasses import dataclass, field, replace

from arena._analysis.agreement.standings import standings
from arena._analysis.claims.claim import Gap, Status
from arena._analysis.claims.critics import better, preferred
from arena._analysis.claims.parsing import parse_claim
from arena._analysis.claims.scores import score_raters
from arena._analysis.claims.standing import leading_sheet, leading_target
from arena._analysis.crowd.sampled import sole_voter
from arena._analysis.evidence import Evidence
from arena._analysis.groups import only_criteria, parts
from arena._analysis.judges.bias import flagged_probes
from arena._analysis.layout import points
from arena._analysis.rankings.fits import fits
from arena._analysis.rankings.leaderboard import shown_above
from arena._analysis.rankings.pair_tests import PairTest
from arena._analysis.rankings.position import in_one_order
from arena._core.records import CALIBRATED, HUMANS, PANEL, TRUTH
from arena._core.text import counted, listed, percent

_MOST_QUOTED = 6
_PEOPLES_VOTES = "people's votes"
_WORDS = {"supported": "supported", "unsettled": "not supported", "contested": "contested, so not supported"}


@dataclass(frozen=True)
class Requirement:
    """True if the data support the claim. The figures are NaN if nothing links the two critics."""

    status: Status
    sentence: str
    #: The rater whose figures these are. Where several must agree, it is the least sure.
    rater: str | None = None
    #: The first critic's win rate less the second's, or its F1 or mean score, and the 95% interval.
    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    #: The first critic's, with a tie as half a win.
    win_rate: float = math.nan
    #: As in `head_to_head`.
    p_value: float = math.nan
    #: Under `by`, the result in each group. The figures above are for all items.
    groups: dict[str, "Requirement"] = field(default_factory=dict, repr=False)
    #: If it is contested, a sentence for each check that overturns it.
    doubts: list[str] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return self.status == "supported"

    def __bool__(self) -> bool:
        return self.met

    def __str__(self) -> str:
        return self.sentence


def check_requirement(evidence: Evidence, claim: str) -> Requirement:
    """Under `by`, the claim must be supported in every group."""
    groups = {} if evidence.options.by is None else parts(evidence)
    raters = list(dict.fromkeys(name for each in (evidence, *groups.values()) for name in fits(each)))
    if evidence.humans is not None and not evidence.is_human.all():
        raters.append(CALIBRATED)
    raters += [name for each in (evidence, *groups.values()) for name in score_raters(each)]
    sheet = leading_sheet(evidence)
    rater, critic, rival = parse_claim(
        claim, sheet.authors if sheet else evidence.critics, [*dict.fromkeys(raters)]
    )
    overall = _check(evidence, rater, critic, rival)
    found = {label: _check(part, rater, critic, rival) for label, part in groups.items()}
    # A false point has no severity, so those groups go by recall, and only the whole can count it.
    if not groups or (not overall.met and any(part.severity for part in groups.values())):
        sentence = f"{critic}>{rival} is {_WORDS[overall.status]}. {overall.sentence}"
        return replace(overall, sentence=sentence, groups=found)

    by, failed = evidence.options.by, [f'"{label}"' for label, one in found.items() if not one.met]
    where = f"not supported where {by} is {listed(failed)}" if failed else f"supported in every group of {by}"
    # Groups that fail come first, so that they are never the ones cut.
    quoted = sorted(found, key=lambda label: found[label].met)[:_MOST_QUOTED]
    lines = [f"{critic}>{rival} is {where}."]
    lines += [
        f'Where {by} is "{label}": {_WORDS[found[label].status]}. {found[label].sentence}' for label in quoted
    ]
    doubts = [f'Where {by} is "{label}": {doubt}' for label, one in found.items() for doubt in one.doubts]
    status: Status = "contested" if doubts else "unsettled" if failed else "supported"
    return replace(overall, status=status, sentence="\n".join(lines), groups=found, doubts=doubts)


def quotable(evidence: Evidence, test: PairTest | Gap) -> str:
    """One sentence with the win rate, its interval, the p-value and what they rest on."""
    interval = "anytime-valid 95% interval" if evidence.options.anytime else "95% interval"
    show = percent if not isinstance(test, Gap) else points if test.in_points else "{:+z.3g}".format
    figures = [f"{interval} {show(test.low)} to {show(test.high)}", p_is(test.p_value)]
    if math.isnan(test.low):
        figures[0] = "too few different scores for an interval"
    if test.pairs > 1:
        figures[1] += f" after Holm's correction for {test.pairs:,} pairs"
    if isinstance(test, Gap):
        difference = show(test.difference) + " points" * test.in_points
        return f"{test.finding} (a difference of {difference}, {'; '.join(figures)})."
    rate = f"a {'fitted ' if test.fitted else ''}win rate of {percent(test.win_rate)}"
    whose, person = test.rater, None
    if test.rater in (HUMANS, CALIBRATED):
        person = sole_voter(evidence, [test.critic, test.opponent])
        whose = f"{person} alone" if person and test.rater == HUMANS else whose
    if test.rater == CALIBRATED:
        basis = f", from {f'the votes of {person} alone' if person else _PEOPLES_VOTES} and the judges' help"
    elif not test.comparisons:
        basis = ", whom it never met"
    else:
        basis = f" in {counted(test.comparisons, 'comparison')}"
    rows = fits(evidence)[test.rater].comparisons
    own = rows.involve(evidence.critics.index(test.critic), evidence.critics.index(test.opponent))
    is_weighed = test.rater != CALIBRATED and rows.weight is not None
    if is_weighed and (test.fitted or not in_one_order(rows, len(evidence.critics))[own].all()):
        basis += (
            f", with {'right and wrong answers' if test.rater == TRUTH else 'the two orders'} weighed equally"
        )
    style = ", at equal style" if evidence.options.style_control else ""
    claim = f"{test.critic} has {rate} against {test.opponent}{basis}"
    return f"By {whose}{style}, {claim} ({'; '.join(figures)})."


def _check(evidence: Evidence, rater: str | None, critic: str, rival: str) -> Requirement:
    """With the reasons as its sentence."""
    decision = better(evidence, critic, rival) if rater is None else preferred(evidence, rater, critic, rival)
    claim, tests = decision.claim, decision.tests
    if not tests:
        unlinked = f"No comparisons{f' by {rater}' if rater else ''} link the two critics."
        if leading_target(evidence):
            unlinked = f"There are no means{f' by {rater}' if rater else ''} for both."
        return Requirement("unsettled", only_criteria(evidence) or unlinked)
    passed = claim.status != "unsettled"
    telling = sorted((test for test in tests if test.passes == passed), key=lambda test: test.low)
    doubts, weakest = list(map(str, claim.doubts)), telling[0]
    sentences = [*(quotable(evidence, test) for test in telling[:_MOST_QUOTED]), *doubts]
    if claim.is_supported and not (rater and leading_target(evidence)):
        sentences += _limits(evidence.whole, [test.rater for test in tests])
    if isinstance(weakest, Gap):
        figures = weakest.difference, weakest.low, weakest.high, math.nan
    else:
        figures = 2 * weakest.win_rate - 1, 2 * weakest.low - 1, 2 * weakest.high - 1, weakest.win_rate
        sentences += [] if passed else _what_else_holds(evidence, weakest)
    return Requirement(
        claim.status, " ".join(sentences), weakest.rater, *figures, weakest.p_value, doubts=doubts
    )


def _what_else_holds(evidence: Evidence, test: PairTest) -> list[str]:
    """For a test that did not pass."""
    sentences = []
    if test.low > 0.5 and evidence.options.focus not in (test.critic, test.opponent):
        sentences.append(
            f"Alone, this pair has {p_is(test.p_alone)}. If you set out to test {test.critic}, "
            f"put it in focus (--focus) to correct over its pairs only."
        )
    if shown_above(evidence, test.rater)[
        evidence.critics.index(test.critic), evidence.critics.index(test.opponent)
    ]:
        sentences.append(
            f"The ratings do put {test.critic} higher, but they also draw on results against other critics."
        )
    return sentences


def _limits(evidence: Evidence, raters: list[str]) -> list[str]:
    """What stands between these raters' verdicts and people's."""
    models = [rater for rater in raters if rater == PANEL or rater in evidence.kinds]
    if not models:
        return []
    if leading_target(evidence):
        return [f"People did not label both, so nothing corrects {listed(models)} for a bias towards one."]
    checked = standings(evidence)
    following = set() if evidence.humans is None else set(checked.rater[checked.follows])
    doubted = [rater for rater in models if rater not in following]
    opening = "There are no human votes, so" if evidence.humans is None else "But"
    doubts = [f"{opening} {listed(doubted)} {_is(doubted)} not shown to follow people."] if doubted else []
    flags = flagged_probes(evidence).items()
    biased = [f"{rater} ({', '.join(probes)})" for rater, probes in flags if {rater, PANEL} & set(models)]
    return [*doubts, f"Bias is flagged in {listed(biased, 4)}."] if biased else doubts


def _is(names: list[str]) -> str:
    return "is" if len(names) == 1 else "are"


def p_is(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
