"""What every table is computed from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from arena._analysis.clusters import define_clusters
from arena._analysis.comparisons import Comparisons, item_of
from arena._analysis.judged_pairs import Counts, JudgedPairs, outcomes, read_judged_pairs
from arena._analysis.options import Options
from arena._analysis.remarks import Level, Remarks
from arena._analysis.selection.criteria import main_criterion
from arena._analysis.selection.labels import UNGROUPED
from arena._analysis.selection.views import selected
from arena._analysis.texts import have_same_text
from arena._core import limits
from arena._core.errors import ArenaError
from arena._core.observations import Observations
from arena._core.records import NO_CRITIQUE, TABLES, Kind, plain_name
from arena._stats.arrays import BoolArray, FloatArray, IntArray

T = TypeVar("T")

#: The people who failed as many attention checks as end a submission, and at least a quarter of theirs.
INATTENTIVE = "(FROM inattentive)"


class Evidence:
    """Observations, the options of one analysis, and the comparisons that follow from both.

    `observations` holds only the selected part of `source`, and only one criterion.
    For queries it defines `counted_raters(rater, kind)`, which is every rater but the people who were
    excluded or failed their attention checks; `rater_codes(rater, kind, code)`, `critic_codes(critic, code)`
    and `item_codes(item_id, code)`, whose codes index `kinds`, `critics` and `item_ids`; and `clusters`.
    """

    def __init__(self, source: Observations, options: Options, criterion: str | None = None) -> None:
        self.source = source
        self.criterion = main_criterion(source, options) if criterion is None else criterion
        observations = selected(source, options, self.criterion)
        self.observations = observations
        self.options = options
        self.remarks = Remarks()
        for sentence in observations.warnings:
            self.warn(sentence, Level.SERIOUS)
        #: The evidence on all items. Pools of raters are fitted on it.
        self.whole = self
        #: Set where only the known errors of one severity count.
        self.severity: str | None = None
        self._results: dict[Callable[[Evidence], Any], Any] = {}
        observations.db.execute(
            f"""
            CREATE OR REPLACE TABLE inattentive AS
                SELECT rater FROM checks WHERE check_kind = 'attention' GROUP BY rater
                HAVING sum(1 - passed) >= greatest({source.attention_failures:d}, count(*) / 4);
            CREATE OR REPLACE VIEW counted_raters AS
                SELECT name AS rater, kind FROM participants
                WHERE role = 'rater' AND coalesce(excluded, 0) = 0 AND name NOT IN {INATTENTIVE};
            CREATE OR REPLACE TABLE rater_codes AS
                SELECT rater, kind, row_number() OVER (ORDER BY rater) - 1 AS code FROM counted_raters;
            CREATE OR REPLACE TABLE critic_codes AS
                SELECT name AS critic, row_number() OVER (ORDER BY name) - 1 AS code
                FROM participants WHERE role = 'critic' AND {_no_control(observations)};
            CREATE OR REPLACE TABLE item_codes AS
                SELECT item_id, row_number() OVER (ORDER BY item_id) - 1 AS code
                FROM (SELECT item_id FROM verdicts UNION SELECT item_id FROM scores
                      UNION SELECT item_id FROM judgements UNION SELECT item_id FROM human_judgements
                      UNION SELECT item_id FROM points UNION SELECT item_id FROM answer_scores);
            """
        )
        define_clusters(observations)

    def warn(self, sentence: str, level: Level = Level.WARNING) -> None:
        self.remarks.add(sentence, level)

    def note(self, sentence: str) -> None:
        self.remarks.add(sentence, Level.NOTE)

    def once(self, compute: Callable[["Evidence"], T]) -> T:
        """`compute(self)`, remembered: several tables often need the same fit."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result

    def restricted(self, item_ids: Sequence[str], severity: str | None = None) -> "Evidence":
        """The evidence on these items alone, in queries too. It keeps the codes, but no remarks."""
        observations = self.observations.with_own_schema()
        observations.db.execute("CREATE TABLE chosen AS SELECT unnest(?::TEXT[]) AS item_id", [item_ids])
        for name in (table.name for table in TABLES if "item_id" in table.columns):
            whole = f"{self.observations.schemas[0]}.{name}"
            observations.db.execute(f"CREATE VIEW {name} AS FROM {whole} SEMI JOIN chosen USING (item_id)")
        if severity is not None:
            observations.db.execute("CREATE TABLE chosen_severity AS SELECT ?::TEXT AS label", [severity])
            observations.db.execute(
                f"CREATE OR REPLACE VIEW errors AS FROM {self.observations.schemas[0]}.errors "
                f"WHERE coalesce(severity, '{UNGROUPED}') IN (FROM chosen_severity)"
            )
        part = Evidence.__new__(Evidence)
        part.severity = severity or self.severity
        part.observations, part.options, part.whole = observations, self.options, self.whole
        part.source, part.criterion = self.source, self.criterion
        part.remarks, part._results = Remarks(), {}
        return part

    def within(self, comparisons: Comparisons) -> Comparisons:
        """Those comparisons of the whole evidence that are on this one's items."""
        return comparisons if self.whole is self else comparisons.take(self._has_item[comparisons.item])

    @cached_property
    def _has_item(self) -> BoolArray:
        (codes,) = self.observations.arrays("SELECT code FROM item_codes SEMI JOIN chosen USING (item_id)")
        has = np.zeros(len(self.item_ids), dtype=bool)
        has[codes] = True
        return has

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return dict(self.observations.rows("SELECT rater, kind FROM rater_codes ORDER BY code"))

    @cached_property
    def critics(self) -> list[str]:
        return [name for (name,) in self.observations.rows("SELECT critic FROM critic_codes ORDER BY code")]

    @cached_property
    def item_ids(self) -> list[str]:
        if self.whole is not self:
            return self.whole.item_ids
        return [name for (name,) in self.observations.rows("SELECT item_id FROM item_codes ORDER BY code")]

    @cached_property
    def earlier_versions(self) -> list[str]:
        """The critics and raters, named `name@version`, whose settings have since changed."""
        query = "SELECT name, version FROM participants WHERE role <> 'answerer' AND contains(name, '@')"
        found = self.observations.rows(query)
        return sorted({name for name, version in found if plain_name(name, version or "") != name})

    @cached_property
    def judged_pairs(self) -> JudgedPairs:
        if self.whole is not self:
            return self.whole.judged_pairs.take(self._has_item[item_of(self.whole.judged_pairs.key)])
        # The fits hold matrices of critic by critic, and a key has 15 bits for a critic.
        if len(self.critics) > limits.CRITICS:
            raise ArenaError(
                f"There are {len(self.critics):,} critics, and a report takes at most {limits.CRITICS:,}. "
                "Check that the critic columns hold names, not texts or row ids."
            )
        return read_judged_pairs(self.observations, strict=self.options.swap == "strict")

    @cached_property
    def stacked(self) -> tuple[Counts, Comparisons]:
        """All single raters' comparisons, one rater after another, and each row's rater code."""
        if self.whole is not self:
            rater, rows = self.whole.stacked
            return rater[self._has_item[rows.item]], self.within(rows)
        rater, key, outcome, order = outcomes(self.observations, self.judged_pairs)
        if self._was_run.any():
            # Identical texts tie. Only for raters that a study ran do we know which texts they read.
            outcome = np.where(self._was_run[rater] & have_same_text(self.observations, key), 0.5, outcome)
        return rater, self.compared(key, outcome, order)

    def compared(self, key: IntArray, outcome: FloatArray, order: FloatArray | None = None) -> Comparisons:
        """Comparisons that know their items' clusters."""
        known = order if order is not None and order.any() else None
        return replace(Comparisons.from_keys(key, outcome), order=known, cluster_of=self.cluster_of)

    def clusters(self, item: IntArray) -> IntArray:
        """The cluster of each of these item codes."""
        return item if self.cluster_of is None else self.cluster_of[item]

    @cached_property
    def cluster_of(self) -> IntArray | None:
        """For each item code. None if every item is a cluster of its own."""
        if self.whole is not self:
            return self.whole.cluster_of
        if not self.observations.rows("FROM clusters LIMIT 1"):
            return None
        return self.observations.arrays(
            "SELECT min(code) OVER (PARTITION BY coalesce(cluster, item_id)) "
            "FROM item_codes LEFT JOIN clusters USING (item_id) ORDER BY code"
        )[0]

    @cached_property
    def _was_run(self) -> BoolArray:
        """For each rater code, whether it is a judge or scorer that a study ran, and so has settings."""
        return self.observations.arrays(
            "SELECT r.kind <> 'human' AND settings IS NOT NULL FROM rater_codes r "
            "JOIN participants ON role = 'rater' AND name = rater ORDER BY code"
        )[0]

    @cached_property
    def comparisons(self) -> dict[str, Comparisons]:
        """The comparisons of each single rater who has any, in the order of their names."""
        return self.of_kind("judge", "human", "scorer")

    def of_kind(self, *kinds: Kind) -> dict[str, Comparisons]:
        codes, rows = self.stacked
        bounds = np.searchsorted(codes, np.arange(len(self.kinds) + 1, dtype=codes.dtype)).tolist()
        return {
            rater: rows.take(slice(start, end))
            for (rater, kind), start, end in zip(self.kinds.items(), bounds[:-1], bounds[1:], strict=True)
            if end > start and kind in kinds
        }

    @cached_property
    def is_human(self) -> BoolArray:
        """For each rater code."""
        return np.array([kind == "human" for kind in self.kinds.values()], dtype=bool)

    @cached_property
    def humans(self) -> Comparisons | None:
        codes, rows = self.stacked
        by_people = self.is_human[codes]
        if not by_people.any():
            return None
        return (rows if by_people.all() else rows.take(by_people)).pooled()


def _no_control(observations: Observations) -> str:
    """A condition on `name` that leaves out the control of the revisions, unless it was rated as a critic."""
    if not observations.rows("FROM participants WHERE name = ?", [NO_CRITIQUE]):
        return "true"
    rated = (
        "SELECT critic FROM scores UNION SELECT critic_a FROM verdicts UNION SELECT critic_b FROM verdicts"
    )
    return f"(name <> '{NO_CRITIQUE}' OR name IN ({rated}))"


def cached(compute: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    """Decorates a function to be computed once for each `Evidence`. Callers must not change its result."""
    return wraps(compute)(lambda evidence: evidence.once(compute))


def cached_on_whole(compute: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    """As `cached`, but always computed on all items, even when asked for one group of them."""
    return wraps(compute)(lambda evidence: evidence.whole.once(compute))
