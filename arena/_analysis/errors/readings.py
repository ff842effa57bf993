"""What each reader found in each critique: the known errors that it names, and its points that match none.

A first wrong step is one known error, and naming a step is one point.
"""

import pandas as pd

from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._analysis.selection.labels import KNOWN_ANSWERS
from arena._core.records import IMPORTED, POINTS

NATURAL, PLANTED = "natural", "planted"

#: The rows of `points` that count: of repeated readings, the first that did not fail.
COUNTED_POINTS = """(
    FROM points SEMI JOIN (
        SELECT item_id, critic, reader, min(coalesce(repeat, 0)) AS first
        FROM points WHERE status = 'ok' GROUP BY ALL
    ) good ON (points.item_id, points.critic, points.reader, coalesce(repeat, 0))
            = (good.item_id, good.critic, good.reader, first)
    WHERE status = 'ok'
)"""

_BY_POINTS = f"""
    SELECT item_id, critic, reader, false AS by_step, found IS NULL AS failed, coalesce(known, 0) AS known,
           found, false_points, known IS NULL AND coalesce(correct, false) AS is_right
    FROM (SELECT DISTINCT item_id, critic, reader FROM points WHERE status <> 'skipped')
    LEFT JOIN (
        SELECT item_id, critic, reader, count(DISTINCT error_id) FILTER (is_known) AS found,
               count(*) FILTER (point IS NOT NULL AND error_id IS NULL) AS false_points
        FROM {COUNTED_POINTS}
        LEFT JOIN (SELECT item_id, error_id, true AS is_known FROM errors) USING (item_id, error_id)
        GROUP BY ALL
    ) USING (item_id, critic, reader)
    LEFT JOIN (SELECT item_id, count(*) AS known FROM errors GROUP BY ALL) USING (item_id)
    LEFT JOIN {KNOWN_ANSWERS} USING (item_id)
    -- On a wrong answer whose errors nobody listed, a true point would pass for a false one.
    WHERE known IS NOT NULL OR correct IS NOT false
"""

#: A reader that gives a probability of yes or no is never asked for the step.
_STEP_READERS = f"""(
    SELECT reader FROM memory.main.judgements LEFT JOIN memory.main.items USING (item_id)
    WHERE found_step IS NOT NULL
       OR (reader <> '{IMPORTED}' AND steps IS NOT NULL AND status = 'ok' AND probability IS NULL)
)"""

_BY_STEP = f"""
    SELECT item_id, critic, reader, true AS by_step, status <> 'ok' AS failed,
           (error_step IS NOT NULL)::INTEGER AS known,
           IF(failed, NULL, coalesce(finds_error = 1 AND found_step = error_step, false)::INTEGER) AS found,
           IF(failed, NULL, finds_error = 1 AND coalesce(found_step <> error_step, error_step IS NULL))
               ::INTEGER AS false_points,
           error_step IS NULL AS is_right
    FROM judgements LEFT JOIN items USING (item_id) LEFT JOIN {KNOWN_ANSWERS} USING (item_id)
    WHERE status <> 'skipped' AND (error_step IS NOT NULL OR correct) AND reader IN {_STEP_READERS}
      AND reader NOT IN (SELECT reader FROM memory.main.points)
      AND EXISTS (FROM memory.main.items WHERE error_step IS NOT NULL)
    QUALIFY row_number() OVER (PARTITION BY item_id, critic, reader ORDER BY failed, repeat) = 1
"""

#: A row for each critique and reader. A failed reading has no `found` or `false_points`. `origin` says
#: whether
#: the item's errors are natural or planted, and is NULL for a right answer, which counts with both.
READINGS = f"""(
    SELECT own.*,
           CASE WHEN planted_from IS NOT NULL THEN '{PLANTED}' WHEN NOT is_right THEN '{NATURAL}' END
               AS origin
    FROM (({_BY_POINTS}) UNION ALL ({_BY_STEP})) own LEFT JOIN items USING (item_id)
)"""


@cached
def readings(evidence: Evidence) -> pd.DataFrame:
    """`READINGS` with codes for `item`, `cluster` and `critic`. A right answer has a row for each origin."""
    observations = evidence.observations
    if not observations.has(POINTS) and not observations.rows(
        "FROM items WHERE error_step IS NOT NULL LIMIT 1"
    ):
        return pd.DataFrame()
    rows = observations.frame(
        f"""
        WITH own AS MATERIALIZED {READINGS}
        SELECT i.code AS item, c.code AS critic, reader, coalesce(own.origin, kinds.origin) AS origin,
               by_step, failed, is_right, IF(failed, 0, known) AS known, known AS listed,
               coalesce(found, 0) AS found, coalesce(false_points, 0) AS false_points
        FROM own JOIN item_codes i USING (item_id) JOIN critic_codes c USING (critic)
        JOIN (SELECT origin FROM own WHERE known > 0 OR origin = '{NATURAL}' GROUP BY origin
              UNION SELECT '{NATURAL}' WHERE NOT EXISTS (FROM own WHERE origin IS NOT NULL)) kinds
            ON coalesce(own.origin, kinds.origin) = kinds.origin
        ORDER BY item, critic, reader, origin
        """
    )
    rows["cluster"] = evidence.clusters(rows["item"].to_numpy())
    if evidence.severity is not None:
        rows["false_points"] = 0  # they have no severity
    return rows


@cached_on_whole
def current_readers(evidence: Evidence) -> list[str]:
    """Those who read the most critiques first. An older version is used only when there is no current one."""
    rows = readings(evidence)
    if rows.empty or not rows["listed"].any():
        return []
    query = "SELECT name FROM participants WHERE role = 'reader' AND ends_with(name, '@' || version)"
    earlier = {name for (name,) in evidence.observations.rows(query)}
    read = (~rows["failed"]).groupby(rows["reader"]).sum()
    names = sorted(read.index, key=lambda name: (-read[name], name))
    return [name for name in names if name not in earlier] or names
