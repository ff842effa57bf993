"""Whether the people who voted stand for others, and their single votes if they do."""

from collections.abc import Sequence

import numpy as np

from arena._analysis.comparisons import Comparisons, find
from arena._analysis.evidence import Evidence, cached
from arena._core.records import HUMANS
from arena._stats.arrays import BoolArray
from arena._stats.crowd import Crowd


def is_sample(evidence: Evidence, people: int) -> bool:
    """Whether intervals are to cover the choice of these people."""
    return evidence.options.crowd != "fixed" and people > 1


@cached
def voters(evidence: Evidence) -> list[str]:
    """The people who have a comparison."""
    voted = np.bincount(evidence.stacked[0], minlength=len(evidence.kinds)) > 0
    return [name for name, counts in zip(evidence.kinds, voted & evidence.is_human, strict=True) if counts]


@cached
def single_votes(evidence: Evidence) -> Crowd:
    """The votes behind the rows of `evidence.humans`, in the order of `person`, which indexes `voters`."""
    codes, rows = evidence.stacked
    by_people = evidence.is_human[codes]
    codes = codes[by_people]
    person = np.cumsum(np.diff(codes, prepend=codes[:1]) != 0)
    return Crowd(person, np.unique(rows.key[by_people], return_inverse=True)[1], rows.outcome[by_people])


def sole_voter(evidence: Evidence, critics: Sequence[str]) -> str | None:
    """The one person who voted on these critics together, or if nobody did, on any of them."""
    humans, votes = evidence.humans, single_votes(evidence)
    if humans is None:
        return None
    each = [humans.involve(evidence.critics.index(name)) for name in critics]
    rows = np.all(each, axis=0) if np.all(each, axis=0).any() else np.any(each, axis=0)
    people = votes.person[rows[votes.row]]
    return voters(evidence)[people[0]] if len(people) and people[0] == people[-1] else None


def humans_without(evidence: Evidence, gone: BoolArray) -> Comparisons:
    """The comparisons of `humans`, less the votes of these `voters`."""
    codes, rows = evidence.stacked
    kept = rows.take(evidence.is_human[codes]).take(~gone[single_votes(evidence).person])
    return kept.pooled()


def crowd_behind(
    evidence: Evidence, rater: str, rows: Comparisons, gone: BoolArray | None = None
) -> Crowd | None:
    """The votes behind some of a rater's rows. None unless its intervals cover the choice of people."""
    humans = evidence.humans
    if rater != HUMANS or humans is None or not is_sample(evidence, len(voters(evidence.whole))):
        return None
    votes = single_votes(evidence)
    if rows is humans:
        return votes
    row = find(humans.key, rows.key)[votes.row]
    if gone is not None:
        row[gone[votes.person]] = -1
    return Crowd(votes.person[row >= 0], row[row >= 0], votes.value[row >= 0])
