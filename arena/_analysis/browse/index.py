"""Each rater's comparisons on one question, as arrays that can be filtered in milliseconds."""

from dataclasses import dataclass

import numpy as np

from arena._analysis.browse.catalog import Catalog
from arena._analysis.comparisons import find, key_in_sql, key_of
from arena._analysis.evidence import Evidence
from arena._analysis.judges.families import families
from arena._analysis.reported_raters import reported_raters
from arena._core.records import HUMANS, SHOWN_CRITIQUES, TRUTH
from arena._stats.arrays import BoolArray, FloatArray, IntArray

#: A text is the longer one if it has this many times the other's characters.
LONGER = 1.25

_LENGTHS = f"""
    SELECT {key_in_sql("i.code", "c.code", "c.code")} AS key, length(critique)
    FROM ({SHOWN_CRITIQUES}) JOIN item_codes i USING (item_id) JOIN critic_codes c USING (critic)
    WHERE critique IS NOT NULL ORDER BY key
"""


@dataclass(frozen=True)
class Rated:
    """What one rater was asked, sorted by `key`."""

    key: IntArray
    #: As in `Comparisons`. NaN where a verdict failed, or the other order is still due.
    outcome: FloatArray
    label: FloatArray
    #: Whether the two orders gave different verdicts.
    flipped: BoolArray
    #: Whether every verdict names the text shown first, or every one the text shown second.
    first: BoolArray
    second: BoolArray
    #: How many of its verdicts failed.
    failures: IntArray


class Index:
    """Once made, it no longer queries the evidence, and so is safe to share between threads."""

    def __init__(self, catalog: Catalog, evidence: Evidence) -> None:
        self.catalog = catalog
        self.criterion = evidence.criterion
        self.kinds = evidence.kinds
        #: Judges, scorers and pools. Single people can be asked for too.
        self.reported = list(reported_raters(evidence))
        self.judges = [rater for rater, kind in self.kinds.items() if kind == "judge"]
        #: What judges are checked against.
        self.reference = TRUTH if evidence.humans is None else HUMANS
        self._comparisons = evidence.comparisons | reported_raters(evidence)
        self._pairs = evidence.judged_pairs
        self._codes = {rater: code for code, rater in enumerate(self.kinds)}
        self.item_ids, self.critics = evidence.item_ids, evidence.critics
        self._item_codes = {item_id: code for code, item_id in enumerate(self.item_ids)}
        self._critic_codes = {critic: code for code, critic in enumerate(self.critics)}
        #: For each item's code, its row in the catalog.
        self.catalog_rows = np.array([catalog.row_of[item_id] for item_id in self.item_ids], np.int64)
        self._families = families(evidence, "rater"), families(evidence, "critic")
        self._text_keys, self._lengths = evidence.observations.arrays(_LENGTHS)
        self._rated: dict[str, Rated] = {}

    def knows(self, rater: str) -> bool:
        return rater in self._comparisons or rater in self.kinds

    def item_code(self, item_id: str | None) -> int:
        """-1 if nobody rated it on this question."""
        return self._item_codes.get(item_id or "", -1)

    def critic_code(self, critic: str | None) -> int:
        return self._critic_codes.get(critic or "", -1)

    def key_for(self, item_id: str, one: str, other: str) -> IntArray:
        """An array of one key. It is below 0, and so matches none, if a name has no code."""
        sides = np.sort([self.critic_code(one), self.critic_code(other)])
        return key_of(self.item_code(item_id), sides[:1], sides[1:])

    def rated(self, rater: str) -> Rated:
        if rater not in self._rated:
            self._rated[rater] = self._read(rater)
        return self._rated[rater]

    def labels(self, rater: str, key: IntArray) -> FloatArray:
        """The rater's label for each key, or NaN."""
        rated = self.rated(rater)
        return looked_up(key, rated.key, rated.label, np.nan)

    def reference_labels(self, key: IntArray) -> FloatArray:
        """NaN where truth ties, since a judge may then fairly prefer either."""
        labels = self.labels(self.reference, key)
        return np.where(labels == 0.5, np.nan, labels) if self.reference == TRUTH else labels

    def flipped(self, rater: str, key: IntArray) -> BoolArray:
        """For a rater who is no judge: whether the order changed some judge's verdict."""
        found = np.zeros(len(key), dtype=bool)
        for rated in map(self.rated, self._judges_for(rater)):
            found |= looked_up(key, rated.key, rated.flipped, False)
        return found

    def disputed(self, rater: str, key: IntArray) -> BoolArray:
        """Whether the rater's label differs from people's. For people: whether some judge's does."""
        people = self.labels(HUMANS, key)
        found = np.zeros(len(key), dtype=bool)
        for judge in self.judges if rater == HUMANS else [rater]:
            found |= np.abs(self.labels(judge, key) - people) > 0
        return found

    def lengths(self, item: IntArray, critic: IntArray, opponent: IntArray) -> IntArray:
        """1 if the critic's text is the longer, -1 if the opponent's is, 0 if neither, and 2 if unknown."""
        mine, theirs = (
            looked_up(key_of(item, side, side), self._text_keys, self._lengths, -1)
            for side in (critic, opponent)
        )
        cases = [(mine < 0) | (theirs < 0), mine == theirs, mine >= LONGER * theirs, theirs >= LONGER * mine]
        return np.select(cases, [2, 0, 1, -1], 0)

    def in_family(self, rater: str) -> BoolArray:
        """For each critic's code."""
        of_rater, of_critic = self._families
        own = of_rater.get(rater)
        return np.array([own is not None and of_critic.get(name) == own for name in self.critics])

    def _judges_for(self, rater: str) -> list[str]:
        return [rater] if rater in self.judges else self.judges

    def _read(self, rater: str) -> Rated:
        pairs = self._pairs.take(self._pairs.rater == self._codes.get(rater, -1))
        rows = self._comparisons.get(rater)
        key = pairs.key if rows is None else np.union1d(rows.key, pairs.key)
        key = np.sort(key)
        outcome = label = np.full(len(key), np.nan)
        if rows is not None:
            outcome, label = (looked_up(key, rows.key, own, np.nan) for own in (rows.outcome, rows.label))
        marks = (
            pairs.forward & pairs.reverse & ~pairs.consistent,
            (pairs.first > 0) & (pairs.first == pairs.valid),
            (pairs.second > 0) & (pairs.second == pairs.valid),
            pairs.failed,
        )
        return Rated(key, outcome, label, *(looked_up(key, pairs.key, m, False) for m in marks))


def looked_up(wanted: IntArray, keys: IntArray, values: np.ndarray, absent: object) -> np.ndarray:
    """The value of each of `wanted` among the sorted `keys`."""
    return np.append(values, np.array(absent, dtype=values.dtype))[find(wanted, keys)]
