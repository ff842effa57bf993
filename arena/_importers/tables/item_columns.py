"""A sheet's items: their ids, their fields, and as metadata the columns that nothing else reads."""

import re

from arena._core import limits
from arena._core.matching import same_text
from arena._core.records import ITEMS
from arena._importers.containers.sheet import Sheet, blank
from arena._importers.tables import cells
from arena._importers.tables.cells import required_name
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import ITEM_FIELDS, PEOPLE, key

#: A column read as one of these under another name is also kept under its own, for prompts and --by.
_ALSO_KEPT = ("category", "context", "answer_model", "reference_answer")
#: Items are published in exports, and who voted is not.
_PERSONAL = "|".join(map(key, PEOPLE)) + "|(user|client|hashed)?ip(address)?|.*email.*"
#: These describe a row, even in a file that has one row for each item.
_OF_A_ROW = "tstamp|timestamp|createdat|updatedat|(g[12])?userprompt"
#: More groups than a report shows.
_MANY = 200


def has_item(columns: Columns) -> bool:
    return columns.has("question") or columns.named("input")


def item_fields(columns: Columns) -> dict[str, str]:
    fields = columns.some(*ITEM_FIELDS)
    if "answer_correct" in fields:
        fields["answer_correct"] = cells.yes_or_no(columns.sheet, fields["answer_correct"], "answer_correct")
    # Alpaca's layout: `input` is what the instruction is about.
    spare = "context" if "question" in fields else "question"
    if spare not in fields:
        fields |= columns.optional(spare, "input")
    return fields


def item_ids(columns: Columns, item: dict[str, str], *, rows_are_items: bool = False) -> str | None:
    """The file's own ids, or else ids made from the text, or None if there is neither."""
    sheet = columns.sheet
    index = columns.find("item_id")
    if index is not None and "question" in item and not rows_are_items and "item_id" not in columns.chosen:
        # A bare `id` beside a repeated question numbers the rows.
        whole = ", ".join(item[name] for name in ("question", "answer", "context") if name in item)
        numbers_rows = f"count(DISTINCT c{index}) = count(*) AND count(DISTINCT ({whole})) < count(*)"
        if key(sheet.headers[index]) == "id" and sheet.select(numbers_rows) == [(True,)]:
            index = None
    if index is not None:
        return required_name(sheet, columns.use(index, "item_id"), "item_id")
    if "question" not in item:
        return None
    sheet.refuse(blank(item["question"]), "question is empty. Fill it in, or delete the row.")
    sheet.notes.append("No item_id column, so each item's id is made from its text.")
    choices = columns.find("choices")
    texts = [item["question"], item.get("answer"), item.get("context")]
    texts.append(None if choices is None else f"c{choices}")
    joined = " || chr(31) || ".join(f"coalesce({same_text(text)}, '')" if text else "''" for text in texts)
    return sheet.derive(f"'t' || sha256({joined})[:15]")


def item_parts(
    columns: Columns, item_id: str, item: dict[str, str], *, loose: bool = False, beside: bool = False
) -> list[Part]:
    """With `beside`, the rows are votes or the like, and only labels are kept. For `loose`, see Part."""
    sheet = columns.sheet
    extras: dict[str, int] = {}
    if not beside or columns.keeps_labels:
        kept = _constant(columns, item_id)
        if beside:
            kept = _labels(columns, kept)
        for index in kept:
            name = sheet.headers[index]
            if extras.setdefault(name, index) != index and not beside:
                raise sheet.fault(None, f'two columns are named "{name}". Rename one.')
            columns.use(index, "")
        for index, meaning in columns.taken.items():
            if meaning == "turn" or (meaning in _ALSO_KEPT and key(sheet.headers[index]) != key(meaning)):
                extras.setdefault(sheet.headers[index], index)
        if kept:
            sheet.notes.append(f"Kept as metadata: {columns.quote(kept)}.")
    fields = {"item_id": item_id, **item}
    part = Part(ITEMS, sheet, fields, extras=extras, loose=loose or beside, needs_question=not beside)
    return [part] if item or extras else []


def _constant(columns: Columns, item_id: str) -> list[int]:
    """The unused columns that have one value for each item. The others describe rows, not items."""
    rest = columns.rest()
    if not rest:
        return []
    query = f"""SELECT DISTINCT name FROM ({_cells(columns.sheet, rest, item_id)})
                GROUP BY name, item HAVING min(value) <> max(value)"""
    columns.varying = sorted(int(name[1:]) for (name,) in columns.sheet.db.execute(query).fetchall())
    return sorted(set(rest) - set(columns.varying))


def _labels(columns: Columns, indices: list[int]) -> list[int]:
    """Not texts, lists or people's details, nor a column such as a timestamp that tells the rows apart."""
    sheet = columns.sheet
    never = re.compile(f"{_PERSONAL}|{_OF_A_ROW}")
    indices = [index for index in indices if not never.fullmatch(columns.keys[index])]
    if not indices:
        return []
    query = f"""SELECT name FROM ({_cells(sheet, indices, "NULL")}) GROUP BY name
                HAVING max(length(value)) <= {limits.NAME_CHARACTERS}
                   AND NOT bool_and(value[1] IN ('[', '{{'))
                   AND count(DISTINCT value) <= greatest({_MANY}, 0.9 * count(*))"""
    short = {int(name[1:]) for (name,) in sheet.db.execute(query).fetchall()}
    return [index for index in indices if index in short or sheet.headers[index] in columns.grouping]


def _cells(sheet: Sheet, indices: list[int], item_id: str) -> str:
    """A row for each filled cell. One aggregate over these is far cheaper than one for each column."""
    names = ", ".join(f"c{index}" for index in indices)
    return f"UNPIVOT (SELECT {item_id} AS item, {names} FROM {sheet.name}) ON {names}"
