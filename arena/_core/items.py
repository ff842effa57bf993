"""Two accounts of one item become one. What is known about an item may grow, and never changes."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from arena._core.errors import ArenaError
from arena._core.records import ITEMS
from arena._core.text import counted

Item = dict[str, Any]

#: The columns that say something about an item.
DESCRIBING = [name for name in ITEMS.columns if name not in ("item_id", "ordinal")]
#: An id that was made from an item's text.
_TEXT_ID = re.compile(r"t[0-9a-f]{15}")
_YES_OR_NO = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}


def combine(old: Item, new: Item, old_place: str) -> Item:
    """`old`, with its gaps filled from `new`. `old_place` says where `old` is from, for errors."""

    def filled(known: Item, further: Item) -> Item:
        for name, value in further.items():
            if value is not None and known.get(name) is not None and not _same(known[name], value):
                raise ArenaError(
                    f'item "{old["item_id"]}" has a different {name} in {old_place}. {_advice(name)} '
                    "If this is another data set with the same ids, add --set item_id=NAME-{item_id} "
                    "whenever you import its files."
                )
        return known | {name: value for name, value in further.items() if known.get(name) is None}

    combined = filled(old, {name: new.get(name) for name in DESCRIBING if name != "metadata"})
    known = json.loads(old.get("metadata") or "{}")
    if not known:
        combined["metadata"] = new.get("metadata")
        return combined
    metadata = filled(known, json.loads(new.get("metadata") or "{}"))
    if metadata != known:
        combined["metadata"] = json.dumps(metadata, ensure_ascii=False)
    return combined


def columns_in(metadata: str | None) -> Item:
    """`answer_correct` and `cluster_id`, where an earlier format kept them among the metadata."""
    found: Item = {}
    for name, value in json.loads(metadata or "{}").items():
        plain = re.sub(r"[\W_]", "", name).lower()
        if plain == "answercorrect":
            found["answer_correct"] = _YES_OR_NO.get(_plain(value).lower())
        elif plain == "clusterid" and value is not None:
            found["cluster_id"] = _plain(value) or None
    return found


def _advice(name: str) -> str:
    restore = "An id stands for one text: restore it, give this item a new id"
    new_ids = f"{restore}, or make ids from the text with --map item_id=."
    if name in ("question", "context"):
        return new_ids
    if name == "answer":
        return f"{new_ids} To compare models' answers with each other, add --map critique=COLUMN."
    if name == "reference_critique":
        return (
            f"{restore}, or say that these are critics' critiques: --map critic=COLUMN if a column names "
            "the critics, and --map critique=COLUMN if the files' or sheets' names do."
        )
    ignore = f"ignore the column with --map {name}=" if name in DESCRIBING else "leave the column out"
    return f"An item has one {name}: restore it, or {ignore}."


def drop_conflicting_metadata(old: Item, new: Item, only: set[str] | None = None) -> set[str]:
    """Take from `new` the metadata for which `old` has another value, and return their names."""
    known, further = (json.loads(item.get("metadata") or "{}") for item in (old, new))
    conflicts = {name for name, value in further.items() if name in known and not _same(known[name], value)}
    if only is not None:
        conflicts &= only
    if conflicts:
        kept = {name: value for name, value in further.items() if name not in conflicts}
        new["metadata"] = json.dumps(kept, ensure_ascii=False)
    return conflicts


def first_values_kept(names: set[str]) -> list[str]:
    return [
        f'"{name}" differs between files for one item, so it may describe the critiques or votes. '
        "Each item keeps its first value."
        for name in sorted(names)
    ]


def _same(one: object, other: object) -> bool:
    return one == other or _plain(one) == _plain(other)


def _plain(value: object) -> str:
    """The value, normalised for line ends, outer spaces, accents, and numbers saved as text."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text).strip())
    return text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?\d+)\.0$", r"\1", text)


def split_items(items: Iterable[Mapping[str, Any]]) -> list[str]:
    """An id made from text covers the answer, so a file that lacks the answers makes other ids."""
    answered: dict[bool, set[str]] = {True: set(), False: set()}
    for item in items:
        if item.get("question") and _TEXT_ID.fullmatch(item["item_id"]):
            answered[item.get("answer") is not None].add(item["question"].strip())
    both = answered[True] & answered[False]
    sentence = (
        f"{counted(len(both), 'question')} came once with an answer and once without, and each counts as two "
        "items. If they are one, give both files an item_id column, or both an answer column."
    )
    return [sentence] if both else []
