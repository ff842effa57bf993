"""The `panel` rater: three or more judges as one."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from arena._analysis.comparisons import Comparisons, find, item_of, key_of
from arena._analysis.evidence import Evidence, cached_on_whole
from arena._analysis.panel.pooled_scores import ScorePooling, score_poolings
from arena._analysis.panel.votes import LEAST_RATERS, Pooling
from arena._analysis.texts import TEXTS, find_texts
from arena._core.text import counted, listed
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.panel.vote_matrix import Votes


@dataclass(frozen=True)
class PairPooling:
    #: The key of the comparison in each of the rows of `pooling`.
    key: IntArray
    pooling: Pooling


def panel(evidence: Evidence) -> Comparisons | None:
    """The panel's comparisons, or None with fewer than three judges.

    An outcome is the panel's decision, not its confidence: averaged posteriors would pull every rating
    toward the middle, and each method by a different amount.
    """
    pooled = evidence.whole.once(_panel)
    return pooled and evidence.within(pooled)


def _panel(evidence: Evidence) -> Comparisons | None:
    pairs = pair_pooling(evidence)
    if pairs is not None:
        pairs.pooling.warn_of_limits(evidence, "comparisons")
        alone = int((pairs.pooling.has_vote.sum(axis=1) == 1).sum())
        if alone:
            evidence.note(
                f"The panel has only one judge's verdict for {alone:,} of its "
                f"{counted(len(pairs.key), 'comparison')}."
            )
        if barely_seen(evidence):
            evidence.warn(
                f"Fewer than {LEAST_RATERS} of the panel's judges saw {listed(barely_seen(evidence))}, so "
                "it does not lead the report. Let every judge rate every critic, or use --panel none."
            )
        return evidence.compared(pairs.key, pairs.pooling.decisions / 2 + 0.5, _mean_order(evidence, pairs))
    scores = _yes_no_panel(evidence)
    if scores is not None:
        scores.pooling.warn_of_limits(evidence, "yes/no scores of critiques")
        return _compared(evidence, scores)
    if evidence.options.panel not in ("auto", "none") and not score_poolings(evidence):
        names = list(_members(evidence))
        found = f"only {listed(names)}" if names else "none"
        verb = "is" if len(names) == 1 else "are"
        evidence.warn(f"There is no panel: it needs {LEAST_RATERS} judges, and there {verb} {found}.")
    return None


@cached_on_whole
def barely_seen(evidence: Evidence) -> list[str]:
    """The current critics that the panel rates, but on the word of too few of its judges to be a panel's."""
    seen = np.zeros(len(evidence.critics), dtype=int)
    for rows in _members(evidence).values():
        seen += np.bincount(np.append(rows.critic, rows.opponent), minlength=len(seen)) > 0
    names = [evidence.critics[code] for code in np.flatnonzero((seen > 0) & (seen < LEAST_RATERS))]
    return [name for name in names if name not in evidence.earlier_versions]


def _mean_order(evidence: Evidence, pairs: PairPooling) -> FloatArray:
    total = np.zeros(len(pairs.key))
    for judge in _members(evidence).values():
        if judge.order is not None:
            total[np.searchsorted(pairs.key, judge.key)] += judge.order
    return np.asarray(total / pairs.pooling.has_vote.sum(axis=1))


def _members(evidence: Evidence) -> dict[str, Comparisons]:
    """The current judges' comparisons. A judge whose verdicts all failed is a member with none."""
    nothing = evidence.stacked[1].take(slice(0))
    judges = dict.fromkeys(_asked_for_verdicts(evidence), nothing) | evidence.of_kind("judge")
    return {name: rows for name, rows in sorted(judges.items()) if name not in evidence.earlier_versions}


def _asked_for_verdicts(evidence: Evidence) -> list[str]:
    raters = list(evidence.kinds.items())
    asked = np.flatnonzero(np.bincount(evidence.judged_pairs.rater))
    return [name for name, kind in (raters[code] for code in asked) if kind == "judge"]


def _yes_no_panel(evidence: Evidence) -> ScorePooling | None:
    """The pooling of yes/no scores of critiques, if those scores are all that the judges gave."""
    judges = set(_members(evidence))
    if len(judges) < LEAST_RATERS or judges & set(_asked_for_verdicts(evidence)):
        return None
    scores = score_poolings(evidence).get("critique")
    return scores if scores is not None and judges <= set(scores.pooling.raters) else None


@cached_on_whole
def pair_pooling(evidence: Evidence) -> PairPooling | None:
    """The judges' votes on comparisons. None if they are too few, or only said yes or no to single texts."""
    judges = _members(evidence)
    if evidence.options.panel == "none" or len(judges) < LEAST_RATERS or _yes_no_panel(evidence) is not None:
        return None
    key = np.sort(np.concatenate([judge.key for judge in judges.values()]))
    if not len(key):
        return None
    key = key[np.append(True, key[1:] != key[:-1])]
    votes = np.zeros((len(key), len(judges)), np.int8)
    has_vote = np.zeros(votes.shape, bool)
    for column, judge in enumerate(judges.values()):
        rows = np.searchsorted(key, judge.key)
        votes[rows, column] = 2 * judge.label - 1
        has_vote[rows, column] = True
    truth = np.full(len(key), np.nan)
    if evidence.humans is not None:
        voted = find(key, evidence.humans.key)
        truth[voted >= 0] = 2 * evidence.humans.label[voted[voted >= 0]] - 1
    longer = partial(_longer, evidence, key)
    return PairPooling(
        key,
        Pooling(
            evidence.options, list(judges), votes, has_vote, evidence.clusters(item_of(key)), truth, longer
        ),
    )


def _longer(evidence: Evidence, key: IntArray) -> Votes:
    """For each comparison, 1 if its critic wrote more than the opponent, -1 if less, or else 0."""
    texts, length = evidence.observations.arrays(f"SELECT key, length(critique) FROM {TEXTS} ORDER BY key")
    mine, theirs = np.append(length, np.nan)[find_texts(key, texts)]
    return np.array(np.nan_to_num(np.sign(mine - theirs)), dtype=np.int8)


def _compared(evidence: Evidence, scores: ScorePooling) -> Comparisons:
    """The better pooled score wins, as it does for a single rater."""
    coded = scores.scores
    pairs = coded.merge(coded, on="item")
    pairs = pairs[pairs.critic_x < pairs.critic_y].sort_values(["item", "critic_x", "critic_y"])
    item, critic, opponent = pairs[["item", "critic_x", "critic_y"]].to_numpy(dtype=np.int64).T
    outcome = np.sign(pairs.score_x.to_numpy() - pairs.score_y.to_numpy()) / 2 + 0.5
    return evidence.compared(key_of(item, critic, opponent), outcome)
