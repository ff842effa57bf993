"""Some comparisons with their texts, as a table to save."""

import numpy as np
import pandas as pd

from arena._analysis.browse.chosen import RESULTS, Chosen
from arena._analysis.browse.index import Index, looked_up
from arena._analysis.comparisons import item_of
from arena._analysis.selection.labels import KNOWN_ANSWERS
from arena._core.records import HUMANS, SHOWN_CRITIQUES

#: A pool has no reasons of its own, so it gets those of its members.
_WITH_TEXTS = f"""
    WITH speakers AS (
        SELECT rater FROM counted_raters
        WHERE rater = $rater OR kind = CASE $rater WHEN 'humans' THEN 'human' WHEN 'panel' THEN 'judge' END
    ), on_pairs AS (
        SELECT item_id, least(critic_a, critic_b) AS one, greatest(critic_a, critic_b) AS other,
               string_agg(printf('%s (A was %s): %s', rater, critic_a, reason), chr(10)
                          ORDER BY rater, critic_a, repeat) AS reasons
        FROM verdicts SEMI JOIN speakers USING (rater)
        WHERE criterion = $criterion AND status = 'ok' AND reason <> '' GROUP BY ALL
    ), on_texts AS (
        SELECT item_id, critic,
               string_agg(printf('%s (on %s): %s', rater, critic, reason), chr(10)
                          ORDER BY rater, repeat) AS reasons
        FROM scores SEMI JOIN speakers USING (rater)
        WHERE criterion = $criterion AND status = 'ok' AND reason <> '' GROUP BY ALL
    )
    SELECT c.* EXCLUDE (number), i.category, correct AS answer_correct, question, answer,
           mine.critique, theirs.critique AS opponent_critique,
           concat_ws(chr(10), p.reasons, x.reasons, y.reasons) AS reasons
    FROM chosen c
    LEFT JOIN {KNOWN_ANSWERS} known ON known.item_id = c.item_id
    LEFT JOIN items i ON i.item_id = c.item_id
    LEFT JOIN ({SHOWN_CRITIQUES}) mine ON (mine.item_id, mine.critic) = (c.item_id, c.critic)
    LEFT JOIN ({SHOWN_CRITIQUES}) theirs ON (theirs.item_id, theirs.critic) = (c.item_id, c.opponent)
    LEFT JOIN on_pairs p ON p.item_id = c.item_id AND p.one = least(c.critic, c.opponent)
        AND p.other = greatest(c.critic, c.opponent)
    LEFT JOIN on_texts x ON (x.item_id, x.critic) = (c.item_id, c.critic)
    LEFT JOIN on_texts y ON (y.item_id, y.critic) = (c.item_id, c.opponent)
    ORDER BY c.number
"""


def with_texts(index: Index, rater: str, rows: Chosen) -> pd.DataFrame:
    """`outcome`, `result` and `human_outcome` are the critic's."""
    catalog, people, item = index.catalog, index.rated(HUMANS), item_of(rows.key)
    critics = np.array(index.critics, dtype=object)
    columns = {
        "number": np.arange(len(rows)),
        "item_id": pd.Series(np.array(index.item_ids, dtype=object)[item], dtype="string"),
        "critic": pd.Series(critics[rows.critic], dtype="string"),
        "opponent": pd.Series(critics[rows.opponent], dtype="string"),
        "rater": rater,
        "criterion": index.criterion,
        "outcome": rows.outcome,
        "result": pd.Series(rows.label).map(RESULTS).astype("string"),
        "human_outcome": rows.from_its_side(looked_up(rows.key, people.key, people.outcome, np.nan)),
        "order_changed": index.flipped(rater, rows.key),
    }
    db = catalog.connection().db
    db.register("chosen", pd.DataFrame(columns))
    return db.execute(_WITH_TEXTS, {"rater": rater, "criterion": index.criterion}).df()
