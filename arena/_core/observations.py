"""Observations in memory: what files and stores are read into, and what reports and exports read."""

import copy
import itertools
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import duckdb

from arena._core.records import TABLES, VERDICTS, Table

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

_SCHEMA_NUMBERS = itertools.count()
_BATCH = 4_096


class Observations:
    """An in-memory DuckDB database with one view for each of `_records.TABLES`.

    Whoever fills it guarantees that keys other than `repeat` are never NULL, that `status`, `ordering`
    and `higher_is_better` are set, and that every name in a table has one row in `participants`.
    `repeat` and a participant's `version` may be NULL where a file gave none.
    """

    def __init__(self) -> None:
        self.db = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
        # In Jupyter without ipywidgets the bar is off, and DuckDB refuses even to turn it off.
        if self.rows("SELECT current_setting('enable_progress_bar')") == [(True,)]:
            self.db.execute("SET enable_progress_bar = false")
        # In DuckDB 2.0.1 this optimizer mixes up the columns of a UNION over one filtered view, silently.
        self.db.execute("SET disabled_optimizers = 'common_subplan'")
        #: Where this connection looks for a table, in order. It makes tables in the first.
        self.schemas = ["main"]
        #: Sentences for the report's warnings, from whoever read the data.
        self.warnings: list[str] = []
        #: So many failed attention checks leave a person out.
        self.attention_failures = 2
        #: For a table that was read from files, the side table that has each row's `place` in them.
        self.places: dict[str, str] = {}
        #: The names of metadata that came from critiques' or votes' rows, and so may describe those.
        self.loose_metadata: set[str] = set()
        self._parts: dict[str, list[str]] = {table.name: [] for table in TABLES}
        for table in TABLES:
            self._define(table)

    def add_query(self, table: Table, query: str) -> None:
        """Add the rows of a SELECT, which is run each time the table is read. Absent columns are NULL."""
        present = {row[0] for row in self.db.execute(f"DESCRIBE {query}").fetchall()}
        self._parts[table.name].append(f"SELECT {_typed(table, present)} FROM ({query})")
        self._define(table)

    def add_frame(self, table: Table, frame: "pd.DataFrame") -> None:
        """Add a copy of a DataFrame's rows. Absent columns are NULL."""
        if len(frame):
            part = f"{table.name}_part_{len(self._parts[table.name])}"
            self.db.from_df(frame).create(part)
            self.add_query(table, f"FROM {part}")

    def replace(self, table: Table, query: str) -> None:
        """Put the rows of a SELECT, which may read the table, in the place of the table's own."""
        part = f"{table.name}_replaced_{next(_SCHEMA_NUMBERS)}"
        self.db.execute(f"CREATE TABLE {part} AS {query}")
        self._parts[table.name].clear()
        self.add_query(table, f"FROM {part}")

    def mark_shuffled(self) -> None:
        """Take the imported verdicts as shown in a random order, but for pairs that come in both orders."""
        pair = "item_id, rater, criterion, least(critic_a, critic_b), greatest(critic_a, critic_b)"
        one_order = f"min(critic_a) OVER (PARTITION BY {pair}) = max(critic_a) OVER (PARTITION BY {pair})"
        ordering = f"IF(created_at IS NULL AND ordering <> 'paired' AND {one_order}, 'shuffled', ordering)"
        self.replace(VERDICTS, f"SELECT * REPLACE ({ordering} AS ordering) FROM verdicts")

    def stage(self, name: str, columns: Mapping[str, str], rows: Sequence[Mapping[str, object]]) -> None:
        """Make a side table of these rows. They travel as JSON, which is quick and does not load pandas."""
        shape, types = json.dumps([dict(columns)]), ", ".join(map(" ".join, columns.items()))
        self.db.execute(f"CREATE OR REPLACE TABLE {name} ({types})")
        insert = f"INSERT INTO {name} SELECT unnest(from_json(?, '{shape}'), recursive := true)"
        for start in range(0, len(rows), _BATCH):
            self.db.execute(insert, [json.dumps(rows[start : start + _BATCH])])

    def append_rows(self, name: str, rows: Sequence[Sequence[object]]) -> None:
        """Add rows from a study to a side table, which has their columns in their order."""
        import pandas as pd  # a first import has no stored rows to fetch, and need not wait for it

        self.db.from_df(pd.DataFrame(rows, dtype=object)).insert_into(name)

    def place_of(self, table: Table, *key: object) -> str:
        """The start of a message about this row: "votes.csv, line 3: ", or "" if its place is unknown."""
        if table.name not in self.places:
            return ""
        where = " AND ".join(f"{name} = ?" for name in table.key)
        found = self.rows(f"SELECT place FROM {self.places[table.name]} WHERE {where}", key)
        return f"{found[0][0]}: " if found else ""

    def has(self, table: Table) -> bool:
        return bool(self.rows(f"SELECT 1 FROM {table.name} LIMIT 1"))

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self.db.execute(query, parameters).fetchall()

    def frame(self, query: str, parameters: Sequence[object] = ()) -> "pd.DataFrame":
        return self.db.execute(query, parameters).df()

    def arrays(self, query: str) -> "list[NDArray[Any]]":
        """The columns of a query that gives no NULL."""
        import numpy as np

        return [np.asarray(column) for column in self.db.execute(query).fetchnumpy().values()]

    def branch(self) -> Self:
        """The same data on a connection of its own, where temporary tables hide those of the same names."""
        other = copy.copy(self)
        other.db = self.db.cursor()
        other.db.execute(f"SET search_path = '{','.join(self.schemas)}'")
        return other

    def with_own_schema(self) -> Self:
        """A connection with a new, empty schema, whose tables hide those of the same names."""
        other = copy.copy(self)
        other.schemas = [f"part_{next(_SCHEMA_NUMBERS)}", *self.schemas]
        self.db.execute(f"CREATE SCHEMA {other.schemas[0]}")
        return other.branch()

    def _define(self, table: Table) -> None:
        # A view over narrow parts: a million imported votes do not pay for twenty empty columns.
        parts = self._parts[table.name] or [f"SELECT {_typed(table, set())} WHERE false"]
        self.db.execute(f"CREATE OR REPLACE VIEW {table.name} AS {' UNION ALL '.join(parts)}")


def _typed(table: Table, present: set[str]) -> str:
    values = {column: column if column in present else "NULL" for column in table.columns}
    if "criterion" in values:
        values["criterion"] = f"coalesce({values['criterion']}, '')"
    return ", ".join(
        f"CAST({values[column]} AS {kind}) AS {column}" for column, kind in table.columns.items()
    )
