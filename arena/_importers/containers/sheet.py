"""One table of a file, as text cells in DuckDB, before anything is known about its meaning."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from arena._core import limits
from arena._core.errors import ArenaError
from arena._core.text import counted, storable

Cell = str | None
_BATCH_ROWS, _BATCH_CHARACTERS = 10_000, 20_000_000
_CONSTANT = re.compile(r"NULL|'(?:[^']|'')*'")
_numbers = itertools.count()


class NoTable(ArenaError):
    """Nothing here looks like our data. It is skipped if other sheets or files do."""


def literal(text: str | None) -> str:
    return "NULL" if text is None else "'" + storable(text).replace("'", "''") + "'"


def no_glob(path: Path) -> str:
    """DuckDB takes these characters for a glob pattern, unless each is in brackets."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute())))


def quoted(text: str | None) -> str:
    """A value for a message."""
    return "empty" if text is None else f'"{text if len(text) <= 60 else text[:57] + "..."}"'


def blank(cell: str) -> str:
    """SQL: the cell is empty or only white space."""
    return rf"coalesce(regexp_full_match({cell}, '[\s\pZ]*'), true)"


def scratch_name() -> str:
    return f"read_{next(_numbers)}"


@dataclass
class Sheet:
    """The view `name` has `line`, and `c0`, `c1`... for the headers. An empty cell is NULL."""

    db: duckdb.DuckDBPyConnection
    label: str  # for messages
    stem: str
    unit: str = "line"
    headers: list[str] = field(default_factory=list)
    #: Columns in which some cells are JSON for a number, list or object, and those with plain text.
    json_columns: set[int] = field(default_factory=set)
    text_columns: set[int] = field(default_factory=set)
    separator: str | None = None
    in_workbook: bool = False
    #: By column, a row of a workbook that shows its number in a format, such as 0.25 as "25%".
    formatted: dict[int, int] = field(default_factory=dict)
    #: How it was read, and what the user should look into.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: How many rows failed or were left out. An import warns of them, and a report only notes them.
    row_counts: list[str] = field(default_factory=list)
    #: The note that the rater is named after the file, if it is.
    rater_note: str = ""
    #: Columns of objects, of which --map reads a part under its dotted path.
    opened: set[int] = field(default_factory=set)
    #: SQL for the rows that a column marks as failed.
    failed: str = "false"
    name: str = field(default_factory=scratch_name)
    _table: str = field(default_factory=scratch_name)
    _distinct: dict[tuple[tuple[str, ...], str], list[tuple[Any, ...]]] = field(default_factory=dict)

    def fault(self, line: int | None, text: str) -> ArenaError:
        return ArenaError(f"{self.label}{'' if line is None else f', {self.unit} {line}'}: {text}")

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.label}: {text}")

    def tell_of_rows(self, where: str, noun: str, problem: str, result: str) -> None:
        """Say how many rows meet a condition, and where the first is."""
        found = self.first(where)
        if found:
            rows = counted(self.count(where), noun)
            self.row_counts.append(f"{rows}{problem} (first on {self.unit} {found[0]}), {result}")

    def load_query(self, query: str, first_line: int) -> None:
        """Take the cells from a SELECT of `c0`, `c1`..., whose rows stand on consecutive lines."""
        self.db.execute(f"CREATE TABLE {self._table} AS {query}")
        self._update_view(f"rowid + {first_line} AS line, *")

    def unload(self) -> None:
        self.db.execute(f"DROP TABLE IF EXISTS {self._table}")

    def load_rows(self, rows: Iterable[tuple[int, Sequence[Cell]]]) -> None:
        """Take numbered rows. One may be shorter than `headers`, which may grow meanwhile."""
        import pandas as pd

        width, remaining = None, iter(rows)
        while True:
            batch = self._next_batch(remaining)
            self.check_width()
            if width != len(self.headers):
                self._widen(width)
            width = len(self.headers)
            if not batch:
                break
            padded = [row + [None] * (width + 1 - len(row)) for row in batch]
            self.db.from_df(pd.DataFrame(padded, dtype=object)).insert_into(self._table)
        self._update_view("*")

    def _widen(self, width: int | None) -> None:
        """Give the table a column for each header, in one statement. With no `width`, make the table."""
        added = "".join(f", NULL::TEXT AS c{column}" for column in range(width or 0, len(self.headers)))
        if width is None:
            self.db.execute(f"CREATE TABLE {self._table} AS SELECT NULL::BIGINT AS line{added} LIMIT 0")
        else:
            self.rebuild(f"SELECT *{added} FROM {self._table}")

    def records(self) -> Iterator[tuple[int, dict[str, object]]]:
        """Each row's line, and its filled cells by their headers."""
        cells = ", ".join(f"c{column}" for column in range(len(self.headers)))
        for line, *row in self.select(f"line, {cells}", "ORDER BY line"):
            filled = ((column, cell) for column, cell in enumerate(row) if cell is not None)
            yield line, {self.headers[column]: self.value_of(column, cell) for column, cell in filled}

    def reload(self, records: Sequence[tuple[int, Mapping[str, object]]]) -> None:
        """Take these numbered records in place of all that the sheet held."""
        self.unload()
        self._distinct.clear()
        self.json_columns, self.text_columns = set(), set()
        self.headers = list(dict.fromkeys(name for _, record in records for name in record))
        self.load_rows(
            (line, [self.cell_of(column, record.get(name), line) for column, name in enumerate(self.headers)])
            for line, record in records
        )

    def _next_batch(self, rows: Iterable[tuple[int, Sequence[Cell]]]) -> list[list[object]]:
        batch: list[list[object]] = []
        characters, limit = 0, limits.CELL_CHARACTERS
        for line, cells in rows:
            joined = "".join(filter(None, cells))
            if len(joined) > limit and any(len(cell or "") > limit for cell in cells):
                raise self.fault(line, too_long_a_cell())
            if "\0" in joined or not (joined.isascii() or joined.isprintable()):
                # NULs at the end are the padding of a fixed-width export.
                cells = [cell and storable(cell.rstrip("\0")) for cell in cells]
            batch.append([line, *[cell or None for cell in cells]])
            characters += len(joined)
            if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
                break
        return batch

    def check_width(self) -> None:
        if len(self.headers) > limits.COLUMNS:
            raise self.fault(None, f"it has over {limits.COLUMNS:,} columns. Keep only those you need.")

    def drop_empty_rows(self) -> None:
        """Also drops copies of the header, which are left where files were joined."""
        named = {f"c{column}": header for column, header in enumerate(self.headers) if header}
        empty = blank(f"concat('', {', '.join(f'c{column}' for column in range(len(self.headers)))})")
        again = f"[{', '.join(named)}] = [{', '.join(map(literal, named.values()))}]"
        for cell, header in list(named.items())[:1]:
            # Checking the first column is enough to rule out such rows in nearly every file.
            if not self.count(
                f"{cell} IS NULL OR ord({cell}) NOT BETWEEN 33 AND 126 OR {cell} = {literal(header)}"
            ):
                return
        unwanted = f"({empty}) OR ({again if len(named) > 1 else 'false'})"
        if self.first(unwanted):
            self.keep(f"({unwanted}) IS NOT TRUE")

    def drop_further_headers(self) -> None:
        """Under its header, Qualtrics writes each question's wording, and in CSV a row of import ids."""
        if not self.headers:
            return
        cells = ", ".join(f"c{column}" for column in range(len(self.headers)))
        for line, *row in reversed(self.select(f"line, {cells}", "LIMIT 2")):
            worded = dict(zip(self.headers, row, strict=True))
            if (row[0] or "").startswith('{"ImportId"') or worded.get("ResponseId") == "Response ID":
                self.notes.append(f"Skipped Qualtrics' further header, down to {self.unit} {line}.")
                self.keep(f"line > {line}")
                return

    def rebuild(self, query: str) -> None:
        old, self._table = self._table, scratch_name()
        self.db.execute(f"CREATE TABLE {self._table} AS {query}")
        self._update_view("*")
        self.db.execute(f"DROP TABLE {old}")

    def keep(self, where: str) -> None:
        self.rebuild(f"FROM {self.name} WHERE {where}")
        self._distinct.clear()

    def repeat_rows(self, count: str) -> None:
        self.rebuild(
            f"SELECT * EXCLUDE (copy) FROM (SELECT *, unnest(range({count})) AS copy FROM {self.name})"
        )
        self._distinct.clear()

    def replace(self, column: int, text: str) -> None:
        """Put the value of an expression in a column's place."""
        self.rebuild(f"SELECT * REPLACE ({text} AS c{column}) FROM {self.name}")
        self._distinct.clear()
        self.json_columns.discard(column)

    def append(self, header: str, text: str) -> None:
        self.rebuild(f"SELECT *, {text} AS c{len(self.headers)} FROM {self.name}")
        self.headers.append(header)

    def _update_view(self, columns: str) -> None:
        self.db.execute(f"CREATE OR REPLACE VIEW {self.name} AS SELECT {columns} FROM {self._table}")

    def derive(self, expression: str) -> str:
        """Compute a new column once, and return its name."""
        column = scratch_name()
        self.rebuild(f"SELECT *, {expression} AS {column} FROM {self.name}")
        return column

    def translate(self, cell: str, changes: Mapping[str, Cell]) -> str:
        """SQL for the cell with these values replaced."""
        changes = {old: new for old, new in changes.items() if old != new}
        if not changes:
            return cell
        if len(changes) <= 8:
            cases = " ".join(f"WHEN {literal(old)} THEN {literal(new)}" for old, new in changes.items())
            return f"(CASE {cell} {cases} ELSE {cell} END)"
        column, pairs = scratch_name(), scratch_name()
        self.db.execute(
            f"""CREATE TABLE {pairs} AS SELECT unnest(from_json(?, '["TEXT"]')) AS before,
                                               unnest(from_json(?, '["TEXT"]')) AS after""",
            [json.dumps(list(changes)), json.dumps(list(changes.values()))],
        )
        self.rebuild(
            f"SELECT {self.name}.*, IF(before IS NULL, {cell}, after) AS {column} "
            f"FROM {self.name} LEFT JOIN {pairs} ON before = {cell}"
        )
        self.db.execute(f"DROP TABLE {pairs}")
        return column

    def select(self, columns: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.db.execute(f"SELECT {columns} FROM {self.name} {rest}").fetchall()

    def values(self, cell: str, where: str = "true") -> list[str]:
        """The distinct values of a cell, without NULL."""
        return sorted(value for (value,) in self.distinct(cell, where=where) if value is not None)

    def distinct(self, *cells: str, where: str = "true") -> list[tuple[Any, ...]]:
        """The distinct rows of these cells. Cached, since several checks ask about the same column."""
        varying = tuple(cell for cell in cells if not _CONSTANT.fullmatch(cell))
        if (varying, where) not in self._distinct:
            self._distinct[varying, where] = (
                self.select(f"DISTINCT {', '.join(varying)}", f"WHERE {where} ORDER BY ALL")
                if varying
                else [()] * len(self.select("1", f"WHERE {where} LIMIT 1"))
            )
        constants = {cell: None if cell == "NULL" else cell[1:-1].replace("''", "'") for cell in cells}
        rows = (constants | dict(zip(varying, row, strict=True)) for row in self._distinct[varying, where])
        return [tuple(row[cell] for cell in cells) for row in rows]

    def count(self, where: str = "true") -> int:
        return int(self.select("count(*)", f"WHERE {where}")[0][0])

    def first(self, where: str, *cells: str) -> tuple[Any, ...] | None:
        """The line, and these cells, of the first row that meets a condition."""
        found = self.select(", ".join(("line", *cells)), f"WHERE {where} ORDER BY line LIMIT 1")
        return found[0] if found else None

    def refuse(self, where: str, message: str, *cells: str) -> None:
        """Raise at the first row that meets a condition. Each `{}` in the message shows one of `cells`."""
        found = self.first(where, *(f"CAST({cell} AS TEXT)" for cell in cells))
        if found:
            pieces = message.split("{}", len(cells))
            shown = [*map(quoted, found[1:]), ""]
            raise self.fault(found[0], "".join(a + b for a, b in zip(pieces, shown, strict=True)))

    def refuse_values(self, cell: str, values: Sequence[str], message: str) -> None:
        if values:
            self.refuse(f"{cell} IN ({', '.join(map(literal, values[:1000]))})", message, cell)

    def cell_of(self, column: int, value: object, line: int) -> Cell:
        """The text of a value from JSON or a DataFrame. It records what kind the column holds."""
        if isinstance(value, str):
            self.text_columns.add(column)
            return value
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        self.json_columns.add(column)
        if type(value) is int:
            return str(value)
        if isinstance(value, list | dict):
            if _deeper_than(value, limits.NESTING):
                raise self.fault(line, too_deep())
            return json.dumps(value, ensure_ascii=False, default=str)
        return str(value).lower() if isinstance(value, bool) else number_text(value)

    def value_of(self, column: int, cell: str) -> object:
        """The inverse of `cell_of`."""
        if column in self.json_columns and (column not in self.text_columns or cell.startswith(("[", "{"))):
            try:
                return json.loads(cell, parse_constant=lambda _: None)
            except (ValueError, RecursionError):
                pass
        return cell


def number_text(number: object) -> str:
    """7.0 is "7": spreadsheets and pandas turn whole ids into floats."""
    return str(int(number)) if isinstance(number, float) and number.is_integer() else str(number)


def too_long_a_cell() -> str:
    return f"a cell has over {limits.CELL_CHARACTERS:,} characters. Shorten it, or close its quotation mark."


def too_long_a_row() -> str:
    cell, row = limits.CELL_CHARACTERS, limits.ROW_CHARACTERS
    return f"a cell has over {cell:,} characters, or its row over {row:,}. Shorten it."


def too_deep() -> str:
    return f"lists and objects are nested over {limits.NESTING} deep. Flatten them."


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(part, levels - 1) for part in inside)
