"""One row for each item, from all the rows and files that say something about it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from arena._core.errors import ArenaError, UsageError
from arena._core.items import (
    DESCRIBING,
    Item,
    columns_in,
    combine,
    drop_conflicting_metadata,
    first_values_kept,
    split_items,
)
from arena._core.observations import Observations
from arena._core.records import ITEMS
from arena._core.text import storable
from arena._importers.containers.sheet import literal
from arena._importers.options import OWN_ID
from arena._importers.tables.cells import tidy
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import FIELDS, FLAGS, ITEM_FIELDS, key

#: Where an item has a list of references, the first is in its column and all are in its metadata.
_REFERENCES = ("reference_answer", "reference_critique")


#: A part's number times this, plus a line, says where an item was mentioned.
_LINES = 2**40


def add_items(observations: Observations, parts: list[Part]) -> None:
    """Python sees each distinct account of an item once, so a million items with a few labels are quick."""
    if not parts:
        return
    parts = sorted(parts, key=lambda part: part.loose)
    accounts = {what: item for number, part in enumerate(parts) for what, item in _accounts(number, part)}
    mentions = " UNION ALL ".join(
        f"SELECT {part.fields['item_id']} AS item_id, {_account(number, part)} AS what, "
        f"{number * _LINES} + min(line) AS spot FROM {part.sheet.name} GROUP BY 1, 2"
        for number, part in enumerate(parts)
    )
    # Items with the same accounts have the same `history`, and the first of them stands for all.
    observations.db.execute(
        f"""CREATE TABLE item_mentions AS {mentions};
            CREATE TABLE item_spots AS
            SELECT item_id, min(spot) AS spot, hash(sum(what), arg_min(what, spot)) AS history
            FROM item_mentions GROUP BY item_id"""
    )
    items, dropped = [], set[str]()
    for history, item_id, mentioned in observations.rows(
        """SELECT history, item_id, list([spot, what]) FROM item_mentions
           JOIN (SELECT history, arg_min(item_id, spot) AS item_id FROM item_spots GROUP BY history)
           USING (item_id) GROUP BY ALL ORDER BY min(spot)"""
    ):
        told = [(parts[spot // _LINES], spot % _LINES, accounts[what]) for spot, what in sorted(mentioned)]
        items.append({**_combined(item_id, told, dropped), "history": history})
    observations.warnings += split_items(items) + first_values_kept(dropped)
    loose = {name for part in parts if part.loose for name in part.extras}
    loose -= {name for part in parts if not part.loose for name in (*part.extras, *part.constants)}
    observations.loose_metadata = set(map(storable, loose))
    described = {
        name: ITEMS.columns[name] for name in DESCRIBING if any(item.get(name) is not None for item in items)
    }
    observations.stage("item_histories", {"history": "UBIGINT", **described}, items)
    files = ", ".join(literal(f"{part.sheet.label}, {part.sheet.unit} ") for part in parts)
    observations.db.execute(
        f"""CREATE TABLE item_rows AS
            SELECT row_number() OVER (ORDER BY spot, item_id) - 1 AS ordinal, * EXCLUDE (history)
            FROM item_spots JOIN item_histories USING (history) ORDER BY ordinal;
            CREATE VIEW read_items AS
            SELECT *, [{files}][spot // {_LINES} + 1] || spot % {_LINES} AS place FROM item_rows;
            DROP TABLE item_mentions; DROP TABLE item_spots; DROP TABLE item_histories"""
    )
    observations.places[ITEMS.name] = "read_items"
    observations.add_query(ITEMS, "FROM item_rows")


def _combined(item_id: str, told: list[tuple[Part, int, Item]], dropped: set[str]) -> Item:
    """One item from its accounts, each with its part and line. `dropped` gains the metadata that conflict."""
    places = [f"{part.sheet.label}, {part.sheet.unit} {line}" for part, line, _ in told]
    item = {**told[0][2], "item_id": item_id}
    for (part, _, account), place in zip(told[1:], places[1:], strict=True):
        further = dict(account)
        if part.loose:
            dropped |= drop_conflicting_metadata(item, further)
        try:
            item = combine(item, further, places[0])
        except ArenaError as error:
            raise ArenaError(f"{place}: {error}") from None
    if item.get("question") is None and item.get("answer_correct") is None:
        for (part, _, _), place in zip(told, places, strict=True):
            if "question" in part.fields and part.needs_question:
                raise ArenaError(f"{place}: question is empty. Fill it in, or delete the row.")
    if item.get("answer") is None and item.get("steps"):
        item["answer"] = "\n\n".join(json.loads(item["steps"]))
    return item


def _cells(part: Part) -> list[str]:
    """SQL for what a row says of its item: the metadata as one list, since many columns group slowly."""
    extras = f"[{', '.join(f'c{index}' for index in part.extras.values())}]::TEXT[]"
    return [extras, *(cell for name, cell in part.fields.items() if name != "item_id")]


def _account(number: int, part: Part) -> str:
    """SQL for a hash that rows share if they say the same of their items."""
    return f"hash({number}, {', '.join(_cells(part))})"


def _accounts(number: int, part: Part) -> Iterator[tuple[int, Item]]:
    sheet = part.sheet
    names = [name for name in part.fields if name != "item_id"]
    firsts = ", ".join(f"first({cell})" for cell in _cells(part))
    for what, extra_cells, *values in sheet.select(f"{_account(number, part)}, {firsts}", "GROUP BY 1"):
        item: Item = dict(zip(names, values, strict=True))
        if not part.exact:
            metadata = {
                storable(name): sheet.value_of(index, cell)
                for (name, index), cell in zip(part.extras.items(), extra_cells, strict=True)
                if cell is not None
            }
            _interpret(part, item, metadata | part.constants)
        else:  # in an earlier format's export, these were metadata
            for name, value in columns_in(item.get("metadata")).items():
                item.setdefault(name, value)
        yield what, item


def _interpret(part: Part, item: Item, metadata: dict[str, Any]) -> None:
    if isinstance(metadata.get("metadata"), dict):
        metadata = metadata.pop("metadata") | metadata
    for name, text in item.items():
        if name in ("answer_correct", "cluster_id", "steps", "error_step") or text is None:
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
        elif name in ITEM_FIELDS and name not in ("steps", "error_step"):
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
        for name in part.fields.keys() & {"item_id", "cluster_id", "planted_from", "twin_id"}:
            part.fields[name] = f"({literal(before)} || {part.fields[name]} || {literal(after)})"
