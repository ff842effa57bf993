"""What is behind the counts of `errors_found`: each known error with who found it, and each false point."""

from typing import Literal

from arena._analysis.browse.catalog import Catalog, Record, natural
from arena._analysis.errors.readings import COUNTED_POINTS, READINGS

Finding = Literal["found", "missed", "false", "cleared", "accused", "failed"]

#: A first wrong step is one known error, and naming a step is one point.
_TABLES = f"""
    CREATE TABLE own_readings AS
        SELECT r.*, 'Step ' || error_step || coalesce(': ' || (steps ->> (error_step - 1)), '') AS wrong_step,
               coalesce('It names step ' || found_step || '.', 'It names no step.') AS named_step
        FROM {READINGS} r LEFT JOIN items USING (item_id)
        LEFT JOIN (
            SELECT item_id, critic, reader, arg_min_null(found_step, repeat) AS found_step
            FROM judgements WHERE status = 'ok' GROUP BY ALL
        ) USING (item_id, critic, reader);
    CREATE TABLE findings AS
        SELECT item_id, critic, reader, origin, IF(point IS NULL, 'missed', 'found') AS finding,
               error_id, e.error, severity, point
        FROM own_readings JOIN errors e USING (item_id)
        LEFT JOIN (
            SELECT item_id, critic, reader, error_id, string_agg(point, chr(10) ORDER BY entry) AS point
            FROM {COUNTED_POINTS} GROUP BY ALL
        ) USING (item_id, critic, reader, error_id)
        WHERE NOT failed AND NOT by_step
        UNION ALL BY NAME
        SELECT item_id, critic, reader, origin, IF(found = 1, 'found', 'missed') AS finding,
               'step' AS error_id, wrong_step AS error, IF(found = 1, named_step, NULL) AS point
        FROM own_readings WHERE NOT failed AND by_step AND known = 1
        UNION ALL BY NAME
        SELECT item_id, critic, reader, origin, 'false' AS finding, point, entry
        FROM own_readings JOIN {COUNTED_POINTS} USING (item_id, critic, reader)
        WHERE NOT by_step AND point IS NOT NULL AND error_id IS NULL
        UNION ALL BY NAME
        SELECT item_id, critic, reader, origin, 'false' AS finding, named_step AS point
        FROM own_readings WHERE by_step AND false_points = 1
        UNION ALL BY NAME
        SELECT item_id, critic, reader, origin,
               CASE WHEN failed THEN 'failed' WHEN false_points = 0 THEN 'cleared' ELSE 'accused' END
                   AS finding
        FROM own_readings WHERE failed OR is_right
"""

#: A right answer has no origin, and counts with both.
_OF_CRITIC = "FROM findings WHERE critic = $1 AND reader = $2 AND coalesce(origin = $3, true)"


class Findings:
    """Safe to share between threads. `readers` has the main one first. They are never pooled."""

    def __init__(self, catalog: Catalog, readers: list[str]) -> None:
        self._catalog, self.readers = catalog, readers
        if readers:
            catalog.rows(_TABLES)

    def counts(self, critic: str, reader: str, origin: str | None) -> dict[Finding, int]:
        return dict(
            self._catalog.rows(
                f"SELECT finding, count(*) {_OF_CRITIC} GROUP BY ALL", [critic, reader, origin]
            )
        )

    def of_critic(self, critic: str, reader: str, origin: str | None, finding: Finding) -> list[Record]:
        query = f"SELECT * {_OF_CRITIC} AND finding = $4 ORDER BY error_id, entry"
        rows = self._catalog.records(query, [critic, reader, origin, finding])
        return sorted(rows, key=lambda row: self._catalog.row_of[row["item_id"]])

    def of_item(self, item_id: str, reader: str | None) -> list[Record]:
        query = "FROM findings WHERE item_id = ? AND reader = ? ORDER BY critic, entry"
        return self._catalog.records(query, [item_id, reader]) if self.readers else []

    def known(self, item_id: str) -> list[Record]:
        """An item's known errors, whether or not any critique has been read."""
        rows = self._catalog.records(
            """
            SELECT error_id, error, severity FROM errors WHERE item_id = $1
            UNION ALL
            SELECT 'step', 'Step ' || error_step || coalesce(': ' || (steps ->> (error_step - 1)), ''), NULL
            FROM items WHERE item_id = $1 AND error_step IS NOT NULL
            """,
            [item_id],
        )
        return sorted(rows, key=lambda row: natural(row["error_id"]))
