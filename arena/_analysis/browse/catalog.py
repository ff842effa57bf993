"""Every item and critic of a study, by name, in the order in which people expect them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena._analysis.selection.labels import KNOWN_ANSWERS, UNGROUPED
from arena._core.observations import Observations
from arena._core.played import PLAYED_PREFIX
from arena._core.records import TABLES

Record = dict[str, Any]

_EVERY_ITEM = " UNION ".join(f"SELECT item_id FROM {t.name}" for t in TABLES if "item_id" in t.columns)
_ITEMS = f"""
    SELECT item_id, coalesce(nullif(category, ''), '{UNGROUPED}'),
           CASE correct WHEN true THEN 'right' WHEN false THEN 'wrong' ELSE 'unknown' END
    FROM every_item LEFT JOIN items USING (item_id) LEFT JOIN {KNOWN_ANSWERS} USING (item_id)
"""
#: As `Evidence` defines it for its own selection.
_COUNTED_RATERS = """
    CREATE VIEW counted_raters AS SELECT name AS rater, kind FROM participants
    WHERE role = 'rater' AND coalesce(excluded, 0) = 0 AND name NOT IN (FROM inattentive)
"""
_DIGITS = re.compile("[0-9]+")


def natural(name: str) -> tuple[str, str]:
    """A sort key under which pl-2 comes before pl-10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()), name


class Catalog:
    """Safe to share between threads. Queries can read `every_item` and `counted_raters`."""

    def __init__(self, source: Observations, inattentive: Sequence[str] = ()) -> None:
        self._observations = source.with_own_schema()
        self._observations.db.execute(
            "CREATE TABLE inattentive AS SELECT unnest(?::TEXT[])", [list(inattentive)]
        )
        self._observations.db.execute(_COUNTED_RATERS)
        self._observations.db.execute(f"CREATE TABLE every_item AS {_EVERY_ITEM}")
        items = sorted(self.rows(_ITEMS), key=lambda item: natural(item[0]))
        self.item_ids: list[str] = [item_id for item_id, _, _ in items]
        self.category = np.array([category for _, category, _ in items], dtype=object)
        #: Whether each item's answer is "right", "wrong" or "unknown".
        self.truth = np.array([truth for _, _, truth in items], dtype=object)
        self.is_played = np.array(
            [item_id.startswith(PLAYED_PREFIX) for item_id in self.item_ids], dtype=bool
        )
        twins = {
            item_id for (item_id,) in self.rows("SELECT item_id FROM items WHERE planted_from IS NOT NULL")
        }
        self.is_planted = np.array([item_id in twins for item_id in self.item_ids], dtype=bool)
        self.categories: list[str] = sorted(set(self.category), key=natural)
        self.has_truth = bool((self.truth != "unknown").any())
        named = self.rows("SELECT name FROM participants WHERE role = 'critic' ORDER BY name")
        self.critics: list[str] = [name for (name,) in named]
        #: Each item's row in the lists above. Comparisons use the codes of `Evidence`, and not these.
        self.row_of = {item_id: row for row, item_id in enumerate(self.item_ids)}

    def connection(self) -> Observations:
        """One that no other thread uses."""
        return self._observations.branch()

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self.connection().rows(query, parameters)

    def records(self, query: str, parameters: Sequence[object] = ()) -> list[Record]:
        result = self.connection().db.execute(query, parameters)
        columns = [column[0] for column in result.description]
        return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
