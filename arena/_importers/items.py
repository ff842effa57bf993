"""One row for each item, from all the rows and files that say something about it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from arena._core.errors import ArenaError, UsageError
from arena._core.items import (
    Item,
    combine,
    correctness_in,
    drop_conflicting_metadata,
    first_values_kept,
    split_items,
)
from arena._core.observations import Observations
from arena._core.records import ITEMS, TEXT
from arena._core.text import storable
from arena._importers.containers.sheet import literal
from arena._importers.options import OWN_ID
from arena._importers.tables.cells import tidy
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import FIELDS, FLAGS, ITEM_FIELDS, key

#: Where an item has a list of references, the first is in its column and all are in its metadata.
_REFERENCES = ("reference_answer", "reference_critique")


def add_items(observations: Observations, parts: list[Part]) -> None:
    items: dict[str, Item] = {}
    places: dict[str, str] = {}
    need_question: dict[str, str] = {}
    dropped: set[str] = set()
    for part in sorted(parts, key=lambda part: part.loose):
        for place, item in _rows(part):
            item_id = item["item_id"]
            if item_id in items:
                if part.loose:
                    dropped |= drop_conflicting_metadata(items[item_id], item)
                try:
                    item = combine(items[item_id], item, places[item_id])
                except ArenaError as error:
                    raise ArenaError(f"{place}: {error}") from None
            items[item_id] = item
            places.setdefault(item_id, place)
            if "question" in part.fields and part.needs_question:
                need_question.setdefault(item_id, place)
    for item_id, place in need_question.items():
        if items[item_id].get("question") is None and items[item_id].get("answer_correct") is None:
            raise ArenaError(f"{place}: question is empty. Fill it in, or delete the row.")
    observations.warnings += split_items(items.values()) + first_values_kept(dropped)
    if items:
        rows = [{**item, "ordinal": n, "place": places[key]} for n, (key, item) in enumerate(items.items())]
        loose = {name for part in parts if part.loose for name in part.extras}
        loose -= {name for part in parts if not part.loose for name in (*part.extras, *part.constants)}
        observations.loose_metadata = set(map(storable, loose))
        observations.places[ITEMS.name] = "read_items"
        observations.stage("read_items", {**ITEMS.columns, "place": TEXT}, rows)
        observations.add_query(ITEMS, "FROM read_items")


def _rows(part: Part) -> Iterator[tuple[str, Item]]:
    sheet, extras = part.sheet, part.extras
    # As one list, since grouping by each of many columns is slow.
    others = f"[{', '.join(f'c{index}' for index in extras.values())}]" if extras else "NULL"
    cells = ", ".join([others, *part.fields.values()])
    for line, extra_cells, *values in sheet.select(f"min(line), {cells}", "GROUP BY ALL ORDER BY 1"):
        item: Item = dict(zip(part.fields, values, strict=True))
        if not part.exact:
            metadata = {
                storable(name): sheet.value_of(index, cell)
                for (name, index), cell in zip(extras.items(), extra_cells or (), strict=True)
                if cell is not None
            }
            _interpret(part, item, metadata | part.constants)
        elif "answer_correct" not in item:  # an export from before that was a column
            item["answer_correct"] = correctness_in(item.get("metadata"))
        yield f"{sheet.label}, {sheet.unit} {line}", item


def _interpret(part: Part, item: Item, metadata: dict[str, Any]) -> None:
    if isinstance(metadata.get("metadata"), dict):
        metadata = metadata.pop("metadata") | metadata
    for name, text in item.items():
        if name in ("item_id", "answer_correct") or text is None:
            continue
        cell = part.fields[name]
        value = part.sheet.value_of(int(cell[1:]), text) if cell.startswith("c") else text
        if isinstance(value, list) and all(isinstance(piece, str) for piece in value):
            if name in _REFERENCES and len(value) > 1:
                metadata[f"{name}s"] = value
            text = "\n\n".join(value[:1] if name in _REFERENCES else value)
        item[name] = (tidy(text) if name in ("category", "answer_model") else text) if text.strip() else None
    for name in _REFERENCES:
        several = metadata.get(f"{name}s")
        if item.get(name) is None and isinstance(several, list) and several and isinstance(several[0], str):
            item[name] = several[0]
    item["metadata"] = json.dumps(metadata, ensure_ascii=False) if metadata else None


def tagged(parts: list[Part], values: Mapping[str, object]) -> list[Part]:
    """For `--set`: further parts, which give the items these values. A new `item_id` is set in place."""
    about_items = [part for part in parts if "item_id" in part.fields]
    fields, constants = {}, {}
    for given, value in values.items():
        name = storable(tidy(given))
        text = storable(tidy(str(value)))
        if name == "item_id":
            _change_ids(about_items, text)
        elif name == "answer_correct":
            if key(text) not in FLAGS:
                raise UsageError(f'--set: answer_correct is "{text}". Use true or false.')
            fields[name] = f"CAST({FLAGS[key(text)]} AS BIGINT)"
        elif name in ITEM_FIELDS:
            fields[name] = literal(text)
        elif name in FIELDS:
            raise UsageError(f"--set gives a column to items, and {name} is not an item's. Use another name.")
        else:
            constants[name] = text
    if not fields and not constants:
        return []
    by_sheet = {part.sheet.name: part for part in about_items}
    return [
        Part(ITEMS, part.sheet, {"item_id": part.fields["item_id"], **fields}, constants=constants)
        for part in by_sheet.values()
    ]


def _change_ids(parts: list[Part], pattern: str) -> None:
    before, found, after = pattern.partition(OWN_ID)
    if not found:
        raise UsageError(f"--set item_id needs a place for each row's own id, such as gsm8k-{OWN_ID}.")
    for part in parts:
        part.fields["item_id"] = f"({literal(before)} || {part.fields['item_id']} || {literal(after)})"
