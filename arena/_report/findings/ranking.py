"""The headline: who is best, by whom, and what stands against it. `claims` decides; this only words it."""

import pandas as pd

from arena._analysis.claims.claim import Claim
from arena._analysis.claims.critics import beats, best, is_useless, unconvinced
from arena._analysis.claims.requirement import quotable
from arena._analysis.crowd.sampled import sole_voter, voters
from arena._analysis.judges.bias import flagged_probes
from arena._analysis.panel.panel import barely_seen
from arena._analysis.rankings.pair_tests import pair_test
from arena._analysis.tables import Tables
from arena._core.records import CALIBRATED, HUMANS, PANEL
from arena._core.text import counted, listed, percent

Rankings = dict[str, pd.DataFrame]


def ranking_findings(tables: Tables, found: Rankings) -> list[str]:
    """The first rater of `found` leads. The others only say whom they put first."""
    (rater, ranking), *others = found.items()
    rivals = {
        name: other for name, other in others if name != HUMANS and not is_useless(tables.evidence, name)
    }
    if PANEL in rivals and barely_seen(tables.evidence):
        del rivals[PANEL]
    focus = tables.options.focus if tables.options.focus in ranking.index else None
    headline = _in_focus(tables, rater, focus, ranking) if focus else _lead(tables, rater, ranking)
    compared = tables.get("coverage").query("items_compared > 0").critic
    absent = [critic for critic in compared if critic not in ranking.index]
    sentences = [headline + (f" That ranking leaves out {listed(absent, 4)}." if absent else "")]
    # A different leader is a disagreement only if both raters rank the same critics.
    alike = {name: other for name, other in rivals.items() if set(other.index) == set(ranking.index)}
    if alike and focus:
        return sentences + _other_places(focus, ranking, alike)
    if alike:
        return sentences + _second_opinions(
            leaders(ranking), {name: leaders(other) for name, other in alike.items()}
        )
    for name, other in list(rivals.items())[:1]:
        who = _who(tables, name, other)
        sentences.append(
            f"{who[0].upper()}{who[1:]} ranks {listed(leaders(other), 3)} first of "
            f"{counted(len(other), 'critic')}."
        )
    return sentences


def leaders(ranking: pd.DataFrame) -> list[str]:
    return sorted(ranking.index[ranking.rating > ranking.rating.max() - 1e-6])


def who_else(ranking: pd.DataFrame) -> str:
    """A clause on the critics that could also be first."""
    contenders = [critic for critic in ranking.index[ranking.rank_best == 1] if critic != ranking.index[0]]
    if len(contenders) == len(ranking) - 1 > 1:
        return "the evidence is too thin to rule out any of the others"
    return f"{listed(contenders, 4)} could also be first" if contenders else "its lead is not settled"


def _lead(tables: Tables, rater: str, ranking: pd.DataFrame) -> str:
    evidence, whose, (leader, *level) = tables.evidence, _whose(tables, rater, ranking), leaders(ranking)
    if level:
        return f"{whose}, no critic is ahead: {listed([leader, *level])} have the same rating."
    claim, critics = best(evidence, rater, leader), counted(len(ranking), "critic")
    rate = f"a fitted win rate of {percent(ranking.win_rate[leader])}"
    if claim.is_supported:
        return f"{whose}, {leader} is clearly the best of {critics}, with {rate}."
    if claim.status == "contested":
        who, test = _who(tables, rater, ranking), pair_test(evidence, rater, leader, ranking.index[1])
        finding = f"ranks {leader} first of {critics}, with {rate}"
        if len(ranking) == 2 and test:
            finding = f"prefers {leader} to {test.opponent} ({percent(test.win_rate)})"
        return f"{who[0].upper()}{who[1:]} {finding}{claim.objections}"
    doubt = who_else(ranking)
    if ranking.rank_worst[leader] == 1 and (others := unconvinced(evidence, rater, leader)):
        doubt = f"by {listed(others, 3)} its lead is not settled"
    return f"{whose}, {leader} has the top rating of {critics}, but {doubt}."


def _in_focus(tables: Tables, rater: str, focus: str, ranking: pd.DataFrame) -> str:
    evidence = tables.evidence
    results: dict[str, list[str]] = {"beats": [], "loses to": [], "is not told apart from": []}
    contested: dict[Claim, list[str]] = {}
    tests = [
        test
        for rival in ranking.index
        if rival != focus and (test := pair_test(evidence, rater, focus, rival))
    ]
    for test in tests:
        ahead = test if test.win_rate > 0.5 else pair_test(evidence, rater, test.opponent, focus) or test
        claim = beats(evidence, ahead)
        if len(tests) == 1:
            ending = {"supported": "", "unsettled": " That does not tell them apart."}
            return quotable(evidence, test) + ending.get(
                claim.status, "".join(f" {doubt}" for doubt in claim.doubts)
            )
        if claim.status == "contested":
            contested.setdefault(claim, []).append(
                f"{ahead.critic} over {ahead.opponent} ({percent(ahead.win_rate)})"
            )
        else:
            verb = "beats" if ahead is test else "loses to"
            results[verb if claim.is_supported else "is not told apart from"].append(test.opponent)
    record = "; ".join(f"{verb} {listed(names, 4)}" for verb, names in results.items() if names)
    place = f"number {_place(focus, ranking)} of {len(ranking):,}"
    whose = _whose(tables, rater, ranking)
    sentences = [
        f"{whose}, {focus} {record}. Its rating is {place}." if record else f"{whose}, {focus} is {place}."
    ]
    for claim, pairs in list(contested.items())[:1]:
        sentences.append(f"The test favours {listed(pairs, 3)}{claim.objections}")
    rest = [pair for pairs in list(contested.values())[1:] for pair in pairs]
    return " ".join([*sentences, *([f"Also contested: {listed(rest, 3)}."] if rest else [])])


def _who(tables: Tables, rater: str, ranking: pd.DataFrame) -> str:
    """The rater, as the singular subject of a sentence."""
    evidence = tables.evidence
    if rater in (HUMANS, CALIBRATED):
        person = sole_voter(evidence, leaders(ranking)[:1])
        votes = f'the vote of "{person}" alone' if person else "people's vote"
        return f"{votes}, extended with the judges' help," if rater == CALIBRATED else votes
    return "the panel of judges" if rater == PANEL else f"the {evidence.kinds[rater]} {rater}"


def _whose(tables: Tables, rater: str, ranking: pd.DataFrame) -> str:
    evidence, whose = tables.evidence, "the panel of judges" if rater == PANEL else rater
    if rater in (HUMANS, CALIBRATED):
        about = tables.options.focus if tables.options.focus in ranking.index else leaders(ranking)[0]
        person = sole_voter(evidence, [str(about)])
        people = (
            f"the votes of these {len(voters(evidence)):,} people"
            if tables.options.crowd == "fixed"
            else "people's votes"
        )
        whose = f'the votes of "{person}" alone' if person else people
        whose += ", extended with the judges' help" if rater == CALIBRATED else ""
    elif rater in flagged_probes(evidence):
        whose += f", which is flagged for bias ({', '.join(flagged_probes(evidence)[rater])})"
    return f"By {whose}{', at equal style' if tables.options.style_control else ''}"


def _place(critic: str, ranking: pd.DataFrame) -> int:
    return 1 + int((ranking.rating > ranking.rating[critic] + 1e-6).sum())


def _other_places(focus: str, ranking: pd.DataFrame, others: Rankings) -> list[str]:
    places = {name: _place(focus, other) for name, other in others.items()}
    views = [f"number {place} by {name}" for name, place in places.items() if place != _place(focus, ranking)]
    return [f"Not all raters agree: it is {listed(views, 4)}."] if views else []


def _second_opinions(first: list[str], tops: dict[str, list[str]]) -> list[str]:
    """A rater that ties the leader with another critic neither differs nor agrees."""
    differing: dict[str, list[str]] = {}
    for name, top in tops.items():
        if not {*top} & {*first}:
            differing.setdefault(listed(top, 3), []).append(name)
    if differing:
        views = [
            f"the rater {names[0]} puts {top} first"
            if len(names) == 1
            else f"the raters {listed(names, 4)} put {top} first"
            for top, names in differing.items()
        ]
        return [f"Not all raters agree: {listed(views, 4)}."]
    agreeing = [name for name, top in tops.items() if top == first and len(top) == 1]
    return [f"The same critic is on top by {listed(agreeing, 4)}."] if agreeing else []
