"""What people's ranking would be without some of them, and whether it rests on too few."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena._analysis.crowd.sampled import humans_without, is_sample, single_votes, voters
from arena._analysis.evidence import Evidence, cached
from arena._analysis.rankings.fits import direct_fits
from arena._core.records import HUMANS
from arena._core.text import counted, listed, percent
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.intervals import critical_value
from arena._stats.ratings.bradley_terry import POINTS, strengths
from arena._stats.ratings.games import Games, connected_groups
from arena._stats.ratings.sandwich import gap_variance

#: Those who may drive a result: this many of the people who hold at least this share of some critic's votes.
_MOST_SUSPECTS, _LEAST_SHARE = 10, 0.1


@dataclass(frozen=True)
class Change:
    sentence: str
    #: Whether it is about the critic on top, and so belongs with the headline.
    turns_headline: bool = False


def warn_of_people(evidence: Evidence) -> None:
    """For the ratings of `humans`. Groups of items are left alone: each would repeat the same."""
    people = len(voters(evidence))
    if evidence.whole is not evidence or not people:
        return
    if not is_sample(evidence, people):
        who, these = f"{people:,} people", "these people"
        if people == 1:
            who, these = "one person, or on votes that are not told apart", "that rater"
        why = "taken as fixed" if evidence.options.crowd == "fixed" else "too few to speak for others"
        evidence.note(
            f"{HUMANS} rests on {who}, {why}. The result describes {these}: "
            "its intervals cover the choice of items, but not of people."
        )
    found = driver(evidence)
    if found:
        evidence.warn(found.sentence)


@cached
def driver(evidence: Evidence) -> Change | None:
    """One person without whom a clear gap falls by over half, or else one who cast most of the votes."""
    names, humans = voters(evidence), evidence.humans
    if humans is None or len(names) < 2:
        return None
    votes = single_votes(evidence)
    weight = votes.share
    shares = np.bincount(votes.person, weight) / len(humans)
    plain = evidence.options.method == "bt" and not evidence.options.style_control
    suspects = _suspects(humans.games(len(evidence.critics)).take(votes.row), votes.person, weight)
    falls = [_fall(evidence, person) for person in suspects] if plain else []
    _, person, change = max(
        filter(None, falls),
        key=lambda fall: (fall[2].turns_headline, fall[0]),
        default=(0, shares.argmax(), None),
    )
    cast = f"{names[person]}, who has {percent(shares[person], 0)} of the weight in {HUMANS}"
    if change:
        return Change(
            f"One person drives a result: without {cast}, {change.sentence}.", change.turns_headline
        )
    if shares[person] > max(0.5, 1.5 / len(names)):
        return Change(f"One person drives the result: it mostly describes {cast}.")
    return None


def without(evidence: Evidence, names: Sequence[str]) -> Change:
    """What changes in the Bradley-Terry ratings of `humans`. The sentence follows "Without them, "."""
    humans, gone = evidence.humans, np.isin(voters(evidence), names)
    if humans is None or not gone.any():
        return Change("no rating changes")
    if gone.all():
        return Change("no human vote is left", turns_headline=True)
    everyone, others = (
        humans.games(len(evidence.critics)),
        humans_without(evidence, gone).games(len(evidence.critics)),
    )
    before, after = strengths(everyone), strengths(others)
    kept = others.played.sum(axis=1) > 0
    group, old_group = connected_groups(others.played > 0), connected_groups(everyone.played > 0)
    top = _top(evidence, before, everyone.played.sum(axis=1) > 0)
    if (group != old_group).any():
        return Change("people's votes no longer link all the critics", turns_headline=True)
    new_top = _top(evidence, after, kept)
    if top != new_top:
        verb = "is" if len(new_top) == 1 else "are"
        return Change(f"{listed(new_top, 3)} {verb} on top by people's votes, not {listed(top, 3)}", True)
    moved = counted(int(np.ceil(POINTS * np.abs(after - before).max())), "point")
    return Change(f"people's votes keep {listed(top, 3)} on top, and no rating moves by more than {moved}")


def _top(evidence: Evidence, strength: FloatArray, played: BoolArray) -> list[str]:
    best = played & (strength > strength[played].max() - 1e-8)
    return [evidence.critics[code] for code in np.flatnonzero(best)]


def _suspects(votes: Games, person: IntArray, weight: FloatArray) -> list[int]:
    n = votes.n_critics
    totals = np.bincount(votes.critic, weight, n) + np.bincount(votes.opponent, weight, n)
    # Nobody can hold more of a critic's votes than all their own, so most people need no count by critic.
    possible = np.bincount(person, weight) >= _LEAST_SHARE * totals[totals > 0].min()
    rows = np.flatnonzero(possible[person])
    critic = np.concatenate([votes.critic[rows], votes.opponent[rows]])
    cells, cell = np.unique(np.tile(person[rows], 2) * n + critic, return_inverse=True)
    most = np.zeros(len(possible))
    np.maximum.at(most, cells // n, np.bincount(cell, np.tile(weight[rows], 2)) / totals[cells % n])
    largest = np.argsort(-most, kind="stable")[:_MOST_SUSPECTS]
    return [int(code) for code in largest if most[code] >= _LEAST_SHARE]


def _fall(evidence: Evidence, person: int) -> tuple[float, int, Change] | None:
    """The gap that falls most, if by over half and by more than the choice of items could explain."""
    fit = direct_fits(evidence)[HUMANS].fit
    others = humans_without(evidence, np.arange(len(voters(evidence))) == person).games(len(evidence.critics))
    after, group = strengths(others), connected_groups(others.played > 0)
    gap = after[:, None] - after
    half = critical_value(np.minimum.outer(fit.df, fit.df)) * np.sqrt(gap_variance(fit.covariance))
    fall = (fit.gap - gap) / np.maximum(half, 1e-9)
    counts = (group[:, None] == group) & (fit.gap > half) & (gap < fit.gap / 2) & (fall > 1)
    if not counts.any():
        return None
    leader = int(fit.strength.argmax())
    turned = bool((counts & (gap <= 0))[leader].any())
    if turned:
        counts &= (np.arange(len(gap)) == leader)[:, None] & (gap <= 0)
    pair = np.unravel_index(np.where(counts, fall, 0).argmax(), fall.shape)
    first, second = (evidence.critics[code] for code in pair)
    points = f"{POINTS * gap[pair]:+z.0f} points, not {POINTS * fit.gap[pair]:+.0f}"
    sentence = f"the lead of {first} over {second} is {points}"
    return fall[pair], person, Change(sentence, turned)
