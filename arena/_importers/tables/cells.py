"""Cells become names, labels and numbers, or errors that say which line is wrong.

Each function takes the SQL of a raw cell and returns the SQL of the clean one. Python sees only
distinct or unusual values, so a large clean column costs one scan.
"""

import ast
import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from arena._core import limits
from arena._importers.containers.sheet import Cell, Sheet
from arena._importers.options import Decimal
from arena._importers.tables.columns import label_key
from arena._importers.tables.vocabulary import FLAGS, MISSING

_INVISIBLE = re.compile(r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$")
_PLAIN_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def tidy(name: str) -> str:
    """The name without outer spaces, and with its accents composed."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", name).replace("\xa0", " "))


def names(sheet: Sheet, cell: str, field: str, *, many: bool = False) -> str:
    """An id or a name, NULL if blank. With `many`, only values that could need tidying are fetched."""
    unusual = (
        f"strlen({cell}) <> length({cell}) OR least(ord({cell}), ord({cell}[-1])) < 33 "
        f"OR strlen({cell}) > {limits.NAME_CHARACTERS}"
    )
    values = sheet.values(cell, unusual if many else "true")
    sheet.refuse_values(
        cell,
        [value for value in values if len(value) > limits.NAME_CHARACTERS],
        f"{field} is {{}}, which has over {limits.NAME_CHARACTERS:,} characters. "
        f"If this is the wrong column, name the right one with --map {field}=COLUMN.",
    )
    return sheet.translate(cell, {value: tidy(value) or None for value in values})


def required_name(sheet: Sheet, cell: str, field: str) -> str:
    # Python looks at each name, so far too many are refused first. The exact count comes later.
    if field != "item_id" and sheet.select(f"approx_count_distinct({cell})")[0][0] > 10 * limits.CRITICS:
        [(count,)] = sheet.select(f"count(DISTINCT {cell})")
        raise sheet.fault(None, too_many_critics(count))
    name = names(sheet, cell, field, many=field == "item_id")
    sheet.refuse(f"{name} IS NULL", f"{field} is empty. Fill it in, or delete the row.")
    return name


def too_many_critics(count: int) -> str:
    advice = "If the wrong column was read as the critic, use --map."
    return f"found {count:,} critics, and the limit is {limits.CRITICS:,}. {advice}"


def labels(sheet: Sheet, cell: str, field: str, meanings: Mapping[str, str], advice: str) -> str:
    """One of the `meanings`, NULL if blank or missing."""
    changes: dict[str, Cell] = {}
    unknown = []
    for value in sheet.values(cell):
        if label_key(value) in meanings:
            changes[value] = meanings[label_key(value)]
        elif is_missing(value):
            changes[value] = None
        else:
            unknown.append(value)
    sheet.refuse_values(cell, unknown, f"{field} is {{}}. {advice}")
    return sheet.translate(cell, changes)


def yes_or_no(sheet: Sheet, cell: str, field: str) -> str:
    """1 or 0, NULL if blank or missing."""
    advice = "Use true or false, yes or no, or 1 or 0. Leave it empty if it is not known."
    return f"CAST({labels(sheet, cell, field, FLAGS, advice)} AS BIGINT)"


def nested(cell: str) -> object:
    """The list or object in a cell, as JSON or as pandas prints it. None for any other text."""
    if cell.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell.strip())
    return None


def is_missing(value: str) -> bool:
    return not tidy(value) or tidy(value).casefold() in MISSING


def numbers(sheet: Sheet, cell: str, field: str, decimal: Decimal | None = None, *, advice: str = "") -> str:
    """A finite number, NULL if blank or missing."""
    if decimal == "comma" and sheet.separator is None and not sheet.first(f"contains({cell}, ',')"):
        decimal = None  # these are real numbers, not text as someone typed it
    unusual = f"NOT regexp_full_match({cell}, '{_PLAIN_NUMBER}')"
    values = sheet.values(cell, unusual if decimal != "comma" else f"{unusual} OR contains({cell}, '.')")
    texts = {value: unicodedata.normalize("NFKC", value).strip().replace("−", "-") for value in values}
    if decimal is None and any("," in text for text in texts.values()):
        decimal = _decimal_mark(sheet, cell, field, texts)
    changes = {value: None if is_missing(text) else _number(text, decimal) for value, text in texts.items()}
    with_mark = f" with a decimal {decimal}" if decimal else ""
    advice = f"{field} is {{}}. Use a number{with_mark}, or leave it empty. {advice}".strip()
    sheet.refuse_values(cell, [value for value, text in changes.items() if text == ""], advice)
    number = f"CAST({sheet.translate(cell, changes)} AS DOUBLE)"
    sheet.refuse(f"NOT abs({number}) < 1e100", advice, cell)
    return number


def _decimal_mark(sheet: Sheet, cell: str, field: str, texts: dict[str, str]) -> Decimal | None:
    """The column's decimal mark, or None if some rows have a decimal point and others a decimal comma."""
    for text in texts.values():
        if re.search(r",.*[.,][^,]*$", text) and not re.search(r",\d{1,2}$", text):
            return "point"  # as in 1,234.5 or 1,234,567
    doubtful = [value for value, text in texts.items() if "," in text and re.fullmatch(_THOUSANDS, text)]
    certain = any("," in text for value, text in texts.items() if value not in doubtful)
    has_points = sheet.first(f"contains({cell}, '.') AND NOT contains({cell}, ',')") is not None
    if doubtful and (has_points or not (certain or sheet.separator == ";")):
        sheet.refuse_values(
            cell,
            doubtful,
            f"{field} is {{}}, whose comma may be a decimal mark or separate thousands. "
            "Say which mark is decimal with --decimal comma or --decimal point.",
        )
    if has_points:
        sheet.refuse(
            f"regexp_full_match({cell}, '{_THOUSANDS}')",
            f"{field} is {{}}, and other rows have a decimal comma, so the point may separate thousands. "
            "If it does, add --decimal comma. If not, use one mark throughout.",
            cell,
        )
    sheet.notes.append(f"Commas in {field} are decimal marks.")
    return None if has_points else "comma"


def _number(text: str, decimal: Decimal | None) -> str:
    """In plain digits, or "" if it is not a number."""
    if decimal is not None:
        group, mark = (".", ",") if decimal == "comma" else (",", ".")
        if re.fullmatch(rf"[+-]?[1-9][0-9]{{0,2}}([{group} '][0-9]{{3}})+([{mark}][0-9]+)?", text):
            text = re.sub(f"[{group} ']", "", text)
        elif group in text:
            return ""
    text = text.replace(",", ".")
    return text if re.fullmatch(_PLAIN_NUMBER, text) else ""


def whole_numbers(sheet: Sheet, cell: str, field: str) -> str:
    number = numbers(sheet, cell, field)
    wrong = f"{number} <> floor({number}) OR {number} NOT BETWEEN 0 AND 1e15"
    sheet.refuse(wrong, f"{field} is {{}}. Use a whole number, 0 or more.", cell)
    return f"CAST({number} AS BIGINT)"


def step_numbers(sheet: Sheet, cell: str, field: str) -> str:
    number = numbers(sheet, cell, field)
    wrong = f"{number} <> floor({number}) OR {number} NOT BETWEEN 1 AND 1e9"
    sheet.refuse(
        wrong, f"{field} is {{}}. Steps are counted from 1. Leave it empty where there is none.", cell
    )
    return f"CAST({number} AS BIGINT)"


def chances(sheet: Sheet, cell: str, field: str, decimal: Decimal | None = None) -> str:
    number = numbers(sheet, cell, field, decimal)
    sheet.refuse(f"{number} NOT BETWEEN 0 AND 1", f"{field} is {{}}. Use a probability from 0 to 1.", cell)
    return number
