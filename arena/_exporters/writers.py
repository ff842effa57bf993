"""The rows of a query, written as JSON Lines, CSV, Parquet, a workbook or a DuckDB file."""

import csv
import io
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from arena._core.errors import ArenaError
from arena._core.spreadsheet import escape_formula, escape_xml
from arena._core.whole_files import draft_folder
from arena._importers.containers.sheet import literal, scratch_name
from arena._importers.tables.exported import continuation

Connection = duckdb.DuckDBPyConnection

_JSON_COLUMNS = ("metadata", "settings", "sent", "details", "steps")
#: Valid in JSON, but many programs end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767


def _rows(db: Connection, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    result = db.execute(query)
    names = [column[0] for column in result.description]
    return names, (row for batch in iter(lambda: result.fetchmany(5_000), []) for row in batch)


def _json_lines(db: Connection, query: str) -> Iterator[str]:
    """DuckDB writes each row's plain values. Stored JSON follows them, parsed so that NaN becomes null."""
    names = [row[0] for row in db.execute(f"DESCRIBE {query}").fetchall()]
    nested = [name for name in names if name in _JSON_COLUMNS]
    plain = ", ', ', ".join(
        f"""'"{name}": ', coalesce(to_json({name})::TEXT, 'null')""" for name in names if name not in nested
    )
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for line, *values in _rows(db, f"SELECT {', '.join([f'concat({plain})', *nested])} FROM ({query})")[1]:
        for name, text in zip(nested, values, strict=True):
            line += f', "{name}": {encode(text and json.loads(text, parse_constant=lambda _: None))}'
        yield f"{{{line if line.isascii() else line.translate(_LINE_ENDS)}}}"


def write_json_lines(db: Connection, query: str, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in _json_lines(db, query))


def write_json(db: Connection, query: str, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        stream.write("[")
        stream.writelines(f"{',' if n else ''}\n{line}" for n, line in enumerate(_json_lines(db, query)))
        stream.write("\n]\n")


def write_csv(db: Connection, query: str, path: Path) -> None:
    names, rows = _rows(db, query)
    # The byte-order mark tells Excel that this is UTF-8. Rows end in "\n", so a "\r" in a cell is text.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        stream.write(f"{','.join(names)}\n")
        csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
            map(_csv_cell, row) for row in rows
        )


def _csv_cell(value: object) -> object:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return escape_formula(value) if isinstance(value, str) else value


def write_parquet(db: Connection, query: str, path: Path) -> None:
    db.execute(f"COPY ({query}) TO {literal(str(path))} (FORMAT parquet)")


def write_workbook(db: Connection, queries: Mapping[str, str], path: Path) -> None:
    """A sheet for each query. A text too long for a cell goes on in further columns."""
    import openpyxl

    book: Any = openpyxl.Workbook(write_only=True)
    packed = io.BytesIO()
    try:
        _fill_workbook(db, queries, book)
        book.save(packed)
    except Exception as error:
        for page in book.worksheets:  # each has a temporary file, and would complain of it later
            with suppress(Exception):
                page.close()
            with suppress(Exception):
                page._writer.close()
        if type(error).__name__ == "SerialisationError":  # lxml's, where openpyxl finds it installed
            raise OSError(f"the folder for temporary files has no room ({error})") from None
        raise
    path.write_bytes(packed.getbuffer())


def _fill_workbook(db: Connection, queries: Mapping[str, str], book: Any) -> None:
    from openpyxl.cell import WriteOnlyCell

    def cell(page: Any, value: object) -> Any:
        if value is None or isinstance(value, int):
            return value
        # Set by hand: openpyxl would make "=1+1" a formula and "#N/A" an error, and round floats.
        made = WriteOnlyCell(page, str(value))
        made.data_type = "s" if isinstance(value, str) else "n"
        if isinstance(value, str) and escape_formula(value) != value:
            made.quotePrefix = True  # so that it stays text when someone edits the cell
        return made

    for title, query in queries.items():
        [(count,)] = db.execute(f"SELECT count(*) FROM ({query})").fetchall()
        if count >= _XLSX_ROWS:
            raise ArenaError(f"There are {count:,} {title}, more than a sheet holds. Use --format csv.")
    for title, query in queries.items():
        names, rows = _rows(db, query)
        widths = [1] * len(names)
        for row in rows:
            widths = [max(width, len(_pieces(value))) for width, value in zip(widths, row, strict=True)]
        page = book.create_sheet(title)
        page.freeze_panes = "A2"
        header = []
        for name, width in zip(names, widths, strict=True):
            header += [name, *(continuation(name, number) for number in range(2, width + 1))]
        page.append(header)
        for row in _rows(db, query)[1]:
            pieces = []
            for value, width in zip(row, widths, strict=True):
                pieces += (_pieces(value) + [None] * width)[:width]
            page.append([cell(page, piece) for piece in pieces])


def _pieces(value: object) -> list[object]:
    """What the cells for one value hold. Excel counts UTF-16 units."""
    if not isinstance(value, str):
        return [value]
    pieces: list[object] = []
    while value:
        size = _XLSX_CELL
        while len(escape_xml(value[:size]).encode("utf-16-le")) > 2 * _XLSX_CELL:
            size = size * 3 // 4
        pieces.append(escape_xml(value[:size]))
        value = value[size:]
    return pieces


def write_database(
    db: Connection, tables: Mapping[str, str], views: Mapping[str, tuple[str, str]], path: Path
) -> None:
    """`tables` are queries over `db`. `views` are a comment and a query over those tables."""
    if "?" in str(path):  # DuckDB would put its log in a folder that does not exist
        with draft_folder(Path(tempfile.gettempdir())) as scratch:
            write_database(db, tables, views, scratch / "export.duckdb")
            shutil.copyfile(scratch / "export.duckdb", path)
        return
    target = scratch_name()
    db.execute(f"ATTACH {literal(str(path))} AS {target} (TYPE duckdb)")
    try:
        db.execute(f"CREATE SCHEMA {target}.derived")
        for name, query in tables.items():
            db.execute(f"CREATE TABLE {target}.{name} AS {query}")
        db.execute(f"CHECKPOINT {target}")  # closing would hide a full disk
    finally:
        with suppress(duckdb.Error):
            db.execute(f"DETACH {target}")
    with duckdb.connect(path) as written:
        for name, (comment, query) in views.items():
            written.execute(f"CREATE VIEW {name} AS {query}; COMMENT ON VIEW {name} IS {literal(comment)}")
        written.execute("CHECKPOINT")
