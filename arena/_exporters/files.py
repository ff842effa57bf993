"""Writing exports. A file appears whole or not at all, and replaces nothing but an earlier export."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from arena._core.errors import ArenaError, UsageError
from arena._core.observations import Observations
from arena._core.records import CRITIQUES, ERRORS, ITEMS, SCORES, TABLES, TEXT, VERDICTS, Table
from arena._core.whole_files import draft_folder, flush, not_written
from arena._exporters import writers
from arena._exporters.views import VIEWS
from arena._importers.containers.detect import binary_format
from arena._importers.containers.typed import parquet_relation
from arena._importers.tables.exported import EXPORT_FORMAT, export_columns
from arena._importers.tables.vocabulary import EXPORT_MARK, FIELDS

_WRITERS = {
    "jsonl": writers.write_json_lines,
    "json": writers.write_json,
    "csv": writers.write_csv,
    "parquet": writers.write_parquet,
}
_ALWAYS = (ITEMS, CRITIQUES, VERDICTS, SCORES)
#: Columns of the input tables that come after the others, and only where they are filled.
_OPTIONAL = (
    *("repeat", "entry", "criterion", "draw_probability", "draw_pool"),
    *("cluster_id", "steps", "error_step", "planted_from", "found_step"),
)


def write_folder(observations: Observations, folder: Path, suffix: str) -> list[Path]:
    """A file for each table. Other files in the folder are left alone."""
    if folder.exists() and not folder.is_dir():
        raise ArenaError(f"{folder} is a file, and this export is a folder. Name another path.")
    if (folder / "arena.toml").exists():
        raise ArenaError(f"{folder} is a study. Name a folder of its own, such as {folder / 'export'}.")
    every = [folder / f"{table.name}.{suffix}" for table in TABLES]
    queries = _queries(observations, whole=suffix == "parquet")
    written = [path for path in every if path.stem in queries]
    for path in written:
        _check_replaceable(path, [EXPORT_MARK])
    with _scratch_folder(folder, folder if folder.exists() else folder.parent) as scratch:
        draft = scratch / "export"
        draft.mkdir()
        for path in written:
            _WRITERS[suffix](observations.db, queries[path.stem], draft / path.name)
            flush(draft / path.name)
        if not folder.exists():
            draft.rename(folder)
            return written
        for path in every:
            if path in written:
                (draft / path.name).replace(path)
            elif path.is_file() and _has_columns(path, [EXPORT_MARK]):
                path.unlink()  # left by an earlier export, and now out of date
    return written


def in_other_formats(folder: Path, suffix: str) -> list[Path]:
    """The files of earlier exports that an export in this format leaves in the folder."""
    paths = (folder / f"{table.name}.{other}" for other in _WRITERS if other != suffix for table in TABLES)
    return [path for path in paths if path.is_file() and _has_columns(path, [EXPORT_MARK])]


def write_workbook(observations: Observations, path: Path) -> list[Path]:
    with _replacing(path, [EXPORT_MARK]) as draft:
        writers.write_workbook(observations.db, _queries(observations, whole=False), draft)
    return [path]


def write_database(observations: Observations, path: Path, comparisons: str) -> list[Path]:
    """`comparisons` is a query for the rows of the view of that name."""
    tables = {table.name: table_query(observations, table, whole=True) for table in TABLES}
    with _replacing(path, [EXPORT_MARK]) as draft:
        writers.write_database(observations.db, {**tables, "derived.comparisons": comparisons}, VIEWS, draft)
    return [path]


def write_table(observations: Observations, path: Path, query: str) -> list[Path]:
    """One file, of the type that its name says."""
    suffix = path.suffix.lower().removeprefix(".") or "jsonl"
    if suffix not in _WRITERS:
        raise UsageError(f"{path}: this export is one file, whose name ends in .{', .'.join(_WRITERS)}.")
    with _replacing(path, [row[0] for row in observations.rows(f"DESCRIBE {query}")]) as draft:
        _WRITERS[suffix](observations.db, query, draft)
    return [path]


def _queries(observations: Observations, *, whole: bool) -> dict[str, str]:
    tables = [*_ALWAYS, *(table for table in TABLES if table not in _ALWAYS and observations.has(table))]
    return {table.name: table_query(observations, table, whole=whole) for table in tables}


def table_query(observations: Observations, table: Table, *, whole: bool) -> str:
    """The input table's columns come first. Unless `whole`, the others are left out where empty."""
    cells = {
        name: f"nullif(t.{name}, '')" if kind == TEXT else f"t.{name}" for name, kind in table.columns.items()
    }
    cells |= {f"{name}_version": f"nullif({name}_is.version, '')" for name in table.participants}
    cells |= {"rater_kind": "rater_is.kind", "rater_excluded": "nullif(rater_is.excluded, 0)"}
    cells["winner"] = "coalesce(t.winner, 'invalid')"
    source = f"{table.name} t " + " ".join(
        f"JOIN participants {name}_is ON {name}_is.role = '{role}' AND {name}_is.name = t.{name}"
        for name, role in table.participants.items()
    )
    if "criterion" in table.columns:
        cells["criterion_version"] = "wording.version"
        source += (
            " LEFT JOIN participants wording ON wording.role = 'criterion' AND wording.name = t.criterion"
        )
    names = list(export_columns(table))
    first = [name for name in names if name in (*FIELDS, *table.key, *table.values) and name not in _OPTIONAL]
    first = [name for name in first if name != "error" or table is ERRORS]
    [counts] = observations.rows(f"SELECT {', '.join(f'count({cells[n]})' for n in names)} FROM {source}")
    rest = [
        name
        for name, count in zip(names, counts, strict=True)
        if name not in first and (whole or count or name in ("repeat", "status"))
    ]
    selected = ", ".join(f"{cells[name]} AS {name}" for name in (*first, *rest))
    order = ", ".join(f"t.{name}" for name in (("ordinal",) if table is ITEMS else table.key))
    return f"SELECT {selected}, {EXPORT_FORMAT} AS {EXPORT_MARK} FROM {source} ORDER BY {order}"


@contextmanager
def _scratch_folder(target: Path, parent: Path) -> Iterator[Path]:
    """A temporary folder on the target's disk, so that a finished file can be renamed into place."""
    try:
        with draft_folder(parent) as scratch:
            yield scratch
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        # DuckDB's message names the draft, and ends with the system's.
        cause = getattr(error, "strerror", None) or str(error).rpartition('": ')[2].partition("\n")[0]
        raise not_written(target, cause) from None


@contextmanager
def _replacing(path: Path, columns: list[str]) -> Iterator[Path]:
    _check_replaceable(path, columns)
    with _scratch_folder(path, path.parent) as scratch:
        draft = scratch / f"export{path.suffix}"
        yield draft
        flush(draft)
        draft.replace(path)


def _check_replaceable(path: Path, columns: list[str]) -> None:
    if path.exists() and not (path.is_file() and _has_columns(path, columns)):
        raise ArenaError(f"{path} exists and is not an earlier export. Move it, or name another path.")


def _has_columns(path: Path, columns: list[str]) -> bool:
    """Whether the file's header has all of these names, or it is JSON with no rows."""
    with path.open("rb") as stream:
        kind = binary_format(stream.read(20))
        stream.seek(0)
        top = stream.readline()
        top += stream.readline() if top == b"[\n" else b""
    try:
        if kind == "xlsx":
            import openpyxl

            with path.open("rb") as stream:
                pages = openpyxl.load_workbook(stream, read_only=True).worksheets
                return all(set(columns) <= set(next(page.values, ())) for page in pages)
        if kind == "parquet":
            described = Observations().rows(f"DESCRIBE FROM {parquet_relation(path)}")
            return set(columns) <= {row[0] for row in described}
        if kind == "duckdb":
            with duckdb.connect(path, read_only=True) as db:
                found = db.sql(
                    "SELECT list(column_name) FROM duckdb_columns() SEMI JOIN duckdb_tables() "
                    "USING (table_oid) WHERE schema_name = 'main' GROUP BY table_name"
                ).fetchall()
                return all(set(columns) <= set(names) for (names,) in found)
    except (duckdb.Error, zipfile.BadZipFile, KeyError, OSError):
        return False
    if top in (b"", b"[\n]\n"):
        return path.suffix in (".jsonl", ".json")
    return b"\0" not in top and all(name.encode() in top for name in columns)
