"""The `coverage` table: how many of the items each critic has critiqued, and been compared on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence
from arena._analysis.frames import critic_names, joined
from arena._stats.arrays import IntArray


def coverage(evidence: Evidence) -> pd.DataFrame:
    """Counts of items. `coverage` is the share that it has a critique for, of those that anyone tried.

    The columns about critiques are null for a critic that is known only from verdicts or scores.
    """
    written, failed, truncated = critique_counts(evidence)
    tried = evidence.observations.rows("SELECT count(DISTINCT item_id) FROM critiques")[0][0]
    share = written / max(tried, 1)
    texts = {"critiques": written, "failed": failed, "truncated": truncated, "coverage": share}
    columns = {name: np.where(written + failed > 0, values, np.nan) for name, values in texts.items()}
    compared = replace(evidence.stacked[1], cluster_of=None).games(len(evidence.critics)).items_per_critic()
    return joined([{"critic": critic_names(evidence), **columns, "items_compared": compared}], "coverage")


def critique_counts(evidence: Evidence) -> IntArray:
    """Three rows by critic code: the items with a critique, with only a failure, and with one cut short."""
    counts = np.zeros((3, len(evidence.critics)), dtype=np.int64)
    for code, *found in evidence.observations.rows(
        """
        SELECT code, count(*) FILTER (ok), count(*) FILTER (NOT ok), count(*) FILTER (ok AND cut)
        FROM (SELECT critic, item_id, bool_or(status = 'ok') AS ok, bool_or(truncated = 1) AS cut
              FROM critiques GROUP BY ALL)
        JOIN critic_codes USING (critic) GROUP BY code
        """
    ):
        counts[:, code] = found
    return counts
