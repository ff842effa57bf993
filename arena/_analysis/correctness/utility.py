"""The `utility` table: does a critique get the answer fixed more often than trying again with none?"""

from collections import defaultdict
from statistics import fmean

import numpy as np
import pandas as pd

from arena._analysis.claims.claim import Claim, Doubt, decide
from arena._analysis.correctness.give_away import gives_away
from arena._analysis.evidence import Evidence
from arena._analysis.frames import from_frame
from arena._analysis.layout import points
from arena._analysis.selection.labels import KNOWN_ANSWERS, TRUTH_SCORER, graded_by_truth
from arena._core.records import IMPORTED, NO_CRITIQUE, REVISIONS, SHOWN_CRITIQUES
from arena._core.text import counted, listed
from arena._stats.intervals import ALPHA, holm
from arena._stats.mcnemar import PairedTest, counted_test

#: Whether each revision is right, or NULL. Of repeats, the first that has a grade counts.
GRADED_REVISIONS = f"""(
    SELECT item_id, critic, reviser, bool_and(status <> 'ok') AS failed, count(*) AS repeats,
           arg_min(coalesce(revision_correct = 1, {graded_by_truth("revision")}), coalesce(repeat, 0))
               FILTER (status = 'ok') AS after
    FROM revisions LEFT JOIN (
        SELECT item_id, critic, reviser, rater, nullif(sign(avg(score) - 0.5), 0) / 2 + 0.5 AS score
        FROM memory.main.revision_scores WHERE status = 'ok' AND rater IN {TRUTH_SCORER} GROUP BY ALL
    ) USING (item_id, critic, reviser)
    LEFT JOIN (SELECT item_id, reference_answer FROM memory.main.items) USING (item_id)
    GROUP BY item_id, critic, reviser
)"""

#: `lost_by_failure` is where the control is right, and the critic's critique or its revision failed.
_COUNTS = f"""
    WITH graded AS MATERIALIZED {GRADED_REVISIONS},
    control AS (SELECT item_id, reviser, after AS alone FROM graded WHERE critic = '{NO_CRITIQUE}'),
    unwritten AS (
        SELECT item_id, critic, reviser, true AS failed FROM control
        JOIN (SELECT item_id, critic FROM critiques GROUP BY ALL HAVING bool_and(status <> 'ok'))
        USING (item_id)
        SEMI JOIN graded USING (critic, reviser) ANTI JOIN graded USING (item_id, critic, reviser)
    ), clustered AS (
        SELECT critic, reviser,
               count(after) FILTER (NOT correct) AS wrong, count(*) FILTER (after AND NOT correct) AS fixed,
               count(after) FILTER (correct) AS "right", count(*) FILTER (correct AND NOT after) AS broken,
               count(after = alone) AS paired,
               count(*) FILTER (after AND NOT alone) AS gained, count(*) FILTER (alone AND NOT after) AS lost,
               count(*) FILTER (failed) AS failed, count(*) FILTER (after IS NULL AND NOT failed) AS ungraded,
               count(*) FILTER (failed AND alone) AS lost_by_failure,
               count(*) FILTER (repeats > 1) AS repeated,
               (gained - lost) ** 2 AS squares, least(paired, 1) AS items
        FROM (FROM graded UNION ALL BY NAME FROM unwritten) LEFT JOIN control USING (item_id, reviser)
        LEFT JOIN {KNOWN_ANSWERS} USING (item_id) LEFT JOIN clusters USING (item_id)
        GROUP BY critic, reviser, coalesce(cluster, item_id)
    )
    SELECT critic, reviser, sum(COLUMNS(* EXCLUDE (critic, reviser)))::BIGINT FROM clustered GROUP BY ALL
"""


def utility(evidence: Evidence) -> pd.DataFrame:
    """Best first for each reviser. The control has a row too, with a lift of 0. `p_value` is uncorrected."""
    if not evidence.observations.has(REVISIONS):
        return from_frame(pd.DataFrame(), "utility")
    table = evidence.once(_counts).copy()
    test = _test(evidence, table)
    table["lift"], table["low"], table["high"] = test.difference, test.low, test.high
    table["p_value"] = np.where(test.cases > 0, test.p_value, np.nan)
    table.loc[table["critic"] == NO_CRITIQUE, ["low", "high", "p_value"]] = np.nan
    table["gives_away"] = table["critic"].map(_shares_given_away(evidence))
    if evidence.whole is evidence:
        _warn(evidence, table)
    order = ["reviser", "lift", "fixed", "critic"]
    table = table.sort_values(order, ascending=[True, False, False, True], ignore_index=True)
    return from_frame(table, "utility")


def helps(evidence: Evidence, reviser: str) -> dict[str, Claim]:
    """For each critic with a lift: whether it gets more answers right than a second try alone does."""
    table = evidence.once(_counts)
    table = table[(table["reviser"] == reviser) & (table["critic"] != NO_CRITIQUE) & (table["paired"] > 0)]
    test = _test(evidence, table)
    lost = table["lost_by_failure"]
    worst = _test(
        evidence,
        table.assign(
            paired=table["paired"] + table["failed"],
            lost=table["lost"] + lost,
            squares=table["squares"] + lost,
        ),
    )

    def failures(row: int) -> Doubt | None:
        if worst.difference[row] > 0 and worst.p_value[row] < ALPHA:
            return None
        return Doubt(
            f"{table['failed'].iloc[row]:,} of its critiques or revisions failed, and with those counted as "
            f"wrong its lift is unsettled ({points(worst.difference[row])} points)",
            "Running the failed work again would settle it.",
        )

    passing = (test.difference > 0) & (holm(test.p_value) < ALPHA)
    return {critic: decide(passing[row], [failures(row)]) for row, critic in enumerate(table["critic"])}


def _counts(evidence: Evidence) -> pd.DataFrame:
    return evidence.observations.frame(_COUNTS)


def _test(evidence: Evidence, table: pd.DataFrame) -> PairedTest:
    counts = (table[column].to_numpy() for column in ("paired", "gained", "lost", "squares", "items"))
    return counted_test(*counts, anytime=evidence.options.anytime)


def _shares_given_away(evidence: Evidence) -> dict[str, float]:
    """Answers known to be right are left out: to repeat one of those gives nothing away."""
    found = defaultdict(list)
    for critic, critique, reference in evidence.observations.rows(
        f"""
        SELECT critic, critique, reference_answer
        FROM ({SHOWN_CRITIQUES}) SEMI JOIN revisions USING (item_id, critic) JOIN items USING (item_id)
        LEFT JOIN {KNOWN_ANSWERS} USING (item_id) WHERE reference_answer <> '' AND correct IS NOT true
        """
    ):
        found[critic].append(gives_away(critique, reference))
    return {critic: fmean(cases) for critic, cases in found.items()}


def _warn(evidence: Evidence, table: pd.DataFrame) -> None:
    for reviser, rows in table.groupby("reviser"):
        whose = "The imported revisions" if reviser == IMPORTED else f"The revisions by {reviser}"
        graded = rows["wrong"] + rows["right"] + rows["paired"] > 0
        unpaired = sorted(rows["critic"][graded & (rows["paired"] == 0)])
        if NO_CRITIQUE not in set(rows["critic"]):
            evidence.warn(
                f"{whose} have no control, so there is no lift: a second try fixes some answers with no "
                f'critique at all. Add revisions made without one, under the critic "{NO_CRITIQUE}".'
            )
        elif unpaired:
            evidence.warn(f"{listed(unpaired)} share no graded item with the control, so they have no lift.")
    failed, ungraded = int(table["failed"].sum()), int(table["ungraded"].sum())
    if failed:
        evidence.warn(f"Utility leaves out {counted(failed, 'failed revision')}. They never count as wrong.")
    if ungraded:
        evidence.warn(
            f"Utility leaves out {counted(ungraded, 'revision')} with no grade. A grade comes from a "
            "revision_correct column, or from the scorer that `truth` names in arena.toml."
        )
    if table["repeated"].any():
        evidence.warn("Some revisions were repeated. Utility counts the first of each that has a grade.")
    if table["paired"].any() and not table["right"].any() and table["wrong"].any():
        evidence.note(
            "Only wrong answers were revised, so the lift cannot show the right answers that a critic breaks."
        )
