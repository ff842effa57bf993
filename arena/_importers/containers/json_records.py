"""JSON Lines, and JSON documents that hold a table.

`json` parses each value. DuckDB's reader refuses code fences, and misses a table inside a document.
"""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena._core import limits
from arena._importers.containers.sheet import Cell, NoTable, Sheet, too_deep
from arena._importers.tables.vocabulary import FIELDS, key, known_columns

Records = Iterator[tuple[int, Any]]

#: White space, and the comment lines and code fences that come with pasted text.
_BETWEEN = re.compile(r"(?:[\s\ufeff]+|(?://|```).*)*")
#: Keys whose lists belong to one row, and are no table.
_OF_ONE_ROW = {"messages", "conversation", "conversations", "chosen", "rejected", "games"}


def looks_like_json(start: str) -> bool:
    return re.match(r"\{|\[\s*[\[{\]]", start[_skip(start, 0) :]) is not None


def check_document_size(sheet: Sheet, path: Path) -> None:
    if path.stat().st_size > limits.WHOLE_FILE_BYTES:
        gigabytes = limits.WHOLE_FILE_BYTES / 2**30
        raise sheet.fault(None, f"this JSON document holds over {gigabytes:g} GB. Use JSON Lines.")


def load_json(sheet: Sheet, path: Path, encoding: str, mapped: frozenset[str]) -> None:
    sheet.load_rows(_rows(sheet, _records(sheet, path, encoding, mapped)))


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
