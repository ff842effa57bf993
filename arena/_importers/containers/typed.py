"""Tables whose columns have types: DataFrames, Parquet, and the tables of a DuckDB file."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from arena._core import limits
from arena._core.errors import ArenaError
from arena._core.text import storable
from arena._importers.containers.sheet import Cell, Sheet, literal, no_glob, scratch_name, too_long_a_cell
from arena._importers.sources import check_packing
from arena._importers.tables.vocabulary import known_columns

if TYPE_CHECKING:
    import pandas as pd


def load_frame(sheet: Sheet, frame: "pd.DataFrame") -> None:
    """Rows are numbered by position, from 0, as `iloc` numbers them."""
    import pandas as pd

    for level in reversed(frame.index.names):
        if isinstance(level, str) and level not in frame.columns and known_columns([level]):
            frame = frame.reset_index(level)
    sheet.headers = [str(name).strip() for name in frame.columns]
    sheet.check_width()
    plain = {}
    for column in range(frame.shape[1]):
        series = frame.iloc[:, column].reset_index(drop=True)
        if series.dtype.kind not in "iufb" or series.dtype == "float16":
            series = pd.Series(_cells(sheet, column, series), dtype=object)
        plain[f"c{column}"] = series
    if not plain:
        sheet.load_rows([])
        return
    sheet.db.register("given_frame", pd.DataFrame(plain))
    _load_relation(sheet, "given_frame", first_line=0)
    sheet.db.unregister("given_frame")


def _cells(sheet: Sheet, column: int, series: "pd.Series[Any]") -> list[Cell]:
    values = series.astype(object).where(series.notna(), None).tolist()
    try:
        "".join([value for value in values if value is not None]).encode()
    except (TypeError, UnicodeError):
        cells = (sheet.cell_of(column, _native(value), row) for row, value in enumerate(values))
        return [cell and storable(cell) for cell in cells]
    sheet.text_columns.add(column)
    return values


def _native(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def parquet_relation(path: Path) -> str:
    return f"read_parquet({no_glob(path)}, hive_partitioning = false)"


def load_parquet(sheet: Sheet, path: Path) -> None:
    relation = parquet_relation(path)
    try:
        [(size, mean_cell)] = sheet.db.execute(
            "SELECT sum(total_uncompressed_size), max(total_uncompressed_size / "
            "greatest(row_group_num_rows, 1)) "
            f"FROM parquet_metadata({no_glob(path)})"
        ).fetchall()
        if (mean_cell or 0) > 4 * limits.CELL_CHARACTERS:
            raise sheet.fault(None, too_long_a_cell())
        check_packing(size or 0, path.stat().st_size, sheet.label)
        sheet.headers = [row[0].strip() for row in sheet.db.execute(f"DESCRIBE FROM {relation}").fetchall()]
        _load_relation(sheet, relation, first_line=1)
    except (duckdb.Error, UnicodeError) as error:
        raise _damaged(sheet.label, "Parquet", error) from None


def load_database(
    db: duckdb.DuckDBPyConnection, new_sheet: Callable[[str], Sheet], label: str, path: Path
) -> list[Sheet]:
    """Only tables are read: a view may run any query."""
    name, sheets = scratch_name(), []
    try:
        db.execute(f"ATTACH {literal(str(path.absolute()))} AS {name} (READ_ONLY, TYPE duckdb)")
        for table, headers in db.execute(
            "SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns() "
            "SEMI JOIN duckdb_tables() USING (table_oid, database_oid) "
            f"WHERE database_name = '{name}' AND schema_name = 'main' GROUP BY ALL ORDER BY ALL"
        ).fetchall():
            sheet = new_sheet(table)
            sheet.headers = headers
            escaped = table.replace('"', '""')
            _load_relation(sheet, f'{name}.main."{escaped}"', first_line=1)
            sheets.append(sheet)
        db.execute(f"DETACH {name}")
    except (duckdb.Error, UnicodeError) as error:
        raise _damaged(label, "DuckDB", error) from None
    return sheets


def _load_relation(sheet: Sheet, relation: str, first_line: int) -> None:
    sheet.check_width()
    cells = []
    for column, described in enumerate(sheet.db.execute(f"DESCRIBE FROM {relation}").fetchall()):
        cell, kind = f"#{column + 1}", described[1]
        text = f"CAST({cell} AS TEXT)"
        if kind in ("DOUBLE", "FLOAT"):
            text = rf"IF(isnan({cell}), NULL, regexp_replace({text}, '\.0$', ''))"
        elif kind.endswith("]") or kind.startswith(("STRUCT", "MAP")):
            text = f"CAST(to_json({cell}) AS TEXT)"
        elif kind == "VARCHAR":
            text = f"IF(contains({cell}, chr(0)), replace(rtrim({cell}, chr(0)), chr(0), '\ufffd'), {cell})"
        if not kind.startswith(("VARCHAR", "ENUM", "TIME", "DATE", "UUID", "BLOB")) or kind.endswith("]"):
            sheet.json_columns.add(column)
        cells.append(f"nullif({text}, '') AS c{column}")
    sheet.load_query(f"SELECT {', '.join(cells)} FROM {relation}", first_line)
    lengths = ", ".join(f"length(c{column})" for column in range(len(cells)))
    sheet.refuse(f"greatest({lengths}) > {limits.CELL_CHARACTERS}", too_long_a_cell())


def _damaged(label: str, kind: str, error: Exception) -> ArenaError:
    cause = str(error).strip().partition("\n")[0]
    return ArenaError(f"{label} could not be read as {kind} ({cause}). Get a whole copy that is not in use.")
