"""Remarks on the data themselves. Every report makes them, whichever tables it shows."""

import numpy as np
import pandas as pd

from arena._analysis.agreement.annotators import VOTES
from arena._analysis.comparisons import critics_of, item_of, key_of
from arena._analysis.crowd.standouts import has_habit
from arena._analysis.evidence import INATTENTIVE, Evidence, cached
from arena._analysis.frames import from_rows
from arena._analysis.judged_pairs import JudgedPairs
from arena._analysis.judges.raters import tally
from arena._analysis.rankings.coverage import critique_counts
from arena._analysis.remarks import Level
from arena._analysis.reported_raters import reported_raters
from arena._analysis.texts import have_same_text
from arena._core.records import CRITIQUES, HUMANS, VERDICTS
from arena._core.text import counted, listed, percent
from arena._stats.intervals import ALPHA, mean_interval

#: Position bias is reported when one position's share of wins is over 50% by this much, beyond chance.
_POSITION_BIAS = 0.1
#: Tossing a coin gives the same verdict in both orders half the time.
_LEAST_CONSISTENCY = 0.7
#: A judge or scorer that was given a smaller share of the rated items is named.
_LEAST_COVERAGE = 0.9
#: From these shares of a rater's work, its failures are worth a warning, and a serious one.
_SOME_FAILED, _MANY_FAILED = 0.02, 0.1


def warn_of_data(evidence: Evidence) -> None:
    _warn_of_left_out(evidence)
    _warn_of_failures(evidence)
    _warn_of_rater_coverage(evidence)
    _warn_of_order(evidence)
    _warn_of_critiques(evidence)
    _warn_of_identical_texts(evidence)


def notes(evidence: Evidence) -> pd.DataFrame:
    """The `notes` table. The other tables must have been computed."""
    evidence.once(warn_of_data)
    return from_rows([(level.name.lower(), note) for level, note in evidence.remarks.worst_first()], "notes")


def _warn_of(evidence: Evidence, sentences: dict[str, str], rest: str, level: Level = Level.WARNING) -> None:
    evidence.remarks.add_each(sentences, lambda others: f"{listed(others)} {rest}", level)


def _warn_of_failures(evidence: Evidence) -> None:
    count, raters = tally(evidence), list(evidence.kinds)
    for noun, good, failed in (
        ("verdict", count.verdicts, count.failed_verdicts),
        ("score", count.scores, count.failed_scores),
    ):
        share = failed / np.maximum(failed + good, 1)
        worst = sorted(np.flatnonzero(failed).tolist(), key=lambda code: -share[code])
        each = [
            f"{raters[code]} has {counted(failed[code], f'invalid {noun}')} out of "
            f"{failed[code] + good[code]:,}"
            for code in worst
        ]
        if each:
            most = share[worst[0]]
            level = (
                Level.SERIOUS
                if most >= _MANY_FAILED
                else Level.WARNING
                if most >= _SOME_FAILED
                else Level.NOTE
            )
            evidence.warn(
                f"{listed(each, 5)}. Failures are left out of the figures, and never count as ties.", level
            )
    sentences = {
        raters[code]: f"{raters[code]} has {counted(count.waiting[code], 'comparison')} left out, "
        "because the other order failed or is still to run."
        for code in np.flatnonzero(count.waiting > 0)
    }
    unfinished = (count.waiting > count.failed_verdicts).any()
    _warn_of(
        evidence,
        sentences,
        "also have comparisons that wait for the other order.",
        Level.WARNING if unfinished else Level.NOTE,
    )
    if (count.verdicts + count.failed_verdicts).any() and not len(evidence.stacked[1]):
        evidence.warn("No comparison is complete yet, so there are no ratings.")


def _warn_of_rater_coverage(evidence: Evidence) -> None:
    if len(evidence.kinds) < 2 or evidence.is_human.all():
        return
    sentences = {
        rater: f"{rater} has seen only {seen:,} of the {total:,} rated items. "
        "Its figures are for those alone, and may differ from other raters' for that reason."
        for rater, seen, total in evidence.observations.rows(
            """
            SELECT rater, count(DISTINCT item_id), (SELECT count(*) FROM
                (SELECT item_id FROM verdicts UNION SELECT item_id FROM scores))
            FROM (SELECT rater, item_id FROM verdicts UNION ALL SELECT rater, item_id FROM scores)
            JOIN rater_codes USING (rater) WHERE kind <> 'human' GROUP BY rater ORDER BY rater
            """
        )
        if seen < _LEAST_COVERAGE * total and rater not in evidence.earlier_versions
    }
    _warn_of(evidence, sentences, "have also seen only some of the items.")


def _warn_of_order(evidence: Evidence) -> None:
    if not evidence.observations.has(VERDICTS):
        return
    count, raters = tally(evidence), list(evidence.kinds)
    judges = np.array([kind == "judge" for kind in evidence.kinds.values()], dtype=bool)
    strict = " --swap strict cannot check them." if evidence.options.swap == "strict" else ""
    sentences = {
        raters[code]: f"{raters[code]} was run in one order only on {count.one_order[code]:,} of "
        f"{counted(count.one_order[code] + count.both_orders[code], 'comparison')}, "
        f"so no single verdict there is checked for position.{strict}"
        for code in np.flatnonzero(judges & (count.one_order > 0))
    }
    _warn_of(evidence, sentences, "were also run in one order only.", Level.NOTE)
    sentences = {
        raters[code]: f"{raters[code]} has low swap consistency: it gives the same verdict in both orders on "
        f"{count.consistent[code]:,} of {counted(count.both_orders[code], 'comparison')} "
        f"({percent(count.consistent[code] / count.both_orders[code], 0)})."
        for code in np.flatnonzero(judges & (count.consistent < _LEAST_CONSISTENCY * count.both_orders))
    }
    _warn_of(evidence, sentences, "also have low swap consistency.", Level.NOTE)
    _warn_of(evidence, position_biases(evidence), "also show position bias.", Level.NOTE)
    weighed = [
        rater
        for rater, rows in reported_raters(evidence).items()
        if rows.order is not None and rows.weight is not None
    ]
    if weighed:
        evidence.warn(
            f"Some critics were shown first more often than others, so the win rates and ratings by "
            f"{listed(weighed)} weigh the two orders equally. If critic_a was not the one shown first, "
            "because "
            "the order was shuffled, say so with --shuffled.",
            Level.SERIOUS,
        )


@cached
def position_biases(evidence: Evidence) -> dict[str, str]:
    """A sentence on each judge, and on `humans`, whose ordinary verdicts favour a position."""
    count = tally(evidence)
    groups = {rater: [code] for code, (rater, kind) in enumerate(evidence.kinds.items()) if kind == "judge"}
    people = np.flatnonzero(evidence.is_human)
    decided = (count.first + count.second)[people]
    one_sided = has_habit(count.first[people], decided) | has_habit(count.second[people], decided)
    # Those few are named with the annotators table, and the others are not to be blamed for them.
    groups[HUMANS] = list(people[~one_sided])
    sentences = {}
    for name, codes in groups.items():
        first, second = count.first[codes].sum(), count.second[codes].sum()
        is_large = abs(first - second) > 2 * _POSITION_BIAS * (first + second)
        pairs = evidence.judged_pairs
        if is_large and _has_position_bias(evidence, pairs.take(np.isin(pairs.rater, codes))):
            sentences[name] = (
                f"The verdicts of {name} show position bias: of those that name a winner, "
                f"{percent(max(first, second) / (first + second), 0)} name the one shown "
                f"{'first' if first > second else 'second'}."
            )
    return sentences


def _has_position_bias(evidence: Evidence, pairs: JudgedPairs) -> bool:
    """Whether a position wins beyond chance, once each pair's two orders weigh the same.

    Unweighted, a strong critic that was always shown first would look like a bias toward the first position.
    """
    pairs = pairs.take(pairs.first + pairs.second > 0)
    decided = pairs.first + pairs.second
    pair = np.unique(key_of(0, *critics_of(pairs.key)), return_inverse=True)[1]
    weight = np.ones(len(pair))
    only = pairs.forward & ~pairs.reverse, pairs.reverse & ~pairs.forward
    totals = [np.bincount(pair, decided * side)[pair] for side in only]
    for side, total in zip(only, totals, strict=True):
        weight[side] = np.minimum(*totals)[side] / total[side]
    rate = mean_interval(
        pairs.first / decided, evidence.clusters(item_of(pairs.key)), weights=weight * decided
    )
    return rate.p_value < ALPHA


def _warn_of_critiques(evidence: Evidence) -> None:
    written, failed, truncated = critique_counts(evidence)
    critics = evidence.critics
    current = ~np.isin(critics, evidence.earlier_versions) & (written + failed > 0)
    most = written[current].max(initial=0)
    short = np.flatnonzero(current & ((written < most) | (failed > 0))).tolist()
    if short:
        counts = [
            f"{critics[code]} has {written[code]:,}{f' ({failed[code]:,} failed)' if failed[code] else ''}"
            for code in sorted(short, key=lambda code: written[code])
        ]
        evidence.warn(
            f"Critics' coverage is incomplete: the best-covered has critiques for {counted(most, 'item')}; "
            f"{listed(counts, 10)}. A critic is rated only on its own items, which may be the easier ones."
        )
    sentences = {
        critics[code]: f"{critics[code]} hit its token cap on {truncated[code]:,} of "
        f"{counted(written[code], 'critique')}. Truncated critiques are judged as they are; "
        "raise max_tokens to let them finish."
        for code in np.flatnonzero(truncated > 0)
    }
    _warn_of(evidence, sentences, "also have truncated critiques.")


def _warn_of_identical_texts(evidence: Evidence) -> None:
    if not evidence.observations.has(CRITIQUES):
        return
    codes, rows = evidence.stacked
    decided = have_same_text(evidence.observations, rows.key) & (rows.label != 0.5)
    if decided.any():
        raters = np.array(list(evidence.kinds), dtype=object)[np.unique(codes[decided])]
        evidence.warn(
            f"{listed(list(raters))} named a winner between two identical critiques, in "
            f"{counted(int(decided.sum()), 'comparison')}. People's votes and imported rows count as given. "
            "Check that these are the texts that were rated.",
            Level.SERIOUS,
        )


def _warn_of_left_out(evidence: Evidence) -> None:
    query = evidence.observations.rows
    for who, why in (
        ("excluded = 1", ("excluded person", "excluded people")),
        (
            f"coalesce(excluded, 0) = 0 AND name IN {INATTENTIVE}",
            ("person who failed the attention checks", "people who failed the attention checks"),
        ),
    ):
        people = f"SELECT name FROM participants WHERE role = 'rater' AND {who}"
        names = [name for (name,) in query(f"{people} ORDER BY name")]
        if names:
            ((votes,),) = query(f"SELECT count(*) FROM {VOTES} WHERE rater IN ({people})")
            evidence.warn(
                f"The report leaves out {counted(votes, 'vote')} by {counted(len(names), *why)}: "
                f"{listed(names)}.",
                Level.SERIOUS,
            )
    if evidence.earlier_versions:
        evidence.warn(
            f"Settings have changed, so the data hold earlier versions: {listed(evidence.earlier_versions)}. "
            "Each keeps its own name, and is never pooled with the current one."
        )
