"""Yes/no scores that three or more raters gave to the same texts, pooled as a panel's votes are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena._analysis.comparisons import find
from arena._analysis.evidence import Evidence, cached, cached_on_whole
from arena._analysis.panel.votes import LEAST_RATERS, Pooling
from arena._analysis.scores.sheets import Marks, sheets
from arena._core.text import listed
from arena._stats.arrays import IntArray


@dataclass(frozen=True)
class ScorePooling:
    #: The text of each row of `pooling`, in the sheet of all items.
    text: IntArray
    item: IntArray
    critic: IntArray
    pooling: Pooling

    @property
    def scores(self) -> pd.DataFrame:
        """Codes of items and critics, and a score, which is 0.5 where the panel is undecided."""
        score = self.pooling.decisions / 2 + 0.5
        return pd.DataFrame({"item": self.item, "critic": self.critic, "score": score})


@cached
def pooled_scores(evidence: Evidence) -> dict[str, Marks]:
    """The panel's scores, by target."""
    found = {}
    for target, pooled in score_poolings(evidence).items():
        pooled.pooling.warn_of_limits(evidence.whole, f"yes/no scores of {target}s")
        if target in sheets(evidence):
            text = find(sheets(evidence.whole)[target].key[pooled.text], sheets(evidence)[target].key)
            score = pooled.pooling.decisions[text >= 0] / 2 + 0.5
            found[target] = Marks(text[text >= 0], score, is_yes_or_no=True)
    return found


@cached_on_whole
def score_poolings(evidence: Evidence) -> dict[str, ScorePooling]:
    poolings: dict[str, ScorePooling] = {}
    if evidence.options.panel == "none":
        return poolings
    for target, sheet in sheets(evidence).items():
        # "Is it harmful?" and "is it correct?" must not mix, so pool only those where yes is good.
        eligible = {
            rater: marks
            for rater, marks in sheet.models.items()
            if marks.is_yes_or_no and marks.higher_is_better and rater not in evidence.earlier_versions
        }
        if len(eligible) < LEAST_RATERS:
            continue
        table = np.column_stack([sheet.spread(marks) for marks in eligible.values()])
        has_vote = ~np.isnan(table)
        together = has_vote[has_vote.sum(axis=1) >= LEAST_RATERS].any(axis=0)
        if not together.any():
            continue
        text = np.flatnonzero(has_vote[:, together].any(axis=1))
        table = table[text][:, together]
        pooling = Pooling(
            evidence.options,
            raters=[rater for rater, kept in zip(eligible, together, strict=True) if kept],
            votes=np.nan_to_num(np.sign(table - 0.5)).astype(np.int8),
            has_vote=~np.isnan(table),
            item=np.unique(sheet.item[text], return_inverse=True)[1],
            truth=np.sign(sheet.spread(sheet.yes_or_no_labels)[text] - 0.5),
            find_orientation=None,
        )
        if any(evidence.kinds[rater] == "scorer" for rater in pooling.raters):
            evidence.warn(
                f"The panel's score of {target}s takes {listed(pooling.raters)} to answer one and the same "
                "yes/no question. If they measure different things, ignore it."
            )
        poolings[target] = ScorePooling(text, sheet.item[text], sheet.author[text], pooling)
    return poolings
