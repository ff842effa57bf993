"""Excel workbooks: each visible sheet is a table.

python-calamine gives no formats or formulas, so it reads the id 007 as 7 and drops a text like "=2+2".
"""

import datetime
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from arena._core import limits
from arena._core.errors import ArenaError, did_you_mean
from arena._core.spreadsheet import unescape_xml
from arena._importers.containers.header import SEARCHED_ROWS, find_header, set_header
from arena._importers.containers.sheet import Sheet, number_text, too_long_a_cell
from arena._importers.sources import check_packing
from arena._importers.tables.vocabulary import key, known_columns

#: A number format with one of these shows a percentage, money, a unit or a fraction.
_OTHER_MEANING = re.compile(r'[%$€£¥"]|\?/')
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")


def load_workbook(
    new_sheet: Callable[[str], Sheet], label: str, path: Path, wanted: str | None, mapped: frozenset[str]
) -> list[Sheet]:
    try:
        with path.open("rb") as stream, path.open("rb") as again, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl remarks on styles and extensions that it drops
            merged = _merged_areas(label, path)
            book = openpyxl.load_workbook(stream, read_only=True)
            results = cache(lambda: openpyxl.load_workbook(again, read_only=True, data_only=True))
            # Sheets with the same columns are different raters or critics, unless a column says otherwise.
            shapes = {page.title: _shape(page, mapped) for page in _chosen(book.worksheets, label, None)}
            sheets = []
            for page in _chosen(book.worksheets, label, wanted):
                sheet = new_sheet(page.title)
                sheet.in_workbook = True
                if list(shapes.values()).count(shapes.get(page.title, set())) > 1:
                    sheet.stem = page.title
                areas = merged.get(page._worksheet_path, [])
                _load(sheet, _rows(page, areas, results, sheet.formatted), mapped)
                sheets.append(sheet)
            return sheets
    except (ArenaError, MemoryError):
        raise
    except Exception as error:  # a damaged book fails anywhere in openpyxl, zipfile or the XML parser
        raise ArenaError(
            f"{label} is not an xlsx workbook, or is damaged ({error}). Save it again as xlsx or CSV."
        ) from None


def _merged_areas(label: str, path: Path) -> dict[str, list[CellRange]]:
    """By the archive's member. openpyxl's streaming reader skips them, and its other one fills each cell.

    On the way, it refuses a book that would fill the memory.
    """
    merged = {}
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > limits.WHOLE_FILE_BYTES:
            raise ArenaError(
                f"{label} unpacks to over {limits.WHOLE_FILE_BYTES / 2**30:g} GB. Save it as CSV."
            )
        check_packing(size, path.stat().st_size, label)
        for name in (name for name in archive.namelist() if name.endswith(".xml")):
            found: set[bytes] = set()
            with archive.open(name) as member:
                tail, unbroken = b"", 0
                while chunk := member.read(2**20):
                    unbroken = 0 if b"<" in chunk else unbroken + len(chunk)
                    if unbroken > limits.ROW_CHARACTERS:
                        raise ArenaError(f"{label}: {too_long_a_cell()}")
                    found.update(_MERGED.findall(tail + chunk))
                    tail = chunk[-100:]
            merged[name] = [CellRange(area.decode()) for area in found]
            sizes = {area.coord: area.size["rows"] * area.size["columns"] for area in merged[name]}
            if sum(sizes.values()) > limits.MERGED_CELLS:
                raise ArenaError(
                    f"{label} has over {limits.MERGED_CELLS:,} merged cells in one sheet, the most in "
                    f"{max(sizes, key=sizes.__getitem__)}. Unmerge them, or save it as CSV."
                )
    return merged


def _chosen(pages: list[Any], label: str, wanted: str | None) -> list[Any]:
    if wanted is None:
        return [page for page in pages if page.sheet_state == "visible"]
    named = [page for page in pages if page.title.strip().casefold() == wanted.strip().casefold()]
    if not named and wanted.isdecimal() and 1 <= int(wanted) <= len(pages):
        return [pages[int(wanted) - 1]]
    if not named:
        raise ArenaError(f'{label} has no sheet "{wanted}". {did_you_mean(wanted, [p.title for p in pages])}')
    return named


def _shape(page: Any, mapped: frozenset[str]) -> set[str]:
    top = [[_text(cell) for cell in cells] for _, cells in itertools.islice(_numbered(page), SEARCHED_ROWS)]
    header = top[find_header(top, mapped)[0]] if top else []
    return {key(name) for name in header if known_columns([name], mapped)}


def _load(sheet: Sheet, rows: Iterator[list[str]], mapped: frozenset[str]) -> None:
    top = list(itertools.islice(rows, SEARCHED_ROWS))
    start, _ = find_header(top, mapped)
    set_header(sheet, top[start] if top else [], top[:start])

    def below() -> Iterator[tuple[int, list[str]]]:
        for number, cells in enumerate(itertools.chain(top[start + 1 :], rows), start + 2):
            sheet.headers += [""] * (len(cells) - len(sheet.headers))
            if cells:
                yield number, cells

    sheet.load_rows(below())


def _rows(
    page: Any, areas: list[CellRange], results: Callable[[], Any], formatted: dict[int, int]
) -> Iterator[list[str]]:
    """Formulas give their saved results. A cell merged down over several rows belongs to each.

    `formatted` is filled with each column's last row that shows a number as something else.
    """
    tops = {
        (row, area.min_col): area.min_row for area in areas for row in range(area.min_row, area.max_row + 1)
    }
    widths = dict(sorted(tops))
    merged: dict[tuple[int, int], str] = {}
    computed: Iterator[tuple[int, Any]] | None = None
    for number, cells in _numbered(page):
        if not cells and number not in widths:
            yield []
            continue
        saved = cells
        if any(cell.data_type == "f" for cell in cells):
            computed = computed or _numbered(results()[page.title])
            saved = next(row for other, row in computed if other == number)
        texts = []
        for column, (cell, result) in enumerate(zip(cells, saved, strict=False), 1):
            # Text that starts with "=" is often saved as a formula, which then has no result.
            text = _text(cell if result.value is None or result.value == "#NAME?" else result)
            if cell.data_type == "f" and result.data_type == "str":
                text = ""  # a formula whose result is the empty text
            if type(result.value) in (int, float) and _OTHER_MEANING.search(cell.number_format or ""):
                formatted[column - 1] = number
            texts.append(text)
        if number in widths:
            texts += [""] * (widths[number] - len(texts))
            for column, text in enumerate(texts, 1):
                if (number, column) in tops:
                    texts[column - 1] = merged.setdefault((tops[number, column], column), text)
        while texts and not texts[-1]:
            texts.pop()
        yield texts


def _numbered(page: Any) -> Iterator[tuple[int, Any]]:
    page.reset_dimensions()  # some programs state too small a size, which would cut the table
    return enumerate(page.iter_rows(), 1)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape_xml(value or "")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    text = number_text(value)
    # An id such as 007 is often the number 7, shown with a format of zeros.
    return text.zfill(len(cell.number_format)) if re.fullmatch("00+", cell.number_format or "") else text
