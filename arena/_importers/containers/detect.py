"""Telling a file's format from its contents, and loading its tables."""

import re

import duckdb

from arena._core.errors import ArenaError
from arena._importers.containers.delimited import load_delimited
from arena._importers.containers.encoding import find_encoding
from arena._importers.containers.json_records import check_document_size, load_json, looks_like_json
from arena._importers.containers.sheet import Sheet
from arena._importers.containers.typed import load_database, load_parquet
from arena._importers.options import ReadOptions
from arena._importers.sources import File

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old Excel file, or a workbook with a password. Save it as plain xlsx or CSV",
    b"SQLite format 3": "an SQLite database. For a study's backup, use `arena restore`",
    b"%PDF": "a PDF. Save the table as CSV or xlsx",
    b"ARROW1": "an Arrow file. Save the table as Parquet",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it first",
    b"\xfd7zXZ": "packed with xz. Unpack it first",
    b"BZh9": "packed with bzip2. Unpack it first",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}


def binary_format(start: bytes) -> str | None:
    """Which format a file with these first bytes has. None for text."""
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    if start[8:12] == b"DUCK" and b"\0" in start[:20]:
        return "duckdb"
    return "parquet" if start.startswith(b"PAR1") else None


def sheets_of(
    db: duckdb.DuckDBPyConnection, file: File, options: ReadOptions, mapped: frozenset[str]
) -> list[Sheet]:
    def new_sheet(title: str) -> Sheet:
        return Sheet(db, f'{file.label}, sheet "{title}"', file.name.stem, unit="row")

    with file.path.open("rb") as stream:
        start = stream.read(2**16)
    for signature, what in _UNSUPPORTED.items():
        if start.startswith(signature):
            raise ArenaError(f"{file.label} is {what}.")
    kind = binary_format(start)
    if kind == "xlsx":
        from arena._importers.containers.workbook import load_workbook

        return load_workbook(new_sheet, file.label, file.path, options.sheet, mapped)
    if kind == "duckdb":
        return load_database(db, new_sheet, file.label, file.path)
    sheet = Sheet(db, file.label, file.name.stem)
    if kind == "parquet":
        sheet.unit = "row"
        load_parquet(sheet, file.path)
        return [sheet]
    if re.match(rb"\s*(\[\s*\{|\{\s*\n)", start):  # no JSON Lines, so refused before it is decoded
        check_document_size(sheet, file.path)
    encoding = find_encoding(file.path, sheet, options.encoding)
    text = start.decode(encoding, "ignore")
    if re.match(r"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise ArenaError(f"{file.label} is a web page or XML, not a table. Get the raw file.")
    is_json = looks_like_json(text) or file.name.suffix.lower() in (".jsonl", ".ndjson")
    load = load_json if is_json else load_delimited
    load(sheet, file.path, encoding, mapped)
    return [sheet]
