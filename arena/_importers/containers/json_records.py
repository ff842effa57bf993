"""JSON Lines, and JSON documents that hold a table.

DuckDB reads long, regular JSON Lines. `json` reads the rest, such as lists in cells or a table in a document.
"""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from arena._core import limits
from arena._importers.containers.sheet import Cell, NoTable, Sheet, literal, no_glob, too_deep
from arena._importers.tables.vocabulary import FIELDS, key, known_columns

Records = Iterator[tuple[int, Any]]

#: White space, and the comment lines and code fences that come with pasted text.
_BETWEEN = re.compile(r"(?:[\s\ufeff]+|(?://|```).*)*")
#: Keys whose lists belong to one row, and are no table.
_OF_ONE_ROW = {"messages", "conversation", "conversations", "chosen", "rejected", "games"}
#: For fewer lines, DuckDB would gain nothing.
_QUICK_FROM = 2_000


def looks_like_json(start: str) -> bool:
    return re.match(r"\{|\[\s*[\[{\]]", start[_skip(start, 0) :]) is not None


def check_document_size(sheet: Sheet, path: Path) -> None:
    if path.stat().st_size > limits.WHOLE_FILE_BYTES:
        gigabytes = limits.WHOLE_FILE_BYTES / 2**30
        raise sheet.fault(None, f"this JSON document holds over {gigabytes:g} GB. Use JSON Lines.")


def load_json(sheet: Sheet, path: Path, encoding: str, mapped: frozenset[str]) -> None:
    if encoding != "utf-8" or not _load_quickly(sheet, path):
        sheet.load_rows(_rows(sheet, _records(sheet, path, encoding, mapped)))


def _load_quickly(sheet: Sheet, path: Path) -> bool:
    """Load with DuckDB, if every line has the same keys and values that `json` would spell alike."""
    with path.open("rb") as stream:
        try:
            first = _DECODER.decode(stream.readline(2**16).decode())
        except (ValueError, RecursionError):
            return False
        if not isinstance(first, dict) or not 0 < len(first) < 60 or not all(map(str.isidentifier, first)):
            return False
        if any(isinstance(value, list | dict) for value in first.values()):
            return False
        lines, last = 1, b"\n"
        for chunk in iter(lambda: stream.read(2**20), b""):
            lines, last = lines + chunk.count(b"\n"), chunk[-1:]
    lines += last != b"\n"
    if lines < _QUICK_FROM:
        return False
    paths = ", ".join(literal(f"/{name}") for name in first)
    cells = []
    for column in range(len(first)):
        text, kind = f"texts[{column + 1}]", f"kinds[{column + 1}]"
        plain_number = rf"regexp_full_match({text}, '-?(0\.0{{0,3}}[1-9]\d*|[1-9]\d{{0,14}}\.\d+)|0\.0')"
        cells.append(
            f"""CASE WHEN {kind} = 'VARCHAR' AND NOT contains({text}, chr(0)) THEN nullif({text}, '')
                     WHEN {kind} IN ('NULL', 'UBIGINT', 'BIGINT', 'BOOLEAN') THEN {text}
                     WHEN {kind} = 'DOUBLE' AND {plain_number} THEN regexp_replace({text}, '\\.0$', '')
                     ELSE error('unusual') END AS c{column}"""
        )
    # Two sets of bits say which columns of a row hold texts, and which hold numbers or flags.
    masks = ", ".join(
        " + ".join(
            f"IF(kinds[{column + 1}] {test}, {1 << column}::BIGINT, 0)" for column in range(len(first))
        )
        for test in ("= 'VARCHAR'", "NOT IN ('VARCHAR', 'NULL')")
    )
    try:
        sheet.load_query(
            f"""SELECT {", ".join(cells)}, [{masks}] AS holds FROM (
                    SELECT json_extract_string(json, [{paths}]) AS texts, json_type(json, [{paths}]) AS kinds
                    FROM read_ndjson_objects({no_glob(path)}, compression = 'uncompressed')
                    WHERE IF(json_keys(json) = [{", ".join(map(literal, first))}]
                             AND strlen(json) <= {limits.CELL_CHARACTERS}, true, error('unusual')))""",
            first_line=1,
        )
    except duckdb.Error:
        return False
    [(rows, texts, others)] = sheet.select("count(*), bit_or(holds[1]), bit_or(holds[2])")
    if rows != lines:
        sheet.unload()
        return False
    sheet.headers = list(first)
    sheet.text_columns = {column for column in range(len(first)) if texts >> column & 1}
    sheet.json_columns = {column for column in range(len(first)) if others >> column & 1}
    return True


def _rows(sheet: Sheet, records: Records) -> Iterator[tuple[int, list[Cell]]]:
    columns: dict[str, int] = {}
    shape: tuple[object, ...] = ()
    order: list[int] = []
    unusual: list[int] = []
    in_order = True
    for line, record in records:
        if not isinstance(record, dict):
            fault = sheet.fault(line, 'this is not an object. Write each row as {"column": value, ...}.')
            raise fault if columns else NoTable(fault)
        if len(record) > limits.COLUMNS:
            sheet.headers = list(record)
            sheet.check_width()
        cells = list(record.values())
        # Most records have the keys and types of the one before, and then only their numbers need work.
        new_shape = (*record, *map(type, cells))
        if new_shape != shape:
            shape = new_shape
            order = [columns.setdefault(name, len(columns)) for name in record]
            sheet.headers = [name.strip() for name in columns]
            sheet.check_width()
            sheet.text_columns.update(order[at] for at, cell in enumerate(cells) if isinstance(cell, str))
            unusual = [at for at, cell in enumerate(cells) if not isinstance(cell, str | None)]
            in_order = order == list(range(len(order)))
        for at in unusual:
            cells[at] = sheet.cell_of(order[at], cells[at], line)
        if not in_order:
            by_column = dict(zip(order, cells, strict=True))
            cells = [by_column.get(column) for column in range(len(columns))]
        yield line, cells


def _records(sheet: Sheet, path: Path, encoding: str, mapped: frozenset[str]) -> Records:
    with path.open(encoding=encoding) as stream:
        lines = iter(lambda: stream.readline(limits.ROW_CHARACTERS), "")
        top = list(itertools.islice((line for line in lines if _skip(line, 0) < len(line)), 2))
        stream.seek(0)
        if len(top) == 2 and top[0].lstrip().startswith("{") and top[0].rstrip().endswith("}"):
            for number, line in enumerate(stream, 1):
                try:
                    record = _DECODER.decode(line)
                except (ValueError, RecursionError):
                    record = None
                if isinstance(record, dict):
                    yield number, record
                else:  # a blank line, a comment, or an error to report
                    yield from _values(sheet, line, number)
            return
        check_document_size(sheet, path)
        values = list(_values(sheet, stream.read(), 1))
    inner = _inner_table(values[0][1], mapped) if len(values) == 1 else None
    if inner is None:
        yield from values
    else:
        sheet.unit = "record"
        yield from enumerate(inner, 1)


def _values(sheet: Sheet, text: str, first_line: int) -> Records:
    """The values that follow one another in the text, or the elements of its outer list."""
    position, line, counted_to = _skip(text, 0), first_line, 0
    opening = position
    in_list = text.startswith("[", position)
    if in_list:
        position = _skip(text, position + 1)
    while position < len(text):
        line += text.count("\n", counted_to, position)
        counted_to = position
        if in_list and text[position] == "]":
            in_list, position = False, _skip(text, position + 1)
            continue
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise sheet.fault(
                first_line + text.rstrip().count("\n", 0, error.pos),
                f"this is not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno}). Fix it.",
            ) from None
        except RecursionError:
            raise sheet.fault(line, too_deep()) from None
        except ValueError as error:
            raise sheet.fault(line, f"{str(error).partition(':')[0]}. Fix it.") from None
        yield line, value
        position = _skip(text, position)
        if text.startswith(",", position):
            position = _skip(text, position + 1)
    if in_list:
        line = first_line + text.count("\n", 0, opening)
        raise sheet.fault(line, "this list never ends. Check that the file is whole.")


def _inner_table(document: Any, mapped: frozenset[str]) -> list[Any] | None:
    """The rows of a document that is not itself a row: pandas' layouts, a list under a key, or keyed rows."""
    if not isinstance(document, dict) or not document:
        return None
    parts = list(document.values())
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        whole = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        return [dict(zip(map(str, names), row, strict=True)) for row in rows] if whole else None
    if known_columns(list(document), mapped) >= 2 or len(document) == 1 == known_columns(list(document)):
        if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
        if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
            return [{name: part[index] for name, part in document.items()} for index in parts[0]]
        return None
    if document.keys() & _OF_ONE_ROW or document.keys() >= {"data", "annotations"}:
        return None
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(lists) == 1:
        return lists[0]
    groups = {name: part if isinstance(part, list) else [part] for name, part in document.items()}
    if not all(isinstance(row, dict) for rows in groups.values() for row in rows):
        return None
    # Rows, or lists of them, under keys that are no columns' names. A key is the id of a row that has none.
    inner = {key(name) for rows in groups.values() for row in rows[:1] for name in row}
    has_id = not inner.isdisjoint(map(key, ("item_id", *FIELDS["item_id"])))
    column = "key" if has_id or lists else "item_id"
    return [{column: name, **row} for name, rows in groups.items() for row in rows]


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("an object has the same key twice")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_unique)
