"""The check that a lead in detection is the critic's own, and not its reader's."""

import numpy as np

from arena._analysis.claims.claim import Doubt
from arena._analysis.claims.lead import Lead
from arena._analysis.correctness.detection import detection
from arena._core.records import HUMAN_JUDGEMENTS, TRUTH


def reader_errors(lead: Lead) -> Doubt | None:
    """People's labels overturn a lead if they reverse it, or show that the reader overstates it."""
    evidence = lead.evidence
    if lead.rater != TRUTH or lead.is_by_model or not evidence.observations.has(HUMAN_JUDGEMENTS):
        return None
    rows = evidence.once(detection).drop_duplicates("critic").set_index("critic").to_dict("index")
    for name in (evidence.critics[rival] for rival in lead.rivals):
        if lead.name not in rows or name not in rows:
            continue
        mine, theirs = rows[lead.name], rows[name]
        if not (mine["corrected"] or theirs["corrected"]):
            continue
        gap = mine["informedness"] - theirs["informedness"]
        down = np.hypot(mine["informedness"] - mine["low"], theirs["high"] - theirs["informedness"])
        up = np.hypot(mine["high"] - mine["informedness"], theirs["informedness"] - theirs["low"])
        if gap <= 0 or (gap <= down and mine["raw_informedness"] - theirs["raw_informedness"] > gap + up / 2):
            return Doubt(
                f"once people's labels correct the reader, its informedness is {mine['informedness']:z.2f} "
                f"against {theirs['informedness']:z.2f} for {name}",
                "More labels on critiques drawn at random would settle it.",
            )
    return None
