"""A sheet's items: their ids, their fields, and as metadata the columns that nothing else reads."""

import json
import re

from arena._core import limits
from arena._core.matching import same_text
from arena._core.records import ITEMS
from arena._core.text import storable
from arena._importers.containers.sheet import Cell, Sheet, blank, literal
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
_CONVERSATION = "(conversation|conv|dialogue|dialog|thread|chat)id"
_SUM = r"\s*((grand )?totals?|average|mean)\W*"
#: More groups than a report shows.
_MANY = 200


def has_item(columns: Columns) -> bool:
    return columns.has("question") or columns.named("input")


def item_fields(columns: Columns) -> dict[str, str]:
    sheet = columns.sheet
    fields = columns.some(*(name for name in ITEM_FIELDS if name != "steps")) | _steps(columns)
    if "cluster_id" in fields:
        fields["cluster_id"] = cells.names(sheet, fields["cluster_id"], "cluster_id", many=True)
    if "error_step" in fields:
        fields["error_step"] = cells.step_numbers(sheet, fields["error_step"], "error_step")
    if "answer_correct" in fields:
        fields["answer_correct"] = cells.yes_or_no(sheet, fields["answer_correct"], "answer_correct")
    if "error_step" in fields:
        step, correct = fields["error_step"], fields.get("answer_correct")
        if correct:
            contradiction = (
                "error_step is {}, and answer_correct says that the answer is right. Correct one of them."
            )
            sheet.refuse(f"{step} IS NOT NULL AND {correct} = 1", contradiction, step)
        fields["answer_correct"] = f"IF({step} IS NULL, {correct or 1}, 0)"
    # Alpaca's layout: `input` is what the instruction is about.
    spare = "context" if "question" in fields else "question"
    if spare not in fields:
        fields |= columns.optional(spare, "input")
    return fields


def _steps(columns: Columns) -> dict[str, str]:
    """A column of that name may also hold a number of steps, and is then only metadata."""
    sheet, index = columns.sheet, columns.find("steps")
    if index is None or not (columns.chosen.get("steps") or sheet.first(f"ltrim(c{index})[1] = '['")):
        return {}
    cell = columns.use(index, "steps")
    lists: dict[str, Cell] = {}
    for value in sheet.values(cell):
        steps = cells.nested(value)
        if cells.is_missing(value) or steps == []:
            lists[value] = None
        elif isinstance(steps, list) and all(isinstance(step, str | int | float) for step in steps):
            lists[value] = storable(json.dumps([storable(str(step)) for step in steps], ensure_ascii=False))
        else:
            advice = (
                'Use a list of texts, such as ["First", "Second"], or ignore the column with --map steps=.'
            )
            sheet.refuse_values(cell, [value], f"steps is {{}}. {advice}")
    return {"steps": sheet.translate(cell, lists)}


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
        [(line, last)] = sheet.select(f"max(line), arg_max(c{index}, line)")
        if re.fullmatch(_SUM, last or "", re.IGNORECASE):
            raise sheet.fault(line, f'item_id is "{last}", as in a row that sums up the others. Delete it.')
        return required_name(sheet, columns.use(index, "item_id"), "item_id")
    if "question" not in item:
        return None
    sheet.refuse(blank(item["question"]), "question is empty. Fill it in, or delete the row.")
    sheet.notes.append("No item_id column, so each item's id is made from its text.")
    choices = columns.find("choices")
    texts = [item["question"], item.get("answer") or item.get("steps"), item.get("context")]
    texts.append(None if choices is None else f"c{choices}")
    joined = " || chr(31) || ".join(f"coalesce({same_text(text)}, '')" if text else "''" for text in texts)
    return sheet.derive(f"'t' || sha256({joined})[:15]")


def row_ids(columns: Columns, *, several_critics: bool) -> str:
    """For a sheet of scores that neither names nor shows its items, an id for each row."""
    sheet = columns.sheet
    sheet.notes.append("No item_id column, so each row is an item, with an id made from its file and line.")
    if several_critics:
        sheet.notes.append("If rows share items, name the column with --map item_id=COLUMN.")
    return sheet.derive(f"{literal(f'{sheet.stem}-')} || line")


def item_parts(
    columns: Columns, item_id: str, item: dict[str, str], *, loose: bool = False, beside: bool = False
) -> list[Part]:
    """With `beside`, the rows are votes or the like, and only labels are kept. For `loose`, see Part."""
    sheet = columns.sheet
    extras: dict[str, int] = {}
    item = _conversation(columns, item_id) | item
    asked = not beside or columns.for_study or columns.grouping
    kept = _constant(columns, item_id, columns.rest() if asked else _with_few_values(columns))
    if beside:
        kept = _labels(columns, kept)
    for index in kept:
        name = sheet.headers[index]
        if extras.setdefault(name, index) != index and not beside:
            raise sheet.fault(None, f'two columns are named "{name}". Rename one.')
        columns.use(index, "")
    for index, meaning in columns.taken.items() if asked else ():
        if meaning == "turn" or (meaning in _ALSO_KEPT and key(sheet.headers[index]) != key(meaning)):
            extras.setdefault(sheet.headers[index], index)
    if kept:
        sheet.notes.append(f"Kept as metadata: {columns.quote(kept)}.")
    fields = {"item_id": item_id, **item}
    part = Part(ITEMS, sheet, fields, extras=extras, loose=loose or beside, needs_question=not beside)
    return [part] if item or extras else []


def _conversation(columns: Columns, item_id: str) -> dict[str, str]:
    """The turns of one conversation are one cluster."""
    sheet = columns.sheet
    for index in columns.rest():
        named = re.fullmatch(_CONVERSATION, columns.keys[index]) and "cluster_id" not in columns.chosen
        if named and not sheet.select(
            "1", f"GROUP BY {item_id} HAVING min(c{index}) <> max(c{index}) LIMIT 1"
        ):
            return {"cluster_id": cells.names(sheet, f"c{index}", "cluster_id", many=True)}
    return {}


def _with_few_values(columns: Columns) -> list[int]:
    """The unused columns that a report's checks may need, such as a source. It does not pay for the rest."""
    rest = columns.rest()
    [counts] = columns.sheet.select(", ".join(f"approx_count_distinct(c{i})" for i in rest)) if rest else [()]
    return [index for index, count in zip(rest, counts, strict=True) if count <= _MANY]


def _constant(columns: Columns, item_id: str, rest: list[int]) -> list[int]:
    """Those of `rest` that have one value for each item. The others describe rows, not items."""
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
