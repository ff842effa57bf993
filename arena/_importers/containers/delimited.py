"""CSV and other delimited text. DuckDB reads a regular file, and Python's `csv` module reads the rest.

The separator is chosen here: DuckDB's sniffer and CleverCSV both split a one-column file at its commas.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb

from arena._core import limits
from arena._core.text import counted
from arena._importers.containers.header import SEARCHED_ROWS, find_header, set_header
from arena._importers.containers.sheet import Sheet, literal, too_long_a_cell

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
#: Stands in as the separator of a file with one column, whose commas are text.
_NONE = "\x1f"
#: A cell of the line under a Markdown table's header.
_RULE = re.compile(r"\s*(:?-+:?)?\s*")
_BAD_QUOTES = (
    "a quotation mark is not closed, or text follows it. "
    'Put the whole cell in quotes, and write each quote inside it twice ("").'
)
_BROKEN_ROW = (
    "this line and the next make one row. Put quotation marks around a text that holds a line break."
)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    spaced: bool = False  # a space follows each separator
    quoting: bool = True

    def reader(self, lines: Iterator[str], *, strict: bool = True) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            strict=strict,
        )


def load_delimited(sheet: Sheet, path: Path, encoding: str, mapped: frozenset[str]) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS + 1))
    with path.open(encoding=encoding, newline="") as stream:
        top = list(itertools.islice(iter(lambda: stream.readline(2**16), ""), SEARCHED_ROWS))
    dialect, start = _find_dialect(top, mapped)
    sheet.separator = dialect.separator
    if dialect.separator not in (",", "\t", _NONE):
        sheet.notes.append(f"Separator: {_SEPARATORS[dialect.separator]}.")
    above = [[line.strip().strip(dialect.separator)] for line in top[:start]]
    header_lines = _read_header(sheet, path, encoding, dialect, start, above)
    plain = header_lines == 1 and not dialect.spaced and encoding.startswith("utf-8")
    if plain and dialect.separator != "|" and _load_quickly(sheet, path, dialect):
        return
    if dialect.separator == "\t" and not _is_quoted(sheet, path, encoding, dialect, header_lines):
        dialect = replace(dialect, quoting=False)
        sheet.notes.append("Quotation marks are read as text.")
    sheet.load_rows(_rows(sheet, path, encoding, dialect, header_lines))


def _find_dialect(top: list[str], mapped: frozenset[str]) -> tuple[_Dialect, int]:
    """The dialect under which the header makes most sense, and the index of the header's first line."""
    found = []
    for separator in _SEPARATORS:
        reader = _Dialect(separator, spaced=True).reader(iter(top), strict=False)
        rows: list[list[str]] = []
        starts = [0]
        with suppress(csv.Error):  # too long a cell, which is reported when the rows are read
            for row in reader:
                rows.append(row)
                starts.append(reader.line_num)
        index, known = find_header(rows, mapped)
        found.append((known, len(rows[index]) if rows else 0, separator, starts[index]))
    _, width, separator, start = max(found, key=lambda candidate: candidate[:2])
    if width <= 1:
        return _Dialect(_NONE), start
    return _Dialect(separator, spaced=_all_spaced(top[start], separator)), start


def _all_spaced(line: str, separator: str) -> bool:
    cells = line.rstrip().rstrip(separator).split(separator)[1:]
    return bool(cells) and all(cell.startswith(" ") for cell in cells)


def _read_header(
    sheet: Sheet, path: Path, encoding: str, dialect: _Dialect, start: int, above: list[list[str]]
) -> int:
    """Returns the number of lines up to the header's end."""
    with path.open(encoding=encoding, newline="") as stream:
        reader = replace(dialect, spaced=True).reader(itertools.islice(stream, start, None), strict=False)
        try:
            set_header(sheet, next(reader, []), above)
        except csv.Error:
            raise sheet.fault(start + 1, too_long_a_cell()) from None
        return start + int(reader.line_num)


def _load_quickly(sheet: Sheet, path: Path, dialect: _Dialect) -> bool:
    """Load with DuckDB, if each line is one row and `csv` would split it alike. Otherwise return False."""
    if dialect.separator == _NONE or re.search(r"[*?\[\\]", str(path.absolute())):
        return False  # DuckDB would take the path for a glob pattern
    lines, last = 0, b""
    with path.open("rb") as stream:
        for chunk in iter(lambda: stream.read(2**20), b""):
            joined = last + chunk
            if b"\0" in chunk or (b'"' in joined and (b' "' in joined or b'" ' in joined)):
                return False
            lines += chunk.count(b"\n")
            last = chunk[-1:]
    columns = ", ".join(f"'c{column}': 'TEXT'" for column in range(len(sheet.headers)))
    try:
        sheet.load_query(
            f"""FROM read_csv({literal(str(path.absolute()))}, columns = {{{columns}}}, header = true,
                delim = {literal(dialect.separator)}, quote = '"', escape = '"', auto_detect = false,
                strict_mode = true, compression = 'none', hive_partitioning = false,
                max_line_size = {limits.CELL_CHARACTERS}, buffer_size = {4 * limits.CELL_CHARACTERS})""",
            first_line=2,
        )
    except duckdb.Error:
        return False
    if sheet.count() == lines - (last == b"\n"):
        return True
    sheet.unload()
    return False


def _is_quoted(sheet: Sheet, path: Path, encoding: str, dialect: _Dialect, skip: int) -> bool:
    """False if quotes do not parse, or if parsing them would join lines that are each a whole row."""
    with path.open(encoding=encoding, newline="") as stream:
        try:
            rows = sum(bool(row) for row in dialect.reader(itertools.islice(stream, skip, None)))
        except csv.Error:
            return False
        stream.seek(0)
        lines = (line for line in itertools.islice(stream, skip, None) if line.strip("\r\n"))
        widths = Counter(line.count(dialect.separator) + 1 for line in lines)
    return widths.keys() != {len(sheet.headers)} or widths.total() == rows


def _rows(
    sheet: Sheet, path: Path, encoding: str, dialect: _Dialect, skip: int
) -> Iterator[tuple[int, list[str]]]:
    width = len(sheet.headers)
    named = max((column + 1 for column, name in enumerate(sheet.headers) if name), default=0)
    separator_name = _SEPARATORS.get(dialect.separator, "separator")
    short: list[int] = []
    before = 0  # the cells of the row above, if it was short
    with path.open(encoding=encoding, newline=_newline(path, encoding)) as stream:
        reader = dialect.reader(itertools.islice(stream, skip, None))
        line = skip + 1
        try:
            for cells in reader:
                if line == skip + 1 and dialect.separator == "|" and all(map(_RULE.fullmatch, cells)):
                    cells = []
                text = "".join(cells).strip() if len(cells) != width else ""
                if text:
                    if "".join(cells[width:]).strip():
                        raise sheet.fault(
                            line,
                            f"the row has {len(cells)} cells and the header has {width}. Put quotation marks "
                            f"around any text or number that holds a {separator_name}.",
                        )
                    if text == "```" or text == "\x1a":  # the end of a code fence, or of a DOS file
                        cells = []
                    elif len(cells) < named:
                        if len(cells) + before == width + 1:
                            raise sheet.fault(short[-1], _BROKEN_ROW)
                        short.append(line)
                before = len(cells) if short and short[-1] == line else 0
                yield line, cells[:width]
                line = skip + reader.line_num + 1
        except csv.Error as error:
            raise sheet.fault(line, too_long_a_cell() if "limit" in str(error) else _BAD_QUOTES) from None
    if short:
        sheet.warn(
            f"{counted(len(short), 'row')} with fewer cells than the header (first on line {short[0]}). "
            "The missing cells were read as empty. Check that the file is whole."
        )


def _newline(path: Path, encoding: str) -> str | None:
    """The `newline` for `open`. If all lines end in CR LF, or all in CR, those inside cells become LF."""
    with path.open(encoding=encoding, newline="") as stream:
        while stream.read(2**20) and stream.newlines in (None, "\r\n", "\r"):
            pass
        return None if stream.newlines in ("\r\n", "\r") else ""
