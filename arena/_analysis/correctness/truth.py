"""The rater `truth`: of two critiques of one answer, the one that is right about that answer wins.

Where its errors are known, that is the one with the higher F1 on them, or else with fewer false points.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena._analysis.comparisons import Comparisons, key_in_sql
from arena._analysis.errors.readings import READINGS, current_readers
from arena._analysis.evidence import Evidence, cached
from arena._analysis.selection.labels import KNOWN_ANSWERS
from arena._core.records import HUMAN_JUDGEMENTS, HUMANS, IMPORTED, JUDGEMENTS, POINTS, TRUTH

#: The readers that have given way to others in arena.toml.
_REPLACED = "(SELECT name FROM participants WHERE role = 'reader' AND (settings ->> 'replaced') = 'true')"

PEOPLES_JUDGEMENTS = "(FROM human_judgements SEMI JOIN counted_raters USING (rater) WHERE status = 'ok')"

#: Whether each critique says that the answer is wrong, as `says`. NULL is a failure.
#: An imported one comes before a reader's, and repeats that are evenly split are a failure.
#: A reader whose settings have since changed is named `name@version`, and is left out.
#: Where no reader has an answer, people's majority counts, as the reader `humans`.
JUDGED = f"""(
    SELECT item_id, critic, reader, nullif(sign(avg(finds_error) FILTER (status = 'ok') - 0.5), 0) = 1 AS says
    FROM (SELECT item_id, critic, reader, finds_error, status FROM judgements
          UNION ALL SELECT item_id, critic, '{HUMANS}', finds_error, status FROM {PEOPLES_JUDGEMENTS})
    ANTI JOIN (
        SELECT name AS reader FROM participants WHERE role = 'reader' AND ends_with(name, '@' || version)
    ) USING (reader)
    WHERE status <> 'skipped' GROUP BY item_id, critic, reader
    QUALIFY row_number() OVER (
        PARTITION BY item_id, critic
        ORDER BY says IS NULL, reader = '{HUMANS}', reader <> '{IMPORTED}', reader IN {_REPLACED}, reader
    ) = 1
)"""

#: How right each critique is about an answer that is known to be `correct` or not. NULL is a failure.
#: Planted errors count only where no natural one was judged.
GRADED = f"""(
    SELECT item_id, critic, correct, (says <> correct)::INTEGER AS merit
    FROM {JUDGED} JOIN {KNOWN_ANSWERS} USING (item_id)
    LEFT JOIN (SELECT item_id, planted_from FROM items) USING (item_id)
    QUALIFY correct OR planted_from IS NULL OR NOT bool_or(NOT correct AND planted_from IS NULL) OVER ()
)"""

#: `$reader` is the one reader of known errors that counts. False points only break ties.
_COMPARISONS = f"""
    WITH errors_read AS MATERIALIZED (
        SELECT item_id, critic, is_right AS correct,
               2 * found / greatest(known + found + false_points, 1) - false_points * 1e-9 AS merit
        FROM {READINGS} WHERE reader = $reader
    ), graded AS MATERIALIZED (
        SELECT i.code AS item, c.code AS critic, correct, merit
        FROM (FROM errors_read UNION ALL FROM {GRADED} ANTI JOIN errors_read USING (item_id))
        JOIN item_codes i USING (item_id) JOIN critic_codes c USING (critic) WHERE merit IS NOT NULL
    )
    SELECT {key_in_sql("item", "x.critic", "y.critic")} AS key, (1 + sign(x.merit - y.merit)) / 2, x.correct
    FROM graded x JOIN graded y USING (item) WHERE x.critic < y.critic ORDER BY key
"""


@cached
def has_truth(evidence: Evidence) -> bool:
    """False if a user's own rater has the name, or it is not selected."""
    chosen, observations = evidence.options.only_raters, evidence.observations
    if (chosen and TRUTH not in chosen) or not any(
        map(observations.has, (JUDGEMENTS, HUMAN_JUDGEMENTS, POINTS))
    ):
        return False
    return not evidence.source.rows("FROM participants WHERE role = 'rater' AND name = ?", [TRUTH])


@cached
def truth_comparisons(evidence: Evidence) -> Comparisons | None:
    """Two critiques that are alike in this tie.

    Each pair's right answers weigh as much as its wrong ones, so that to accuse or praise everything gains
    nothing. By verdicts alone, a win rate is then 50% plus a quarter of the difference in informedness.
    """
    if not has_truth(evidence):
        return None
    key, outcome, correct = evidence.once(_graded_pairs)
    rows = evidence.compared(key, outcome)
    pair = rows.critic * len(evidence.critics) + rows.opponent
    total, alike = np.bincount(pair)[pair], np.bincount(2 * pair + correct)[2 * pair + correct]
    weight = np.where(alike < total, total / alike / 2, 1)
    return replace(rows, weight=weight if (alike < total).any() else None) or None


def missing_kind(evidence: Evidence, critic: int, rivals: Sequence[int]) -> str | None:
    """The kind of answer, "right" or "wrong", on which the critic and some rival were never compared."""
    rows, correct = truth_comparisons(evidence), evidence.once(_graded_pairs)[2]
    assert rows is not None
    own = rows.involve(critic)
    for rival in rivals:
        shared = own & rows.involve(rival)
        kinds = correct[shared if shared.any() else own]
        if kinds.all() or not kinds.any():
            return "wrong" if kinds.all() else "right"
    return None


def _graded_pairs(evidence: Evidence) -> list[NDArray[Any]]:
    reader = {"reader": next(iter(current_readers(evidence)), None)}
    return [
        np.asarray(column)
        for column in evidence.observations.db.execute(_COMPARISONS, reader).fetchnumpy().values()
    ]
